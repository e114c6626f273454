"""Stage 5: one record from the scored candidates."""

from firmy_crawler.extraction.stages import aggregate
from firmy_crawler.items import Site

from .base import SitePipeline


class AggregatePipeline(SitePipeline):
    def process_site(self, site: Site) -> None:
        aggregate(site)
