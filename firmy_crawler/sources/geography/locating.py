"""Works out which municipality an address or a point lies in. What the address does not settle is left empty.

A locality is a village, a hamlet or a quarter in the table of postcodes. A post town is the town whose post office
serves a postcode. A key is a name in lower case without diacritics and punctuation. The parameter `town` is the town as
the address writes it, `keys` are the keys of the names in it, and `villages` is the result of `_villages_in`.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from ...record import Company
from ...text import digits
from .tables import (
    CACHED_LOOKUPS,
    TOWN,
    Locality,
    Municipality,
    Point,
    abbreviated_by,
    all_municipalities,
    distance,
    localities_at,
    localities_by_postcode_start,
    localities_named,
    municipalities_named,
    name_key,
    served_by,
    shortens,
    spelt_alike,
    split_town,
    without_landmark,
)

NEAR_KM = 12  # how far from a postcode's localities a municipality may lie and still use the postcode
NEAR_UNKNOWN_KM = 25  # the same for a postcode that the table lacks
NAMESAKE_KM = 8  # how near to a place a locality must be for the place's town to mean that locality
BORDER_KM = 2.5  # how near a Czech locality a place must be to count as Czech when nothing else says so
CELLS_PER_DEGREE = 10

_CZECH_POSTCODE = re.compile(r"(?:CZ-? ?)?[1-7]\d\d ?\d\d")
_STREET_LIKE = re.compile(r"\w+(?:á|ní)")  # Lipová is a village near Cheb, and a street in many towns
_HOUSE_NUMBER = re.compile(r"\b(?:c ?p|c ?ev|ev c|c)? ?\d.*")


class Location(NamedTuple):
    """The official names of the areas that an address lies in."""

    municipality: str | None = None
    district: str | None = None
    region: str | None = None


def locate(town: str | None, postcode: str | None = None, address: str | None = None) -> Location:
    """Returns the municipality, district and region of an address, each only if it is certain.

    The whole `address` tells a village from the town whose post office serves it: `Tečovice 45, 763 02 Zlín`.
    """
    if not (town or postcode):
        return Location()  # returning early saves loading the tables
    code = digits(postcode or "")
    code = code if len(code) == 5 else ""
    found, is_named = municipalities_of(town or "", code, _villages_in(address, code))
    if not found:
        return Location()
    first = found[0]
    name, district, region = first.name if is_named else None, first.district, first.region
    if any(other.district != district for other in found):
        return Location(region=region if all(other.region == region for other in found) else None)
    return Location(name if all(other.name == name for other in found) else None, district, region)


def fill_geography(company: Company) -> None:
    """Sets the record's municipality, district and region from its seat, so call it after the seat's last change."""
    location = locate(company.city, company.postcode, company.company_address or company.street)
    company.municipality, company.district, company.region = location


@lru_cache(maxsize=CACHED_LOOKUPS)
def municipalities_of(town: str, postcode: str = "", villages: tuple[str, ...] = ()) -> tuple[list[Municipality], bool]:
    """Returns the municipalities that an address may lie in, and whether they were identified by name.

    With False, the list is only the municipalities that share the postcode. They may still show the district and the
    region.
    """
    keys, district = split_town(town)
    if not postcode:
        return spelt_alike(_by_name_alone(keys, district) if keys else [], town), True
    if postcode[0] in "089":  # these postcodes are Slovak
        return [], False
    named = spelt_alike(_named_at_postcode(keys, postcode, villages) or _named_near_postcode(keys, postcode), town)
    if named and not _may_be_only_the_post_town(named[0], postcode, (*keys, *villages)):
        return named, True
    if keys and not named:
        known = _locality_keys(postcode)
        contradicts_postcode = municipalities_named(keys[0]) and keys[0] not in known
        if contradicts_postcode or known.isdisjoint(keys):  # a town that is not at the postcode may be abroad
            return [], False
    served = list(served_by(postcode))
    return served, len(served) == 1 and served[0].is_city


def municipality_of_place(
    street: str | None, town: str | None, postcode: str | None, point: Point | None
) -> Municipality | None:
    """Returns the municipality that a place lies in, or None if neither its address nor its coordinates show it."""
    code = czech_postcode(postcode)
    found, is_named = municipalities_of(town or "", code, _villages_in(street, code))
    if is_named and len(found) == 1:
        return found[0]
    if is_named and found:
        near = [(distance(point, namesake.point), namesake) for namesake in found if point and namesake.point]
        return min(near)[1] if near and min(near)[0] <= 2 * NAMESAKE_KM else _by_postcode_and_point("", point)
    if point and (namesakes := _points_named(town or "")):
        centre, municipality = min(namesakes, key=lambda namesake: distance(point, namesake[0]))
        if distance(point, centre) <= NAMESAKE_KM:
            return municipality or _by_postcode_and_point(code, centre)
    found, _ = municipalities_of(town or "")
    return found[0] if len(found) == 1 else _by_postcode_and_point(code, point)


def is_czech(town: str | None, postcode: str | None, point: Point | None) -> bool:
    """Returns whether a place that names no country is in Czechia. The download also has places across the border."""
    if postcode:
        return bool(czech_postcode(postcode))
    if not point:
        return bool(municipalities_of(town or "")[0])
    if town:
        return any(distance(point, centre) <= 2 * NAMESAKE_KM for centre, _ in _points_named(town))
    return any(distance(point, locality.point) <= BORDER_KM for locality in _localities_around(point))


@lru_cache(maxsize=CACHED_LOOKUPS)
def czech_postcode(text: str | None) -> str:
    """Returns the five digits of a Czech postcode, or an empty string for any other text."""
    return digits(text) if text and _CZECH_POSTCODE.fullmatch(" ".join(text.split())) else ""


def _villages_in(address: str | None, postcode: str) -> tuple[str, ...]:
    """Returns the keys of the villages at or near the postcode that the address names, as `Tečovice 45` does.

    A village counts if it is a whole comma-separated part of the address, apart from a house number.
    """
    if not (address and postcode):
        return ()
    pieces = (name_key(piece) for piece in address.split(",") if "/" not in piece)  # 12/3 is a number in a street
    keys = (_HOUSE_NUMBER.sub("", piece).strip() for piece in pieces)
    return tuple(key for key in keys if key in _locality_keys(postcode) or _villages_near(key, postcode))


def _by_name_alone(keys: tuple[str, ...], district: str | None) -> list[Municipality]:
    """Returns the municipalities that a town with no postcode may mean, or none if a hamlet may be meant instead."""
    first, *others = keys
    found = municipalities_named(first) or abbreviated_by(first, all_municipalities() if " " in first else ())
    if district:
        return [town for town in found if town.district == district]
    parents = _municipalities_with_locality(first)
    if not found:
        return list(filter(None, parents)) if len(parents) == 1 else []
    if with_quarter := [town for town in found for key in others if town in _municipalities_with_locality(key)]:
        return with_quarter[:1]
    also_named = [town for key in others for town in municipalities_named(key) if town not in found]
    for town, other in product(found, also_named):
        if town.point and other.point and distance(town.point, other.point) < NEAR_UNKNOWN_KM:
            return []  # "Praha - Čestlice" names two municipalities
    return [] if parents.difference(found) and max(town.population for town in found) < TOWN else found


def _named_at_postcode(keys: tuple[str, ...], postcode: str, villages: tuple[str, ...]) -> list[Municipality]:
    """Returns the municipalities that use the postcode and whose name, or a locality's name, is in the address.

    If the address names both a village and its post town, only the village is returned, unless the village's name may
    be that of a street in the town.
    """
    names = (*keys, *villages)
    found = {town for key in names for town in municipalities_named(key) if town in served_by(postcode)}
    found |= {
        locality.municipality
        for locality in localities_at(postcode)
        if locality.key in names and locality.municipality and not (found and locality.key in villages)
    }
    found.update(*(_villages_near(key, postcode) for key in villages if key not in _locality_keys(postcode)))
    if not found:
        return []
    populations = [town.population for town in found]
    smallest = sorted(town for town in found if town.population == min(populations))
    may_be_a_street = smallest[0].key not in keys and _STREET_LIKE.fullmatch(smallest[0].name)
    return sorted(found) if may_be_a_street and max(populations) >= TOWN else smallest


def _named_near_postcode(keys: tuple[str, ...], postcode: str) -> list[Municipality]:
    """Returns the municipalities near the postcode whose name is `keys[0]`, or is abbreviated by `keys[0]`."""
    if not keys or keys[0] in _locality_keys(postcode):  # a hamlet whose municipality the table does not give
        return []
    key, neighbours = keys[0], {locality.municipality for locality in _localities_near(postcode)}
    namesakes = municipalities_named(key) or municipalities_named(without_landmark(key))
    return (
        [town for town in served_by(postcode) if shortens(key, town)]
        or [town for town in namesakes if _may_use_postcode(town, postcode)]
        or [town for town in _municipalities_with_locality(key) & neighbours if town and town.is_city]
        or abbreviated_by(key, filter(None, neighbours))
    )


def _may_be_only_the_post_town(named: Municipality, postcode: str, keys: Collection[str]) -> bool:
    """Returns whether the municipality `named` may be in the address only as its post town.

    That is so if the address also names a hamlet of unknown municipality, which lies nearer to another municipality of
    the postcode.
    """
    served = served_by(postcode)
    if named.is_city or not named.point or any(other.population > named.population for other in served):
        return False
    for hamlet in localities_at(postcode):
        if not hamlet.municipality and hamlet.key in keys:
            reach = distance(hamlet.point, named.point)
            return any(other.point and distance(hamlet.point, other.point) < reach for other in served)
    return False


@lru_cache(maxsize=CACHED_LOOKUPS)
def _villages_near(key: str, postcode: str) -> list[Municipality]:
    """Returns the villages with this key that lie near enough to use the postcode.

    A village may have changed its postcode since the table was made. A city's postcode or an unknown postcode gives an
    empty list.
    """
    villages = [town for town in municipalities_named(key) if town.population < TOWN]
    if not villages or not localities_at(postcode) or any(town.is_city for town in served_by(postcode)):
        return []
    return [village for village in villages if _may_use_postcode(village, postcode)]


def _may_use_postcode(municipality: Municipality, postcode: str) -> bool:
    """Returns whether the municipality lies near enough to the postcode's localities to use that postcode."""
    if not (localities := _localities_near(postcode)):
        return municipality.population >= TOWN
    if municipality.is_city:
        return any(locality.municipality == municipality for locality in localities)
    reach, point = NEAR_KM if localities_at(postcode) else NEAR_UNKNOWN_KM, municipality.point
    return point is not None and any(distance(point, locality.point) <= reach for locality in localities)


