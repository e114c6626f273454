"""How a run's items reach the item pipelines. A site takes those up to the store, and its record the others."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from functools import partial
from typing import Any, cast

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.misc import load_object
from twisted.python.failure import Failure

from ..items import Site
from ..record import Company
from ..scrapy_internals import is_closing, pipeline_chain, resume_closing

logger = logging.getLogger(__name__)

STORE_PIPELINE = "firmy_crawler.pipelines.store.StorePipeline"

# It gives what the last pipeline returned for a record, or raises what a pipeline raised.
PipelineResult = asyncio.Future[Any]


class ItemFlow:
    """Runs a spider's work as a task, and takes the items of that work to the pipelines.

    Records are yielded from `Spider.start()`, so that Scrapy counts them as scraped. A site is not scraped but only
    stored, so it goes straight to the item processor.
    """

    processor: "RunItemProcessor"

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._records: asyncio.Queue[tuple[Company, PipelineResult] | None] = asyncio.Queue()
        self._yielded: PipelineResult | None = None  # of the record that is on its way to the pipelines
        self._work: asyncio.Task[None] | None = None

    async def send_site(self, site: Site) -> None:
        """Runs a site through its pipelines. What one of them raises is logged, signalled and raised."""
        crawler, spider = self._crawler, cast(Spider, self._crawler.spider)
        if is_closing(crawler):
            # Ctrl-C may have cut its pages short, so the site waits to be cancelled and stays in the queue.
            await asyncio.Future()
        send_signal = partial(crawler.signals.send_catch_log_async, item=site, response=None, spider=spider)
        try:
            await self.processor.process_item_async(site)
        except DropItem as reason:
            _log(crawler.logformatter.dropped(site, reason, None, spider))
            await send_signal(signals.item_dropped, exception=reason)
            raise
        except Exception as error:
            _log(crawler.logformatter.item_error(site, error, None, spider), error)
            await send_signal(signals.item_error, failure=Failure())  # type: ignore[no-untyped-call]
            raise

    def send_record(self, record: Company) -> PipelineResult:
        """Queues the record for `records` to yield, and returns a future of what the pipelines make of it."""
        result = asyncio.get_running_loop().create_future()
        self._records.put_nowait((record, result))
        return result

    async def records(self, work: Coroutine[Any, Any, None]) -> AsyncIterator[Company]:
        """Starts `work`, and yields the records that it sends until it ends or the engine begins to close."""
        self._work = asyncio.create_task(work)
        self._work.add_done_callback(lambda _: self._records.put_nowait(None))
        while (entry := await self._records.get()) and not is_closing(self._crawler):
            record, result = entry
            if result.cancelled():
                continue
            self._yielded = result
            yield record
            if self._yielded:
                await asyncio.sleep(0)  # Scrapy starts the pipelines in the next turn of the event loop.
            if (unclaimed := self.claim_result()) and not unclaimed.done():
                unclaimed.set_exception(DropItem("by a spider middleware"))

    def claim_result(self) -> PipelineResult | None:
        """Returns the future of the record that was yielded last, or None if it has been claimed already.

        It goes by order, because a spider middleware may have replaced the record itself.
        """
        result, self._yielded = self._yielded, None
        return result

    async def stop(self) -> None:
        """Cancels the work, and waits until it has stored its progress."""
        if self._work and self._work.cancel():
            await asyncio.wait([self._work])


class RunItemProcessor(ItemPipelineManager):
    """Our ITEM_PROCESSOR. It splits the pipelines after the store's, into those for sites and those for records."""

    def __init__(self, *pipelines: Any, crawler: Crawler) -> None:
        super().__init__(*pipelines, crawler=crawler)
        self._crawler = crawler
        self._flow: ItemFlow = cast(Any, crawler.spider).item_flow
        self._flow.processor = self
        store = load_object(STORE_PIPELINE)
        split = 1 + max(index for index, pipeline in enumerate(pipelines) if isinstance(pipeline, store))
        self._for_sites = pipeline_chain(pipelines[:split], crawler)
        self._for_records = pipeline_chain(pipelines[split:], crawler)

    async def process_item_async(self, item: Any) -> Any:
        """Runs a site or a record through its own pipelines, and tells a record's sender what became of it."""
        if isinstance(item, Site):
            return await self._for_sites.process_item_async(item)
        result = self._flow.claim_result()
        try:
            item = await self._for_records.process_item_async(item)
        except Exception as error:
            self._report_after_signals(result, None, error)
            raise
        self._report_after_signals(result, item, None)
        return item

    async def close_spider_async(self) -> None:
        """Stops the run first, so that no site is left in a pipeline that has been closed."""
        await self._flow.stop()
        await super().close_spider_async()

    def _report_after_signals(self, result: PipelineResult | None, item: Any, error: Exception | None) -> None:
        """Sets a record's result when its task ends, by which time Scrapy has sent `item_scraped` or the like."""

        def report(_: object) -> None:
            if result and not result.done() and not is_closing(self._crawler):
                result.set_exception(error) if error else result.set_result(item)
            resume_closing(self._crawler)

        if task := asyncio.current_task():
            task.add_done_callback(report)


def _log(entry: Any, error: Exception | None = None) -> None:
    """Logs what a method of Scrapy's log formatter has returned. None means that the user wants no such message."""
    if entry:
        arguments = entry.get("args") or ()
        logger.log(
            entry["level"], entry["msg"], *([arguments] if isinstance(arguments, dict) else arguments), exc_info=error
        )
