"""The areas that a name may mean: a municipality, a quarter, a district, a region or a postcode.

A key is a name's `name_key`: in lower case, without diacritics and punctuation. A locality is a row of the table of
postcodes: a named part of a municipality, under one postcode. The borders of quarters are not known, so a place is in
the quarter that its address names, or else in the nearest.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from statistics import fmean

from ...vocabulary import entries
from .locating import czech_postcode, municipality_of_place
from .tables import (
    AREAS,
    CACHED_LOOKUPS,
    DISTRICT_BY_KEY,
    LONGEST_TOWN,
    REGION_BY_DISTRICT,
    TOWN,
    Locality,
    Municipality,
    Point,
    abbreviated_by,
    all_municipalities,
    distance,
    localities_at,
    localities_named,
    localities_of,
    municipalities_named,
    name_key,
    served_by,
    spelt_alike,
    without_landmark,
)

COUNTRY = "Česko"
POSTAL_DISTRICTS = 10  # Praha 1 to Praha 10, which the second digit of a postcode gives
WELL_KNOWN = 10_000  # inhabitants, from which a town goes by a part of its name

_LABEL = re.compile(r"^(?:(?:statutarni )?mesto|obec|mestys|psc) ")
_POSTCODE_FIRST = re.compile(r"(\d{3} ?\d\d) (\D.*)")
_DISTRICT_WORD = re.compile(r"^(?:okres|okr|district) | (?:okres|district)$")
_REGION_WORD = re.compile(r"^(?:kraj|region) | (?:kraj|region)$")
# The official names, by the key of every name that a district or a region goes by.
_DISTRICTS: dict[str, str] = DISTRICT_BY_KEY | AREAS["other_district_names"]
_REGIONS: dict[str, str] = {
    _REGION_WORD.sub("", name_key(name)): region
    for region in AREAS["districts"]
    for name in (region, *entries(AREAS["other_region_names"].get(region, "")))
}


@dataclass(frozen=True, slots=True)
class Area:
    """An area that the user can search in. With only a name, it is the whole country."""

    name: str  # in official spelling, to show what was understood
    centre: Point | None = None
    lies_in: tuple[str, ...] = ()  # the names of larger areas, which may be written after its own
    radius_km: float = 0  # of a circle around the centre
    postcode: str = ""  # five digits
    districts: tuple[str, ...] = ()  # those that a district or a region consists of
    town: Municipality | None = None  # the municipality that the area is, or is a quarter of
    quarter: str = ""  # its own name or number: Židenice, or 5
    localities: frozenset[Locality] = frozenset()  # of a quarter

    def holds(self, street: str | None, town: str | None, postcode: str | None, point: Point | None) -> bool:
        """Returns whether a place with this address and these coordinates lies in the area."""
        if self.postcode:
            return czech_postcode(postcode) == self.postcode
        if self.radius_km and self.centre:
            point = point or getattr(municipality_of_place(street, town, postcode, None), "point", None)
            return point is not None and distance(point, self.centre) <= self.radius_km
        if self.districts:
            return getattr(municipality_of_place(street, town, postcode, point), "district", None) in self.districts
        if self.town and municipality_of_place(street, town, postcode, point) == self.town:
            return not self.quarter or self._quarter_holds(self.town, town or "", czech_postcode(postcode), point)
        return not self.town

    def _quarter_holds(self, town: Municipality, written_town: str, postcode: str, point: Point | None) -> bool:
        """Returns whether a place in `town` lies in this quarter of it, by its address or else by its coordinates."""
        named = _quarters_named(town, written_town)
        if rivals := [area.quarter for area in named if _division(area.quarter) == _division(self.quarter)]:
            return self.quarter in rivals
        if _division(self.quarter) == "postal" and (number := _postal_district(town, postcode)):
            return number == self.quarter
        # The town's localities are narrowed down by the named quarters, then by the postcode, and last by the point.
        parts = _part_names(town)
        possible = frozenset(parts)
        for narrower in (*(quarter.localities for quarter in named), localities_at(postcode)):
            possible = possible.intersection(narrower) or possible
        if not point:
            return possible <= self.localities
        centres = _part_centres(town)
        _, nearest = min((distance(point, centres[name]), name) for name in {parts[one] for one in possible})
        return any(parts[locality] == nearest for locality in possible & self.localities)


def meanings_of(text: str) -> list[Area]:
    """Returns every area that one typed name may mean: several if it is ambiguous, and none if it is unknown."""
    key = name_key(text[:LONGEST_TOWN])
    if code := czech_postcode(text.strip()):
        regions = tuple(town.region for town in served_by(code))
        return [Area(f"{code[:3]} {code[3:]}", _centre_of(localities_at(code)), regions, postcode=code)]
    if key in map(name_key, entries(AREAS["whole_country"])):
        return [Area(COUNTRY)]
    # Without the word for a district or a region, a town of the same name goes first.
    district, region = _DISTRICTS.get(_DISTRICT_WORD.sub("", key)), _REGIONS.get(_REGION_WORD.sub("", key))
    if region and (_REGION_WORD.search(key) or _names_no_town(key)):
        return [Area(region, lies_in=(region,), districts=tuple(entries(AREAS["districts"][region])))]
    if district and not municipalities_named(key):
        return [Area(f"okres {district}", lies_in=(REGION_BY_DISTRICT[district],), districts=(district,))]
    if found := _towns_and_quarters(key, text):
        return found
    if address := _POSTCODE_FIRST.fullmatch(key):
        code, name = address.groups()
        served = set(map(label_of, served_by(czech_postcode(code))))
        areas = meanings_of(name)
        return [area for area in areas if area.name in served or (area.centre and area.holds(None, None, code, None))]
    return meanings_of(_LABEL.sub("", key)) if _LABEL.match(key) else []


def label_of(town: Municipality) -> str:
    """Returns a name that `-a where=` takes for this municipality alone, with its district or postcode if needed."""
    namesakes = [other for other in municipalities_named(town.key) if other != town]
    if any(other.district == town.district for other in namesakes) and (localities := localities_of(town)):
        return f"{town.name} ({localities[0].postcode[:3]} {localities[0].postcode[3:]})"
    is_also_a_quarter = any(locality.municipality not in (None, town) for locality in localities_named(town.key))
    is_overshadowed = town.population < TOWN and (is_also_a_quarter or town.key in _REGIONS)
    is_ambiguous = namesakes or _larger_namesakes(town.key) or is_overshadowed
    return f"{town.name} (okres {town.district})" if is_ambiguous else town.name


@cache
def quarters_of(town: Municipality) -> dict[str, Area]:
    """Returns the town's quarters, each under the key of its own name or number, such as `smichov` or `5`."""
    parts: dict[str, set[Locality]] = defaultdict(set)
    for locality, name in _part_names(town).items():
        parts[name].add(locality)
        numbered = re.match(rf"{re.escape(town.name)} (\d{{1,2}})\b", locality.name)
        if number := _postal_district(town, locality.postcode) or (numbered and numbered[1]):
            parts[number].add(locality)
    for label, listed in AREAS["quarters"].get(town.name, {}).items():
        parts[label] = {locality for name in entries(listed) for locality in parts.get(name, ())}
    whole, quarters = _municipality_area(town), {}
    for name in filter(None, parts):
        label, held = f"{town.name}{' ' if name.isdigit() else '-'}{name}", frozenset(parts[name])
        lies_in = whole.name, *whole.lies_in
        quarters[name_key(name)] = Area(label, _centre_of(held), lies_in, town=town, quarter=name, localities=held)
    return quarters


