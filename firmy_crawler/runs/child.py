"""Runs a crawl for `firmy_crawler.crawl` in a child process.

Twisted's reactor cannot be started twice, nor inside a notebook's event loop, so every crawl gets a new interpreter.
The request goes through a pipe, where other users cannot read a store's password.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import FirmyError
from ..messages import message_of

SECONDS_TO_STOP = 30


def crawl_in_child(spider: str, arguments: dict[str, str], settings: dict[str, Any], outputs: list[str]) -> int:
    """Returns the number of the finished run. The child's messages are repeated on `sys.stderr`."""
    from .launch import read_ending

    request = {"spider": spider, "arguments": arguments, "settings": settings, "outputs": outputs}
    text = json.dumps(request, default=os.fspath)
    environment = {"SCRAPY_SETTINGS_MODULE": "firmy_crawler.settings", **os.environ, "PYTHONIOENCODING": "utf-8"}
    with TemporaryDirectory(prefix="firmy-") as folder:
        ending_file = Path(folder, "ending.json")
        command = [sys.executable, "-P", "-m", __name__, str(ending_file)]
        with subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
        ) as child:
            assert child.stdin and child.stderr
            try:
                with child.stdin:
                    child.stdin.write(text)
                for line in child.stderr:  # a notebook shows only what passes through sys.stderr
                    sys.stderr.write(line)
            except BaseException:
                _stop(child)
                raise
        if not (ending := read_ending(ending_file)):
            raise FirmyError(f"the crawl's process died with the code {child.returncode}. The same call continues it.")
    if ending.code or ending.run_id is None:
        raise FirmyError(ending.message)
    return ending.run_id


def _stop(child: subprocess.Popen[str]) -> None:
    """Asks the child to stop in good order, and kills it if it takes too long."""
    child.terminate()
    try:
        child.wait(SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        child.kill()


def _child_main(ending_file: Path) -> None:
    """Runs the crawl that standard input describes as JSON, and writes how it ended to `ending_file`."""
    from ..export.files import split_destination
    from .launch import FAILED, Ending, run_in_this_process, write_ending

    request = json.load(sys.stdin)
    try:
        feeds = {
            Path(name): {"format": form, "overwrite": True} for name, form in map(split_destination, request["outputs"])
        }
        settings = {"LOG_LEVEL": "WARNING", **({"FEEDS": feeds} if feeds else {}), **request["settings"]}
        ending = run_in_this_process(request["spider"], request["arguments"], settings)
    except FirmyError as error:
        ending = Ending(FAILED, message_of(error))
    write_ending(ending, ending_file)


if __name__ == "__main__":
    _child_main(Path(sys.argv[1]))
