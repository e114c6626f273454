"""Merges a record into a row of the user's input list: it fills empty cells, and seldom replaces a filled one.

A filled cell is replaced only after a decision, which is the user's correction or confirmation of a field. `decided`
has the decision in force for each field, and `decided_on` the company's rows as they were when each was made. A role is
what a column was recognised to hold, such as `phone` or `town`.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..extraction.candidates.social import NETWORKS
from ..languages import field_names
from ..record import Company
from ..sources.lists.companies import RowCompany, is_meaningful_cell, row_company, row_roles
from ..sources.lists.headers import Role, header_key
from ..sources.saved.hours import hours_text
from ..store.decisions import Decision
from ..text import compact, digits
from .comparison import PLACE_ROLES, is_among, names_agree, place_of, read_row, row_place
from .corrections import as_list
from .doubts import differences

Cells = Mapping[str, str]
RowsByField = Mapping[str, Sequence[Cells]]  # for each decided field, the company's rows as they were when decided

_ROLES: dict[str, Role] = {"company_name": "name", "company_in": "company_in", "phones": "phone", "emails": "email"}
# A column that is headed as one of these fields is filled too. Others, such as `Obor`, have the user's own meaning.
_BY_HEADER = {"vat_id", "data_box", "bank_accounts", "opening_hours", *NETWORKS}
_URL_START = re.compile(r"^(?:https?://)?(?:www\.)?")
_HOUSE_NUMBER = re.compile(r"(.*?)\s*((?:č\. ?\w+\. ?)?\d[\w/]*)?")


def merged_cells(
    company: Company, cells: Cells, decided: Mapping[str, Decision], decided_on: RowsByField
) -> dict[str, str]:
    """Returns the new texts of the row's cells that change, by header. A row about another company gets none."""
    roles = row_roles(cells)
    named = _named_columns(tuple(cells))
    fillable = [*named.values(), *(headers[0] for headers in roles.values() if headers)]
    if not decided and all(is_meaningful_cell(cells.get(header, "")) for header in fillable):
        return {}
    row = _RowMerge(company, cells, decided, decided_on)
    if row.is_another_company():
        return {}
    if company.status in ("ok", "partial"):
        row.fill(roles.get("website", []), company.url or "")
    for field, role in _ROLES.items():
        row.merge_field(field, roles.get(role, []))
    for field, header in named.items():
        row.merge_field(field, [header])
    row.merge_address()
    return {header: text for header, text in row.merged.items() if text != cells.get(header, "")}


@lru_cache(maxsize=16)
def _named_columns(headers: tuple[str, ...]) -> dict[str, str]:
    """Maps fields such as `vat_id` and `facebook` (`_BY_HEADER`) to the first of the `headers` that names each."""
    fields = {header: field_names().get(header_key(header), "") for header in reversed(headers)}
    return {field: header for header, field in fields.items() if field in _BY_HEADER}


