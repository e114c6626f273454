"""Makes the rows of the page's table, and writes the report: one HTML file with a run's records and their evidence.

A table row holds enough to show, search and filter a record without the record. The user's rows are those of the list
that the user gave to the crawl, and several may lead to one record. A doubt is a reason to check one field of a record.
ARES is the state's register of businesses.
"""

import gzip
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from operator import attrgetter
from pathlib import Path
from typing import Any

import orjson

from ..enrichment.doubts import SURE, Doubt
from ..export.columns import known_name
from ..export.correcting.records import PARTS
from ..export.files import staged
from ..export.layout import CHECK_HEADER, DIFFERING, UNSURE, Layout, colour_of
from ..export.results import FOUND_FIELDS, ExportRow
from ..export.tables import shared_headers
from ..languages import LANGUAGES, words_in
from ..messages import Message
from ..record import Branch, Company, Listing, value_of
from ..sources.geography.locating import fill_geography
from ..sources.lists.companies import NAME_NOTE, users_cells
from ..sources.places.place import credit_for
from ..sources.saved.records import read_named_companies
from ..store.database import batches
from ..store.schema import ROW_PREFIX
from .page import page_html, script_json

BLOCK_SIZE = 250  # records; the browser unpacks a block only when it needs one of them

Row = dict[str, Any]

_found_values = attrgetter(*FOUND_FIELDS)
# In these kinds of doubt, the other side's value can be taken as the correction.
_KINDS_WITH_ALTERNATIVE = ("differs", "site_register", "changed", "unsure", "missing")


class PageTable:
    """One row for each record, with the cells and doubts of all the user's rows that lead to it."""

    def __init__(self, results: Iterable[ExportRow] = ()) -> None:
        """Creates the table, and adds each of the exported rows in `results`."""
        self.rows: dict[str, Row] = {}
        self.credits: set[str] = set()
        self._unchecked = 0  # counts the records about which ARES was asked and did not answer
        for result in results:
            self.add(result)

    def add(self, result: ExportRow) -> bool:
        """Adds an exported row, and returns whether its record is new to the table."""
        company = result.company
        is_new = not result.repeated and company.id not in self.rows
        if is_new:
            self.rows[company.id] = _record_row(result.shown, result.cells)
            self.credits.update(filter(None, map(credit_for, company.listings)))
            self._unchecked += company.register.get("state") == "unchecked"
        if row := self.rows.get(company.id):  # a site that is not crawled yet has no row
            _add_cells_and_doubts(row, result)
        return is_new

    def warnings(self) -> list[str]:
        """Returns a warning if ARES did not answer about some of the records."""
        return [Message("app.unchecked", count=self._unchecked)] if self._unchecked else []


def write_report(
    results: Iterable[ExportRow], path: Path, title: str, warnings: Sequence[str] = (), own_columns: str | None = None
) -> int:
    """Writes the report, and returns the number of records.

    A report is sent to others, so of the columns of the user's list it holds only those that identify the company and
    those in `own_columns` (headers separated by commas, or `all`). `warnings` is read after `results`, so a generator
    of results may still append to it.
    """
    table, layouts, workbook_blocks = PageTable(), _workbook_layouts(None), list[str]()

    def distinct_records() -> Iterator[Company]:
        """Yields each distinct record, and in the same pass fills the page's table and the workbook's blocks."""
        for block in batches((_shareable_row(result, own_columns) for result in results), BLOCK_SIZE):
            if not workbook_blocks:
                layouts.update(_workbook_layouts(block[0]))
            workbook_blocks.append(_compress([_workbook_row(result, layouts) for result in block]))
            yield from (result.company for result in block if table.add(result))

    with staged(path) as file:
        record_blocks = list(map(_compress, batches(distinct_records(), BLOCK_SIZE)))
        sheets = {language: _workbook_sheets(language, layout) for language, layout in layouts.items()}
        settings = {
            "title": title,
            "today": date.today(),
            "warnings": [*warnings, *table.warnings()],
            "credits": sorted(table.credits),
            "blockSize": BLOCK_SIZE,
            "download": {"firstBlock": len(record_blocks), "colours": [DIFFERING, UNSURE], "sheets": sheets},
        }
        row_blocks = map(script_json, batches(table.rows.values(), BLOCK_SIZE))
        parts = page_html("report", settings, row_blocks, record_blocks + workbook_blocks)
        file.writelines(part.encode(errors="replace") for part in parts)
    return len(table.rows)


def rows_of_file(path: Path) -> Iterator[ExportRow]:
    """Yields a row for each record in an exported file of any format, with the name that a table shows for it."""
    for company, name in read_named_companies(path):
        if not company.municipality:
            fill_geography(company)
        yield ExportRow(company, {NAME_NOTE: name} if name else None)


def decided_field(doubt: Doubt) -> str:
    """Returns the field to confirm or correct to settle a doubt. A doubt about the town is settled on the address."""
    return PARTS.get(doubt.field, doubt.field)


