"""Recognises a page's list of companies: the likeliest list that still looks like one once its entries are read."""

from collections.abc import Callable
from itertools import islice

from ....extraction.reading.document import Document, Element
from ....text import compact
from ..elements import owns
from ..recognition.choice import LINE_TAGS, likely_lists
from ..recognition.lines import entries_in_lines
from ..recognition.siblings import EntryElements
from ..wording import POSTCODE
from .entry import Entry
from .signs import MAIL_OR_WEB, shows_companies, verdict_on

MOST_ATTEMPTS = 3
MOST_CONTACTS = 4  # of one company, in its card
Reader = Callable[[list[EntryElements]], list[Entry]]


def recognise(
    document: Document, pager: list[Element], among: set[Element] | None, read: Reader
) -> tuple[list[Entry], bool]:
    """The entries, and whether anything says that they are companies."""
    doubtful: list[Entry] = []
    taken: set[Element] = set()
    for found in islice(likely_lists(document, pager, among), MOST_ATTEMPTS):
        if doubtful and not (found.has_contacts or found.is_announced):
            break
        if not taken.isdisjoint(found.entries[0][0].iterancestors()):  # parts of the entries
            continue
        is_unlikely = not (found.has_contacts or found.is_announced or found.is_paged or found.may_be_lines)
        if is_unlikely and len(found.entries) < 4 and among is None:  # no verdict would let so few pass
            continue
        entries = read(found.entries)
        if found.may_be_lines and among is None:
            by_lines = read([[element] for element in entries_in_lines(document, found.holder)])
            entries = by_lines if _is_better(by_lines, entries) else entries
        if domain := _only_domain(entries):
            if not owns(document, f"//{domain}") and (lone := _card_of(domain, found.holder, read)):
                return lone, True
        elif (verdict := verdict_on(document, entries, found)) == "companies" and (not doubtful or len(entries) > 3):
            return entries, True
        elif verdict == "doubtful" and not doubtful:
            doubtful, taken = entries, {element for entry in entries for element in entry.elements}
            if found.is_paged or among is not None:
                break
    return doubtful, False


def _only_domain(entries: list[Entry]) -> str | None:
    """A few blocks whose addresses all share a domain are one company's contacts, unless they are its branches."""
    if not 1 < len(entries) <= MOST_CONTACTS or all(POSTCODE.search(entry.text) for entry in entries):
        return None
    found = [set(MAIL_OR_WEB.findall(entry.text)) for entry in entries]
    return min(found[0]) if all(found) and len(set.union(*found)) == 1 else None


def _card_of(domain: str, holder: Element, read: Reader) -> list[Entry]:
    """The list of one: the nearest element around a company's contacts whose title spells their domain."""
    label = compact(domain.partition(".")[0])
    for element in islice([holder, *holder.iterancestors()], 4):
        for entry in read([[element]]):
            if entry.title and entry.title.emphasis > 1 and label in compact(entry.name):
                return [entry]
    return []


def _is_better(by_lines: list[Entry], by_elements: list[Entry]) -> bool:
    """Elements are kept where both agree, since a wrapper can name them."""
    if [entry.name for entry in by_lines] == [entry.name for entry in by_elements] or not by_lines:
        return False
    if by_elements and by_elements[0].elements[0].tag not in LINE_TAGS:
        return len(by_lines) >= 2 * len(by_elements) and shows_companies(by_lines, 0.6)
    return sum(bool(entry.other_hosts) for entry in by_lines) >= 0.8 * sum(
        bool(entry.other_hosts) for entry in by_elements
    )
