"""Tells dead sites from an outage of our network, by probing live sites and by comparing with the last run.

A live site is one that has answered in this run, and a probe is one more request to it. OwnTrouble is the error for a
fault on our side, such as a failing proxy or a lack of sockets.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from scrapy import Request
from scrapy.crawler import Crawler

from ..enrichment.same_list import previous_run
from ..errors import FirmyError
from ..fetching.failures import FetchError, NoConnection, OwnTrouble
from ..fetching.fetcher import Fetcher
from ..fetching.robots import robots_url
from ..messages import Message, message_of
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
STALL_SECONDS = 4  # A longer gap between two checks means that the process stood still.
# If no site has ever answered, a few failures are taken for dead sites, and this many for an outage.
SUSPICIOUS_FAILURES = 10
FEWEST_LOST = 3  # a short list may well lose a site or two in a week

T = TypeVar("T")


class OutageWatch:
    """Keeps track of whether our network works, so that no site is stored as dead during an outage."""

    def __init__(self, crawler: Crawler, store: Store, run: Run) -> None:
        """Starts watching for one process of the run, with no site known to have answered."""
        self._crawler = crawler
        self._store = store
        self._run = run
        self._max_wait = crawler.settings.getfloat("FIRMY_OUTAGE_SECONDS")
        self._live_sites: deque[QueuedSite] = deque(maxlen=LIVE_SITES)
        self._answered_at = 0.0  # when the network last worked
        self._down_at = 0.0  # when the network was last known to be down
        self._has_warned = False  # whether the user has been told of the present outage
        self._checked_at = time.monotonic()
        self._unexplained = 0  # how many failed sites are waiting in `was_down`
        self._lock = asyncio.Lock()
        self.fetching: dict[Fetcher, QueuedSite] = {}  # the sites that are being fetched now

    def note_answer(self, target: QueuedSite, fetcher: Fetcher) -> None:
        """If `fetcher` has had an answer from the site `target`, notes the time and keeps the site for probes."""
        if fetcher.answered:
            url, moment = fetcher.answered
            self._answered_at = max(self._answered_at, moment)
            self._live_sites.appendleft(target._replace(url=url))

    def check_for_stall(self) -> None:
        """Counts a gap of over STALL_SECONDS since the last call as an outage. It must be called regularly.

        Such a gap means that the process was suspended, as on a sleeping laptop, which causes false timeouts.
        """
        moment = time.monotonic()
        if moment - self._checked_at > STALL_SECONDS:
            self._down_at = moment
        self._checked_at = moment

    async def retry_own_trouble(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Returns the result of `attempt`, which it repeats at growing intervals for as long as it raises OwnTrouble.

        It raises that error again after FIRMY_OUTAGE_SECONDS, or at once if no site of the run has ever answered.
        """
        deadline, pause = time.monotonic() + self._max_wait, PAUSE_SECONDS
        while True:
            try:
                result = await attempt()
                break
            except OwnTrouble as trouble:
                if time.monotonic() >= deadline or not self._live_sites_except(""):
                    raise
                self._announce_wait(Message("run.waiting", cause=trouble, seconds=self._max_wait))
            await asyncio.sleep(pause := min(2 * pause, MAX_PAUSE_SECONDS))
            self._down_at = time.monotonic()
        if pause > PAUSE_SECONDS:
            self._announce_wait(None)
        return result

    def _announce_wait(self, notice: str | None) -> None:
        """Logs and stores a `notice` of why the crawl waits. None ends the wait. A repeated call does nothing."""
        if self._has_warned != bool(notice):
            self._has_warned = bool(notice)
            logger.warning("%s", notice or "The network is back.")
            update_run(self._store, self._run.id, notice=notice)

    async def was_down(self, site: str, since: float, failure: NoConnection, is_guess: bool = False) -> bool:
        """Returns whether our network was down at any time during a failed fetch, which began at the time `since`.

        It first waits until the network is known to work, and fails the run if the network stays down. `site` is the
        id of the site that could not be fetched, and `is_guess` says that its domain was only guessed.
        """
        if not self._max_wait:
            return False
        failed_at = time.monotonic()
        self._unexplained += not is_guess  # Most guessed domains do not exist, so they suggest no outage.
        try:
            await asyncio.sleep(PAUSE_SECONDS)  # In a busy crawl, another site answers meanwhile.
            async with self._lock:
                while self._answered_at < failed_at and self.fetching and not self._live_sites_except(site):
                    await asyncio.sleep(PAUSE_SECONDS)
                if self._answered_at < failed_at:
                    await self._confirm_network(self._live_sites_except(site), failure)
        finally:
            self._unexplained -= not is_guess
        return self._down_at > since

    def _live_sites_except(self, site: str) -> list[QueuedSite]:
        """Returns the live sites other than the one with the id `site`. If none is known, it looks in the store."""
        for fetcher, target in self.fetching.items():
            # Unfinished sites count too, because they may be waiting for memory that the failed site holds.
            self.note_answer(target, fetcher)
        if not self._live_sites:
            self._live_sites += answering_sites(self._store, self._run.id, LIVE_SITES)
        return [live_site for live_site in self._live_sites if live_site.id != site]

    async def _confirm_network(self, live_sites: list[QueuedSite], failure: NoConnection) -> None:
        """Checks by probing `live_sites` that the network works, waiting for it if need be, or fails the run.

        With no site to probe, it fails the run only if `failure` points at our network or many sites have failed.
        """
        if live_sites:
            try:
                await self.retry_own_trouble(partial(self._probe, live_sites, failure))
            except OwnTrouble:
                raise _outage_error(failure) from None
        elif failure.ours or self._unexplained >= SUSPICIOUS_FAILURES:
            raise _outage_error(failure)

    async def _probe(self, live_sites: list[QueuedSite], failure: NoConnection) -> None:
        """Requests each site's robots.txt until one answers. If none does, raises OwnTrouble with `failure`'s text."""
        for site in live_sites:
            async with Fetcher(self._crawler, site.url, is_local=site.is_local, seconds=PROBE_SECONDS) as fetcher:
                with suppress(FetchError):
                    await fetcher.download(Request(robots_url(site.url), meta=PROBE_META))
            if fetcher.answered:
                self._answered_at = time.monotonic()
                self._live_sites.rotate(-1)  # The next probe goes to another site, to spread the requests.
                return
        raise OwnTrouble(message_of(failure))


