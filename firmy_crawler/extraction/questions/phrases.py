"""Finds the user's words in a text, in any Czech case and with or without diacritics."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

import ahocorasick

from ...text import compact, fold, fold_words
from ...vocabulary import vocabulary

_WORDING = vocabulary("wording", __package__)
_ENDINGS = sorted(_WORDING["endings"].split(), key=len, reverse=True)
_ANY_ENDING = f"(?:{'|'.join(_ENDINGS)})?"
_UNDECLINED = frozenset(_WORDING["undeclined"].split())
_TOKEN = re.compile(r"([a-z]+|[0-9]+|[+#])(\*?)")
_BETWEEN_WORDS = r"[^a-z0-9\n,;!?]{0,3}"  # none at all too, since sites write ISO9001 and ApplePay
_GAP = re.compile(r"\.\.\.|…")  # in a phrase, it stands for up to four other words
_OTHER_WORDS = r"[ ,:/-]+(?:[a-z0-9]+[ ,:/-]+){0,4}?"
_SHORTEST_STEM = 3
_LONGEST_ABBREVIATION = 4


class Phrases:
    """Many phrases, looked for in one pass. An automaton finds their first stems, and a pattern checks the rest."""

    def __init__(self, phrases: Iterable[str]) -> None:
        by_start: dict[str, list[str]] = {}
        for phrase in phrases:
            for start in _starts(phrase):
                by_start.setdefault(start, []).append(phrase)
        self._automaton = ahocorasick.Automaton()
        for start, named in by_start.items():
            # A Czech verb is denied by a prefix, so "nehledáme" is found as well as "hledáme".
            for prefix in ("", "ne"):
                key = f" {prefix}{start}"
                self._automaton.add_word(key, [*self._automaton.get(key, []), (len(start), named)])
        self._automaton.make_automaton()

    def find(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Yields each phrase that the text holds, with its start and end. A negating "ne" stays before the start."""
        if not len(self._automaton):
            return
        folded, spaced = _folded(text)
        for last, found in self._automaton.iter(spaced):
            for length, phrases in found:
                for phrase in phrases:
                    if match := _pattern(phrase).match(folded, last - length):
                        yield phrase, match.start(), match.end()

    def are_in(self, text: str) -> bool:
        return any(not is_negated(text, start) for _, start, _ in self.find(text))


@lru_cache(maxsize=1024)
def phrases_of(*phrases: str) -> Phrases:
    return Phrases(phrases)


def is_negated(text: str, start: int) -> bool:
    """Whether the phrase that `Phrases.find` found at `start` has the prefix "ne"."""
    return start >= 2 and text[start - 2 : start].lower() == "ne"


@lru_cache(maxsize=16)
def _folded(text: str) -> tuple[str, str]:
    """The text folded, and its words alone with a space in front. Each question searches the same pages."""
    return fold(text), " " + fold_words(text).replace("\n", " ")


def _starts(phrase: str) -> set[str]:
    """What any form of the phrase begins with."""
    return next(set(forms) for forms in _words(phrase) if min(forms).isalnum())


@cache
def _pattern(phrase: str) -> re.Pattern[str]:
    parts = [_BETWEEN_WORDS.join(map(_any_form, _words(part))) for part in _GAP.split(phrase) if compact(part)]
    end = "(?![0-9])" if phrase[-1].isdigit() else "(?![a-z])"
    return re.compile(_OTHER_WORDS.join(parts) + end)


def _any_form(stems: dict[str, str]) -> str:
    return f"(?:{'|'.join(re.escape(stem) + ending for stem, ending in stems.items())})"


def _words(phrase: str) -> Iterator[dict[str, str]]:
    """For each word of the phrase, its stems with a pattern for what may follow each."""
    folded = fold(phrase)
    first = re.search("[a-z0-9]", folded)
    for token in _TOKEN.finditer(folded, first.start() if first else 0):
        word, typed = token[1], phrase[slice(*token.span(1))]
        is_abbreviation = typed.isupper() and len(word) <= _LONGEST_ABBREVIATION
        if token[2]:
            yield {word: "[a-z]*"}
        elif is_abbreviation or len(word) < _SHORTEST_STEM or not word.isalpha() or word in _UNDECLINED:
            yield {word: ""}
        else:
            yield _stems(word, has_ring="ů" in typed.lower())


def _stems(word: str, has_ring: bool) -> dict[str, str]:
    """The user may have typed any case of the word, so its last letters may be an ending or a part of its stem."""
    endings = [
        end for end in _ENDINGS if word.endswith(end) and not end.startswith("ov")
    ]  # as a rule, -ov- is the stem's
    bases = {word.removesuffix(end) for end in endings if len(word) - len(end) >= _SHORTEST_STEM}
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
        for hard, soft in _WORDING["softened"].items():
            if base.endswith(hard) and stems[base]:
                stems.setdefault(base.removesuffix(hard) + soft, "(?:e|i|ich)")
    return stems
