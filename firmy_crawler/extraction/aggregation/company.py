"""Builds a site's record from its chosen options, keeping the evidence for each value and each doubt."""

import re
from typing import Any

from ...items import Site
from ...messages import Message, joined
from ...record import Company, Evidence
from ...text import squeeze
from ..candidates.hours.weekly import DAYS
from ..reading.cleaning import is_garbled
from ..scoring.cards import Spot, spots_after, spots_before
from ..scoring.decision import LIST_IS_FULL, LISTS, MOST_VALUES
from ..scoring.doubt import DOUBTFUL, field_chances
from ..scoring.options import CONTACTS, Option
from .branches import branches_of
from .redaction import public_values, without_contacts

# The words around a value, for a person who checks it. They hold no contact that the record leaves out.


_BEFORE, _AFTER = 70, 50  # characters
_ENOUGH = 12  # characters beside the value; with fewer, a line above that holds no value is shown too
_MAY_HOLD_CONTACT = re.compile(r"[0-9@＠(\[{<_]|zavin|\bat\b", re.I).search
_MARGIN = 60  # so that a contact that the edge of the quote would cut is still seen whole


def sentence(option: Option, public: set[str]) -> str:
    """`public` has the record's own contacts and numbers. A value that no page shows is quoted as its source has it."""
    best = option.cited
    spots = (
        spot for spot in option.spots if spot.mention is best or (best.line < 0 and spot.mention.value == best.value)
    )
    spot = next(spots, None)
    text = _around(spot, public) if spot else without_contacts(best.text[:200], public)
    return "" if is_garbled(text, best.document.text) else text


def _around(spot: Spot, public: set[str]) -> str:
    mention, document = spot.mention, spot.mention.document
    start, end = document.starts[mention.line], document.starts[spot.last_line + 1] - 1
    if end - start - (mention.end - mention.start) < _ENOUGH and spot.first_line < mention.line:
        start = document.starts[mention.line - 1]
    head = _masked(spot, max(start, mention.start - _BEFORE - _MARGIN), mention.start, public)
    tail = _masked(spot, mention.end, min(end, mention.end + _AFTER + _MARGIN), public)
    if len(head) > _BEFORE:
        head = head[-_BEFORE:].partition(" ")[2]
    if len(tail) > _AFTER:
        tail = tail[:_AFTER].rpartition(" ")[0]
    quote = head + document.text[mention.start : mention.end][:200] + tail
    return squeeze(quote.replace("\n", " · ").replace("\t", " · "))


def _masked(spot: Spot, start: int, end: int, public: set[str]) -> str:
    text = spot.mention.document.text[start:end]
    if not _MAY_HOLD_CONTACT(text):
        return text
    others = spots_before(spot) if end == spot.mention.start else spots_after(spot)
    left_out = [other.mention for other in others if other.option.kind in CONTACTS and not other.option.chosen]
    spans = [(max(0, one.start - start), one.end - start) for one in left_out if start < one.end > one.start < end]
    return without_contacts(text, public, spans)


# A site that yields only these has told us nothing about how to find or reach its operator.
_GUESSES = {"trade_name", "industry", "org_type"}


def build_company(site: Site, options: list[Option]) -> Company:
    company = Company(site.id, site.url, list(site.aliases), site.crawled_at, site.status, site.status_detail)
    company.url = company.url or (site.pages[0].url if site.pages else None)
    values = {one: str(one.value) if one.field == "addresses" else one.value for one in options if one.chosen}
    for option, value in values.items():
        if option.chosen in LISTS:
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
            value, cited.document.url, cited.text[:300], cited.method, confidence, sentence(option, public)
        )
        company.evidence.setdefault(option.chosen, []).append(evidence)
    if company.status == "ok" and company.evidence.keys() <= _GUESSES:
        company.status = "no_data"
        company.status_detail = company.status_detail or Message("record.no_data")
    if cut := dict.fromkeys(option.field for option in options if option.constraint == LIST_IS_FULL):
        detail = Message("record.too_many_values", cut=cut, limit=MOST_VALUES)
        company.status, company.status_detail = "partial", joined([company.status_detail, detail])
    is_czech = site.country is None or site.country.value == "CZ"  # the model knows nothing of foreign sites
    for field, chance, rival in field_chances(options) if is_czech else ():
        if chance < DOUBTFUL:
            doubt = Evidence(field, "", "", "ml", round(chance, 2))
            if rival:
                kept = getattr(company, field) if field in LISTS else []
                doubt.text = "; ".join([*kept, value_text(rival.value)])
                doubt.page, doubt.sentence = rival.cited.document.url, sentence(rival, public)
            company.evidence.setdefault("to_check", []).append(doubt)
    return company


def value_text(value: Any) -> str:
    """Returns a value as a user would type it into a cell."""
    return "; ".join(f"{day} {value[day]}" for day in DAYS if day in value) if isinstance(value, dict) else str(value)
