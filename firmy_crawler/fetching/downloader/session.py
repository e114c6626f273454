"""The state of one site's downloads, its cookies included. It travels in the requests' meta, and ends with the site."""

import asyncio
import logging
import math
import time
from dataclasses import dataclass, field
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured, StopDownload
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.robotstxt import RobotParser

from ...messages import Message, message_of
from ..descriptors import as_shortage
from ..failures import Ignored, NoConnection, TooSlow
from .connections import Connections
from .old_servers import ends_like_a_page

META_KEY = "firmy_session"
AGENT = "firmy-crawler"  # the name by which a robots.txt addresses us

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Robots:
    """The rules of one robots.txt, and the sitemaps that it names."""

    rules: RobotParser | None = None
    sitemaps: list[str] = field(default_factory=list)

    def allows(self, url: str) -> bool:
        return not self.rules or self.rules.allowed(url, AGENT)

    @property
    def delay(self) -> float:
        """The Crawl-delay in seconds, or 0."""
        return (self.rules and self.rules.crawl_delay(AGENT)) or 0


class SiteSession:
    """What the middlewares and the download handler know of one site."""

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
        """Starts the session of the site at `url`, which may use `seconds` of time and `size` bytes in all.

        `is_local` lets the host of `url` be private, and `permitted` lifts its robots.txt. Neither applies to any other
        host.
        """
        self.crawler = crawler
        self.settings = crawler.settings
        self.own_host = host_key(url)
        self.is_local = is_local
        self.permitted = permitted
        self.seconds_left = seconds  # Time spent waiting for other sites on the same server does not count.
        self.bytes_left = size
        self.connections = Connections()
        self.addresses: dict[str, list[str]] = {}  # by name; empty if there is no such name
        self.cookies: CookieJar | None = None
        self.robots: dict[str, Robots] = {}  # by the file's URL
        self.robots_lock = asyncio.Lock()
        # By `host_key`: the pause between requests, when the last one ended, and when a retry may start.
        self.delays: dict[str, float] = {}
        self.ended_at: dict[str, float] = {}
        self.not_before: dict[str, float] = {}
        self.delay_lock = asyncio.Lock()
        self.certificate_names: dict[Any, str] = {}  # by certificate, so that each is parsed once
        self.checks_certificates = False
        self.is_guess = False  # Most guessed domains do not exist, so a proxy's error for one is not retried.
        self.answered: tuple[str, float] | None = None  # the last URL that got any response, and when
        self.no_connection: NoConnection | None = None  # the last failure that may be our network's
        self._held: list[asyncio.Semaphore] = []

    async def send(self, request: Request) -> Response:
        """Sends a request through Scrapy's engine at once. Whatever a site can do wrong is raised as a FetchError."""
        request.meta[META_KEY] = self
        try:
            response = await self.crawler.engine.download_async(request)
        except (IgnoreRequest, StopDownload) as error:
            raise Ignored(Message("site.dropped", error=repr(error))) from None
        except OSError as error:  # from the HTTP cache, for example
            raise as_shortage(error) or error from None
        finally:
            self.release_held()
        self.bytes_left -= len(response.body)
        is_cut_short = "dataloss" in response.flags and response.status == 200 and not ends_like_a_page(response.body)
        if is_cut_short and self.settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS"):
            self.no_connection = NoConnection(Message("site.broke_off", host=host_key(response.url)))
            raise NoConnection(message_of(self.no_connection))
        return response

    async def wait(self, seconds: float) -> None:
        """Sleeps at the cost of the site's time, or raises TooSlow if it has not that much left."""
        if seconds > self.seconds_left:
            raise TooSlow(Message("site.too_slow"))
        if seconds > 0:
            self.seconds_left -= seconds
            await asyncio.sleep(seconds)

    def slow_down(self, url: str, delay: float) -> None:
        """From now on, leaves at least `delay` seconds between a response of the URL's host and the next request."""
        if delay:
            host = host_key(url)
            self.delays[host] = max(delay, self.delays.get(host, 0))

    def saw_answer(self, url: str) -> None:
        """Notes that a server has responded, which shows that our network works."""
        if not self.answered:
            self.no_connection = None  # The earlier failure was only at another form of the site's address.
        self.answered = url, time.monotonic()

    async def hold(self, semaphore: asyncio.Semaphore) -> None:
        """Acquires a semaphore that limits heavy responses, until the download ends or the next request starts."""
        await semaphore.acquire()
        self._held.append(semaphore)

    def release_held(self) -> None:
        """Releases the semaphores that `hold` has acquired."""
        while self._held:
            self._held.pop().release()

    async def close(self) -> None:
        self.release_held()
        await self.connections.close()


def session_of(request: Request) -> SiteSession | None:
    """Returns the request's session, or None for a request that the user's own pipeline or middleware has made."""
    return request.meta.get(META_KEY)


def host_key(url: str) -> str:
    """Returns the URL's host and port without `www.`, by which the limits per host are counted."""
    return url.split("/", 3)[2].removeprefix("www.")


class CookiesMiddleware:
    """Keeps a site's cookies while the site is in progress.

    Scrapy's own keeps them for ever, and downloads the list of public suffixes, which a jar for one site does not need.
    """

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._debug = crawler.settings.getbool("COOKIES_DEBUG")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        """Sends the site's cookies, after adding to them any that were set on the request itself."""
        if request.meta.get("dont_merge_cookies"):
            return
        if given := request.cookies:  # by the user's middleware
            pairs = given.items() if isinstance(given, dict) else [(each["name"], each["value"]) for each in given]
            lines = [f"{name!s}={value!s}; Path=/" for name, value in pairs]
            self.process_response(request, Response(request.url, headers={"Set-Cookie": lines}))
        if (session := session_of(request)) and session.cookies is not None:
            request.headers.pop("Cookie", None)
            session.cookies.add_cookie_header(request)
            if self._debug:
                logger.debug("Sending cookies to %s: %s", request, request.headers.getlist("Cookie"))

    def process_response(self, request: Request, response: Response) -> Response:
        """Keeps the cookies that the response sets."""
        session = session_of(request)
        if session and b"Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            if session.cookies is None:
                session.cookies = CookieJar()
            session.cookies.extract_cookies(response, request)
            if self._debug:
                logger.debug("Received cookies from %s: %s", response, response.headers.getlist("Set-Cookie"))
        return response
