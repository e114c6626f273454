"""Reads what a row of the user's list says of its company.

A row is a mapping of headers to cells. It may also hold notes of ours, so that they are stored and passed on with it.
Their keys start with a space, which no header does.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import orjson

from ...extraction.candidates.addresses.parts import is_town
from ...extraction.candidates.addresses.postal import address_from, parse_address
from ...extraction.candidates.emails import is_freemail, normalise_email
from ...extraction.candidates.identifiers import has_check_digit, normalise_ico
from ...extraction.candidates.names.legal import legal_form
from ...extraction.candidates.phones import numbers_in
from ...text import compact, digits, fold, squeeze
from .headers import BARE_LIST, Role, Roles, header_roles, is_unnamed, listed, may_be_another_number, names_only
from .websites import is_email, is_website, mail_domains

LONGEST_CELL = 500
ROLES_NOTE = " roles"  # the columns by their roles, as JSON, in a list whose headers do not tell them all
PRINTED_NOTE = " printed"  # the roles, such as `phone email`, whose cells the row's site prints
NAME_NOTE = " called"  # what a table that we wrote calls the company, where its record is read back from that table
IDENTIFYING: tuple[Role, ...] = ("website", "name", "company_in", "address", "house_number", "town", "postcode")

_DECIMALS = re.compile(r"[.,]0{1,2}$")  # what a number keeps from having been a float
_THOUSANDS = re.compile(r"[0-9]{3}(?:,[0-9]{3}){2,3}")
_ICO = re.compile(r"'?(?:i[cč]o?[:.]?\s*|cz ?)?[0-9][0-9\s]{0,12}", re.IGNORECASE)
_ICO_AMONG_WORDS = re.compile(r"\b(?:cz|i[cč]o?)?([0-9]{8})\b", re.IGNORECASE)
_EXPONENT = re.compile(r"([0-9])(?:[.,]([0-9]+))?e\+?([0-9]{1,2})", re.IGNORECASE)
_POSTCODE = re.compile(r"(?<![0-9/])[1-7][0-9]{2} ?[0-9]{2}(?![0-9/])")
_BETWEEN_VALUES = re.compile(r"[\s,;|/<>]+")
_TOTAL = re.compile(r"(?:celkem|(?:mezi|celkovy )?soucet|(?:sub|grand )?total)(?:[\W\d]*| (?:za|for|firem)\b.*)")
_HINT = re.compile(r"\([^()\d@]*\)|\[[^\[\]\d@]*\]")  # under a header: `(povinné)`, `[tis. Kč]`
_NOTHING = frozenset(listed("nothing"))


@dataclass(slots=True)
class RowCompany:
    name: str | None = None
    company_in: str | None = None  # eight digits
    address: str | None = None  # a street at least, with the postcode and the town of the other columns
    town: str | None = None  # as typed, from its own column or from the address
    postcode: str | None = None  # 602 00
    phones: list[str] = field(default_factory=list)  # E.164
    emails: list[str] = field(default_factory=list)
    columns: Roles = field(default_factory=dict)  # the headers of the filled cells behind these


def row_company(cells: Mapping[str, str]) -> RowCompany:
    columns = _filled_columns(cells)

    def values(role: Role) -> list[str]:
        return [squeeze(cells[header][:LONGEST_CELL].replace("\n", ", ")) for header in columns.get(role, ())]

    def first(role: Role) -> str:
        return next(iter(values(role)), "")

    icos = (ico_in(cells[header], checked=may_be_another_number(header)) for header in columns.get("company_in", ()))
    numbers = (number for cell in values("phone") for number, *_ in numbers_in(fold(_unformatted(cell))))
    emails = (normalise_email(word) for cell in values("email") for word in _BETWEEN_VALUES.split(cell) if "@" in word)
    company = RowCompany(
        name=squeeze(cells[columns["name"][0]][:LONGEST_CELL]) if "name" in columns else None,
        company_in=next(filter(None, icos), None),
        phones=list(dict.fromkeys(numbers)),
        emails=list(dict.fromkeys(filter(None, emails))),
        columns=columns,
    )
    street = f"{first('address')} {first('house_number')}".strip() if first("address") else ""
    _place(company, street, _DECIMALS.sub("", first("postcode")), first("town"))
    return company


def company_mail_domains(cells: Mapping[str, str]) -> tuple[str, ...]:
    """Returns the domains of the row's e-mail addresses, also of one in its column of websites, except freemail."""
    roles = row_roles(cells)
    texts = [cells.get(header, "") for header in (*roles.get("website", ()), *roles.get("email", ()))]
    domains = (domain for text in texts if "@" in text for domain in mail_domains(text))
    return tuple(domain for domain in dict.fromkeys(domains) if not is_freemail(domain))


