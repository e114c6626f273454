"""Finds Czech postal addresses, with their parts in any of the usual orders.

The search starts from a postcode and reads outwards. Without one, it starts from a house number that stands beside a
known town, after a label, or before a district. `folded` is `text` in lower case without diacritics, with the same
positions. A span is a (start, end) pair in them, and `code` is the postcode's span. `places` are the towns or quarters
between the street and the postcode. `covered` holds the positions that addresses found earlier have taken. A `Passage`
holds a text, its folded form and the positions of its keywords.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....text import fold, fold_words
from ...reading.passage import Passage, Span
from ..names.people import FIRST_NAMES, name_in
from .parts import (
    BOX,
    MAX_DISTRICT,
    REGION,
    TOWN_STARTS,
    declined_town,
    is_foreign,
    is_note,
    is_place,
    is_town,
    lower_case_town,
    place_before,
    skip_separators,
    skip_separators_back,
    town_after,
)
from .streets import HOUSE, WORDS, looks_like_a_street, street_after, street_before

_FIVE_DIGITS = re.compile("00(?<!000)(?=0 ?00(?!0)| 000 [Aa])")  # in the text's shape
# Five digits that are no part of a longer number, and no amount.
_POSTCODE = re.compile(
    r"[1-7](?<![0-9+/#=_][0-9])(?<![0-9][.:-][0-9])"
    r"(?:(?<![0-9],[0-9])[0-9]{2} ?[0-9]{2}|(?:[0-9]{2} ?[0-9]{2}|(?<=, [0-9])[0-9] [0-9]{3})(?=[ ,][a-z]{3}))"
    r"(?![0-9/%_]|[.,:-][0-9]| [0-9]{3}\b| [0-9]{2} [0-9]{2}| ?(?:kc|czk|eur|,-|km|m2|kg|ks)\b)"
)
_POSTCODE_LABEL = re.compile(r"(?:\bpsc:? ?|(?<![.a-z])cz ?-? ?)\Z")
_STREET_LABEL = re.compile(r"(?:ul(?:ice|\.)|adresa|sidlo):?\s$")
_VILLAGE_NUMBER = re.compile(rf",? (?:{HOUSE})(?![\w:.]*\d| \d)")
_NUMBER_BEFORE_A_NOTE = re.compile(r"\d[a-zA-Z]?(?=,\s|\n| [-–|] | (?:areál|budova|vchod|naproti|vedle|u|ve?) )")
_NOT_IN_A_NOTE = re.compile(r"\d{3} ?\d\d|@|:|\n.*\n.*\n")
_BOX_BEFORE = re.compile(rf"({BOX})[,\s]*\Z")
_DECLINED_BEFORE = re.compile(r"\bve? (?=[A-ZÁ-Ž][^\n,:]{2,30}(?:,| na adrese| v ulici|, ul\.|, ulice) \Z)")
_CITY = re.compile(r"(?:Praha|Brno|Ostrava|Plzeň)(?: \d\d?)?")
SPACED_OUT = re.compile(r"[A-ZÁ-Ž](?: [^\W\d]\b){3,}")  # B r n o
_QUARTER = re.compile(r", ([A-ZÁ-Ž][^\W\d]+(?: [^\W\d]+)?)(?=$|\n|\t|, [^A-ZÁ-Ž]|, (?:IČ|Česk))")

# A number that follows a word, and what comes after it.
_HOUSE_NUMBER = re.compile(
    r" (?<=[^\W\d]{2} |.\. )[0-9]{1,4}+(?:[/-][0-9]{1,4}+)?+(?<!24/7)(?<! 20[0-9]{2}/[12][0-9])[a-zA-Z]?+"
    r"(?=(?: \([^()\n]{1,45}\))?"
    r"(?:(?P<gap>,\s?|[\n\t\x1f]|\s[-–|·•]\s| ve? | )(?P<word>[A-ZÁ-Ž][^\W\d]+|okr(?:es|\.))|[\n\t,.]|$))"
)
_DIGIT_AFTER_A_WORD = re.compile(r"0(?<=[Aa.] 0)")  # in the text's shape
_ADDRESS_WORDS = ("okr.", "okres", "adresa", "adrese", "sidlo", "sidlem", "provozovna", "ulici", "praze", "brne")
_ADDRESS_HINTS = (TOWN_STARTS - WORDS["prepositions"]).union(_ADDRESS_WORDS)
_ADDRESS_LABEL = re.compile(
    r"(?:adresa|sidlo|sidlem|provozovna)(?: [a-z]+)?(?::\s|[\n\t])\Z|(?:na adrese|se sidlem) \Z"
)
_AFTER_A_LISTED_TOWN = re.compile(r"(?:, | [-–|·•] |: |\t)(?=[A-ZÁ-Ž0-9n])")
_LIKE_A_VILLAGE = re.compile(r"(?:ice|ov|ín|any|ky|ec|ná|ní|vá|ká|Lhota|Újezd|ves)$")
_MAY_BE_A_POSTCODE = re.compile(r",?\s\d{3} ?\d\d\s[A-ZÁ-Ž]")  # a foreign one, as a Czech one would have been found
_FIELD_ENDS = re.compile(r"$|[\n\t,.]| [|•(]")


class AddressSpans(NamedTuple):
    """Where each part of one address stands in a text."""

    street: Span | None
    postcode: Span | None
    town: Span | None
    quarter: Span | None = None
    town_name: str | None = None  # in the nominative, where the text declines it

    def span(self) -> Span:
        """Returns the start and the end of the whole address."""
        positions = [position for part in self[:4] if part for position in part]
        return min(positions), max(positions)


def addresses_in(passage: Passage) -> Iterator[tuple[AddressSpans, int, int]]:
    """Yields the parts, the start and the end of each Czech address. Those that lack a postcode come last."""
    covered: set[int] = set()
    for search in (_search_from_postcodes, _search_from_house_numbers):
        for parts in filter(None, search(passage, covered)):
            start, end = parts.span()
            covered.update(range(start, end))
            if not is_foreign(passage.folded, start, end):
                yield parts, start, end


def _search_from_postcodes(passage: Passage, covered: set[int]) -> Iterator[AddressSpans | None]:
    """Yields, for each postcode in the text, the address around it or None."""
    for start in map(re.Match.start, _FIVE_DIGITS.finditer(passage.shape)):
        if start not in covered and (code := _POSTCODE.match(passage.folded, start)):
            yield _address_around_postcode(passage.text, passage.folded, code.span(), covered)


def _search_from_house_numbers(passage: Passage, covered: set[int]) -> Iterator[AddressSpans | None]:
    """Yields, for each number that may be a house number, the address around it or None."""
    text, folded, shaped = passage.text, passage.folded, passage.shape
    for start in map(re.Match.start, _DIGIT_AFTER_A_WORD.finditer(shaped)):
        before = shaped[start - 31 if start > 31 else 0 : start - 1].rpartition("\n")[2]
        if ("A" in before or "0." in before) and start not in covered:  # a street has a capital or an ordinal
            number = _HOUSE_NUMBER.match(text, start - 1)
            if number and _has_address_hint(text, number):
                yield _address_around_number(text, folded, number, covered)


def _declined_town_before(text: str, folded: str, start: int) -> tuple[Span, str] | None:
    """Returns the span and the nominative of an inflected town before the street that begins at `start`, or None.

    In "v Brně, Kovářská 14" (in Brno, …), the town is "Brně" and its nominative is "Brno".
    """
    match = _DECLINED_BEFORE.search(text, max(0, start - 48), start)
    return match and declined_town(text, folded, match.end())


def _street_and_places_before(text: str, folded: str, start: int) -> tuple[Span | None, list[Span]]:
    """Returns the street before the postcode at `start`, and any town or quarter between the two."""
    label = _POSTCODE_LABEL.search(folded, max(0, start - 6), start)
    left = skip_separators_back(text, label.start() if label else start)
    places: list[Span] = []
    while not (street := street_before(text, left, loosely=not places)) and len(places) < 2:
        if not (place := place_before(text, left)):
            break
        places.insert(0, place)
        left = skip_separators_back(text, place[0])
    places = [place for place in places if not (street and is_note(text, place[0]))]
    is_district = street and not places and _is_numbered_district(text[slice(*street)])  # Kovářská 14, Kolín 2, 280 02
    if street and is_district and (earlier := street_before(text, skip_separators_back(text, street[0]))):
        return earlier, [street]
    return street, places


def _street_before_a_note(text: str, start: int) -> Span | None:
    """Returns the street that a note separates from the postcode at `start`, or None.

    In "Kovářská 14, naproti poště, 460 01 Liberec", the note is "naproti poště" (opposite the post office).
    """
    for number in reversed(list(_NUMBER_BEFORE_A_NOTE.finditer(text, max(0, start - 70), start))):
        if _NOT_IN_A_NOTE.search(text, number.end(), start):
            break
        if street := street_before(text, number.end()):
            return street
    return None


def _town_after_postcode(text: str, folded: str, code: Span, has_street: bool, places: list[Span]) -> Span | None:
    """Returns the town after a postcode, or None if what follows is more likely the start of something else."""
    start = skip_separators(text, code[1])
    if spaced := SPACED_OUT.match(text, start):
        return spaced.span()
    if not (town := town_after(text, start)):
        is_in_lower_case = has_street and text[code[1] : start] == " " and text[start : start + 1].islower()
        return lower_case_town(folded, start) if is_in_lower_case else None
    gap = text[code[1] : town[0]]
    is_after_a_town = has_street and places and is_town(text[slice(*places[0])])
    if is_after_a_town and (not is_place(text[slice(*town)]) or folded[slice(*town)] in FIRST_NAMES):
        return None  # "Kovářská 14, Beroun, 266 01 Zavolejte nám" (Call us)
    if not gap.strip(" ,\x1f"):
        quarter = _QUARTER.match(text, town[1]) if text[town[1] - 1].isdigit() else None  # Praha 3, Žižkov
        return (town[0], quarter.end()) if quarter and _is_a_quarter(quarter[1]) else town
    if is_town(text[slice(*town)]):
        return None if "\n" in gap and is_after_a_town else town
    on_its_own_line = text[code[0] - 1 : code[0]] == "\n" or "\n" not in gap
    return town if has_street and not places and on_its_own_line else None


def _address_around_postcode(text: str, folded: str, code: Span, covered: set[int]) -> AddressSpans | None:
    """Returns the address to which the postcode belongs, or None if neither a street nor a known town stands by it."""
    street, places = _street_and_places_before(text, folded, code[0])
    if street and street[0] in covered:
        street, places = None, []
    town = _town_after_postcode(text, folded, code, bool(street), places)
    if not (street and "\n" not in text[street[1] : code[0]]):
        # The street may also come last, and a village's name may serve as one.
        end = town[1] if town else code[1]
        later = street_after(text, skip_separators(text, end))
        if later and not (street and "\n" in text[end : later[0]]):
            return AddressSpans(later, code, town or _span_of_all(places[-1:]))
        if town and not street and (number := _VILLAGE_NUMBER.match(text, end)):
            return AddressSpans((town[0], number.end()), code, town)
    if street and town and "\n" in text[code[1] : town[0]] and not places:  # the town below may begin the next address
        own = _with_town_before(text, folded, street, code, places)
        if own and own.town and "\n" not in text[own.town[1] : code[0]]:
            return own
    if street and town:
        return AddressSpans(street, code, town, _span_of_all(places))
    if street:
        return _with_town_before(text, folded, street, code, places)
    if not town or not (is_town(text[slice(*town)]) or is_place(text[slice(*town)])):
        return None
    if (street := _street_before_a_note(text, code[0])) and street[0] not in covered:
        return AddressSpans(street, code, town)
    if not is_town(text[slice(*town)]):
        return None
    if box := _BOX_BEFORE.search(text, max(0, code[0] - 30), code[0]):
        return AddressSpans(box.span(1), code, town)
    for start, end in places[-1:]:  # a street or village without a number
        if "," in text[end : code[0]] or _STREET_LABEL.search(folded, max(0, start - 10), start):
            return AddressSpans((start, end), code, town)
    return AddressSpans(None, code, town)


def _with_town_before(text: str, folded: str, street: Span, code: Span, places: list[Span]) -> AddressSpans | None:
    """Returns the address for a street and a postcode that no town follows.

    The town is taken from `places`, or else from before the street. If no town is found, the address has none, or the
    result is None if the street is all in lower case.
    """
    if places:
        return AddressSpans(street, code, _span_of_all(places))
    before = place_before(text, skip_separators_back(text, street[0]))
    if before and is_town(text[slice(*before)]):  # Beroun, Kovářská 14, 266 01
        city = place_before(text, before[0] - 2) if text[before[0] - 2 : before[0]] == ", " else None
        is_of_a_city = city and _CITY.fullmatch(text, *city)  # Praha 4, Michle, Kovářská 14
        return AddressSpans(street, code, (city[0], before[1]) if city and is_of_a_city else before)
    if declined := _declined_town_before(text, folded, street[0]):
        return AddressSpans(street, code, declined[0], town_name=declined[1])
    return None if text[slice(*street)].islower() else AddressSpans(street, code, None)


def _is_a_quarter(text: str) -> bool:
    """Tells whether the words after a numbered district name a place, and not a person, a region or a label."""
    is_something_else = name_in(text) or re.match(REGION, text) or fold(text) in WORDS["trailers"]
    return is_town(text) or (is_place(text) and not is_something_else)


def _is_numbered_district(text: str) -> bool:
    """Tells whether the text is a town with a district's number, such as "Kolín 2", which looks like a street."""
    name, _, number = text.rpartition(" ")
    return number.isdigit() and int(number) <= MAX_DISTRICT and is_town(name)


