"""Whatever stops a crawl, the same command finishes it, with nothing lost and nothing doubled."""

import os
import random
import resource
import signal
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from firmy_crawler.messages import for_app
from firmy_crawler.sources.downloads import file_version
from firmy_crawler.store.database import Store
from firmy_crawler.store.runs import ask_to_stop, get_run, run_key, start_run
from tests.sources.register.res import saved, subject
from tests.support.crawls import (
    OUTPUT,
    finish_crawl,
    read_output,
    run_crawl,
    run_firmy,
    start_crawl,
    wait_until,
)
from tests.support.firms import add_firms, firm, ico, timeless
from tests.support.web import Reply, Web

pytestmark = pytest.mark.slow

SITES = 30
IN_PROGRESS = 4
SETTINGS = {"FIRMY_SITES_IN_PROGRESS": IN_PROGRESS}


@pytest.fixture
def options(web):
    return {"web": web, "urls": ",".join(add_firms(web, SITES)), "settings": SETTINGS, "save_pages": "pages.jsonl"}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    with Web() as web:
        crawl = run_crawl(folder, "sites", web=web, urls=",".join(add_firms(web, SITES)), save_pages="pages.jsonl")
    assert [record["company_in"] for record in crawl.records] == [ico(number) for number in range(SITES)]
    return timeless(crawl.records), (folder / "pages.jsonl").read_bytes()


def stop_at_request(folder, web, count, how, options):
    process = start_crawl(folder, "sites", **options)
    wait_until(lambda: len(web.requests) >= count or process.poll() is not None)
    process.send_signal(how)
    return finish_crawl(folder, process)


def assert_whole(folder, crawl, undisturbed):
    assert crawl.code == 0, crawl.log
    assert (timeless(crawl.records), (folder / "pages.jsonl").read_bytes()) == undisturbed


def fetched_again(web):
    return sum(count - 1 for count in Counter(seen.host for seen in web.requests if seen.path == "/").values())


@pytest.mark.parametrize("seed", [1, 2])
def test_killed_at_seeded_moments(tmp_path, web, options, undisturbed, seed):
    moments = sorted(random.Random(seed).sample(range(1, 3 * SITES - 20), 3))
    for moment in moments:
        assert stop_at_request(tmp_path, web, moment, signal.SIGKILL, options).code == -signal.SIGKILL
        assert not (tmp_path / OUTPUT).exists()
    assert "stopped" in run_firmy(tmp_path, "status").stdout
    assert_whole(tmp_path, run_crawl(tmp_path, "sites", **options), undisturbed)
    assert fetched_again(web) <= len(moments) * IN_PROGRESS


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_stopped_in_good_order(tmp_path, web, options, undisturbed, how):
    (tmp_path / OUTPUT).write_text('{"id": "earlier"}\n')
    stopped = stop_at_request(tmp_path, web, SITES, how, options)
    assert (stopped.code, stopped.records) == (130, [{"id": "earlier"}])
    assert "same command continues" in stopped.log
    assert "Traceback" not in stopped.log
    assert_whole(tmp_path, run_crawl(tmp_path, "sites", **options), undisturbed)
    assert fetched_again(web) <= IN_PROGRESS


@pytest.mark.parametrize("how", ["signal", "store"])
def test_a_stop_does_not_wait_for_a_site_that_hangs(tmp_path, web, how):
    urls, go_on = add_firms(web, 1)[0], threading.Event()
    web.before_reply = lambda _: go_on.wait(120)
    process = start_crawl(tmp_path, "sites", web=web, urls=urls, settings={"DOWNLOAD_TIMEOUT": 90})
    wait_until(lambda: web.requests)
    if how == "signal":
        process.terminate()
    else:
        with closing(Store(str(tmp_path / "firmy.sqlite"))) as store:
            ask_to_stop(store, 1)
    process.wait(timeout=30)
    go_on.set()
    stopped = finish_crawl(tmp_path, process)
    assert (stopped.code, "Traceback" in stopped.log, "ERROR" in stopped.log) == (130, False, False), stopped.log
    assert run_crawl(tmp_path, "sites", web=web, urls=urls).records[0]["company_in"] == ico(0)


def test_one_of_scrapys_own_limits_stops_it_in_good_order(tmp_path, options, undisturbed):
    limited = options | {"settings": SETTINGS | {"CLOSESPIDER_PAGECOUNT": 20}}
    assert run_crawl(tmp_path, "sites", **limited).code == 130
    assert_whole(tmp_path, run_crawl(tmp_path, "sites", **options), undisturbed)


