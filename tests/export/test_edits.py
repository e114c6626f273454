import re
import shutil
from dataclasses import replace
from datetime import datetime
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

from firmy_crawler.errors import FirmyError
from firmy_crawler.export.correcting.edits import take_edits
from firmy_crawler.export.correcting.records import correct, decide_in_app, list_corrections, undo
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead
from firmy_crawler.record import Branch, Company, Evidence
from firmy_crawler.store.runs import get_run
from tests.support.stores import joined_records, row_lead, stored_run
from tests.support.workbooks import ALFA, edit, edit_cells, records_in, saved_by_libreoffice, written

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


@pytest.mark.slow
def test_edited_cells_are_taken_once(store, table):
    path = table("a.xlsx")
    edits = [
        ("alfa.cz", "company_in", 27100014),
        ("alfa.cz", "status", "no_data"),
        ("beta.cz", "phone", None),
        ("beta.cz", "city", "Zlín"),
        ("beta.cz", "postcode", 76001),
        ("alfa.cz", "emails", None),
    ]
    edit_cells(path, edits)
    assert taken(store, path) == {
        ("alfa.cz", "company_in"): "27100014",
        ("alfa.cz", "emails"): [],
        ("beta.cz", "phones"): [SECOND],
        ("beta.cz", "company_address"): "Polní 6, 760 01 Zlín",
    }
    again = take_edits(store, None, path)
    assert (again.corrected, again.notes) == ([], ["Edits in status were not taken, as these cannot be corrected."])


@pytest.mark.slow
def test_the_sheet_to_check_takes_marks_and_values(store, table):
    path = table("a.xlsx", language="cs")
    edit(path, "beta.cz", "Je správně (x)", "x", sheet=1)
    assert [one.value for one in take_edits(store, None, path).confirmed] == [["info@beta.cz"]]
    assert load_workbook(table("b.xlsx"))["To check"].max_row == 1
    edit(path, "beta.cz", "Hodnota", "obchod@beta.cz", sheet=1)
    assert taken(store, path) == {("beta.cz", "emails"): ["obchod@beta.cz"]}


@pytest.mark.parametrize("text", ["Kůň " * 9000, "🐎" * 20_000], ids=["letters", "emoji"])
def test_a_text_too_long_for_its_cell_is_marked_as_cut_and_is_no_edit(store, tmp_path, text):
    run = stored_run(store, [replace(ALFA, description=text)], [Lead("alfa.cz", row={"Poznámka": text})])
    path = written(tmp_path, "a.xlsx", RunExport(store, run).results())
    cells = records_in(load_workbook(path).active)["alfa.cz"]
    assert [cells[header].value[-4:] for header in ("description", "Poznámka")] == [" […]", " […]"]
    assert take_edits(store, None, path) == ([], [], [], [])
    edit(path, "alfa.cz", "description", "Nový" + cells["description"].value[4:])
    result = take_edits(store, None, path)
    assert result.corrected == [] and "was cut to fit its cell" in result.notes[0]


def test_one_wrong_cell_takes_nothing_and_is_named(store, table):
    path = table("a.xlsx")
    edit_cells(path, [("alfa.cz", "email", "nova@alfa.cz"), ("beta.cz", "phones", "123")])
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
@pytest.mark.slow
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


def value(store, field, site="beta.cz"):
    return next(getattr(one, field) for one in joined_records(store, get_run(store)) if one.id == site)


def retype(path, old, new):
    """Edits the last cell that reads `old`."""
    if path.suffix == ".csv":
        return path.write_text(new.join(path.read_text().rsplit(old, 1)))
    book = load_workbook(path)
    next(cell for cell in book.active[book.active.max_row][::-1] if cell.value == old).value = new
    return book.save(path)


@pytest.fixture(params=["a.xlsx", "a.csv"])
def emails(request, table):
    """A table that ends with the best address of beta.cz."""
    return table(request.param, columns="id,crawled_at,emails,email")


def test_a_mended_typo_leaves_one_address(store, emails):
    for old, new in [("info@beta.cz", "obchdo@beta.cz"), ("obchdo@beta.cz", "obchod@beta.cz")]:
        retype(emails, old, new)
        assert taken(store, emails) == {("beta.cz", "emails"): [new]}
    assert value(store, "emails") == ["obchod@beta.cz"]


def test_a_cell_that_is_put_back_withdraws_its_correction(store, emails):
    retype(emails, "info@beta.cz", "obchod@beta.cz")
    taken(store, emails)
    retype(emails, "obchod@beta.cz", "info@beta.cz")
    assert [one.field for one in take_edits(store, None, emails).withdrawn] == ["emails"]
    assert (value(store, "emails"), list_corrections(store)) == (["info@beta.cz"], [])


def test_an_older_file_neither_overrules_a_newer_decision_nor_brings_back_an_undone_one(store, emails):
    retype(emails, "info@beta.cz", "sesit@beta.cz")
    taken(store, emails)
    decide_in_app(store, get_run(store), "beta.cz", "emails", "sesit@beta.cz", "aplikace@beta.cz")
    assert "your decision in the app for “aplikace@beta.cz” is newer" in take_edits(store, None, emails).notes[0]
    assert value(store, "emails") == ["aplikace@beta.cz"]
    undo(store, None, "beta.cz")
    assert "undone since" in take_edits(store, None, emails).notes[0]
    assert value(store, "emails") == ["info@beta.cz"]