def fail_if_nothing_answered(store: Store, run: Run, replaces_output: bool) -> None:
    """Fails a run in which no site answered, and puts those sites back in the queue.

    A run of only a few sites gets a warning instead. Even that run fails if its sites answered in an earlier run, or
    if they were never tried before and the run would overwrite an output file (`replaces_output`).
    """
    if (found := silence(store, run)) is None:
        return
    unknown_output = replaces_output and found.has_sites and not found.tried_before
    if found.answered_before or unknown_output or found.entries >= SUSPICIOUS_FAILURES:
        requeue_silent(store, run)
        raise _outage_error(found.detail)
    if found.has_sites:
        logger.warning("No site answered at all (%s). Check the network and the proxy.", found.detail)


def fail_on_heavy_loss(store: Store, run: Run, max_share: float) -> None:
    """Fails the run if over `max_share` of the sites that were read in the list's previous run are now unreadable."""
    previous = previous_run(store, run, crawls_only=True)
    loss = loss_since(store, run, previous.id) if previous else None
    if not loss or (lost := loss.statuses.total()) < FEWEST_LOST or lost <= max_share * loss.read_then:
        return
    update_run(store, run.id, reopened_at=now())  # The same command then starts a new run.
    causes = ", ".join(f"{status} {count:,}" for status, count in loss.statuses.most_common())
    counts = {"lost": lost, "read_then": loss.read_then, "causes": causes}
    raise FirmyError(Message("run.heavy_loss", run=run.id, earlier=loss.earlier_run, **counts))


def _outage_error(cause: object) -> FirmyError:
    """Returns the error that fails a run because the network is down."""
    return FirmyError(Message("run.network_down", cause=cause))
