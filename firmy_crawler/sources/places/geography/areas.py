"""Reads `where`: a municipality, a part of a town, a district, a region, a postcode or a radius."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from ....errors import FirmyError
from ....text import squeeze
from ....vocabulary import entries, vocabulary
from .homes import czech_postcode, home_of
from .locating import TOWN
from .names import LONGEST_TOWN, shortens, spelt_alike
from .quarters import Quarter, quarters_of
from .suggestions import label_of, suggest_areas
from .tables import Municipality, Point, distance, name_key, served_by, tables
from .vicinity import Vicinity, around_points, around_towns

LONGEST_QUERY = 1000
LONGEST_RADIUS_KM = 500

Holds = Callable[[str | None, str | None, str | None, Point | None], bool]  # street, locality, postcode and point

_RADIUS = re.compile(r"(.+?)\s*(?:\+\s*(\d[\d.,]*)\s*(?:km)?|\s(\d[\d.,]*)\s*km)", re.IGNORECASE)
_DISTRICT = re.compile(r"(?:okres|okr|district) (.+)|(.+) (?:okres|district)")
_REGION = re.compile(r"(?:kraj|region) (.+)|(.+) (?:kraj|region)")
_BETWEEN_AREAS = re.compile(r",(?!\s*okr|\d{1,2}\s*km)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Area:
    name: str  # in official spelling, to show what was understood
    holds: Holds
    centre: Point | None = None
    vicinity: Callable[[], Vicinity | None] = lambda: None  # worked out only for a search


def areas_of(where: str) -> list[Area]:
    """One area or several, with commas or semicolons between them."""
    if len(where) > LONGEST_QUERY:
        raise FirmyError(f"where= takes at most {LONGEST_QUERY} characters.")
    found = []
    for piece in filter(name_key, where.split(";")):
        # A comma may also stand between a town and its quarter or its district.
        is_one = "," not in piece or len(_meanings(piece)) == 1
        found += [
            _area(squeeze(text)) for text in ([piece] if is_one else _BETWEEN_AREAS.split(piece)) if name_key(text)
        ]
    if not found:
        raise FirmyError(f"“{where}” names no place.")
    return found


def _area(text: str) -> Area:
    if radius := _RADIUS.fullmatch(text):
        return _around(_area(radius[1]), radius[2] or radius[3])
    meanings = _meanings(text)
    if len(meanings) > 1:
        raise FirmyError(f"“{text}” may mean several places. Choose one: {'; '.join(area.name for area in meanings)}.")
    if not meanings:
        town = re.split(r"-|\s\d", text)[0]  # a part that is not known is better served by its town than by a namesake
        nearest = "; ".join(name for name, _ in suggest_areas(town if name_key(town) in tables().by_name else text, 5))
        guess = f" The nearest are: {nearest}." if nearest else ""
        raise FirmyError(f"“{text}” is no Czech municipality, part of a town, district, region or postcode.{guess}")
    return meanings[0]


def _meanings(text: str) -> list[Area]:
    key, areas = name_key(text[:LONGEST_TOWN]), vocabulary("areas", __package__)
    if code := czech_postcode(text.strip()):
        return [_postcode(code)]
    if key in map(name_key, entries(areas["whole_country"])):
        return [Area("Česko", lambda *place: True)]
    if (named := _DISTRICT.fullmatch(key)) and (district := _districts().get(named[1] or named[2])):
        return [_unit("district", district)]
    if (named := _REGION.fullmatch(key)) and (region := _regions().get(named[1] or named[2])):
        return [_unit("region", region)]
    if key in _regions() and all(one.population < TOWN for one in tables().by_name.get(key, ())):
        return [_unit("region", _regions()[key])]
    if key in _districts() and key not in tables().by_name:
        return [_unit("district", _districts()[key])]
    return _towns_and_quarters(key, text)


def _towns_and_quarters(key: str, text: str) -> list[Area]:
    towns = sorted(spelt_alike(tables().by_name.get(key, ()), text), key=lambda one: -one.population)
    if not towns and (narrowed := list(_narrowed(key))):
        return narrowed
    if not towns and re.search(r"[./]", text):
        towns = [one for one in tables().municipalities if shortens(key, one) and one.name.count(" ") == key.count(" ")]
    parents = dict.fromkeys(filter(None, (one.municipality for one in tables().localities.get(key, ()))))
    quarters = [quarters_of(town)[key] for town in parents if town not in towns and key in quarters_of(town)]
    if len(towns) == 1 and towns[0].population >= TOWN:
        quarters = []
    return [*map(_municipality, towns), *map(_quarter, quarters)]


def _narrowed(key: str) -> Iterator[Area]:
    """A town's name, and then its district, its postcode or its quarter."""
    parts = re.sub(r"(?<=[a-z])(?=\d)", " ", key).split()
    for count in range(len(parts) - 1, 0, -1):
        towns, rest = tables().by_name.get(" ".join(parts[:count]), []), " ".join(parts[count:])
        district = _districts().get(rest.removeprefix("okres ").removeprefix("okr "))
        is_qualifier = len(towns) > 1 or rest not in tables().by_name  # "Boskovice, Blansko" are two towns
        for town in towns:
            if quarter := quarters_of(town).get(rest) or quarters_of(town).get(re.sub(r"^\d+ (?=[a-z])", "", rest)):
                yield _quarter(quarter)
            elif (town.district == district and is_qualifier) or town in served_by(czech_postcode(rest)):
                yield _municipality(town)


