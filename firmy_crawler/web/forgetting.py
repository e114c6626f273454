"""Removes a company's rows from the app's copies of the user's lists, for `firmy forget`.

The other rows stay, because the app reads a copy again to repeat a run. A scope is all that is to be erased of one
company. A lead is one row of a list as a crawl reads it, with the row's website and cells.
"""

import csv
import io
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unicodedata import normalize

from xlsxwriter import Workbook
from xlsxwriter.exceptions import InvalidWorksheetName

from ..domains import site_id
from ..enrichment.forgetting import lead_key
from ..errors import FirmyError
from ..export.files import staged
from ..export.tables import users_columns
from ..items import Lead
from ..sources.lists.companies import users_cells
from ..sources.lists.delimited import Row, delimited_rows
from ..sources.lists.leads import SHEET_COLUMN, describe_list, read_leads
from ..sources.lists.workbooks import Linked, is_workbook, sheets
from ..store.database import Store
from ..store.erasing import Scope
from ..store.forgetting import page_id
from ..store.runs import list_runs
from .uploads import upload_paths


class ReadOptions(NamedTuple):
    """The columns' roles and the sheet that the user chose for a crawl of a list. Empty texts mean the defaults."""

    read_as: str = ""
    sheet: str = ""


def forget_in_uploads(store: Store, scopes: list[Scope], *, dry_run: bool) -> list[str]:
    """Removes the companies' rows from each copy of a list, and returns a line for each copy that held any.

    A copy that cannot be read, or cannot be changed safely, stays as it is and gets a line too. With `dry_run`, it
    returns the same lines and changes nothing.
    """
    arguments, lines = [run.arguments for run in list_runs(store)], []
    for upload, path in sorted(upload_paths(store).items()):
        crawls = [each for each in arguments if Path(each.get("urls", "")).parent.name == upload]
        options = {ReadOptions(), *(ReadOptions(each.get("read_as", ""), each.get("sheet", "")) for each in crawls)}
        leads = _leads_by_options(path, options)
        theirs = [lead for listed in leads.values() for lead in listed if _is_in_scopes(lead, scopes)]
        copy, advice = f"The app's copy of your list {path.name}", f"To erase it, delete the folder {path.parent}."
        if not leads:
            lines.append(f"{copy} cannot be read, so it is not searched. {advice}")
        if not theirs:
            continue
        others = {how: [lead for lead in listed if not _is_in_scopes(lead, scopes)] for how, listed in leads.items()}
        is_exclusion = any(Path(each.get("exclude", "")).parent.name == upload for each in arguments)
        if not any(others.values()) and not is_exclusion:
            lines.append(f"{copy} holds no other company, and is erased too.")
            if not dry_run:
                shutil.rmtree(path.parent)
        elif content := _content_without(path, theirs, others):
            lines.append(f"{copy} loses the company's rows, and keeps the others.")
            if not dry_run:
                with staged(path) as file:
                    file.write(content)
        else:
            lines.append(f"{copy} names the company, but stays, since crawls could not read it without. {advice}")
    return lines


def _leads_by_options(path: Path, options: Iterable[ReadOptions]) -> dict[ReadOptions, list[Lead]]:
    """Returns the list's leads as read with each of the options. Options with which it cannot be read are left out."""
    leads = {}
    for how in options:
        with suppress(FirmyError):
            leads[how] = list(read_leads(str(path), None, users_columns, how.read_as, how.sheet))
    return leads


def _is_in_scopes(lead: Lead, scopes: list[Scope]) -> bool:
    """Returns whether a row is a forgotten company's: by its site or page, or else by its IČO or name."""
    website, key = lead.website or "", lead_key(lead)
    return any(
        site_id(website) in scope.sites
        or page_id(website) in scope.pages
        # As in the store, a company that is forgotten by one site keeps the rows that name its other sites.
        or (key in scope.keys and (not website or key == scope.company))
        for scope in scopes
    )


def _content_without(path: Path, removed: list[Lead], expected: dict[ReadOptions, list[Lead]]) -> bytes | None:
    """Returns the list's file without the rows of the `removed` leads, and without the sheets that no crawl reads.

    Returns None unless reading the new file gives exactly the `expected` leads.
    """
    unwanted = list(map(_texts_of, removed))

    def remaining(rows: Iterable[Row]) -> list[list[str]]:
        """Returns the cells of each row, except the rows that have all the texts of a removed lead."""
        with_texts = ((cells, {normalize("NFC", cell).strip() for cell in cells}) for _, cells in rows)
        return [cells for cells, texts in with_texts if not any(map(texts.issuperset, unwanted))]

    if is_workbook(path):
        previews = (describe_list(path, users_columns, how.read_as, how.sheet) for how in expected)
        read = {name for preview in previews for name, is_read in preview.sheets.items() if is_read}
        try:
            content = _as_workbook({name: remaining(rows) for name, rows in sheets(path) if name in read})
        except InvalidWorksheetName:  # Other formats allow names that .xlsx does not.
            return None
    else:
        text = io.StringIO()
        csv.writer(text, delimiter=";").writerows([["sep=", ""], *remaining(delimited_rows(path))])
        content = text.getvalue().encode("utf-8-sig")
    with TemporaryDirectory(prefix="firmy-") as folder:
        (trial := Path(folder, path.name)).write_bytes(content)
        return content if _leads_by_options(trial, expected) == expected else None


def _texts_of(lead: Lead) -> set[str]:
    """Returns the texts of the non-empty cells in a lead's row, or its website if the list has no other columns."""
    cells = users_cells(lead.row)
    return {cell for header, cell in cells.items() if cell and header != SHEET_COLUMN} or {lead.website or ""}


def _as_workbook(rows_by_sheet: dict[str, list[list[str]]]) -> bytes:
    """Returns an .xlsx file with these sheets, whose cells are all text and keep their links to sites and e-mails."""
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        for name, rows in rows_by_sheet.items():
            sheet = workbook.add_worksheet(name)
            for number, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    if isinstance(cell, Linked) and cell.target.startswith(("http://", "https://", "mailto:")):
                        sheet.write_url(number, column, cell.target)
                    sheet.write_string(number, column, cell)
    return content.getvalue()
