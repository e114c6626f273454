"""Finds a page's repeated structures, and the ways in which each may be cut into entries."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile
from statistics import median_low

from ....extraction.reading.document import Element
from ..elements import HEADINGS, EntryElements, mean, sample
from .outline import NAVIGATION, WHOLE_PAGE, Box, EntryBoxes, jaccard, shape

Kind = tuple[object, str | None]  # a tag and a class
LONGEST_SPAN = 30  # sibling elements in one entry
LEAST_PIECES_IN_NAVIGATION = 18  # A menu or a footer with fewer texts and images is not searched.
TITLE_TAGS = HEADINGS | {"dt", "b", "strong"}


def repeated_groups(root: Box) -> Iterator[tuple[list[Box], float, int]]:
    """Yields each group of elements with the same path, its prominence and the length of its parents' text.

    The elements need not be siblings, because a grid breaks its list into rows.
    """
    stack = [([root], 1.0)]
    whole_page = WHOLE_PAGE * root.length
    while stack:
        parents, prominence = stack.pop()
        by_tag = defaultdict(list)
        for parent in parents:
            for child in parent.children:
                if child.length or (child.tag == "br" and child.tail):
                    by_tag[child.tag].append(child)
        text_length = sum(parent.length for parent in parents)
        if len(breaks := by_tag.pop("br", [])) > 3 * len(parents):
            yield breaks, prominence, text_length
        for group in (group for boxes in by_tag.values() for group in _by_class(boxes)):
            for part in [[box] for box in group] if len(parents) == 1 and _is_page_layout(group) else [group]:
                named = max(part[0].prominence, part[-1].prominence)
                own = (
                    min(prominence, named) if named < 1 and sum(box.length for box in part) < whole_page else prominence
                )
                if len(part) > len(parents):
                    yield part, own, text_length
                is_small = own == NAVIGATION and sum(box.pieces for box in part) < LEAST_PIECES_IN_NAVIGATION
                if (len(part) > 1 or part[0].children) and not is_small:
                    stack.append((part, own))


def _by_class(boxes: list[Box]) -> list[list[Box]]:
    """Groups the boxes by their commonest class."""
    if all(box.classes == boxes[0].classes for box in boxes):
        return [boxes]
    counts = Counter(name for box in boxes for name in box.classes)
    plain = sum(not box.classes for box in boxes)
    groups = defaultdict(list)
    for box in boxes:
        name = max(box.classes, key=lambda name: (counts[name], name), default="")
        # A highlighted row has a class of its own, but belongs with the plain rows.
        groups[name if counts[name] * 2 >= plain or plain < 4 else ""].append(box)
    return list(groups.values())


def _is_page_layout(group: list[Box]) -> bool:
    """Whether the boxes are a page's header, columns and footer, which share a tag but differ in structure."""
    if not 1 < len(group) <= 8 or max(box.pieces for box in group) < 8:
        return False
    has_own_names = all(box.element.get("id", "0").replace("-", "").isalpha() for box in group)
    return mean([jaccard(one.shape, other.shape) for one, other in pairwise(group)]) < (0.8 if has_own_names else 0.4)


def candidate_lists(group: list[Box], boxes: dict[Element, Box]) -> Iterator[list[EntryBoxes]]:
    """Yields the group with each element as an entry, then with each as the head of a run of siblings."""
    yield _without_odd_entries([[box] for box in group])
    choices = [group] if group[0].tag in TITLE_TAGS or group[0].headings or group[0].href else []
    if group[0].tag in ("tr", "p", "div"):
        # Where an entry takes several rows or paragraphs, each entry begins with the same kind of title.
        first = next((box for box in group[:3] if box.children), group[0])
        heads = [box for box in group if _start_of(box) == _start_of(first)]
        # Rows of one width, or boxes of one class, are all entries, though only some have a link.
        are_all_entries = group[0].tag == "tr" and len({len(box.children) for box in group[1:]}) == 1 < len(
            first.children
        )
        are_all_entries |= group[0].tag == "div" and not _alternate(heads)
        choices += [heads] if 2 < len(heads) <= len(group) / 2 and not are_all_entries else []
    for heads in choices:
        gaps = [after.index - before.index > 1 for before, after in pairwise(heads) if before.parent is after.parent]
        if gaps and mean(gaps) > 0.6:
            spans = spans_from([head.element for head in heads])
            entries = [[boxes[element] for element in span if element in boxes] for span in spans if span[0] in boxes]
            yield _without_odd_entries(entries)