def _record_row(company: Company, cells: dict[str, str] | None) -> Row:
    """Returns a record's row of the page's table, without empty values. The user's row, `cells`, may give the name.

    The row's `filled` has a 1 or a 0 for each of FOUND_FIELDS, according to whether the record has a value.
    """
    is_listing_without_site = not company.url and any(listing.id == company.id for listing in company.listings)
    site = None if is_listing_without_site or company.id.startswith(ROW_PREFIX) else company.id
    name = known_name(company, cells) or site
    brand, state = company.trade_name or "", company.register.get("state")
    row = {
        "id": company.id,
        "name": name,
        "brand": None if brand.lower() in str(name).lower() else brand,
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
        "has_ceased": bool(company.closure),
        "answers": company.answers,
        "filled": "".join(["1" if value and value != "unknown" else "0" for value in _found_values(company)]),
        "searchable": " | ".join(dict.fromkeys(filter(None, _searchable_values(company)))),
    }
    return {key: value for key, value in row.items() if value}


def _searchable_values(company: Company) -> Iterator[str | None]:
    """Yields the record's values that the page's search box must find although the table does not show them."""
    yield from (company.company_address or company.city, company.vat_id, company.data_box, company.register.get("name"))
    yield from (*company.addresses, *company.phones[1:], *company.emails[1:], *company.aliases, *company.bank_accounts)
    places: list[Branch | Listing] = [*company.branches, *company.listings]
    for place in places:
        yield from (place.name, place.address, *place.phones, *place.emails)


def _add_cells_and_doubts(row: Row, result: ExportRow) -> None:
    """Adds the cells and the doubts of one of the user's rows to the row of its record."""
    if cells := users_cells(result.cells):
        row.setdefault("cells", []).append(list(cells.items()))  # JavaScript would reorder a dict's numeric keys
    for doubt in result.doubts():
        shown = _doubt_for_page(doubt, result.shown)
        if shown not in (doubts := row.setdefault("doubts", [])):
            doubts.append(shown)
            doubts.sort(key=lambda each: each["rank"])


def _doubt_for_page(doubt: Doubt, company: Company) -> dict[str, Any]:
    """Returns a doubt as JSON for the page, without empty values.

    `theirs` is the competing value, from the user's list, the register or the site. `usable` says that the page may
    offer it as the correction. `values` are the low-confidence items of a field that holds a list.
    """
    is_unsure_list = doubt.kind == "unsure" and isinstance(value_of(company, doubt.field), list)
    shown = {
        "field": decided_field(doubt),
        "kind": doubt.kind,
        "rank": [round(part, 2) for part in doubt.rank],
        "theirs": doubt.theirs if doubt.kind != "closed" else None,
        "columns": list(doubt.columns),
        "usable": doubt.theirs and doubt.kind in _KINDS_WITH_ALTERNATIVE and doubt.field not in PARTS,
        "values": is_unsure_list and [one.value for one in company.evidence[doubt.field] if one.confidence < SURE],
    }
    return {key: value for key, value in shown.items() if value}


def _shareable_row(result: ExportRow, own_columns: str | None) -> ExportRow:
    """Returns the row with only those of the user's cells that identify the company or that `own_columns` names."""
    # The other cells are removed before the row is compared, since a difference quotes the user's cell.
    withheld = users_cells(result.cells).keys() - shared_headers(result.cells, own_columns)
    cells = {header: cell for header, cell in (result.cells or {}).items() if header not in withheld}
    return replace(result, cells=cells or None)


def _workbook_layouts(first: ExportRow | None) -> dict[str, Layout]:
    """Returns, by language, the columns of the report's Excel download, as derived from the `first` exported row."""
    return {language: Layout(first, language) for language in LANGUAGES}


def _workbook_sheets(language: str, layout: Layout) -> dict[str, Any]:
    """Returns the names and headers of the two sheets in the report's Excel download: companies and values to check."""
    names, titles = words_in(language)["sheets"], words_in(language)["columns"]
    return {
        "companies": {"name": names["companies"], "header": layout.header, "folded": sorted(layout.folded)},
        "check": {"name": names["check"], "header": [titles[name] for name in CHECK_HEADER]},
    }


def _workbook_row(result: ExportRow, layouts: dict[str, Layout]) -> dict[str, Any]:
    """Returns one row of the report's Excel download in each language: its cells, their colours, and its doubts."""
    company, doubts = result.shown, result.doubts()
    line: dict[str, Any] = {"id": company.id}
    for language, layout in layouts.items():
        line[language] = {
            "cells": layout.arranged([*layout.own_cells(result), *layout.record_cells(result, doubts)]),
            "fills": list(layout.fills(result, doubts).items()),
            "checks": [
                {"rank": doubt.rank, "cells": row, "fills": [(CHECK_HEADER.index("value"), colour_of(doubt))]}
                for doubt, row in layout.rows_to_check(result, doubts)
            ],
        }
    return line


def _compress(block: Sequence[object]) -> str:
    """Returns a list of records or rows as gzipped JSON in Base64, for the report to embed."""
    return b64encode(gzip.compress(orjson.dumps(block), compresslevel=3, mtime=0)).decode()
