from dataclasses import replace

import pytest
from openpyxl import load_workbook

from firmy_crawler.analysis.merging import merged_list, write_merged
from firmy_crawler.analysis.news import with_news
from firmy_crawler.errors import FirmyError
from firmy_crawler.export.files import Destination
from firmy_crawler.export.joining import RunExport
from firmy_crawler.export.results import Change
from firmy_crawler.export.tables import ChangeTable
from firmy_crawler.items import Lead
from firmy_crawler.record import Company
from tests.support.firms import ico
from tests.support.stores import row_lead, stored_run
from tests.support.workbooks import csv_rows, fill_of, rows_in, written

ALFA = Company(
    "alfa.cz",
    "https://alfa.cz/",
    crawled_at="2027-01-04T08:00:00Z",
    company_name="Alfa s.r.o.",
    company_in="00123455",
    phones=["+420601000111"],
)


def merged(store, run, **options):
    return merged_list(store, run, RunExport(store, run).results(), **options)


def test_the_users_text_stays_text_and_keeps_its_zeros(store, tmp_path):
    own = {"CRM id": "007", "Smlouva": "12345678901234567890", "Poznámka": "=1+1", "Kód": "1E5", "Telefon": ""}
    table = merged(store, stored_run(store, [ALFA], [row_lead("Alfa s.r.o.", "", "alfa.cz", **own)]))
    for name in ("a.xlsx", "a.csv"):
        write_merged(Destination.parse(str(tmp_path / name)), table)
    expected = own | {"IČO": "00123455", "Telefon": "+420601000111"}
    (cells,) = rows_in(load_workbook(tmp_path / "a.xlsx").active)
    assert {header: cells[header].value for header in expected} == expected
    assert {cells[header].data_type for header in expected} == {"s"}
    assert (expected | {"Poznámka": "'=1+1"}).items() <= csv_rows(tmp_path / "a.csv")[0].items()


def test_a_list_with_nothing_to_import_keeps_its_header(store):
    run = stored_run(store, [ALFA], [row_lead("Alfa s.r.o.", "", "alfa.cz")])
    assert merged_list(store, run, [], "cs").header == ["Firma", "IČO", "Město", "Web", "Údaje ke dni"]


@pytest.mark.parametrize("row", [None, {"input": "alfa.cz"}])
def test_a_run_without_a_table_cannot_be_merged(store, row):
    with pytest.raises(FirmyError, match="no columns to merge into"):
        merged(store, stored_run(store, [ALFA], [Lead("alfa.cz", row=row)]))


def test_a_found_site_that_is_found_no_more_gives_its_last_values_but_not_its_address(store):
    leads = [row_lead("Alfa s.r.o.", Telefon="")]
    stored_run(store, [], leads, found={"Alfa s.r.o.": ALFA})
    (row,) = merged(store, stored_run(store, [], leads)).rows
    assert row == ["Alfa s.r.o.", "00123455", "Brno", "", "+420601000111", "2027-01-04"]


def test_the_workbook_marks_a_changed_cell_and_keeps_a_withheld_column_to_itself(store, tmp_path):
    leads = [row_lead("Alfa s.r.o.", "", "alfa.cz", Obchodník="Jana"), row_lead("Beta s.r.o.", ico(2), "beta.cz")]
    stored_run(store, [ALFA, Company("beta.cz")], leads)
    run = stored_run(store, [replace(ALFA, phones=["+420601000222"]), Company("beta.cz")], leads)

    def workbook(columns=None):
        rows = with_news(store, run, RunExport(store, run).results())
        return load_workbook(written(tmp_path, "a.xlsx", rows, columns, "cs"))

    book = workbook()
    (change,) = rows_in(book["Změny"])
    assert [change[header].value for header in ("Údaj", "Nyní", "Obchodník")] == ["Telefony", "+420601000222", "Jana"]
    assert [fill_of(row["Telefon"]) for row in rows_in(book["Firmy"])] == ["C6E0B4", None]
    assert "Zelená: změna" in book["Firmy"]["A1"].comment.text
    assert "Změny" not in workbook("id,company_in")


def test_a_doubt_is_old_only_if_the_same_row_had_it_with_the_same_value(store):
    beta = replace(ALFA, id="beta.cz", url="https://beta.cz/", company_name=None, company_in=None)
    leads = [Lead(site, row={"Telefon": "777 305 912"}) for site in ("alfa.cz", "beta.cz")]
    stored_run(store, [ALFA, beta], leads)
    run = stored_run(store, [ALFA, replace(beta, phones=["+420601000222"])], leads[::-1])
    rows = with_news(store, run, RunExport(store, run).results())
    assert {row.company.id: row.news.old_doubts for row in rows} == {"alfa.cz": [("phones", "differs")], "beta.cz": []}


def test_a_partly_read_site_keeps_the_values_of_its_unread_pages(store):
    leads = [row_lead("Alfa s.r.o.", "", "alfa.cz", Telefon="", **{"E-mail": ""})]
    stored_run(store, [ALFA], leads)
    partly_read = Company("alfa.cz", ALFA.url, [], "2027-01-11T08:00:00Z", "partial", emails=["info@alfa.cz"])
    (row,) = merged(store, stored_run(store, [partly_read], leads)).rows
    assert row == ["Alfa s.r.o.", "00123455", "Brno", "alfa.cz", "+420601000111", "info@alfa.cz", "2027-01-04"]


def test_a_table_of_changes_speaks_czech_and_tells_the_users_headers_from_ours():
    table = ChangeTable(["Údaj"], "cs")
    change = Change("changed", "alfa.cz", "Alfa", "opening_hours", "Mo-Fr 08:00-16:00", "Sa 09:00-12:00")
    assert table.header[3:] == ["Údaj", "Dříve", "Nyní", "input_Údaj"]
    assert table.row(change, {"Údaj": "můj"})[4:] == ["Po-Pá 08:00-16:00", "So 09:00-12:00", "můj"]
