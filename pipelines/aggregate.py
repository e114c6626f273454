"""Stage 5: one record from the scored candidates."""

from firmy_crawler.extraction.stages import aggregate
from firmy_crawler.items import Site


class AggregatePipeline:
    def process_item(self, item: Site) -> Site:
        aggregate(item)
        return item
