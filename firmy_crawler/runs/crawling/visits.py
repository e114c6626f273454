"""One site from the queue to the pipelines. Trouble of our own is waited out or fails the run, and is never stored."""

import logging
import time
from datetime import UTC, datetime
from functools import partial

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from twisted.python.failure import Failure

from ...crawl.browser.chromium import Browser
from ...crawl.failures import FetchError, NoConnection
from ...crawl.fetcher import Fetcher
from ...crawl.site.home import find_home
from ...crawl.site.visit import Visit
from ...domains import site_id
from ...errors import FirmyError
from ...items import Site, Wanted
from ...record import Company
from ...store.database import Store
from ...store.forgetting import forgotten
from ...store.queue.sites import QueuedSite, answering_sites
from ...store.runs import Run
from ..engine.conveyor import Conveyor
from .outages import OutageWatch

logger = logging.getLogger(__name__)

MAX_OUTAGES = 3  # for one site
QUICK_SECONDS = 5  # a failure this quick may be a blip that was over before anybody asked
FATAL = (FirmyError, OSError, MemoryError)  # such as a missing model or a full disk, which would fail every site


class Broken(Exception):
    """A site on which our code, or a user's pipeline, failed."""


class Visits:
    def __init__(self, crawler: Crawler, conveyor: Conveyor, store: Store, run: Run) -> None:
        self._crawler = crawler
        self._conveyor = conveyor
        self._browser = Browser(crawler)
        self.outages = OutageWatch(crawler, partial(answering_sites, store, run.id))
        self.pipelines_work = False
        with store.reading() as connection:
            self.forgotten = forgotten(connection)

    async def close(self) -> None:
        await self._browser.close()

    async def visit(
        self, target: QueuedSite, queued_as: str, wanted: Wanted | None = None
    ) -> tuple[Site, NoConnection | None]:
        """The site as the pipelines left it. For a candidate that gave no page, the caller looks into the failure."""
        for attempt in range(MAX_OUTAGES + 1):
            started = time.monotonic()
            site, doubt = await self._fetch(target)
            if wanted and not site.pages:
                site.company = Company(site.id, status=site.status, status_detail=site.status_detail)
                return site, doubt
            if not doubt:
                break
            maybe_a_blip = not attempt and not site.pages and time.monotonic() - started < QUICK_SECONDS
            if not await self.outages.was_down(target.id, started, doubt) and not maybe_a_blip:
                break
        site.queued_as, site.wanted = queued_as, wanted
        await self._process(site)
        return site, None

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

    async def _fetch(self, target: QueuedSite) -> tuple[Site, NoConnection | None]:
        """The site, and a failure on the way that may have been our network's."""
        crawler, settings = self._crawler, self._crawler.settings
        seconds, size = settings.getfloat("FIRMY_SITE_SECONDS"), settings.getint("FIRMY_SITE_BYTES")
        fetcher = Fetcher(crawler, target.url, is_local=target.is_local, seconds=seconds, size=size)
        self.outages.fetching += 1
        try:
            async with fetcher:
                home = await find_home(fetcher, target.id, target.url, self.forgotten)
                found = site_id(home.url) or target.id
                site = Site(found, [home], home.url, aliases=[target.id] if found != target.id else [])
                visit = Visit(site, fetcher, self._browser, settings.getint("FIRMY_SITE_PAGES"))
                await visit.fetch_pages(target.url)
        except FetchError as error:
            site = Site(target.id, url=target.url, status=error.status, status_detail=str(error))
            site.doubt = "silent" if fetcher.no_connection and not fetcher.answered else None
        except FATAL:
            raise
        except Exception as error:  # one odd site must not end a crawl of a million
            logger.exception("Could not crawl %s", target.id)
            failure = Failure()  # type: ignore[no-untyped-call]
            crawler.signals.send_catch_log(signals.spider_error, failure=failure, response=None, spider=crawler.spider)
            raise Broken(repr(error)) from None
        finally:
            self.outages.fetching -= 1
        self.outages.saw(target, fetcher)
        return site, fetcher.no_connection


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
