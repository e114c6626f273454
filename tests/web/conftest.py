import shutil
import sqlite3
from contextlib import closing

import pytest

from firmy_crawler.store.database import Store
from tests.support.web import Web
from tests.web.apps import running_app

WAIT = 60_000  # milliseconds; some waits are for a crawl
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="the browser extra is not installed")
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    sync_api.expect.set_options(timeout=WAIT)
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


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


@pytest.fixture
def visit(browser):
    """Opens an address in a new tab. Fails the test on an error, a dialog or a request to anywhere else."""
    contexts, incidents = [], []

    def visit(url, width=1280, language="en-GB"):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, locale=language))
        page, home = contexts[-1].new_page(), url.partition("?")[0].partition("#")[0]
        page.set_default_timeout(WAIT)
        page.on("pageerror", lambda error: incidents.append(error))
        page.on("dialog", lambda dialog: incidents.append(dialog))
        # The browser logs each refusal by the app, which the page shows to its user.
        page.on("console", lambda log: log.text.startswith("Failed to load resource") or incidents.append(log.text))
        page.on("request", lambda request: request.url.startswith((home, "blob:")) or incidents.append(request.url))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert incidents == []
