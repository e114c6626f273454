"""Reads a Parquet file's rows in the form that JSON would give them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import FirmyError
from ...record import ANSWER_PREFIX
from .hours import hours_in

_YES_OR_NO = {"true": True, "false": False}


def parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise FirmyError(f'{path} is Parquet, which needs the parquet extra: pip install ".[parquet]"') from None
    try:
        with parquet.ParquetFile(path) as file:
            for batch in file.iter_batches(500):
                yield from map(_as_json, batch.to_pylist())
    except ArrowException as error:
        raise FirmyError(f"{path} is damaged ({error}).") from error


def _as_json(row: dict[str, Any]) -> dict[str, Any]:
    """A record's evidence is one list there, and a week has all seven days."""
    for holder in [*(row.get("branches") or ()), *(row.get("listings") or ())]:
        if isinstance(holder, dict) and isinstance(week := holder.get("opening_hours"), dict):
            holder["opening_hours"] = {day: spans for day, spans in week.items() if spans}
    if isinstance(answers := row.get("answers"), list):
        row["answers"] = {name: _YES_OR_NO.get(answer, answer) for name, answer in answers}
    if isinstance(entries := row.get("evidence"), list):
        row["evidence"] = {}
        for entry in entries:
            field, value = entry.pop("field", None), entry.get("value")
            if value and field in ("opening_hours", "is_shop"):
                entry["value"] = hours_in(value) if field == "opening_hours" else value == "true"
            elif str(field).startswith(ANSWER_PREFIX):
                entry["value"] = _YES_OR_NO.get(value, value)
            row["evidence"].setdefault(field, []).append(entry)
    return row
