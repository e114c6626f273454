"""Turns values into the text of a table's cells."""

import re
from collections.abc import Callable
from dataclasses import astuple
from functools import cache
from typing import Any

from ..extraction.candidates.hours.weekly import DAYS
from ..languages import words_in
from ..messages import worded
from ..record import ANSWER_PREFIX, Branch
from ..sources.saved.hours import hours_text

SEPARATOR = "; "  # between the values of a list; addresses hold commas
BETWEEN_BRANCHES = " | "

_DAYS = frozenset(DAYS)
# Control characters other than tabs and line ends, marks that reverse text, and what XML cannot hold.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
_LINE_ENDS = re.compile("[\t\r\n]+")


def cell_text(value: Any, language: str = "en") -> str:
    """Returns any value of a record as the text of one cell."""
    if isinstance(value, str):
        return value if language == "en" else worded(value, language)
    if isinstance(value, list):
        if value and isinstance(value[0], Branch):
            branches = ([cell_text(part, language) for part in astuple(branch) if part] for branch in value)
            return BETWEEN_BRANCHES.join(map(SEPARATOR.join, branches))
        texts = [worded(item, language) if isinstance(item, str) else str(item) for item in value if item is not None]
        return SEPARATOR.join(texts)
    if isinstance(value, dict):
        is_week = _DAYS.issuperset(value)
        return hours_text(value, language) if is_week else cell_text([f"{k}: {v}" for k, v in value.items()])
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


@cache
def writer_of(column: str, language: str) -> Callable[[Any], str]:
    """Returns the function that turns this column's values into text in a language.

    In Czech, that function replaces codes such as `no_data` with words. English keeps the codes, which scripts rely on.
    """
    if language == "en":
        return cell_text
    words = words_in(language)
    codes = words["fields"] if column in ("differs", "to_check") else words["values"].get(column.partition(".")[0])
    if not codes:
        return lambda value: cell_text(value, language)

    def in_words(value: Any) -> str:
        texts = map(cell_text, value if isinstance(value, list) else [value])
        return SEPARATOR.join([codes.get(text, text.removeprefix(ANSWER_PREFIX)) for text in texts])

    return in_words


def without_controls(text: str) -> str:
    """Removes control characters, but keeps the tabs and line ends that a note in the user's cell may have."""
    return _CONTROL.sub(lambda found: " " * any(map(str.isspace, found[0])), text)


def one_line(text: str) -> str:
    """Removes control characters, and replaces tabs and line ends with a space."""
    return text if text.isprintable() else _LINE_ENDS.sub(" ", without_controls(text))
