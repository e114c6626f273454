"""Runs a spider to its end, and works out the exit code that Scrapy does not give."""

import gc
import json
import logging
from asyncio import Task
from pathlib import Path
from typing import Any, NamedTuple

from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcessBase
from scrapy.exceptions import CloseSpider
from scrapy.utils.project import get_project_settings
from twisted.internet.defer import Deferred

from ..addon import Addon
from ..errors import FirmyError
from ..messages import Message, message_of, reason_of, restored

logger = logging.getLogger(__name__)

# Exit codes.
FAILED = 1
INTERRUPTED = 130

YOUNG_OBJECTS = 20_000  # new objects between two garbage collections, in place of Python's 700
RUN_STAT = "firmy/run"  # the stat that holds the run's number


class Ending(NamedTuple):
    """How a crawl's process ended: its exit code, and the message for the user."""

    code: int = 0
    message: str = ""
    reason: str = ""  # Scrapy's `finish_reason`, for an interrupted run
    run_id: int | None = None  # set if the run finished


def write_ending(ending: Ending, path: Path) -> None:
    """Leaves the ending for the process that started this one, with the code and values of its message."""
    path.write_text(json.dumps([ending._asdict(), reason_of(ending.message)]), encoding="utf-8")


def read_ending(path: Path) -> Ending | None:
    """Returns what `write_ending` left, or None if the crawl's process died before it could write that."""
    try:
        values, reason = json.loads(path.read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):
        return None
    return Ending(**values)._replace(message=restored(values["message"], reason) or "")


def run_spider(process: CrawlerProcessBase, name: str, arguments: dict[str, Any]) -> Ending:
    """Runs the named spider until the process's reactor stops, and returns how it ended."""
    if name not in (known := process.spider_loader.list()):
        return Ending(FAILED, f"there is no spider named {name}, only {', '.join(sorted(known))}")
    crawler = process.create_crawler(name)
    crawler.settings.set("FIRMY_CALLER_REPORTS", True)
    errors: list[BaseException | None] = []
    crawl = process.crawl(crawler, **arguments)
    if isinstance(crawl, Deferred):  # on another reactor, for a project's own spider
        crawl.addErrback(lambda failure: errors.append(failure.value))
    # The modules live as long as the process, and the collector would otherwise walk them many times a second.
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    process.start()
    if isinstance(crawl, Task) and crawl.done() and not crawl.cancelled():
        errors.append(crawl.exception())
    error = next(filter(None, errors), None) or getattr(crawler.spider, "failure", None)
    if isinstance(error, FirmyError | OSError):
        return Ending(FAILED, message_of(error))
    if error and not isinstance(error, CloseSpider):
        logger.error("The crawl failed", exc_info=error)
        return Ending(FAILED, Message("run.crashed", error=repr(error)))
    if not getattr(crawler.spider, "completed", True) or not crawler.spider:
        reason = crawler.spider and crawler.stats.get_value("finish_reason")
        return Ending(INTERRUPTED, Message("run.stopped"), reason or "shutdown")
    return Ending(run_id=crawler.stats.get_value(RUN_STAT))


def run_in_this_process(name: str, arguments: dict[str, Any], given_settings: dict[str, Any]) -> Ending:
    """Runs one of our spiders without Scrapy's command line. A process can do that only once."""
    settings = get_project_settings()
    settings.setdict(given_settings, "cmdline")
    Addon.update_pre_crawler_settings(settings)
    return run_spider(AsyncCrawlerProcess(settings), name, arguments)
