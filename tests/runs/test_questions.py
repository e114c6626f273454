"""The user's own questions, from a real crawl or saved pages to every output."""

import csv
import json
import os
import tomllib

import pandas as pd
import pytest
from openpyxl import load_workbook

import firmy_crawler
from firmy_crawler.api import crawl as crawl_from_python
from firmy_crawler.sources.saved.records import read_companies
from tests.support.crawls import QUICK, environment, read_output, run_crawl, run_firmy
from tests.support.firms import ico
from tests.support.web import Reply, Web, redirect

pytestmark = pytest.mark.slow

QUESTIONS = """
["Zásilkovna"]
words = ["Zásilkovna"]
pages = ["doprava"]

[since]
pattern = 'od roku (\\d{4})'
"""
SHIPPING_PAGES = {
    "ano.example": {"/doprava": "<p>Posíláme Zásilkovnou i PPL.</p>"},
    "ne.example": {"/doprava": redirect("/info/12"), "/info/12": "<p>Posíláme jen Českou poštou.</p>"},
    "popira.example": {"/doprava": "<p>Zásilkovnou bohužel neposíláme.</p>"},
    "porucha.example": {"/doprava": Reply(status=500)},
}
EXPECTED = {"ano.example": True, "ne.example": False, "popira.example": False, "porucha.example": None}
EXPECTED["pryc.example"] = None
OPTIONS = {"urls": ",".join(EXPECTED), "ask": "q.toml,carriers"}


class Early:
    """A user's pipeline, which answers for one site before it is stored."""

    def process_item(self, item):
        if item.id == "ne.example":
            item.company.answers["early"] = True
        return item


class Late:
    """A user's pipeline, which answers for one record when it is written."""

    def process_item(self, item):
        if item.id == "popira.example":
            item.answers["late"] = "text"
        return item


def shops(web, folder):
    (folder / "q.toml").write_text(QUESTIONS, encoding="utf-8")
    for number, (host, pages) in enumerate(SHIPPING_PAGES.items()):
        home = f"""<nav><a href="/doprava">Doprava a platba</a></nav><p>{"Čaje prodáváme od roku 1998. " * 6}</p>
        <footer>Čaj {number} s.r.o., IČO: {ico(number)}, tel. 601 000 11{number}</footer>"""
        web.add(host, {"/": home} | pages)
    return web


def answers(records, name="Zásilkovna"):
    return {record["id"]: record["answers"][name] for record in records}


def table(folder, *arguments):
    done = run_firmy(folder, "export", "-o", "out.csv", *arguments)
    assert done.returncode == 0, done.stderr
    return csv_rows(folder / "out.csv")


def csv_rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    with Web() as web:
        crawl = run_crawl(folder, "sites", web=shops(web, folder), jobs=2, save_pages="pages.jsonl", **OPTIONS)
    assert crawl.code == 0, crawl.log
    return folder, crawl


def test_a_crawl_in_several_processes_fetches_the_named_page(crawled):
    _, crawl = crawled
    assert answers(crawl.records) == EXPECTED
    record = crawl.by_id["ano.example"]
    assert record["answers"] == {"Zásilkovna": True, "since": "1998", "carriers": "Zásilkovna; PPL"}
    (evidence,) = record["evidence"]["answers.Zásilkovna"]
    assert evidence["page"].endswith("/doprava") and evidence["sentence"] == "Posíláme Zásilkovnou i PPL."
    assert crawl.by_id["porucha.example"]["status"] == "ok"
    assert "Answers to Zásilkovna: no 2, unknown 2, yes 1" in crawl.log


def test_answers_are_columns_in_every_format(crawled):
    folder, _ = crawled
    rows = table(folder, "-o", "a.parquet", "-o", "a.xlsx")
    assert [row["Zásilkovna"] for row in rows] == ["true", "false", "false", "", ""]
    assert list(rows[0])[-3:] == ["Zásilkovna", "since", "carriers"] and "answers.Zásilkovna" in rows[2]["to_check"]
    assert list(pd.read_parquet(folder / "a.parquet")["Zásilkovna"].fillna("")) == [row["Zásilkovna"] for row in rows]
    assert {one.id: one.answers["Zásilkovna"] for one in read_companies(folder / "a.parquet")} == EXPECTED

    chosen = table(folder, "--columns", "id,zasilkovna,to_check", "--language", "cs", "-o", "cs.xlsx")
    assert (chosen[0]["Zásilkovna"], len(chosen[0])) == ("ano", 3)
    cells = [{cell for row in sheet.values for cell in row} for sheet in load_workbook(folder / "cs.xlsx")]
    assert "Zásilkovnou bohužel neposíláme." in cells[1] and any("Posíláme Zásilkovnou i PPL." in one for one in cells)
    table(folder, "--columns", "id,since", "-o", "a.jsonl")
    assert read_output(folder / "a.jsonl")[0] == {"id": "ano.example", "since": "1998"}


