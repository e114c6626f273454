"""Parses `-a where=`: one area or several, each perhaps with a radius or with the larger area that it lies in."""

import re
from collections.abc import Iterator

from ....errors import FirmyError
from ....messages import Message
from ....text import squeeze
from ....vocabulary import entries, vocabulary
from .areas import COUNTRY, Area, meanings_of, within_radius
from .suggestions import suggest_areas
from .tables import name_key, tables, without_landmark

MAX_QUERY_LENGTH = 1000

_RADIUS = re.compile(r"(.+?)\s*(?:\+\s*(\d[\d.,]*)\s*(?:km)?|\s(\d[\d.,]*)\s*km)", re.IGNORECASE)
_COMMA = re.compile(r",(?!\s*okr|\d{1,2}\s*km)", re.IGNORECASE)
_CONJUNCTION = re.compile(r"\s(?:a|nebo|and|or)\s", re.IGNORECASE)
_SURROUNDINGS = re.compile(r"\b(?:okoli|km)\b")
_COUNTRYSIDE = re.compile(r"e?[sc]ko$")  # the ending of the land around a town, as in Zlínsko and Olomoucko


def areas_of(where: str) -> list[Area]:
    """Returns the areas that the text names. Raises, with suggestions, for one that is unknown or ambiguous."""
    if len(where) > MAX_QUERY_LENGTH:
        raise FirmyError(Message("search.place_too_long", limit=MAX_QUERY_LENGTH))
    found = [area for piece in where.split(";") for area in _areas_in(piece)]
    if not found:
        raise FirmyError(Message("search.no_place", where=where))
    return found


def _areas_in(piece: str) -> list[Area]:
    """Returns the areas in one semicolon-separated piece of the text. Raises for an unknown or ambiguous one.

    A name of a larger area only narrows the name before it: `Brno, Olomouc` is two areas, and `Brno, Jihomoravský kraj`
    is one.
    """
    named: list[tuple[str, list[Area]]] = []
    for text in _split_names(piece):
        meanings = _meanings(text)
        larger = {one.name for one in meanings}
        if named and (inside := [one for one in named[-1][1] if larger.intersection([*one.lies_in, COUNTRY])]):
            named[-1] = named[-1][0], inside
        else:
            named.append((text, meanings))
    return [_only_meaning(*one) for one in named]


def _split_names(piece: str) -> Iterator[str]:
    """Yields the names in a text, split at the commas and conjunctions that are not part of one area's name."""
    # A comma may also stand between a town and its quarter or its district.
    for text in [piece] if "," not in piece or len(meanings_of(piece)) == 1 else _COMMA.split(piece):
        several = _CONJUNCTION.split(text)
        is_several = len(several) > 1 and not meanings_of(text) and all(map(_meanings, several))
        yield from filter(name_key, map(squeeze, several if is_several else [text]))


def _meanings(text: str) -> list[Area]:
    """Returns the areas that one name may mean, with its radius if it has one, as in `Brno+20km`."""
    if radius := _RADIUS.fullmatch(text.strip()):
        return [within_radius(_only_meaning(radius[1], _meanings(radius[1])), radius[2] or radius[3])]
    if name_key(text) in map(name_key, entries(vocabulary("areas", __package__)["lands"])):
        raise FirmyError(Message("search.several_regions", text=text))
    return meanings_of(text)


def _only_meaning(text: str, meanings: list[Area]) -> Area:
    """Returns the one area in `meanings`, which the typed `text` may mean. Raises if there are several or none."""
    if len(meanings) > 1:
        raise FirmyError(Message("search.ambiguous_place", text=text, nearest=[area.name for area in meanings]))
    if not meanings:
        raise FirmyError(_unknown_place_message(text))
    return meanings[0]


def _unknown_place_message(text: str) -> Message:
    """Returns the error for an unknown area, with the names that the user may have meant."""
    key = name_key(text)
    if _SURROUNDINGS.search(key):
        return Message("search.surroundings", text=text)
    # For an unknown quarter, its town is a better suggestion than a place with a similar name.
    towns = [name_key(re.split(r"-|\s\d", text)[0]), without_landmark(key)]
    nearest = suggest_areas(next((town for town in towns if town in tables().by_name), text), 5)
    if (seat := _COUNTRYSIDE.sub("", key)) != key:
        districts = suggest_areas(f"okres {seat}", 1)
        nearest = [one for one in districts if name_key(one[0]).startswith(f"okres {seat[:4]}")] + nearest
    code = "search.mistyped_place" if nearest else "search.unknown_place"
    return Message(code, text=text, nearest=[name for name, _ in nearest])
