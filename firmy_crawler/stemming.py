"""Brings the forms of a Czech word together. Snowball would need the diacritics, which people often leave out."""

import re
from functools import lru_cache

from .vocabulary import vocabulary

SHORTEST_STEM = 3

_ENDINGS = vocabulary("endings")["of_nouns_and_adjectives"].split()
_ENDING = re.compile(rf"(?<=[a-z]{{{SHORTEST_STEM}}})(?:{'|'.join(_ENDINGS)})$")
_LONGEST_ENDING = max(map(len, _ENDINGS))
_LIKE_AN_ENDING = re.compile(rf"(?<=[a-z]{{{SHORTEST_STEM}}})[ei]m$")  # systém loses it, so systémy must too
_FLEETING_E = re.compile(r"(?<=[a-z]{2}[^aeiouy])e(?=[kcn]$)")  # zámek, zámku


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Returns the word without its case ending. The word must be in lower case and without diacritics."""
    if ending := _ENDING.search(word, len(word) - _LONGEST_ENDING):
        word = word[: ending.start()]
    if _LIKE_AN_ENDING.search(word, len(word) - 2):
        word = word[:-2]
    return word[:-2] + word[-1] if _FLEETING_E.search(word, len(word) - 2) else word


def forms(word: str) -> list[str]:
    """Returns every spelling that `stem` reduces to this word's stem. Most are no real words, which does no harm."""
    base = stem(word)
    bases = (base, f"{base[:-1]}e{base[-1]}", f"{base}em", f"{base}im")
    return sorted({word} | {form for start in bases for end in ("", *_ENDINGS) if stem(form := start + end) == base})
