"""What Scrapy's users rely on works in a real crawl, and what cannot work is refused."""

import json
import time
from base64 import b64encode
from itertools import pairwise

import pytest
from scrapy.settings import Settings

from firmy_crawler.errors import FirmyError
from firmy_crawler.fetching.configuration import configure_downloads, refuse_unsupported
from tests.fetching.components import PASSWORD
from tests.support import crawls
from tests.support.crawls import run_crawl
from tests.support.firms import add_firms, details, firm, ico, menu, page
from tests.support.web import Reply, Web, redirect

COMPONENTS = "tests.fetching.components"
WITH_ABOUT = firm() | {"/": page(menu(Kontakt="/kontakt", O_nás="/o-nas", GDPR="/gdpr")), "/gdpr": page("Chráníme.")}


def gaps(web, host):
    return [later - earlier for earlier, later in pairwise(seen.at for seen in web.requests if seen.host == host)]


def banning(agent):
    return firm() | {"/robots.txt": f"User-agent: {agent}\nDisallow: /"}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    bans = iter([Reply(status=429, headers={"Retry-After": "1"})])
    sites = {
        "busy.example": firm() | {"/": lambda _: next(bans, firm()["/"])},
        "kept.example": firm(),
        "picky.example": WITH_ABOUT,
        "stopped.example": WITH_ABOUT | {"/gdpr": Reply("<p>x</p>", headers={"X-Unwanted": "1"})},
        "slotted.example": firm(),
        "bans-acme.example": banning("AcmeBot"),
        "bans-us.example": banning("firmy-crawler"),
        "bans-others.example": banning("Acme"),
        "flaky.example": firm() | {"/kontakt": Reply(status=500)},
        "moved.example": firm() | {"/kontakt": redirect("/k"), "/k": page(details(0))},
    }
    middlewares = {"ProxyPassword": 543, "Picky": 544, "RetriesBans": 620, "OwnCache": 900}
    settings = {
        "DOWNLOADER_MIDDLEWARES": json.dumps({f"{COMPONENTS}.{name}": order for name, order in middlewares.items()}),
        "EXTENSIONS": json.dumps({f"{COMPONENTS}.Witness": 0}),
        "DOWNLOAD_SLOTS": json.dumps({"slotted.example": {"delay": 0.8}}),
        "USER_AGENT": "Mozilla/5.0 (compatible; AcmeBot/2.1; +https://acme.example/bot)",
        "RETRY_TIMES": 3,
    }
    with Web() as web:
        for host, pages in sites.items():
            web.add(host, pages, schemes=["https"])
        web.add("plain.example", firm(), schemes=["http"])
        web.add("direct.localhost", firm())
        web.add("service.example", {"/notice": "noted"})
        urls = [*sites, "http://plain.example", f"http://direct.localhost:{web.port}"]
        folder = tmp_path_factory.mktemp("settings")
        crawl = run_crawl(folder, "sites", web=web, urls=",".join(urls), settings=settings)
        assert crawl.code == 0, crawl.log
        yield web, crawl.by_id, json.loads((folder / "witness.json").read_text())


@pytest.mark.slow
def test_the_proxys_password_goes_to_the_proxy_alone(crawled):
    web = crawled[0]
    assert {headers.get("Proxy-Authorization") for _, headers in web.tunnels} == {PASSWORD}
    for seen in web.requests:
        is_for_proxy = seen.scheme == "http" and seen.host != "direct.localhost"
        assert seen.headers.get("Proxy-Authorization") == (PASSWORD if is_for_proxy else None), seen.url


@pytest.mark.slow
@pytest.mark.parametrize("site", ["picky.example", "stopped.example"])
def test_an_ignored_subpage_costs_only_that_page(crawled, site):
    web, records, _ = crawled
    assert (records[site]["status"], records[site]["company_in"]) == ("ok", ico(0))
    assert set(web.paths(site)) == {"/robots.txt", "/", "/kontakt", "/gdpr"}


@pytest.mark.slow
def test_a_middleware_may_download_for_itself(crawled):
    assert crawled[0].paths("service.example") == ["/notice"]


@pytest.mark.slow
def test_retry_after_holds_when_a_middleware_retries_by_itself(crawled):
    assert gaps(crawled[0], "busy.example")[1] >= 1


@pytest.mark.slow
def test_a_middleware_may_answer_from_a_cache_of_its_own(crawled):
    assert crawled[1]["kept.example"]["company_in"] == ico(7)


@pytest.mark.slow
def test_robots_rules_follow_the_user_agent(crawled):
    statuses = [crawled[1][f"bans-{whom}.example"]["status"] for whom in ("acme", "us", "others")]
    assert statuses == ["robots", "robots", "ok"]


@pytest.mark.slow
def test_download_slots(crawled):
    assert min(gaps(crawled[0], "slotted.example")) > 0.4


@pytest.mark.slow
def test_retry_times(crawled):
    assert [seen.url for seen in crawled[0].requests].count("https://flaky.example/kontakt") == 4


