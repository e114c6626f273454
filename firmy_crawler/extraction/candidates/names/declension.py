"""Puts a name that a sentence declines back in the nominative.

A folded text is in lower case without diacritics.
"""

import re
from functools import cache

from ....text import fold
from ....vocabulary import entries
from ...lexicon import lexicon

_BEFORE_AN_INSTRUMENTAL = re.compile(
    r"(?:\b(?:mezi|se?|a)|(?:provozov|spravov|zpracovav|poskytov|vydav)an[aeyio]?(?:m|ho)?) \Z"
)
_ADJECTIVE = re.compile(r"(?:[sc]k|ov|[^aeiouyáéěíóúůý]n|[^aeiouy]r|l)ou$")
_LOST_E = re.compile(r"(?:(?<=[čšžnřl])k|(?<=[mvdl])c|(?<=[vr])l)$")  # Hrabáček, Němec and Havel lose their e


@cache
def declined_first_names() -> dict[str, tuple[str, bool]]:
    """Maps each folded genitive and instrumental of a first name to the name, and to whether it is a woman's."""
    forms: dict[str, tuple[str, bool]] = {}
    for name in reversed(entries(lexicon("people")["first_names"])):  # of Jan and Ján, the first listed counts
        plain = fold(name)
        if plain.endswith("a"):
            forms |= dict.fromkeys([f"{plain[:-1]}y", f"{plain[:-1]}ou"], (name, True))
        elif plain.endswith("e"):
            forms[f"{plain[:-1]}i"] = name, True
        else:
            stem = re.sub(r"(?<=..)e(?=k$)|(?<=^pav|^kar)e", "", plain)
            endings = ("ho", "m") if plain.endswith("i") else ("em", "e" if name[-1] in "šjřž" else "a")
            forms |= dict.fromkeys([stem + ending for ending in endings], (name, False))
    return forms


def person_in_nominative(words: list[str], may_be_nominative: bool) -> str | None:
    """Returns a declined name in the nominative, or None if the words are not a declined name.

    `may_be_nominative` says that the first word is also a name as it stands, as Jana is beside the genitive of Jan.
    """
    if not (found := declined_first_names().get(fold(words[0]))):
        return None
    first, is_woman = found
    if may_be_nominative and not re.search(r"(?:[^v]a|[^o]va|ého|[^i]e)$", words[-1]):
        return None
    surnames = list(map(_female_surname_in_nominative if is_woman else _male_surname_in_nominative, words[1:]))
    return " ".join([first, *surnames]) if surnames != words[1:] else None


def body_in_nominative(name: str) -> str:
    """Returns the nominative of a genitive: "Římskokatolické farnosti Lhota" gives "Římskokatolická farnost Lhota"."""
    genitives, words = lexicon("names")["genitives"], name.split(" ")
    first = 0  # of the adjectives that belong to the next noun
    for index, word in enumerate(words):
        if word.lower() in genitives:
            noun, ending = genitives[word.lower()]
            words[index] = word[0] + noun[1:]
            for place in range(first, index):
                words[place] = re.sub(r"é(?:ho)?$", ending, re.sub(r"ovy$", "ova", re.sub(r"ího$", "í", words[place])))
            if words[index + 1 : index + 2] != ["a"]:  # Základní školy a Mateřské školy
                break
            first = index + 2
    return " ".join(words)


def company_in_nominative(name: str, folded_before: str) -> str | None:
    """Returns the nominative of a feminine name in the instrumental, as in "provozovaný Pekárnou Alfa s.r.o.".

    Returns None for any other name, or if `folded_before`, the text before it, does not call for the instrumental.
    """
    words = name.split(" ")
    count = next((index + 1 for index, word in enumerate(words[:3]) if word.rstrip(",").endswith("ou")), 0)
    if (
        not count
        or not all(word.endswith("í") for word in words[: count - 1])
        or not _BEFORE_AN_INSTRUMENTAL.search(folded_before)
    ):
        return None
    for index in range(count - 1, len(words)):
        if not words[index].rstrip(",").endswith("ou"):
            break
        is_adjective = _ADJECTIVE.search(words[index]) and re.fullmatch(
            r"[^\W\d]+(?:ou|í),?", "".join(words[index + 1 : index + 2])
        )
        words[index] = re.sub(r"ou(?=,?$)", "á" if is_adjective else "a", words[index])
    return " ".join(words).replace("příspěvkovou organizací", "příspěvková organizace")


def _male_surname_in_nominative(word: str) -> str:
    """Returns the nominative of a man's surname that is in the genitive or the instrumental."""
    for ending, nominative in (("ého", "ý"), ("ým", "ý"), ("ího", "í"), ("ím", "í"), ("ou", "a"), ("y", "a")):
        if word.endswith(ending):
            return word.removesuffix(ending) + nominative
    stem = re.sub(r"(?:em|a|e)$", "", word)
    return _LOST_E.sub(lambda last: f"e{last[0]}", stem).replace("ňek", "něk") if stem != word else word


def _female_surname_in_nominative(word: str) -> str:
    """Returns the nominative of a woman's surname that is in the genitive or the instrumental."""
    return re.sub(r"(?:ou|é)$", "á", word)
