"""Recognises known phrases: the cues in the words around a value, and the terms that tell a page's type.

A cue is a group of phrases in data/cues.toml, such as `seat` or `credit`.
"""

from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from ...text import fold_words
from ...vocabulary import EXTRACTION, phrase_finder, vocabulary
from ..reading.document import Document

# These cues introduce the details of a third party, wherever they stand.
THIRD_PARTY_CUES = frozenset(
    {"credit", "authority", "processor", "officer", "reference", "event", "substitute", "helpline", "advertiser", "tip"}
)
# These cues only say what kind of value follows.
LABEL_CUES = frozenset({"phone", "fax", "email", "address", "identity", "data_box", "bank", "hours", "number", "web"})
STEM_LENGTH = 5  # letters; cutting words short does as well here as a stemmer, at a fraction of its cost
PAGE_TYPES = ("home", "contact", "about", "terms", "privacy", "other")

_MAX_WORD_FEATURES = 8
_STOP_WORDS = frozenset(["a", "nebo", "ci", "pripadne", "popr", "cislo"])
_WORDS_COVERED_BY_CUES = frozenset(["tel", "e", "mail"])
_PAGE_TYPE_WORDS = vocabulary("page_types", EXTRACTION)
_find_cues = phrase_finder(vocabulary("cues", EXTRACTION))
_find_page_types = phrase_finder(_PAGE_TYPE_WORDS["terms"])


@dataclass(slots=True, eq=False)
class Words:
    """What a short stretch of text says about the value that follows it."""

    cues: tuple[str, ...]  # in reverse order, so the one nearest to the following value comes first
    word_features: tuple[str, ...]  # `w:STEM` for each of the last few words
    length: int  # the number of words
    is_label: bool  # there are no words, or only such as "Tel.:"


NO_WORDS = Words((), (), 0, True)


@lru_cache(maxsize=8192)  # the same labels and headings recur on every site
def read_words(text: str) -> Words:
    """Returns the cues in a short text, and its last words as features, leaving out numbers and stop words."""
    text = fold_words(text)
    words = [word for word in text.split() if not word[0].isdigit() and word not in _STOP_WORDS]
    if not words:
        return NO_WORDS
    cues = tuple([cue for cue, _ in reversed(_find_cues(text))])
    has_two_word_cue = "hours" in cues or "data_box" in cues
    is_label = not LABEL_CUES.isdisjoint(cues) and len(words) <= len(cues) + has_two_word_cue
    if is_label and THIRD_PARTY_CUES.isdisjoint(cues) and "department" not in cues:
        return Words(cues, (), len(words), True)
    features = [f"w:{word[:STEM_LENGTH]}" for word in words[-_MAX_WORD_FEATURES:] if word not in _WORDS_COVERED_BY_CUES]
    return Words(cues, tuple(features), len(words), False)


def set_page_types(documents: list[Document]) -> None:
    """Sets each document's `kind` from the terms in its URL, title, first heading and the link that leads to it.

    The first document is the home page.
    """
    if not documents:
        return
    home, *others = documents
    home.kind = "home"
    link_texts = {_last_path_segment(link.href): link.text for link in home.links if link.text} if others else {}
    for document in others:
        address = urlsplit(document.url)
        heading = next((line.text for line in document.lines if line.is_heading and line.zone != "nav"), "")
        texts = {
            "url": unquote(f"{address.path} {address.query}"),
            "link": link_texts.get(_last_path_segment(document.url), ""),
            "title": document.title,
            "heading": heading[:120],
            "schema": " ".join(document.schema_types[:20]),
        }
        scores = {"other": _PAGE_TYPE_WORDS["threshold"]}
        for source, text in texts.items():
            for kind in {kind for kind, _ in _find_page_types(text)}:
                scores[kind] = scores.get(kind, 0) + _PAGE_TYPE_WORDS["weights"][source]
        document.kind = max(sorted(scores, reverse=True), key=scores.__getitem__)


def _last_path_segment(url: str) -> str:
    """Returns what follows a URL's last slash, ignoring a fragment, a final "index.html" and trailing slashes."""
    return url.partition("#")[0].removesuffix("index.html").rstrip("/").rpartition("/")[2]
