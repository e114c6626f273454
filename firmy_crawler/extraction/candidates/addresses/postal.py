"""Proposes postal addresses, gives them their form in the record, and tells which spellings mean the same house.

A trait is a tag on a candidate that scoring takes as a feature.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from thefuzz import fuzz

from ....stemming import stem
from ....text import digits, fold, squeeze, words
from ...reading.document import Document
from ...reading.passage import Passage
from ..candidate import Candidate, in_text
from .grammar import SPACED_OUT, AddressSpans, addresses_in
from .parts import BOX, is_town
from .streets import CONNECTORS, NUMBER_LABEL, WORDS

_MIN_STREET_SIMILARITY = 82  # of 100
# What templates print until their owner fills in an address.
_PLACEHOLDER = re.compile(
    r"(?:(?:nazev|jmeno|vase|nejaka|vzorova|ukazkova) (?:ulice|adresa)|ulice) \d|(?:prikladova|vzorova) 123"
)
_GLUED_NUMBER = re.compile(r"\d(?<=[^\W\d]{3}\d)")
_ENDS_IN_A_YEAR = re.compile(r" (?:199|20[0-3])\d$")
_HOUSE_DIGIT = re.compile(r"\d(?!\d*\.)")  # and not the day in "28. října"
_BOX = re.compile(BOX)
_LINE_END = re.compile(r",?\s*\n")


@dataclass(frozen=True, slots=True)
class Address:
    """A Czech postal address, any part of which may be unknown."""

    street: str | None  # with the house number; in a village without streets, the village
    postcode: str | None  # 110 00
    city: str | None
    quarter: str | None = None  # where it is printed apart, before the postcode

    def __str__(self) -> str:
        """Returns the address on one line, as in "Kovářská 14, Žižkov, 130 00 Praha 3"."""
        town = " ".join(filter(None, [self.postcode, self.city]))
        return ", ".join(filter(None, [self.street, self.quarter, town]))


def find(document: Document) -> Iterator[Candidate]:
    """Yields each Czech address on the page."""
    for parts, start, end in addresses_in(document.passage):
        address = _address_at(document.text, parts)
        declined = ["inflected"] if parts.town_name else []
        yield in_text(document, "addresses", address, start, end, *traits_of(address), *declined)


def address_from(street: str | None, postcode: str | None, city: str | None, quarter: str | None = None) -> Address:
    """Returns an address with its parts tidied: single spaces, and the postcode as "110 00" or None."""
    code = digits(postcode or "")
    street, city, quarter = [squeeze(part).strip(" ,") or None if part else None for part in (street, city, quarter)]
    street = street and _GLUED_NUMBER.sub(lambda digit: f" {digit[0]}", street)
    return Address(street, f"{code[:3]} {code[3:]}" if len(code) == 5 else None, city, quarter)


@lru_cache(maxsize=256)
def traits_of(address: Address) -> tuple[str, ...]:
    """Returns the address's traits: which parts it lacks, whether its town is known, "placeholder" and "po_box"."""
    street = address.street or ""
    traits = ["placeholder"] if _PLACEHOLDER.match(fold(street)) else []
    if not address.postcode:
        traits += ["no_postcode", "number_like_year"] if _ENDS_IN_A_YEAR.search(street) else ["no_postcode"]
    if not _HOUSE_DIGIT.search(street):
        traits.append("no_house_number" if street else "no_street")
    traits.append("no_town" if not address.city else "known_town" if is_town(address.city) else "unknown_town")
    return (*traits, "po_box") if _BOX.match(street) else tuple(traits)


def parse_address(text: str) -> Address | None:
    """Returns the first address in a short text."""
    return next((_address_at(text, parts) for parts, *_ in addresses_in(Passage(text))), None)


def same_address(first: str, second: str) -> bool:
    """Tells whether two texts give the same house. Texts that hold no address must have the same words."""
    one, other = parse_address(first), parse_address(second)
    return same_place(one, other) if one and other else words(first) == words(second)


def same_place(one: Address, other: Address) -> bool:
    """Tells whether two addresses are one house: the streets are alike, and neither numbers nor towns disagree."""
    name, numbers = _street_words_and_numbers(one.street)
    other_name, other_numbers = _street_words_and_numbers(other.street)
    if numbers and other_numbers and not (numbers <= other_numbers or other_numbers <= numbers):
        return False
    if one.postcode and other.postcode and one.postcode[0] != other.postcode[0]:
        return False
    if not name or not other_name:
        return one.postcode == other.postcode
    same_postcode = one.postcode and one.postcode == other.postcode
    are_towns_spelt_apart = one.city and other.city and one.city != other.city and not same_postcode
    if are_towns_spelt_apart and _town_word_starts(one).isdisjoint(_town_word_starts(other)):
        return False
    return _same_street(name, other_name) or _same_street(other_name, name)


def _address_at(text: str, parts: AddressSpans) -> Address:
    """Returns the address that stands at the given spans of the text."""
    return _address_as_printed(*[text[span[0] : span[1]] if span else "" for span in parts[:4]], parts.town_name)


@lru_cache(maxsize=256)  # a site's pages repeat its address
def _address_as_printed(street: str, postcode: str, town: str, quarter: str, nominative: str | None) -> Address:
    """Returns an address from its parts as printed. `nominative` is the town's name, if the page declines it."""
    town, quarter = _LINE_END.sub(", ", town), _LINE_END.sub(", ", quarter)
    town = town.replace(" ", "") if SPACED_OUT.fullmatch(town) else town
    # The register's "Kolín II, 280 02 Kolín" names one town twice.
    if quarter and words(quarter)[:1] == words(town)[:1]:
        quarter = ""
    return address_from(NUMBER_LABEL.sub(" ", street), postcode, nominative or town, quarter)


def _same_street(one: list[str], other: list[str]) -> bool:
    """Tells whether two lists of words name one street, allowing for abbreviations and grammatical forms.

    The last word matters most, so Masarykovo náměstí is náměstí T. G. Masaryka.
    """
    if len(one) == len(other) == 2 and one[0] != other[0] and WORDS["modifiers"].issuperset([one[0], other[0]]):
        return False
    first, second = (stem(name[-1]).removesuffix("ov") for name in (one, other))
    if first == second or (one[0] == other[0] and min(len(one), len(other)) == 1):
        return True
    if len(one) == 1 < len(other) and len(one[0]) <= 4 and one[0][0] + one[0][-1] == other[0][0] + other[-1][0]:
        return True  # an abbreviation by the initials
    return one[0][0] == other[0][0] and fuzz.ratio("".join(one), "".join(other)) >= _MIN_STREET_SIMILARITY


def _town_word_starts(address: Address) -> set[str]:
    """Returns the first three letters of each word of the town and the quarter, which inflection does not change."""
    parts = words(f"{address.city} {address.quarter or ''}".replace("Pilsen", "Plzen"))
    parts += ["praha"] * (address.postcode or "").startswith("1")
    return {word[:3] for word in parts if word.isalpha() and word not in WORDS["modifiers"] and word not in CONNECTORS}


@lru_cache(maxsize=1024)
def _street_words_and_numbers(street: str | None) -> tuple[list[str], set[str]]:
    """Returns the words of a street's name, without generic ones such as "náměstí", and its house numbers."""
    parts = words(re.sub(r"\b\d\d?\. ?(?=[^\W\d]{4})", "", street or ""))  # the day in 28. října is no house number
    named = [part for part in parts if part.isalpha() and len(part) > 2 and part != "ulice"]
    name = [part for part in named if part not in WORDS["street_kinds"]] or [part[:3] for part in named]
    return name, set(filter(str.isdigit, parts))
