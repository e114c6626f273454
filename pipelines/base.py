"""The base class of our pipelines."""

from typing import Any

from firmy_crawler.items import Site


class SitePipeline:
    """A pipeline that works on a `Site`, and passes on finished records and other spiders' items unchanged."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Site):
            self.process_site(item)
        return item

    def process_site(self, site: Site) -> None:
        raise NotImplementedError
