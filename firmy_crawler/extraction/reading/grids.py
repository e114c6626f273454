"""Reads a grid that is built of boxes, with a row of labels above a row of addresses, column by column."""

import re
from itertools import groupby

from .document import Document, Element, Line

_PLACE_LABEL = re.compile(
    r"(?:(?:naše|hlavní|adresa) )?(?:sídl[oa]|provozovn|prodejn|poboč|kancelář|sklad|díln|výrob|showroom|fakturační|"
    r"korespondenční|doručovací|výdejn|ordinace)[^\d@,]{0,25}",
    re.IGNORECASE,
)
_MOST_COLUMNS = 4
_MOST_LINES = 12  # of one column


def put_labels_above_their_columns(document: Document) -> None:
    """Turns "Sídlo, Provozovna, first address, second address" into "Sídlo, first address, Provozovna, second"."""
    lines = document.lines
    moved: dict[int, int] = {}  # each line's new index, by its old one
    is_label = [
        len(line.text) < 45 and line.zone != "nav" and bool(_PLACE_LABEL.fullmatch(line.text)) for line in lines
    ]
    first = 0
    for are_labels, run in groupby(is_label):
        count = len(list(run))
        if are_labels and 1 < count <= _MOST_COLUMNS and (columns := _columns_below(lines, first, count)):
            order = [index for label, column in enumerate(columns, first) for index in (label, *column)]
            if moved.keys().isdisjoint(order):
                moved |= {old: new for new, old in enumerate(order, first)}
                _box_columns(lines, first, columns)
        first += count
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
    if len(row) == 2 * count:  # a CSS grid has no elements for its rows
        cells = row[count:]
    elif len(row) == count and (below := row.getnext()) is not None:
        while len(below) == 1:
            below = below[0]
        cells = below[:] if len(below) == count else []
    else:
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
