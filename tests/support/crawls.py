"""Runs real crawls and `firmy` commands in processes of their own.

Starting Python and loading the models takes longer than most tests' crawls, so these processes are forked from a server
that has done both, and so are a crawl's workers. A test of start-up itself runs `FIRMY` through `subprocess`.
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

    def __init__(self, arguments, folder, variables, stdout, stderr, module="firmy_crawler"):
        context, surroundings = _fork_server(), (folder, variables, stdout, stderr)
        self._process = context.Process(target=_run_module, args=(module, arguments, surroundings, _server_address()))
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


def _server_address():
    """Returns the attributes with which multiprocessing reaches the fork server. Only newer Pythons have the key."""
    known = vars(forkserver._forkserver)
    return {name: known[name] for name in ("_forkserver_address", "_forkserver_authkey") if name in known}


def _run_module(module, arguments, surroundings, server_address):
    """Does in the forked process what `python -m MODULE` does."""
    _enter(*surroundings)
    _fork_workers(server_address, *surroundings[2:])
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def _enter(folder, variables, stdout, stderr):
    """Gives a forked process its folder, its environment and the files for its output."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None
    sys.path[:0] = [str(folder), *variables["PYTHONPATH"].split(os.pathsep)]
    for descriptor, path in [(1, stdout), (2, stderr)]:
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), descriptor)
    # The old object remembers what kind of file it had, and would try to seek in a terminal.
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)


def _fork_workers(server_address, stdout, stderr):
    """Makes this process's crawl take its workers from the fork server. test_cluster.py starts real ones."""

    def forked_process(target, args):
        surroundings = (Path.cwd(), dict(os.environ), stdout, stderr)
        return multiprocessing.get_context("forkserver").Process(target=_run_worker, args=(surroundings, target, args))

    # Left alone, multiprocessing would start a second server, which has nothing loaded.
    vars(forkserver._forkserver).update(server_address, ensure_running=lambda: None)
    multiprocessing.get_context("spawn").Process = forked_process


def _run_worker(surroundings, target, arguments):
    _enter(*surroundings)
    target(*arguments)


def start_crawl(folder, spider, *, web=None, variables=None, **options):
    log = (folder / "crawl.log").absolute()
    log.write_bytes(b"")
    arguments = ["crawl", spider, *crawl_options(**options)]
    return ForkedCommand(arguments, folder, environment(web) | (variables or {}), log, log)


def finish_crawl(folder, process):
    try:
        code = process.wait(timeout=180)
    finally:
        process.kill()
    return Crawl(code, (folder / "crawl.log").read_text(encoding="utf-8"), read_output(folder / OUTPUT))


def run_crawl(folder, spider, **options):
    """Takes `web`, further environment `variables`, `settings`, `output` and the spider's arguments."""
    return finish_crawl(folder, start_crawl(folder, spider, **options))


def run_firmy(folder, *arguments, web=None, module="firmy_crawler"):
    with tempfile.NamedTemporaryFile() as stdout, tempfile.NamedTemporaryFile() as stderr:
        process = ForkedCommand([*map(str, arguments)], folder, environment(web), stdout.name, stderr.name, module)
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
