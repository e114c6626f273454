"""Runs real crawls and `firmy` commands in processes of their own.

Starting Python and loading the models takes longer than most tests' crawls, so these processes are forked from a server
that has done both. A test of start-up itself runs the command `FIRMY` through `subprocess`.
"""

import atexit
import json
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from unittest.mock import patch

ROOT = Path(__file__).parents[2]
OFFLINE = ROOT / "tests" / "support" / "offline"
PYTHON_PATH = f"{ROOT}{os.pathsep}{OFFLINE}"
FIRMY = [sys.executable, "-m", "firmy_crawler"]
QUICK = {"DOWNLOAD_DELAY": 0, "FIRMY_RETRY_DELAY": 0.05, "FIRMY_IP_RATE": 0, "LOG_LEVEL": "INFO"}
OUTPUT = "companies.jsonl"


@dataclass
class Crawl:
    code: int
    log: str
    records: list[dict]

    @property
    def by_id(self):
        return {record["id"]: record for record in self.records}


def environment(web=None):
    """With `web` as the proxy, and only loopback's names looked up, so that no request can leave this machine."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.lower().endswith("_proxy") and name != "FIRMY_STORE"
    }
    proxies = {"http_proxy": web.url, "https_proxy": web.url} if web else {}
    places = {"FIRMY_PLACES": str(OFFLINE / "no-places.parquet")}  # never a developer's own download
    return kept | proxies | places | {"PYTHONPATH": PYTHON_PATH, "PYTHONUTF8": "1"}


def crawl_options(settings=None, output=OUTPUT, **arguments):
    return [
        *(f"-a{name}={value}" for name, value in arguments.items()),
        *(f"-s{name}={value}" for name, value in (QUICK | (settings or {})).items() if value is not None),
        *(["-O", str(output)] if output else []),
    ]


class ForkedCommand:
    """A running `firmy` command, with the methods of `subprocess.Popen` that the tests use."""

    def __init__(self, arguments, folder, variables, stdout, stderr):
        self._process = _fork_server().Process(target=_run_firmy, args=(arguments, folder, variables, stdout, stderr))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None, f"the command still runs after {timeout} s"
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()


@cache
def _fork_server():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["warm_start"])
    with patch.dict(os.environ, PYTHONPATH=PYTHON_PATH, PYTHONUTF8="1"):
        forkserver.ensure_running()
    atexit.register(_kill_commands)
    return context


def _kill_commands():
    """Pytest would otherwise wait at its exit for a command that a failed test has left running."""
    for process in multiprocessing.active_children():
        process.kill()


def _run_firmy(arguments, folder, variables, stdout, stderr):
    """Does in the forked process what `python -m firmy_crawler` does."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None
    sys.path[:0] = [str(folder), *variables["PYTHONPATH"].split(os.pathsep)]
    for descriptor, path in [(1, stdout), (2, stderr)]:
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), descriptor)
    sys.argv = ["firmy", *arguments]
    runpy.run_module("firmy_crawler", run_name="__main__", alter_sys=True)


def start_crawl(folder, spider, *, web=None, **options):
    log = (folder / "crawl.log").absolute()
    log.write_bytes(b"")
    return ForkedCommand(["crawl", spider, *crawl_options(**options)], folder, environment(web), log, log)


def finish_crawl(folder, process):
    try:
        code = process.wait(timeout=180)
    finally:
        process.kill()
    return Crawl(code, (folder / "crawl.log").read_text(encoding="utf-8"), read_output(folder / OUTPUT))


def run_crawl(folder, spider, **options):
    """Takes `web`, `settings`, `output` and the spider's arguments."""
    return finish_crawl(folder, start_crawl(folder, spider, **options))


def run_firmy(folder, *arguments, web=None):
    with tempfile.NamedTemporaryFile() as stdout, tempfile.NamedTemporaryFile() as stderr:
        process = ForkedCommand([*map(str, arguments)], folder, environment(web), stdout.name, stderr.name)
        try:
            code = process.wait(timeout=180)
        finally:
            process.kill()
        printed = [Path(file.name).read_text(encoding="utf-8") for file in (stdout, stderr)]
    return subprocess.CompletedProcess(arguments, code, *printed)


def read_output(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.is_file() else []


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result
