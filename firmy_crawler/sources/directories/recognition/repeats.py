"""Finds a page's repeated structures, and the ways in which each may be cut into entries."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ....extraction.reading.document import Element
from ..elements import HEADINGS
from .list_scores import EntryBoxes, likeness, mean, sample, shape
from .outline import FURNITURE, WHOLE_PAGE, Box
from .siblings import spans_from

NEVER_ENTRIES = frozenset({"br", "hr", "input", "option", "label", "button", "th", "thead", "form"})
LEAST_PIECES_IN_FURNITURE = 18
TITLE_TAGS = HEADINGS | {"dt", "b", "strong"}


def repeated_groups(root: Box) -> Iterator[tuple[list[Box], float, int]]:
    """Elements with the same ancestry, their prominence and the length of their parents' text.

    Cousins count, since a grid breaks its list into rows.
    """
    stack = [([root], 1.0)]
    most = WHOLE_PAGE * root.length
    while stack:
        parents, prominence = stack.pop()
        by_tag = defaultdict(list)
        for parent in parents:
            for child in parent.children:
                if child.length or (child.tag == "br" and child.tail):
                    by_tag[child.tag].append(child)
        room = sum(parent.length for parent in parents)
        if len(breaks := by_tag.pop("br", [])) > 3 * len(parents):
            yield breaks, prominence, room
        for group in (group for boxes in by_tag.values() for group in _by_class(boxes)):
            for part in [[box] for box in group] if len(parents) == 1 and _is_layout(group) else [group]:
                named = max(part[0].prominence, part[-1].prominence)
                own = min(prominence, named) if named < 1 and sum(box.length for box in part) < most else prominence
                if len(part) > len(parents) and part[0].tag not in NEVER_ENTRIES:
                    yield part, own, room
                # A list in a menu or a footer counts only if it is long and rich.
                is_small = own == FURNITURE and sum(box.pieces for box in part) < LEAST_PIECES_IN_FURNITURE
                if (len(part) > 1 or part[0].children) and not is_small:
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


def readings(group: list[Box], boxes: dict[Element, Box]) -> Iterator[list[EntryBoxes]]:
    return map(_regular, _readings(group, boxes))


def _readings(group: list[Box], boxes: dict[Element, Box]) -> Iterator[list[EntryBoxes]]:
    """Each element as an entry, and each as the head of one that runs on to the next."""
    yield [[box] for box in group]
    choices = [group] if group[0].tag in TITLE_TAGS or group[0].headings or group[0].href else []
    if group[0].tag in ("tr", "p", "div"):
        # Where rows or paragraphs take turns, the heads are those that begin with the same kind of title.
        first = next((box for box in group[:3] if box.children), group[0])
        heads = [box for box in group if _opening(box) == _opening(first)]
        # Rows of one width, or boxes of one class, are all entries, though only some have a link.
        is_even = group[0].tag == "tr" and len({len(box.children) for box in group[1:]}) == 1 < len(first.children)
        is_even |= group[0].tag == "div" and bool(first.classes) and not _take_turns(heads)
        choices += [heads] if 2 < len(heads) <= len(group) / 2 and not is_even else []
    for heads in choices:
        gaps = [after.index - before.index > 1 for before, after in pairwise(heads) if before.parent is after.parent]
        if gaps and mean(gaps) > 0.6:
            spans = spans_from([head.element for head in heads])
            yield [[boxes[element] for element in span if element in boxes] for span in spans if span[0] in boxes]


def _take_turns(heads: list[Box]) -> bool:
    gaps = Counter(after.index - before.index for before, after in pairwise(heads) if before.parent is after.parent)
    return bool(gaps) and not gaps[1] and not heads[0].is_logo


def _opening(box: Box) -> tuple[object, ...]:
    first = box.children[0] if box.children else box
    return box.tag == "tr" and len(box.children), first.tag, first.start == box.start, first.shape


def _regular(entries: list[EntryBoxes]) -> list[EntryBoxes]:
    """Without a table's header, and whatever else is built unlike the rest."""
    entries = [
        entry for entry in entries if entry[0].tag != "tr" or any(cell.tag != "th" for cell in entry[0].children)
    ]
    if len(entries) < 3:
        return entries
    typical = [shape(entry) for entry in sample(entries, 5)]
    shapes = [shape(entry) for entry in entries]
    is_usual = {own: sum(likeness(own, other) > 0.3 for other in typical) > 1 for own in set(shapes)}
    return [
        entry
        for entry, own in zip(entries, shapes, strict=True)
        # An entry with few details has a part of the usual structure.
        if is_usual[own] or ((entry[0].href or entry[0].headings) and any(own | other == other for other in typical))
    ]
