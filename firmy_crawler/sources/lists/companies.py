"""Reads what a row of the user's list says of its company.

A row is a mapping of headers to cells. It may also hold the crawler's notes, which are stored and passed on with it.
Their keys start with a space, which no header does. A column's role is what it holds, such as the name or the town.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import orjson

from ...extraction.candidates.addresses.parts import is_town
from ...extraction.candidates.addresses.postal import Address, address_from, parse_address
from ...extraction.candidates.emails import is_freemail, normalise_email
from ...extraction.candidates.identifiers import has_check_digit, normalise_ico
from ...extraction.candidates.names.legal import legal_form
from ...extraction.candidates.phones import numbers_in
from ...text import compact, digits, fold, squeeze
from .headers import (
    BARE_LIST,
    NAME_KEYS,
    WORDS,
    Role,
    Roles,
    has_only_header_words,
    header_roles,
    is_unnamed,
    label_roles,
    may_be_another_number,
)
from .websites import is_email, is_website, mail_domains

MAX_CELL_LENGTH = 500
PHONE_DIGITS = 9  # without the country code
MAX_TOWN_WORDS = 4
ROLES_NOTE = " roles"  # the columns by role, as JSON, for a list whose headers do not show all the roles
FOUND_ON_SITE_NOTE = " printed"  # the roles, such as `phone email`, whose values were also found on the row's site
NAME_NOTE = " called"  # the company's name in an exported table that its record was read back from
IDENTIFYING: tuple[Role, ...] = ("website", "name", "company_in", "address", "house_number", "town", "postcode")

_ADDRESS_ROLES: tuple[Role, ...] = ("address", "house_number", "postcode", "town")
_DECIMALS = re.compile(r"[.,]0{1,2}$")  # left over when a whole number was saved as a float
_THOUSANDS = re.compile(r"[0-9]{1,3}(?:[.,][0-9]{3})+")
_ICO = re.compile(r"'?(?:i[cč]o?[:.]?\s*|cz ?)?[0-9][0-9\s]{0,12}", re.IGNORECASE)
_ICO_AMONG_WORDS = re.compile(r"\b(?:cz|i[cč]o?)?([0-9]{8})\b", re.IGNORECASE)
_EXPONENT = re.compile(r"([0-9])(?:[.,]([0-9]+))?e\+?([0-9]{1,2})", re.IGNORECASE)
_POSTCODE = re.compile(r"(?<![0-9/])[1-7][0-9]{2} ?[0-9]{2}(?![0-9/])")
_BETWEEN_VALUES = re.compile(r"[\s,;|/<>]+")
_UNIT_OR_HINT = re.compile(r"\([^()\d@]*\)|\[[^\[\]\d@]*\]")  # under a header: `(povinné)`, `[tis. Kč]`

_TOTAL = re.compile(
    r"\b(?:celkem|(?:mezi)?sou[čc]et|subtotal|grand total)\b"  # anywhere, as in Excel's subtotal `Brno Celkem`
    r"|^(?:total|suma?|σ|∑|pr[ůu]m[ěe]r|average|po[čc]et|count)(?:[\W\d]*$|\W+(?:za|for|of|firem|z[áa]znam[ůu])\b)"
)

MIN_ICO_DIGITS = 4  # a shorter number in a column of IČOs is more likely a count
USUAL_ICO_DIGITS = 6  # most IČOs have at least this many after their leading zeros


@dataclass(slots=True)
class RowCompany:
    """The facts that one row of the user's list gives about its company."""

    name: str | None = None
    company_in: str | None = None  # eight digits
    address: str | None = None  # a street at least, with the postcode and the town of the other columns
    town: str | None = None  # as typed, from its own column or from the address
    postcode: str | None = None  # 602 00
    phones: list[str] = field(default_factory=list)  # E.164
    emails: list[str] = field(default_factory=list)
    columns: Roles = field(default_factory=dict)  # the headers of the cells that these values came from


