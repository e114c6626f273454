"""One pass over a text for all the words without which a finder has nothing to do."""

from collections import defaultdict
from functools import lru_cache

import ahocorasick

from ...text import fold
from ...vocabulary import entries
from ..lexicon import lexicon

_GROUPS: dict[str, list[str]] = lexicon("keywords") | {
    "body": [
        fold(words)
        for table in ("bodies", "towns")
        for listed in lexicon("names")[table].values()
        for words in entries(listed)
    ]
}
_SEARCH = ahocorasick.Automaton()
for _group, _keywords in _GROUPS.items():
    for _keyword in _keywords:
        _SEARCH.add_word(_keyword, (*_SEARCH.get(_keyword, ()), (_group, _keyword)))
_SEARCH.make_automaton()


@lru_cache(maxsize=4)
def keywords_in(folded: str) -> dict[str, list[tuple[int, str]]]:
    """By group, the start of each keyword and the keyword."""
    found = defaultdict(list)
    for last, matches in _SEARCH.iter(folded):
        for group, keyword in matches:
            found[group].append((last + 1 - len(keyword), keyword))
    return dict(found)
