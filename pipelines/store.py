"""The last stage for a site: gives its record to the store, from which the run's last phase reads it."""

from typing import Self, cast

from scrapy.crawler import Crawler

from firmy_crawler.enrichment.comparison import PrintedValues
from firmy_crawler.extraction.stages import public_text
from firmy_crawler.items import Site
from firmy_crawler.record import Company
from firmy_crawler.runs.spider import RunSpider

from . import SitePipeline


class StorePipeline(SitePipeline):
    def __init__(self, crawler: Crawler) -> None:
        """Keeps the crawler, whose spider has the store's writer once the crawl has begun."""
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Creates the pipeline for Scrapy."""
        return cls(crawler)

    def process_site(self, site: Site) -> None:
        """Queues the site's record, searchable text and pages for the store's next transaction."""
        # Two kinds of site are not stored: one from the user's own spider, which is in no run's queue, and a guessed
        # one that did not prove to be the wanted company's.
        if site.queued_as and (site.found_by or not site.wanted):
            cast(RunSpider, self._crawler.spider).writer.add(
                site.queued_as,
                cast(Company, site.company),
                public_text(site),
                site.pages,
                found_by=site.found_by,
                doubt=site.retry_reason,
                note_row=PrintedValues.of(site).note_row,
            )
