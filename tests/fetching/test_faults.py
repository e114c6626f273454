"""One crawl over a web with every kind of fault. Each site must get a record with the right status."""

import gzip
import time
from email.utils import formatdate
from itertools import pairwise, repeat

import pytest

from tests.fetching.components import SHORT_WAITS
from tests.support.crawls import run_crawl
from tests.support.firms import details, firm, ico, menu, page
from tests.support.web import Reply, Web, redirect

pytestmark = pytest.mark.slow


def drip(_):
    return Reply(time.sleep(0.2) or b"<p>" for _ in range(1000))


def after(first_replies, then):
    replies = iter(first_replies)
    return lambda _: next(replies, then)


def robots(text):
    return Reply(text, headers={"Content-Type": "text/plain"})


def cookie_gate(seen):
    if "visited=1" in seen.headers.get("Cookie", ""):
        return page(details(0))
    return Reply(status=302, headers={"Location": "/", "Set-Cookie": "visited=1"})


def busy_until_a_date():
    yield Reply(status=503, headers={"Retry-After": formatdate(time.time() + 3)})


def typed(body, content_type):
    return Reply(body, headers={"Content-Type": content_type})


LEGACY = page("<meta charset='windows-1250'>" + details(0))
UNDECLARED = page(details(0).replace("Hoblík 0", "Šťastný a Žižka") + "<p>Naše služby vám ušetří čas.</p>")
MISLABELLED = page(f"<h1>Kontakt</h1><footer>{details(0)}<p>E-mail: info@wrong-charset.example</p></footer>")
SITES = {
    "sound": ("ok", firm()),
    "blank": ("unreachable", {"/": ""}),
    "missing": ("unreachable", {}),
    "broken": ("unreachable", {"/": Reply(status=500)}),
    "hiccup": ("ok", {"/": after([Reply(status=500)], page(details(0)))}),
    "forbidden": ("blocked", {"/": Reply(status=403)}),
    "challenge": ("blocked", {"/": page("", title="Just a moment...")}),
    "busy": ("ok", {"/": after([Reply(status=429, headers={"Retry-After": "2"})], page(details(0)))}),
    "busy-date": ("ok", {"/": after(busy_until_a_date(), page(details(0)))}),
    "always-busy": ("blocked", {"/": Reply(status=429)}),
    "busy-for-days": ("blocked", {"/": Reply(status=429, headers={"Retry-After": "86400"})}),
    "no-robots": ("robots", firm() | {"/robots.txt": robots("User-agent: *\nDisallow: /")}),
    "not-us": ("robots", firm() | {"/robots.txt": robots("\ufeffUser-agent: firmy-crawler\nDisallow: /")}),
    "no-contact": (
        "ok",
        firm()
        | {"/": page(menu(Kontakt="/kontakt") + details(0)), "/robots.txt": robots("User-agent: *\nDisallow: /kon")},
    ),
    "robots-down": ("unreachable", firm() | {"/robots.txt": Reply(status=503)}),
    "to-absent-host": ("unreachable", {"/": redirect("https://absent.example/")}),
    "slowly": ("ok", firm() | {"/robots.txt": robots("User-agent: *\nCrawl-delay: 1")}),
    "too-slowly": ("robots", firm() | {"/robots.txt": robots("User-agent: *\nCrawl-delay: 3600")}),
    "drip": ("unreachable", {"/": drip}),
    "silent": ("unreachable", {"/": lambda _: time.sleep(30)}),
    "slow-contact": ("partial", {"/": page(menu(Kontakt="/kontakt") + details(0)), "/kontakt": drip}),
    "endless": ("refused", {"/": lambda _: Reply(repeat(b"<p>" * 20_000))}),
    "bomb": ("refused", {"/": Reply(gzip.compress(b" " * 100_000_000), headers={"Content-Encoding": "gzip"})}),
    "packed": ("ok", {"/": Reply(gzip.compress(page(details(0)).encode()), headers={"Content-Encoding": "gzip"})}),
    "badly-packed": ("unreachable", {"/": Reply(b"not gzip at all", headers={"Content-Encoding": "gzip"})}),
    "cut-short": ("unreachable", {"/": lambda _: Reply([b"<p>"], headers={"Content-Length": "5000"})}),
    "pdf": ("refused", {"/": typed(b"%PDF-1.7", "application/pdf")}),
    "workbook": ("refused", {"/": typed(b"PK", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")}),
    "picture-as-html": ("refused", {"/": Reply(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))}),
    "loop": ("unreachable", {"/": redirect("/a"), "/a": redirect("/")}),
    "refresh-loop": ("unreachable", lambda seen: f"<meta http-equiv=refresh content='0;url={seen.path}a'>"),
    "cookie-gate": ("ok", {"/": cookie_gate}),
    "to-file": ("refused", {"/": redirect("file:///nonexistent/page.html")}),
    "to-nonsense": ("refused", {"/": redirect("http://[oops/")}),
    "legacy-charset": ("ok", {"/": typed(LEGACY.encode("cp1250"), "text/html")}),
    "unknown-charset": ("ok", {"/": typed(LEGACY.encode("cp1250"), "text/html; charset=klingon")}),
    "wrong-charset": ("ok", {"/": Reply(MISLABELLED.encode("cp1250"))}),
    "undeclared-iso": ("ok", {"/": typed(UNDECLARED.encode("iso-8859-2"), "text/html")}),
    "undeclared-windows": ("ok", {"/": typed(UNDECLARED.encode("cp1250"), "text/html")}),
    "maintenance": ("unreachable", {"/": page("<h1>Web je dočasně mimo provoz</h1>" + details(7))}),
    "utf-16": ("ok", {"/": typed(page(details(0)).encode("utf-16"), "text/html")}),
    "nested": ("ok", {"/": page(details(0) + "<div>" * 100_000)}),
    "for-sale": ("no_website", {"/": page("<h1>Tato doména je na prodej!</h1>" + details(7))}),
    "default-page": ("no_website", {"/": page("<p>It runs.</p>", title="Welcome to nginx!")}),
    "to-market": ("no_website", {"/": redirect("https://sedo.com/search/details/?domain=to-market.example")}),
    "to-registrar": ("no_website", {"/": redirect("https://sound.example/?domain=to-registrar.example")}),
    "long-offer": (
        "no_website",
        {"/": page("<h1>Doména je na prodej</h1>" + details(7) + "<p>Dobrá koupě.</p>" * 500)},
    ),
    "to-profile": ("no_website", {"/": redirect("https://www.facebook.com/hoblik.example")}),
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Web() as web:
        for name, (_, pages) in SITES.items():
            web.add(f"{name}.example", pages)
        web.add("no-tls.localhost", firm())  # reached directly, where the server hangs up on TLS
        urls = [*(f"{name}.example" for name in SITES), "nowhere.example", f"no-tls.localhost:{web.port}"]
        folder = tmp_path_factory.mktemp("faults")
        yield web, run_crawl(folder, "sites", web=web, urls=",".join(urls), settings=SHORT_WAITS)


@pytest.mark.parametrize("name", SITES)
def test_status(crawled, name):
    record = crawled[1].by_id[f"{name}.example"]
    assert record["status"] == SITES[name][0], record["status_detail"]
    if record["status"] in ("ok", "partial"):
        assert record["company_in"] == ico(0) or record["emails"]
        assert "\ufffd" not in str(record | {"evidence": None})
    elif record["status"] != "no_data":
        assert record["status_detail"]
        assert not record["company_in"]


def test_every_site_has_one_record_and_the_run_succeeds(crawled):
    _, crawl = crawled
    assert (crawl.code, len(crawl.records)) == (0, len(SITES) + 2)
    assert crawl.by_id["nowhere.example"]["status"] == "unreachable"
    assert "Traceback" not in crawl.log


def test_a_redirect_loop_is_named_as_such(crawled):
    assert crawled[1].by_id["loop.example"]["reason"] == "site.too_many_redirects"


def test_broken_tls_falls_back_to_http(crawled):
    web, crawl = crawled
    record = crawl.by_id[f"no-tls.localhost:{web.port}"]
    assert (record["url"], record["company_in"]) == (f"http://no-tls.localhost:{web.port}/", ico(0))


@pytest.mark.parametrize("name", ["legacy-charset", "unknown-charset", "utf-16"])
def test_accents_survive(crawled, name):
    assert crawled[1].by_id[f"{name}.example"]["company_name"] == "Hoblík 0 s.r.o."


@pytest.mark.parametrize("name", ["undeclared-iso", "undeclared-windows"])
def test_an_undeclared_charset_is_recognised(crawled, name):
    assert crawled[1].by_id[f"{name}.example"]["company_name"] == "Šťastný a Žižka s.r.o."


@pytest.mark.parametrize("name", ["no-robots", "not-us", "robots-down", "too-slowly"])
def test_nothing_is_fetched_without_leave(crawled, name):
    assert set(crawled[0].paths(f"{name}.example")) == {"/robots.txt"}


def test_a_page_is_not_retried_after_its_robots_file_has_been(crawled):
    """Two forms of the address lead there, each tries the file twice, and the site may get a second visit."""
    assert [host for host, _ in crawled[0].tunnels].count("absent.example") in (4, 8)


def test_a_disallowed_page_is_left_alone(crawled):
    assert crawled[0].paths("no-contact.example") == ["/robots.txt", "/"]


@pytest.mark.parametrize(("name", "skipped", "seconds"), [("slowly", 0, 1), ("busy", 1, 2), ("busy-date", 1, 1.5)])
def test_waits_as_long_as_asked(crawled, name, skipped, seconds):
    times = [seen.at for seen in crawled[0].requests if seen.host == f"{name}.example"][skipped : skipped + 2]
    assert min(later - earlier for earlier, later in pairwise(times)) >= seconds


def test_a_block_is_not_worked_around(crawled):
    assert crawled[0].paths("forbidden.example") == crawled[0].paths("busy-for-days.example") == ["/robots.txt", "/"]


def test_markets_and_profiles_are_not_requested(crawled):
    assert all(seen.host.endswith((".example", ".localhost")) for seen in crawled[0].requests)


def test_the_crawler_names_itself(crawled):
    assert all(seen.headers["User-Agent"].startswith("firmy-crawler") for seen in crawled[0].requests)
