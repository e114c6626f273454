"""Our ITEM_PROCESSOR. A site takes the pipelines up to the store, and its finished record the others."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from scrapy.crawler import Crawler
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.misc import load_object

from ...items import Site
from .configuration import STORE_PIPELINE
from .conveyor import Outcome

if TYPE_CHECKING:
    from ..spider import RunSpider


class RunItemProcessor(ItemPipelineManager):
    def __init__(self, *pipelines: Any, crawler: Crawler) -> None:
        super().__init__(*pipelines, crawler=crawler)
        self._crawler = crawler
        self._spider_of_run = cast("RunSpider", crawler.spider)
        store = load_object(STORE_PIPELINE)
        split = 1 + max(index for index, pipeline in enumerate(pipelines) if isinstance(pipeline, store))
        self._for_sites = ItemPipelineManager(*pipelines[:split], crawler=crawler)
        self._for_records = ItemPipelineManager(*pipelines[split:], crawler=crawler)

    async def process_item_async(self, item: Any) -> Any:
        outcome, is_site = self._spider_of_run.conveyor.claim(), isinstance(item, Site)
        try:
            result = await (self._for_sites if is_site else self._for_records).process_item_async(item)
        except Exception as error:
            self._report_at_end(outcome, None, error)
            raise
        self._report_at_end(outcome, result, None)
        if is_site:
            # A stored site is neither scraped nor dropped. Scrapy's signals and stats are to count its record, once.
            raise asyncio.CancelledError
        return result

    def _report_at_end(self, outcome: Outcome | None, result: Any, error: Exception | None) -> None:
        """Only when the item's task ends have its signals been handled."""
        if task := asyncio.current_task():
            task.add_done_callback(partial(self._report, outcome, result, error))

    def _report(self, outcome: Outcome | None, result: Any, error: Exception | None, _: object) -> None:
        if outcome and not outcome.done() and not self._spider_of_run.conveyor.is_closing():
            outcome.set_exception(error) if error else outcome.set_result(result)
        # Scrapy 2.19 waits for ever if it closes while an item from start() is in the pipelines.
        slot = self._crawler.engine.scraper.slot
        if slot and slot.closing and not slot.closing.called and slot.is_idle():
            slot.closing.callback(self._spider_of_run)
