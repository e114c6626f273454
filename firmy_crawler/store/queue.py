"""A run's durable queue of sites and searches: claiming entries, putting failed ones back, and counting progress.

An entry is a site to crawl or a search, which looks for the website of a company (`Wanted`) by trying guessed domains.
An entry waits until its status is stored. Its `doubt` is "silent" if no server answered at all, and "unasked" if it is
a search that was skipped or had nothing to try. A shard is one process's share of the entries. An entry's attempts
count the processes that died while working on it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, bindparam, case, func, select

from ..items import Wanted
from ..messages import Message
from .database import Store
from .forms import company_from, wanted_from, with_reasons
from .runs import Run, Shard, update_run
from .schema import DROPPED, IS_SEARCH, now, records, runs, shards, sites

RETRIED = ("partial", "unreachable", "blocked")  # the statuses that a retry may improve
ANSWERED = ("ok", "partial", "no_data")
PACE_WINDOW = timedelta(minutes=5)  # the recent period over which the speed is measured
MISS_LIFETIME = timedelta(weeks=4)  # for this long, a search that found nothing is not made again


class QueuedSite(NamedTuple):
    id: str
    url: str
    is_local: bool  # the user named this private address on purpose
    position: int = 0
    attempts: int = 0  # how many processes died with this site in progress
    wanted: Wanted | None = None  # for a search, whose url is empty


class Silence(NamedTuple):
    """The entries of a run in which no server answered, which suggests that the network is down."""

    entries: int
    has_sites: bool  # False if they are all searches, whose guessed domains seldom answer anyway
    detail: str
    tried_before: bool  # in an earlier run
    answered_before: bool  # in the latest run that tried them


class Loss(NamedTuple):
    """What became of the sites that an earlier run had read."""

    earlier_run: int
    read_then: int
    statuses: Counter[str]  # of those that this run could not read


@dataclass(frozen=True, slots=True)
class Tally:
    """How far a run has got, over all the processes that work on it."""

    statuses: Counter[str]
    waiting: int
    searching: int  # how many of the waiting are searches for a website
    per_minute: float

    @property
    def done(self) -> int:
        """The number of finished entries."""
        return self.statuses.total()

    @property
    def total(self) -> int:
        """The number of all entries, finished or waiting."""
        return self.done + self.waiting

    @property
    def seconds_left(self) -> int | None:
        """The time that the waiting entries will take at the recent speed, or None if that is unknown."""
        return round(60 * self.waiting / self.per_minute) if self.per_minute else None

    def pace(self) -> str:
        """Returns text for a line of progress, such as `120 a minute, 0:05:00 left`."""
        if self.seconds_left is None:
            return "time left unknown"
        return f"{self.per_minute:,.0f} a minute, {timedelta(seconds=self.seconds_left)} left"

    def by_status(self) -> str:
        """Returns the counts as text, such as `ok 120, blocked 3`."""
        return ", ".join(f"{status} {count:,}" for status, count in self.statuses.most_common())


_QUEUED_SITES = select(*sites.c[QueuedSite._fields])


def claim(store: Store, run: Run, after: int, limit: int, min_attempts: int, searches: bool) -> list[QueuedSite]:
    """Takes up to `limit` waiting entries past the position `after` for this process to work on, and returns them.

    It takes searches if `searches` is true, and otherwise sites, and only entries with at least `min_attempts`. It adds
    one to each entry's attempts at once, so that an entry which crashes the process can be recognised later.
    """
    query = _QUEUED_SITES.where(_waiting(run.id, run.shard), sites.c.position > after, sites.c.attempts >= min_attempts)
    query = query.where(IS_SEARCH if searches else ~IS_SEARCH).order_by(sites.c.position).limit(limit)
    entries = [QueuedSite(*row)._replace(wanted=row.wanted and wanted_from(row.wanted)) for row in store.rows(query)]
    _add_attempts(store, run.id, entries, 1)
    return entries


def release(store: Store, run_id: int, entries: Iterable[QueuedSite]) -> None:
    """Gives back unfinished entries after a clean stop, by undoing the attempt that `claim` counted for each."""
    _add_attempts(store, run_id, entries, -1)


def count_waiting(store: Store, run_id: int, shard: Shard) -> int:
    """Returns the number of the shard's sites and searches that are not finished."""
    return int(store.scalar(select(func.count()).where(_waiting(run_id, shard))))


def has_waiting(store: Store, run_id: int, shard: Shard, *, searches: bool, min_attempts: int = 0) -> bool:
    """Returns whether the shard has a waiting entry with at least `min_attempts`.

    It looks only at searches if `searches` is true, and otherwise only at sites.
    """
    kind = IS_SEARCH if searches else ~IS_SEARCH
    query = select(sites.c.id).where(_waiting(run_id, shard), kind, sites.c.attempts >= min_attempts)
    return store.scalar(query.limit(1)) is not None


