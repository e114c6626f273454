"""Fetches a directory's pages, renders those that need a browser, and stops at a consent wall.

A consent wall is a page that demands consent before the directory shows anything. The wrapper, the directory's file of
selectors, may have patterns for the wall's URL and text.
"""

import logging
import re
from collections.abc import AsyncGenerator
from http import HTTPStatus

from ...errors import FirmyError
from ...extraction.reading.document import Document
from ...extraction.reading.page import read_page
from ...fetching.browser import Browser
from ...fetching.failures import FetchError
from ...fetching.fetcher import Fetcher, as_page
from ...fetching.page_checks import has_program, needs_scripts
from ...items import Page
from ...messages import Message
from ...text import squeeze
from .company_list import shows_companies
from .elements import is_own_url
from .endings import is_challenge, letter_index
from .list_pages import ListPage, ListReader
from .wrapper import Wrapper

logger = logging.getLogger(__name__)


class PageGone(FetchError):
    """The page does not exist: a removed entry, a search with no results or a page past the end."""


class ConsentWall(FirmyError):
    """The directory demands consent before it shows its pages. This ends the run."""


class LeftDirectory(Exception):
    """A detail link redirected to another site, whose URL is the exception's argument."""


class DirectoryPages:
    def __init__(self, fetcher: Fetcher, browser: Browser, wrapper: Wrapper, delay: float) -> None:
        self.wrapper, self.reader = wrapper, ListReader(wrapper)
        self.first_gap: str | None = None  # the first reason why the run is incomplete
        self._fetcher, self._browser, self._delay = fetcher, browser, delay
        self._may_render = not wrapper.wall_url  # A consent wall must be reported, and scripts might bypass it.
        self._first_page_has_captcha: bool | None = None
        self._is_static = False  # some page has shown a list without its scripts

    def report_gap(self, reason: str, warn: bool = True) -> None:
        """Records that a part of the directory was missed, which makes the run incomplete."""
        self.first_gap = self.first_gap or reason
        if warn:
            logger.warning("%s", reason)

    async def get(self, url: str, stay_on: Document | None = None) -> Page:
        """Waits for the directory's delay, then fetches a page. May raise PageGone or ConsentWall.

        If `stay_on` is given, a redirect away from that document's site raises LeftDirectory.
        """

        def check_redirect(target: str) -> None:
            """Raises for a redirect that must not be followed, and applies the delay to any other."""
            if self.wrapper.wall_url and re.search(self.wrapper.wall_url, target):
                raise ConsentWall(Message("directory.consent_wall", url=target.partition("?")[0]))
            if stay_on and not is_own_url(stay_on, target):
                raise LeftDirectory(target)
            self._fetcher.slow_down(target, self._delay)

        self._fetcher.slow_down(url, self._delay)  # A directory may use several hosts, and each gets the delay.
        response = await self._fetcher.get(url, check=check_redirect)
        if response.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            raise PageGone(Message("site.http", status=response.status))
        return as_page(response)

    async def detail(self, url: str, stay_on: Document) -> Document:
        """Fetches an entry's page on the site of `stay_on`, and renders it if it needs scripts and a browser exists."""
        page = await self.get(url, stay_on)
        if self._may_render and not self._browser.missing and needs_scripts(read_page(page)):
            page = await self._browser.render(page, self._fetcher.download)
        return read_page(page)

    async def list_pages(self, page: Page) -> AsyncGenerator[ListPage, None]:
        """Yields the page with its entries and, if it has a "load more" button, again after each click."""
        listed = self._read_list(page)
        self._is_static |= bool(listed.entries)
        is_drawn_by_script = not (self._is_static or letter_index(listed.document)) and has_program(listed.document)
        is_barred = not listed.entries and is_challenge(listed.document)  # A captcha is reported, never rendered.
        if is_barred or not self._may_render or not (is_drawn_by_script or listed.pagination.button):
            yield listed
        elif self._browser.missing:
            if is_drawn_by_script:
                raise FetchError(Message("directory.needs_scripts", need=self._browser.missing))
            self.report_gap(Message("directory.only_start", url=page.url, need=self._browser.missing))
            yield listed
        else:
            async with self._browser.open(page, self._fetcher.download) as tab:
                yield (listed := self._read_list(await tab.load()))
                while listed.pagination.button:
                    yield (listed := self._read_list(await tab.click(listed.pagination.button.element)))

    def raise_on_wall_text(self, document: Document) -> None:
        """Raises ConsentWall if a page that lacks its entries has the wall's text."""
        if self.wrapper.wall_text and re.search(self.wrapper.wall_text, squeeze(document.text)):
            raise ConsentWall(Message("directory.consent_wall", url=document.url.partition("?")[0]))

    def _read_list(self, page: Page) -> ListPage:
        """Recognises the page's entries. A captcha page has none, and a consent wall raises ConsentWall."""
        listed = self.reader.read(read_page(page))
        if self._first_page_has_captcha is None:  # A captcha on every page belongs to some form.
            self._first_page_has_captcha = is_challenge(listed.document)
        if not self._first_page_has_captcha and not shows_companies(listed.entries) and is_challenge(listed.document):
            listed.entries = []
        if not listed.entries:
            self.raise_on_wall_text(listed.document)
        return listed
