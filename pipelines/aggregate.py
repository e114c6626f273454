"""Stage 5: one record from the scored candidates."""

from firmy_crawler.extraction.stages import aggregate

from . import SitePipeline


class AggregatePipeline(SitePipeline):
    process_site = staticmethod(aggregate)
