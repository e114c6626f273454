"""Loads the tables of municipalities and postcodes, and finds their names in a town as people write it.

A locality is a village, a hamlet or a quarter, and belongs to a municipality. A name is looked up by its key, which
`name_key` gives. A landmark is the end of a name that tells namesakes apart, such as `u Prahy`.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from ....text import fold, fold_words
from ....vocabulary import entries, vocabulary

Point = tuple[float, float]  # latitude and longitude

KM_PER_DEGREE = 111.2
TOWN = 3000  # inhabitants, from which a bare name means the municipality and not some hamlet of that name
CITY = 80_000  # inhabitants, from which a town's quarters are in common use

LONGEST_TOWN = 120

_BETWEEN_NAMES = re.compile(r"[,;()|]|\s-|-\s|\d+|\s[ivx]{1,4}\.?(?=\s*(?:$|[-,]))")
_DISTRICT = re.compile(r"\b(?:okres|okr|district)\b[.:]? ?([^,;()]+)")
# Districts whose names begin with a city that they do not hold.
_AROUND_A_CITY = re.compile(r"\b(?:praha[ -]+(?:vychod|zapad)|brno[ -]+venkov|plzen[ -]+(?:jih|sever))\b(?!o)")
_LABEL = re.compile(r"^(?:(?:statutarni )?mesto|obec|mestys|posta|cz) (?=.)| (?:cz|cr|ceska republika|czech republic)$")
_LANDMARK = re.compile(r" (?:u|nad|pod|pri|na|ve?|n|p) .*")  # added to tell namesakes apart: Říčany u Prahy


@dataclass(frozen=True, slots=True, eq=False)
class Municipality:
    name: str
    district: str
    region: str
    point: Point | None
    population: int


@dataclass(frozen=True, slots=True)
class Locality:
    """A village or a quarter, under one of its postcodes."""

    postcode: str  # five digits
    name: str
    point: Point
    municipality: Municipality | None  # not known for most hamlets


@dataclass(slots=True)
class Tables:
    """The municipalities and localities, indexed. Names are keyed by `name_key`."""

    municipalities: list[Municipality] = field(default_factory=list)
    by_name: dict[str, list[Municipality]] = field(default_factory=dict)
    localities: dict[str, list[Locality]] = field(default_factory=dict)  # by name
    by_postcode: dict[str, list[Locality]] = field(default_factory=dict)
    by_municipality: dict[Municipality | None, list[Locality]] = field(default_factory=lambda: defaultdict(list))
    districts: dict[str, str] = field(default_factory=dict)  # the official spelling of each district
    regions: dict[str, str] = field(default_factory=dict)  # by the official spelling of a district


@dataclass(frozen=True, slots=True)
class WrittenTown:
    """The place names in the town of an address."""

    names: tuple[str, ...]  # keys, in the order of the text
    district: str | None  # where the text names one


@dataclass(frozen=True, slots=True)
class Vicinity:
    """A rectangle that surely contains an area, and is quick to test for a whole column of places.

    Coordinates may be wrong, so a place with one of the postcodes or localities counts as inside too.
    """

    south_west: Point
    north_east: Point
    postcodes: frozenset[str] = frozenset()
    localities: frozenset[str] = frozenset()


def name_key(name: str) -> str:
    """Returns a name in lower case, without diacritics and punctuation, and with single spaces."""
    return " ".join(fold_words(name).split())


def distance(one: Point, other: Point) -> float:
    """Returns the distance in kilometres. The country is small enough to be taken as flat."""
    east = (one[1] - other[1]) * math.cos(math.radians((one[0] + other[0]) / 2))
    return math.hypot(one[0] - other[0], east) * KM_PER_DEGREE


@cache
def tables() -> Tables:
    """Loads the tables at the first call, and returns the same ones afterwards."""
    areas, loaded = vocabulary("areas", __package__), Tables()
    loaded.regions = {name: region for region, listed in areas["districts"].items() for name in entries(listed)}
    loaded.districts = {name_key(name): name for name in loaded.regions}
    numbered = {}
    for number, name, district, latitude, longitude, population in _tsv_rows("municipalities"):
        point = (float(latitude), float(longitude)) if latitude else None
        numbered[number] = municipality = Municipality(name, district, loaded.regions[district], point, int(population))
        loaded.municipalities.append(municipality)
        for known_as in (name, *entries(areas["other_names"][name])) if name in areas["other_names"] else (name,):
            loaded.by_name.setdefault(name_key(known_as), []).append(municipality)
    for postcode, name, latitude, longitude, number in _tsv_rows("localities"):
        locality = Locality(postcode, name, (float(latitude), float(longitude)), numbered.get(number))
        loaded.localities.setdefault(name_key(name), []).append(locality)
        loaded.by_postcode.setdefault(postcode, []).append(locality)
        loaded.by_municipality[locality.municipality].append(locality)
    return loaded


@cache
def served_by(postcode: str) -> frozenset[Municipality]:
    """Returns the municipalities that are known to use the postcode."""
    return frozenset(filter(None, (locality.municipality for locality in tables().by_postcode.get(postcode, ()))))


@cache
def localities_near(postcode: str) -> list[Locality]:
    """Returns the postcode's localities or, if the table lacks it, those of the postcodes that begin alike."""
    return (
        tables().by_postcode.get(postcode)
        or _localities_by_postcode_prefix().get(postcode[:3])
        or _localities_by_postcode_prefix().get(postcode[:2], [])
    )


