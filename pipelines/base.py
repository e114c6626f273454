"""What our pipelines share."""

from typing import Any

from firmy_crawler.items import Site


class SitePipeline:
    """Works on a `Site`, and passes finished records and other spiders' items by."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Site):
            self.process_site(item)
        return item

    def process_site(self, site: Site) -> None:
        raise NotImplementedError
