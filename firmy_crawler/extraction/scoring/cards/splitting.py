"""Splits a page's values into cards. A card is what a visitor sees as one entry: a party and the details given for it.

Neighbours join from the innermost box of the page outwards, until they would hold two parties or two places.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise

from ...candidates.candidate import Candidate
from ...reading.document import Document
from ..options import Option
from .cues import LABELS, NO_WORDS, STRANGERS, Words, read_words

CONTACTS = ("phones", "emails")
NAMES = ("company", "person")
_ONE_A_CARD = frozenset({*NAMES, "company_in", "addresses", "opening_hours"})
_APART, _SAME_LINE = -1.0, 999.0
_LINES_ABOVE = 5
_MOST_LINES_BETWEEN = 6
_LONGEST_GAP = 260  # characters
_LONGEST_LEAD, _LONGEST_TITLE = 150, 70
# A heading with only these goes on with the same party.
_GOES_ON = LABELS | {"contact", "seat", "visit", "registry", "follow"}


@dataclass(slots=True, eq=False)
class Spot:
    """A mention in its place on the page."""

    mention: Candidate
    option: Option
    card: Card
    last: int  # the line that it ends in
    top: int  # the first line of the words that lead up to it
    left: int  # where those of its own line start
    right: int  # where the next value or the line's end is
    bond: float = _APART  # the depth of the box that it shares with the value before
    lead: Words = NO_WORDS  # in its own line
    above: Words = NO_WORDS  # in the lines from `top`
    is_titled: bool = False  # one of those is a heading that begins something new


@dataclass(slots=True, eq=False)
class Card:
    spots: list[Spot]
    held: dict[str, Option]  # the first value of each kind
    bond: float = _APART  # with the card before
    next_bond: float = _APART
    previous: Card | None = None  # the card that this one goes on from, as a firm's shop follows its seat
    following: Card | None = None
    siblings: list[Card] = field(default_factory=list)  # the entries of the list that it is in, itself too
    features: list[str] | None = None


def cards_of(document: Document, mentions: list[tuple[Candidate, Option]]) -> list[Card]:
    """The mentions must be in the order of the page."""
    spots = _spots(document, mentions)
    for before, spot in sorted(pairwise(spots), key=lambda pair: -pair[1].bond):
        left, right = before.card, spot.card
        if spot.bond == _APART:
            break
        if _belong_together(left, right):
            left.held = right.held | left.held
            left.spots += right.spots
            left.next_bond = right.next_bond
            for moved in right.spots:
                moved.card = left
        else:
            left.next_bond = right.bond = spot.bond
    cards = [spot.card for spot in spots if spot.card.spots[0] is spot]
    for left, right in pairwise(cards):
        _relate(left, right)
    return cards


def _spots(document: Document, mentions: list[tuple[Candidate, Option]]) -> list[Spot]:
    text, starts, lines = document.text, document.starts, document.lines
    spots: list[Spot] = []
    last, end = -1, 0
    for mention, option in mentions:
        index, start = mention.line, mention.start
        own_last = index if mention.end < starts[index + 1] else min(document.line_at(mention.end), len(lines) - 1)
        left = max(end, starts[index], start - _LONGEST_LEAD)
        card = Card([], {option.kind: option})
        spot = Spot(mention, option, card, own_last, index, left, starts[own_last + 1] - 1)
        card.spots.append(spot)
        option.spots.append(spot)
        if start - left > 1:
            spot.lead = read_words(text[left:start])
        if index <= last:
            spots[-1].right = start
            spot.bond = _APART if start - end > _LONGEST_GAP else _SAME_LINE
        elif index == last + 1:
            if spots and lines[index].zone == lines[last].zone and start - end <= _LONGEST_GAP:
                spot.bond = lines[index].shared_depth
        else:
            _look_above(document, spot, last, start - end)
        if index == last + 1 and spot.bond > 0 and (lines[index].is_heading or lines[index].is_bold):
            spot.bond -= 0.25
        spots.append(spot)
        last, end = max(last, own_last), max(end, mention.end)
    return spots


def _look_above(document: Document, spot: Spot, last: int, gap: int) -> None:
    """Finds the lines that lead up to a value, and how closely it goes with the value before, which ends in `last`."""
    lines, starts, index = document.lines, document.starts, spot.mention.line
    zone, top = lines[index].zone, max(last + 1, index - _LINES_ABOVE)
    if last >= 0 and index - last <= _MOST_LINES_BETWEEN and lines[last].zone == zone:
        depths = [line.shared_depth - 0.25 * (line.is_heading or line.is_bold) for line in lines[last + 1 : index + 1]]
        bond = min(depths)
        top = max(top, last + 1 + depths.index(bond))
        if gap <= _LONGEST_GAP:
            spot.bond = bond
    first = index
    while first > top and lines[first - 1].zone == zone and starts[index] - starts[first] < _LONGEST_LEAD:
        if lines[first - 1].text.endswith((".", "!", "?")) and len(lines[first - 1].text) > _LONGEST_TITLE:
            break  # a finished sentence introduces nothing
        first -= 1
        if lines[first].is_heading or lines[first].is_bold:
            title = read_words(lines[first].text[:_LONGEST_LEAD])
            if not title.is_label:
                spot.is_titled = not title.cues or not _GOES_ON.issuperset(title.cues)
                break
    if first < index:
        spot.top = first
        spot.above = read_words(
            document.text[max(starts[first], starts[index] - 2 * _LONGEST_LEAD) : starts[index] - 1]
        )


def _begins_stranger(spot: Spot) -> bool:
    return not (STRANGERS.isdisjoint(spot.lead.cues) and STRANGERS.isdisjoint(spot.above.cues))


def _belong_together(left: Card, right: Card) -> bool:
    first, held, more = right.spots[0], left.held, right.held
    if first.is_titled and (len(held) > 1 or "person" not in held or not more.keys().isdisjoint(NAMES)):
        return False
    if _begins_stranger(first):
        return False
    # The last entry of a list does not go on outside the list, nor does the first begin before it.
    if _SAME_LINE > left.bond > first.bond + 0.5 or _SAME_LINE > right.next_bond > first.bond + 0.5:
        return False
    for kind in held.keys() & more.keys():
        if held[kind] is more[kind]:
            continue
        if kind in _ONE_A_CARD:
            return False
        is_parallel = len(held) > 1 < len(more) and (held.keys() >= more.keys() or first.option.kind != kind)
        if kind in CONTACTS and (is_parallel or not (first.lead.is_label and first.above.is_label)):
            return False
    if first.option.kind in NAMES and not held.keys() <= {*NAMES} and first.option is not held.get(first.option.kind):
        # A name begins an entry. Only one with no details of its own may close it: "603 418 275 (Jan Novák)".
        is_closing = first.bond == _SAME_LINE or more.keys() <= {*NAMES, "company_in", "vat_id"}
        return is_closing and held.keys().isdisjoint(NAMES) and _is_close(left, first)
    return True


def _is_close(left: Card, name: Spot) -> bool:
    return name.bond == _SAME_LINE or (name.top == name.mention.line and left.held.keys().isdisjoint(CONTACTS))


def _relate(left: Card, right: Card) -> None:
    first = right.spots[0]
    near = first.mention.line - left.spots[-1].last <= 2 * _MOST_LINES_BETWEEN
    if near and len(left.held.keys() & right.held.keys()) * 2 > max(len(left.held), len(right.held)):
        if not left.siblings:
            left.siblings.append(left)
        right.siblings = left.siblings
        right.siblings.append(right)
    leaves_list = left.siblings and left.siblings is not right.siblings and left.bond > first.bond + 0.5
    if first.bond != _APART and not (first.is_titled or leaves_list or _begins_stranger(first)):
        right.previous, left.following = left, right


def untie(options: list[Option]) -> None:
    """Options, spots and cards refer to one another, and would keep a site's pages in memory until a collection."""
    for option in options:
        for spot in option.spots:
            card = spot.card
            card.spots, card.held, card.siblings, card.previous, card.following = [], {}, [], None, None
        option.spots = []
