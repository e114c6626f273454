"""Defines a table's columns, and how each is read from a record.

A listing is a directory or register entry that led to the company. `cells` is its row in the user's input list, by
header. `asked` has the names of the user's own questions about each site, whose answers are columns too.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import get_close_matches
from functools import partial
from operator import attrgetter
from typing import Any

from ..enrichment.comparison import read_row
from ..enrichment.doubts import to_check
from ..errors import FirmyError
from ..record import ANSWER_PREFIX, Company, value_of
from ..sources.lists.companies import NAME_NOTE
from ..sources.register.codes import nace_name
from ..text import compact
from ..vocabulary import vocabulary
from .results import FIELDS, Cells, credits_of

Getter = Callable[[Company], Any]
Choice = Iterable[str] | Mapping[str, str]  # names, or names with the headers to give them


def known_name(company: Company, cells: Cells = None) -> str | None:
    """Returns the legal name, else the registered one, the brand, the listed name, or the one in the user's row."""
    return (
        company.company_name
        or (cells or {}).get(NAME_NOTE)
        or company.register.get("name")
        or company.trade_name
        or next((listing.name for listing in company.listings if listing.name), None)
        or (read_row(cells).name if cells else None)
    )


def name_of(company: Company, cells: Cells = None) -> str:
    """Returns the company's name to show. Failing that, it is the row's IČO if there is no site, or else the id."""
    if name := known_name(company, cells):
        return name
    ico = read_row(cells).company_in if cells and not company.url else None
    return f"IČO {ico}" if ico else company.id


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


_REGISTER_KEYS = "company_in name seat legal_form nace state flags vat_id founded_on nace_2008 staff main_nace"
# The fields that are too rich for one cell, with the columns that stand for them.
NESTED: dict[str, dict[str, Getter]] = {
    "listings": {
        "listing_urls": lambda company: [listing.url for listing in company.listings],
        "listing_categories": _categories,
        "listing_rating": lambda company: [listing.rating for listing in company.listings],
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
GETTERS: dict[str, Getter] = {
    **{name: attrgetter(name) for name in FIELDS},
    **NESTED["listings"],
    **NESTED["register"],
    "phone": lambda company: _best_contact(company.phones),
    "email": lambda company: _best_contact(company.emails),
    "to_check": to_check,
    "reason": attrgetter("reason"),
    "name": name_of,
    "differs": lambda _: None,  # only a table fills it, since it needs the user's row
}
COLUMNS = [name for name in GETTERS if name not in NESTED]

ORDERS: dict[str, list[str]] = {order: names.split() for order, names in vocabulary("columns", __package__).items()}
FIXED_COLUMNS = ORDERS["fixed"]
FOR_SCRIPTS = list(dict.fromkeys([*FIXED_COLUMNS, *ORDERS["later"], *COLUMNS, "answers"]))
FOR_PEOPLE = list(dict.fromkeys([*ORDERS["for_people"], *COLUMNS]))


def getter_of(column: str) -> Getter:
    """Returns the function that reads a column from a record."""
    return GETTERS.get(column) or partial(value_of, name=column)


def column_value(company: Company, column: str) -> Any:
    """Returns the value that the record has for a column, which may be a field, a derived column or an answer."""
    return getter_of(column)(company)


def answer_column(typed: str, asked: Iterable[str]) -> str | None:
    """Returns the column `answers.NAME` of the question that the user means, whatever the case and diacritics."""
    key = compact(typed.strip().removeprefix(ANSWER_PREFIX))
    return next((ANSWER_PREFIX + name for name in asked if compact(name) == key), None)


def parse_choice(text: str | None, asked: Collection[str] = ()) -> list[str] | None:
    """Returns the columns that the text of `--columns` names, or None if it is empty. Raises for an unknown name."""
    names = []
    for part in (text or "").replace(";", ",").split(","):
        for name in [part] if answer_column(part, asked) else part.split():  # a question's name may hold spaces
            is_answer = name.startswith(ANSWER_PREFIX)  # a user's pipeline may add this answer later
            names.append(answer_column(name, asked) or (name if is_answer else name.lower()))
    return list(headers_of(names)) or None


def headers_of(choice: Choice) -> dict[str, str]:
    """Returns the header of each chosen column: its name, unless `choice` maps it to another. Raises if unknown."""
    headers = dict(choice) if isinstance(choice, Mapping) else {name: name for name in choice}
    for name in headers:
        if name not in GETTERS and not name.startswith(ANSWER_PREFIX):
            advice = f"--own-columns names those of your list. Ours are: {', '.join([*COLUMNS, *NESTED])}."
            raise FirmyError(f"There is no column “{name}”.{did_you_mean(name, GETTERS)} {advice}")
    return headers


def record_keys(choice: Choice) -> dict[str, str]:
    """Returns each chosen column's key in JSON and Parquet. It leaves out `differs`, which only tables have."""
    return {name: key.removeprefix(ANSWER_PREFIX) for name, key in headers_of(choice).items() if name != "differs"}


def table_headers(choice: Choice, asked: Iterable[str] = ()) -> dict[str, str]:
    """Returns the header of each chosen column, after expanding nested fields such as `register` into their columns."""
    groups: dict[str, Iterable[str]] = {**NESTED, "answers": [ANSWER_PREFIX + name for name in asked]}
    headers: dict[str, str] = {}
    for name, header in headers_of(choice).items():
        headers |= {column: column for column in groups[name]} if name in groups else {name: header}
    return headers


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """Returns " Did you mean X?" for the known name closest to `typed`, or "" if none is close."""
    return "".join(f" Did you mean {close}?" for close in get_close_matches(typed, known, 1))
