"""Finds Czech postal addresses that have a postcode, with their parts in any of the usual orders.

The search starts from the postcode, and reads outwards.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....text import fold, shape
from ..names.people import FIRST_NAMES, name_in
from .parts import (
    BOX,
    REGION,
    declined_town,
    is_note,
    is_place,
    is_town,
    lower_case_town,
    place_before,
    skip,
    skip_back,
    town_after,
)
from .streets import HOUSE, WORDS, Span, street_after, street_before

_FIVE_DIGITS = re.compile("00(?<!000)(?=0 ?00(?!0)| 000 [Aa])")
# No part of a longer number, and no amount.
_POSTCODE = re.compile(
    r"[1-7](?<![0-9+/#=_][0-9])(?<![0-9][.:-][0-9])"
    r"(?:(?<![0-9],[0-9])[0-9]{2} ?[0-9]{2}|(?:[0-9]{2} ?[0-9]{2}|(?<=, [0-9])[0-9] [0-9]{3})(?=[ ,][a-z]{3}))"
    r"(?![0-9/%_]|[.,:-][0-9]| [0-9]{3}\b| [0-9]{2} [0-9]{2}| ?(?:kc|czk|eur|,-|km|m2|kg|ks)\b)"
)
_POSTCODE_LABEL = re.compile(r"(?:\bpsc:? ?|(?<![.a-z])cz ?-? ?)\Z")
_STREET_LABEL = re.compile(r"(?:ul(?:ice|\.)|adresa|sidlo):?\s$")
_VILLAGE_NUMBER = re.compile(rf",? (?:{HOUSE})(?![\w:.]*\d| \d)")
_BEFORE_A_NOTE = re.compile(r"\d[a-zA-Z]?(?=,\s|\n| [-–|] | (?:areál|budova|vchod|naproti|vedle|u|ve?) )")
_NO_NOTE = re.compile(r"\d{3} ?\d\d|@|:|\n.*\n.*\n")
_BOX_BEFORE = re.compile(rf"({BOX})[,\s]*\Z")
_DECLINED_BEFORE = re.compile(r"\bve? (?=[A-ZÁ-Ž][^\n,:]{2,30}(?:,| na adrese| v ulici|, ul\.|, ulice) \Z)")
_CITY = re.compile(r"(?:Praha|Brno|Ostrava|Plzeň)(?: \d\d?)?")
SPACED_OUT = re.compile(r"[A-ZÁ-Ž](?: [^\W\d]\b){3,}")  # B r n o
_QUARTER = re.compile(r", ([A-ZÁ-Ž][^\W\d]+(?: [^\W\d]+)?)(?=$|\n|\t|, [^A-ZÁ-Ž]|, (?:IČ|Česk))")


class Parts(NamedTuple):
    street: Span | None
    postcode: Span | None
    town: Span | None
    quarter: Span | None = None
    town_name: str | None = None  # in the nominative, where the text declines it

    def span(self) -> Span:
        found = list(filter(None, self[:4]))
        return min(found)[0], max(end for _, end in found)


def with_postcode(text: str, folded: str, covered: set[int]) -> Iterator[Parts]:
    for digits in _FIVE_DIGITS.finditer(shape(text)):
        code = None if digits.start() in covered else _POSTCODE.match(folded, digits.start())
        if code and (parts := _around_postcode(text, folded, code.span(), covered)):
            yield parts


def declined_before(text: str, folded: str, start: int) -> tuple[Span, str] | None:
    """The town in "v Brně, Kovářská 14", given the street's start."""
    lead = _DECLINED_BEFORE.search(text, max(0, start - 48), start)
    return lead and declined_town(text, folded, lead.end())


def _before_postcode(text: str, folded: str, start: int) -> tuple[Span | None, list[Span]]:
    """The street before a postcode, and any town or quarter between the two."""
    label = _POSTCODE_LABEL.search(folded, max(0, start - 6), start)
    left = skip_back(text, label.start() if label else start)
    places: list[Span] = []
    while not (street := street_before(text, folded, left, loosely=not places)) and len(places) < 2:
        if not (place := place_before(text, folded, left)):
            break
        places.insert(0, place)
        left = skip_back(text, place[0])
    places = [place for place in places if not (street and is_note(text, place[0]))]
    is_district = street and not places and _is_district(text[slice(*street)])  # Kovářská 14, Kolín 2, 280 02
    if street and is_district and (earlier := street_before(text, folded, skip_back(text, street[0]))):
        return earlier, [street]
    return street, places


