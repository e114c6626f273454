"""Stage 4: trained models score a site's candidate values, and name its industry and kind of organisation."""

from pathlib import Path
from typing import Self

from scrapy.crawler import Crawler

from firmy_crawler.extraction.stages import apply_models
from firmy_crawler.items import Site

from . import SitePipeline


class MlPipeline(SitePipeline):
    def __init__(self, models: Path | None) -> None:
        """Loads the models in the folder `models`, if one is given, so that a wrong folder stops the crawl at once."""
        self.models = models
        if models:
            apply_models(Site(""), models)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Creates the pipeline with the models that FIRMY_MODELS names, or else with those that are shipped."""
        folder = crawler.settings.get("FIRMY_MODELS")
        return cls(Path(folder) if folder else None)

    def process_site(self, site: Site) -> None:
        """Scores the site's candidate values, and names its industry and its kind of organisation."""
        apply_models(site, self.models)