def _towns_and_quarters(key: str, text: str) -> list[Area]:
    """Returns the municipalities and quarters that a typed name may mean. `key` is the key of `text`."""
    towns = sorted(spelt_alike(municipalities_named(key), text), key=lambda town: -town.population)
    if not towns and (qualified := list(_qualified_towns(key))):
        return qualified
    if not towns and re.search(r"[./]", text):
        towns = abbreviated_by(key, all_municipalities())
    parents = dict.fromkeys(filter(None, (locality.municipality for locality in localities_named(key))))
    quarters = [quarters_of(town)[key] for town in parents if town not in towns and key in quarters_of(town)]
    if len(towns) == 1 and towns[0].population >= TOWN:
        quarters = []
    return [*map(_municipality_area, _larger_namesakes(key) + towns if towns else []), *quarters]


def _qualified_towns(key: str) -> Iterator[Area]:
    """Yields the areas that a key may mean if it is a town's name followed by a district, a postcode or a quarter.

    Examples of such keys are `lhota okres zlin`, `adamov 679 04` and `brno zidenice`.
    """
    parts = re.sub(r"(?<=[a-z])(?=\d)", " ", key).split()
    for count in range(len(parts) - 1, 0, -1):
        towns, rest = municipalities_named(" ".join(parts[:count])), " ".join(parts[count:])
        district = _DISTRICTS.get(_DISTRICT_WORD.sub("", rest))
        # "Boskovice, Blansko" means two towns, since the only Boskovice needs no district to identify it.
        is_qualifier = len(towns) > 1 or not municipalities_named(rest)
        for town in towns:
            if quarter := quarters_of(town).get(rest) or quarters_of(town).get(re.sub(r"^\d+ (?=[a-z])", "", rest)):
                yield quarter
            elif (town.district == district and is_qualifier) or town in served_by(czech_postcode(rest)):
                yield _municipality_area(town)


