"""Reads a grid that is built of boxes, with a row of labels above a row of addresses, column by column."""

import re
from itertools import groupby, islice

from .document import Document, Element, Line

_BEFORE = "naše|hlavní|adresa"
_PLACES = "sídl|provozovn|prodejn|poboč|kancelář|sklad|díln|výrob|showroom|fakturační|korespondenční|doručovací|výdejn"
_PLACE_LABEL = re.compile(rf"(?:(?:{_BEFORE}) )?(?:{_PLACES})[^\d@,]{{0,25}}", re.IGNORECASE)
# Looking a line's first letters up is much faster than matching the pattern.
_STARTS = {case(word[:3]) for word in f"{_BEFORE}|{_PLACES}".split("|") for case in (str.lower, str.title, str.upper)}
_MOST_COLUMNS = 4
_MOST_LINES = 12  # of one column


def put_labels_above_their_columns(document: Document) -> None:
    """Turns "Sídlo, Provozovna, first address, second address" into "Sídlo, first address, Provozovna, second"."""
    lines = document.lines
    moved: dict[int, int] = {}  # each line's new index, by its old one
    labels = [
        index for index, line in enumerate(lines) if line.text[:3] in _STARTS and _PLACE_LABEL.fullmatch(line.text)
    ]
    for _, run in groupby(enumerate(labels), key=lambda pair: pair[1] - pair[0]):  # labels on consecutive lines
        indexes = [index for _, index in run]
        first, count = indexes[0], len(indexes)
        if 1 < count <= _MOST_COLUMNS and (columns := _columns_below(lines, first, count)):
            order = [index for label, column in enumerate(columns, first) for index in (label, *column)]
            if moved.keys().isdisjoint(order):
                moved |= {old: new for new, old in enumerate(order, first)}
                _box_columns(lines, first, columns)
    if moved:
        for line, index in [(lines[old], new) for old, new in moved.items()]:
            lines[index] = line
        for line in lines:
            line.heading = moved.get(line.heading, line.heading)
        for link in document.links:
            link.line = moved.get(link.line, link.line)
        document.links.sort(key=lambda link: link.line)


def _columns_below(lines: list[Line], first: int, count: int) -> list[list[int]]:
    """The indexes of the lines under each label, or nothing if the labels do not head such a grid."""
    around_last = {lines[first + count - 1].block, *lines[first + count - 1].block.iterancestors()}
    row = next((above for above in lines[first].block.iterancestors() if above in around_last), None)
    if row is None or lines[first].block in around_last:
        return []
    cells = list(islice(row, 2 * count + 1))[count:]  # a CSS grid has no elements for its rows
    if not cells and (below := row.getnext()) is not None:
        cells = [below]
        while len(cells) == 1:
            cells = list(islice(cells[0], count + 1))
    if len(cells) != count:
        return []
    columns, index = [], first + count
    for cell in cells:
        start = index
        while index < len(lines) and index - start <= _MOST_LINES and _is_within(lines[index].block, cell):
            index += 1
        if index - start > _MOST_LINES or not any(re.search(r"\d", line.text) for line in lines[start:index]):
            return []
        columns.append(list(range(start, index)))
    return columns


def _is_within(element: Element, box: Element) -> bool:
    return element is box or box in element.iterancestors()


def _box_columns(lines: list[Line], first: int, columns: list[list[int]]) -> None:
    """Makes each label and its column one box, with the label as its heading if it is one."""
    outer = min(lines[first + 1].shared_depth, lines[columns[0][0]].shared_depth)
    for label, column in enumerate(columns, first):
        if label > first:
            lines[label].shared_depth = outer
        lines[column[0]].shared_depth = max(outer + 1, *(lines[index].shared_depth for index in column))
        for index in column:
            if lines[label].is_heading and lines[index].heading < column[0]:
                lines[index].heading = label
