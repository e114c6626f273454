"""Sets Scrapy up for one of our spiders, in whatever project, and refuses the settings that cannot work with it."""

from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object

from .. import settings as our_settings
from ..errors import FirmyError
from ..export import formats
from ..fetching.configuration import configure_downloads, refuse_unsupported
from .arguments import Options
from .item_flow import STORE_PIPELINE

AGGREGATE_PIPELINE = "firmy_crawler.pipelines.aggregate.AggregatePipeline"
STORE_PRIORITY = our_settings.ITEM_PIPELINES[STORE_PIPELINE]
PROCESSOR = f"{__package__}.item_flow.RunItemProcessor"
EXTENSIONS = {
    "scrapy.extensions.feedexport.FeedExporter": None,  # The last phase calls it, and only for a whole run.
    "scrapy.extensions.closespider.CloseSpider": None,
    "firmy_crawler.scrapy_internals.CloseSpiderBySites": 0,
}


def configure(settings: BaseSettings, options: Options) -> None:
    """Adds our defaults and components. These go into the `_BASE` settings, so that the user's add to them."""
    for name, value in vars(our_settings).items():
        if name.startswith("FIRMY_") or name.endswith("_ENABLED"):
            settings.set(name, value, "addon")
    settings["ITEM_PIPELINES_BASE"].update(our_settings.ITEM_PIPELINES, "addon")
    settings["EXTENSIONS_BASE"].update(EXTENSIONS, "addon")
    settings["FEED_EXPORTERS_BASE"].update(formats.FEED_EXPORTERS, "addon")
    settings["FEED_STORAGES_BASE"].update(formats.FEED_STORAGES, "addon")
    settings.set("ITEM_PROCESSOR", PROCESSOR, "addon")
    configure_downloads(settings)
    refuse_unsupported(settings)
    _refuse_unworkable(settings, options)
    settings.set("FIRMY_SHARDS", options.shard.count, "spider")
    if options.worker:
        # A worker sees no finished record, and its copy of such a pipeline might overwrite a file of the parent's copy.
        for_records = [name for name, priority in _pipelines(settings).items() if priority > STORE_PRIORITY]
        settings["ITEM_PIPELINES"].update(dict.fromkeys(for_records), "cmdline")


def has_users_components(settings: BaseSettings) -> bool:
    """Returns whether anything but our own code can change a record on its way to the feeds."""
    return bool(_pipelines(settings).keys() - our_settings.ITEM_PIPELINES.keys() or settings["SPIDER_MIDDLEWARES"])


def _pipelines(settings: BaseSettings) -> BaseSettings:
    """Returns the priority of each pipeline that is turned on."""
    return settings.get_component_priority_dict_with_base("ITEM_PIPELINES")


def _refuse_unworkable(settings: BaseSettings, options: Options) -> None:
    """Raises for a setting of the item processor, the reactor, the pipelines or the limits that would break a run."""
    if not issubclass(load_object(settings["ITEM_PROCESSOR"]), load_object(PROCESSOR)):
        raise FirmyError(f"the setting ITEM_PROCESSOR must name {PROCESSOR} or a subclass")
    if settings.getbool("TWISTED_REACTOR_ENABLED") and settings["TWISTED_REACTOR"] != default_settings.TWISTED_REACTOR:
        raise FirmyError(f"the setting TWISTED_REACTOR must be {default_settings.TWISTED_REACTOR}")
    for needed in (AGGREGATE_PIPELINE, STORE_PIPELINE):
        if not any(issubclass(load_object(pipeline), load_object(needed)) for pipeline in _pipelines(settings)):
            raise FirmyError(f"the setting ITEM_PIPELINES turns off {needed}, without which there are no records")
    if settings.getint("CLOSESPIDER_TIMEOUT_NO_ITEM") and (options.jobs > 1 or options.nodes):
        raise FirmyError("the setting CLOSESPIDER_TIMEOUT_NO_ITEM cannot work when other processes do the crawling")
