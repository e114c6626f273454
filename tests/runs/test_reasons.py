"""A message's code survives the crawl's process and the store."""

import csv
import sqlite3
from contextlib import closing

import pytest

from firmy_crawler import extract
from firmy_crawler.runs.launch import read_ending
from firmy_crawler.sources.saved.records import read_companies
from tests.support.crawls import OUTPUT, run_crawl, run_firmy
from tests.support.firms import firm
from tests.support.web import Reply, Web

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reasons")
    rows = ["Firma;Web", "Alfa;hoblik.example", "Beta;zavreno.example", "Gama;", "Delta;nemáme"]
    (folder / "list.csv").write_text("\n".join(rows), encoding="utf-8")
    with Web() as web:
        web.add("hoblik.example", firm())
        web.add("zavreno.example", {"/": Reply(status=403)})
        return folder, run_crawl(folder, "sites", web=web, urls="list.csv").records


def czech_causes(folder, *options):
    assert run_firmy(folder, "export", "-o", "cs.csv", "--language", "cs", *options).returncode == 0
    with (folder / "cs.csv").open(encoding="utf-8-sig") as file:
        return [row["Důvod stavu"] for row in csv.DictReader(file)]


def test_json_has_the_text_the_code_and_the_values(crawled):
    folder, records = crawled
    assert [record["reason"] for record in records] == [None, "site.http", "general.several", "general.several"]
    assert (records[1]["status_detail"], records[1]["reason_values"]) == ("HTTP 403", {"status": 403})
    assert [company.reason for company in read_companies(folder / OUTPUT)] == [each["reason"] for each in records]


def test_a_partial_site_keeps_its_code_when_its_pages_are_given_from_python():
    page = {"url": "https://hoblik.example/", "content": "<p>Tel. 603 418 275</p>", "partial": "HTTP 403"}
    (record,) = extract([page | {"reason": "site.http", "reason_values": {"status": 403}}])
    assert (record["status"], record["reason"], record["reason_values"]) == ("partial", "site.http", {"status": 403})


def test_a_czech_table_words_the_causes_but_shows_an_old_text_as_it_is(crawled):
    folder, _ = crawled
    assert czech_causes(folder, "--where", "reason=site.http") == ["server odpověděl chybou 403"]
    with closing(sqlite3.connect(folder / "firmy.sqlite")) as store, store:
        store.execute("UPDATE records SET data = json_remove(data, '$.reason', '$.reason_values')")
    causes = [cause.partition(";")[0] for cause in czech_causes(folder)]
    assert causes == ["", "HTTP 403", "web není uveden", "v „nemáme“ není webová adresa"]


def test_a_refusal_before_the_run_exists_reaches_the_caller_with_its_code(tmp_path):
    (tmp_path / "list.csv").write_bytes(b"%PDF-1.7\n\x98")
    run_crawl(tmp_path, "sites", urls="list.csv", settings={"FIRMY_ENDING_FILE": "ending.json"})
    message = read_ending(tmp_path / "ending.json").message
    assert (message.code, message.values["kind"].code) == ("list.wrong_kind", "kind.pdf")
