"""Looks up Czech municipalities and localities in the shipped tables, and splits an address's town into their names.

A locality is a village, a hamlet or a quarter, and belongs to a municipality. A key is a name as `name_key` gives it.
A landmark is the end of a name that tells namesakes apart, such as `u Prahy`.

A line of a table is parsed only when it is looked up, since most commands need a few hundred of the 22,000.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from ...text import fold, fold_words
from ...vocabulary import entries, vocabulary

Point = tuple[float, float]  # latitude and longitude

KM_PER_DEGREE = 111.2
TOWN = 3000  # inhabitants, from which a bare name means the municipality and not some hamlet of that name
CITY = 80_000  # inhabitants, from which a town's quarters are in common use
LONGEST_TOWN = 120  # characters
CACHED_LOOKUPS = 50_000

AREAS = vocabulary("areas", __package__)
REGION_BY_DISTRICT = {name: region for region, listed in AREAS["districts"].items() for name in entries(listed)}

_BETWEEN_NAMES = re.compile(r"[,;()|]|\s-|-\s|\d+|\s[ivx]{1,4}\.?(?=\s*(?:$|[-,]))")
_DISTRICT = re.compile(r"\b(?:okres|okr|district)\b[.:]? ?([^,;()]+)")
# Districts whose names begin with a city that they do not hold.
_AROUND_A_CITY = re.compile(r"\b(praha[ -]+(?:vychod|zapad)|brno[ -]+venkov|plzen[ -]+(?:jih|sever))\b(?!o)")
_LABEL = re.compile(r"^(?:(?:statutarni )?mesto|obec|mestys|posta|cz) (?=.)| (?:cz|cr|ceska republika|czech republic)$")
_LANDMARK = re.compile(r" (?:u|nad|pod|pri|na|ve?|n|p) .*")


class Municipality(NamedTuple):
    """A Czech town or village that governs itself."""

    number: int  # its line in the table
    name: str
    key: str
    district: str
    region: str
    point: Point | None
    population: int

    @property
    def is_city(self) -> bool:
        """Returns whether the municipality is a district by itself, with postcodes of its own."""
        return self.district in AREAS["cities"]


class Locality(NamedTuple):
    """A village or a quarter, under one of its postcodes."""

    postcode: str  # five digits
    name: str
    key: str
    point: Point
    municipality: Municipality | None  # not known for most hamlets


def name_key(name: str) -> str:
    """Returns a name in lower case, without diacritics and punctuation, and with single spaces."""
    return " ".join(fold_words(name).split())


DISTRICT_BY_KEY = {name_key(name): name for name in REGION_BY_DISTRICT}
# The key of a municipality's official name, by the key of each of its other names, such as `prague`.
_OFFICIAL_KEYS = {name_key(one): name_key(name) for name, more in AREAS["other_names"].items() for one in entries(more)}


def distance(one: Point, other: Point) -> float:
    """Returns the distance between two points in kilometres. The country is small enough to be taken as flat."""
    east = (one[1] - other[1]) * math.cos(math.radians((one[0] + other[0]) / 2))
    return math.hypot(one[0] - other[0], east) * KM_PER_DEGREE


@cache
def all_municipalities() -> list[Municipality]:
    """Returns every Czech municipality."""
    return list(map(_parse_municipality, _lines("municipalities")))


@lru_cache(maxsize=CACHED_LOOKUPS)
def municipalities_named(key: str) -> list[Municipality]:
    """Returns the municipalities whose name, or another usual name such as Prague, has this key."""
    lines = _lines_by_key("municipalities")
    return list(map(_parse_municipality, lines.get(key, []) + lines.get(_OFFICIAL_KEYS.get(key, ""), [])))


@lru_cache(maxsize=CACHED_LOOKUPS)
def localities_named(key: str) -> list[Locality]:
    """Returns the localities whose name has this key."""
    return list(map(_parse_locality, _lines_by_key("localities").get(key, ())))


@cache
def localities_by_postcode_start(start: str) -> list[Locality]:
    """Returns the localities whose postcodes start with these digits. An empty `start` gives all localities."""
    lines = _lines("localities")  # the file is sorted by postcode, so a binary search works
    first, end = (bisect(lines, start, key=lambda line: line[: len(start)]) for bisect in (bisect_left, bisect_right))
    return list(map(_parse_locality, lines[first:end]))


def localities_at(postcode: str) -> list[Locality]:
    """Returns the localities with this postcode of five digits, or none for an empty postcode."""
    return localities_by_postcode_start(postcode) if postcode else []


def localities_of(municipality: Municipality) -> list[Locality]:
    """Returns the localities that are known to belong to the municipality."""
    return list(map(_parse_locality, _locality_lines_by_municipality().get(str(municipality.number), ())))


@cache
def served_by(postcode: str) -> frozenset[Municipality]:
    """Returns the municipalities that are known to use the postcode."""
    return frozenset(filter(None, (locality.municipality for locality in localities_at(postcode))))


def split_town(text: str) -> tuple[tuple[str, ...], str | None]:
    """Splits a town such as `Praha 5 - Smíchov` or `Lhota, okres Zlín` into its names' keys, and its district."""
    folded, district = fold(text[:LONGEST_TOWN]), None
    for pattern in (_DISTRICT, _AROUND_A_CITY):
        if (match := pattern.search(folded)) and (named := DISTRICT_BY_KEY.get(name_key(match[1]))):
            folded, district = folded.replace(match[0], ","), named
    whole = name_key(folded)
    pieces = [whole] if municipalities_named(whole) else _BETWEEN_NAMES.split(folded)
    return tuple(key for piece in pieces for key in _town_and_quarter_keys(piece)), district


