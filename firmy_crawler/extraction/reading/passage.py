"""The Passage, which is a text prepared for quick searches.

Keywords are words near which a value may stand, such as "IČO". They come in named groups, most of them from
`data/keywords.toml`. A span is a start and an end in the text.
"""

from functools import cache

import ahocorasick

from ...text import fold, fold_words, shape, spaced_words
from ...vocabulary import EXTRACTION, entries, vocabulary

Span = tuple[int, int]  # a start and an end in a text

_NAMES = vocabulary("names", EXTRACTION)
_KEYWORDS: dict[str, str] = vocabulary("keywords", EXTRACTION) | {
    "institution": ",".join([*_NAMES["institutions"].values(), *_NAMES["towns"].values()]),
    "institution_genitive": ",".join(_NAMES["genitives"]),
}


class Passage:
    """A text with its folded form, its shape and the places of its keywords. All share the text's positions."""

    def __init__(self, text: str) -> None:
        """Keeps the text, and makes two simplified copies of it that have the same positions."""
        self.text = text
        self.folded = fold(text)  # in lower case without diacritics
        self.shape = shape(text)  # 0 for a digit, A for a capital, a for another letter
        self._keywords: dict[str, list[Span]] | None = None

    def keywords(self, group: str) -> list[Span]:
        """Returns the span of each keyword of one group in the text, so that a slow search can run only near those."""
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
