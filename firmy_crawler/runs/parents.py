"""Ties a child process to the one that started it."""

import os
from multiprocessing import parent_process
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