def users_cells(cells: Mapping[str, str] | None) -> dict[str, str]:
    """The row as the user wrote it, without our notes."""
    return {header: cell for header, cell in (cells or {}).items() if not header.startswith(" ")}


def row_roles(cells: Mapping[str, str]) -> Roles:
    """The row's columns by what they hold."""
    if note := cells.get(ROLES_NOTE):
        # An IČO among a bare list of names is still an IČO.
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
    """The roles of a row that has no note of them."""
    websites: Roles = {"website": [header for header in headers if names_only(header, "website")][:1]}
    return header_roles(headers) | (websites if websites["website"] else {})


@lru_cache(maxsize=64)
def _noted_roles(note: str) -> Roles:
    return dict(orjson.loads(note))


def ico_in(cell: str, *, checked: bool = False) -> str | None:
    """The IČO with the zeros that Excel has stripped. With `checked`, only one with a right check digit."""
    text = _DECIMALS.sub("", cell.strip().removeprefix("=").strip('"'))  # ="00123455" keeps the zeros in a CSV
    if exponent := _EXPONENT.fullmatch(text):
        text = exponent[1] + (exponent[2] or "")
        if len(text) != int(exponent[3]) + 1:
            return None  # Excel has rounded it
    if _ICO.fullmatch(text):
        number = normalise_ico(text)
        return number if not checked or (number and len(digits(text)) >= 4 and has_check_digit(number)) else None
    if checked:
        return None
    if whole := set(_ICO_AMONG_WORDS.findall(text)):  # beside a note, or its own DIČ
        return normalise_ico(whole.pop()) if len(whole) == 1 else None
    # Other punctuation may group an IČO's digits, but also those of a date or a note.
    number = normalise_ico(text)
    return number if number and len(digits(text)) >= 6 and has_check_digit(number) else None


def _filled_columns(cells: Mapping[str, str]) -> Roles:
    columns: Roles = {}
    first = next((cell for header, cell in cells.items() if cell and not header.startswith(" ")), "")
    if _is_total(first):  # the sum of a column of IČOs would pass for one
        return columns
    for role, headers in row_roles(cells).items():
        if filled := [header for header in headers if says_something(cells.get(header, ""))]:
            columns[role] = filled
    return columns


def _is_total(cell: str) -> bool:
    """Whether the cell begins a row of sums, as `Celkem:`, `Mezisoučet 12` and `Celkem za Brno` do."""
    return bool(_TOTAL.fullmatch(fold(cell[:LONGEST_CELL]).strip())) and not legal_form(cell[:LONGEST_CELL])[1]


def says_something(cell: str) -> bool:
    """False for an empty cell, and for one such as `n/a`, `Celkem` or `(text)`."""
    if _HINT.fullmatch(cell.strip()):
        return False
    key = compact(cell[:LONGEST_CELL])
    return key not in _NOTHING if key else any(map(str.isalpha, cell[:LONGEST_CELL]))  # letters of another script


def cell_role(cell: str) -> Role | None:
    """What the cell holds, judged without its header. Only what cannot be anything else counts."""
    text = cell.strip()
    if not text or len(text) > LONGEST_CELL or is_website(text):
        return None
    if is_email(text):
        return "email"
    if len(digits(text)) >= 6 and ico_in(text, checked=True):
        return "company_in"
    if len(digits(text)) >= 9 and not any(map(str.isalpha, text)) and any(numbers_in(fold(text))):
        return "phone"
    if " " in text and legal_form(text)[1] and not header_roles((text,)):
        return "name"
    if _POSTCODE.search(text) and parse_address(text):
        return "address"
    return "town" if is_town(text) and len(text.split()) <= 4 else None


def _unformatted(cell: str) -> str:
    """A phone number without what a spreadsheet's number format has added to it: `604,270,318.00`."""
    text = _DECIMALS.sub("", cell)
    return text.replace(",", " ") if _THOUSANDS.fullmatch(text) else text


def _place(company: RowCompany, address: str, postcode: str, town: str) -> None:
    """Joins an address that stands in one column or in several. The address column may also hold a town alone."""
    if code := _POSTCODE.search(town):
        postcode, town = postcode or code[0], _POSTCODE.sub("", town)
    whole = parse_address(address) if address else None
    if whole and (whole.city or whole.postcode):
        parts = address_from(whole.street, whole.postcode or postcode, whole.city or town, whole.quarter)
    elif not town and not digits(address) and "," not in address and is_town(address):
        parts = address_from(None, postcode, address)
    else:
        parts = address_from(address, postcode, town)
    company.address = str(parts) if parts.street else None
    company.town, company.postcode = squeeze(town).strip(" ,") or parts.city, parts.postcode
