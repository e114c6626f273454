import json
import os
from dataclasses import asdict, fields, replace
from io import BytesIO
from typing import get_args

import pandas
import pytest
from openpyxl import load_workbook
from pyarrow import parquet

import firmy_crawler
from firmy_crawler.enrichment.doubts import Kind
from firmy_crawler.errors import FirmyError
from firmy_crawler.export.columns import COLUMNS, FIXED_COLUMNS, parse_choice
from firmy_crawler.export.files import parse_targets, write_records
from firmy_crawler.export.results import FIELDS, FOUND_FIELDS, ExportRow
from firmy_crawler.languages import LANGUAGES, words_in
from firmy_crawler.record import Branch, Company, Evidence, Listing, Status
from firmy_crawler.sources.saved.records import read_companies, read_records
from firmy_crawler.text import compact
from tests.support.workbooks import ALFA, csv_rows, written

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)", "\t=1", " =1", "+420+cmd|' /C calc'!A0", "{=1}", "<r><f>1</f></r>"]


def test_json_has_every_field(tmp_path):
    assert (
        json.loads(written(tmp_path, "a.json", [ALFA, ALFA]).read_bytes())
        == [asdict(ALFA) | {"reason": None, "reason_values": None}] * 2
    )
    assert json.loads(written(tmp_path, "a.jsonl", [ALFA]).read_bytes()) == asdict(ALFA) | {
        "reason": None,
        "reason_values": None,
    }
    assert json.loads(written(tmp_path, "b.json", []).read_bytes()) == []


def test_csv_is_readable_and_its_columns_are_fixed(tmp_path):
    (row,) = csv_rows(written(tmp_path, "a.csv", [ALFA]))
    assert row["opening_hours"] == "Mo-Tu 08:00-12:00,13:00-17:00; Sa 09:00-12:00"
    assert row["addresses"] == "Krátká 1, 602 00 Brno; Dlouhá 2, 760 01 Zlín"
    assert (row["company_in"], row["phones"], row["facebook"]) == ("00123455", "+420601000111", "")
    assert {field.name for field in fields(Company)} - set(row) == {"listings", "register", "answers", "evidence"}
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


@pytest.mark.parametrize("name", ["a.csv", "a.csv:excel", "a.xlsx"])
def test_a_czech_table_reads_back(tmp_path, name):
    company = replace(ALFA, industry="auto", org_type="sole_trader", is_shop=False, status="partial")
    own = {"IČO": "1", "Sídlo": "Aš", "Značka": "jiná"}
    (record,) = read_records(written(tmp_path, name, [ExportRow(company, own)], language="cs"))
    assert all(record[name] == getattr(company, name) for name in [*FOUND_FIELDS, "status"])


def test_a_newer_column_gives_way_to_the_users(tmp_path):
    rows = [
        ExportRow(replace(ALFA, description="Dílna"), {"email": "muj@alfa.cz", "description": "moje", "city": "Aš"})
    ]
    (row,) = csv_rows(path := written(tmp_path, "a.csv", rows))
    assert [row[name] for name in ("email", "found_email", "input_city")] == ["muj@alfa.cz", "info@alfa.cz", "Aš"]
    assert next(read_records(path))["description"] == "Dílna"
    assert list(csv_rows(written(tmp_path, "a.csv", rows, "email,city"))[0]) == ["input_city", "email", "city"]


def test_czech_headers_and_words(tmp_path):
    unsure = {"emails": [Evidence("info@alfa.cz", "https://alfa.cz/", "", "ml", 0.6)]}
    company = replace(ALFA, industry="auto", is_shop=True, evidence=unsure)
    (row,) = csv_rows(written(tmp_path, "a.csv", [ExportRow(company, {"IČO": "27000001"})], language="cs"))
    assert (row["IČO"], row["IČO (nalezeno)"], row["Liší se"], row["Ke kontrole"]) == (
        "27000001",
        "00123455",
        "IČO",
        "E-maily",
    )
    assert (row["Obor"], row["E-shop"], row["Stav"]) == ("auto-moto", "ano", "v pořádku")
    assert row["Otevírací doba"] == "Po-Út 08:00-12:00,13:00-17:00; So 09:00-12:00"
    with pytest.raises(FirmyError, match="cs or en"):
        written(tmp_path, "a.csv", [], language="de")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_column_and_code_has_its_words(language):
    words = words_in(language)
    assert set(words["fields"]) >= {*COLUMNS, *FIELDS}
    assert set(words["values"]["status"]) >= set(get_args(Status))
    assert set(words["values"]["doubt"]) == set(get_args(Kind))
    assert len(set(map(compact, words["fields"].values()))) == len(words["fields"])