def _behind_a_note(text: str, folded: str, start: int) -> Span | None:
    """The street in "Kovářská 14, naproti poště, 460 01 Liberec"."""
    for number in reversed(list(_BEFORE_A_NOTE.finditer(text, max(0, start - 70), start))):
        if _NO_NOTE.search(text, number.end(), start):
            break
        if street := street_before(text, folded, number.end()):
            return street
    return None


def _town_of(text: str, folded: str, code: Span, has_street: bool, places: list[Span]) -> Span | None:
    """The town after a postcode. What follows on another line may be the start of something else."""
    start = skip(text, code[1])
    if spaced := SPACED_OUT.match(text, start):
        return spaced.span()
    if not (town := town_after(text, folded, start)):
        return (
            lower_case_town(folded, start)
            if has_street and text[code[1] : start] == " " and text[start : start + 1].islower()
            else None
        )
    gap = text[code[1] : town[0]]
    is_another_thing = not is_place(text[slice(*town)]) or folded[slice(*town)] in FIRST_NAMES
    if has_street and places and is_another_thing and is_town(text[slice(*places[0])]):
        return None  # Kovářská 14, Beroun, 266 01 Zavolejte nám
    if not gap.strip(" ,\x1f"):
        quarter = _QUARTER.match(text, town[1]) if text[town[1] - 1].isdigit() else None  # Praha 3, Žižkov
        return (town[0], quarter.end()) if quarter and _is_a_quarter(quarter[1]) else town
    if is_town(text[slice(*town)]):
        return None if "\n" in gap and has_street and places and is_town(text[slice(*places[0])]) else town
    on_its_own_line = text[code[0] - 1 : code[0]] == "\n" or "\n" not in gap
    return town if has_street and not places and on_its_own_line else None


def _around_postcode(text: str, folded: str, code: Span, covered: set[int]) -> Parts | None:
    street, places = _before_postcode(text, folded, code[0])
    if street and street[0] in covered:
        street, places = None, []
    town = _town_of(text, folded, code, bool(street), places)
    if not (street and "\n" not in text[street[1] : code[0]]):
        # The street may also come last, and a village's name may serve as one.
        end = town[1] if town else code[1]
        later = street_after(text, folded, skip(text, end))
        if later and not (street and "\n" in text[end : later[0]]):
            return Parts(later, code, town or _joined(places[-1:]))
        if town and not street and (number := _VILLAGE_NUMBER.match(text, end)):
            return Parts((town[0], number.end()), code, town)
    if street and town and "\n" in text[code[1] : town[0]] and not places:  # Beroun, Kovářská 14, 266 01, and the next
        own = _with_town_before(text, folded, street, code, places)
        if own and own.town and "\n" not in text[own.town[1] : code[0]]:
            return own
    if street and town:
        return Parts(street, code, town, _joined(places))
    if street:
        return _with_town_before(text, folded, street, code, places)
    if not town or not (is_town(text[slice(*town)]) or is_place(text[slice(*town)])):
        return None
    if (street := _behind_a_note(text, folded, code[0])) and street[0] not in covered:
        return Parts(street, code, town)
    if not is_town(text[slice(*town)]):
        return None
    if box := _BOX_BEFORE.search(text, max(0, code[0] - 30), code[0]):
        return Parts(box.span(1), code, town)
    named = places[-1] if places else None  # a street or village without a number
    is_marked = named and (
        "," in text[named[1] : code[0]] or _STREET_LABEL.search(folded, max(0, named[0] - 10), named[0])
    )
    return Parts(named if is_marked else None, code, town)


def _with_town_before(text: str, folded: str, street: Span, code: Span, places: list[Span]) -> Parts | None:
    if places:
        return Parts(street, code, _joined(places))
    before = place_before(text, folded, skip_back(text, street[0]))
    if before and is_town(text[slice(*before)]):  # Beroun, Kovářská 14, 266 01
        city = place_before(text, folded, before[0] - 2) if text[before[0] - 2 : before[0]] == ", " else None
        is_of_a_city = city and _CITY.fullmatch(text, *city)  # Praha 4, Michle, Kovářská 14
        return Parts(street, code, (city[0], before[1]) if city and is_of_a_city else before)
    if declined := declined_before(text, folded, street[0]):
        return Parts(street, code, declined[0], town_name=declined[1])
    return None if text[slice(*street)].islower() else Parts(street, code, None)


def _is_a_quarter(text: str) -> bool:
    is_something_else = name_in(text) or re.match(REGION, text) or fold(text) in WORDS["trailers"]
    return is_town(text) or (is_place(text) and not is_something_else)


def _is_district(text: str) -> bool:
    name, _, number = text.rpartition(" ")
    return number.isdigit() and int(number) <= 22 and is_town(name)


def _joined(spans: list[Span]) -> Span | None:
    return (spans[0][0], spans[-1][1]) if spans else None
