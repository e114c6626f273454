"""Stage 2: candidates from JSON-LD, microdata, RDFa and microformats."""

from firmy_crawler.extraction.stages import add_metadata
from firmy_crawler.items import Site

from .base import SitePipeline


class MetadataPipeline(SitePipeline):
    def process_site(self, site: Site) -> None:
        add_metadata(site)
