"""Looks up the Czech and English words for the record's fields and codes."""

from functools import cache
from typing import Any

from .errors import FirmyError
from .record import ANSWER_PREFIX
from .text import compact
from .vocabulary import vocabulary

LANGUAGES = ("en", "cs")
_OTHER_NAMES = {"cz": "cs", "czech": "cs", "cestina": "cs", "cesky": "cs", "english": "en"}


def language_of(text: str | None) -> str:
    """Returns the code of the language that the user named, by default English. Raises for an unknown one."""
    typed = compact(text or "en")
    if (language := _OTHER_NAMES.get(typed, typed)) not in LANGUAGES:
        raise FirmyError(f"The language must be cs or en, not “{text}”.")
    return language


def words_in(language: str) -> dict[str, Any]:
    """Returns a language's vocabulary: `fields` names each column, and `values` words the codes of each coded one."""
    return vocabulary(language)


def code_for(field: str, text: str) -> str | None:
    """Returns the code of a value of this field, given the code itself or its words in either language."""
    return _codes(field).get(compact(text))


@cache
def field_names() -> dict[str, str]:
    """Returns each column's name, keyed by the compact form of each header that it may have."""
    names = words_in("cs")["fields"]
    return {compact(title): name for name in names for language in LANGUAGES for title in titles_of(name, language)}


def titles_of(column: str, language: str) -> tuple[str, str]:
    """Returns a column's usual header, and the header that it takes if the user's list has the usual one too."""
    words = words_in(language)
    plain = (column if language == "en" else words["fields"].get(column, column)).removeprefix(ANSWER_PREFIX)
    return plain, words["beside_yours"].format(plain)


@cache
def _codes(field: str) -> dict[str, str]:
    """Returns a field's codes, keyed by the compact form of each code and of its words in both languages."""
    tables = (words_in(language)["values"].get(field, {}) for language in LANGUAGES)
    return {compact(text): code for table in tables for code, word in table.items() for text in (word, code)}
