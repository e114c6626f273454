"""Splits a page's values into cards. A card is what a visitor sees as one entry: a party and the details given for it.

Neighbouring values are joined from the innermost box of the page outwards, until a card would hold two parties or two
places.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ..candidates.candidate import Candidate
from ..reading.document import Document, Line
from .cues import LABEL_CUES, NO_WORDS, THIRD_PARTY_CUES, Words, read_words
from .options import CONTACTS, NAMES, Option

_ONE_PER_CARD = frozenset({*NAMES, "company_in", "addresses", "opening_hours"})
_LINES_ABOVE, _MOST_LINES_BETWEEN, _MOST_NEIGHBOURS = 5, 6, 7
_LONGEST_GAP, _LONGEST_INTRODUCTION, _LONGEST_TITLE = 260, 150, 70  # characters
# A heading that has only these cues continues the party above it.
_CONTINUING_CUES = LABEL_CUES | {"contact", "seat", "visit", "registry", "follow"}


class Closeness(NamedTuple):
    """How closely a value follows the one before it. A greater tuple is closer."""

    is_same_line: bool
    depth: float  # of the deepest element that holds both values
    has_no_title: bool  # no heading or bold line begins at that depth


_SAME_LINE = Closeness(True, 0, True)
_closeness = cache(Closeness)  # there are few distinct ones, and making a named tuple is slow


@dataclass(slots=True, eq=False)
class Spot:
    """A mention in its place on the page."""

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
    is_titled: bool = False  # one of the lines above is a heading that begins something new


@dataclass(slots=True, eq=False)
class Card:
    spots: list[Spot]
    values: dict[str, Option]  # the first value of each kind
    gap_before: Closeness | None = None  # where the card could not be joined with its neighbour
    gap_after: Closeness | None = None
    previous: Card | None = None  # the card that this one continues, as a firm's shop follows its seat
    following: Card | None = None
    siblings: list[Card] = field(default_factory=list)  # all entries of the list that the card is in


def split_into_cards(options: list[Option]) -> list[Card]:
    """Returns the cards of all pages, and gives each option its spots."""
    by_page: dict[Document, list[tuple[Candidate, Option]]] = {}
    for option in options:
        for mention in option.mentions:
            if mention.line >= 0:
                by_page.setdefault(mention.document, []).append((mention, option))
    return [card for document, mentions in by_page.items() for card in _cards(_spots(document, mentions))]


def _cards(spots: list[Spot]) -> list[Card]:
    pairs = [(spot.closeness, earlier, spot) for earlier, spot in pairwise(spots) if spot.closeness]
    for closeness, earlier, spot in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        left, right = earlier.card, spot.card
        if _belong_together(left, right):
            left.values = right.values | left.values
            left.spots += right.spots
            left.gap_after = right.gap_after
            for moved in right.spots:
                moved.card = left
        else:
            left.gap_after = right.gap_before = closeness
    cards = [spot.card for spot in spots if spot.card.spots[0] is spot]
    for left, right in pairwise(cards):
        _relate(left, right)
    return cards


def _spots(document: Document, mentions: list[tuple[Candidate, Option]]) -> list[Spot]:
    """Places each mention on its page, at first in a card of its own."""
    text, starts, lines = document.text, document.starts, document.lines
    spots: list[Spot] = []
    previous_line, previous_end = -1, 0
    for mention, option in sorted(mentions, key=lambda pair: pair[0].start):
        index, start = mention.line, mention.start
        last = index if mention.end < starts[index + 1] else min(document.line_at(mention.end), len(lines) - 1)
        left = max(previous_end, starts[index], start - _LONGEST_INTRODUCTION)
        spot = Spot(mention, option, Card([], {option.kind: option}), index, last, left, starts[last + 1] - 1)
        spot.card.spots.append(spot)
        option.spots.append(spot)
        if start - left > 1:
            spot.before = read_words(text[left:start])
        if index <= previous_line:
            spots[-1].right, spot.closeness = start, _SAME_LINE
        else:
            top = max(previous_line + 1, index - _LINES_ABOVE)
            if (
                spots
                and index - previous_line <= _MOST_LINES_BETWEEN
                and lines[previous_line].zone == lines[index].zone
            ):
                steps = list(map(_closeness_to_line_above, lines[previous_line + 1 : index + 1]))
                spot.closeness = min(steps)
                top = max(top, previous_line + 1 + steps.index(spot.closeness))
            if top < index:
                _read_above(document, spot, top)
        if start - previous_end > _LONGEST_GAP:
            spot.closeness = None
        spots.append(spot)
        previous_line, previous_end = max(previous_line, last), max(previous_end, mention.end)
    return spots


def _closeness_to_line_above(line: Line) -> Closeness:
    return _closeness(False, line.shared_depth, not (line.is_heading or line.is_bold))


def _read_above(document: Document, spot: Spot, top: int) -> None:
    """Reads the lines that introduce a value, going up no further than the line `top` or a title."""
    lines, starts, index = document.lines, document.starts, spot.mention.line
    first, zone = index, lines[index].zone
    while first > top and lines[first - 1].zone == zone and starts[index] - starts[first] < _LONGEST_INTRODUCTION:
        if lines[first - 1].text.endswith((".", "!", "?")) and len(lines[first - 1].text) > _LONGEST_TITLE:
            break  # a finished sentence introduces nothing
        first -= 1
        if lines[first].is_heading or lines[first].is_bold:
            title = read_words(lines[first].text[:_LONGEST_INTRODUCTION])
            if not title.is_label:
                spot.is_titled = not title.cues or not _CONTINUING_CUES.issuperset(title.cues)
                break
    if first < index:
        start = max(starts[first], starts[index] - 2 * _LONGEST_INTRODUCTION)
        spot.first_line, spot.above = first, read_words(document.text[start : starts[index] - 1])


def _changes_party(left: Card, spot: Spot) -> bool:
    """Whether the words before a value begin a third party's details, or return from those to "our" own."""
    is_ours = "we" in spot.before.cues and spot.closeness is not _SAME_LINE
    return _begins_third_party(spot) or (is_ours and _begins_third_party(left.spots[0]))


