"""Sets Scrapy up for one of our spiders, in whatever project, and takes a run's items through the item pipelines.

There are two kinds of item. As soon as a `Site` is fetched, it goes through the pipelines up to StorePipeline, which
extract and store its record. At the run's end, each record (a `Company`) goes through the pipelines after that one.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from functools import partial
from typing import Any, cast

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.settings import BaseSettings, default_settings
from twisted.python.failure import Failure

from .. import settings as our_settings
from ..errors import FirmyError
from ..export import FEED_EXPORTERS, FEED_STORAGES
from ..fetching.configuration import configure_downloads, refuse_unsupported
from ..items import Site
from ..record import Company
from ..scrapy_internals import ItemProcessor, is_closing, load_object, pipeline_chain, resume_closing
from .arguments import Options

logger = logging.getLogger(__name__)

AGGREGATE_PIPELINE = "firmy_crawler.pipelines.aggregate.AggregatePipeline"
STORE_PIPELINE = "firmy_crawler.pipelines.store.StorePipeline"
EXTENSIONS = {
    "scrapy.extensions.feedexport.FeedExporter": None,  # The last phase calls it, and only for a whole run.
    "scrapy.extensions.closespider.CloseSpider": None,
    "firmy_crawler.scrapy_internals.CloseSpiderBySites": 0,
}


class ItemFlow(ItemProcessor):
    """Our ITEM_PROCESSOR. It runs the spider's main coroutine (its "work") as a task, and processes the work's items.

    Records are yielded from `Spider.start()`, so that Scrapy counts them as scraped. A site is not scraped but only
    stored, so it goes straight to its pipelines.
    """

    def __init__(self, *pipelines: Any, crawler: Crawler) -> None:
        """Splits the pipelines into those for sites and those for records, and sets the spider's `item_flow`."""
        super().__init__(*pipelines, crawler=crawler)
        self._crawler = crawler
        store = load_object(STORE_PIPELINE)
        split = 1 + max(index for index, pipeline in enumerate(pipelines) if isinstance(pipeline, store))
        self._for_sites = pipeline_chain(pipelines[:split], crawler)
        self._for_records = pipeline_chain(pipelines[split:], crawler)
        self._records: asyncio.Queue[tuple[Company, asyncio.Future[Any]] | None] = asyncio.Queue()
        # The future of the record that was yielded last. It is kept here because a middleware may replace the record.
        self._yielded: asyncio.Future[Any] | None = None
        self._work: asyncio.Task[None] | None = None
        cast(Any, crawler.spider).item_flow = self

    async def send_site(self, site: Site) -> None:
        """Runs a site through its pipelines. An exception of a pipeline is logged, signalled and raised."""
        crawler, spider = self._crawler, cast(Spider, self._crawler.spider)
        if is_closing(crawler):
            # After Ctrl-C the site may lack pages, so this task waits to be cancelled, and the site is not stored.
            await asyncio.Future()
        send_signal = partial(crawler.signals.send_catch_log_async, item=site, response=None, spider=spider)
        try:
            await self._for_sites.process_item_async(site)
        except DropItem as reason:
            _log_entry(crawler.logformatter.dropped(site, reason, None, spider))
            await send_signal(signals.item_dropped, exception=reason)
            raise
        except Exception as error:
            _log_entry(crawler.logformatter.item_error(site, error, None, spider), error)
            await send_signal(signals.item_error, failure=Failure())  # type: ignore[no-untyped-call]
            raise

    def send_record(self, record: Company) -> asyncio.Future[Any]:
        """Queues a record for its pipelines. Returns a future whose result is their item, or the error they raised."""
        result = asyncio.get_running_loop().create_future()
        self._records.put_nowait((record, result))
        return result

    async def records(self, work: Coroutine[Any, Any, None]) -> AsyncIterator[Company]:
        """Starts `work`, and yields each record that it passes to `send_record`, until it ends or the engine closes."""
        self._work = asyncio.create_task(work)
        self._work.add_done_callback(lambda _: self._records.put_nowait(None))
        try:
            while (entry := await self._records.get()) and not self._work.done() and not is_closing(self._crawler):
                record, self._yielded = entry
                yield record
                if self._yielded:
                    await asyncio.sleep(0)  # Scrapy starts the pipelines in the next turn of the event loop.
                if self._yielded and not self._yielded.done():
                    self._yielded.set_result(DropItem("by a spider middleware"))
        finally:  # On Ctrl-C, Scrapy cancels this generator first, and then waits for all downloads.
            self.cancel_work()

    def cancel_work(self) -> None:
        """Cancels the spider's task and its downloads. Further calls do nothing, so that its clean-up can finish."""
        if self._work and not self._work.cancelling():
            self._work.cancel()

    async def process_item_async(self, item: Any) -> Any:
        """Runs a record through its pipelines, and then resolves the future that `send_record` returned for it."""
        result, self._yielded = self._yielded, None

        def report(_: object) -> None:
            """Gives the outcome to the record's sender, and lets a closing engine go on."""
            if result and not result.done() and not is_closing(self._crawler):
                result.set_result(outcome)
            resume_closing(self._crawler)

        # The future is resolved only when this task ends, by which time Scrapy has sent the item's signal.
        cast(asyncio.Task[None], asyncio.current_task()).add_done_callback(report)
        outcome = None
        try:
            outcome = await self._for_records.process_item_async(item)
        except Exception as error:
            outcome = error
            raise
        return outcome

    async def close_spider_async(self) -> None:
        """Cancels the spider's task, waits until the task has stored its progress, and then closes the pipelines."""
        self.cancel_work()
        if self._work:
            await asyncio.wait([self._work])
        await super().close_spider_async()


