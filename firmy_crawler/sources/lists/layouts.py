"""Works out from a table's first rows where its header is and which column has the websites."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...domains import site_id
from ...errors import FirmyError
from ...text import digits, squeeze
from .companies import ico_in
from .header_rows import Cells, header_position
from .headers import BARE_LIST, header_key, header_roles, may_be_another_number, names, names_only
from .websites import is_email, is_platform, is_website, website_in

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
    position = header_position(sample, column)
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


def own_sites(body: list[Cells], index: int) -> int:
    """Counts different hosts, since a column of links to a map or a CRM has but one."""
    return len({site.partition("/")[0] for site in _site_ids(body, index) if site and not is_platform(site)})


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
