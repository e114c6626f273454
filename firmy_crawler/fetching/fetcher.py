"""Sends the requests of one site or directory through Scrapy's engine, and holds the state that they share."""

import asyncio
import math
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, nullcontext
from copy import copy
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

from aiohttp import ClientSession
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from ..decoding import decode_page
from ..items import Page
from ..messages import Message
from ..scrapy_internals import CookieJar
from .failures import Blocked, FetchError, Ignored, NoConnection, Refused, TooSlow, Unreachable, raise_if_shortage

BACKOUT_SECONDS = 0.02
BLOCKING_STATUSES = {401, 403, 429, 451}
REDIRECT_STATUSES = {301, 302, 303, 307, 308}
BINARY_SAMPLE = 1024  # characters at the start of a response
MAX_NULLS = 2  # A response with more null characters in that sample is a binary file.
PAGE_END_BYTES = 300  # in which the closing tag of a whole page is looked for
_END_OF_PAGE = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
_PLAIN_URL = re.compile(r"[A-Za-z0-9:/._-]+")  # Such a URL needs no escaping, which costs a tenth of a request.
_request_limits: WeakKeyDictionary[Crawler, AbstractAsyncContextManager[None]] = WeakKeyDictionary()

RedirectCheck = Callable[[str], None]  # is given a redirect's target, and raises to refuse it


class Robots(NamedTuple):
    """The rules of one robots.txt, which are None if it is missing, and the sitemaps that it names."""

    rules: RobotParser | None = None
    sitemaps: Sequence[str] = ()


class Fetcher:
    """Sends one site's requests, and holds its limits, connections, cookies and robots.txt rules.

    Each request carries its Fetcher in `meta`, where the middlewares and the download handler find it.
    """

    def __init__(
        self,
        crawler: Crawler,
        url: str,
        *,
        is_local: bool,
        permitted: bool = False,
        seconds: float = math.inf,
        size: float = math.inf,
    ) -> None:
        """Prepares to fetch the site at `url`, which may use `seconds` of time and `size` bytes in all.

        With `is_local`, the host of `url` may have a private IP address. With `permitted`, that host's robots.txt is
        ignored. Neither applies to any other host.
        """
        self.crawler = crawler
        self.settings = crawler.settings
        self.local_host = host_key(url) if is_local else None
        self.permitted_host = host_key(url) if permitted else None
        self.seconds_left = seconds  # Time spent waiting for other sites on the same server does not count.
        self.bytes_left = size
        self.checks_certificates = False
        self.is_guess = False  # Most guessed domains do not exist, so a proxy's error for one is not retried.
        self.needs_repair = False  # After one malformed response, the headers of all later ones are repaired.
        self.is_closed = False
        self.answered: tuple[str, float] | None = None  # This is the last URL that got a response, and the time.
        self.no_connection: NoConnection | None = None  # The last failure to connect may mean a network outage.
        self.client: ClientSession | None = None  # The download handler opens the client.
        self.addresses: dict[str, list[str]] = {}  # Each host name is looked up only once.
        self.allowed_addresses: dict[str, list[str]] = {}  # The client can connect only to these IP addresses.
        self.cookies: CookieJar | None = None
        self.robots: dict[str, Robots] = {}  # The key is the URL of a robots.txt.
        self.robots_lock = asyncio.Lock()
        self.held_semaphores = ExitStack()  # The semaphores are released when a download ends or is redirected.
        # Each host has a time when a retry may start, a pause between requests, and a time when its last request ended.
        self._retry_at: dict[str, float] = defaultdict(float)
        self._delays: dict[str, float] = defaultdict(float)
        self._ended_at: dict[str, float] = defaultdict(lambda: -math.inf)
        self._delay_lock = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """Closes the site's connections."""
        self.is_closed = True
        self.held_semaphores.close()
        if self.client:
            await self.client.close()

    async def get(self, url: str, check: RedirectCheck | None = None) -> Response:
        """Downloads a text page and returns the response, whatever its HTTP status. Raises Refused for other files.

        `check` is called with each redirect's target, and raises to refuse that redirect.
        """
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
                await self._wait_for_engine()  # If the engine is closing, the site must not be blamed for the error.
                raise

    async def send(self, request: Request) -> Response:
        """Returns the response to a request, like `download` but without first waiting for room in Scrapy's engine.

        Every failure that a site can cause is raised as a FetchError.
        """
        request.meta["firmy_fetcher"] = self
        try:
            response = await self.crawler.engine.download_async(request)
            self.bytes_left -= len(response.body)
            is_cut = "dataloss" in response.flags and response.status == 200 and not ends_like_a_page(response.body)
            if is_cut and self.settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS"):
                raise NoConnection(Message("site.broke_off", host=host_key(response.url)))
            return response
        except NoConnection as error:
            self.no_connection = copy(error)  # The error's traceback would keep the response in memory.
            raise
        except (IgnoreRequest, StopDownload) as error:
            raise Ignored(Message("site.dropped", error=repr(error))) from None
        except OSError as error:  # The HTTP cache may have filled the disk, for example.
            raise_if_shortage(error)
            raise
        finally:
            self.held_semaphores.close()

    def slow_down(self, url: str, delay: float) -> None:
        """From now on, leaves at least `delay` seconds between a response of the URL's host and the next request."""
        self._delays[host_key(url)] = max(delay, self._delays[host_key(url)])

    def delay_retry(self, url: str, seconds: float) -> None:
        """Lets no request to the URL's host start for the given time."""
        self._retry_at[host_key(url)] = time.monotonic() + seconds

    @asynccontextmanager
    async def host_delay(self, url: str) -> AsyncIterator[None]:
        """Waits until the URL's host may get another request, and on leaving records when that request ended.

        The wait is for a Crawl-delay, a Retry-After or the pause before a retry. It counts against the site's time
        limit, and TooSlow is raised if it would exceed that limit.
        """
        host = host_key(url)
        async with self._delay_lock if self._delays[host] else nullcontext():
            wait = max(self._ended_at[host] + self._delays[host], self._retry_at[host]) - time.monotonic()
            if wait > self.seconds_left:
                raise TooSlow(Message("site.too_slow"))
            if wait > 0:
                self.seconds_left -= wait
                await asyncio.sleep(wait)
            try:
                yield
            finally:
                self._ended_at[host] = time.monotonic()

    async def hold(self, semaphore: asyncio.Semaphore) -> None:
        """Acquires a semaphore that limits large responses, and keeps it until the download ends or is redirected."""
        await semaphore.acquire()
        self.held_semaphores.callback(semaphore.release)

    async def _wait_for_engine(self) -> None:
        """Waits until Scrapy's engine accepts requests. If the engine is closing, the wait lasts until cancelled."""
        while self.crawler.engine.needs_backout():
            await asyncio.sleep(BACKOUT_SECONDS)


