"""Fetches a directory's pages, renders those that need a browser, and stops at a consent wall.

A consent wall is a page that demands consent before the directory shows anything. The wrapper, the directory's file of
selectors, may have patterns for the wall's URL and text.
"""

import re
from collections.abc import AsyncGenerator

from ....errors import FirmyError
from ....extraction.reading.document import Document
from ....extraction.reading.page import read_page
from ....fetching.browser import Browser
from ....fetching.failures import FetchError
from ....fetching.fetcher import Fetcher, as_page
from ....fetching.page_checks import has_program, needs_scripts
from ....items import Page
from ....messages import Message
from ....text import squeeze
from ..elements import is_own_url
from ..entries.company_list import shows_companies
from ..list_pages import ListPage, ListReader
from ..wrapper import Wrapper
from .endings import is_challenge, letter_index
from .progress import Gaps

GONE = (404, 410)


class PageGone(FetchError):
    """The page does not exist: a removed entry, a search with no results or a page past the end."""


class ConsentWall(FirmyError):
    """The directory demands consent before it shows its pages. This ends the run."""


class LeftDirectory(FetchError):
    """A detail link redirected to another site, at `url`."""

    def __init__(self, url: str) -> None:
        super().__init__(Message("directory.redirects_out"))
        self.url = url


class DirectoryPages:
    def __init__(self, fetcher: Fetcher, browser: Browser, wrapper: Wrapper, delay: float) -> None:
        self.reader = ListReader(wrapper)
        self._fetcher = fetcher
        self._browser = browser
        self._wrapper = wrapper
        self._delay = delay
        self._first_page_has_captcha: bool | None = None
        self._is_static = False  # some page has shown a list without its scripts

    async def get(self, url: str, stay_on: Document | None = None) -> Page:
        """Fetches a page, keeping the delay between requests. Raises PageGone for 404 or 410.

        A redirect to the consent wall raises ConsentWall, and one off the site of `stay_on` raises LeftDirectory.
        """

        def check(target: str) -> None:
            if self._wrapper.wall_url and re.search(self._wrapper.wall_url, target):
                raise _wall(target)
            if stay_on and not is_own_url(stay_on, target):
                raise LeftDirectory(target)
            self._fetcher.slow_down(target, self._delay)

        self._fetcher.slow_down(url, self._delay)  # A directory may use several hosts, and each gets the delay.
        response = await self._fetcher.get(url, check=check)
        if response.status in GONE:
            raise PageGone(Message("site.http", status=response.status))
        return as_page(response)

    async def detail(self, url: str, stay_on: Document) -> Document:
        """Fetches an entry's page on the site of `stay_on`, and renders it if it needs scripts and a browser exists."""
        page = await self.get(url, stay_on)
        if self._may_render and not self._browser.missing and needs_scripts(read_page(page)):
            page = await self._browser.render(page, self._fetcher.download)
        return read_page(page)

    async def list_pages(self, page: Page, gaps: Gaps) -> AsyncGenerator[ListPage, None]:
        """Yields the page with its entries and, if it has a "load more" button, again after each click.

        If there is no browser to click with, that is recorded in `gaps`.
        """
        listed = self._read(page)
        self._is_static |= bool(listed.entries)
        is_drawn_by_script = not (self._is_static or letter_index(listed.document)) and has_program(read_page(page))
        is_barred = not listed.entries and is_challenge(listed.document)  # A captcha is reported, never rendered.
        if is_barred or not self._may_render or not (is_drawn_by_script or listed.pagination.button):
            yield listed
        elif self._browser.missing:
            if is_drawn_by_script:
                raise FetchError(Message("directory.needs_scripts", need=self._browser.missing))
            gaps.warn(Message("directory.only_start", url=page.url, need=self._browser.missing))
            yield listed
        else:
            async with self._browser.open(page, self._fetcher.download) as tab:
                listed = self._read(await tab.load())
                yield listed
                while listed.pagination.button:
                    listed = self._read(await tab.click(listed.pagination.button.element))
                    yield listed

    def raise_on_wall_text(self, document: Document) -> None:
        """Raises ConsentWall if the page has the wall's text. It is called for pages that lack their entries."""
        if self._wrapper.wall_text and re.search(self._wrapper.wall_text, squeeze(document.text)):
            raise _wall(document.url)

    @property
    def _may_render(self) -> bool:
        """Whether pages may be opened in a browser, which they may not if the wrapper has a `wall_url`."""
        # A consent wall must be reported, and a browser's scripts might bypass it.
        return not self._wrapper.wall_url

    def _is_new_challenge(self, document: Document) -> bool:
        """Whether the page has a captcha that the first page lacked. One on every page belongs to some form."""
        found = is_challenge(document)
        if self._first_page_has_captcha is None:
            self._first_page_has_captcha = found
        return found and not self._first_page_has_captcha

    def _read(self, page: Page) -> ListPage:
        """Recognises the page's entries. A captcha's page has none, and a consent wall raises."""
        listed = self.reader.read(read_page(page))
        if self._is_new_challenge(listed.document) and not shows_companies(listed.entries):
            listed.entries = []  # These were parts of the captcha's page, and no list.
        if not listed.entries:
            self.raise_on_wall_text(listed.document)
        return listed


def _wall(url: str) -> ConsentWall:
    """Returns the error to raise for a consent wall at this URL."""
    return ConsentWall(Message("directory.consent_wall", url=url.partition("?")[0]))
