"""Searches the file of places by trade and area, and merges the entries that several providers gave for one place.

An entry is a place in the form of a `Listing`. Its house is its street with the house number. A trade is a line of
business, which has a list of Overture's categories, the main category first.
"""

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
from ..geography.areas import COUNTRY, Area
from ..geography.locating import is_czech
from ..geography.tables import distance
from ..geography.where import areas_of
from ..trade_words import Codes
from .place import PlaceFilter, listing_of, point_of
from .reading import categories_in, places_file, read_places, require_pyarrow
from .trades import place_trades

SAME_SPOT_KM = 0.1
SAME_ADDRESS_KM = 1  # providers may put one address some way apart
MAX_COMPARED = 30  # of the places that share a cell and a name or a contact
CELLS_PER_DEGREE = 50
MIN_STREET_SIMILARITY = 80  # of 100

_LOCATION_FIELDS = ("street", "locality", "postcode", "country", "latitude", "longitude")


@dataclass(frozen=True, slots=True)
class Search:
    """A search of the places by trade and area, whose arguments have been checked."""

    path: Path  # which may not have been downloaded yet
    trades: dict[str, Codes]  # the categories of each trade as it was typed; empty for every trade
    areas: list[Area]

    def missing_trades_warning(self) -> str | None:
        """Returns a warning that names each wanted trade whose main category is missing from the file, or None.

        Raises instead if all categories of all wanted trades are missing, since the search could then find nothing.
        """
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
        """Returns the places of the wanted trades and areas as listings, sorted by name and with duplicates merged."""
        categories = frozenset(category for codes in self.trades.values() for category in codes)
        wanted = PlaceFilter(_LOCATION_FIELDS, self._is_in_areas, categories, areas=tuple(self.areas))
        places = [place for place in read_places(self.path, wanted) if place.name or place.websites]
        places.sort(key=lambda place: (place.confidence or 0, place.id))
        # Places are popped from the highest confidence down, so the best of duplicates is kept and memory is freed.
        found = _merge_duplicates(listing_of(places.pop()) for _ in range(len(places)))
        return sorted(found, key=lambda listing: (fold(listing.name or ""), listing.id))

    def _is_in_areas(
        self, street: str | None, town: str | None, postcode: str | None, country: str | None, *degrees: float | None
    ) -> bool:
        """Returns whether a place with this address and these coordinates is Czech, and in one of the areas.

        `degrees` are the latitude and the longitude.
        """
        point = point_of(*degrees)
        is_inside = any(area.holds(street, town, postcode, point) for area in self.areas)
        return is_inside and (bool(country) or is_czech(town, postcode, point))


def search_for(what: str, where: str, source: str | Path | None = None) -> Search:
    """Returns a search for the trades in `what` and the areas in `where`, or raises for an unknown one.

    An empty `what` or `where` means all of them. `source` is the user's own file of places, in place of the download.
    """
    path = places_file(source)
    in_file = cache(lambda: categories_in(path))  # the file may be newer than the vocabulary

    def own_category(typed: str) -> Codes:
        """Returns the typed text as a category, such as `auto_body_shop`, if the file has it."""
        return tuple({"_".join(words(typed))} & in_file())

    trades = place_trades().parse(what, own_category) if what.strip() else {}
    areas = areas_of(where.strip() or COUNTRY)
    if not path.is_file():
        require_pyarrow()
    return Search(path, trades, areas)


def count_places(what: str, where: str, source: str | Path | None = None) -> tuple[int, int] | None:
    """Returns how many places `search_for` finds and how many of them have a website, or None before the download."""
    search = search_for(what, where, source)
    if not search.path.is_file():
        return None
    if not (found := search.listings()):
        search.missing_trades_warning()
    return len(found), sum(bool(listing.website) for listing in found)


