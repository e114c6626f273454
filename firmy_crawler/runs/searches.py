"""Looks for one company's website: tries the candidate sites in turn, until one proves to be the company's.

`wanted` describes that company. A proof is evidence on a site's pages that the site is the company's. An outcome says
what became of a candidate: it is the company's site ("proved"), it is not ("rejected"), it exists but could not be read
("unread"), or nothing answered ("silent"). ARES is the state's register of companies.
"""

import asyncio
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from typing import Literal
from urllib.request import getproxies
from weakref import WeakValueDictionary

from scrapy.exceptions import DropItem

from ..enrichment.register import ask_for
from ..extraction.candidates.addresses.postal import parse_address
from ..fetching.failures import NoConnection, OtherCompany
from ..fetching.visit import Effort
from ..items import Wanted
from ..messages import Message
from ..record import Company
from ..sources.finding.candidates import Candidate, Candidates
from ..sources.finding.proof import may_be_wanted, proof
from ..store.caches import QUESTIONS_PER_QUERY, stored_answers
from ..store.database import Store, batches
from ..store.history import record_in_run
from ..store.queue import QueuedSite, rewrite_searches, searches
from ..store.runs import Run
from ..store.saving import Mark, SiteWriter
from .visits import MAX_OUTAGES, BrokenSite, Visits

MAX_REJECTED = 1000  # rejected sites, so that a list's namesakes do not each fetch the same ones

Outcome = Literal["proved", "rejected", "unread", "silent"]


class Searches:
    """Carries out the searches in a run's queue."""

    def __init__(self, store: Store, run: Run, visits: Visits, writer: SiteWriter) -> None:
        """Prepares the run's searches. `visits` fetches the candidates, and `writer` stores the failed searches."""
        self._store = store
        self._run = run
        self._visits = visits
        self._writer = writer
        self._candidates = Candidates(store, run, visits.forgotten)
        # What was seen of each rejected site: its record, or else the text of its first pages.
        self._rejected: dict[str, Company | tuple[str, bool]] = {}
        self._has_proxy = not getproxies().keys().isdisjoint(["http", "https"])
        # One search at a time visits a site, so that the next can use what it found.
        self._site_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def search(self, entry: QueuedSite) -> None:
        """Carries out one search of the queue, and stores the first candidate site with a proof, or why none was found.

        The search starts again if our network was down meanwhile.
        """
        assert entry.wanted
        wanted = self._candidates.with_namesakes(entry.wanted)
        candidates = self._candidates.of(wanted)
        for _ in range(MAX_OUTAGES + 1):
            started, outcomes, failure = time.monotonic(), [], None
            for candidate in candidates:
                async with self._site_locks.setdefault(candidate.site.id, asyncio.Lock()):
                    outcome, own_failure = await self._try_candidate(entry.id, wanted, candidate)
                if outcome == "proved":
                    return
                outcomes.append(outcome)
                failure = failure or own_failure
            if not failure or not await self._visits.outages.was_down(entry.id, started, failure, is_guess=True):
                break
        self._writer.add_without_record(entry.id, _not_found(wanted, outcomes))

    async def _try_candidate(
        self, search_id: str, wanted: Wanted, candidate: Candidate
    ) -> tuple[Outcome, NoConnection | None]:
        """Visits a candidate site, unless earlier visits rule it out, for the search with the id `search_id`.

        Returns the outcome, and any failure to connect that our own network may have caused.
        """
        if outcome := self._known_outcome(wanted, candidate):
            return outcome, None
        screen = partial(may_be_wanted, wanted) if candidate.is_screened else None
        effort = Effort(candidate.spellings if self._has_proxy else None, screen)
        try:
            company, found_by, failure = await self._visits.visit(candidate.site, search_id, wanted, effort)
        except OtherCompany as other:
            self._remember_rejected(candidate.site.id, other.first_pages)
            return "rejected", None
        except (BrokenSite, DropItem) as error:
            return "unread" if isinstance(error, BrokenSite) else "rejected", None
        if found_by or not company:
            return "proved" if found_by else "silent", failure
        if not failure:
            self._remember_rejected(candidate.site.id, replace(company, evidence={}))
        return "unread" if _is_unread(company) else "rejected", failure

    def _known_outcome(self, wanted: Wanted, candidate: Candidate) -> Outcome | None:
        """Returns a candidate's outcome if this run's earlier visit to it rules it out, or None if it must be fetched.

        The outcome is never "proved", because a proof needs the site's pages, which are not kept.
        """
        known = record_in_run(self._store, self._run, candidate.site.id) or self._rejected.get(candidate.site.id)
        if isinstance(known, Company) and not proof(wanted, known):
            return "unread" if _is_unread(known) else "rejected"
        if isinstance(known, tuple) and candidate.is_screened and not may_be_wanted(wanted, *known):
            return "rejected"
        return None

    def _remember_rejected(self, site: str, seen: Company | tuple[str, bool]) -> None:
        """Keeps what was seen of a rejected site for later searches, and forgets the oldest beyond MAX_REJECTED.

        `seen` is the site's record, or else the text of its first pages and whether they state a registration number.
        """
        self._rejected[site] = seen
        if len(self._rejected) > MAX_REJECTED:
            del self._rejected[next(iter(self._rejected))]


