"""Carries the items of many coroutines to `Spider.start()`, and tells each what the pipelines made of its item."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

Outcome = asyncio.Future[Any]


class Conveyor:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._waiting: asyncio.Queue[tuple[Any, Outcome] | None] = asyncio.Queue()
        self._offered: Outcome | None = None
        self._work: asyncio.Task[None] | None = None

    def send(self, item: Any) -> Outcome:
        """Gives what the last pipeline returned, or raises what a pipeline raised."""
        outcome = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait((item, outcome))
        return outcome

    async def items(self, work: Coroutine[Any, Any, None]) -> AsyncIterator[Any]:
        """What `work` sends, until it ends or the engine starts to close."""
        self._work = asyncio.create_task(work)
        self._work.add_done_callback(lambda _: self._waiting.put_nowait(None))
        while (entry := await self._waiting.get()) and not self.is_closing():
            if entry[1].cancelled():
                continue
            self._offered = entry[1]
            yield entry[0]
            del entry  # a site holds all its pages
            if self._offered:
                await asyncio.sleep(0)
            if (unclaimed := self.claim()) and not unclaimed.done():
                unclaimed.set_exception(DropItem("by a spider middleware"))

    def claim(self) -> Outcome | None:
        """For the item that has just reached the pipelines, whatever a spider middleware put in its place."""
        offered, self._offered = self._offered, None
        return offered

    async def stop(self) -> None:
        """Returns when the work has been put away."""
        if self._work and self._work.cancel():
            await asyncio.wait([self._work])

    def is_closing(self) -> bool:
        engine = self._crawler.engine
        return engine.needs_backout() and not engine.downloader.needs_backout()
