"""Searches the file of places by trade and area."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from ...errors import FirmyError
from ...messages import Message
from ...record import Listing
from ...text import fold, words
from ..trade_words import Codes
from .duplicates import distinct
from .files.reading import Sieve, categories_in, places_file, read_places, require_pyarrow
from .geography.areas import COUNTRY, Area
from .geography.homes import is_czech
from .geography.where import areas_of
from .place import listing_of, point_of
from .trades import place_trades

_FIELDS = ("street", "locality", "postcode", "country", "latitude", "longitude")


@dataclass(frozen=True, slots=True)
class Search:
    path: Path  # which may not have been downloaded yet
    trades: dict[str, Codes]  # the categories of each trade as it was typed; empty for every trade
    areas: list[Area]

    def missing_trades(self) -> str | None:
        """Says which trades have their main category nowhere in the file. Raises if nothing can be found at all."""
        known = categories_in(self.path) if self.trades else set()
        missing = {typed: f"`{codes[0]}` ({typed})" for typed, codes in self.trades.items() if codes[0] not in known}
        if not missing:
            return None
        problem = Message("search.no_category", file=self.path.name, categories=missing.values(), trades=missing.keys())
        if all(known.isdisjoint(codes) for codes in self.trades.values()):
            nearest = [name for codes in self.trades.values() for name in get_close_matches(codes[0], known, 3, 0.5)]
            hint = f" what= also takes the file's own categories, such as {', '.join(nearest)}." if nearest else ""
            raise FirmyError(Message("search.nothing_of_trade", problem=problem, hint=hint))
        return problem

    def listings(self) -> list[Listing]:
        """Returns the places in the order of their names."""
        categories = frozenset(category for codes in self.trades.values() for category in codes) or None
        vicinities = [area.vicinity() for area in self.areas]
        near = tuple(filter(None, vicinities)) if all(vicinities) else ()
        sieve = Sieve(categories, _FIELDS, self._holds, vicinities=near)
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
    in_file = cache(lambda: categories_in(path))  # the file may be newer than the vocabulary

    def own_category(typed: str) -> Codes:
        return tuple({"_".join(words(typed))} & in_file())

    trades = place_trades().parse(what, own_category) if what.strip() else {}
    areas = areas_of(where.strip() or COUNTRY)
    if not path.is_file():
        require_pyarrow()
    return Search(path, trades, areas)


def count_places(what: str, where: str, source: str | Path | None = None) -> tuple[int, int] | None:
    """How many places a crawl would take, and how many of them list a website. None before the first download."""
    search = search_for(what, where, source)
    if not search.path.is_file():
        return None
    if not (found := search.listings()):
        search.missing_trades()
    return len(found), sum(bool(listing.website) for listing in found)
