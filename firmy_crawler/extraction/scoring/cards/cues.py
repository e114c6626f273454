"""Reads the words that stand between values."""

import re
from functools import lru_cache
from typing import NamedTuple

from ....text import LOWER, UPPER, fold_words
from ....vocabulary import phrase_finder
from ...lexicon import lexicon

CUES = tuple(lexicon("cues"))
# These begin another party's details, wherever they stand.
STRANGERS = frozenset(
    {"credit", "authority", "processor", "officer", "reference", "event", "substitute", "helpline", "advertiser", "tip"}
)
# These only say what kind of value follows.
LABELS = frozenset({"phone", "fax", "email", "address", "identity", "data_box", "bank", "hours", "number", "web"})
STEM = 5  # letters; cutting words short did as well here as a stemmer, at a fraction of its cost

_find_cues = phrase_finder(lexicon("cues"))
_MOST_STEMS = 8
_EMPTY = frozenset(["a", "nebo", "ci", "pripadne", "popr", "cislo"])
_FILLERS = frozenset(["tel", "e", "mail"])  # the cues already count these
_PROPER_NAME = re.compile(rf"(?<=[{LOWER}:,] )[{UPPER}][{LOWER}{UPPER}]{{3,}}")


class Words(NamedTuple):
    cues: tuple[str, ...]  # the last first
    stems: tuple[str, ...]  # of the last few words, as features
    count: int  # type: ignore[assignment]
    is_label: bool  # no words, or only such as "Tel.:"
    names: tuple[str, ...]  # words with a capital inside a sentence, folded


NO_WORDS = Words((), (), 0, True, ())


@lru_cache(maxsize=1024)  # labels are the same on every site
def read_words(text: str) -> Words:
    words = [word for word in fold_words(text).split() if word > "9" and word not in _EMPTY]
    if not words:
        return NO_WORDS
    cues = tuple([group for group, _ in reversed(_find_cues(text))])
    is_label = not LABELS.isdisjoint(cues) and len(words) <= len(cues) + ("hours" in cues or "data_box" in cues)
    is_label = is_label and STRANGERS.isdisjoint(cues) and "department" not in cues
    return Words(
        cues,
        () if is_label else tuple([f"w:{word[:STEM]}" for word in words[-_MOST_STEMS:] if word not in _FILLERS]),
        len(words),
        is_label,
        tuple(map(fold_words, _PROPER_NAME.findall(text))) if len(words) > 1 else (),
    )
