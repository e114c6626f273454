"""Finds where a row of the user's list contradicts the record. What either side leaves out is no contradiction.

`cells` is the row by header, and `row` the company that was parsed from it. A role is what a column was recognised to
hold, such as `phone` or `town`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

from ..extraction.candidates.addresses.postal import Address, same_address
from ..extraction.candidates.names.legal import core_words, form_letters
from ..extraction.candidates.names.people import name_in
from ..items import Site
from ..record import Company
from ..sources.lists.companies import FOUND_ON_SITE_NOTE, ROLES_NOTE, RowCompany, row_company
from ..sources.lists.headers import Role, header_roles, is_unnamed
from ..stemming import stem
from ..text import compact, digits
from ..vocabulary import folded_set, vocabulary
from .likeness import is_among, name_words, names_agree, place_of, same_town

_COMMON_WORDS = frozenset(map(stem, folded_set(vocabulary("names", __package__)["common"])))
PLACE_ROLES: tuple[Role, ...] = ("address", "house_number", "postcode", "town")
_NATIONAL_DIGITS = 9  # of a phone number without its country code
_SHORTEST_WORD_IN_DOMAIN = 4  # a shorter word of a name occurs in a domain by chance


class Difference(NamedTuple):
    """One contradiction between the user's row and the record."""

    field: str  # the column of ours that says something else
    theirs: str  # what the user's row says
    columns: list[str]  # the headers of the user's cells that say so
    another_company: bool = False  # the row as a whole is about someone else


@dataclass(frozen=True, slots=True, repr=False)
class PrintedValues:
    """All the phones, e-mails and addresses on a site's pages, whoever they belong to.

    A contact in the user's row does not differ if the site prints it anywhere. But a record leaves out the staff's
    contacts, and the store must not hold them, not even hashed: there are so few phone numbers that a hash can be
    reversed by trying them all. So the rows are compared while the pages are in memory, and only the outcome is stored,
    as a note such as `phone` on the row.
    """

    phones: set[str]
    emails: set[str]
    addresses: set[str]

    @classmethod
    def of(cls, site: Site) -> Self:
        """Collects every candidate phone, e-mail and address from the site's pages."""

        def values(field: str) -> set[str]:
            return {str(candidate.value) for candidate in site.candidates if candidate.field == field}

        return cls(values("phones"), values("emails"), values("addresses"))

    def note_row(self, cells: dict[str, str]) -> dict[str, str]:
        """Returns the row with an extra cell that says which of its phone, e-mail and address the site prints.

        An earlier such cell is dropped, and none is added if the site prints none of them.
        """
        cells = {header: cell for header, cell in cells.items() if header != FOUND_ON_SITE_NOTE}
        if not are_comparable(tuple(cells)):
            return cells
        row = read_row(cells)
        is_printed = {
            "phone": not self.phones.isdisjoint(row.phones),
            "email": not self.emails.isdisjoint(row.emails),
            # A town alone does not count, since most sites print the address of some authority in Prague.
            "address": row.address and any(same_address(row.address, address) for address in self.addresses),
        }
        note = " ".join(role for role, printed in is_printed.items() if printed)
        return cells | {FOUND_ON_SITE_NOTE: note} if note else cells


@lru_cache(maxsize=16)
def are_comparable(headers: tuple[str, ...]) -> bool:
    """Returns whether a list with these headers may hold something to compare, such as names, phones or addresses."""
    return bool(header_roles(headers)) or ROLES_NOTE in headers or any(map(is_unnamed, headers))


def read_row(cells: Mapping[str, str]) -> RowCompany:
    """Returns the company that a user's row describes. It is cached, since an export needs it several times."""
    return _read_row(tuple(cells.items()))


@lru_cache(maxsize=1024)
def _read_row(cells: tuple[tuple[str, str], ...]) -> RowCompany:
    return row_company(dict(cells))


def differences(company: Company, cells: Mapping[str, str]) -> list[Difference]:
    """Returns where the row contradicts the record or the state register.

    The row's name and address are each compared with the register only if they do not contradict the record already.
    """
    if not are_comparable(tuple(cells)):
        return []
    row = read_row(cells)

    def difference(field: str, *roles: Role) -> Difference:
        columns = [column for role in roles for column in row.columns.get(role, ())]
        if field in ("phones", "emails"):
            return Difference(field, "; ".join(cells[column] for column in columns), columns)
        single = {"name": row.name, "company_in": row.company_in, "address": row.address or row.town}[roles[0]]
        return Difference(field, single or "", columns if len(roles) > 1 else columns[:1])

    printed = cells.get(FOUND_ON_SITE_NOTE, "").split()
    contradicted = _contradicted_fields(company, row)
    found = {field: difference(field, *roles) for field, roles in contradicted if roles[0] not in printed}
    if row.name and ("phone" not in printed or "company_in" in found) and _is_another_company(company, row, found):
        named = found.pop("company_name", None) or difference("trade_name", "name")
        found = {named.field: named._replace(another_company=True), **found}
    if "company_name" not in found and name_contradicts_register(company, row):
        found["register_name"] = difference("register_name", "name")
    if (
        "address" not in printed
        and found.keys().isdisjoint(("company_address", "city"))
        and seat_contradicts_register(company, row)
    ):
        found["register_seat"] = difference("register_seat", *PLACE_ROLES)
    return list(found.values())


