"""Stage 2: candidates from JSON-LD, microdata, RDFa and microformats."""

from firmy_crawler.extraction.stages import add_metadata

from . import SitePipeline


class MetadataPipeline(SitePipeline):
    process_site = staticmethod(add_metadata)
