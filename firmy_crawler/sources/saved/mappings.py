"""Reads a file of named values (JSON Lines, JSON, CSV, XLSX or Parquet) as one mapping a row.

A key is a column's or a property's name as `header_key` gives it, in lower case and with only letters and digits. A
`PlacedRow` is a pair: a text for error messages, such as `a.csv, line 3`, and the row's values by key. The parameter
`where` is such a text, and `required` has the keys that a table's header must have.
"""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

import orjson

from ...errors import FirmyError
from ...record import ANSWER_PREFIX
from ..lists.delimited import SEPARATORS, Row, split_rows, text_lines
from ..lists.headers import header_key
from ..lists.workbooks import first_bytes, is_workbook, sheets
from .hours import hours_in

LINES_ABOVE_HEADER = 30
QUOTE_SAMPLE_LINES = 2000
PARQUET_BATCH_ROWS = 500

PlacedRow = tuple[str, dict[str, Any]]  # a row's file and line, for messages, and its values by `header_key`

_YES_OR_NO = {"true": True, "false": False}


def placed_row(values: Any, where: str) -> PlacedRow:
    """Returns `where` and the values by key. Raises if `values` is not a mapping."""
    if not hasattr(values, "items"):  # a row of pandas is no Mapping
        raise FirmyError(f"{where}: expected a JSON object.")
    return where, {header_key(str(name)): value for name, value in values.items()}


def numbered_rows(label: str, rows: Iterable[Mapping[str, Any]]) -> Iterator[PlacedRow]:
    """Yields each mapping by key, with the label and its number as its `where`, such as `page 3`."""
    return (placed_row(row, f"{label} {number}") for number, row in enumerate(rows, 1))


def read_mappings(path: Path, required: Collection[str]) -> Iterator[PlacedRow]:
    """Yields the rows of a file in any of the formats. A table's header is its first row with all `required` keys."""
    if is_workbook(path):
        rows = next((rows for _, rows in sheets(path)), iter(()))
        return _rows_below_header(path, rows, required)
    if path.suffix.lower() == ".parquet":
        return numbered_rows(f"{path}, row", _parquet_rows(path))
    if is_json_lines(path):
        return (json_row(line, path, number) for number, line, _ in json_lines(path))
    if first_bytes(path).startswith(b"["):
        return numbered_rows(f"{path}, item", _parse_json(path.read_bytes(), str(path)))
    return _rows_below_header(path, _delimited_rows(path, required), required)


def is_json_lines(path: Path) -> bool:
    """Returns whether the file starts with a JSON object, as a JSON Lines file does."""
    return first_bytes(path).startswith(b"{")


def json_lines(path: Path) -> Iterator[tuple[int, bytes, int]]:
    """Yields the number, the bytes and the offset in the file of each line that is not blank."""
    offset = 0
    with path.open("rb", buffering=1 << 20) as file:
        for number, line in enumerate(file, 1):
            if not line.isspace():
                yield number, line, offset
            offset += len(line)


def json_row(line: bytes, path: Path, number: int) -> PlacedRow:
    """Parses one line of JSON Lines. Its file and its number are for messages."""
    where = f"{path}, line {number}"
    return placed_row(_parse_json(line, where), where)


def _parse_json(text: bytes, where: str) -> Any:
    """Parses JSON, and raises a FirmyError that starts with `where` if it is not valid."""
    try:
        return orjson.loads(text.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise FirmyError(f"{where}: not valid JSON in UTF-8 ({error.msg}, at character {error.pos + 1}).") from error


def _delimited_rows(path: Path, required: Collection[str]) -> Iterator[Row]:
    """Returns the rows of a CSV file from its header on, or none if no line has the `required` columns.

    The header shows the separator. The first quoted cell shows the quote, which is `'` in some tools' files.
    """
    lines = text_lines(path)
    sample = list(islice(lines, QUOTE_SAMPLE_LINES))
    for position, line in enumerate(sample[:LINES_ABOVE_HEADER]):
        for separator in SEPARATORS:
            if set(required) <= set(map(header_key, line.split(separator))):
                # An apostrophe before = + - or @ keeps a cell from being a formula, and quotes nothing.
                opening = re.compile(rf"""(?:^|{re.escape(separator)})("|'(?![=+@-]))""")
                quote = next((found[1] for found in map(opening.search, sample[position:]) if found), '"')
                table = chain([""] * position, sample[position:], lines)
                return split_rows(path, table, separator, quote, strict=True)
    return iter(())


def _rows_below_header(path: Path, rows: Iterable[Row], required: Collection[str]) -> Iterator[PlacedRow]:
    """Finds the header, and yields each later row as a mapping of its keys to the row's cells."""
    rows = iter(rows)
    candidates = (list(map(header_key, cells)) for _, cells in islice(rows, LINES_ABOVE_HEADER))
    header = next((keys for keys in candidates if set(required) <= set(keys)), None)
    if header is None:
        raise FirmyError(f"{path} is neither JSON nor a table whose header has the columns: {', '.join(required)}.")
    # Of two columns with one key, such as the user's `ID` and our `id`, the later counts and keeps its place.
    places = [place for place, key in enumerate(header) if key not in header[place + 1 :]]
    for number, cells in rows:
        if cells == ["```"]:  # the end of a code fence, which was copied with the table
            continue
        if any(map(str.strip, cells[len(header) :])):
            raise FirmyError(f"{path}, line {number}: more cells than the header has. Is a quote missing?")
        yield f"{path}, line {number}", {header[place]: cells[place] for place in places if place < len(cells)}


def _parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    """Yields a Parquet file's rows in the form that JSON would give them."""
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise FirmyError(f'{path} is Parquet, which needs the parquet extra: pip install ".[parquet]"') from None
    try:
        with parquet.ParquetFile(path) as file:
            for batch in file.iter_batches(PARQUET_BATCH_ROWS):
                yield from map(_parquet_row_as_json, batch.to_pylist())
    except ArrowException as error:
        raise FirmyError(f"{path} is damaged ({error}).") from error


def _parquet_row_as_json(row: dict[str, Any]) -> dict[str, Any]:
    """Converts a row of our Parquet export, in place, to the form that the JSON export has, and returns it.

    Answers and evidence turn from lists into mappings, and branches and listings lose their days with no opening hours.
    """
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
