"""What Scrapy's users rely on, on the side of the items: pipelines, signals, stats, limits and add-ons."""

import csv
import json
import re
import signal

import pytest

from tests.support.crawls import (
    OUTPUT,
    ROOT,
    crawl_options,
    finish_crawl,
    read_output,
    run_crawl,
    run_firmy,
    start_crawl,
    wait_until,
)
from tests.support.firms import add_firms, firm, ico
from tests.support.web import redirect

pytestmark = pytest.mark.slow

WITNESS = {"EXTENSIONS": '{"tests.runs.users.Witness": 0}'}
MANUAL = (ROOT / "docs" / "reference" / "scrapy.md").read_text(encoding="utf-8")


def pipelines(**priorities):
    return {"ITEM_PIPELINES": json.dumps({f"tests.runs.users.{name}": at for name, at in priorities.items()})}


def feeds(*names):
    return {"FEEDS": json.dumps({name: {"overwrite": True} for name in names})}


def table(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def witnessed(folder):
    return json.loads((folder / "witness.json").read_text())


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_users_pipeline_gets_each_record_once_and_decides_what_the_feeds_hold(tmp_path, web, jobs):
    first, second, third = add_firms(web, 3)
    web.add("old.example", {"/": redirect(f"https://{first}/")})
    rows = [f"a,{first}", f"b,{second}", "c,", "d,old.example", f"e,{third}", f"f,{second}"]
    (tmp_path / "list.csv").write_text("\n".join(["key,web", *rows]))
    settings = pipelines(Edit=700) | WITNESS | feeds(OUTPUT, "out.csv")
    crawl = run_crawl(tmp_path, "sites", web=web, urls="list.csv", settings=settings, output=None, jobs=jobs)
    assert crawl.code == 0, crawl.log
    assert (tmp_path / "seen.txt").read_text().split() == [first, second, "row/3", third]
    assert [record["company_name"] for record in crawl.records] == ["HOBLÍK 0 S.R.O.", "", "HOBLÍK 2 S.R.O."]
    assert crawl.records[0]["aliases"] == ["old.example"]
    assert [(row["key"], row["company_name"][:8]) for row in table(tmp_path / "out.csv")] == [
        ("a", "HOBLÍK 0"),
        ("c", ""),
        ("d", "HOBLÍK 0"),
        ("e", "HOBLÍK 2"),
    ]
    seen = witnessed(tmp_path)
    assert (seen["scraped"], seen["dropped"]) == ([first, "row/3", third], [second])
    assert (seen["stats"]["item_scraped_count"], seen["stats"]["item_dropped_count"]) == (3, 1)
    assert (seen["stats"]["finish_reason"], "Run 1: 3 records" in crawl.log) == ("finished", True)
    assert '"Hoblík 1 s.r.o."' in run_firmy(tmp_path, "export").stdout


def test_a_slow_pipeline_may_return_items_of_its_own_and_the_order_stays(tmp_path, web):
    hosts = add_firms(web, 3)
    settings = pipelines(Reshape=800) | feeds(OUTPUT, "out.csv")
    crawl = run_crawl(tmp_path, "sites", web=web, urls=",".join(hosts), settings=settings, output=None)
    assert crawl.records == [{"id": host, "company_in": ico(n), "phone_count": 1} for n, host in enumerate(hosts)]
    assert [(row["company_in"], row["phone_count"], row["phones"]) for row in table(tmp_path / "out.csv")] == [
        (ico(number), "1", "") for number in range(3)
    ]


def test_a_record_enters_the_pipelines_as_soon_as_an_earlier_one_leaves(tmp_path, web):
    (tmp_path / "list.csv").write_text("name,web\n" + "".join(f"Dílna {n} s.r.o.,\n" for n in range(5)), "utf-8")
    settings = pipelines(WaitForNext=700) | {"CONCURRENT_ITEMS": 2}
    crawl = run_crawl(tmp_path, "sites", web=web, urls="list.csv", find="no", settings=settings)
    assert list(crawl.by_id) == [f"row/{number}" for number in range(1, 6)], crawl.log


def test_a_change_also_wins_over_what_is_a_rows_own(tmp_path, web):
    web.add("hoblik0.cz", firm(0))
    (tmp_path / "list.csv").write_text(f"name,IČO,town\nHoblík 0 s.r.o.,{ico(0)},\nHoblík 0 s.r.o.,,Brno\n", "utf-8")
    crawl = run_crawl(tmp_path, "sites", web=web, urls="list.csv", settings=pipelines(HideProof=700), output="out.csv")
    assert [(row["id"], row["found_by"]) for row in table(tmp_path / "out.csv")] == [("hoblik0.cz", "")] * 2, crawl.log


def test_a_remote_feed_is_stored_only_for_a_whole_run_and_its_failure_is_the_runs(tmp_path, web):
    def upload(host, **settings):
        settings["FEEDS"] = json.dumps({f"upload://jana:tajne-heslo@{host}": {"format": "jsonl"}})
        settings["FEED_STORAGES"] = '{"upload": "tests.runs.users.Upload"}'
        crawl = run_crawl(tmp_path, "sites", web=web, urls="hoblik.example", settings=settings, output=None)
        assert "tajne-heslo" not in crawl.log
        return crawl.code, len(read_output(tmp_path / "uploaded.jsonl")), "quota exceeded" in crawl.log

    web.add("hoblik.example", firm())
    assert upload("store", **pipelines(Forgetful=700)) == (1, 0, False)
    assert not (tmp_path / "uploaded.jsonl").exists()
    assert upload("full") == (1, 0, True)
    assert upload("store") == (0, 1, False)


def test_a_dropped_site_and_a_filtered_record_are_left_out(tmp_path, web):
    hosts = add_firms(web, 3)
    middleware = {"SPIDER_MIDDLEWARES": '{"tests.runs.users.FilterThirdRecord": 500}'}
    settings = pipelines(DropFirstSite=50) | middleware | WITNESS
    crawl = run_crawl(tmp_path, "sites", web=web, urls=",".join(hosts), settings=settings)
    assert (crawl.code, list(crawl.by_id), witnessed(tmp_path)["dropped"]) == (0, [hosts[1]], [hosts[0]])
    assert "unfinished" not in crawl.log
    assert "Dropped: not wanted" in crawl.log


def test_an_error_on_a_site_is_logged_and_signalled(tmp_path, web):
    first, second = add_firms(web, 2)
    settings = {"ITEM_PIPELINES": '{"tests.runs.saboteurs.FailOnFirstFirm": 50}'} | WITNESS
    crawl = run_crawl(tmp_path, "sites", web=web, urls=f"{first},{second}", settings=settings)
    seen = witnessed(tmp_path)
    assert (seen["failed"], seen["scraped"]) == ([[first, "ZeroDivisionError"]], [first, second])
    assert f"Error processing Site(id='{first}'" in crawl.log and "raise ZeroDivisionError" in crawl.log


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (pipelines(Edit=300), "needs a priority above 600"),
        ({"ITEM_PIPELINES": '{"tests.runs.saboteurs.FailOnFirstFirm": 700}'}, "failed on hoblik-0.example"),
        (pipelines(Forgetful=700), "must return the item"),
    ],
)
def test_a_broken_pipeline_fails_the_run_and_costs_no_site(tmp_path, web, settings, cause):
    (tmp_path / OUTPUT).write_text('{"id": "earlier"}\n')
    options = {"web": web, "urls": add_firms(web, 1)[0]}
    failed = run_crawl(tmp_path, "sites", settings=settings | WITNESS, **options)
    assert (failed.code, failed.records) == (1, [{"id": "earlier"}])
    assert cause in failed.log.splitlines()[-1]
    assert witnessed(tmp_path)["stats"]["finish_reason"] == "failed"
    assert [record["status"] for record in run_crawl(tmp_path, "sites", **options).records] == ["ok"]