def row_company(cells: Mapping[str, str]) -> RowCompany:
    """Returns the company that a row describes. It is empty for a row of totals or units."""
    columns = _filled_columns(cells)

    def values(role: Role) -> list[str]:
        """Returns the row's cells that have the role, each on one line and without a number's formatting."""
        texts = (cells[header][:MAX_CELL_LENGTH].replace("\n", ", ") for header in columns.get(role, ()))
        return [_plain_number(squeeze(text)) for text in texts]

    icos = (ico_in(cells[header], checked=may_be_another_number(header)) for header in columns.get("company_in", ()))
    numbers = (number for cell in values("phone") for number, *_ in numbers_in(fold(cell)))
    emails = (normalise_email(word) for cell in values("email") for word in _BETWEEN_VALUES.split(cell) if "@" in word)
    address, house, postcode, town = (next(iter(values(role)), "") for role in _ADDRESS_ROLES)
    if code := _POSTCODE.search(town):
        postcode, town = postcode or code[0], _POSTCODE.sub("", town)
    address = f"{address} {house}".strip() if address else ""
    is_only_a_town = not town and not digits(address) and "," not in address and is_town(address)
    parts = address_from(None, postcode, address) if is_only_a_town else combined_address(address, postcode, town)
    return RowCompany(
        name=squeeze(cells[columns["name"][0]][:MAX_CELL_LENGTH]) if "name" in columns else None,
        company_in=next(filter(None, icos), None),
        address=str(parts) if parts.street else None,
        town=squeeze(town).strip(" ,") or parts.city,
        postcode=parts.postcode,
        phones=list(dict.fromkeys(numbers)),
        emails=list(dict.fromkeys(filter(None, emails))),
        columns=columns,
    )


def combined_address(street: str | None, postcode: str | None, town: str | None) -> Address:
    """Returns one address made of a street, a postcode and a town.

    If `street` holds a whole address, the postcode and the town in that address are used first.
    """
    whole = parse_address(street) if street else None
    if whole and (whole.city or whole.postcode):
        return address_from(whole.street, whole.postcode or postcode, whole.city or town, whole.quarter)
    return address_from(street, postcode, town)


def company_mail_domains(cells: Mapping[str, str]) -> tuple[str, ...]:
    """Returns the domains of the e-mail addresses in the row's e-mail and website columns, except freemail ones."""
    roles = row_roles(cells)
    texts = [cells.get(header, "") for header in (*roles.get("website", ()), *roles.get("email", ()))]
    domains = (domain for text in texts if "@" in text for domain in mail_domains(text))
    return tuple(domain for domain in dict.fromkeys(domains) if not is_freemail(domain))


def users_cells(cells: Mapping[str, str] | None) -> dict[str, str]:
    """Returns the row as the user wrote it, without the crawler's notes."""
    return {header: cell for header, cell in (cells or {}).items() if not header.startswith(" ")}


def row_roles(cells: Mapping[str, str]) -> Roles:
    """Returns the headers of the row's columns by role.

    The roles come from the row's ROLES_NOTE if it has one. Otherwise they come from the headers, and for a column with
    no header from its cell.
    """
    if note := cells.get(ROLES_NOTE):
        # In a single column of names, a cell with an IČO is read as an IČO.
        is_number = BARE_LIST in cells and cell_role(cells[BARE_LIST]) == "company_in"
        return {"company_in": [BARE_LIST]} if is_number else _noted_roles(note)
    roles = roles_by_header(tuple(cells))
    # The one column of a list with no header may hold a website in one row, and a name or an IČO in the next.
    for header in filter(is_unnamed, cells):
        if role := "website" if is_website(cells[header]) else cell_role(cells[header]):
            roles = roles | {role: [*roles.get(role, ()), header]}
    return roles


@lru_cache(maxsize=256)
def roles_by_header(headers: tuple[str, ...]) -> Roles:
    """Returns the headers by the role that each names. Unlike `header_roles`, it includes the first website column."""
    websites = [header for header in headers if has_only_header_words(header, "website")]
    return header_roles(headers) | {"website": websites[:1]} if websites else header_roles(headers)


