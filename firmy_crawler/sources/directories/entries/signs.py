"""Whether what was read is a list of companies, some other list, or no list at all."""

import re
from typing import Literal

from ....extraction.candidates.names.legal import legal_form
from ....extraction.reading.document import Document
from ....text import fold
from ..elements import owns, pattern
from ..recognition.choice import FoundList
from ..recognition.list_scores import mean, sample
from ..wording import CONTACT, POSTCODE, is_sentence
from .entry import Entry

Verdict = Literal["companies", "doubtful", "no list"]
MAIL_OR_WEB = re.compile(r"(?:\w@|www\.)([a-z0-9-]{1,63}(?:\.[a-z]{2,24}){1,2})\b")
SAMPLE = 40
SEVERAL = 5  # entries, from which on weak signs count
LONGEST_CARD = 700  # characters; what is usually longer is a text's section


def verdict_on(document: Document, entries: list[Entry], found: FoundList) -> Verdict:
    some = sample(entries, SAMPLE)
    if len(entries) < 2 or _is_page_furniture(some):
        return "no list"
    # The staff's addresses are at the directory's own domain.
    is_staff = mean([any(owns(document, f"//{name}") for name in MAIL_OR_WEB.findall(e.text)) for e in some]) > 0.4
    sites = len({site for entry in some for site in entry.other_hosts[:1]}) / len(some)
    forms = len({entry.name for entry in some if legal_form(entry.name)[1]}) / len(some)
    with_contacts = mean([bool(entry.name and CONTACT.search(entry.text)) for entry in some])
    linked = mean([bool(entry.link or entry.other_hosts) for entry in some])
    are_cards = mean([len(entry.text) < LONGEST_CARD and not is_sentence(entry.name) for entry in some]) > 0.7
    is_long = len(entries) >= SEVERAL
    if sites * len(some) > 1 and sites >= (0.3 if is_long else 0.6) and (are_cards or sites > 0.6):
        return "companies"
    if is_staff and not is_long:  # the directory's own contacts
        return "no list"
    if forms * len(some) > 1 and forms >= (0.25 if is_long else 0.6):
        return "companies"
    are_entries = with_contacts > 0.6 or (linked > 0.6 and len(entries) > 2) or (is_long and are_cards)
    if found.is_announced and are_entries and not is_staff:
        return "companies"
    if is_long and not is_staff and mean([POSTCODE.search(entry.text) is not None for entry in some]) > 0.6:
        return "companies"
    is_list = found.is_paged or with_contacts > 0.6 or (linked > 0.6 and len(entries) > 3)
    return "doubtful" if is_list or (len(entries) >= 3 * SEVERAL and are_cards) else "no list"


def shows_companies(entries: list[Entry], share: float = 0.5) -> bool:
    return sum(bool(entry.other_hosts or CONTACT.search(entry.text)) for entry in entries) > share * len(entries)


def _is_page_furniture(entries: list[Entry]) -> bool:
    """The paragraphs of a text, the lines of one address, the items of a menu or the boxes of a side column."""
    sections = sum(pattern("text", "site_section").fullmatch(fold(entry.name)) is not None for entry in entries)
    is_prose = mean([_is_nameless(entry) for entry in entries]) > 0.3
    return is_prose or sections >= max(1, 0.15 * len(entries)) + (len(entries) >= SEVERAL)


def _is_nameless(entry: Entry) -> bool:
    is_link_in_sentence = entry.name[:1].islower() and is_sentence(entry.text)
    return not entry.other_hosts and (is_link_in_sentence or not (entry.name or entry.link))