def _request_limit(crawler: Crawler) -> AbstractAsyncContextManager[None]:
    """Returns the crawler's semaphore that enforces CONCURRENT_REQUESTS, or a no-op context if that setting is 0.

    Scrapy enforces the setting only for scheduled requests, and ours skip the scheduler.
    """
    if crawler not in _request_limits:
        limit = crawler.settings.getint("CONCURRENT_REQUESTS")
        _request_limits[crawler] = asyncio.Semaphore(limit) if limit else nullcontext()
    return _request_limits[crawler]


def fetcher_of(request: Request) -> Fetcher | None:
    """Returns the Fetcher that sent the request, or None if the user's own pipeline or middleware did."""
    return request.meta.get("firmy_fetcher")


def proxy_of(request: Request) -> str | None:
    """Returns the URL of the proxy that a request goes through, or None if the request goes directly.

    A request with `checked_addresses` in its meta goes directly to those IP addresses, even if it has a proxy.
    """
    return None if request.meta.get("checked_addresses") else request.meta.get("proxy")


def host_key(url: str) -> str:
    """Returns the URL's host and port without `www.`, by which the limits per host are counted."""
    return url.split("/", 3)[2].removeprefix("www.")


def header_text(message: Request | Response, name: str) -> str:
    """Returns the value of a header, or "" if it is missing."""
    return (message.headers.get(name) or b"").decode("latin-1")


def is_redirect(response: Response) -> bool:
    """Returns whether the response has a redirect's status and a Location header."""
    return response.status in REDIRECT_STATUSES and "Location" in response.headers


def ends_like_a_page(body: bytes | bytearray) -> bool:
    """Returns whether the body has `</html>` or `</body>` near its end, which shows that no content was cut off."""
    return bool(_END_OF_PAGE.search(body[-PAGE_END_BYTES:]))


def as_page(response: Response) -> Page:
    """Returns the response as a decoded page. Raises a FetchError for an error status, a block or a binary file."""
    if response.status in BLOCKING_STATUSES or "cf-mitigated" in response.headers:
        raise Blocked(Message("site.http", status=response.status))
    if not 200 <= response.status < 300:
        raise Unreachable(Message("site.http", status=response.status))
    text = decode_page(response.body, header_text(response, "Content-Type"))
    if text.startswith("%PDF") or text.count("\0", 0, BINARY_SAMPLE) > MAX_NULLS:
        raise Refused(Message("site.binary"))
    return Page(response.url, text)
