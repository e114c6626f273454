"""Finds a page's repeated structures, and the ways in which each may be cut into entries.

A box is an element with its measurements. An entry is one element or a span: a run of siblings that belong to a head,
such as a heading with its paragraphs. An element's kind is its tag and class.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile
from statistics import median_low

from ....extraction.reading.document import Element
from ..elements import HEADINGS, EntryElements, mean, sample
from .outline import SIDE_COLUMN, WHOLE_PAGE, Box, EntryBoxes, jaccard, shape

Kind = tuple[object, str | None]  # a tag and a class
LONGEST_SPAN = 30  # sibling elements in one entry
LEAST_BREAKS = 4  # line breaks in an element that may hold a list of plain lines
MOST_LAYOUT_BOXES, LEAST_LAYOUT_PIECES = 8, 8  # A page's layout has few boxes, and one has many texts and images.
# The Jaccard similarities below which boxes are a page's layout, or an entry is built unlike another.
LAYOUT_SIMILARITY, NAMED_LAYOUT_SIMILARITY, ENTRY_SIMILARITY = 0.4, 0.8, 0.3
SPACED_HEADS = 0.6  # the share of heads that must be followed by other siblings for the entries to be runs
TYPICAL_ENTRIES, COMPARED_SPANS = 5, 50
TITLE_TAGS = HEADINGS | {"dt", "b", "strong"}


def repeated_groups(root: Box) -> Iterator[tuple[list[Box], float]]:
    """Yields each group of elements with the same path of tags and classes, and the group's prominence.

    Prominence is 1 in the main content and less in a widget. Menus and side columns are skipped. The elements need not
    be siblings, because a grid breaks its list into rows.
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
        if len(breaks := by_tag.pop("br", [])) >= LEAST_BREAKS * len(parents):
            yield breaks, prominence
        for group in (group for boxes in by_tag.values() for group in _by_class(boxes)):
            for part in [[box] for box in group] if len(parents) == 1 and _is_page_layout(group) else [group]:
                named = max(part[0].prominence, part[-1].prominence)
                is_whole_page = sum(box.length for box in part) >= whole_page
                own = prominence if is_whole_page else min(prominence, named)
                if own > SIDE_COLUMN:
                    stack.append((part, own))
                    if len(part) > len(parents):
                        yield part, own


def _by_class(boxes: list[Box]) -> list[list[Box]]:
    """Groups the boxes by class. A box with several classes goes by the one that most boxes have."""
    if all(box.classes == boxes[0].classes for box in boxes):
        return [boxes]
    counts = Counter(name for box in boxes for name in box.classes)
    plain = sum(not box.classes for box in boxes)
    groups = defaultdict(list)
    for box in boxes:
        name = max(box.classes, key=lambda name: (counts[name], name), default="")
        # A highlighted row has a class of its own, but belongs with the plain rows.
        groups[name if counts[name] * 2 >= plain else ""].append(box)
    return list(groups.values())


def _is_page_layout(group: list[Box]) -> bool:
    """Whether the boxes are a page's header, columns and footer, which share a tag but differ in structure."""
    if not 1 < len(group) <= MOST_LAYOUT_BOXES or max(box.pieces for box in group) < LEAST_LAYOUT_PIECES:
        return False
    has_own_names = all(box.element.get("id", "0").replace("-", "").isalpha() for box in group)
    similarity = mean([jaccard(one.shape, other.shape) for one, other in pairwise(group)])
    return similarity < (NAMED_LAYOUT_SIMILARITY if has_own_names else LAYOUT_SIMILARITY)


