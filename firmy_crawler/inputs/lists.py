"""Turns the user's list, a file or addresses on the command line, into leads."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ..domains import site_id
from ..errors import FirmyError
from ..items import Lead
from ..text import squeeze
from .delimited import Row, delimited_rows
from .headers import header_key, names
from .websites import is_email, is_website, website_in
from .workbooks import is_workbook, sheets

logger = logging.getLogger(__name__)

SAMPLE_ROWS = 500
_FILE_NAME = re.compile(r"(?!https?://).*\.(csv|tsv|txt|lst|list|xlsx?|xlsm|ods|jsonl?)|[./~].*", re.IGNORECASE)


@dataclass(slots=True)
class _Layout:
    """Where a table keeps what."""

    header: list[str]
    body: list[list[str]]  # the sampled rows below the header
    sources: list[int]  # the columns that may give a row's website, best first


def read_leads(urls: str, column: str | None = None) -> Iterator[Lead]:
    """One lead for each row of a file, or for each address of a comma-separated list."""
    if path := list_file(urls):
        return _file_leads(path, column)
    leads = [_lead([entry]) for entry in re.split(r"[,;\s]+", urls) if entry]
    if _FILE_NAME.fullmatch(urls.strip()) or not any(lead.website for lead in leads):
        raise FirmyError(f"“{urls}” is neither a file in {Path.cwd()} nor a list of domains.")
    return iter(leads)


def list_file(urls: str) -> Path | None:
    try:
        path = Path(urls).expanduser()
        return path if path.is_file() else None
    except (OSError, RuntimeError):  # too long for a file's name, or no such home folder
        return None


def _file_leads(path: Path, column: str | None) -> Iterator[Lead]:
    tables, headers = [], []
    for name, rows in sheets(path) if is_workbook(path) else [("", delimited_rows(path))]:
        rest = _without_comments(rows)
        sample = list(islice(rest, SAMPLE_ROWS))
        if len(sample) == 1 and all(map(is_website, sample[0])):
            sample = [[cell] for cell in sample[0]]  # addresses side by side on a single line
        if sample:
            layout = _layout(path, sample, column)
            headers += layout.header
            if layout.sources:
                tables.append((name, layout, rest))
    if not tables:
        missing = f"no column “{column}”" if column else "no column of websites or e-mail addresses"
        advice = f" Name one of these with -a column=: {', '.join(headers)}." if len(headers) > 1 else ""
        raise FirmyError(f"{path} has {missing}.{advice}" if headers else f"{path} is empty.")
    name, layout, rest = max(tables, key=lambda table: _sites_in(table[1].body, table[1].sources[0]))
    if not layout.body:
        raise FirmyError(f"{path} has a header but no rows.")
    if len(tables) > 1:
        logger.warning("Several sheets of %s hold websites. Only “%s” is read.", path, name)
    return (_row_lead(cells, layout) for cells in chain(layout.body, rest))


def _without_comments(rows: Iterator[Row]) -> Iterator[list[str]]:
    return (cells for _, cells in rows if not re.match(r"#\s*[^\W\d]", cells[0]) or any(map(is_website, cells[1:])))


def _row_lead(cells: list[str], layout: _Layout) -> Lead:
    width = len(layout.header)
    if len(cells) != width:
        cells = [*_padded(cells, width)[: width - 1], " ".join(filter(None, cells[width - 1 :]))]
    lead = _lead([cells[index] for index in layout.sources])
    lead.row = dict(zip(layout.header, map(str.strip, cells), strict=True))
    return lead


def _lead(cells: list[str]) -> Lead:
    problems = []
    for cell in cells:
        website, problem = website_in(cell)
        if website:
            return Lead(website)
        problems.append((not cell.strip(), problem))
    return Lead(None, problem=min(problems, key=lambda found: found[0])[1])


def _layout(path: Path, sample: list[list[str]], column: str | None) -> _Layout:
    width = max(map(len, sample))
    sample = [_padded(cells, width) for cells in sample]
    position = _header_position(sample, column)
    titles, body = (sample[position], sample[position + 1 :]) if position is not None else ([""] * width, sample)
    while width > 1 and not any(cells[width - 1].strip() for cells in [titles, *body]):
        width -= 1
    header = _unique_names(titles[:width])
    sources = _named_column(header, column) if column else _found_columns(path, header, body)
    return _Layout(header, body, sources)


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _header_position(sample: list[list[str]], column: str | None) -> int | None:
    """The header is the fullest row above the data. Titles and notes stand above it, and have fewer cells."""

    def has_address(cells: list[str]) -> bool:
        return any(is_website(cell) or is_email(cell) for cell in cells)

    def names_source(cells: list[str]) -> bool:
        if column and header_key(column) in map(header_key, cells):
            return True
        kinds = ("website", "link", "email")
        return any(len(cell.split()) <= 3 and names(cell, kind) for cell in cells for kind in kinds)

    def filled(cells: list[str]) -> int:
        return sum(bool(cell.strip()) for cell in cells)

    addressed = [index for index, cells in enumerate(sample) if has_address(cells)]
    # A note above the header may hold an address too, such as its author's.
    usual = sorted(filled(sample[index]) for index in addressed)[len(addressed) // 2] if addressed else 0
    first_data = next((index for index in addressed if filled(sample[index]) >= usual), len(sample))
    above = [index for index in range(first_data) if index not in addressed]
    if named := [index for index in above if names_source(sample[index])]:
        return max(named, key=lambda index: (filled(sample[index]), index if usual == 1 else -index))
    full = [index for index in above if filled(sample[index]) >= usual and index < min(addressed, default=1)]
    return max(full, key=lambda index: filled(sample[index]), default=None)


def _unique_names(titles: list[str]) -> list[str]:
    header: list[str] = []
    for number, title in enumerate(titles, 1):
        name = squeeze(title) or ("input" if len(titles) == 1 else f"column {number}")
        header.append(f"{name} ({number})" if name in header else name)
    return header


def _named_column(header: list[str], column: str) -> list[int]:
    """By its header, or else by its number or its letter."""
    key = header_key(column)
    by_header = [index for index, name in enumerate(header) if name == column or (key and header_key(name) == key)]
    by_place = [index for index in range(len(header)) if key in (str(index + 1), chr(ord("a") + index))]
    return (by_header or by_place)[:1]


def _found_columns(path: Path, header: list[str], body: list[list[str]]) -> list[int]:
    """The column of websites, then the one of e-mail addresses, which serves rows that give no website."""
    ranks = {}
    for index, name in enumerate(header):
        sites = _sites_in(body, index)
        if sites or names(name, "website"):
            ranks[index] = (sites > 0, names(name, "website"), sites, names(name, "link"))
    best = sorted(ranks, key=ranks.__getitem__, reverse=True)[:2]
    emails = [sum(is_email(cells[index]) for cells in body) for index in range(len(header))]
    email_column = [emails.index(max(emails))] if any(emails) else []
    if best and not ranks[best[0]][1] and ranks[best[0]][2] * 5 < max(emails):
        return email_column  # a few company names look like domains
    if len(best) == 2 and _rivals(body, *best) and not ranks[best[0]][1] and not ranks[best[0]][3]:
        first, second = (header[index] for index in sorted(best))
        raise FirmyError(f"{path} has websites in both “{first}” and “{second}”. Choose one with -a column=.")
    return list(dict.fromkeys(best[:1] + email_column))


def _sites_in(body: list[list[str]], index: int) -> int:
    """Counts different hosts, since a column of links to a map, a CRM or Facebook has but one."""
    return len({site.partition("/")[0] for site in _site_ids(body, index) if site})


def _site_ids(body: list[list[str]], index: int) -> list[str | None]:
    return [site_id(website_in(cells[index])[0] or "") if is_website(cells[index]) else None for cells in body]


def _rivals(body: list[list[str]], first: int, second: int) -> bool:
    """Whether two columns are both full of websites, and of different ones."""
    alike = _sites_in(body, second) * 2 > _sites_in(body, first)
    return alike and _site_ids(body, first) != _site_ids(body, second)
