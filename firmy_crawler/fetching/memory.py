"""Bounds the memory that the pages of all sites in progress take. What does not fit waits in temporary files."""

import asyncio
import gc
import os
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Self

from ..extraction.reading.document import Document
from ..extraction.reading.page import read_page
from ..items import Page
from ..messages import Message
from .failures import OwnTrouble, TooLarge

# All sizes are in bytes, as `parsed_size` estimates them. A typical site takes one megabyte.
MAX_WHILE_FETCHING = 130_000_000  # A site that would add a page beyond this total moves to a temporary file.
MAX_TOTAL = 160_000_000  # This also covers the sites in the pipelines, and is the most that one site may take.
# Python collects garbage by the number of objects, and a heavy page may be only a few, so we collect after heavy sites.
HEAVY_SITE = 10_000_000
MAX_UNCOLLECTED = 40_000_000


def parsed_size(html: str) -> int:
    """Estimates the bytes that a parsed page takes, which depend more on its tags and attributes than on its length."""
    return 4 * len(html) + 500 * (html.count("<") - html.count("</")) + 250 * html.count("=")


class PageMemory:
    """Counts the memory that the pages of all of a process's sites take."""

    def __init__(self) -> None:
        self.used = 0
        self.fetching: set[SitePages] = set()  # the sites whose pages may be moved to a file
        self._freed = asyncio.Event()
        self._uncollected = 0  # the size of the heavy sites that have ended since the last collection
        self._briefly_parsed: Page | None = None  # the one page from a file that is parsed at present

    def parse_briefly(self, page: Page, copy: Page) -> None:
        """Parses `copy`, which has the content that `page` moved to a file, and lends `page` the result.

        `free_unused` drops that document again before the next page is parsed.
        """
        page.document, self._briefly_parsed = read_page(copy), page

    def free_unused(self) -> None:
        """Drops the document from `parse_briefly`, and collects garbage if enough heavy sites have ended."""
        if self._briefly_parsed:
            self._briefly_parsed.document = None
            self._briefly_parsed = None
        if self._uncollected > MAX_UNCOLLECTED:
            gc.collect()
            self._uncollected = 0

    def release(self, size: int) -> None:
        """Counts a finished site's memory as free, and wakes the sites that wait for room."""
        self.used -= size
        self._uncollected += size if size > HEAVY_SITE else 0
        self._freed.set()

    def _make_room(self, size: int) -> bool:
        """Moves the largest sites to files until `size` fits. Returns False if sites in the pipelines take the room."""
        self.free_unused()
        may_stay = max(0, MAX_TOTAL - size)
        if self.used - sum(site.used for site in self.fetching) > may_stay:
            return False
        while self.used > may_stay:
            max(self.fetching, key=lambda site: site.used).move_to_file()
        return True

    async def wait_for_room(self, size: int) -> None:
        while not self._make_room(size):
            self._freed.clear()
            await self._freed.wait()


@dataclass(slots=True, eq=False)
class _KeptPage:
    page: Page
    size: int
    file_span: tuple[int, int] | None = None  # its offset and length in the file


class SitePages:
    """One site's pages, with the home page first. At any `await`, they may be moved to a temporary file."""

    def __init__(self, memory: PageMemory) -> None:
        self.used = 0
        self._memory = memory
        self._pages: list[_KeptPage] = []
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._pages)

    async def add(self, page: Page) -> Document:
        """Keeps a page and returns its document, which the caller must let go of before its next `await`."""
        kept, memory = _KeptPage(page, parsed_size(page.content)), self._memory
        if kept.size + self._total_size() > MAX_TOTAL:
            raise TooLarge(Message("site.too_many_tags"))
        self._pages.append(kept)
        memory.free_unused()
        if not self._file and memory.used + kept.size <= MAX_WHILE_FETCHING:
            self._set_used(self.used + kept.size)
            memory.fetching.add(self)
        else:
            self.move_to_file()
        return await self.document(-1)

    def drop_last(self) -> None:
        kept = self._pages.pop()
        self._set_used(self.used - (0 if kept.file_span else kept.size))

    def page(self, index: int) -> Page:
        """Returns a copy of a page, which keeps its content even if the site moves to a file."""
        kept = self._pages[index]
        if not (kept.file_span and self._file):
            return Page(kept.page.url, kept.page.content)
        self._file.seek(kept.file_span[0])
        return Page(kept.page.url, self._file.read(kept.file_span[1]).decode(errors="surrogatepass"))

    async def document(self, index: int) -> Document:
        """Returns a page's document. A page from the file is parsed again, once there is room for it."""
        kept = self._pages[index]
        if kept.file_span and not kept.page.document:
            await self._memory.wait_for_room(kept.size)
            self._memory.parse_briefly(kept.page, self.page(index))
        # An inner page is read with the home page at hand, which lets it skip their shared menus.
        is_read_alone = kept.file_span or kept is self._pages[0]
        return read_page(kept.page, None if is_read_alone else read_page(self._pages[0].page))

    async def take_all(self) -> list[Page]:
        """Waits until all the pages fit in memory and hands them over. Their room stays reserved until `close`."""
        if self._file:
            await self._memory.wait_for_room(self._total_size())
            self._set_used(self._total_size())
        self._memory.fetching.discard(self)
        pages = [self.page(index) if kept.file_span else kept.page for index, kept in enumerate(self._pages)]
        self._forget_pages()
        return pages

    def move_to_file(self) -> None:
        """Writes the pages that are in memory to the site's temporary file, and frees their room."""
        try:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            for kept in [kept for kept in self._pages if not kept.file_span]:
                offset = self._file.seek(0, os.SEEK_END)
                kept.file_span = offset, self._file.write(kept.page.content.encode(errors="surrogatepass"))
                kept.page.content, kept.page.document = "", None
            self._file.flush()
        except OSError as error:
            raise OwnTrouble(Message("site.no_temporary_file", error=error.strerror)) from None
        self._memory.fetching.discard(self)
        self._set_used(0)

    def close(self) -> None:
        """Drops the pages and gives their room back. New pages may then be added."""
        self._memory.fetching.discard(self)
        self._forget_pages()
        self._memory.release(self.used)
        self.used = 0

    def _total_size(self) -> int:
        return sum(kept.size for kept in self._pages)

    def _set_used(self, size: int) -> None:
        """Sets the memory that this site takes, and updates the process's total."""
        self._memory.used += size - self.used
        self.used = size

    def _forget_pages(self) -> None:
        """Empties the list of pages and closes the temporary file, without giving back their room."""
        if self._file:
            with suppress(OSError):  # A full disk has already been reported.
                self._file.close()
        self._pages, self._file = [], None
