"""Selects companies from the statistical office's register, then finds and crawls their websites."""

from __future__ import annotations

from collections.abc import AsyncIterator
from functools import cached_property
from typing import TYPE_CHECKING

from firmy_crawler.errors import FirmyError
from firmy_crawler.items import Lead
from firmy_crawler.messages import Message
from firmy_crawler.runs.arguments import flag
from firmy_crawler.runs.spider import RunSpider

if TYPE_CHECKING:
    from firmy_crawler.sources.register.download import RegisterFile
    from firmy_crawler.sources.register.search import Counts, Search


class RegisterSpider(RunSpider):
    """Crawls the companies of the register that match the trade, place, size and age in the arguments."""

    name = "register"

    def __init__(
        self,
        nace: str = "",
        what: str = "",
        where: str = "",
        staff: str = "",
        founded: str = "",
        sole_traders: str = "no",
        uncertain: str = "no",
        source: str = "",
        confirm: str = "no",
        **arguments: object,
    ) -> None:
        """Checks the arguments that select companies, so that a bad one is refused before a run starts."""
        # Scrapy imports every spider for any crawl, so these wait until they are needed.
        from firmy_crawler.sources.register.criteria import Criteria

        super().__init__(None, **arguments)
        if not (nace + what + where + staff + founded).strip() and not self.options.run:
            raise FirmyError(Message("search.no_criteria"))
        self._criteria = Criteria.parse(
            nace=nace,
            what=what,
            where=where,
            staff=staff,
            founded=founded,
            sole_traders=flag("sole_traders", sole_traders),
            uncertain=flag("uncertain", uncertain),
        )
        self._is_confirmed = flag("confirm", confirm)
        self._source = source
        # Where the register is at hand, a selection is refused before a run is started.
        self._selection = self._select() if not self.options.run and self._file.is_ready() else None

    @cached_property
    def _file(self) -> RegisterFile:
        """Returns the register to search. A run whose discovery has finished needs none, so its source may be gone."""
        from firmy_crawler.sources.register.download import RegisterFile

        return RegisterFile.of(self._source)

    def input_digest(self) -> str:
        """Returns the size and modification time of the user's own register file, or "" for our download.

        So an update of the download leaves an unfinished run to be continued.
        """
        from firmy_crawler.sources.downloads import file_version

        return file_version(self._file.source)

    async def discover(self) -> AsyncIterator[Lead]:
        """Downloads the register if it is missing, says what was selected, and yields a lead for each company."""
        from firmy_crawler.sources.downloads import in_background
        from firmy_crawler.sources.places.place import REGISTER
        from firmy_crawler.sources.register.codes import nace_name

        if not self._file.is_ready():
            doing = f"Importing {self._file.source}" if self._file.source else "Downloading the register (550 MB)"
            self.progress.say(f"{doing}, once, to {self._file.path}.")
            await in_background(self._file.prepare(), self.show_step)
        search, counts = self._selection or self._select()
        trades = "; ".join(f"{code} {nace_name(code)}" for code in self._criteria.nace) or "any"
        renewal = "" if self._file.source else " `firmy register update` renews it."
        self.progress.say(
            f"Main trade: {trades}. Seat: {'; '.join(area.name for area in self._criteria.areas)}.",
            *counts.sentences(),
            f"From the register as of {search.snapshot or 'an unknown day'}.{renewal}",
            REGISTER,
        )
        if gap := search.gap():
            self.leads.mark_incomplete(gap)
        for lead in search.leads():
            yield lead

    def _select(self) -> tuple[Search, Counts]:
        """Returns the search of the register and its counts. Raises if so large a selection needs `confirm=yes`."""
        from firmy_crawler.sources.register.search import Search

        search = Search(self._file.path, self._criteria)
        counts = search.counts()
        # Without a search for websites, the rows are only written, which takes seconds.
        if counts.needs_confirmation and self.options.find and not self._is_confirmed:
            raise FirmyError(Message("search.needs_confirmation", selected=counts.selected, hours=counts.hours))
        return search, counts