def _merge_duplicates(listings: Iterable[Listing]) -> list[Listing]:
    """Returns the listings with each duplicate merged into its earlier entry.

    Only listings that share a location key and a name, phone or site are compared.
    """
    kept: dict[str, Listing] = {}
    seen: dict[tuple[object, ...], list[Listing]] = defaultdict(list)
    for listing in listings:
        traits = [trait for trait in (_name_key(listing), *listing.phones[:2], site_id(listing.website or "")) if trait]
        locations = list(_location_keys(listing))
        others = (other for key in product(traits, locations) for other in seen.get(key, ())[-MAX_COMPARED:])
        duplicate = kept.get(listing.id) or next((other for other in others if _is_same_place(listing, other)), None)
        if duplicate:
            _merge_into(duplicate, listing)
        else:
            kept[listing.id] = listing
        for key in product(traits, locations[:2]):
            seen[key].append(duplicate or listing)
    return list(kept.values())


def _location_keys(listing: Listing) -> Iterator[object]:
    """Yields the keys under which entries near this entry are indexed, so that its duplicates can be looked up.

    The first key is the entry's address, or its id if it has none. Then come the entry's cell in a grid over the map
    and the three nearest cells, or a single None if the entry has no coordinates.
    """
    yield _address_key(listing) or listing.id
    if listing.latitude is None or listing.longitude is None:
        yield None
        return
    north, east = listing.latitude * CELLS_PER_DEGREE, listing.longitude * CELLS_PER_DEGREE
    for row in (int(north), int(north) + (1 if north % 1 > 0.5 else -1)):
        for column in (int(east), int(east) + (1 if east % 1 > 0.5 else -1)):
            yield row, column


def _is_same_place(one: Listing, other: Listing) -> bool:
    """Returns whether two entries are at the same location, have matching names, and do not list different sites.

    All three are needed, because branches share a name and a site, and the doctors in one house share a phone.
    """
    points = [point for entry in (one, other) if (point := point_of(entry.latitude, entry.longitude))]
    apart = distance(*points) if len(points) == 2 else None
    if _house_words(one) and _house_words(other):
        is_near = (apart or 0) <= SAME_ADDRESS_KM or _address_key(one) == _address_key(other)
        is_near = is_near and _is_same_house(_house_words(one), _house_words(other))
    else:
        is_near = apart is not None and apart <= SAME_SPOT_KM
    if not is_near:
        return False
    sites = {site_id(url) for url in (one.website, other.website) if url and not is_social(url)}
    first, second = (set(words(legal_form(entry.name or "")[0])) for entry in (one, other))
    return len(sites) <= 1 and (_name_key(one) == _name_key(other) or first <= second or second <= first)


def _is_same_house(one: list[str], other: list[str]) -> bool:
    """Returns whether two results of `_house_words` name one house, as `Dlouhá 12` and `Dlouhá 345/12` do."""
    name, other_name = (" ".join(filter(str.isalpha, house)) for house in (one, other))
    shares_a_number = any(word.isdigit() and word in other for word in one)
    return shares_a_number and (name == other_name or fuzz.partial_ratio(name, other_name) >= MIN_STREET_SIMILARITY)


def _house_words(listing: Listing) -> list[str]:
    """Returns the words and numbers of the entry's street, or none if it has no house number."""
    street, comma, _ = (listing.address or "").partition(",")
    return words(street) if comma and digits(street) else []


def _address_key(listing: Listing) -> str:
    """Returns a key made of the entry's house and its postcode, or else its town. It is empty with no house number."""
    town = (listing.address or "").rpartition(", ")[2]
    return f"{''.join(house)} {digits(town[:6]) or compact(town)}" if (house := _house_words(listing)) else ""


def _name_key(listing: Listing) -> str:
    """Returns the entry's name without its legal form, case, diacritics and punctuation."""
    return compact(legal_form(listing.name or "")[0])


def _merge_into(kept: Listing, duplicate: Listing) -> None:
    """Adds to `kept` the name, website, address, categories and contacts that only its duplicate has.

    An own website also replaces a social profile, and an address with a house number replaces one without.
    """
    if duplicate.website and (not kept.website or (is_social(kept.website) and not is_social(duplicate.website))):
        kept.website = duplicate.website
    if not kept.address or (_house_words(duplicate) and not _house_words(kept)):
        kept.address = duplicate.address
    kept.name = kept.name or duplicate.name
    for name in ("categories", "phones", "emails"):
        setattr(kept, name, list(dict.fromkeys(getattr(kept, name) + getattr(duplicate, name))))
