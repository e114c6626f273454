"""Puts the cells of a table, or of a grid built from blocks, in the order in which a visitor reads them.

That is along the rows as a rule, and down the columns where each column describes one place or one day.

A box is a list of lines that belong together on the screen. A `grid` is a table's rows, with a merged cell repeated in
each place that it covers. A label is a short text that names a value, such as "Telefon" or "Sídlo".
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby, islice, pairwise, zip_longest

from ...text import fold
from ...vocabulary import EXTRACTION, phrase_finder, vocabulary
from .document import CELL, Document, Line, Link
from .elements import Element

_LABELS = ("seat", "premises", "address", "identity", "data_box", "bank", "phone", "fax", "email", "hours", "contact")
_find_label = phrase_finder({name: vocabulary("cues", EXTRACTION)[name] for name in _LABELS})
_HOURS_WORDS = vocabulary("hours", EXTRACTION)
_DAY = re.compile(rf"(?:{'|'.join(_HOURS_WORDS['days'])})\b(?!\W*[0-9]| [a-z]{{3}})")
_PAUSE = re.compile(_HOURS_WORDS["pause"])
_HOURS = re.compile(r"(\d\d?)(?:[:.,](\d\d))? ?(?:h\w*\.? ?)?(?:-|az|do) ?(\d\d?)(?:[:.,](\d\d))?(?!\d)")
_POSTCODE = re.compile(r"(?<![\d+] )(?<!\d)\d{3} ?\d\d,?\s+[A-ZÁ-Ž][^\W\d]{2}")
_PHONE = re.compile(r"\d{3} ?\d{3} ?\d{3}")
_DAY_END = 24 * 60  # minutes
_MAX_ROWS_READ_BY_COLUMNS = 16
_MAX_LABELLED_ROWS = 5  # a longer table with labels on top is a list, with one entry a row
_MAX_JOINED_LINES = 4  # in a list, a cell with so few lines still goes on its row's line
# Labels are repeated for each column, so a wider table is read along its rows, or its size would be squared.
_MAX_LABELLED_COLUMNS = 32
_MAX_MERGED_COLUMNS = 16  # columns in which cells may be merged

_PLACE_ADJECTIVES = "naše|hlavní|adresa"
_PLACE_NOUNS = (
    "sídl|provozovn|prodejn|poboč|kancelář|sklad|díln|výrob|showroom|fakturační|korespondenční|doručovací|výdejn"
)
_PLACE_LABEL = re.compile(rf"(?:(?:{_PLACE_ADJECTIVES}) )?(?:{_PLACE_NOUNS})[^\d@,]{{0,25}}", re.IGNORECASE)
# Looking a line's first letters up is much faster than matching the pattern.
_PLACE_LABEL_STARTS = {
    case(word[:3])
    for word in f"{_PLACE_ADJECTIVES}|{_PLACE_NOUNS}".split("|")
    for case in (str.lower, str.title, str.upper)
}
_MAX_BLOCK_COLUMNS = 4
_MAX_LINES_PER_COLUMN = 12


@dataclass(slots=True)
class LinkedLine:
    """A line, with the links that stand in it."""

    line: Line
    links: list[Link] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Cell:
    """A table cell: its lines, their text, and the number of rows and columns that it spans."""

    lines: list[LinkedLine]
    text: str = ""
    rows: int = 1
    columns: int = 1


Row = list[Cell]
Box = list[LinkedLine]  # lines that belong together on the screen
_EMPTY = Cell([])


def boxes_in_reading_order(rows: list[Row]) -> Iterator[Box]:
    """Yields a table's lines in reading order, grouped into the boxes that belong together."""
    grid = [
        part
        for row in _with_merged_cells_repeated(rows)
        if any(cell.lines for cell in row)
        for part in _split_row_by_lines(row)
    ]
    width = max(map(len, grid), default=0)
    if width > 1 and 1 < len(grid) <= _MAX_ROWS_READ_BY_COLUMNS:
        grid = [row + [_EMPTY] * (width - len(row)) for row in grid]
        while len(grid) > 2 and len({cell for cell in grid[0] if cell.lines}) == 1 and grid[0][0].lines:
            yield next(cell for cell in grid.pop(0) if cell.lines).lines  # a title over the whole table
        if by_columns := _read_with_days_on_top(grid) or _read_by_columns(grid):
            yield from by_columns
            return
    is_list = width > 2 and len(grid) > 2
    for row in grid:
        yield from _read_row(
            [_EMPTY if index and cell is row[index - 1] else cell for index, cell in enumerate(row)], is_list
        )


