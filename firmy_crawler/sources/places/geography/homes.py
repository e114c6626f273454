"""Works out which municipality a place lies in, from its address and, where that is not enough, its coordinates.

A locality is a village, a hamlet or a quarter in the table of postcodes. As a text parameter, `locality` or `town` is
the town as the address writes it. A point is a latitude and a longitude.
"""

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

_cached_municipalities_of = lru_cache(maxsize=50_000)(municipalities_of)
_CZECH_POSTCODE = re.compile(r"(?:CZ-? ?)?[1-7]\d\d ?\d\d")


def municipality_of_place(
    street: str | None, locality: str | None, postcode: str | None, point: Point | None
) -> Municipality | None:
    """Returns the municipality that a place lies in, or None if neither its address nor its point shows it."""
    code = czech_postcode(postcode)
    found, is_named = _cached_municipalities_of(
        locality or "", code, villages_in(street, code) if street and code else ()
    )
    if is_named and len(found) == 1:
        return found[0]
    if is_named and found:
        return _nearest_municipality(found, point)
    return _by_name_and_point(locality or "", code, point)


def is_czech(locality: str | None, postcode: str | None, point: Point | None) -> bool:
    """Returns whether a place that names no country is in Czechia. The download also has places across the border."""
    if postcode:
        return bool(czech_postcode(postcode))
    nearest = nearest_locality(point)
    if not (point and nearest):
        return not point and bool(_cached_municipalities_of(locality or "", "", ())[0])
    if locality:
        return any(distance(point, named_point) <= 2 * NAMESAKE_KM for named_point, _ in _points_named(locality))
    return distance(point, nearest.point) <= BORDER_KM


@lru_cache(maxsize=20_000)
def czech_postcode(text: str | None) -> str:
    """Returns the five digits of a Czech postcode, or an empty string for any other text."""
    return digits(text) if text and _CZECH_POSTCODE.fullmatch(" ".join(text.split())) else ""


def nearest_locality(point: Point | None, among: Iterable[Locality] | None = None) -> Locality | None:
    """Returns the locality in `among` nearest to the point, or None. By default, it searches the grid cells nearby."""
    if point is None:
        return None
    near = _localities_around_cell(*_cell(point)) if among is None else among
    return min(near, key=lambda locality: distance(point, locality.point), default=None)


def _by_name_and_point(town: str, postcode: str, point: Point | None) -> Municipality | None:
    """Returns the municipality of a place whose address does not settle it, or None.

    It is that of a locality or municipality named `town` near the point. Failing that, it is the only municipality that
    the name may mean, and otherwise the one that the postcode and the point show.
    """
    named_points = _points_named(town)
    if point and named_points:
        named_point, home = min(named_points, key=lambda found: distance(point, found[0]))
        if distance(point, named_point) <= NAMESAKE_KM:
            return home or _by_point(postcode, named_point)
    named, _ = _cached_municipalities_of(town, "", ())
    return named[0] if len(named) == 1 else _by_point(postcode, point)


def _by_point(postcode: str, point: Point | None) -> Municipality | None:
    """Returns the only municipality that uses the postcode, or else that of the locality nearest to the point.

    If several use the postcode, only its localities are compared.
    """
    served = served_by(postcode)
    if len(served) == 1:
        return next(iter(served))
    known = tables().by_postcode.get(postcode) if served else _localities_around_cell(*_cell(point)) if point else None
    nearest = nearest_locality(point, (locality for locality in known or () if locality.municipality))
    return nearest.municipality if nearest else None


@lru_cache(maxsize=20_000)
def _points_named(town: str) -> list[tuple[Point, Municipality | None]]:
    """Returns the point and the municipality of each municipality and locality with the town's name."""
    name = next(iter(read_town(town).names), "")
    named_points = [(locality.point, locality.municipality) for locality in tables().localities.get(name, ())]
    return [(one.point, one) for one in tables().by_name.get(name, ()) if one.point] + named_points


def _nearest_municipality(found: list[Municipality], point: Point | None) -> Municipality | None:
    """Returns the municipality in `found` that is nearest to the point.

    If none is close, it returns the municipality of the locality nearest to the point, or None.
    """
    distances = [(distance(point, one.point), index) for index, one in enumerate(found) if point and one.point]
    return found[min(distances)[1]] if distances and min(distances)[0] <= 2 * NAMESAKE_KM else _by_point("", point)


def _cell(point: Point) -> tuple[int, int]:
    """Returns the row and the column of the point in a grid over the map."""
    return int(point[0] * CELLS_PER_DEGREE), int(point[1] * CELLS_PER_DEGREE)


@cache
def _localities_around_cell(row: int, column: int) -> list[Locality]:
    """Returns the localities in a cell of the grid and in its eight neighbours."""
    return [one for north in (-1, 0, 1) for east in (-1, 0, 1) for one in _grid().get((row + north, column + east), ())]


@cache
def _grid() -> dict[tuple[int, int], list[Locality]]:
    """Returns all the localities by their cells."""
    grid = defaultdict(list)
    for localities in tables().by_postcode.values():
        for locality in localities:
            grid[_cell(locality.point)].append(locality)
    return grid
