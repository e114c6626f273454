"""What extractors propose: one mention of a value, and where it stands."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, TypeVar

from ...messages import Message
from ...text import fold_words
from ...vocabulary import entries
from ..lexicon import lexicon
from ..reading.document import Document, Link

_MOST_MENTIONS = 2000  # that one finder reads of one page
_T = TypeVar("_T")

Method = Literal["metadata", "regex", "ml"]


@dataclass(slots=True, eq=False)
class Candidate:
    field: str  # of the record; the seat and other addresses are all proposed as `addresses`
    value: Any  # normalised; equal values have an equal str()
    text: str  # as printed
    document: Document
    start: int  # in document.text; -1 for metadata, which has no place on the screen
    end: int
    method: Method
    traits: tuple[str, ...]  # what the extractor noticed, for scoring
    line: int


def first_mentions(document: Document, mentions: Iterable[_T]) -> list[_T]:
    """As many phone numbers or e-mail addresses as are read of one page. The page notes it if there are more."""
    first = list(islice(mentions, _MOST_MENTIONS + 1))
    if len(first) > _MOST_MENTIONS:
        document.unread = Message("record.contacts_cut", count=_MOST_MENTIONS)
    return first[:_MOST_MENTIONS]


def in_text(
    document: Document, field: str, value: Any, start: int, end: int, *traits: str, method: Method = "regex"
) -> Candidate:
    printed = " ".join(document.text[start:end].split())
    return Candidate(field, value, printed, document, start, end, method, traits, document.line_at(start))


def in_link(document: Document, field: str, value: Any, link: Link, *traits: str) -> Candidate:
    """A value that only a link's address gives. It stands where the link does."""
    line, start = min(link.line, len(document.lines) - 1), -1
    if line >= 0:
        start = document.starts[link.line] if link.line == line else len(document.text)
        start += max(0, document.lines[line].text.find(link.text.partition(" ")[0], 0, 2000)) * (link.line == line)
    traits = ("link", f"link_in:{link.zone}", *traits)
    return Candidate(field, value, link.href, document, start, start, "regex", traits, line)


def in_metadata(document: Document, field: str, value: Any, text: str, *traits: str) -> Candidate:
    return Candidate(field, value, text, document, -1, -1, "metadata", ("metadata", *traits), -1)


# Finds the keywords of all finders in one pass over a text, so that a slow search runs only where it may match.


_LISTS: dict[str, str] = lexicon("keywords") | {
    "body": ",".join([*lexicon("names")["bodies"].values(), *lexicon("names")["towns"].values()]),
    "body_genitive": ",".join(lexicon("names")["genitives"]),
}
# Each phrase is indexed by its longest word.
_PHRASES: dict[str, dict[str, list[str]]] = {group: {} for group in _LISTS}
for _group, _listed in _LISTS.items():
    for _phrase in entries(_listed):
        _PHRASES[_group].setdefault(max(fold_words(_phrase).split(), key=len), []).append(fold_words(_phrase))
_GROUP_WORDS = {group: frozenset(phrases) for group, phrases in _PHRASES.items()}
_WORDS = frozenset[str]().union(*_PHRASES.values())


@lru_cache(maxsize=16)
def _present(text: str) -> tuple[frozenset[str], str]:
    spaced = f" {fold_words(text)} ".replace("\n", " ")
    return _WORDS.intersection(spaced.split()), spaced


def has_keyword(text: str, group: str) -> bool:
    return not _present(text)[0].isdisjoint(_GROUP_WORDS[group])


def keywords_in(text: str, group: str) -> Iterator[tuple[int, int]]:
    """The span of each of the group's phrases, in no order."""
    present, spaced = _present(text)
    for word in present & _GROUP_WORDS[group]:
        for phrase in _PHRASES[group][word]:
            start = -1
            while (start := spaced.find(f" {phrase} ", start + 1)) >= 0:
                yield start, start + len(phrase)