def test_an_edit_that_did_not_know_of_a_decision_is_taken_only_when_repeated(store, emails):
    retype(emails, "info@beta.cz", "sesit@beta.cz")
    correct(store, None, "beta.cz", {"emails": "prikaz@beta.cz"})
    assert "was not taken: your decision by a command" in take_edits(store, None, emails).notes[0]
    assert taken(store, emails) == {}
    retype(emails, "sesit@beta.cz", "znovu@beta.cz")
    assert taken(store, emails) == {("beta.cz", "emails"): ["znovu@beta.cz"]}


@pytest.mark.slow
def test_other_copies_of_a_workbook_take_nothing_back(store, table, tmp_path):
    original = table("a.xlsx")
    with ZipFile(original) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(original, "w") as archive:  # a workbook records the time of saving only to the second
        for name, part in parts.items():
            archive.writestr(name, re.sub(rb"(<dcterms:modified[^>]*>)\d{4}", rb"\g<1>2020", part))
    mine, theirs = (shutil.copy(original, tmp_path / name) for name in ("mine.xlsx", "theirs.xlsx"))
    edit(mine, "beta.cz", "trade_name", "Moje")
    edit(theirs, "alfa.cz", "trade_name", "Jejich")
    taken(store, mine)
    assert "is from an older copy than mine.xlsx" in take_edits(store, None, original).notes[0]
    assert "another copy, mine.xlsx" in take_edits(store, None, theirs).notes[0]
    assert [one.value for one in list_corrections(store)] == ["Moje", "Jejich"]


@pytest.mark.slow
def test_a_mark_that_is_removed_withdraws_the_confirmation(store, table):
    path = table("a.xlsx", language="cs")
    for mark, count in [("x", 1), (None, 0)]:
        edit(path, "beta.cz", "Je správně (x)", mark, sheet=1)
        take_edits(store, None, path)
        assert len(list_corrections(store)) == count


def test_a_workbook_of_rows_with_no_site_knows_its_run(store, tmp_path):
    rows = [row_lead("Alfa s.r.o."), row_lead("Beta a.s.")]
    path = written(tmp_path, "a.xlsx", RunExport(store, stored_run(store, [], rows)).results())
    edit(path, "row/1", "phone", NEW)
    stored_run(store, [], rows[::-1])
    taken(store, path)
    assert (value(store, "phones", "row/1"), value(store, "phones", "row/2")) == ([], [NEW])


@pytest.mark.parametrize("text", ["#N/A", "#NÁZEV?", "#DIV/0!", "Err:502", datetime(2015, 10, 28)])
@pytest.mark.slow
def test_an_error_or_a_date_in_a_cell_is_no_correction(store, table, text):
    path = table("a.xlsx")
    damaged = [("beta.cz", column, text) for column in ("company_name", "street", "phone")]
    edit_cells(path, [*damaged, ("alfa.cz", "trade_name", "#1 Kůň")])
    result = take_edits(store, None, path)
    assert ([one.value for one in result.corrected], len(result.notes)) == (["#1 Kůň"], 3)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((",Polní 6,", f",{text},") for text in ("28.10.15", "10/28/2015", "28-Oct-15", "1.V", "říj.15", "42305")),
        *((f",{FIRST},", f",{text},") for text in ("4.20604E+11", "420604000000")),
        ("Žlutý kůň", "?lutý k??"),
    ],
)
def test_what_a_spreadsheet_may_have_done_to_a_csv_is_no_correction(store, table, old, new):
    path = table("a.csv")
    path.write_text(path.read_text().replace(old, new))
    result = take_edits(store, None, path)
    assert (result.corrected, bool(result.notes)) == ([], True)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.slow
def test_a_street_that_libreoffice_turns_into_a_date_is_no_correction(store, tmp_path):
    seat = SEAT | {"company_address": "28. října 15, 602 00 Brno", "street": "28. října 15"}
    run = stored_run(store, [replace(COMPANIES[0], **seat), COMPANIES[1]])
    path = written(tmp_path, "a.csv", RunExport(store, run).results())
    czech = "--infilter=CSV:44,34,76,1,,1029,false,true"
    result = take_edits(store, None, saved_by_libreoffice(path, "csv:Text - txt - csv (StarCalc):44,34,76", czech))
    assert result.corrected == []
    assert any("street" in note and "date" in note for note in result.notes)


@pytest.mark.slow
def test_a_formula_with_no_saved_value_is_no_correction(store, table):
    path = table("a.xlsx")
    edit(path, "alfa.cz", "phones", "=VLOOKUP(A2,B:C,2,0)")
    edit(path, "beta.cz", "is right (x)", '=IF(1,"x","")', sheet=1)
    edit(path, "alfa.cz", "emails", None)
    result = take_edits(store, None, path)
    assert [(one.field, one.value) for one in result.corrected] == [("emails", [])]
    assert not result.confirmed
    assert "phones: “#FORMULA!”" in result.notes[0]
