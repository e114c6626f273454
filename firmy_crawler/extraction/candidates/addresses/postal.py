"""Proposes postal addresses, gives them their form in the record, and tells which spellings mean the same house.

A trait is a tag on a candidate that scoring takes as a feature. `folded` is `text` in lower case without diacritics.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from thefuzz import fuzz

from ....stemming import stem
from ....text import fold, squeeze, words
from ...reading.document import Document
from ..candidate import Candidate, in_text
from .grammar import SPACED_OUT, AddressSpans, addresses_with_postcode, addresses_without_postcode
from .parts import (
    BOX,
    is_foreign,
    is_town,
)
from .streets import CONNECTORS, NUMBER_LABEL, WORDS

_MIN_STREET_SIMILARITY = 82  # of 100
# What templates print until their owner fills in an address.
_PLACEHOLDER = re.compile(
    r"(?:(?:nazev|jmeno|vase|nejaka|vzorova|ukazkova) (?:ulice|adresa)|ulice) \d|(?:prikladova|vzorova) 123"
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


def find(document: Document) -> Iterator[Candidate]:
    """Yields each Czech address on the page."""
    for parts in _addresses_in(document.text, document.folded):
        address = _address_at(document.text, parts)
        traits = traits_of(address) + (["declined"] if parts.town_name else [])
        yield in_text(document, "addresses", address, *parts.span(), *traits)


def address_from(street: str | None, postcode: str | None, city: str | None, quarter: str | None = None) -> Address:
    """Returns an address with its parts tidied: single spaces, and the postcode as "110 00" or None."""
    code = re.sub(r"\D", "", postcode or "")
    street, city, quarter = (squeeze(part or "").strip(" ,") or None for part in (street, city, quarter))
    if street:
        street = re.sub(r"(?<=[^\W\d]{3})(?=\d)", " ", street)
    return Address(street, f"{code[:3]} {code[3:]}" if len(code) == 5 else None, city, quarter)


def traits_of(address: Address) -> list[str]:
    """Returns which parts the address lacks, whether its town is known, and whether it is a placeholder or a PO box."""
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
    """Returns the first address in a short text."""
    return next((_address_at(text, parts) for parts in _addresses_in(text, fold(text))), None)


def same_address(first: str, second: str) -> bool:
    """Tells whether two texts give the same house. Texts that hold no address must have the same words."""
    one, other = parse_address(first), parse_address(second)
    return same_place(one, other) if one and other else words(first) == words(second)


def same_place(one: Address, other: Address) -> bool:
    """Tells whether two addresses are one house: the streets are alike, and neither numbers nor towns disagree."""
    (name, numbers), (other_name, other_numbers) = (
        _street_words_and_numbers(one.street),
        _street_words_and_numbers(other.street),
    )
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
        and _town_word_starts(one).isdisjoint(_town_word_starts(other))
    ):
        return False
    return _same_street(name, other_name) or _same_street(other_name, name)


def _addresses_in(text: str, folded: str) -> Iterator[AddressSpans]:
    """Yields the positions of each Czech address's parts. Addresses that lack a postcode are yielded last."""
    covered: set[int] = set()
    for search in (addresses_with_postcode, addresses_without_postcode):
        for parts in search(text, folded, covered):
            start, end = parts.span()
            covered.update(range(start, end))
            if not is_foreign(folded, start, end):
                yield parts


def _address_at(text: str, parts: AddressSpans) -> Address:
    """Returns the address that stands at the given spans of the text."""
    street, postcode, town, quarter = (text[slice(*span)] if span else "" for span in parts[:4])
    town, quarter = (re.sub(r",?\s*\n", ", ", place) for place in (town, quarter))
    town = town.replace(" ", "") if SPACED_OUT.fullmatch(town) else town
    # The register's "Kolín II, 280 02 Kolín" names one town twice.
    if quarter and words(quarter)[:1] == words(town)[:1]:
        quarter = ""
    return address_from(NUMBER_LABEL.sub(" ", street), postcode, parts.town_name or town, quarter)


def _same_street(one: list[str], other: list[str]) -> bool:
    """Tells whether two lists of words name one street, allowing for abbreviations and grammatical forms.

    The last word matters most, so Masarykovo náměstí is náměstí T. G. Masaryka.
    """
    if len(one) == len(other) == 2 and one[0] != other[0] and WORDS["modifiers"].issuperset([one[0], other[0]]):
        return False
    first, second = (stem(name[-1]).removesuffix("ov") for name in (one, other))
    if first == second or (one[0] == other[0] and min(len(one), len(other)) == 1):
        return True
    is_short_for = (
        len(one) == 1 < len(other) and len(one[0]) <= 4 and one[0][0] + one[0][-1] == other[0][0] + other[-1][0]
    )
    return is_short_for or (
        one[0][0] == other[0][0] and fuzz.ratio("".join(one), "".join(other)) >= _MIN_STREET_SIMILARITY
    )


def _town_word_starts(address: Address) -> set[str]:
    """Returns the first three letters of the words of the town and quarter, which no grammatical case changes."""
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
