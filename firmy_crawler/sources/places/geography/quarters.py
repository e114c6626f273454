"""The quarters of a town. Their borders are not known, so a place is in the quarter that it names, or the nearest.

A locality is a row of the table of postcodes: a named part of a municipality, under one postcode.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from ....vocabulary import entries, vocabulary
from .homes import czech_postcode, nearest_locality
from .tables import Locality, Municipality, Point, name_key, tables

POSTAL_DISTRICTS = 10  # Praha 1 to Praha 10, which the second digit of a postcode gives


@dataclass(frozen=True, slots=True, eq=False)
class Quarter:
    """A named or numbered part of a town."""

    town: Municipality
    name: str  # as shown: Židenice, or 5
    localities: frozenset[Locality]

    @property
    def label(self) -> str:
        """Returns the quarter's full name, such as `Brno-Židenice` or `Praha 5`."""
        return f"{self.town.name}{' ' if self.name.isdigit() else '-'}{self.name}"

    def holds(self, locality: str | None, postcode: str | None, point: Point | None) -> bool:
        """Returns whether a place in the town lies in this quarter, by its address or else its coordinates.

        `locality` is the town as the address writes it, such as `Praha 5 - Smíchov`.
        """
        named = _quarters_named(self.town, locality or "")
        same_kind = [quarter for quarter in named if quarter.name.isdigit() == self.name.isdigit()]
        if self in same_kind or (same_kind and not self._may_overlap(same_kind)):
            return self in same_kind
        code = czech_postcode(postcode)
        if self.town.name == "Praha" and code[:1] == "1" and self.name.isdigit() and int(self.name) <= POSTAL_DISTRICTS:
            return (int(code[1]) or POSTAL_DISTRICTS) == int(self.name)
        # Narrow the town's localities down by the named quarters, then by the postcode, and last by the point.
        possible = frozenset(tables().by_municipality[self.town])
        for narrower in (*(quarter.localities for quarter in named), tables().by_postcode.get(code, ())):
            possible = possible.intersection(narrower) or possible
        names = {_part_name(self.town, one) for one in possible}
        if (
            point
            and len(names) > 1
            and (nearest := nearest_locality(point, _centre_localities(self.town, frozenset(names))))
        ):
            name = _part_name(self.town, nearest)
            possible = frozenset(one for one in possible if _part_name(self.town, one) == name)
        return not possible.isdisjoint(self.localities) and (bool(point) or possible <= self.localities)

    def _may_overlap(self, others: list["Quarter"]) -> bool:
        """Returns whether this quarter and the first of `others` are numbered in different systems, and so may overlap.

        The numbers up to 10 are postal districts and the higher ones are not, so Praha 13 lies within Praha 5.
        """
        return self.name.isdigit() and (int(self.name) > POSTAL_DISTRICTS) != (int(others[0].name) > POSTAL_DISTRICTS)


@cache
def quarters_of(town: Municipality) -> dict[str, Quarter]:
    """Returns the town's quarters, each under the `name_key` of its own name or number, such as `smichov` or `5`."""
    parts: dict[str, set[Locality]] = {}
    numbered: dict[str, set[Locality]] = {}
    for locality in tables().by_municipality[town]:
        parts.setdefault(_part_name(town, locality), set()).add(locality)
        if town.name == "Praha" and locality.postcode[0] == "1":
            numbered.setdefault(str(int(locality.postcode[1]) or POSTAL_DISTRICTS), set()).add(locality)
        elif number := re.match(rf"{re.escape(town.name)} (\d{{1,2}})\b", locality.name):
            numbered.setdefault(number[1], set()).add(locality)
    for label, listed in vocabulary("areas", __package__)["quarters"].get(town.name, {}).items():
        numbered[label] = {locality for name in entries(listed) for locality in parts.get(name, ())}
    return {name_key(name): Quarter(town, name, frozenset(held)) for name, held in (parts | numbered).items() if name}


@lru_cache(maxsize=10_000)
def _quarters_named(town: Municipality, text: str) -> list[Quarter]:
    """Returns the town's quarters that a text names, such as both 5 and Smíchov in `Praha 5 - Smíchov`."""
    key, quarters = name_key(text), quarters_of(town)
    numbers = [quarters[number] for number in re.findall(r"(?<!\d)\d{1,2}(?!\d)", key) if number in quarters]
    names = [name for name in quarters if not name.isdigit() and f" {name} " in f" {key} "]
    return numbers + [quarters[name] for name in sorted(names, key=len)[-1:]]


@cache
def _part_name(town: Municipality, locality: Locality) -> str:
    """Returns a locality's name without its town's: `Smíchov` for `Praha 5-Smíchov`."""
    name = re.sub(rf"^{re.escape(town.name)}(?: \d+| [IVX]+\b)?(?: ?[-(,] ?|$)", "", locality.name)
    return name.removesuffix(f"-{town.name}").partition(" (")[0].strip(" )")


@cache
def _centre_localities(town: Municipality, names: frozenset[str]) -> list[Locality]:
    """Returns one locality to stand for the centre of each of the town's quarters in `names`.

    It is the one with the shortest name, because a locality whose name starts with the town's may have only its
    postcode's coordinates.
    """
    centres = {
        _part_name(town, one): one
        for one in sorted(tables().by_municipality[town], key=lambda one: (-len(one.name), one.postcode))
    }
    return [centre for name, centre in centres.items() if name in names]
