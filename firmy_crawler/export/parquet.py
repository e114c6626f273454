"""Writes Parquet: each record once, in a schema that does not depend on what the records hold.

Scrapy imports every exporter when a crawl starts, so pyarrow, which is optional, is imported only when it is used.
"""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

import orjson

from ..errors import FirmyError
from ..extraction.candidates.hours.weekly import DAYS
from ..record import ANSWER_PREFIX, Company, Evidence
from ..sources.places.place import GEOGRAPHY
from .cells import cell_text
from .columns import GETTERS, column_value, record_keys
from .exporters import Exporter, Rows, clean_json
from .results import FIELDS, ExportRow, credits_of

ROWS_PER_GROUP = 2000
# These follow the record's own columns, whose times stay text for the scripts that read them so.
_RUN_COLUMNS = ("run_id", "run_time", "crawl_time", "register_time")


class ParquetExporter(Exporter):
    """Writes records to a Parquet file, a group of rows at a time."""

    appendable = False

    @classmethod
    def check_installed(cls) -> None:
        """Raises if pyarrow is not installed."""
        try:
            import pyarrow.parquet  # noqa: F401
        except ImportError:
            raise FirmyError('Parquet needs the parquet extra: pip install ".[parquet]"') from None

    def start_exporting(self) -> None:
        """Works out the columns, and starts an empty buffer of rows."""
        self._keys = record_keys(self.fields_to_export or [*FIELDS, "reason"])
        self._rows: list[dict[str, Any]] = []
        self._writer: Any = None
        self._credits: set[str] = {GEOGRAPHY}

    def export_item(self, row: ExportRow) -> None:
        """Buffers one record with its run's id and times. The first record adds a column for each question."""
        company, run = row.company, row.run
        if "answers" in self._keys and not (self._rows or self._writer):
            self._keys |= {ANSWER_PREFIX + name: name for name in company.answers}
        values = orjson.loads(clean_json({name: column_value(company, name) for name in self._keys}))
        times = run and run.started_at, _iso_time(company.crawled_at), _iso_time(company.register.get("checked_at"))
        self._rows.append(values | dict(zip(_RUN_COLUMNS, [run and run.id, *times], strict=True)))
        self._credits.update(credits_of(company))
        if len(self._rows) == ROWS_PER_GROUP:
            self._write_row_group()

    def finish_exporting(self) -> None:
        """Writes the remaining rows, and the attributions of the data's sources as the metadata `credit`."""
        self._write_row_group()
        self._writer.add_key_value_metadata({"credit": " ".join(sorted(self._credits))})
        self._writer.close()

    def write_table(self, header: Sequence[str], rows: Rows) -> None:
        """Writes the whole file as a table of something other than records, with the types that the rows have."""
        from pyarrow import parquet, table

        cells = orjson.loads(clean_json(list(map(list, rows))))
        columns = {title: [row[place] for row in cells] for place, title in enumerate(header)}
        parquet.write_table(table(columns, metadata={"credit": GEOGRAPHY}), self.file, compression="zstd")

    def _write_row_group(self) -> None:
        """Writes the buffered rows. The first group sets the file's schema."""
        import pyarrow as pa
        from pyarrow import parquet

        names = {key: name for name, key in self._keys.items()}
        if not self.fields_to_export:  # a question that is named like a run's column takes precedence
            names |= {name: name for name in _RUN_COLUMNS if name not in names}
        columns = {key: [in_arrow_form(name, row[name]) for row in self._rows] for key, name in names.items()}
        schema = pa.schema({key: column_types().get(name, pa.string()) for key, name in names.items()})
        try:
            table = pa.table(columns, schema)
        except pa.ArrowException as error:
            raise FirmyError(f"A value does not fit its column in Parquet: {error}") from error
        self._writer = self._writer or parquet.ParquetWriter(self.file, schema, compression="zstd")
        self._writer.write_table(table)
        self._rows.clear()


@cache
def column_types() -> dict[str, Any]:
    """Returns the Arrow type of each of the record's fields, and of each other column that may be chosen."""
    import pyarrow as pa

    texts = pa.list_(pa.string())
    register = {
        **dict.fromkeys(["company_in", "name", "seat", "legal_form", "legal_form_code"], pa.string()),
        **dict.fromkeys(["nace", "nace_2008"], texts),
        **dict.fromkeys(["vat_id", "founded_on", "ended_on", "state", "checked_at", "staff", "main_nace"], pa.string()),
        "directors": pa.list_(pa.struct(dict.fromkeys(["name", "role"], pa.string()))),
        "matches": pa.bool_(),
        "flags": texts,
    }
    return {
        **dict.fromkeys(GETTERS, pa.string()),
        **{field.name: _arrow_type(field.type) for field in fields(Company)},
        "register": pa.struct(register),
        "answers": pa.map_(pa.string(), pa.string()),
        "evidence": pa.list_(pa.struct([("field", pa.string()), *_arrow_type(Evidence)])),
        **{f"register_{key}": arrow_type for key, arrow_type in register.items()},
        **dict.fromkeys(["register_directors", "listing_urls", "listing_categories", "listing_credit"], texts),
        "listing_rating": pa.list_(pa.float64()),
        "to_check": texts,
        **dict.fromkeys(_RUN_COLUMNS, pa.timestamp("ms", "UTC")),
        "run_id": pa.int64(),
    }


def in_arrow_form(column: str, value: Any) -> Any:
    """Returns a column's JSON value in the form that the column's Arrow type needs.

    Answers become text, the evidence becomes one flat list with each value as text, and an empty dict becomes None.
    """
    if column.startswith(ANSWER_PREFIX):
        return None if value is None else cell_text(value)
    if not isinstance(value, dict):
        return value
    if column == "answers":
        return {name: in_arrow_form(ANSWER_PREFIX, answer) for name, answer in value.items()} or None
    if column != "evidence":
        return value or None
    return [
        {**entry, "field": field, "value": None if entry["value"] is None else cell_text(entry["value"])}
        for field, entries in value.items()
        for entry in entries
    ]


def _arrow_type(annotation: Any) -> Any:
    """Returns the Arrow type for a dataclass field's annotation. Any dict is assumed to be opening hours by day."""
    import pyarrow as pa

    if isinstance(annotation, UnionType):
        return _arrow_type(next(part for part in get_args(annotation) if part is not NoneType))
    if is_dataclass(annotation):
        return pa.struct({field.name: _arrow_type(field.type) for field in fields(annotation)})
    if get_origin(annotation) is list:
        return pa.list_(_arrow_type(get_args(annotation)[0]))
    if get_origin(annotation) is dict:
        return pa.struct(dict.fromkeys(DAYS, pa.string()))
    return {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}.get(annotation, pa.string())


def _iso_time(text: str | None) -> datetime | None:
    """Parses an ISO time. Returns None for any other form, which saved pages may give."""
    try:
        return datetime.fromisoformat(text or "")
    except (TypeError, ValueError):
        return None
