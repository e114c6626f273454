"""Stage 3: candidates from patterns and rules."""

from firmy_crawler.extraction.stages import add_rules
from firmy_crawler.items import Site

from .base import SitePipeline


class RegexPipeline(SitePipeline):
    def process_site(self, site: Site) -> None:
        add_rules(site)
