"""Merges a record into a row of the user's list: it fills empty cells, and replaces a value only by their decision."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..extraction.candidates.social import NETWORKS
from ..languages import field_names
from ..record import Company
from ..sources.lists.companies import RowCompany, row_company, row_roles, says_something
from ..sources.lists.headers import Role, Roles, header_key
from ..sources.saved.hours import hours_text
from ..store.decisions import Decision
from ..text import compact, digits
from .comparison import differences, read_row, row_place
from .likeness import is_among, names_agree, place_of

Cells = Mapping[str, str]

_ROLES: dict[str, Role] = {"company_name": "name", "company_in": "company_in", "phones": "phone", "emails": "email"}
_PLACE_ROLES: tuple[Role, ...] = ("address", "house_number", "postcode", "town")
# A column with the name of one of these fields is filled too. One such as `Obor` or `Stav` has the user's own meaning.
_BY_HEADER = {"vat_id", "data_box", "bank_accounts", "opening_hours", *NETWORKS}
_HOUSE_NUMBER = re.compile(r"(.*?)\s*((?:č\. ?\w+\. ?)?\d[\w/]*)?")


def merged_cells(
    company: Company, cells: Cells, decided: Mapping[str, Decision], decided_on: Mapping[str, Sequence[Cells]]
) -> dict[str, str]:
    """Returns the cells that change, by header. `decided_on` has the company's rows as they were at each decision."""
    roles = row_roles(cells)
    named = _named_columns(tuple(cells))
    fillable = [*named.values(), *(headers[0] for headers in roles.values() if headers)]
    if not decided and all(says_something(cells.get(header, "")) for header in fillable):
        return {}
    merge = _Merge(company, cells, roles, decided, decided_on)
    if merge.is_another_company():
        return {}
    merge.website()
    for field, role in _ROLES.items():
        merge.field(field, roles.get(role, []))
    for field, header in named.items():
        merge.field(field, [header])
    merge.address()
    return {header: text for header, text in merge.merged.items() if text != cells.get(header, "")}


@lru_cache(maxsize=16)
def _named_columns(headers: tuple[str, ...]) -> dict[str, str]:
    fields = {header: field_names().get(header_key(header), "") for header in reversed(headers)}
    return {field: header for header, field in fields.items() if field in _BY_HEADER}


