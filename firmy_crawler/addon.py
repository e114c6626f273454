"""Brings our spiders into another Scrapy project: `ADDONS = {"firmy_crawler.addon.Addon": 100}`."""

from scrapy.settings import BaseSettings

from .settings import SPIDER_MODULES


class Addon:
    """Each of our spiders brings its pipelines and settings itself, so the project's own spiders stay as they are."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        """Adds our spiders' package to the project's SPIDER_MODULES."""
        for module in SPIDER_MODULES:
            settings.add_to_list("SPIDER_MODULES", module)
