"""Finds the header among a table's first rows. Titles and a letterhead may stand above it, and it may be missing.

A letterhead is the block with the name, IČO and contacts of whoever printed the list. A known header is a cell such as
`IČO` or `Město`, which `headers` recognises. A row is the fuller, or wider, the more filled cells it has. `sample` is
the table's first rows, and `columns` has the headers that the user named in the options.
"""

import re
from collections.abc import Callable
from itertools import pairwise

from ...text import digits, squeeze
from .companies import cell_role
from .headers import MAX_TITLE_ROWS, has_header_word, header_key, header_roles, is_about_others, is_title, label_roles
from .websites import is_email, is_platform, is_website

Cells = list[str]

MAX_LETTERHEAD_ROWS = 3  # more full rows of company details than this are the table itself
MAX_LABEL_WORDS = 3

_LABELLED_ICO = re.compile(r"\bI[ČC]O?\b[.:\s]*\d[\d ]{5}", re.IGNORECASE)


def find_header(sample: list[Cells], columns: list[str]) -> tuple[Cells | None, int]:
    """Returns the header's cells and the index of the first row below it, or None and 0 if there is no header.

    The rows of `sample` must be of equal length. A header of two rows is joined into one.
    """
    position = _position_by_known_headers(sample)
    if position is None:
        position = _position_below_letterhead(sample, columns)
    if position is None:
        position = _position_above_data(sample, columns)
    if position is None:
        return None, 0
    for top in (position, position - 1):
        if 0 <= top < len(sample) - 2 and _are_one_header(sample[top], sample[top + 1], sample[top + 2 :]):
            return _joined_header(sample[top], sample[top + 1]), top + 2
    return sample[position], position + 1


def _position_by_known_headers(sample: list[Cells]) -> int | None:
    """Returns the index of the row with the most known headers, or None if no row has two.

    A row with a company's details is no header, and neither is one with more such rows above it than a letterhead has,
    counting only those at least as wide as itself.
    """
    counts = [0 if _has_company_details(cells) else len(label_roles(cells)) for cells in sample[:MAX_TITLE_ROWS]]
    position = counts.index(max(counts))
    as_wide = [cells for cells in sample[:position] if _count_filled(cells) >= _count_filled(sample[position])]
    return position if max(counts) > 1 and sum(map(_has_company_details, as_wide)) <= MAX_LETTERHEAD_ROWS else None


