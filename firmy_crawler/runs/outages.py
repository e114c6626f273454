"""Tells dead sites from an outage of our network, by probing live sites and by comparing with the last run."""

import asyncio
import logging
import time
from collections import deque
from contextlib import suppress
from functools import partial

from scrapy import Request
from scrapy.crawler import Crawler

from ..enrichment.same_list import previous_run
from ..errors import FirmyError
from ..fetching.downloader.robots import robots_url
from ..fetching.failures import FetchError, NoConnection
from ..fetching.fetcher import Fetcher
from ..messages import Message
from ..store.database import Store
from ..store.queue import QueuedSite, answering_sites, loss_since, requeue_silent, silence
from ..store.runs import Run, update_run
from ..store.schema import now

logger = logging.getLogger(__name__)

LIVE_SITES = 5  # how many sites that answered are kept for probes
PAUSE_SECONDS = 0.5
MAX_PAUSE_SECONDS = 10
PROBE_SECONDS = 10
PROBE_META = dict.fromkeys(["dont_cache", "dont_obey_robotstxt", "dont_retry", "dont_redirect"], True)
STALL_SECONDS = 4  # A longer gap between two ticks means that the process stood still.
# If no site has ever answered, a few failures are taken for dead sites, and this many for an outage.
SUSPICIOUS_FAILURES = 10
FEWEST_LOST = 3  # a short list may well lose a site or two in a week


class OutageWatch:
    """Keeps track of when the network last worked, and makes failed sites wait until that is clear."""

    def __init__(self, crawler: Crawler, store: Store, run: Run) -> None:
        self._crawler = crawler
        self._max_wait = crawler.settings.getfloat("FIRMY_OUTAGE_SECONDS")
        self._stored_live_sites = partial(answering_sites, store, run.id)
        self._update_run = partial(update_run, store, run.id)
        self._live_sites: deque[QueuedSite] = deque(maxlen=LIVE_SITES)
        self._answered_at = 0.0  # when the network last worked
        self._down_at = 0.0  # when it was last known to be down
        self._quiet_until = 0.0  # when the next warning may be given
        self._ticked_at = time.monotonic()
        self._unexplained = 0  # the failed sites that are waiting for a verdict
        self._lock = asyncio.Lock()
        self.fetching: dict[Fetcher, QueuedSite] = {}  # sites that may yet show the network to be up

    def note_answer(self, target: QueuedSite, fetcher: Fetcher) -> None:
        """If the site has answered, notes that the network worked then and keeps the site for probes."""
        if fetcher.answered:
            url, moment = fetcher.answered
            self._answered_at = max(self._answered_at, moment)
            self._live_sites.appendleft(target._replace(url=url))

    def tick(self) -> None:
        """Notes an outage if more than STALL_SECONDS have passed since the last call. It must be called regularly.

        Such a gap means that the process stood still, which causes false timeouts.
        """
        now = time.monotonic()
        if now - self._ticked_at > STALL_SECONDS:
            self._down_at = now
        self._ticked_at = now

    def has_ever_worked(self) -> bool:
        """Returns whether any site of the run has answered. If none has, the machine's set-up is at fault."""
        return bool(self._live_sites_except(""))

    def warn(self, failure: NoConnection) -> None:
        """Says that the crawl waits, in the log and in the store. It does so once, however many sites are waiting."""
        if time.monotonic() > self._quiet_until:
            self._quiet_until = time.monotonic() + self._max_wait
            notice = Message("run.waiting", cause=failure, seconds=self._max_wait)
            logger.warning("%s", notice)
            self._update_run(notice=notice)

    def end_wait(self) -> None:
        """Removes the notice that `warn` has put in the store."""
        if self._quiet_until:
            self._quiet_until = 0
            self._update_run(notice=None)

    async def was_down(self, site: str, since: float, failure: NoConnection, guess: bool = False) -> bool:
        """Returns whether the network was down at some time after `since`, when the failed site was started.

        It first waits until the network is known to work, and fails the run if it stays down. `guess` says that the
        domain was only guessed.
        """
        if not self._max_wait:
            return False
        failed_at = time.monotonic()
        self._unexplained += not guess  # most guessed domains do not exist
        try:
            await asyncio.sleep(PAUSE_SECONDS)  # in a busy crawl, another site answers meanwhile
            async with self._lock:
                while self._answered_at < failed_at and self.fetching and not self._live_sites_except(site):
                    await asyncio.sleep(PAUSE_SECONDS)
                if self._answered_at < failed_at:
                    await self._confirm_network(self._live_sites_except(site), failure)
        finally:
            self._unexplained -= not guess
        return self._down_at > since

    def _live_sites_except(self, site: str) -> list[QueuedSite]:
        """Returns the other sites that are known to have answered, from this process or else from the store."""
        for fetcher, target in self.fetching.items():
            # It may be waiting for memory that the failed site holds, and so not finish.
            self.note_answer(target, fetcher)
        self._live_sites.extend([] if self._live_sites else self._stored_live_sites(LIVE_SITES))
        return [live_site for live_site in self._live_sites if live_site.id != site]

    async def _confirm_network(self, live_sites: list[QueuedSite], failure: NoConnection) -> None:
        """Checks by probing `live_sites` that the network works, waiting for it if need be, or fails the run.

        With no site to probe, it fails the run only if `failure` points at our network or many sites have failed.
        """
        if not live_sites and not failure.ours and self._unexplained < SUSPICIOUS_FAILURES:
            return
        if live_sites and (await self._probe(live_sites) or await self._wait_for_network(live_sites, failure)):
            return
        raise _outage_error(failure)

    async def _wait_for_network(self, live_sites: list[QueuedSite], failure: NoConnection) -> bool:
        """Probes at growing intervals for up to FIRMY_OUTAGE_SECONDS. Returns whether the network came back."""
        self.warn(failure)
        deadline, pause = time.monotonic() + self._max_wait, PAUSE_SECONDS
        while time.monotonic() < deadline:
            await asyncio.sleep(pause := min(2 * pause, MAX_PAUSE_SECONDS))
            self._down_at = time.monotonic()
            if await self._probe(live_sites):
                logger.warning("The network is back.")
                self.end_wait()
                return True
        return False

    async def _probe(self, live_sites: list[QueuedSite]) -> bool:
        """Requests each site's robots.txt until one answers. Returns whether one did."""
        for live_site in live_sites:
            async with Fetcher(
                self._crawler, live_site.url, is_local=live_site.is_local, seconds=PROBE_SECONDS
            ) as fetcher:
                with suppress(FetchError):
                    await fetcher.download(Request(robots_url(live_site.url), meta=PROBE_META))
            if fetcher.answered:
                self._answered_at = time.monotonic()
                self._live_sites.rotate(-1)  # so that a long row of dead sites does not pester one live one
                return True
        return False


