"""Runs `firmy ui` as its user does."""

import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.crawls import FIRMY, environment


@dataclass
class App:
    link: str
    process: subprocess.Popen
    folder: Path


@contextmanager
def running_app(folder, *options, web=None):
    """Outside the demo, `web` is the proxy of its crawls."""
    assert web or "--demo" in options
    command = [*FIRMY, "ui", "--no-browser", *options]
    with subprocess.Popen(command, cwd=folder, env=environment(web), stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            assert link.startswith("http://127.0.0.1:")
            yield App(link, process, folder)
        finally:
            process.terminate()
