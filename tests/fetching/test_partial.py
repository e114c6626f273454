"""A record says which pages could not be read. A link that leads to nothing is no such page."""

import gzip
import zlib

import brotli
import pytest

from tests.fetching.test_browser import NO_BROWSER
from tests.support.crawls import read_output, run_crawl, run_firmy
from tests.support.firms import details, firm, ico, menu, page
from tests.support.web import Raw, Reply, Web, redirect

pytestmark = pytest.mark.slow

HOME = page(menu(Kontakt="/kontakt", Obchodní_podmínky="/vop") + "<h1>Nábytek</h1><p>Tel.: 603 418 999</p>")
HOSTS_NOTICE = page(f"<h1>Jejda</h1><p>Tady nic není.</p><footer>Webhosting: {details(7)}</footer>", title="Oblak")
PROSE = "<h1>Kontakt</h1>" + "".join(f"<p>Rádi vám poradíme s výběrem, bod {number}.</p>" for number in range(300))


def cut(encoding, compress):
    packed = compress(page(PROSE + details(0)).encode())
    return Reply(packed[: len(packed) // 2], headers={"Content-Encoding": encoding})


FAILED = {
    "forbidden": Reply(status=403),
    "busy": Reply(status=429),
    "broken": Reply(status=500),
    "gateway": Reply(status=502),
    "dropped": Raw(b""),
    "cut-off": Raw(b"HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n<h1>Kontakt</h1>"),
    "loop": redirect("/kontakt"),
    "oversized": Reply("<p>Kontakt</p>" * 10_000),
    "maintenance": page("<h1>Probíhá údržba</h1><p>Zkuste to za hodinu.</p>"),
    "database": page("<h1>Error establishing a database connection</h1>", title="Database Error"),
    "challenge": page("", title="Just a moment..."),
    "shell": page("<div id='root'></div><script src='/app.js'></script>"),
    "widget": page("<h1>Kontakt</h1><div class='kontakty'>Načítám…</div><script src='/kontakty.js'></script>"),
    "to-login": redirect("/wp-login.php?redirect_to=/kontakt", 302),
    "to-outside-login": redirect("https://login.ucty.example/", 302),
    "refresh-to-login": "<meta http-equiv=refresh content='0;url=/prihlaseni'>",
    "login-form": page("<h1>Přihlášení</h1><form>Jméno <input> Heslo <input type=password></form>"),
    "php-error": f"<body>{PROSE}<br><b>Fatal error</b>:  Out of memory in <b>/www/k.php</b> on line <b>9</b><br>",
    "cut-gzip": cut("gzip", gzip.compress),
    "cut-deflate": cut("deflate", zlib.compress),
    "cut-brotli": cut("br", brotli.compress),
    "walled": lambda seen: redirect(f"https://wall.example/?return=https%3A%2F%2F{seen.host}%2Fkontakt"),
}
STALE = {
    "missing": Reply(status=404),
    "gone": Reply(status=410),
    "soft-404": page(f"<h1>Stránka nenalezena</h1>{details(7)}"),
    "hosts-404": HOSTS_NOTICE,
    "file": Reply(b"%PDF-1.4", headers={"Content-Type": "application/pdf"}),
    "elsewhere": redirect("https://forms.example/dotaz"),
    "back-home": redirect("/"),
}
STRANGER = page(f"<h1>Oblak</h1><a href='https://oblak.example/'>Více</a>{details(7)}", title="Oblak")
OTHERS = {
    "terms-down": firm() | {"/": HOME, "/vop": Reply(status=503)},
    "guesses-fail": lambda seen: {"/": page("<p>Tel.: 603 418 999</p>"), "/robots.txt": ""}.get(
        seen.path, Reply(status=500)
    ),
    "guesses-stray": lambda seen: page("<p>Tel.: 603 418 999</p>") if seen.path == "/" else STRANGER,
    "shop-login": firm() | {"/kontakt": page(f"<header>Heslo <input type=password></header>{details(0)}")},
    "widget-error": firm() | {"/kontakt": page(f"<p>Fatal error: no weather</p>{PROSE}{details(0)}")},
    "refreshed": firm() | {"/kontakt": "<meta http-equiv=refresh content='0;url=/nove'>", "/nove": page(details(0))},
    "withheld-phones": firm()
    | {"/": page(f"{menu(Kontakt='/kontakt')}IČO: {ico(0)}"), "/robots.txt": "User-agent: *\nDisallow: /kontakt"},
    "withheld": firm() | {"/robots.txt": "User-agent: *\nDisallow: /kontakt"},
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    sites = {name: {"/": HOME, "/kontakt": reply} for name, reply in (FAILED | STALE).items()} | OTHERS
    with Web() as web:
        for name, pages in sites.items():
            web.add(f"{name}.example", pages)
        urls, settings = ",".join(f"{name}.example" for name in sites), {"DOWNLOAD_MAXSIZE": 100_000}
        folder = tmp_path_factory.mktemp("partial")
        crawl = run_crawl(folder, "sites", web=web, urls=urls, settings=settings | NO_BROWSER, save_pages="pages.jsonl")
        yield web, {record["id"].removesuffix(".example"): record for record in crawl.records}, folder


@pytest.mark.parametrize("name", FAILED)
def test_a_failed_page_is_named_and_the_rest_is_kept(crawled, name):
    record = crawled[1][name]
    assert (record["status"], record["phones"]) == ("partial", ["+420603418999"])
    assert f"https://{name}.example/kontakt" in record["status_detail"]


@pytest.mark.parametrize("name", [*STALE, "guesses-fail", "guesses-stray"])
def test_a_stale_link_or_a_wrong_guess_is_no_failure(crawled, name):
    record = crawled[1][name]
    assert (record["status"], record["status_detail"], record["company_in"]) == ("ok", None, None)


@pytest.mark.parametrize("name", ["shop-login", "widget-error", "refreshed"])
def test_a_page_that_only_resembles_a_failed_one_is_read(crawled, name):
    record = crawled[1][name]
    assert (record["status"], record["company_in"]) == ("ok", ico(0))


def test_saved_pages_give_the_same_statuses_again(crawled):
    _, records, folder = crawled
    assert run_firmy(folder, "extract", "pages.jsonl", "-o", "again.jsonl").returncode == 0
    again = {
        record["id"]: (record["status"], record["status_detail"]) for record in read_output(folder / "again.jsonl")
    }
    assert again == {record["id"]: (record["status"], record["status_detail"]) for record in records.values()}


def test_any_linked_page_counts(crawled):
    record = crawled[1]["terms-down"]
    assert (record["status"], record["company_in"]) == ("partial", ico(0))
    assert record["status_detail"] == "could not read https://terms-down.example/vop: HTTP 503"


@pytest.mark.parametrize("name", ["withheld", "withheld-phones"])
def test_details_that_robots_txt_withholds(crawled, name):
    record = crawled[1][name]
    assert record["status"] == "partial" and "robots.txt" in record["status_detail"]


def test_a_server_that_asks_for_a_rest_gets_it(crawled):
    assert "/vop" not in crawled[0].paths("busy.example") and "/vop" in crawled[0].paths("forbidden.example")
