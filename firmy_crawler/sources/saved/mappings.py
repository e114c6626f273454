"""Reads a file of named values (JSON Lines, JSON, CSV, XLSX or Parquet) as one mapping a row."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import orjson

from ...errors import FirmyError
from ..lists.delimited import SEPARATORS, Row, split_rows, text_lines
from ..lists.headers import header_key
from ..lists.workbooks import is_workbook, sheets
from .parquet_rows import parquet_rows

LINES_ABOVE_HEADER = 30
QUOTE_SAMPLE_LINES = 2000

Located = tuple[str, dict[str, Any]]  # where a row stands, for messages, and its values by `header_key`

_key = lru_cache(maxsize=1024)(header_key)


def keyed(values: Mapping[Any, Any]) -> dict[str, Any]:
    return {_key(str(name)): value for name, value in values.items()}


def read_mappings(path: Path, required: Collection[str]) -> Iterator[Located]:
    """A table's header is its first row with all the `required` columns."""
    if is_workbook(path):
        rows = next((rows for _, rows in sheets(path)), iter(()))
        return _below_header(path, rows, required)
    if path.suffix.lower() == ".parquet":
        return ((f"{path}, row {number}", keyed(row)) for number, row in enumerate(parquet_rows(path), 1))
    start = _first_character(path)
    if start == b"{":
        return ((where, values) for _, where, values in json_lines(path))
    if start == b"[":
        items = _parsed(path.read_bytes().removeprefix(codecs.BOM_UTF8), str(path))
        return (_located(item, f"{path}, item {number}") for number, item in enumerate(items, 1))
    return _below_header(path, _delimited_rows(path, required), required)


def is_json_lines(path: Path) -> bool:
    return _first_character(path) == b"{"


def json_lines(path: Path) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """Each line's offset in bytes, place and values."""
    with path.open("rb", buffering=1 << 20) as file:
        offset = 0
        for number, line in enumerate(file, 1):
            if not line.isspace():
                yield offset, *json_line(line, f"{path}, line {number}")
            offset += len(line)


def json_line(line: bytes, where: str) -> Located:
    return _located(_parsed(line.removeprefix(codecs.BOM_UTF8), where), where)


def _parsed(text: bytes, where: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise FirmyError(f"{where}: not valid JSON in UTF-8 ({error.msg}, at character {error.pos + 1}).") from error


def _located(item: object, where: str) -> Located:
    if not isinstance(item, dict):
        raise FirmyError(f"{where}: expected a JSON object.")
    return where, keyed(item)


def _first_character(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096).lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16 + b"\0 \t\r\n")[:1]


def _delimited_rows(path: Path, required: Collection[str]) -> Iterator[Row]:
    """The header shows the separator. The first quoted cell shows the quote, which is `'` in some tools' files."""
    lines = text_lines(path)
    sample = list(islice(lines, QUOTE_SAMPLE_LINES))
    for position, line in enumerate(sample[:LINES_ABOVE_HEADER]):
        for separator in SEPARATORS:
            if set(required) <= set(map(_key, line.split(separator))):
                # An apostrophe before = + - or @ keeps a cell from being a formula, and quotes nothing.
                opening = re.compile(rf"""(?:^|{re.escape(separator)})("|'(?![=+@-]))""")
                quote = next((found[1] for found in map(opening.search, sample[position:]) if found), '"')
                table = chain([""] * position, sample[position:], lines)
                return split_rows(path, table, separator, quote, strict=True)
    return iter(())


def _below_header(path: Path, rows: Iterable[Row], required: Collection[str]) -> Iterator[Located]:
    rows = iter(rows)
    candidates = (list(map(_key, cells)) for _, cells in islice(rows, LINES_ABOVE_HEADER))
    header = next((keys for keys in candidates if set(required) <= set(keys)), None)
    if header is None:
        raise FirmyError(f"{path} is neither JSON nor a table whose header has the columns: {', '.join(required)}.")
    # Of two columns with one key, such as the user's `ID` and our `id`, the later counts and keeps its place.
    places = [place for place, key in enumerate(header) if key not in header[place + 1 :]]
    for number, cells in rows:
        if any(map(str.strip, cells[len(header) :])):
            raise FirmyError(f"{path}, line {number}: more cells than the header has. Is a quote missing?")
        yield f"{path}, line {number}", {header[place]: cells[place] for place in places if place < len(cells)}
