"""Parquet: each record once, in a schema that does not depend on what the records hold."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import IO, Any, get_args, get_origin

import orjson

from ...errors import FirmyError
from ...extraction.candidates.hours.weekly import DAYS
from ...record import Company, Evidence
from ...sources.places.credit import GEOGRAPHY
from ..cells import cell_text
from ..columns import FIELDS, GETTERS, credits_of, headers_of
from .exporters import Cell, Exporter
from .json_files import clean_json

try:
    import pyarrow as pa
    from pyarrow import parquet
except ImportError:
    raise FirmyError('Parquet needs the parquet extra: pip install ".[parquet]"') from None

ROWS_A_GROUP = 5000

_TEXTS = pa.list_(pa.string())
_REGISTER = pa.struct(
    {
        **dict.fromkeys(["company_in", "name", "seat", "legal_form", "legal_form_code"], pa.string()),
        **dict.fromkeys(["nace", "nace_2008"], _TEXTS),
        **dict.fromkeys(["vat_id", "founded_on", "ended_on", "state", "checked_at"], pa.string()),
        "matches": pa.bool_(),
        "flags": _TEXTS,
    }
)


def _arrow_type(annotation: Any) -> Any:
    if isinstance(annotation, UnionType):
        return _arrow_type(next(part for part in get_args(annotation) if part is not NoneType))
    if is_dataclass(annotation):
        return pa.struct({field.name: _arrow_type(field.type) for field in fields(annotation)})
    if get_origin(annotation) is list:
        return pa.list_(_arrow_type(get_args(annotation)[0]))
    if get_origin(annotation) is dict:
        return pa.struct(dict.fromkeys(DAYS, pa.string()))
    return {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}.get(annotation, pa.string())


@cache
def column_types() -> dict[str, Any]:
    """Of the record's fields, and of the other columns that may be chosen."""
    return {
        **dict.fromkeys(GETTERS, pa.string()),
        **{field.name: _arrow_type(field.type) for field in fields(Company)},
        "register": _REGISTER,
        "evidence": pa.list_(pa.struct([("field", pa.string()), *_arrow_type(Evidence)])),
        **{f"register_{field.name}": field.type for field in _REGISTER},
        **dict.fromkeys(["listing_urls", "listing_categories", "listing_credit", "to_check"], _TEXTS),
        "listing_rating": pa.list_(pa.float64()),
    }


def in_arrow_form(column: str, value: Any) -> Any:
    """From the form of JSON. The evidence is one list with each value as text, since a column has one type."""
    if not isinstance(value, dict):
        return value
    if column != "evidence":
        return value or None
    return [
        {**entry, "field": field, "value": None if entry["value"] is None else cell_text(entry["value"])}
        for field, entries in value.items()
        for entry in entries
    ]


def frame_schema(frame: Any, fixed: list[str], index: bool | None) -> Any:
    """What Arrow would make of a DataFrame, with our types for the `fixed` columns."""
    schema = pa.Schema.from_pandas(frame.assign(**dict.fromkeys(fixed)), preserve_index=index)
    for name in fixed:
        schema = schema.set(schema.get_field_index(name), pa.field(name, column_types()[name]))
    return schema


class ParquetExporter(Exporter):
    takes_other_items = False
    appendable = False

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._headers = {name: title for name, title in headers_of(self.choice or FIELDS).items() if name in GETTERS}
        self._schema = pa.schema({title: column_types()[name] for name, title in self._headers.items()})
        self._rows: list[dict[str, Any]] = []
        self._writer: Any = None
        self._credits = {GEOGRAPHY}

    def export_item(self, item: Company) -> None:
        row = orjson.loads(clean_json({title: GETTERS[name](item) for name, title in self._headers.items()}))
        self._rows.append({title: in_arrow_form(name, row[title]) for name, title in self._headers.items()})
        self._credits.update(credits_of(item))
        if len(self._rows) == ROWS_A_GROUP:
            self._flush()

    def write_table(self, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        self._rows = orjson.loads(clean_json([dict(zip(header, row, strict=True)) for row in rows]))
        self._schema = None if self._rows else pa.schema(dict.fromkeys(header, pa.string()))

    def finish_exporting(self) -> None:
        self._flush()
        self._writer.add_key_value_metadata({"credit": " ".join(sorted(self._credits))})
        self._writer.close()

    def _flush(self) -> None:
        try:
            table = pa.Table.from_pylist(self._rows, self._schema)
        except pa.ArrowException as error:
            raise FirmyError(f"A value does not fit its column in Parquet: {error}") from error
        self._writer = self._writer or parquet.ParquetWriter(self.file, table.schema, compression="zstd")
        self._writer.write_table(table)
        self._rows.clear()
