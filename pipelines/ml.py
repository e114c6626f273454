"""Stage 4: the model scores the candidates, and others name the industry and the kind of organisation."""

from pathlib import Path
from typing import Self

from scrapy.crawler import Crawler

from firmy_crawler.extraction.stages import apply_models
from firmy_crawler.items import Site

from .base import SitePipeline


class MlPipeline(SitePipeline):
    def __init__(self, models: Path | None) -> None:
        self.models = models
        if models:
            apply_models(Site(""), models)  # a wrong folder stops the crawl before it starts

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        folder = crawler.settings.get("FIRMY_MODELS")
        return cls(Path(folder) if folder else None)

    def process_site(self, site: Site) -> None:
        apply_models(site, self.models)