def candidate_lists(group: list[Box], boxes: dict[Element, Box]) -> Iterator[list[EntryBoxes]]:
    """Yields the ways to cut the group into entries: first one entry for each element, then spans of siblings."""
    yield _without_odd_entries([[box] for box in group])
    choices = [group] if group[0].tag in TITLE_TAGS or group[0].headings else []
    if group[0].tag in ("tr", "p", "div"):
        # Where an entry takes several rows or paragraphs, each entry begins with the same kind of title.
        first = next((box for box in group if box.children), group[0])
        heads = [box for box in group if _beginning(box) == _beginning(first)]
        # Rows of one width, or adjacent boxes of one class, are all entries, though only some have a link.
        widths = {len(box.children) for box in group[1:]}
        are_all_entries = group[0].tag == "tr" and len(widths) == 1 < len(first.children)
        are_all_entries |= group[0].tag == "div" and 1 in _steps_between(heads)
        choices += [heads] if 2 < len(heads) <= len(group) / 2 and not are_all_entries else []
    for heads in choices:
        steps = _steps_between(heads)
        if steps and mean([step > 1 for step in steps]) > SPACED_HEADS:
            spans = spans_from([head.element for head in heads])
            entries = [[boxes[element] for element in span if element in boxes] for span in spans if span[0] in boxes]
            yield _without_odd_entries(entries)


def _steps_between(heads: list[Box]) -> list[int]:
    """Returns how many places each head stands after the previous head of the same parent."""
    return [after.index - before.index for before, after in pairwise(heads) if before.parent is after.parent]


def _beginning(box: Box) -> tuple[object, ...]:
    """Returns a key that boxes share if they begin with the same kind of element."""
    first = box.children[0] if box.children else box
    return box.tag == "tr" and len(box.children), first.tag, first.start == box.start, first.shape


def _without_odd_entries(entries: list[EntryBoxes]) -> list[EntryBoxes]:
    """Drops a table's header and the entries that are built unlike the rest."""
    entries = [
        entry for entry in entries if entry[0].tag != "tr" or any(cell.tag != "th" for cell in entry[0].children)
    ]
    typical = [shape(entry) for entry in sample(entries, TYPICAL_ENTRIES)]
    shapes = [shape(entry) for entry in entries]
    is_usual = {own: sum(jaccard(own, other) > ENTRY_SIMILARITY for other in typical) > 1 for own in set(shapes)}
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
    tallies = [Counter(map(_kind, span[1:])) for span in closed[:COMPARED_SPANS]]
    usual = {kind: median_low(tally[kind] for tally in tallies if kind in tally) for tally in tallies for kind in tally}
    whole = {span[0] for span in closed}
    return [span if span[0] in whole else _trimmed_to_usual(span, usual) for span in spans]


def _cut_at(heads: list[Element]) -> tuple[list[EntryElements], list[EntryElements]]:
    """Returns two lists: the span that begins at each head, and those of the spans that end at another head."""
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
    """Returns how many of an entry's elements, such as a logo, stand before its head.

    `first` and `last` are the list's first and last spans, each cut so that it begins at its head.
    """
    before = _before(first[0], len(first) - 1)
    pairs = takewhile(lambda pair: _kind(pair[0]) == _kind(pair[1]), zip(before, reversed(first), strict=False))
    leading = [_kind(element) for element, _ in pairs]
    # An introduction may be a paragraph like the entries' own, but then the last entry has its paragraph too.
    in_first, in_last = Counter(map(_kind, first)), Counter(map(_kind, last))
    has_content = any(kind[0] not in ("br", "hr") for kind in leading)
    return len(leading) if has_content and in_last[leading[0]] < in_first[leading[0]] else 0


def _first_element(head: Element, opening: list[Kind]) -> Element:
    """Returns the element that opens the head's entry, going back over siblings of the kinds in `opening`."""
    for element, kind in zip(_before(head, len(opening)), opening, strict=False):
        if _kind(element) != kind:
            break
        head = element
    return head


def _before(element: Element, count: int) -> EntryElements:
    """Returns up to `count` of the element's preceding siblings, the nearest first."""
    return list(islice(element.itersiblings("*", preceding=True), count))


def _trimmed_to_usual(span: EntryElements, usual: dict[Kind, int]) -> EntryElements:
    """Returns the span up to the first element that exceeds `usual`, the usual count of each kind in an entry."""
    seen: Counter[Kind] = Counter()
    for index, element in enumerate(span[1:], 1):
        seen[_kind(element)] += 1
        if seen[_kind(element)] > usual.get(_kind(element), 0):
            return span[:index]
    return span


def _kind(element: Element) -> Kind:
    return element.tag, element.get("class")
