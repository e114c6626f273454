"""Finds the header among a table's first rows. Titles and a letterhead may stand above it, and it may be missing.

A letterhead is the block with the name, IČO and contacts of whoever printed the list. A label is a cell with a usual
word of headers, such as `IČO` or `Nový web`. A row's width is its number of filled cells. `columns` has the headers
that the user named in the options.
"""

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from ...text import squeeze
from .companies import cell_role
from .delimited import Row
from .headers import MAX_TITLE_ROWS, Role, has_header_word, header_key, is_about_others, is_title, label_roles
from .websites import is_email, is_platform, is_website

Cells = list[str]

MAX_LETTERHEAD_ROWS = 3  # more wide rows of company details than this are the table itself
MAX_LETTERHEAD_LENGTH = 10  # rows of any width
MAX_LABEL_WORDS = 3

_LABELLED_ICO = re.compile(r"\bI[ČC]O?\b[.:\s]*\d[\d ]{5}", re.IGNORECASE)
_NO_DETAILS = {"town", "amount", None}  # the kinds of value that identify no company
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)\d[\d\s.,]*")  # a year may be a column's header


class Header(NamedTuple):
    """A table's header, and where its data begin."""

    cells: Cells | None  # None if the table has no header
    first_data_row: int
    doubtful: list[Cells]  # the rows before the data that might have been companies


class _RowSigns(NamedTuple):
    """The signs of whether a row is the header. The strongest is first, so rows sort by them."""

    known_headers: int  # the number of roles that its cells name, if they are several and it has no company details
    has_label: bool  # it has a label and is wide, or it labels its column
    width: int
    labels_its_column: bool  # such as `IČO` above IČOs
    is_plain_words: bool  # it is as wide as the table and has no company details, as a header of unknown words is
    is_wide: bool  # it has more than half of the table's usual width
    has_values: bool  # it has a value that no header has, or one of the same kind as a cell below it
    is_company: bool  # it is wide, and has values like those below it or fills the table's width with details


def find_header(rows: list[Row], width: int, columns: list[str]) -> Header:
    """Finds the header in a table's first rows, of which the longest has `width` cells.

    A header of two rows is joined into one.
    """
    sample = [padded(cells, width) for _, cells in rows[: 2 * MAX_TITLE_ROWS]]
    if len(label_roles(sample[0])) > 1 and not _has_company_details(sample[0]):
        del sample[MAX_LETTERHEAD_LENGTH:]  # only a letterhead's labels could stand above a better header
    signs = _signs_of(sample, columns)
    # Only a letterhead has the list's single `IČO: 123…`, so the table starts below that.
    with_ico = [index for index, cells in enumerate(sample) if _LABELLED_ICO.search(" ".join(cells))]
    start = with_ico[0] + 1 if len(with_ico) == 1 and with_ico[0] < MAX_LETTERHEAD_LENGTH else 0
    candidates = [at for at, row in enumerate(signs) if at not in with_ico and _may_be_header(row, signs[start:at])]
    if not candidates:
        titles = list(takewhile(lambda index: _is_title_row(rows, index), range(len(sample) - 1)))
        return Header(None, len(titles), sample[: len(titles)])
    position = max(candidates, key=signs.__getitem__)
    for top in (position, position - 1):
        if 0 <= top < len(sample) - 2 and _are_one_header(sample[top], sample[top + 1], sample[top + 2 :]):
            return Header(_joined_header(sample[top], sample[top + 1]), top + 2, [])
    header = signs[position]
    if not header.has_label:
        return Header(sample[position], position + 1, sample[start : position + 1])
    is_doubtful = [row.is_company or (row.is_wide and not header.known_headers) for row in signs]
    return Header(sample[position], position + 1, [sample[at] for at in range(start, position) if is_doubtful[at]])


def padded(cells: Cells, width: int) -> Cells:
    """Returns the row with empty cells added, up to `width`."""
    return cells + [""] * (width - len(cells))


