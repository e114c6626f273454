"""Which municipality an address lies in. What the address does not settle is left out."""

import re
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from ....text import digits
from .tables import (
    Municipality,
    WrittenTown,
    around,
    distance,
    is_city,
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
TOWN = 3000  # inhabitants, from which a bare name means the municipality and not some hamlet of that name

_STREET_LIKE = re.compile(r"\w+(?:á|ní)")  # Lipová is a village near Cheb, and a street in many towns
_HOUSE_NUMBER = re.compile(r"\b(?:c ?p|c ?ev|ev c|c)? ?\d.*")


class Location(NamedTuple):
    municipality: str | None = None
    district: str | None = None
    region: str | None = None


def locate(town: str | None, postcode: str | None = None, address: str | None = None) -> Location:
    """`address` tells a village from the town whose post office serves it: `Tečovice 45, 763 02 Zlín`."""
    code = digits(postcode or "")
    code = code if len(code) == 5 else ""
    return _located(town or "", code, villages_in(address, code) if address and code else ())


def villages_in(address: str, postcode: str) -> tuple[str, ...]:
    """The localities of the postcode that stand in the address in place of a street, or after it."""
    known = _names_at(postcode)
    pieces = (name_key(piece) for piece in address.split(",") if "/" not in piece)  # 12/3 is a number in a street
    names = (_HOUSE_NUMBER.sub("", piece).strip() for piece in pieces)
    return tuple(name for name in names if name in known or (name in tables().by_name and _close_by(name, postcode)))


@lru_cache(maxsize=50_000)
def _located(town: str, postcode: str, villages: tuple[str, ...]) -> Location:
    found, is_named = municipalities_of(town, postcode, villages)
    name, district, region = (_shared(getattr(one, part) for one in found) for part in ("name", "district", "region"))
    return Location(name if is_named and district else None, district, region)


def municipalities_of(town: str, postcode: str, villages: tuple[str, ...] = ()) -> tuple[list[Municipality], bool]:
    """The municipalities that the address may lie in, and whether it names them. If not, they are its neighbours."""
    written = read_town(town)
    if not postcode:
        return spelt_alike(_by_name(written), town), True
    if postcode[0] in "089":  # Slovakia's
        return [], False
    named = spelt_alike(_named_at(written, postcode, villages), town)
    if named and not _may_be_the_post_office(named[0], postcode, (*written.names, *villages)):
        return named, True
    if not named and any(name in tables().by_name and name not in _names_at(postcode) for name in written.names[:1]):
        return [], False  # the town and the postcode contradict each other
    served = list(served_by(postcode))
    is_placed = not written.names or not _names_at(postcode).isdisjoint(written.names)
    if not named and not is_placed:  # it may be a town abroad
        return [], False
    return served, len(served) == 1 and is_city(served[0])


def _by_name(written: WrittenTown) -> list[Municipality]:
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
    if quartered := [one for one in found for name in others if one in _parents(name)]:
        return quartered[:1]
    if any(name in tables().by_name and _lies_beside(name, found) for name in others):
        return []  # "Praha - Čestlice"
    has_namesakes = any(locality.municipality not in found for locality in parts)
    return [] if has_namesakes and max(one.population for one in found) < TOWN else found


def _named_at(written: WrittenTown, postcode: str, villages: tuple[str, ...]) -> list[Municipality]:
    names, served = (*written.names, *villages), served_by(postcode)
    here = {one for name in names for one in tables().by_name.get(name, ()) if one in served}
    # A quarter goes before a municipality of its name nearby, and a village before the town that has its post office.
    here |= {
        locality.municipality
        for name in names
        for locality in tables().localities.get(name, ())
        if locality.postcode == postcode and locality.municipality and not (here and name in villages)
    }
    here.update(one for name in villages if name not in _names_at(postcode) for one in _close_by(name, postcode))
    if here:
        least, town = min(one.population for one in here), max(here, key=lambda one: one.population)
        smallest = [one for one in here if one.population == least]
        is_like_a_street = _key_of(smallest[0]) not in written.names and _STREET_LIKE.fullmatch(smallest[0].name)
        return list(here) if is_like_a_street and town.population >= TOWN else smallest
    for name in written.names[:1]:
        if name in _names_at(postcode):
            return []  # a hamlet
        namesakes = tables().by_name.get(name) or tables().by_name.get(without_landmark(name), [])
        near = [one for one in namesakes if _may_use(one, postcode)]
        shortened = [one for one in served if shortens(name, one)]
        neighbours = {locality.municipality for locality in around(postcode)}
        quartered = [one for one in _parents(name) if one and is_city(one) and one in neighbours]
        return shortened or near or quartered or _abbreviated(name, filter(None, neighbours))
    return []


def _may_be_the_post_office(town: Municipality, postcode: str, names: Collection[str]) -> bool:
    """Whether the address names a hamlet that may belong to another municipality than the town after its postcode."""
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
def _close_by(name: str, postcode: str) -> list[Municipality]:
    """Villages that may have moved to this postcode since the table was made."""
    if postcode not in tables().by_postcode or any(map(is_city, served_by(postcode))):
        return []
    return [one for one in tables().by_name[name] if one.population < TOWN and _may_use(one, postcode)]


def _may_use(municipality: Municipality, postcode: str) -> bool:
    localities, is_known = around(postcode), postcode in tables().by_postcode
    if is_city(municipality):
        return any(locality.municipality is municipality for locality in localities) or not localities
    if not localities:
        return municipality.population >= TOWN
    reach, point = NEAR_KM if is_known else NEAR_UNKNOWN_KM, municipality.point
    return point is not None and any(distance(point, locality.point) <= reach for locality in localities)


def _abbreviated(name: str, among: Iterable[Municipality]) -> list[Municipality]:
    """Those whose every word is there, some of them shortened."""
    start, spaces = name[0], name.count(" ")
    alike = (one for one in among if (key := _key_of(one))[0] == start and key.count(" ") == spaces)
    return [one for one in alike if shortens(name, one)]


def _lies_beside(name: str, towns: list[Municipality]) -> bool:
    points = [one.point for one in tables().by_name[name] if one.point and one not in towns]
    return any(town.point and distance(town.point, point) < NEAR_UNKNOWN_KM for town in towns for point in points)


def _parents(name: str) -> set[Municipality | None]:
    return {locality.municipality for locality in tables().localities.get(name, ())}


@cache
def _key_of(municipality: Municipality) -> str:
    return name_key(municipality.name)


@cache
def _names_at(postcode: str) -> frozenset[str]:
    return frozenset(name_key(locality.name) for locality in tables().by_postcode.get(postcode, ()))


def _shared(values: Iterable[str]) -> str | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None
