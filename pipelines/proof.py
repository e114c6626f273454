"""Stage 6: tests whether a site that was found by a search proves to be the wanted company's."""

from firmy_crawler.extraction.stages import read
from firmy_crawler.items import Site
from firmy_crawler.sources.finding.proof import proof

from . import SitePipeline


class ProofPipeline(SitePipeline):
    def process_site(self, site: Site) -> None:
        """Sets `found_by` to the proof, if any, that a candidate site belongs to the company that is searched for."""
        if site.wanted and site.company:
            printed = [option.value for option in site.options or () if option.field == "company_in"]
            site.found_by = proof(site.wanted, site.company, printed, read(site))