def _alternate(heads: list[Box]) -> bool:
    """Whether other elements stand between all of the heads."""
    gaps = Counter(after.index - before.index for before, after in pairwise(heads) if before.parent is after.parent)
    return bool(gaps) and not gaps[1] and not heads[0].is_logo


def _start_of(box: Box) -> tuple[object, ...]:
    first = box.children[0] if box.children else box
    return box.tag == "tr" and len(box.children), first.tag, first.start == box.start, first.shape


def _without_odd_entries(entries: list[EntryBoxes]) -> list[EntryBoxes]:
    """Drops a table's header and the entries that are built unlike the rest."""
    entries = [
        entry for entry in entries if entry[0].tag != "tr" or any(cell.tag != "th" for cell in entry[0].children)
    ]
    typical = [shape(entry) for entry in sample(entries, 5)]
    shapes = [shape(entry) for entry in entries]
    is_usual = {own: sum(jaccard(own, other) > 0.3 for other in typical) > 1 for own in set(shapes)}
    return [
        entry
        for entry, own in zip(entries, shapes, strict=True)
        # An entry with few details has a subset of the usual structure.
        if is_usual[own] or any(own | other == other for other in typical)
    ]


def spans_from(heads: list[Element], usual_length: int = LONGEST_SPAN) -> list[EntryElements]:
    """Returns each head with the siblings that belong to it, such as a `dt` with its `dd` elements.

    `usual_length` limits the entries when there are too few to compare with each other.
    """
    spans, closed = _cut_at(heads)
    if closed and (leading := _count_leading(spans[0], spans[-1])):
        opening = [_kind(element) for element in _before(heads[0], leading)]
        spans, closed = _cut_at([_first_element(head, opening) for head in heads])
    if not closed:
        return [span[:usual_length] for span in spans]
    # What follows a section's last entry is often the directory's own note, with the directory's own contacts.
    tallies = [Counter(map(_kind, span[1:])) for span in closed[:50]]
    usual = {kind: median_low(tally[kind] for tally in tallies if kind in tally) for tally in tallies for kind in tally}
    whole = {span[0] for span in closed}
    return [span if span[0] in whole else _trimmed_to_usual(span, usual) for span in spans]


def _cut_at(heads: list[Element]) -> tuple[list[EntryElements], list[EntryElements]]:
    """Returns each head with its following siblings, and apart from that the spans that end at another head."""
    starts = set(heads)
    spans, closed = [], []
    for head in heads:
        span = [head]
        for element in islice(head.itersiblings("*"), LONGEST_SPAN):
            if element in starts:
                closed.append(span)
            if element in starts or (element.tag in HEADINGS and head.tag in HEADINGS and element.tag <= head.tag):
                break
            span.append(element)
        spans.append(span)
    return spans, closed


def _count_leading(first: EntryElements, last: EntryElements) -> int:
    """Returns how many of an entry's elements, such as a logo, stand before its head."""
    before = _before(first[0], len(first) - 1)
    pairs = takewhile(lambda pair: _kind(pair[0]) == _kind(pair[1]), zip(before, reversed(first), strict=False))
    leading = [_kind(element) for element, _ in pairs]
    # An introduction may be a paragraph like the entries' own, but then the last entry has its paragraph too.
    in_first, in_last = Counter(map(_kind, first)), Counter(map(_kind, last))
    has_content = any(kind[0] not in ("br", "hr") for kind in leading)
    return (
        len(leading) if has_content and in_last[leading[0]] < in_first[leading[0]] and leading[0] != ("p", None) else 0
    )


def _first_element(head: Element, opening: list[Kind]) -> Element:
    for element, kind in zip(_before(head, len(opening)), opening, strict=False):
        if _kind(element) != kind:
            break
        head = element
    return head


def _before(element: Element, count: int) -> EntryElements:
    return list(islice(element.itersiblings("*", preceding=True), count))


def _trimmed_to_usual(span: EntryElements, usual: dict[Kind, int]) -> EntryElements:
    """Ends the span before the first element of a kind that it has more of than other entries do."""
    seen: Counter[Kind] = Counter()
    for index, element in enumerate(span[1:], 1):
        seen[_kind(element)] += 1
        if seen[_kind(element)] > usual.get(_kind(element), 0):
            return span[:index]
    return span


def _kind(element: Element) -> Kind:
    return element.tag, element.get("class")
