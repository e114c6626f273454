import shutil

import pytest
from openpyxl import load_workbook

from firmy_crawler.export.files import parse_targets, write_records
from firmy_crawler.record import Company
from tests.support.workbooks import saved_by_libreoffice

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")]

# Semicolons, double quotes, UTF-8, Czech numbers, and quoted cells not taken for text: how Excel opens a CSV.
AS_CZECH_EXCEL = "--infilter=CSV:59,34,76,1,,1029,false,true"


@pytest.mark.parametrize(("target", "options"), [("a.xlsx", []), ("a.csv:excel", [AS_CZECH_EXCEL])])
def test_accents_zeros_and_phones_survive(tmp_path, target, options):
    values = {"company_name": "Žluťoučký kůň s.r.o.", "company_in": "00123455", "postcode": "110 00"}
    company = Company("alfa.cz", trade_name="=1+1", phones=["+420601000111"], **values)
    write_records([company], parse_targets([str(tmp_path / target)]))
    header, row = load_workbook(saved_by_libreoffice(tmp_path / target.partition(":")[0], "xlsx", *options)).active.rows
    assert {cell.data_type for cell in row if cell.value} == {"s"}
    shown = {title.value: cell.value.strip() for title, cell in zip(header, row, strict=True) if cell.value}
    assert shown.items() >= {**values, "phones": "+420601000111"}.items()