@pytest.mark.slow
def test_stats_and_signals(crawled):
    web, _, witness = crawled
    stats = witness["stats"]
    stopped, from_own_cache = 1, 2
    assert len(witness["headers"]) == len(web.requests) == stats["downloader/response_count"] + stopped - from_own_cache
    assert ["https://slotted.example/", len(firm()["/"].encode())] in witness["headers"]
    assert stats["downloader/response_bytes"] > witness["bytes"] > 1000
    assert stats["downloader/request_count"] >= len(web.requests)
    assert (stats["downloader/response_status_count/301"], stats["robotstxt/forbidden"]) == (1, 2)
    assert stats["retry/count"] >= 3


@pytest.mark.slow
def test_robotstxt_user_agent_download_timeout_and_cookies_enabled(tmp_path, web):
    web.add("bans-acme.example", banning("acme"))
    web.add("silent.example", {"/": lambda _: time.sleep(30)})
    web.add("cookies.example", firm() | {"/": Reply(firm()["/"], headers={"Set-Cookie": "id=1"})})
    settings = {"ROBOTSTXT_USER_AGENT": "Acme", "DOWNLOAD_TIMEOUT": 2, "COOKIES_ENABLED": False}
    urls = "bans-acme.example,silent.example,cookies.example"
    crawl = run_crawl(tmp_path, "sites", web=web, urls=urls, settings=settings | {"FIRMY_OUTAGE_SECONDS": 0})
    assert [record["reason"] for record in crawl.records] == ["site.robots", "site.answer_timeout", None]
    assert not any("Cookie" in seen.headers for seen in web.requests)


@pytest.mark.slow
def test_concurrent_requests_and_a_proxy_with_no_scheme(tmp_path, web, monkeypatch):
    proxies = dict.fromkeys(["http_proxy", "https_proxy"], f"user:se%40cret@127.0.0.1:{web.port}")
    environment = crawls.environment(web) | proxies
    monkeypatch.setattr(crawls, "environment", lambda _: environment)
    peaks = web.answer_slowly(0.05)
    crawl = run_crawl(tmp_path, "sites", urls=",".join(add_firms(web, 8)), settings={"CONCURRENT_REQUESTS": 2})
    assert [record["status"] for record in crawl.records] == ["ok"] * 8
    assert max(peaks) <= 2
    assert web.tunnels[0][1]["Proxy-Authorization"] == f"Basic {b64encode(b'user:se@cret').decode()}"
    assert not any("Proxy-Authorization" in seen.headers for seen in web.requests)


@pytest.mark.slow
def test_the_cache_works_outside_a_project_and_on_shared_hosting(tmp_path, web):
    web.add("shared.example", firm(), schemes=["http"])
    web.add("shared.example", firm(9), schemes=["https"], certificate_for="neighbour.example")
    replies = iter([Reply(status=503)] * 2)
    web.add("recovers.example", firm(1) | {"/kontakt": lambda _: next(replies, page(details(1)))})

    def crawl():
        web.requests.clear()
        options = {"urls": "shared.example,recovers.example", "settings": {"HTTPCACHE_ENABLED": True}}
        return [
            (each["status"], each["company_in"]) for each in run_crawl(tmp_path, "sites", web=web, **options).records
        ]

    assert crawl() == [("ok", ico(0)), ("partial", None)]
    assert crawl() == [("ok", ico(0)), ("ok", ico(1))]
    assert [seen.url for seen in web.requests if seen.path != "/robots.txt"] == ["https://recovers.example/kontakt"]

    # A cache that something else has written says nothing of certificates.
    for file in (tmp_path / ".scrapy").rglob("response_headers"):
        file.write_bytes(b"\r\n".join(line for line in file.read_bytes().splitlines() if b"X-Firmy" not in line))
    assert crawl() == [("ok", ico(0)), ("ok", ico(1))]


@pytest.mark.slow
def test_a_setting_that_cannot_work_stops_the_crawl(tmp_path, web):
    crawl = run_crawl(tmp_path, "sites", web=web, urls=add_firms(web, 1)[0], settings={"ROBOTSTXT_OBEY": False})
    assert (crawl.code, web.requests) == (1, [])
    assert "ROBOTSTXT_OBEY cannot work" in crawl.log.splitlines()[-1]


def configured(name, value, priority):
    settings = Settings()
    settings.set(name, value, priority)
    configure_downloads(settings)
    return settings


@pytest.mark.parametrize(
    ("name", "value"),
    [("JOBDIR", "job"), ("CONCURRENT_REQUESTS_PER_IP", "2"), ("DOWNLOAD_HANDLERS", '{"https": "their.Handler"}')],
)
def test_refusals(name, value):
    with pytest.raises(FirmyError, match=name):
        refuse_unsupported(configured(name, value, "cmdline"))


def test_turning_off_a_stock_middleware_turns_off_ours():
    middlewares = {"scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None}
    assert not configured("DOWNLOADER_MIDDLEWARES", json.dumps(middlewares), "cmdline").getbool("COOKIES_ENABLED")


def test_a_setting_of_the_whole_project_gets_a_warning(caplog):
    refuse_unsupported(configured("CONCURRENT_REQUESTS_PER_IP", "0", "cmdline"))
    assert not caplog.text
    refuse_unsupported(configured("ROBOTSTXT_OBEY", False, "project"))
    assert "ROBOTSTXT_OBEY cannot work" in caplog.text