@pytest.mark.parametrize(
    ("arguments", "sites"),
    [
        (["--has", "zasilkovna"], "ano"),
        (["--where", "Zásilkovna=ne"], "ne popira"),
        (["--where", "Zásilkovna=unknown", "--has", "since"], "porucha"),
        (["--where", "carriers=ppl"], "ano"),
    ],
)
def test_filters(crawled, arguments, sites):
    assert [row["id"] for row in table(crawled[0], *arguments)] == [f"{site}.example" for site in sites.split()]


def test_saved_pages_from_the_command_line_and_from_python(crawled):
    folder, _ = crawled
    done = run_firmy(folder, "extract", "pages.jsonl", "--ask", "q.toml", "-j", "2")
    saved = answers(map(json.loads, done.stdout.splitlines()))
    assert (saved["ano.example"], saved["porucha.example"]) == (True, None)
    pages = pd.DataFrame(read_output(folder / "pages.jsonl"))
    frame = firmy_crawler.extract(pages, ask=["carriers", {"tea": {"words": ["čaj"]}}]).set_index("id")
    assert frame["tea"].all() and frame.loc["ano.example", "carriers"] == "Zásilkovna; PPL"
    frame.to_parquet(folder / "frame.parquet")


def test_a_continued_run_keeps_its_questions_and_a_stored_one_takes_more(tmp_path, web):
    options = OPTIONS | {"web": shops(web, tmp_path), "save_pages": "pages.jsonl"}
    limit = {"CLOSESPIDER_ITEMCOUNT": 1, "FIRMY_SITES_IN_PROGRESS": 1}
    assert run_crawl(tmp_path, "sites", settings=limit, **options).code == 130
    assert "other questions" in run_crawl(tmp_path, "sites", web=web, run=1, ask="hiring").log
    assert answers(run_crawl(tmp_path, "sites", web=web, run=1).records) == EXPECTED
    run_firmy(tmp_path, "extract", "--run", "1", "--ask", "hiring", "-o", "again.jsonl")
    again = read_output(tmp_path / "again.jsonl")
    assert answers(again)["ano.example"] is True and answers(again, "hiring")["ano.example"] is False


def test_shards_join_one_run_whether_the_questions_come_from_a_file_or_from_python(tmp_path, web, monkeypatch):
    assert run_crawl(tmp_path, "sites", web=shops(web, tmp_path), shard="1/2", **OPTIONS).code == 0
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", environment(web))
    ask = [tomllib.loads(QUESTIONS), "carriers"]
    assert crawl_from_python(urls=OPTIONS["urls"], shard="2/2", ask=ask, settings=QUICK) == 1
    assert answers(firmy_crawler.load(1)) == EXPECTED


def test_the_limit_on_pages_and_a_users_pipeline(tmp_path, web):
    pipelines = {"tests.runs.test_questions.Early": 590, "tests.runs.test_questions.Late": 700}
    settings = {"FIRMY_QUESTION_PAGES": 0, "ITEM_PIPELINES": json.dumps(pipelines)}
    crawl = run_crawl(tmp_path, "sites", web=shops(web, tmp_path), settings=settings, output="a.csv", **OPTIONS)
    assert crawl.code == 0, crawl.log
    rows = csv_rows(tmp_path / "a.csv")
    assert not any(seen.path == "/doprava" for seen in web.requests) and {row["Zásilkovna"] for row in rows} == {""}
    assert [(row["early"], row["late"]) for row in rows[:3]] == [("", ""), ("true", ""), ("", "text")]
    assert [row["early"] for row in table(tmp_path)[:2]] == ["", "true"]
