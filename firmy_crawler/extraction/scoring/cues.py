"""Finds cues in the words between values. A cue is a group of phrases in data/cues.toml, such as `seat` or `credit`."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ...text import LOWER, UPPER, fold_words
from ...vocabulary import phrase_finder
from ..lexicon import lexicon
from ..reading.document import Document

CUES = tuple(lexicon("cues"))
# These cues introduce the details of a third party, wherever they stand.
THIRD_PARTY_CUES = frozenset(
    {"credit", "authority", "processor", "officer", "reference", "event", "substitute", "helpline", "advertiser", "tip"}
)
# These cues only say what kind of value follows.
LABEL_CUES = frozenset({"phone", "fax", "email", "address", "identity", "data_box", "bank", "hours", "number", "web"})
STEM = 5  # letters; cutting words short does as well here as a stemmer, at a fraction of its cost

_find_cues = phrase_finder(lexicon("cues"))
_MOST_STEMS = 8
_STOP_WORDS = frozenset(["a", "nebo", "ci", "pripadne", "popr", "cislo"])
_COUNTED_AS_CUES = frozenset(["tel", "e", "mail"])
_PROPER_NAME = re.compile(rf"(?<=[{LOWER}:,] )[{UPPER}][{LOWER}{UPPER}]{{3,}}")


class Words(NamedTuple):
    cues: tuple[str, ...]  # in reverse order, so the one nearest to the following value comes first
    stems: tuple[str, ...]  # the last few words, as features
    length: int  # the number of words
    is_label: bool  # there are no words, or only such as "Tel.:"
    names: tuple[str, ...]  # the capitalised words inside a sentence, folded


NO_WORDS = Words((), (), 0, True, ())


@lru_cache(maxsize=1024)  # labels are the same on every site
def read_words(text: str) -> Words:
    words = [word for word in fold_words(text).split() if word > "9" and word not in _STOP_WORDS]
    if not words:
        return NO_WORDS
    cues = tuple([group for group, _ in reversed(_find_cues(text))])
    is_label = not LABEL_CUES.isdisjoint(cues) and len(words) <= len(cues) + ("hours" in cues or "data_box" in cues)
    is_label = is_label and THIRD_PARTY_CUES.isdisjoint(cues) and "department" not in cues
    stems = [] if is_label else [f"w:{word[:STEM]}" for word in words[-_MOST_STEMS:] if word not in _COUNTED_AS_CUES]
    names = tuple(map(fold_words, _PROPER_NAME.findall(text))) if len(words) > 1 else ()
    return Words(cues, tuple(stems), len(words), is_label, names)


# Tells home, contact, about, terms and privacy pages apart, by terms weighted by where they stand.


PAGE_TYPES = ("home", "contact", "about", "terms", "privacy", "other")
_TYPES = lexicon("page_types")
_find = phrase_finder(_TYPES["terms"])


def _last_segment(address: str) -> str:
    return address.partition("#")[0].removesuffix("index.html").rstrip("/").rpartition("/")[2]


def set_page_types(documents: list[Document]) -> None:
    """The first document is the home page, whose links name the others."""
    if not documents:
        return
    documents[0].kind = "home"
    link_texts = (
        {_last_segment(link.href): link.text for link in documents[0].links if link.text} if documents[1:] else {}
    )
    for document in documents[1:]:
        address = urlsplit(document.url)
        heading = next((line.text for line in document.lines if line.is_heading and line.zone != "nav"), "")
        places = {
            "url": unquote(f"{address.path} {address.query}"),
            "link": link_texts.get(_last_segment(document.url), ""),
            "title": document.title,
            "heading": heading[:120],
            "schema": " ".join(document.schema_types[:20]),
        }
        scores = {"other": _TYPES["threshold"]}
        for place, text in places.items():
            for kind in {kind for kind, _ in _find(text)}:
                scores[kind] = scores.get(kind, 0) + _TYPES["weights"][place]
        document.kind = max(sorted(scores, reverse=True), key=scores.__getitem__)
