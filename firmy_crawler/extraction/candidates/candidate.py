"""What all rules share: the Candidate that they propose, and the Passage, which is a text prepared for quick searches.

A rule is a module of this package that finds one kind of value. A trait is a tag for something that the rule noticed,
which scoring takes as a feature. Keywords come in named groups, most of them from `data/keywords.toml`.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, Literal, TypeVar
from weakref import WeakKeyDictionary

import ahocorasick

from ...messages import Message
from ...text import fold, fold_words, shape
from ...vocabulary import entries
from ..lexicon import lexicon
from ..reading.document import Document, Link

_MAX_MENTIONS = 2000  # that one rule reads of one page
_T = TypeVar("_T")

Span = tuple[int, int]  # a start and an end in a text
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


class Passage:
    """A text with its folded form, its shape and the places of its keywords. All share the text's positions."""

    def __init__(self, text: str, folded: str | None = None) -> None:
        """Prepares the text. `folded` is its folded form, for a caller that already has it."""
        self.text = text
        self.folded = folded or fold(text)  # in lower case without diacritics
        self.shape = shape(text)  # 0 for a digit, A for a capital, a for another letter
        self._keywords: dict[str, list[Span]] | None = None

    def keywords(self, group: str) -> list[Span]:
        """Returns the spans of a group's keywords. A slow search needs to run only near one of them."""
        if self._keywords is None:  # one pass finds those of all groups
            self._keywords = {}
            for last, found in _keyword_automaton().iter(f" {fold_words(self.text)} ".replace("\n", " ")):
                end = last - 1  # less the space that was put in front
                for name, length in found:
                    self._keywords.setdefault(name, []).append((end - length, end))
        return self._keywords.get(group, [])


_passages: WeakKeyDictionary[Document, Passage] = WeakKeyDictionary()


def passage_of(document: Document) -> Passage:
    """Returns the page's text as a passage, which is made once and shared by all rules."""
    if not (passage := _passages.get(document)):
        passage = _passages[document] = Passage(document.text, document.folded)
    return passage


def first_mentions(document: Document, mentions: Iterable[_T]) -> list[_T]:
    """Returns the first `_MAX_MENTIONS` mentions. If there are more, marks the document as partly unread."""
    first = list(islice(mentions, _MAX_MENTIONS + 1))
    if len(first) > _MAX_MENTIONS:
        document.unread = Message("record.contacts_cut", count=_MAX_MENTIONS)
    return first[:_MAX_MENTIONS]


def links_starting_with(document: Document, *starts: str) -> list[Link]:
    """Returns the page's first links whose href begins, in any case, with one of the lower-case `starts`."""
    initials = "".join([start[0] + start[0].upper() for start in starts])  # a quick test that most links fail
    links = [link for link in document.links if link.href[:1] in initials and link.href.lower().startswith(starts)]
    return links and first_mentions(document, links)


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


def last_match_finder(pattern: str) -> Callable[[str, int, int], int]:
    """Returns a function of (text, start, end) that gives the end of the last match there, or else `start`."""
    match_last = re.compile(rf"(?s:.*)(?:{pattern})").match  # the greedy prefix makes the search run backwards

    def end_of_last_match(text: str, start: int, end: int) -> int:
        """Returns the end of the pattern's last match between `start` and `end`, or `start` if there is none."""
        match = match_last(text, start, end)
        return match.end() if match else start

    return end_of_last_match


@cache
def _keyword_automaton() -> ahocorasick.Automaton:
    """Returns an Aho-Corasick automaton that finds keywords as whole words, each with its (group, length) pairs."""
    automaton = ahocorasick.Automaton()
    for group, listed in _KEYWORDS.items():
        for keyword in map(fold_words, entries(listed)):
            automaton.add_word(f" {keyword} ", [*automaton.get(f" {keyword} ", []), (group, len(keyword))])
    automaton.make_automaton()
    return automaton
