"""Finds the header among a table's first rows. Titles and a letterhead may stand above it, and it may be missing.

A letterhead is the block with the name, IČO and contacts of whoever printed the list. A label is a cell with a usual
word of headers, such as `IČO` or `Nový web`. A role is what a column holds, such as the name or the town. A row's
width is its number of filled cells. `columns` has the headers that the user named in the options.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from ...text import squeeze, words
from .companies import cell_role
from .delimited import Row
from .headers import (
    MAX_TITLE_ROWS,
    WORDS,
    Role,
    has_header_word,
    header_key,
    is_about_others,
    is_title,
    label_roles,
    mentioned_role,
)
from .websites import is_email, is_platform, is_website

Cells = list[str]

MAX_LETTERHEAD_ROWS = 3  # more wide rows of company details than this are the table itself
MAX_LETTERHEAD_LENGTH = 10  # rows of any width
MAX_LABEL_WORDS = 3

_LABELLED_ICO = re.compile(r"\bI[ČC]O?\b[.:\s]*\d[\d ]{5}", re.IGNORECASE)
_NO_DETAILS = {"town", "amount", None}  # the kinds of value that identify no company
_IDENTIFYING = {"name", "company_in", "website", "email"}  # the kinds of value that a list can be crawled from
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)\d[\d\s.,]*")  # a year may be a column's header


class Header(NamedTuple):
    """A table's header, and where its data begin."""

    cells: Cells | None  # None if the table has no header
    first_data_row: int
    doubtful: list[Cells]  # the rows before the data that might have been companies


class _RowFeatures(NamedTuple):
    """The features that show whether a row is the header. The strongest is first, so rows sort by them."""

    known_headers: int  # the number of roles that its cells name, if they are several and it has no company details
    has_label: bool  # it has a label and is wide, or it labels its column
    labels_its_column: bool  # such as `IČO` above IČOs
    width: int
    is_plain_words: bool  # it is as wide as the table and has no company details, as a header of unknown words is
    is_wide: bool  # it has more than half of the table's usual width
    has_values: bool  # it has a value that no header has, or one of the same kind as a cell below it
    is_company: bool  # it is wide, and has values like those below it or fills the table's width with details
    is_like_rows_below: bool  # it is wide, and has a name, website or other detail in the same column as a row below


def find_header(rows: list[Row], width: int, columns: list[str]) -> Header:
    """Finds the header in a table's first rows, of which the longest has `width` cells.

    A header of two rows is joined into one.
    """
    skipped = _letterhead_length([cells for _, cells in rows[:MAX_TITLE_ROWS]])
    cells, first_data_row, doubtful = _header_below_letterhead(rows[skipped:], width, columns)
    if not label_roles(cells or []):
        doubtful = [above for _, above in rows[:skipped] if _has_company_details(above)] + doubtful
    return Header(cells, skipped + first_data_row, doubtful)


def padded(cells: Cells, width: int) -> Cells:
    """Returns the row with empty cells added, up to `width`."""
    return cells + [""] * (width - len(cells))


def _letterhead_length(sample: list[Cells]) -> int:
    """Returns the number of rows at the top that form a letterhead whose last row is a field, such as `Datum: 1. 2.`.

    It is 0 if there is no such row, if the list's own rows are fields too, or if companies stand above the field.
    """
    fields = [index for index, cells in enumerate(sample) if _is_letterhead_field(cells)]
    if not fields or fields[-1] >= min(MAX_LETTERHEAD_LENGTH, len(sample) / 2):
        return 0
    others = [cells for index, cells in enumerate(sample[: fields[-1]]) if index not in fields]
    if any(_width(cells) > 1 or label_roles(cells) for cells in others):
        return 0
    # In a list of one column, any line but a title and the owner's name above its IČO may be a company.
    is_one_column = all(_width(cells) == 1 for cells in sample[fields[-1] + 1 :])
    owners = int(any(_LABELLED_ICO.search(" ".join(sample[index])) for index in fields))
    return 0 if is_one_column and sum(not is_title(" ".join(cells)) for cells in others) > owners else fields[-1] + 1


def _is_letterhead_field(cells: Cells) -> bool:
    """Returns whether a row is one caption of letterheads with its value, such as `Vytiskl: Jana Tichá`."""
    caption, _, value = " ".join(cells).partition(":")
    if " ".join(words(caption)) not in WORDS["captions"] or _width(cells) > 2:
        return False
    # A column's header may end in a colon too, but no company's name or IČO follows it.
    return _has_company_details([value.strip()]) if label_roles([caption]) else bool(value.strip())


