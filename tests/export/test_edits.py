from dataclasses import replace

import pytest
from openpyxl import load_workbook

from firmy_crawler.errors import FirmyError
from firmy_crawler.export.correcting.edits import take_edits
from firmy_crawler.export.correcting.records import correct
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead
from firmy_crawler.record import Branch, Company, Evidence
from firmy_crawler.store.corrections import list_corrections
from tests.support.stores import stored_run
from tests.support.workbooks import ALFA, edit, written

FIRST, SECOND, NEW = "+420604270318", "+420603418275", "+420777305912"
SEAT = {"company_address": "Polní 6, 602 00 Brno", "street": "Polní 6", "postcode": "602 00", "city": "Brno"}
WEEK = {"crawled_at": "2024-03-11T08:00:00+00:00"}
COMPANIES = [
    replace(ALFA, trade_name="=Kůň", postcode=None, is_shop=False, industry="auto", **WEEK),
    Company(
        "beta.cz",
        phones=[FIRST, SECOND],
        emails=["info@beta.cz"],
        branches=[Branch("Sklad", phones=[SECOND])],
        evidence={"emails": [Evidence("info@beta.cz", "https://beta.cz/", "", "regex", 0.5)]},
        **SEAT,
        **WEEK,
    ),
]


@pytest.fixture
def store_location(tmp_path):
    return str(tmp_path / "firmy.sqlite")


@pytest.fixture
def table(store, tmp_path):
    run = stored_run(store, COMPANIES, [Lead(site, row={"Web": site}) for site in ("alfa.cz", "beta.cz", "beta.cz")])
    return lambda name, **options: written(tmp_path, name, RunExport(store, run).results(), **options)


def taken(store, path):
    return {(one.record_id, one.field): one.value for one in take_edits(store, None, path).corrected}


def next_week(store):
    stored_run(store, [Company(one.id, phones=[NEW], crawled_at="2024-03-18T08:00:00+00:00") for one in COMPANIES])


@pytest.mark.parametrize("language", ["en", "cs"])
@pytest.mark.parametrize("name", ["a.xlsx", "a.csv", "a.csv:excel"])
def test_an_untouched_table_corrects_nothing_whatever_happened_since(store, table, name, language):
    path = table(name, language=language)
    next_week(store)
    correct(store, None, "beta.cz", {"emails": "obchod@beta.cz", "phones": NEW})
    assert taken(store, path) == {}


def test_edited_cells_are_taken_once(store, table):
    path = table("a.xlsx")
    for site, column, value in [
        ("alfa.cz", "company_in", 27100014),
        ("alfa.cz", "status", "no_data"),
        ("beta.cz", "phone", None),
        ("beta.cz", "city", "Zlín"),
        ("beta.cz", "postcode", 76001),
        ("alfa.cz", "emails", None),
    ]:
        edit(path, site, column, value)
    assert taken(store, path) == {
        ("alfa.cz", "company_in"): "27100014",
        ("alfa.cz", "emails"): [],
        ("beta.cz", "phones"): [SECOND],
        ("beta.cz", "company_address"): "Polní 6, 760 01 Zlín",
    }
    again = take_edits(store, None, path)
    assert (again.corrected, again.notes) == ([], ["Edits in status were not taken, as these cannot be corrected."])


def test_the_sheet_to_check_takes_marks_and_values(store, table):
    path = table("a.xlsx", language="cs")
    edit(path, "beta.cz", "Je správně (x)", "x", sheet=1)
    assert [one.value for one in take_edits(store, None, path).confirmed] == [["info@beta.cz"]]
    assert load_workbook(table("b.xlsx"))["To check"].max_row == 1
    edit(path, "beta.cz", "Hodnota", "obchod@beta.cz", sheet=1)
    assert taken(store, path) == {("beta.cz", "emails"): ["obchod@beta.cz"]}


def test_one_wrong_cell_takes_nothing_and_is_named(store, table):
    path = table("a.xlsx")
    edit(path, "alfa.cz", "email", "nova@alfa.cz")
    edit(path, "beta.cz", "phones", "123")
    with pytest.raises(FirmyError, match="Companies, row 4, phones: “123” is not a Czech phone"):
        taken(store, path)
    assert list_corrections(store) == []


def test_two_rows_of_a_site_may_not_disagree(store, table):
    path = table("a.csv", columns="id,crawled_at,emails")
    path.write_text(path.read_text().replace("info@beta", "a@beta", 1).replace("info@beta", "b@beta"))
    with pytest.raises(FirmyError, match=r"another row of beta\.cz"):
        taken(store, path)


def test_what_a_pipeline_changed_is_no_edit(store, table, tmp_path):
    assert taken(store, written(tmp_path, "a.xlsx", [replace(COMPANIES[0], company_name="JINÁ")])) == {}


def test_a_csv_is_compared_with_the_run_that_it_shows(store, table):
    path = table("a.csv")
    next_week(store)
    # A spreadsheet drops the zeros and the plus of what it takes for numbers.
    text = path.read_text().replace("00123455", "123455").replace(",+420601", ",420601")
    path.write_text(text.replace("Žlutý", "Bílý"))
    assert taken(store, path) == {("alfa.cz", "company_name"): "Bílý kůň, s.r.o."}


def test_a_typed_table(store, table, tmp_path):
    path = tmp_path / "typed.csv"
    path.write_text("Opravy\n\nID;E-maily;Telefony\nwww.beta.cz;a@beta.cz;\n", encoding="utf-8")
    assert taken(store, path) == {("beta.cz", "emails"): ["a@beta.cz"]}
    next_week(store)
    with pytest.raises(FirmyError, match="Name it with --run"):
        taken(store, path)
    path.write_text("Firma;Web\nAlfa;alfa.cz\n")
    with pytest.raises(FirmyError, match="no table with the column `id`"):
        taken(store, path)


@pytest.mark.parametrize("language", ["en", "cs"])
def test_columns_may_be_moved_and_added(store, table, language):
    book = load_workbook(path := table("a.xlsx", language=language))
    rows = [list(row)[::-1] for row in book.active.values]
    rows[2][rows[0].index("phone" if language == "en" else "Telefon")] = NEW
    rows[1].append(SECOND)
    rows[0].append("PHONE")
    book.remove(book.active)
    moved = book.create_sheet("Moje")
    for row in rows:
        moved.append([f" {cell}" if str(cell).startswith("=") else cell for cell in row])
    book.save(path)
    assert taken(store, path) == {("beta.cz", "phones"): [NEW, SECOND]}