def put_labels_above_their_columns(document: Document) -> None:
    """Reorders the document's lines where a row of labels, built from blocks, stands above a row of columns.

    "Sídlo, Provozovna, first address, second address" becomes "Sídlo, first address, Provozovna, second address".
    """
    lines = document.lines
    moved: dict[int, int] = {}  # each line's new index, by its old one
    labels = [
        index
        for index, line in enumerate(lines)
        if line.text[:3] in _PLACE_LABEL_STARTS and _PLACE_LABEL.fullmatch(line.text)
    ]
    for _, run in groupby(enumerate(labels), key=lambda pair: pair[1] - pair[0]):  # labels on consecutive lines
        indexes = [index for _, index in run]
        first, count = indexes[0], len(indexes)
        if 1 < count <= _MAX_BLOCK_COLUMNS and (columns := _columns_below(lines, first, count)):
            order = [index for label, column in enumerate(columns, first) for index in (label, *column)]
            if moved.keys().isdisjoint(order):
                moved |= {old: new for new, old in enumerate(order, first)}
                _group_labels_with_columns(lines, first, columns)
    if moved:
        for line, index in [(lines[old], new) for old, new in moved.items()]:
            lines[index] = line
        for line in lines:
            line.heading = moved.get(line.heading, line.heading)
        for link in document.links:
            link.line = moved.get(link.line, link.line)
        document.links.sort(key=lambda link: link.line)


def _with_merged_cells_repeated(rows: list[Row]) -> Iterator[Row]:
    """Yields the rows with each merged cell repeated in every place that it covers.

    A cell with a long text is not repeated in the rows below, which get an empty cell instead.
    """
    above: dict[int, tuple[Cell, int]] = {}
    for number, cells in enumerate(rows):
        row: Row = []
        for cell in cells:
            _add_cells_merged_from_above(row, above, number)
            if len(row) >= _MAX_MERGED_COLUMNS:
                row.append(cell)
                continue
            if cell.rows > 1:
                above |= dict.fromkeys(
                    range(len(row), min(len(row) + cell.columns, _MAX_MERGED_COLUMNS)), (cell, number + cell.rows)
                )
            row += [cell] * min(cell.columns, _MAX_MERGED_COLUMNS - len(row))
        _add_cells_merged_from_above(row, above, number)
        yield row


def _add_cells_merged_from_above(row: Row, above: dict[int, tuple[Cell, int]], number: int) -> None:
    """Appends to `row`, whose index is `number`, the cells from above whose rowspan covers its next columns.

    `above` holds, by column, such a cell and the index of the first row that it no longer covers.
    """
    while (merged := above.get(len(row))) and number < merged[1]:
        row.append(merged[0] if len(merged[0].text) <= 60 else _EMPTY)


def _split_row_by_lines(row: Row) -> list[Row]:
    """Splits a row into several if one cell lists labels or days line by line, and the next lists their values."""
    cells = [cell for cell in dict.fromkeys(row) if cell.lines]
    if not 2 <= len(cells) <= _MAX_LABELLED_COLUMNS or len(cells[0].lines) < 2:
        return [row]
    labels = [linked.line.text for linked in cells[0].lines]
    if 2 * sum(bool(_DAY.match(fold(text))) or text.endswith(":") or _is_label(text) for text in labels) <= len(labels):
        return [row]
    columns = [cell.lines if len(cell.lines) == len(labels) else _lines_with_gaps(cell) for cell in cells]
    if len(columns[1]) != len(labels) or any(len(column) > len(labels) for column in columns):
        return [row]
    if any(linked and linked.line.text.endswith(":") for linked in columns[1]):
        return [row]  # two lists side by side
    return [
        [Cell([linked], linked.line.text) if linked else _EMPTY for linked in part] for part in zip_longest(*columns)
    ]


