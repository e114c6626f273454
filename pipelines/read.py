"""Stage 1: parses each page, once, into lines, zones and links."""

from firmy_crawler.extraction.stages import read
from firmy_crawler.items import Site


class ReadPipeline:
    def process_item(self, item: Site) -> Site:
        read(item)
        return item
