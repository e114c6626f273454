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
from .script_pages import COUNTER, needs_scripts

Download = Callable[[Request], Coroutine[Any, Any, Response]]

CONTROL_ATTRIBUTE = "data-firmy-control"
STEP_SECONDS = 60  # to load a page, or what one click adds
STEP_REQUESTS = 60
QUIET_SECONDS = 0.3
PATIENCE = 10  # quiet spells, where nothing has happened yet
OWN_HEADERS = ("user-agent", "accept-encoding", "accept-language", "cookie", "host", "content-length", "sec-")
NUMBER_CONTROLS = """name => document.querySelectorAll("a, button").forEach((e, i) => e.setAttribute(name, i))"""


class Tab:
    """Made and called on Scrapy's loop. The methods with an underscore run on the browser's."""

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
        self._waiting = 0
        self._failure: FetchError | None = None

    async def load(self) -> Page:
        """The page once its scripts are done."""
        return await run_on(self._browser_loop, self._load())

    async def click(self, control: Element) -> Page:
        """`control` is a link or a button in the last page that this tab gave."""
        return await run_on(self._browser_loop, self._click(int(control.get(CONTROL_ATTRIBUTE, 0))))

    async def _load(self) -> Page:
        async with self._step():
            await self._window.route("**/*", self._answer)
            await self._window.goto(self._page.url, wait_until="commit")
            page = await self._settled(lambda page: not needs_scripts(read_page(page)))
        if isinstance(self._failure, OwnTrouble):
            raise self._failure
        if self._failure and needs_scripts(read_page(page)):
            raise FirmyError(Message("site.scripts_failed", cause=self._failure))
        return Page(page.url, page.content)  # without the tree, which belongs to this thread

    async def _click(self, number: int) -> Page:
        async with self._step():
            before = await self._snapshot()
            # An event rather than the mouse, which a cookie notice may cover.
            await self._window.locator(f'[{CONTROL_ATTRIBUTE}="{number}"]').first.dispatch_event("click")
            page = await self._settled(lambda page: page.content != before.content)
        if self._failure and page.content == before.content:
            raise self._failure
        return page

    @asynccontextmanager
    async def _step(self) -> AsyncIterator[None]:
        self._requests, self._failure = 0, None
        try:
            async with asyncio.timeout(STEP_SECONDS):
                yield
        except TimeoutError:
            raise FirmyError(Message("site.scripts_too_slow", seconds=STEP_SECONDS)) from None

    async def _settled(self, is_ready: Callable[[Page], bool]) -> Page:
        """Waits for a spell with no request and no change. A page that keeps moving is taken as it is."""
        last, spells = None, 0
        while True:
            requests = self._requests
            await asyncio.sleep(QUIET_SECONDS)
            if self._waiting or requests != self._requests:
                continue
            spells += 1
            with suppress(Error):  # in the middle of a navigation
                page = await self._snapshot()
                if spells > PATIENCE or (page.content == last and is_ready(page)):
                    return page
                last = page.content

    async def _snapshot(self) -> Page:
        await self._window.evaluate(NUMBER_CONTROLS, CONTROL_ATTRIBUTE)
        content = await self._window.content()
        if len(content) > self._max_size > 0:
            raise Refused(Message("site.rendered_too_large", megabytes=self._max_size / 1000000.0))
        return Page(self._window.url if self._window.url.startswith("http") else self._page.url, content)

    async def _answer(self, route: Route) -> None:
        self._waiting += 1
        try:
            reply = await self._reply(route)
        except FetchError as error:
            self._failure, reply = self._failure or error, None
        finally:
            self._waiting -= 1
        with suppress(Error):  # the tab has closed
            await (route.fulfill(**reply) if reply else route.abort("aborted"))

    async def _reply(self, route: Route) -> dict[str, Any] | None:
        request = route.request
        kind = request.resource_type
        if kind == "document" and not self._is_served:
            self._is_served = True
            return {"body": self._page.content, "content_type": "text/html; charset=utf-8"}
        if kind == "stylesheet":  # of no use, but some applications stop when one fails
            return {"body": "", "content_type": "text/css"}
        is_own = site_id(request.url) == site_id(self._page.url)
        is_wanted = is_own if kind == "document" else kind in ("script", "xhr", "fetch")
        if not is_wanted or self._requests >= STEP_REQUESTS or (not is_own and COUNTER.search(request.url)):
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
        if site_id(url) != site_id(self._page.url):
            raise Refused(Message("site.redirects_away"))
