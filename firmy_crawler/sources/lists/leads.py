"""Turns the user's list, a file or addresses on the command line, into leads.

A lead is one company to crawl: its website or the reason why it has none, and its row of the list. A column's role is
what it holds, such as the name or the town. The list may be one of the crawler's own exports, and `users_columns` then
picks the user's own columns from its header.
"""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import file_digest
from itertools import chain, islice
from pathlib import Path
from unicodedata import is_normalized, normalize

import orjson

from ...errors import FirmyError
from ...items import Lead
from ...messages import Message, joined
from .companies import ROLES_NOTE, cell_role, roles_by_header, row_company, users_cells
from .delimited import Row, delimited_rows
from .header_rows import padded
from .headers import BARE_LIST, Role, header_key, is_unnamed
from .layouts import Stated, Table, UsersColumns, count_own_sites, parse_stated, table_from
from .websites import has_website, is_email, is_website, website_in
from .workbooks import Linked, is_workbook, refuse_other_kinds, sheets

logger = logging.getLogger(__name__)

SAMPLE_ROWS = 500
SHOWN_ROWS = 5
SHEET_COLUMN = "sheet"  # is added where several sheets are read, and says which one a row is from

_COMMENT = re.compile(r"#\s*[^\W\d]|```")
_FULL_WIDTH_DIGITS = str.maketrans("０１２３４５６７８９", "0123456789")
_FILE_NAME = re.compile(
    r"(?!https?://).*\.(csv|tsv|txt|lst|list|xlsx?|xls[mb]|ods|jsonl?|pdf|docx?)|[./~].*", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Description:
    """A preview of how a list would be read, which the app shows before a crawl."""

    columns: dict[str, Role | None]  # each header, with what it was recognised as
    first_rows: list[dict[str, str]]
    rows: int
    with_website: int
    sheets: dict[str, bool]  # each sheet that is not empty, and whether it is read
    warnings: list[Message]


def read_leads(
    urls: str, column: str | None = None, users_columns: UsersColumns | None = None, read_as: str = "", sheet: str = ""
) -> Iterator[Lead]:
    """Returns a lead for each row of the file `urls`, or for each address if `urls` is a list of addresses.

    `column` names the column of websites, `read_as` gives roles to columns (`D=ico`), and `sheet` names the one sheet
    to read. A bad file raises here, before the first lead.
    """
    if path := list_file(urls):
        stated = parse_stated(read_as)
        if column:
            stated[column] = "website"
        tables, sheet_names = _read_tables(path, stated, users_columns, sheet)
        for table in tables:
            read = ", ".join(f"“{name}” as {role}" for name, role in _role_by_header(table).items() if role)
            where = f"{path}, sheet “{table.sheet}”" if len(sheet_names) > 1 else path
            logger.info("Reading %s: %s (title rows skipped: %d)", where, read, table.above)
            for warning in table.warnings:
                logger.warning("%s", warning)
        if not sheet and (unread := [name for name in sheet_names if all(name != table.sheet for table in tables)]):
            logger.warning("No companies were seen on “%s” in %s. -a sheet= reads one.", "”, “".join(unread), path)
        return _leads(tables)
    leads = [_lead_from([entry]) for entry in re.split(r"[,;\s]+", urls) if entry]
    if _FILE_NAME.fullmatch(urls.strip()) or not any(lead.website for lead in leads):
        raise FirmyError(Message("list.neither_file_nor_domains", urls=urls, folder=Path.cwd()))
    return iter(leads)


def list_file(urls: str) -> Path | None:
    """Returns `urls` as a path if it names a file, and None if it does not."""
    try:
        path = Path(urls).expanduser()
        return path if path.is_file() else None
    except (OSError, RuntimeError):  # too long for a file's name, or no such home folder
        return None


def list_digest(urls: str) -> str:
    """Returns a hash of the list's file, or an empty string for addresses on the command line."""
    if not (path := list_file(urls)):
        return ""
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def describe_list(
    path: Path, users_columns: UsersColumns | None = None, read_as: str = "", sheet: str = ""
) -> Description:
    """Returns a preview of what a crawl would read from the file. The options are those of `read_leads`.

    A file with no recognised column is described too, so that the user can say what its columns hold.
    """
    tables, sheet_names = _read_tables(path, parse_stated(read_as), users_columns, sheet, or_first=True)
    columns: dict[str, Role | None] = {}
    for table in tables:
        columns |= {name: columns.get(name) or role for name, role in _role_by_header(table).items()}
    leads = _leads(tables)
    first = list(islice(leads, SHOWN_ROWS))
    by_website = Counter(bool(lead.website) for lead in chain(first, leads))
    is_read = {name: any(name == table.sheet for table in tables) for name in sheet_names}
    rows, warnings = [users_cells(lead.row) for lead in first], [text for table in tables for text in table.warnings]
    return Description(columns, rows, by_website.total(), by_website[True], is_read, warnings)


def _read_tables(
    path: Path, stated: Stated, users_columns: UsersColumns | None, sheet: str, *, or_first: bool = False
) -> tuple[list[Table], list[str]]:
    """Returns the tables of the sheets that hold companies, and the names of all the sheets that are not empty.

    `stated` has the roles that the user gave to columns, and `sheet`, if given, names the only sheet to read. If no
    sheet has a recognised column, it raises or, with `or_first`, returns the first sheet's table.
    """
    refuse_other_kinds(path)
    tables, names = [], []
    warnings: list[Message] = []  # of formulas with no value, which may be why a table seems empty
    for name, rows in sheets(path, warn=warnings.append) if is_workbook(path) else [("", delimited_rows(path))]:
        rest = _clean_rows(rows)
        sample = list(islice(rest, SAMPLE_ROWS))
        if len(sample) == 1 and all(map(is_website, sample[0][1][:SAMPLE_ROWS])):  # the file is one line of websites
            rest = enumerate([cell] for cell in sample[0][1])
            sample = list(islice(rest, SAMPLE_ROWS))
        names += [name] * bool(sample)
        if sample and (not sheet or header_key(sheet) == header_key(name)):
            tables.append(table := replace(table_from(path, sample, stated, users_columns), sheet=name, rest=rest))
            table.warnings += [text for text in warnings if text.values["sheet"] == name]
            if len(table.own) < len(table.header):
                break  # the workbook is our own export, and its further sheets are not the user's
    if not names:
        raise FirmyError(joined(warnings) or Message("list.empty", path=path))
    if not tables:
        known = names if any(names) else Message("list.no_sheets")
        raise FirmyError(Message("list.no_such_sheet", path=path, sheet=sheet, sheets=known))
    headers = list(dict.fromkeys(name for table in tables for name in table.header))
    for column in stated:
        if all(column in table.missing for table in tables):
            raise FirmyError(Message("list.no_such_column", path=path, column=column, columns=headers))
    usable = [table for table in tables if table.sources or table.roles.keys() & {"name", "company_in"}]
    if not usable and not or_first:
        raise FirmyError(Message("list.no_known_column", path=path, columns=headers))
    best = max(usable or tables[:1], key=lambda table: _count_companies(table) if usable[1:] else 0)
    if not best.body:
        raise FirmyError(joined(warnings) or Message("list.no_rows", path=path))
    chosen = [table for table in usable if table is best or _is_list_of_companies(table, best)]
    return chosen or [best], names


def _is_list_of_companies(table: Table, best: Table) -> bool:
    """Returns whether the table lists companies, and not notes, products or salesmen.

    It does if at least half of its rows are companies, or if it has the header of `best`, the sheet with the most.
    """
    is_alike = table.header == best.header and table.header_cells is not None
    return bool(table.body) and (is_alike or _count_companies(table) * 2 >= len(table.body))


def _count_companies(table: Table) -> int:
    """Counts the companies in the sampled rows, as the larger of the numbers of identified rows and different sites.

    A row is identified by an IČO, or by a name with a place or a legal form. A name alone may be a product's or a
    person's.
    """
    rows = [row_company(lead.row or {}) for lead in _leads([replace(table, rest=())])]
    named = sum(
        bool(row.company_in or (row.name and (row.town or row.address or cell_role(row.name) == "name")))
        for row in rows
    )
    sites = count_own_sites(table.body, table.sources[0]) if table.sources else 0
    if table.sources and "website" not in table.roles and table.own:
        domains = {website_in(cells[table.sources[0]])[0] for cells in table.body} - {None}
        sites = len(domains) if len(domains) > 1 else 0  # e-mail addresses on one domain are the user's colleagues
    return max(named, sites)


def _role_by_header(table: Table) -> dict[str, Role | None]:
    """Returns a mapping from the header of each of the user's columns to its role, or to None if it is only copied."""
    roles: dict[str, Role | None] = dict.fromkeys(table.own.values())
    roles |= {table.header[index]: "website" for index in table.sources[:1] if index not in table.own}
    return roles | {name: role for role, headers in table.roles.items() for name in headers}


def _clean_rows(rows: Iterator[Row]) -> Iterator[Row]:
    """Yields the rows with composed accents and ordinary digits, and skips comments such as `# note`."""
    for number, cells in rows:
        if not is_normalized("NFKC", "".join(cells)):
            cells = [
                cell if isinstance(cell, Linked) else normalize("NFC", cell).translate(_FULL_WIDTH_DIGITS)
                for cell in cells
            ]
        if not _COMMENT.match(cells[0]) or any(map(str.strip, cells[1:])):
            yield number, cells


def _leads(tables: list[Table]) -> Iterator[Lead]:
    """Yields a lead for each row. Every row gets the columns of all the tables, so that they export as one table."""
    blank = dict.fromkeys((name for table in tables for name in table.own.values()), "")
    sheet_column = f"{SHEET_COLUMN} ({len(blank) + 1})" if SHEET_COLUMN in blank else SHEET_COLUMN
    for table in tables:
        width = len(table.header)
        common = blank | ({sheet_column: table.sheet} if len(tables) > 1 else {})
        headers_show_roles = table.roles == roles_by_header(tuple(common)) and not any(map(is_unnamed, common))
        # A single column with no header may mix websites and IČOs, so it gets no fixed role unless it holds names.
        is_mixed = list(table.own.values()) == [BARE_LIST] and "name" not in table.roles
        if not headers_show_roles and not is_mixed:
            common[ROLES_NOTE] = orjson.dumps(table.roles).decode()
        # The reason for a missing website quotes its cell, so notes in a column of e-mails are not tried as websites.
        emails = {index for index in table.sources if table.own.get(index) not in table.roles.get("website", [None])}
        for cells in chain(table.body, (cells for _, cells in table.rest)):
            if len(cells) != width:
                cells = [*padded(cells, width)[: width - 1], " ".join(filter(None, cells[width - 1 :]))]
            if table.header_cells and cells == table.header_cells[:width]:
                continue
            sources = [cells[at] for at in table.sources if at not in emails or _is_web_or_email(cells[at])]
            lead = _lead_from(sources or [""])
            if table.own:
                lead.row = common | {name: cells[index].strip() for index, name in table.own.items()}
            if lead.row and lead.website and not table.is_stated and _needs_proof(lead, sources):
                lead = replace(_lead_from([*filter(has_website, sources), ""]), row=lead.row)
            yield lead


def _is_web_or_email(cell: str) -> bool:
    """Returns whether the cell is a web address or has an e-mail address."""
    return is_email(cell) or is_website(cell)


def _lead_from(cells: list[str]) -> Lead:
    """Returns a lead with the first website that the cells give, or with the reason why they give none."""
    problems = []
    for cell in sorted(cells, key=lambda cell: not cell.strip()):
        website, problem = website_in(cell)
        if website:
            return Lead(website)
        problems.append(problem)
    return Lead(None, problem=problems[0])


def _needs_proof(lead: Lead, sources: list[str]) -> bool:
    """Returns whether the lead's site is only an e-mail's domain, in a row with a name or an IČO to check it against.

    The e-mail address may be that of the company's accountant or landlord, so its domain must be verified first.
    `sources` are the cells that the site was taken from.
    """
    if lead.website in sources or has_website(next(cell for cell in sources if website_in(cell)[0])):
        return False
    company = row_company(lead.row or {})
    return bool(company.name or company.company_in)
