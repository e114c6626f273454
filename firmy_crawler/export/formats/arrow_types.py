"""Defines the types that the record's fields have in Parquet. Importing this module needs pyarrow."""

from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

import pyarrow as pa

from ...extraction.candidates.hours.weekly import DAYS
from ...record import ANSWER_PREFIX, Company, Evidence
from ..cells import cell_text
from ..columns import GETTERS

# These columns follow the record's own, whose times stay text for the scripts that read them so.
RUN_COLUMNS = {
    "run_id": pa.int64(),
    **dict.fromkeys(["run_time", "crawl_time", "register_time"], pa.timestamp("ms", "UTC")),
}

_TEXTS = pa.list_(pa.string())
_REGISTER = pa.struct(
    {
        **dict.fromkeys(["company_in", "name", "seat", "legal_form", "legal_form_code"], pa.string()),
        **dict.fromkeys(["nace", "nace_2008"], _TEXTS),
        **dict.fromkeys(["vat_id", "founded_on", "ended_on", "state", "checked_at"], pa.string()),
        **dict.fromkeys(["staff", "main_nace"], pa.string()),
        "directors": pa.list_(pa.struct(dict.fromkeys(["name", "role"], pa.string()))),
        "matches": pa.bool_(),
        "flags": _TEXTS,
    }
)


@cache
def column_types() -> dict[str, Any]:
    """Returns the Arrow type of each of the record's fields, and of each other column that may be chosen."""
    return {
        **dict.fromkeys(GETTERS, pa.string()),
        **{field.name: _arrow_type(field.type) for field in fields(Company)},
        "register": _REGISTER,
        "answers": pa.map_(pa.string(), pa.string()),
        "evidence": pa.list_(pa.struct([("field", pa.string()), *_arrow_type(Evidence)])),
        **{f"register_{field.name}": field.type for field in _REGISTER},
        **dict.fromkeys(["listing_urls", "listing_categories", "listing_credit", "to_check"], _TEXTS),
        "register_directors": _TEXTS,
        "listing_rating": pa.list_(pa.float64()),
    }


def in_arrow_form(column: str, value: Any) -> Any:
    """Converts a value from its JSON form to fit its column.

    A column has one type, so answers become text, and the evidence becomes one list with each value as text.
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


def frame_schema(frame: Any, fixed: list[str], index: bool | None) -> Any:
    """Returns the schema that Arrow would give a DataFrame, with our types for the columns named in `fixed`.

    `index` is Arrow's `preserve_index`.
    """
    schema = pa.Schema.from_pandas(frame.assign(**dict.fromkeys(fixed)), preserve_index=index)
    for name in fixed:
        schema = schema.set(schema.get_field_index(name), pa.field(name, column_types()[name]))
    return schema


def _arrow_type(annotation: Any) -> Any:
    """Returns the Arrow type for a field's annotation. A dict is taken for opening hours."""
    if isinstance(annotation, UnionType):
        return _arrow_type(next(part for part in get_args(annotation) if part is not NoneType))
    if is_dataclass(annotation):
        return pa.struct({field.name: _arrow_type(field.type) for field in fields(annotation)})
    if get_origin(annotation) is list:
        return pa.list_(_arrow_type(get_args(annotation)[0]))
    if get_origin(annotation) is dict:
        return pa.struct(dict.fromkeys(DAYS, pa.string()))
    return {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}.get(annotation, pa.string())
