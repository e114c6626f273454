"""What the middlewares and the handler know of one site. It travels in the requests' meta, and ends with the site."""

import asyncio
import logging
import time
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured, StopDownload
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from ...messages import Message, message_of
from ..descriptors import shortage
from ..failures import Ignored, NoConnection, TooManyRedirects, TooSlow
from .connections import Connections
from .old_servers import ends_like_a_page

if TYPE_CHECKING:
    from .robots import Robots

META_KEY = "firmy_session"


class SiteSession:
    def __init__(self, crawler: Crawler, url: str, is_local: bool, permitted: bool, seconds: float, size: float):
        self.crawler = crawler
        self.own_host = host_key(url)
        self.is_local = is_local
        self.permitted = permitted
        self.seconds_left = seconds  # time spent waiting for other sites on the same server does not count
        self.bytes_left = size
        self.connections = Connections()
        self.addresses: dict[str, list[str]] = {}  # by name; empty if there is no such name
        self.cookies: CookieJar | None = None
        self.robots: dict[str, Robots] = {}  # by the file's URL
        self.robots_lock = asyncio.Lock()
        self.delays: dict[str, float] = {}  # by host_key, like the next two
        self.ended_at: dict[str, float] = {}
        self.not_before: dict[str, float] = {}
        self.delay_lock = asyncio.Lock()
        self.certificate_names: dict[Any, str] = {}
        self.checks_certificates = False
        self.is_guess = False  # most guessed domains do not exist, so a proxy's error is not retried
        self.answered: tuple[str, float] | None = None
        self.no_connection: NoConnection | None = None
        self._places: list[asyncio.Semaphore] = []

    async def download(self, request: Request) -> Response:
        """Whatever a site can do wrong comes out as a FetchError."""
        request.meta[META_KEY] = self
        try:
            response = await self.crawler.engine.download_async(request)
        except (IgnoreRequest, StopDownload) as error:
            if "max redirections" in str(error):
                raise TooManyRedirects(Message("site.too_many_redirects")) from None
            raise Ignored(Message("site.dropped", error=repr(error))) from None
        except OSError as error:  # of the cache, say
            raise shortage(error) or error from None
        finally:
            self.release_places()
        self.bytes_left -= len(response.body)
        is_cut_short = "dataloss" in response.flags and response.status == 200 and not ends_like_a_page(response.body)
        if is_cut_short and self.crawler.settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS"):
            self.no_connection = NoConnection(Message("site.broke_off", host=host_key(response.url)))
            raise NoConnection(message_of(self.no_connection))
        return response

    async def wait(self, seconds: float) -> None:
        if seconds > self.seconds_left:
            raise TooSlow(Message("site.too_slow"))
        if seconds > 0:
            self.seconds_left -= seconds
            await asyncio.sleep(seconds)

    def slow_down(self, url: str, delay: float) -> None:
        if delay:
            host = host_key(url)
            self.delays[host] = max(delay, self.delays.get(host, 0))

    def saw_answer(self, url: str) -> None:
        if not self.answered:
            self.no_connection = None  # that was only another way to spell the site's address
        self.answered = url, time.monotonic()

    async def take_place(self, places: asyncio.Semaphore) -> None:
        """One of the few places for a heavy answer, until the answer has been handed over or another is asked for."""
        await places.acquire()
        self._places.append(places)

    def release_places(self) -> None:
        while self._places:
            self._places.pop().release()

    async def close(self) -> None:
        self.release_places()
        await self.connections.close()


def session_of(request: Request) -> SiteSession | None:
    """None for a request that the user's own pipeline or middleware has made."""
    return request.meta.get(META_KEY)


def host_key(url: str) -> str:
    """What the limits per host count by."""
    return url.split("/", 3)[2].removeprefix("www.")


# Keeps a site's cookies for as long as the site is in progress.


logger = logging.getLogger(__name__)


class CookiesMiddleware:
    """Scrapy's own would also download the list of public suffixes, which a jar for one site has no need of."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._debug = crawler.settings.getbool("COOKIES_DEBUG")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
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
        session = session_of(request)
        if session and b"Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            if session.cookies is None:
                session.cookies = CookieJar()
            session.cookies.extract_cookies(response, request)
            if self._debug:
                logger.debug("Received cookies from %s: %s", response, response.headers.getlist("Set-Cookie"))
        return response
