"""Writes the report: one HTML file with a run's records and their evidence, which needs no network."""

import gzip
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import islice
from pathlib import Path
from typing import TypeVar

import orjson

from ..enrichment.geography import fill_geography
from ..export.results import ExportRow
from ..export.staging import staged
from ..export.tables import shared_headers
from ..record import Company
from ..sources.lists.companies import NAME_NOTE, users_cells
from ..sources.saved.records import read_named_companies
from .page import page, script_json
from .rows import Table

RECORDS_A_BLOCK = 250  # the browser unpacks a block only when one of its records is wanted

T = TypeVar("T")


def write_report(
    records: Iterable[Company | ExportRow],
    path: Path,
    title: str,
    warnings: Sequence[str] = (),
    own_columns: str | None = None,
) -> int:
    """Returns the number of records. `warnings` is read last, so reading the records may add to it.

    A report is sent to others, so of the user's columns it holds only `own_columns` and what identifies the company.
    """
    table = Table()
    with staged(path) as file:
        packed = list(map(_packed, _blocks(table.filling(_as_row(record, own_columns) for record in records))))
        settings = {
            "title": title,
            "today": date.today(),
            "warnings": warnings,
            "credits": sorted(table.credits),
            "blockSize": RECORDS_A_BLOCK,
        }
        parts = page("report", settings, map(script_json, _blocks(table.rows.values())), packed)
        file.writelines(part.encode(errors="replace") for part in parts)
    return len(table.rows)


def rows_of_file(path: Path) -> Iterator[ExportRow]:
    """Reads records from any format that we write. A row of a table keeps the name that it has there."""
    for company, name in read_named_companies(path):
        yield replace(_as_row(company, None), cells={NAME_NOTE: name} if name else None)


def _as_row(record: Company | ExportRow, own_columns: str | None) -> ExportRow:
    if isinstance(record, ExportRow):
        # The cells go before the row is compared, since a difference quotes the user's cell.
        withheld = users_cells(record.cells).keys() - shared_headers(record.cells, own_columns)
        cells = {header: cell for header, cell in (record.cells or {}).items() if header not in withheld}
        return replace(record, cells=cells or None)
    if not record.municipality:
        fill_geography(record)
    return ExportRow(record)


def _blocks(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while block := list(islice(remaining, RECORDS_A_BLOCK)):
        yield block


def _packed(block: list[Company]) -> str:
    return b64encode(gzip.compress(orjson.dumps(block), compresslevel=3, mtime=0)).decode()
