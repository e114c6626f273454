"""Works through a shard's queue: a bounded number of sites at a time, from the store and back to it."""

import asyncio
import time

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.extensions.closespider import CloseSpider

from ..errors import FirmyError
from ..fetching.descriptors import sites_that_fit
from ..messages import Message
from ..record import Company
from ..store import queue
from ..store.database import Store
from ..store.queue import QueuedSite
from ..store.runs import Run
from ..store.saving import Mark, SiteWriter
from ..store.schema import DROPPED
from ..store.shards import WHOLE, shard_states
from .conveyor import Conveyor
from .searches import Searches
from .visits import Broken, Visits, timestamp

# Scrapy's CLOSESPIDER limits, counting sites. Records are scraped only at a run's end, when it is too late to stop.


site_done = object()  # a signal, with the arguments `item` (the site's id) and `spider`


class SiteLimits(CloseSpider):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        if settings.getint("CLOSESPIDER_ITEMCOUNT") or settings.getint("CLOSESPIDER_PAGECOUNT_NO_ITEM"):
            crawler.signals.disconnect(self.item_scraped, signals.item_scraped)
            crawler.signals.connect(self.item_scraped, site_done)
        if settings.getint("CLOSESPIDER_TIMEOUT_NO_ITEM"):
            crawler.signals.connect(self.item_scraped_no_item, site_done)


TICK_SECONDS = 0.2  # the sites that finish within one tick share a transaction
# Sites that were in progress at several crashes go first and in ever smaller groups, until one is alone to blame.
SUSPECT = 2
ISOLATION = {SUSPECT + 1: 1, SUSPECT: 10}  # attempts: sites at a time
MAX_ATTEMPTS = 6
START_SECONDS = 30  # for the other workers of the same parent
MAX_BROKEN = 10  # while no site has come through the pipelines, in which case the fault is theirs


class QueueWork:
    def __init__(self, crawler: Crawler, conveyor: Conveyor, store: Store, run: Run, writer: SiteWriter) -> None:
        self._crawler = crawler
        self._store = store
        self._run = run
        self._writer = writer
        self._visits = Visits(crawler, conveyor, store, run)
        self._tasks: dict[asyncio.Task[None], QueuedSite] = {}
        self._broken: dict[QueuedSite, str] = {}

    async def crawl(self, suspects_only: bool = False) -> None:
        most = sites_that_fit(self._crawler.settings.getint("FIRMY_SITES_IN_PROGRESS"))
        groups = ISOLATION if suspects_only else ISOLATION | {0: most}
        try:
            for attempts, width in groups.items():
                await self._crawl_group(attempts, min(width, most))
            if queue.has_waiting(self._store, self._run.id, self._run.shard, searches=True, min_attempts=min(groups)):
                await self._let_other_shards_finish()
                searches = Searches(self._store, self._run, self._visits, self._writer)
                for attempts, width in groups.items():
                    await self._crawl_group(attempts, min(width, most), searches)
            self._settle_broken(at_end=True)
        finally:
            stopped = [target for task, target in self._tasks.items() if task.cancel() or task.exception()]
            await asyncio.gather(*self._tasks, return_exceptions=True)
            await self._visits.close()
            self._writer.flush()
            queue.release(self._store, self._run.id, [*stopped, *self._broken])

    async def _let_other_shards_finish(self) -> None:
        """Their sites are candidates too. A shard that is not running, or not starting now, is not waited for."""
        store, run, patience = self._store, self._run, time.monotonic() + START_SECONDS
        while queue.has_waiting(store, run.id, WHOLE, searches=False):
            states = [state for state in shard_states(store, run.id) if state.alive and state.shard.number]
            others = [state.shard for state in states if not state.shard.overlaps(run.shard)]
            has_parent = any(state.shard != run.shard and state.shard.overlaps(run.shard) for state in states)
            busy = any(queue.has_waiting(store, run.id, shard, searches=False) for shard in others)
            if not busy and not (has_parent and time.monotonic() < patience):
                return
            await asyncio.sleep(5 * TICK_SECONDS)
            self._visits.outages.tick()

    async def _crawl_group(self, attempts: int, width: int, searches: Searches | None = None) -> None:
        position, exhausted = 0, False
        while self._tasks or not exhausted:
            if not exhausted and (free := width - len(self._tasks)) and not self._crawler.engine.needs_backout():
                targets = queue.claim(self._store, self._run, position, free, attempts, bool(searches))
                self._tasks.update({asyncio.create_task(self._work_on(target, searches)): target for target in targets})
                position, exhausted = (targets[-1].position if targets else position), len(targets) < free
            await asyncio.sleep(TICK_SECONDS if self._tasks or not exhausted else 0)
            self._visits.outages.tick()
            for task in [task for task in self._tasks if task.done()]:
                task.result()
                del self._tasks[task]
            self._settle_broken()
            self._writer.flush()

    async def _work_on(self, target: QueuedSite, searches: Searches | None) -> None:
        try:
            if target.attempts >= MAX_ATTEMPTS:
                self._give_up(target, Message("record.crashes"))
            elif searches:
                await searches.search(target)
            else:
                await self._visits.visit(target, target.id)
        except DropItem as reason:
            self._writer.close(target.id, Mark(DROPPED, problem=str(reason)))
        except Broken as error:
            self._broken[target] = str(error)
        self._crawler.stats.inc_value("firmy/sites_done")
        self._crawler.signals.send_catch_log(site_done, item=target.id, spider=self._crawler.spider)

    def _settle_broken(self, at_end: bool = False) -> None:
        """A site is blamed for an error in the pipelines only once they have worked for another."""
        if not self._broken:
            return
        if self._visits.pipelines_work or (at_end and queue.answering_sites(self._store, self._run.id, 1)):
            while self._broken:
                self._give_up(self._broken.popitem()[0], Message("record.not_processed"))
        elif at_end or len(self._broken) >= MAX_BROKEN:
            raise FirmyError(Message("run.all_broken", error=next(iter(self._broken.values()))))

    def _give_up(self, target: QueuedSite, detail: str) -> None:
        if target.wanted:
            self._writer.close(
                target.id, Mark("no_website", problem=Message("record.search_failed", cause=detail), doubt="crashed")
            )
            return
        bare = Company(target.id, target.url, crawled_at=timestamp(), status="refused", status_detail=detail)
        self._writer.add(target.id, bare, [], [], doubt="crashed")
