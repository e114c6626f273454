"""Pages that need their scripts, in a real Chromium."""

import subprocess
import sys
from importlib.util import find_spec

import pytest

from firmy_crawler.extraction.reading.page import read_page
from firmy_crawler.fetching.browser import find_browser
from firmy_crawler.fetching.page_checks import needs_scripts
from firmy_crawler.items import Page
from tests.sources.directories import layouts
from tests.sources.directories.companies import add_sites, firms
from tests.sources.directories.test_directory_spider import HOST, crawl_directory
from tests.support.crawls import finish_crawl, run_crawl, start_crawl
from tests.support.web import Reply, Web, redirect

needs_browser = pytest.mark.skipif(
    not find_spec("scrapy_playwright") or not find_browser(),
    reason="needs the browser extra and Chromium",
)
NO_BROWSER = {"FIRMY_CHROMIUM": "no-such-browser"}
SHELL = '<!doctype html><title>Aplikace</title><div id="root"></div><script src="/app.js"></script>'
FIRM = firms(1)[0]


def script(source):
    return Reply(source, headers={"Content-Type": "text/javascript"})


def drawing(path, before=""):
    return script(f"{before}; fetch('{path}').then(r => r.text()).then(html => root.innerHTML = html)")


def add_application(web, before="", pages=None, host=FIRM.host):
    content = f"<p>{FIRM.name}, {FIRM.address}, IČO: {FIRM.ico}</p>"
    web.add(host, {"/": SHELL, "/app.js": drawing("/api", before), "/api": content} | (pages or {}))


def add_load_more(web, listed):
    button = """<button onclick="fetch('/api?od=' + list.querySelectorAll('dt').length).then(r => r.text())
        .then(html => { list.insertAdjacentHTML('beforeend', html); html || this.remove() })">Načíst další</button>"""
    parts = {f"/api?od={start}": layouts.definitions(listed[start : start + 4])[4:-5] for start in (4, 8, 12)}
    web.add(
        HOST,
        {"/clenove": layouts.framed(layouts.definitions(listed[:4]).replace("<dl>", '<dl id="list">') + button)}
        | parts,
    )
    add_sites(web, listed)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (SHELL, True),
        (f"{SHELL}<noscript>Zapněte si JavaScript.</noscript><footer><a href='/gdpr'>Soukromí</a></footer>", True),
        ("<div id=root></div>", False),
        ("<p>Připravujeme</p><script src='/gtag.js'></script>", False),
        ("<p>Alfa s.r.o., 737 555 100</p><script src='/app.js'></script>", False),
        (f"<div id=app></div><main>{'Pečeme chléb. ' * 30}</main><script src='/app.js'></script>", False),
    ],
)
def test_only_an_empty_shell_needs_rendering(html, expected):
    assert needs_scripts(read_page(Page("http://alfa.example/", html))) == expected


@pytest.fixture(scope="module")
def directories(tmp_path_factory):
    """Crawls a list with a "load more" button and a list that scripts draw. They mostly wait, so they run together."""
    with Web() as with_button, Web() as drawn:
        add_load_more(with_button, firms(12))
        add_sites(drawn, firms(5))
        scripts = {"/app.js": drawing("/stare"), "/stare": redirect("/api"), "/api": layouts.table(firms(5))}
        drawn.add(HOST, {"/clenove": SHELL} | scripts)
        folders = {web: tmp_path_factory.mktemp("directory") for web in (with_button, drawn)}
        options = {"start": f"https://{HOST}/clenove", "settings": {"FIRMY_DIRECTORY_DELAY": 0}}
        started = {folder: start_crawl(folder, "directory", web=web, **options) for web, folder in folders.items()}
        return [finish_crawl(folder, process) for folder, process in started.items()]


@pytest.mark.slow
@needs_browser
def test_a_load_more_button_is_clicked_to_the_end(directories):
    assert list(directories[0].by_id) == [firm.host for firm in firms(12)], directories[0].log


