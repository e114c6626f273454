"""Builds a site's record from its chosen options, keeping the evidence for each value."""

from ...items import Site
from ...record import Company, Evidence
from ..scoring.options import Option
from .branches import branches_of
from .choices import LISTS
from .contact_shapes import public_values
from .sentences import sentence

# A site that yields only these has told us nothing about how to find or reach its operator.
_GUESSES = {"trade_name", "industry", "org_type"}


def build_company(site: Site, options: list[Option]) -> Company:
    company = Company(site.id, site.url, list(site.aliases), site.crawled_at, site.status, site.status_detail)
    company.url = company.url or (site.pages[0].url if site.pages else None)
    values = {
        option: str(option.value) if option.field == "addresses" else option.value
        for option in options
        if option.chosen
    }
    for option, value in values.items():
        if option.chosen in LISTS:
            getattr(company, option.chosen).append(value)
        else:
            setattr(company, option.chosen, value)
        if option.chosen == "company_address":
            company.street, company.postcode, company.city = (
                option.value.street,
                option.value.postcode,
                option.value.city,
            )
    company.branches = branches_of([option for option in values if option.field == "addresses"])
    public = public_values(company)
    for option, value in values.items():
        best, confidence = option.mentions[0], round(option.confidence, 2)
        evidence = Evidence(
            value, best.document.url, best.text[:300], best.method, confidence, sentence(option, public)
        )
        company.evidence.setdefault(option.chosen, []).append(evidence)
    if company.status == "ok" and company.evidence.keys() <= _GUESSES:
        company.status = "no_data"
        company.status_detail = company.status_detail or "The pages state no company details or contacts."
    return company
