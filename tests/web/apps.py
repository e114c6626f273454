"""Runs `firmy ui` in a process of its own."""

import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from tests.support.crawls import FIRMY, ForkedCommand, environment, wait_until


@dataclass
class App:
    link: str
    process: ForkedCommand | subprocess.Popen
    folder: Path


@contextmanager
def running_app(folder, *options, web=None, forked=True):
    """Outside the demo, `web` is the proxy of its crawls. Unless `forked`, it and its crawls start as a user's do."""
    assert web or "--demo" in options
    arguments = ["ui", "--no-browser", *options]
    with NamedTemporaryFile() as output, NamedTemporaryFile() as log:
        if forked:
            process = ForkedCommand(arguments, folder, environment(web), output.name, log.name, "tests.web.forking_app")
        else:
            process = subprocess.Popen(
                [*FIRMY, *arguments], cwd=folder, env=environment(web), stdout=output, stderr=log
            )
        try:
            wait_until(lambda: Path(output.name).stat().st_size or process.poll() is not None)
            link = Path(output.name).read_text().strip()
            assert link.startswith("http://127.0.0.1:")
            yield App(link, process, folder)
        finally:
            process.terminate()
            process.wait(60)
            sys.stderr.write(Path(log.name).read_text(encoding="utf-8"))
