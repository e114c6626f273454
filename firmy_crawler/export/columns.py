"""Defines a table's columns, how each is read from a record, and their order for scripts and for people.

A listing is a directory or register entry that led to the company. `cells` is its row in the user's input list, by
header. `asked` has the names of the user's own questions about each site, whose answers are columns too.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from operator import attrgetter
from typing import Any

from ..enrichment.comparison import read_row
from ..enrichment.doubts import to_check
from ..errors import FirmyError
from ..record import ANSWER_PREFIX, Company, value_of
from ..sources.lists.companies import NAME_NOTE
from ..sources.places.place import credit_for
from ..sources.register.codes import nace_name
from ..text import compact

FIELDS = [field.name for field in fields(Company)]
_ABOUT_THE_CRAWL = {"id", "url", "aliases", "crawled_at", "status", "status_detail", "found_by", "evidence"}
_ADDED_TO_THE_SITE = {"listings", "register", "answers", "llm_status", "llm_tokens"}
_DERIVED = {"street", "postcode", "city", "municipality", "district", "region", "country", "branches"}
# The fields that hold what the site says of the company, each fact once.
FOUND_FIELDS = [name for name in FIELDS if name not in _ABOUT_THE_CRAWL | _ADDED_TO_THE_SITE | _DERIVED]

Getter = Callable[[Company], Any]
Choice = Iterable[str] | Mapping[str, str]  # names, or names with the headers to give them


def _listing_getter(attribute: str) -> Getter:
    """Returns a function that collects this attribute from each of a record's listings."""
    return lambda company: [getattr(listing, attribute) for listing in company.listings]


def _register_getter(key: str) -> Getter:
    """Returns a function that reads this key from a record's register data."""
    return lambda company: company.register.get(key)


def _directors(company: Company) -> list[str]:
    """Returns the registered directors, each as `Name (role)`, or as the name alone if the role is not known."""
    directors = company.register.get("directors", ())
    return [f"{each['name']} ({each['role']})" if each["role"] else each["name"] for each in directors]


def _best_contact(contacts: Any) -> Any:
    """Returns the first of a list of contacts, which is the best. A user's pipeline may have left a single value."""
    return next(iter(contacts), None) if isinstance(contacts, list) else contacts


def _categories(company: Company) -> list[str]:
    """Returns the distinct categories of the record's listings."""
    return list(dict.fromkeys(category for listing in company.listings for category in listing.categories))


def known_name(company: Company, cells: Mapping[str, str] | None = None) -> str | None:
    """Returns the legal name, else the registered one, the brand, the listed name, or the one in the user's row."""
    return (
        company.company_name
        or (cells or {}).get(NAME_NOTE)
        or company.register.get("name")
        or company.trade_name
        or next((listing.name for listing in company.listings if listing.name), None)
        or (read_row(cells).name if cells else None)
    )


def name_of(company: Company, cells: Mapping[str, str] | None = None) -> str:
    """Returns the value of the column `name`: the known name, else its row's IČO if it has no site, else its id."""
    if name := known_name(company, cells):
        return name
    ico = read_row(cells).company_in if cells and not company.url else None
    return f"IČO {ico}" if ico else company.id


def credits_of(company: Company) -> list[str]:
    """Returns the credits that the licences of the record's listings require in an output."""
    return list(dict.fromkeys(filter(None, map(credit_for, company.listings)))) if company.listings else []


_REGISTER_KEYS = "company_in name seat legal_form nace state flags vat_id founded_on nace_2008 staff main_nace"
# The fields that are too rich for one cell, with the columns that stand for them.
NESTED: dict[str, dict[str, Getter]] = {
    "listings": {
        "listing_urls": _listing_getter("url"),
        "listing_categories": _categories,
        "listing_rating": _listing_getter("rating"),
        "listing_credit": credits_of,
    },
    "register": {
        **{f"register_{key}": _register_getter(key) for key in _REGISTER_KEYS.split()},
        "register_main_trade": lambda company: nace_name(company.register.get("main_nace")),
        "register_directors": _directors,
    },
    "answers": {},  # its columns differ from run to run
    "evidence": {},
}
# The reader of each column that follows from the record alone. `differs` needs the user's row too.
GETTERS: dict[str, Getter] = {
    **{name: attrgetter(name) for name in FIELDS},
    **{name: getter for group in NESTED.values() for name, getter in group.items()},
    "phone": lambda company: _best_contact(company.phones),
    "email": lambda company: _best_contact(company.emails),
    "to_check": to_check,
    "reason": attrgetter("reason"),
    "name": name_of,
}
COLUMNS = [name for name in [*GETTERS, "differs"] if name not in NESTED]

