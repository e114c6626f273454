"""Runs a command and reports what it cost."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile

FIRMY = [sys.executable, "-m", "firmy_crawler"]


def print_header(title: str) -> None:
    print(f"{title:24}  clock s    CPU s  peak MB")


def measure(name: str, command: list[str], folder: Path) -> float:
    """Prints a line under `print_header`, and returns the seconds by the clock. Memory is the largest process's."""
    with TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
        clock = time.perf_counter() - start
        if status:
            errors.seek(0)
            sys.exit(f"{name} failed: {errors.read()}")
    print(f"{name:24} {clock:8.2f} {usage.ru_utime + usage.ru_stime:8.2f} {usage.ru_maxrss / 1024:8.0f}", flush=True)
    return clock
