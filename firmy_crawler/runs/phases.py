"""A run in three phases, joined by the store: discover the sites, crawl them, deliver the records."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.exceptions import CloseSpider
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.defer import deferred_from_coro

from ..enrichment.identity.forgetting import lead_key
from ..enrichment.register.checks import Question
from ..enrichment.register.lookup import LOOKED_UP_AT_ONCE, ask_for, known_answers
from ..errors import FirmyError
from ..export.feeds import Feeds
from ..export.results import Exported
from ..export.staging import StagedFile, staged
from ..extraction.candidates.addresses.postal import parse_address
from ..items import Wanted
from ..messages import Message, message_of
from ..sources.lists.leads import list_digest, list_file
from ..store import queue
from ..store.caches import mark_checked
from ..store.database import Store
from ..store.leads import LeadWriter
from ..store.queue import RETRIED
from ..store.runs import Run, get_run, update_run
from ..store.saving import SiteWriter, page_lines
from ..store.schema import now
from ..store.searches import note_recent_misses, rewrite_searches, searches, skip_searches
from ..store.shards import WHOLE, Shard, finish_shard, finished_shards, is_asked_to_stop, working_on
from .delivery import deliver, in_thread
from .launch import RUN_STAT
from .outages import reject_heavy_loss, reject_silence
from .queue_work import SUSPECT, QueueWork
from .resuming import open_run
from .reusing import Reuse
from .sharding import Cluster, crawl_in_processes

if TYPE_CHECKING:
    from .spider import RunSpider

# With `ares=yes`, a search for a website also knows the company's registered name and seat.


def add_registered_names(store: Store, run: Run, base_url: str | None) -> Iterator[bool]:
    """Yields after each request, so that the caller can stop. An outage is reported when the records are checked."""
    waiting = [
        (search, wanted, Question("ico", wanted.company_in))
        for search, wanted in searches(store, run, waiting=True)
        if wanted.company_in
    ]
    if waiting:
        yield from ask_for(store, (question for *_, question in waiting), base_url)
    rest = iter(waiting)
    while some := list(islice(rest, LOOKED_UP_AT_ONCE)):
        answers = known_answers(store, (question for *_, question in some))
        changed = {
            search: _with(wanted, subject["name"], subject["seat"])
            for search, wanted, question in some
            if question in answers
            for subject in answers[question].subjects[:1]
        }
        rewrite_searches(store, run, changed)
        yield True


def _with(wanted: Wanted, name: str | None, seat: str | None) -> Wanted:
    wanted = replace(wanted, names=tuple(dict.fromkeys([*wanted.names, *filter(None, [name])])))
    if not (wanted.town or wanted.postcode or wanted.address) and (address := parse_address(seat or "")):
        return replace(wanted, town=address.city, postcode=address.postcode, address=seat)
    return wanted


# The closing lines of a crawl: what was found, and where it is.


def summary(exported: Exported, run: Run, store_name: str) -> list[str]:
    headline, *counts = exported.summary()
    lines = [f"Run {run.id}: {headline}", *counts, *exported.warnings]
    if run.incomplete and not any(run.incomplete in warning for warning in exported.warnings):
        lines.append(f"The list of companies is incomplete: {run.incomplete}")
    if failed := [status for status in RETRIED if exported.statuses[status]]:
        lines.append(f"To try the {' and '.join(failed)} sites again, repeat the command with -a retry=yes.")
    return [*lines, f"The run is kept in {store_name}. `firmy report` shows it, and `firmy export` writes it again."]


LEADS_PER_TRANSACTION = 50_000
STOP_POLL_SECONDS = 0.5


class Phases:
    def __init__(self, spider: RunSpider) -> None:
        """Whatever can be refused is refused here, before the first request."""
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
        spider, options = self._spider, self._options
        digest = "" if options.run else self._input_digest()
        with closing(Store(options.store, create=not options.run and not options.retry)) as store:
            if options.suspects:  # the parent holds the shard
                await self._crawl(store, replace(get_run(store, options.run), shard=options.shard))
                return
            named = get_run(store, options.run) if options.run else None
            self._check_outputs(named.arguments if named else {}, store.path)
            if named and not named.discovered_at and named.arguments == spider.arguments:
                digest = self._input_digest()  # its discovery goes on only if the input is still the same
            run = open_run(store, spider.name, spider.arguments, digest, options)
            spider.crawler.stats.set_value(RUN_STAT, run.id)
            is_only_written = run.finished_at and not (options.retry or options.worker)
            if is_only_written and spider.settings.getpriority("FIRMY_MODELS") == SETTINGS_PRIORITIES["cmdline"]:
                raise FirmyError(
                    f"run {run.id} has nothing left to fetch, so FIRMY_MODELS would change nothing. "
                    f"`firmy extract --run {run.id} --models FOLDER` reads its pages again."
                )
            if options.ares:
                mark_checked(store, run.id)  # so that an export of the unfinished run says what is unchecked
            role = Shard(0, options.shards) if options.nodes else options.shard
            with working_on(store, run.id, role), self._stopping_when_asked(store, run, role):
                try:
                    await (self._all(store, run, self._feeds) if self._feeds else self._crawl(store, run))
                except CloseSpider:
                    raise
                except Exception as error:
                    with suppress(FirmyError):  # the store itself may be what failed
                        update_run(store, run.id, error=message_of(error))
                    raise
                finish_shard(store, run.id, role)
            # Never by a worker, or a crash before the export would start the whole run afresh.
            if not options.worker and finished_shards(store, run.id).issuperset(WHOLE.split(role.count)):
                update_run(store, run.id, finished_at=now())

    def _input_digest(self) -> str:
        return self._spider.input_digest() + list_digest(self._spider.arguments.get("exclude", ""))

    @contextmanager
    def _stopping_when_asked(self, store: Store, run: Run, role: Shard) -> Iterator[None]:
        async def watch() -> None:
            if self._options.child:  # its parent stops it, and would take an earlier end for a crash
                return
            with suppress(FirmyError):  # the crawl meets a broken store too, and reports it
                while not is_asked_to_stop(store, run.id, role):
                    await asyncio.sleep(STOP_POLL_SECONDS)
                # The closing ends this task, so it needs one of its own.
                deferred_from_coro(self._spider.crawler.engine.close_spider_async(reason="shutdown"))

        task = asyncio.create_task(watch())
        try:
            yield
        finally:
            task.cancel()

    def _check_outputs(self, arguments: dict[str, str], store: Path | None) -> None:
        inputs = [path for path in [*map(list_file, arguments.values()), store] if path]
        if self._options.save_pages:
            StagedFile(self._options.save_pages).check(inputs)
        if self._feeds:
            self._feeds.check(inputs)

    async def _all(self, store: Store, run: Run, feeds: Feeds) -> None:
        options, progress = self._options, self._progress
        with progress.shown():
            if run.discovered_at:
                progress.say(f"Continuing run {run.id} of {run.started_at.astimezone():%Y-%m-%d %H:%M}.")
            run = await self._discover(store, run)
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
        progress.say(*summary(exported, run, store.name))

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
        spider = self._spider
        spider.leads = leads = LeadWriter(store, run.id, spider.may_be_local, lead_key)
        spider.resumed = leads.resumed
        async for lead in spider.discover():
            leads.add(spider.exclusion.screen(lead) if spider.exclusion else lead)
            if leads.count % LEADS_PER_TRANSACTION == 0:
                leads.flush()
                await asyncio.sleep(0)  # lets Ctrl-C in
            if lead.listing or leads.count % LEADS_PER_TRANSACTION == 0:
                self._progress.update(f"Finding sites: {leads.count:,} so far")
        leads.finish()

    async def _crawl(self, store: Store, run: Run) -> None:
        spider, options = self._spider, self._options
        if options.nodes:
            await Cluster(spider.settings, store, run, options).crawl()
            return
        # Nobody saw why the earlier processes died. Only a worker's death under a live parent can be a site's doing.
        has_suspects = not options.child and queue.limit_attempts(store, run, SUSPECT)
        if options.jobs > 1 or has_suspects:
            await crawl_in_processes(spider.settings, store, run, options)
        if options.jobs == 1:
            spider.writer = SiteWriter(store, run)
            work = QueueWork(spider.crawler, spider.conveyor, store, run, spider.writer)
            await work.crawl(suspects_only=options.suspects)