def _localities_near(postcode: str) -> list[Locality]:
    """Returns the postcode's localities or, if the table lacks it, those of the postcodes that begin alike."""
    return next(filter(None, map(localities_by_postcode_start, (postcode, postcode[:3], postcode[:2]))), [])


def _municipalities_with_locality(key: str) -> set[Municipality | None]:
    """Returns the municipalities that have a locality with this key. None stands for an unknown municipality."""
    return {locality.municipality for locality in localities_named(key)}


@cache
def _locality_keys(postcode: str) -> frozenset[str]:
    """Returns the keys of the postcode's localities."""
    return frozenset(locality.key for locality in localities_at(postcode))


def _by_postcode_and_point(postcode: str, point: Point | None) -> Municipality | None:
    """Returns the only municipality that uses the postcode, or else that of the locality nearest to the point."""
    if len(served := served_by(postcode)) == 1:
        return next(iter(served))
    if not point:
        return None
    known = [near for near in (localities_at(postcode) if served else _localities_around(point)) if near.municipality]
    return min(known, key=lambda locality: distance(point, locality.point)).municipality if known else None


@lru_cache(maxsize=CACHED_LOOKUPS)
def _points_named(town: str) -> list[tuple[Point, Municipality | None]]:
    """Returns (coordinates, municipality) for each municipality and locality named as `town` is.

    Only the first name in `town` counts, such as `Praha` in `Praha 5 - Smíchov`.
    """
    key = next(iter(split_town(town)[0]), "")
    centres = [(locality.point, locality.municipality) for locality in localities_named(key)]
    return [(namesake.point, namesake) for namesake in municipalities_named(key) if namesake.point] + centres


def _localities_around(point: Point) -> list[Locality]:
    """Returns the localities in the point's cell of a grid over the map, and in the eight cells around it."""
    row, column = (int(degrees * CELLS_PER_DEGREE) for degrees in point)
    cells = product(range(row - 1, row + 2), range(column - 1, column + 2))
    return [locality for cell in cells for locality in _localities_by_cell().get(cell, ())]


@cache
def _localities_by_cell() -> dict[tuple[int, ...], list[Locality]]:
    """Returns all the localities, by the row and the column of their cell in a grid over the map."""
    grid = defaultdict(list)
    for locality in localities_by_postcode_start(""):
        grid[tuple(int(degrees * CELLS_PER_DEGREE) for degrees in locality.point)].append(locality)
    return grid
