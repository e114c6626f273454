"""Scrapy's CLOSESPIDER limits, counting sites. Records are scraped only at a run's end, when it is too late to stop."""

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.closespider import CloseSpider

site_done = object()  # a signal, with the arguments `item` (the site's id) and `spider`


class SiteLimits(CloseSpider):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        if settings.getint("CLOSESPIDER_ITEMCOUNT") or settings.getint("CLOSESPIDER_PAGECOUNT_NO_ITEM"):
            crawler.signals.disconnect(self.item_scraped, signals.item_scraped)
            crawler.signals.connect(self.item_scraped, site_done)
        if settings.getint("CLOSESPIDER_TIMEOUT_NO_ITEM"):
            crawler.signals.connect(self.item_scraped_no_item, site_done)
