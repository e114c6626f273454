"""Stage 1: parses each page, once, into lines, zones and links."""

from firmy_crawler.extraction.stages import read

from . import SitePipeline


class ReadPipeline(SitePipeline):
    process_site = staticmethod(read)