def _span_of_all(spans: list[Span]) -> Span | None:
    """Returns the span from the start of the first span to the end of the last, or None for an empty list."""
    return (spans[0][0], spans[-1][1]) if spans else None


def _has_address_hint(text: str, number: re.Match[str]) -> bool:
    """Tells whether a town, a district or a label stands near a number, so that a street is worth looking for."""
    start = number.start()
    word, gap = number["word"], number["gap"]
    if word and (" v" in gap or fold(word) in _ADDRESS_HINTS or _looks_like_a_village(word, gap)):
        return True
    return not _ADDRESS_HINTS.isdisjoint(fold_words(text[max(0, start - 60) : start]).split()[:-1])


def _address_around_number(text: str, folded: str, number: re.Match[str], covered: set[int]) -> AddressSpans | None:
    """Returns the address that has this house number, or None if no town, district or label confirms it."""
    if not (street := street_before(text, number.end())) or street[0] in covered:
        return None
    word, gap, after = number["word"], number["gap"], number.start("word")
    before = _town_before(text, street, covered)
    if word and after not in covered:
        if word.startswith("okr"):
            return AddressSpans(street, None, before)
        if gap.strip() in ("v", "ve") and (declined := declined_town(text, folded, after)):
            return AddressSpans(street, None, declined[0], town_name=declined[1])
        town = town_after(text, after) if fold(word) in TOWN_STARTS else None
        # In a list that gives each town first, the town after a street is the next entry's.
        if town and is_town(text[slice(*town)]) and not (before and _starts_next_entry(text, folded, before, town)):
            return AddressSpans(street, None, town)
    if gap == " ":
        return None
    is_like_a_street = looks_like_a_street(text[slice(*street)])
    if before and (is_like_a_street or text[before[1] : street[0]].strip() in (",", "-", "–", "|", "·", "•")):
        return AddressSpans(street, None, before)
    if declined := _declined_town_before(text, folded, street[0]):
        return AddressSpans(street, None, declined[0], town_name=declined[1])
    is_labelled = _ADDRESS_LABEL.search(folded, max(0, street[0] - 24), street[0])
    is_in_a_village = word and _looks_like_a_village(word, gap) and is_like_a_street
    if not (is_labelled or is_in_a_village) or _MAY_BE_A_POSTCODE.match(text, number.end()):
        return None
    town = town_after(text, after) if word and (gap != "\n" or _LIKE_A_VILLAGE.search(word)) else None
    if town and _FIELD_ENDS.match(text, town[1]) and not street_after(text, after):
        return AddressSpans(street, None, town)
    return AddressSpans(street, None, None) if is_labelled else None


