"""The areas that a name may mean: a municipality, a part of a town, a district, a region, a postcode or a radius.

A key is a name's `name_key`: in lower case, without diacritics and punctuation. A locality is a village, a hamlet or a
quarter within a municipality. A `Vicinity` is a bounding rectangle that filters places quickly.
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from ....errors import FirmyError
from ....messages import Message
from ....vocabulary import entries, vocabulary
from .homes import czech_postcode, municipality_of_place
from .quarters import Quarter, quarters_of
from .suggestions import label_of, larger_namesakes
from .tables import (
    KM_PER_DEGREE,
    LONGEST_TOWN,
    TOWN,
    Municipality,
    Point,
    Vicinity,
    distance,
    name_key,
    served_by,
    shortens,
    spelt_alike,
    tables,
)

MARGIN_KM = 20  # around the centres of an area's localities
KM_PER_DEGREE_EAST = 69  # at its least, in the north of the country

MAX_RADIUS_KM = 500
COUNTRY = "Česko"

Holds = Callable[[str | None, str | None, str | None, Point | None], bool]  # street, locality, postcode and point

_LABEL = re.compile(r"^(?:(?:statutarni )?mesto|obec|mestys|psc) ")
_POSTCODE_FIRST = re.compile(r"(\d{3} ?\d\d) (\D.*)")
_DISTRICT = re.compile(r"(?:okres|okr|district) (.+)|(.+) (?:okres|district)")
_REGION = re.compile(r"(?:kraj|region) (.+)|(.+) (?:kraj|region)")


@dataclass(frozen=True, slots=True)
class Area:
    """An area that the user can search in. `holds` says whether an address or a point lies in it."""

    name: str  # in official spelling, to show what was understood
    holds: Holds
    centre: Point | None = None
    vicinity: Callable[[], Vicinity | None] = lambda: None  # worked out only for a search
    lies_in: tuple[str, ...] = ()  # the names of larger areas, which may be written after its own
    # For a source that states the district and the municipality of an address, these say more than `holds`.
    districts: frozenset[str] = frozenset()  # those that a district or a region consists of
    town: Municipality | None = None  # the one that a municipality or a part of a town lies in
    is_whole_town: bool = False  # whether the name and the district of `town` alone say that an address lies in it


def meanings_of(text: str) -> list[Area]:
    """Returns every area that one typed name may mean: several if it is ambiguous, and none if it is unknown."""
    key, areas = name_key(text[:LONGEST_TOWN]), vocabulary("areas", __package__)
    if code := czech_postcode(text.strip()):
        return [_postcode_area(code)]
    if key in map(name_key, entries(areas["whole_country"])):
        return [Area(COUNTRY, lambda *place: True)]
    if (named := _DISTRICT.fullmatch(key)) and (district := _districts().get(named[1] or named[2])):
        return [_district_or_region_area("district", district)]
    if (named := _REGION.fullmatch(key)) and (region := _regions().get(named[1] or named[2])):
        return [_district_or_region_area("region", region)]
    if key in _regions() and all(one.population < TOWN for one in tables().by_name.get(key, ())):
        return [_district_or_region_area("region", _regions()[key])]
    if key in _districts() and key not in tables().by_name:
        return [_district_or_region_area("district", _districts()[key])]
    if found := _towns_and_quarters(key, text):
        return found
    if address := _POSTCODE_FIRST.fullmatch(key):
        code, name = address.groups()
        served = set(map(label_of, served_by(czech_postcode(code))))
        return [
            one for one in meanings_of(name) if one.name in served or (one.centre and one.holds(None, None, code, None))
        ]
    return meanings_of(_LABEL.sub("", key)) if _LABEL.match(key) else []


def within_radius(area: Area, number: str) -> Area:
    """Returns the circular area around the area's centre, whose radius in kilometres is the typed text `number`.

    Raises for a bad radius, or for an area with no centre, such as a region.
    """
    kilometres = float(number.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", number) else 0
    if not 0 < kilometres <= MAX_RADIUS_KM:
        raise FirmyError(Message("search.bad_radius", limit=MAX_RADIUS_KM, number=number))
    if (centre := area.centre) is None:
        raise FirmyError(Message("search.no_centre", name=area.name))

    def holds(street: str | None, town: str | None, postcode: str | None, point: Point | None) -> bool:
        point = point or getattr(municipality_of_place(street, town, postcode, None), "point", None)
        return point is not None and distance(point, centre) <= kilometres

    return Area(
        f"{area.name}+{kilometres:g}km", holds, centre, lambda: _vicinity_of_points([centre], kilometres), area.lies_in
    )


def _vicinity_of_points(points: Collection[Point], kilometres: float) -> Vicinity:
    """Returns the rectangle around the points, with a margin of that many kilometres."""
    latitudes, longitudes = zip(*points, strict=True)
    north, east = kilometres / KM_PER_DEGREE, kilometres / KM_PER_DEGREE_EAST
    return Vicinity((min(latitudes) - north, min(longitudes) - east), (max(latitudes) + north, max(longitudes) + east))


def _vicinity_of_towns(towns: Collection[Municipality]) -> Vicinity | None:
    """Returns a rectangle around the towns' localities, with their postcodes and names, or None if none is known."""
    localities = [one for town in towns for one in tables().by_municipality[town]]
    if not localities:
        return None
    box = _vicinity_of_points([one.point for one in localities], MARGIN_KM)
    postcodes = frozenset(
        code for one in localities for code in (one.postcode, f"{one.postcode[:3]} {one.postcode[3:]}")
    )
    names = frozenset([*(one.name for one in localities), *(town.name for town in towns)])
    return Vicinity(box.south_west, box.north_east, postcodes, names)


