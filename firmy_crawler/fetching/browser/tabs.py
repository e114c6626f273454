"""One page in the browser. Its requests go through the crawler, under the same robots, address and size rules."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from typing import Any

from playwright.async_api import Error, Route
from playwright.async_api import Page as BrowserPage
from scrapy import Request
from scrapy.http import Response

from ...domains import site_id
from ...errors import FirmyError
from ...extraction.reading.document import Element
from ...extraction.reading.links import resolve_link
from ...extraction.reading.page import read_page
from ...items import Page
from ...messages import Message
from ..failures import FetchError, OwnTrouble, Refused, Unreachable
from .event_loop import run_on
from .script_pages import TRACKER, needs_scripts

Download = Callable[[Request], Coroutine[Any, Any, Response]]

CONTROL_ATTRIBUTE = "data-firmy-control"
STEP_SECONDS = 60  # to load a page, or what one click adds
STEP_REQUESTS = 60
QUIET_SECONDS = 0.3
MAX_QUIET_SPELLS = 10  # after which a page is taken as it is
# The browser's values of these headers are dropped, since the crawler sends its own.
OWN_HEADERS = ("user-agent", "accept-encoding", "accept-language", "cookie", "host", "content-length", "sec-")
NUMBER_CONTROLS = """name => document.querySelectorAll("a, button").forEach((e, i) => e.setAttribute(name, i))"""


class Tab:
    """One open page. The public methods run on Scrapy's event loop, and the others on the browser's."""

    def __init__(
        self, loop: asyncio.AbstractEventLoop, window: BrowserPage, page: Page, download: Download, max_size: int
    ) -> None:
        self._browser_loop = loop
        self._crawler_loop = asyncio.get_running_loop()
        self._window = window
        self._page = page
        self._download = download
        self._max_size = max_size
        self._is_served = False
        self._requests = 0
        self._pending_requests = 0
        self._failure: FetchError | None = None

    async def load(self) -> Page:
        """Returns the page once its scripts are done."""
        return await run_on(self._browser_loop, self._load())

    async def click(self, control: Element) -> Page:
        """Clicks a link or a button of the last page that this tab returned, and returns the page as it is then."""
        return await run_on(self._browser_loop, self._click(int(control.get(CONTROL_ATTRIBUTE, 0))))

    async def _load(self) -> Page:
        """Loads the page. Raises if it stays empty because one of its requests failed."""
        async with self._limited_step():
            await self._window.route("**/*", self._handle_request)
            await self._window.goto(self._page.url, wait_until="commit")
            page = await self._wait_until_settled(lambda page: not needs_scripts(read_page(page)))
        if isinstance(self._failure, OwnTrouble):
            raise self._failure
        if self._failure and needs_scripts(read_page(page)):
            raise FirmyError(Message("site.scripts_failed", cause=self._failure))
        return Page(page.url, page.content)  # The parsed tree belongs to this thread, so it stays behind.

    async def _click(self, number: int) -> Page:
        """Clicks the control with this number from `_snapshot`. Raises if a request fails and nothing changes."""
        async with self._limited_step():
            before = await self._snapshot()
            # The click is sent as an event, because a cookie notice may cover the control.
            await self._window.locator(f'[{CONTROL_ATTRIBUTE}="{number}"]').first.dispatch_event("click")
            page = await self._wait_until_settled(lambda page: page.content != before.content)
        if self._failure and page.content == before.content:
            raise self._failure
        return page

    @asynccontextmanager
    async def _limited_step(self) -> AsyncIterator[None]:
        """Gives one load or one click a new allowance of time and requests."""
        self._requests, self._failure = 0, None
        try:
            async with asyncio.timeout(STEP_SECONDS):
                yield
        except TimeoutError:
            raise FirmyError(Message("site.scripts_too_slow", seconds=STEP_SECONDS)) from None

    async def _wait_until_settled(self, is_ready: Callable[[Page], bool]) -> Page:
        """Returns the page once it makes no requests, has stopped changing and passes `is_ready`.

        After more than MAX_QUIET_SPELLS intervals without a request, it returns the page as it is.
        """
        last, spells = None, 0
        while True:
            requests = self._requests
            await asyncio.sleep(QUIET_SECONDS)
            if self._pending_requests or requests != self._requests:
                continue
            spells += 1
            with suppress(Error):  # in the middle of a navigation
                page = await self._snapshot()
                if spells > MAX_QUIET_SPELLS or (page.content == last and is_ready(page)):
                    return page
                last = page.content

    async def _snapshot(self) -> Page:
        """Returns the page's present HTML, with its links and buttons numbered so that they can be clicked."""
        await self._window.evaluate(NUMBER_CONTROLS, CONTROL_ATTRIBUTE)
        content = await self._window.content()
        if len(content) > self._max_size > 0:
            raise Refused(Message("site.rendered_too_large", megabytes=self._max_size / 1e6))
        return Page(self._window.url if self._window.url.startswith("http") else self._page.url, content)

    async def _handle_request(self, route: Route) -> None:
        """Answers or aborts one of the page's requests, and keeps the first failure."""
        self._pending_requests += 1
        try:
            reply = await self._reply(route)
        except FetchError as error:
            self._failure, reply = self._failure or error, None
        finally:
            self._pending_requests -= 1
        with suppress(Error):  # the tab has closed
            await (route.fulfill(**reply) if reply else route.abort("aborted"))

    async def _reply(self, route: Route) -> dict[str, Any] | None:
        """Returns Playwright's arguments for the response, or None to abort the request.

        Only scripts, data and the site's own pages are downloaded, and no trackers.
        """
        request = route.request
        kind = request.resource_type
        if kind == "document" and not self._is_served:
            self._is_served = True
            return {"body": self._page.content, "content_type": "text/html; charset=utf-8"}
        if kind == "stylesheet":  # We need no styles, but some applications stop if a stylesheet fails.
            return {"body": "", "content_type": "text/css"}
        is_own = site_id(request.url) == site_id(self._page.url)
        is_wanted = is_own if kind == "document" else kind in ("script", "xhr", "fetch")
        if not is_wanted or self._requests >= STEP_REQUESTS or (not is_own and TRACKER.search(request.url)):
            return None
        self._requests += 1
        headers = {name: value for name, value in request.headers.items() if not name.startswith(OWN_HEADERS)}
        if not (url := resolve_link(request.url, "")):
            return None
        # The crawler follows the redirects, which the browser would do without asking.
        meta = {"check_redirect": self._stay_on_site if kind == "document" else None}
        asked = Request(url, method=request.method, headers=headers, body=request.post_data_buffer, meta=meta)
        response = await run_on(self._crawler_loop, self._download(asked))
        if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise Unreachable(Message("site.http", status=response.status))
        content_type = response.headers.to_unicode_dict().get("Content-Type", "")
        return {"status": response.status, "body": response.body, "content_type": content_type}

    def _stay_on_site(self, url: str) -> None:
        """Refuses a redirect to another site."""
        if site_id(url) != site_id(self._page.url):
            raise Refused(Message("site.redirects_away"))
