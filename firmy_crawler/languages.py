"""The Czech and English words for the record's fields and codes."""

from functools import cache
from typing import Any

from .errors import FirmyError
from .text import compact
from .vocabulary import vocabulary

LANGUAGES = ("en", "cs")
_OTHER_NAMES = {"cz": "cs", "czech": "cs", "cestina": "cs", "cesky": "cs", "english": "en"}


def language_of(text: str | None) -> str:
    """English by default. Raises for a language that is unknown."""
    typed = compact(text or "en")
    if (language := _OTHER_NAMES.get(typed, typed)) not in LANGUAGES:
        raise FirmyError(f"The language must be cs or en, not “{text}”.")
    return language


def words_in(language: str) -> dict[str, Any]:
    """`fields` has a name for each column, and `values` the words for the codes of each coded one."""
    return vocabulary(language)


def code_for(field: str, text: str) -> str | None:
    """The code of a value of this field, from the code itself or from its words in either language."""
    return _codes(field).get(compact(text))


@cache
def field_names() -> dict[str, str]:
    """Each column's name, by the compact form of that name and of its Czech header."""
    czech = words_in("cs")["fields"]
    return {compact(text): name for name, header in czech.items() for text in (header, name)}


@cache
def _codes(field: str) -> dict[str, str]:
    tables = (words_in(language)["values"].get(field, {}) for language in LANGUAGES)
    return {compact(text): code for table in tables for code, word in table.items() for text in (word, code)}
