"""The base classes of our spiders. A subclass only discovers sites, and `Phases` does the rest of a run."""

import logging
from collections.abc import AsyncIterator
from typing import Any, Self
from urllib.parse import urlsplit

from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from ..domains import host_of, web_url
from ..errors import FirmyError
from ..extraction.reading.document import Document
from ..extraction.reading.links import resolve_link
from ..fetching.browser.chromium import Browser
from ..fetching.downloader.private_addresses import can_be_named, is_loopback
from ..fetching.failures import RobotsRefusal
from ..fetching.fetcher import Fetcher
from ..items import Lead
from ..messages import Message
from ..sources.directories.walk.lists import walk_lists
from ..sources.directories.walk.pages import DirectoryPages
from ..sources.directories.walk.paging import WalkOptions
from ..sources.directories.wrapper import Wrapper, wrapper_text
from .arguments import flag, number
from .configuration import configure
from .discovery import DiscoveringSpider
from .phases import Phases

logger = logging.getLogger(__name__)


class RunSpider(DiscoveringSpider):
    """A spider that carries out a whole run."""

    failure: Exception | None = None  # what ended the run early
    completed = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        # This cannot be done in update_settings, after which the runner's own dictionaries replace the crawler's again.
        configure(crawler.settings, spider.options)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Runs the phases, and yields a `Company` for each record in the last one."""
        async for record in self.item_flow.records(self._run()):
            yield record
        if isinstance(self.failure, CloseSpider):
            raise self.failure
        if self.failure:
            raise CloseSpider("failed")

    def closed(self, reason: str) -> None:
        """Logs the run's failure, unless the caller is one of our commands, which report it themselves."""
        if self.failure and not self.settings.getbool("FIRMY_CALLER_REPORTS"):
            expected = isinstance(self.failure, FirmyError | OSError | CloseSpider)
            logger.error("The run did not finish: %s", self.failure, exc_info=None if expected else self.failure)

    async def _run(self) -> None:
        """Runs the phases, and notes how they ended for `start` and for the exit code."""
        try:
            await Phases(self).run()
            self.completed = True
        except Exception as error:
            self.failure = error


class ListedSitesSpider(RunSpider):
    """A spider that finds its sites in a directory on the web."""

    wrapper: Wrapper

    def __init__(
        self, pages: str = "", details: str = "", permitted: str = "", partial: str = "", **arguments: object
    ) -> None:
        super().__init__(None, **arguments)
        self._walk_options = WalkOptions(
            number("pages", pages) if pages else None, flag("details", details), flag("partial", partial)
        )
        self._permitted = flag("permitted", permitted)
        self._is_local_directory = False

    def lists(self) -> list[str]:
        """Returns the URLs of the lists to start from, all on one host."""
        raise NotImplementedError

    def divisions(self, document: Document) -> tuple[list[str], list[str]]:
        """Returns the URLs of a list's subcategories, and of its other parts such as regions, from its first page."""
        return [], []

    def input_digest(self) -> str:
        return f"{self.lists()} {wrapper_text(self.wrapper)}"

    async def discover(self) -> AsyncIterator[Lead]:
        """Walks the directory's lists and yields a lead for each entry. A refusal by robots.txt fails the run."""
        starts, browser = self.lists(), Browser(self.crawler)
        delay = self.settings.getfloat("FIRMY_DIRECTORY_DELAY")
        try:
            async with self._fetcher(starts[0], delay) as fetcher:
                pages = DirectoryPages(fetcher, browser, self.wrapper, delay)
                async for lead in walk_lists(starts, pages, self.divisions, self._walk_options, self):
                    yield lead
        except RobotsRefusal as refusal:
            raise FirmyError(Message("directory.robots", host=urlsplit(starts[0]).netloc, cause=refusal)) from None
        finally:
            await browser.close()

    def may_be_local(self, host: str) -> bool:
        """Returns whether a listed private host may be visited: only if it and the directory are on this machine."""
        return self._is_local_directory and is_loopback(host)

    def _fetcher(self, start: str, delay: float) -> Fetcher:
        """Returns the fetcher for the directory. Since the user named it, its host may be a private one."""
        if not (url := web_url(start)):
            raise FirmyError(Message("directory.not_http"))
        self._is_local_directory = is_loopback(host_of(url))
        fetcher = Fetcher(self.crawler, url, is_local=can_be_named(host_of(url)), permitted=self._permitted)
        fetcher.slow_down(url, delay)
        return fetcher


def start_url(text: str) -> str:
    """Returns the URL that the user's text means, or raises if it is no web address."""
    if url := resolve_link("", web_url(text) or ""):
        return url
    raise FirmyError(Message("directory.bad_address", text=text))
