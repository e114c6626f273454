"""Stage 3: candidates from patterns and rules."""

from firmy_crawler.extraction.stages import add_rules
from firmy_crawler.items import Site


class RegexPipeline:
    def process_item(self, item: Site) -> Site:
        add_rules(item)
        return item
