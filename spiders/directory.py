"""Crawls the companies of any online business directory, starting from the URL of one of its lists.

A wrapper is a set of saved selectors for a directory's pages, and a lead is a company that a list names.
"""

from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import urlsplit

from firmy_crawler.domains import host_of, resolve_link, web_url
from firmy_crawler.errors import FirmyError
from firmy_crawler.extraction.reading.document import Document
from firmy_crawler.fetching.browser import Browser
from firmy_crawler.fetching.failures import RobotsRefusal
from firmy_crawler.fetching.fetcher import Fetcher
from firmy_crawler.fetching.private_addresses import can_be_named, is_loopback
from firmy_crawler.items import Lead
from firmy_crawler.messages import Message
from firmy_crawler.runs.arguments import flag, number
from firmy_crawler.runs.spider import RunSpider
from firmy_crawler.sources.directories.wrapper import Wrapper, load_wrapper, wrapper_text


class DirectorySpider(RunSpider):
    name = "directory"
    needs_start = True

    def __init__(
        self,
        start: str = "",
        wrapper: str = "",
        pages: str = "",
        details: str = "",
        permitted: str = "",
        partial: str = "",
        **arguments: object,
    ) -> None:
        """Checks the arguments. `start` is the list's URL, `wrapper` a wrapper's file, and `pages` a list's page limit.

        The others are yes or no: whether to read every entry's detail page (`details`), whether the operator has
        permitted what robots.txt refuses (`permitted`), and whether to skip unreadable list pages (`partial`).
        """
        super().__init__(None, **arguments)
        if self.needs_start and not start and not self.options.run:
            raise FirmyError(Message("directory.none_given"))
        self._start = start and start_url(start)
        self.wrapper = load_wrapper(Path(wrapper)) if wrapper else Wrapper()
        self._max_pages = number("pages", pages) if pages else None
        self._all_details, self._partial = flag("details", details), flag("partial", partial)
        self._permitted = flag("permitted", permitted)
        self._is_local_directory = False

    def lists(self) -> list[str]:
        """Returns the URLs of the lists to start from, all on one host."""
        return [self._start]

    def divisions(self, document: Document) -> tuple[list[str], list[str]]:
        """Returns two lists of URLs from a list's first page: of its subcategories, and of its parts such as regions.

        Both are empty here. A subclass for a particular directory can supply them.
        """
        return [], []

    def input_digest(self) -> str:
        """Returns the start URLs and the wrapper as text, so that a change in either starts a new run."""
        return f"{self.lists()} {wrapper_text(self.wrapper)}"

    async def discover(self) -> AsyncIterator[Lead]:
        """Walks the directory's lists and yields a lead for each entry. A refusal by robots.txt fails the run."""
        # Scrapy imports every spider for any crawl, so the walk is imported only when it is needed.
        from firmy_crawler.sources.directories.pages import DirectoryPages
        from firmy_crawler.sources.directories.walk import DirectoryWalk

        starts, browser = self.lists(), Browser(self.crawler)
        delay = self.settings.getfloat("FIRMY_DIRECTORY_DELAY")
        try:
            async with self._fetcher(starts[0], delay) as fetcher:
                pages = DirectoryPages(fetcher, browser, self.wrapper, delay)
                walk = DirectoryWalk(pages, starts, self.divisions, self._max_pages, self._all_details, self._partial)
                async for lead in walk.leads(self.leads.resumed, self.leads.checkpoint, self.leads.mark_incomplete):
                    yield lead
        except RobotsRefusal as refusal:
            raise FirmyError(Message("directory.robots", host=urlsplit(starts[0]).netloc, cause=refusal)) from None
        finally:
            await browser.close()

    def may_be_local(self, host: str) -> bool:
        """Returns whether an entry's host may have a private address: only if it and the directory are on loopback."""
        return self._is_local_directory and is_loopback(host)

    def _fetcher(self, start: str, delay: float) -> Fetcher:
        """Returns a fetcher for the directory at `start` that waits `delay` seconds between requests.

        The directory's host may have a private address, since the user named it.
        """
        if not (url := web_url(start)):
            raise FirmyError(Message("directory.not_http"))
        self._is_local_directory = is_loopback(host_of(url))
        fetcher = Fetcher(self.crawler, url, is_local=can_be_named(host_of(url)), permitted=self._permitted)
        fetcher.slow_down(url, delay)
        return fetcher


def start_url(text: str) -> str:
    """Returns the full URL for an address that the user typed, or raises if the text is no web address."""
    if url := resolve_link("", web_url(text) or ""):
        return url
    raise FirmyError(Message("directory.bad_address", text=text))
