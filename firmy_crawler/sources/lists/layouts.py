"""Works out from a table's first rows where its header is and what its columns are for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...text import digits, squeeze
from .companies import ico_in
from .header_rows import Cells, header_position
from .headers import BARE_LIST, header_key, header_roles, may_be_another_number, names
from .source_columns import own_sites, source_columns

# From a table's header, the positions of the user's own columns and their names: all but those that an export added.
UsersColumns = Callable[[list[str]], dict[int, str]]

_IDENTITY = ("name", "company_in", "address")


@dataclass(slots=True)
class Layout:
    header: list[str]
    above: int  # rows of titles and notes
    body: list[Cells]  # the sampled rows below the header
    sources: list[int]  # the columns that may give a row's website, best first
    own: dict[int, str]  # the columns that come back, by position


def layout_of(path: Path, sample: list[Cells], column: str | None, users_columns: UsersColumns | None) -> Layout:
    width = max(map(len, sample))
    sample = [padded(cells, width) for cells in sample]
    position = header_position(sample, column)
    titles, body = (sample[position], sample[position + 1 :]) if position is not None else ([""] * width, sample)
    while width > 1 and not any(cells[width - 1].strip() for cells in [titles, *body]):
        width -= 1
    header = _unique_names(titles[:width])

    def sources_among(columns: dict[int, str]) -> list[int]:
        positions, cells = list(columns), [[row[index] for index in columns] for row in body]
        return [positions[index] for index in source_columns(path, list(columns.values()), cells)] if columns else []

    kept = dict(enumerate(header))
    own = _without_false_icos(users_columns(header) if users_columns else kept, body)
    sources = _named_column(header, column) if column else sources_among(own)
    if not own:  # a table that we wrote, of sites that came from no list
        sources = sources or [max(kept, key=lambda index: _home_pages(body, index))]
        if not all(cells[sources[0]].strip() for cells in body):
            # Rows with no site would come back blank. Of names, a company may have a legal one or only a sign.
            told = [
                titles[: 1 + (role == "name")]
                for role, titles in header_roles(tuple(header)).items()
                if role in _IDENTITY
            ]
            told.append([name for name in header if names(name, "sign")])
            own = {index: name for index, name in kept.items() if index in sources or any(name in one for one in told)}
    return Layout(header, position or 0, body, sources, own)


def _home_pages(body: list[Cells], index: int) -> tuple[int, bool]:
    """Ranks the column of home pages above those of ids, profiles and listings, and an empty one above any text."""
    urls = [cells for cells in body if cells[index].startswith("http")]
    return own_sites(urls, index), not any(cells[index].strip() for cells in body)


def _without_false_icos(columns: dict[int, str], body: list[Cells]) -> dict[int, str]:
    """One in ten of a CRM's own numbers passes for an IČO. Only the whole column shows it, so its header must tell."""
    checked = dict(columns)
    for index, name in columns.items():
        if may_be_another_number(name):
            numbers = [cells[index] for cells in body if digits(cells[index])]
            if 0 < sum(bool(ico_in(number, checked=True)) for number in numbers) < len(numbers) / 2:
                checked[index] = f"{name} (other)"
    return checked


def padded(cells: Cells, width: int) -> Cells:
    return cells + [""] * (width - len(cells))


def _unique_names(titles: Cells) -> list[str]:
    header: list[str] = []
    for number, title in enumerate(titles, 1):
        name = squeeze(title) or (BARE_LIST if len(titles) == 1 else f"column {number}")
        header.append(f"{name} ({number})" if name in header else name)
    return header


def _named_column(header: list[str], column: str) -> list[int]:
    """By its header, or else by its number or its letter."""
    key = header_key(column)
    by_header = [index for index, name in enumerate(header) if name == column or (key and header_key(name) == key)]
    by_place = [index for index in range(len(header)) if key in (str(index + 1), chr(ord("a") + index))]
    return (by_header or by_place)[:1]
