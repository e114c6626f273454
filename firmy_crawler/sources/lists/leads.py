"""Turns the user's list, a file or addresses on the command line, into leads."""

import logging
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from ...errors import FirmyError
from ...items import Lead
from .delimited import Row, delimited_rows
from .layouts import Layout, layout_of, own_sites, padded
from .websites import is_website, website_in
from .workbooks import is_workbook, sheets

logger = logging.getLogger(__name__)

SAMPLE_ROWS = 500
_COMMENT = re.compile(r"#\s*[^\W\d]|```")
_FILE_NAME = re.compile(r"(?!https?://).*\.(csv|tsv|txt|lst|list|xlsx?|xlsm|ods|jsonl?)|[./~].*", re.IGNORECASE)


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
        if len(sample) == 1 and all(map(is_website, sample[0][:SAMPLE_ROWS])):  # side by side on a single line
            rest = ([cell] for cell in sample[0])
            sample = list(islice(rest, SAMPLE_ROWS))
        if sample:
            layout = layout_of(path, sample, column)
            headers += layout.header
            if layout.sources:
                tables.append((name, layout, rest))
    if not tables:
        missing = f"no column “{column}”" if column else "no column of websites or e-mail addresses"
        advice = f" Name one of these with -a column=: {', '.join(headers)}." if len(headers) > 1 else ""
        raise FirmyError(f"{path} has {missing}.{advice}" if headers else f"{path} is empty.")
    name, layout, rest = max(tables, key=lambda table: own_sites(table[1].body, table[1].sources[0]))
    if not layout.body:
        raise FirmyError(f"{path} has a header but no rows.")
    if len(tables) > 1:
        logger.warning("Several sheets of %s hold websites. Only “%s” is read.", path, name)
    columns = " or else ".join(f"“{layout.header[index]}”" for index in layout.sources)
    logger.info("Reading websites from %s of %s (title rows skipped: %d)", columns, path, layout.above)
    return (_row_lead(cells, layout) for cells in chain(layout.body, rest))


def _without_comments(rows: Iterator[Row]) -> Iterator[list[str]]:
    return (cells for _, cells in rows if not _COMMENT.match(cells[0]) or any(map(str.strip, cells[1:])))


def _row_lead(cells: list[str], layout: Layout) -> Lead:
    width = len(layout.header)
    if len(cells) != width:
        cells = [*padded(cells, width)[: width - 1], " ".join(filter(None, cells[width - 1 :]))]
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
