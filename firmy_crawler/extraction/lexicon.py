"""The word lists and tables that extraction reads pages by."""

from typing import Any

from ..vocabulary import vocabulary


def lexicon(name: str) -> dict[str, Any]:
    return vocabulary(name, __package__)