def answering_sites(store: Store, run_id: int, limit: int) -> list[QueuedSite]:
    """Returns up to `limit` of the run's sites that have the status `ok`, from the end of the queue."""
    query = _QUEUED_SITES.where(sites.c.run_id == run_id, sites.c.status == "ok", ~IS_SEARCH)
    return [QueuedSite(*row) for row in store.rows(query.order_by(sites.c.position.desc()).limit(limit))]


def limit_attempts(store: Store, run: Run, most: int) -> int:
    """Lowers the waiting entries' counts of attempts to `most`, and returns how many were above it."""
    return store.execute(sites.update().where(_waiting(run.id, run.shard), sites.c.attempts > most), {"attempts": most})


def requeue_failed(store: Store, run: Run) -> None:
    """Puts the shard's partly read, unreachable and blocked sites and its inconclusive searches back in the queue.

    A search stays finished if none of its guessed domains answered.
    """
    _requeue(store, run, sites.c.status.in_(RETRIED) | (sites.c.doubt != "silent"))


def requeue_silent(store: Store, run: Run) -> None:
    """Puts back in the queue the entries for which no server answered."""
    _requeue(store, run, sites.c.doubt == "silent")


def silence(store: Store, run: Run) -> Silence | None:
    """Describes a suspected network outage, in which no server has answered in the whole run.

    Returns None if any server answered, or if the shard has no entry that went unanswered.
    """
    done = sites.c.run_id == run.id, sites.c.status.is_not(None)
    answered = func.coalesce(sites.c.doubt, "").not_in(["silent", "unasked"])
    if store.scalar(select(sites.c.id).where(*done, answered).limit(1)):
        return None
    silent = *done, run.shard.holds(), sites.c.doubt == "silent"
    count, searches = store.rows(select(func.count(), func.count(sites.c.wanted)).where(*silent))[0]
    if not count:
        return None
    same_sites = sites.c.id.in_(select(sites.c.id).where(*silent).correlate(None)), sites.c.status.is_not(None)
    last_run = store.scalar(select(func.max(sites.c.run_id)).where(sites.c.run_id < run.id, *same_sites))
    reached = select(sites.c.id).where(sites.c.run_id == last_run, *same_sites, sites.c.status.in_(ANSWERED))
    data = store.scalar(select(records.c.data).where(records.c.run_id == run.id).limit(1))
    cause = (data and company_from(data).status_detail) or Message("run.no_guess_answers")
    return Silence(count, count > searches, cause, bool(last_run), bool(store.scalar(reached.limit(1))))


def loss_since(store: Store, run: Run, last: int) -> Loss:
    """Compares this run with the earlier run whose id is `last`, to show how many sites have stopped working.

    The result has the number of the shard's sites that were read then, and counts by status those that failed now.
    """
    then = sites.alias()
    read_then = sites.join(then, (then.c.run_id == last) & (then.c.id == sites.c.id) & then.c.status.in_(ANSWERED))
    # A site that the user left out, with a pipeline or with find=no, is not lost.
    tried = sites.c.status != DROPPED, func.coalesce(sites.c.doubt, "") != "unasked"
    query = select(sites.c.status, func.count()).select_from(read_then).group_by(sites.c.status)
    counts = dict(store.rows(query.where(sites.c.run_id == run.id, run.shard.holds(), *tried)))
    return Loss(last, sum(counts.values()), Counter({key: counts[key] for key in counts if key not in ANSWERED}))


def tally(store: Store, run: Run, working_since: datetime | None) -> Tally:
    """Returns the shard's progress: its entries counted by status, and its recent speed.

    The speed is measured only if `working_since`, the time at which the crawl started, is given.
    """
    count = select(func.count()).where(sites.c.run_id == run.id, run.shard.holds())
    statuses = Counter(
        {status: n for n, status in store.rows(count.add_columns(sites.c.status).group_by(sites.c.status))}
    )
    waiting, per_minute = statuses.pop(None, 0), 0.0
    if working_since and waiting:
        since = max(working_since, run.discovered_at or working_since, now() - PACE_WINDOW)
        recent = store.scalar(count.where(sites.c.finished_at >= since))
        per_minute = 60 * recent / max((now() - since).total_seconds(), 1)
    return Tally(statuses, waiting, store.scalar(count.where(IS_SEARCH, sites.c.status.is_(None))), per_minute)


