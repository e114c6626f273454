"""No trouble of our own, and no part of an answer, is passed off as a site's whole truth."""

import signal
import sqlite3
import threading
import time
from contextlib import closing

import pytest
from openpyxl import Workbook

from tests.support.crawls import finish_crawl, run_crawl, run_firmy, start_crawl, wait_until
from tests.support.firms import add_firms, firm, ico
from tests.support.web import Reply, Web

pytestmark = pytest.mark.slow


def statuses(crawl):
    return [record["status"] for record in crawl.records]


def kill_at_first_request(folder, web, **options):
    """The request gets no answer. A worker outlives its killed parent for a moment, and could finish the site."""
    asked = threading.Event()
    web.before_reply = lambda _: (asked.set(), time.sleep(60))
    process = start_crawl(folder, "sites", web=web, **options)
    wait_until(asked.is_set)
    process.kill()
    killed = finish_crawl(folder, process)
    web.before_reply = lambda _: None
    return killed


def test_a_partial_site_is_counted_and_retried_and_never_made_worse(tmp_path, web, store_location):
    options = {"web": web, "urls": ",".join(add_firms(web, 2)), "store": store_location}
    web.add("hoblik-1.example", firm(1) | {"/kontakt": Reply(status=503)})
    first = run_crawl(tmp_path, "sites", **options)
    assert (statuses(first), "To try the partial sites again" in first.log) == (["ok", "partial"], True)
    assert "partial 1" in run_firmy(tmp_path, "status", "--store", store_location).stdout
    web.add("hoblik-1.example", {"/": Reply(status=500)})
    assert run_crawl(tmp_path, "sites", retry="yes", **options).records == first.records
    web.add("hoblik-1.example", firm(1))
    web.requests.clear()
    retried = run_crawl(tmp_path, "sites", retry="yes", **options)
    assert (statuses(retried), retried.records[1]["company_in"]) == (["ok", "ok"], ico(1))
    assert {seen.host for seen in web.requests} == {"hoblik-1.example"}


def test_kills_from_outside_are_not_the_sites_fault(tmp_path, web):
    options = {"urls": add_firms(web, 1)[0]}
    for _ in range(7):
        kill_at_first_request(tmp_path, web, **options)
    assert statuses(run_crawl(tmp_path, "sites", web=web, **options)) == ["ok"]


def test_a_site_that_kills_a_lone_process_is_found_out_and_can_be_retried(tmp_path, web):
    options = {"web": web, "urls": ",".join([*add_firms(web, 2), "crash.example"])}
    web.add("crash.example", firm(2))
    settings = {"DOWNLOADER_MIDDLEWARES": '{"tests.runs.saboteurs.Crash": 1}'}
    crawls = [run_crawl(tmp_path, "sites", settings=settings, **options) for _ in range(4)]
    assert [crawl.code for crawl in crawls] == [-signal.SIGKILL] * 3 + [0]
    assert statuses(crawls[-1]) == ["ok", "ok", "refused"]
    assert statuses(run_crawl(tmp_path, "sites", retry="yes", **options)) == ["ok"] * 3


@pytest.mark.parametrize("store", ["firmy.sqlite", "another.sqlite"])
def test_a_proxy_that_fails_a_whole_short_list_replaces_nothing(tmp_path, web, store):
    urls = ",".join(add_firms(web, 3))
    last_week = run_crawl(tmp_path, "sites", web=web, urls=urls).records
    with Web() as broken:
        failed = run_crawl(tmp_path, "sites", web=broken, urls=urls, store=store)
    assert (failed.code, failed.records) == (1, last_week)
    assert "network seems to be down" in failed.log.splitlines()[-1]
    assert statuses(run_crawl(tmp_path, "sites", web=web, urls=urls, store=store)) == ["ok"] * 3


def test_a_site_that_was_dead_before_may_stay_so(tmp_path, web):
    for _ in range(2):
        crawl = run_crawl(tmp_path, "sites", web=web, urls="nowhere.example")
        assert (crawl.code, statuses(crawl), "No site answered" in crawl.log) == (0, ["unreachable"], True)


def test_the_plain_command_does_not_continue_an_interrupted_retry(tmp_path, web):
    urls = ",".join(add_firms(web, 2))
    web.add("hoblik-1.example", {"/": Reply(status=500)})
    run_crawl(tmp_path, "sites", web=web, urls=urls)
    assert kill_at_first_request(tmp_path, web, urls=urls, retry="yes").code
    assert "-a run=1 continues it" in run_firmy(tmp_path, "status").stdout
    web.add("hoblik-0.example", firm(7))
    crawl = run_crawl(tmp_path, "sites", web=web, urls=urls)
    assert ("Run 2:" in crawl.log, crawl.records[0]["company_in"]) == (True, ico(7))


@pytest.mark.parametrize(
    "options",
    [
        {"output": "list.xlsx"},
        {"output": "./link.xlsx"},
        {"output": "firmy.sqlite:csv"},
        {"save_pages": "list.xlsx"},
        {"output": None, "settings": {"FEEDS": '{"list.xlsx": {"format": "csv"}}'}},
    ],
    ids=str,
)
def test_no_output_may_be_an_input(tmp_path, web, options):
    book = Workbook()
    book.active.append(["hoblik.example"])
    book.save(tmp_path / "list.xlsx")
    (tmp_path / "link.xlsx").symlink_to("list.xlsx")
    before = (tmp_path / "list.xlsx").read_bytes()
    crawl = run_crawl(tmp_path, "sites", web=web, urls="list.xlsx", **options)
    assert (crawl.code, web.requests, (tmp_path / "list.xlsx").read_bytes()) == (1, [], before)
    assert "is the input" in crawl.log.splitlines()[-1]


def test_a_later_crawl_stores_nothing_of_a_forgotten_site(tmp_path, web):
    kept, gone = add_firms(web, 2)
    (tmp_path / "list.csv").write_text(f"poznámka,web\ntajná poznámka,{gone}\njiná,{kept}\n", encoding="utf-8")
    run_crawl(tmp_path, "sites", web=web, urls=kept)
    assert run_firmy(tmp_path, "forget", gone).returncode == 0
    run_crawl(tmp_path, "sites", web=web, urls=f"{kept},https://www.{gone}/tajny-odkaz")
    run_crawl(tmp_path, "sites", web=web, urls="list.csv", output="out.csv", columns="status", own_columns="all")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1:] == [",,no_website", f"jiná,{kept},ok"]
    with closing(sqlite3.connect(tmp_path / "firmy.sqlite")) as store:
        lines = [line for line in store.iterdump() if gone in line or "tajn" in line]
    assert [line.split()[2] for line in lines] == ['"forgotten"']
