"""Crawls the entries of the run's queue in the store, a bounded number at a time, and stores their outcomes.

An entry (`target`) is a site, or a search for the website of a company that has none listed. Its `attempts` count the
crashes of a process during which it was in progress, and a suspect is an entry with at least SUSPECT attempts. A shard
is the share of the entries that one process crawls.
"""

import asyncio
import time

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from ..errors import FirmyError
from ..fetching.resources import sites_that_fit
from ..messages import Message
from ..record import Company
from ..scrapy_internals import site_done
from ..store import queue
from ..store.database import Store
from ..store.queue import QueuedSite
from ..store.runs import WHOLE, Run, shard_states
from ..store.saving import Mark, SiteWriter
from ..store.schema import DROPPED
from .item_flow import ItemFlow
from .searches import Searches
from .visits import BrokenSite, Visits, timestamp

TICK_SECONDS = 0.2  # the sites that finish within one tick share a transaction
SUSPECT = 2
# By attempts, how many suspects are crawled at a time. The groups shrink until one site is alone to blame.
ISOLATION = {SUSPECT + 1: 1, SUSPECT: 10}
MAX_ATTEMPTS = 6
START_SECONDS = 30  # how long the other workers of the same parent may take to start
SHARD_POLL_SECONDS = 0.5
MAX_BROKEN = 10  # If this many sites fail before any has passed the pipelines, the pipelines are at fault.


class QueueWork:
    """The crawl phase of one process."""

    def __init__(self, crawler: Crawler, item_flow: ItemFlow, store: Store, run: Run, writer: SiteWriter) -> None:
        """Prepares to crawl the run's shard. `item_flow` takes sites to the pipelines, and `writer` stores outcomes."""
        self._crawler = crawler
        self._store = store
        self._run = run
        self._writer = writer
        self._visits = Visits(crawler, item_flow, store, run)
        self._tasks: dict[asyncio.Task[None], QueuedSite] = {}
        self._broken: dict[QueuedSite, str] = {}  # each site that ended in an unexpected error, with that error

    async def crawl(self, suspects_only: bool = False) -> None:
        """Crawls the waiting sites, starting with the suspects, and then searches for the missing websites.

        With `suspects_only`, it skips all other entries. If it is stopped, the entries in progress go back to the queue
        with no attempt counted against them.
        """
        limit = sites_that_fit(self._crawler.settings.getint("FIRMY_SITES_IN_PROGRESS"))
        groups = ISOLATION if suspects_only else ISOLATION | {0: limit}
        try:
            for attempts, at_once in groups.items():
                await self._crawl_waiting(attempts, min(at_once, limit))
            if queue.has_waiting(self._store, self._run.id, self._run.shard, searches=True, min_attempts=min(groups)):
                await self._wait_for_other_shards()
                searches = Searches(self._store, self._run, self._visits, self._writer)
                for attempts, at_once in groups.items():
                    await self._crawl_waiting(attempts, min(at_once, limit), searches)
            self._give_up_on_broken_sites(at_end=True)
        finally:
            stopped = [target for task, target in self._tasks.items() if task.cancel() or task.exception()]
            await asyncio.gather(*self._tasks, return_exceptions=True)
            await self._visits.browser.close()
            self._writer.flush()
            queue.release(self._store, self._run.id, [*stopped, *self._broken])

    async def _wait_for_other_shards(self) -> None:
        """Waits until the other running shards have crawled their sites, whose records the searches can then use."""
        store, run, deadline = self._store, self._run, time.monotonic() + START_SECONDS
        while queue.has_waiting(store, run.id, WHOLE, searches=False):
            states = [state for state in shard_states(store, run.id) if state.alive and state.shard.number]
            others = [state.shard for state in states if not state.shard.overlaps(run.shard)]
            has_parent = any(state.shard != run.shard and state.shard.overlaps(run.shard) for state in states)
            busy = any(queue.has_waiting(store, run.id, shard, searches=False) for shard in others)
            if not busy and not (has_parent and time.monotonic() < deadline):
                return
            await asyncio.sleep(SHARD_POLL_SECONDS)
            self._visits.outages.check_for_stall()

    async def _crawl_waiting(self, attempts: int, at_once: int, searches: Searches | None = None) -> None:
        """Crawls the waiting sites with at least this many `attempts`, `at_once` at a time.

        With `searches`, it carries out the waiting searches instead.
        """
        position, exhausted = 0, False
        while self._tasks or not exhausted:
            if not exhausted and (free := at_once - len(self._tasks)) and not self._crawler.engine.needs_backout():
                targets = queue.claim(self._store, self._run, position, free, attempts, bool(searches))
                self._tasks.update({asyncio.create_task(self._work_on(target, searches)): target for target in targets})
                position, exhausted = (targets[-1].position if targets else position), len(targets) < free
            if self._tasks:
                await asyncio.wait(self._tasks, timeout=TICK_SECONDS)
            elif not exhausted:  # The engine is busy or closing.
                await asyncio.sleep(TICK_SECONDS)
            self._visits.outages.check_for_stall()
            for task in [task for task in self._tasks if task.done()]:
                task.result()
                del self._tasks[task]
            self._give_up_on_broken_sites()
            self._writer.flush()

    async def _work_on(self, target: QueuedSite, searches: Searches | None) -> None:
        """Crawls one site, or with `searches` carries out one search, and counts the entry as done in the stats."""
        try:
            if target.attempts >= MAX_ATTEMPTS:
                self._give_up(target, Message("record.crashes"))
            elif searches:
                await searches.search(target)
            else:
                await self._visits.visit(target, target.id)
        except DropItem as reason:
            self._writer.add_without_record(target.id, Mark(DROPPED, problem=str(reason)))
        except BrokenSite as error:
            self._broken[target] = str(error)
        self._crawler.stats.inc_value("firmy/sites_done")
        self._crawler.signals.send_catch_log(site_done, item=target.id, spider=self._crawler.spider)

    def _give_up_on_broken_sites(self, at_end: bool = False) -> None:
        """Stores as failed the sites that ended in an unexpected error, once another site has passed the pipelines.

        If none has passed them after MAX_BROKEN such errors, or at the crawl's end (`at_end`), the run fails instead.
        """
        if not self._broken:
            return
        if self._visits.pipelines_work or (at_end and queue.answering_sites(self._store, self._run.id, 1)):
            while self._broken:
                self._give_up(self._broken.popitem()[0], Message("record.not_processed"))
        elif at_end or len(self._broken) >= MAX_BROKEN:
            raise FirmyError(Message("run.all_broken", error=next(iter(self._broken.values()))))

    def _give_up(self, target: QueuedSite, detail: str) -> None:
        """Stores a site or a search as crashed, with `detail` as the reason, so that `retry=yes` tries it again."""
        if target.wanted:
            problem = Message("record.search_failed", cause=detail)
            self._writer.add_without_record(target.id, Mark("no_website", problem=problem, doubt="crashed"))
        else:
            record = Company(target.id, target.url, crawled_at=timestamp(), status="refused", status_detail=detail)
            self._writer.add(target.id, record, [], [], doubt="crashed")
