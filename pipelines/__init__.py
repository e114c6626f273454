"""The item pipelines, one stage a module. Users name them in ITEM_PIPELINES to turn them off or replace them."""

from typing import Any, Self

from scrapy.crawler import Crawler

from firmy_crawler.items import Site


class SitePipeline:
    """The base class of our pipelines."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        """Applies this stage to a `Site`, and passes on finished records and other spiders' items unchanged."""
        if isinstance(item, Site):
            self.process_site(item)
        return item

    def process_site(self, site: Site) -> object:
        """Applies this pipeline's stage to the site, in place."""
        raise NotImplementedError
