"""Fetches for one site or one directory, through Scrapy's engine, politely and within limits."""

import asyncio
import re
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any, Self
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from ..messages import Message
from .downloader.session import SiteSession
from .downloader.site_limits import is_redirect
from .failures import FetchError, Refused, Unreachable

BACKOUT_SECONDS = 0.02
_PLAIN_URL = re.compile(r"[A-Za-z0-9:/._-]+")  # Such a URL needs no escaping, which costs a tenth of a request.
_request_limits: WeakKeyDictionary[Crawler, AbstractAsyncContextManager[Any]] = WeakKeyDictionary()


class Fetcher(SiteSession):
    """The session of one site or directory, with the methods that its crawl calls. `async with` closes it."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def get(self, url: str, check: Callable[[str], None] | None = None) -> Response:
        """Returns a text page of any status. `check` is given each redirect's target, and raises to refuse it."""
        meta = {"verbatim_url": bool(_PLAIN_URL.fullmatch(url)), "pages_only": True, "check_redirect": check}
        response = await self.download(Request(url, meta=meta))
        if is_redirect(response):
            if not self.settings.getbool("REDIRECT_ENABLED"):
                raise Unreachable(Message("site.redirects_off", status=response.status))
            raise Refused(Message("site.bad_redirect"))
        return response

    async def download(self, request: Request) -> Response:
        """Waits until the engine can take the request, and returns its response after any retries and redirects."""
        async with _request_limit(self.crawler):
            await self._wait_for_engine()
            try:
                return await self.send(request)
            except FetchError:
                raise
            except Exception:
                await self._wait_for_engine()  # An error of an engine that is closing is not the site's.
                raise

    async def _wait_for_engine(self) -> None:
        """Waits while the engine is busy. If it is closing, no download may start, so this waits to be cancelled."""
        while self.crawler.engine.needs_backout():
            await asyncio.sleep(BACKOUT_SECONDS)


def _request_limit(crawler: Crawler) -> AbstractAsyncContextManager[Any]:
    """Returns our semaphore for CONCURRENT_REQUESTS. Our requests skip the scheduler, so Scrapy does not limit them."""
    if crawler not in _request_limits:
        limit = crawler.settings.getint("CONCURRENT_REQUESTS")
        _request_limits[crawler] = asyncio.Semaphore(limit) if limit else nullcontext()
    return _request_limits[crawler]