def _municipality(town: Municipality) -> Area:
    return Area(label_of(town), lambda *place: home_of(*place) is town, town.point, lambda: around_towns([town]))


def _quarter(quarter: Quarter) -> Area:
    centre = _middle([locality.point for locality in quarter.localities])
    return Area(
        quarter.label,
        lambda *place: home_of(*place) is quarter.town and quarter.holds(*place[1:]),
        centre,
        lambda: around_towns([quarter.town]),
    )


def _unit(kind: str, name: str) -> Area:
    label = f"okres {name}" if kind == "district" else name
    towns = [town for town in tables().municipalities if getattr(town, kind) == name]
    return Area(label, lambda *place: getattr(home_of(*place), kind, None) == name, None, lambda: around_towns(towns))


def _postcode(code: str) -> Area:
    centre = _middle([locality.point for locality in tables().by_postcode.get(code, ())])
    return Area(
        f"{code[:3]} {code[3:]}", lambda street, town, postcode, point: czech_postcode(postcode) == code, centre
    )


def _around(area: Area, number: str) -> Area:
    """As the crow flies, from the centre."""
    kilometres = float(number.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", number) else 0
    if not 0 < kilometres <= LONGEST_RADIUS_KM:
        raise FirmyError(f"A radius is more than 0 and at most {LONGEST_RADIUS_KM} km, not {number}.")
    if (centre := area.centre) is None:
        raise FirmyError(f"{area.name} has no centre to measure from. Name a town or a postcode, as in Brno+20km.")

    def holds(street: str | None, town: str | None, postcode: str | None, point: Point | None) -> bool:
        point = point or getattr(home_of(street, town, postcode, None), "point", None)
        return point is not None and distance(point, centre) <= kilometres

    return Area(f"{area.name}+{kilometres:g}km", holds, centre, lambda: around_points([centre], kilometres))


def _middle(points: list[Point]) -> Point | None:
    return (fmean(point[0] for point in points), fmean(point[1] for point in points)) if points else None


@cache
def _districts() -> dict[str, str]:
    others: dict[str, str] = vocabulary("areas", __package__)["other_district_names"]
    return tables().districts | others


@cache
def _regions() -> dict[str, str]:
    """By the name without the word `kraj`."""
    others = vocabulary("areas", __package__)["other_region_names"]
    return {
        re.sub(r"^kraj | kraj$", "", name_key(name)): region
        for region in tables().regions.values()
        for name in (region, *entries(others.get(region, "")))
    }
