"""Suggests names of areas for `-a where=`, from a text that is unfinished or mistyped.

A suggestion is a pair: a name to enter, and a hint that names the larger area around it. A key is a name's `name_key`:
in lower case, without diacritics and punctuation.
"""

from difflib import get_close_matches
from functools import cache

from .quarters import quarters_of
from .tables import CITY, LONGEST_TOWN, TOWN, Municipality, name_key, tables, without_landmark

WELL_KNOWN = 10_000  # inhabitants, from which a town goes by a part of its name
REGION_WEIGHT, DISTRICT_WEIGHT, QUARTER_WEIGHT = 30_000, 4000, 1500  # each ranks like a town of this population


def suggest_areas(typed: str, count: int = 8) -> list[tuple[str, str]]:
    """Returns names of areas that resemble the text, each with a hint of where it lies. Larger places come first."""
    key, offers = name_key(typed[:LONGEST_TOWN]), _suggestions_by_key()
    if not key:
        return []
    names = [name for name in offers if name.startswith(key)] + [name for name in offers if f" {key}" in name]
    names.sort(key=lambda name: name != key)
    names = names or get_close_matches(key, offers, count, cutoff=0.75)
    return list(dict.fromkeys(offer for name in names for offer in offers[name]))[:count]


def label_of(town: Municipality) -> str:
    """Returns a name that `where` takes for this municipality alone, with its district or postcode if needed."""
    key = name_key(town.name)
    namesakes = [one for one in tables().by_name[key] if one is not town]
    code = min((one.postcode for one in tables().by_municipality[town]), default=None)
    if code and any(one.district == town.district for one in namesakes):
        return f"{town.name} ({code[:3]} {code[3:]})"
    is_also_a_quarter = any(one.municipality not in (None, town) for one in tables().localities.get(key, ()))
    is_also_a_region = f"Kraj {town.name}" in tables().regions.values()
    is_plain = not (namesakes or larger_namesakes(key)) and (
        town.population >= TOWN or not (is_also_a_quarter or is_also_a_region)
    )
    return town.name if is_plain else f"{town.name} (okres {town.district})"


def larger_namesakes(key: str) -> list[Municipality]:
    """Returns the well-known towns whose names people shorten to `key`, such as Rožnov pod Radhoštěm for `roznov`.

    It returns none if `key` is the full name of a municipality larger than a village.
    """
    is_a_village = all(one.population < TOWN for one in tables().by_name.get(key, ()))
    return _towns_by_short_name().get(key, []) if is_a_village else []


@cache
def _towns_by_short_name() -> dict[str, list[Municipality]]:
    """Returns the well-known towns, largest first, by each key that people may shorten their names to."""
    found: dict[str, list[Municipality]] = {}
    well_known = (town for town in tables().municipalities if town.population >= WELL_KNOWN)
    for town in sorted(well_known, key=lambda town: -town.population):
        key = name_key(town.name)
        for short in {without_landmark(key), key.split()[0], key.split()[-1]} - {key}:
            found.setdefault(short, []).append(town)
    return found


@cache
def _suggestions_by_key() -> dict[str, list[tuple[str, str]]]:
    """Returns the suggestions for all municipalities, districts, regions and cities' quarters, the largest first.

    They are grouped by the key of the area's name, without the district or postcode that `label_of` may add.
    """
    found = [(one.population, one.name, label_of(one), f"okres {one.district}") for one in tables().municipalities]
    for district, region in tables().regions.items():
        found.append((DISTRICT_WEIGHT, f"okres {district}", f"okres {district}", region))
        found.append((REGION_WEIGHT, region, region, ""))
    for town in (one for one in tables().municipalities if one.population >= CITY):
        for quarter in quarters_of(town).values():
            found.append((QUARTER_WEIGHT, quarter.label, quarter.label, town.name))
    offers: dict[str, list[tuple[str, str]]] = {}
    for _, name, label, hint in sorted(found, key=lambda offer: (-offer[0], offer[2])):
        offers.setdefault(name_key(name), []).append((label, hint))
    return offers
