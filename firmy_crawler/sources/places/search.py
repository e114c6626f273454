"""Searches the file of places by trade and area."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import product
from pathlib import Path

from thefuzz import fuzz

from ...domains import is_social, site_id
from ...errors import FirmyError
from ...extraction.candidates.names.legal import legal_form
from ...messages import Message
from ...record import Listing
from ...text import compact, digits, fold, words
from ..trade_words import Codes
from .geography.areas import COUNTRY, Area
from .geography.homes import is_czech
from .geography.tables import distance
from .geography.where import areas_of
from .place import listing_of, point_of
from .reading import Sieve, categories_in, places_file, read_places, require_pyarrow
from .trades import place_trades

# Joins the entries that several providers gave for one place.


SAME_SPOT_KM = 0.1
SAME_ADDRESS_KM = 1  # providers may put one address some way apart
MOST_COMPARED = 30  # of the places that share a cell and a name or a contact
CELLS_PER_DEGREE = 50


def distinct(listings: Iterable[Listing]) -> list[Listing]:
    """The earlier of two entries stays, and gains what only the later has."""
    kept: dict[str, Listing] = {}
    met: dict[tuple[object, ...], list[Listing]] = defaultdict(list)
    for listing in listings:
        marks = [mark for mark in (_name(listing), *listing.phones[:2], site_id(listing.website or "")) if mark]
        spots = list(_spots(listing))
        others = (one for spot in spots for mark in marks for one in met.get((mark, spot), ())[-MOST_COMPARED:])
        if twin := kept.get(listing.id) or next((other for other in others if _is_same(listing, other)), None):
            _complete(twin, listing)
        else:
            kept[listing.id] = listing
        for key in product(marks, spots[:2]):
            met[key].append(twin or listing)
    return list(kept.values())


def _spots(listing: Listing) -> Iterator[object]:
    """The entry's address, its square of the map, and the three squares that lie nearest to it."""
    yield _postal(listing) or listing.id
    if listing.latitude is None or listing.longitude is None:
        yield None
        return
    north, east = listing.latitude * CELLS_PER_DEGREE, listing.longitude * CELLS_PER_DEGREE
    for row in (int(north), int(north) + (1 if north % 1 > 0.5 else -1)):
        for column in (int(east), int(east) + (1 if east % 1 > 0.5 else -1)):
            yield row, column


def _is_same(one: Listing, other: Listing) -> bool:
    """Branches share a name and a site, and the doctors of one house a phone. Neither are duplicates."""
    apart, (house, other_house) = _apart(one, other), map(_house, (one, other))
    if house and other_house:
        if not _is_one_house(house, other_house) or ((apart or 0) > SAME_ADDRESS_KM and _postal(one) != _postal(other)):
            return False
    elif apart is None or apart > SAME_SPOT_KM:
        return False
    sites = {site_id(url) for url in (one.website, other.website) if url and not is_social(url)}
    return len(sites) <= 1 and (_name(one) == _name(other) or _holds_the_others_name(one, other))


def _is_one_house(one: list[str], other: list[str]) -> bool:
    """`Dlouhá 12` is `Dlouhá 345/12`."""
    (name, numbers), (other_name, other_numbers) = (
        (" ".join(filter(str.isalpha, house)), set(filter(str.isdigit, house))) for house in (one, other)
    )
    return not numbers.isdisjoint(other_numbers) and bool(
        name == other_name or fuzz.partial_ratio(name, other_name) >= 80
    )


def _holds_the_others_name(one: Listing, other: Listing) -> bool:
    first, second = (set(words(legal_form(listing.name or "")[0])) for listing in (one, other))
    return first <= second or second <= first


def _house(listing: Listing) -> list[str]:
    street, comma, _ = (listing.address or "").partition(",")
    return words(street) if comma and digits(street) else []


def _postal(listing: Listing) -> str:
    """The house and its postcode or else its town. Towns are spelt in too many ways to go with a postcode."""
    town = (listing.address or "").rpartition(", ")[2]
    return f"{''.join(house)} {digits(town[:6]) or compact(town)}" if (house := _house(listing)) else ""


def _apart(one: Listing, other: Listing) -> float | None:
    if one.latitude is None or one.longitude is None or other.latitude is None or other.longitude is None:
        return None
    return distance((one.latitude, one.longitude), (other.latitude, other.longitude))


def _name(listing: Listing) -> str:
    return compact(legal_form(listing.name or "")[0])


def _complete(kept: Listing, twin: Listing) -> None:
    if twin.website and (not kept.website or (is_social(kept.website) and not is_social(twin.website))):
        kept.website = twin.website
    if not kept.address or (_house(twin) and not _house(kept)):
        kept.address = twin.address
    kept.name = kept.name or twin.name
    for name in ("categories", "phones", "emails"):
        setattr(kept, name, list(dict.fromkeys(getattr(kept, name) + getattr(twin, name))))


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
