import csv
import json
import os
import random
from dataclasses import asdict, fields
from datetime import datetime

import pytest
from openpyxl import load_workbook

from firmy_crawler.errors import FirmyError
from firmy_crawler.export.columns import FOUND_FIELDS, cell_text, parse_choice
from firmy_crawler.export.files import parse_targets, write_records, write_results
from firmy_crawler.export.formats.workbook import exporter, sheets
from firmy_crawler.export.results import ExportRow
from firmy_crawler.extraction.candidates.hours.weekly import DAYS
from firmy_crawler.record import Company, Evidence
from firmy_crawler.sources.saved.records import read_records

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
FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)", "\t=1", " =1", "+420+cmd|' /C calc'!A0", "{=1}", "<r><f>1</f></r>"]


def written(tmp_path, name, results, columns=None):
    results = [result if isinstance(result, ExportRow) else ExportRow(result) for result in results]
    write_results(results, parse_targets([str(tmp_path / name)]), parse_choice(columns))
    return tmp_path / name.partition(":")[0]


def csv_rows(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def test_json_has_every_field(tmp_path):
    assert json.loads(written(tmp_path, "a.json", [ALFA, ALFA]).read_bytes()) == [asdict(ALFA)] * 2
    assert json.loads(written(tmp_path, "a.jsonl", [ALFA]).read_bytes()) == asdict(ALFA)
    assert json.loads(written(tmp_path, "b.json", []).read_bytes()) == []


def test_csv_is_readable_and_its_columns_are_fixed(tmp_path):
    (row,) = csv_rows(written(tmp_path, "a.csv", [ALFA]))
    assert row["opening_hours"] == "Mo-Tu 08:00-12:00,13:00-17:00; Sa 09:00-12:00"
    assert row["addresses"] == "Krátká 1, 602 00 Brno; Dlouhá 2, 760 01 Zlín"
    assert (row["company_in"], row["phones"], row["facebook"]) == ("00123455", "+420601000111", "")
    assert {field.name for field in fields(Company)} - set(row) == {"listings", "register", "evidence"}
    assert written(tmp_path, "empty.csv", []).read_text().split() == [",".join(row)]


def test_csv_for_excel(tmp_path):
    path = written(tmp_path, "a.csv:excel", [ALFA, ALFA])
    assert path.read_bytes().startswith(b'\xef\xbb\xbf"id";')
    assert path.read_bytes().count(b"\xef\xbb\xbf") == 1
    row = csv_rows(path, delimiter=";")[0]
    assert (row["company_in"], row["phones"]) == ("00123455\t", "+420601000111\t")


@pytest.mark.parametrize("name", ["a.csv", "a.csv:excel", "a.xlsx", "a.json", "a.jsonl", "a.parquet"])
def test_every_format_reads_back(tmp_path, name):
    company = Company(**{**asdict(ALFA), "trade_name": "=Kůň", "evidence": {}})
    (record,) = read_records(written(tmp_path, name, [company]))
    assert {name: record[name] for name in FOUND_FIELDS} == {name: getattr(company, name) for name in FOUND_FIELDS}


def test_any_opening_hours_read_back(tmp_path):
    generator = random.Random(1)
    spans = ["08:00-16:00", "08:00-12:00,12:30-17:00", "00:00-24:00", "18:00-02:00", "11:00-24:00"]
    weeks = [dict.fromkeys(DAYS, "00:00-24:00")]
    weeks += [{day: generator.choice(spans) for day in DAYS if generator.random() < 0.7} for _ in range(300)]
    path = written(tmp_path, "a.csv", [Company("alfa.cz", opening_hours=week) for week in weeks])
    assert cell_text(weeks[0]) == "24/7"
    assert [record["opening_hours"] for record in read_records(path)] == weeks


@pytest.mark.parametrize("text", FORMULAS)
def test_no_cell_is_a_formula(tmp_path, text):
    results = [ExportRow(Company("alfa.cz", trade_name=text), {"=Sloupec": text, "Web": "alfa.cz"})]
    for name, delimiter in [("a.csv", ","), ("b.csv:excel", ";")]:
        (row,) = csv_rows(written(tmp_path, name, results), delimiter=delimiter)
        assert row["'=Sloupec"] == (text if text[0] in "{<" else f"'{text}")
        assert row["trade_name"] == row["'=Sloupec"].replace("\t", " ")
    sheet = load_workbook(written(tmp_path, "a.xlsx", results)).active
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    assert sheet["A2"].value.strip() == text.strip()


def test_the_workbook(tmp_path):
    own = {"IČO": "27000001", "Obrat": "1500,5", "Kód": "007", "Od": "2020-03-01", "Linka": "601000111", "city": "Aš"}
    book = load_workbook(written(tmp_path, "a.xlsx", [ExportRow(ALFA, own), ExportRow(ALFA, own, repeated=True)]))
    sheet = book["Companies"]
    cells = {title.value: cell for title, cell in zip(sheet[1], sheet[3], strict=True)}
    assert [cell.value for cell in sheet[3][:6]] == ["27000001", 1500.5, "007", datetime(2020, 3, 1), "601000111", "Aš"]
    assert (cells["input_city"].value, cells["city"].value) == ("Aš", None)
    for name, text in [("company_in", "00123455"), ("postcode", "602 00"), ("phones", "+420601000111")]:
        assert (cells[name].value, cells[name].number_format) == (text, "@")
    assert cells["url"].hyperlink.target == "https://alfa.cz/"
    assert cells["emails"].hyperlink.target == "mailto:info@alfa.cz"
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)
    assert list(book["Sources"].values)[1:] == [
        ("alfa.cz", "company_in", "00123455", "https://alfa.cz/kontakt", "IČ: 123455", "regex", 0.99)
    ]


