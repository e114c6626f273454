"""A worker process of `--jobs`. It reads its order from standard input, and writes why it failed to standard output."""

import json
import os
import sys
from threading import Thread

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.utils.project import get_project_settings

from ..launch import run_spider


def _die_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the parent's end of the pipe closes, also on kill -9
    os._exit(1)


def main() -> None:
    order = json.loads(sys.stdin.readline())
    Thread(target=_die_with_parent, daemon=True).start()
    report = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print is no failure
    settings = get_project_settings()
    settings.setdict(order["settings"], "cmdline")
    code, failure = run_spider(AsyncCrawlerProcess(settings), order["spider"], order["arguments"])
    if code == 1:
        print(failure, file=report, flush=True)
    sys.exit(code)


if __name__ == "__main__":
    main()
