"""What all rules share: the Candidate that they propose, and a quick search for the keywords that they start from.

A rule is a module of this package that finds one kind of value. A trait is a tag for something that the rule noticed,
which scoring takes as a feature. Keywords come in named groups, most of them from `data/keywords.toml`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from typing import Any, Literal, TypeVar

import ahocorasick

from ...messages import Message
from ...text import fold_words
from ...vocabulary import entries
from ..lexicon import lexicon
from ..reading.document import Document, Link

_MAX_MENTIONS = 2000  # that one rule reads of one page
_T = TypeVar("_T")

Method = Literal["metadata", "regex", "ml"]

_KEYWORDS: dict[str, str] = lexicon("keywords") | {
    "body": ",".join([*lexicon("names")["bodies"].values(), *lexicon("names")["towns"].values()]),
    "body_genitive": ",".join(lexicon("names")["genitives"]),
}


@dataclass(slots=True, eq=False)
class Candidate:
    """One mention of a possible value of the record, and where it stands."""

    field: str  # of the record; the seat and other addresses are all proposed as `addresses`
    value: Any  # normalised; equal values have an equal str()
    text: str  # as printed
    document: Document
    start: int  # in document.text; -1 for the title and for metadata, which are not in that text
    end: int
    method: Method
    traits: tuple[str, ...]  # what the rule noticed, which scoring takes as features
    line: int  # its index in document.lines, or -1


def first_mentions(document: Document, mentions: Iterable[_T]) -> list[_T]:
    """Returns the first `_MAX_MENTIONS` of a rule's finds. If there are more, marks the document as partly unread."""
    first = list(islice(mentions, _MAX_MENTIONS + 1))
    if len(first) > _MAX_MENTIONS:
        document.unread = Message("record.contacts_cut", count=_MAX_MENTIONS)
    return first[:_MAX_MENTIONS]


def in_text(
    document: Document, field: str, value: Any, start: int, end: int, *traits: str, method: Method = "regex"
) -> Candidate:
    """Returns a candidate for a value that is printed from `start` to `end` of the page's text."""
    printed = " ".join(document.text[start:end].split())
    return Candidate(field, value, printed, document, start, end, method, traits, document.line_at(start))


def in_link(document: Document, field: str, value: Any, link: Link, *traits: str) -> Candidate:
    """Returns a candidate for a value that is only in a link's href, positioned where the link stands in the text."""
    line, start = min(link.line, len(document.lines) - 1), -1
    if line >= 0:
        start = document.starts[link.line] if link.line == line else len(document.text)
        start += max(0, document.lines[line].text.find(link.text.partition(" ")[0], 0, 2000)) * (link.line == line)
    traits = ("link", f"link_in:{link.zone}", *traits)
    return Candidate(field, value, link.href, document, start, start, "regex", traits, line)


def in_head(document: Document, field: str, value: Any, text: str, *traits: str, method: Method = "regex") -> Candidate:
    """Returns a candidate that has no position in the page's text, such as one from the title or from metadata."""
    return Candidate(field, value, text, document, -1, -1, method, traits, -1)


def keywords_in(text: str, group: str) -> list[tuple[int, int]]:
    """Returns the spans of a group's keywords in the text. A slow search needs to run only near one of them."""
    return _keyword_spans(text).get(group, [])


@cache
def _keyword_automaton() -> ahocorasick.Automaton:
    """Returns an Aho-Corasick automaton that finds keywords as whole words, each with its (group, length) pairs."""
    automaton = ahocorasick.Automaton()
    for group, listed in _KEYWORDS.items():
        for keyword in map(fold_words, entries(listed)):
            automaton.add_word(f" {keyword} ", [*automaton.get(f" {keyword} ", []), (group, len(keyword))])
    automaton.make_automaton()
    return automaton


@lru_cache(maxsize=16)  # each rule asks about the same page
def _keyword_spans(text: str) -> dict[str, list[tuple[int, int]]]:
    """Returns the spans of all keywords in the text, by group, from one pass over it."""
    spans: dict[str, list[tuple[int, int]]] = {}
    for last, keywords in _keyword_automaton().iter(f" {fold_words(text)} ".replace("\n", " ")):
        end = last - 1  # less the space that was put in front
        for group, length in keywords:
            spans.setdefault(group, []).append((end - length, end))
    return spans
