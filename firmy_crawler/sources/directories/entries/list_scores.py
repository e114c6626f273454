"""Scores a repeated structure by how much it looks like a list of companies."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from .outline import Box

EntryBoxes = list[Box]
SAMPLE = 24
LONGEST_RECORD = 600  # characters; more text than this is no more evidence
BY_PIECES = (0.1, 0.2, 0.6, 0.9, 1)  # a lone link is more often a menu's item than an entry
WITH_CONTACTS, WITH_TITLE = 1.5, 0.5


def score(records: list[EntryBoxes]) -> float:
    some = sample(records, SAMPLE)
    regularity = mean([likeness(*pair) for pair in pairwise(map(shape, some))])
    linked = len({next((box.href for box in record if box.href), None) for record in some} - {None}) / len(some)
    with_contacts = mean([any(box.has_contacts for box in record) for record in some])
    headings = [sum(box.headings for box in record) + (record[0].tag == "dt") for record in some]
    # Several records in one is a row of a grid, or a section of the list.
    compound = mean([count > 2 or holds_list(record) for count, record in zip(headings, some, strict=True)])
    # Each card's buttons, taken together, repeat a few words.
    variety = len({_fingerprint(record) for record in some}) / len(some)
    factors = (
        mean([_weight(record) for record in some]),
        _amount(len(records)),
        regularity * math.sqrt(regularity),
        variety,
        0.25 + 0.75 * max(linked, with_contacts),
        1 + WITH_CONTACTS * with_contacts,
        1 + WITH_TITLE * headings.count(1) / len(some),
        1 - 0.6 * compound,
    )
    return math.prod(factors)


def ceiling(group: list[Box], room: int) -> float:
    """A quick bound on the score of any list that these elements head. `room` is their parents' text."""
    length = room / len(group)
    return math.sqrt(min(length, LONGEST_RECORD)) * _amount(len(group)) * (1 + WITH_CONTACTS) * (1 + WITH_TITLE)


def holds_list(record: EntryBoxes) -> bool:
    boxes = record
    while len(boxes := [box for box in boxes if box.length]) == 1:
        boxes = boxes[0].children
    links = [box for box in boxes if box.href and box.tag != "td"]
    if len(links) < 2:
        return False
    (_, is_card), count = Counter((box.shape, box.pieces > 1) for box in links).most_common(1)[0]
    return count >= (max(2, 0.6 * len(boxes)) if is_card else max(3, 0.85 * len(boxes)))


def sample(records: list[EntryBoxes], size: int) -> list[EntryBoxes]:
    if len(records) <= size:
        return records
    return [records[(2 * index + 1) * len(records) // (2 * size)] for index in range(size)]


def shape(record: EntryBoxes) -> int:
    bits = 0
    for box in record:
        bits |= box.shape
    return bits


def likeness(one: int, other: int) -> float:
    """Of two shapes."""
    return (one & other).bit_count() / (one | other).bit_count()


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def _amount(count: int) -> float:
    return 1 if count == 2 else min(count, 30 * math.pow(count / 30, 0.7))


def _weight(record: EntryBoxes) -> float:
    """How much a record says. It grows slowly, so that many entries outweigh a few long sections."""
    length, pieces = record[0].length, record[0].pieces
    if len(record) > 1:
        length = sum(box.length + box.tail for box in record)
        pieces = sum(box.pieces + (box.tail > 1) for box in record)
    return math.sqrt(min(length, LONGEST_RECORD)) * BY_PIECES[min(pieces, 4)]


def _fingerprint(record: EntryBoxes) -> object:
    return "".join(record[0].element.itertext()) if len(record) == 1 and record[0].length < 40 else record[0].start
