"""Fetches one site and sends it through the item pipelines, which extract and store its record.

If this machine's network or proxy fails, a visit waits for it to recover, or else fails the run.
"""

import logging
import time
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from twisted.python.failure import Failure

from ..errors import FirmyError
from ..extraction.questions.question import questions_from
from ..fetching.browser import Browser
from ..fetching.failures import FetchError, NoConnection, OtherCompany, OwnTrouble
from ..fetching.fetcher import Fetcher
from ..fetching.resources import PageMemory, SitePages
from ..fetching.visit import Effort, fetch_site
from ..items import Site, Wanted
from ..messages import Message, message_of
from ..record import Company
from ..store.database import Store
from ..store.forgetting import forgotten
from ..store.queue import QueuedSite
from ..store.runs import Run
from .item_flow import ItemFlow
from .outages import OutageWatch

logger = logging.getLogger(__name__)

MAX_OUTAGES = 3  # how many times one site is fetched again after an outage
QUICK_SECONDS = 5  # A failure this quick may be a short outage that was over before we checked for one.
FULL_EFFORT = Effort()
FATAL = (FirmyError, OSError, MemoryError)  # such as a missing model or a full disk, which would fail every site


class BrokenSite(Exception):
    """Our code, or a user's component, has raised an unexpected error on a site."""


class Visited(NamedTuple):
    """The result of a visit to a site."""

    company: Company | None  # None if nothing answered
    found_by: str | None = None  # what proves that a candidate site is the wanted company's
    failure: NoConnection | None = None  # set if the site may have failed because of our network


class Visits:
    """Fetches the sites of one process."""

    def __init__(self, crawler: Crawler, item_flow: ItemFlow, store: Store, run: Run) -> None:
        """Creates what all the sites share: the browser, the memory budget for pages and the detector of outages."""
        self._crawler = crawler
        self._item_flow = item_flow
        self.browser = Browser(crawler)
        self._memory = PageMemory()
        self._questions = questions_from(run.questions)
        self.outages = OutageWatch(crawler, store, run)
        self.pipelines_work = False  # whether any site with pages has passed all the pipelines
        self.forgotten = forgotten(store)

    async def visit(
        self, target: QueuedSite, queued_as: str, wanted: Wanted | None = None, effort: Effort = FULL_EFFORT
    ) -> Visited:
        """Fetches the site `target`, sends it through the pipelines, and returns its record. Retries after an outage.

        `queued_as` is the id of the entry in the run's queue that the record is stored for. With `wanted`, the site is
        only a candidate for that company's website, and the result says what proves the match, if anything does. A
        candidate that gives no page skips the retries and the pipelines. `effort` can limit the fetch of a candidate:
        OtherCompany is raised if its first pages show that it is another company's.
        """
        with SitePages(self._memory) as pages:
            for attempt in range(MAX_OUTAGES + 1):
                started = time.monotonic()
                try:
                    site, failure = await self.outages.retry_own_trouble(partial(self._fetch, target, pages, effort))
                except OwnTrouble as trouble:
                    raise FirmyError(Message("run.own_trouble", cause=trouble)) from None
                if wanted and not site.pages:
                    company = Company(site.id, status=site.status, status_detail=site.status_detail)
                    return Visited(None if site.retry_reason else company, failure=failure)
                may_be_brief = not attempt and not site.pages and time.monotonic() - started < QUICK_SECONDS
                is_final = not failure or not (await self.outages.was_down(target.id, started, failure) or may_be_brief)
                if is_final or attempt == MAX_OUTAGES:
                    break
                site.pages.clear()  # The next attempt needs the memory that these pages hold.
            site.queued_as, site.wanted, site.questions = queued_as, wanted, self._questions
            await self._send_to_pipelines(site)
            return Visited(site.company, site.found_by)

    async def _send_to_pipelines(self, site: Site) -> None:
        """Sends the site through the pipelines. Raises BrokenSite for an error that may affect only this site."""
        site.crawled_at = timestamp()
        try:
            await self._item_flow.send_site(site)
        except (DropItem, *FATAL):
            raise
        except Exception as error:  # `send_site` has logged the error.
            raise BrokenSite(repr(error)) from None
        self.pipelines_work |= bool(site.pages)

    async def _fetch(self, target: QueuedSite, pages: SitePages, effort: Effort) -> tuple[Site, NoConnection | None]:
        """Fetches the site once, and returns it with any failure to connect that our own network may have caused.

        `pages` holds the fetched pages. A site that cannot be fetched is returned with no pages and a failure's status.
        """
        crawler, settings = self._crawler, self._crawler.settings
        seconds, size = settings.getfloat("FIRMY_SITE_SECONDS"), settings.getint("FIRMY_SITE_BYTES")
        fetcher = Fetcher(crawler, target.url, is_local=target.is_local, seconds=seconds, size=size)
        self.outages.fetching[fetcher] = target
        try:
            async with fetcher:
                site = await fetch_site(
                    fetcher, self.browser, pages, target.id, target.url, self.forgotten, effort, self._questions
                )
        except FetchError as error:
            pages.close()
            if isinstance(error, OwnTrouble | OtherCompany):
                raise
            site = Site(target.id, url=target.url, status=error.status, status_detail=message_of(error))
            site.retry_reason = "silent" if fetcher.no_connection and not fetcher.answered else None
        except FATAL:
            raise
        except Exception as error:  # An error on one site must not end the whole crawl.
            logger.exception("Could not crawl %s", target.id)
            failure = Failure()  # type: ignore[no-untyped-call]
            crawler.signals.send_catch_log(signals.spider_error, failure=failure, response=None, spider=crawler.spider)
            raise BrokenSite(repr(error)) from None
        finally:
            del self.outages.fetching[fetcher]
            self.outages.note_answer(target, fetcher)
        return site, fetcher.no_connection


def timestamp() -> str:
    """Returns the present UTC time in ISO 8601, to the second, for a record's `crawled_at`."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
