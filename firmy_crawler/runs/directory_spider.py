"""The base of the spiders that find their sites in a directory."""

from collections.abc import AsyncIterator
from urllib.parse import urlsplit

from ..domains import web_url
from ..errors import FirmyError
from ..extraction.reading.document import Document
from ..extraction.reading.links import resolve_link
from ..fetching.browser.chromium import Browser
from ..fetching.failures import RobotsRefusal
from ..items import Lead
from ..messages import Message
from ..sources.directories.walk.lists import walk_lists
from ..sources.directories.walk.pages import DirectoryPages
from ..sources.directories.walk.paging import WalkOptions
from ..sources.directories.wrappers.wrapper import Wrapper, wrapper_text
from .arguments import flag, number
from .spider import RunSpider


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
