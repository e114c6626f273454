"""Looks up the Czech and English words for the record's fields and codes.

A code is the fixed value of a field such as `status` or `industry`. The compact form of a text is the text without
case, diacritics, spaces and punctuation.
"""

from functools import cache
from typing import Any

from .errors import FirmyError
from .record import ANSWER_PREFIX
from .text import compact
from .vocabulary import vocabulary

LANGUAGES = ("en", "cs")
_OTHER_NAMES = {"cz": "cs", "czech": "cs", "cestina": "cs", "cesky": "cs", "english": "en"}


def language_of(text: str | None) -> str:
    """Returns the code of the language that the user named, by default English. Raises for any but cs and en."""
    typed = compact(text or "en")
    if (language := _OTHER_NAMES.get(typed, typed)) not in LANGUAGES:
        raise FirmyError(f"The language must be cs or en, not “{text}”.")
    return language


def words_in(language: str) -> dict[str, Any]:
    """Returns a language's translations: `fields` has each field's title, and `values` the words for each code."""
    return vocabulary(language)


def code_for(field: str, text: str) -> str | None:
    """Returns the field's code that `text` gives, either as the code or in Czech or English words, or else None."""
    return _codes(field).get(compact(text))


@cache
def field_names() -> dict[str, str]:
    """Returns a mapping from the compact form of every Czech or English column header to the name of its field."""
    names = words_in("cs")["fields"]
    return {compact(title): name for name in names for language in LANGUAGES for title in titles_of(name, language)}


def titles_of(column: str, language: str) -> tuple[str, str]:
    """Returns a column's usual header, and the header to use if the user's own list already has the usual header."""
    words = words_in(language)
    plain = (column if language == "en" else words["fields"].get(column, column)).removeprefix(ANSWER_PREFIX)
    return plain, words["beside_yours"].format(plain)


@cache
def _codes(field: str) -> dict[str, str]:
    """Returns a field's codes, keyed by the compact form of each code and of its words in both languages."""
    tables = (words_in(language)["values"].get(field, {}) for language in LANGUAGES)
    return {compact(text): code for table in tables for code, word in table.items() for text in (word, code)}
