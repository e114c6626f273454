from dataclasses import replace
from datetime import datetime

import pytest
from openpyxl import load_workbook

from firmy_crawler.errors import FirmyError
from firmy_crawler.export import sheets, workbook
from firmy_crawler.export.results import ExportRow
from firmy_crawler.export.tables import users_columns
from firmy_crawler.record import Branch, Company, Evidence, Listing
from firmy_crawler.sources.lists.leads import read_leads
from tests.support.workbooks import ALFA, fill_of, rows_in, written


def test_the_workbook(tmp_path):
    own = {"IČO": "27000001", "Obrat": "1500,5", "Kód": "007", "Od": "2020-03-01", "Linka": "601000111", "city": "Aš"}
    book = load_workbook(written(tmp_path, "a.xlsx", [ExportRow(ALFA, own), ExportRow(ALFA, own, repeated=True)]))
    sheet = book["Companies"]
    cells = {title.value: cell for title, cell in zip(sheet[1], sheet[3], strict=True)}
    assert [cells[header].value for header in list(own)[:5]] == [
        "27000001",
        1500.5,
        "007",
        datetime(2020, 3, 1),
        "601000111",
    ]
    assert (cells["input_city"].value, cells["city"].value) == ("Aš", None)
    for name, text in [("company_in", "00123455"), ("postcode", "602 00"), ("phones", "+420601000111")]:
        assert (cells[name].value, cells[name].number_format) == (text, "@")
    assert cells["url"].hyperlink.target == "https://alfa.cz/"
    assert cells["emails"].hyperlink.target == "mailto:info@alfa.cz"
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)
    assert list(book["Sources"].values)[1:] == [
        ("alfa.cz", "company_in", "00123455", "https://alfa.cz/kontakt", "IČ: 123455", "regex", 0.99)
    ]


def test_each_source_is_text_with_its_own_link(tmp_path):
    pages = ["https://alfa.cz/o-nas#tým", "https://alfa.cz/", "https://alfa.cz/o-nas#tým"]
    company = Company("alfa.cz", evidence={"phones": [Evidence("+420", page, "=1+1", "regex", 1.0) for page in pages]})
    rows = rows_in(load_workbook(written(tmp_path, "a.xlsx", [company]))["Sources"])
    assert [row["page"].value for row in rows] == pages
    links = [(row["page"].hyperlink.target, row["page"].hyperlink.location) for row in rows]
    assert links == [("https://alfa.cz/o-nas", "tým"), ("https://alfa.cz/", None), ("https://alfa.cz/o-nas", "tým")]
    from_sites = [cell for row in rows for cell in row.values() if cell.value in ("+420", "=1+1")]
    assert [(cell.data_type, cell.number_format) for cell in from_sites] == [("s", "@")] * 6


def test_excels_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook.WorkbookExporter, "most_rows", 3)
    monkeypatch.setattr(sheets, "MOST_ROWS", 3)
    monkeypatch.setattr(sheets, "MOST_LINKS", 1)
    wordy = Company("alfa.cz", "https://alfa.cz/", evidence={"company_in": ALFA.evidence["company_in"] * 2})
    path = written(tmp_path, "a.xlsx", [wordy] * 3)
    book = load_workbook(path)
    assert [book[name].max_row for name in ("Companies", "Sources", "Sources 2")] == [4, 4, 4]
    url = next(cell for cell in book.active[4] if cell.value == "https://alfa.cz/")
    assert url.hyperlink is None
    with pytest.raises(FirmyError, match="at most 3 rows"):
        written(tmp_path, "a.xlsx", [wordy] * 4)
    assert load_workbook(path).active.max_row == 4


def test_columns_that_the_run_cannot_have_stay_out(tmp_path):
    header = next(load_workbook(written(tmp_path, "a.xlsx", [ALFA])).active.values)
    assert not [name for name in header if name.startswith(("register", "listing", "found_by", "differs"))]
    rows = [ExportRow(ALFA, {"Tel": ""}, parts={"register"})]
    assert {"differs", "register_vat_id"} <= set(next(load_workbook(written(tmp_path, "a.xlsx", rows)).active.values))


def test_a_lean_workbook_lacks_only_the_sources(tmp_path):
    whole, lean = (load_workbook(written(tmp_path, name, [ALFA])) for name in ("a.xlsx", "b.xlsx:lean"))
    assert lean.sheetnames == [name for name in whole.sheetnames if name != "Sources"]
    assert list(lean.active.values) == list(whole.active.values)


