"""Parses `-a where=`, which names areas, each perhaps with a radius or a larger area, and suggests names for it.

A suggestion is a pair: a name to enter, and a hint that names the larger area around it. A key is a name in lower case,
without diacritics and punctuation.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache

from ...errors import FirmyError
from ...messages import Message
from ...text import squeeze
from ...vocabulary import entries
from .areas import COUNTRY, Area, label_of, meanings_of, quarters_of
from .tables import (
    AREAS,
    CITY,
    LONGEST_TOWN,
    REGION_BY_DISTRICT,
    all_municipalities,
    municipalities_named,
    name_key,
    without_landmark,
)

MAX_QUERY_LENGTH = 1000
MAX_RADIUS_KM = 500
REGION_WEIGHT, DISTRICT_WEIGHT, QUARTER_WEIGHT = 30_000, 4000, 1500  # each is suggested like a town of this population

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


def suggest_areas(typed: str, count: int = 8) -> list[tuple[str, str]]:
    """Returns names of areas that resemble the text, each with a hint of where it lies. Larger places come first."""
    if not (key := name_key(typed[:LONGEST_TOWN])):
        return []
    offers = _suggestions_by_key()
    names = [name for name in offers if name.startswith(key)] + [name for name in offers if f" {key}" in name]
    names.sort(key=lambda name: name != key)
    names = names or get_close_matches(key, offers, count, cutoff=0.75)
    return list(dict.fromkeys(offer for name in names for offer in offers[name]))[:count]


def _areas_in(piece: str) -> list[Area]:
    """Returns the areas in one semicolon-separated piece of the text. Raises for an unknown or ambiguous one.

    A name of a larger area only narrows the name before it: `Brno, Olomouc` is two areas, and `Brno, Jihomoravský kraj`
    is one.
    """
    named: list[tuple[str, list[Area]]] = []
    for text in _split_names(piece):
        meanings = _meanings(text)
        larger = {area.name for area in meanings}
        if named and (inside := [area for area in named[-1][1] if larger.intersection([*area.lies_in, COUNTRY])]):
            named[-1] = named[-1][0], inside
        else:
            named.append((text, meanings))
    return [_only_meaning(text, meanings) for text, meanings in named]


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
        return [_circle_around(_only_meaning(radius[1], _meanings(radius[1])), radius[2] or radius[3])]
    if name_key(text) in map(name_key, entries(AREAS["lands"])):
        raise FirmyError(Message("search.several_regions", text=text))
    return meanings_of(text)


def _circle_around(area: Area, number: str) -> Area:
    """Returns the circle around the area's centre, whose radius in kilometres is the typed text `number`.

    Raises for a bad radius, or for an area with no centre, such as a region.
    """
    kilometres = float(number.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", number) else 0
    if not 0 < kilometres <= MAX_RADIUS_KM:
        raise FirmyError(Message("search.bad_radius", limit=MAX_RADIUS_KM, number=number))
    if area.centre is None:
        raise FirmyError(Message("search.no_centre", name=area.name))
    return Area(f"{area.name}+{kilometres:g}km", area.centre, area.lies_in, radius_km=kilometres)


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
    nearest = suggest_areas(next((town for town in towns if municipalities_named(town)), text), 5)
    if (seat := _COUNTRYSIDE.sub("", key)) != key:
        districts = suggest_areas(f"okres {seat}", 1)
        nearest = [one for one in districts if name_key(one[0]).startswith(f"okres {seat[:4]}")] + nearest
    code = "search.mistyped_place" if nearest else "search.unknown_place"
    return Message(code, text=text, nearest=[name for name, _ in nearest])


@cache
def _suggestions_by_key() -> dict[str, list[tuple[str, str]]]:
    """Returns the suggestions for all municipalities, districts, regions and cities' quarters, the largest first.

    They are grouped by the key of the area's name, without the district or postcode that `label_of` may add.
    """
    found = []
    for town in all_municipalities():
        found.append((town.population, town.name, label_of(town), f"okres {town.district}"))
        if town.population >= CITY:
            found += [(QUARTER_WEIGHT, part.name, part.name, town.name) for part in quarters_of(town).values()]
    for district, region in REGION_BY_DISTRICT.items():
        found += [
            (DISTRICT_WEIGHT, f"okres {district}", f"okres {district}", region),
            (REGION_WEIGHT, region, region, ""),
        ]
    offers = defaultdict(list)
    for _, name, label, hint in sorted(found, key=lambda offer: (-offer[0], offer[2])):
        offers[name_key(name)].append((label, hint))
    return offers
