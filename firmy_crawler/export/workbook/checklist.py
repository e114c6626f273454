"""Writes the sheet of what to check: a row for each doubtful or differing cell, the most important first.

A doubt is one reason to check one field: its value is uncertain or missing, or another source contradicts it.
"""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing

import orjson

from ...enrichment.doubts import SURE, UNCERTAIN, Doubt
from ...languages import titles_of, words_in
from ...record import Company
from ..cells import cell_text, one_line, writer_of
from ..columns import getter_of
from .layout import colour_of
from .overviews import CHANGED
from .sheets import Book, Sheets

HEADER = ["id", "company", "field", "why", "value", "against", "confirmed", "sentence", "page", "confidence"]


def rows_to_check(
    company: Company, name: str, doubts: list[Doubt], language: str
) -> Iterator[tuple[Doubt, list[str | float]]]:
    """Yields each doubt with its cells under `HEADER`. `name` is the company's name to show.

    If a field is both contradicted by another source and uncertain, only the contradiction is yielded.
    """
    contradicted = {doubt.field for doubt in doubts if doubt.kind not in UNCERTAIN}
    for doubt in doubts:
        field, evidence = doubt.field, doubt.evidence
        if doubt.kind in UNCERTAIN and field in contradicted:
            continue
        value = get(company) if (get := getter_of(field)) else None
        why = words_in(language)["values"]["doubt"][doubt.kind]
        weak = [entry.value for entry in company.evidence.get(field, ()) if entry.confidence < SURE]
        if doubt.kind == "unsure" and isinstance(value, list) and len(value) > 1 and weak:
            why += f": {cell_text(weak)}"
        texts = [
            company.id,
            name,
            titles_of(field, language)[0],
            why,
            writer_of(field, language)(value),
            "" if doubt.kind == "closed" else doubt.theirs,
            "",
            evidence.sentence or evidence.text if evidence else "",
            evidence.page if evidence else "",
        ]
        yield doubt, [*map(one_line, texts), round(evidence.confidence, 2) if evidence else ""]


class Checklist:
    """Collects the doubts of all rows, and writes them sorted when the last row is known."""

    def __init__(self, book: Book, language: str, *, marks_new: bool) -> None:
        """Starts the sheet. With `marks_new`, doubts that the list's previous run did not have are labelled as new."""
        self._language, self._words, self._marks_new = language, words_in(language), marks_new
        header = [self._words["columns"][name] for name in ([*HEADER, "is_new"] if marks_new else HEADER)]
        self._sheets = Sheets(book, self._words["sheets"]["check"], header, [HEADER.index("page")], wraps=True)
        self._sheets.begin()
        # A database with no name is a temporary file. It sorts any number of rows, and drops duplicates.
        self._waiting = sqlite3.connect("", check_same_thread=False)
        self._waiting.execute("CREATE TABLE waiting (is_old, kind, weight, confidence, colour, cells)")

    def add(self, company: Company, name: str, doubts: list[Doubt], old_doubts: Collection[tuple[str, str]]) -> None:
        """Queues the doubts about one company, shown as `name`, for `write`.

        A doubt counts as new unless its field and kind are in `old_doubts`, which come from the list's previous run.
        """
        for doubt, cells in rows_to_check(company, name, doubts, self._language):
            entry = (doubt.field, doubt.kind) in old_doubts, *doubt.rank, colour_of(doubt), orjson.dumps(cells)
            self._waiting.execute("INSERT INTO waiting VALUES (?, ?, ?, ?, ?, ?)", entry)

    def write(self) -> None:
        """Writes the doubts: the new ones first, then by kind, field and confidence."""
        query = """
            SELECT min(is_old), colour, cells FROM waiting GROUP BY cells
            ORDER BY min(is_old), kind, weight, confidence, min(rowid)
        """
        yes = self._words["values"]["answers"]["true"]
        with closing(self._waiting):
            for is_old, colour, cells in self._waiting.execute(query):
                row, fills = orjson.loads(cells), {HEADER.index("value"): colour}
                if self._marks_new:
                    row.append("" if is_old else yes)
                    fills |= {} if is_old else {HEADER.index("id"): CHANGED}
                self._sheets.add(row, fills)
