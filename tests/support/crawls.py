"""Runs real crawls and `firmy` commands in processes of their own."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
OFFLINE = ROOT / "tests" / "support" / "offline"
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
    return kept | proxies | places | {"PYTHONPATH": f"{ROOT}{os.pathsep}{OFFLINE}", "PYTHONUTF8": "1"}


def crawl_options(settings=None, output=OUTPUT, **arguments):
    return [
        *(f"-a{name}={value}" for name, value in arguments.items()),
        *(f"-s{name}={value}" for name, value in (QUICK | (settings or {})).items() if value is not None),
        *(["-O", str(output)] if output else []),
    ]


def start_crawl(folder, spider, *, web=None, **options):
    command = [*FIRMY, "crawl", spider, *crawl_options(**options)]
    with (folder / "crawl.log").open("w") as log:
        return subprocess.Popen(command, cwd=folder, env=environment(web), stdout=log, stderr=log)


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
    command = [*FIRMY, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=environment(web), capture_output=True, encoding="utf-8", timeout=180)


def read_output(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.is_file() else []


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result