def test_killed_while_writing_the_output(tmp_path, web, options, undisturbed):
    os.mkfifo(tmp_path / OUTPUT)  # which holds the export up, since nobody reads it
    process = start_crawl(tmp_path, "sites", **options)
    wait_until((tmp_path / "pages.jsonl").exists)
    process.kill()
    process.wait()
    (tmp_path / OUTPUT).unlink()
    assert_whole(tmp_path, run_crawl(tmp_path, "sites", **options), undisturbed)
    assert fetched_again(web) == 0


def test_killed_while_reading_the_list(tmp_path, web):
    web.add("hoblik.example", firm())
    (tmp_path / "list.txt").write_text("hoblik.example\n" * 5_000)

    def leads():
        with closing(sqlite3.connect(tmp_path / "firmy.sqlite")) as store:
            return store.execute("SELECT count(*) FROM leads").fetchone()[0]

    settings = {"EXTENSIONS": '{"tests.runs.saboteurs.CrashInDiscovery": 0}'}
    assert run_crawl(tmp_path, "sites", web=web, urls="list.txt", settings=settings).code == -signal.SIGKILL
    assert 0 < leads() < 5_000
    assert [record["id"] for record in run_crawl(tmp_path, "sites", web=web, urls="list.txt").records] == [
        "hoblik.example"
    ]
    assert leads() == 5_000


def test_workers_die_with_their_parent_and_the_run_continues_with_another_number(tmp_path, web, options, undisturbed):
    stop_at_request(tmp_path, web, SITES, signal.SIGKILL, options | {"jobs": 2})
    wait_until(lambda: "running" not in run_firmy(tmp_path, "status").stdout)
    assert len(web.requests) < 3 * SITES
    assert_whole(tmp_path, run_crawl(tmp_path, "sites", jobs=3, **options), undisturbed)


def test_a_site_that_keeps_crashing_a_worker_is_given_up_on(tmp_path, web):
    hosts = add_firms(web, 8)
    settings = {"DOWNLOADER_MIDDLEWARES": '{"tests.runs.saboteurs.Crash": 1}'}
    crawl = run_crawl(tmp_path, "sites", web=web, urls=",".join([*hosts, "crash.example"]), jobs=2, settings=settings)
    assert crawl.code == 0, crawl.log
    assert [record["status"] for record in crawl.records] == ["ok"] * 8 + ["refused"]
    assert "crashes" in crawl.by_id["crash.example"]["status_detail"]


def test_an_error_in_a_pipeline_costs_one_site_and_a_slow_pipeline_none(tmp_path, web):
    settings = {
        "ITEM_PIPELINES_BASE": '{"tests.runs.saboteurs.FailOnFirstFirm": 1, "tests.runs.saboteurs.Dawdle": 900}'
    }
    crawl = run_crawl(tmp_path, "sites", web=web, urls=",".join(add_firms(web, 2)), settings=settings)
    assert (crawl.code, [record["status"] for record in crawl.records]) == (0, ["refused", "ok"])


def stored_run(folder):
    with closing(Store(str(folder / "firmy.sqlite"))) as store:
        return get_run(store)


def test_a_short_outage_pauses_the_run(tmp_path, web, options, undisturbed):
    process = start_crawl(tmp_path, "sites", **options)
    wait_until(lambda: len(web.requests) > SITES)
    web.down = True
    wait_until(lambda: stored_run(tmp_path).notice)
    assert for_app(stored_run(tmp_path).notice)["text"]["cs"].startswith("Čekáme na připojení k internetu: ")
    web.down = False
    assert_whole(tmp_path, finish_crawl(tmp_path, process), undisturbed)
    assert "seems to be down" in (tmp_path / "crawl.log").read_text()
    assert stored_run(tmp_path).notice is None


def test_a_long_outage_fails_the_run_and_stores_no_site_as_dead(tmp_path, web, options, undisturbed):
    web.before_reply = lambda _: setattr(web, "down", len(web.requests) > SITES)
    impatient = options | {"settings": SETTINGS | {"FIRMY_OUTAGE_SECONDS": 0.1}}
    for _ in ("goes down", "is down from the start"):
        failed = run_crawl(tmp_path, "sites", **impatient)
        assert (failed.code, failed.records) == (1, [])
        assert "network seems to be down" in failed.log
    assert "failed: no site answers" in run_firmy(tmp_path, "status").stdout
    assert stored_run(tmp_path).error.code == "run.network_down"
    web.down, web.before_reply = False, lambda _: None
    assert_whole(tmp_path, run_crawl(tmp_path, "sites", **options), undisturbed)


