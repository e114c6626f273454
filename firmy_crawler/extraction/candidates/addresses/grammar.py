"""Finds Czech postal addresses, with their parts in any of the usual orders.

The search starts from a postcode, or failing that from a house number beside a known town, and reads outwards.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....text import fold
from .parts import (
    HOUSE,
    SEPARATOR,
    TOWN_STARTS,
    Span,
    is_foreign,
    is_town,
    place_before,
    street_after,
    street_before,
    town_after,
)

_POSTCODE = re.compile(
    r"[1-7](?<![0-9+/#=_][0-9])(?<![0-9][.,:-][0-9])[0-9]{2} ?[0-9]{2}"
    r"(?![0-9/%_]|[.,:-][0-9]| [0-9]{3}\b| ?(?:kc|czk|eur|,-|km|m2|kg|ks)\b)"  # no longer number or amount
)
_POSTCODE_LABEL = re.compile(r"(?:\bpsc:? ?|(?<![.a-z])cz ?-? ?)\Z")
_NUMBER_BEFORE_TOWN = re.compile(
    r"[0-9][a-zA-Z]?(?: \([^()\n]{1,45}\))?(?:(?:,\s?|\n|\x1f|\s[-–|·•]\s|\sve?\s| )(?=([A-ZÁ-Ž][^\W\d]+)))"
)
_STREET_LABEL = re.compile(r"(?:ul(?:ice|\.)|adresa|sidlo):?\s$")
_NUMBER_ENDING_LINE = re.compile(r"[0-9][a-z]?(?=\n|$| \()")
_TWO_PARTS = re.compile(r"[^\W\d](?: \d\d?)?(?:,| [-–|·•]) [^\n,:]{3,35} [\d/]{1,9}[a-z]?$")
_GAP = re.compile(rf"(?:{SEPARATOR})*")
# The ends of the separators. Searching backwards is slow, so it is done only after one of these.
_MAY_GO_ON = re.compile(r"(?:[\WČ]|patro|NP|ží|dí|mí|[sS]to|bec|ice|(?:ova|ala|hod|ox|OX) \w{1,3})$")
_GAP_BEFORE = re.compile(rf"(?:{SEPARATOR})*$")
_VILLAGE_NUMBER = re.compile(rf",? (?:{HOUSE})(?![\w:.]*\d| \d)")


class Parts(NamedTuple):
    street: Span | None
    postcode: Span | None
    town: Span | None
    quarter: Span | None = None

    def span(self) -> Span:
        found = list(filter(None, self))
        return min(found)[0], max(end for _, end in found)


def _skip_back(text: str, end: int) -> int:
    left = max(0, end - 60)
    plain = left + len(text[left:end].rstrip(" ,\n\t\x1f"))
    if not _MAY_GO_ON.search(text, max(0, plain - 12), plain):
        return plain
    gap = _GAP_BEFORE.search(text, left, end)
    return gap.start() if gap else end


def _skip(text: str, start: int) -> int:
    gap = _GAP.match(text, start, start + 60)
    return gap.end() if gap else start


def _before_postcode(text: str, folded: str, start: int) -> tuple[Span | None, list[Span]]:
    """The street before a postcode, and any town or quarter between the two."""
    label = _POSTCODE_LABEL.search(folded, max(0, start - 6), start)
    left = _skip_back(text, label.start() if label else start)
    places: list[Span] = []
    while not (street := street_before(text, folded, left)) and len(places) < 2:
        if not (place := place_before(text, folded, left)):
            break
        places.insert(0, place)
        left = _skip_back(text, place[0])
    is_district = street and not places and _is_district(text[slice(*street)])  # Kovářská 14, Kolín 2, 280 02
    if street and is_district and (earlier := street_before(text, folded, _skip_back(text, street[0]))):
        return earlier, [street]
    return street, places


def _town_of(text: str, folded: str, code: Span, has_street: bool, places: list[Span]) -> Span | None:
    """The town after a postcode. What follows on another line may be the start of something else."""
    if not (town := town_after(text, folded, _skip(text, code[1]))):
        return None
    gap = text[code[1] : town[0]]
    if not gap.strip(" ,\x1f"):
        return town
    if is_town(text[slice(*town)]):
        return None if "\n" in gap and has_street and places and is_town(text[slice(*places[0])]) else town
    on_its_own_line = text[code[0] - 1 : code[0]] == "\n" or "\n" not in gap
    return town if has_street and not places and on_its_own_line else None


def _around_postcode(text: str, folded: str, code: Span) -> Parts | None:
    street, places = _before_postcode(text, folded, code[0])
    town = _town_of(text, folded, code, bool(street), places)
    if not (street and "\n" not in text[street[1] : code[0]]):
        # The street may also come last, and a village's name may serve as one.
        end = town[1] if town else code[1]
        later = street_after(text, folded, _skip(text, end))
        if later and not (street and "\n" in text[end : later[0]]):
            return Parts(later, code, town or _joined(places[-1:]))
        if town and not street and (number := _VILLAGE_NUMBER.match(text, end)):
            return Parts((town[0], number.end()), code, town)
    if street and town:
        return Parts(street, code, town, _joined(places))
    if street:
        before = None if places else place_before(text, folded, _skip_back(text, street[0]))
        if before and is_town(text[slice(*before)]):  # Beroun, Kovářská 14, 266 01
            places = [before]
        return Parts(street, code, _joined(places))
    if town and is_town(text[slice(*town)]):  # a street or village without a number
        named = places[-1] if places else None
        is_marked = named and ("," in text[named[1] : code[0]] or _is_labelled(folded, named[0]))
        return Parts(named if is_marked else None, code, town)
    return None


def _is_labelled(folded: str, start: int) -> bool:
    return bool(_STREET_LABEL.search(folded, max(0, start - 10), start))


def _is_district(text: str) -> bool:
    name, _, number = text.rpartition(" ")
    return number.isdigit() and int(number) <= 22 and is_town(name)


def _joined(spans: list[Span]) -> Span | None:
    return (spans[0][0], spans[-1][1]) if spans else None


def _with_postcode(text: str, folded: str, covered: set[int]) -> Iterator[Parts]:
    for code in _POSTCODE.finditer(folded):
        if code.start() not in covered and (parts := _around_postcode(text, folded, code.span())):
            yield parts


def _street_then_town(text: str, folded: str, covered: set[int]) -> Iterator[Parts]:
    for number in _NUMBER_BEFORE_TOWN.finditer(text):
        if number.start() in covered or number.end() in covered or fold(number[1]) not in TOWN_STARTS:
            continue
        town = town_after(text, folded, number.end())
        if town and is_town(text[slice(*town)]):
            end = number.start() + 1 + text[number.start() + 1].isalpha()
            if street := street_before(text, folded, end):
                yield Parts(street, None, town)


def _town_then_street(text: str, folded: str, covered: set[int]) -> Iterator[Parts]:
    for number in _NUMBER_ENDING_LINE.finditer(text):
        line = text[max(0, number.end() - 50) : number.end()].rpartition("\n")[2]
        if number.start() in covered or len(line) < 10 or not _TWO_PARTS.search(line):
            continue
        if street := street_before(text, folded, number.end()):
            end = _skip_back(text, street[0])
            town = place_before(text, folded, end) if text[end : street[0]].strip() else None
            if town and "\n" not in text[end : street[0]] and is_town(text[slice(*town)]):
                yield Parts(street, None, town)


def addresses_in(text: str, folded: str) -> Iterator[Parts]:
    covered: set[int] = set()
    for search in (_with_postcode, _street_then_town, _town_then_street):
        for parts in search(text, folded, covered):
            start, end = parts.span()
            covered.update(range(start, end))
            if not is_foreign(folded, start, end):
                yield parts
