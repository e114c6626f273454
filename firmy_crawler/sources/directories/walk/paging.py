"""Reads a list's next page, and decides whether the list goes on, has ended or was cut short.

A lead is a company to crawl, and `cards` are a page's entries with their values. A page is "linked" if a link led to
it, as opposed to a URL guessed by raising the page number. The wrapper is the directory's file of selectors.
"""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from dataclasses import dataclass

from w3lib.url import add_or_replace_parameter, url_query_parameter

from ....errors import FirmyError
from ....extraction.reading.document import Document
from ....extraction.reading.page import read_page
from ....fetching.failures import FetchError, RobotsRefusal
from ....items import Lead
from ....messages import Message
from ..elements import is_own_url, link_url
from ..list_pages import NOT_COMPANIES, STALE_KEY, ListPage
from . import endings
from .entries import DirectoryEntries
from .pages import DirectoryPages, PageGone
from .progress import Cards, Gaps, ListProgress, entry_keys, page_fingerprint

logger = logging.getLogger(__name__)

EMPTY_ATTEMPTS = 3  # requests for a list page that arrives with no entries
NEARLY_COMPLETE = 0.95  # A list that gives a smaller share of its announced total is read again in parts.

# Takes a list's first page, and returns the URLs of its subcategories and of the same list divided by place.
Divisions = Callable[[Document], tuple[list[str], list[str]]]


@dataclass(frozen=True, slots=True)
class WalkOptions:
    """The spider arguments `pages`, `details` and `partial`."""

    max_pages: int | None = None
    all_details: bool = False
    partial: bool = False