def _signs_of(sample: list[Cells], columns: list[str]) -> list[_RowSigns]:
    """Returns the signs of each row. The rows must be of equal length."""
    usual_width = sorted(map(_width, sample))[len(sample) * 3 // 4]
    has_names = any(cell_role(cells[0]) == "name" for cells in sample)
    signs = []
    below: set[tuple[int, str]] = set()  # the kinds of value in the rows below, each with its column
    for cells in reversed(sample):
        filled = {column: cell for column, cell in enumerate(cells) if cell.strip()}
        values = {(column, kind) for column, cell in filled.items() if (kind := _value_kind(cell))}
        labels = {(column, role) for column, cell in filled.items() for role in _labelled_roles(cell)}
        roles, details = label_roles(cells), {kind for _, kind in values} - _NO_DETAILS
        # Beside a label, a number may be a header too, such as that of a month.
        shared = {kind for _, kind in values & below} - ({"amount"} if roles else set())
        width = len(filled)
        is_wide, is_full = width * 2 > usual_width, width >= usual_width
        is_named = not set(map(header_key, columns)).isdisjoint(filter(None, map(header_key, filled.values())))
        # The line above a single column of names is either its title, or a name that has no legal form.
        may_be_a_name = width == 1 and has_names and not is_title("".join(cells))
        signs.append(
            _RowSigns(
                known_headers=len(roles) if len(roles) > 1 and not details else 0,
                has_label=bool(labels & below or (roles and is_wide) or len(roles) > 1 or is_named),
                width=width,
                labels_its_column=bool(labels & below),
                is_plain_words=is_full and not details and not may_be_a_name,
                is_wide=is_wide,
                has_values=bool(shared or details - {"name", "company_in"}),
                is_company=is_wide and bool(shared or (details and is_full and width > 1)),
            )
        )
        below |= values
    return signs[::-1]


def _may_be_header(row: _RowSigns, above: list[_RowSigns]) -> bool:
    """Returns whether a row may be the header. The fewer labels it has, the fewer companies may stand above it."""
    companies = sum(other.is_company for other in above)
    if row.known_headers:
        return companies <= MAX_LETTERHEAD_ROWS
    return not row.has_values and (companies <= 1 if row.has_label else row.is_plain_words and not companies)


def _is_title_row(rows: list[Row], index: int) -> bool:
    """Returns whether the row `index` of a table with several columns and no header is a title, and not a company.

    A title has a title's words and is set apart, by an empty line or by lacking the table's separators. For a single
    cell, either sign is enough.
    """
    (number, cells), (next_number, _) = rows[index : index + 2]
    if any(map(_value_kind, cells)) or all(_width(other) == 1 for _, other in rows):
        return False
    is_set_apart = next_number > number + 1 or all(len(other) > len(cells) for _, other in rows[index + 1 :])
    has_title_words = is_title(" ".join(cells))
    return (is_set_apart or has_title_words) if _width(cells) == 1 else (is_set_apart and has_title_words)


def _are_one_header(top: Cells, bottom: Cells, body: list[Cells]) -> bool:
    """Returns whether two adjacent rows form one header with merged cells. `body` is the rows below them.

    A file gives a merged cell's text in its first position, and leaves the others empty.
    """
    if _has_company_details(top) or _has_company_details(bottom):
        return False
    # A row with no known header may be a company's, unless it is empty under all the known ones.
    if not label_roles(bottom) and any(
        label_roles([above]) and below for above, below in zip(top, bottom, strict=True)
    ):
        return False
    pairs = [(bool(above.strip()), bool(below.strip())) for above, below in zip(top, bottom, strict=True)]
    spans_columns = any(pair == ((True, True), (False, True)) for pair in pairwise(pairs))
    spans_rows = any(
        pair == (True, False) and any(cells[index].strip() for cells in body) for index, pair in enumerate(pairs)
    )
    # A title beside the date of printing looks like two names of column groups, but is longer or has digits.
    labels = [cell for cell in top if cell.strip()]
    are_groups = len(labels) > 1 and all(_is_short(cell) and not re.search(r"[\d:]", cell) for cell in labels)
    return spans_columns and (spans_rows or (are_groups and bool(label_roles(bottom))))


def _joined_header(top: Cells, bottom: Cells) -> Cells:
    """Joins a header of two rows into one. `top` has the names of groups of columns, and `bottom` their own names.

    A column gets both names (`Matka IČO`), unless its own is a known header (`Ulice`) that has not been used yet, and
    the group is not about another party.
    """
    header: Cells = []
    group = ""
    for above, below in zip(map(squeeze, top), map(squeeze, bottom), strict=True):
        group = above or (group if below else "")
        says_enough = label_roles([below]) and not is_about_others(group) and below not in header
        header.append(below if says_enough else f"{group} {below}".strip())
    return header


def _labelled_roles(cell: str) -> set[Role]:
    """Returns the roles that a cell may name as a header. A few words such as `Nový web` are enough for a website."""
    is_link = any(has_header_word(cell, kind) for kind in ("website", "link", "email"))
    return {"website", "email"} if is_link and _is_short(cell) and not is_title(cell) else label_roles([cell])


def _value_kind(cell: str) -> str | None:
    """Returns the kind of value that a cell clearly holds: a role such as "town", or "amount". A label gives None."""
    if is_email(cell):
        return "email"
    if is_website(cell) and ("/" in cell or not is_platform(cell)):  # a bare "Firmy.cz" is only a column's header
        return "website"
    role = cell_role(cell)
    if role == "town" and label_roles([cell]):
        return None
    return role or ("amount" if _AMOUNT.fullmatch(cell.strip()) else None)


def _has_company_details(cells: Cells) -> bool:
    """Returns whether a row holds a website, an e-mail, a legal name, an IČO, a phone or an address."""
    return not _NO_DETAILS.issuperset(map(_value_kind, cells))


def _is_short(cell: str) -> bool:
    """Returns whether the cell has few enough words to be a column's header."""
    return len(cell.split()) <= MAX_LABEL_WORDS


def _width(cells: Cells) -> int:
    """Returns the number of the row's filled cells."""
    return sum(bool(cell.strip()) for cell in cells)