def is_city(municipality: Municipality) -> bool:
    """Returns whether the municipality is a district by itself, with postcodes of its own."""
    return municipality.district in vocabulary("areas", __package__)["cities"]


def read_town(text: str) -> WrittenTown:
    """Splits a town as people write it, such as `Praha 5 - Smíchov` or `Lhota, okres Zlín`, into its names."""
    folded, district = fold(text[:LONGEST_TOWN]), None
    for pattern, group in ((_DISTRICT, 1), (_AROUND_A_CITY, 0)):
        if (match := pattern.search(folded)) and (named := tables().districts.get(name_key(match[group]))):
            folded, district = folded.replace(match[0], ","), named
    whole = name_key(folded)
    pieces = [whole] if whole in tables().by_name else _BETWEEN_NAMES.split(folded)
    return WrittenTown(tuple(name for piece in pieces for name in _name_keys_in(piece)), district)


def spelt_alike(municipalities: Iterable[Municipality], text: str) -> list[Municipality]:
    """Returns the municipalities whose names have diacritics and are in the text with them, or all if none is."""
    found = list(municipalities)
    spelt = [one for one in found if not one.name.isascii() and one.name.lower() in text.lower()]
    return spelt or found


def without_landmark(name: str) -> str:
    """Returns a name's key without the part that tells namesakes apart: `ricany` for `ricany u prahy`."""
    return _LANDMARK.sub("", name)


def shortens(name: str, municipality: Municipality) -> bool:
    """Returns whether the key `name`, such as `roznov` or `roznov p r`, may be short for the municipality's name."""
    short, full = name.split(), name_key(municipality.name).split()
    return len(short) <= len(full) and all(map(str.startswith, full, short)) and not set(short).isdisjoint(full)


@cache
def _localities_by_postcode_prefix() -> dict[str, list[Locality]]:
    """Returns the localities by the first two and by the first three digits of their postcodes."""
    starts: dict[str, list[Locality]] = defaultdict(list)
    for postcode, localities in tables().by_postcode.items():
        starts[postcode[:3]] += localities
        starts[postcode[:2]] += localities
    return starts


def _tsv_rows(name: str) -> Iterator[list[str]]:
    """Yields the rows of a table in the `data` folder, without its header."""
    lines = files(__package__).joinpath("data", f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return (line.split("\t") for line in lines[1:])


def _name_keys_in(piece: str) -> list[str]:
    """Splits a text such as `Brno-Židenice` or `Praha Smíchov` into the key of its town and those of its quarters.

    A hyphen inside a municipality's name does not split it: `Frýdek-Místek-Lískovec` gives two keys.
    """
    parts = [key for key in map(name_key, piece.split("-")) if key]
    if not parts:
        return []
    if " ".join(parts) not in tables().by_name and parts[0] not in tables().by_name:
        parts[0] = _LABEL.sub("", parts[0])
    for count in range(len(parts), 0, -1):
        if (name := " ".join(parts[:count])) in tables().by_name:
            return [name, *parts[count:]]
    # With only a space between them: "Praha Smíchov", but not "Kostelec n L" or "Hradec Kr".
    first = parts[0].split()
    for count in range(len(first) - 1, 0, -1):
        name, rest = " ".join(first[:count]), " ".join(first[count:])
        if name in tables().by_name and _is_quarter(rest, name):
            return [name, rest, *parts[1:]]
    return parts


def _is_quarter(name: str, town: str) -> bool:
    """Returns whether `name`, written after `town`, is a quarter of it. Both are keys.

    A known locality of the town is one. After the name of a large city, so is anything but a landmark.
    """
    towns = tables().by_name[town]
    is_known = any(locality.municipality in towns for locality in tables().localities.get(name, ()))
    return is_known or (max(one.population for one in towns) > CITY and not _LANDMARK.match(f" {name}"))
