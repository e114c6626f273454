"""Picks a page's list of companies: the best-scored list that still looks like one once its entries are read."""

from collections.abc import Callable
from itertools import islice
from typing import Literal

from ....extraction.candidates.names.legal import legal_form
from ....extraction.reading.document import Document, Element
from ....text import compact, fold
from ..elements import CONTACT, CONTACT_DOMAIN, POSTCODE, EntryElements, is_own_url, is_sentence, mean, pattern, sample
from ..recognition.choice import LINE_TAGS, FoundList, likely_lists
from ..recognition.lines import entries_in_lines
from .entry import Entry

Reader = Callable[[list[EntryElements]], list[Entry]]
Verdict = Literal["companies", "doubtful", "no list"]
MOST_ATTEMPTS = 3
SHORT_LIST = 4  # A list with at most this many entries needs stronger evidence, and may be one company's contacts.
LONG_LIST = 15  # This many entries are a list even with no links or contacts.
LONGEST_CARD = 700  # characters; longer entries are usually the sections of a text
MENU = 0.15  # the share of entries that, if named like the sections of a site, makes the list a menu
CARD_HEIGHT = 4  # levels above its contacts in which a lone company's card is looked for
KEPT_SITES = 0.8  # the share of websites that a reading by lines must keep
MOST, SOME = 0.6, 0.3  # shares of a list's entries


def recognise(
    document: Document, pager: list[Element], among: set[Element] | None, read: Reader
) -> tuple[list[Entry], bool]:
    """Returns the entries of the page's list, and whether there is evidence that they are companies.

    `pager` holds the page's paging controls. If `among` is given, the list must include one of its elements. `read`
    turns the elements of each entry into an `Entry`.
    """
    doubtful: list[Entry] = []
    for found in islice(likely_lists(document, pager, among), MOST_ATTEMPTS):
        if doubtful and not (found.has_contacts or found.is_announced):
            break
        entries = read(found.entries)
        if found.may_be_lines and among is None:
            by_lines = read([[element] for element in entries_in_lines(document, found.holder)])
            entries = by_lines if _are_lines_better(by_lines, entries) else entries
        if domain := _shared_domain(entries):
            if not is_own_url(document, f"//{domain}") and (card := _card_of(domain, found.holder, read)):
                return card, True
        elif (verdict := _verdict(document, entries, found)) == "companies" and (
            not doubtful or len(entries) >= SHORT_LIST
        ):
            return entries, True
        elif verdict == "doubtful" and not doubtful:
            doubtful = entries
            if found.is_paged or among is not None:
                break
    return doubtful, False


def shows_companies(entries: list[Entry]) -> bool:
    """Whether most entries have a contact or a link to another site."""
    return sum(bool(entry.other_hosts or CONTACT.search(entry.text)) for entry in entries) > len(entries) / 2


def _verdict(document: Document, entries: list[Entry], found: FoundList) -> Verdict:
    """Judges whether the entries read from `found` are companies, a list of something unknown, or no list at all."""
    some = sample(entries)
    if len(entries) < 2 or _is_prose_or_menu(some):
        return "no list"
    is_short = len(entries) <= SHORT_LIST
    enough = max(2, (MOST if is_short else SOME) * len(some))
    are_cards = mean([len(entry.text) < LONGEST_CARD and not is_sentence(entry.name) for entry in some]) > 1 - SOME
    sites = len({host for entry in some for host in entry.other_hosts[:1]})
    if sites >= enough and (are_cards or sites > MOST * len(some)):
        return "companies"
    # The directory's own staff have e-mail addresses at its domain.
    is_staff = (
        mean([any(is_own_url(document, f"//{host}") for host in CONTACT_DOMAIN.findall(e.text)) for e in some]) > SOME
    )
    if is_staff and is_short:
        return "no list"
    if len({entry.name for entry in some if legal_form(entry.name)[1]}) >= enough:
        return "companies"
    have_links = mean([bool(entry.link or entry.other_hosts) for entry in some]) > MOST
    have_contacts = mean([bool(CONTACT.search(entry.text)) for entry in some]) > MOST
    are_entries = have_contacts or (have_links and len(entries) > 2) or (are_cards and not is_short)
    if found.is_announced and not is_staff and are_entries:
        return "companies"
    if not is_staff and mean([bool(POSTCODE.search(entry.text)) for entry in some]) > MOST:
        return "doubtful" if is_short else "companies"
    is_list = found.is_paged or (have_links and len(entries) >= SHORT_LIST) or len(entries) >= LONG_LIST
    return "doubtful" if is_list else "no list"


def _is_prose_or_menu(entries: list[Entry]) -> bool:
    """Whether many entries have no name, or are named like a site's sections ("About us", "Contact")."""
    sections = sum(bool(pattern("text", "site_section").fullmatch(fold(entry.name))) for entry in entries)
    is_menu = sections >= max(1, MENU * len(entries)) + (len(entries) > SHORT_LIST)
    return is_menu or mean([_is_nameless(entry) for entry in entries]) > SOME


def _is_nameless(entry: Entry) -> bool:
    """Whether the entry has no name and no link, or is only a link in the middle of a sentence."""
    is_link_in_sentence = entry.name[:1].islower() and is_sentence(entry.text)
    return not entry.other_hosts and (is_link_in_sentence or not (entry.name or entry.link))


def _shared_domain(entries: list[Entry]) -> str | None:
    """Returns the domain that all e-mails and `www.` addresses of a short list share, or None if there is none.

    Such entries are one company's people. If each has a postcode they are its branches, and the result is None.
    """
    if not 1 < len(entries) <= SHORT_LIST or all(POSTCODE.search(entry.text) for entry in entries):
        return None
    domains = [set(CONTACT_DOMAIN.findall(entry.text)) for entry in entries]
    return min(domains[0]) if all(domains) and len(set.union(*domains)) == 1 else None


def _card_of(domain: str, holder: Element, read: Reader) -> list[Entry]:
    """Returns the single entry of the company that owns `domain`, or an empty list.

    The entry is read from `holder`, the element around the company's contacts, or from the nearest ancestor whose
    emphasised title contains the domain's first label.
    """
    label = compact(domain.partition(".")[0])
    for element in islice([holder, *holder.iterancestors()], CARD_HEIGHT):
        for entry in read([[element]]):
            if entry.title and entry.title.emphasis > 1 and label in compact(entry.name):
                return [entry]
    return []


def _are_lines_better(by_lines: list[Entry], by_elements: list[Entry]) -> bool:
    """Whether a list's entries as cut from its lines of text should replace those cut by its HTML elements.

    If both give the same names the elements win, because a CSS selector can match them.
    """
    if not by_lines or [entry.name for entry in by_lines] == [entry.name for entry in by_elements]:
        return False
    if by_elements and by_elements[0].elements[0].tag not in LINE_TAGS:
        return len(by_lines) >= 2 * len(by_elements) and shows_companies(by_lines)
    in_lines, in_elements = (sum(bool(entry.other_hosts) for entry in entries) for entries in (by_lines, by_elements))
    return in_lines >= KEPT_SITES * in_elements
