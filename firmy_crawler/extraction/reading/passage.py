"""The Passage, which is a text prepared for quick searches.

Keywords come in named groups, most of them from `data/keywords.toml`.
"""

from functools import cache

import ahocorasick

from ...text import fold, fold_words, shape, spaced_words
from ...vocabulary import entries
from ..lexicon import lexicon

Span = tuple[int, int]  # a start and an end in a text

_KEYWORDS: dict[str, str] = lexicon("keywords") | {
    "institution": ",".join([*lexicon("names")["institutions"].values(), *lexicon("names")["towns"].values()]),
    "institution_genitive": ",".join(lexicon("names")["genitives"]),
}


class Passage:
    """A text with its folded form, its shape and the places of its keywords. All share the text's positions."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = fold(text)  # in lower case without diacritics
        self.shape = shape(text)  # 0 for a digit, A for a capital, a for another letter
        self._keywords: dict[str, list[Span]] | None = None

    def keywords(self, group: str) -> list[Span]:
        """Returns the spans of a group's keywords. A slow search needs to run only near one of them."""
        if self._keywords is None:  # one pass finds those of all groups
            self._keywords = {}
            for last, found in _keyword_automaton().iter(f" {spaced_words(self.folded)} "):
                end = last - 1  # less the space that was put in front
                for name, length in found:
                    self._keywords.setdefault(name, []).append((end - length, end))
        return self._keywords.get(group, [])


@cache
def _keyword_automaton() -> ahocorasick.Automaton:
    """Returns an Aho-Corasick automaton that finds the keywords, each with its (group, length) pairs."""
    automaton = ahocorasick.Automaton()
    for group, listed in _KEYWORDS.items():
        for entry in entries(listed):
            keyword = fold_words(entry.removeprefix("*"))
            key = f"{keyword} " if entry.startswith("*") else f" {keyword} "
            automaton.add_word(key, [*automaton.get(key, []), (group, len(keyword))])
    automaton.make_automaton()
    return automaton
