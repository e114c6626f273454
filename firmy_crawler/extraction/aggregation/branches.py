"""Gives each of the operator's premises the contacts and hours that stand with its address."""

from ...record import Branch
from ..scoring.options import Option

_LINES_BELOW = 10


def branches_of(chosen: dict[str, list[Option]], options: list[Option]) -> list[Branch]:
    places = [*chosen.get("company_address", ()), *chosen.get("addresses", ())]
    if len(places) < 2:
        return []
    branches = {place: Branch(address=str(place.value)) for place in places}
    at = {(found.document, found.line): branches[place] for place in places for found in place.mentions}
    for option in options:
        for found in option.mentions if option.chosen else ():
            lines = range(found.line, max(-1, found.line - _LINES_BELOW), -1)
            if branch := next(filter(None, (at.get((found.document, line)) for line in lines)), None):
                if option.field == "opening_hours":
                    branch.opening_hours = option.value
                elif option.field in ("phones", "emails") and option.value not in getattr(branch, option.field):
                    getattr(branch, option.field).append(option.value)
    return list(branches.values())
