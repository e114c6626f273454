"""The base classes of our spiders. A subclass only discovers sites, and `Phases` does the rest of a run."""

import logging
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from ..errors import FirmyError
from .configuration import configure
from .discovery import DiscoveringSpider
from .phases import Phases

logger = logging.getLogger(__name__)


class RunSpider(DiscoveringSpider):
    """A spider that carries out a whole run."""

    failure: Exception | None = None  # what ended the run early
    completed = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        # This cannot be done in update_settings, after which the runner's own dictionaries replace the crawler's again.
        configure(crawler.settings, spider.options)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Runs the phases, and yields a `Company` for each record in the last one."""
        async for record in self.item_flow.records(self._run()):
            yield record
        if isinstance(self.failure, CloseSpider):
            raise self.failure
        if self.failure:
            raise CloseSpider("failed")

    def closed(self, reason: str) -> None:
        """Logs the run's failure, unless the caller is one of our commands, which report it themselves."""
        if self.failure and not self.settings.getbool("FIRMY_CALLER_REPORTS"):
            expected = isinstance(self.failure, FirmyError | OSError | CloseSpider)
            logger.error("The run did not finish: %s", self.failure, exc_info=None if expected else self.failure)

    async def _run(self) -> None:
        """Runs the phases, and notes how they ended for `start` and for the exit code."""
        try:
            await Phases(self).run()
            self.completed = True
        except Exception as error:
            self.failure = error
