"""Picks the one sentence in which a site best says what its operator does."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from ...text import UPPER, fold, squeeze
from ...vocabulary import folded_set, phrase_finder, vocabulary
from ..aggregation.contact_shapes import without_contacts
from ..reading.document import Document

SHORTEST, LONGEST = 20, 300  # characters
_FIRST_PARAGRAPHS = 10  # of a page; further down it speaks of single products and news
_FIRST_SENTENCES = 3
_SHORTEST_PARAGRAPH = 45
_SUMMARY, _TITLE, _TEXT = 1.5, 1.0, 0.6
_ENOUGH = 2.0
CLEAR = 2.5  # no better sentence than this is looked for

_WORDING = vocabulary("wording", __package__)["description"]
_ABBREVIATIONS = folded_set(_WORDING["abbreviations"])
_find_cues = phrase_finder({kind: _WORDING[kind] for kind in ("doing", "trade", "other")})
_FULL_STOP = re.compile(rf"[.!?]+ (?=[{UPPER}0-9„])")
_DATE_ADDRESS_OR_MARKUP = re.compile(
    r"\b\d\d?\.(?:[ –-]?\d\d?\.| \w+ 20\d\d)|\d/\d+\w?,|\b\d{3} \d\d\b|[<>{}#\ufffd]|&\w+;|https?:"
)


class Sentence(NamedTuple):
    score: float
    text: str
    page: Document
    is_metadata: bool


def description_of(documents: list[Document]) -> Sentence | None:
    home, best = documents[0], None
    summary = home.meta.get("description") or home.meta.get("og:description", "")
    pages = [home, *(document for document in documents if document.kind == "about")][:2]
    for found in chain(_scored(summary, home, _SUMMARY, is_metadata=True), *map(_in_text, pages)):
        if found.score >= CLEAR:
            return found
        if not best or found.score > best.score:
            best = found
    return best or next(_scored(home.title, home, _TITLE, is_metadata=True), None)


def _in_text(page: Document) -> Iterator[Sentence]:
    paragraphs = (line.text for line in page.lines if len(line.text) >= _SHORTEST_PARAGRAPH and line.zone != "nav")
    for number, paragraph in enumerate(islice(paragraphs, _FIRST_PARAGRAPHS)):
        yield from _scored(paragraph, page, _TEXT - 0.08 * number, is_metadata=False)


def _scored(paragraph: str, page: Document, start: float, is_metadata: bool) -> Iterator[Sentence]:
    """The sentences that are good enough. `start` is what the paragraph's place is worth."""
    for number, text in enumerate(islice(_sentences(squeeze(paragraph[: 3 * LONGEST])), _FIRST_SENTENCES)):
        is_cut = (text[0].islower() and not is_metadata) or text.endswith(("?", ":", ",", "…", "..."))
        if not SHORTEST <= len(text) <= LONGEST or is_cut or not text.isprintable():
            continue
        kinds = [kind for kind, _ in set(_find_cues(text))]
        trades = min(kinds.count("trade"), 3)
        score = start - 0.4 * number + 1.5 * ("doing" in kinds) + (0.5 + 0.5 * trades if trades else 0)
        # A summary's first sentence is about the site even in words that no list has.
        is_summary = start == _SUMMARY and not number and len(text) > 2 * SHORTEST
        score += 0.5 * is_summary
        if score >= _ENOUGH and "other" not in kinds and _is_plain(text):
            yield Sentence(score, text, page, is_metadata)


def _is_plain(text: str) -> bool:
    return not _DATE_ADDRESS_OR_MARKUP.search(text) and without_contacts(text, set()) == text


def _sentences(paragraph: str) -> Iterator[str]:
    start = 0
    for stop in _FULL_STOP.finditer(paragraph):
        word = paragraph[start : stop.start()].rpartition(" ")[2].rpartition(".")[2].lstrip("(")
        is_short_form = len(word) == 1 or (word.isdigit() and len(word) < 3) or fold(word) in _ABBREVIATIONS
        if not is_short_form:
            yield paragraph[start : stop.end() - 1]
            start = stop.end()
    if paragraph:
        yield paragraph[start:]
