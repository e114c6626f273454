"""Adds the municipality, the district and the region of a company's seat, in their official spelling."""

from ..record import Company
from ..sources.places.geography.locating import locate


def fill_geography(company: Company) -> None:
    """Sets the three from the seat, which must be final. Each stays empty unless the address settles it."""
    company.municipality = company.district = company.region = None
    if company.city or company.postcode:
        location = locate(company.city, company.postcode, company.company_address or company.street)
        company.municipality, company.district, company.region = location