def test_doubts_are_coloured_and_listed_with_the_most_useful_first(tmp_path):
    def unsure(value, confidence):
        return Evidence(value, "https://beta.cz/", value, "regex", confidence, f"Volejte {value}")

    phones = [unsure("+420601000111", 0.95), unsure("+420601000222", 0.6)]
    beta = Company("beta.cz", trade_name="Beta", phones=[entry.value for entry in phones])
    beta.evidence = {"trade_name": [unsure("Beta", 0.5)], "phones": phones}
    stale = ExportRow(ALFA, {"Tel": "604 270 318"})
    book = load_workbook(
        written(tmp_path, "a.xlsx", [ExportRow(beta, {"Tel": ""}), stale, replace(stale, repeated=True)])
    )
    coloured = [{name: fill for name, cell in row.items() if (fill := fill_of(cell))} for row in rows_in(book.active)]
    assert coloured[:2] == [
        {"phones": "FFF2CC"},
        dict.fromkeys(["Tel", "phone", "phones"], "F8CBAD"),
    ]
    assert [(row["id"].value, row["field"].value, row["sentence"].value) for row in rows_in(book["To check"])] == [
        ("alfa.cz", "phones", None),
        ("beta.cz", "phones", "Volejte +420601000222"),
    ]


def test_a_value_that_may_be_missing_is_offered(tmp_path):
    note = Evidence("company_name", "https://beta.cz/o-mne", "Radim Holenda", "ml", 0.6, "Jmenuji se Radim Holenda")
    book = load_workbook(written(tmp_path, "a.xlsx", [Company("beta.cz", evidence={"to_check": [note]})]))
    (row,) = list(book["To check"].values)[1:]
    assert {"company_name", "A value may be missing", note.text, note.sentence, note.page} <= set(row)
    assert len(list(book["Sources"].values)) == 1


def test_branches_and_the_credit_have_their_sheets(tmp_path):
    branch = Branch("Sklad", "Dlouhá 2, 760 01 Zlín", ["+420601000111"], [], {"Sa": "09:00-12:00"})
    company = replace(ALFA, branches=[branch], listings=[Listing("overturemaps.org/1", "https://katalog.test/")])
    book = load_workbook(written(tmp_path, "a.xlsx", [company, ExportRow(company, repeated=True)]))
    assert list(book["Branches"].values)[1:] == [
        ("alfa.cz", ALFA.company_name, "Sklad", "Dlouhá 2, 760 01 Zlín", "+420601000111", None, "Sa 09:00-12:00")
    ]
    assert "Overture Maps" in book["Credit"]["A2"].value


def test_czech_amounts_and_dates_are_numbers_and_dates(tmp_path):
    typed = {
        "1 250 000,50 Kč": 1250000.5,
        "1\xa0500": 1500,
        "12,50": 12.5,
        "-3,5": -3.5,
        "1.500.000": 1500000,
        "1.500,25": 1500.25,
        "2 500,-": 2500,
        "250 000 000": 250000000,
        "15 %": 0.15,
        "0,125": 0.125,
        "1. 3. 2020": datetime(2020, 3, 1),
        "01.03.2020 8:30": datetime(2020, 3, 1, 8, 30),
    }
    kept = [
        "1.500",
        "1,500",
        "604 270 318",
        "602 00",
        "007",
        "31.2.2020",
        "1/2/2020",
        "8594001234560000",
        "10.100.200.100",
    ]
    cells = {f"Sloupec {number}": text for number, text in enumerate([*typed, *kept])} | {"PSČ": "60200"}
    row = load_workbook(written(tmp_path, "a.xlsx", [ExportRow(ALFA, cells)])).active[2][1:]
    assert [cell.value for cell in row[: len(cells)]] == [*typed.values(), *kept, "60200"]
    assert row[0].number_format == '#,##0.00 "Kč"'


@pytest.mark.parametrize("language", ["en", "cs"])
@pytest.mark.parametrize("name", ["a.xlsx", "a.csv", "a.csv:excel"])
def test_a_filled_table_given_back_has_only_the_users_columns(tmp_path, name, language):
    cells = {"id": "7", "Web": "alfa.cz", "phone": "604270318", "IČO": "27000001", "Kraj": "můj"}
    path = written(tmp_path, name, [ExportRow(ALFA, cells)], language=language)
    assert [(lead.website, lead.row) for lead in read_leads(str(path), None, users_columns)] == [("alfa.cz", cells)]


def test_columns_that_only_look_like_ours_or_were_added_are_the_users():
    crm = ["id", "url", "status", "company_name", "city", "phone", "email", "description"]
    assert list(users_columns(crm).values()) == crm
    assert users_columns(["phone", "id", "status", "Volat", "crawled_at", "phones", "Pozn."]) == {
        0: "phone",
        3: "Volat",
        6: "Pozn.",
    }


def test_a_partial_record_is_marked(tmp_path):
    rows = rows_in(load_workbook(written(tmp_path, "a.xlsx", [ALFA, replace(ALFA, status="partial")])).active)
    assert [fill_of(row["status"]) for row in rows] == [None, "FFF2CC"]