def _lines_with_gaps(cell: Cell) -> list[LinkedLine | None]:
    """Returns a cell's lines, with None in the place of each empty line.

    Empty lines are not stored, but the line after one has a `shared_depth` that ends in .5.
    """
    return [part for linked in cell.lines for part in ([None, linked] if linked.line.shared_depth % 1 else [linked])]


def _is_label(text: str) -> bool:
    """Tells whether the text is only a label, such as "Telefon" or "Sídlo firmy"."""
    return len(text) <= 25 and "@" not in text and not any(map(str.isdigit, text)) and bool(_find_label(text))


def _read_with_days_on_top(grid: list[Row]) -> list[Box]:
    """Returns one box for each row of a table with days as column headings, or [] for any other table.

    Each box holds one week, such as a branch's, with each day put before its times.
    """
    days = [index for index, cell in enumerate(grid[0]) if len(cell.text) < 20 and _DAY.match(fold(cell.text))]
    if len({grid[0][index] for index in days}) < 2 or not any(_HOURS.search(fold(cell.text)) for cell in grid[1]):
        return []
    return [
        [
            linked
            for index, cell in enumerate(row)
            for box in _read_row([grid[0][index], cell] if index in days else [cell])
            for linked in box
        ]
        for row in grid[1:]
    ]


def _read_by_columns(grid: list[Row]) -> list[Box]:
    """Returns one box for each column of a table such as "Seat | Shop", or [] if it must be read along its rows."""
    top = grid[0]
    if len(top) > _MAX_LABELLED_COLUMNS:
        return []
    rows = [[cell.text for cell in dict.fromkeys(row)] for row in grid]
    has_labels = len(grid) <= _MAX_LABELLED_ROWS and len(rows[0]) > 1 and all(map(_is_label, rows[0]))
    if has_labels and len(grid) > 2 and any("fax" in text.lower() for text in rows[0]):
        return []  # a list of numbers, such as "Telefon | Fax", in which each must stay under its heading
    has_names = not any(map(str.isdigit, "".join(rows[0]))) and all(cell.lines for cell in top[1:])
    has_days = sum(bool(_DAY.match(fold(row[0][:20]))) for row in rows) > (len(rows) > 3)
    if has_days:
        is_by_columns = len(top) > 2 and any(map(_has_overlapping_times, rows)) and not _PAUSE.search(fold(rows[0][-1]))
    else:
        postcodes = [sum(bool(_POSTCODE.search(text)) for text in row) for row in rows]  # how many each row has
        is_list = sum(map(bool, postcodes)) > 2 or (sum(map(bool, postcodes)) == 2 and max(postcodes) == 1)
        is_by_columns = not is_list and (
            has_labels or max(postcodes) > 1 or (has_names and _has_contacts_in_a_row(rows))
        )
    if not is_by_columns:
        return []
    has_row_labels = has_days or (
        len(top) > 2 and 2 * sum(row[0].endswith(":") or _is_label(row[0]) for row in rows[1:]) >= len(rows)
    )
    groups: list[list[int]] = []  # the columns under each heading
    for index in range(has_row_labels, len(top)):
        if groups and top[index] is top[index - 1] and top[index].lines:
            groups[-1].append(index)
        else:
            groups.append([index])
    boxes: list[Box] = [[] for _ in groups]
    for row in grid:
        label = [row[0]] if has_row_labels and not (row is top and has_names) else []
        for box, group in zip(boxes, groups, strict=True):
            cells = list(dict.fromkeys([*label, *(row[index] for index in group)]))
            box += chain.from_iterable(_read_row(cells))
    return boxes


