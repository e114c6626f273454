"""Walks a directory's lists from page to page, to their end."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from dataclasses import asdict, dataclass, field
from typing import Any

from w3lib.url import url_query_parameter

from ....crawl.failures import FetchError, RobotsRefusal
from ....errors import FirmyError
from ....extraction.reading.document import Document
from ....extraction.reading.page import read_page
from ....items import Lead
from ..elements import link_url, owns
from ..entries.cards import Entry
from ..list_pages import ListPage, numbered_page
from ..pagination.labelling import letter_index
from .entries import DirectoryEntries
from .pages import DirectoryPages, PageGone

logger = logging.getLogger(__name__)

EMPTY_ATTEMPTS = 3
COMPLETE = 0.95  # of the announced total; entries move between pages while they are read

# From a list's first page: the lists below it, and the same list in smaller parts.
Divisions = Callable[[Document], tuple[list[str], list[str]]]


@dataclass(slots=True)
class ListProgress:
    """One list, and how far it has been read."""

    url: str
    start: int  # which of the run's start URLs it belongs to
    next: str | None
    pages: int = 0
    found: int = 0
    total: int | None = None
    gaps: int = 0  # empty pages in a row
    below: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    letters: list[str] = field(default_factory=list)
    is_letter: bool = False


class DirectoryWalk:
    def __init__(self, pages: DirectoryPages, divisions: Divisions, max_pages: int | None, all_details: bool) -> None:
        self._pages = pages
        self._reader = pages.reader
        self._wrapper = pages.reader.wrapper
        self._entries = DirectoryEntries(pages, all_details)
        self._divisions = divisions
        self._max_pages = max_pages
        self._pages_read: dict[int, int] = {}  # by start URL
        self._known: set[int] = set()  # hashes of entries, in the whole run
        self._seen: set[int] = set()  # hashes of entries, pages and addresses, in the current list
        self._stale: set[str] = set()
        self._first_problem: str | None = None

    async def leads(self, starts: list[str], state: Any, checkpoint: Callable[[Any], None]) -> AsyncIterator[Lead]:
        """`state` is what an earlier process last gave to `checkpoint`."""
        todo = [ListProgress(url, index, url) for index, url in enumerate(starts)]
        if state:
            todo, self._pages_read = [ListProgress(**saved) for saved in state["todo"]], dict(state["pages"])
        while todo:
            section = todo[0]
            if section.next and self._has_room(section):
                async for lead in self._read_address(section, section.next):
                    yield lead
            else:
                letters = [ListProgress(url, section.start, url, is_letter=True) for url in section.letters]
                todo[:1] = [ListProgress(url, section.start, url) for url in self._finish(section)] + letters
                self._seen.clear()
            checkpoint({"todo": list(map(asdict, todo)), "pages": list(self._pages_read.items())})
        if self._first_problem and not self._pages_read:
            raise FirmyError(self._first_problem)
        for note, count in (+self._entries.notes).items():
            logger.warning("%d of the directory's detail pages %s.", count, note)

    async def _read_address(self, section: ListProgress, url: str) -> AsyncIterator[Lead]:
        section.next = None
        self._seen.add(hash(url))
        try:
            for _ in range(EMPTY_ATTEMPTS):
                page = await self._pages.get(url)
                if self._wrapper.entry_number(page.url):
                    yield self._entries.lone_lead(read_page(page))
                    return
                async with aclosing(self._pages.list_pages(page)) as steps:
                    async for listed in steps:
                        is_new, entries = self._take(section, listed)
                        for lead in await self._entries.leads(listed, entries):
                            yield lead
                        section.next = self._following(section, listed) if is_new else None
                        if not is_new or not self._has_room(section):
                            break
                if listed.entries or not self._expects_entries(section):
                    return
            self._pass_empty_page(section, url)
        except FetchError as error:
            self._pass_failure(section, url, error)

    def _take(self, section: ListProgress, page: ListPage) -> tuple[bool, list[Entry]]:
        """Counts a page in. Gives whether it adds anything to its list, and the entries that are new to the run."""
        if not section.pages:
            section.below, section.parts = self._divisions(page.document)
            section.letters = [] if section.is_letter or self._wrapper.page_parameter else letter_index(page.document)
        section.total = page.total if section.total is None else section.total
        for name in sorted(set(page.stale) - self._stale):
            logger.warning(
                "The wrapper's `%s` no longer matches %s, so recognition takes its place.", name, page.document.url
            )
        self._stale.update(page.stale)
        # By its text too, since a session's key in the links makes a repeated page look new.
        content = hash(tuple(entry.text for entry in page.entries))
        fresh = {key: entry for entry in page.entries if (key := self._key(entry)) not in self._seen}
        if not fresh or content in self._seen:
            return False, []
        self._reader.learn(page)
        self._seen.update(fresh, [content])
        self._pages_read[section.start] = self._pages_read.get(section.start, 0) + 1
        section.pages, section.found, section.gaps = section.pages + 1, section.found + len(fresh), 0
        new = [entry for key, entry in fresh.items() if key not in self._known]
        self._known.update(fresh)
        return True, new

    def _key(self, entry: Entry) -> int:
        number = entry.link and self._wrapper.entry_number(entry.link)
        return hash((number,) if number else (entry.link, entry.name if entry.link else entry.text))

    def _following(self, section: ListProgress, page: ListPage) -> str | None:
        url = page.pagination.next
        if self._wrapper.page_parameter:
            numbered = numbered_page(page.document.url, self._wrapper.page_parameter)
            is_linked = url or any(
                link_url(page.document, link.get("href")) == numbered for link in page.document.root.iter("a")
            )
            url = numbered if is_linked or section.total is None or section.found < section.total else None
        return url if url and owns(page.document, url) and hash(url) not in self._seen else None

    def _expects_entries(self, section: ListProgress) -> bool:
        """Whether a page without entries is a fault, as opposed to the list's end or a page of categories."""
        if section.total is not None:
            return section.found < section.total * COMPLETE
        # A page number may be a guess that leads past the end, unlike a link.
        return not (
            self._wrapper.page_parameter if section.pages else section.below or section.letters or section.is_letter
        )

    def _pass_empty_page(self, section: ListProgress, url: str) -> None:
        self._report(f"No list of entries was found at {url}. `firmy listing` shows what a saved copy of it gives.")
        section.gaps += 1
        if self._wrapper.page_parameter and section.gaps == 1:
            section.next = numbered_page(url, self._wrapper.page_parameter)

    def _pass_failure(self, section: ListProgress, url: str, error: FetchError) -> None:
        """Raises where going on would leave a hole in the list. The same command then continues the run."""
        if isinstance(error, RobotsRefusal):
            if not self._pages_read:
                raise error
            logger.warning("The list stops before %s: %s.", url, error)
        elif not isinstance(error, PageGone):
            raise FirmyError(f"Could not read the directory's page {url}: {error}.") from error
        elif not section.pages and url_query_parameter(url, "q"):
            logger.warning("The search %s has no results.", url)
        elif not section.pages and not section.is_letter:
            self._report(f"There is no list at {url} ({error}).")

    def _report(self, problem: str) -> None:
        """A warning, which becomes the run's error if no list at all is found."""
        self._first_problem = self._first_problem or problem
        logger.warning("%s", problem)

    def _finish(self, section: ListProgress) -> list[str]:
        """The lists to read next, because this one held only some of its entries."""
        found, total = section.found, section.total
        if total is None:
            return section.below if section.pages <= 1 and self._has_room(section) else []
        if found >= total or not self._has_room(section):
            return []
        others = section.parts if found and section.parts else section.below
        others = others if found < total * COMPLETE else []
        then = f" Reading it again in {len(others)} parts." if others else ""
        logger.warning("%s announces %d entries, but its pages gave %d.%s", section.url, total, found, then)
        return others

    def _has_room(self, section: ListProgress) -> bool:
        return self._max_pages is None or self._pages_read.get(section.start, 0) < self._max_pages
