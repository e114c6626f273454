"""The crawl phase in one process: a bounded number of sites at a time, from the store and back to it."""

import asyncio
import logging
import time
from datetime import UTC, datetime
from functools import partial

from scrapy.crawler import Crawler
from scrapy.signals import item_scraped

from ..crawl.browser.chromium import Browser
from ..crawl.failures import FetchError, NoConnection
from ..crawl.fetcher import Fetcher
from ..crawl.site.home import find_home
from ..crawl.site.visit import Visit
from ..domains import site_id
from ..errors import FirmyError
from ..items import Site
from ..record import Company, Status
from ..store.database import Store
from ..store.forgetting import forgotten
from ..store.queue import sites as queue
from ..store.queue.sites import QueuedSite
from ..store.runs import Run
from ..store.saving import SiteWriter
from .outages import OutageWatch

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.2  # the sites that finish within one tick share a transaction
# Sites that were in progress at several crashes go first and in ever smaller groups, until one is alone to blame.
ISOLATION = {3: 1, 2: 10}  # attempts: sites at a time
MAX_ATTEMPTS = 5
MAX_OUTAGES = 3  # for one site
QUICK_SECONDS = 5  # a failure this quick may be a blip that was over before anybody asked
UNREADABLE = "its pages could not be processed; the log says why"


class SiteCrawl:
    def __init__(self, crawler: Crawler, store: Store, run: Run, writer: SiteWriter) -> None:
        self._crawler = crawler
        self._settings = crawler.settings
        self._store = store
        self._run = run
        self._writer = writer
        self._browser = Browser(crawler)
        self._outages = OutageWatch(crawler, partial(queue.answering_sites, store, run.id))
        self._tasks: dict[asyncio.Task[None], QueuedSite] = {}
        with store.reading() as connection:
            self._forgotten = forgotten(connection)

    async def crawl(self) -> None:
        try:
            for attempts, width in {**ISOLATION, 0: self._settings.getint("FIRMY_SITES_IN_PROGRESS")}.items():
                await self._crawl_group(attempts, max(width, 1))
        finally:
            stopped = [target for task, target in self._tasks.items() if task.cancel() or task.exception()]
            await asyncio.gather(*self._tasks, return_exceptions=True)
            await self._browser.close()
            self._writer.flush()
            queue.release(self._store, self._run.id, stopped)

    async def _crawl_group(self, attempts: int, width: int) -> None:
        position, exhausted = 0, False
        while self._tasks or not exhausted:
            if not exhausted and (free := width - len(self._tasks)):
                targets = queue.claim(self._store, self._run, position, free, attempts)
                self._tasks.update({asyncio.create_task(self._crawl_site(target)): target for target in targets})
                position, exhausted = (targets[-1].position if targets else position), len(targets) < free
            await asyncio.sleep(TICK_SECONDS if self._tasks else 0)
            self._outages.tick()
            for task in [task for task in self._tasks if task.done()]:
                task.result()
                del self._tasks[task]
            self._writer.flush()

    async def _crawl_site(self, target: QueuedSite) -> None:
        # The record alone: other sites run while the signal is sent, and would each hold their parsed pages.
        company, crawler = await self._store_record(target), self._crawler
        await crawler.signals.send_catch_log_async(item_scraped, item=company, response=None, spider=crawler.spider)

    async def _store_record(self, target: QueuedSite) -> Company:
        if target.attempts >= MAX_ATTEMPTS:
            site = _failed(target, "refused", f"given up on after {target.attempts} crashes of the crawler")
        else:
            site = await self._fetch_through_outages(target)
        site.crawled_at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        try:
            # Not through the scraper, which hides errors, and hangs if it is closed with an item inside.
            await self._crawler.engine.scraper.itemproc.process_item_async(site)
        except FirmyError:  # such as a missing model, which would fail every site
            raise
        except Exception:
            logger.exception("Could not process %s", site.id)
        if self._writer.confirm(target.id) and site.company:
            return site.company
        bare = Company(target.id, site.url, crawled_at=site.crawled_at, status="refused", status_detail=UNREADABLE)
        self._writer.add(target.id, bare, [], [])
        return bare

    async def _fetch_through_outages(self, target: QueuedSite) -> Site:
        for attempt in range(MAX_OUTAGES + 1):
            started = time.monotonic()
            site, doubt = await self._fetch(target)
            if not doubt:
                break
            maybe_a_blip = not attempt and not site.pages and time.monotonic() - started < QUICK_SECONDS
            if not await self._outages.was_down(target.id, started, doubt) and not maybe_a_blip:
                break
        return site

    async def _fetch(self, target: QueuedSite) -> tuple[Site, NoConnection | None]:
        """The site, and a failure on the way that may have been our network's."""
        seconds, size = self._settings.getfloat("FIRMY_SITE_SECONDS"), self._settings.getint("FIRMY_SITE_BYTES")
        fetcher = Fetcher(self._crawler, target.url, is_local=target.is_local, seconds=seconds, size=size)
        self._outages.fetching += 1
        try:
            async with fetcher:
                home = await find_home(fetcher, target.id, target.url, self._forgotten)
                found = site_id(home.url) or target.id
                site = Site(found, [home], home.url, aliases=[target.id] if found != target.id else [])
                visit = Visit(site, fetcher, self._browser, self._settings.getint("FIRMY_SITE_PAGES"))
                await visit.fetch_pages(target.url)
        except FetchError as error:
            site = _failed(target, error.status, str(error))
        except Exception:  # one odd site must not end a crawl of a million
            logger.exception("Could not crawl %s", target.id)
            site = _failed(target, "refused", UNREADABLE)
        finally:
            self._outages.fetching -= 1
        self._outages.saw(target, fetcher)
        return site, fetcher.no_connection


def _failed(target: QueuedSite, status: Status, detail: str) -> Site:
    return Site(target.id, url=target.url, status=status, status_detail=detail)
