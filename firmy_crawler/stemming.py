"""Finds the stems and the forms of Czech words. Snowball would need the diacritics, which people often leave out."""

import re
from functools import lru_cache

from .vocabulary import vocabulary

SHORTEST_STEM = 3

_GRAMMAR = vocabulary("endings")
_ENDINGS = _GRAMMAR["of_nouns_and_adjectives"].split()
_ALL_ENDINGS = sorted([*_ENDINGS, *_GRAMMAR["rare"].split()], key=len, reverse=True)
_ANY_ENDING = f"(?:{'|'.join(_ALL_ENDINGS)})?"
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


def possible_stems(word: str, has_ring: bool) -> dict[str, str]:
    """Returns each possible stem of a word, with a pattern for the endings that it may take.

    The user may have typed any case, so the last letters may be an ending or a part of the stem. `has_ring` says that
    the word was typed with ů, which other cases change to o.
    """
    # As a rule, -ov- belongs to the stem.
    endings = [end for end in _ALL_ENDINGS if word.endswith(end) and not end.startswith("ov")]
    bases = {word.removesuffix(end) for end in endings if len(word) - len(end) >= SHORTEST_STEM}
    if word[-1] not in "aeiouy" or not bases:
        bases.add(word)
    if has_ring:  # dům, domu
        bases |= {re.sub("u(?=[^aeiouy]$)", "o", base) for base in bases}
    stems = dict.fromkeys(bases, _ANY_ENDING)
    for base in bases:
        if re.search("[^aeiouy]e[bcklmnstv]$", base) and base == word:  # zámek, zámku
            stems.setdefault(base[:-2] + base[-1], _ANY_ENDING.removesuffix("?"))
        elif re.search("[^aeiouy][bcklmnrtv]$", base):  # čerpadlo, čerpadel
            stems.setdefault(f"{base[:-1]}e{base[-1]}", "")
    for base in list(stems):
        for hard, soft in _GRAMMAR["softened"].items():
            if base.endswith(hard) and stems[base]:
                stems.setdefault(base.removesuffix(hard) + soft, "(?:e|i|ich)")
    return stems
