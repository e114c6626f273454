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
        """Checks the arguments that select companies, so that a bad one is refused before a run starts.

        `nace` (codes) and `what` (words) give the trade. `uncertain` adds companies whose trade or size is unclear,
        `source` is the user's own copy of the register, and `confirm` allows a very large selection.
        """
        # Scrapy imports every spider for any crawl, so slow imports wait until they are needed.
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
        # If the register is on disk already, too large a selection is refused before a run is started.
        self._selection = self._select() if not self.options.run and self._file.is_ready() else None

    @cached_property
    def _file(self) -> RegisterFile:
        """Returns the local copy of the register. It is found on first use, as a continued run may not need it."""
        from firmy_crawler.sources.register.download import RegisterFile

        return RegisterFile.of(self._source)

    def input_digest(self) -> str:
        """Returns the size and modification time of the user's register file, so that a change starts a new run.

        It returns "" for the downloaded register, so that an unfinished run can be continued after an update.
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
        if warning := search.outdated_warning():
            self.leads.mark_incomplete(warning)
        for lead in search.leads():
            yield lead

    def _select(self) -> tuple[Search, Counts]:
        """Returns the search of the register and the counts of its matches. Raises for too many without `confirm`."""
        from firmy_crawler.sources.register.search import Search

        search = Search(self._file.path, self._criteria)
        counts = search.counts()
        # With `find=no` no website is looked for, so even a large selection takes only seconds.
        if counts.needs_confirmation and self.options.find and not self._is_confirmed:
            raise FirmyError(Message("search.needs_confirmation", selected=counts.selected, hours=counts.hours))
        return search, counts
