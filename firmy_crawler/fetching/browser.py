"""The optional browser, for pages that need their scripts. It starts on first use and has no network of its own.

The crawler makes a page's requests, under its usual rules for robots, addresses and sizes. Playwright has an event loop
in a thread of its own, since Scrapy's loop cannot start a process on Windows. The methods that use Playwright run
there, and the others on Scrapy's loop.
"""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import cache, cached_property
from http import HTTPStatus
from importlib.util import find_spec
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from ..domains import resolve_link, site_id
from ..errors import FirmyError
from ..extraction.reading.document import Element
from ..extraction.reading.page import read_page
from ..items import Page
from ..messages import Message
from ..vocabulary import vocabulary
from .failures import FetchError, OwnTrouble, Refused, Unreachable, raise_if_shortage
from .page_checks import TRACKER, needs_scripts

if TYPE_CHECKING:
    from playwright import async_api as playwright

T = TypeVar("T")
Download = Callable[[Request], Coroutine[Any, Any, Response]]

FLAGS = [
    # The crawler answers every request of a page. Whatever could bypass it, such as a web socket, leads nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--no-first-run",
]
TABS_AT_ONCE = 3
STEP_SECONDS = 60  # to load a page, or what one click adds
STEP_REQUESTS = 60
QUIET_SECONDS = 0.3
MAX_QUIET_INTERVALS = 10  # after which a page is taken as it is
# The browser's values of these headers are dropped, since the crawler sends its own.
OWN_HEADERS = ("user-agent", "accept-encoding", "accept-language", "cookie", "host", "content-length", "sec-")
CONTROL_ATTRIBUTE = "data-firmy-control"
NUMBER_CONTROLS = """name => document.querySelectorAll("a, button").forEach((e, i) => e.setAttribute(name, i))"""


class Browser:
    """Renders pages in one Chromium process, which Playwright controls."""

    def __init__(self, crawler: Crawler) -> None:
        """Keeps the crawler's settings. Chromium is not started until a page is opened."""
        self.tab_limit = asyncio.Semaphore(TABS_AT_ONCE)  # A caller acquires this before it loads a page to render.
        self._settings = crawler.settings
        self._provider: Any = None
        self._chromium: Any = None
        self._starting = asyncio.Lock()

    @cached_property
    def missing(self) -> str | None:
        """A message that says what must be installed before a page can be rendered, or None if nothing is missing."""
        if not find_spec("scrapy_playwright"):
            return Message("site.no_browser_support")
        return None if find_browser(self._settings["FIRMY_CHROMIUM"]) else Message("site.no_browser")

    async def render(self, page: Page, download: Download) -> Page:
        """Returns the page after its scripts have run. `download` makes the requests of those scripts."""
        async with self.open(page, download) as tab:
            return await tab.load()

    @asynccontextmanager
    async def open(self, page: Page, download: Download) -> AsyncIterator["Tab"]:
        """Yields a new tab in which the page can be loaded, and closes it. Raises FirmyError if the browser fails."""
        if self.missing:
            raise FirmyError(self.missing)
        try:
            window = await _run_on(_browser_loop(), self._new_window())
            try:
                yield Tab(window, page, download, self._settings.getint("DOWNLOAD_MAXSIZE"))
            finally:
                await _run_on(_browser_loop(), window.context.close())
        except _playwright_error() as error:
            raise FirmyError(Message("site.browser_failed", error=error.message.splitlines()[0][:200])) from None
        except OSError as error:
            raise_if_shortage(error)
            raise

    async def close(self) -> None:
        """Stops Chromium and Playwright's driver, if they were started."""
        with suppress(Exception):  # After Ctrl-C, both may have exited already.
            for started in filter(None, [self._chromium, self._provider]):
                await _run_on(_browser_loop(), started.close())

    async def _new_window(self) -> Any:
        """Returns a blank Playwright page with no cookies or storage. Starts Chromium if it is not running."""
        from scrapy_playwright.handler import Config
        from scrapy_playwright.provider import PlaywrightBrowserProvider

        async with self._starting:
            if not self._provider:
                config = Config.from_settings(self._settings)
                is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox does not run as root.
                program = find_browser(self._settings["FIRMY_CHROMIUM"])
                options = {"executable_path": program, "chromium_sandbox": not is_root} | config.launch_options
                config.launch_options = options | {"args": [*options.get("args", ()), *FLAGS]}
                provider = PlaywrightBrowserProvider(config)
                await provider.start()
                self._provider = provider
            if not self._chromium or not self._chromium.is_connected():
                self._chromium = await self._provider.launch_browser()
        agent = self._settings["USER_AGENT"]
        context = await self._chromium.new_context(user_agent=agent, service_workers="block", accept_downloads=False)
        return await context.new_page()


