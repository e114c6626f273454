"""Which municipality a place lies in, from its address and, where that leaves it open, its coordinates."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from ....text import digits
from .locating import municipalities_of, villages_in
from .tables import Locality, Municipality, Point, distance, read_town, served_by, tables

NAMESAKE_KM = 8  # how near a locality must be for its name to mean it
BORDER_KM = 2.5  # how near a Czech locality a place must be to count as Czech when nothing else says so
CELLS_PER_DEGREE = 10

_CZECH_POSTCODE = re.compile(r"(?:CZ-? ?)?[1-7]\d\d ?\d\d")


def home_of(street: str | None, locality: str | None, postcode: str | None, point: Point | None) -> Municipality | None:
    code = czech_postcode(postcode)
    found, is_named = _addressed(locality or "", code, villages_in(street, code) if street and code else ())
    if is_named and len(found) == 1:
        return found[0]
    if is_named and found:
        return _nearest_municipality(found, point)
    return _by_name_and_point(locality or "", code, point)


def is_czech(locality: str | None, postcode: str | None, point: Point | None) -> bool:
    """For a place that names no country. The download's rectangle holds parts of four neighbours."""
    if postcode:
        return bool(czech_postcode(postcode))
    nearest = nearest_locality(point)
    if not (point and nearest):
        return not point and bool(_addressed(locality or "", "", ())[0])
    if locality:
        return any(distance(point, spot) <= 2 * NAMESAKE_KM for spot, _ in _namesakes(locality))
    return distance(point, nearest.point) <= BORDER_KM


@lru_cache(maxsize=20_000)
def czech_postcode(text: str | None) -> str:
    return digits(text) if text and _CZECH_POSTCODE.fullmatch(" ".join(text.split())) else ""


def nearest_locality(point: Point | None, among: Iterable[Locality] | None = None) -> Locality | None:
    if point is None:
        return None
    near = _near(*_cell(point)) if among is None else among
    return min(near, key=lambda locality: distance(point, locality.point), default=None)


_addressed = lru_cache(maxsize=50_000)(municipalities_of)


def _by_name_and_point(town: str, postcode: str, point: Point | None) -> Municipality | None:
    spots = _namesakes(town)
    if point and spots:
        spot, home = min(spots, key=lambda found: distance(point, found[0]))
        if distance(point, spot) <= NAMESAKE_KM:
            return home or _by_point(postcode, spot)
    named, _ = _addressed(town, "", ())
    return named[0] if len(named) == 1 else _by_point(postcode, point)


def _by_point(postcode: str, point: Point | None) -> Municipality | None:
    served = served_by(postcode)
    if len(served) == 1:
        return next(iter(served))
    known = tables().by_postcode.get(postcode) if served else _near(*_cell(point)) if point else None
    nearest = nearest_locality(point, (locality for locality in known or () if locality.municipality))
    return nearest.municipality if nearest else None


@lru_cache(maxsize=20_000)
def _namesakes(town: str) -> list[tuple[Point, Municipality | None]]:
    name = next(iter(read_town(town).names), "")
    spots = [(locality.point, locality.municipality) for locality in tables().localities.get(name, ())]
    return [(one.point, one) for one in tables().by_name.get(name, ()) if one.point] + spots


def _nearest_municipality(found: list[Municipality], point: Point | None) -> Municipality | None:
    reaches = [(distance(point, one.point), index) for index, one in enumerate(found) if point and one.point]
    return found[min(reaches)[1]] if reaches and min(reaches)[0] <= 2 * NAMESAKE_KM else _by_point("", point)


def _cell(point: Point) -> tuple[int, int]:
    return int(point[0] * CELLS_PER_DEGREE), int(point[1] * CELLS_PER_DEGREE)


@cache
def _near(row: int, column: int) -> list[Locality]:
    return [one for north in (-1, 0, 1) for east in (-1, 0, 1) for one in _grid().get((row + north, column + east), ())]


@cache
def _grid() -> dict[tuple[int, int], list[Locality]]:
    grid = defaultdict(list)
    for localities in tables().by_postcode.values():
        for locality in localities:
            grid[_cell(locality.point)].append(locality)
    return grid
