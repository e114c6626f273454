"""The base of every spider. Subclasses only discover sites, and `Phases` does the rest of a run."""

import logging
from collections.abc import AsyncIterator
from typing import Any, Self
from urllib.parse import urlsplit

from scrapy import Spider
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
from ..sources.directories.wrappers.wrapper import Wrapper, wrapper_text
from ..store.leads import LeadWriter
from ..store.saving import SiteWriter
from .arguments import COMMON_ARGUMENTS, Options, flag, number
from .configuration import configure
from .conveyor import Conveyor
from .exclusion import Exclusion
from .phases import Phases
from .progress import Progress

logger = logging.getLogger(__name__)


class RunSpider(Spider):
    arguments: dict[str, str]  # those that say which run this is
    conveyor: Conveyor
    leads: LeadWriter  # while sites are being discovered
    writer: SiteWriter  # while they are being crawled, for the store pipeline

    def __init__(self, name: str | None = None, exclude: object = "", **arguments: object) -> None:
        super().__init__(name)
        arguments.pop("list", None)  # the list's name, which the run keeps among its own arguments
        self.options = Options.parse(arguments)
        self.exclusion = Exclusion(str(exclude)) if exclude else None
        self.resumed: Any = None  # the state of discovery's last checkpoint
        self.failure: Exception | None = None
        self.completed = False
        self.progress = Progress()
        self._has_local_directory = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.arguments = {name: str(value) for name, value in kwargs.items() if name not in COMMON_ARGUMENTS}
        spider.conveyor = Conveyor(crawler)
        # Not in update_settings, after which the runner's own dictionaries are laid over the crawler's again.
        configure(crawler.settings, spider.options)
        return spider

    def discover(self) -> AsyncIterator[Lead]:
        raise NotImplementedError

    def input_digest(self) -> str:
        """Changes with any input that the arguments only name, such as a file's content."""
        return ""

    def may_be_local(self, host: str) -> bool:
        """Whether a lead's private host may be visited. Only a directory on this machine may list sites on it."""
        return self._has_local_directory and is_loopback(host)

    def fetcher(self, url: str, delay: float = 0, permitted: bool = False) -> Fetcher:
        """For a directory that the user named. `permitted` lifts robots.txt for its host alone."""
        url = web_url(url) or ""
        if not url:
            raise FirmyError(Message("directory.not_http"))
        self._has_local_directory |= is_loopback(host_of(url))
        return Fetcher(self.crawler, url, is_local=can_be_named(host_of(url)), delay=delay, permitted=permitted)

    def checkpoint(self, state: Any) -> None:
        """Stores the leads so far with a JSON value, which a continued run finds in `resumed`."""
        self.leads.checkpoint(state)

    def mark_incomplete(self, reason: str) -> None:
        """Records that discovery may have missed some sites, so that nobody takes them for gone."""
        self.leads.mark_incomplete(reason)

    def show_step(self, step: str) -> None:
        """Says what a long discovery is doing, in the terminal and to whoever watches the run in the store."""
        self.progress.update(step)
        self.leads.set_notice(step)

    async def start(self) -> AsyncIterator[Any]:
        """Yields a `Site` for each site as it is fetched, and at the end a `Company` for each record."""
        async for item in self.conveyor.items(self._run()):
            yield item
            del item
        if isinstance(self.failure, CloseSpider):
            raise self.failure
        if self.failure:
            raise CloseSpider("failed")

    async def closed(self, reason: str) -> None:
        """After a signal or a CLOSESPIDER limit, keeps the process alive until the run has been put away."""
        await self.conveyor.stop()
        if self.failure and not self.settings.getbool("FIRMY_CALLER_REPORTS"):
            expected = isinstance(self.failure, FirmyError | OSError | CloseSpider)
            logger.error("The run did not finish: %s", self.failure, exc_info=None if expected else self.failure)

    async def _run(self) -> None:
        try:
            await Phases(self).run()
            self.completed = True
        except Exception as error:
            self.failure = error


# The base of the spiders that find their sites in a directory.


class ListedSitesSpider(RunSpider):
    wrapper: Wrapper

    def __init__(
        self, pages: str = "", details: str = "", permitted: str = "", partial: str = "", **arguments: object
    ) -> None:
        super().__init__(None, **arguments)
        self._walk_options = WalkOptions(
            number("pages", pages) if pages else None, flag("details", details), flag("partial", partial)
        )
        self._permitted = flag("permitted", permitted)

    def lists(self) -> list[str]:
        """The URLs to start from, all on one host."""
        raise NotImplementedError

    def divisions(self, document: Document) -> tuple[list[str], list[str]]:
        """From a list's first page: the lists below it, and the same list in smaller parts."""
        return [], []

    def input_digest(self) -> str:
        return f"{self.lists()} {wrapper_text(self.wrapper)}"

    async def discover(self) -> AsyncIterator[Lead]:
        starts, browser = self.lists(), Browser(self.crawler)
        delay = self.settings.getfloat("FIRMY_DIRECTORY_DELAY")
        try:
            async with self.fetcher(starts[0], delay, self._permitted) as fetcher:
                pages = DirectoryPages(fetcher, browser, self.wrapper, delay)
                async for lead in walk_lists(starts, pages, self.divisions, self._walk_options, self):
                    yield lead
        except RobotsRefusal as refusal:
            raise FirmyError(Message("directory.robots", host=urlsplit(starts[0]).netloc, cause=refusal)) from None
        finally:
            await browser.close()


def start_url(text: str) -> str:
    if url := resolve_link("", web_url(text) or ""):
        return url
    raise FirmyError(Message("directory.bad_address", text=text))
