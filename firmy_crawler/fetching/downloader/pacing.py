"""Waits as long as a server asks, and between tries. Scrapy's RetryMiddleware does the trying, but never waits."""

import asyncio
import math
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Self
from urllib.parse import urljoin

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from w3lib.url import safe_url_string

from ...messages import Message, message_of
from ..failures import Blocked, NoConnection, OwnTrouble, Refused, TooSlow
from .handler import proxy_of
from .session import SiteSession, host_key, session_of

MAX_RETRY_AFTER = 120
GATEWAY_ERRORS = {502, 503, 504}


class PatienceMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._delay = settings.getfloat("FIRMY_RETRY_DELAY")
        self._retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        self._retried_codes = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}
        self._sent: dict[Request, bool] = {}  # whether it holds its site's lock

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not (session := session_of(request)):
            return
        host = host_key(request.url)
        delay = session.delays.get(host, 0)
        if delay:
            await session.delay_lock.acquire()
        self._sent[request] = bool(delay)
        start = max(session.ended_at.get(host, -math.inf) + delay, session.not_before.get(host, -math.inf))
        await session.wait(start - time.monotonic())

    def process_response(self, request: Request, response: Response) -> Response:
        if not (session := session_of(request)):
            return response
        self._end(request, session)
        # Inside a tunnel, it is the site that speaks.
        may_be_the_proxys = request.url.startswith("http:") and proxy_of(request)
        if may_be_the_proxys and response.status == 407:
            session.no_connection = OwnTrouble(Message("site.proxy_password"))
            raise OwnTrouble(message_of(session.no_connection))
        if may_be_the_proxys and response.status in GATEWAY_ERRORS:
            session.no_connection = NoConnection(Message("site.http_through_proxy", status=response.status))
            if session.is_guess and not session.answered:
                request.meta["dont_retry"] = True
        else:
            session.saw_answer(request.url)
        if response.status in self._retried_codes and not request.meta.get("dont_retry"):
            self._plan_retry(request, response, session)
        elif 300 < response.status < 400 and not _is_readable(response.headers.get("Location") or b""):
            raise Refused(Message("site.bad_redirect"))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not (session := session_of(request)):
            return
        was_sent = self._end(request, session)
        if isinstance(exception, NoConnection):
            if was_sent:
                # A copy, since the traceback would keep the request and whatever was read of its answer.
                session.no_connection = type(exception)(str(exception))
                session.no_connection.ours = exception.ours
            # A site that has never answered has other addresses to try, and a slow one has no time for it.
            if not was_sent or not session.answered or isinstance(exception, TooSlow):
                request.meta["dont_retry"] = True
            elif request.meta.get("retry_times", 0) < self._retries:
                session.not_before[host_key(request.url)] = time.monotonic() + self._delay

    def _end(self, request: Request, session: SiteSession) -> bool:
        if request not in self._sent:
            return False
        session.ended_at[host_key(request.url)] = time.monotonic()
        if self._sent.pop(request):
            session.delay_lock.release()
        return True

    def _plan_retry(self, request: Request, response: Response, session: SiteSession) -> None:
        """A server that says when to come back gets one more try than one that has failed."""
        asked, tried = retry_after(response), request.meta.get("retry_times", 0)
        wait = max(asked or 0, self._delay * 2**tried)
        if asked is not None or response.status == 429:
            if not self._retries or tried > self._retries or wait > min(session.seconds_left, MAX_RETRY_AFTER):
                raise Blocked(Message("site.come_back_later", status=response.status))
            request.meta["max_retry_times"] = self._retries + 1
            session.slow_down(request.url, self._delay)
        elif tried >= self._retries:
            return
        session.not_before[host_key(request.url)] = time.monotonic() + wait


def retry_after(response: Response) -> float | None:
    """The seconds to wait, from a number or a date."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(value)
        return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return None


def _is_readable(location: bytes) -> bool:
    """Scrapy's RedirectMiddleware fails with a bare ValueError on the others."""
    try:
        return Request(urljoin("http://host/", safe_url_string(location))) is not None
    except ValueError:
        return False


# Makes the requests to one IP address take turns, whichever sites they are for.


@dataclass(slots=True)
class _Line:
    places: asyncio.Semaphore
    last_start: float = float("-inf")
    users: int = 0


class AddressLimitMiddleware:
    """An address is forgotten as soon as it can hold nobody up, so memory does not grow with the crawl."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        # Each shard takes an equal share of an address's limits, so they hold with no talk between processes.
        shards, rate = crawler.settings.getint("FIRMY_SHARDS", 1), crawler.settings.getfloat("FIRMY_IP_RATE")
        self._concurrency = max(1, crawler.settings.getint("FIRMY_IP_CONCURRENCY") // shards)
        self._interval = shards / rate if rate else 0
        self._lines: dict[str, _Line] = {}
        self._placed: dict[Request, str] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not (addresses := request.meta.get("checked_addresses")):
            return
        # The host's own delay passes first, or the request would sit it out in a place that others could use.
        slot = self._crawler.engine.downloader.slots.get(request.meta["download_slot"])
        if slot and (wait := slot.lastseen + slot.delay - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        address = addresses[0]
        line = self._lines.get(address) or self._lines.setdefault(address, _Line(asyncio.Semaphore(self._concurrency)))
        line.users += 1
        await line.places.acquire()
        self._placed[request] = address
        line.last_start = max(line.last_start + self._interval, now := time.monotonic())
        if line.last_start > now:
            await asyncio.sleep(line.last_start - now)

    def process_response(self, request: Request, response: Response) -> Response:
        self._leave(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._leave(request)

    def _leave(self, request: Request) -> None:
        if address := self._placed.pop(request, None):
            self._lines[address].places.release()
            asyncio.get_running_loop().call_later(self._interval, self._forget, address)

    def _forget(self, address: str) -> None:
        self._lines[address].users -= 1
        if not self._lines[address].users:
            del self._lines[address]
