"""Walks a directory's lists page by page, and decides whether each list goes on, has ended or was cut short.

A lead is a company to crawl. A page is "linked" if a link led to it, as opposed to a URL guessed by raising the page
number. The wrapper is the directory's file of selectors.
"""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from dataclasses import asdict, dataclass, field
from typing import Any

from w3lib.url import add_or_replace_parameter, url_query_parameter

from ...errors import FirmyError
from ...extraction.reading.document import Document
from ...extraction.reading.page import read_page
from ...fetching.failures import FetchError, RobotsRefusal
from ...items import Lead
from ...messages import Message
from . import endings
from .cards import Entry
from .elements import is_own_url, link_url
from .leads import LeadReader
from .list_pages import NOT_COMPANIES, STALE_KEY, ListPage
from .pages import DirectoryPages, PageGone

logger = logging.getLogger(__name__)

EMPTY_ATTEMPTS = 3  # requests for a list page that arrives with no entries
NEARLY_COMPLETE = 0.95  # A list that gives a smaller share of its announced total is read again in parts.


@dataclass(slots=True)
class ListProgress:
    """One list and how far it has been read. The run's checkpoint stores these fields by name."""

    url: str
    start: int  # the index of the start URL that led to this list
    next: str | None  # the URL to read next
    pages: int = 0  # read so far
    found: int = 0  # entries so far
    total: int | None = None  # the announced number of entries
    gaps: int = 0  # unread pages in a row
    below: list[str] = field(default_factory=list)  # the URLs of its subcategories
    parts: list[str] = field(default_factory=list)  # the URLs of the same list divided by place
    letters: list[str] = field(default_factory=list)  # the URLs of the same list divided by initial letter
    is_letter: bool = False  # this list is one of another's `letters`
    is_part: bool = False  # this list is one of another's `parts`
    is_sum: bool = False  # has no pages; it follows the parts of a divided list and adds up their entries
    is_linked: bool = False  # `next` comes from a link, and was not guessed
    spare: str | None = None  # the page after `next`, to go on with if `next` cannot be read
    shows_more: bool = False  # the pager of the page read last shows a later page
    first_page: int = 0  # the fingerprints of the first page's entries, and of the latest page's
    last_page: int = 0
    frame: list[int] = field(default_factory=list)  # from `endings.frame_of` for the first page

    @property
    def is_whole(self) -> bool:
        """Whether the list has given all the entries that it announced."""
        return self.total is not None and not self.promises_more

    @property
    def promises_more(self) -> bool:
        """Whether the pager or the total says that more entries exist. Some lists have a "next" on every page."""
        return self.shows_more or self.found < (self.total or 0)


