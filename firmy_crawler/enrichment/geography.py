"""Adds the municipality, the district and the region of a company's seat, in their official spelling."""

from ..record import Company
from ..sources.places.geography.locating import locate


def fill_geography(company: Company) -> None:
    """Sets the record's municipality, district and region from its seat, so call it after the seat's last change.

    Each is None unless the address settles it.
    """
    company.municipality = company.district = company.region = None
    if company.city or company.postcode:
        location = locate(company.city, company.postcode, company.company_address or company.street)
        company.municipality, company.district, company.region = location
