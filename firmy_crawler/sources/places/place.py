"""One place of the open data, and the directory entry that it becomes."""

from dataclasses import dataclass
from urllib.parse import quote

from w3lib.url import url_query_cleaner

from ...domains import is_marketplace, is_social, web_url
from ...extraction.candidates.addresses.postal import address_from, parse_address
from ...extraction.candidates.emails import normalise_email
from ...extraction.candidates.phones import normalise_phone
from ...messages import Message
from ...record import Listing
from ...text import squeeze
from .geography.tables import Point
from .trades import czech_name

# The credit that outputs owe to the makers of open data.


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


LEAST_CONFIDENCE = 0.2  # Overture removes the places at or below it; 0 says that one is gone
CLOSED = "permanently_closed"
COUNTRY = "CZ"

_TRACKING = ("utm_source", "utm_medium", "utm_campaign", "utm_content", "utm_term", "fbclid", "gclid")


@dataclass(slots=True)
class Place:
    """The fields are the columns of the downloaded file. Any of them may be empty."""

    id: str | None
    name: str | None
    categories: list[str] | None  # the general one first
    websites: list[str] | None
    phones: list[str] | None
    emails: list[str] | None
    street: str | None
    locality: str | None
    postcode: str | None
    country: str | None
    latitude: float | None
    longitude: float | None
    confidence: float | None

    @property
    def point(self) -> Point | None:
        return point_of(self.latitude, self.longitude)


def point_of(latitude: float | None, longitude: float | None) -> Point | None:
    if latitude is None or longitude is None or not (abs(latitude) <= 90 and abs(longitude) <= 180):
        return None
    return latitude, longitude


def website_of(place: Place) -> str | None:
    """Its own site before a profile. A page of a directory or a marketplace is none."""
    urls = [url for given in place.websites or () if given and (url := web_url(given)) and not is_marketplace(url)]
    url = min(urls, key=is_social, default=None)
    return url_query_cleaner(url, _TRACKING, remove=True) if url and "?" in url else url


def listing_of(place: Place) -> Listing:
    latitude, longitude = (round(degrees, 5) for degrees in place.point) if place.point else (None, None)
    key, view = quote(place.id or "", safe=""), f"#18/{latitude}/{longitude}" if place.point else ""
    category = place.categories[-1] if place.categories else None
    return Listing(
        id=PLACE_PREFIX + key.lower(),
        url=f"https://explore.overturemaps.org/?feature=places.place.{key}{view}",
        name=squeeze(place.name or "") or None,
        website=website_of(place),
        categories=list(dict.fromkeys(filter(None, [czech_name(category or ""), category]))),
        address=_address(place),
        phones=list(dict.fromkeys(filter(None, map(normalise_phone, filter(None, place.phones or ()))))),
        emails=list(dict.fromkeys(filter(None, map(normalise_email, filter(None, place.emails or ()))))),
        latitude=latitude,
        longitude=longitude,
    )


def _address(place: Place) -> str | None:
    """The street's field may hold the whole address."""
    whole = parse_address(place.street) if place.street and "," in place.street else None
    if whole and whole.street and (whole.postcode or whole.city):
        address = address_from(
            whole.street, whole.postcode or place.postcode, whole.city or place.locality, whole.quarter
        )
    else:
        address = address_from(place.street, place.postcode, place.locality)
    return str(address) or None
