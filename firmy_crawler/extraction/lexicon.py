"""Loads the word lists and tables in extraction's own `data` folder."""

from typing import Any

from ..vocabulary import vocabulary


def lexicon(name: str) -> dict[str, Any]:
    return vocabulary(name, __package__)