def ico_in(cell: str, *, checked: bool = False) -> str | None:
    """Returns the cell's IČO with any leading zeros that Excel has stripped put back, or None if it has none.

    With `checked`, the check digit must be right, and the cell must hold nothing but the number and perhaps its prefix.
    """
    text = _plain_number(cell.strip().removeprefix("=").strip('"'))  # a CSV may write ="00123455" to keep zeros
    if _EXPONENT.fullmatch(text):
        return None  # Excel has rounded the number, so digits are lost
    number, length = normalise_ico(text), len(digits(text))
    is_valid = bool(number and has_check_digit(number))
    if _ICO.fullmatch(text):
        is_long = length >= MIN_ICO_DIGITS
        is_ico = (is_valid and is_long) if checked else (is_valid or is_long)
        return number if is_ico else None
    if checked:
        return None
    if whole := set(_ICO_AMONG_WORDS.findall(text)):  # the IČO stands beside a note or a VAT number
        return normalise_ico(whole.pop()) if len(whole) == 1 else None
    # Other punctuation may group an IČO's digits, but also those of a date or a note.
    return number if is_valid and length >= USUAL_ICO_DIGITS else None


def is_meaningful_cell(cell: str) -> bool:
    """Returns False for an empty cell, and for a placeholder or a hint such as `n/a`, `tis. Kč` or `(text)`."""
    if _UNIT_OR_HINT.fullmatch(cell.strip()):
        return False
    key = compact(cell[:MAX_CELL_LENGTH])
    is_in_another_script = not key and any(map(str.isalpha, cell[:MAX_CELL_LENGTH]))
    return is_in_another_script or (bool(key) and key not in WORDS["nothing"])


def cell_role(cell: str) -> Role | None:
    """Returns the role that a cell's value shows beyond doubt, without its header. A website gives None."""
    text = cell.strip()
    if not text or len(text) > MAX_CELL_LENGTH or is_website(text):
        return None
    if is_email(text):
        return "email"
    if len(digits(text)) >= USUAL_ICO_DIGITS and ico_in(text, checked=True):
        return "company_in"
    if len(digits(text)) >= PHONE_DIGITS and not any(map(str.isalpha, text)) and any(numbers_in(fold(text))):
        return "phone"
    if " " in text and legal_form(text)[1] and not header_roles((text,)):
        return "name"
    if _POSTCODE.search(text) and parse_address(text):
        return "address"
    return "town" if is_town(text) and len(text.split()) <= MAX_TOWN_WORDS else None


@lru_cache(maxsize=64)
def _noted_roles(note: str) -> Roles:
    """Returns the roles of a list's columns, from the JSON that is stored with each row under ROLES_NOTE."""
    return dict(orjson.loads(note))


def _filled_columns(cells: Mapping[str, str]) -> Roles:
    """Returns by role the headers of the row's cells that hold a real value, and no placeholder such as `n/a`.

    The result is empty for a row of totals, and for one that only labels the columns again.
    """
    columns: Roles = {}
    for role, headers in row_roles(cells).items():
        if filled := [header for header in headers if is_meaningful_cell(cells.get(header, ""))]:
            columns[role] = filled
    return {} if _is_totals_row(cells) or _is_second_header(cells, columns) else columns


def _plain_number(cell: str) -> str:
    """Returns the digits of a whole number such as `604,270,318.00` or `6.04270318E+08`, and other text as it is."""
    text = _DECIMALS.sub("", cell)
    if (exponent := _EXPONENT.fullmatch(text)) and len(exponent[2] or "") == int(exponent[3]):
        return exponent[1] + (exponent[2] or "")
    return digits(text) if _THOUSANDS.fullmatch(text) else text


def _is_totals_row(cells: Mapping[str, str]) -> bool:
    """Returns whether the row's first text is like `Celkem:`, `Brno Celkem` or `Průměr`, and has no legal form."""
    first = next((cell for header, cell in cells.items() if cell and not header.startswith(" ")), "")[:MAX_CELL_LENGTH]
    return bool(_TOTAL.search(first.strip().lower())) and not legal_form(first)[1]


def _is_second_header(cells: Mapping[str, str], columns: Roles) -> bool:
    """Returns whether the row only labels the columns again, as `Company; City` does under `Firma; Město`.

    `columns` has the headers of the row's filled cells by role.
    """
    if "name" not in columns or compact(cells[columns["name"][0]][:MAX_CELL_LENGTH]) not in NAME_KEYS:
        return False
    return len(label_roles([cells[headers[0]] for headers in columns.values()])) > 1
