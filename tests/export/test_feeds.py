import csv
import gzip
import json
from textwrap import dedent
from xml.etree import ElementTree

import pytest
from openpyxl import load_workbook

from tests.support.crawls import run_crawl, run_firmy
from tests.support.workbooks import rows_in

pytestmark = pytest.mark.slow

SITES = "alfa.cz,beta.cz"


@pytest.fixture
def crawl(tmp_path, web):
    for host, name in [("alfa.cz", "Žlutá Alfa"), ("beta.cz", "Beta")]:
        web.add(host, {"/": f"<h1>{name}</h1><footer><p>{name} s.r.o., IČO: 00123455, tel. 601 000 111</footer>"})

    def crawl(feeds, urls=SITES, settings=None, **arguments):
        settings = {"FEEDS": json.dumps(feeds), **(settings or {})}
        return run_crawl(tmp_path, "sites", web=web, urls=urls, output=None, settings=settings, **arguments)

    return crawl


def test_a_customers_spreadsheet_comes_back_filled_in(tmp_path, crawl):
    lines = ["Zákazníci", "", "Název;Web", "Žlutá;WWW.ALFA.CZ", "Nikdo;", "Béta;jan@beta.cz", "Znovu;alfa.cz"]
    (tmp_path / "list.csv").write_text("\n".join(lines), encoding="cp1250")
    result = crawl({"a.xlsx": {}, "a.jsonl": {}}, urls="list.csv", columns="status,company_name,company_in")
    assert result.code == 0, result.log
    assert list(load_workbook(tmp_path / "a.xlsx").active.values) == [
        ("Název", "Web", "status", "company_name", "company_in"),
        ("Žlutá", "WWW.ALFA.CZ", "ok", "Žlutá Alfa s.r.o.", "00123455"),
        ("Nikdo", None, "no_website", None, None),
        ("Béta", "jan@beta.cz", "ok", "Beta s.r.o.", "00123455"),
        ("Znovu", "alfa.cz", "ok", "Žlutá Alfa s.r.o.", "00123455"),
    ]
    assert len((tmp_path / "a.jsonl").read_bytes().splitlines()) == 3
    again = run_firmy(tmp_path, "export", "--columns", "status,company_name,company_in")
    assert again.stdout == (tmp_path / "a.jsonl").read_text(encoding="utf-8")


def test_scrapys_feed_options_work(tmp_path, crawl):
    result = crawl(
        {
            "out/%(name)s-%(batch_id)d.json": {"format": "json", "batch_item_count": 1, "indent": 2},
            (tmp_path / "s mezerou.xml").as_uri(): {"format": "xml"},
            "a.jsonl.gz": {"format": "jsonlines", "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]},
            "a.csv": {"fields": {"company_name": "Název"}, "encoding": "cp1250"},
            "b.csv": {
                "fields": ["id", "status"],
                "item_export_kwargs": {"delimiter": "|", "export_empty_fields": True},
            },
            "none.csv": {"item_classes": ["builtins.dict"], "store_empty": False},
        }
    )
    assert result.code == 0, result.log
    assert [json.loads(path.read_bytes())[0]["id"] for path in sorted(tmp_path.glob("out/*"))] == SITES.split(",")
    assert [item.findtext("id") for item in ElementTree.parse(tmp_path / "s mezerou.xml").getroot()] == SITES.split(",")
    assert len(gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()).splitlines()) == 2
    assert (tmp_path / "a.csv").read_text("cp1250") == "Název\nŽlutá Alfa s.r.o.\nBeta s.r.o.\n"
    assert (tmp_path / "b.csv").read_text() == "id|status\nalfa.cz|ok\nbeta.cz|ok\n"
    assert not (tmp_path / "none.csv").exists()


def test_appending_keeps_each_file_valid(tmp_path, crawl):
    feeds = {"a.csv": {}, "b.csv": {"format": "excel"}, "a.json": {}, "a.jsonl": {}}
    assert [crawl(feeds, urls=urls).code for urls in SITES.split(",")] == [0, 0]
    for name, delimiter in [("a.csv", ","), ("b.csv", ";")]:
        lines = (tmp_path / name).read_text("utf-8-sig").splitlines()
        assert [row["id"] for row in csv.DictReader(lines, delimiter=delimiter)] == SITES.split(",")
    lines = (tmp_path / "a.jsonl").read_bytes().splitlines()
    assert json.loads((tmp_path / "a.json").read_bytes()) == list(map(json.loads, lines))
    assert len(lines) == 2


def test_a_failed_export_leaves_the_file_and_the_records(tmp_path, crawl):
    (tmp_path / "a.csv").write_text("other,columns\n1,2\n")
    result = crawl({"a.csv": {}})
    assert result.code != 0
    assert "it has other columns" in result.log
    assert "Traceback" not in result.log
    assert (tmp_path / "a.csv").read_text() == "other,columns\n1,2\n"
    assert not list(tmp_path.glob(".*.part"))
    assert len(run_firmy(tmp_path, "export").stdout.splitlines()) == 2


@pytest.mark.parametrize(
    ("feeds", "cause"),
    [
        ({"old.xlsx": {}}, "Cannot add to old.xlsx"),
        ({"old.xlsx/a.csv": {}}, "Cannot write"),
        ({"a.csv": {"fields": ["phoness"]}}, "Did you mean phones"),
        ({"a.xls": {}}, "format"),
    ],
)
def test_a_wrong_output_is_refused_before_any_request(tmp_path, web, crawl, feeds, cause):
    (tmp_path / "old.xlsx").write_text("old")
    result = crawl(feeds)
    assert result.code != 0
    assert cause in result.log
    assert not web.requests


def test_companies_that_are_gone_are_listed_though_a_pipeline_drops_the_first_row(tmp_path, web, crawl):
    pipeline = """
        from scrapy.exceptions import DropItem

        class WithoutAlfa:
            def process_item(self, item):
                if item.id == "alfa.cz":
                    raise DropItem("not wanted")
                return item
    """
    (tmp_path / "mine.py").write_text(dedent(pipeline))
    web.add("gama.cz", {"/": "<h1>Gama</h1><footer><p>Gama s.r.o., tel. 601 000 333</footer>"})
    assert crawl({}, urls=f"{SITES},gama.cz", list="customers").code == 0
    result = crawl({"a.xlsx": {}}, settings={"ITEM_PIPELINES": '{"mine.WithoutAlfa": 700}'}, list="customers")
    assert result.code == 0, result.log
    book = load_workbook(tmp_path / "a.xlsx")
    assert [row["id"].value for row in rows_in(book["Companies"])] == ["beta.cz"]
    assert [(row["change"].value, row["id"].value) for row in rows_in(book["Changes"])] == [("gone", "gama.cz")]
