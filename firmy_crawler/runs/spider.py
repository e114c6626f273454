"""The base of every spider: a run in three phases, joined by the store. Subclasses only discover sites."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler

from ..crawl.downloader.private_addresses import can_be_named, is_loopback
from ..crawl.fetcher import Fetcher
from ..domains import host_of, web_url
from ..errors import FirmyError
from ..export.feeds import Feeds
from ..export.staging import StagedFile, staged
from ..items import Lead
from ..store.database import Store
from ..store.leads import LeadWriter
from ..store.pages import page_lines
from ..store.queue.shards import WHOLE, Shard, finish_shard, finished_shards, working_on
from ..store.runs import Run, get_run, update_run
from ..store.saving import SiteWriter
from ..store.schema import now
from .arguments import COMMON_ARGUMENTS, Options
from .crawl_phase import SiteCrawl
from .progress import Progress
from .resuming import open_run
from .sharding.nodes import Cluster
from .sharding.processes import crawl_in_processes
from .summary import summary

LEADS_PER_TRANSACTION = 50_000


class RunSpider(Spider):
    arguments: dict[str, str]  # those that say which run this is
    writer: SiteWriter  # for the store pipeline

    def __init__(self, name: str | None = None, **arguments: object) -> None:
        super().__init__(name)
        self.options = Options.parse(arguments)
        self.resumed: Any = None  # the state of discovery's last checkpoint
        self.failure: Exception | None = None
        self.completed = False
        self._has_local_directory = False
        self._progress = Progress()
        self._task: asyncio.Task[Any] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.arguments = {name: str(value) for name, value in kwargs.items() if name not in COMMON_ARGUMENTS}
        crawler.settings.set("FIRMY_SHARDS", spider.options.shard.count, "spider")
        # The export phase drives the feeds. Not in settings.py, where a user's -s EXTENSIONS would undo it.
        crawler.settings["EXTENSIONS"].set("scrapy.extensions.feedexport.FeedExporter", None, "cmdline")
        return spider

    def discover(self) -> AsyncIterator[Lead]:
        raise NotImplementedError

    def input_digest(self) -> str:
        """Changes with any input that the arguments only name, such as a file's content."""
        return ""

    def may_be_local(self, host: str) -> bool:
        """Whether a lead's private host may be visited. Only a directory on this machine may list sites on it."""
        return self._has_local_directory and is_loopback(host)

    def fetcher(self, url: str, delay: float = 0, permitted: bool = False) -> Fetcher:
        """For a directory that the user named. `permitted` lifts robots.txt for its host alone."""
        url = web_url(url) or ""
        if not url:
            raise FirmyError("the directory's address is not an http or https URL")
        self._has_local_directory |= is_loopback(host_of(url))
        return Fetcher(self.crawler, url, is_local=can_be_named(host_of(url)), delay=delay, permitted=permitted)

    def checkpoint(self, state: Any) -> None:
        """Stores the leads so far with a JSON value, which a continued run finds in `resumed`."""
        self._leads.checkpoint(state)

    def mark_incomplete(self, reason: str) -> None:
        """Records that discovery may have missed some sites, so that nobody takes them for gone."""
        self._leads.mark_incomplete(reason)

    async def start(self) -> AsyncIterator[Any]:
        self._task = asyncio.current_task()
        try:
            await self._run()
            self.completed = True
        except Exception as error:  # Scrapy would log it and exit with 0
            self.failure = error
        return
        yield  # Scrapy wants a generator

    async def closed(self, reason: str) -> None:
        """After a signal or a CLOSESPIDER limit, keeps the process alive until the run has been put away."""
        if self._task and not self._task.done():
            if not self._task.cancelling():
                self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        options = self.options
        # Whatever can be refused is refused before the first request.
        feeds = None if options.worker else Feeds(self.crawler, options.columns)
        if options.nodes and not options.wait and (self.settings["FEEDS"] or options.save_pages):
            raise FirmyError("with --no-wait nothing stays to write a file; `firmy export` writes the run later")
        if options.save_pages:
            StagedFile(options.save_pages).check()
        digest = "" if options.run else self.input_digest()
        with closing(Store(options.store, create=not options.run and not options.retry)) as store:
            run = open_run(store, self.name, self.arguments, digest, options)
            role = Shard(0, options.shards) if options.nodes else options.shard
            with working_on(store, run.id, role):
                try:
                    await self._phases(store, run, feeds)
                except Exception as error:
                    with suppress(FirmyError):  # the store itself may be what failed
                        update_run(store, run.id, error=str(error) or repr(error))
                    raise
                finish_shard(store, run.id, role)
            # Never by a worker, or a crash before the export would start the whole run afresh.
            if not options.worker and finished_shards(store, run.id).issuperset(WHOLE.split(role.count)):
                update_run(store, run.id, finished_at=now())

    async def _phases(self, store: Store, run: Run, feeds: Feeds | None) -> None:
        if feeds is None:  # a worker
            await self._crawl(store, run)
            return
        options, progress = self.options, self._progress
        with progress.shown():
            if run.discovered_at:
                progress.say(f"Continuing run {run.id} of {run.started_at.astimezone():%Y-%m-%d %H:%M}.")
            run = await self._discover(store, run)
            with progress.following(store, run):
                await self._crawl(store, run)
            if options.nodes and not options.wait:
                progress.say(f"Run {run.id} is with the nodes. `firmy status` follows it; `firmy export` writes it.")
                return
            progress.update("Writing the records")
            if options.save_pages:
                with staged(options.save_pages) as file:
                    file.writelines(page_lines(store, run))
            exported = await feeds.export(self, store, run, options.ares)
        progress.say(*summary(exported, run.id, store.name))

    async def _discover(self, store: Store, run: Run) -> Run:
        """One process does it, and the run's other shards wait."""
        while not (current := get_run(store, run.id)).discovered_at:
            with store.lock(f"run-{run.id}-discovery", wait=0) as had:
                if had and not get_run(store, run.id).discovered_at:
                    await self._store_leads(store, run)
                    continue
            await asyncio.sleep(0.2)
        return replace(current, shard=run.shard)

    async def _store_leads(self, store: Store, run: Run) -> None:
        self._leads = leads = LeadWriter(store, run.id, self.may_be_local)
        self.resumed = leads.resumed
        async for lead in self.discover():
            leads.add(lead)
            if leads.count % LEADS_PER_TRANSACTION == 0:
                leads.flush()
                await asyncio.sleep(0)  # lets Ctrl-C in
            if lead.listing or leads.count % LEADS_PER_TRANSACTION == 0:
                self._progress.update(f"Finding sites: {leads.count:,} so far")
        leads.finish()

    async def _crawl(self, store: Store, run: Run) -> None:
        if self.options.nodes:
            await Cluster(self.settings, store, run, self.options).crawl()
        elif self.options.jobs > 1:
            await crawl_in_processes(self.settings, store, run, self.options.jobs)
        else:
            self.writer = SiteWriter(store, run)
            await SiteCrawl(self.crawler, store, run, self.writer).crawl()
