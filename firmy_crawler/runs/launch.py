"""Runs a spider to its end, in this process or in a child process, and reports how it ended.

Scrapy is imported only inside the functions, so that a child process can watch its parent during that slow import.
"""

import ctypes
import gc
import json
import logging
import os
import signal
import subprocess
import sys
from contextlib import suppress
from multiprocessing import parent_process
from multiprocessing.connection import Connection, wait
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import FirmyError
from ..messages import Message, message_of, reason_of, restored

if TYPE_CHECKING:
    from ..scrapy_internals import CommandProcess

logger = logging.getLogger(__name__)

# Exit codes.
FAILED = 1
INTERRUPTED = 130

YOUNG_OBJECTS = 20_000  # new objects between two garbage collections, in place of Python's 700
SECONDS_TO_STOP = 30


class Ending(NamedTuple):
    """How a crawl's process ended: its exit code, and the message for the user."""

    code: int = 0
    message: str = ""
    reason: str = ""  # Scrapy's `finish_reason`, for an interrupted run
    run_id: int | None = None  # set if the run finished


def write_ending(ending: Ending, path: Path) -> None:
    """Writes how a crawl ended to a JSON file, from which the parent process can also translate the message."""
    path.write_text(json.dumps([ending._asdict(), reason_of(ending.message)]), encoding="utf-8")


def read_ending(path: Path) -> Ending | None:
    """Returns what `write_ending` wrote, or None if the crawl's process died before it could write that."""
    try:
        values, reason = json.loads(path.read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):
        return None
    return Ending(**values)._replace(message=restored(values["message"], reason) or "")


def run_spider(process: "CommandProcess", name: str, arguments: dict[str, Any]) -> Ending:
    """Runs the named spider to its end, and returns the exit code and the message that Scrapy itself does not give."""
    from scrapy.exceptions import CloseSpider
    from twisted.internet.defer import Deferred

    if name not in (known := process.spider_loader.list()):
        return Ending(FAILED, f"there is no spider named {name}, only {', '.join(sorted(known))}")
    crawler = process.create_crawler(name)
    crawler.settings.set("FIRMY_CALLER_REPORTS", True)
    errors: list[BaseException | None] = []
    crawl: Any = process.crawl(crawler, **arguments)
    if isinstance(crawl, Deferred):  # Scrapy returns a Deferred when a project does not use the asyncio reactor.
        crawl.addErrback(lambda failure: errors.append(failure.value))
    gc.freeze()  # The modules live as long as the process, so the garbage collector need not scan them again and again.
    process.start()
    if not isinstance(crawl, Deferred) and crawl.done() and not crawl.cancelled():
        errors.append(crawl.exception())
    error = next(filter(None, errors), None) or getattr(crawler.spider, "failure", None)
    if isinstance(error, FirmyError | OSError):
        return Ending(FAILED, message_of(error))
    if error and not isinstance(error, CloseSpider):
        logger.error("The crawl failed", exc_info=error)
        return Ending(FAILED, Message("run.crashed", error=repr(error)))
    run_id = getattr(crawler.spider, "finished_run", 0)  # A spider that is not ours has no such attribute.
    if run_id is None or not crawler.spider:
        reason = crawler.spider and crawler.stats.get_value("finish_reason")
        return Ending(INTERRUPTED, Message("run.stopped"), reason or "shutdown")
    return Ending(run_id=run_id)


def _run_in_this_process(name: str, arguments: dict[str, Any], given_settings: dict[str, Any]) -> Ending:
    """Runs a spider without Scrapy's command line, and returns how it ended. A process can do so only once."""
    gc.set_threshold(YOUNG_OBJECTS)
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.utils.project import get_project_settings

    from ..addon import Addon

    settings = get_project_settings()
    settings.setdict({"LOG_LEVEL": "WARNING"} | given_settings, "cmdline")
    Addon.update_pre_crawler_settings(settings)
    return run_spider(AsyncCrawlerProcess(settings), name, arguments)


def run_worker(spider: str, arguments: dict[str, Any], settings: dict[str, Any], pipe: Connection) -> None:
    """Runs the spider in a worker process of `--jobs`, reports through the pipe how the crawl ended, and exits."""
    exit_with_parent()
    leave_stopping_to_parent(pipe)
    ending = _run_in_this_process(spider, arguments, settings)
    with suppress(OSError):  # The parent has closed the pipe to stop this process.
        pipe.send(ending)
    sys.exit(ending.code)


def exit_with_parent() -> None:
    """Makes this process end when its parent does, however that happens."""

    def watch() -> None:
        """Waits until the parent process has ended, and then exits at once."""
        # Waiting for the end of standard input instead would deadlock numpy's import on Windows.
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def leave_stopping_to_parent(pipe: Connection) -> None:
    """Makes this process ignore Ctrl-C, and stop as on SIGTERM when the parent closes its end of the pipe."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)  # Scrapy would replace a SIG_IGN handler.
    else:
        os.setsid()

    def watch() -> None:
        """Raises SIGTERM in this process when the pipe closes. On Windows, a SIGTERM from outside would kill it."""
        wait([pipe])
        signal.raise_signal(signal.SIGTERM)

    Thread(target=watch, daemon=True).start()


def crawl_in_child(spider: str, arguments: dict[str, str], settings: dict[str, Any], outputs: list[str]) -> int:
    """Runs a crawl for the Python API in a new interpreter, and returns the number of the finished run.

    Twisted's reactor cannot be started twice, nor inside a notebook's event loop. The request goes through a pipe,
    where other users cannot read a store's password.
    """
    request = json.dumps([spider, arguments, settings, outputs], default=os.fspath)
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
                    child.stdin.write(request)
                for line in child.stderr:  # A notebook shows only what passes through sys.stderr.
                    sys.stderr.write(line)
            except BaseException:
                child.terminate()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(SECONDS_TO_STOP)
                child.kill()
                raise
        if not (ending := read_ending(ending_file)):
            raise FirmyError(f"the crawl's process died with the code {child.returncode}. The same call continues it.")
    if ending.code or ending.run_id is None:
        raise FirmyError(ending.message)
    return ending.run_id


def _run_request(spider: str, arguments: dict[str, str], settings: dict[str, Any], outputs: list[str]) -> Ending:
    """Runs a crawl in the child process of `crawl_in_child`, and returns how it ended. `outputs` are as for `-O`."""
    from ..export.files import split_destination

    try:
        feeds = {Path(name): {"format": form, "overwrite": True} for name, form in map(split_destination, outputs)}
        return _run_in_this_process(spider, arguments, ({"FEEDS": feeds} if feeds else {}) | settings)
    except FirmyError as error:
        return Ending(FAILED, message_of(error))


if __name__ == "__main__":
    write_ending(_run_request(*json.load(sys.stdin)), Path(sys.argv[1]))
