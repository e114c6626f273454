"""Cuts a flat run of elements, such as a definition list or headings with paragraphs, into entries."""

from collections import Counter
from itertools import islice, takewhile
from statistics import median_low

from ....extraction.reading.document import Element
from ..elements import HEADINGS

EntryElements = list[Element]  # one entry: an element, or neighbours
Kind = tuple[object, str | None]
LONGEST_SPAN = 30


def spans_from(heads: list[Element], usual_length: int = LONGEST_SPAN) -> list[EntryElements]:
    """Each head with the neighbours that belong to it. `usual_length` serves where there are too few to compare."""
    spans, closed = _cut(heads)
    if closed and (lead := _lead(spans[0], spans[-1])):
        opening = [_kind(element) for element in _before(heads[0], lead)]
        spans, closed = _cut([_start(head, opening) for head in heads])
    if not closed:
        return [span[:usual_length] for span in spans]
    # What follows a section's last entry is often the directory's own note, with the directory's own contacts.
    tallies = [Counter(map(_kind, span[1:])) for span in closed[:50]]
    usual = {kind: median_low(tally[kind] for tally in tallies if kind in tally) for tally in tallies for kind in tally}
    whole = {span[0] for span in closed}
    return [span if span[0] in whole else _trimmed(span, usual) for span in spans]


def _cut(heads: list[Element]) -> tuple[list[EntryElements], list[EntryElements]]:
    """Each head with what follows it in its section; and those of the spans that the next head closes."""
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


def _lead(first: EntryElements, last: EntryElements) -> int:
    """How many elements, such as a logo, stand before each entry's head rather than after it."""
    before = _before(first[0], len(first) - 1)
    pairs = takewhile(lambda pair: _kind(pair[0]) == _kind(pair[1]), zip(before, reversed(first), strict=False))
    leading = [_kind(element) for element, _ in pairs]
    # An introduction may be a paragraph like the entries' own, but then the last entry has its paragraph too.
    in_first, in_last = Counter(map(_kind, first)), Counter(map(_kind, last))
    has_content = any(kind[0] not in ("br", "hr") for kind in leading)
    return (
        len(leading) if has_content and in_last[leading[0]] < in_first[leading[0]] and leading[0] != ("p", None) else 0
    )


def _start(head: Element, opening: list[Kind]) -> Element:
    for element, kind in zip(_before(head, len(opening)), opening, strict=False):
        if _kind(element) != kind:
            break
        head = element
    return head


def _before(element: Element, count: int) -> EntryElements:
    return list(islice(element.itersiblings("*", preceding=True), count))


def _trimmed(span: EntryElements, usual: dict[Kind, int]) -> EntryElements:
    seen: Counter[Kind] = Counter()
    for index, element in enumerate(span[1:], 1):
        seen[_kind(element)] += 1
        if seen[_kind(element)] > usual.get(_kind(element), 0):
            return span[:index]
    return span


def _kind(element: Element) -> Kind:
    return element.tag, None if element.tag in ("tr", "dd") else element.get("class")