def _header_below_letterhead(rows: list[Row], width: int, columns: list[str]) -> Header:
    """Returns the result of `find_header` for rows whose letterhead has been cut off, if it had fields.

    Titles, and a letterhead with no fields, may still stand above the header.
    """
    sample = [padded(cells, width) for _, cells in rows[: 2 * MAX_TITLE_ROWS]]
    if len(label_roles(sample[0])) > 1 and not _has_company_details(sample[0]):
        # The first row looks like the header. If it is a letterhead's instead, the header follows within a few rows.
        del sample[MAX_LETTERHEAD_LENGTH:]
    features = _row_features(sample, columns)
    # If just one row has a text like `IČO: 123…`, that row is in a letterhead, and the table starts below it.
    with_ico = [index for index, cells in enumerate(sample) if _LABELLED_ICO.search(" ".join(cells))]
    start = with_ico[0] + 1 if len(with_ico) == 1 and with_ico[0] < MAX_LETTERHEAD_LENGTH else 0
    candidates = [
        at for at, row in enumerate(features) if at not in with_ico and _may_be_header(row, features[start:at])
    ]
    if not candidates:
        count = _count_title_rows(rows, features)
        return Header(None, count, [sample[at] for at in range(count) if not is_title(" ".join(sample[at]))])
    position = max(candidates, key=features.__getitem__)
    for top in (position, position - 1):
        if 0 <= top < len(sample) - 2 and _are_one_header(sample[top], sample[top + 1], sample[top + 2 :]):
            return Header(_joined_header(sample[top], sample[top + 1]), top + 2, [])
    # Sorting a sheet with its header puts companies right above the header, with no empty line between.
    top = position
    while top > start and features[top - 1].is_like_rows_below and not _is_above_a_gap(rows, top - 1):
        top -= 1
    doubtful = sample[top:position]
    if not features[position].has_label and _may_be_a_company(rows, position):
        doubtful.append(sample[position])
    return Header(sample[position], position + 1, doubtful)


def _may_be_a_company(rows: list[Row], index: int) -> bool:
    """Returns whether the row `index`, which has no label and was taken for the header, may be a company instead."""
    cells = rows[index][1]
    if _width(cells) > 1:
        return sum(bool(mentioned_role(cell) or is_title(cell) or _labelled_roles(cell)) for cell in cells) < 2
    # A name such as `Export Morava` has a title's words too.
    is_above_a_name = any("name" in map(cell_role, below) for _, below in rows[index + 1 : index + 2])
    return not is_title("".join(cells)) or (is_above_a_name and not _is_above_a_gap(rows, index))


def _is_above_a_gap(rows: list[Row], index: int) -> bool:
    """Returns whether an empty line follows the row `index`, which must not be the last."""
    return rows[index + 1][0] > rows[index][0] + 1


def _row_features(sample: list[Cells], columns: list[str]) -> list[_RowFeatures]:
    """Returns for each row the features that show whether it is the header. The rows must be of equal length."""
    usual_width = sorted(map(_width, sample))[len(sample) * 3 // 4]
    has_names = any(cell_role(cells[0]) == "name" for cells in sample)
    features = []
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
        has_title_words = width == 1 and is_title("".join(cells))
        may_be_a_name = width == 1 and has_names and not has_title_words
        labels_its_column = bool(labels & below) and (is_wide or not has_title_words)
        # If no value shows which column has the companies, a lone label in the first row is all there is to go by.
        is_only_hint = cells is sample[0] and _IDENTIFYING.isdisjoint(kind for _, kind in below)
        features.append(
            _RowFeatures(
                known_headers=len(roles) if len(roles) > 1 and not details else 0,
                has_label=bool(
                    labels_its_column or (roles and (is_wide or is_only_hint)) or len(roles) > 1 or is_named
                ),
                labels_its_column=labels_its_column,
                width=width,
                is_plain_words=is_full and not details and not may_be_a_name,
                is_wide=is_wide,
                has_values=bool(shared or details - {"name", "company_in"}),
                is_company=is_wide and bool(shared or (details and is_full and width > 1)),
                is_like_rows_below=is_wide and bool(shared - _NO_DETAILS),
            )
        )
        below |= values
    return features[::-1]


def _may_be_header(row: _RowFeatures, above: list[_RowFeatures]) -> bool:
    """Returns whether a row may be the header, given the rows `above` it.

    A letterhead can look like companies, so a few may stand above a row with several labels, one above a row with a
    single label, and none above a row with no label.
    """
    companies = sum(other.is_company for other in above)
    if row.known_headers:
        return companies <= MAX_LETTERHEAD_ROWS
    return not row.has_values and (companies <= 1 if row.has_label else row.is_plain_words and not companies)


def _count_title_rows(rows: list[Row], features: list[_RowFeatures]) -> int:
    """Returns how many of the first rows are titles or a letterhead, and not companies, in a table with no header.

    A row is a title if it has a title's words, and an empty line follows it or it lacks the table's separators. The
    narrow rows above a title are its letterhead. A single cell with only titles above it needs just the words or the
    empty line. A table of one column gives 0.
    """
    count = 0
    if all(_width(cells) == 1 for _, cells in rows):
        return count
    length = min(len(cells) for _, cells in rows[len(rows) // 2 :])
    for index, (_, cells) in enumerate(rows[: len(features) - 1]):
        has_title_words, has_gap = is_title(" ".join(cells)), _is_above_a_gap(rows, index)
        is_single_title = _width(cells) == 1 and count == index and (has_title_words or has_gap)
        is_title_apart = has_title_words and (has_gap or len(cells) < length)
        if (is_single_title or is_title_apart) and not any(map(_value_kind, cells)):
            count = index + 1
        elif features[index].is_wide or index - count >= MAX_LETTERHEAD_ROWS:
            break
    return count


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
    """Returns the roles that a column could have if this cell were its header.

    A short text with a word for websites, links or e-mails, such as `Nový web`, gives both "website" and "email".
    """
    is_link = any(has_header_word(cell, kind) for kind in ("website", "link", "email"))
    return {"website", "email"} if is_link and _is_short(cell) and not is_title(cell) else label_roles([cell])


def _value_kind(cell: str) -> str | None:
    """Returns what a cell's value clearly is: a role such as "town", or "amount". Labels and other text give None."""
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
