"""Builds a site's record from its chosen options, with the evidence for each value and each doubt.

An option is one distinct value that was found on the site, and an occurrence is one place where a page shows it.
`public` holds the record's own contacts and numbers, which a quotation may show; all other contacts are private.
"""

import re
from collections.abc import Iterator
from typing import Any

from ...items import Site
from ...messages import Message, joined
from ...record import Company, Evidence
from ...text import squeeze
from ..candidates.hours.weekly import DAYS
from ..reading.cleaning import is_garbled
from ..scoring.cards import neighbours_after, neighbours_before
from ..scoring.chances import DOUBTFUL, field_chances
from ..scoring.decision import LIST_FIELDS, LIST_IS_FULL, MAX_VALUES
from ..scoring.options import CONTACTS, Occurrence, Option
from .branches import branches_of
from .redaction import public_values, without_contacts

# A site that yields only these has told us nothing about how to find or reach its operator.
_GUESSED_FIELDS = {"trade_name", "industry", "org_type"}
_QUOTED_BEFORE, _QUOTED_AFTER, _QUOTED_VALUE = 70, 50, 200  # characters
_MIN_CONTEXT = 12  # characters beside the value; with fewer, a line above that holds no value is quoted too
_REDACTION_MARGIN = 60  # characters, so that a contact that the edge of the quote would cut is still seen whole
_SIGN_OF_CONTACT = re.compile(r"[0-9@＠(\[{<_]|zavin|\bat\b", re.I)


def build_company(site: Site, options: list[Option]) -> Company:
    """Returns the record of the chosen options. Its status says if it is empty, or if a list had to be cut."""
    company = Company(site.id, site.url, list(site.aliases), site.crawled_at, site.status, site.status_detail)
    company.url = company.url or (site.pages[0].url if site.pages else None)
    values = {one: str(one.value) if one.field == "addresses" else one.value for one in options if one.chosen}
    for option, value in values.items():
        if option.chosen in LIST_FIELDS:
            getattr(company, option.chosen).append(value)
        else:
            setattr(company, option.chosen, value)
        if option.chosen == "company_address":
            seat = option.value
            company.street, company.postcode, company.city = seat.street, seat.postcode, seat.city
    company.branches = branches_of([option for option in values if option.field == "addresses"])
    public = public_values(company)
    for option, value in values.items():
        cited, confidence = option.cited, min(round(option.probability, 2), 0.99)
        evidence = Evidence(
            value, cited.document.url, cited.text[:300], cited.method, confidence, _quote(option, public)
        )
        company.evidence.setdefault(option.chosen, []).append(evidence)
    if company.status == "ok" and company.evidence.keys() <= _GUESSED_FIELDS:
        company.status = "no_data"
        company.status_detail = company.status_detail or Message("record.no_data")
    if cut := dict.fromkeys(option.field for option in options if option.constraint == LIST_IS_FULL):
        detail = Message("record.too_many_values", cut=cut, limit=MAX_VALUES)
        company.status, company.status_detail = "partial", joined([company.status_detail, detail])
    is_czech = site.country is None or site.country.value == "CZ"  # the model knows nothing of foreign sites
    if is_czech and (doubts := list(_doubts(company, options, public))):
        company.evidence["to_check"] = doubts
    return company


def value_text(value: Any) -> str:
    """Returns a value as a user would type it into a cell."""
    return "; ".join(f"{day} {value[day]}" for day in DAYS if day in value) if isinstance(value, dict) else str(value)


def _doubts(company: Company, options: list[Option], public: set[str]) -> Iterator[Evidence]:
    """Yields an entry of the record's `to_check` evidence for each field whose chance of being right is low.

    If a rejected value is a good alternative, the entry's text is what the field would hold with that value.
    """
    for field, chance, rival in field_chances(options):
        if chance < DOUBTFUL:
            doubt = Evidence(field, "", "", "ml", round(chance, 2))
            if rival:
                kept = getattr(company, field) if field in LIST_FIELDS else []
                doubt.text = "; ".join([*kept, value_text(rival.value)])
                doubt.page, doubt.sentence = rival.cited.document.url, _quote(rival, public)
            yield doubt


def _quote(option: Option, public: set[str]) -> str:
    """Returns a value with the words around it, for a person who checks it. Private contacts are removed.

    A value that no page shows is quoted as its link or metadata has it. A wrongly decoded text gives an empty string.
    """
    cited = option.cited
    visible = (
        one
        for one in option.occurrences
        if one.mention is cited or (cited.line < 0 and one.mention.value == cited.value)
    )
    occurrence = next(visible, None)
    text = _text_around(occurrence, public) if occurrence else without_contacts(cited.text[:_QUOTED_VALUE], public)
    return "" if is_garbled(text, cited.document.text) else text


def _text_around(occurrence: Occurrence, public: set[str]) -> str:
    """Returns a value with a few whole words on each side, on one line and without private contacts."""
    mention, document = occurrence.mention, occurrence.mention.document
    start, end = document.starts[mention.line], document.starts[occurrence.last_line + 1] - 1
    if end - start - (mention.end - mention.start) < _MIN_CONTEXT and occurrence.first_line < mention.line:
        start = document.starts[mention.line - 1]
    head = _redacted(occurrence, max(start, mention.start - _QUOTED_BEFORE - _REDACTION_MARGIN), mention.start, public)
    tail = _redacted(occurrence, mention.end, min(end, mention.end + _QUOTED_AFTER + _REDACTION_MARGIN), public)
    if len(head) > _QUOTED_BEFORE:
        head = head[-_QUOTED_BEFORE:].partition(" ")[2]
    if len(tail) > _QUOTED_AFTER:
        tail = tail[:_QUOTED_AFTER].rpartition(" ")[0]
    quote = head + document.text[mention.start : mention.end][:_QUOTED_VALUE] + tail
    return squeeze(quote.replace("\n", " · ").replace("\t", " · "))


def _redacted(beside: Occurrence, start: int, end: int, public: set[str]) -> str:
    """Returns the page's text from `start` to `end`, with an ellipsis for each private contact.

    The range lies just before or just after the value `beside`.
    """
    text = beside.mention.document.text[start:end]
    if not _SIGN_OF_CONTACT.search(text):
        return text
    neighbours = neighbours_before(beside) if end == beside.mention.start else neighbours_after(beside)
    rejected = [other.mention for other in neighbours if other.option.kind in CONTACTS and not other.option.chosen]
    overlapping = [one for one in rejected if max(start, one.start) < one.end and one.start < end]
    return without_contacts(text, public, [(max(0, one.start - start), one.end - start) for one in overlapping])
