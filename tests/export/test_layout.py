"""The workbook's first sheet, and what can be read back from it."""

import csv
import random

import pytest
from openpyxl import load_workbook

from firmy_crawler.export.columns import FOR_SCRIPTS
from firmy_crawler.export.results import ExportRow
from firmy_crawler.export.tables import users_columns
from firmy_crawler.record import Company, Listing
from firmy_crawler.sources.lists.leads import read_leads
from firmy_crawler.sources.saved.records import read_labels, read_named_companies
from tests.support.workbooks import ALFA, csv_rows, rows_in, written

ROW = {"Číslo": "7", "Firma": "Kůň", "IČO": "27000001", "Ulice": "Polní 6", "Město": "Aš", "Tel": "", "Obrat": "5"}
EVERY_PART = {"listings", "register", "found_by"}


def shown_headers(sheet):
    groups = [group for group in sheet.column_dimensions.values() if group.hidden and group.outlineLevel == 1]
    return [cell.value for cell in sheet[1] if not any(group.min <= cell.column <= group.max for group in groups)]


def test_the_name_comes_first_and_each_found_value_follows_the_users(tmp_path):
    company = Company("alfa.cz", answers={f"otázka {number}": True for number in range(3)})
    sheet = load_workbook(written(tmp_path, "a.xlsx", [ExportRow(company, ROW, parts=EVERY_PART)])).active
    shown = shown_headers(sheet)
    assert (
        " ".join(shown[:12])
        == "name Číslo Firma company_name IČO company_in Ulice Město company_address Tel phone Obrat"
    )
    assert len(shown) == len(ROW) + 18
    assert {"otázka 2", "status", "differs", "to_check"} <= set(shown)
    assert sheet.freeze_panes == "B2"


def test_chosen_columns_are_neither_moved_nor_folded(tmp_path):
    sheet = load_workbook(written(tmp_path, "a.xlsx", [ExportRow(ALFA, ROW)], "id,cms,company_in,name")).active
    assert shown_headers(sheet) == ["Firma", "IČO", "Ulice", "Město", "id", "cms", "company_in", "name"]


@pytest.mark.parametrize("file", ["a.xlsx", "a.csv"])
def test_every_row_has_a_name_which_is_read_back(tmp_path, file):
    blank, listed, registered = {"Název": "", "IČ": ""}, [Listing("1", "", "Z mapy")], {"name": "Z rejstříku a.s."}
    rows = {
        "Právní s.r.o.": Company("a.cz", company_name="Právní s.r.o.", trade_name="Značka", register=registered),
        "Z rejstříku a.s.": Company("b.cz", trade_name="Značka", register=registered),
        "Značka": Company("c.cz", trade_name="Značka", listings=listed),
        "Z mapy": Company("katalog.test/1", listings=listed),
        "Můj řádek": ExportRow(Company("row/5"), blank | {"Název": "Můj řádek"}),
        "IČO 27000001": ExportRow(Company("row/6"), blank | {"IČ": "27000001"}),
        "d.cz": Company("d.cz"),
    }
    path = written(
        tmp_path, file, [row if isinstance(row, ExportRow) else ExportRow(row, blank) for row in rows.values()]
    )
    if file == "a.csv":
        assert [row["name"] for row in csv_rows(path)] == list(rows)
    else:
        assert [row["name"].value for row in rows_in(load_workbook(path).active)] == list(rows)
    assert [name or company.id for company, name in read_named_companies(path)] == list(rows)


def test_plain_csv_gains_columns_only_at_its_end():
    assert FOR_SCRIPTS[43:45] == ["region", "found_by"]
    assert FOR_SCRIPTS.index("differs") == 52


@pytest.mark.parametrize("seed", range(24))
def test_the_users_columns_and_ours_are_told_apart_whatever_their_headers(tmp_path, seed):
    """By the header alone, since the sheet may be saved as CSV, and also if the user has deleted a column of ours."""
    chance = random.Random(seed)
    cells = dict.fromkeys(["name", "Název", "Obchodní firma", "company_name", "Firma"], "Jiná a.s.")
    cells |= dict.fromkeys(["phone", "mobile", "Telefon", "Mobil"], "604270318")
    cells |= {"IČO": "27000001", "email": "", "E-mail": "", "Sídlo": "", "Město": "Aš", "city": "Aš", "ID": "Z7"}
    cells = dict(chance.sample([*cells.items()], 6)) | {"Web": "alfa.cz"}
    path = written(tmp_path, "a.xlsx", [ExportRow(ALFA, cells)], language=chance.choice(["en", "cs"]))
    assert [lead.row for lead in read_leads(str(path), None, users_columns)] == [cells]
    (label,) = read_labels(path)
    assert (label["id"], label["company_name"], label["company_in"]) == ("alfa.cz", ALFA.company_name, "00123455")
    header = list(next(load_workbook(path).active.values))
    for place in set(range(len(cells) * 2)) - users_columns(header).keys():
        if header[place].lower() not in ("id", "id (nalezeno)"):
            assert set(users_columns(header[:place] + header[place + 1 :]).values()) >= cells.keys()


@pytest.mark.parametrize(
    ("own", "ours"),
    [
        ("name,mobile,phone", "id,company_name,company_in,found_phone,to_check,status,url,crawled_at"),
        ("Název,Mobil,Telefon", "ID,Obchodní firma,IČO,Telefon (nalezeno),Ke kontrole,Stav,Úvodní stránka,Staženo"),
    ],
)
def test_a_table_of_an_earlier_release_keeps_the_users_names(tmp_path, own, ours):
    header = [*own.split(","), *ours.split(","), "Name"]
    assert list(users_columns(header).values()) == [*own.split(","), "Name"]
    with (path := tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header[:-1], ["Můj řádek", "", "", "row/1", "", "", "", "", "no_website", "", ""]])
    assert [name for _, name in read_named_companies(path)] == ["Můj řádek"]
