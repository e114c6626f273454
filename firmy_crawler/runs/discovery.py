"""The first phase of a run: a spider finds the companies, and they are stored as leads.

A lead is one company that was found: an entry of a directory, or a row of the user's list. ARES is the state register.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler

from ..enrichment.forgetting import lead_key
from ..enrichment.register import LOOKED_UP_AT_ONCE, Question, ask_for, known_answers
from ..extraction.candidates.addresses.postal import parse_address
from ..items import Lead, Wanted
from ..store.database import Store
from ..store.leads import LeadWriter
from ..store.queue import rewrite_searches, searches
from ..store.runs import Run, get_run
from ..store.saving import SiteWriter
from .arguments import COMMON_ARGUMENTS, Options
from .exclusion import Exclusion
from .item_flow import ItemFlow
from .progress import Progress

LEADS_PER_TRANSACTION = 50_000
LOCK_POLL_SECONDS = 0.2


class DiscoveringSpider(Spider):
    """What the phases of a run need from a spider, and what a spider may call while it discovers."""

    arguments: dict[str, str]  # the spider's own, which tell one run from another
    item_flow: ItemFlow
    leads: LeadWriter  # set while sites are being discovered
    writer: SiteWriter  # set while they are being crawled, for the store pipeline

    def __init__(self, name: str | None = None, exclude: object = "", **arguments: object) -> None:
        super().__init__(name)
        arguments.pop("list", None)  # the list's name, which the run keeps in `arguments`
        self.options = Options.parse(arguments)
        self.exclusion = Exclusion(str(exclude)) if exclude else None
        self.resumed: Any = None  # the state of discovery's last checkpoint
        self.progress = Progress()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.arguments = {name: str(value) for name, value in kwargs.items() if name not in COMMON_ARGUMENTS}
        spider.item_flow = ItemFlow(crawler)
        return spider

    def discover(self) -> AsyncIterator[Lead]:
        """Yields a lead for each company of the spider's source."""
        raise NotImplementedError

    def input_digest(self) -> str:
        """Returns a text that changes with any input that the arguments only name, such as a file's content."""
        return ""

    def may_be_local(self, host: str) -> bool:
        """Returns whether a lead's private host may be visited."""
        return False

    def checkpoint(self, state: Any) -> None:
        """Stores the leads so far with a JSON value, which a continued run finds in `resumed`."""
        self.leads.checkpoint(state)

    def mark_incomplete(self, reason: str) -> None:
        """Records that discovery may have missed some companies, so that nobody takes them to be gone."""
        self.leads.mark_incomplete(reason)

    def show_step(self, step: str) -> None:
        """Says what a long discovery is doing, in the terminal and to whoever watches the run in the store."""
        self.progress.update(step)
        self.leads.set_notice(step)


async def discover_once(spider: DiscoveringSpider, store: Store, run: Run) -> Run:
    """Returns the run once its leads are stored. One process discovers them, and the run's other shards wait."""
    while not (current := get_run(store, run.id)).discovered_at:
        with store.lock(f"run-{run.id}-discovery", wait=0) as has_lock:
            if has_lock and not get_run(store, run.id).discovered_at:
                await _store_leads(spider, store, run)
                continue
        await asyncio.sleep(LOCK_POLL_SECONDS)
    return replace(current, shard=run.shard)


async def _store_leads(spider: DiscoveringSpider, store: Store, run: Run) -> None:
    """Stores all that the spider discovers, from its last checkpoint on, with the excluded companies marked."""
    spider.leads = leads = LeadWriter(store, run.id, spider.may_be_local, lead_key)
    spider.resumed = leads.resumed
    async for lead in spider.discover():
        leads.add(spider.exclusion.screen(lead) if spider.exclusion else lead)
        if leads.count % LEADS_PER_TRANSACTION == 0:
            leads.flush()
            await asyncio.sleep(0)  # lets Ctrl-C in
        if lead.listing or leads.count % LEADS_PER_TRANSACTION == 0:
            spider.progress.update(f"Finding sites: {leads.count:,} so far")
    leads.finish()


def add_registered_names(store: Store, run: Run, base_url: str | None) -> Iterator[bool]:
    """Adds the name and seat from ARES to each company whose website is to be looked for.

    It yields after each request, so that the caller can stop. An outage is reported when the records are checked.
    """
    waiting = [
        (search, wanted, Question("ico", wanted.company_in))
        for search, wanted in searches(store, run, waiting=True)
        if wanted.company_in
    ]
    if waiting:
        yield from ask_for(store, (question for *_, question in waiting), base_url)
    rest = iter(waiting)
    while batch := list(islice(rest, LOOKED_UP_AT_ONCE)):
        answers = known_answers(store, (question for *_, question in batch))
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