def _begins_third_party(spot: Spot) -> bool:
    return not (THIRD_PARTY_CUES.isdisjoint(spot.before.cues) and THIRD_PARTY_CUES.isdisjoint(spot.above.cues))


def _leaves_list(gap: Closeness | None, step: Closeness | None) -> bool:
    """Whether a step between two values goes out of the box in which cards are separated by `gap`."""
    return bool(gap and step and not step.is_same_line and gap.depth >= step.depth + 1)


def _belong_together(left: Card, right: Card) -> bool:
    first, ours, theirs = right.spots[0], left.values, right.values
    if first.is_titled and (len(ours) > 1 or "person" not in ours or not theirs.keys().isdisjoint(NAMES)):
        return False
    if _changes_party(left, first):
        return False
    if _leaves_list(left.gap_before, first.closeness) or _leaves_list(right.gap_after, first.closeness):
        return False
    for kind in ours.keys() & theirs.keys():
        if ours[kind] is theirs[kind]:
            continue
        if kind in _ONE_PER_CARD:
            return False
        is_parallel = len(ours) > 1 < len(theirs) and (ours.keys() >= theirs.keys() or first.option.kind != kind)
        if kind in CONTACTS and (is_parallel or not (first.before.is_label and first.above.is_label)):
            return False
    if first.option.kind in NAMES and not ours.keys() <= {*NAMES} and first.option is not ours.get(first.option.kind):
        # A name usually begins a card. It may end one if it has no details of its own: "603 418 275 (Jan Novák)".
        is_just_below = first.first_line == first.mention.line and ours.keys().isdisjoint(CONTACTS)
        is_bare = theirs.keys() <= {*NAMES, "company_in", "vat_id"}
        return ours.keys().isdisjoint(NAMES) and (first.closeness is _SAME_LINE or (is_bare and is_just_below))
    return True


def _relate(left: Card, right: Card) -> None:
    """Notes whether two neighbouring cards are entries of one list, and whether the second continues the first."""
    first = right.spots[0]
    is_near = first.mention.line - left.spots[-1].last_line <= 2 * _MOST_LINES_BETWEEN
    if is_near and len(left.values.keys() & right.values.keys()) * 2 > max(len(left.values), len(right.values)):
        right.siblings = left.siblings = left.siblings or [left]
        right.siblings.append(right)
    ends_list = left.siblings and left.siblings is not right.siblings and _leaves_list(left.gap_before, first.closeness)
    if first.closeness and not (first.is_titled or ends_list or _changes_party(left, first)):
        right.previous, left.following = left, right


def spots_before(spot: Spot) -> list[Spot]:
    """Returns the values before this one, nearest first, in its card and in the cards that it continues."""
    spots, card = spot.card.spots, spot.card.previous
    found = spots[: spots.index(spot)][::-1]
    while card and len(found) < _MOST_NEIGHBOURS:
        found += card.spots[: -_MOST_NEIGHBOURS - 1 : -1]
        card = card.previous
    return found[:_MOST_NEIGHBOURS]


def spots_after(spot: Spot) -> list[Spot]:
    spots, card = spot.card.spots, spot.card.following
    found = spots[spots.index(spot) + 1 :]
    while card and len(found) < _MOST_NEIGHBOURS:
        found += card.spots[:_MOST_NEIGHBOURS]
        card = card.following
    return found[:_MOST_NEIGHBOURS]


def holders_of(ico: Option) -> set[Option]:
    """Returns the names that the pages print with an IČO."""
    found = set()
    for spot in ico.spots[:8]:
        companies = [other.option for other in spots_before(spot)[:4] if other.option.kind == "company"]
        values = spot.card.values
        found.update([values[kind] for kind in NAMES if kind in values] + companies[: "company" not in values])
    return found


def person_of(contact: Spot) -> Spot | None:
    """Returns the person whose phone or e-mail this is, unless a company or an IČO stands between the two."""
    if "person" not in contact.card.values:
        return None
    spots = contact.card.spots
    person = next(spot for spot in spots if spot.option.kind == "person")
    for spot in spots[spots.index(person) + 1 : spots.index(contact)]:
        kind = spot.option.kind
        if kind == "company_in" or (kind == "company" and spot.last_line != contact.mention.line - 1):
            return None
    return person


def release_cards(options: list[Option]) -> None:
    """Breaks the reference cycles of options, spots and cards, so that a site's pages are freed at once."""
    for option in options:
        for spot in option.spots:
            card = spot.card
            card.spots, card.values, card.siblings, card.previous, card.following = [], {}, [], None, None
        option.spots = []
