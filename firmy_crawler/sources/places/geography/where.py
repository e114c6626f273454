"""Reads `where`: one area or several, each perhaps with a radius or with what it lies in."""

import re
from collections.abc import Iterator

from ....errors import FirmyError
from ....messages import Message
from ....text import squeeze
from ....vocabulary import entries, vocabulary
from .areas import COUNTRY, Area, around, meanings_of
from .suggestions import suggest_areas
from .tables import name_key, tables, without_landmark

LONGEST_QUERY = 1000

_RADIUS = re.compile(r"(.+?)\s*(?:\+\s*(\d[\d.,]*)\s*(?:km)?|\s(\d[\d.,]*)\s*km)", re.IGNORECASE)
_COMMA = re.compile(r",(?!\s*okr|\d{1,2}\s*km)", re.IGNORECASE)
_CONJUNCTION = re.compile(r"\s(?:a|nebo|and|or)\s", re.IGNORECASE)
_SURROUNDINGS = re.compile(r"\b(?:okoli|km)\b")
_COUNTRYSIDE = re.compile(r"e?[sc]ko$")  # Zlínsko, Olomoucko


def areas_of(where: str) -> list[Area]:
    if len(where) > LONGEST_QUERY:
        raise FirmyError(Message("search.place_too_long", limit=LONGEST_QUERY))
    found = [area for piece in where.split(";") for area in _areas_in(piece)]
    if not found:
        raise FirmyError(Message("search.no_place", where=where))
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
        raise FirmyError(Message("search.several_regions", text=text))
    return meanings_of(text)


def _only(text: str, meanings: list[Area]) -> Area:
    if len(meanings) > 1:
        raise FirmyError(Message("search.ambiguous_place", text=text, nearest=[area.name for area in meanings]))
    if not meanings:
        raise FirmyError(_unknown_place(text))
    return meanings[0]


def _unknown_place(text: str) -> Message:
    key = name_key(text)
    if _SURROUNDINGS.search(key):
        return Message("search.surroundings", text=text)
    # A part that is not known is better served by its town than by a namesake.
    towns = [name_key(re.split(r"-|\s\d", text)[0]), without_landmark(key)]
    nearest = suggest_areas(next((town for town in towns if town in tables().by_name), text), 5)
    if (seat := _COUNTRYSIDE.sub("", key)) != key:
        nearest = [
            *(one for one in suggest_areas(f"okres {seat}", 1) if name_key(one[0]).startswith(f"okres {seat[:4]}")),
            *nearest,
        ]
    code = "search.mistyped_place" if nearest else "search.unknown_place"
    return Message(code, text=text, nearest=[name for name, _ in nearest])
