"""Stage 2: candidates from JSON-LD, microdata, RDFa and microformats."""

from firmy_crawler.extraction.stages import add_metadata
from firmy_crawler.items import Site


class MetadataPipeline:
    def process_item(self, item: Site) -> Site:
        add_metadata(item)
        return item
