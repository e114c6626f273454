"""Makes the requests to one IP address take turns, whichever sites they are for."""

import asyncio
import time
from dataclasses import dataclass
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response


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
