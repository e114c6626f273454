"""Tells dead sites from trouble on our side, by asking sites that did answer and by comparing with the last run."""

import asyncio
import logging
import time
from collections import deque
from contextlib import suppress
from functools import partial

from scrapy import Request
from scrapy.crawler import Crawler

from ..enrichment.identity.lists import previous_run
from ..errors import FirmyError
from ..fetching.failures import FetchError, NoConnection
from ..fetching.fetcher import Fetcher, robots_url
from ..messages import Message
from ..store.database import Store
from ..store.queue import QueuedSite, answering_sites, loss_since, requeue_silent, silence
from ..store.runs import Run, update_run
from ..store.schema import now

logger = logging.getLogger(__name__)

WITNESSES = 5
PAUSE_SECONDS = 0.5
MAX_PAUSE_SECONDS = 10
PROBE_SECONDS = 10
STALL_SECONDS = 4
# With no site to ask, a few dead ones are believed. This many, and no live one, are not.
SUSPICIOUS = 10
FEWEST_LOST = 3  # a short list may well lose a site or two in a week


class OutageWatch:
    def __init__(self, crawler: Crawler, store: Store, run: Run) -> None:
        self._crawler = crawler
        self._patience = crawler.settings.getfloat("FIRMY_OUTAGE_SECONDS")
        self._stored_witnesses = partial(answering_sites, store, run.id)
        self._update_run = partial(update_run, store, run.id)
        self._witnesses: deque[QueuedSite] = deque(maxlen=WITNESSES)
        self._answered_at = self._down_at = self._quiet_until = 0.0
        self._ticked_at = time.monotonic()
        self._doubts = 0
        self._lock = asyncio.Lock()
        self.fetching: dict[Fetcher, QueuedSite] = {}  # sites that may yet show the network to be up

    def saw(self, target: QueuedSite, fetcher: Fetcher) -> None:
        if fetcher.answered:
            url, moment = fetcher.answered
            self._answered_at = max(self._answered_at, moment)
            self._witnesses.appendleft(target._replace(url=url))

    def tick(self) -> None:
        """A process that stood still, on a busy store or a huge page, was as good as offline: its timeouts are void."""
        now = time.monotonic()
        if now - self._ticked_at > STALL_SECONDS:
            self._down_at = now
        self._ticked_at = now

    def has_ever_worked(self) -> bool:
        """If not, the trouble is in how the machine is set up, and waiting will not mend it."""
        return bool(self._witnesses_for(""))

    def warn(self, failure: NoConnection) -> None:
        """Says that the crawl waits, in the log and in the store. It does so once, however many sites are waiting."""
        if time.monotonic() > self._quiet_until:
            self._quiet_until = time.monotonic() + self._patience
            notice = Message("run.waiting", cause=failure, seconds=self._patience)
            logger.warning("%s", notice)
            self._update_run(notice=notice)

    def end_wait(self) -> None:
        if self._quiet_until:
            self._quiet_until = 0
            self._update_run(notice=None)

    async def was_down(self, site: str, since: float, failure: NoConnection, guess: bool = False) -> bool:
        """Returns once the network is known to work after the failure, and fails the run if it stays down."""
        if not self._patience:
            return False
        failed_at = time.monotonic()
        self._doubts += not guess  # most guessed domains do not exist
        try:
            await asyncio.sleep(PAUSE_SECONDS)  # in a busy crawl, another site answers meanwhile
            async with self._lock:
                while self._answered_at < failed_at and self.fetching and not self._witnesses_for(site):
                    await asyncio.sleep(PAUSE_SECONDS)
                if self._answered_at < failed_at:
                    await self._confirm(self._witnesses_for(site), failure)
        finally:
            self._doubts -= not guess
        return self._down_at > since

    def _witnesses_for(self, site: str) -> list[QueuedSite]:
        for fetcher, target in self.fetching.items():
            self.saw(target, fetcher)  # it may not finish first, if it waits for the memory that this site holds
        self._witnesses.extend([] if self._witnesses else self._stored_witnesses(WITNESSES))
        return [witness for witness in self._witnesses if witness.id != site]

    async def _confirm(self, witnesses: list[QueuedSite], failure: NoConnection) -> None:
        if not witnesses and not failure.ours and self._doubts < SUSPICIOUS:
            return
        if witnesses and (await self._probe(witnesses) or await self._outlast(witnesses, failure)):
            return
        raise _outage(failure)

    async def _outlast(self, witnesses: list[QueuedSite], failure: NoConnection) -> bool:
        self.warn(failure)
        deadline, pause = time.monotonic() + self._patience, PAUSE_SECONDS
        while time.monotonic() < deadline:
            await asyncio.sleep(pause := min(2 * pause, MAX_PAUSE_SECONDS))
            self._down_at = time.monotonic()
            if await self._probe(witnesses):
                logger.warning("The network is back.")
                self.end_wait()
                return True
        return False

    async def _probe(self, witnesses: list[QueuedSite]) -> bool:
        for witness in witnesses:
            async with Fetcher(self._crawler, witness.url, is_local=witness.is_local, seconds=PROBE_SECONDS) as fetcher:
                with suppress(FetchError):
                    await fetcher.send(Request(robots_url(witness.url), meta={"dont_cache": True}))
            if fetcher.answered:
                self._answered_at = time.monotonic()
                self._witnesses.rotate(-1)  # so that a long row of dead sites does not pester one live one
                return True
        return False


def reject_silence(store: Store, run: Run, replaces_output: bool) -> None:
    """A short list has no live site to vouch for the network. It is believed dead only if that costs nothing."""
    if (found := silence(store, run)) is None:
        return
    unknown_output = replaces_output and found.has_sites and not found.tried_before
    if found.answered_before or unknown_output or found.entries >= SUSPICIOUS:
        requeue_silent(store, run)
        raise _outage(found.detail)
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


def _outage(cause: object) -> FirmyError:
    return FirmyError(Message("run.network_down", cause=cause))
