"""Works out which municipality an address lies in. What the address does not settle is left empty.

A locality is a village, a hamlet or a quarter in the table of postcodes. A post town is the town whose post office
serves a postcode. A key is a name in lower case without diacritics and punctuation, and the parameters `name`, `names`
and `villages` hold keys. `villages` is the result of `villages_in`.
"""

import re
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from ....text import digits
from .tables import (
    TOWN,
    Municipality,
    WrittenTown,
    distance,
    is_city,
    localities_near,
    name_key,
    read_town,
    served_by,
    shortens,
    spelt_alike,
    tables,
    without_landmark,
)

NEAR_KM = 12  # how far from a postcode's localities a municipality may lie and still use it
NEAR_UNKNOWN_KM = 25  # the same for a postcode that the table lacks

_STREET_LIKE = re.compile(r"\w+(?:á|ní)")  # Lipová is a village near Cheb, and a street in many towns
_HOUSE_NUMBER = re.compile(r"\b(?:c ?p|c ?ev|ev c|c)? ?\d.*")


class Location(NamedTuple):
    municipality: str | None = None
    district: str | None = None
    region: str | None = None


def locate(town: str | None, postcode: str | None = None, address: str | None = None) -> Location:
    """Returns the municipality, district and region of an address, each only if it is certain.

    The whole `address` tells a village from the town whose post office serves it: `Tečovice 45, 763 02 Zlín`.
    """
    code = digits(postcode or "")
    code = code if len(code) == 5 else ""
    return _located(town or "", code, villages_in(address, code) if address and code else ())


def villages_in(address: str, postcode: str) -> tuple[str, ...]:
    """Returns the keys of the villages at or near the postcode that the address names, as `Tečovice 45` does.

    A village counts if it is a whole comma-separated part of the address, apart from a house number.
    """
    known = _locality_names(postcode)
    pieces = (name_key(piece) for piece in address.split(",") if "/" not in piece)  # 12/3 is a number in a street
    names = (_HOUSE_NUMBER.sub("", piece).strip() for piece in pieces)
    return tuple(
        name for name in names if name in known or (name in tables().by_name and _villages_near(name, postcode))
    )


@lru_cache(maxsize=50_000)
def _located(town: str, postcode: str, villages: tuple[str, ...]) -> Location:
    """Returns the municipality, district and region of an address, each only if its possible municipalities agree."""
    found, is_named = municipalities_of(town, postcode, villages)
    name, district, region = (
        _common_value(getattr(one, part) for one in found) for part in ("name", "district", "region")
    )
    return Location(name if is_named and district else None, district, region)


def municipalities_of(town: str, postcode: str, villages: tuple[str, ...] = ()) -> tuple[list[Municipality], bool]:
    """Returns the municipalities that an address may lie in, and whether the address names them.

    If it does not, they are only the ones that share its postcode, which may still show the district and the region.
    """
    written = read_town(town)
    if not postcode:
        return spelt_alike(_by_name_alone(written), town), True
    if postcode[0] in "089":  # these postcodes are Slovak
        return [], False
    named = spelt_alike(_named_near_postcode(written, postcode, villages), town)
    if named and not _may_be_only_the_post_town(named[0], postcode, (*written.names, *villages)):
        return named, True
    if not named and any(
        name in tables().by_name and name not in _locality_names(postcode) for name in written.names[:1]
    ):
        return [], False  # the town and the postcode contradict each other
    served = list(served_by(postcode))
    is_placed = not written.names or not _locality_names(postcode).isdisjoint(written.names)
    if not named and not is_placed:  # it may be a town abroad
        return [], False
    return served, len(served) == 1 and is_city(served[0])


def _by_name_alone(written: WrittenTown) -> list[Municipality]:
    """Returns the municipalities that a town with no postcode may mean, or none if a hamlet may be meant instead."""
    if not written.names:
        return []
    first, *others = written.names
    found = tables().by_name.get(first) or _abbreviated(first, tables().municipalities if " " in first else ())
    parts = tables().localities.get(first, [])
    if written.district:
        return [one for one in found if one.district == written.district]
    if not found:
        parents = {locality.municipality for locality in parts}
        return list(filter(None, parents)) if len(parents) == 1 else []
    if with_quarter := [one for one in found for name in others if one in _municipalities_with_locality(name)]:
        return with_quarter[:1]
    if any(name in tables().by_name and _is_neighbour(name, found) for name in others):
        return []  # "Praha - Čestlice" names two municipalities
    has_namesakes = any(locality.municipality not in found for locality in parts)
    return [] if has_namesakes and max(one.population for one in found) < TOWN else found


