"""A worker process of `--jobs`. It imports nothing heavy before it is tied to its parent."""

import sys
from multiprocessing.connection import Connection
from typing import Any

from .parents import follow_parent, leave_stopping_to_parent


def work(spider: str, arguments: dict[str, Any], given: dict[str, Any], report: Connection, stop: Connection) -> None:
    """Reports the error that is to end the whole run: a failure, or a CLOSESPIDER limit."""
    follow_parent()
    leave_stopping_to_parent(stop)

    from scrapy.exceptions import CloseSpider

    from ..errors import FirmyError
    from .launch import FAILED, run_in_this_process

    ending = run_in_this_process(spider, arguments, given)
    if ending.code == FAILED:
        report.send((FirmyError, ending.message))
    elif ending.code and ending.reason != "shutdown":
        report.send((CloseSpider, ending.reason))
    sys.exit(ending.code)
