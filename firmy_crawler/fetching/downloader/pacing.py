"""Paces requests: by host, as its server asks and between retries, and by IP address."""

import asyncio
import math
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from ...messages import Message, message_of
from ...scrapy_internals import remaining_download_delay
from ..failures import Blocked, NoConnection, OwnTrouble, TooSlow
from .handler import proxy_of
from .session import SiteSession, host_key, session_of

MAX_RETRY_AFTER = 120
GATEWAY_ERRORS = {502, 503, 504}


class HostDelayMiddleware:
    """Waits out Crawl-delay, Retry-After and the pause before a retry. Scrapy's RetryMiddleware never waits."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._delay = settings.getfloat("FIRMY_RETRY_DELAY")
        self._retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        self._retried_codes = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}
        self._sent: dict[Request, bool] = {}  # The value says whether it holds its site's `delay_lock`.

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        """Waits until the host may be asked again."""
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
        """Notes whether the site or only the proxy has answered, and plans the retry of an error page."""
        if not (session := session_of(request)):
            return response
        self._note_end(request, session)
        # An https response comes through a tunnel, so it can only be the site's.
        may_be_from_proxy = request.url.startswith("http:") and proxy_of(request)
        if may_be_from_proxy and response.status == 407:
            session.no_connection = OwnTrouble(Message("site.proxy_password"))
            raise OwnTrouble(message_of(session.no_connection))
        if may_be_from_proxy and response.status in GATEWAY_ERRORS:
            session.no_connection = NoConnection(Message("site.http_through_proxy", status=response.status))
            if session.is_guess and not session.answered:
                request.meta["dont_retry"] = True
        else:
            session.saw_answer(request.url)
        if response.status in self._retried_codes and not request.meta.get("dont_retry"):
            self._plan_retry(request, response, session)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        """Notes a failed connection, and decides whether and when it is retried."""
        if not (session := session_of(request)):
            return
        was_sent = self._note_end(request, session)
        if isinstance(exception, NoConnection):
            if was_sent:
                # The error is copied, since its traceback would keep the request and its body in memory.
                session.no_connection = type(exception)(str(exception))
                session.no_connection.ours = exception.ours
            # A site that has never answered has other addresses to try, and a slow one has no time to retry.
            if not was_sent or not session.answered or isinstance(exception, TooSlow):
                request.meta["dont_retry"] = True
            elif request.meta.get("retry_times", 0) < self._retries:
                session.not_before[host_key(request.url)] = time.monotonic() + self._delay

    def _note_end(self, request: Request, session: SiteSession) -> bool:
        """Notes that the request has ended, which starts the delay before the next one to its host. Returns True.

        If an earlier middleware stopped the request before it came here, it does nothing and returns False.
        """
        if request not in self._sent:
            return False
        session.ended_at[host_key(request.url)] = time.monotonic()
        if self._sent.pop(request):
            session.delay_lock.release()
        return True

    def _plan_retry(self, request: Request, response: Response, session: SiteSession) -> None:
        """Sets when the request is retried, or raises Blocked if the server asks for a longer wait than we can give.

        A server that says when to come back gets one more try than one that has failed.
        """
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
    """Returns the seconds that the Retry-After header asks for, as a number or as a date."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(value)
        return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return None


@dataclass(slots=True)
class _AddressQueue:
    """The requests to one IP address."""

    semaphore: asyncio.Semaphore
    last_start: float = float("-inf")
    users: int = 0  # the requests that are waiting, running, or too recent to forget


class AddressLimitMiddleware:
    """Limits the concurrency and the rate of the requests to one IP address, whichever sites they are for."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        # Each shard takes an equal share of an address's limits, so they hold with no communication between processes.
        shards, rate = crawler.settings.getint("FIRMY_SHARDS", 1), crawler.settings.getfloat("FIRMY_IP_RATE")
        self._concurrency = max(1, crawler.settings.getint("FIRMY_IP_CONCURRENCY") // shards)
        self._interval = shards / rate if rate else 0
        self._queues: dict[str, _AddressQueue] = {}
        self._running: dict[Request, str] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        """Waits until the request's IP address has a free connection and its last request is long enough ago."""
        if not (addresses := request.meta.get("checked_addresses")):
            return
        # The host's own delay passes first, or the request would wait it out while it holds up other sites.
        if wait := remaining_download_delay(self._crawler, request.meta["download_slot"]):
            await asyncio.sleep(wait)
        address = addresses[0]
        queue = self._queues.setdefault(address, _AddressQueue(asyncio.Semaphore(self._concurrency)))
        queue.users += 1
        await queue.semaphore.acquire()
        self._running[request] = address
        queue.last_start = max(queue.last_start + self._interval, now := time.monotonic())
        if queue.last_start > now:
            await asyncio.sleep(queue.last_start - now)

    def process_response(self, request: Request, response: Response) -> Response:
        self._release(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._release(request)

    def _release(self, request: Request) -> None:
        """Lets the next request to the same address start."""
        if address := self._running.pop(request, None):
            self._queues[address].semaphore.release()
            asyncio.get_running_loop().call_later(self._interval, self._drop_user, address)

    def _drop_user(self, address: str) -> None:
        """Counts one request fewer for the IP address, and deletes its queue after the last, which bounds memory."""
        self._queues[address].users -= 1
        if not self._queues[address].users:
            del self._queues[address]
