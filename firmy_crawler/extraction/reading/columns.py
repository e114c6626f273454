"""Recognises small tables that are read down their columns, such as "Seat | Shop" above two addresses."""

import re
from itertools import islice

from ...vocabulary import phrase_finder
from ..lexicon import lexicon
from .document import Element

_LABELS = ("seat", "premises", "address", "identity", "data_box", "bank", "phone", "fax", "email", "hours", "contact")
_find_label = phrase_finder({name: lexicon("cues")[name] for name in _LABELS})
_MOST_ROWS = 10
_MOST_LABELLED_ROWS = 5  # a longer table with labels on top is a list, with one entry a row
_POSTCODE = re.compile(r"[1-7]\d\d ?\d\d\s+[^\W\d]{3}")


def labelled_columns(table: Element) -> list[tuple[Element, ...]]:
    """The cells of each column, if the first row holds nothing but labels or a row holds postcodes side by side."""
    rows = [list(row) for row in islice(table.iter("tr"), _MOST_ROWS + 1)]
    if not 2 <= len(rows) <= _MOST_ROWS or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return []
    if table.find(".//table") is not None:
        return []
    has_labels = len(rows) <= _MOST_LABELLED_ROWS and all(_is_label(_text(cell)) for cell in rows[0])
    has_towns = any(all(_POSTCODE.match(_text(cell)) for cell in row[:2]) for row in rows[1:])
    return list(zip(*rows, strict=True)) if has_labels or has_towns else []


def _text(cell: Element) -> str:
    return "".join(islice(cell.itertext(), 8)).strip()


def _is_label(text: str) -> bool:
    return len(text) <= 25 and "@" not in text and not any(map(str.isdigit, text)) and bool(_find_label(text))
