"""The credit that outputs owe to the makers of open data."""

from ...messages import Message
from ...record import Listing

# The id of a listing begins with its source.
PLACE_PREFIX = "overturemaps.org/"
REGISTER_PREFIX = "csu.gov.cz/res/"

OVERTURE = Message("credit.overture")
REGISTER = Message("credit.register")
GEOGRAPHY = Message("credit.geography")


def credit_for(listing: Listing) -> str | None:
    if listing.id.startswith(PLACE_PREFIX):
        return OVERTURE
    return REGISTER if listing.id.startswith(REGISTER_PREFIX) else None
