import json

import pytest

import firmy_crawler
from firmy_crawler.errors import FirmyError
from firmy_crawler.export.results import ExportRow
from firmy_crawler.sources.saved.records import read_companies, read_labels
from tests.support.workbooks import ALFA, written


def labels(tmp_path, **label):
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "alfa.cz", **label}))
    return list(read_labels(tmp_path / "a.jsonl"))


def test_the_names_of_the_thesis_are_mapped(tmp_path):
    (tmp_path / "a.csv").write_text(
        "id;company_identifier;phone_numbers;other_addresses;facebook_url;opening_hours\n"
        """alfa.cz;123455;['+420 601 000 111'];[];;{"Monday": "08:00-16:00"}\n"""
    )
    assert list(read_labels(tmp_path / "a.csv")) == [
        {
            "id": "alfa.cz",
            "company_in": "00123455",
            "phones": ["+420601000111"],
            "addresses": [],
            "facebook": None,
            "opening_hours": {"Mo": "08:00-16:00"},
        }
    ]


def test_an_unknown_field_is_refused(tmp_path):
    with pytest.raises(FirmyError, match=r"line 1: labels have no field “compnyname”. Did you mean company_name"):
        labels(tmp_path, compny_name="Alfa")
    with pytest.raises(FirmyError, match="Did you mean phones"):
        firmy_crawler.evaluate([{"id": "alfa.cz"}], [{"id": "alfa.cz", "phone": "+420601000111"}])


def test_an_absent_field_is_not_an_empty_one(tmp_path):
    assert labels(tmp_path, emails=None, note="checked") == [{"id": "alfa.cz", "emails": []}]
    assert [company.status for company in read_companies(tmp_path / "a.jsonl")] == ["unknown"]


def test_a_filled_workbook_may_serve_as_labels(tmp_path):
    (label,) = read_labels(written(tmp_path, "a.xlsx", [ExportRow(ALFA, {"Obrat": "1", "Web": "alfa.cz"})]))
    assert label["phones"] == ALFA.phones


def test_a_code_fence_around_a_table_is_no_label(tmp_path):
    (tmp_path / "a.csv").write_text("```csv\nid,company_in\nalfa.cz,123455\n```\n")
    assert list(read_labels(tmp_path / "a.csv")) == [{"id": "alfa.cz", "company_in": "00123455"}]
