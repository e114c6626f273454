"""Builds a site's record from its scored options, keeping the evidence for each value."""

from collections.abc import Callable
from dataclasses import fields

from ...items import Site
from ...record import Company, Evidence
from ..scoring.options import Option
from . import choices

_LISTS = {field.name for field in fields(Company) if field.default_factory is list}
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
    for field, rivals in by_field.items():
        if field == "addresses":
            _put_addresses(company, choices.seat_first(rivals))
            continue
        chosen = _CHOICES.get(field, choices.accepted)(rivals)
        if chosen and field in ("company_name", "trade_name"):
            choices.best_spelling(chosen[0])
        _put(company, field, chosen)
    if company.status == "ok" and company.evidence.keys() <= _GUESSES:
        company.status = "no_data"
        company.status_detail = company.status_detail or "The pages state no company details or contacts."
    return company


def _put_addresses(company: Company, own: list[Option]) -> None:
    if own:
        seat = own[0].value
        company.street, company.postcode, company.city = seat.street, seat.postcode, seat.city
    _put(company, "company_address", own[:1])
    _put(company, "addresses", own[1:])


def _put(company: Company, field: str, chosen: list[Option]) -> None:
    evidence = []
    for option in chosen if field in _LISTS else chosen[:1]:
        option.chosen = True
        best = option.mentions[0]
        value = str(option.value) if option.field == "addresses" else option.value
        evidence.append(Evidence(value, best.document.url, best.text[:300], best.method, round(option.confidence, 2)))
    if evidence:
        company.evidence[field] = evidence
        setattr(company, field, [item.value for item in evidence] if field in _LISTS else evidence[0].value)