def _named_near_postcode(written: WrittenTown, postcode: str, villages: tuple[str, ...]) -> list[Municipality]:
    """Returns the municipalities at or near the postcode that the town or the villages in an address name.

    Where the address names both a village and its post town, the village wins, unless its name may be a street's.
    """
    names, served = (*written.names, *villages), served_by(postcode)
    here = {one for name in names for one in tables().by_name.get(name, ()) if one in served}
    # A quarter goes before a municipality of its name nearby, and a village before the town that has its post office.
    here |= {
        locality.municipality
        for name in names
        for locality in tables().localities.get(name, ())
        if locality.postcode == postcode and locality.municipality and not (here and name in villages)
    }
    here.update(
        one for name in villages if name not in _locality_names(postcode) for one in _villages_near(name, postcode)
    )
    if here:
        least, town = min(one.population for one in here), max(here, key=lambda one: one.population)
        smallest = [one for one in here if one.population == least]
        is_like_a_street = _key_of(smallest[0]) not in written.names and _STREET_LIKE.fullmatch(smallest[0].name)
        return list(here) if is_like_a_street and town.population >= TOWN else smallest
    for name in written.names[:1]:
        if name in _locality_names(postcode):
            return []  # it is a hamlet whose municipality the table does not give
        namesakes = tables().by_name.get(name) or tables().by_name.get(without_landmark(name), [])
        near = [one for one in namesakes if _may_use_postcode(one, postcode)]
        shortened = [one for one in served if shortens(name, one)]
        neighbours = {locality.municipality for locality in localities_near(postcode)}
        with_quarter = [
            one for one in _municipalities_with_locality(name) if one and is_city(one) and one in neighbours
        ]
        return shortened or near or with_quarter or _abbreviated(name, filter(None, neighbours))
    return []


def _may_be_only_the_post_town(town: Municipality, postcode: str, names: Collection[str]) -> bool:
    """Returns whether `town` may be in the address only as its post town, and not as its municipality.

    That is so if the address's `names` include a hamlet of unknown municipality, which lies nearer to another
    municipality of the postcode than to `town`.
    """
    served = served_by(postcode)
    if is_city(town) or any(one.population > town.population for one in served):
        return False
    for locality in tables().by_postcode.get(postcode, ()):
        if not locality.municipality and name_key(locality.name) in names:
            rivals = (one for one in served if one is not town and one.point)
            reach = distance(locality.point, town.point) if town.point else 0
            return any(one.point and distance(locality.point, one.point) < reach for one in rivals)
    return False


@lru_cache(maxsize=10_000)
def _villages_near(name: str, postcode: str) -> list[Municipality]:
    """Returns the villages of this name that lie near enough to use the postcode, unless it is a city's or unknown.

    A village may have changed its postcode since the table was made.
    """
    if postcode not in tables().by_postcode or any(map(is_city, served_by(postcode))):
        return []
    return [one for one in tables().by_name[name] if one.population < TOWN and _may_use_postcode(one, postcode)]


def _may_use_postcode(municipality: Municipality, postcode: str) -> bool:
    """Returns whether the municipality lies near enough to the postcode's localities to use that postcode."""
    localities, is_known = localities_near(postcode), postcode in tables().by_postcode
    if is_city(municipality):
        return any(locality.municipality is municipality for locality in localities) or not localities
    if not localities:
        return municipality.population >= TOWN
    reach, point = NEAR_KM if is_known else NEAR_UNKNOWN_KM, municipality.point
    return point is not None and any(distance(point, locality.point) <= reach for locality in localities)


def _abbreviated(name: str, among: Iterable[Municipality]) -> list[Municipality]:
    """Returns the municipalities in `among` that `name` abbreviates word for word, as `c budejovice` does."""
    start, spaces = name[0], name.count(" ")
    alike = (one for one in among if (key := _key_of(one))[0] == start and key.count(" ") == spaces)
    return [one for one in alike if shortens(name, one)]


def _is_neighbour(name: str, towns: list[Municipality]) -> bool:
    """Returns whether a municipality called `name`, which is not one of `towns`, lies near one of them."""
    points = [one.point for one in tables().by_name[name] if one.point and one not in towns]
    return any(town.point and distance(town.point, point) < NEAR_UNKNOWN_KM for town in towns for point in points)


def _municipalities_with_locality(name: str) -> set[Municipality | None]:
    """Returns the municipalities that have a locality of this name. None stands for one that is not known."""
    return {locality.municipality for locality in tables().localities.get(name, ())}


@cache
def _key_of(municipality: Municipality) -> str:
    return name_key(municipality.name)


@cache
def _locality_names(postcode: str) -> frozenset[str]:
    """Returns the keys of the names of the postcode's localities."""
    return frozenset(name_key(locality.name) for locality in tables().by_postcode.get(postcode, ()))


def _common_value(values: Iterable[str]) -> str | None:
    """Returns the value if all the values are the same, and otherwise None."""
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
