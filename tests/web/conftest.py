import shutil
import sqlite3
from collections import defaultdict
from contextlib import ExitStack, closing

import pytest

from firmy_crawler.store.database import Store
from tests.support.web import Web
from tests.web.apps import running_app

WAIT = 60_000  # milliseconds; some waits are for a crawl
# The app's pages poll every 0.7 to 2 seconds, and the tests would spend most of their time waiting for that.
QUICK_POLLING = """{
    const usual = setTimeout;
    window.setTimeout = (work, delay) => usual(work, delay === 700 || delay === 2000 ? 150 : delay);
}"""
# These spare the processes and the drawing that no test looks at.
CHROMIUM_OPTIONS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-software-rasterizer",
    "--in-process-gpu",
    "--disable-smooth-scrolling",
    "--disable-site-isolation-trials",
    "--disable-features=RenderDocument,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


# Not for the whole session, because Playwright's event loop would be in the way of other tests' loops.
@pytest.fixture(scope="package")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="the browser extra is not installed")
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    sync_api.expect.set_options(timeout=WAIT)
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_OPTIONS)


@pytest.fixture(scope="session")
def shared_app(tmp_path_factory):
    """One app for all the tests that start no crawl."""
    with Web() as web, running_app(tmp_path_factory.mktemp("app"), web=web) as app:
        yield app


@pytest.fixture
def empty_store(shared_app):
    """The shared app's store, which is put back as it was after the test."""
    path = shared_app.folder / "firmy.sqlite"
    with closing(sqlite3.connect(path)) as live, closing(sqlite3.connect(":memory:")) as copy:
        live.backup(copy)
        with closing(Store(str(path))) as store:
            yield store
        copy.backup(live)


@pytest.fixture(scope="package")
def idle_tabs():
    """The tabs that earlier tests have finished with, by language. Opening one takes longer than most tests do."""
    return defaultdict(list)


@pytest.fixture
def visit(browser, idle_tabs):
    """Opens an address in an empty tab. Fails the test on an error, a dialog or a request to anywhere else."""
    incidents, cleanups = [], ExitStack()

    def put_back(page, language, listeners):
        if page.is_closed():
            return page.context.close()
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        page.unroute_all(behavior="ignoreErrors")
        page.evaluate("localStorage.clear(), sessionStorage.clear()")
        page.goto("about:blank")
        return idle_tabs[language].append(page)

    def visit(url, width=1280, language="en-GB"):
        if not idle_tabs[language]:
            context = browser.new_context(locale=language, reduced_motion="reduce")
            context.set_default_timeout(WAIT)
            context.add_init_script(QUICK_POLLING)
            idle_tabs[language].append(context.new_page())
        page, home = idle_tabs[language].pop(), url.partition("?")[0].partition("#")[0]
        listeners = {
            "pageerror": lambda error: incidents.append(error),
            "dialog": lambda dialog: incidents.append(dialog),
            # The browser logs each refusal by the app, which the page shows to its user.
            "console": lambda log: log.text.startswith("Failed to load resource") or incidents.append(log.text),
            "request": lambda request: request.url.startswith((home, "blob:")) or incidents.append(request.url),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
        cleanups.callback(put_back, page, language, listeners)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(url)
        return page

    with cleanups:
        yield visit
    assert incidents == []
