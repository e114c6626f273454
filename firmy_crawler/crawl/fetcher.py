"""Fetches for one site or one directory, politely and within limits."""

import asyncio
import math
import re
import time
from collections.abc import Callable
from typing import Self, cast
from urllib.parse import urljoin, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.signals import response_received
from w3lib.url import safe_url_string

from ..domains import host_of, web_url
from .downloader.handler import SiteSession, host_key
from .downloader.private_addresses import is_loopback, is_private
from .downloader.robots import Robots, retry_after
from .failures import Blocked, NoConnection, Refused, RobotsRefusal, TooSlow, Unreachable

MAX_REDIRECTS = 8
MAX_RETRY_AFTER = 120
REDIRECTS = {301, 302, 303, 307, 308}
RETRIED = {408, 429, 500, 502, 503, 504}
GATEWAY_ERRORS = {502, 503, 504}
_ROBOTS_FILE = re.compile(r"robots|\.txt$")
_SAFE = re.compile(r"[A-Za-z0-9:/._-]+")  # a URL that needs no escaping, which costs a tenth of a request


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
        self._crawler = crawler
        self._own_host = host_key(url)
        self._is_local = is_local
        self._permitted = permitted
        self._seconds_left = seconds  # time spent waiting for other sites on the same server does not count
        self._bytes_left = size
        self._delays = {self._own_host: delay}
        self._ended_at: dict[str, float] = {}
        self._delay_lock = asyncio.Lock()
        self._robots: dict[str, Robots] = {}
        self._robots_lock = asyncio.Lock()
        self._connections = SiteSession({host_of(url)} if is_local else set())
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._retry_delay = crawler.settings.getfloat("FIRMY_RETRY_DELAY")
        self.answered: tuple[str, float] | None = None  # the last URL that got any answer, and when
        self.no_connection: NoConnection | None = None  # the last failure that may be our network's

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._connections.session.close()

    async def get(self, url: str, check: Callable[[str], None] | None = None) -> TextResponse:
        """A text page of any status. `check` sees each redirect's target, and raises to refuse it."""
        for _ in range(MAX_REDIRECTS + 1):
            response = await self.download(_request(url, pages_only=True))
            if not (url := redirect_target(response)):
                return cast(TextResponse, response)
            if check:
                check(url)
        raise Unreachable(f"more than {MAX_REDIRECTS} redirects")

    async def download(self, request: Request) -> Response:
        """One request with no redirects, if robots.txt allows it."""
        host = host_key(request.url)
        if not (self._permitted and host == self._own_host):
            robots = await self.robots(request.url)
            if not robots.allows(request.url):
                raise RobotsRefusal(f"robots.txt of {host} does not allow it")
            if robots.delay > self._seconds_left:
                raise RobotsRefusal(f"robots.txt of {host} asks for {robots.delay:g} s between requests")
            self.slow_down(request.url, robots.delay)
        return await self._send_patiently(request)

    async def robots(self, url: str) -> Robots:
        url = robots_url(url)
        async with self._robots_lock:
            chain: list[str] = []
            while url not in self._robots:
                chain.append(url)
                try:
                    response = await self._send_patiently(_request(url))
                    target = redirect_target(response)
                except Refused:  # as good as missing; a private address is refused again for the page itself
                    response, target = Response(url, status=404), ""
                # A redirect to anything else is a catch-all's, and would fetch a page without leave.
                if _ROBOTS_FILE.search(urlsplit(target).path) and len(chain) <= MAX_REDIRECTS and target not in chain:
                    url = target
                else:
                    self._robots[url] = Robots.from_response(response)
            # A redirect to https or www has fetched that origin's file too.
            self._robots.update(dict.fromkeys(chain, self._robots[url]))
            return self._robots[url]

    async def send(self, request: Request) -> Response:
        """One request, once, with no look at robots.txt."""
        host, name = host_key(request.url), urlsplit(request.url).hostname or "localhost"
        if is_private(name.rstrip(".")) and not (self._is_local and host == self._own_host):
            raise Refused(f"{host} is a private address")
        meta = request.meta
        meta["connections"] = self._connections
        if self._is_local and is_loopback(name):
            meta["proxy"] = None
        if not self._delays.get(host):
            return await self._send_now(request, host)
        async with self._delay_lock:
            await self._wait(self._ended_at.get(host, -math.inf) + self._delays[host] - time.monotonic())
            return await self._send_now(request, host)

    def slow_down(self, url: str, delay: float) -> None:
        """From now on, leaves at least `delay` seconds between an answer of that host and the next request."""
        host = host_key(url)
        self._delays[host] = max(delay, self._delays.get(host, 0))

    async def _wait(self, seconds: float) -> None:
        if seconds > self._seconds_left:
            raise TooSlow("the site took too long")
        if seconds > 0:
            self._seconds_left -= seconds
            await asyncio.sleep(seconds)

    async def _send_now(self, request: Request, host: str) -> Response:
        if self._seconds_left <= 0:
            raise TooSlow("the site took too long")
        if self._bytes_left <= 0:
            raise Refused("the site sent too much")
        meta = request.meta
        meta["download_timeout"] = min(self._timeout, self._seconds_left)
        try:
            response = await self._through_middlewares(request)
        except NoConnection as error:
            self.no_connection = error
            raise
        finally:
            self._seconds_left -= meta.pop("download_latency", 0)
            self._ended_at[host] = time.monotonic()
        self._bytes_left -= len(response.body)
        if meta.get("proxy") and response.status == 407:
            self.no_connection = NoConnection("the proxy asks for a password", ours=True)
            raise self.no_connection
        if meta.get("proxy") and response.status in GATEWAY_ERRORS:
            self.no_connection = NoConnection(f"HTTP {response.status} through the proxy")
        else:
            if not self.answered:
                self.no_connection = None  # that was only another way to spell the site's address
            self.answered = request.url, time.monotonic()
        return response

    async def _through_middlewares(self, request: Request) -> Response:
        """Past Scrapy's engine and its slots: the handler keeps the limits, at a fraction of their CPU time."""
        downloader = self._crawler.engine.downloader
        download = downloader.handlers.download_request_async
        result: Request | Response = request
        while isinstance(result, Request):  # a middleware may ask for another request in its place
            request, result = result, await downloader.middleware.download_async(download, result)
        result.request = request
        self._crawler.signals.send_catch_log(
            response_received, response=result, request=request, spider=self._crawler.spider
        )
        return result

    async def _send_patiently(self, request: Request) -> Response:
        """Tries once more after an error that may pass, and twice when the server says when to come back."""
        for attempt in range(3):
            try:
                response = await self.send(request)
            except NoConnection as error:
                if attempt or not self.answered or isinstance(error, TooSlow):
                    raise
                wait = self._retry_delay
            else:
                if response.status not in RETRIED:
                    break
                asked = retry_after(response)
                wait = max(asked or 0, self._retry_delay * 2**attempt)
                told_to_wait = asked is not None or response.status == 429
                if told_to_wait and (attempt == 2 or wait > min(self._seconds_left, MAX_RETRY_AFTER)):
                    raise Blocked(f"HTTP {response.status}: the server asks to come back later")
                if told_to_wait:
                    self.slow_down(request.url, self._retry_delay)
                elif attempt:
                    break
            await self._wait(wait)
        return response


def _request(url: str, **meta: object) -> Request:
    return Request(url, meta={"verbatim_url": bool(_SAFE.fullmatch(url)), **meta})


def robots_url(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}/robots.txt"


def resolve_link(base: str, href: str) -> str | None:
    """The http or https URL that a link or a redirect leads to."""
    try:
        url = urljoin(base, href.strip())
        checked = web_url(url) if url[:6].lower() in ("http:/", "https:") else None
        return checked and (checked if _SAFE.fullmatch(checked) else safe_url_string(checked))
    except ValueError:
        return None


def redirect_target(response: Response) -> str:
    """Empty if the response is no redirect."""
    location = response.headers.get("Location") if response.status in REDIRECTS else None
    if not location:
        return ""
    if url := resolve_link(response.url, location.decode(errors="replace")):
        return url
    raise Refused("redirects to something that is not a web address")
