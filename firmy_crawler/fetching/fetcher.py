"""Fetches for one site or one directory, through Scrapy's engine, politely and within limits."""

import asyncio
import math
import re
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any, Self
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from ..messages import Message
from .downloader.robots import Robots, robots_of, robots_url
from .downloader.session import SiteSession
from .failures import FetchError, NoConnection, Refused, Unreachable

__all__ = ["Fetcher", "robots_url"]

REDIRECTS = {301, 302, 303, 307, 308}
BACKOUT_SECONDS = 0.02
_SAFE = re.compile(r"[A-Za-z0-9:/._-]+")  # a URL that needs no escaping, which costs a tenth of a request
_places: WeakKeyDictionary[Crawler, AbstractAsyncContextManager[Any]] = WeakKeyDictionary()


class Fetcher:
    """`delay` and `permitted` apply to the host of `url` alone. So does `is_local`, which lets it be private."""

    def __init__(
        self,
        crawler: Crawler,
        url: str,
        *,
        is_local: bool,
        delay: float = 0,
        permitted: bool = False,
        seconds: float = math.inf,
        size: float = math.inf,
    ) -> None:
        self.settings = crawler.settings
        self.session = SiteSession(crawler, url, is_local, permitted, seconds, size)
        self.session.slow_down(url, delay)
        self._engine = crawler.engine
        # The engine keeps CONCURRENT_REQUESTS only for requests that come from its scheduler.
        if crawler not in _places:
            most = crawler.settings.getint("CONCURRENT_REQUESTS")
            _places[crawler] = asyncio.Semaphore(most) if most else nullcontext()
        self._place = _places[crawler]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.session.close()

    @property
    def answered(self) -> tuple[str, float] | None:
        """The last URL that got any answer, and when."""
        return self.session.answered

    @property
    def no_connection(self) -> NoConnection | None:
        """The last failure that may be our network's."""
        return self.session.no_connection

    async def get(self, url: str, check: Callable[[str], None] | None = None) -> Response:
        """A text page of any status. `check` sees each redirect's target, and raises to refuse it."""
        meta = {"verbatim_url": bool(_SAFE.fullmatch(url)), "pages_only": True, "check_redirect": check}
        response = await self.download(Request(url, meta=meta))
        if response.status in REDIRECTS and response.headers.get("Location"):
            if not self.settings.getbool("REDIRECT_ENABLED"):
                raise Unreachable(Message("site.redirects_off", status=response.status))
            raise Refused(Message("site.bad_redirect"))
        return response

    async def download(self, request: Request) -> Response:
        """With retries and redirects, where robots.txt allows."""
        async with self._place:
            await self._engine_ready()
            try:
                return await self.session.download(request)
            except FetchError:
                raise
            except Exception:
                await self._engine_ready()  # an error of an engine that is closing is not the site's
                raise

    async def send(self, request: Request) -> Response:
        """One request, once, with no look at robots.txt."""
        request.meta.update(dont_obey_robotstxt=True, dont_retry=True, dont_redirect=True)
        return await self.download(request)

    async def robots(self, url: str) -> Robots:
        return await robots_of(self.session, url)

    def slow_down(self, url: str, delay: float) -> None:
        """From now on, leaves at least `delay` seconds between an answer of that host and the next request."""
        self.session.slow_down(url, delay)

    async def _engine_ready(self) -> None:
        """An engine that is closing waits for its downloads to end, so none may start. The site is then cancelled."""
        while self._engine.needs_backout():
            await asyncio.sleep(BACKOUT_SECONDS)
