"""What is new, gone and changed from one run to another."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Literal, NamedTuple

import orjson

from ..enrichment.listings import fill_from_listings
from ..errors import FirmyError
from ..export.columns import FOUND_FIELDS, cell_text
from ..export.joining import filled_batches
from ..record import Company
from ..store.database import Store
from ..store.results import last_reached
from ..store.runs import Run, get_run, list_runs
from .agreement import items

# These say nothing about the company, only that its site could not be read this time.
NOT_READ = {"unreachable", "blocked", "robots", "refused"}

_values_of = attrgetter(*FOUND_FIELDS)


class Change(NamedTuple):
    change: Literal["new", "gone", "changed", "unreachable"]
    id: str
    name: str
    field: str = ""
    old: str = ""
    new: str = ""


class _Known(NamedTuple):
    """What is compared of a record. A whole run of these is held in memory."""

    id: str
    status: str
    name: str
    values: str  # of FOUND_FIELDS as JSON, which is small and quick to compare; empty where the site was not read


def runs_to_compare(store: Store, old: int | None, new: int | None) -> tuple[Run, Run]:
    """By default the latest finished run, and the one before it of the same command or else of the same spider."""
    finished = [run for run in list_runs(store) if run.finished_at]
    later = get_run(store, new or (finished[-1].id if finished else None))
    if old:
        return get_run(store, old), later
    earlier = [run for run in finished if run.id < later.id and run.spider == later.spider]
    if not earlier:
        raise FirmyError(f"There is no finished {later.spider} run before run {later.id} to compare it with.")
    return ([run for run in earlier if run.arguments == later.arguments] or earlier)[-1], later


def changes_between(store: Store, old: Run, new: Run) -> Iterator[Change]:
    """Records are matched by id or alias, so a site that moved to another domain is neither gone nor new."""
    before: dict[str, _Known] = {}
    for company, known in _records(store, old, look_back=True):
        before |= dict.fromkeys([company.id, *company.aliases], known)
    matched: set[str] = set()
    for company, now in _records(store, new, look_back=False):
        earlier = [before[site] for site in (company.id, *company.aliases) if site in before]
        matched.update(known.id for known in earlier)
        if earlier:
            yield from _differences(next((known for known in earlier if known.values), earlier[0]), now)
        else:
            yield Change("new", now.id, now.name, "status", "", now.status)
    gone = {known.id: known for known in before.values() if known.id not in matched}
    yield from (Change("gone", known.id, known.name) for known in gone.values())


def _records(store: Store, run: Run, look_back: bool) -> Iterator[tuple[Company, _Known]]:
    """With `look_back`, a site that the run could not read has the values of the last run that could."""
    earlier_runs = [earlier.id for earlier in list_runs(store) if earlier.id < run.id and look_back]
    for batch in filled_batches(store, run, evidence=False):
        # A row of the user's list that names no site is no company.
        companies = [s.company for s in batch if not s.repeated and not s.company.id.startswith("row/")]
        unread = [company.id for company in companies if company.status in NOT_READ]
        reached = last_reached(store, unread, earlier_runs) if unread and earlier_runs else {}
        for company in companies:
            source = reached.get(company.id, company)
            if source is not company:
                source.listings = company.listings
                fill_from_listings(source)
            values = "" if source.status in NOT_READ else orjson.dumps(_values_of(source)).decode()
            yield company, _Known(company.id, company.status, source.company_name or source.trade_name or "", values)


def _differences(old: _Known, new: _Known) -> Iterator[Change]:
    name = new.name or old.name
    if new.status in NOT_READ:
        if old.status not in NOT_READ:
            yield Change("unreachable", new.id, name, "status", old.status, new.status)
        return
    if old.id != new.id:
        yield Change("changed", new.id, name, "id", old.id, new.id)
    if old.status != new.status:
        yield Change("changed", new.id, name, "status", old.status, new.status)
        if new.status != "ok":
            return  # a parked or empty site is one piece of news, not the loss of each value
    if old.values and old.values != new.values:
        for field, was, now in zip(FOUND_FIELDS, orjson.loads(old.values), orjson.loads(new.values), strict=True):
            if was != now and items(field, was) != items(field, now):  # not for another order or spelling
                yield Change("changed", new.id, name, field, cell_text(was), cell_text(now))
