"""Joins the entries that several providers gave for one place."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from thefuzz import fuzz

from ...domains import is_social, site_id
from ...extraction.candidates.names.legal import legal_form
from ...record import Listing
from ...text import compact, digits, words
from .geography.tables import distance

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