@pytest.mark.parametrize("priority", [50, 700])
def test_a_signal_stops_the_run_while_an_item_is_in_a_pipeline(tmp_path, web, priority):
    process = start_crawl(tmp_path, "sites", web=web, urls=add_firms(web, 1)[0], settings=pipelines(Stuck=priority))
    wait_until((tmp_path / "stuck").exists)
    process.send_signal(signal.SIGTERM)
    stopped = finish_crawl(tmp_path, process)
    assert (stopped.code, (tmp_path / OUTPUT).exists(), "Traceback" in stopped.log) == (130, False, False)


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_limit_on_items_counts_sites_and_the_same_command_goes_on(tmp_path, web, jobs):
    options = {"web": web, "urls": ",".join(add_firms(web, 16)), "jobs": jobs}
    limited = run_crawl(
        tmp_path, "sites", settings={"CLOSESPIDER_ITEMCOUNT": 2, "FIRMY_SITES_IN_PROGRESS": 1}, **options
    )
    assert (limited.code, limited.records) == (130, [])
    assert "closespider_itemcount" in limited.log
    assert len({seen.host for seen in web.requests}) < 16
    assert len(run_crawl(tmp_path, "sites", settings={"CLOSESPIDER_ITEMCOUNT": 15}, **options).records) == 16


