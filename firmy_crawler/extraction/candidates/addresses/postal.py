"""Postal addresses: their form in the record, and which spellings mean the same house."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from thefuzz import fuzz

from ....stemming import stem
from ....text import fold, fold_words, shape, squeeze, words
from ...reading.document import Document
from ..candidate import Candidate, in_text
from .grammar import SPACED_OUT, Parts, declined_before, with_postcode
from .parts import BOX, TOWN_STARTS, declined_town, is_foreign, is_town, place_before, skip, skip_back, town_after
from .streets import CONNECTORS, NUMBER_LABEL, WORDS, Span, looks_like_a_street, street_after, street_before

# Finds addresses without a postcode: a house number beside a known town, after a label, or before a district.


# A number that follows a word, and what comes after it.
_NUMBER = re.compile(
    r" (?<=[^\W\d]{2} |.\. )[0-9]{1,4}+(?:[/-][0-9]{1,4}+)?+(?<!24/7)(?<! 20[0-9]{2}/[12][0-9])[a-zA-Z]?+"
    r"(?=(?: \([^()\n]{1,45}\))?"
    r"(?:(?P<gap>,\s?|[\n\t\x1f]|\s[-–|·•]\s| ve? | )(?P<word>[A-ZÁ-Ž][^\W\d]+|okr(?:es|\.))|[\n\t,.]|$))"
)
_DIGIT_AFTER_A_WORD = re.compile(r"0(?<=[Aa.] 0)")
_SIGNS = TOWN_STARTS - WORDS["prepositions"] | {
    "okr.",
    "okres",
    "adresa",
    "adrese",
    "sidlo",
    "sidlem",
    "provozovna",
    "ulici",
    "praze",
    "brne",
}
_LABEL = re.compile(r"(?:adresa|sidlo|sidlem|provozovna)(?: [a-z]+)?(?::\s|[\n\t])\Z|(?:na adrese|se sidlem) \Z")
_TOWN_LEADS = re.compile(r"(?:, | [-–|·•] |: |\t)(?=[A-ZÁ-Ž0-9n])")
_LIKE_A_VILLAGE = re.compile(r"(?:ice|ov|ín|any|ky|ec|ná|ní|vá|ká|Lhota|Újezd|ves)$")
_MAY_BE_A_POSTCODE = re.compile(r",?\s\d{3} ?\d\d\s[A-ZÁ-Ž]")  # a foreign one, as a Czech one would have been found
_FIELD_ENDS = re.compile(r"$|[\n\t,.]| [|•(]")


def without_postcode(text: str, folded: str, covered: set[int]) -> Iterator[Parts]:
    for digit in _DIGIT_AFTER_A_WORD.finditer(shape(text)):
        number = None if digit.start() in covered else _NUMBER.match(text, digit.start() - 1)
        if number and _has_a_sign(text, folded, number) and (parts := _around_number(text, folded, number, covered)):
            yield parts


def _has_a_sign(text: str, folded: str, number: re.Match[str]) -> bool:
    """Most numbers are no house's, and reading a street is slow: is there a town, a district or a label near?"""
    start = number.start()
    before = shape(text)[max(0, start - 30) : start].rpartition("\n")[2]
    if "A" not in before and "0." not in before:
        return False
    word, gap = number["word"], number["gap"]
    if word and (" v" in gap or folded[slice(*number.span("word"))] in _SIGNS or _names_a_village(word, gap)):
        return True
    return not _SIGNS.isdisjoint(fold_words(text[max(0, start - 60) : start]).split()[:-1])


def _around_number(text: str, folded: str, number: re.Match[str], covered: set[int]) -> Parts | None:
    if not (street := street_before(text, folded, number.end())) or street[0] in covered:
        return None
    word, gap, after = number["word"], number["gap"], number.start("word")
    before = _town_before(text, folded, street, covered)
    if word and after not in covered:
        if word.startswith("okr"):
            return Parts(street, None, before)
        if gap.strip() in ("v", "ve") and (declined := declined_town(text, folded, after)):
            return Parts(street, None, declined[0], town_name=declined[1])
        town = town_after(text, folded, after) if fold(word) in TOWN_STARTS else None
        # In a list that gives each town first, the town after a street is the next entry's.
        if town and is_town(text[slice(*town)]) and not (before and _leads_a_street(text, folded, before, town)):
            return Parts(street, None, town)
    if before and (
        text[before[1] : street[0]].strip() in (",", "-", "–", "|", "·", "•")
        or looks_like_a_street(text[slice(*street)])
    ):
        return Parts(street, None, before) if gap != " " else None
    if gap == " ":
        return None
    if declined := declined_before(text, folded, street[0]):
        return Parts(street, None, declined[0], town_name=declined[1])
    is_labelled = _LABEL.search(folded, max(0, street[0] - 24), street[0])
    is_in_a_village = word and _names_a_village(word, gap) and looks_like_a_street(text[slice(*street)])
    if not (is_labelled or is_in_a_village) or _MAY_BE_A_POSTCODE.match(text, number.end()):
        return None
    town = town_after(text, folded, after) if word and (gap != "\n" or _LIKE_A_VILLAGE.search(word)) else None
    if town and _FIELD_ENDS.match(text, town[1]) and not street_after(text, folded, after):
        return Parts(street, None, town)
    return Parts(street, None, None) if is_labelled else None


def _names_a_village(word: str, gap: str) -> bool:
    """Most villages are in no list of towns, but end as few other words do."""
    return gap == ", " and word.endswith(("ice", "ov", "ín", "any", "Lhota", "Újezd"))