def test_timeouts_while_the_process_stood_still_do_not_count(tmp_path, web):
    def freeze_the_crawler(_):
        web.add("hoblik.example", firm())
        process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        process.send_signal(signal.SIGCONT)
        time.sleep(1)

    web.add("hoblik.example", {"/": freeze_the_crawler})
    settings = {"DOWNLOAD_TIMEOUT": 1.5, "EXTENSIONS": '{"tests.runs.saboteurs.ShortStalls": 0}'}
    process = start_crawl(tmp_path, "sites", web=web, urls="hoblik.example", settings=settings)
    assert finish_crawl(tmp_path, process).records[0]["company_in"] == ico(0)


def test_a_dead_proxy_fails_the_run_and_keeps_its_password(tmp_path):
    with Web() as gone:
        gone.url = gone.url.replace("//", "//jana:tajne-heslo@")
    crawl = run_crawl(tmp_path, "sites", web=gone, urls="hoblik.example")
    assert (crawl.code, crawl.records) == (1, [])
    assert "proxy cannot be reached" in crawl.log
    assert "tajne-heslo" not in crawl.log


def test_a_lone_dead_site_is_no_outage(tmp_path, web):
    crawl = run_crawl(tmp_path, "sites", web=web, urls="nowhere.example")
    assert (crawl.code, crawl.records[0]["status"]) == (0, "unreachable")


def test_a_full_disk_is_a_clear_error_and_loses_nothing(tmp_path, web, options, undisturbed):
    process = start_crawl(tmp_path, "sites", **options)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (750_000, 750_000))
    failed = finish_crawl(tmp_path, process)
    assert failed.code == 1
    assert "firmy.sqlite cannot be used" in failed.log
    assert "Traceback" not in failed.log
    assert run_firmy(tmp_path, "export", "-o", "part.jsonl").returncode == 0
    assert any(record["status"] == "ok" for record in read_output(tmp_path / "part.jsonl"))
    assert_whole(tmp_path, run_crawl(tmp_path, "sites", **options), undisturbed)


def test_failed_sites_are_retried_alone(tmp_path, web):
    urls = ",".join(add_firms(web, 3))
    web.add("hoblik-1.example", {"/": Reply(status=500)})
    assert "retry=yes" in run_crawl(tmp_path, "sites", web=web, urls=urls).log
    web.add("hoblik-1.example", firm(1))
    web.requests.clear()
    crawl = run_crawl(tmp_path, "sites", web=web, urls=urls, retry="yes")
    assert [record["company_in"] for record in crawl.records] == [ico(0), ico(1), ico(2)]
    assert {seen.host for seen in web.requests} == {"hoblik-1.example"}


def test_a_running_run_is_shown_as_such_and_not_crawled_twice(tmp_path, web):
    urls, go_on = ",".join(add_firms(web, 2)), threading.Event()
    web.before_reply = lambda _: go_on.wait(60)
    first = start_crawl(tmp_path, "sites", web=web, urls=urls, settings={"DOWNLOAD_TIMEOUT": 90})
    wait_until(lambda: web.requests)
    status = run_firmy(tmp_path, "status").stdout
    second = run_firmy(tmp_path, "crawl", "sites", f"-aurls={urls}", web=web)
    go_on.set()
    assert "Run 1: running" in status
    assert "0 of 2 sites" in status
    assert second.returncode == 1
    assert "already being crawled" in second.stderr
    assert finish_crawl(tmp_path, first).code == 0
    assert "Run 1: finished" in run_firmy(tmp_path, "status").stdout


def test_a_register_run_that_stopped_before_its_discovery_goes_on_by_its_number(web, tmp_path):
    arguments = {"nace": "254", "source": str(saved(tmp_path, [subject("Výheň s.r.o.", "25400")]))}
    key = run_key("register", arguments, file_version(Path(arguments["source"])))
    with closing(Store(str(tmp_path / "firmy.sqlite"), create=True)) as store:
        start_run(store, key, "register", arguments, False)
    variables = {"FIRMY_REGISTER": str(tmp_path / "cache" / "register.sqlite")}
    crawl = run_crawl(tmp_path, "register", web=web, variables=variables, run=1, find="no", **arguments)
    assert [record["company_name"] for record in crawl.records] == ["Výheň s.r.o."], crawl.log
