"""Builds a site's record from its chosen options, keeping the evidence for each value and each doubt."""

from typing import Any

from ...items import Site
from ...messages import Message, joined
from ...record import Company, Evidence
from ..candidates.hours.weekly import DAYS
from ..scoring.decision import LIST_IS_FULL, LISTS, MOST_VALUES
from ..scoring.doubt import DOUBTFUL, field_chances
from ..scoring.options import Option
from .branches import branches_of
from .contact_shapes import public_values
from .sentences import sentence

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
