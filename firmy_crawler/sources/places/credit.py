"""The credit that outputs owe to the makers of the open data."""

from ...record import Listing

ID_PREFIX = "overturemaps.org/"
CREDIT = (
    "Places: Overture Maps Foundation (overturemaps.org), under CDLA Permissive 2.0; "
    "data from Foursquare under Apache 2.0; data from AllThePlaces under CC0 1.0."
)
GEOGRAPHY = "Postcodes and coordinates: GeoNames (geonames.org), under CC BY 4.0."


def credit_for(listing: Listing) -> str | None:
    return CREDIT if listing.id.startswith(ID_PREFIX) else None
