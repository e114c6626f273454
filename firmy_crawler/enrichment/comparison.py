"""Tells whether names, addresses and contacts from different sources mean the same: a site, a list or the register.

`cells` is a row of the user's list by header, and `row` is the company that was parsed from it.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from ..extraction.candidates.addresses.postal import Address, address_from, parse_address, same_address, same_place
from ..extraction.candidates.names.legal import LIQUIDATION, bare_name, core_words, form_letters, legal_form, same_name
from ..items import Site
from ..record import Company
from ..sources.geography.locating import locate
from ..sources.lists.companies import (
    FOUND_ON_SITE_NOTE,
    MAX_CELL_LENGTH,
    ROLES_NOTE,
    RowCompany,
    row_company,
    row_roles,
)
from ..sources.lists.headers import Role, header_roles, is_unnamed
from ..text import compact, digits, words

PLACE_ROLES: tuple[Role, ...] = ("address", "house_number", "postcode", "town")
_COMPANY_FORMS = {"sro", "as", "vos", "ks"}
_RECORD_FORM = re.compile(r"([^,]+ [0-9][0-9/]*[a-z]?), (?:([0-9]{3} [0-9]{2}) ([^,]+)|([^,0-9]+))")
_TOWN_PART = re.compile(r"(?:(?P<postcode>\d{3} ?\d\d) ?)?(?P<town>\D.*)?")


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
        fields = ("phones", "emails", "addresses")
        return cls(*({str(found.value) for found in site.candidates if found.field == field} for field in fields))

    def note_row(self, cells: dict[str, str]) -> dict[str, str]:
        """Returns the user's row with an extra cell that lists which of its phone, e-mail and address the site prints.

        An earlier cell of that kind is dropped, and none is added if the site prints none of the three.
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
    """Returns whether a list with these headers may hold values to compare with a record, such as names or phones."""
    return bool(header_roles(headers)) or ROLES_NOTE in headers or any(map(is_unnamed, headers))


def read_row(cells: Mapping[str, str]) -> RowCompany:
    """Returns the company that a user's row describes. It is cached, since an export needs it several times."""
    return _cached_row_company(tuple(cells.items()))


_cached_row_company = lru_cache(maxsize=1024)(lambda cells: row_company(dict(cells)))


def cells_with_role(cells: Mapping[str, str], role: Role) -> list[str]:
    """Returns the row's cells that hold one kind of value, such as the name. It is far quicker than `read_row`."""
    return [cells.get(header, "")[:MAX_CELL_LENGTH] for header in row_roles(cells).get(role, ())]


def row_place(row: RowCompany) -> Address | None:
    """Returns the row's address, or else its town as an address with no street, or else None."""
    return place_of(row.address) if row.address else Address(None, row.postcode, row.town) if row.town else None


def all_addresses(company: Company) -> list[str]:
    """Returns the seat, if it is known, and then the other addresses."""
    return [address for address in (company.company_address, *company.addresses) if address]


def name_words(name: str) -> set[str]:
    """Returns the words of a name without its legal form, in lower case and without diacritics."""
    return set(words(bare_name(name)))


def name_key(name: str) -> tuple[str, str]:
    """Returns a pair by which company names are compared: the name without its legal form, and the legal form.

    Both parts ignore case, punctuation, academic titles and differences of spelling.
    """
    return core_words(name), form_letters(name)


def names_agree(one: str, other: str) -> bool:
    """Returns whether two names are one company's, whatever their spelling.

    Names with different company forms, such as `s.r.o.` and `a.s.`, never agree.
    """
    if one == other or compact(one) == compact(other):
        return True
    one, other = LIQUIDATION.sub("", one), LIQUIDATION.sub("", other)
    if len({form_letters(one), form_letters(other)} & _COMPANY_FORMS) > 1:
        return False
    if core_words(one) == core_words(other) or (same_name(one, other) and digits(one) == digits(other)):
        return True
    # A sole trader or a school is often printed with more or fewer words than it is registered with. A company is not.
    shorter, longer = sorted(map(name_words, (one, other)), key=len)
    both_companies = legal_form(one)[1] == legal_form(other)[1] == "company"
    return len(shorter) > 1 and shorter <= longer and not both_companies


@lru_cache(maxsize=4096)
def place_of(text: str) -> Address:
    """Splits an address into street, postcode and town.

    Unlike the parser for pages, it also accepts an incomplete address, such as a street with no number or town.
    """
    if parts := _RECORD_FORM.fullmatch(text):  # `Street 1, 110 00 Town` needs no slow parser
        return Address(parts[1], parts[2], parts[3] or parts[4])
    if address := parse_address(text):
        return address
    street, _, last = text.rpartition(", ")
    if (town := _TOWN_PART.fullmatch(last)) and (street or town["postcode"]):
        return address_from(street, town["postcode"], town["town"])
    return address_from(text, None, None)


def is_among(place: Address, others: Iterable[Address]) -> bool:
    """Returns whether an address may be the same as one of the others. If either gives no street, the towns decide."""
    return any(_same_street(place, other) and same_town(place, other) for other in others)


def same_town(one: Address, other: Address) -> bool:
    """Returns True unless the towns are known to differ: `Praha 4` is in `Praha`, and `Brno-Židenice` in `Brno`."""
    if one.postcode and one.postcode == other.postcode:
        return True
    if one.postcode and other.postcode and one.postcode[0] != other.postcode[0]:
        return False
    if not one.city or not other.city or compact(one.city) == compact(other.city):
        return True
    first, second = (locate(place.city, place.postcode, str(place)) for place in (one, other))
    if first.municipality and first.municipality == second.municipality:
        return True
    # An address may name the village in place of a street, or the town that has its post office.
    for town, address in [(one.city, other), (other.city, one)]:
        if f" {' '.join(words(town))} " in f" {' '.join(words(str(address)))} ":
            return True
    return not (first.municipality and second.municipality) and words(one.city)[:1] == words(other.city)[:1]


def _same_street(one: Address, other: Address) -> bool:
    """Returns True unless both addresses name a street, and the streets or house numbers differ."""
    if one.street == other.street or not (_has_street(one) and _has_street(other)):
        return True
    return same_place(Address(one.street, None, None), Address(other.street, None, None))


def _has_street(place: Address) -> bool:
    """Returns whether the street part holds a real word, and not only a number or an abbreviation."""
    return any(len(word) > 2 and word.isalpha() for word in words(place.street or ""))
