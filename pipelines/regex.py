"""Stage 3: candidates from patterns and rules."""

from firmy_crawler.extraction.stages import add_rules

from . import SitePipeline


class RegexPipeline(SitePipeline):
    process_site = staticmethod(add_rules)
