"""Bounds the memory that the pages of all sites in progress take. What does not fit waits in temporary files."""

import asyncio
import gc
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Self

from ..extraction.reading.document import Document
from ..extraction.reading.page import read_page
from ..items import Page
from ..messages import Message
from .failures import OwnTrouble, TooLarge

# In bytes, as `weight_of` estimates them.
MOST_KEPT = 70_000_000  # for sites that are waiting for their next page
MOST_PARSED = 100_000_000  # for those, and the ones that are being read
MOST_FOR_A_SITE = 160_000_000  # which is then read alone
# Python collects garbage by the number of objects, and a heavy page may be only a few.
HEAVY_SITE = 10_000_000
MOST_UNCOLLECTED = 40_000_000
LETTING_GO_SECONDS = 0.02  # Scrapy holds an item for a few more turns of the loop


def weight_of(html: str) -> int:
    """About what a page takes once it is parsed, which depends less on its length than on its tags and attributes."""
    return 4 * len(html) + 500 * (html.count("<") - html.count("</")) + 250 * html.count("=")


class PageMemory:
    """One for a process."""

    def __init__(self) -> None:
        self.used = 0
        self.fetching: set[Share] = set()  # those whose pages may be moved to a file
        self._freed = asyncio.Event()
        self._uncollected: list[int] = []  # the weights of the sites that have left
        self._borrower: Page | None = None

    def share(self) -> "Share":
        return Share(self)

    def lend(self, emptied: Page, copy: Page) -> None:
        """Parses a page that waits in a file. It stays parsed until anything else wants room."""
        emptied.document, self._borrower = read_page(copy), emptied

    def tidy(self) -> None:
        """Before another page is parsed."""
        if self._borrower:
            self._borrower.document = None
            self._borrower = None
        if sum(self._uncollected) > MOST_UNCOLLECTED:
            gc.collect(2 if max(self._uncollected) > HEAVY_SITE else 1)
            self._uncollected.clear()

    def give_back(self, weight: int) -> None:
        self.used -= weight
        self._uncollected += [weight] * bool(weight)
        self._freed.set()

    def make_room(self, weight: int) -> bool:
        """False if the room is taken by sites that are in the pipelines."""
        self.tidy()
        may_stay = max(0, MOST_PARSED - weight)
        if self.used - sum(share.used for share in self.fetching) > may_stay:
            return False
        while self.used > may_stay:
            max(self.fetching, key=lambda share: share.used).move_to_file()
        return True

    async def wait_for_room(self, weight: int) -> None:
        while not self.make_room(weight):
            self._freed.clear()
            await self._freed.wait()


@dataclass(slots=True, eq=False)
class _Held:
    page: Page
    weight: int
    place: tuple[int, int] | None = None  # its offset and length in the file


class Share:
    """One site's pages, the home page first. At any `await`, they may lose their content until `whole` is called."""

    def __init__(self, memory: PageMemory) -> None:
        self.used = 0
        self._memory = memory
        self._held: list[_Held] = []
        self._file: IO[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._held)

    async def add(self, page: Page) -> Document:
        """The parsed page, which the caller must let go of before its next `await`."""
        held, memory = _Held(page, weight_of(page.content)), self._memory
        if held.weight + self._weight() > MOST_FOR_A_SITE:
            raise TooLarge(Message("site.too_many_tags"))
        self._held.append(held)
        memory.tidy()
        if not self._file and memory.used + held.weight <= MOST_KEPT:
            self._use(self.used + held.weight)
            memory.fetching.add(self)
        else:
            self.move_to_file()
        return await self.document(-1)

    def drop_last(self) -> None:
        held = self._held.pop()
        self._use(self.used - (0 if held.place else held.weight))

    def page(self, index: int) -> Page:
        """A copy that keeps its content."""
        held = self._held[index]
        if not (held.place and self._file):
            return Page(held.page.url, held.page.content)
        self._file.seek(held.place[0])
        return Page(held.page.url, self._file.read(held.place[1]).decode(errors="surrogatepass"))

    async def document(self, index: int) -> Document:
        held = self._held[index]
        if held.place and not held.page.document:
            await self._memory.wait_for_room(held.weight)
        return self._document(held)

    async def whole(self) -> list[Page]:
        """Waits until there is room to read the site, and keeps that room until the share is closed."""
        if self._file:
            await self._memory.wait_for_room(self._weight())
            self._use(self._weight())
        self._memory.fetching.discard(self)
        pages = [self.page(index) if held.place else held.page for index, held in enumerate(self._held)]
        self._forget_pages()
        return pages

    def move_to_file(self) -> None:
        try:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            for held in self._in_memory():
                held.place = self._file.seek(0, 2), self._file.write(held.page.content.encode(errors="surrogatepass"))
                held.page.content, held.page.document = "", None
            self._file.flush()
        except OSError as error:
            raise OwnTrouble(Message("site.no_temporary_file", error=error.strerror)) from None
        self._memory.fetching.discard(self)
        self._use(0)

    def close(self) -> None:
        """Gives the room back. The share may then be used afresh."""
        self._memory.fetching.discard(self)
        self._forget_pages()
        weight, self.used = self.used, 0
        if weight > HEAVY_SITE:
            asyncio.get_running_loop().call_later(LETTING_GO_SECONDS, self._memory.give_back, weight)
        else:
            self._memory.give_back(weight)

    def _document(self, held: _Held) -> Document:
        if held.place and not held.page.document:
            self._memory.lend(held.page, self.page(self._held.index(held)))
        if held.place:
            return read_page(held.page)
        return read_page(held.page, None if held is self._held[0] else read_page(self._held[0].page))

    def _in_memory(self) -> Iterator[_Held]:
        return (held for held in self._held if not held.place)

    def _weight(self) -> int:
        return sum(held.weight for held in self._held)

    def _use(self, weight: int) -> None:
        self._memory.used += weight - self.used
        self.used = weight

    def _forget_pages(self) -> None:
        if self._file:
            with suppress(OSError):  # a full disk has been reported
                self._file.close()
        self._held, self._file = [], None
