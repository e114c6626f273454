"""What the table holds of each record: enough to show, search and filter it without the record itself."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any

from ..enrichment.doubts import SURE, Doubt
from ..export.columns import FOUND_FIELDS, known_name
from ..export.correcting.records import PARTS
from ..export.results import ExportRow
from ..record import Branch, Company, Listing, value_of
from ..sources.lists.companies import users_cells
from ..sources.places.place import credit_for
from ..store.schema import ROW_PREFIX

Row = dict[str, Any]

_found_values = attrgetter(*FOUND_FIELDS)
_OFFERS_A_VALUE = ("differs", "site_register", "changed", "unsure", "missing")


class Table:
    """One row for each record, with the cells and doubts of all the user's rows that lead to it."""

    def __init__(self) -> None:
        self.rows: dict[str, Row] = {}
        self.credits: set[str] = set()

    def fill(self, results: Iterable[ExportRow]) -> None:
        for _ in self.filling(results):
            pass

    def filling(self, results: Iterable[ExportRow]) -> Iterator[Company]:
        """Yields each record as its row is added."""
        for result in results:
            company = result.company
            is_new = not result.repeated and company.id not in self.rows
            if is_new:
                self.rows[company.id] = _row(result.shown, result.cells)
                self.credits.update(filter(None, map(credit_for, company.listings)))
            if row := self.rows.get(company.id):  # a site that is not crawled yet has none
                _add_user_row(row, result)
            if is_new:
                yield company


def _row(company: Company, cells: dict[str, str] | None) -> Row:
    is_entry = not company.url and any(listing.id == company.id for listing in company.listings)
    site = None if is_entry or company.id.startswith(ROW_PREFIX) else company.id
    name = known_name(company, cells) or site
    state = company.register.get("state")
    row = {
        "id": company.id,
        "name": name,
        "brand": company.trade_name
        if company.trade_name and company.trade_name.lower() not in str(name).lower()
        else None,
        "site": site,
        "ico": company.company_in,
        "town": company.municipality or company.city,
        "region": company.region,
        "phone": company.phones[0] if company.phones else None,
        "email": company.emails[0] if company.emails else None,
        "status": company.status,
        "detail": company.status_detail,
        "industry": company.industry,
        "org_type": company.org_type if company.org_type != "unknown" else None,
        "flags": company.register.get("flags"),
        "closed": state if state in ("in_liquidation", "ended") else None,
        "answers": company.answers,
        "filled": "".join(["1" if value and value != "unknown" else "0" for value in _found_values(company)]),
        "more": " | ".join(dict.fromkeys(filter(None, _searched(company)))),
    }
    return {key: value for key, value in row.items() if value}


def _searched(company: Company) -> Iterator[str | None]:
    """Besides the values that the table shows."""
    yield from (company.company_address or company.city, company.vat_id, company.data_box, company.register.get("name"))
    yield from (*company.addresses, *company.phones[1:], *company.emails[1:], *company.aliases, *company.bank_accounts)
    places: list[Branch | Listing] = [*company.branches, *company.listings]
    for place in places:
        yield from (place.name, place.address, *place.phones, *place.emails)


def _add_user_row(row: Row, result: ExportRow) -> None:
    if cells := users_cells(result.cells):
        row.setdefault("cells", []).append(list(cells.items()))  # an object would put `2026` first
    for doubt in result.doubts():
        shown = _doubt(doubt, result.shown)
        if shown not in (doubts := row.setdefault("doubts", [])):
            doubts.append(shown)
            doubts.sort(key=lambda each: each["rank"])


def _doubt(doubt: Doubt, company: Company) -> dict[str, Any]:
    is_weak_item = doubt.kind == "unsure" and isinstance(value_of(company, doubt.field), list)
    shown = {
        "field": PARTS.get(doubt.field, doubt.field),
        "kind": doubt.kind,
        "rank": [round(part, 2) for part in doubt.rank],
        "theirs": doubt.theirs if doubt.kind != "closed" else None,
        "columns": list(doubt.columns),
        "usable": doubt.theirs and doubt.kind in _OFFERS_A_VALUE and doubt.field not in PARTS,
        "values": is_weak_item and [one.value for one in company.evidence[doubt.field] if one.confidence < SURE],
    }
    return {key: value for key, value in shown.items() if value}
