"""What surely takes in an area, and is quick to test for a whole column of places."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from .tables import KM_PER_DEGREE, Municipality, Point, tables

MARGIN_KM = 20  # around the centres of an area's localities
KM_PER_DEGREE_EAST = 69  # at its least, in the north of the country


@dataclass(frozen=True, slots=True)
class Vicinity:
    """A place passes by its coordinates or, as those may be wrong or missing, by its postcode or its locality."""

    south_west: Point
    north_east: Point
    postcodes: frozenset[str] = frozenset()
    localities: frozenset[str] = frozenset()


def around_points(points: Collection[Point], kilometres: float) -> Vicinity:
    latitudes, longitudes = zip(*points, strict=True)
    north, east = kilometres / KM_PER_DEGREE, kilometres / KM_PER_DEGREE_EAST
    return Vicinity((min(latitudes) - north, min(longitudes) - east), (max(latitudes) + north, max(longitudes) + east))


def around_towns(towns: Iterable[Municipality]) -> Vicinity | None:
    wanted = set(towns)
    localities = [one for listed in tables().by_postcode.values() for one in listed if one.municipality in wanted]
    if not localities:
        return None
    box = around_points([one.point for one in localities], MARGIN_KM)
    postcodes = frozenset(
        code for one in localities for code in (one.postcode, f"{one.postcode[:3]} {one.postcode[3:]}")
    )
    names = frozenset([*(one.name for one in localities), *(town.name for town in wanted)])
    return Vicinity(box.south_west, box.north_east, postcodes, names)
