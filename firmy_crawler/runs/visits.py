"""One site from the queue to the pipelines. Trouble of our own is waited out or fails the run, and is never stored."""

import asyncio
import logging
import time
from datetime import UTC, datetime
from typing import NamedTuple

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from twisted.python.failure import Failure

from ..errors import FirmyError
from ..extraction.questions.question import questions_from
from ..fetching.browser.chromium import Browser
from ..fetching.failures import FetchError, NoConnection, OtherCompany, OwnTrouble
from ..fetching.fetcher import Fetcher
from ..fetching.memory import PageMemory, Share
from ..fetching.site.visit import Effort, fetch_site
from ..items import Site, Wanted
from ..messages import Message, message_of
from ..record import Company
from ..store.database import Store
from ..store.forgetting import forgotten
from ..store.queue import QueuedSite
from ..store.runs import Run
from .conveyor import Conveyor
from .outages import MAX_PAUSE_SECONDS, PAUSE_SECONDS, OutageWatch

logger = logging.getLogger(__name__)

MAX_OUTAGES = 3  # for one site
QUICK_SECONDS = 5  # a failure this quick may be a blip that was over before anybody asked
FULL_EFFORT = Effort()
FATAL = (FirmyError, OSError, MemoryError)  # such as a missing model or a full disk, which would fail every site


class Broken(Exception):
    """A site on which our code, or a user's component, failed."""


class Visited(NamedTuple):
    company: Company | None  # None if nothing answered
    found_by: str | None = None
    failure: NoConnection | None = None  # one that may have been our network's


class Visits:
    def __init__(self, crawler: Crawler, conveyor: Conveyor, store: Store, run: Run) -> None:
        self._crawler = crawler
        self._conveyor = conveyor
        self._browser = Browser(crawler)
        self._memory = PageMemory()
        self._questions = questions_from(run.questions)
        self.outages = OutageWatch(crawler, store, run)
        self.pipelines_work = False
        with store.reading() as connection:
            self.forgotten = forgotten(connection)

    async def close(self) -> None:
        await self._browser.close()

    async def visit(
        self, target: QueuedSite, queued_as: str, wanted: Wanted | None = None, effort: Effort = FULL_EFFORT
    ) -> Visited:
        """Fetches a site and sends it through the pipelines. Raises OtherCompany if the screen of `effort` stops it.

        For a candidate that gave no page, it is the caller who looks into the failure.
        """
        with self._memory.share() as share:
            for attempt in range(MAX_OUTAGES + 1):
                started = time.monotonic()
                site, doubt = await self._fetch_patiently(target, share, effort)
                if wanted and not site.pages:
                    company = Company(site.id, status=site.status, status_detail=site.status_detail)
                    return Visited(None if site.doubt else company, failure=doubt)
                maybe_a_blip = not attempt and not site.pages and time.monotonic() - started < QUICK_SECONDS
                is_final = not doubt or not (await self.outages.was_down(target.id, started, doubt) or maybe_a_blip)
                if is_final or attempt == MAX_OUTAGES:
                    break
                site.pages.clear()  # they must not outlive the site's share of the memory
            site.queued_as, site.wanted, site.questions = queued_as, wanted, self._questions
            await self._process(site)
            return Visited(site.company, site.found_by)

    async def _process(self, site: Site) -> None:
        """Returns when the site has left the pipelines."""
        site.crawled_at = timestamp()
        try:
            await self._conveyor.send(site)
        except (DropItem, *FATAL):
            raise
        except Exception as error:  # which Scrapy has logged
            raise Broken(repr(error)) from None
        self.pipelines_work |= bool(site.pages)

    async def _fetch_patiently(
        self, target: QueuedSite, share: Share, effort: Effort
    ) -> tuple[Site, NoConnection | None]:
        """A shortage may pass as other sites finish."""
        deadline, pause = time.monotonic() + self._crawler.settings.getfloat("FIRMY_OUTAGE_SECONDS"), PAUSE_SECONDS
        has_waited = False
        while True:
            try:
                fetched = await self._fetch(target, share, effort)
            except OwnTrouble as trouble:
                share.close()
                if time.monotonic() >= deadline or not self.outages.has_ever_worked():
                    raise FirmyError(Message("run.own_trouble", cause=trouble)) from None
                self.outages.warn(trouble)
                has_waited = True
            else:
                if has_waited:
                    self.outages.end_wait()
                return fetched
            await asyncio.sleep(pause := min(2 * pause, MAX_PAUSE_SECONDS))

    async def _fetch(self, target: QueuedSite, share: Share, effort: Effort) -> tuple[Site, NoConnection | None]:
        """The site, and a failure on the way that may have been our network's."""
        crawler, settings = self._crawler, self._crawler.settings
        seconds, size = settings.getfloat("FIRMY_SITE_SECONDS"), settings.getint("FIRMY_SITE_BYTES")
        fetcher = Fetcher(crawler, target.url, is_local=target.is_local, seconds=seconds, size=size)
        self.outages.fetching[fetcher] = target
        try:
            async with fetcher:
                site = await fetch_site(
                    fetcher, self._browser, share, target.id, target.url, self.forgotten, effort, self._questions
                )
        except OwnTrouble:
            raise
        except OtherCompany:
            self.outages.saw(target, fetcher)
            raise
        except FetchError as error:
            share.close()
            site = Site(target.id, url=target.url, status=error.status, status_detail=message_of(error))
            site.doubt = "silent" if fetcher.no_connection and not fetcher.answered else None
        except FATAL:
            raise
        except Exception as error:  # one odd site must not end a crawl of a million
            logger.exception("Could not crawl %s", target.id)
            failure = Failure()  # type: ignore[no-untyped-call]
            crawler.signals.send_catch_log(signals.spider_error, failure=failure, response=None, spider=crawler.spider)
            raise Broken(repr(error)) from None
        finally:
            del self.outages.fetching[fetcher]
        self.outages.saw(target, fetcher)
        return site, fetcher.no_connection


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
