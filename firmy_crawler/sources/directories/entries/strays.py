"""Drops the false entries of a list: pagers, adverts, tips, dividers, copies and the directory's own blocks."""

import re
from collections import Counter
from itertools import dropwhile

from ....domains import is_social
from ....extraction.candidates.names.legal import legal_form
from ....extraction.reading.document import Document, Element
from ....text import compact, fold
from ..elements import (
    CONTACT,
    CONTACT_DOMAIN,
    bare_host,
    is_own_url,
    is_sentence,
    mean,
    pattern,
    sample,
    url_folder,
)
from .entry import Entry

LONGEST_ADVERT_LABEL = 24  # characters
NOTICE_REACH = 80  # the first characters of a card that may mark it as a notice
USUAL = 0.75  # A trait that this share of the entries have is the list's own.
RARE = 0.125  # A title is odd if a smaller share of the entries have theirs in the same place.
LONG_WORD = re.compile(r"[^\W\d]{4}")


def without_strays(document: Document, entries: list[Entry], pager: list[Element]) -> list[Entry]:
    """Returns the entries without the false ones. `pager` holds the page's paging controls."""
    holders = {element for control in pager for element in [control, *control.iterancestors()]}
    entries = [entry for entry in entries if not _is_pager(entry, holders) and not _is_notice(entry)]
    # Some directories mark all their entries as adverts, so the mark counts only on a minority.
    ordinary = [entry for entry in entries if not _is_advert(entry)]
    entries = ordinary if len(ordinary) > len(entries) / 2 else entries
    # A slider repeats its logos, and some pages hold one list for phones and one for wide screens.
    distinct: dict[object, Entry] = {}
    for entry in entries:
        distinct.setdefault((entry.name, entry.text, entry.link, *entry.other_hosts), entry)
    entries = list(distinct.values())
    return _without_own_blocks(document, _without_odd_ones(entries)) if len(entries) > 2 else entries


def _has_link_or_contact(entry: Entry) -> bool:
    return bool(entry.link or entry.other_hosts or CONTACT.search(entry.text))


def _without_odd_ones(entries: list[Entry]) -> list[Entry]:
    """Returns the entries without those that break the list's pattern, such as dividers and section titles.

    An entry is compared with the others by its link, its title's position and its number of cells. One with a contact
    is dropped only if it has neither a name nor a link.
    """
    are_informative = mean([_has_link_or_contact(entry) for entry in entries]) >= USUAL
    have_contacts = mean([bool(CONTACT.search(entry.text)) for entry in sample(entries)]) >= USUAL
    title_paths = Counter(entry.title.slot[0] for entry in entries if entry.title)
    folders = [url_folder(entry.link) if entry.link else "" for entry in entries]
    folder, in_folder = Counter(folders).most_common(1)[0]
    folder = folder if in_folder >= USUAL * len(entries) else ""
    are_dividers_rare = mean([_cell_count(entry) == 1 for entry in entries]) < 1 - USUAL

    def is_stray(entry: Entry, own_folder: str) -> bool:
        """Whether the entry should be dropped. `own_folder` is the `url_folder` of its link."""
        if (folder and own_folder == folder) or CONTACT.search(entry.text):
            return not entry.name and not entry.other_hosts and not entry.link
        if folder and have_contacts and len(entry.pieces) > 1:
            return True
        if are_dividers_rare and _cell_count(entry) == 1:
            return True
        has_odd_title = entry.title is not None and title_paths[entry.title.slot[0]] < RARE * len(entries)
        if entry.other_hosts:
            return bool(folder) and has_odd_title
        if entry.link:
            return bool(folder) and (has_odd_title or is_sentence(entry.name))
        is_section_name = pattern("text", "site_section").fullmatch(fold(entry.name)) is not None
        return not entry.name or (are_informative and (has_odd_title or is_section_name or is_sentence(entry.name)))

    return [entry for entry, own_folder in zip(entries, folders, strict=True) if not is_stray(entry, own_folder)]


def _without_own_blocks(document: Document, entries: list[Entry]) -> list[Entry]:
    """Drops the directory's own blocks, such as "Membership benefits", from both ends of a list of websites.

    Such a block is built like the cards, but leads only to the directory's own page, e-mail or social profile.
    """
    if not entries or not _link_only_to_sites(entries):
        return entries
    own_name = compact(bare_host(document.url).partition(".")[0])

    def is_own(entry: Entry) -> bool:
        if entry.other_hosts or legal_form(entry.name)[1]:
            return False
        if domains := CONTACT_DOMAIN.findall(entry.text):
            return all(is_own_url(document, f"//{domain}") for domain in domains)
        has_own_profile = any(
            is_social(piece.href) and own_name in compact(piece.href) for piece in entry.pieces if piece.href
        )
        return (bool(entry.link) or has_own_profile) and not CONTACT.search(entry.text)

    return list(dropwhile(is_own, reversed(list(dropwhile(is_own, entries)))))[::-1]


def _link_only_to_sites(entries: list[Entry]) -> bool:
    """Whether most entries link to another site, and few to a page of the directory."""
    with_site, with_page = mean([bool(e.other_hosts) for e in entries]), mean([bool(e.link) for e in entries])
    return with_site > 0.5 and with_page < 1 - USUAL


def _cell_count(entry: Entry) -> int:
    """Returns the number of cells if the entry is a table row, and otherwise 0."""
    return len(entry.elements[0]) if len(entry.elements) == 1 and entry.elements[0].tag == "tr" else 0


def _is_pager(entry: Entry, holders: set[Element]) -> bool:
    """Whether the entry is really the list's pager. `holders` are the paging controls and their ancestors.

    Its text must be only words such as "next" and "page", and it must hold a control or have several of those words.
    """
    rest, pager_words = pattern("text", "pager_words").subn("", fold(entry.text))
    return (entry.elements[0] in holders or pager_words > 1) and not LONG_WORD.search(rest)


def _is_notice(entry: Entry) -> bool:
    """Whether the entry is a tip or an invitation to join. Such words at the end of a real card do not count."""
    title = entry.title.text if entry.title else entry.name
    texts = [title] if _has_link_or_contact(entry) else [title, entry.text[:NOTICE_REACH]]
    return any(
        pattern("text", "invitation").search(text) or pattern("text", "tip").match(text) for text in map(fold, texts)
    )


def _is_advert(entry: Entry) -> bool:
    """Whether the entry's class, its label or a click counter in its link marks it as an advert."""
    if pattern("markup", "advert").search(entry.elements[0].get("class", "").lower()):
        return True
    is_labelled = any(
        pattern("text", "advert").fullmatch(fold(piece.text))
        for piece in entry.pieces[:2] + entry.pieces[-1:]
        if len(piece.text) <= LONGEST_ADVERT_LABEL
    )
    # "Reklama" is also a trade, and a promoted company is still a company.
    is_foreign = is_labelled and not CONTACT.search(entry.text)
    return is_foreign or bool(pattern("markup", "counter").search(entry.link or ""))
