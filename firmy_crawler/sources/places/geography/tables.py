"""Loads the tables of municipalities and postcodes, indexed for look-ups."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from ....text import fold_words
from ....vocabulary import entries, vocabulary

Point = tuple[float, float]  # latitude and longitude

KM_PER_DEGREE = 111.2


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
    """Names are keyed by `name_key`."""

    municipalities: list[Municipality] = field(default_factory=list)
    by_name: dict[str, list[Municipality]] = field(default_factory=dict)
    localities: dict[str, list[Locality]] = field(default_factory=dict)  # by name
    by_postcode: dict[str, list[Locality]] = field(default_factory=dict)
    districts: dict[str, str] = field(default_factory=dict)  # the official spelling
    regions: dict[str, str] = field(default_factory=dict)  # by the official spelling of a district


def name_key(name: str) -> str:
    return " ".join(fold_words(name).split())


def distance(one: Point, other: Point) -> float:
    """In kilometres. The country is small enough to be taken as flat."""
    east = (one[1] - other[1]) * math.cos(math.radians((one[0] + other[0]) / 2))
    return math.hypot(one[0] - other[0], east) * KM_PER_DEGREE


@cache
def tables() -> Tables:
    areas, loaded = vocabulary("areas", __package__), Tables()
    loaded.regions = {name: region for region, listed in areas["districts"].items() for name in entries(listed)}
    loaded.districts = {name_key(name): name for name in loaded.regions}
    numbered = {}
    for number, name, district, latitude, longitude, population in _rows("municipalities"):
        point = (float(latitude), float(longitude)) if latitude else None
        numbered[number] = municipality = Municipality(name, district, loaded.regions[district], point, int(population))
        loaded.municipalities.append(municipality)
        for known_as in (name, *entries(areas["other_names"][name])) if name in areas["other_names"] else (name,):
            loaded.by_name.setdefault(name_key(known_as), []).append(municipality)
    for postcode, name, latitude, longitude, number in _rows("localities"):
        locality = Locality(postcode, name, (float(latitude), float(longitude)), numbered.get(number))
        loaded.localities.setdefault(name_key(name), []).append(locality)
        loaded.by_postcode.setdefault(postcode, []).append(locality)
    return loaded


@cache
def served_by(postcode: str) -> frozenset[Municipality]:
    """The municipalities known to use the postcode."""
    return frozenset(filter(None, (locality.municipality for locality in tables().by_postcode.get(postcode, ()))))


@cache
def around(postcode: str) -> list[Locality]:
    """The postcode's localities or, for one that the table lacks, those of the postcodes that begin alike."""
    return tables().by_postcode.get(postcode) or _by_start().get(postcode[:3]) or _by_start().get(postcode[:2], [])


def is_city(municipality: Municipality) -> bool:
    """Whether it is a district by itself, with postcodes of its own."""
    return municipality.district in vocabulary("areas", __package__)["cities"]


@cache
def _by_start() -> dict[str, list[Locality]]:
    starts: dict[str, list[Locality]] = defaultdict(list)
    for postcode, localities in tables().by_postcode.items():
        starts[postcode[:3]] += localities
        starts[postcode[:2]] += localities
    return starts


def _rows(name: str) -> Iterator[list[str]]:
    lines = files(__package__).joinpath("data", f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return (line.split("\t") for line in lines[1:])
