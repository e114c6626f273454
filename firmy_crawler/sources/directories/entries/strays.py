"""Drops what stands among a list's entries and is none: a pager, an advert, a tip, a divider or a second copy."""

from collections import Counter

from ....extraction.reading.document import Element
from ....text import fold
from ..elements import pattern, url_folder
from ..recognition.list_scores import mean
from ..wording import CONTACT, FILE, is_sentence
from .entry import Entry

LONGEST_PAGER = 120  # characters
SAMPLE = 60
USUAL = 0.75  # the share of entries that makes a trait the list's own


def without_strays(entries: list[Entry], pager: list[Element]) -> list[Entry]:
    holders = {element for control in pager for element in [control, *control.iterancestors()]}
    entries = [entry for entry in entries if not _is_pager(entry, holders) and not _is_notice(entry)]
    # A directory may count the clicks on all its entries, or call them all ads. A few so marked are adverts.
    ordinary = [entry for entry in entries if not _is_advert(entry)]
    entries = ordinary if len(ordinary) > len(entries) / 2 else entries
    # A slider repeats its logos, and some pages hold one list for phones and one for wide screens.
    distinct: dict[object, Entry] = {}
    for entry in entries:
        distinct.setdefault(
            (entry.name, entry.text, entry.link, entry.title and entry.title.href, *entry.other_hosts), entry
        )
    return _like_the_rest(list(distinct.values()))


def says_something(entry: Entry) -> bool:
    return bool(entry.link or entry.other_hosts or CONTACT.search(entry.text))


def _like_the_rest(entries: list[Entry]) -> list[Entry]:
    if len(entries) < 3:
        return entries
    says_usually = mean([says_something(entry) for entry in entries]) >= USUAL
    usually_has_contacts = mean([bool(CONTACT.search(entry.text)) for entry in entries[:SAMPLE]]) >= USUAL
    has_details = mean([len(entry.pieces) > 1 for entry in entries]) > 0.6
    slots = Counter(entry.title.slot[0] for entry in entries if entry.title)
    folders = [url_folder(entry.link) if entry.link else "" for entry in entries]
    folder, in_folder = Counter(folders).most_common(1)[0]
    folder = folder if in_folder >= USUAL * len(entries) else ""
    leads_out = mean([bool(entry.other_hosts) for entry in entries]) > 0.5 > 3 * mean([bool(e.link) for e in entries])
    widths = Counter(_cell_count(entry) for entry in entries)

    def is_stray(entry: Entry, own_folder: str) -> bool:
        if (folder and own_folder == folder) or CONTACT.search(entry.text):
            return not entry.name and not entry.other_hosts and not entry.link and says_usually
        if (folder and usually_has_contacts and len(entry.pieces) > 1) or (leads_out and FILE.search(entry.link or "")):
            return True
        if _cell_count(entry) == 1 and widths[1] < (1 - USUAL) * len(entries):
            return True  # a row across the table
        is_odd = entry.title is not None and slots[entry.title.slot[0]] < (1 - USUAL) * len(entries) / 2
        if entry.other_hosts:
            return bool(folder) and is_odd
        if pattern("text", "site_section").fullmatch(fold(entry.name)) and (leads_out or not entry.link):
            return says_usually
        if entry.link:
            return (is_odd or is_sentence(entry.name)) and bool(folder or leads_out)
        is_bare = has_details and len(entry.pieces) == 1
        return not entry.name or (is_odd and (is_bare or says_usually)) or (says_usually and is_sentence(entry.name))

    return [entry for entry, own_folder in zip(entries, folders, strict=True) if not is_stray(entry, own_folder)]


def _cell_count(entry: Entry) -> int:
    return len(entry.elements[0]) if len(entry.elements) == 1 and entry.elements[0].tag == "tr" else 0


def _is_pager(entry: Entry, holders: set[Element]) -> bool:
    """A forum's thread holds a pager too, but also a title."""
    if entry.elements[0] not in holders or len(entry.text) > LONGEST_PAGER:
        return False
    return sum(map(str.isalpha, pattern("text", "pager_words").sub("", fold(entry.text)))) < 4


def _is_notice(entry: Entry) -> bool:
    """A tip or an invitation to join. One that only ends a company's card, such as "Is this yours?", is part of it."""
    texts = [entry.title.text if entry.title else entry.name] + ([] if says_something(entry) else [entry.text[:80]])
    return any(
        pattern("text", "invitation").search(text) or pattern("text", "tip").match(text) for text in map(fold, texts)
    )


def _is_advert(entry: Entry) -> bool:
    if pattern("markup", "advert").search(entry.elements[0].get("class", "").lower()):
        return True
    is_labelled = any(
        pattern("text", "advert").fullmatch(fold(piece.text))
        for piece in entry.pieces[:2] + entry.pieces[-1:]
        if len(piece.text) < 25
    )
    is_slot = not entry.link and any(True for element in entry.elements for _ in element.iter("ins"))
    # "Reklama" is also a trade, and a promoted company is still a company.
    is_foreign = (is_labelled or is_slot) and not CONTACT.search(entry.text)
    return is_foreign or bool(pattern("markup", "counter").search(entry.link or ""))