def _towns_and_quarters(key: str, text: str) -> list[Area]:
    """Returns the municipalities and quarters that a name may mean. `key` is the `name_key` of `text`."""
    towns = sorted(spelt_alike(tables().by_name.get(key, ()), text), key=lambda one: -one.population)
    if not towns and (qualified := list(_qualified_towns(key))):
        return qualified
    if not towns and re.search(r"[./]", text):
        towns = [one for one in tables().municipalities if shortens(key, one) and one.name.count(" ") == key.count(" ")]
    parents = dict.fromkeys(filter(None, (one.municipality for one in tables().localities.get(key, ()))))
    quarters = [quarters_of(town)[key] for town in parents if town not in towns and key in quarters_of(town)]
    if len(towns) == 1 and towns[0].population >= TOWN:
        quarters = []
    return [*map(_municipality_area, [*larger_namesakes(key), *towns] if towns else []), *map(_quarter_area, quarters)]


def _qualified_towns(key: str) -> Iterator[Area]:
    """Yields the areas that a key such as `lhota okres zlin` or `brno zidenice` may mean.

    A town's name followed by its district or its postcode gives the town, and followed by its quarter gives the
    quarter.
    """
    parts = re.sub(r"(?<=[a-z])(?=\d)", " ", key).split()
    for count in range(len(parts) - 1, 0, -1):
        towns, rest = tables().by_name.get(" ".join(parts[:count]), []), " ".join(parts[count:])
        district = _districts().get(rest.removeprefix("okres ").removeprefix("okr "))
        is_qualifier = len(towns) > 1 or rest not in tables().by_name  # "Boskovice, Blansko" are two towns
        for town in towns:
            if quarter := quarters_of(town).get(rest) or quarters_of(town).get(re.sub(r"^\d+ (?=[a-z])", "", rest)):
                yield _quarter_area(quarter)
            elif (town.district == district and is_qualifier) or town in served_by(czech_postcode(rest)):
                yield _municipality_area(town)


def _municipality_area(town: Municipality) -> Area:
    namesakes = [one for one in tables().by_name[name_key(town.name)] if one.district == town.district]
    return Area(
        label_of(town),
        lambda *place: municipality_of_place(*place) is town,
        town.point,
        lambda: _vicinity_of_towns([town]),
        _enclosing_names(town),
        town=town,
        is_whole_town=namesakes == [town],
    )


def _enclosing_names(town: Municipality) -> tuple[str, ...]:
    """Returns the names of the town's district and region."""
    return f"okres {town.district}", town.region


def _quarter_area(quarter: Quarter) -> Area:
    centre = _mean_point([locality.point for locality in quarter.localities])
    return Area(
        quarter.label,
        lambda *place: municipality_of_place(*place) is quarter.town and quarter.holds(*place[1:]),
        centre,
        lambda: _vicinity_of_towns([quarter.town]),
        (label_of(quarter.town), *_enclosing_names(quarter.town)),
        town=quarter.town,
    )


def _district_or_region_area(kind: str, name: str) -> Area:
    """Returns the area of the district or region with this official name. `kind` is "district" or "region"."""
    label = f"okres {name}" if kind == "district" else name
    towns = [town for town in tables().municipalities if getattr(town, kind) == name]
    return Area(
        label,
        lambda *place: getattr(municipality_of_place(*place), kind, None) == name,
        None,
        lambda: _vicinity_of_towns(towns),
        (towns[0].region,),
        districts=frozenset(town.district for town in towns),
    )


def _postcode_area(code: str) -> Area:
    centre = _mean_point([locality.point for locality in tables().by_postcode.get(code, ())])
    return Area(
        f"{code[:3]} {code[3:]}",
        lambda street, town, postcode, point: czech_postcode(postcode) == code,
        centre,
        lies_in=tuple(town.region for town in served_by(code)),
    )


def _mean_point(points: list[Point]) -> Point | None:
    return (fmean(point[0] for point in points), fmean(point[1] for point in points)) if points else None


@cache
def _districts() -> dict[str, str]:
    """Returns a mapping from the key of every name that a district goes by to its official name."""
    others: dict[str, str] = vocabulary("areas", __package__)["other_district_names"]
    return tables().districts | others


@cache
def _regions() -> dict[str, str]:
    """Returns a mapping from the key of every name of a region, without the word `kraj`, to its official name."""
    others = vocabulary("areas", __package__)["other_region_names"]
    return {
        re.sub(r"^kraj | kraj$", "", name_key(name)): region
        for region in tables().regions.values()
        for name in (region, *entries(others.get(region, "")))
    }
