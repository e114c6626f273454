"""The limit per IP address: thousands of sites share one hosting server."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass


@dataclass(slots=True)
class _Line:
    places: asyncio.Semaphore
    next_start: float = 0
    users: int = 0


class Turns:
    """Each of a run's shards takes an equal share of the limits, so they hold with no talk between processes."""

    def __init__(self, concurrency: int, per_second: float, shards: int) -> None:
        self._concurrency = max(1, concurrency // shards)
        self._interval = shards / per_second if per_second else 0
        self._lines: dict[str, _Line] = {}

    @asynccontextmanager
    async def take(self, address: str) -> AsyncIterator[None]:
        line = self._lines.get(address) or self._lines.setdefault(address, _Line(asyncio.Semaphore(self._concurrency)))
        line.users += 1
        try:
            async with line.places:
                wait = line.next_start - time.monotonic()
                line.next_start = max(line.next_start, time.monotonic()) + self._interval
                if wait > 0:
                    await asyncio.sleep(wait)
                yield
        finally:
            asyncio.get_running_loop().call_later(self._interval, self._leave, address)

    def _leave(self, address: str) -> None:
        self._lines[address].users -= 1
        if not self._lines[address].users:
            del self._lines[address]