class Paging:
    def __init__(self, pages: DirectoryPages, divisions: Divisions, options: WalkOptions, has_one_start: bool) -> None:
        """`has_one_start` says that the crawl has a single start URL."""
        self.gaps = Gaps(options.partial)
        self.entries = DirectoryEntries(pages, options.all_details, self.gaps)
        self.pages_read: dict[int, int] = {}  # by start URL
        self._pages = pages
        self._wrapper = pages.reader.wrapper
        self._divisions = divisions
        self._max_pages = options.max_pages
        self._has_one_start = has_one_start
        self._known: set[int] = set()  # hashes of the entries met in the whole run
        self._seen: set[int] = set()  # hashes of the entries, pages and URLs met in the current list
        self._stale: set[str] = set()  # the wrapper's selectors that were already reported as not matching

    def is_within_limit(self, progress: ListProgress) -> bool:
        """Whether `pages=` allows one more page of this list."""
        return self._max_pages is None or self.pages_read.get(progress.start, 0) < self._max_pages

    def start_new_list(self) -> None:
        """Forgets the entries, pages and URLs seen in the current list, so that the next list may repeat them."""
        self._seen.clear()

    async def read_next(self, progress: ListProgress) -> AsyncIterator[Lead]:
        """Fetches the list's next page, yields the leads of its new entries and updates `progress`."""
        url, progress.next = progress.next or "", None
        self._seen.update([hash(url), progress.first_page, progress.last_page])
        try:
            for _ in range(EMPTY_ATTEMPTS):
                page, pages_before = await self._pages.get(url), progress.pages
                if self._wrapper.entry_number(page.url):
                    yield self.entries.lead_of_detail_page(read_page(page))
                    return
                async with aclosing(self._pages.list_pages(page, self.gaps)) as steps:
                    async for listed in steps:
                        cards = self.entries.cards(listed)
                        if (new := self._record_page(progress, listed, cards)) is None:
                            break
                        for lead in await self.entries.leads(listed, new):
                            yield lead
                        self._find_next(progress, listed)
                        if not self.is_within_limit(progress):
                            progress.shows_more |= listed.pagination.button is not None
                            break
                if listed.entries and progress.pages == pages_before:
                    self._on_repeated_page(progress, url, page.url != url, page_fingerprint(cards))
                if listed.entries or progress.pages > pages_before or self._may_be_empty(progress, listed.document):
                    return
                if endings.is_challenge(listed.document):  # A page that asks for a captcha is not requested again.
                    self._on_unread_page(progress, url, Message("directory.captcha"))
                    return
            self._on_empty_page(progress, url)
        except FetchError as error:
            self._on_failure(progress, url, error)

    def _record_page(self, progress: ListProgress, page: ListPage, cards: Cards) -> Cards | None:
        """Adds a page to `progress` and returns the cards that are new to the run.

        Returns None if the page is empty or only repeats what this list has already shown.
        """
        document = page.document
        if not progress.pages:
            progress.below, progress.parts = self._divisions(document)
            progress.letters = (
                [] if progress.is_letter or self._wrapper.page_parameter else endings.letter_index(document)
            )
            progress.frame = endings.frame_of(page) if cards or progress.letters else progress.frame
        if progress.total is None:
            progress.total = endings.announced_total(page, self._wrapper)
        for name in sorted(set(page.stale) - self._stale):
            logger.warning("%s", STALE_KEY.format(key=name, url=document.url))
        self._stale.update(page.stale)
        keyed = zip(entry_keys(cards, self._wrapper), cards, strict=True)
        fresh = {key: card for key, card in keyed if key not in self._seen}
        if not fresh or (content := page_fingerprint(cards)) in self._seen:
            return None
        if page.is_doubtful and not self.pages_read:
            logger.warning("%s", NOT_COMPANIES.format(url=document.url))
        self._pages.reader.learn(page)
        self._seen.update(fresh, [content])
        self.pages_read[progress.start] = self.pages_read.get(progress.start, 0) + 1
        progress.pages, progress.found, progress.gaps = progress.pages + 1, progress.found + len(fresh), 0
        progress.first_page, progress.last_page = progress.first_page or content, content
        new = [card for key, card in fresh.items() if key not in self._known]
        self._known.update(fresh)
        return new

    def _find_next(self, progress: ListProgress, page: ListPage) -> None:
        """Sets the URL to read after this page, from the wrapper's page parameter or else from the pager."""
        document, url, others = page.document, page.pagination.next, page.pagination.pages
        progress.is_linked, progress.shows_more = page.pagination.is_next_sure, endings.shows_later_page(page)
        if self._wrapper.page_parameter:
            url = _next_numbered_page(document.url, self._wrapper.page_parameter)
            progress.is_linked |= any(link_url(document, link.get("href")) == url for link in document.root.iter("a"))
            url = url if progress.is_linked or not progress.is_whole else None
        elif url and not is_own_url(document, url):
            self.gaps.warn(Message("directory.goes_on_outside", page=document.url, url=url))
            url = None
        progress.next = url if url and hash(url) not in self._seen else None
        later = others[others.index(url) + 1 :] if url in others else []
        progress.spare = next((other for other in later if is_own_url(document, other)), None)

    def _may_be_empty(self, progress: ListProgress, document: Document) -> bool:
        """Whether it is no fault that this page has no entries.

        That is so past the list's end, for an initial letter with no companies, and for an index of letters or
        categories.
        """
        if progress.is_whole:
            return True
        if progress.pages and not progress.is_linked:  # A guessed URL may lead past the end.
            return not progress.promises_more and not endings.is_challenge(document)
        if progress.pages or progress.is_letter:
            is_promised = progress.pages and progress.promises_more
            return not is_promised and endings.is_past_the_end(document, progress.frame)
        return bool(progress.letters or (progress.below and progress.total is None))

    def _on_repeated_page(self, progress: ListProgress, url: str, was_redirected: bool, content: int) -> None:
        """Reports a linked page that only repeats earlier entries, unless that is how the list ends.

        `content` is the page's `page_fingerprint`.
        """
        if progress.is_whole or not progress.is_linked:
            return
        # Many lists answer every number past their end with the last page.
        repeats_last_page = progress.pages > 1 and content != progress.first_page
        if was_redirected and (progress.promises_more or not repeats_last_page):
            self._on_unread_page(progress, url, Message("directory.redirects_back"))
        elif not repeats_last_page and not progress.promises_more:  # A shortfall is reported when the list ends.
            self.gaps.warn(Message("directory.repeats_first_page", url=url))

    def _on_empty_page(self, progress: ListProgress, url: str) -> None:
        """Reports and skips a page that has no entries after all attempts, unless it only lists subcategories.

        A linked page, or an initial letter's, counts as unread, which may fail the run. Any other makes it incomplete.
        """
        if progress.is_linked or progress.is_letter:
            self._on_unread_page(progress, url, Message("directory.no_entries"))
        elif progress.pages or not progress.below:
            self.gaps.warn(Message("directory.no_list", url=url))
            self._skip_page(progress, url)

    def _on_failure(self, progress: ListProgress, url: str, error: FetchError) -> None:
        """Fails the run, makes it incomplete or does nothing, according to why the request for a list page failed.

        A missing page is no fault past the list's end, or for an empty search.
        """
        if isinstance(error, RobotsRefusal):
            if not self.pages_read:
                raise error
            progress.shows_more = False
            self.gaps.warn(Message("directory.stops_before", url=url, cause=error))
        elif progress.is_whole and isinstance(error, PageGone):
            return
        elif progress.is_linked or progress.is_letter or not isinstance(error, PageGone):
            self._on_unread_page(progress, url, error)
        elif not progress.pages and url_query_parameter(url, "q"):
            logger.warning("The search %s has no results.", url)
        elif not progress.pages and not progress.is_part:
            self.gaps.warn(Message("directory.list_gone", url=url, cause=error))

    def _on_unread_page(self, progress: ListProgress, url: str, why: object) -> None:
        """Fails the run for a page that should have entries or, with `partial=yes`, skips the page."""
        if self._has_one_start and not self.pages_read and not progress.is_letter:  # No partial result exists yet.
            raise FirmyError(Message("directory.unread_page", url=url, cause=why))
        self.gaps.unread_page(url, why, self.pages_read.get(0) if self._has_one_start else None)
        progress.shows_more = False
        self._skip_page(progress, url)

    def _skip_page(self, progress: ListProgress, url: str) -> None:
        """Goes on to the page after an unread one. Two unread pages in a row end the list."""
        progress.gaps += 1
        if progress.gaps == 1:
            parameter = self._wrapper.page_parameter
            progress.next = _next_numbered_page(url, parameter) if parameter else progress.spare
            progress.is_linked = not parameter


def _next_numbered_page(url: str, parameter: str) -> str:
    """Returns the URL with the page number in its query raised by one."""
    number = url_query_parameter(url, parameter) or "1"
    return add_or_replace_parameter(url, parameter, str(int(number) + 1 if number.isdecimal() else 2))
