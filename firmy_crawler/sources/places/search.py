"""Searches the file of places by trade and area."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...record import Listing
from ...text import fold
from .duplicates import distinct
from .files.reading import Sieve, categories_in, places_file, read_places, require
from .geography.areas import COUNTRY, Area
from .geography.homes import is_czech
from .geography.where import areas_of
from .place import listing_of, point_of
from .trades import categories_of

_FIELDS = ("street", "locality", "postcode", "country", "latitude", "longitude")


@dataclass(frozen=True, slots=True)
class Search:
    path: Path  # which may not have been downloaded yet
    categories: frozenset[str] | None  # None for every trade
    areas: list[Area]

    def listings(self) -> list[Listing]:
        """In the order of their names."""
        vicinities = [area.vicinity() for area in self.areas]
        near = tuple(filter(None, vicinities)) if all(vicinities) else ()
        sieve = Sieve(self.categories, _FIELDS, self._holds, vicinities=near)
        places = [place for place in read_places(self.path, sieve) if place.name or place.websites]
        places.sort(key=lambda place: (place.confidence or 0, place.id))
        found = distinct(listing_of(places.pop()) for _ in range(len(places)))  # the surest first, and freed on the way
        return sorted(found, key=lambda listing: (fold(listing.name or ""), listing.id))

    def _holds(
        self,
        street: str | None,
        locality: str | None,
        postcode: str | None,
        country: str | None,
        latitude: float | None,
        longitude: float | None,
    ) -> bool:
        point = point_of(latitude, longitude)
        for area in self.areas:
            if area.holds(street, locality, postcode, point):
                return bool(country) or is_czech(locality, postcode, point)
        return False


def search_for(what: str, where: str, source: str | Path | None = None) -> Search:
    """Refuses an unknown trade or place before anything is downloaded. Either may be empty, for all of them."""
    path = places_file(source)
    categories = categories_of(what, cache(lambda: categories_in(path))) if what.strip() else None
    areas = areas_of(where.strip() or COUNTRY)
    if not path.is_file():
        require("overturemaps")
    return Search(path, categories, areas)


def count_places(what: str, where: str, source: str | Path | None = None) -> tuple[int, int] | None:
    """How many places a crawl would take, and how many of them list a website. None before the first download."""
    search = search_for(what, where, source)
    if not search.path.is_file():
        return None
    found = search.listings()
    return len(found), sum(bool(listing.website) for listing in found)
