"""Finds the header among a table's first rows. Titles and notes may stand above it, and it may be missing."""

import re
from collections.abc import Callable
from itertools import pairwise

from ...text import digits, squeeze
from .companies import cell_role
from .headers import MOST_TITLE_ROWS, header_key, header_roles, is_about_others, is_title, label_roles, names
from .websites import is_email, is_platform, is_website

Cells = list[str]

MOST_LETTERHEAD_ROWS = 3  # that are as wide as the header and hold a company's details; more of them are a table

_LABELLED_ICO = re.compile(r"\bI[ČC]O?\b[.:\s]*\d[\d ]{5}", re.IGNORECASE)


def find_header(sample: list[Cells], columns: list[str]) -> tuple[Cells | None, int]:
    """Returns the header, if there is one, and the index of the first row below it. The rows are of equal length."""
    position = _labelled_position(sample)
    if position is None:
        position = _position_below_letterhead(sample, columns)
    if position is None:
        position = _likely_position(sample, columns)
    if position is None:
        return None, 0
    for top in (position, position - 1):
        if 0 <= top < len(sample) - 2 and _are_one_header(sample[top], sample[top + 1], sample[top + 2 :]):
            return _joined_header(sample[top], sample[top + 1]), top + 2
    return sample[position], position + 1


def _labelled_position(sample: list[Cells]) -> int | None:
    """The row with the most known headers, if it has two and no company's details, whatever stands above it."""
    counts = [0 if _has_details(cells) else len(label_roles(cells)) for cells in sample[:MOST_TITLE_ROWS]]
    position = counts.index(max(counts))
    as_wide = [cells for cells in sample[:position] if _filled(cells) >= _filled(sample[position])]
    return position if max(counts) > 1 and sum(map(_has_details, as_wide)) <= MOST_LETTERHEAD_ROWS else None


def _position_below_letterhead(sample: list[Cells], columns: list[str]) -> int | None:
    """A letterhead holds the details of the list's author, which would make its rows pass for the first companies."""
    top, usual = sample[:MOST_TITLE_ROWS], sorted(map(_filled, sample))[len(sample) * 3 // 4]
    # It has the list's only `IČO: 123…`, or its rows are much narrower than the table.
    with_ico = [index for index, cells in enumerate(sample) if _LABELLED_ICO.search(" ".join(cells))]
    if len(with_ico) == 1 and (start := with_ico[0] + 1) < len(top):
        for index in range(start, len(top)):
            if label_roles(top[index]) and _filled(top[index]) >= usual and not _has_details(top[index]):
                return index
        below = _likely_position(sample[start:], columns)
        return None if below is None else start + below
    first_wide = next((index for index, cells in enumerate(top) if _filled(cells) * 2 > usual), 0)
    is_words = not any(cell_role(cell) or digits(cell) for cell in top[first_wide]) and not _has_address(
        top[first_wide]
    )
    is_header = is_words and _filled(top[first_wide]) >= usual and any(map(_has_details, top[:first_wide]))
    return first_wide if is_header else None


def _are_one_header(top: Cells, bottom: Cells, body: list[Cells]) -> bool:
    """Whether the rows are one header with merged cells, of which a file fills only the first."""
    if _has_details(top) or _has_details(bottom):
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
    # A title and the date of printing may stand above a header as two groups would, but they are longer or have digits.
    labels = [cell for cell in top if cell.strip()]
    are_groups = len(labels) > 1 and all(len(cell.split()) <= 3 and not re.search(r"[\d:]", cell) for cell in labels)
    return spans_columns and (spans_rows or (are_groups and bool(label_roles(bottom))))


def _joined_header(top: Cells, bottom: Cells) -> Cells:
    """A column keeps its group's name in front of its own, unless its own says enough: `Ulice`, but `Matka IČO`."""
    header: Cells = []
    group = ""
    for above, below in zip(map(squeeze, top), map(squeeze, bottom), strict=True):
        group = above or (group if below else "")
        says_enough = label_roles([below]) and not is_about_others(group) and below not in header
        header.append(below if says_enough else f"{group} {below}".strip())
    return header


def _likely_position(sample: list[Cells], columns: list[str]) -> int | None:
    """For a header with few known words: it is the fullest row above the first companies."""
    filled = list(map(_filled, sample))
    roles = [set(header_roles(tuple(cells))) for cells in sample[:MOST_TITLE_ROWS]]

    def names_source(index: int) -> bool:
        if not {*map(header_key, columns)}.isdisjoint(filter(None, map(header_key, sample[index]))):
            return True
        kinds = ("website", "link", "email")
        return any(len(cell.split()) <= 3 and names(cell, kind) for cell in sample[index] for kind in kinds)

    with_address = [index for index, cells in enumerate(sample) if _has_address(cells)]
    # A header of names or IČOs settles it, since what lies below may be any words, even "Web" or "Partner".
    above = range(min([len(roles), *(index for index in with_address if filled[index] * 2 > max(filled))]))
    labelled = [index for index in above if roles[index] & {"name", "company_in"} and filled[index] * 2 > max(filled)]
    if labelled and (max(filled) > 1 or not with_address):
        best = max(labelled, key=lambda index: (len(roles[index]), filled[index]))
        is_above_header = (
            best + 1 in labelled and roles[best + 1] != roles[best] and filled[best + 1] >= filled[best] == 1
        )
        if len(roles[best]) > 1 or not with_address:
            return best + is_above_header
    data = with_address or [index for index, cells in enumerate(sample) if any(map(_identifies, cells))]
    position = _fullest_above(data, filled, names_source)
    is_data = position is not None and not names_source(position) and any(map(_identifies, sample[position]))
    if position is not None and max(filled) == 1 and data and not with_address and not names_source(position):
        # Above one column of names may stand its title, or a first name that has no legal form.
        first = "".join(sample[position])
        is_data |= any(_has_name(sample[index]) for index in data) and not is_title(first)
    return None if is_data else position


def _fullest_above(data: list[int], filled: list[int], is_named: Callable[[int], bool]) -> int | None:
    # A note above the header may hold an address too, such as its author's.
    usual = sorted(filled[index] for index in data)[len(data) // 2] if data else 0
    first_data = next((index for index in data if filled[index] >= usual), len(filled))
    above = [index for index in range(first_data) if index not in data]
    if named := list(filter(is_named, above)):
        # In a single column, a title is as full as the header below it.
        return max(named, key=lambda index: (filled[index], index if usual == 1 else -index))
    full = [index for index in above if filled[index] >= usual and index < min(data, default=1)]
    return max(full, key=filled.__getitem__, default=None)


def _has_address(cells: Cells) -> bool:
    # A bare "Firmy.cz" is the header of a column of links.
    return any(is_email(cell) or (is_website(cell) and ("/" in cell or not is_platform(cell))) for cell in cells)


def _has_details(cells: Cells) -> bool:
    return _has_address(cells) or any(cell_role(cell) not in (None, "town") for cell in cells)


def _has_name(cells: Cells) -> bool:
    return "name" in map(cell_role, cells)


def _identifies(cell: str) -> bool:
    return cell_role(cell) in ("name", "company_in")


def _filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)