def test_plain_csv_keeps_the_places_of_its_columns(tmp_path):
    header = written(tmp_path, "a.csv", []).read_text().strip()
    assert header.startswith(
        "id,url,aliases,crawled_at,status,status_detail,company_name,trade_name,company_in,vat_id,data_box,"
        "bank_accounts,company_address,street,postcode,city,addresses,opening_hours,phones,emails,facebook,instagram,"
        "twitter,linkedin,youtube,industry,org_type,listing_urls,listing_categories,listing_rating,"
        "register_company_in,register_name,register_seat,register_legal_form,register_nace,register_state,"
        "register_flags,"
    )


@pytest.mark.parametrize("name", ["a.csv", "a.csv:excel"])
def test_a_file_with_fewer_columns_can_still_be_added_to(tmp_path, name):
    rows, exporter = [ExportRow(ALFA, {"Adresa": "dva\nřádky"})], parse_targets([str(tmp_path / name)])[0].exporter
    path = written(tmp_path, name, rows, ",".join(FIXED_COLUMNS))
    with path.open("r+b") as old, written(tmp_path, f"new-{name}", rows).open("rb") as new:
        exporter.append(old, new, path)
    first, second = csv_rows(path, **exporter.dialect)
    assert first == second


@pytest.mark.parametrize("name", ["a.csv", "a.csv:excel", "a.xlsx", "a.jsonl", "a.parquet"])
def test_no_control_character_reaches_an_output(tmp_path, name):
    codes = [*range(9), 0x0E, 0x1B, 0x7F, 0x9B, 0x202E, 0x2066]
    companies = [
        Company(f"alfa{code}.cz", trade_name=f"Al{chr(code)}fa", emails=[f"a{chr(code)}@b.cz"]) for code in codes
    ]
    records = read_records(written(tmp_path, name, companies))
    assert {(record["trade_name"], *record["emails"]) for record in records} == {("Alfa", "a@b.cz")}


def test_parquet_has_one_schema_and_loses_nothing(tmp_path):
    hours = {"opening_hours": [Evidence(ALFA.opening_hours, "https://alfa.cz/", "Po-Út", "regex", 0.9, "Otevřeno")]}
    place = Listing("overturemaps.org/1", "https://katalog.test/", rating=4.5, opening_hours={"Mo": "08:00-09:00"})
    full = replace(ALFA, evidence=ALFA.evidence | hours, listings=[place], branches=[Branch("Zlín")], is_shop=True)
    path = written(tmp_path, "a.parquet", [full, Company("beta.cz")])
    assert list(read_companies(path)) == [full, Company("beta.cz")]
    assert parquet.read_schema(path) == parquet.read_schema(written(tmp_path, "empty.parquet", []))
    assert "Overture" in json.loads(written(tmp_path, "a.jsonl", [full]).read_bytes())["listing_credit"][0]
    assert b"Overture" in parquet.read_metadata(path).metadata[b"credit"]


@pytest.mark.slow
def test_extracted_frames_go_to_parquet(tmp_path):
    content = "<footer>Alfa s.r.o., Krátká 1, 602 00 Brno, IČO: 00123455<p>Otevřeno Po-Pá 8:00-16:00</footer>"
    pages = [{"url": "https://alfa.cz/", "content": content}, {"url": "https://beta.cz/", "content": "<p>Vítejte"}]
    frame = firmy_crawler.extract(pandas.DataFrame(pages))
    assert (frame.opening_hours[0]["Mo"], frame.register[0], frame.region[0]) == (
        "08:00-16:00",
        {},
        "Jihomoravský kraj",
    )
    expected = parquet.read_schema(written(tmp_path, "empty.parquet", []))
    for part in (frame, frame[frame.id == "beta.cz"], frame.set_index("id").assign(mine=1.5), frame[:0]):
        part.to_parquet(tmp_path / "a.parquet")
        assert list(pandas.read_parquet(tmp_path / "a.parquet").index) == list(part.index)
        schema = parquet.read_schema(tmp_path / "a.parquet")
        assert all(
            schema.field(name).type == expected.field(name).type for name in ("evidence", "opening_hours", "phones")
        )
    assert pandas.read_parquet(BytesIO(frame.to_parquet())).company_in[0] == "00123455"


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
