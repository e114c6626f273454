import shutil

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="the browser extra is not installed")
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    sync_api.expect.set_options(timeout=90_000)  # some waits are for a crawl
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens an address in a new tab. Fails the test on an error, a dialog or a request to anywhere else."""
    contexts, incidents = [], []

    def visit(url, width=1280, language="en-GB"):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, locale=language))
        page, home = contexts[-1].new_page(), url.partition("?")[0].partition("#")[0]
        page.set_default_timeout(90_000)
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
