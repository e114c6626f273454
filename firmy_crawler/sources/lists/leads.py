"""Turns the user's list, a file or addresses on the command line, into leads."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ...errors import FirmyError
from ...items import Lead
from .companies import column_roles, row_company
from .delimited import Row, delimited_rows
from .headers import Role
from .layouts import Layout, UsersColumns, layout_of, padded
from .source_columns import own_sites
from .websites import is_website, website_in
from .workbooks import is_workbook, sheets

logger = logging.getLogger(__name__)

SAMPLE_ROWS = 500
SHOWN_ROWS = 5
_COMMENT = re.compile(r"#\s*[^\W\d]|```")
_FILE_NAME = re.compile(r"(?!https?://).*\.(csv|tsv|txt|lst|list|xlsx?|xlsm|ods|jsonl?)|[./~].*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Description:
    columns: dict[str, Role | None]  # each header, with what it was recognised as
    first_rows: list[dict[str, str]]
    rows: int
    with_website: int


def read_leads(urls: str, column: str | None = None, users_columns: UsersColumns | None = None) -> Iterator[Lead]:
    """One lead for each row of a file, or for each address of a comma-separated list."""
    if path := list_file(urls):
        return _file_leads(path, column, users_columns)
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


def describe_list(path: Path, column: str | None = None, users_columns: UsersColumns | None = None) -> Description:
    """What a crawl would read from the file. Raises what the crawl would."""
    layout, rest = _table(path, column, users_columns)
    leads = (_row_lead(cells, layout) for cells in chain(layout.body, rest))
    first = list(islice(leads, SHOWN_ROWS))
    has_website = Counter(bool(lead.website) for lead in chain(first, leads))
    return Description(_roles(layout), [lead.row or {} for lead in first], has_website.total(), has_website[True])


def _file_leads(path: Path, column: str | None, users_columns: UsersColumns | None) -> Iterator[Lead]:
    layout, rest = _table(path, column, users_columns)
    read = ", ".join(f"“{name}” as {role}" for name, role in _roles(layout).items() if role)
    logger.info("Reading %s: %s (title rows skipped: %d)", path, read, layout.above)
    return (_row_lead(cells, layout) for cells in chain(layout.body, rest))


def _table(path: Path, column: str | None, users_columns: UsersColumns | None) -> tuple[Layout, Iterator[list[str]]]:
    """The layout of the sheet that holds the companies, and its rows after the sampled ones."""
    tables, headers = [], []
    for name, rows in sheets(path) if is_workbook(path) else [("", delimited_rows(path))]:
        rest = _without_comments(rows)
        sample = list(islice(rest, SAMPLE_ROWS))
        if len(sample) == 1 and all(map(is_website, sample[0][:SAMPLE_ROWS])):  # side by side on a single line
            rest = ([cell] for cell in sample[0])
            sample = list(islice(rest, SAMPLE_ROWS))
        if sample:
            layout = layout_of(path, sample, column, users_columns)
            headers += layout.header
            if layout.sources or (not column and not {"name", "company_in"}.isdisjoint(_roles(layout).values())):
                tables.append((name, layout, rest))
            if tables and len(layout.own) < len(layout.header):
                break  # a workbook that we filled, whose other sheets are ours
    if not tables:
        raise FirmyError(_refusal(path, column, headers))
    name, layout, rest = max(tables, key=lambda table: _worth(table[1]))
    if not layout.body:
        raise FirmyError(f"{path} has a header but no rows.")
    if len(tables) > 1:
        logger.warning("Several sheets of %s hold companies. Only “%s” is read.", path, name)
    return layout, rest


def _worth(layout: Layout) -> int:
    """How many sampled rows lead somewhere."""
    named = sum(bool(company.name or company.company_in) for company in map(row_company, _sampled_rows(layout)))
    return max(named, own_sites(layout.body, layout.sources[0]) if layout.sources else 0)


def _refusal(path: Path, column: str | None, headers: list[str]) -> str:
    if not headers:
        return f"{path} is empty."
    if column:
        return f"{path} has no column “{column}”. Name one of these with -a column=: {', '.join(headers)}."
    return (
        f"{path} has no column of websites, e-mail addresses, company names or IČOs. Its columns are: "
        f"{', '.join(headers)}. Give one the header “Firma” or “IČO”, or name the one of websites with -a column=."
    )


def _roles(layout: Layout) -> dict[str, Role | None]:
    roles = column_roles(list(layout.own.values()), _sampled_rows(layout))
    for index in layout.sources[:1]:
        if roles.get(name := layout.own.get(index, layout.header[index])) != "email":
            roles[name] = "website"
    return roles


def _sampled_rows(layout: Layout) -> list[dict[str, str]]:
    return [{name: cells[index].strip() for index, name in layout.own.items()} for cells in layout.body]


def _without_comments(rows: Iterator[Row]) -> Iterator[list[str]]:
    return (cells for _, cells in rows if not _COMMENT.match(cells[0]) or any(map(str.strip, cells[1:])))


def _row_lead(cells: list[str], layout: Layout) -> Lead:
    width = len(layout.header)
    if len(cells) != width:
        cells = [*padded(cells, width)[: width - 1], " ".join(filter(None, cells[width - 1 :]))]
    lead = _lead([cells[index] for index in layout.sources] or [""])
    lead.row = {name: cells[index].strip() for index, name in layout.own.items()} or None
    return lead


def _lead(cells: list[str]) -> Lead:
    problems = []
    for cell in cells:
        website, problem = website_in(cell)
        if website:
            return Lead(website)
        problems.append((not cell.strip(), problem))
    return Lead(None, problem=min(problems, key=lambda found: found[0])[1])
