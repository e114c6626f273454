"""Crawls the user's own list of sites or companies. Each row of the list is a lead: a company to crawl."""

from collections.abc import AsyncIterator
from itertools import chain

from firmy_crawler.errors import FirmyError
from firmy_crawler.export.tables import shared_headers, users_columns
from firmy_crawler.fetching.private_addresses import can_be_named
from firmy_crawler.items import Lead
from firmy_crawler.messages import Message
from firmy_crawler.runs.spider import RunSpider
from firmy_crawler.sources.finding.candidates import with_search
from firmy_crawler.sources.lists.leads import list_digest, read_leads


class SitesSpider(RunSpider):
    name = "sites"

    def __init__(
        self, urls: str = "", column: str | None = None, read_as: str = "", sheet: str = "", **arguments: object
    ) -> None:
        """Opens the list `urls`, which is a file or addresses with commas between them.

        `column` names the column of websites, `read_as` says what other columns hold, and `sheet` picks a sheet.
        """
        super().__init__(None, **arguments)
        if not urls and not self.options.run:
            raise FirmyError(Message("list.none_given"))
        self._urls = urls
        # The file is opened now, so that a bad one is refused before a run is started.
        self._list = read_leads(urls, column, users_columns, read_as, sheet) if urls else iter(())
        if self.options.own_columns and (first := next(self._list, None)):
            shared_headers(first.row, self.options.own_columns)  # raises for a misspelt column's name
            self._list = chain([first], self._list)

    def input_digest(self) -> str:
        """Returns a hash of the list's file, so that a changed file starts a new run, or "" if the list is no file.

        With `find=no` (no search for missing websites), the hash gets a suffix, so that such a run is a separate one.
        """
        digest = list_digest(self._urls)
        return digest + (" find=no" if digest and not self.options.find else "")

    def may_be_local(self, host: str) -> bool:
        """Returns whether the host is a private one that may be visited, since a user may list a local site."""
        return can_be_named(host)

    async def discover(self) -> AsyncIterator[Lead]:
        """Yields a lead for each row of the list. With `find`, a row that has no website gets a search for one."""
        for lead in self._list:
            yield with_search(lead) if self.options.find else lead
