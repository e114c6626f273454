"""Stage 6: tests whether a site that was found by a search proves to be the wanted company's."""

from firmy_crawler.extraction.stages import read
from firmy_crawler.items import Site
from firmy_crawler.sources.finding.proof import proof

from . import SitePipeline


class ProofPipeline(SitePipeline):
    def process_site(self, site: Site) -> None:
        """Sets `site.found_by` to the evidence, if any, that the site belongs to the company in `site.wanted`."""
        if site.wanted and site.company:
            printed = [option.value for option in site.options or () if option.field == "company_in"]
            site.found_by = proof(site.wanted, site.company, printed, read(site))
