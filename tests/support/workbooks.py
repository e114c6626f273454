"""Writes, reads and edits exported files as a user would."""

import csv
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from openpyxl import load_workbook

from firmy_crawler.export.columns import parse_choice
from firmy_crawler.export.files import parse_targets, write_results
from firmy_crawler.export.results import ExportRow
from firmy_crawler.record import Company, Evidence

ALFA = Company(
    "alfa.cz",
    "https://alfa.cz/",
    company_name="Žlutý kůň, s.r.o.",
    company_in="00123455",
    postcode="602 00",
    addresses=["Krátká 1, 602 00 Brno", "Dlouhá 2, 760 01 Zlín"],
    opening_hours={"Mo": "08:00-12:00,13:00-17:00", "Tu": "08:00-12:00,13:00-17:00", "Sa": "09:00-12:00"},
    phones=["+420601000111"],
    emails=["info@alfa.cz"],
    evidence={"company_in": [Evidence("00123455", "https://alfa.cz/kontakt", "IČ: 123455", "regex", 0.987)]},
)


def written(folder, name, results, columns=None, language="en"):
    results = [result if isinstance(result, ExportRow) else ExportRow(result) for result in results]
    write_results(results, parse_targets([str(folder / name)]), parse_choice(columns), language)
    return folder / name.partition(":")[0]


def csv_rows(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def rows_in(sheet):
    """Each row's cells by their headers."""
    header, *rows = sheet.rows
    return [{title.value: cell for title, cell in zip(header, row, strict=True)} for row in rows]


def records_in(sheet):
    """The last row of each id."""
    return {(row.get("id") or row["ID"]).value: row for row in rows_in(sheet)}


def edit(path, site, column, value, sheet=0):
    edit_cells(path, [(site, column, value)], sheet)


def edit_cells(path, edits, sheet=0):
    """Makes several edits, each a record's id, a header and a value, in one opening of the workbook."""
    book = load_workbook(path)
    records = records_in(book.worksheets[sheet])
    for site, column, value in edits:
        records[site][column].value = value
    book.save(path)


def saved_by_libreoffice(path, form="xlsx", *options):
    """The file as LibreOffice opens it and saves it in this format, in the folder `saved`."""
    command = ["soffice", f"-env:UserInstallation={Path(_libreoffice_profile().name).as_uri()}", "--headless", *options]
    command += ["--convert-to", form, "--outdir", "saved", path.name]
    subprocess.run(command, cwd=path.parent, check=True, capture_output=True, timeout=180)
    return path.parent / "saved" / f"{path.stem}.{form.partition(':')[0]}"


@cache
def _libreoffice_profile():
    """One folder of settings for all the tests, since LibreOffice is slow to fill a new one."""
    return TemporaryDirectory()


def fill_of(cell):
    return cell.fill.fgColor.rgb[2:] if cell.fill.fill_type else None