def configure(settings: BaseSettings, options: Options) -> None:
    """Adds our defaults and Scrapy components to the settings, and raises for a setting that cannot work.

    The components go into the `_BASE` settings, so that the user's own components are added to ours.
    """
    configure_downloads(settings)
    settings["ITEM_PIPELINES_BASE"].update(our_settings.ITEM_PIPELINES, "addon")
    settings["EXTENSIONS_BASE"].update(EXTENSIONS, "addon")
    if not settings.getbool("REMOTE_CONTROL_ENABLED"):  # Even when disabled, this extension is slow to import.
        settings["EXTENSIONS_BASE"].set("scrapy.extensions.remote_control.RemoteControl", None, "addon")
    settings["FEED_EXPORTERS_BASE"].update(FEED_EXPORTERS, "addon")
    settings["FEED_STORAGES_BASE"].update(FEED_STORAGES, "addon")
    settings.set("ITEM_PROCESSOR", f"{__name__}.ItemFlow", "addon")
    settings.set("FIRMY_SHARDS", options.shard.count, "spider")
    refuse_unsupported(settings)
    _refuse_unworkable(settings, options)
    if options.worker:
        # A worker exports no records, and its copies of their pipelines might overwrite the parent process's files.
        last_for_sites = our_settings.ITEM_PIPELINES[STORE_PIPELINE]
        for_records = [name for name, priority in _enabled_pipelines(settings).items() if priority > last_for_sites]
        settings["ITEM_PIPELINES"].update(dict.fromkeys(for_records), "cmdline")


def has_users_components(settings: BaseSettings) -> bool:
    """Returns whether the user has added a pipeline or a spider middleware, either of which may change records."""
    return bool(
        _enabled_pipelines(settings).keys() - our_settings.ITEM_PIPELINES.keys() or settings["SPIDER_MIDDLEWARES"]
    )


def _enabled_pipelines(settings: BaseSettings) -> BaseSettings:
    """Returns a mapping from each enabled item pipeline to its priority."""
    return settings.get_component_priority_dict_with_base("ITEM_PIPELINES")


def _refuse_unworkable(settings: BaseSettings, options: Options) -> None:
    """Raises for a setting of the item processor, the reactor, the pipelines or the limits that would break a run."""
    if load_object(settings["ITEM_PROCESSOR"]) is not ItemFlow:
        raise FirmyError("the setting ITEM_PROCESSOR cannot be changed for this spider")
    if settings.getbool("TWISTED_REACTOR_ENABLED") and settings["TWISTED_REACTOR"] != default_settings.TWISTED_REACTOR:
        raise FirmyError(f"the setting TWISTED_REACTOR must be {default_settings.TWISTED_REACTOR}")
    for needed in (AGGREGATE_PIPELINE, STORE_PIPELINE):
        if not any(issubclass(load_object(pipeline), load_object(needed)) for pipeline in _enabled_pipelines(settings)):
            raise FirmyError(f"the setting ITEM_PIPELINES turns off {needed}, without which there are no records")
    if settings.getint("CLOSESPIDER_TIMEOUT_NO_ITEM") and (options.jobs > 1 or options.nodes):
        raise FirmyError("the setting CLOSESPIDER_TIMEOUT_NO_ITEM cannot work when other processes do the crawling")


def _log_entry(entry: Any, error: Exception | None = None) -> None:
    """Logs an `entry` from Scrapy's log formatter, with the traceback of any `error`. An empty entry is not logged."""
    if entry:
        values = entry.get("args") or ()
        logger.log(entry["level"], entry["msg"], *([values] if isinstance(values, dict) else values), exc_info=error)
