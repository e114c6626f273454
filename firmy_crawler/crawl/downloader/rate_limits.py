"""Makes requests to one host, or to one IP address, take turns."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass


@dataclass(slots=True)
class _Line:
    places: asyncio.Semaphore
    last_start: float = float("-inf")
    users: int = 0


class RateLimiter:
    """A line is forgotten as soon as it can hold nobody up, so memory does not grow with the crawl."""

    def __init__(self, concurrency: int, interval: float) -> None:
        self._concurrency = max(1, concurrency)
        self._interval = interval
        self._lines: dict[str, _Line] = {}

    @asynccontextmanager
    async def take(self, key: str) -> AsyncIterator[None]:
        line = self._lines.get(key) or self._lines.setdefault(key, _Line(asyncio.Semaphore(self._concurrency)))
        line.users += 1
        try:
            async with line.places:
                line.last_start = max(line.last_start + self._interval, now := time.monotonic())
                if line.last_start > now:
                    await asyncio.sleep(line.last_start - now)
                yield
        finally:
            asyncio.get_running_loop().call_later(self._interval, self._leave, key)

    def _leave(self, key: str) -> None:
        self._lines[key].users -= 1
        if not self._lines[key].users:
            del self._lines[key]
