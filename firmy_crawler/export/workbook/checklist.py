"""The sheet of what to check: a row for each doubtful or differing cell, the most useful first."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

import orjson

from ...enrichment.doubts import SURE, UNCERTAIN, Doubt
from ...languages import titles_of, words_in
from ...record import Company
from ..cells import cell_text, one_line, writer_of
from ..columns import getter_of
from .layout import colour_of
from .sheets import Book, Sheets

HEADER = ["id", "company", "field", "why", "value", "against", "confirmed", "sentence", "page", "confidence"]


def rows_to_check(
    company: Company, name: str, doubts: list[Doubt], language: str
) -> Iterator[tuple[Doubt, list[str | float]]]:
    """Yields each doubt with its row. That a value is not certain goes without saying, once it is contradicted."""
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
    def __init__(self, book: Book, language: str) -> None:
        self._language, self._words = language, words_in(language)
        header = [self._words["columns"][name] for name in HEADER]
        self._sheets = Sheets(book, self._words["sheets"]["check"], header, [HEADER.index("page")], wraps=True)
        self._sheets.begin()
        # A nameless database is a temporary file. It sorts any number of rows, and drops those said twice.
        self._waiting = sqlite3.connect("", check_same_thread=False)
        self._waiting.execute("CREATE TABLE waiting (kind, weight, confidence, colour, cells)")

    def add(self, company: Company, name: str, doubts: list[Doubt]) -> None:
        for doubt, cells in rows_to_check(company, name, doubts, self._language):
            entry = *doubt.rank, colour_of(doubt), orjson.dumps(cells)
            self._waiting.execute("INSERT INTO waiting VALUES (?, ?, ?, ?, ?)", entry)

    def write(self) -> None:
        query = "SELECT colour, cells FROM waiting GROUP BY cells ORDER BY kind, weight, confidence, min(rowid)"
        with closing(self._waiting):
            for colour, cells in self._waiting.execute(query):
                self._sheets.add(orjson.loads(cells), {HEADER.index("value"): colour})
