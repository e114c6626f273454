"""Finds the repeated structure that is a page's main list."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ....extraction.reading.document import Document, Element
from ..elements import HEADINGS
from .list_scores import EntryBoxes, ceiling, holds_list, likeness, mean, sample, score, shape
from .outline import FURNITURE, Box, outline
from .siblings import EntryElements, spans_from

NEVER_RECORDS = frozenset({"br", "hr", "img", "input", "option", "label", "button", "th", "thead", "form"})
TITLE_TAGS = HEADINGS | {"dt", "b", "strong"}
LEAST_SCORE = 2.0
ABOVE_PAGER, BELOW_PAGER, UNDER_TITLE = 2.5, 1.5, 1.3


def main_list(document: Document, pager: list[Element], among: set[Element] | None = None) -> list[EntryElements]:
    """`pager` holds the page's paging controls, which stand next to the list. `among` narrows the choice."""
    boxes = outline(document)
    controls = [boxes[element].start for element in pager[:2] + pager[-2:] if element in boxes]
    titles = [boxes[element].start for element in document.root.iter("h1") if element in boxes][:3]
    groups = [
        (prominence * ceiling(group, room) * ABOVE_PAGER * UNDER_TITLE, prominence, group)
        for group, prominence, room in _groups(boxes[document.root])
        if among is None or any(box.element in among for box in group)
    ]
    best: list[EntryBoxes] = []
    best_score = LEAST_SCORE
    for highest, prominence, group in sorted(groups, key=lambda found: -found[0]):
        if highest <= best_score:
            break
        for records in map(_regular, _readings(group, boxes)):
            if len(records) > 1 and (prominence > FURNITURE or _outgrows_furniture(records)):
                total = prominence * score(records) * _placement(records, controls, titles)
                best, best_score = (records, total) if total > best_score else (best, best_score)
    return _widened([[box.element for box in record] for record in best])


def _groups(root: Box) -> Iterator[tuple[list[Box], float, int]]:
    """Elements with the same ancestry, their prominence and the length of their parents' text.

    Cousins count, since a grid breaks its list into rows.
    """
    stack = [([root], 1.0)]
    most = 0.7 * root.length
    while stack:
        parents, prominence = stack.pop()
        by_tag = defaultdict(list)
        for parent in parents:
            for child in parent.children:
                if child.length:
                    by_tag[child.tag].append(child)
        for group in (group for boxes in by_tag.values() for group in _by_class(boxes)):
            for part in [[box] for box in group] if len(parents) == 1 and _is_layout(group) else [group]:
                named = max(part[0].prominence, part[-1].prominence)
                # A class such as `has-sidebar` on the whole page says nothing about a list in it.
                own = min(prominence, named) if named < 1 and sum(box.length for box in part) < most else prominence
                if len(part) > len(parents) and part[0].tag not in NEVER_RECORDS:
                    yield part, own, sum(parent.length for parent in parents)
                if len(part) > 1 or part[0].children:
                    stack.append((part, own))


def _by_class(boxes: list[Box]) -> list[list[Box]]:
    if all(box.classes == boxes[0].classes for box in boxes):
        return [boxes]
    counts = Counter(name for box in boxes for name in box.classes)
    plain = sum(not box.classes for box in boxes)
    groups = defaultdict(list)
    for box in boxes:
        name = max(box.classes, key=lambda name: (counts[name], name), default="")
        # A highlighted row among plain ones has a class of its own.
        groups[name if counts[name] * 2 >= plain or plain < 4 else ""].append(box)
    return list(groups.values())


def _is_layout(group: list[Box]) -> bool:
    """A page's header, columns and footer may be elements of one kind, but they are built unlike each other."""
    if not 1 < len(group) <= 8 or max(box.pieces for box in group) < 8:
        return False
    has_own_names = all(box.element.get("id", "0").replace("-", "").isalpha() for box in group)
    return mean([likeness(one.shape, other.shape) for one, other in pairwise(group)]) < (0.8 if has_own_names else 0.4)


def _readings(group: list[Box], boxes: dict[Element, Box]) -> Iterator[list[EntryBoxes]]:
    """Each element as a record, and each as the head of one that runs on to the next."""
    yield [[box] for box in group]
    choices = [group] if group[0].tag in TITLE_TAGS or group[0].headings or group[0].href else []
    if group[0].tag in ("tr", "p", "div"):
        # Where rows or paragraphs take turns, the heads are those that begin with the same kind of title.
        first = next((box for box in group[:3] if box.children), group[0])
        heads = [box for box in group if _opening(box) == _opening(first)]
        choices += [heads] if 2 < len(heads) <= len(group) / 2 else []
    for heads in choices:
        gaps = [after.index - before.index > 1 for before, after in pairwise(heads) if before.parent is after.parent]
        if gaps and mean(gaps) > 0.6:
            spans = spans_from([head.element for head in heads])
            yield [[boxes[element] for element in span if element in boxes] for span in spans if span[0] in boxes]


def _opening(box: Box) -> tuple[object, ...]:
    first = box.children[0] if box.children else box
    return box.tag == "tr" and len(box.children), first.tag, first.start == box.start, first.shape


def _regular(records: list[EntryBoxes]) -> list[EntryBoxes]:
    """Without a table's header, and whatever else is built unlike the rest."""
    records = [
        record for record in records if record[0].tag != "tr" or any(cell.tag != "th" for cell in record[0].children)
    ]
    if len(records) < 3:
        return records
    typical = [shape(record) for record in sample(records, 5)]
    shapes = [shape(record) for record in records]
    is_usual = {own: sum(likeness(own, other) > 0.3 for other in typical) > 1 for own in set(shapes)}
    return [
        record
        for record, own in zip(records, shapes, strict=True)
        # An entry with few details has a part of the usual structure.
        if is_usual[own] or ((record[0].href or record[0].headings) and any(own | other == other for other in typical))
    ]


def _outgrows_furniture(records: list[EntryBoxes]) -> bool:
    """Whether this is too much for a menu or a footer, whatever the element around it is called."""
    return len(records) > 5 and all(
        sum(box.pieces for box in record) > 2 and not holds_list(record) for record in sample(records, 5)
    )


def _placement(records: list[EntryBoxes], controls: list[int], titles: list[int]) -> float:
    """Distances are in characters of the page's text."""
    start, end = records[0][0].start, records[-1][-1].start + records[-1][-1].length
    is_above = any(-100 < control - end < 200 for control in controls)
    is_below = any(0 <= start - control < 120 for control in controls)
    is_under_title = any(0 <= start - title < 400 for title in titles)
    return (ABOVE_PAGER if is_above else BELOW_PAGER if is_below else 1) * (UNDER_TITLE if is_under_title else 1)


def _widened(spans: list[EntryElements]) -> list[EntryElements]:
    """The outermost elements that hold one record each, since a card's buttons often stand beside its text."""
    while len(parents := {span[0].getparent(): None for span in spans}) == len(spans) > 2:
        spans = [[parent] for parent in parents if parent is not None]
    return spans
