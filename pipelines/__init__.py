"""The item pipelines, one stage a module. Users name them in ITEM_PIPELINES to turn them off or replace them."""

from typing import Any

from firmy_crawler.items import Site


class SitePipeline:
    """The base class of our pipelines."""

    def process_item(self, item: Any) -> Any:
        """Applies this stage to a `Site`, and passes on finished records and other spiders' items unchanged."""
        if isinstance(item, Site):
            self.process_site(item)
        return item

    def process_site(self, site: Site) -> object:
        """Applies this pipeline's stage to the site, in place."""
        raise NotImplementedError
