"""What all rules share: the Candidate that they propose, and helpers that find and build candidates.

A rule is a module of this package that finds one kind of value. A trait is a tag for something that the rule noticed,
which scoring takes as a feature.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, TypeVar

from ...messages import Message
from ..reading.document import Document, Link

_MAX_MENTIONS = 2000  # that one rule reads of one page
_T = TypeVar("_T")

Method = Literal["metadata", "regex", "ml"]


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
    """Returns the first `_MAX_MENTIONS` items that a rule found. If there are more, marks the page as partly unread."""
    first = list(islice(mentions, _MAX_MENTIONS + 1))
    if len(first) > _MAX_MENTIONS:
        document.unread = Message("record.contacts_cut", count=_MAX_MENTIONS)
    return first[:_MAX_MENTIONS]


def links_starting_with(document: Document, *starts: str) -> list[Link]:
    """Returns the page's links whose href begins with one of `starts`, such as "tel:", up to `_MAX_MENTIONS`.

    `starts` must be in lower case. The href may be in any case.
    """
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
    traits = ("from_link", f"link_in:{link.zone}", *traits)
    return Candidate(field, value, link.href, document, start, start, "regex", traits, line)


def outside_text(
    document: Document, field: str, value: Any, text: str, *traits: str, method: Method = "regex"
) -> Candidate:
    """Returns a candidate that has no position in the page's text, such as one from the title or from metadata."""
    return Candidate(field, value, text, document, -1, -1, method, traits, -1)


def last_match_finder(pattern: str) -> Callable[[str, int, int], int]:
    """Returns a function of (text, start, end) that finds the pattern's last match in `text[start:end]`.

    The function returns the position where that match ends, or `start` if there is no match.
    """
    match_last = re.compile(rf"(?s:.*)(?:{pattern})").match  # the greedy prefix makes the search run backwards

    def end_of_last_match(text: str, start: int, end: int) -> int:
        """Returns the end of the pattern's last match between `start` and `end`, or `start` if there is none."""
        match = match_last(text, start, end)
        return match.end() if match else start

    return end_of_last_match
