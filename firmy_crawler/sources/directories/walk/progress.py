"""What a walk through a directory remembers: how far each list was read, what was missed and what was seen."""

import logging
import re
from collections import Counter
from dataclasses import dataclass, field
from zlib import crc32

from ....errors import FirmyError
from ....messages import Message
from ..entries.entry import Entry
from ..entries.values import EntryValues
from ..wrapper import Wrapper

logger = logging.getLogger(__name__)

Cards = list[tuple[Entry, EntryValues]]
STABLE_FIELDS = ("address", "phones", "emails", "company_in")
NOT_LETTERS = re.compile(r"[\W\d]+")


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
        return self.total is not None and self.found >= self.total and not self.shows_more

    @property
    def promises_more(self) -> bool:
        """Whether the pager or the total says that more entries exist. Some lists have a "next" on every page."""
        return self.shows_more or (self.total is not None and self.found < self.total)


class Gaps:
    """Records the parts of a directory that were missed, which make the run incomplete or fail it."""

    def __init__(self, skips_unread_pages: bool) -> None:
        self._skips_unread_pages = skips_unread_pages
        self.first: str | None = None  # the first reason why the run is incomplete

    def note(self, reason: str) -> None:
        """Makes the run incomplete without a warning."""
        self.first = self.first or reason

    def warn(self, reason: str) -> None:
        """Makes the run incomplete and logs the reason."""
        logger.warning("%s", reason)
        self.note(reason)

    def unread_page(self, url: str, why: object, pages_before: int | None) -> None:
        """Fails the run because of an unread page or, with `partial=yes`, warns and makes the run incomplete.

        `pages_before` is the number of pages read so far. If it is given, the error suggests it as the `pages=` limit.
        """
        problem = Message("directory.unread_page", url=url, cause=why)
        if self._skips_unread_pages:
            self.warn(problem)
            return
        limit = Message("directory.or_limit", pages=pages_before) if pages_before else ""
        raise FirmyError(Message("directory.cut_short", problem=problem, limit=limit))


def fingerprint(value: object) -> int:
    """Returns a hash that, unlike `hash`, is the same in the process that resumes a run."""
    return crc32(repr(value).encode("utf-8", "replace"))


def page_fingerprint(cards: Cards) -> int:
    """Returns a hash of a page's entries that ignores their order, view counters and session keys."""
    values = sorted(repr(_stable_values(entry, card)) for entry, card in cards)
    # Where names repeat, as a chain's do, the rest of the text tells the entries apart.
    is_chain = len({entry.name for entry, _ in cards}) < len(cards)
    return fingerprint((values, is_chain and sorted(NOT_LETTERS.sub("", entry.text) for entry, _ in cards)))


def entry_keys(cards: Cards, wrapper: Wrapper) -> list[int]:
    """Returns a key for each entry by which it is recognised when it appears again in this process."""
    keys = []
    lookalikes: Counter[object] = Counter()  # counts the entries that differ only in their digits
    by_text: dict[object, int] = {}
    for entry, card in cards:
        if entry.link:
            keys.append(hash(wrapper.entry_number(entry.link) or (entry.link, entry.name)))
            continue
        key = (_stable_values(entry, card), NOT_LETTERS.sub("", entry.text))
        if (key, entry.text) not in by_text:
            lookalikes[key] += 1
            by_text[key, entry.text] = hash((key, lookalikes[key]))
        keys.append(by_text[key, entry.text])
    return keys


def _stable_values(entry: Entry, card: EntryValues) -> tuple[object, ...]:
    """Returns the entry's values that do not change from one view of the page to the next."""
    return entry.name, entry.website, *(tuple(card.values[name]) for name in STABLE_FIELDS)
