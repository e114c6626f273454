"""Writes and reads a hidden sheet with a checksum of each cell, by which `firmy correct` knows the edited ones.

Comparing with the store would not do: it may have changed since, and a user's pipeline may have changed the record.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from itertools import zip_longest
from secrets import token_hex
from zlib import crc32

import orjson

from ..sources.lists.delimited import Row
from ..store.runs import Run
from .sheets import Book, Sheet

SHEET = "Fingerprints"


def fingerprint(text: str) -> str:
    """Returns the CRC-32 of the stripped text in hexadecimal."""
    return format(crc32(text.strip().encode()), "x")


class FingerprintSheet:
    """Writes the hidden sheet, with one row of checksums for each row of companies."""

    def __init__(self, book: Book, titles: Mapping[str, str]) -> None:
        """Starts the sheet. Its header stores `titles`, our headers by column, and a random key for this workbook."""
        header = ["id", orjson.dumps(titles).decode(), f"key {token_hex(8)}"]
        self._sheet = Sheet(book, SHEET, header)
        self._sheet.worksheet.hide()

    def add(self, record_id: str, texts: Sequence[str], run: Run | None) -> None:
        """Writes the checksums of one row's cells. The first row also names the run."""
        label = _run_label(run) if run and not self._sheet.rows else ""
        self._sheet.add([record_id, ",".join([text and fingerprint(text) for text in texts]), label])


class Fingerprints:
    """The fingerprints of a workbook that we wrote. Any other file has none."""

    def __init__(self, rows: Iterator[Row]) -> None:
        """Reads the rows of the hidden sheet. If it is missing or not ours, `titles` stays empty."""
        self.titles: dict[str, str] = {}
        self._header: list[str] = []
        with suppress(StopIteration, IndexError, ValueError, TypeError):  # no such sheet, or one that is not ours
            self._header = next(rows)[1]
            self.titles = dict(orjson.loads(self._header[1]))
        self._columns = {name: place for place, name in enumerate(self.titles)}
        self._rows: defaultdict[str, list[str]] = defaultdict(list)  # several, where rows of the list share a record
        self.run_label = ""  # empty if the workbook does not name its run
        for _, cells in rows:
            record_id, prints, label, *_ = *cells, "", ""
            self._rows[record_id].append(prints)
            self.run_label = self.run_label or label

    @property
    def key(self) -> str | None:
        """A text that every copy of this workbook shares: its random key, or else a hash of its fingerprints."""
        if not self.titles:
            return None
        return "".join(self._header[2:3]) or blake2b(orjson.dumps(self._rows), digest_size=8).hexdigest()

    def is_of(self, run: Run) -> bool:
        """Returns whether the workbook was exported from this run."""
        return _run_label(run) == self.run_label

    def as_written(self, record_id: str, cells: Mapping[str, str]) -> dict[str, bool]:
        """Returns, by column, whether each of the record's `cells` is unchanged since the export.

        Cells with no fingerprint are left out.
        """
        rows = [row.split(",") for row in self._rows.get(record_id, ())]
        written = list(zip_longest(*rows))  # by column
        return {
            column: place < len(written) and (text and fingerprint(text)) in written[place]
            for column, text in cells.items()
            if rows and (place := self._columns.get(column)) is not None
        }


def _run_label(run: Run) -> str:
    """Returns the run's number with its start time, since another store has a run of the same number."""
    return f"run {run.id} of {run.started_at.isoformat()}"