# Scripts may count on these, and on their places. Any other column comes after them.
FIXED_COLUMNS = """
    id url aliases crawled_at status status_detail company_name trade_name company_in vat_id data_box bank_accounts
    company_address street postcode city addresses opening_hours phones emails facebook instagram twitter linkedin
    youtube industry org_type listing_urls listing_categories listing_rating register_company_in register_name
    register_seat register_legal_form register_nace register_state register_flags
""".split()  # noqa: SIM905
# These keep their places too, but are renamed if the user's list has the same header.
_LATER_COLUMNS = """
    branches description cms is_shop municipality district region found_by listing_credit register_vat_id
    register_founded_on register_nace_2008 phone email to_check differs
""".split()  # noqa: SIM905
# The order for people. Each column that a workbook shows is followed by the related ones that it folds away.
_USEFUL_COLUMNS = """
    id name company_in vat_id data_box bank_accounts phone phones email emails answers
    company_address street postcode city addresses country
    url aliases facebook instagram linkedin youtube twitter cms is_shop
    status differs to_check status_detail found_by crawled_at llm_status llm_tokens municipality district region
    register_state register_flags register_company_in register_name register_seat register_legal_form register_vat_id
    register_founded_on register_directors register_staff register_main_trade register_main_nace register_nace
    register_nace_2008 listing_categories listing_rating listing_urls
    description industry org_type opening_hours company_name trade_name
""".split()  # noqa: SIM905
FOR_SCRIPTS = list(dict.fromkeys([*FIXED_COLUMNS, *_LATER_COLUMNS, *COLUMNS, "answers"]))
FOR_PEOPLE = list(dict.fromkeys([*_USEFUL_COLUMNS, *COLUMNS]))


def getter_of(column: str) -> Getter | None:
    """Returns the function that reads a column from a record, or None if the column needs more than the record."""
    return (lambda company: value_of(company, column)) if column.startswith(ANSWER_PREFIX) else GETTERS.get(column)


def answer_column(typed: str, asked: Iterable[str]) -> str | None:
    """Returns the column `answers.NAME` of the question that the user means, whatever the case and diacritics."""
    key = compact(typed.strip().removeprefix(ANSWER_PREFIX))
    return next((ANSWER_PREFIX + name for name in asked if compact(name) == key), None)


def parse_choice(text: str | None, asked: Collection[str] = ()) -> list[str] | None:
    """Returns the columns that `--columns` names, or None if it names none.

    `asked` has the names of the user's questions, which may hold spaces.
    """
    names = []
    for part in (text or "").replace(";", ",").split(","):
        for name in [part] if answer_column(part, asked) else part.split():
            is_answer = name.startswith(ANSWER_PREFIX)  # perhaps one that a user's pipeline will add
            names.append(answer_column(name, asked) or (name if is_answer else name.lower()))
    return list(headers_of(names)) or None


def headers_of(choice: Choice) -> dict[str, str]:
    """Returns each chosen column with its header. Raises for a name that is unknown."""
    headers = dict(choice) if isinstance(choice, Mapping) else {name: name for name in choice}
    known = [*COLUMNS, *NESTED]
    for name in headers.keys() - known:
        if name.startswith(ANSWER_PREFIX):
            continue
        guess = did_you_mean(name, known)
        raise FirmyError(
            f"There is no column “{name}”.{guess} --own-columns names those of your list. Ours are: {', '.join(known)}."
        )
    return headers


def table_headers(choice: Choice, asked: Iterable[str] = ()) -> dict[str, str]:
    """Returns each chosen column with its header, after expanding the fields that are too rich for one cell.

    A field of `NESTED` becomes its columns, and `answers` a column for each question. Raises for an unknown name.
    """
    groups: dict[str, Iterable[str]] = {**NESTED, "answers": [ANSWER_PREFIX + name for name in asked]}
    headers: dict[str, str] = {}
    for name, header in headers_of(choice).items():
        headers |= {column: column for column in groups[name]} if name in groups else {name: header}
    return headers


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """Returns " Did you mean X?" for the known name closest to `typed`, or "" if none is close."""
    return "".join(f" Did you mean {close}?" for close in get_close_matches(typed, known, 1))
