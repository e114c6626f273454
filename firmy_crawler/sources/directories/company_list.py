"""Picks a page's list of companies, and drops its false entries.

A card is the element, or run of siblings, that shows one entry.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import dropwhile, islice

from ...domains import is_social
from ...extraction.reading.document import Document, Element
from ...text import compact, fold
from .cards import Entry, links_of
from .elements import (
    HALF,
    LONGEST_LABEL,
    MOST,
    RARE,
    SOME,
    Card,
    bare_host,
    common_ancestor,
    has_legal_form,
    is_own_url,
    is_sentence,
    mean,
    pattern,
    sample,
    url_folder,
)
from .lines import cards_in_lines
from .recognition import FEW_SECTIONS, FoundList, likely_lists

Reader = Callable[[list[Card]], list[Entry]]
LINE_TAGS = frozenset({"p", "a", "b", "strong", "span", "font", "br"})
MOST_ATTEMPTS = 3
SHORT_LIST, LONG_LIST = 4, 15  # A short list needs more evidence, and a long one is a list even with no links.
NOTICE_REACH = 80  # the first characters of a card that may mark it as a notice
LONGEST_CARD = 700  # characters; longer entries are usually the sections of a text
CARD_HEIGHT = 4  # levels above its contacts in which a lone company's card is looked for


def recognise(
    document: Document, pager: list[Element], among: set[Element] | None, read: Reader
) -> tuple[list[Entry], bool]:
    """Returns the entries of the page's list, and whether there is evidence that they are companies.

    `pager` holds the page's paging controls. If `among` is given, the list must include one of its elements.
    `read` turns cards into entries.
    """
    doubtful: list[Entry] = []
    for found in islice(likely_lists(document, pager, among), MOST_ATTEMPTS):
        if doubtful and not (found.has_contacts or found.is_announced):
            break
        entries = read(found.cards)
        if lone := _lone_company(document, entries, read):
            return lone, True
        if among is None:
            entries = _entries_by_lines(document, found.cards, entries, read) or entries
        if not _is_list(document, entries):
            continue
        if _are_companies(document, sample(entries), found) and (not doubtful or len(entries) >= SHORT_LIST):
            return entries, True
        have_links = len(entries) >= SHORT_LIST and mean([bool(entry.link) for entry in entries]) > HALF
        have_links |= mean([bool(pattern("contacts.postcode").search(entry.text)) for entry in entries]) > HALF
        if not doubtful and (found.is_paged or have_links or len(entries) >= LONG_LIST):
            doubtful = entries
            if found.is_paged or among is not None:
                break
    return doubtful, False


def shows_companies(entries: list[Entry]) -> bool:
    """Whether most entries have a contact or a link to another site."""
    return mean([entry.has_contacts for entry in entries]) > HALF


def _entries_by_lines(document: Document, cards: list[Card], entries: list[Entry], read: Reader) -> list[Entry]:
    """Reads the text around `cards` line by line, and returns its entries if they beat `entries`, or else [].

    `entries` are what the cards gave as elements, and `read` turns cards into entries.
    """
    head, holder = cards[0][0], common_ancestor(cards[0][0], cards[-1][0])
    are_lines = head.tag in LINE_TAGS and not (head.tag == "a" and entries and len(entries[0].pieces) > 1)
    may_be_columns = len(cards) <= FEW_SECTIONS and len(holder.findall(".//br")) > 2 * len(cards)
    by_lines = read(cards_in_lines(document, holder)) if are_lines or may_be_columns else []
    if [(e.name, e.other_hosts[:1]) for e in by_lines] == [(e.name, e.other_hosts[:1]) for e in entries]:
        return []  # Elements are preferred, because a selector can match them.
    if not are_lines:
        return by_lines if len(by_lines) >= 2 * len(entries) and shows_companies(by_lines) else []
    have_several_lines = len(cards[0]) > 1 or head.find(".//br") is not None
    if have_several_lines and sum(e.has_contacts for e in by_lines) <= sum(e.has_contacts for e in entries):
        return []
    in_lines, in_cards = ({host for entry in each for host in entry.other_hosts[:1]} for each in (by_lines, entries))
    return by_lines if len(in_lines) >= MOST * len(in_cards) else []


def _lone_company(document: Document, entries: list[Entry], read: Reader) -> list[Entry]:
    """Returns a single entry if the supposed entries are one company's people, and otherwise []."""
    domains = {min(pattern("contacts.domain_in_text").findall(e.text), default="") for e in entries[: SHORT_LIST + 1]}
    if (
        not 1 < len(entries) <= SHORT_LIST
        or len(domains) > 1
        or "" in domains
        or _has_own_contacts(document, entries[0])
    ):
        return []
    holder = common_ancestor(entries[0].card[0], entries[-1].card[0])
    for element in islice([holder, *holder.iterancestors()], CARD_HEIGHT):
        for entry in read([[element]]):
            is_title = entry.title and entry.title.emphasis > 1 and entry.name not in [each.name for each in entries]
            if is_title and compact(min(domains).partition(".")[0]) in compact(entry.name):
                return [entry]
    return []


