"""A hidden sheet with a checksum of each cell as it was written, by which `firmy correct` knows the edited ones.

Comparing with the store would not do: it may have changed since, and a user's pipeline may have changed the record.
"""

import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from zlib import crc32

import orjson

from .sheets import Book, Sheet

SHEET = "Fingerprints"


def fingerprint(text: str) -> str:
    return format(crc32(text.strip().encode()), "x")


class FingerprintSheet:
    def __init__(self, book: Book, titles: Mapping[str, str]) -> None:
        """`titles` has the header of each of our columns."""
        self._sheet = Sheet(book, SHEET, ["id", orjson.dumps(titles).decode()], links=())
        self._sheet.worksheet.hide()

    def add(self, record_id: str, texts: Sequence[str]) -> None:
        self._sheet.add([record_id, ",".join([text and fingerprint(text) for text in texts])])


class Fingerprints:
    """Those of a workbook that we wrote. Any other file has none."""

    def __init__(self, path: Path | None) -> None:
        self.titles: dict[str, str] = {}
        self._columns: dict[str, int] = {}
        self._rows: defaultdict[str, list[str]] = defaultdict(list)  # several, where rows of the list share a record
        if path:
            self._read(path)

    def as_written(self, record_id: str, cells: Mapping[str, str]) -> dict[str, bool]:
        """Whether each cell is still as it was written, for those of which that is known."""
        rows = [row.split(",") for row in self._rows.get(record_id, ())]
        return {
            column: any(row[place : place + 1] == [text and fingerprint(text)] for row in rows)
            for column, text in cells.items()
            if rows and (place := self._columns.get(column)) is not None
        }

    def _read(self, path: Path) -> None:
        from openpyxl import load_workbook

        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(BytesIO(path.read_bytes()), read_only=True)) as book,
        ):
            if SHEET in book:
                rows = book[SHEET].iter_rows(max_col=2, values_only=True)
                with suppress(ValueError, TypeError):  # a sheet of that name that is not ours
                    self.titles = dict(orjson.loads(str(next(rows, (None, None))[1])))
                self._columns = {name: place for place, name in enumerate(self.titles)}
                for record_id, prints in rows:
                    self._rows[str(record_id)].append(str(prints or ""))
