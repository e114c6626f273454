"""Writes the report: one HTML file with a run's records and their evidence, which needs no network."""

import gzip
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import islice
from pathlib import Path
from typing import TypeVar

import orjson

from ..enrichment.geography import fill_geography
from ..export.results import ExportRow
from ..export.staging import staged
from ..record import Company
from .page import page, script_json
from .rows import Table

RECORDS_A_BLOCK = 250  # the browser unpacks a block only when one of its records is wanted

T = TypeVar("T")


def write_report(records: Iterable[Company | ExportRow], path: Path, title: str, warnings: Sequence[str] = ()) -> int:
    """Returns the number of records. `warnings` is read last, so reading the records may add to it."""
    table = Table()
    with staged(path) as file:
        packed = list(map(_packed, _blocks(table.filling(map(_as_row, records)))))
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


def _as_row(record: Company | ExportRow) -> ExportRow:
    if isinstance(record, ExportRow):
        return record
    if not record.municipality:
        fill_geography(record)
    return ExportRow(record)


def _blocks(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while block := list(islice(remaining, RECORDS_A_BLOCK)):
        yield block


def _packed(block: list[Company]) -> str:
    return b64encode(gzip.compress(orjson.dumps(block), compresslevel=3, mtime=0)).decode()