def _is_list(document: Document, entries: list[Entry]) -> bool:
    """Whether the entries are a list at all, as opposed to prose, a menu or the directory's own contacts."""
    some, is_short = sample(entries), len(entries) <= SHORT_LIST
    sections = sum(bool(pattern("text.site_section").fullmatch(fold(entry.name))) for entry in some)
    is_menu = sections >= max(1, RARE * len(some)) + (not is_short)
    nameless = [
        is_sentence(e.text) if e.name[:1].islower() else not (e.name or e.link) for e in some if not e.other_hosts
    ]
    is_prose = sum(nameless) > SOME * len(some)
    are_staff = is_short and mean([_has_own_contacts(document, entry) for entry in some]) > SOME
    return len(entries) > 1 and not (is_menu or is_prose or are_staff)


def _are_companies(document: Document, entries: list[Entry], found: FoundList) -> bool:
    """Whether a list's entries have their own sites, legal forms or addresses, or a heading calls them companies."""
    is_short = len(entries) <= SHORT_LIST
    enough = max(2, MOST * min(len(entries), SHORT_LIST), SOME * len(entries))
    sites = len({host for entry in entries for host in entry.other_hosts[:1]})
    are_cards = mean([len(entry.text) < LONGEST_CARD and not is_sentence(entry.name) for entry in entries]) > MOST
    if sites >= (enough if are_cards else max(enough, HALF * len(entries))):
        return True
    if len({entry.name for entry in entries if has_legal_form(entry.name)}) >= enough:
        return True
    # Entries with addresses at the directory's own domain are its staff.
    if mean([_has_own_contacts(document, entry) for entry in entries]) > SOME:
        return False
    if found.is_announced:
        return mean([bool(e.link) or e.has_contacts for e in entries]) > HALF or (are_cards and not is_short)
    return not is_short and mean([bool(pattern("contacts.postcode").search(e.text)) for e in entries]) > HALF


def without_false_entries(document: Document, entries: list[Entry], pager: list[Element]) -> list[Entry]:
    """Drops copies, adverts, notices, headers, the directory's own blocks and entries that are the `pager`."""
    holders = {element for control in pager for element in [control, *control.iterancestors()]}
    entries = [entry for entry in entries if not _is_pager(entry, holders) and not _is_notice(entry)]
    # A slider repeats its logos, and some pages hold one list for phones and one for wide screens.
    entries = list({(e.name, e.text, e.link, *e.other_hosts): e for e in entries}.values())
    if len(entries) > 2 and _begins_with_header(entries):
        del entries[0]
    # Some directories mark all their entries as adverts, so the mark counts only on a minority.
    ordinary = [entry for entry in entries if not _is_advert(entry)]
    entries = ordinary if len(ordinary) > HALF * len(entries) else entries
    if len(entries) <= 2:
        return entries
    entries = _without_odd_entries(entries)
    if mean([bool(e.other_hosts) for e in entries]) > HALF and mean([bool(e.link) for e in entries]) < 1 - MOST:
        for _ in ("start", "end"):
            entries = list(dropwhile(lambda entry: _is_own_block(document, entry), entries))[::-1]
    return entries


