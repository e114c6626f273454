"""The types that scoring works on, and the grouping of a site's candidates into one option for each distinct value.

A candidate, or mention, is one place where a page or its metadata states a value.
"""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ...text import compact, fold, words
from ..candidates.addresses.postal import same_place
from ..candidates.candidate import Candidate
from ..candidates.names.legal import legal_form, same_name, stems
from ..candidates.social import NETWORKS, handle
from ..reading.cleaning import is_garbled, may_be_garbled
from ..reading.document import Document
from .cues import NO_WORDS, Words

CONTACTS = ("phones", "emails")
NAMES = ("company", "person")
SPELLED_FIELDS = ("company_name", "trade_name", "addresses")  # their values may be printed in several ways

_MAX_COMPARISONS = 12  # for each value, so that a list of thousands takes linear time
_MAX_OPTIONS = 120  # of one kind; a page with more is a directory, and its first entries show that well enough
_PEOPLE_ALWAYS_KEPT = 8  # the first ones of each page

_Comparison = Callable[[Any, Any], bool]


class Features(NamedTuple):
    """What the model is told about a value. Each feature is a string, which is either present or absent."""

    of_value: set[str]
    of_mentions: dict[Candidate, set[str]]  # for a few mentions that differ in their surroundings

    def all(self) -> set[str]:
        """Returns the features of the value together with those of every mention."""
        return self.of_value.union(*self.of_mentions.values())


@dataclasses.dataclass(slots=True, eq=False)
class Option:
    """One value that the record might hold, with all its mentions."""

    field: str
    kind: str  # the field, but `company` or `person` for a name, and `profile` for any social network
    value: Any
    mentions: list[Candidate]  # in the order of the pages, with those in metadata last
    cited: Candidate  # the mention that the record quotes as evidence
    occurrences: list[Occurrence] = dataclasses.field(default_factory=list)
    features: Features | None = None  # None for a person who is only a neighbour of other values
    probability: float = 0.0  # that the value belongs in the record
    seat_probability: float = 0.0  # for an address: that it is the seat, if it is the operator's
    chosen: str = ""  # the field of the record that holds it, if one does
    constraint: str = ""  # the constraint that left out a likely value, or that made an address the seat

    @property
    def traits(self) -> tuple[str, ...]:
        """Returns the tags that a rule gave the first mention, such as `legal_form` for a name with "s.r.o."."""
        return self.mentions[0].traits


class Closeness(NamedTuple):
    """How closely a value follows the one before it. A greater tuple is closer."""

    is_same_line: bool
    depth: float  # of the deepest element that holds both values
    has_no_title: bool  # no heading or bold line begins at that depth


@dataclasses.dataclass(slots=True, eq=False)
class Occurrence:
    """A mention that visitors see, with its place on the page and the words that introduce it."""

    mention: Candidate
    option: Option
    card: Card
    first_line: int  # where the words that introduce it begin
    last_line: int
    left: int  # the position where the words before it in its own line begin
    right: int  # the position of the next value, or of the end of the line
    closeness: Closeness | None = None  # None if the value before is too far away to share a card
    before: Words = NO_WORDS  # the words before it in its own line
    above: Words = NO_WORDS  # the words from `first_line` down to its own line
    has_title: bool = False  # one of the lines above is a heading that begins something new

    @property
    def zone(self) -> str:
        """Returns the part of the page that the occurrence stands in: header, nav, main or footer."""
        return self.mention.document.lines[self.mention.line].zone


@dataclasses.dataclass(slots=True, eq=False)
class Card:
    """What a visitor sees as one entry: a party and the details given for it."""

    occurrences: list[Occurrence]
    values: dict[str, Option]  # the first value of each kind
    gap_before: Closeness | None = None  # where the card could not be joined with its neighbour
    gap_after: Closeness | None = None
    previous: Card | None = None  # the card that this one continues, as a firm's shop follows its seat
    following: Card | None = None
    siblings: list[Card] = dataclasses.field(default_factory=list)  # all entries of the list that the card is in


def options_of(documents: list[Document], candidates: list[Candidate]) -> list[Option]:
    """Returns one option for each distinct value, in the order in which the pages first show them."""
    order = {document: index for index, document in enumerate(documents)}
    kept = _without_isolated_people(candidates)
    legible = [found for found in kept if found.field not in SPELLED_FIELDS or not _is_garbled(found)]
    legible.sort(key=lambda found: (found.line < 0, order[found.document], found.start))
    return _without_middle_of_long_lists(_group_by_value(legible))


def _is_garbled(mention: Candidate) -> bool:
    """Returns whether a wrong encoding spoiled a name or an address, or the word before it, which may be its start."""
    page = mention.document.text
    if mention.line < 0:
        return is_garbled(mention.text, page)
    start, end = max(0, mention.start - 20), mention.end + 2
    return bool(may_be_garbled(page, start, end)) and is_garbled(page[start:end], page)


