"""The credit that outputs owe to the makers of open data."""

from ...record import Listing

# The id of a listing begins with its source.
PLACE_PREFIX = "overturemaps.org/"
REGISTER_PREFIX = "csu.gov.cz/res/"

OVERTURE = (
    "Places: Overture Maps Foundation (https://overturemaps.org), selected and reformatted, "
    "under CDLA Permissive 2.0 (https://cdla.dev/permissive-2-0/). "
    "Data from Foursquare: Copyright Foursquare Labs, Inc. All rights reserved. "
    "Under Apache 2.0 (https://www.apache.org/licenses/LICENSE-2.0), "
    "with its notice at https://opensource.foursquare.com/places-notice-txt/. "
    "Data from AllThePlaces under CC0 1.0 (https://creativecommons.org/publicdomain/zero/1.0/)."
)
REGISTER = (
    "Register: derived from the Register of Economic Subjects of the Czech Statistical Office, under CC BY 4.0 "
    "(https://csu.gov.cz/podminky_pro_vyuzivani_a_dalsi_zverejnovani_statistickych_udaju_csu)."
)
GEOGRAPHY = (
    "Municipalities and districts: RÚIAN, by ČÚZK (https://cuzk.gov.cz). Postcodes and coordinates: GeoNames "
    "(https://www.geonames.org). Both under CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/)."
)


def credit_for(listing: Listing) -> str | None:
    if listing.id.startswith(PLACE_PREFIX):
        return OVERTURE
    return REGISTER if listing.id.startswith(REGISTER_PREFIX) else None
