"""Writes Parquet: each record once, in a schema that does not depend on what the records hold.

Scrapy imports every exporter when a crawl starts, so pyarrow, which is optional, is imported only when it is used.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import IO, Any

import orjson

from ...errors import FirmyError
from ...record import ANSWER_PREFIX, Company
from ...sources.places.place import GEOGRAPHY
from ..columns import FIELDS, credits_of, getter_of, headers_of
from ..results import ExportRow
from .exporters import Cell, Exporter
from .json_files import clean_json

ROWS_PER_GROUP = 2000


class ParquetExporter(Exporter):
    takes_other_items = False
    takes_run = True
    appendable = False

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        chosen = headers_of(self.choice or [*FIELDS, "reason"])
        self._headers = {name: title for name, title in chosen.items() if getter_of(name)}
        self._rows: list[dict[str, Any]] = []
        self._other_header: Sequence[str] = ()  # of a table that is not of records
        self._writer: Any = None
        self._credits: set[str] = {GEOGRAPHY}

    @classmethod
    def check_installed(cls) -> None:
        try:
            import pyarrow.parquet  # noqa: F401
        except ImportError:
            raise FirmyError('Parquet needs the parquet extra: pip install ".[parquet]"') from None

    def export_item(self, item: Company | ExportRow) -> None:
        """Buffers one record with its run's id and times. The first record adds a column for each question."""
        run, item = (item.run, item.company) if isinstance(item, ExportRow) else (None, item)
        if "answers" in self._headers and not (self._rows or self._writer):
            self._headers = self._headers | {ANSWER_PREFIX + name: name for name in item.answers}
        values = {name: get(item) for name in self._headers if (get := getter_of(name))}
        times = {
            "run_id": run and run.id,
            "run_time": run and run.started_at,
            "crawl_time": _time(item.crawled_at),
            "register_time": _time(item.register.get("checked_at")),
        }
        self._rows.append(orjson.loads(clean_json(values)) | times)
        self._credits.update(credits_of(item))
        if len(self._rows) == ROWS_PER_GROUP:
            self._flush()

    def write_table(self, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        self._other_header = header
        self._rows = orjson.loads(clean_json([dict(zip(header, row, strict=True)) for row in rows]))

    def finish_exporting(self) -> None:
        """Writes the remaining rows, and the attributions of the data's sources as the metadata `credit`."""
        self._flush()
        self._writer.add_key_value_metadata({"credit": " ".join(sorted(self._credits))})
        self._writer.close()

    def _flush(self) -> None:
        """Writes the buffered rows as one row group. The first group sets the file's schema."""
        import pyarrow as pa
        from pyarrow import parquet

        from .arrow_types import RUN_COLUMNS, column_types, in_arrow_form

        try:
            columns = {name: [row[name] for row in self._rows] for name in self._other_header} or {
                title.removeprefix(ANSWER_PREFIX): pa.array(
                    [in_arrow_form(name, row[name]) for row in self._rows], column_types().get(name, pa.string())
                )
                for name, title in self._headers.items()
            }
            if not (self.choice or self._other_header):
                added = {name: pa.array([row[name] for row in self._rows], kind) for name, kind in RUN_COLUMNS.items()}
                columns = columns | added | columns  # a question of the same name keeps its column
            table = pa.table(columns)
        except pa.ArrowException as error:
            raise FirmyError(f"A value does not fit its column in Parquet: {error}") from error
        self._writer = self._writer or parquet.ParquetWriter(self.file, table.schema, compression="zstd")
        self._writer.write_table(table)
        self._rows.clear()


def _time(text: str | None) -> datetime | None:
    """Parses an ISO time. Returns None for any other form, which saved pages may give."""
    try:
        return datetime.fromisoformat(text or "")
    except (TypeError, ValueError):
        return None
