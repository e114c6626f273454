"""The last stage: hands the record to the store."""

from typing import Self, cast

from scrapy.crawler import Crawler

from firmy_crawler.extraction.stages import public_text
from firmy_crawler.items import Site
from firmy_crawler.runs.spider import RunSpider


class StorePipeline:
    def __init__(self, spider: RunSpider) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(RunSpider, crawler.spider))

    def process_item(self, site: Site) -> Site:
        if site.company:
            listed_as = site.aliases[0] if site.aliases else site.id
            self._spider.writer.add(listed_as, site.company, public_text(site), site.pages)
        return site
