"""Czech postal addresses, with their parts in any of the usual orders.

The search starts from a postcode, or failing that from a house number before a known town, and reads outwards.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from thefuzz import fuzz

from ..candidates import Candidate, in_text
from ..reading.document import Document
from ..text import fold, squeeze, words
from .address_parts import (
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
    r"[1-7](?<![0-9+/#=_][0-9])(?<![0-9][.,:-][0-9])[0-9]{2} ?[0-9]{2}(?![0-9/%_]|[.,:-][0-9]| [0-9]{3}\b| ?(?:kc|czk|eur|,-|km|m2|kg|ks)\b)"
)
_POSTCODE_LABEL = re.compile(r"(?:\bpsc:? ?|(?<![.a-z])cz ?-? ?)\Z")
_NUMBER_BEFORE_TOWN = re.compile(
    r"[0-9][a-zA-Z]?(?: \([^()\n]{1,45}\))?(?:(?:,\s?|\n|\x1f|\s[-–|·•]\s|\sve?\s| )(?=([A-ZÁ-Ž][^\W\d]+)))"
)
_STREET_LABEL = re.compile(r"(?:ul(?:ice|\.)|adresa|sidlo):?\s$")
_NUMBER_ENDING_LINE = re.compile(r"[0-9][a-z]?(?=\n|$| \()")
_TWO_PARTS = re.compile(r"[^\W\d](?: \d\d?)?(?:,| [-–|·•]) [^\n,:]{3,35} [\d/]{1,9}[a-z]?$")
_GAP = re.compile(rf"(?:{SEPARATOR})*")
_MAY_GO_ON = re.compile(r"(?:[\WČ]|patro|NP|ží|dí|mí|[sS]to|bec|ice|(?:ova|ala|hod|ox|OX) \w{1,3})$")
_GAP_BEFORE = re.compile(rf"(?:{SEPARATOR})*$")
_VILLAGE_NUMBER = re.compile(rf",? (?:{HOUSE})(?![\w:.]*\d| \d)")


@dataclass(frozen=True, slots=True)
class Address:
    street: str | None  # with the house number; in a village without streets, the village
    postcode: str | None  # 110 00
    city: str | None
    quarter: str | None = None  # where it is printed apart, before the postcode

    def __str__(self) -> str:
        town = " ".join(filter(None, [self.postcode, self.city]))
        return ", ".join(filter(None, [self.street, self.quarter, town]))


def address_from(street: str | None, postcode: str | None, city: str | None, quarter: str | None = None) -> Address:
    code = re.sub(r"\D", "", postcode or "")
    street, city, quarter = (squeeze(part or "").strip(" ,") or None for part in (street, city, quarter))
    if street:
        street = re.sub(r"(?<=[^\W\d]{3})(?=\d)", " ", street)
    return Address(street, f"{code[:3]} {code[3:]}" if len(code) == 5 else None, city, quarter)


def traits_of(address: Address) -> list[str]:
    traits = []
    if not address.postcode:
        traits.append("no_postcode")
        if re.search(r" (?:199|20[0-3])\d$", address.street or ""):
            traits.append("year_number")
    if not address.street:
        traits.append("no_street")
    elif not re.search(r"\d(?!\d*\.)", address.street):
        traits.append("no_number")
    traits.append("no_town" if not address.city else "known_town" if is_town(address.city) else "unknown_town")
    return traits


def parse_address(text: str) -> Address | None:
    """The first address in a short text."""
    return next((address for address, _ in addresses_in(text, fold(text))), None)


def same_address(first: str, second: str) -> bool:
    one, other = parse_address(first), parse_address(second)
    return same_place(one, other) if one and other else words(first) == words(second)


def same_place(one: Address, other: Address) -> bool:
    """Whether two spellings mean one house: the streets are alike, and neither the numbers nor the towns disagree."""
    (name, numbers), (other_name, other_numbers) = _street_key(one), _street_key(other)
    if numbers and other_numbers and not (numbers <= other_numbers or other_numbers <= numbers):
        return False
    if one.postcode and other.postcode and one.postcode[0] != other.postcode[0]:
        return False
    if not name or not other_name:
        return one.postcode == other.postcode
    if one.city and other.city and not (one.postcode and one.postcode == other.postcode):
        if _town_key(one).isdisjoint(_town_key(other)):
            return False
    return bool(
        fuzz.token_set_ratio(name, other_name) >= 80 or name.split()[-1][:-2] == other_name.split()[-1][:-2] != ""
    )


def _town_key(address: Address) -> set[str]:
    """The starts of the words, which stay the same in any grammatical case."""
    return {word[:3] for word in words(f"{address.city} {address.quarter or ''}") if word.isalpha()} - {"nad", "pod"}


def _street_key(address: Address) -> tuple[str, set[str]]:
    parts = words(address.street or "")
    return " ".join(part for part in parts if part.isalpha() and len(part) > 2), set(filter(str.isdigit, parts))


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
    if street and not places and _is_district(text[slice(*street)]):  # Polní 6, Kolín 2, 280 02
        if earlier := street_before(text, folded, _skip_back(text, street[0])):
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


def _around_postcode(text: str, folded: str, code: Span) -> tuple[Address, Span] | None:
    street, places = _before_postcode(text, folded, code[0])
    town = _town_of(text, folded, code, bool(street), places)
    if not (street and "\n" not in text[street[1] : code[0]]):
        # The street may also come last, and a village's name may serve as one.
        end = town[1] if town else code[1]
        later = street_after(text, folded, _skip(text, end))
        if later and not (street and "\n" in text[end : later[0]]):
            return _built(text, code, later, town or _joined(places[-1:]))
        if town and not street and (number := _VILLAGE_NUMBER.match(text, end)):
            return _built(text, code, (town[0], number.end()), town)
    if street and town:
        return _built(text, code, street, town, places)
    if street:
        before = None if places else place_before(text, folded, _skip_back(text, street[0]))
        if before and is_town(text[slice(*before)]):  # Kladno, Polní 2178, 272 01
            places = [before]
        return _built(text, code, street, _joined(places))
    if town and is_town(text[slice(*town)]):  # a street or village without a number
        named = places[-1] if places else None
        if (
            named
            and "," not in text[named[1] : code[0]]
            and not _STREET_LABEL.search(folded, max(0, named[0] - 10), named[0])
        ):
            named = None
        return _built(text, code, named, town)
    return None


def _is_district(text: str) -> bool:
    name, _, number = text.rpartition(" ")
    return number.isdigit() and int(number) <= 22 and is_town(name)


def _joined(spans: list[Span]) -> Span | None:
    return (spans[0][0], spans[-1][1]) if spans else None


def _built(
    text: str, code: Span | None, street: Span | None, town: Span | None, quarters: list[Span] | None = None
) -> tuple[Address, Span]:
    parts = [street, code, town, _joined(quarters or [])]
    printed = [re.sub(r",?\s*\n", ", ", text[slice(*span)]) if span else None for span in parts]
    spans = list(filter(None, parts))
    return address_from(printed[0], printed[1], printed[2], printed[3]), (min(spans)[0], max(spans)[1])


def addresses_in(text: str, folded: str) -> Iterator[tuple[Address, Span]]:
    covered: set[int] = set()
    for code in _POSTCODE.finditer(folded):
        if code.start() not in covered and (found := _around_postcode(text, folded, code.span())):
            start, end = found[1]
            covered.update(range(start, end))
            if not is_foreign(folded, start, end):
                yield found
    for number in _NUMBER_BEFORE_TOWN.finditer(text):
        if number.start() in covered or number.end() in covered or fold(number[1]) not in TOWN_STARTS:
            continue
        town = town_after(text, folded, number.end())
        if town and is_town(text[slice(*town)]) and text[number.start() - 1 : number.start()] != "\n":
            end = number.start() + 1 + text[number.start() + 1].isalpha()
            if street := street_before(text, folded, end):
                covered.update(range(street[0], town[1]))
                yield _built(text, None, street, town)
    for number in _NUMBER_ENDING_LINE.finditer(text):
        left = text.rfind("\n", max(0, number.end() - 50), number.end()) + 1 or max(0, number.end() - 50)
        if number.start() in covered or not _TWO_PARTS.search(text, left, number.end()):
            continue
        if street := street_before(text, folded, number.end()):
            end = _skip_back(text, street[0])
            town = place_before(text, folded, end) if text[end : street[0]].strip() else None
            if town and "\n" not in text[end : street[0]] and is_town(text[slice(*town)]):
                yield _built(text, None, street, town)


def find(document: Document) -> Iterator[Candidate]:
    for address, span in addresses_in(document.text, document.folded):
        yield in_text(document, "addresses", address, *span, *traits_of(address))
