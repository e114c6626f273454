"""A hidden sheet with a checksum of each cell as it was written, by which `firmy correct` knows the edited ones.

Comparing with the store would not do: it may have changed since, and a user's pipeline may have changed the record.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from zlib import crc32

import orjson

from ....sources.lists.delimited import Row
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

    def __init__(self, rows: Iterator[Row]) -> None:
        self.titles: dict[str, str] = {}
        with suppress(StopIteration, IndexError, ValueError, TypeError):  # no such sheet, or one that is not ours
            self.titles = dict(orjson.loads(next(rows)[1][1]))
        self._columns = {name: place for place, name in enumerate(self.titles)}
        self._rows: defaultdict[str, list[str]] = defaultdict(list)  # several, where rows of the list share a record
        for _, (record_id, *prints) in rows:
            self._rows[record_id].append(prints[0] if prints else "")

    def as_written(self, record_id: str, cells: Mapping[str, str]) -> dict[str, bool]:
        """Whether each cell is still as it was written, for those of which that is known."""
        rows = [row.split(",") for row in self._rows.get(record_id, ())]
        written = list(zip_longest(*rows))  # by column
        return {
            column: place < len(written) and (text and fingerprint(text)) in written[place]
            for column, text in cells.items()
            if rows and (place := self._columns.get(column)) is not None
        }
