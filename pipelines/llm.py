"""Stage 7, with `-a llm=NAME`: a language model reads a site's key passages, and checks and completes its record."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from firmy_crawler.enrichment.llm.digest import digest_of
from firmy_crawler.enrichment.llm.reader import SecondReader
from firmy_crawler.items import Site
from firmy_crawler.runs.spider import RunSpider


class LlmPipeline:
    def __init__(self, reader: SecondReader) -> None:
        """Keeps the `reader`, which is the client of the language model."""
        self._reader = reader

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Builds the pipeline, or turns it off unless the crawl names a language model and runs on this machine."""
        if not isinstance(spider := crawler.spider, RunSpider):
            raise NotConfigured
        options = spider.options
        if not options.llm or options.nodes:  # With scrapyd nodes, only the nodes call the model.
            raise NotConfigured
        limit = options.llm_tokens and options.llm_tokens // options.shard.count
        return cls(SecondReader(options.llm, limit, options.store))

    async def process_item(self, item: Any) -> Any:
        """Has the language model read the key passages of a site for its record. Other items pass unchanged."""
        # A guessed site that did not prove to be the wanted company's gets no record, so it is not worth a request.
        if isinstance(item, Site) and item.company and (item.found_by or not item.wanted):
            await self._reader.read(item.company, digest_of(item))
        return item

    async def close_spider(self) -> None:
        """Closes the connections of the language model's reader."""
        await self._reader.close()
