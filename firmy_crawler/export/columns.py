"""The columns of a table, which follow from the record's fields, and how each value reads in a cell."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from itertools import groupby
from typing import Any

from ..errors import FirmyError
from ..extraction.candidates.hours.weekly import DAYS
from ..record import Company

SEPARATOR = "; "  # between the values of a list; addresses hold commas

FIELDS = [field.name for field in fields(Company)]
_ABOUT_THE_CRAWL = {"id", "url", "aliases", "crawled_at", "status", "status_detail", "listings", "register", "evidence"}
_PARTS_OF_THE_SEAT = {"street", "postcode", "city"}
# What is known of the company itself, each fact once.
FOUND_FIELDS = [name for name in FIELDS if name not in _ABOUT_THE_CRAWL | _PARTS_OF_THE_SEAT]

Getter = Callable[[Company], Any]
Choice = Iterable[str] | Mapping[str, str]  # names, or names with the headers to give them


def _listed(attribute: str) -> Getter:
    return lambda company: [getattr(listing, attribute) for listing in company.listings]


def _registered(key: str) -> Getter:
    return lambda company: company.register.get(key)


def _categories(company: Company) -> list[str]:
    return list(dict.fromkeys(category for listing in company.listings for category in listing.categories))


# The fields that are too rich for one cell, with the columns that stand for them.
_NESTED: dict[str, dict[str, Getter]] = {
    "listings": {
        "listing_urls": _listed("url"),
        "listing_categories": _categories,
        "listing_rating": _listed("rating"),
    },
    "register": {
        f"register_{key}": _registered(key)
        for key in ("company_in", "name", "seat", "legal_form", "nace", "state", "flags")
    },
    "branches": {},
    "evidence": {},
}
_NESTED_COLUMNS = {name: getter for group in _NESTED.values() for name, getter in group.items()}


def parse_choice(text: str | None) -> list[str] | None:
    names = text.lower().replace(",", " ").replace(";", " ").split() if text else []
    return list(headers_of(names)) or None


def headers_of(choice: Choice) -> dict[str, str]:
    """Each chosen name with its header. Raises for a name that is unknown."""
    headers = dict(choice) if isinstance(choice, Mapping) else {name: name for name in choice}
    known = [*FIELDS, *_NESTED_COLUMNS]
    for name in headers.keys() - known:
        guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, 1))
        raise FirmyError(
            f"There is no column “{name}”.{guess} Your list's own columns always come back; "
            f"the others are: {', '.join(known)}."
        )
    return headers


def table_headers(choice: Choice | None) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, header in headers_of(choice or FIELDS).items():
        headers |= {column: column for column in _NESTED[name]} if name in _NESTED else {name: header}
    return headers


def value_of(company: Company, name: str) -> Any:
    return _NESTED_COLUMNS[name](company) if name in _NESTED_COLUMNS else getattr(company, name)


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return SEPARATOR.join([str(item) for item in value if item is not None])
    if isinstance(value, dict):
        return _hours_text(value) if value.keys() <= set(DAYS) else cell_text([f"{k}: {v}" for k, v in value.items()])
    return "" if value is None else str(value)


def _hours_text(hours: dict[str, str]) -> str:
    """OpenStreetMap's syntax: `Mo-Fr 08:00-12:00,13:00-17:00; Sa 09:00-12:00`."""
    rules = []
    for spans, group in groupby(DAYS, hours.get):
        if spans:
            first, *rest = group
            rules.append(f"{first}-{rest[-1]} {spans}" if rest else f"{first} {spans}")
    return "24/7" if rules == ["Mo-Su 00:00-24:00"] else "; ".join(rules)