@pytest.mark.slow
@needs_browser
def test_a_list_that_scripts_draw_is_read(directories):
    assert list(directories[1].by_id) == [firm.host for firm in firms(5)], directories[1].log


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    """One crawl of several sites that need the browser, on an event loop that cannot start a process, as on Windows."""
    with Web() as web, Web() as private:  # the second server of this test, which a public site's scripts must not reach
        private.add("127.0.0.1", lambda _: "reached")
        attempts = f"""for (const url of ['/tajne', '/oklika', '{private.url}/fetch']) fetch(url).catch(() => 0);
            new WebSocket('ws://127.0.0.1:{private.port}/socket'); new Image().src = '/foto.jpg';
            window.open('{private.url}/window'); navigator.sendBeacon('{private.url}/beacon')"""
        robots = "User-agent: *\nDisallow: /tajne"
        add_application(web, attempts, {"/robots.txt": robots, "/oklika": redirect(f"{private.url}/redirect")})
        add_application(web, pages={"/api": f"<p>IČO: {FIRM.ico}</p>" * 5000}, host="large.example")
        code = f"document.querySelector('.box').innerHTML = '<p>{FIRM.name}, IČO: {FIRM.ico}</p>'"
        contact = f"<h1>Kontakt</h1><div class=box></div><script>{code}</script>"
        web.add("widget.example", {"/": "<a href='/kontakt'>Kontakt</a><h1>Nábytek na míru</h1>", "/kontakt": contact})
        settings = {
            "DOWNLOAD_MAXSIZE": 20_000,
            "EXTENSIONS": '{"tests.fetching.components.NoSubprocesses": 0}',
        }
        urls = f"{FIRM.host},large.example,widget.example"
        crawl = run_crawl(tmp_path_factory.mktemp("rendered"), "sites", web=web, urls=urls, settings=settings)
    return crawl.by_id, web, private


@pytest.mark.slow
@needs_browser
def test_a_company_site_is_rendered_under_the_crawlers_rules(rendered):
    records, web, private = rendered
    assert (records[FIRM.host]["status"], records[FIRM.host]["company_in"]) == ("ok", FIRM.ico)
    assert private.requests == [] and {seen.host for seen in web.requests} == set(records)
    assert "/oklika" in web.paths(FIRM.host) and {"/tajne", "/foto.jpg"}.isdisjoint(web.paths(FIRM.host))
    assert all(seen.headers["User-Agent"].startswith("firmy-crawler") for seen in web.requests)


@pytest.mark.slow
@needs_browser
def test_a_contact_page_that_alone_needs_scripts_is_drawn(rendered):
    record = rendered[0]["widget.example"]
    assert (record["status"], record["company_in"]) == ("ok", FIRM.ico)


@pytest.mark.slow
@needs_browser
def test_the_size_limit_holds_in_the_browser(rendered):
    record = rendered[0]["large.example"]
    assert (record["status"], record["company_in"]) == ("partial", None) and "larger than" in record["status_detail"]


@pytest.mark.parametrize(
    ("folder", "program"),
    [
        ("PROGRAMFILES", "Google/Chrome/Application/chrome.exe"),
        ("PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
        ("HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
    ],
)
def test_a_browser_is_found_where_it_is_installed(tmp_path, monkeypatch, folder, program):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv(folder, str(tmp_path))
    (tmp_path / program).parent.mkdir(parents=True)
    (tmp_path / program).touch(0o755)
    assert find_browser() == str(tmp_path / program)


@pytest.mark.slow
def test_a_crawl_does_not_need_the_browser_extra():
    code = "import sys; sys.modules['playwright'] = None; import firmy_crawler.runs.spider"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
def test_without_a_browser_a_sites_status_says_that_it_needs_one(web, tmp_path):
    add_application(web)
    [record] = run_crawl(tmp_path, "sites", web=web, urls=FIRM.host, settings=NO_BROWSER).records
    assert record["status"] == "no_data" and record["status_detail"].startswith("needs a browser")


@pytest.mark.slow
def test_without_a_browser_a_directory_gives_what_it_can_and_says_so(web, tmp_path):
    add_load_more(web, firms(12))
    crawl = crawl_directory(tmp_path, web, settings=NO_BROWSER)
    assert (crawl.code, len(crawl.records)) == (0, 4) and "The rest needs a browser" in crawl.log
    web.add(HOST, {"/clenove": SHELL})
    crawl = crawl_directory(tmp_path, web, settings=NO_BROWSER)
    assert crawl.code == 1 and "needs a browser" in crawl.log
