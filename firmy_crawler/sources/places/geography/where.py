"""Reads `where`: one area or several, each perhaps with a radius or with what it lies in."""

import re
from collections.abc import Iterator

from ....errors import FirmyError
from ....text import squeeze
from ....vocabulary import entries, vocabulary
from .areas import COUNTRY, Area, around, meanings_of
from .names import without_landmark
from .suggestions import suggest_areas
from .tables import name_key, tables

LONGEST_QUERY = 1000

_RADIUS = re.compile(r"(.+?)\s*(?:\+\s*(\d[\d.,]*)\s*(?:km)?|\s(\d[\d.,]*)\s*km)", re.IGNORECASE)
_COMMA = re.compile(r",(?!\s*okr|\d{1,2}\s*km)", re.IGNORECASE)
_CONJUNCTION = re.compile(r"\s(?:a|nebo|and|or)\s", re.IGNORECASE)
_SURROUNDINGS = re.compile(r"\b(?:okoli|km)\b")
_COUNTRYSIDE = re.compile(r"e?[sc]ko$")  # Zlínsko, Olomoucko


def areas_of(where: str) -> list[Area]:
    if len(where) > LONGEST_QUERY:
        raise FirmyError(f"where= takes at most {LONGEST_QUERY} characters.")
    found = [area for piece in where.split(";") for area in _areas_in(piece)]
    if not found:
        raise FirmyError(f"“{where}” names no place.")
    return found


def _areas_in(piece: str) -> list[Area]:
    """`Brno, Olomouc` are two areas, but `Brno, Jihomoravský kraj, Česko` is one."""
    named: list[tuple[str, list[Area]]] = []
    for text in _names(piece):
        meanings = _meanings(text)
        larger = {one.name for one in meanings}
        if named and (inside := [one for one in named[-1][1] if larger.intersection([*one.lies_in, COUNTRY])]):
            named[-1] = named[-1][0], inside
        else:
            named.append((text, meanings))
    return [_only(*one) for one in named]


def _names(piece: str) -> Iterator[str]:
    # A comma may also stand between a town and its quarter or its district.
    for text in [piece] if "," not in piece or len(meanings_of(piece)) == 1 else _COMMA.split(piece):
        several = _CONJUNCTION.split(text)
        is_several = len(several) > 1 and not meanings_of(text) and all(map(_meanings, several))
        yield from filter(name_key, map(squeeze, several if is_several else [text]))


def _meanings(text: str) -> list[Area]:
    if radius := _RADIUS.fullmatch(text.strip()):
        return [around(_only(radius[1], _meanings(radius[1])), radius[2] or radius[3])]
    if name_key(text) in map(name_key, entries(vocabulary("areas", __package__)["lands"])):
        raise FirmyError(f"“{text}” is made of several regions. Name them, as in Jihočeský kraj; Plzeňský kraj.")
    return meanings_of(text)


def _only(text: str, meanings: list[Area]) -> Area:
    if len(meanings) > 1:
        raise FirmyError(f"“{text}” may mean several places. Choose one: {'; '.join(area.name for area in meanings)}.")
    if not meanings:
        raise FirmyError(
            f"“{text}” is no Czech municipality, part of a town, district, region or postcode.{_help(text)}"
        )
    return meanings[0]


def _help(text: str) -> str:
    key = name_key(text)
    if _SURROUNDINGS.search(key):
        return " For a town's surroundings, give a radius, as in Brno+20km."
    # A part that is not known is better served by its town than by a namesake.
    towns = [name_key(re.split(r"-|\s\d", text)[0]), without_landmark(key)]
    nearest = suggest_areas(next((town for town in towns if town in tables().by_name), text), 5)
    if (seat := _COUNTRYSIDE.sub("", key)) != key:
        nearest = [
            *(one for one in suggest_areas(f"okres {seat}", 1) if name_key(one[0]).startswith(f"okres {seat[:4]}")),
            *nearest,
        ]
    return f" The nearest are: {'; '.join(name for name, _ in nearest)}." if nearest else ""
