"""Finds the header among a table's first rows. Titles and a letterhead may stand above it, and it may be missing.

A letterhead is the block with the name, IČO and contacts of whoever printed the list. A known header is a cell such as
`IČO` or `Město`. A row's width is its number of filled cells. `sample` is the table's first rows, and `columns` has the
headers that the user named in the options.
"""

import re
from itertools import pairwise, takewhile

from ...text import digits, squeeze
from .companies import cell_role
from .headers import MAX_TITLE_ROWS, has_header_word, header_key, header_roles, is_about_others, is_title, label_roles
from .websites import is_email, is_platform, is_website

Cells = list[str]

MAX_LETTERHEAD_ROWS = 3  # more full rows of company details than this are the table itself
MAX_LABEL_WORDS = 3

_LABELLED_ICO = re.compile(r"\bI[ČC]O?\b[.:\s]*\d[\d ]{5}", re.IGNORECASE)


def find_header(sample: list[Cells], columns: list[str]) -> tuple[Cells | None, int]:
    """Returns the header's cells, or None if there is no header, and the index of the table's first row of data.

    The rows of `sample` must be of equal length. A header of two rows is joined into one.
    """
    position = _position_by_known_headers(sample)
    if position is None:
        start = _letterhead_length(sample)
        if (below := _position_above_data(sample[start:], columns)) is None:
            titles = takewhile(lambda cells: _is_title_row(cells) and _width(sample[-1]) > 1, sample)
            return None, len(list(titles))
        position = start + below
    for top in (position, position - 1):
        if 0 <= top < len(sample) - 2 and _are_one_header(sample[top], sample[top + 1], sample[top + 2 :]):
            return _joined_header(sample[top], sample[top + 1]), top + 2
    return sample[position], position + 1


def _position_by_known_headers(sample: list[Cells]) -> int | None:
    """Returns the index of the row with the most known headers, or None if no row has two.

    A row with a company's details is no header, and neither is a row below more wide rows of details than a letterhead
    has.
    """
    counts = [0 if _has_company_details(cells) else len(label_roles(cells)) for cells in sample[:MAX_TITLE_ROWS]]
    position = counts.index(max(counts))
    as_wide = [cells for cells in sample[:position] if _width(cells) >= _width(sample[position])]
    return position if max(counts) > 1 and sum(map(_has_company_details, as_wide)) <= MAX_LETTERHEAD_ROWS else None


def _letterhead_length(sample: list[Cells]) -> int:
    """Returns how many of the first rows may be a letterhead, whose details must not be taken for the table's data.

    A letterhead either has the list's only `IČO: 123…`, or is much narrower than a row of plain words below it.
    """
    with_ico = [index for index, cells in enumerate(sample) if _LABELLED_ICO.search(" ".join(cells))]
    if len(with_ico) == 1 and (start := with_ico[0] + 1) < len(sample[:MAX_TITLE_ROWS]):
        below = enumerate(sample[start : start + MAX_LETTERHEAD_ROWS + 1], start)
        return next((index for index, cells in below if label_roles(cells) and not _has_company_details(cells)), start)
    usual_width = sorted(map(_width, sample))[len(sample) * 3 // 4]
    first_wide = next(index for index, cells in enumerate(sample) if _width(cells) * 2 > usual_width)
    is_words = not any(cell_role(cell) or digits(cell) for cell in sample[first_wide])
    return first_wide if is_words and _width(sample[first_wide]) >= usual_width else 0


def _position_above_data(sample: list[Cells], columns: list[str]) -> int | None:
    """Returns the index of the header as judged by its place, for a table with few known headers, or None.

    It is the row that labels a column of websites, names or IČOs, or else the widest row above the first companies.
    """
    widths = list(map(_width, sample))
    with_contact = [index for index, cells in enumerate(sample) if _has_web_or_email(cells)]
    if not with_contact and (position := _position_of_name_header(sample)) is not None:
        return position
    data = with_contact or [index for index, cells in enumerate(sample) if any(map(_is_name_or_ico, cells))]
    # A note above the header may hold its author's e-mail too, so the body starts at the first full row of data.
    usual_width = sorted(widths[index] for index in data)[len(data) // 2] if data else 0
    first_data = next((index for index in data if widths[index] >= usual_width), len(sample))
    above = [index for index in range(first_data) if index not in data]
    if labelled := [index for index in above if _labels_a_website(sample[index], columns)]:
        # In a single column, a title is as wide as the header below it.
        return max(labelled, key=lambda index: (widths[index], index if usual_width == 1 else -index))
    full = [index for index in range(min(data, default=1)) if widths[index] >= usual_width]
    position = max(full, key=widths.__getitem__, default=None)
    if position is None or any(map(_is_name_or_ico, sample[position])):
        return None
    # The line above a single column of names is either its title, or a name that has no legal form.
    is_of_names = max(widths) == 1 and not with_contact and any("name" in map(cell_role, cells) for cells in sample)
    return None if is_of_names and not _is_title_row(sample[position]) else position


def _position_of_name_header(sample: list[Cells]) -> int | None:
    """Returns the index of the first wide row that has a header of names or IČOs, or None.

    Such a row is the header whatever follows, because the names below it may be any words, even "Web" or "Partner".
    """
    widest = max(map(_width, sample))
    roles = [header_roles(tuple(cells)).keys() & {"name", "company_in"} for cells in sample[:MAX_TITLE_ROWS]]
    labelled = [index for index, found in enumerate(roles) if found and _width(sample[index]) * 2 > widest]
    if not labelled:
        return None
    first = max(labelled, key=lambda index: _width(sample[index]))
    # In a single column, a title such as "Zákazníci" may stand above the header "IČO".
    return first + 1 if widest == 1 and first + 1 in labelled and roles[first + 1] != roles[first] else first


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


def _labels_a_website(cells: Cells, columns: list[str]) -> bool:
    """Returns whether a row has a header of websites, links or e-mails, or one of the `columns` that the user named."""
    if not set(map(header_key, columns)).isdisjoint(filter(None, map(header_key, cells))):
        return True
    return any(
        has_header_word(cell, kind) for cell in filter(_is_short, cells) for kind in ("website", "link", "email")
    )


def _is_title_row(cells: Cells) -> bool:
    """Returns whether the row's only filled cell reads as the title of a list."""
    return _width(cells) == 1 and is_title("".join(cells)) and not _has_company_details(cells)


def _has_web_or_email(cells: Cells) -> bool:
    """Returns whether a row holds a web or e-mail address. A bare "Firmy.cz" is only a column's header."""
    return any(is_email(cell) or (is_website(cell) and ("/" in cell or not is_platform(cell))) for cell in cells)


def _has_company_details(cells: Cells) -> bool:
    """Returns whether a row holds a website, an e-mail, a legal name, an IČO, a phone or an address."""
    return _has_web_or_email(cells) or any(cell_role(cell) not in (None, "town") for cell in cells)


def _is_name_or_ico(cell: str) -> bool:
    """Returns whether the cell is a name with a legal form, or a valid IČO."""
    return cell_role(cell) in ("name", "company_in")


def _is_short(cell: str) -> bool:
    """Returns whether the cell has few enough words to be a column's header."""
    return len(cell.split()) <= MAX_LABEL_WORDS


def _width(cells: Cells) -> int:
    """Returns the number of the row's filled cells."""
    return sum(bool(cell.strip()) for cell in cells)