@pytest.mark.parametrize(
    "settings",
    [
        {"SCHEDULER": "scrapy_redis.scheduler.Scheduler"},
        {"DEPTH_LIMIT": 1},
        {"ITEM_PROCESSOR": "scrapy.pipelines.ItemPipelineManager"},
        {"ITEM_PIPELINES": '{"firmy_crawler.pipelines.store.StorePipeline": null}'},
        {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_a_setting_that_cannot_work_is_refused(tmp_path, web, settings):
    crawl = run_crawl(tmp_path, "sites", web=web, urls="hoblik.example", settings=settings)
    assert (crawl.code, web.requests) == (1, [])
    assert next(iter(settings)) in crawl.log.splitlines()[-1]


THEIR_SPIDER = """
import scrapy

class Titles(scrapy.Spider):
    name = "titles"
    start_urls = ["http://hoblik.example/kontakt"]

    def parse(self, response):
        yield {"title": response.css("h1::text").get(), "tags": ["a", "b"]}
"""


def example(start):
    return next(block for block in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL) if start in block)


@pytest.mark.parametrize("way", ["add-on", "import"])
def test_another_project_has_our_spiders_and_keeps_its_own(tmp_path, web, way):
    own = 'SPIDER_MODULES = ["shop.spiders"]\nTELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False\nDEPTH_LIMIT = 3\n'
    imported = 'from firmy_crawler.settings import *\nSPIDER_MODULES = [*SPIDER_MODULES, "shop.spiders"]\n'
    files = {
        "scrapy.cfg": "[settings]\ndefault = shop.settings\n",
        "shop/__init__.py": "",
        "shop/spiders.py": THEIR_SPIDER,
        "shop/pipelines.py": example("class WithPhone"),
        "shop/settings.py": own + example("ADDONS") if way == "add-on" else imported,
    }
    (tmp_path / "shop").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    web.add("hoblik.example", firm())
    web.add("silent.example", {"/": "<h1>Tichá dílna</h1><p>Tichá dílna s.r.o.</p>"})

    def scrapy(*arguments):
        done = run_firmy(tmp_path, "crawl", *arguments, web=web, module="scrapy")
        assert (done.returncode, "ERROR" in done.stderr) == (0, False), done.stderr

    scrapy("titles", "-O", "titles.csv")
    assert table(tmp_path / "titles.csv") == [{"title": "Kontakt", "tags": "a,b"}]
    mine = {"ITEM_PIPELINES": '{"shop.pipelines.WithPhone": 700}'}
    scrapy("sites", *crawl_options(urls="hoblik.example,silent.example", settings=mine, jobs=2))
    assert [(record["company_in"], record["emails"]) for record in read_output(tmp_path / OUTPUT)] == [(ico(0), [])]
    assert web.requests[-1].headers["User-Agent"].startswith("firmy-crawler")
