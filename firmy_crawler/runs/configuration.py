"""Sets Scrapy up for one of our spiders, in whatever project, and refuses the settings that cannot work with it."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from scrapy.crawler import Crawler
from scrapy.pipelines import ItemPipelineManager
from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object

from .. import settings as ours
from ..errors import FirmyError
from ..export import formats
from ..fetching.configuration import configure_downloads, refuse_unsupported
from ..items import Site
from .arguments import Options
from .conveyor import Outcome

if TYPE_CHECKING:
    from .spider import RunSpider

AGGREGATE_PIPELINE = "firmy_crawler.pipelines.aggregate.AggregatePipeline"
STORE_PIPELINE = "firmy_crawler.pipelines.store.StorePipeline"
STORE_PRIORITY = ours.ITEM_PIPELINES[STORE_PIPELINE]
PROCESSOR = f"{__name__}.RunItemProcessor"
EXTENSIONS = {
    "scrapy.extensions.feedexport.FeedExporter": None,  # the last phase drives it, and only for a whole run
    "scrapy.extensions.closespider.CloseSpider": None,
    f"{__package__}.queue_work.SiteLimits": 0,
}


def configure(settings: BaseSettings, options: Options) -> None:
    """Our components go into the `_BASE` settings, so that the user's add to them, as they do to Scrapy's own."""
    for name, value in vars(ours).items():
        if name.startswith("FIRMY_") or name.endswith("_ENABLED"):
            settings.set(name, value, "addon")
    settings["ITEM_PIPELINES_BASE"].update(ours.ITEM_PIPELINES, "addon")
    settings["EXTENSIONS_BASE"].update(EXTENSIONS, "addon")
    settings["FEED_EXPORTERS_BASE"].update(formats.FEED_EXPORTERS, "addon")
    settings["FEED_STORAGES_BASE"].update(formats.FEED_STORAGES, "addon")
    settings.set("ITEM_PROCESSOR", PROCESSOR, "addon")
    configure_downloads(settings)
    refuse_unsupported(settings)
    _refuse_unworkable(settings, options)
    settings.set("FIRMY_SHARDS", options.shard.count, "spider")
    if options.worker:  # it sees no finished record, and such a pipeline may open the file that the parent's writes
        late = [name for name, priority in _pipelines(settings).items() if priority > STORE_PRIORITY]
        settings["ITEM_PIPELINES"].update(dict.fromkeys(late), "cmdline")


def has_users_components(settings: BaseSettings) -> bool:
    """Whether anything but our own code can change a record on its way to the feeds."""
    return bool(_pipelines(settings).keys() - ours.ITEM_PIPELINES.keys() or settings["SPIDER_MIDDLEWARES"])


def _pipelines(settings: BaseSettings) -> BaseSettings:
    return settings.get_component_priority_dict_with_base("ITEM_PIPELINES")


def _refuse_unworkable(settings: BaseSettings, options: Options) -> None:
    if not issubclass(load_object(settings["ITEM_PROCESSOR"]), load_object(PROCESSOR)):
        raise FirmyError(f"the setting ITEM_PROCESSOR must name {PROCESSOR} or a subclass")
    if settings.getbool("TWISTED_REACTOR_ENABLED") and settings["TWISTED_REACTOR"] != default_settings.TWISTED_REACTOR:
        raise FirmyError(f"the setting TWISTED_REACTOR must be {default_settings.TWISTED_REACTOR}")
    for needed in (AGGREGATE_PIPELINE, STORE_PIPELINE):
        if not any(issubclass(load_object(pipeline), load_object(needed)) for pipeline in _pipelines(settings)):
            raise FirmyError(f"the setting ITEM_PIPELINES turns off {needed}, without which there are no records")
    if settings.getint("CLOSESPIDER_TIMEOUT_NO_ITEM") and (options.jobs > 1 or options.nodes):
        raise FirmyError("the setting CLOSESPIDER_TIMEOUT_NO_ITEM cannot work when other processes do the crawling")


# Our ITEM_PROCESSOR. A site takes the pipelines up to the store, and its finished record the others.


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
