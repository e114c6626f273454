"""Postal addresses: their form in the record, and which spellings mean the same house."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from thefuzz import fuzz

from ....text import fold, squeeze, words
from ...reading.document import Document
from ..candidate import Candidate, in_text
from .grammar import Parts, addresses_in
from .parts import is_town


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


def address_at(text: str, parts: Parts) -> Address:
    street, postcode, town, quarter = (re.sub(r",?\s*\n", ", ", text[slice(*span)]) if span else None for span in parts)
    return address_from(street, postcode, town, quarter)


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
    return next((address_at(text, parts) for parts in addresses_in(text, fold(text))), None)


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
    same_postcode = one.postcode and one.postcode == other.postcode
    if one.city and other.city and not same_postcode and _town_key(one).isdisjoint(_town_key(other)):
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


def find(document: Document) -> Iterator[Candidate]:
    for parts in addresses_in(document.text, document.folded):
        address = address_at(document.text, parts)
        yield in_text(document, "addresses", address, *parts.span(), *traits_of(address))