def _position_below_letterhead(sample: list[Cells], columns: list[str]) -> int | None:
    """Returns the index of the header if a letterhead stands above it, whose rows could be mistaken for companies."""
    top, usual_width = sample[:MAX_TITLE_ROWS], sorted(map(_count_filled, sample))[len(sample) * 3 // 4]
    # A letterhead either has the list's only `IČO: 123…`, or rows that are much narrower than the table.
    with_ico = [index for index, cells in enumerate(sample) if _LABELLED_ICO.search(" ".join(cells))]
    if len(with_ico) == 1 and (start := with_ico[0] + 1) < len(top):
        for index, cells in enumerate(top[start:], start):
            if label_roles(cells) and _count_filled(cells) >= usual_width and not _has_company_details(cells):
                return index
        below = _position_above_data(sample[start:], columns)
        return None if below is None else start + below
    first_wide = next((index for index, cells in enumerate(top) if _count_filled(cells) * 2 > usual_width), 0)
    cells = top[first_wide]
    is_words = not any(cell_role(cell) or digits(cell) for cell in cells) and not _has_web_or_email(cells)
    is_header = is_words and _count_filled(cells) >= usual_width and any(map(_has_company_details, top[:first_wide]))
    return first_wide if is_header else None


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


def _position_above_data(sample: list[Cells], columns: list[str]) -> int | None:
    """Returns the index of the header as judged by its place, for a table with few known headers, or None.

    It is a row that labels a column of names or IČOs, or else the fullest row above the first companies.
    """
    filled = list(map(_count_filled, sample))
    with_contact = [index for index, cells in enumerate(sample) if _has_web_or_email(cells)]
    if (position := _position_of_name_header(sample, filled, with_contact)) is not None:
        return position
    data = with_contact or [index for index, cells in enumerate(sample) if any(map(_is_name_or_ico, cells))]
    position = _fullest_above(data, filled, lambda index: _labels_a_website(sample[index], columns))
    if position is None or _labels_a_website(sample[position], columns):
        return position
    is_company = any(map(_is_name_or_ico, sample[position]))
    if max(filled) == 1 and not with_contact and any("name" in map(cell_role, sample[index]) for index in data):
        # The line above a single column of names is either its title, or a name that has no legal form.
        is_company |= not is_title("".join(sample[position]))
    return None if is_company else position


def _fullest_above(data: list[int], filled: list[int], is_named: Callable[[int], bool]) -> int | None:
    """Returns the index of the fullest row above the table's body, or None if no row there can be the header.

    `data` has the indexes of the rows with company details, and `filled` each row's number of filled cells. `is_named`
    takes a row's index and says whether its words are a header's. Such rows are preferred.
    """
    # A note above the header may hold its author's e-mail too, so the body starts at the first full row of data.
    usual_width = sorted(filled[index] for index in data)[len(data) // 2] if data else 0
    first_data = next((index for index in data if filled[index] >= usual_width), len(filled))
    above = [index for index in range(first_data) if index not in data]
    if named := list(filter(is_named, above)):
        # In a single column, a title is as full as the header below it.
        return max(named, key=lambda index: (filled[index], index if usual_width == 1 else -index))
    full = [index for index in above if filled[index] >= usual_width and index < min(data, default=1)]
    return max(full, key=filled.__getitem__, default=None)


def _has_web_or_email(cells: Cells) -> bool:
    # A bare "Firmy.cz" is the header of a column of links.
    return any(is_email(cell) or (is_website(cell) and ("/" in cell or not is_platform(cell))) for cell in cells)


def _has_company_details(cells: Cells) -> bool:
    """Returns whether a row holds a website, an e-mail, a legal name, an IČO, a phone or an address."""
    return _has_web_or_email(cells) or any(cell_role(cell) not in (None, "town") for cell in cells)


def _is_name_or_ico(cell: str) -> bool:
    return cell_role(cell) in ("name", "company_in")


def _count_filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _position_of_name_header(sample: list[Cells], filled: list[int], with_contact: list[int]) -> int | None:
    """Returns the index of a wide row that has a header of names or IČOs and stands above the contacts, or None.

    Such a row is taken for the header whatever follows, because the names below it may be any words, even "Web" or
    "Partner". `filled` has each row's number of filled cells, and `with_contact` the indexes of the rows with a website
    or an e-mail address.
    """
    roles = [set(header_roles(tuple(cells))) for cells in sample[:MAX_TITLE_ROWS]]
    is_wide = [count * 2 > max(filled) for count in filled]
    above = range(min([len(roles), *(index for index in with_contact if is_wide[index])]))
    labelled = [index for index in above if roles[index] & {"name", "company_in"} and is_wide[index]]
    if not labelled:
        return None
    best = max(labelled, key=lambda index: (len(roles[index]), filled[index]))
    if with_contact and (max(filled) == 1 or len(roles[best]) == 1):
        return None
    # In a single column, a title such as "Zákazníci" may stand above the header "IČO".
    is_title_row = best + 1 in labelled and roles[best + 1] != roles[best] and filled[best + 1] >= filled[best] == 1
    return best + 1 if is_title_row else best


def _labels_a_website(cells: Cells, columns: list[str]) -> bool:
    """Returns whether a row has a header of websites, links or e-mails, or one of the `columns` that the user named."""
    if not set(map(header_key, columns)).isdisjoint(filter(None, map(header_key, cells))):
        return True
    return any(
        _is_short(cell) and has_header_word(cell, kind) for cell in cells for kind in ("website", "link", "email")
    )


def _is_short(cell: str) -> bool:
    """Returns whether the cell has few enough words to be a column's header."""
    return len(cell.split()) <= MAX_LABEL_WORDS