class Tab:
    """One page that is open in the browser."""

    def __init__(self, window: "playwright.Page", page: Page, download: Download, max_size: int) -> None:
        """Prepares to show the already downloaded `page` in `window`, which is a blank Playwright page.

        `download` makes the requests of the page's scripts. The rendered HTML may have `max_size` characters.
        """
        self._crawler_loop = asyncio.get_running_loop()
        self._window = window
        self._page = page
        self._download = download
        self._max_size = max_size
        self._is_served = False  # The browser's first request is answered with `page`, without a download.
        self._requests = 0
        self._pending_requests = 0
        self._failure: FetchError | None = None

    async def load(self) -> Page:
        """Returns the page after its scripts have run. Raises if a failed request has left the page empty."""
        page = await self._run_step(self._load())
        if isinstance(self._failure, OwnTrouble):
            raise self._failure
        if self._failure and needs_scripts(read_page(Page(page.url, page.content))):
            raise FirmyError(Message("site.scripts_failed", cause=self._failure))
        return page

    async def click(self, control: Element) -> Page:
        """Clicks `control`, a link or a button of the page that this tab last returned, and returns the new page."""
        return await self._run_step(self._click(int(control.get(CONTROL_ATTRIBUTE, 0))))

    async def _run_step(self, step: Coroutine[Any, Any, Page]) -> Page:
        """Runs `step`, a load or a click, in the browser's thread and returns the resulting page.

        Each step may take STEP_SECONDS and make STEP_REQUESTS requests.
        """
        self._requests, self._failure = 0, None
        try:
            page = await asyncio.wait_for(_run_on(_browser_loop(), step), STEP_SECONDS)
        except TimeoutError:
            raise FirmyError(Message("site.scripts_too_slow", seconds=STEP_SECONDS)) from None
        return Page(page.url, page.content)  # The copy omits the parsed tree, which belongs to the browser's thread.

    async def _load(self) -> Page:
        """Loads the page in the browser, and returns it once its scripts have added content or have gone quiet."""
        await self._window.route("**/*", self._handle_request)
        await self._window.goto(self._page.url, wait_until="commit")
        return await self._wait_until_settled(lambda page: not needs_scripts(read_page(page)))

    async def _click(self, number: int) -> Page:
        """Clicks the link or button that `_snapshot` gave this number, and returns the page after the click.

        If the page does not change and one of its requests has failed, that failure is raised.
        """
        before = await self._snapshot()
        # The click is sent as an event, because a cookie notice may cover the control.
        await self._window.locator(f'[{CONTROL_ATTRIBUTE}="{number}"]').first.dispatch_event("click")
        page = await self._wait_until_settled(lambda page: page.content != before.content)
        if self._failure and page.content == before.content:
            raise self._failure
        return page

    async def _wait_until_settled(self, is_ready: Callable[[Page], bool]) -> Page:
        """Returns the page once its HTML has stopped changing and `is_ready` accepts it.

        After MAX_QUIET_INTERVALS checks with no network activity, the page is returned in any case.
        """
        last_content, quiet_intervals = None, 0
        while True:
            requests = self._requests
            await asyncio.sleep(QUIET_SECONDS)
            if self._pending_requests or requests != self._requests:
                continue
            quiet_intervals += 1
            with suppress(_playwright_error()):  # A snapshot fails while the browser is navigating.
                page = await self._snapshot()
                if quiet_intervals > MAX_QUIET_INTERVALS or (page.content == last_content and is_ready(page)):
                    return page
                last_content = page.content

    async def _snapshot(self) -> Page:
        """Returns the page's present HTML, with its links and buttons numbered so that they can be clicked."""
        await self._window.evaluate(NUMBER_CONTROLS, CONTROL_ATTRIBUTE)
        content = await self._window.content()
        if len(content) > self._max_size > 0:
            raise Refused(Message("site.rendered_too_large", megabytes=self._max_size / 1e6))
        return Page(self._window.url if self._window.url.startswith("http") else self._page.url, content)

    async def _handle_request(self, route: "playwright.Route") -> None:
        """Answers or aborts a request that the browser wants to make, and remembers the first download that fails."""
        self._pending_requests += 1
        try:
            reply = await self._reply(route.request)
        except FetchError as error:
            self._failure, reply = self._failure or error, None
        finally:
            self._pending_requests -= 1
        with suppress(_playwright_error()):  # The tab may have closed meanwhile.
            await (route.fulfill(**reply) if reply else route.abort("aborted"))

    async def _reply(self, request: "playwright.Request") -> dict[str, Any] | None:
        """Returns the arguments for Playwright's `route.fulfill` that answer a request, or None to abort the request.

        Only scripts, XHR and fetch requests and the site's own pages are downloaded. Other sites' trackers are not.
        """
        kind, url = request.resource_type, resolve_link(request.url, "")
        if kind == "document" and not self._is_served:
            self._is_served = True
            return {"body": self._page.content, "content_type": "text/html; charset=utf-8"}
        if kind == "stylesheet":  # We need no styles, but some applications stop if a stylesheet fails.
            return {"body": "", "content_type": "text/css"}
        is_own = site_id(request.url) == site_id(self._page.url)
        is_wanted = is_own if kind == "document" else kind in ("script", "xhr", "fetch")
        if not url or not is_wanted or self._requests >= STEP_REQUESTS or (not is_own and TRACKER.search(url)):
            return None
        self._requests += 1
        headers = {name: value for name, value in request.headers.items() if not name.startswith(OWN_HEADERS)}
        # The crawler follows redirects itself, because the browser would follow them without our checks.
        meta = {"check_redirect": self._stay_on_site if kind == "document" else None}
        asked = Request(url, method=request.method, headers=headers, body=request.post_data_buffer, meta=meta)
        response = await _run_on(self._crawler_loop, self._download(asked))
        if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise Unreachable(Message("site.http", status=response.status))
        content_type = response.headers.to_unicode_dict().get("Content-Type", "")
        return {"status": response.status, "body": response.body, "content_type": content_type}

    def _stay_on_site(self, url: str) -> None:
        """Raises Refused if `url`, the target of a redirect, is on another site than the tab's page."""
        if site_id(url) != site_id(self._page.url):
            raise Refused(Message("site.redirects_away"))


def find_browser(named: str | None = None) -> str | None:
    """Returns the path of the named program, or else of an installed Chromium, Chrome or Edge."""
    programs = [named] if named else map(os.path.expandvars, vocabulary("browsers", __package__)["programs"])
    return next(filter(None, map(shutil.which, programs)), None)


def _playwright_error() -> type["playwright.Error"]:
    """Returns the class of Playwright's errors, which can be imported only with the `browser` extra."""
    from playwright.async_api import Error

    return Error


@cache
def _browser_loop() -> asyncio.AbstractEventLoop:
    """Returns the event loop for Playwright, and starts its thread on first use."""
    loop: asyncio.AbstractEventLoop = getattr(asyncio, "ProactorEventLoop", asyncio.SelectorEventLoop)()
    Thread(target=loop.run_forever, name="browser", daemon=True).start()
    return loop


async def _run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine on another thread's event loop, and returns its result. A cancellation is passed on."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))