def searches(store: Store, run: Run, *, waiting: bool) -> Iterator[tuple[str, Wanted]]:
    """Yields the id of each search, with the company whose website it looks for.

    With `waiting` it yields only the shard's unfinished searches, and otherwise all the searches of the run.
    """
    chosen = _waiting(run.id, run.shard) if waiting else sites.c.run_id == run.id
    query = select(sites.c.id, sites.c.wanted).where(chosen, IS_SEARCH)
    return ((id_, wanted_from(data)) for id_, data in store.stream(query))


def rewrite_searches(store: Store, run: Run, changed: Mapping[str, Wanted]) -> None:
    """Stores new details of the companies to search for. `changed` maps each search's id to those details."""
    row = sites.update().where(sites.c.run_id == run.id, sites.c.id == bindparam("search"))
    store.execute(row, [{"search": id_, "wanted": wanted} for id_, wanted in changed.items()])


def note_recent_misses(store: Store, run: Run, *, search_again: bool) -> None:
    """Marks each waiting search that found nothing in a recent run, so that its guesses are not tried again.

    The mark is `missed_on`, the day of that failure, and is set only if the company's details are the same as then.
    With `search_again`, all the marks are cleared instead.
    """
    waiting = dict(searches(store, run, waiting=True))
    noted = {id_: replace(wanted, missed_on=None) for id_, wanted in waiting.items()}
    for id_, data, finished_at in _recent_misses(store, run) if waiting and not search_again else ():
        if id_ in waiting and wanted_from(data) == replace(waiting[id_], missed_on=None):
            noted[id_] = replace(waiting[id_], missed_on=finished_at.date().isoformat())
    rewrite_searches(store, run, {id_: wanted for id_, wanted in noted.items() if wanted != waiting[id_]})


def skip_searches(store: Store, run: Run, problem: str) -> None:
    """Finishes all the shard's waiting searches as `no_website` without running them. `problem` tells the user why."""
    ending = {"status": "no_website", "record_id": None, "problem": problem, "doubt": "unasked", "finished_at": now()}
    store.execute(sites.update().where(_waiting(run.id, run.shard), IS_SEARCH), with_reasons(ending))


def _recent_misses(store: Store, run: Run) -> Iterator[tuple[str, dict[str, object], datetime]]:
    """Yields the searches of other runs that recently found nothing, oldest first.

    Each comes as its id, the JSON of the company that was searched for, and the time at which it finished.
    """
    other = sites.alias()
    # A search whose guessed domains never answered counts only if its run had a working network.
    online = select(other.c.id).where(other.c.run_id == runs.c.id, other.c.status.is_not(None), other.c.doubt.is_(None))
    was_online = sites.c.run_id.in_(select(runs.c.id).where(online.exists()))
    query = select(*sites.c["id", "wanted", "finished_at"]).where(
        sites.c.run_id.in_(select(runs.c.id).where(runs.c.id != run.id)),
        IS_SEARCH,
        sites.c.status == "no_website",
        sites.c.finished_at > now() - MISS_LIFETIME,
        sites.c.doubt.is_(None) | ((sites.c.doubt == "silent") & was_online),
    )
    return store.stream(query.order_by(sites.c.finished_at))


def _waiting(run_id: int, shard: Shard) -> ColumnElement[bool]:
    """Returns the SQL condition for the shard's entries that have no status yet."""
    return and_(sites.c.run_id == run_id, sites.c.status.is_(None), shard.holds())


def _add_attempts(store: Store, run_id: int, entries: Iterable[QueuedSite], change: int) -> None:
    """Adds `change` to each entry's count of attempts."""
    if ids := [entry.id for entry in entries]:
        chosen = sites.update().where(sites.c.run_id == run_id, sites.c.id.in_(ids))
        store.execute(chosen.values(attempts=sites.c.attempts + change))


def _requeue(store: Store, run: Run, condition: ColumnElement[bool]) -> None:
    """Makes the shard's entries that meet the condition wait again, and marks the run as unfinished.

    Their records are deleted, except that a partial record stays until a better one takes its place.
    """
    chosen = and_(sites.c.run_id == run.id, condition, run.shard.holds())
    is_partial = sites.c.status == "partial"
    stale = records.c.run_id == run.id, records.c.site_id.in_(select(sites.c.id).where(chosen, ~is_partial))
    reset = sites.update().where(chosen).values(status=None, finished_at=None, attempts=0, problem=None, doubt=None)
    processes = shards.update().where(shards.c.run_id == run.id, run.shard.holds(shards.c.number - 1))
    with store.transaction() as transaction:
        transaction.execute(records.delete().where(*stale))
        transaction.execute(processes.values(finished_at=None))
        update_run(transaction, run.id, finished_at=None)
        transaction.execute(reset.values(record_id=case((is_partial, sites.c.record_id))))
