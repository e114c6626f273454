"""Crawls the user's own list of sites."""

from collections.abc import AsyncIterator
from hashlib import file_digest

from firmy_crawler.crawl.downloader.private_addresses import can_be_named
from firmy_crawler.errors import FirmyError
from firmy_crawler.export.tables import users_columns
from firmy_crawler.items import Lead
from firmy_crawler.runs.spider import RunSpider
from firmy_crawler.sources.finding.wanted import with_search
from firmy_crawler.sources.lists.leads import list_file, read_leads


class SitesSpider(RunSpider):
    name = "sites"

    def __init__(self, urls: str = "", column: str | None = None, **arguments: object) -> None:
        super().__init__(None, **arguments)
        if not urls and not self.options.run:
            raise FirmyError("name the sites: -a urls=FILE or -a urls=alfa.cz,beta.cz")
        self._urls = urls
        # Refuses a bad file before a run is started.
        self._list = read_leads(urls, column, users_columns) if urls else iter(())

    def input_digest(self) -> str:
        if path := list_file(self._urls):
            with path.open("rb") as file:
                return file_digest(file, "sha256").hexdigest() + ("" if self.options.find else " find=no")
        return ""

    def may_be_local(self, host: str) -> bool:
        return can_be_named(host)

    async def discover(self) -> AsyncIterator[Lead]:
        for lead in self._list:
            yield with_search(lead) if self.options.find else lead