def _looks_like_a_village(word: str, gap: str) -> bool:
    """Tells whether a word after a house number is probably a village, which the list of towns would not hold.

    It is if `gap`, the text between the number and the word, is a comma, and the word has an ending such as "-ice".
    """
    return gap == ", " and word.endswith(("ice", "ov", "ín", "any", "Lhota", "Újezd"))


def _town_before(text: str, street: Span, covered: set[int]) -> Span | None:
    """Returns the known town that stands just before the street, if there is one."""
    end = skip_separators_back(text, street[0])
    end -= text[end - 1 : end] == ":"
    if not text[end : street[0]].strip(" ") or end - 1 in covered or text[end : street[0]].count("\n") > 1:
        return None
    town = place_before(text, end)
    return town if town and is_town(text[slice(*town)]) else None


def _starts_next_entry(text: str, folded: str, before: Span, town: Span) -> bool:
    """Tells whether `town`, after a street, starts the next entry of a list in which each town precedes its street.

    `before` is the town that stands before that street.
    """
    if folded[before[0] : before[0] + 4] == folded[town[0] : town[0] + 4]:
        return False  # a heading that names the same town
    match = _AFTER_A_LISTED_TOWN.match(text, town[1])
    next_street = street_after(text, match.end() if match else skip_separators(text, town[1]))
    return bool(next_street) or (text[town[1] - 1].isdigit() and "–" in text[slice(*town)])
