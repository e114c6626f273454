"""A hidden sheet with a checksum of each cell as it was written, by which `firmy correct` knows the edited ones.

Comparing with the store would not do: it may have changed since, and a user's pipeline may have changed the record.
"""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from zlib import crc32

from .sheets import Book, Sheet

SHEET = "firmy"


def fingerprint(text: str) -> str:
    return format(crc32(text.strip().encode()), "x")


class FingerprintSheet:
    def __init__(self, book: Book, columns: Sequence[str]) -> None:
        self._sheet = Sheet(book, SHEET, ["id", " ".join(columns)], links=())
        self._sheet.worksheet.hide()

    def add(self, record_id: str, texts: Sequence[str]) -> None:
        self._sheet.add([record_id, ",".join([text and fingerprint(text) for text in texts])])


class Fingerprints:
    """Those of a workbook that we wrote. Any other file has none."""

    def __init__(self, path: Path | None) -> None:
        self._columns: dict[str, int] = {}
        self._rows: defaultdict[str, list[str]] = defaultdict(list)  # several, where rows of the list share a record
        if path:
            self._read(path)

    def was_written(self, record_id: str, column: str, text: str) -> bool | None:
        """Whether the cell was so when it was written, or None if that is not known."""
        if record_id not in self._rows or (place := self._columns.get(column)) is None:
            return None
        wanted = fingerprint(text) if text.strip() else ""
        return any(row.split(",")[place : place + 1] == [wanted] for row in self._rows[record_id])

    def _read(self, path: Path) -> None:
        from openpyxl import load_workbook

        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            with closing(load_workbook(file, read_only=True)) as workbook:
                rows = workbook[SHEET].iter_rows(max_col=2, values_only=True) if SHEET in workbook else iter(())
                for _, columns in [next(rows, (None, None))]:
                    self._columns = {name: place for place, name in enumerate(str(columns or "").split())}
                for record_id, prints in rows:
                    self._rows[str(record_id)].append(str(prints or ""))
