"""Crawls the companies of a trade and a town, as the open data of Overture Maps lists them.

A place is one business in that data, and a lead is a company for the run to crawl.
"""

from __future__ import annotations

from collections.abc import AsyncIterator
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from firmy_crawler.errors import FirmyError
from firmy_crawler.items import Lead
from firmy_crawler.messages import Message
from firmy_crawler.runs.spider import RunSpider
from firmy_crawler.text import counted

if TYPE_CHECKING:
    from firmy_crawler.sources.places.search import Search


class PlacesSpider(RunSpider):
    """Crawls the websites of the places that match `-a what=` and `-a where=`."""

    name = "places"

    def __init__(self, what: str = "", where: str = "", source: str = "", **arguments: object) -> None:
        """Checks the trades in `what` and the areas in `where`. `source` is the user's own file of places."""
        super().__init__(None, **arguments)
        self._what, self._where, self._source = what, where, source
        # With `-a run=N`, the search is built later, and only if the run has not yet stored its places.
        if not self.options.run and not ((what + where).strip() and self._search):
            raise FirmyError(Message("search.no_trade_or_place"))

    @cached_property
    def _search(self) -> Search:
        """Returns the search for places that `what`, `where` and `source` describe. Raises for a bad argument."""
        # Scrapy imports every spider for any crawl, so slow imports wait until they are needed.
        from firmy_crawler.sources.places.search import search_for

        return search_for(self._what, self._where, self._source)

    def input_digest(self) -> str:
        """Returns the size and modification time of the user's file of places, so that a change starts a new run.

        It returns "" for the downloaded places, so that an unfinished run can be continued after they are updated.
        """
        from firmy_crawler.sources.downloads import file_version

        return file_version(self._search.path if self._source else None)

    async def discover(self) -> AsyncIterator[Lead]:
        """Downloads the places if they are missing, says what was selected, and yields a lead for each place."""
        from firmy_crawler.sources.downloads import in_background
        from firmy_crawler.sources.places.place import OVERTURE

        search = self._search
        if not search.path.is_file():
            from firmy_crawler.sources.places.download import download

            self.progress.say(f"Downloading Czechia's places from Overture, once, to {search.path}.")
            await in_background(download(search.path, renew=False), self.show_step)
        if problem := search.missing_trades_warning():
            self.leads.mark_incomplete(problem)
        listings = search.listings()
        saved = date.fromtimestamp(search.path.stat().st_mtime)
        days = (date.today() - saved).days
        renewal = "" if self._source else " `firmy places update` renews it."
        self.progress.say(
            f"{counted(len(listings), 'place')} in {'; '.join(area.name for area in search.areas)}, "
            f"{sum(bool(listing.website) for listing in listings):,} with a website. Open data misses some companies.",
            f"From {search.path.name} of {saved}, {days} day{'s' * (days != 1)} old.{renewal}",
            OVERTURE,
        )
        for listing in listings:
            yield Lead(listing.website, listing)