class _RowMerge:
    """Collects in `merged` the new texts of one row's cells."""

    def __init__(
        self, company: Company, cells: Cells, decided: Mapping[str, Decision], decided_on: RowsByField
    ) -> None:
        """Parses the user's row, and finds the fields in which it contradicts the company's record."""
        self._company, self._cells, self._roles = company, cells, row_roles(cells)
        self._decided, self._decided_on = decided, decided_on
        self._row = read_row(cells)
        self._differences = {found.field: found for found in differences(company, cells)}
        self.merged: dict[str, str] = {}

    def is_another_company(self) -> bool:
        """Returns whether the row seems to be another company's than the site, unless the user has overruled that."""
        doubted = [
            field for field, one in self._differences.items() if one.kind == "another_company" or field == "company_in"
        ]
        return bool(doubted) and self._decided.keys().isdisjoint(doubted)

    def merge_field(self, field: str, headers: list[str]) -> None:
        """Merges one field of the record into the row's columns with these headers.

        An empty first column gets the record's first value that the row lacks. A filled cell is replaced only if the
        user's decision on the field removed the cell's value, or confirmed a different value.
        """
        value = getattr(self._company, field)
        if field == "company_name" and not value and field not in self._decided:
            value = self._company.register.get("name")
        ours = _texts(value)
        filled = [header for header in headers if is_meaningful_cell(self._cells.get(header, ""))]
        held = {header: self._values(field, header) for header in filled}
        unused = [text for text in ours if not any(_is_in(field, text, values) for values in held.values())]
        for header, values in held.items() if field in self._decided else ():
            if any(_is_in(field, one, ours) for one in values) or self._is_edited(field, [header]):
                continue
            is_removed = bool(values) and all(_is_in(field, one, _texts(self._decided[field].seen)) for one in values)
            differs = header == filled[0] and (field in self._differences or field not in _ROLES)
            if is_removed or (differs and unused):
                self.merged[header] = unused.pop(0) if unused else ""
        if unused:
            self.fill(headers, unused[0])

    def merge_address(self) -> None:
        """Replaces the row's address if the user has decided on another seat, or else fills its empty address cells.

        Empty cells are filled only from an address of the record that agrees with the parts that the row has.
        """
        company, place = self._company, row_place(self._row)
        columns = {role: self._roles[role][0] for role in PLACE_ROLES if self._roles.get(role)}
        seat = company.company_address or ("company_address" not in self._decided and company.register.get("seat"))
        if not (columns and seat):
            return
        if (decision := self._decided.get("company_address")) and place and not is_among(place, [place_of(seat)]):
            is_removed = bool(decision.seen) and is_among(place, [place_of(decision.seen)])
            differs = not self._differences.keys().isdisjoint(["company_address", "city"])
            if (is_removed or differs) and not self._is_edited("company_address", list(columns.values())):
                self.merged |= {columns[role]: text for role, text in _split_address(seat, columns).items()}
                return
        if self._row.columns.keys() & columns.keys() and not (place or self._row.postcode):
            return  # the row's address cells hold text that is not an address
        if address := next((one for one in [seat, *company.addresses] if _fits_row_address(self._row, one)), None):
            for role, text in _split_address(address, columns).items():
                # The house number's column stays empty if the street's cell already has a number.
                if role != "house_number" or not digits(self._cells.get(columns.get("address", ""), "")):
                    self.fill([columns[role]], text)

    def fill(self, headers: list[str], text: str) -> None:
        """Puts the text into the first of these columns, if that cell is empty.

        It never goes into a later one, so that a landline does not end up under a second header such as `Mobil`.
        """
        if headers and text and not is_meaningful_cell(self._cells.get(headers[0], "")):
            self.merged[headers[0]] = text

    def _values(self, field: str, header: str) -> list[str]:
        """Returns the field's values in the cell under `header`. A name, IČO, phone or e-mail is parsed first."""
        if field not in _ROLES:
            return [self._cells[header]]
        blanked = {name: "" for name in self._roles[_ROLES[field]] if name != header}
        row = row_company({**self._cells, **blanked}) if blanked else self._row
        return _texts(row.name if field == "company_name" else getattr(row, field))

    def _is_edited(self, field: str, headers: list[str]) -> bool:
        """Returns whether the user has edited the row's cells under `headers` since their decision on the field."""
        texts = {compact(self._cells.get(header, "")) for header in headers} - {""}
        if any(texts <= set(map(compact, then.values())) for then in self._decided_on.get(field, ())):
            return False
        # The run with the old row may have been deleted, but a dismissed doubt also stores the cell's old text.
        return not any(one.key in self._decided[field].dismissed for one in self._differences.values())


def _texts(value: Any) -> list[str]:
    """Returns a field's values as texts for cells. Opening hours are one text."""
    return [hours_text(value)] if value and isinstance(value, dict) else as_list(value)


def _is_in(field: str, text: str, others: Sequence[str]) -> bool:
    """Returns whether `text` equals one of `others`, ignoring case, punctuation and a leading `https://www.`.

    If `field` is the company's name, different spellings of one name are equal too.
    """
    if field == "company_name":
        return any(names_agree(text, other) for other in others)
    first, *rest = (compact(_URL_START.sub("", each.strip().lower())) for each in (text, *others))
    return first in rest


def _fits_row_address(row: RowCompany, address: str) -> bool:
    """Returns whether the address agrees with whichever of street, postcode and town the row has."""
    ours, place = place_of(address), row_place(row)
    if row.postcode and ours.postcode and not row.address and row.postcode != ours.postcode:
        return False
    return is_among(place, [ours]) if place else not row.postcode or row.postcode == ours.postcode


def _split_address(address: str, columns: Mapping[Role, str]) -> dict[Role, str]:
    """Splits an address among the list's columns for street, house number, postcode and town, and returns it by role.

    The street's column has the role "address". It also gets the house number and the town if those have no column,
    and the postcode if the town has none either.
    """
    place = place_of(address)
    street, number = place.street or "", ""
    if "house_number" in columns and (found := _HOUSE_NUMBER.fullmatch(street)):
        street, number = found[1], found[2] or ""
    if "town" not in columns:
        street = f"{street}, {place.city or ''}".strip(", ") if "postcode" in columns else address
    parts = zip(PLACE_ROLES, [street, number, place.postcode, place.city], strict=True)
    return {role: text or "" for role, text in parts if role in columns}
