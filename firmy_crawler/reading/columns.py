"""Recognises small tables that are read down their columns, such as "Seat | Shop" above two addresses."""

from itertools import islice

from ..vocabulary import phrase_finder, vocabulary
from .document import Element

_LABELS = ("seat", "premises", "address", "identity", "data_box", "bank", "phone", "fax", "email", "hours", "contact")
_find_label = phrase_finder({name: vocabulary("cues")[name] for name in _LABELS})
_MOST_ROWS = 5


def labelled_columns(table: Element) -> list[tuple[Element, ...]]:
    """The cells of each column, if the first row holds nothing but labels."""
    rows = [list(row) for row in islice(table.iter("tr"), _MOST_ROWS + 1)]
    if not 2 <= len(rows) <= _MOST_ROWS or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return []
    for cell in rows[0]:
        text = "".join(islice(cell.itertext(), 8)).strip()
        if len(text) > 25 or "@" in text or any(map(str.isdigit, text)) or not _find_label(text):
            return []
    return [] if table.find(".//table") is not None else list(zip(*rows, strict=True))
