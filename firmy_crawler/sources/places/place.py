"""One place of the open data, the directory entry that it becomes, and the credit that outputs owe to open data.

A place is a business or another point of interest in Overture Maps. A directory entry is a `Listing`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from w3lib.url import url_query_cleaner

from ...domains import is_marketplace, is_social, web_url
from ...extraction.candidates.addresses.postal import address_from
from ...extraction.candidates.emails import normalise_email
from ...extraction.candidates.phones import normalise_phone
from ...messages import Message
from ...record import Listing
from ...text import squeeze
from ..geography.areas import Area
from ..geography.tables import Point
from ..lists.companies import combined_address
from .trades import czech_name

# The id of a listing begins with its source.
PLACE_PREFIX = "overturemaps.org/"
REGISTER_PREFIX = "csu.gov.cz/res/"

OVERTURE = Message("credit.overture")
REGISTER = Message("credit.register")
GEOGRAPHY = Message("credit.geography")

MIN_CONFIDENCE = 0.2  # Overture removes the places at or below it; 0 says that one is gone
CLOSED = "permanently_closed"
COUNTRY = "CZ"

_TRACKING_PARAMETERS = ("utm_source", "utm_medium", "utm_campaign", "utm_content", "utm_term", "fbclid", "gclid")


@dataclass(slots=True)
class Place:
    """A row of the downloaded file. Any field may be empty."""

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
        """Returns the place's latitude and longitude, or None if they are missing or out of range."""
        return point_of(self.latitude, self.longitude)


@dataclass(frozen=True, slots=True)
class PlaceFilter:
    """Says which places a reader returns. It is applied to columns, before the places are made into objects."""

    fields: tuple[str, ...]  # the fields of Place that are the arguments of `passes`
    passes: Callable[..., bool]
    categories: frozenset[str] = frozenset()  # empty for all
    # These two are only for speed: they let a reader skip the places that the caller would not use.
    needs_website: bool = False
    areas: tuple[Area, ...] = ()


def credit_for(listing: Listing) -> str | None:
    """Returns the attribution that the listing's source requires in outputs, or None if it is not open data."""
    if listing.id.startswith(PLACE_PREFIX):
        return OVERTURE
    return REGISTER if listing.id.startswith(REGISTER_PREFIX) else None


def point_of(latitude: float | None, longitude: float | None) -> Point | None:
    """Returns the coordinates as a point, or None if they are missing or out of range."""
    if latitude is None or longitude is None or not (abs(latitude) <= 90 and abs(longitude) <= 180):
        return None
    return latitude, longitude


def website_of(place: Place) -> str | None:
    """Returns the place's own site, or else its social profile, without tracking parameters.

    A page on a directory or a marketplace does not count.
    """
    urls = [url for given in place.websites or () if given and (url := web_url(given)) and not is_marketplace(url)]
    url = min(urls, key=is_social, default=None)
    return url_query_cleaner(url, _TRACKING_PARAMETERS, remove=True) if url and "?" in url else url


def listing_of(place: Place) -> Listing:
    """Returns the place as a directory entry, with its contacts normalised."""
    latitude, longitude = (round(degrees, 5) for degrees in place.point) if place.point else (None, None)
    key, view = quote(place.id or "", safe=""), f"#18/{latitude}/{longitude}" if place.point else ""
    category = place.categories[-1] if place.categories else None
    address = combined_address if "," in (place.street or "") else address_from
    return Listing(
        id=PLACE_PREFIX + key.lower(),
        url=f"https://explore.overturemaps.org/?feature=places.place.{key}{view}",
        name=squeeze(place.name or "") or None,
        website=website_of(place),
        categories=list(dict.fromkeys(filter(None, [czech_name(category or ""), category]))),
        address=str(address(place.street, place.postcode, place.locality)) or None,
        phones=list(dict.fromkeys(filter(None, map(normalise_phone, filter(None, place.phones or ()))))),
        emails=list(dict.fromkeys(filter(None, map(normalise_email, filter(None, place.emails or ()))))),
        latitude=latitude,
        longitude=longitude,
    )