def _has_contacts_in_a_row(rows: list[list[str]]) -> bool:
    """Tells whether some row has e-mail addresses in several cells, and some row has phones in several cells."""
    has_emails = any(sum("@" in text for text in row) > 1 for row in rows)
    return has_emails and any(sum(bool(_PHONE.search(text)) and "@" not in text for text in row) > 1 for row in rows)


def _has_overlapping_times(row: list[str]) -> bool:
    """Tells whether times side by side overlap, and so are two schedules and not a morning and an afternoon."""
    found = [_HOURS.search(fold(text[:40])) for text in row[1:]]
    spans = [[60 * int(match[at]) + int(match[at + 1] or 0) for at in (1, 3)] for match in found if match]
    return any(
        second[0] < (first[1] if first[1] > first[0] else _DAY_END) and first[0] < (second[1] or _DAY_END)
        for first, second in pairwise(spans)
    )


def _read_row(row: Row, is_list: bool = False) -> Iterator[Box]:
    """Yields a table row as boxes. If each cell has one line, the row is one box of one line.

    Otherwise each cell of several lines is a box, and one-line cells before it are joined to its first line. `is_list`
    says that each row of the table is one entry, so a cell of a few short lines is also joined into one line.
    """
    cells = [cell for cell in row if cell.lines]
    if all(
        len(cell.lines) == 1 or (is_list and len(cell.lines) <= _MAX_JOINED_LINES and len(cell.text) < 120)
        for cell in cells
    ):
        texts = [cell.text.replace("\n", " | ") for cell in (row if len(cells) > 1 else cells)]
        yield [_join_lines([linked for cell in cells for linked in cell.lines], texts)] if cells else []
        return
    label: list[LinkedLine] = []
    for cell in cells:
        if len(cell.lines) == 1:
            label += cell.lines
        else:
            first = [*label, cell.lines[0]]
            yield [_join_lines(first, (linked.line.text for linked in first)), *cell.lines[1:]]
            label = []
    if label:
        yield [_join_lines(label, (linked.line.text for linked in label))]


def _join_lines(parts: list[LinkedLine], texts: Iterable[str]) -> LinkedLine:
    """Returns one line of `texts` joined by tabs, with the links of all `parts` and the zone and block of the first."""
    first = parts[0].line
    is_heading, is_bold = all(part.line.is_heading for part in parts), all(part.line.is_bold for part in parts)
    line = Line(CELL.join(texts), first.zone, first.block, is_heading, first.heading, first.shared_depth, is_bold)
    return LinkedLine(line, [link for part in parts for link in part.links])


def _columns_below(lines: list[Line], first: int, count: int) -> list[list[int]]:
    """Returns the indexes of the lines in each column below a row of labels, or [] if no such columns stand there.

    The labels are the `count` lines from the index `first` on.
    """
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
        while index < len(lines) and index - start <= _MAX_LINES_PER_COLUMN and _is_within(lines[index].block, cell):
            index += 1
        if index - start > _MAX_LINES_PER_COLUMN or not any(re.search(r"\d", line.text) for line in lines[start:index]):
            return []
        columns.append(list(range(start, index)))
    return columns


def _is_within(element: Element, box: Element) -> bool:
    """Tells whether the element is the element `box` or one of its descendants."""
    return element is box or box in element.iterancestors()


def _group_labels_with_columns(lines: list[Line], first: int, columns: list[list[int]]) -> None:
    """Makes each label one box with the column under it, by setting the lines' `shared_depth`.

    A line's `shared_depth` is higher the closer it belongs to the line above. The labels are the lines from the index
    `first` on, and `columns` holds the line indexes under each. A label that is a heading also becomes the `heading` of
    its column's lines.
    """
    outer = min(lines[first + 1].shared_depth, lines[columns[0][0]].shared_depth)
    for label, column in enumerate(columns, first):
        if label > first:
            lines[label].shared_depth = outer
        lines[column[0]].shared_depth = max(outer + 1, *(lines[index].shared_depth for index in column))
        for index in column:
            if lines[label].is_heading and lines[index].heading < column[0]:
                lines[index].heading = label
