"""Sets Scrapy up for one of our spiders, in whatever project, and refuses the settings that cannot work with it."""

import logging

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from scrapy.utils.misc import load_object

from ... import settings as ours
from ...crawl.configuration import configure_downloads
from ...errors import FirmyError
from ...export import formats
from ..arguments import Options

logger = logging.getLogger(__name__)

AGGREGATE_PIPELINE = "firmy_crawler.pipelines.aggregate.AggregatePipeline"
STORE_PIPELINE = "firmy_crawler.pipelines.store.StorePipeline"
STORE_PRIORITY = ours.ITEM_PIPELINES[STORE_PIPELINE]
PROCESSOR = f"{__package__}.processor.RunItemProcessor"
EXTENSIONS = {
    "scrapy.extensions.feedexport.FeedExporter": None,  # the last phase drives it, and only for a whole run
    "scrapy.extensions.closespider.CloseSpider": None,
    f"{__package__}.limits.SiteLimits": 0,
}
NO_EFFECT = {
    "SCHEDULER": "sites wait in the store, and `firmy schedule` spreads them over machines",
    "DUPEFILTER_CLASS": "each site is fetched once a run, and each of its pages once",
    "DEPTH_LIMIT": "FIRMY_SITE_PAGES limits the pages of a site",
    "DEPTH_PRIORITY": "sites are fetched in the order of the list",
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
    for name, reason in NO_EFFECT.items():
        if str(settings[name]) != str(getattr(default_settings, name)):
            # A project's settings are also its other spiders', which may need this one.
            if (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["project"]:
                raise FirmyError(f"the setting {name} cannot work here: {reason}")
            logger.warning("The setting %s does not apply to this spider: %s.", name, reason)
    if not issubclass(load_object(settings["ITEM_PROCESSOR"]), load_object(PROCESSOR)):
        raise FirmyError(f"the setting ITEM_PROCESSOR must name {PROCESSOR} or a subclass")
    if settings.getbool("TWISTED_REACTOR_ENABLED") and settings["TWISTED_REACTOR"] != default_settings.TWISTED_REACTOR:
        raise FirmyError(f"the setting TWISTED_REACTOR must be {default_settings.TWISTED_REACTOR}")
    for needed in (AGGREGATE_PIPELINE, STORE_PIPELINE):
        if not any(issubclass(load_object(pipeline), load_object(needed)) for pipeline in _pipelines(settings)):
            raise FirmyError(f"the setting ITEM_PIPELINES turns off {needed}, without which there are no records")
    if settings.getint("CLOSESPIDER_TIMEOUT_NO_ITEM") and (options.jobs > 1 or options.nodes):
        raise FirmyError("the setting CLOSESPIDER_TIMEOUT_NO_ITEM cannot work when other processes do the crawling")
