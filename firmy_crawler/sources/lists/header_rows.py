"""Finds the header among a table's first rows. Titles and notes may stand above it, and it may be missing."""

from collections.abc import Callable

from .companies import identifies
from .headers import header_key, header_roles, names
from .websites import is_email, is_platform, is_website

Cells = list[str]

MOST_TITLE_ROWS = 20


def header_position(sample: list[Cells], column: str | None) -> int | None:
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in sample]
    roles = [set(header_roles(tuple(cells))) for cells in sample[:MOST_TITLE_ROWS]]

    def names_source(index: int) -> bool:
        if column and header_key(column) in map(header_key, sample[index]):
            return True
        kinds = ("website", "link", "email")
        return any(len(cell.split()) <= 3 and names(cell, kind) for cell in sample[index] for kind in kinds)

    addressed = [index for index, cells in enumerate(sample) if _has_address(cells)]
    # A header of names or IČOs settles it, since what lies below may be any words, even "Web" or "Partner".
    above = range(min([len(roles), *(index for index in addressed if filled[index] * 2 > max(filled))]))
    told = [index for index in above if roles[index] & {"name", "company_in"} and filled[index] * 2 > max(filled)]
    if told and (max(filled) > 1 or not addressed):
        best = max(told, key=lambda index: (len(roles[index]), filled[index]))
        is_title = best + 1 in told and roles[best + 1] != roles[best] and filled[best + 1] >= filled[best] == 1
        if len(roles[best]) > 1 or not addressed:
            return best + is_title
    data = addressed or [index for index, cells in enumerate(sample) if any(map(identifies, cells))]
    position = _fullest_above(data, filled, names_source)
    is_data = position is not None and not names_source(position) and any(map(identifies, sample[position]))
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
