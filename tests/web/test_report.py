import json
import shutil
from dataclasses import asdict

import pytest

from firmy_crawler.record import Company, Evidence, Listing
from firmy_crawler.web.report import write_report
from tests.support.crawls import run_firmy

sync_api = pytest.importorskip("playwright.sync_api", reason="the browser extra is not installed")
expect = sync_api.expect
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

MARKUP = "</script><img src=x onerror=alert(1)><b>{{ 7 * 7 }}</b><!--"
COMPANIES = [
    Company(
        "chata.cz",
        "https://chata.cz/",
        company_name="Chata Říčka s.r.o.",
        phones=["+420601000111"],
        evidence={"phones": [Evidence("+420601000111", "https://chata.cz/k", "601 000 111", "ml", 0.9)]},
        register={"name": "Jiná a.s.", "flags": ["name_differs"]},
    ),
    Company("cihly.cz", company_name="Čihly s.r.o.", opening_hours={"Mo": "08:00-12:00"}),
    Company("hory.cz", company_name="Hory a.s."),
    Company("nic.cz", status="unreachable"),
]


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, and fails the test on any error, dialog or request."""
    page, incidents = browser.new_page(), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda incident: incidents.append(incident))
    page.on("request", lambda request: request.url.endswith("report.html") or incidents.append(request))

    def show(companies=None, title="Firmy"):
        if companies is not None:
            write_report(companies, tmp_path / "report.html", title)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield show
    page.close()
    assert incidents == []


def sites(page):
    return page.locator("tbody td:nth-child(2)").all_inner_texts()


def test_searching_sorting_and_filtering(show):
    page = show(COMPANIES)
    assert page.locator(".bar.company_name").inner_text().split() == ["Legal", "name", "3", "75%"]
    for typed in ("ricka CHATA", "601 000 111"):
        page.fill("#search", typed)
        assert sites(page) == ["chata.cz"]
    page.fill("#search", "")
    page.click("th[data-key=name]")
    assert sites(page) == ["cihly.cz", "hory.cz", "chata.cz", "nic.cz"]  # Czech has ch after h
    page.click("th[data-key=name]")
    assert sites(page) == ["chata.cz", "hory.cz", "cihly.cz", "nic.cz"]
    for bar, shown in [("phones", 1), ("phones", 3), ("phones", 4), ("unreachable", 1), ("name_differs", 1)]:
        page.click(f".bar.{bar}")
        assert len(sites(page)) == shown
    page.click("#filter")
    assert len(sites(page)) == 4


def test_a_companys_evidence_is_highlighted(show):
    page = show(COMPANIES)
    page.click("td:text-is('chata.cz')")
    expect(page.locator("aside mark")).to_have_text("601 000 111")
    expect(page.locator("aside blockquote a")).to_have_attribute("href", "https://chata.cz/k")
    expect(page.locator("aside")).to_contain_text("Jiná a.s.")
    page.keyboard.press("Escape")
    expect(page.locator("aside")).to_be_hidden()


def test_markup_stays_text(show):
    company = Company(
        MARKUP,
        "javascript:alert(1)",
        status_detail=MARKUP,
        company_name=MARKUP,
        facebook="javascript:alert(1)",
        listings=[Listing("x", "data:text/html,x", MARKUP)],
        register={"flags": [MARKUP]},
        evidence={"company_name": [Evidence(MARKUP, "javascript:alert(1)", f"a {MARKUP} b", MARKUP, 1)]},
    )
    page = show([company], title=MARKUP)
    page.click("tbody tr")
    expect(page.locator("aside h1")).to_have_text(MARKUP)
    assert page.title() == page.locator("td").first.inner_text() == MARKUP
    assert page.locator("img, b, a").count() == 0


def test_a_large_report_shows_a_page_at_a_time(show):
    page = show(Company(f"firma{number}.cz", trade_name=f"Firma {number}") for number in range(50_000))
    page.click("#next")
    assert (page.inner_text("#shown"), sites(page)[0]) == ("101–200 of 50,000", "firma100.cz")
    page.fill("#search", "firma49999")
    page.click("tbody tr")
    expect(page.locator("aside h1")).to_have_text("Firma 49999")


def test_an_empty_report(show):
    assert show([]).inner_text("#shown") == "Nothing matches"


def test_the_command_takes_a_file_of_records(show, tmp_path):
    (tmp_path / "records.json").write_text(json.dumps(list(map(asdict, COMPANIES))))
    assert run_firmy(tmp_path, "report", "records.json").returncode == 0
    page = show()
    page.click("tbody tr")
    expect(page.locator("aside mark")).to_have_text("601 000 111")