def test_excels_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(exporter.WorkbookExporter, "most_rows", 3)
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


def test_a_choice_of_columns(tmp_path):
    results = [ExportRow(ALFA, {"Firma": "Kůň", "Web": "alfa.cz"})]
    assert list(csv_rows(written(tmp_path, "a.csv", results, "phones, ID"))[0]) == ["Firma", "Web", "phones", "id"]
    assert json.loads(written(tmp_path, "a.jsonl", results, "phones").read_bytes()) == {"phones": ["+420601000111"]}
    with pytest.raises(FirmyError, match="Did you mean phones"):
        parse_choice("id,phoness")


def test_a_failure_leaves_the_earlier_files_as_they_were(tmp_path):
    def failing():
        yield ALFA
        raise KeyboardInterrupt

    names = ["a.csv", "a.xlsx", "a.json"]
    for name in names:
        (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_records(failing(), parse_targets(str(tmp_path / name) for name in names))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(names, "old")


@pytest.mark.parametrize(("lock", "program"), [("~$a.xlsx", "Excel"), (".~lock.a.xlsx#", "LibreOffice")])
def test_an_open_file_is_refused(tmp_path, lock, program):
    written(tmp_path, "a.xlsx", [ALFA])
    (tmp_path / lock).touch()
    with pytest.raises(FirmyError, match=f"open in {program}"):
        parse_targets([str(tmp_path / "a.xlsx")])


def test_a_wrong_target_is_refused(tmp_path):
    (tmp_path / "a.csv").touch()
    with pytest.raises(FirmyError, match="Cannot tell the format"):
        parse_targets(["a.xls"])
    with pytest.raises(FirmyError, match="is the input"):
        parse_targets([str(tmp_path / "a.csv")], inputs=[tmp_path / "a.csv"])
    with pytest.raises(FirmyError, match="Cannot write"):
        parse_targets([str(tmp_path / "a.csv" / "b.csv")])


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and permissions")
def test_a_replaced_file_keeps_its_link_and_permissions(tmp_path):
    (tmp_path / "real.csv").touch(0o600)
    (tmp_path / "a.csv").symlink_to("real.csv")
    assert written(tmp_path, "a.csv", [ALFA]).is_symlink()
    assert (tmp_path / "real.csv").stat().st_mode & 0o777 == 0o600
    assert len(csv_rows(tmp_path / "real.csv")) == 1
