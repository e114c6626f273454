import json
import subprocess
import sys

import pytest

from firmy_crawler import api
from firmy_crawler.errors import FirmyError
from firmy_crawler.extraction import stages
from firmy_crawler.runs import batch
from tests.support.crawls import run_firmy

PAGES = [
    {
        "id": f"firma{number}.cz",
        "url": f"https://firma{number}.cz/",
        "content": f"<h1>Žula</h1><footer><p>Žula {number} s.r.o., IČO: 04817303, tel. 601 000 {number:03}</footer>",
    }
    for number in range(100, 140)
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, PAGES)))
    return tmp_path


@pytest.mark.slow
def test_several_jobs_and_the_api_give_the_same_records_in_order(folder):
    one, two = (run_firmy(folder, "extract", "pages.jsonl", "--jobs", jobs) for jobs in (1, 2))
    records = list(map(json.loads, one.stdout.splitlines()))
    assert [record["phones"] for record in records] == [[f"+420601000{number}"] for number in range(100, 140)]
    assert two.stdout == one.stdout
    assert api.extract(iter(PAGES)) == api.extract(folder / "pages.jsonl") == records
    assert "40 records written" in one.stderr


@pytest.mark.slow
def test_a_method_uses_only_its_stage(folder):
    done = run_firmy(folder, "extract", "pages.jsonl", "--method", "metadata", "--columns", "phones")
    assert set(done.stdout.splitlines()) == {'{"phones":[]}'}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["missing.jsonl"], "no file or folder"), (["pages.jsonl", "--models", "nowhere", "--jobs", "2"], "nowhere")],
)
@pytest.mark.slow
def test_a_failure_names_its_cause_and_leaves_the_output(folder, arguments, cause):
    (folder / "out.csv").write_text("old")
    done = run_firmy(folder, "extract", *arguments, "-o", "out.csv")
    assert (done.returncode, (folder / "out.csv").read_text()) == (1, "old")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_a_site_that_breaks_extraction_costs_only_itself(monkeypatch):
    set_page_types = stages.set_page_types
    monkeypatch.setattr(stages, "set_page_types", lambda read: 1 / 0 if "101" in read[0].url else set_page_types(read))
    assert [record["status"] for record in api.extract(PAGES[:3])] == ["ok", "no_data", "ok"]


def test_a_record_is_the_same_whichever_sites_are_extracted_with_it(monkeypatch):
    together = api.extract(PAGES)
    monkeypatch.setattr(batch, "MAX_GROUP_HTML", 1)
    assert api.extract(PAGES) == together


@pytest.mark.slow
def test_nothing_heavy_is_imported(folder):
    code = (
        "import sys; from firmy_crawler.cli.extracting import extract; from pathlib import Path;"
        "extract(Path('pages.jsonl'), ['out.csv']);"
        "print({'scrapy', 'sklearn', 'sqlalchemy', 'pandas', 'xlsxwriter'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True).strip() == "set()"


@pytest.mark.slow
def test_dataframes_in_and_out():
    pandas = pytest.importorskip("pandas")
    as_bytes = {**PAGES[1], "content": PAGES[1]["content"].encode("cp1250"), "encoding": "windows-1250"}
    records = api.extract(pandas.DataFrame([PAGES[0], as_bytes, {**PAGES[2], "content": None}]).set_index("id"))
    assert list(records["company_name"].fillna("")) == ["Žula 100 s.r.o.", "Žula 101 s.r.o.", ""]
    assert records["company_in"][0] == "04817303"
    truth = pandas.DataFrame({"id": records["id"], "company_in": [4817303, 27000001, None]})
    scores = api.evaluate(records, truth)
    assert scores.loc["company_in", "exact"] == 0.5
    assert scores.attrs["sites"] == 3
    assert api.evaluate(records.to_dict("records"), truth.to_dict("records"))["fields"]["company_in"]["exact"] == 0.5
    assert list(api.extract(pandas.DataFrame(columns=["url", "content"])).columns) == list(records.columns)


@pytest.mark.parametrize(
    ("pages", "options", "cause"),
    [
        (["<html>"], {}, "must hold mappings"),
        ([PAGES[0], {"url": "https://alfa.cz/"}], {}, "page 2: a page needs its HTML"),
        (PAGES, {"method": "magic"}, "magic"),
        (PAGES, {"jobs": 0}, "jobs"),
    ],
)
def test_bad_arguments(pages, options, cause):
    with pytest.raises(FirmyError, match=cause):
        api.extract(pages, **options)
