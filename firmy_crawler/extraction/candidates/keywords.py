"""Finds the keywords of all finders in one pass over a text, so that a slow search runs only where it may match."""

from collections.abc import Iterator
from functools import lru_cache

from ...text import fold_words
from ...vocabulary import entries
from ..lexicon import lexicon

_LISTS: dict[str, str] = lexicon("keywords") | {
    "body": ",".join([*lexicon("names")["bodies"].values(), *lexicon("names")["towns"].values()]),
    "body_genitive": ",".join(lexicon("names")["genitives"]),
}
# Each phrase is indexed by its longest word.
_PHRASES: dict[str, dict[str, list[str]]] = {group: {} for group in _LISTS}
for _group, _listed in _LISTS.items():
    for _phrase in entries(_listed):
        _PHRASES[_group].setdefault(max(fold_words(_phrase).split(), key=len), []).append(fold_words(_phrase))
_GROUP_WORDS = {group: frozenset(phrases) for group, phrases in _PHRASES.items()}
_WORDS = frozenset[str]().union(*_PHRASES.values())


@lru_cache(maxsize=16)
def _present(text: str) -> tuple[frozenset[str], str]:
    spaced = f" {fold_words(text)} ".replace("\n", " ")
    return _WORDS.intersection(spaced.split()), spaced


def has_keyword(text: str, group: str) -> bool:
    return not _present(text)[0].isdisjoint(_GROUP_WORDS[group])


def keywords_in(text: str, group: str) -> Iterator[tuple[int, int]]:
    """The span of each of the group's phrases, in no order."""
    present, spaced = _present(text)
    for word in present & _GROUP_WORDS[group]:
        for phrase in _PHRASES[group][word]:
            start = -1
            while (start := spaced.find(f" {phrase} ", start + 1)) >= 0:
                yield start, start + len(phrase)
