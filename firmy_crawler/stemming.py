"""Brings the forms of a Czech word together. Snowball would need the diacritics, which people often leave out."""

import re
from functools import lru_cache

from .vocabulary import vocabulary

SHORTEST_STEM = 3

_ENDINGS = vocabulary("endings")["of_nouns_and_adjectives"].split()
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
