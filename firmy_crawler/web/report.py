"""Writes the report: one HTML file with a run's records and their evidence, which needs no network."""

import gzip
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import orjson

from ..enrichment.geography import fill_geography
from ..export.columns import name_of, table_headers
from ..export.results import ExportRow
from ..export.staging import staged
from ..export.tables import Table, shared_headers
from ..export.workbook import checklist
from ..export.workbook.layout import DIFFERING, UNSURE, Layout, colour_of, workbook_columns
from ..languages import LANGUAGES, words_in
from ..record import Company
from ..sources.lists.companies import NAME_NOTE, users_cells
from ..sources.saved.records import read_named_companies
from .page import page, script_json
from .rows import PageTable

BLOCK_SIZE = 250  # records; the browser unpacks a block only when it needs one of them

T = TypeVar("T")


def write_report(
    records: Iterable[Company | ExportRow],
    path: Path,
    title: str,
    warnings: Sequence[str] = (),
    own_columns: str | None = None,
) -> int:
    """Writes the report, and returns the number of records.

    A report is sent to others, so of the columns of the user's list it holds only those that identify the company and
    those in `own_columns` (headers separated by commas, or `all`). `warnings` is read after `records`, so a generator
    of records may still append to it.
    """
    table, download = PageTable(), _DownloadRows()
    with staged(path) as file:
        results = download.pack_and_yield(_shareable_row(record, own_columns) for record in records)
        packed = list(map(_compress, _blocks(result.company for result in results if table.add(result))))
        settings = {
            "title": title,
            "today": date.today(),
            "warnings": [*warnings, *table.warnings()],
            "credits": sorted(table.credits),
            "blockSize": BLOCK_SIZE,
            "download": {"firstBlock": len(packed), "colours": [DIFFERING, UNSURE], "sheets": download.sheets()},
        }
        parts = page("report", settings, map(script_json, _blocks(table.rows.values())), [*packed, *download.blocks])
        file.writelines(part.encode(errors="replace") for part in parts)
    return len(table.rows)


def rows_of_file(path: Path) -> Iterator[ExportRow]:
    """Yields a row for each record in an exported file of any format, with the name that a table shows for it."""
    for company, name in read_named_companies(path):
        yield replace(_shareable_row(company, None), cells={NAME_NOTE: name} if name else None)


class _DownloadRows:
    """The Excel rows that a report embeds in each language, so that its page can export the companies in view."""

    def __init__(self) -> None:
        self.blocks: list[str] = []
        self._layouts = _layouts(None)

    def pack_and_yield(self, results: Iterable[ExportRow]) -> Iterator[ExportRow]:
        """Yields the results unchanged, and meanwhile appends their compressed workbook rows to `blocks`.

        Both happen in one pass because `results` can be iterated only once.
        """
        for block in _blocks(results):
            if not self.blocks:
                self._layouts = _layouts(block[0])
            self.blocks.append(_compress(list(map(self._workbook_row, block))))
            yield from block

    def sheets(self) -> dict[str, Any]:
        """Returns the names and headers of the sheets, by language."""
        sheets = {}
        for language, layout in self._layouts.items():
            names, titles = words_in(language)["sheets"], words_in(language)["columns"]
            sheets[language] = {
                "companies": {"name": names["companies"], "header": layout.header, "folded": sorted(layout.folded)},
                "check": {"name": names["check"], "header": [titles[name] for name in checklist.HEADER]},
            }
        return sheets

    def _workbook_row(self, result: ExportRow) -> dict[str, Any]:
        """Returns, by language, a result's cells, their colours, and its rows on the sheet of values to check."""
        company, doubts = result.shown, result.doubts()
        line: dict[str, Any] = {"id": company.id}
        for language, layout in self._layouts.items():
            table, shown = layout.table, layout.shown_doubts(doubts)
            cells = [*table.own_cells(result.cells), *table.record_cells(company, doubts, result.cells)]
            checks = checklist.rows_to_check(company, name_of(company, result.cells), shown, language)
            line[language] = {
                "cells": layout.arranged(cells),
                "fills": list(layout.fills(company, shown).items()),
                "checks": [
                    {"rank": doubt.rank, "cells": row, "fills": [(checklist.HEADER.index("value"), colour_of(doubt))]}
                    for doubt, row in checks
                ],
            }
        return line


def _layouts(first: ExportRow | None) -> dict[str, Layout]:
    """Returns the workbook's layout in each language. The first row decides which columns there are."""
    headers = table_headers(workbook_columns(first), first.company.answers if first else ())
    own = list(users_cells(first.cells if first else None))
    return {language: Layout(Table(own, headers, language, chosen=False), first) for language in LANGUAGES}


def _shareable_row(record: Company | ExportRow, own_columns: str | None) -> ExportRow:
    """Returns the record as an export row, without the cells of the user's list that a report must not hold.

    The cells that identify the company stay, and so do those that `own_columns` names. A `Company` with no municipality
    has its geography filled in.
    """
    if isinstance(record, ExportRow):
        # The other cells are removed before the row is compared, since a difference quotes the user's cell.
        withheld = users_cells(record.cells).keys() - shared_headers(record.cells, own_columns)
        cells = {header: cell for header, cell in (record.cells or {}).items() if header not in withheld}
        return replace(record, cells=cells or None)
    if not record.municipality:
        fill_geography(record)
    return ExportRow(record)


def _blocks(items: Iterable[T]) -> Iterator[list[T]]:
    """Yields the items in lists of BLOCK_SIZE."""
    remaining = iter(items)
    while block := list(islice(remaining, BLOCK_SIZE)):
        yield block


def _compress(block: Sequence[object]) -> str:
    """Returns the block as gzipped JSON in Base64."""
    return b64encode(gzip.compress(orjson.dumps(block), compresslevel=3, mtime=0)).decode()
