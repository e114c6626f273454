"""Reads CSV and text files in the forms that spreadsheets save and people type."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from ...decoding import CZECH
from ...errors import FirmyError
from ...messages import Message
from .headers import MAX_TITLE_ROWS, label_roles

SEPARATORS = "\t;,|"  # on a tie the earlier wins: commas also stand inside names and addresses
SAMPLE_LINES = 200
MIN_SPLIT_SHARE = 1 / 3  # of the rows, which a separator must split if no header shows it
MAX_CSV_FIELD = 100_000_000

_COMMA_IN_A_NAME = re.compile(
    r",(?= ?(?:spol\.|s\.? ?r\.? ?o\b|v\. ?o\. ?s\b|o\. ?p\. ?s\b|[akzos]\. ?[spuú]\b|p\. ?o\b)"
    r"| (?:společnost|akciová|příspěvková|družstvo|státní podnik|v likvidaci|se\b))",
    re.IGNORECASE,
)
_SPACED_COMMA = re.compile(f"{_COMMA_IN_A_NAME.pattern}(?= )", re.IGNORECASE)  # `,a.s.` may be a column
_HIDDEN_COMMA = "\uffff"  # a Unicode noncharacter, which no real text holds
_SEPARATING_COMMA = re.compile(r",(?! )|, (?:\d{6}|\S+[.@]\w\w)")  # with no space after it, or before an IČO or a URL

Row = tuple[int, list[str]]  # the number of its first line, and its cells


def text_lines(path: Path) -> Iterator[str]:
    """Yields the lines of a file in UTF-8, UTF-16 or one of the one-byte encodings that Czech Excel writes."""
    from w3lib.encoding import html_encoding

    with path.open("rb") as raw:
        sample = b"".join(islice((line for line in raw if not line.isascii()), SAMPLE_LINES))
    # "<" is removed, or a `<meta charset>` in some cell would be taken for the file's encoding.
    encoding = html_encoding(None, sample.replace(b"<", b" "), url=CZECH)
    try:
        with path.open(encoding=encoding, newline="") as file:
            first = file.readline()
            if "\0" in first:
                raise FirmyError(Message("list.not_text", path=path))
            yield first.removeprefix("\ufeff")
            yield from file
    except UnicodeError as error:
        raise FirmyError(Message("list.mixed_encodings", path=path, error=error)) from error


def delimited_rows(path: Path) -> Iterator[Row]:
    """Yields the line number and cells of each row of a text file, whose separator is detected.

    A file with no separator has one column.
    """
    lines = text_lines(path)
    sample = list(islice(lines, SAMPLE_LINES))
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', sample[0], re.IGNORECASE):
        separator, sample[0] = declared[1], ""
    else:
        separator = _separator(sample)
    if separator != "," or not any(re.search(r",\S", line) for line in sample):
        return split_rows(path, chain(sample, lines), separator, '"')
    # People who type a CSV leave out the quotes around `Alfa, s.r.o.`, so its comma is hidden while the line is split.
    hidden = (_SPACED_COMMA.sub(_HIDDEN_COMMA, line) if ", " in line else line for line in chain(sample, lines))
    rows = split_rows(path, hidden, separator, '"')
    return ((number, [cell.replace(_HIDDEN_COMMA, ",") for cell in cells]) for number, cells in rows)


def split_rows(path: Path, lines: Iterable[str], separator: str, quote: str, *, strict: bool = False) -> Iterator[Row]:
    """Yields the non-empty rows of CSV lines. `path` is only for messages.

    A stray quote is an error if `strict`, and otherwise only if it would swallow the following rows.
    """
    csv.field_size_limit(MAX_CSV_FIELD)
    parse = partial(csv.reader, delimiter=separator, quotechar=quote, skipinitialspace=True)
    row_lines: list[str] = []

    def recorded_lines() -> Iterator[str]:
        """Yields the lines, and notes each in `row_lines`."""
        for line in lines:
            row_lines.append(line)
            yield line

    number = 1
    try:
        for cells in parse(recorded_lines(), strict=strict):
            if len(row_lines) > 1 and not strict:
                next(parse([*row_lines[:-1], row_lines[-1].rstrip()], strict=True))
            if any(map(str.strip, cells)):
                yield number, cells
            number += len(row_lines)
            row_lines.clear()
    except csv.Error as error:
        raise FirmyError(Message("list.open_quote", path=path, line=number, quote=quote, error=error)) from error


def _separator(sample: list[str]) -> str:
    """Returns the separator of a file with these first lines, or a tab if the file has only one column.

    It is the one that reveals the most known headers, or else the one that splits the most rows.
    """
    csv.field_size_limit(MAX_CSV_FIELD)
    lines = [_COMMA_IN_A_NAME.sub(" ", line) for line in sample if line.strip() and not line.startswith("# ")]
    tables = {each: list(csv.reader(lines, delimiter=each, skipinitialspace=True)) for each in SEPARATORS}
    split_counts = {each: sum(len(row) > 1 for row in rows) for each, rows in tables.items()}
    known_headers = {
        each: max((len(label_roles(row)) for row in rows[:MAX_TITLE_ROWS] if len(row) > 1), default=0)
        for each, rows in tables.items()
    }
    # Known headers decide even if most rows have fewer cells. A comma must reveal two, as it is also punctuation.
    deciding = {each: count if count > 1 or each != "," else 0 for each, count in known_headers.items()}
    best = max(SEPARATORS, key=lambda each: (deciding[each], split_counts[each]))
    if deciding[best]:
        return best
    if best == "," and lines and not known_headers[best]:
        # The commas may all be inside the names or addresses of a single column.
        is_even = len(set(map(len, tables[best]))) == 1
        has_one_header = any(label_roles([line]) for line in lines[:2] if "," not in line)
        if has_one_header or not (is_even or any(map(_SEPARATING_COMMA.search, lines))):
            return "\t"
    return best if split_counts[best] >= len(tables[best]) * MIN_SPLIT_SHARE else "\t"
