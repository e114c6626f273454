from dataclasses import replace

from openpyxl import load_workbook

from firmy_crawler.record import Company
from tests.support.workbooks import ALFA, written

FIRMS = [
    replace(ALFA, region="Zlínský kraj", register={"main_nace": "31000", "staff": "100-199"}),
    Company(
        "beta.example", status="no_website", region="Zlínský kraj", register={"main_nace": "31000", "staff": "20-24"}
    ),
    Company("gama.example", status="no_website"),
    Company("delta.example", status="unreachable", region="Kraj Vysočina"),
]


def test_the_summary_counts_rows_by_region_trade_size_and_what_was_found(tmp_path):
    _, *lines = load_workbook(written(tmp_path, "a.xlsx", FIRMS, language="cs"))["Souhrn"].values

    def counted(group):
        return [(value, rows) for name, value, rows, _ in lines if name == group]

    assert lines[0] == ("Všechny řádky", None, 4, 1)
    assert counted("Stav") == [("bez webu", 2), ("v pořádku", 1), ("nedostupný", 1)]
    assert counted("Kraj") == [("Zlínský kraj", 2), ("Kraj Vysočina", 1), ("neuvedeno", 1)]
    assert counted("Hlavní činnost v registru") == [("31000 Výroba nábytku", 2), ("neuvedeno", 2)]
    assert counted("Počet zaměstnanců") == [("20-24", 1), ("100-199", 1), ("neuvedeno", 2)]
    assert counted("Obor podle webu") == []
    assert ("Nalezeno", "IČO", 1, 0.25) in lines


def test_a_workbook_of_chosen_columns_has_no_summary(tmp_path):
    assert "Summary" in load_workbook(written(tmp_path, "a.xlsx", FIRMS)).sheetnames
    assert "Summary" not in load_workbook(written(tmp_path, "b.xlsx", FIRMS, "id,phone")).sheetnames
