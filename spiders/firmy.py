"""Crawls the companies that Firmy.cz lists. Built from saved pages, and never run against the live site."""

from firmy_crawler.errors import FirmyError
from firmy_crawler.extraction.reading.document import Document
from firmy_crawler.sources.directories import firmy_cz

from .directory import DirectorySpider, start_url


class FirmySpider(DirectorySpider):
    name = "firmy"
    needs_start = False

    def __init__(self, category: str = "", region: str = "", query: str = "", **arguments: str) -> None:
        """Chooses the lists of Firmy.cz to crawl, by `category`, `region` or a search `query`, or else by `start`."""
        super().__init__(**arguments)
        if self._start and (category or region or query):
            raise FirmyError("start= names the list by itself, so it cannot go with category=, region= or query=")
        self._paths = firmy_cz.list_paths(category, region, query)
        if not arguments.get("wrapper"):
            self.wrapper = firmy_cz.firmy_wrapper()

    def lists(self) -> list[str]:
        """Returns the URLs of the lists to start from: the one in `start`, or else those that the arguments chose."""
        root = start_url(self.settings["FIRMY_CZ_URL"]).rstrip("/")
        return [self._start] if self._start else [f"{root}/{path}" for path in self._paths]

    def divisions(self, document: Document) -> tuple[list[str], list[str]]:
        """Returns two lists of URLs from a list's first page: of its subcategories, and of its regions or districts."""
        return firmy_cz.subcategories(document), firmy_cz.smaller_places(document)
