"""Brings the forms of a Czech word together, with or without diacritics, which a Snowball stemmer depends on."""

import re
from functools import lru_cache

from ..vocabulary import vocabulary

SHORTEST_STEM = 3

_ENDINGS = vocabulary("search", __package__)["endings"].split()
_UNIMPORTANT = frozenset(vocabulary("search", __package__)["unimportant"].split())
_ENDING = re.compile(rf"(?<=[a-z]{{{SHORTEST_STEM}}})(?:{'|'.join(_ENDINGS)})$")
_LIKE_AN_ENDING = re.compile(rf"(?<=[a-z]{{{SHORTEST_STEM}}})[ei]m$")  # systém loses it, so systémy must too
_FLEETING_E = re.compile(r"(?<=[a-z]{2}[^aeiouy])e(?=[kcn]$)")  # zámek, zámku


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Takes a folded word."""
    return _FLEETING_E.sub("", _LIKE_AN_ENDING.sub("", _ENDING.sub("", word)))


def forms(word: str) -> list[str]:
    """Every word with the same stem. Most do not exist, which costs the index nothing."""
    base = stem(word)
    bases = (base, f"{base[:-1]}e{base[-1]}", f"{base}em", f"{base}im")
    return sorted({word} | {form for start in bases for end in ("", *_ENDINGS) if stem(form := start + end) == base})


def is_important(word: str) -> bool:
    return len(word) >= SHORTEST_STEM and word.isalpha() and word not in _UNIMPORTANT
