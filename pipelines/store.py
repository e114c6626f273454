"""The last stage for a site: hands its record to the store, from which it comes back finished at the run's end."""

from typing import Self, cast

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from firmy_crawler.enrichment.comparison import PrintedValues
from firmy_crawler.extraction.stages import public_text
from firmy_crawler.items import Site
from firmy_crawler.runs.spider import RunSpider

from .base import SitePipeline


class StorePipeline(SitePipeline):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_site(self, site: Site) -> None:
        fields = ItemAdapter(site)
        # A site that is in no queue is from somebody's own spider, and a candidate without proof leaves no trace.
        if fields["queued_as"] and (fields["found_by"] or not fields["wanted"]):
            cast(RunSpider, self._crawler.spider).writer.add(
                fields["queued_as"],
                fields["company"],
                public_text(site),
                fields["pages"],
                found_by=fields["found_by"],
                doubt=fields["doubt"],
                note_row=PrintedValues.of(site).note_row,
            )