def name_contradicts_register(company: Company, row: RowCompany) -> bool:
    """Returns whether the row's name is neither the registered name nor a short form or brand of it."""
    registered = company.register.get("name")
    return bool(row.name and registered and not _goes_by(company, row.name, registered))


def seat_contradicts_register(company: Company, row: RowCompany) -> bool:
    """Returns whether the row's address is neither the registered seat nor other premises on the site."""
    seat, place = company.register.get("seat"), row_place(row)
    return bool(seat and place and not is_among(place, map(place_of, [seat, *company.addresses])))


def row_place(row: RowCompany) -> Address | None:
    """Returns the row's address, or else its town as an address with no street, or else None."""
    return place_of(row.address) if row.address else Address(None, row.postcode, row.town) if row.town else None


def all_addresses(company: Company) -> list[str]:
    """Returns the seat, if it is known, and then the other addresses."""
    return [address for address in (company.company_address, *company.addresses) if address]


def _contradicted_fields(company: Company, row: RowCompany) -> Iterator[tuple[str, tuple[Role, ...]]]:
    """Yields each field of the record that the row contradicts, with the roles of the row's columns that do."""
    if row.company_in and company.company_in and row.company_in != company.company_in:
        yield "company_in", ("company_in",)
    if row.name and company.company_name and not _goes_by(company, row.name, company.company_name):
        yield "company_name", ("name",)
    if company.status == "partial":
        return  # the row's contacts and address may stand on the page that could not be read
    if row.phones and company.phones and not _shares_a_phone(company, row):
        yield "phones", ("phone",)
    general = (email for email in row.emails if not _is_staff_email(email, company))
    if company.emails and _contacts(company, "emails").isdisjoint(row.emails) and any(general):
        yield "emails", ("email",)
    addresses = all_addresses(company)
    place = row_place(row) if addresses and row.address not in addresses else None
    if place and not is_among(place, map(place_of, addresses)):
        yield "company_address" if row.address else "city", PLACE_ROLES


def _goes_by(company: Company, name: str, legal_name: str) -> bool:
    """Returns whether `name` means the company with this `legal_name`.

    A name with no legal form may also be a shorter or longer form of it, the brand or the domain.
    """
    if names_agree(name, legal_name):
        return True
    if form_letters(name):
        return False
    typed = name_words(name)
    known = [name_words(other) for other in (legal_name, company.trade_name) if other]
    brands = {core_words(company.trade_name or ""), _domain_name(company), compact(company.id)}
    return core_words(name) in brands or any(other and (typed <= other or other <= typed) for other in known)


def _is_another_company(company: Company, row: RowCompany, found: Mapping[str, Difference]) -> bool:
    """Returns whether the row is about another company than the site's. `found` has their differences by field.

    It is if the names have nothing in common and either the IČO differs, or the town differs and no phone or domain
    links the two.
    """
    if found.keys().isdisjoint(("company_in", "company_address", "city")):
        return False
    names = [name for name in (company.company_name, company.trade_name, company.register.get("name")) if name]
    if not names or (row.company_in and row.company_in == company.company_in):
        return False
    typed = _distinctive_words(row.name or "")
    if any(names_agree(row.name or "", name) or typed & _distinctive_words(name) for name in names):
        return False
    if "company_in" in found:
        return True
    if any(len(word) >= _SHORTEST_WORD_IN_DOMAIN and word in _domain_name(company) for word in typed):
        return False
    if _shares_a_phone(company, row):
        return False
    place = row_place(row)
    return place is not None and not any(same_town(place, place_of(other)) for other in all_addresses(company))


def _distinctive_words(name: str) -> set[str]:
    """Returns the stems of a name's words without the common ones, or the whole name if none is left."""
    return {stem(word) for word in name_words(name) if len(word) > 1} - _COMMON_WORDS or {core_words(name)}


def _is_staff_email(email: str, company: Company) -> bool:
    """Returns whether an address is a person's at the company's domain.

    Records leave out such addresses, so the site may well have this one.
    """
    box, _, domain = email.partition("@")
    own = domain == company.id or any(other.endswith(f"@{domain}") for other in company.emails)
    parts = re.split(r"[._-]", box.title())
    return own and len(parts) == 2 and bool(name_in(" ".join(parts)))


def _shares_a_phone(company: Company, row: RowCompany) -> bool:
    """Returns whether the row has one of the record's phones.

    Only digits are compared, since a user's pipeline may have reformatted the record's phones.
    """
    stated = [digits(phone) for phone in _contacts(company, "phones")]
    return any(phone[-_NATIONAL_DIGITS:] in numbers for phone in row.phones for numbers in stated)


def _contacts(company: Company, field: str) -> set[str]:
    """Returns the lower-cased phones or e-mails, as `field` says, of the company and its branches.

    Values that a user's pipeline has joined into one text are split again.
    """
    lists = (getattr(holder, field) for holder in (company, *company.branches))
    return {
        value.lower()
        for values in lists
        for value in (re.split(r"[;,] ?", values) if isinstance(values, str) else values)
    }


def _domain_name(company: Company) -> str:
    """Returns the site's domain without its ending or punctuation: `alfabeta` for `alfa-beta.cz`."""
    return compact(company.id.partition("/")[0].rpartition(".")[0])
