"""Finds the names of municipalities in a town as people write it: `Praha 5 - Smíchov`, `Ústí n. L.`"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ....text import fold
from .tables import Municipality, name_key, tables

LONGEST_TOWN = 120

_BETWEEN_NAMES = re.compile(r"[,;()|]|\s-|-\s|\d+|\s[ivx]{1,4}\.?(?=\s*(?:$|[-,]))")
_DISTRICT = re.compile(r"\b(?:okres|okr|district)\b[.:]? ?([^,;()]+)")
# Districts whose names begin with a city that they do not hold.
_AROUND_A_CITY = re.compile(r"\b(?:praha[ -]+(?:vychod|zapad)|brno[ -]+venkov|plzen[ -]+(?:jih|sever))\b(?!o)")
_LABEL = re.compile(r"^(?:(?:statutarni )?mesto|obec|mestys|posta|cz) (?=.)| (?:cz|cr|ceska republika|czech republic)$")
_LANDMARK = re.compile(r" (?:u|nad|pod|pri|na|ve?|n|p) .*")  # added to tell namesakes apart: Říčany u Prahy


@dataclass(frozen=True, slots=True)
class WrittenTown:
    names: tuple[str, ...]  # keys, in the order of the text
    district: str | None  # where the text names one


def read_town(text: str) -> WrittenTown:
    folded, district = fold(text[:LONGEST_TOWN]), None
    for pattern, group in ((_DISTRICT, 1), (_AROUND_A_CITY, 0)):
        if (match := pattern.search(folded)) and (named := tables().districts.get(name_key(match[group]))):
            folded, district = folded.replace(match[0], ","), named
    whole = name_key(folded)
    pieces = [whole] if whole in tables().by_name else _BETWEEN_NAMES.split(folded)
    return WrittenTown(tuple(name for piece in pieces for name in _names_in(piece)), district)


def spelt_alike(municipalities: Iterable[Municipality], text: str) -> list[Municipality]:
    """Of names that differ only in diacritics, the ones that the text spells out."""
    found = list(municipalities)
    spelt = [one for one in found if not one.name.isascii() and one.name.lower() in text.lower()]
    return spelt or found


def without_landmark(name: str) -> str:
    return _LANDMARK.sub("", name)


def shortens(name: str, municipality: Municipality) -> bool:
    """Whether `roznov`, `roznov p r` or `c budejovice` may stand for the municipality."""
    short, full = name.split(), name_key(municipality.name).split()
    return len(short) <= len(full) and all(map(str.startswith, full, short)) and not set(short).isdisjoint(full)


def _names_in(piece: str) -> list[str]:
    """A hyphen may join a city with its quarter, or belong to a name: `Frýdek-Místek-Lískovec`."""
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
    towns = tables().by_name[town]
    is_known = any(locality.municipality in towns for locality in tables().localities.get(name, ()))
    return is_known or (max(one.population for one in towns) > 80_000 and not _LANDMARK.match(f" {name}"))
