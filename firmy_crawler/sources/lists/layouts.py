"""Works out from a table's first rows where its header is and which column has the websites."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...domains import is_marketplace, is_social, site_id
from ...errors import FirmyError
from ...text import digits, squeeze
from .companies import ico_in, identifies
from .headers import BARE_LIST, header_key, header_roles, may_be_another_number, names, names_only
from .websites import is_email, is_website, website_in

Cells = list[str]
# From a table's header, the positions of the user's own columns and their names: all but those that an export added.
UsersColumns = Callable[[list[str]], dict[int, str]]

MOST_TITLE_ROWS = 20
_IDENTITY = ("name", "company_in", "address")


@dataclass(slots=True)
class Layout:
    header: list[str]
    above: int  # rows of titles and notes
    body: list[Cells]  # the sampled rows below the header
    sources: list[int]  # the columns that may give a row's website, best first
    own: dict[int, str]  # the columns that come back, by position


class _Column(NamedTuple):
    """The fields are in the order of their weight."""

    has_addresses: bool
    is_named_exactly: bool  # Web
    is_named: bool  # Starý web
    own_sites: int
    is_link: bool


def layout_of(path: Path, sample: list[Cells], column: str | None, users_columns: UsersColumns | None) -> Layout:
    width = max(map(len, sample))
    sample = [padded(cells, width) for cells in sample]
    position = _header_position(sample, column)
    titles, body = (sample[position], sample[position + 1 :]) if position is not None else ([""] * width, sample)
    while width > 1 and not any(cells[width - 1].strip() for cells in [titles, *body]):
        width -= 1
    header = _unique_names(titles[:width])

    def sources_among(columns: dict[int, str]) -> list[int]:
        positions, cells = list(columns), [[row[index] for index in columns] for row in body]
        return [positions[index] for index in _found_columns(path, list(columns.values()), cells)] if columns else []

    kept = dict(enumerate(header))
    own = _without_false_icos(users_columns(header) if users_columns else kept, body)
    sources = _named_column(header, column) if column else sources_among(own)
    if not own:  # a table that we wrote, of sites that came from no list
        sources = (
            sources or [index for index, name in kept.items() if names(name, "link") or names(name, "website")][:1]
        )
        if not sources or not all(cells[sources[0]].strip() for cells in body):
            told = {titles[0] for role, titles in header_roles(tuple(header)).items() if role in _IDENTITY}
            own = {index: name for index, name in kept.items() if name in told or index in sources}
    return Layout(header, position or 0, body, sources, own)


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


def own_sites(body: list[Cells], index: int) -> int:
    """Counts different hosts, since a column of links to a map or a CRM has but one."""
    return len({site.partition("/")[0] for site in _site_ids(body, index) if site and not _is_platform(site)})


def _header_position(sample: list[Cells], column: str | None) -> int | None:
    """The header is the fullest row above the data. Titles and notes stand above it, and have fewer cells."""

    def has_address(cells: Cells) -> bool:
        # A bare "Firmy.cz" is the header of a column of links.
        return any(is_email(c) or (is_website(c) and ("/" in c or not _is_platform(c))) for c in cells)

    def names_source(cells: Cells) -> bool:
        if column and header_key(column) in map(header_key, cells):
            return True
        kinds = ("website", "link", "email")
        return any(len(cell.split()) <= 3 and names(cell, kind) for cell in cells for kind in kinds)

    def is_data(cells: Cells) -> bool:
        return has_address(cells) or (any(map(identifies, cells)) and not header_roles(tuple(cells)))

    def roles(index: int) -> int:
        return len(header_roles(tuple(sample[index]))) if index < MOST_TITLE_ROWS else 0

    filled = [sum(bool(cell.strip()) for cell in cells) for cells in sample]
    addressed = [index for index, cells in enumerate(sample) if is_data(cells)]
    # A note above the header may hold an address too, such as its author's.
    usual = sorted(filled[index] for index in addressed)[len(addressed) // 2] if addressed else 0
    first_data = next((index for index in addressed if filled[index] >= usual), len(sample))
    above = [index for index in range(first_data) if index not in addressed]
    if named := [index for index in above if names_source(sample[index]) or roles(index)]:
        # In a single column, a title is as full as the header below it.
        is_single = max(filled) == 1 or usual == 1
        return max(named, key=lambda index: (roles(index) > 1, filled[index], index if is_single else -index))
    full = [index for index in above if filled[index] >= usual and index < min(addressed, default=1)]
    return max(full, key=filled.__getitem__, default=None)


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


def _found_columns(path: Path, header: list[str], body: list[Cells]) -> list[int]:
    """The column of websites, then the one of e-mail addresses, which serves rows that give no website."""
    columns = [
        _Column(
            has_addresses=any(_site_ids(body, index)),
            is_named_exactly=names_only(name, "website"),
            is_named=names(name, "website"),
            own_sites=own_sites(body, index),
            is_link=names(name, "link"),
        )
        for index, name in enumerate(header)
    ]
    first, *others = sorted(range(len(header)), key=columns.__getitem__, reverse=True)
    best = columns[first]
    emails = [sum(is_email(cells[index]) for cells in body) for index in range(len(header))]
    email_column = [emails.index(max(emails))] if any(emails) else []
    # A few company names look like domains, which makes no column of websites.
    is_of_names = header[first] in header_roles(tuple(header)).get("name", ()) and best.own_sites * 2 < len(body)
    if not best.is_named and (not best.has_addresses or is_of_names or best.own_sites * 5 < max(emails)):
        return email_column
    for second in others[:1]:
        rival = columns[second]
        alike = rival._replace(own_sites=0) == best._replace(own_sites=0) and rival.own_sites * 2 > best.own_sites
        if alike and _site_ids(body, first) != _site_ids(body, second):
            one, other = (header[index] for index in sorted([first, second]))
            raise FirmyError(f"{path} has websites in both “{one}” and “{other}”. Choose one with -a column=.")
    return list(dict.fromkeys([first, *email_column]))


def _site_ids(body: list[Cells], index: int) -> list[str | None]:
    return [site_id(website_in(cells[index])[0] or "") if is_website(cells[index]) else None for cells in body]


def _is_platform(address: str) -> bool:
    return is_marketplace(address) or is_social(address)