def _names_no_town(key: str) -> bool:
    """Returns whether the name with this key belongs only to villages, or to no municipality at all."""
    return all(town.population < TOWN for town in municipalities_named(key))


def _larger_namesakes(key: str) -> list[Municipality]:
    """Returns the well-known towns whose names people shorten to `key`, such as Rožnov pod Radhoštěm for `roznov`."""
    return _towns_by_short_name().get(key, []) if _names_no_town(key) else []


@cache
def _towns_by_short_name() -> dict[str, list[Municipality]]:
    """Returns the well-known towns, largest first, by each key that people may shorten their names to."""
    found = defaultdict(list)
    well_known = (town for town in all_municipalities() if town.population >= WELL_KNOWN)
    for town in sorted(well_known, key=lambda town: -town.population):
        for short in {without_landmark(town.key), town.key.split()[0], town.key.split()[-1]} - {town.key}:
            found[short].append(town)
    return found


def _municipality_area(town: Municipality) -> Area:
    """Returns the area of a whole municipality."""
    return Area(label_of(town), town.point, (f"okres {town.district}", town.region), town=town)


def _centre_of(localities: Collection[Locality]) -> Point | None:
    """Returns the mean of the localities' coordinates, or None if there are no localities."""
    points = [locality.point for locality in localities]
    return (fmean(point[0] for point in points), fmean(point[1] for point in points)) if points else None


def _division(name: str) -> str:
    """Returns the way of dividing a town that a quarter's name belongs to: "named", "postal" or "administrative".

    Quarters of different divisions overlap: Stodůlky lies in Praha 13, which lies in Praha 5.
    """
    if not name.isdigit():
        return "named"
    return "postal" if int(name) <= POSTAL_DISTRICTS else "administrative"


def _postal_district(town: Municipality, postcode: str) -> str | None:
    """Returns the number of the postal district that a postcode in Praha shows, or None for any other town."""
    return str(int(postcode[1]) or POSTAL_DISTRICTS) if town.name == "Praha" and postcode[:1] == "1" else None


@lru_cache(maxsize=CACHED_LOOKUPS)
def _quarters_named(town: Municipality, text: str) -> list[Area]:
    """Returns the town's quarters that a text names, such as both 5 and Smíchov in `Praha 5 - Smíchov`."""
    key, quarters = name_key(text), quarters_of(town)
    numbers = [quarters[number] for number in re.findall(r"(?<!\d)\d{1,2}(?!\d)", key) if number in quarters]
    names = [name for name in quarters if not name.isdigit() and f" {name} " in f" {key} "]
    return numbers + [quarters[name] for name in sorted(names, key=len)[-1:]]


@cache
def _part_names(town: Municipality) -> dict[Locality, str]:
    """Maps each locality of the town to its name without the town's name: `Smíchov` for `Praha 5-Smíchov`."""
    prefix = re.compile(rf"^{re.escape(town.name)}(?: \d+| [IVX]+\b)?(?: ?[-(,] ?|$)")
    return {
        locality: prefix.sub("", locality.name).removesuffix(f"-{town.name}").partition(" (")[0].strip(" )")
        for locality in localities_of(town)
    }


@cache
def _part_centres(town: Municipality) -> dict[str, Point]:
    """Returns the coordinates of each named quarter of the town, by the quarter's name.

    A quarter may have several localities. The one with the shortest name is used, because its coordinates are the most
    exact.
    """
    longest_first = sorted(localities_of(town), key=lambda locality: -len(locality.name))
    return {_part_names(town)[locality]: locality.point for locality in longest_first}
