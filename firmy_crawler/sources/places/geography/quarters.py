"""The parts of a town. Their borders are not known, so a place belongs to the part that it names, or to the nearest."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from ....vocabulary import entries, vocabulary
from .homes import czech_postcode, nearest_locality
from .tables import Locality, Municipality, Point, name_key, tables

POSTAL_DISTRICTS = 10  # Praha 1 to Praha 10, which the second digit of a postcode gives


@dataclass(frozen=True, slots=True, eq=False)
class Quarter:
    town: Municipality
    name: str  # as shown: Židenice, or 5
    localities: frozenset[Locality]

    @property
    def label(self) -> str:
        return f"{self.town.name}{' ' if self.name.isdigit() else '-'}{self.name}"

    def holds(self, locality: str | None, postcode: str | None, point: Point | None) -> bool:
        """For a place that is known to lie in the town."""
        named = _named(self.town, locality or "")
        alike = [quarter for quarter in named if quarter.name.isdigit() == self.name.isdigit()]
        if self in alike or (alike and not self._spans_others(alike)):
            return self in alike
        code = czech_postcode(postcode)
        if self.town.name == "Praha" and code[:1] == "1" and self.name.isdigit() and int(self.name) <= POSTAL_DISTRICTS:
            return (int(code[1]) or POSTAL_DISTRICTS) == int(self.name)
        possible = _localities(self.town)
        for narrower in (*(quarter.localities for quarter in named), tables().by_postcode.get(code, ())):
            possible = possible.intersection(narrower) or possible
        names = {_part_name(self.town, one) for one in possible}
        if point and len(names) > 1 and (nearest := nearest_locality(point, _centres(self.town, frozenset(names)))):
            possible = frozenset(
                one for one in possible if _part_name(self.town, one) == _part_name(self.town, nearest)
            )
        return bool(possible) and (
            possible <= self.localities or (bool(point) and not possible.isdisjoint(self.localities))
        )

    def _spans_others(self, others: list["Quarter"]) -> bool:
        """Praha 13 lies within the postal district Praha 5."""
        return self.name.isdigit() and (int(self.name) > POSTAL_DISTRICTS) != (int(others[0].name) > POSTAL_DISTRICTS)


@cache
def quarters_of(town: Municipality) -> dict[str, Quarter]:
    """By the key of the name or the number that follows the town's."""
    parts: dict[str, set[Locality]] = {}
    numbered: dict[str, set[Locality]] = {}
    for locality in _localities(town):
        parts.setdefault(_part_name(town, locality), set()).add(locality)
        if town.name == "Praha" and locality.postcode[0] == "1":
            numbered.setdefault(str(int(locality.postcode[1]) or POSTAL_DISTRICTS), set()).add(locality)
        elif number := re.match(rf"{re.escape(town.name)} (\d{{1,2}})\b", locality.name):
            numbered.setdefault(number[1], set()).add(locality)
    for label, listed in vocabulary("areas", __package__)["quarters"].get(town.name, {}).items():
        numbered[label] = {locality for name in entries(listed) for locality in parts.get(name, ())}
    return {name_key(name): Quarter(town, name, frozenset(held)) for name, held in (parts | numbered).items() if name}


@lru_cache(maxsize=10_000)
def _named(town: Municipality, text: str) -> list[Quarter]:
    """The quarters in `Praha 5 - Smíchov`."""
    key, quarters = name_key(text), quarters_of(town)
    numbers = [quarters[number] for number in re.findall(r"(?<!\d)\d{1,2}(?!\d)", key) if number in quarters]
    names = [name for name in quarters if not name.isdigit() and f" {name} " in f" {key} "]
    return numbers + [quarters[name] for name in sorted(names, key=len)[-1:]]


@cache
def _localities(town: Municipality) -> frozenset[Locality]:
    return frozenset(one for listed in tables().by_postcode.values() for one in listed if one.municipality is town)


@cache
def _part_name(town: Municipality, locality: Locality) -> str:
    name = re.sub(rf"^{re.escape(town.name)}(?: \d+| [IVX]+\b)?(?: ?[-(,] ?|$)", "", locality.name)
    return name.removesuffix(f"-{town.name}").partition(" (")[0].strip(" )")


@cache
def _centres(town: Municipality, names: frozenset[str]) -> list[Locality]:
    """A locality under its bare name has its own coordinates. One after the town's name may have its postcode's."""
    centres = {
        _part_name(town, one): one for one in sorted(_localities(town), key=lambda one: (-len(one.name), one.postcode))
    }
    return [centre for name, centre in centres.items() if name in names]
