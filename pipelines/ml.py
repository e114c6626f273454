"""Stage 4: the model scores the candidates, and others name the industry and the kind of organisation."""

from pathlib import Path

from scrapy.crawler import Crawler

from firmy_crawler.extraction.stages import apply_models
from firmy_crawler.items import Site

from . import SitePipeline


class MlPipeline(SitePipeline):
    def __init__(self, crawler: Crawler) -> None:
        """Loads the models of FIRMY_MODELS, if it is set, so that a wrong folder stops the crawl before it starts."""
        super().__init__(crawler)
        self.models = Path(folder) if (folder := crawler.settings.get("FIRMY_MODELS")) else None
        if self.models:
            apply_models(Site(""), self.models)

    def process_site(self, site: Site) -> None:
        """Scores the site's candidate values, and names its industry and its kind of organisation."""
        apply_models(site, self.models)
