"""Scores a repeated structure by how much it looks like a list of companies."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from .outline import Box

EntryBoxes = list[Box]
Item = TypeVar("Item")
SAMPLE = 24
LONGEST_ENTRY = 600  # characters; more text than this is no more evidence
BY_PIECES = (0.1, 0.2, 0.6, 0.9, 1)  # a lone link is more often a menu's item than an entry
WITH_CONTACTS, WITH_TITLE = 1.5, 0.5


def score(entries: list[EntryBoxes]) -> float:
    some = sample(entries, SAMPLE)
    regularity = mean([likeness(*pair) for pair in pairwise(map(shape, some))])
    linked = len({next((box.href for box in entry if box.href), None) for entry in some} - {None}) / len(some)
    with_contacts = mean([any(box.has_contacts for box in entry) for entry in some])
    headings = [sum(box.headings for box in entry) + (entry[0].tag == "dt") for entry in some]
    # Several entries in one is a row of a grid, or a section of the list.
    lists = list(map(holds_list, some))
    compound = mean([count > 2 or is_list for count, is_list in zip(headings, lists, strict=True)])
    # Each card's buttons, taken together, repeat a few words.
    variety = len({_fingerprint(entry) for entry in some}) / len(some)
    factors = (
        mean([_weight(entry) for entry in some]),
        _amount(len(entries)),
        regularity * math.sqrt(regularity),
        variety,
        0.25 + 0.75 * max(linked, with_contacts),
        1 + WITH_CONTACTS * with_contacts,
        1 + WITH_TITLE * headings.count(1) / len(some),
        1 - 0.6 * compound,
        max(0.2, 1 - 1.5 * mean(lists)),
    )
    return math.prod(factors)


def ceiling(group: list[Box], room: int) -> float:
    """A quick bound on the score of any list that these elements head. `room` is their parents' text."""
    length = room / len(group)
    return math.sqrt(min(length, LONGEST_ENTRY)) * _amount(len(group)) * (1 + WITH_CONTACTS) * (1 + WITH_TITLE)


def holds_list(entry: EntryBoxes) -> bool:
    boxes = entry
    while len(boxes := [box for box in boxes if box.length]) == 1 or _is_section(boxes):
        boxes = boxes[-1].children
    # A row's cells are its entry's parts, unless the table is only a grid for logos or whole cards.
    links = [box for box in boxes if box.href and (box.tag != "td" or box.is_logo or box.pieces > 2)]
    if len(links) < 2:
        return False
    (_, is_card), count = Counter((box.shape, box.pieces > 1) for box in links).most_common(1)[0]
    return count >= (max(2, 0.6 * len(boxes)) if is_card else max(3, 0.85 * len(boxes)))


def _is_section(boxes: list[Box]) -> bool:
    """A heading over a list, as opposed to a name over its contacts."""
    if len(boxes) != 2 or not boxes[0].headings or boxes[0].href or len(boxes[1].children) < 2:
        return False
    return len(boxes[1].children) > 4 or boxes[0].length < 3 or not boxes[1].has_contacts


def sample(entries: list[Item], size: int) -> list[Item]:
    if len(entries) <= size:
        return entries
    return [entries[(2 * index + 1) * len(entries) // (2 * size)] for index in range(size)]


def shape(entry: EntryBoxes) -> int:
    bits = 0
    for box in entry:
        bits |= box.shape
    return bits


def likeness(one: int, other: int) -> float:
    """Of two shapes."""
    return (one & other).bit_count() / (one | other).bit_count()


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def _amount(count: int) -> float:
    return 1 if count == 2 else min(count, 30 * math.pow(count / 30, 0.7))


def _weight(entry: EntryBoxes) -> float:
    """How much an entry says. It grows slowly, so that many entries outweigh a few long sections."""
    length, pieces = entry[0].length, entry[0].pieces
    if len(entry) > 1:
        length = sum(box.length + box.tail for box in entry)
        pieces = sum(box.pieces + (box.tail > 1) for box in entry)
    return math.sqrt(min(length, LONGEST_ENTRY)) * BY_PIECES[min(pieces, 4)]


def _fingerprint(entry: EntryBoxes) -> object:
    if entry[0].is_logo:
        return entry[0].href
    return "".join(entry[0].element.itertext()) if len(entry) == 1 and entry[0].length < 40 else entry[0].start