def _without_odd_entries(entries: list[Entry]) -> list[Entry]:
    """Drops the entries that have no contact and differ from the rest in their link, title or cells."""
    are_informative = mean([bool(entry.link) or entry.has_contacts for entry in entries]) >= MOST
    have_contacts = mean([bool(pattern("contacts.any").search(entry.text)) for entry in sample(entries)]) >= MOST
    title_paths = Counter(entry.title.slot[0] for entry in entries if entry.title)
    folders = [url_folder(entry.link or "") for entry in entries]
    usual_folder, in_folder = Counter(folders).most_common(1)[0]
    usual_folder = usual_folder if in_folder >= MOST * len(entries) else ""
    is_one_cell = [len(entry.card) == len(entry.card[0]) == 1 and entry.card[0].tag == "tr" for entry in entries]
    are_dividers_rare = mean(is_one_cell) < 1 - MOST
    kept = []
    for entry, folder, is_divider in zip(entries, folders, is_one_cell, strict=True):
        is_odd = is_sentence(entry.name) or bool(entry.title and title_paths[entry.title.slot[0]] < RARE * len(entries))
        if (usual_folder and folder == usual_folder) or pattern("contacts.any").search(entry.text):
            is_false = not (entry.name or entry.link or entry.other_hosts)
        elif (is_divider and are_dividers_rare) or (usual_folder and have_contacts and len(entry.pieces) > 1):
            is_false = True
        elif entry.link or entry.other_hosts:
            is_false = bool(usual_folder) and is_odd
        else:
            is_section = pattern("text.site_section").fullmatch(fold(entry.name)) is not None
            is_false = not entry.name or (are_informative and (is_odd or is_section))
        kept += [] if is_false else [entry]
    return kept


def _is_own_block(document: Document, entry: Entry) -> bool:
    """Whether an entry of a list of websites leads only to the directory's own page, e-mail or social profile."""
    own_name = compact(bare_host(document.url).partition(".")[0])
    has_own_link = entry.link or any(is_social(p.href) and own_name in compact(p.href) for p in entry.pieces if p.href)
    is_own = _has_own_contacts(document, entry) or (has_own_link and not entry.has_contacts)
    return bool(is_own) and not entry.other_hosts and not has_legal_form(entry.name)


def _has_own_contacts(document: Document, entry: Entry) -> bool:
    """Whether the entry prints an e-mail or a web address at the directory's own domain."""
    return any(is_own_url(document, f"//{host}") for host in pattern("contacts.domain_in_text").findall(entry.text))


def _is_pager(entry: Entry, holders: set[Element]) -> bool:
    """Whether the entry is really a pager. `holders` are the page's paging controls and their ancestors."""
    rest, pager_words = pattern("text.pager_words").subn("", fold(entry.text[: 2 * NOTICE_REACH]))
    return (entry.card[0] in holders or pager_words > 1) and not re.search(r"[^\W\d]{4}", rest)


def _begins_with_header(entries: list[Entry]) -> bool:
    """Whether the first entry is column headings, which unlike most entries have no numbers, links or contacts."""
    first, *others = (bool(links_of(e.card) or re.search(r"\d|@|www", e.text)) for e in entries[:LONG_LIST])
    labels = " ".join(piece.text for piece in entries[0].pieces if len(piece.text) <= LONGEST_LABEL)
    return not first and mean(others) > SOME and bool(pattern("text.name_column").search(fold(labels)))


def _is_notice(entry: Entry) -> bool:
    """Whether the entry is a tip, an invitation to join or a row of `th` cells."""
    texts = [entry.title.text if entry.title else "", "" if entry.link or entry.has_contacts else entry.text]
    is_heading_row = len(entry.card) == 1 and entry.card[0].tag == "tr" and entry.card[0].find("td") is None
    return is_heading_row or any(pattern("text.notice").search(fold(text[:NOTICE_REACH])) for text in texts)


def _is_advert(entry: Entry) -> bool:
    """Whether the entry's class, its label or a click counter in its link marks it as an advert."""
    labels = (fold(piece.text[:NOTICE_REACH]) for piece in entry.pieces[:2] + entry.pieces[-1:])
    is_labelled = any(map(pattern("text.advert").fullmatch, labels))
    # "Reklama" is also a trade, and a promoted company is still a company.
    is_foreign = is_labelled and not pattern("contacts.any").search(entry.text)
    is_marked = pattern("markup.advert").search(entry.card[0].get("class", "").lower())
    return bool(is_foreign or is_marked or pattern("markup.counter").search(entry.link or ""))