def _without_isolated_people(candidates: list[Candidate]) -> list[Candidate]:
    """Returns the candidates without people's names that stand far from any other detail, as a bookshop's authors do.

    The first few people of each page are kept, and so are those outside its main text.
    """
    people = [found for found in candidates if "person" in found.traits and found.line >= 0]
    if len(people) <= _PEOPLE_ALWAYS_KEPT:
        return candidates
    lines_with_values = {(found.document, found.line) for found in candidates if found.field != "company_name"}
    counts: Counter[Document] = Counter()
    isolated = set()
    for person in people:
        document, line = person.document, person.line
        counts[document] += 1
        may_be_dropped = counts[document] > _PEOPLE_ALWAYS_KEPT and document.lines[line].zone == "main"
        if may_be_dropped and lines_with_values.isdisjoint([(document, near) for near in range(line - 3, line + 7)]):
            isolated.add(person)
    return [found for found in candidates if found not in isolated]


def _without_middle_of_long_lists(options: list[Option]) -> list[Option]:
    """Returns the options, thinned out for each kind of value that has very many, such as a directory's phones.

    The first and the last are kept, since the header and the footer hold them, and so are those mentioned often.
    """
    by_kind: dict[str, list[Option]] = {}
    for option in options:
        if option.kind != "person":  # without the people, their contacts would pass for general ones
            by_kind.setdefault(option.kind, []).append(option)
    half = _MAX_OPTIONS // 2
    middle = {option for listed in by_kind.values() for option in listed[half:-half] if len(option.mentions) < 3}
    return [option for option in options if option not in middle]


def _group_by_value(candidates: Iterable[Candidate]) -> list[Option]:
    """Gathers the candidates that state one value, in whichever spelling, into one option."""
    options: list[Option] = []
    by_value: dict[tuple[str, str], Option] = {}
    index: dict[tuple[str, str], list[Option]] = {}
    for candidate in candidates:
        value_key = candidate.field, str(candidate.value)
        if value_key not in by_value:
            keys, is_same = _index_keys(candidate)
            buckets = [index.setdefault((candidate.field, key), []) for key in keys]
            if (option := _first_with_value(buckets, candidate.value, is_same)) is None:
                option = Option(candidate.field, _kind_of(candidate), candidate.value, [], candidate)
                for bucket in buckets:
                    bucket.append(option)
                options.append(option)
            by_value[value_key] = option
        by_value[value_key].mentions.append(candidate)
    return options


def _first_with_value(buckets: list[list[Option]], value: Any, is_same: _Comparison | None) -> Option | None:
    """Returns the first option in the lists whose value equals `value`, as the function `is_same` judges, or None.

    If `is_same` is None, the first option is returned.
    """
    for bucket in buckets:
        for option in bucket[:_MAX_COMPARISONS]:
            if not is_same or is_same(option.value, value):
                return option
    return None


def _kind_of(candidate: Candidate) -> str:
    """Returns the candidate's field, but `company` or `person` for a name, and `profile` for any social network."""
    if candidate.field == "company_name":
        return "person" if "person" in candidate.traits else "company"
    return "profile" if candidate.field in NETWORKS else candidate.field


def _index_keys(candidate: Candidate) -> tuple[list[str], _Comparison | None]:
    """Returns the keys under which to look for other spellings of a candidate's value, and a function to compare two.

    The function is None where a shared key already means that the values are the same.
    """
    value = candidate.value
    if candidate.field == "addresses":
        parts = words(value.street or "") or [""]
        longest_word = max(parts, key=lambda word: len(word) * word.isalpha())
        return [longest_word[:3], *filter(str.isdigit, parts)], same_place
    if "person" in candidate.traits or "no_legal_form" in candidate.traits:
        return [" ".join(sorted([word.rstrip("aeouy") for word in fold(value).split()]))], None
    if candidate.field == "company_name":
        return ["".join(stems(value))[-4:]], _is_same_company
    if candidate.field == "trade_name":
        return [compact(value)], None
    return [handle(value) if candidate.field in NETWORKS else str(value)], None


def _is_same_company(one: str, other: str) -> bool:
    """Returns whether two names have the same legal form and, in any grammatical case, the same words."""
    (core, org_type), (other_core, other_org_type) = legal_form(one), legal_form(other)
    if org_type != other_org_type or compact(one[len(core) :])[:1] != compact(other[len(other_core) :])[:1]:
        return False
    # Where a name begins is often a guess, so one that ends with the other is the same.
    shorter, longer = sorted((stems(one), stems(other)), key=len)
    return longer[-len(shorter) :] == shorter or same_name(one, other)
