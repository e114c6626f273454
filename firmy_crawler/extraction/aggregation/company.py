"""Builds a site's record from its scored options, keeping the evidence for each value."""

from collections.abc import Callable
from dataclasses import fields
from itertools import chain

from ...items import Site
from ...record import Company, Evidence
from ..scoring.options import Option
from . import choices
from .branches import branches_of
from .sentences import Quoter

_LISTS = {field.name for field in fields(Company) if field.default_factory is list}
_MOST_VALUES = 50
_CHOICES: dict[str, Callable[[list[Option]], list[Option]]] = {
    "phones": choices.contacts,
    "emails": choices.contacts,
    "opening_hours": choices.main_hours,
    "industry": list,
    "org_type": list,
}
# A site that yields only these has told us nothing about how to find or reach its operator.
_GUESSES = {"trade_name", "industry", "org_type"}


def build_company(site: Site, options: list[Option]) -> Company:
    company = Company(site.id, site.url, list(site.aliases), site.crawled_at, site.status, site.status_detail)
    company.url = company.url or (site.pages[0].url if site.pages else None)
    by_field: dict[str, list[Option]] = {}
    for option in options:
        by_field.setdefault(option.field, []).append(option)
    chosen: dict[str, list[Option]] = {}
    for field, rivals in by_field.items():
        if field == "addresses":
            own = choices.seat_first(rivals)
            chosen |= {"company_address": own[:1], "addresses": own[1:]}
        else:
            chosen[field] = _CHOICES.get(field, choices.accepted)(rivals)[: _MOST_VALUES if field in _LISTS else 1]
            if chosen[field] and field in ("company_name", "trade_name"):
                choices.best_spelling(chosen[field][0])
    for option in chain.from_iterable(chosen.values()):
        option.chosen = True
    quoter = Quoter(options)
    for field, taken in chosen.items():
        _put(company, field, taken, quoter)
    for seat in chosen.get("company_address", ()):
        company.street, company.postcode, company.city = seat.value.street, seat.value.postcode, seat.value.city
    company.branches = branches_of(chosen, options)
    if company.status == "ok" and company.evidence.keys() <= _GUESSES:
        company.status = "no_data"
        company.status_detail = company.status_detail or "The pages state no company details or contacts."
    return company


def _put(company: Company, field: str, chosen: list[Option], quoter: Quoter) -> None:
    evidence = []
    for option in chosen:
        best = option.mentions[0]
        value = str(option.value) if option.field == "addresses" else option.value
        confidence = round(option.confidence, 2)
        evidence.append(
            Evidence(value, best.document.url, best.text[:300], best.method, confidence, quoter.sentence(best))
        )
    if evidence:
        company.evidence[field] = evidence
        setattr(company, field, [item.value for item in evidence] if field in _LISTS else evidence[0].value)