def spelt_alike(municipalities: Iterable[Municipality], text: str) -> list[Municipality]:
    """Returns the municipalities whose names the text spells with their diacritics, or all if it spells none."""
    found = list(municipalities)
    return [town for town in found if not town.name.isascii() and town.name.lower() in text.lower()] or found


def without_landmark(key: str) -> str:
    """Returns a name's key without the part that tells namesakes apart: `ricany` for `ricany u prahy`."""
    return _LANDMARK.sub("", key)


def shortens(key: str, municipality: Municipality) -> bool:
    """Returns whether a key such as `roznov` or `roznov p r` may be short for the municipality's name."""
    short, full = key.split(), municipality.key.split()
    return len(short) <= len(full) and all(map(str.startswith, full, short)) and not set(short).isdisjoint(full)


def abbreviated_by(key: str, among: Iterable[Municipality]) -> list[Municipality]:
    """Returns the municipalities in `among` whose names the key abbreviates word for word, as `c budejovice` does."""
    alike = (town for town in among if town.key[0] == key[:1] and town.key.count(" ") == key.count(" "))
    return [town for town in alike if shortens(key, town)]


def _town_and_quarter_keys(piece: str) -> list[str]:
    """Splits a text such as `Brno-Židenice` or `Praha Smíchov` into the key of its town and those of its quarters.

    A hyphen inside a municipality's name does not split it: `Frýdek-Místek-Lískovec` gives two keys.
    """
    parts = [key for key in map(name_key, piece.split("-")) if key]
    if not parts:
        return []
    if not (municipalities_named(" ".join(parts)) or municipalities_named(parts[0])):
        parts[0] = _LABEL.sub("", parts[0])
    for count in range(len(parts), 0, -1):
        if municipalities_named(name := " ".join(parts[:count])):
            return [name, *parts[count:]]
    # A space splits only before a known quarter or after a large city's name: "Praha Smíchov", but not "Hradec Kr".
    first = parts[0].split()
    for count in range(len(first) - 1, 0, -1):
        name, rest = " ".join(first[:count]), " ".join(first[count:])
        for town in municipalities_named(name):
            is_known = any(locality.municipality == town for locality in localities_named(rest))
            if is_known or (town.population > CITY and not _LANDMARK.match(f" {rest}")):
                return [name, rest, *parts[1:]]
    return parts


@cache
def _lines(table: str) -> list[str]:
    """Returns the lines of the file `data/TABLE.tsv`, without its header."""
    return files(__package__).joinpath("data", f"{table}.tsv").read_text(encoding="utf-8").splitlines()[1:]


@cache
def _lines_by_key(table: str) -> dict[str, list[str]]:
    """Returns the lines of the table "municipalities" or "localities", by the key of the name that each holds."""
    # Folding all the names at once is several times faster than calling `name_key` on each.
    folded = fold_words("\n".join([line.split("\t", 2)[1] for line in _lines(table)]))
    found = defaultdict(list)
    for name, line in zip(folded.split("\n"), _lines(table), strict=True):
        found[" ".join(name.split())].append(line)
    return found


@cache
def _locality_lines_by_municipality() -> dict[str, list[str]]:
    """Returns the lines of the table of localities, by the number of the municipality that each belongs to."""
    found = defaultdict(list)
    for line in _lines("localities"):
        found[line.rpartition("\t")[2]].append(line)
    return found


@cache
def _parse_municipality(line: str) -> Municipality:
    """Parses one line of the table of municipalities."""
    number, name, district, latitude, longitude, population = line.split("\t")
    point = (float(latitude), float(longitude)) if latitude else None
    region = REGION_BY_DISTRICT[district]
    return Municipality(int(number), name, name_key(name), district, region, point, int(population))


@cache
def _parse_locality(line: str) -> Locality:
    """Parses one line of the table of localities."""
    postcode, name, latitude, longitude, number = line.split("\t")
    municipality = _parse_municipality(_lines("municipalities")[int(number) - 1]) if number else None
    return Locality(postcode, name, name_key(name), (float(latitude), float(longitude)), municipality)
