"""Stage 1: parses each page, once, into lines, zones and links."""

from firmy_crawler.extraction.stages import read
from firmy_crawler.items import Site

from .base import SitePipeline


class ReadPipeline(SitePipeline):
    def process_site(self, site: Site) -> None:
        read(site)
