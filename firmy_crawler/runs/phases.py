"""A run in three phases, joined by the store: discover the sites, crawl them, deliver the records."""

import asyncio
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from scrapy.exceptions import CloseSpider
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.defer import deferred_from_coro

from ..errors import FirmyError
from ..export.feeds import Feeds
from ..export.results import ExportSummary
from ..export.staging import StagedFile, staged
from ..messages import Message, message_of
from ..sources.lists.leads import list_digest, list_file
from ..store import queue
from ..store.caches import mark_register_checked
from ..store.database import Store
from ..store.queue import RETRIED, note_recent_misses, skip_searches
from ..store.runs import (
    WHOLE,
    Run,
    Shard,
    finish_shard,
    finished_shards,
    get_run,
    is_asked_to_stop,
    update_run,
    working_on,
)
from ..store.saving import SiteWriter, page_lines
from ..store.schema import now
from .delivery import deliver, in_thread
from .discovery import DiscoveringSpider, add_registered_names, discover_once
from .launch import RUN_STAT
from .outages import reject_heavy_loss, reject_silence
from .queue_work import SUSPECT, QueueWork
from .resuming import open_run
from .reusing import Reuse
from .sharding import Cluster, crawl_in_processes

STOP_POLL_SECONDS = 0.5


class Phases:
    """One process's part in a run. A worker only crawls, and any other process goes through all three phases."""

    def __init__(self, spider: DiscoveringSpider) -> None:
        """Refuses a bad output or a bad combination of options, before the first request."""
        self._spider = spider
        self._options = options = spider.options
        self._progress = spider.progress
        self._feeds = (
            None
            if options.worker
            else Feeds(spider, options.columns, options.language, options.own_columns, options.ask)
        )
        if options.nodes and not options.wait and (spider.settings["FEEDS"] or options.save_pages):
            raise FirmyError("with --no-wait nothing stays to write a file; `firmy export` writes the run later")
        if options.nodes and not options.wait and spider.exclusion:
            raise FirmyError("with --no-wait nothing stays to exclude the companies that only the crawl identifies")
        self._check_outputs(spider.arguments, list_file(options.store or ""))

    async def run(self) -> None:
        """Opens the run that the command means, works on it under its shard's lock, and stores how it ended."""
        spider, options = self._spider, self._options
        digest = "" if options.run else _input_digest(spider)
        with closing(Store(options.store, create=not options.run and not options.retry)) as store:
            if options.suspects:  # The parent holds the shard's lock.
                await self._crawl(store, replace(get_run(store, options.run), shard=options.shard))
                return
            named = get_run(store, options.run) if options.run else None
            self._check_outputs(named.arguments if named else {}, store.path)
            if named and not named.discovered_at and named.arguments == spider.arguments:
                digest = _input_digest(spider)  # Its discovery goes on only if the input is still the same.
            run = open_run(store, spider.name, spider.arguments, digest, options)
            spider.crawler.stats.set_value(RUN_STAT, run.id)
            self._refuse_useless_models(run)
            if options.ares:
                mark_register_checked(store, run.id)  # so that an export of the unfinished run says what is unchecked
            # The process that schedules the nodes holds shard 0, which has no sites.
            shard = Shard(0, options.shards) if options.nodes else options.shard
            with working_on(store, run.id, shard), self._stopping_when_asked(store, run, shard):
                try:
                    await (self._run_all_phases(store, run, self._feeds) if self._feeds else self._crawl(store, run))
                except CloseSpider:
                    raise
                except Exception as error:
                    with suppress(FirmyError):  # the store itself may be what failed
                        update_run(store, run.id, error=message_of(error))
                    raise
                finish_shard(store, run.id, shard)
            # A worker never marks the run as finished, or a crash before the export would lead to a whole new run.
            if not options.worker and finished_shards(store, run.id).issuperset(WHOLE.split(shard.count)):
                update_run(store, run.id, finished_at=now())

    @contextmanager
    def _stopping_when_asked(self, store: Store, run: Run, shard: Shard) -> Iterator[None]:
        """Within the block, closes the spider as Ctrl-C would if someone asks for that through the store."""

        async def watch() -> None:
            """Polls the store until a stop is asked for, and then closes the spider."""
            if self._options.child:  # Its parent stops it, and would take an earlier end for a crash.
                return
            with suppress(FirmyError):  # the crawl meets a broken store too, and reports it
                while not is_asked_to_stop(store, run.id, shard):
                    await asyncio.sleep(STOP_POLL_SECONDS)
                # Closing cancels this task, so it runs in a task of its own.
                deferred_from_coro(self._spider.crawler.engine.close_spider_async(reason="shutdown"))

        task = asyncio.create_task(watch())
        try:
            yield
        finally:
            task.cancel()

    def _refuse_useless_models(self, run: Run) -> None:
        """Raises if the command line sets FIRMY_MODELS for a finished run, which would only be exported again."""
        is_only_written = run.finished_at and not (self._options.retry or self._options.worker)
        if is_only_written and self._spider.settings.getpriority("FIRMY_MODELS") == SETTINGS_PRIORITIES["cmdline"]:
            raise FirmyError(
                f"run {run.id} has nothing left to fetch, so FIRMY_MODELS would change nothing. "
                f"`firmy extract --run {run.id} --models FOLDER` reads its pages again."
            )

    def _check_outputs(self, arguments: dict[str, str], store: Path | None) -> None:
        """Raises if an output cannot be written, or is the store or a file that one of the arguments names."""
        inputs = [path for path in [*map(list_file, arguments.values()), store] if path]
        if self._options.save_pages:
            StagedFile(self._options.save_pages).check(inputs)
        if self._feeds:
            self._feeds.check(inputs)

    async def _run_all_phases(self, store: Store, run: Run, feeds: Feeds) -> None:
        """Discovers the sites, crawls them, checks that the result can be trusted, and writes the outputs."""
        options, progress = self._options, self._progress
        with progress.shown():
            if run.discovered_at:
                progress.say(f"Continuing run {run.id} of {run.started_at.astimezone():%Y-%m-%d %H:%M}.")
            run = await discover_once(self._spider, store, run)
            if options.reuse and not run.finished_at:
                reuse = Reuse(store, run, options.reuse, has_llm=bool(options.llm))
                await in_thread(reuse.take_records())
                progress.say(reuse.note())
            if not options.find:
                skip_searches(store, run, Message("list.no_website"))
            elif options.ares:
                await in_thread(add_registered_names(store, run, self._spider.settings.get("FIRMY_ARES_URL")))
            note_recent_misses(store, run, search_again=options.fresh or options.retry)
            with progress.following(store, run):
                await self._crawl(store, run)
            if options.nodes and not options.wait:
                progress.say(f"Run {run.id} is with the nodes. `firmy status` follows it; `firmy export` writes it.")
                return
            if self._spider.settings.getfloat("FIRMY_OUTAGE_SECONDS"):
                reject_silence(store, run, feeds.would_replace())
                reject_heavy_loss(store, run, self._spider.settings.getfloat("FIRMY_MAX_LOSS"))
            progress.update("Writing the records")
            if options.save_pages:
                with staged(options.save_pages) as file:
                    file.writelines(page_lines(store, run))
            exported = await deliver(self._spider, store, run, feeds)
        progress.say(*_summary_lines(exported, run, store.name))

    async def _crawl(self, store: Store, run: Run) -> None:
        """Crawls the waiting sites: on scrapyd nodes, in worker processes, or in this process."""
        spider, options = self._spider, self._options
        if options.nodes:
            await Cluster(spider.settings, store, run, options).crawl()
            return
        # A process that died unwatched may have been killed from outside, so its sites are only suspects. They go to
        # a worker, and a site is blamed only if that worker crashes while this process keeps running.
        has_suspects = not options.child and queue.limit_attempts(store, run, SUSPECT)
        if options.jobs > 1 or has_suspects:
            await crawl_in_processes(spider.settings, store, run, options)
        if options.jobs == 1:
            spider.writer = SiteWriter(store, run)
            work = QueueWork(spider.crawler, spider.item_flow, store, run, spider.writer)
            await work.crawl(suspects_only=options.suspects)


def _summary_lines(exported: ExportSummary, run: Run, store_name: str) -> list[str]:
    """Returns the closing lines of a crawl: what was found, and where it is."""
    headline, *counts = exported.summary()
    lines = [f"Run {run.id}: {headline}", *counts, *exported.warnings]
    if run.incomplete and not any(run.incomplete in warning for warning in exported.warnings):
        lines.append(Message("run.incomplete", cause=run.incomplete))
    if failed := [status for status in RETRIED if exported.statuses[status]]:
        lines.append(f"To try the {' and '.join(failed)} sites again, repeat the command with -a retry=yes.")
    return [*lines, f"The run is kept in {store_name}. `firmy report` shows it, and `firmy export` writes it again."]


def _input_digest(spider: DiscoveringSpider) -> str:
    """Returns a text that changes with the content of the spider's input or of its list of exclusions."""
    return spider.input_digest() + list_digest(spider.arguments.get("exclude", ""))
