"""Keeps a crawl within the process's open files and memory. Pages that do not fit in memory wait in temporary files."""

import asyncio
import gc
import os
import pickle
import sys
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Self

from ..extraction.reading.document import Document
from ..extraction.reading.page import read_page
from ..items import Page
from ..messages import Message
from .failures import OwnTrouble, TooLarge

FILES_PER_SITE = 4  # for http and https, with and without www; or fewer connections and a temporary file
RESERVED_FILES = 56  # for the store, the outputs, the browser and Python itself
WINDOWS_SOCKETS = 512  # as many as select() can watch there

# These sizes are in bytes, as `parsed_size` estimates them. A typical site takes one megabyte.
MAX_WHILE_FETCHING = 130_000_000  # A site that would add a page beyond this total moves to a temporary file.
MAX_TOTAL = 160_000_000  # This also covers the sites in the pipelines, and is the most that one site may take.
# Python collects garbage by the number of objects, and a large page may be only a few, so we collect after large sites.
LARGE_SITE = 10_000_000
MAX_UNCOLLECTED = 40_000_000


def sites_that_fit(wanted: int) -> int:
    """Returns how many sites, at most `wanted`, can be crawled at once within the process's limit on open files.

    It first increases that limit as far as it is needed and permitted.
    """
    limit = WINDOWS_SOCKETS
    if sys.platform != "win32":
        import resource

        needed = RESERVED_FILES + 2 * FILES_PER_SITE * wanted
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        limit = needed if soft == resource.RLIM_INFINITY else soft
        permitted = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
        if limit < permitted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (permitted, hard))
                limit = permitted
    return max(1, min(wanted, (limit - RESERVED_FILES) // FILES_PER_SITE))


def parsed_size(html: str) -> int:
    """Estimates the bytes that a parsed page takes, which depend more on its tags and attributes than on its length."""
    return 4 * len(html) + 500 * (html.count("<") - html.count("</")) + 250 * html.count("=")


class PageMemory:
    """Counts the memory that the pages of all of a process's sites take."""

    def __init__(self) -> None:
        """Starts with no sites. A site is counted either as being fetched or as being in the item pipelines."""
        self.fetching: dict[SitePages, int] = {}  # The values are bytes. Only these sites may be moved to a file.
        self.in_pipelines: dict[SitePages, int] = {}
        self.parsed_from_file: Page | None = None  # At most one page from a temporary file is parsed at a time.
        self._freed = asyncio.Event()
        self._uncollected = 0  # This counts the bytes of large sites that have ended since the last garbage collection.

    @property
    def used(self) -> int:
        """The bytes that the pages in memory take."""
        return sum(self.fetching.values()) + sum(self.in_pipelines.values())

    def free_unused(self) -> None:
        """Frees the parsed tree of the page last read from a temporary file, and collects garbage after large sites."""
        if self.parsed_from_file:
            self.parsed_from_file.document = None
            self.parsed_from_file = None
        if self._uncollected > MAX_UNCOLLECTED:
            gc.collect()
            self._uncollected = 0

    def release(self, site: "SitePages") -> None:
        """Counts a site's memory as free, and wakes the sites that wait for memory."""
        size = self.fetching.pop(site, 0) + self.in_pipelines.pop(site, 0)
        self._uncollected += size if size > LARGE_SITE else 0
        self._freed.set()

    async def wait_for_room(self, size: int) -> None:
        """Returns once `size` more bytes fit in memory.

        It waits for sites to leave the item pipelines, and moves the largest sites' pages to temporary files.
        """
        may_stay = max(0, MAX_TOTAL - size)
        while sum(self.in_pipelines.values()) > may_stay:
            self._freed.clear()
            await self._freed.wait()
        self.free_unused()
        while self.used > may_stay:
            max(self.fetching, key=self.fetching.__getitem__).move_to_file()


class SitePages:
    """One site's pages, with the home page first. At any `await`, they may all be moved to a temporary file."""

    def __init__(self, memory: PageMemory) -> None:
        """Starts with no pages. `memory` counts the pages of all sites together."""
        self._memory = memory
        self._pages: list[Page] = []
        self._sizes: list[int] = []
        self._file: IO[bytes] | None = None
        self._offsets: list[int] = []  # Each page's content starts at its offset in the temporary file.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._pages)

    async def add(self, page: Page) -> Document:
        """Keeps a page and returns its parsed document. Raises TooLarge if the site would take too much memory.

        The caller must drop its reference to the document before its next `await`, so that the memory can be freed.
        """
        size = parsed_size(page.content)
        if size + sum(self._sizes) > MAX_TOTAL:
            raise TooLarge(Message("site.too_many_tags"))
        self._pages.append(page)
        self._sizes.append(size)
        self._memory.free_unused()
        if self._file or self._memory.used + size > MAX_WHILE_FETCHING:
            self.move_to_file()
        else:
            self._memory.fetching[self] = sum(self._sizes)
        return await self.document(-1)

    def truncate(self, count: int) -> None:
        """Drops all but the first `count` pages."""
        del self._pages[count:], self._sizes[count:], self._offsets[count:]
        if not self._file:
            self._memory.fetching[self] = sum(self._sizes)

    def page(self, index: int) -> Page:
        """Returns a copy of a page, which keeps its content even if the site moves to a file."""
        if not self._file:
            return Page(self._pages[index].url, self._pages[index].content)
        self._file.seek(self._offsets[index])
        return Page(self._pages[index].url, pickle.load(self._file))

    async def document(self, index: int) -> Document:
        """Returns the parsed page at `index`. A page in the temporary file is parsed again, once it fits in memory."""
        page, home = self._pages[index], self._pages[0]
        if self._file and not page.document:
            await self._memory.wait_for_room(self._sizes[index])
            page.document, self._memory.parsed_from_file = read_page(self.page(index)), page
        # The parser is given the home page too, so that it can skip the menus that an inner page repeats.
        return read_page(page, None if self._file or page is home else read_page(home))

    async def take_all(self) -> list[Page]:
        """Waits until all the pages fit in memory, and removes and returns them. They count as used until `close`."""
        if self._file:
            await self._memory.wait_for_room(sum(self._sizes))
            self._pages = [self.page(index) for index in range(len(self))]
        self._memory.fetching.pop(self, None)
        self._memory.in_pipelines[self] = sum(self._sizes)
        pages = self._pages
        self._forget_pages()
        return pages

    def move_to_file(self) -> None:
        """Writes the pages that are in memory to the site's temporary file, and frees their memory."""
        moving, offsets = self._pages[len(self._offsets) :], []
        try:
            file = self._file or TemporaryFile()  # noqa: SIM115
            for page in moving:
                offsets.append(file.seek(0, os.SEEK_END))
                pickle.dump(page.content, file)
            file.flush()
        except OSError as error:  # The pages must stay in memory, since the error may go to another site's task.
            raise OwnTrouble(Message("site.no_temporary_file", error=error.strerror)) from None
        self._file, self._offsets = file, self._offsets + offsets
        for page in moving:
            page.content, page.document = "", None
        self._memory.fetching.pop(self, None)

    def close(self) -> None:
        """Drops the pages and counts their memory as free. New pages may then be added."""
        self._forget_pages()
        self._memory.release(self)

    def _forget_pages(self) -> None:
        """Empties the list of pages and closes the temporary file, but still counts the pages' memory as used."""
        if self._file:
            with suppress(OSError):  # A full disk has already been reported.
                self._file.close()
        self._pages, self._sizes, self._offsets, self._file = [], [], [], None
