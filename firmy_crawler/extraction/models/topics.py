"""A linear model over TF-IDF of a site's words, which count more in its title than in its body."""

import math
import re
from collections import Counter
from typing import TypedDict

from ...text import fold_words
from ..reading.document import Document

_PLACE_WEIGHTS = {"title": 6, "description": 4, "h1": 4}
_DOUBT = 1000.0  # added to the squared length of a text, so that a few chance words do not pass for its subject
_COURT_FILE = re.compile(r"oddíl\w*:? [A-Z]\b")  # a part of the commercial register, not of a sports club
_BODY = 1600  # characters of the home page that are read, and half as many of two others


class Topics(TypedDict):
    intercepts: dict[str, float]  # by label
    words: dict[str, tuple[float, dict[str, float]]]  # each word's IDF, and its weights by label


def places_of(documents: list[Document]) -> dict[str, str]:
    home, meta = documents[0], documents[0].meta
    others = [document for document in documents[1:] if document.kind in ("about", "other")][:2]
    headings = [line for line in home.lines[:400] if line.is_heading]
    description = meta.get("description") or meta.get("og:description", "")
    body = " ".join([home.text[:_BODY], *(document.text[: _BODY // 2] for document in others)])
    return {
        "title": home.title[:300],
        "description": f"{description} {meta.get('keywords', '')}"[:500],
        "h1": " ".join([line.text for line in headings if line.block.tag == "h1"][:2])[:300],
        "headings": " ".join([line.text for line in headings])[:800],
        "links": " ".join([link.text for link in home.links[:40] if link.zone in ("nav", "header")])[:600],
        "body": _COURT_FILE.sub("", body),
    }


def term_counts(places: dict[str, str]) -> Counter[str]:
    """The first six letters stand for a word, which did as well here as a stemmer."""
    counts: Counter[str] = Counter()
    for place, text in places.items():
        counts.update([word[:6] for word in fold_words(text).split() if len(word) > 2] * _PLACE_WEIGHTS.get(place, 1))
    return counts


def topic_scores(topics: Topics, counts: Counter[str]) -> dict[str, float]:
    sums, squares, words = dict.fromkeys(topics["intercepts"], 0.0), _DOUBT, topics["words"]
    for term, count in counts.items():
        if known := words.get(term):
            idf, weights = known
            value = idf * (1 + math.log(count))
            squares += value * value
            for label, weight in weights.items():
                sums[label] += weight * value
    return {label: total / math.sqrt(squares) + topics["intercepts"][label] for label, total in sums.items()}
