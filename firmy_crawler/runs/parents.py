"""The code that runs first in a child process, and ties it to the process that started it."""

import ctypes
import os
import signal
import sys
from multiprocessing import parent_process
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any


def run_worker(
    spider: str, arguments: dict[str, Any], settings: dict[str, Any], report: Connection, stop: Connection
) -> None:
    """Runs the spider as a worker process of `--jobs`, and exits with the crawl's code.

    It sends to `report` a failure or a limit that ends the whole run. The parent closes `stop` to stop it.
    """
    follow_parent()
    leave_stopping_to_parent(stop)

    # These take a second to import, during which the parent might die unnoticed.
    from scrapy.exceptions import CloseSpider

    from ..errors import FirmyError
    from .launch import FAILED, run_in_this_process

    ending = run_in_this_process(spider, arguments, settings)
    if ending.code == FAILED:
        report.send((FirmyError, ending.message))
    elif ending.code and ending.reason != "shutdown":
        report.send((CloseSpider, ending.reason))
    sys.exit(ending.code)


def follow_parent() -> None:
    """Makes this process end when its parent does, however that happens.

    It waits on the parent itself. A thread that blocks on standard input deadlocks the import of numpy on Windows.
    """

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def leave_stopping_to_parent(pipe: Connection) -> None:
    """Makes this process ignore Ctrl-C, and stop as on SIGTERM when the parent closes its end of the pipe.

    The parent cannot send that signal itself, because on Windows it kills the process.
    """
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)  # Scrapy's handlers would replace SIG_IGN.
    else:
        os.setsid()

    def watch() -> None:
        wait([pipe])
        signal.raise_signal(signal.SIGTERM)

    Thread(target=watch, daemon=True).start()
