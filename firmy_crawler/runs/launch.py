"""Runs a spider to its end, and works out the exit code that Scrapy does not give."""

import asyncio
import gc
import logging
from typing import Any, cast

from scrapy.crawler import CrawlerProcessBase

from ..errors import FirmyError

logger = logging.getLogger(__name__)

FAILED = 1
INTERRUPTED = 130
YOUNG_OBJECTS = 20_000


def run_spider(process: CrawlerProcessBase, name: str, arguments: dict[str, Any]) -> tuple[int, str]:
    """The exit code, and the message that goes with any other than 0."""
    if name not in (known := process.spider_loader.list()):
        return FAILED, f"there is no spider named {name}, only {', '.join(sorted(known))}"
    crawler = process.create_crawler(name)
    crawl = cast("asyncio.Task[None]", process.crawl(crawler, **arguments))
    # The modules live as long as the process, and the collector would otherwise walk them many times a second.
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    process.start()
    error = crawl.exception() if crawl.done() and not crawl.cancelled() else None
    error = error or getattr(crawler.spider, "failure", None)
    if isinstance(error, FirmyError | OSError):
        return FAILED, str(error)
    if error:
        logger.error("The crawl failed", exc_info=error)
        return FAILED, f"unexpected {error!r}"
    if not getattr(crawler.spider, "completed", True) or not crawler.spider:
        return INTERRUPTED, "stopped before the end. The same command continues the run."
    return 0, ""
