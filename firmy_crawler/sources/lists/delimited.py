"""Reads CSV and text files in the forms that spreadsheets save and people type."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ...decoding import CZECH
from ...errors import FirmyError
from .headers import header_roles

SEPARATORS = "\t;,|"  # on a tie the earlier wins: commas also stand inside names and addresses
SAMPLE_LINES = 200
LONGEST_CELL = 100_000_000

Row = tuple[int, list[str]]  # the number of its first line, and its cells


def text_lines(path: Path) -> Iterator[str]:
    """The lines of a file in UTF-8, UTF-16 or a Czech one-byte encoding, which is what Czech Excel writes."""
    from w3lib.encoding import html_encoding

    with path.open("rb") as raw:
        sample = b"".join(islice((line for line in raw if not line.isascii()), SAMPLE_LINES))
    # Without "<", so that the charset of a page inside the file is not taken for the file's.
    encoding = html_encoding(None, sample.replace(b"<", b" "), url=CZECH)
    try:
        with path.open(encoding=encoding, newline="") as file:
            first = file.readline()
            if "\0" in first:
                raise FirmyError(f"{path} is not a text file. Save it as XLSX, or as CSV in UTF-8.")
            yield first.removeprefix("\ufeff")
            yield from file
    except UnicodeError as error:
        raise FirmyError(f"{path} mixes text encodings ({error}). Save it as UTF-8.") from error


def delimited_rows(path: Path) -> Iterator[Row]:
    """The rows of a table whose separator is unknown. A file with none has one column."""
    lines = text_lines(path)
    sample = list(islice(lines, SAMPLE_LINES))
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', sample[0], re.IGNORECASE):
        separator, sample[0] = declared[1], ""
    else:
        separator = _separator(sample)
    return split_rows(path, chain(sample, lines), separator, '"')


def _separator(sample: list[str]) -> str:
    filled = [line for line in sample if line.strip() and not line.startswith("# ")]

    def rows_split(separator: str) -> int:
        return sum(len(row) > 1 for row in csv.reader(filled, delimiter=separator, skipinitialspace=True))

    csv.field_size_limit(LONGEST_CELL)
    best = max(SEPARATORS, key=rows_split)
    rows = sum(1 for _ in csv.reader(filled, delimiter=best, skipinitialspace=True))
    # Names and addresses hold commas, so below a header that has none they separate nothing.
    if best == "," and filled and "," not in filled[0] and header_roles((filled[0],)) and not _has_header(filled[1:]):
        return "\t"
    return best if rows_split(best) * 3 >= rows else "\t"


def _has_header(lines: list[str]) -> bool:
    return any(header_roles(tuple(line.split(","))) for line in lines[:10] if "," in line)


def split_rows(path: Path, lines: Iterable[str], separator: str, quote: str, *, strict: bool = False) -> Iterator[Row]:
    """Rows that hold something. Stray quotes pass unless `strict`, but never one that would swallow later rows."""
    consumed: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            consumed.append(line)
            yield line

    def reader(source: Iterable[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(source, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict)

    csv.field_size_limit(LONGEST_CELL)
    number = 1
    try:
        for cells in reader(remembered(), strict):
            if len(consumed) > 1 and not strict:
                next(reader([*consumed[:-1], consumed[-1].rstrip()], strict=True))
            if any(map(str.strip, cells)):
                yield number, cells
            number += len(consumed)
            consumed.clear()
    except csv.Error as error:
        raise FirmyError(f"{path}, line {number}: a quote ({quote}) is not closed properly ({error}).") from error
