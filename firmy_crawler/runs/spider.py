"""The base class of our spiders, which takes a run through its phases: discover the sites, crawl them, write records.

A subclass only discovers. It yields leads, each of which is a company: an entry of a directory, or a row of the user's
list. Each phase keeps its results in the store (a database), so a run can be continued at any point. A shard is the
share of the sites that one process crawls. A worker is a process that only crawls a shard for a parent process or for
`firmy schedule`. ARES is the state's register of companies.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.defer import deferred_from_coro

from ..enrichment.forgetting import lead_key
from ..errors import FirmyError
from ..export.feeds import Feeds
from ..export.files import StagedFile, staged
from ..export.joining import RunExport
from ..items import Lead
from ..messages import Message, message_of
from ..sources.lists.leads import list_digest, list_file
from ..store import queue, runs
from ..store.caches import mark_register_checked
from ..store.database import Store
from ..store.leads import LeadWriter
from ..store.runs import WHOLE, Run, Shard, get_run, update_run
from ..store.saving import SiteWriter, page_lines
from ..store.schema import now
from .arguments import COMMON_ARGUMENTS, Options, open_run
from .delivery import summary_lines, write_feeds
from .exclusion import Exclusion, exclusion_note
from .item_flow import ItemFlow, configure
from .outages import fail_if_nothing_answered, fail_on_heavy_loss
from .progress import Progress
from .queue_work import SUSPECT, QueueWork
from .reusing import reuse_records
from .searches import add_registered_names
from .sharding import crawl_in_processes, crawl_on_nodes

logger = logging.getLogger(__name__)

LEADS_PER_TRANSACTION = 50_000
POLL_SECONDS = 0.5


class RunSpider(Spider):
    """A spider that carries out a whole run or, as a worker of another process, only crawls a shard of it."""

    arguments: dict[str, str]  # the spider's own, which tell one run from another
    item_flow: ItemFlow
    leads: LeadWriter  # set during `discover`, which may store checkpoints in it or mark the list as incomplete
    writer: SiteWriter  # set while sites are being crawled, for the store pipeline
    failure: Exception | None = None  # what ended the run early
    finished_run: int | None = None  # the run's number, once this process has done all its part

    def __init__(self, name: str | None = None, exclude: object = "", **arguments: object) -> None:
        """Parses the arguments that every spider takes, and reads the file of companies to `exclude`."""
        super().__init__(name)
        arguments.pop("list", None)  # `list` only names the run's list, and stays in `self.arguments`.
        self.options = Options.parse(arguments)
        self.exclusion = Exclusion(str(exclude)) if exclude else None
        self.progress = Progress()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """Creates the spider, and adds our components and defaults to the crawler's settings."""
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.arguments = {name: str(value) for name, value in kwargs.items() if name not in COMMON_ARGUMENTS}
        # Scrapy would undo changes that `update_settings` makes to the settings that are dictionaries.
        configure(crawler.settings, spider.options)
        return spider

    def discover(self) -> AsyncIterator[Lead]:
        """Yields a lead for each company of the spider's source."""
        raise NotImplementedError

    def input_digest(self) -> str:
        """Returns a fingerprint of the files that the arguments name, so that a changed file starts a new run."""
        return ""

    def may_be_local(self, host: str) -> bool:
        """Returns whether a lead's host may be visited even if it has a private address."""
        return False

    def show_step(self, step: str) -> None:
        """Shows `step`, a line on what discovery is doing, in the terminal, in `firmy status` and in the web app."""
        self.progress.update(step)
        self.leads.set_notice(step)

    async def start(self) -> AsyncIterator[Any]:
        """Carries out the run, and yields a `Company` for each record in its last phase."""
        async for record in self.item_flow.records(self._carry_out_run()):
            yield record
        if self.failure:
            raise self.failure if isinstance(self.failure, CloseSpider) else CloseSpider("failed")

    def closed(self, reason: str) -> None:
        """Logs the run's failure, unless the caller is one of our commands, which report it themselves."""
        if self.failure and not self.settings.getbool("FIRMY_CALLER_REPORTS"):
            expected = isinstance(self.failure, FirmyError | OSError | CloseSpider)
            logger.error("The run did not finish: %s", self.failure, exc_info=None if expected else self.failure)

    async def _carry_out_run(self) -> None:
        """Does this process's part of the run. It sets `self.finished_run` on success, and `self.failure` on error."""
        options = self.options
        try:
            feeds = self._open_feeds()
            self._check_outputs(feeds, self.arguments, list_file(options.store or ""))
            with closing(Store(options.store, create=not options.run and not options.retry)) as store:
                if options.suspects:  # This worker retries sites after a crash, under its parent's lock.
                    run = replace(get_run(store, options.run), shard=options.shard)
                    await self._crawl(store, run)
                else:
                    run = self._open_run(store, feeds)
                    await self._work_on_shard(store, run, feeds)
            self.finished_run = run.id
        except Exception as error:
            self.failure = error

    def _open_feeds(self) -> Feeds | None:
        """Returns the writer of the outputs, or None in a worker. Raises for an output that cannot be produced."""
        options = self.options
        if options.nodes and not options.wait and (self.settings["FEEDS"] or options.save_pages):
            raise FirmyError("with --no-wait nothing stays to write a file; `firmy export` writes the run later")
        if options.nodes and not options.wait and self.exclusion:
            raise FirmyError("with --no-wait nothing stays to exclude the companies that only the crawl identifies")
        if options.worker:
            return None
        return Feeds(self, options.columns, options.language, options.own_columns, options.ask)

    def _check_outputs(self, feeds: Feeds | None, arguments: dict[str, str], store: Path | None) -> None:
        """Raises if an output cannot be written, or would overwrite the store or a file named in `arguments`."""
        inputs = [path for path in [*map(list_file, arguments.values()), store] if path]
        if self.options.save_pages:
            StagedFile(self.options.save_pages).check(inputs)
        if feeds:
            feeds.check(inputs)

    def _open_run(self, store: Store, feeds: Feeds | None) -> Run:
        """Returns the run that this command starts or continues. Raises if an option cannot apply to that run."""
        options, digest = self.options, ""
        named = get_run(store, options.run) if options.run else None
        self._check_outputs(feeds, named.arguments if named else {}, store.path)
        # With `-a run=N`, the input is needed only to continue an unfinished discovery, and must be unchanged.
        if not named or (not named.discovered_at and named.arguments == self.arguments):
            digest = self.input_digest() + list_digest(self.arguments.get("exclude", ""))
        run = open_run(store, self.name, self.arguments, digest, options)
        is_only_written = run.finished_at and not (options.retry or options.worker)
        if is_only_written and self.settings.getpriority("FIRMY_MODELS") == SETTINGS_PRIORITIES["cmdline"]:
            raise FirmyError(
                f"run {run.id} has nothing left to fetch, so FIRMY_MODELS would change nothing. "
                f"`firmy extract --run {run.id} --models FOLDER` reads its pages again."
            )
        if options.ares:
            # An export of the unfinished run can then warn that some records are not yet checked against ARES.
            mark_register_checked(store, run.id)
        return run

    async def _work_on_shard(self, store: Store, run: Run, feeds: Feeds | None) -> None:
        """Locks this process's shard, runs the phases, and stores whether they finished or failed.

        A worker, which has no `feeds`, runs only the crawl.
        """
        # The process that schedules jobs on scrapyd nodes locks shard 0, which has no sites.
        shard = Shard(0, self.options.shards) if self.options.nodes else self.options.shard
        with runs.working_on(store, run.id, shard), ExitStack() as cleanup:
            if not self.options.child:  # A worker of `--jobs` is stopped by its parent, not through the store.
                cleanup.callback(asyncio.create_task(self._stop_when_asked(store, run, shard)).cancel)
            try:
                await (self._run_all_phases(store, run, feeds) if feeds else self._crawl(store, run))
            except CloseSpider:
                raise
            except Exception as error:
                with suppress(FirmyError):  # The store itself may be what failed.
                    update_run(store, run.id, error=message_of(error))
                raise
            runs.finish_shard(store, run.id, shard)
        # A worker never marks the run as finished, or a crash before the export would lead to a whole new run.
        if feeds and runs.finished_shards(store, run.id).issuperset(WHOLE.split(shard.count)):
            update_run(store, run.id, finished_at=now())

    async def _stop_when_asked(self, store: Store, run: Run, shard: Shard) -> None:
        """Polls the store until someone asks the run to stop, and then closes the spider as Ctrl-C would."""
        with suppress(FirmyError):  # If the store fails, the crawl itself reports the error.
            while not runs.is_asked_to_stop(store, run.id, shard):
                await asyncio.sleep(POLL_SECONDS)
            # Closing the spider cancels this task, so the closing gets a task of its own.
            deferred_from_coro(self.crawler.engine.close_spider_async(reason="shutdown"))
            self.item_flow.cancel_work()

    async def _run_all_phases(self, store: Store, run: Run, feeds: Feeds) -> None:
        """Discovers the sites, crawls them, writes the outputs, and prints a summary."""
        options, progress = self.options, self.progress
        with progress.shown():
            if run.discovered_at:
                progress.say(f"Continuing run {run.id} of {run.started_at.astimezone():%Y-%m-%d %H:%M}.")
            run = await self._ensure_discovered(store, run)
            if options.reuse and not run.finished_at:
                await _in_thread(reuse_records(store, run, options, progress.say))
            if not options.find:
                queue.skip_searches(store, run, Message("list.no_website"))
            elif options.ares:
                await _in_thread(add_registered_names(store, run, self.settings.get("FIRMY_ARES_URL")))
            queue.note_recent_misses(store, run, search_again=options.fresh or options.retry)
            with ExitStack() as cleanup:
                cleanup.callback(asyncio.create_task(progress.show_counts(store, run)).cancel)
                await self._crawl(store, run)
            if options.nodes and not options.wait:
                summary = [f"Run {run.id} is with the nodes. `firmy status` follows it; `firmy export` writes it."]
            else:
                summary = await self._write_outputs(store, run, feeds)
        progress.say(*summary)

    async def _ensure_discovered(self, store: Store, run: Run) -> Run:
        """Returns the run once its leads are stored. One process discovers them, and the run's other shards wait."""
        while not (current := get_run(store, run.id)).discovered_at:
            with store.lock(f"run-{run.id}-discovery", wait=0) as has_lock:
                if has_lock and not get_run(store, run.id).discovered_at:
                    await self._store_leads(store, run)
                    continue
            await asyncio.sleep(POLL_SECONDS)
        return replace(current, shard=run.shard)

    async def _store_leads(self, store: Store, run: Run) -> None:
        """Stores the leads that `discover` yields. A company on the `exclude` list is stored only as a placeholder."""
        self.leads = leads = LeadWriter(store, run.id, self.may_be_local, lead_key)
        async for lead in self.discover():
            leads.add(self.exclusion.mask_if_excluded(lead) if self.exclusion else lead)
            if leads.count % LEADS_PER_TRANSACTION == 0:
                leads.flush()
                await asyncio.sleep(0)  # Ctrl-C is handled only when the event loop gets a turn.
            if lead.listing or leads.count % LEADS_PER_TRANSACTION == 0:
                self.progress.update(f"Finding sites: {leads.count:,} so far")
        leads.finish()

    async def _crawl(self, store: Store, run: Run) -> None:
        """Crawls the waiting sites: on scrapyd nodes, in worker processes, or in this process."""
        options = self.options
        if options.nodes:
            await crawl_on_nodes(self.settings, store, run, options)
            return
        # An earlier process may have been crashed by a site, or killed from outside. A worker crawls the sites that
        # were in progress then, and a site is blamed only if that worker crashes while this process runs on.
        has_suspects = not options.child and queue.limit_attempts(store, run, SUSPECT)
        if options.jobs > 1 or has_suspects:
            await crawl_in_processes(self.settings, store, run, options)
        if options.jobs == 1:
            self.writer = SiteWriter(store, run)
            await QueueWork(self.crawler, self.item_flow, store, run, self.writer).crawl(options.suspects)

    async def _write_outputs(self, store: Store, run: Run, feeds: Feeds) -> list[str]:
        """Checks the crawl for outages, and its records against ARES and the exclusions, and writes the outputs.

        Returns the lines of the run's summary.
        """
        options, settings = self.options, self.settings
        if settings.getfloat("FIRMY_OUTAGE_SECONDS"):
            fail_if_nothing_answered(store, run, feeds.would_replace())
            fail_on_heavy_loss(store, run, settings.getfloat("FIRMY_MAX_LOSS"))
        self.progress.update("Writing the records")
        if options.save_pages:
            with staged(options.save_pages) as file:
                file.writelines(page_lines(store, run))
        # The questions are read again, because a user's pipeline may have added new ones during the crawl.
        run = replace(run, questions=get_run(store, run.id).questions)
        export = RunExport(store, run)
        if options.ares:
            await _in_thread(export.ask_register(settings.get("FIRMY_ARES_URL"), options.directors))
        if file_name := run.arguments.get("exclude"):
            # With `-a run=N`, the file of exclusions is read again only if more sites may have been crawled.
            if self.exclusion or options.retry or not run.finished_at:
                await _in_thread((self.exclusion or Exclusion(file_name)).exclude_crawled(store, run))
            export.exported.warnings.append(exclusion_note(store, run, file_name))
        return summary_lines(await write_feeds(store, export, feeds, self.item_flow, settings), run, store.name)


async def _in_thread(steps: Iterator[bool]) -> None:
    """Runs an iterator to its end in a thread, one step at a time, so that Ctrl-C need not wait for the end."""
    with ThreadPoolExecutor(1) as thread:
        while await asyncio.wrap_future(thread.submit(next, steps, False)):
            pass
