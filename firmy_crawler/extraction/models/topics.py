"""A linear model over the stems of a site's words, weighted by IDF. They count more in its title than in its body."""

import math
import re
from functools import lru_cache
from typing import TypedDict

from ...stemming import stem
from ...text import fold_words
from ..reading.document import Document

STRESS = 2  # how much more a word counts in the title, the description or the main heading
_STRESSED = ("title", "description", "h1")
_DOUBT = 1000.0  # added to the squared length of a text, so that a few chance words do not pass for its subject
_COURT_FILE = re.compile(r"oddíl\w*:? [A-Z]\b")  # a part of the commercial register, not of a sports club
_BODY = 2000  # characters of the home page that are read, and half as many of two others
_MOST_WORDS = 50_000  # that are remembered
_LANE, _UNIT = 32, 1000  # bits for one label in a packed number, and the fraction that it counts in


class Topics(TypedDict):
    intercepts: dict[str, float]  # by label
    words: dict[str, tuple[float, dict[str, float]]]  # each stem's IDF, and its weights by label


def places_of(documents: list[Document]) -> dict[str, str]:
    home, meta = documents[0], documents[0].meta
    others = [document for document in documents[1:] if document.kind in ("about", "other")][:2]
    headings = [line for line in home.lines[:250] if line.is_heading]
    description = meta.get("description") or meta.get("og:description", "")
    body = " ".join([home.text[:_BODY], *(document.text[: _BODY // 2] for document in others)])
    return {
        "title": home.title[:300],
        "description": f"{description} {meta.get('keywords', '')}"[:500],
        "h1": " ".join([line.text for line in headings[:12] if line.block.tag == "h1"][:2])[:300],
        "headings": " ".join([line.text for line in headings])[:600],
        "links": " ".join([link.text for link in home.links[:40] if link.zone in ("nav", "header")])[:500],
        "body": _COURT_FILE.sub("", body),
    }


def terms_of(places: dict[str, str]) -> tuple[set[str], set[str]]:
    """The plain words and the stressed ones. Each form of a word counts once."""
    plain, stressed = (
        set(fold_words(" ".join([text for place, text in places.items() if (place in _STRESSED) == is_so])).split())
        for is_so in (False, True)
    )
    plain -= stressed
    return plain, stressed


class TopicModel:
    """Each stem's weights for all labels are packed into one integer, so that adding them up is one `sum` in C."""

    def __init__(self, topics: Topics) -> None:
        self.topics = topics
        self.shifts = {label: _LANE * lane for lane, label in enumerate(topics["intercepts"], 1)}
        packed = {
            term: round(idf * idf * _UNIT)  # the first lane adds up to the text's squared length
            + sum(round(idf * weight * _UNIT) << self.shifts[label] for label, weight in weights.items())
            for term, (idf, weights) in topics["words"].items()
        }
        self.of_word = lru_cache(_MOST_WORDS)(lambda word: packed.get(stem(word)))
        self.middle = sum(1 << (shift + _LANE - 1) for shift in self.shifts.values())  # keeps every lane positive

    def scores(self, words: set[str], stressed: set[str]) -> dict[str, float]:
        plain, more = (sum(filter(None, map(self.of_word, own))) for own in (words, stressed))
        mask, total = (1 << _LANE) - 1, self.middle + plain + STRESS * more
        length = math.sqrt(_DOUBT + ((plain & mask) + STRESS**2 * (more & mask)) / _UNIT)
        return {
            label: ((total >> shift & mask) - (1 << _LANE - 1)) / _UNIT / length + self.topics["intercepts"][label]
            for label, shift in self.shifts.items()
        }