def _town_before(text: str, folded: str, street: Span, covered: set[int]) -> Span | None:
    end = skip_back(text, street[0])
    end -= text[end - 1 : end] == ":"
    if not text[end : street[0]].strip(" ") or end - 1 in covered or text[end : street[0]].count("\n") > 1:
        return None
    town = place_before(text, folded, end)
    return town if town and is_town(text[slice(*town)]) else None


def _leads_a_street(text: str, folded: str, before: Span, town: Span) -> bool:
    if folded[before[0] : before[0] + 4] == folded[town[0] : town[0] + 4]:
        return False  # a heading that names the same town
    lead = _TOWN_LEADS.match(text, town[1])
    return bool(street_after(text, folded, lead.end() if lead else skip(text, town[1]))) or (
        text[town[1] - 1].isdigit() and "–" in text[slice(*town)]
    )


# What templates print until their owner fills in an address.
_PLACEHOLDER = re.compile(
    r"(?:(?:nazev|jmeno|vase|nejaka|vzorova|ukazkova) (?:ulice|adresa)|ulice|prikladova|vzorova) \d"
)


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


def addresses_in(text: str, folded: str) -> Iterator[Parts]:
    covered: set[int] = set()
    for search in (with_postcode, without_postcode):
        for parts in search(text, folded, covered):
            start, end = parts.span()
            covered.update(range(start, end))
            if not is_foreign(folded, start, end):
                yield parts


def address_at(text: str, parts: Parts) -> Address:
    street, postcode, town, quarter = (text[slice(*span)] if span else "" for span in parts[:4])
    town, quarter = (re.sub(r",?\s*\n", ", ", place) for place in (town, quarter))
    town = town.replace(" ", "") if SPACED_OUT.fullmatch(town) else town
    if (
        quarter and words(quarter)[:1] == words(town)[:1]
    ):  # the register's "Kolín II, 280 02 Kolín" names one town twice
        quarter = ""
    return address_from(NUMBER_LABEL.sub(" ", street), postcode, parts.town_name or town, quarter)


def traits_of(address: Address) -> list[str]:
    traits = ["placeholder"] if _PLACEHOLDER.match(fold(address.street or "")) else []
    if not address.postcode:
        traits.append("no_postcode")
        if re.search(r" (?:199|20[0-3])\d$", address.street or ""):
            traits.append("year_number")
    if not address.street:
        traits.append("no_street")
    elif not re.search(r"\d(?!\d*\.)", address.street):
        traits.append("no_number")
    traits.append("no_town" if not address.city else "known_town" if is_town(address.city) else "unknown_town")
    return [*traits, "po_box"] if re.match(BOX, address.street or "") else traits


def parse_address(text: str) -> Address | None:
    """The first address in a short text."""
    return next((address_at(text, parts) for parts in addresses_in(text, fold(text))), None)


def same_address(first: str, second: str) -> bool:
    one, other = parse_address(first), parse_address(second)
    return same_place(one, other) if one and other else words(first) == words(second)


def same_place(one: Address, other: Address) -> bool:
    """Whether two spellings mean one house: the streets are alike, and neither the numbers nor the towns disagree."""
    (name, numbers), (other_name, other_numbers) = _street_key(one.street), _street_key(other.street)
    if numbers and other_numbers and not (numbers <= other_numbers or other_numbers <= numbers):
        return False
    if one.postcode and other.postcode and one.postcode[0] != other.postcode[0]:
        return False
    if not name or not other_name:
        return one.postcode == other.postcode
    same_postcode = one.postcode and one.postcode == other.postcode
    if (
        one.city
        and other.city
        and not same_postcode
        and one.city != other.city
        and _town_key(one).isdisjoint(_town_key(other))
    ):
        return False
    return _same_street(name, other_name) or _same_street(other_name, name)


def _same_street(one: list[str], other: list[str]) -> bool:
    """The last word names a street, in any case or as an adjective: Masarykovo náměstí is náměstí T. G. Masaryka."""
    if len(one) == len(other) == 2 and one[0] != other[0] and WORDS["modifiers"].issuperset([one[0], other[0]]):
        return False
    first, second = (stem(name[-1]).removesuffix("ov") for name in (one, other))
    if first == second or (one[0] == other[0] and min(len(one), len(other)) == 1):
        return True
    is_short_for = (
        len(one) == 1 < len(other) and len(one[0]) <= 4 and one[0][0] + one[0][-1] == other[0][0] + other[-1][0]
    )
    return is_short_for or (one[0][0] == other[0][0] and fuzz.ratio("".join(one), "".join(other)) >= 82)


def _town_key(address: Address) -> set[str]:
    """The starts of the words, which stay the same in any grammatical case."""
    parts = words(f"{address.city} {address.quarter or ''}".replace("Pilsen", "Plzen"))
    parts += ["praha"] * (address.postcode or "").startswith("1")
    return {word[:3] for word in parts if word.isalpha() and word not in WORDS["modifiers"] and word not in CONNECTORS}


@lru_cache(maxsize=1024)
def _street_key(street: str | None) -> tuple[list[str], set[str]]:
    parts = words(re.sub(r"\b\d\d?\. ?(?=[^\W\d]{4})", "", street or ""))  # the day in 28. října is no house number
    named = [part for part in parts if part.isalpha() and len(part) > 2 and part != "ulice"]
    return [part for part in named if part not in WORDS["street_kinds"]] or [part[:3] for part in named], set(
        filter(str.isdigit, parts)
    )


def find(document: Document) -> Iterator[Candidate]:
    for parts in addresses_in(document.text, document.folded):
        address = address_at(document.text, parts)
        yield in_text(
            document, "addresses", address, *parts.span(), *traits_of(address), *["declined"] * bool(parts.town_name)
        )
