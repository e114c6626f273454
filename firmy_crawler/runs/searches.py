"""Looks for one row's website: tries its candidates in turn, until one proves itself."""

import asyncio
import time
from collections import OrderedDict
from dataclasses import dataclass, replace
from functools import partial
from urllib.request import getproxies
from weakref import WeakValueDictionary

from scrapy.exceptions import DropItem

from ..fetching.failures import NoConnection, OtherCompany
from ..fetching.site.visit import Effort
from ..items import Doubt, Wanted
from ..messages import Message
from ..record import Company
from ..sources.finding.candidates import Candidate, Candidates
from ..sources.finding.proof import may_be_wanted, proof
from ..store.database import Store
from ..store.queue import QueuedSite
from ..store.runs import Run
from ..store.saving import Mark, SiteWriter
from ..store.searches import record_in_run
from .visits import MAX_OUTAGES, Broken, Visits

REMEMBERED = 1000  # rejected sites, so that a list's namesakes do not each fetch the same ones
NO_NAME = Message("record.no_name")


@dataclass(slots=True)
class _Tried:
    answered: int = 0
    unread: int = 0
    failure: NoConnection | None = None  # one that may have been our network's


class Searches:
    def __init__(self, store: Store, run: Run, visits: Visits, writer: SiteWriter) -> None:
        self._store = store
        self._run = run
        self._visits = visits
        self._writer = writer
        self._candidates = Candidates(store, run, visits.forgotten)
        self._rejected: OrderedDict[str, Company | tuple[str, bool]] = OrderedDict()  # a record, or the first pages
        self._has_proxy = not getproxies().keys().isdisjoint(["http", "https"])
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def search(self, entry: QueuedSite) -> None:
        assert entry.wanted
        wanted = self._candidates.with_namesakes(entry.wanted)
        candidates = self._candidates.of(wanted)
        for _ in range(MAX_OUTAGES + 1):
            started, tried = time.monotonic(), _Tried()
            for candidate in candidates:
                async with self._turns.setdefault(candidate.site.id, asyncio.Lock()):
                    if await self._proves(entry.id, wanted, candidate, tried):
                        return
            if not tried.failure or not await self._visits.outages.was_down(
                entry.id, started, tried.failure, guess=True
            ):
                break
        self._writer.close(entry.id, _not_found(wanted, len(candidates), tried))

    async def _proves(self, search: str, wanted: Wanted, candidate: Candidate, tried: _Tried) -> bool:
        site = candidate.site
        if self._is_ruled_out(wanted, candidate, tried):
            return False
        screen = partial(may_be_wanted, wanted) if candidate.is_screened else None
        effort = Effort(candidate.spellings if self._has_proxy else None, screen)
        try:
            company, found_by, failure = await self._visits.visit(site, search, wanted, effort)
        except OtherCompany as other:
            tried.answered += 1
            self._remember(site.id, other.first_pages)
            return False
        except (Broken, DropItem) as error:
            tried.answered += 1
            tried.unread += isinstance(error, Broken)
            return False
        tried.failure = tried.failure or failure
        if company and not found_by:
            tried.answered += 1
            tried.unread += _is_unread(company)
            if not failure:
                self._remember(site.id, replace(company, evidence={}))
        return bool(found_by)

    def _is_ruled_out(self, wanted: Wanted, candidate: Candidate, tried: _Tried) -> bool:
        """What this run knows of a site can only rule it out. A proof needs the pages, which show whose they are."""
        stored = record_in_run(self._store, self._run, candidate.site.id)
        known = stored or self._rejected.get(candidate.site.id)
        if known is None:
            return False
        if isinstance(known, Company):
            if proof(wanted, known):
                return False
            tried.unread += _is_unread(known)
        elif not candidate.is_screened or may_be_wanted(wanted, *known):
            return False
        tried.answered += not stored or stored.status != "unreachable"
        return True

    def _remember(self, site: str, seen: Company | tuple[str, bool]) -> None:
        self._rejected[site] = seen
        if len(self._rejected) > REMEMBERED:
            self._rejected.popitem(last=False)


def _is_unread(company: Company) -> bool:
    """Whether there is a site that may be the company's after all."""
    if company.status == "unreachable":
        return not (company.status_detail or "").startswith(("HTTP 404", "HTTP 410"))
    return company.status in ("blocked", "robots") or (company.status == "partial" and not company.company_in)


def _not_found(wanted: Wanted, candidates: int, tried: _Tried) -> Mark:
    if wanted.missed_on:
        problem = Message("record.missed_before", day=wanted.missed_on)
        return Mark("no_website", problem=problem, doubt="unasked")
    if not candidates:
        problem = Message("record.no_domain_to_try") if wanted.names else NO_NAME
        return Mark("no_website", problem=problem, doubt="unasked")
    problem = Message("record.not_found", candidates=candidates)
    if tried.unread:
        problem = Message("record.some_unread", problem=problem, unread=tried.unread)
    doubt: Doubt | None = "unread" if tried.unread else None if tried.answered else "silent"
    return Mark("no_website", problem=problem, doubt=doubt)