@dataclass
class DirectoryWalk:
    pages: DirectoryPages
    starts: list[str]  # the URLs of the lists to start from
    divisions: Callable[[Document], tuple[list[str], list[str]]]  # gives a list's subcategories and its parts by place
    max_pages: int | None = None
    all_details: bool = False
    partial: bool = False  # skip the list pages that cannot be read
    _pages_read: dict[int, int] = field(default_factory=dict)  # by the index of the start URL
    _known: set[int] = field(default_factory=set)  # hashes of the entries met in the whole run
    _seen: set[int] = field(default_factory=set)  # hashes of the entries, pages and URLs met in the current list
    _stale: set[str] = field(default_factory=set)  # the wrapper's keys that were already reported as not matching

    async def leads(
        self, resumed: Any, checkpoint: Callable[[Any], None], mark_incomplete: Callable[[str], None]
    ) -> AsyncIterator[Lead]:
        """Yields a lead for each entry, and passes its state to `checkpoint` after each page.

        `resumed` is the last such state of an earlier process, or None.
        """
        reader, lead_reader = self.pages.reader, LeadReader(self.pages, self.all_details)
        todo = [ListProgress(url, index, url) for index, url in enumerate(self.starts)]
        if resumed:
            todo, self._pages_read = [ListProgress(**saved) for saved in resumed["todo"]], dict(resumed["pages"])
            reader.learnt = resumed.get("learnt")
        while todo:
            if todo[0].next and self._is_within_limit(todo[0]):
                async for lead in self._read_next(todo[0], lead_reader):
                    yield lead
            else:
                todo[:1] = self._finish_list(todo[0], next((later for later in todo[1:] if later.is_sum), None))
                self._seen.clear()
            if self.pages.first_gap:
                mark_incomplete(self.pages.first_gap)
            pages_read = list(self._pages_read.items())
            checkpoint({"todo": list(map(asdict, todo)), "pages": pages_read, "learnt": reader.learnt})
        if self.pages.first_gap and not self._pages_read:
            raise FirmyError(self.pages.first_gap)
        for note, count in (+lead_reader.notes).items():
            logger.warning("%d of the directory's detail pages %s.", count, note)

    def _is_within_limit(self, progress: ListProgress) -> bool:
        """Whether `max_pages` allows one more page of this list."""
        return self.max_pages is None or self._pages_read.get(progress.start, 0) < self.max_pages

    async def _read_next(self, progress: ListProgress, lead_reader: LeadReader) -> AsyncIterator[Lead]:
        """Fetches the list's next page, yields the leads of its new entries and updates `progress`."""
        url, progress.next = progress.next or "", None
        self._seen.update([hash(url), progress.first_page, progress.last_page])
        try:
            for _ in range(EMPTY_ATTEMPTS):
                page, pages_before = await self.pages.get(url), progress.pages
                if self.pages.wrapper.entry_number(page.url):
                    yield lead_reader.lead_of_detail_page(read_page(page))
                    return
                async with aclosing(self.pages.list_pages(page)) as steps:
                    async for listed in steps:
                        if (new := self._record_page(progress, listed)) is None:
                            break
                        for lead in await lead_reader.leads(listed, new):
                            yield lead
                        self._find_next(progress, listed)
                        if not self._is_within_limit(progress):
                            progress.shows_more |= listed.pagination.button is not None
                            break
                if listed.entries and progress.pages == pages_before:
                    self._on_repeated_page(progress, url, page.url != url, endings.page_fingerprint(listed))
                if listed.entries or progress.pages > pages_before or _may_be_empty(progress, listed.document):
                    return
                if endings.is_challenge(listed.document):  # A page that asks for a captcha is not requested again.
                    self._on_unread_page(progress, url, Message("directory.captcha"))
                    return
            if progress.is_linked or progress.is_letter:
                self._on_unread_page(progress, url, Message("directory.no_entries"))
            elif progress.pages or not progress.below:
                self.pages.report_gap(Message("directory.no_list", url=url))
                self._skip_page(progress, url)
        except FetchError as error:
            self._on_failure(progress, url, error)

    def _record_page(self, progress: ListProgress, page: ListPage) -> list[Entry] | None:
        """Adds a page to `progress`, and returns its entries that are new to the run, or None if it adds nothing."""
        document, wrapper = page.document, self.pages.wrapper
        if not progress.pages:
            progress.below, progress.parts = self.divisions(document)
            progress.letters = [] if progress.is_letter or wrapper.page_parameter else endings.letter_index(document)
            progress.frame = endings.frame_of(document) if page.entries or progress.letters else progress.frame
        if progress.total is None:
            progress.total = endings.announced_total(page, wrapper)
        for name in sorted(set(page.stale) - self._stale):
            logger.warning("%s", STALE_KEY.format(key=name, url=document.url))
        self._stale.update(page.stale)
        fresh = {key: entry for key, entry in endings.entries_by_key(page, wrapper).items() if key not in self._seen}
        if not fresh or (content := endings.page_fingerprint(page)) in self._seen:
            return None
        if page.is_doubtful and not self._pages_read:
            logger.warning("%s", NOT_COMPANIES.format(url=document.url))
        self.pages.reader.learn(page)
        self._seen.update(fresh, [content])
        self._pages_read[progress.start] = self._pages_read.get(progress.start, 0) + 1
        progress.pages, progress.found, progress.gaps = progress.pages + 1, progress.found + len(fresh), 0
        progress.first_page, progress.last_page = progress.first_page or content, content
        new = [entry for key, entry in fresh.items() if key not in self._known]
        self._known.update(fresh)
        return new

    def _find_next(self, progress: ListProgress, page: ListPage) -> None:
        """Sets the URL to read after this page, from the wrapper's page parameter or else from the pager."""
        document, url, others = page.document, page.pagination.next, page.pagination.pages
        progress.is_linked, progress.shows_more = page.pagination.is_next_sure, endings.shows_later_page(page)
        if parameter := self.pages.wrapper.page_parameter:
            url = _next_numbered_page(document.url, parameter)
            progress.is_linked |= any(link_url(document, link.get("href")) == url for link in document.root.iter("a"))
            url = url if progress.is_linked or not progress.is_whole else None
        elif url and not is_own_url(document, url):
            self.pages.report_gap(Message("directory.goes_on_outside", page=document.url, url=url))
            url = None
        progress.next = url if url and hash(url) not in self._seen else None
        later = others[others.index(url) + 1 :] if url in others else []
        progress.spare = next((other for other in later if is_own_url(document, other)), None)

    def _on_repeated_page(self, progress: ListProgress, url: str, was_redirected: bool, content: int) -> None:
        """Reports a gap for a linked page that only repeats earlier entries, unless that is how the list ends.

        `content` is the page's fingerprint.
        """
        if progress.is_whole or not progress.is_linked:
            return
        # Many lists answer every number past their end with the last page.
        repeats_last_page = progress.pages > 1 and content != progress.first_page
        if was_redirected and (progress.promises_more or not repeats_last_page):
            self._on_unread_page(progress, url, Message("directory.redirects_back"))
        elif not repeats_last_page and not progress.promises_more:  # A shortfall is reported when the list ends.
            self.pages.report_gap(Message("directory.repeats_first_page", url=url))

    def _on_failure(self, progress: ListProgress, url: str, error: FetchError) -> None:
        """Fails the run for a list page that could not be fetched or, with `partial`, marks the run as incomplete.

        A list that is gone, or that robots.txt cuts short after some pages were read, only marks the run as incomplete.
        A missing page is ignored if it lies past the list's end, or if it is a search with no results.
        """
        if isinstance(error, RobotsRefusal):
            if not self._pages_read:
                raise error
            progress.shows_more = False
            self.pages.report_gap(Message("directory.stops_before", url=url, cause=error))
        elif not isinstance(error, PageGone) or ((progress.is_linked or progress.is_letter) and not progress.is_whole):
            self._on_unread_page(progress, url, error)
        elif not progress.pages and url_query_parameter(url, "q"):
            logger.warning("The search %s has no results.", url)
        elif not progress.pages and not progress.is_part:
            self.pages.report_gap(Message("directory.list_gone", url=url, cause=error))

    def _on_unread_page(self, progress: ListProgress, url: str, cause: object) -> None:
        """Fails the run for a page that should have entries or, with `partial`, skips the page."""
        problem, has_one_start = Message("directory.unread_page", url=url, cause=cause), len(self.starts) == 1
        if has_one_start and not self._pages_read and not progress.is_letter:  # No partial result exists yet.
            raise FirmyError(problem)
        if not self.partial:
            limit = has_one_start and self._pages_read and Message("directory.or_limit", pages=self._pages_read[0])
            raise FirmyError(Message("directory.cut_short", problem=problem, limit=limit or ""))
        self.pages.report_gap(problem)
        progress.shows_more = False
        self._skip_page(progress, url)

    def _skip_page(self, progress: ListProgress, url: str) -> None:
        """Goes on to the page after an unread one. Two unread pages in a row end the list."""
        progress.gaps += 1
        if progress.gaps == 1:
            parameter = self.pages.wrapper.page_parameter
            progress.next = _next_numbered_page(url, parameter) if parameter else progress.spare
            progress.is_linked = not parameter

    def _finish_list(self, done: ListProgress, enclosing: ListProgress | None) -> list[ListProgress]:
        """Returns the sublists, by letter, place or subcategory, that hold the rest of a list, or reports a shortfall.

        `enclosing` adds up the entries of the larger list that this one is a part of.
        """
        if not self._is_within_limit(done):
            if done.next or done.letters or done.promises_more:
                self.pages.report_gap(Message("directory.page_limit", url=done.url), warn=False)
            return []
        if enclosing and done.total == enclosing.total:  # Each letter's page may show the whole list's total.
            done.total = None
        following = [ListProgress(url, done.start, url, is_letter=True, frame=done.frame) for url in done.letters]
        is_short = done.found < (done.total or 0) * NEARLY_COMPLETE
        if is_short and done.found and done.parts:
            following += [ListProgress(url, done.start, url, is_part=True) for url in done.parts]
        elif is_short or (done.total is None and done.pages <= 1):
            following += [ListProgress(url, done.start, url) for url in done.below]
        if done.found < (done.total or 0):
            shortfall = Message("directory.shortfall", url=done.url, total=done.total, found=done.found)
            if following:
                if not done.letters:
                    logger.warning("%s Reading it again in %d parts.", shortfall, len(following))
                own = done.found if done.letters else 0
                return [*following, ListProgress(done.url, done.start, None, found=own, total=done.total, is_sum=True)]
            self.pages.report_gap(Message("directory.incomplete", shortfall=shortfall))
        elif done.shows_more and done.total is None:
            self.pages.report_gap(Message("directory.unworkable_pager", url=done.url, pages=done.pages))
        if enclosing:
            enclosing.found += done.found
        return following


def _may_be_empty(progress: ListProgress, document: Document) -> bool:
    """Whether a page may have no entries: past the list's end, for an initial letter, or as an index of sublists."""
    if progress.is_whole:
        return True
    if progress.pages and not progress.is_linked:  # A guessed URL may lead past the end.
        return not progress.promises_more and not endings.is_challenge(document)
    if progress.pages or progress.is_letter:
        return not (progress.pages and progress.promises_more) and endings.is_past_the_end(document, progress.frame)
    return bool(progress.letters or (progress.below and progress.total is None))


def _next_numbered_page(url: str, parameter: str) -> str:
    """Returns the URL with the page number in its query raised by one."""
    number = url_query_parameter(url, parameter) or "1"
    return add_or_replace_parameter(url, parameter, str(int(number) + 1 if number.isdecimal() else 2))