class _Merge:
    def __init__(
        self,
        company: Company,
        cells: Cells,
        roles: Roles,
        decided: Mapping[str, Decision],
        decided_on: Mapping[str, Sequence[Cells]],
    ) -> None:
        self._company, self._cells, self._roles = company, cells, roles
        self._decided, self._decided_on = decided, decided_on
        self._row = read_row(cells)
        self._differences = {found.field: found for found in differences(company, cells)}
        self.merged: dict[str, str] = {}

    def is_another_company(self) -> bool:
        """Nothing is taken from a site with another IČO or an unrelated name, until the user has decided about that."""
        doubted = [one.field for one in self._differences.values() if one.another_company or one.field == "company_in"]
        return bool(doubted) and self._decided.keys().isdisjoint(doubted)

    def website(self) -> None:
        if self._company.status in ("ok", "partial") and self._company.url:
            self._fill(self._roles.get("website", []), self._company.url)

    def field(self, field: str, headers: list[str]) -> None:
        value = getattr(self._company, field)
        if field == "company_name" and not value and field not in self._decided:
            value = self._company.register.get("name")
        ours = _texts(value)
        filled = [header for header in headers if says_something(self._cells.get(header, ""))]
        held = {header: self._values(field, header) for header in filled}
        others = [text for text in ours if not any(_is_in(field, text, values) for values in held.values())]
        decision = self._decided.get(field)
        for header, values in held.items() if decision else ():
            assert decision
            if any(_is_in(field, one, ours) for one in values) or not self._was_decided(field, [header]):
                continue
            is_struck = bool(values) and all(_is_in(field, one, _texts(decision.seen)) for one in values)
            differs = header == filled[0] and (field in self._differences or field not in _ROLES)
            if is_struck or (differs and others):
                self.merged[header] = others.pop(0) if others else ""
        if others:
            self._fill(headers, others[0])

    def address(self) -> None:
        """The parts of an address are filled only from an address that agrees with the parts that the row has."""
        company, place = self._company, row_place(self._row)
        columns = {role: self._roles[role][0] for role in _PLACE_ROLES if self._roles.get(role)}
        seat = company.company_address or ("company_address" not in self._decided and company.register.get("seat"))
        if not (columns and seat):
            return
        if (decision := self._decided.get("company_address")) and place and not is_among(place, [place_of(seat)]):
            is_struck = bool(decision.seen) and is_among(place, [place_of(decision.seen)])
            differs = not self._differences.keys().isdisjoint(["company_address", "city"])
            if (is_struck or differs) and self._was_decided("company_address", list(columns.values())):
                self.merged |= {columns[role]: text for role, text in _parts(seat, columns).items()}
                return
        if self._row.columns.keys() & columns.keys() and not (place or self._row.postcode):
            return  # the row holds something that cannot be compared
        if address := next((one for one in [seat, *company.addresses] if _agrees(self._row, one)), None):
            for role, text in _parts(address, columns).items():
                # A street that already ends in its number needs none beside it.
                if role != "house_number" or not digits(self._cells.get(columns.get("address", ""), "")):
                    self._fill([columns[role]], text)

    def _fill(self, headers: list[str], text: str) -> None:
        """Only the best column of a role is filled, so that a landline does not go under `Mobil`."""
        if headers and text and not says_something(self._cells.get(headers[0], "")):
            self.merged[headers[0]] = text

    def _values(self, field: str, header: str) -> list[str]:
        """Returns what a cell holds, in the record's form where the row's reader knows one."""
        if field not in _ROLES:
            return [self._cells[header]]
        others = {name: "" for name in self._roles[_ROLES[field]] if name != header}
        row = row_company({**self._cells, **others}) if others else self._row
        return _texts(row.name if field == "company_name" else getattr(row, field))

    def _was_decided(self, field: str, headers: list[str]) -> bool:
        """A cell that the user has changed since the decision is newer than the decision, and stays."""
        texts = {compact(self._cells.get(header, "")) for header in headers} - {""}
        if any(texts <= set(map(compact, then.values())) for then in self._decided_on.get(field, ())):
            return True
        # The run of the decision may have been pruned. A dismissed difference remembers the cell too.
        return any(f"{one.field}={one.theirs}" in self._decided[field].dismissed for one in self._differences.values())


def _texts(value: Any) -> list[str]:
    return (
        [hours_text(value)]
        if value and isinstance(value, dict)
        else value
        if isinstance(value, list)
        else [value]
        if value
        else []
    )


def _is_in(field: str, text: str, others: Sequence[str]) -> bool:
    if field == "company_name":
        return any(names_agree(text, other) for other in others)
    return _plain(text) in map(_plain, others)


def _plain(text: str) -> str:
    return compact(re.sub(r"^(?:https?://)?(?:www\.)?", "", text.strip().lower()))


def _agrees(row: RowCompany, address: str) -> bool:
    ours, place = place_of(address), row_place(row)
    if row.postcode and ours.postcode and not row.address and row.postcode != ours.postcode:
        return False
    return is_among(place, [ours]) if place else not row.postcode or row.postcode == ours.postcode


def _parts(address: str, columns: Mapping[Role, str]) -> dict[Role, str]:
    """Shares an address out among the columns. The address column takes what has no column of its own."""
    place = place_of(address)
    street, number = place.street or "", ""
    if "house_number" in columns and (found := _HOUSE_NUMBER.fullmatch(street)):
        street, number = found[1], found[2] or ""
    if "town" not in columns:
        street = f"{street}, {place.city or ''}".strip(", ") if "postcode" in columns else address
    parts: dict[Role, str] = {
        "address": street,
        "house_number": number,
        "postcode": place.postcode or "",
        "town": place.city or "",
    }
    return {role: text for role, text in parts.items() if role in columns}
