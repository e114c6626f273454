"""Ties a child process to the one that started it."""

import ctypes
import os
import signal
import sys
from multiprocessing import parent_process
from multiprocessing.connection import Connection, wait
from threading import Thread


def follow_parent() -> None:
    """The child ends when its parent does, however that happens.

    It waits on the parent itself. A thread that blocks on standard input deadlocks the import of numpy on Windows.
    """

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def leave_stopping_to_parent(pipe: Connection) -> None:
    """The child does not hear Ctrl-C, and stops as on SIGTERM when the parent closes its end of the pipe.

    The parent cannot send that signal itself, because on Windows it kills the process.
    """
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)  # unlike SIG_IGN, it outlasts Scrapy's handlers
    else:
        os.setsid()

    def watch() -> None:
        wait([pipe])
        signal.raise_signal(signal.SIGTERM)

    Thread(target=watch, daemon=True).start()