def reject_silence(store: Store, run: Run, replaces_output: bool) -> None:
    """Fails a run in which no site answered, and puts those sites back in the queue.

    A short run is let pass, unless its sites answered when they were last tried, or they are new and the run would
    overwrite an output file (`replaces_output`).
    """
    if (found := silence(store, run)) is None:
        return
    unknown_output = replaces_output and found.has_sites and not found.tried_before
    if found.answered_before or unknown_output or found.entries >= SUSPICIOUS_FAILURES:
        requeue_silent(store, run)
        raise _outage_error(found.detail)
    if found.has_sites:
        logger.warning("No site answered at all (%s). Check the network and the proxy.", found.detail)


def reject_heavy_loss(store: Store, run: Run, max_share: float) -> None:
    """Fails a run that could not read more than `max_share` of the sites that its list's last run did read."""
    previous = previous_run(store, run, crawls_only=True)
    loss = loss_since(store, run, previous.id) if previous else None
    if not loss or (lost := loss.statuses.total()) < FEWEST_LOST or lost <= max_share * loss.read_then:
        return
    update_run(store, run.id, reopened_at=now())  # so that the same command crawls afresh instead of failing again
    causes = ", ".join(f"{status} {count:,}" for status, count in loss.statuses.most_common())
    raise FirmyError(
        Message(
            "run.heavy_loss", lost=lost, read_then=loss.read_then, earlier=loss.earlier_run, causes=causes, run=run.id
        )
    )


def _outage_error(cause: object) -> FirmyError:
    """Returns the error that fails a run because the network is down."""
    return FirmyError(Message("run.network_down", cause=cause))
