"""Finds the repeated structure that is a page's main list."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from lxml.html import HtmlElement

from .markup import HEADINGS, Tree
from .outline import FURNITURE, Box, outline
from .spans import Span, spans_from

Record = list[Box]
NEVER_RECORDS = frozenset({"br", "hr", "img", "input", "option", "label", "button", "th", "thead", "form"})
TITLE_TAGS = HEADINGS | {"dt", "b", "strong"}
LEAST_SCORE = 2.0
SAMPLE = 40


def main_list(tree: Tree, pager: list[HtmlElement], among: set[HtmlElement] | None = None) -> list[Span]:
    """`pager` holds the page's paging controls, which stand next to the list. `among` narrows the choice."""
    boxes = outline(tree)
    marks = [boxes[element].start for element in pager[:2] + pager[-2:] if element in boxes]
    best: list[Record] = []
    best_score = LEAST_SCORE
    for group, prominence in _groups(boxes[tree.root]):
        if among is not None and not any(box.element in among for box in group):
            continue
        for records in map(_regular, _readings(group, boxes)):
            if len(records) < 2 or (prominence == FURNITURE and not _outgrows_furniture(records)):
                continue
            if (score := prominence * _score(records) * _nearness(records, marks)) > best_score:
                best, best_score = records, score
    return [[box.element for box in record] for record in _widened(best)]


def _groups(root: Box) -> Iterator[tuple[list[Box], float]]:
    """Elements with the same ancestry, outer ones first. Cousins count, since a grid breaks its list into rows."""
    stack = [([root], 1.0)]
    most = 0.7 * root.length
    while stack:
        parents, prominence = stack.pop()
        by_tag = defaultdict(list)
        for parent in parents:
            for child in parent.children:
                if child.length:
                    by_tag[child.tag].append(child)
        for boxes in by_tag.values():
            for group in _by_class(boxes):
                # A class such as `has-sidebar` on the whole page says nothing about a list in it.
                named = max(group[0].prominence, group[-1].prominence)
                own = min(prominence, named) if named < 1 and sum(box.length for box in group) < most else prominence
                if len(group) > len(parents) and group[0].tag not in NEVER_RECORDS:
                    yield group, own
                stack.append((group, own))


def _by_class(boxes: list[Box]) -> list[list[Box]]:
    if len(boxes) == 1:
        return [boxes]
    counts = Counter(name for box in boxes for name in box.classes)
    plain = sum(not box.classes for box in boxes)
    groups = defaultdict(list)
    for box in boxes:
        name = max(box.classes, key=lambda name: (counts[name], name), default="")
        # A highlighted row among plain ones has a class of its own.
        groups[name if counts[name] * 2 >= plain else ""].append(box)
    return list(groups.values())


def _readings(group: list[Box], boxes: dict[HtmlElement, Box]) -> Iterator[list[Record]]:
    """Each element as a record, and each as the head of one that runs on to the next."""
    yield [[box] for box in group]
    choices = [group] if group[0].tag in TITLE_TAGS or group[0].headings or group[0].href else []
    if group[0].tag in ("tr", "p", "div"):
        # Where rows or paragraphs take turns, the heads are those that begin like the first.
        heads = [box for box in group if _opening(box) == _opening(group[0])]
        choices += [heads] if 2 < len(heads) <= len(group) / 2 else []
    for heads in choices:
        gaps = [after.index - before.index for before, after in pairwise(heads) if before.parent is after.parent]
        if gaps and fmean(gap > 1 for gap in gaps) > 0.6:
            spans = spans_from([head.element for head in heads])
            yield [[boxes[element] for element in span if element in boxes] for span in spans if span[0] in boxes]


def _opening(box: Box) -> tuple[object, ...]:
    first = box.children[0] if box.children else box
    return box.tag == "tr" and len(box.children), first.tag, first.start == box.start, first.shape


def _regular(records: list[Record]) -> list[Record]:
    """Without a table's header, and whatever else is built unlike the rest."""
    records = [
        record for record in records if record[0].tag != "tr" or any(cell.tag != "th" for cell in record[0].children)
    ]
    if len(records) < 3:
        return records
    typical = [_shape(record) for record in _sample(records, 5)]
    return [
        record
        for record in records
        if sum(_likeness(_shape(record), other) > 0.24 for other in typical) > 1
        or (record[0].href and any(_shape(record) | other == other for other in typical))  # an entry with few details
    ]


def _outgrows_furniture(records: list[Record]) -> bool:
    """Whether this is too much for a menu or a footer, whatever the element around it is called."""
    return len(records) > 5 and all(
        sum(box.pieces for box in record) > 2 and not _holds_list(record) for record in _sample(records, 5)
    )


def _widened(records: list[Record]) -> list[Record]:
    """The outermost elements that hold one record each, since a card's buttons often stand beside its text."""
    while len(parents := {record[0].parent: None for record in records}) == len(records) > 2:
        records = [[parent] for parent in parents if parent]
    return records


def _score(records: list[Record]) -> float:
    sample = _sample(records, SAMPLE)
    shapes = [_shape(record) for record in sample]
    regularity = fmean(_likeness(*pair) for pair in pairwise(shapes))
    hrefs = [next((box.href for box in record if box.href), None) for record in sample]
    linked = len(set(hrefs) - {None}) / len(sample)
    with_contacts = fmean(any(box.contacts for box in record) for record in sample)
    titled = fmean(sum(box.headings for box in record) == 1 or record[0].tag == "dt" for record in sample)
    # Several records in one is a row of a grid, or a section of the list.
    compound = fmean(sum(box.headings for box in record) > 2 or _holds_list(record) for record in sample)
    weight = fmean(map(_weight, sample))
    count = len(records) if len(records) < 30 else 30 * math.pow(len(records) / 30, 0.7)
    return (
        weight * count * (0.5 if count == 2 else 1) * math.pow(regularity, 1.5)
        * (0.25 + 0.75 * max(linked, with_contacts)) * (1 + with_contacts) * (1 + 0.5 * titled) * (1 - 0.6 * compound)
    )  # fmt: skip


def _weight(record: Record) -> float:
    """How much a record says. It grows slowly, so that many entries outweigh a few long sections."""
    length = sum(box.length for box in record) + (sum(box.tail for box in record) if len(record) > 1 else 0)
    pieces = sum(box.pieces + (len(record) > 1 and box.tail > 1) for box in record)
    return math.sqrt(min(length, 600)) * (0.1, 0.2, 0.6, 0.9, 1)[min(pieces, 4)]


def _holds_list(record: Record) -> bool:
    boxes = record
    while len(boxes := [box for box in boxes if box.length]) == 1:
        boxes = boxes[0].children
    shapes = Counter(box.shape for box in boxes if box.href and box.tag != "td")
    return max(shapes.values(), default=0) >= max(2, 0.6 * len(boxes))


def _nearness(records: list[Record], marks: list[int]) -> float:
    start, end = records[0][0].start, records[-1][-1].start + records[-1][-1].length
    return 2.5 if any(-100 < mark - end < 200 or 0 <= start - mark < 120 for mark in marks) else 1


def _sample(records: list[Record], size: int) -> list[Record]:
    return (
        records
        if len(records) <= size
        else [records[(2 * index + 1) * len(records) // (2 * size)] for index in range(size)]
    )


def _shape(record: Record) -> int:
    shape = 0
    for box in record:
        shape |= box.shape
    return shape


def _likeness(one: int, other: int) -> float:
    return (one & other).bit_count() / (one | other).bit_count()