def add_registered_names(store: Store, run: Run, base_url: str | None) -> Iterator[bool]:
    """Adds the name and seat from ARES to each company whose website is to be looked for.

    It yields after each request, so that the caller can stop. If ARES is down, a later phase of the run reports that.
    """
    waiting = [
        (search, wanted, f"ico:{wanted.company_in}")
        for search, wanted in searches(store, run, waiting=True)
        if wanted.company_in
    ]
    if waiting:
        yield from ask_for(store, (question for *_, question in waiting), base_url)
    for batch in batches(waiting, QUESTIONS_PER_QUERY):
        answers = dict(stored_answers(store, (question for *_, question in batch)))
        changed = {
            search: _with_registered(wanted, subject["name"], subject["seat"])
            for search, wanted, question in batch
            if question in answers
            for subject in answers[question].subjects[:1]
        }
        rewrite_searches(store, run, changed)
        yield True


def _with_registered(wanted: Wanted, name: str | None, seat: str | None) -> Wanted:
    """Returns the company with its registered name added, and with its seat if no address was known."""
    wanted = replace(wanted, names=tuple(dict.fromkeys([*wanted.names, *filter(None, [name])])))
    if not (wanted.town or wanted.postcode or wanted.address) and (address := parse_address(seat or "")):
        return replace(wanted, town=address.city, postcode=address.postcode, address=seat)
    return wanted


def _is_unread(company: Company) -> bool:
    """Returns whether the site exists but could not be read, so that it may be the company's after all."""
    if company.status == "unreachable":
        return (company.reason_values or {}).get("status") not in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
    return company.status in ("blocked", "robots") or (company.status == "partial" and not company.company_in)


def _not_found(wanted: Wanted, outcomes: Sequence[Outcome]) -> Mark:
    """Returns the status and the explanation to store for a search that found no site, from its candidates' outcomes.

    The result's `doubt` marks the search for a retry if nothing was tried, nothing answered, or a site was unreadable.
    """
    if wanted.missed_on:
        problem = Message("record.missed_before", day=wanted.missed_on)
        return Mark("no_website", problem=problem, doubt="unasked")
    if not outcomes:
        problem = Message("record.no_domain_to_try") if wanted.names else Message("record.no_name")
        return Mark("no_website", problem=problem, doubt="unasked")
    problem = Message("record.not_found", candidates=len(outcomes))
    if unread := outcomes.count("unread"):
        return Mark("no_website", problem=Message("record.some_unread", problem=problem, unread=unread), doubt="unread")
    return Mark("no_website", problem=problem, doubt=None if "rejected" in outcomes else "silent")
