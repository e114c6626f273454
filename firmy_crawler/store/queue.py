"""A run's queue of sites and website searches."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, and_, bindparam, case, delete, func, or_, select, update

from ..items import Wanted
from ..messages import Message
from ..record import Company
from .database import Store
from .forms import company_from, with_reasons
from .runs import Run, Shard
from .schema import DROPPED, IN_ANY_RUN, IS_SEARCH, RECORD_FROM_VISIT, SEARCH_PREFIX, now, records, runs, shards, sites

READ = ("ok", "partial")
MISS_LIFETIME = timedelta(weeks=4)
# Stores hold ids that were made from these fields of Wanted, in this order.
_IDENTIFYING = ("names", "company_in", "town", "postcode", "address", "phones", "has_namesake")


def search_id(wanted: Wanted) -> str:
    """Returns the id of a search in the queue: a hash of the company's details, and so the same in every run."""
    described = {name: getattr(wanted, name) for name in _IDENTIFYING}
    return SEARCH_PREFIX + blake2b(orjson.dumps(described), digest_size=10).hexdigest()


def wanted_from(data: dict[str, Any]) -> Wanted:
    """Builds a wanted company from its stored JSON."""
    values: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}
    return Wanted(**values)


def searches(store: Store, run: Run, *, waiting: bool) -> Iterator[tuple[str, Wanted]]:
    """Yields the id and the wanted company of each search: the shard's waiting ones, or else all of the run's."""
    query = select(sites.c.id, sites.c.wanted).where(sites.c.run_id == run.id, IS_SEARCH)
    if waiting:
        query = query.where(sites.c.status.is_(None), run.shard.holds(sites.c.bucket))
    return ((id_, wanted_from(data)) for id_, data in store.stream(query))


def rewrite_searches(store: Store, run: Run, changed: Mapping[str, Wanted]) -> None:
    """Replaces the wanted companies of the searches with these ids."""
    row = update(sites).where(sites.c.run_id == run.id, sites.c.id == bindparam("search"))
    if changed:
        store.execute(row, [{"search": id_, "wanted": wanted} for id_, wanted in changed.items()])


def note_recent_misses(store: Store, run: Run, *, search_again: bool) -> None:
    """Sets `missed_on` to the day of the last miss, for each waiting search that another run missed recently.

    With `search_again`, it clears `missed_on` instead.
    """
    waiting = dict(searches(store, run, waiting=True))
    missed = {} if search_again or not waiting else _recent_misses(store, run, waiting)
    changed = {
        id_: replace(wanted, missed_on=missed.get(id_))
        for id_, wanted in waiting.items()
        if wanted.missed_on != missed.get(id_)
    }
    rewrite_searches(store, run, changed)


def skip_searches(store: Store, run: Run, problem: str) -> None:
    """Ends all the shard's waiting searches without making them. `problem` says why."""
    waiting = sites.c.run_id == run.id, IS_SEARCH, sites.c.status.is_(None), run.shard.holds(sites.c.bucket)
    ending = {"status": "no_website", "record_id": None, "problem": problem, "doubt": "unasked", "finished_at": now()}
    store.execute(update(sites).where(*waiting).values(with_reasons(ending)))


def operators(store: Store) -> Iterator[tuple[str, str | None, str | None]]:
    """Yields each site that any run has read, with the IČO and name of the company that operates it."""
    query = select(*records.c["id", "company_in", "company_name"]).where(records.c.status.in_(READ))
    return store.stream(query.distinct())


def last_address(store: Store, record_id: str) -> tuple[str, bool] | None:
    """Returns the URL at which the site was last read, and whether that is a private address that the user named."""
    query = (
        select(records.c.data["url"].as_string(), sites.c.is_local & (sites.c.id == record_id))
        .join(sites, RECORD_FROM_VISIT)
        .where(IN_ANY_RUN, records.c.id == record_id, records.c.status.in_(READ))
        .order_by(records.c.run_id.desc())
    )
    return next(((url, bool(is_local)) for url, is_local in store.rows(query.limit(1)) if url), None)


def record_in_run(store: Store, run: Run, site_id: str) -> Company | None:
    """Returns the record that this run has stored for the site, or for the site that it redirects to."""
    target = select(sites.c.record_id).where(sites.c.run_id == run.id, sites.c.id == site_id).scalar_subquery()
    query = select(records.c.data).where(records.c.run_id == run.id, records.c.id == func.coalesce(target, site_id))
    return company_from(data) if (data := store.scalar(query)) else None


def _recent_misses(store: Store, run: Run, waiting: Mapping[str, Wanted]) -> dict[str, str]:
    """Returns the last day on which each waiting search was made in vain, with the same facts about the company."""
    other = sites.alias()
    # A search whose guessed domains never answered counts only if its run had a working network.
    online = select(other.c.id).where(other.c.run_id == runs.c.id, other.c.status.is_not(None), other.c.doubt.is_(None))
    is_certain = or_(
        sites.c.doubt.is_(None),
        and_(sites.c.doubt == "silent", sites.c.run_id.in_(select(runs.c.id).where(online.exists()))),
    )
    query = select(*sites.c["id", "wanted", "finished_at"]).where(
        sites.c.run_id.in_(select(runs.c.id).where(runs.c.id != run.id)),
        IS_SEARCH,
        sites.c.status == "no_website",
        sites.c.finished_at > now() - MISS_LIFETIME,
        is_certain,
    )
    return {
        id_: finished_at.date().isoformat()
        for id_, data, finished_at in store.stream(query.order_by(sites.c.finished_at))
        if id_ in waiting and wanted_from(data) == replace(waiting[id_], missed_on=None)
    }


RETRIED = ("partial", "unreachable", "blocked")  # the statuses that a retry may improve
ANSWERED = ("ok", "partial", "no_data")

PACE_WINDOW = timedelta(minutes=5)  # the recent period over which the speed is measured


class QueuedSite(NamedTuple):
    id: str
    url: str
    is_local: bool  # the user named this private address on purpose
    position: int = 0
    attempts: int = 0  # how many processes died with this site in progress
    wanted: Wanted | None = None  # for a search, whose url is empty


_QUEUED_SITES = select(*(sites.c[name] for name in QueuedSite._fields))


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
        return self.statuses.total()

    @property
    def total(self) -> int:
        return self.done + self.waiting

    @property
    def seconds_left(self) -> int | None:
        return round(60 * self.waiting / self.per_minute) if self.per_minute else None

    def pace(self) -> str:
        """Returns the speed and the time left, as text for a line of progress."""
        if self.seconds_left is None:
            return "time left unknown"
        return f"{self.per_minute:,.0f} a minute, {timedelta(seconds=self.seconds_left)} left"

    def by_status(self) -> str:
        """Returns the counts as text, such as `ok 120, blocked 3`."""
        return ", ".join(f"{status} {count:,}" for status, count in self.statuses.most_common())


def claim(store: Store, run: Run, after: int, limit: int, min_attempts: int, searches: bool) -> list[QueuedSite]:
    """Returns up to `limit` waiting sites past the position `after`, or with `searches` waiting searches.

    Only those with at least `min_attempts` are taken. Each gets one more attempt at once, so that a crash leaves a
    trace.
    """
    query = _QUEUED_SITES.where(_waiting(run.id, run.shard), sites.c.position > after, sites.c.attempts >= min_attempts)
    query = query.where(IS_SEARCH if searches else ~IS_SEARCH).order_by(sites.c.position).limit(limit)
    entries = [QueuedSite(*row)._replace(wanted=row.wanted and wanted_from(row.wanted)) for row in store.rows(query)]
    _add_attempts(store, run.id, entries, 1)
    return entries


def release(store: Store, run_id: int, entries: Iterable[QueuedSite]) -> None:
    """Takes back the attempts of entries that were stopped cleanly, and so did not cause a crash."""
    _add_attempts(store, run_id, entries, -1)


def count_waiting(store: Store, run_id: int, shard: Shard) -> int:
    return store.scalar(select(func.count()).where(_waiting(run_id, shard))) or 0


def has_waiting(store: Store, run_id: int, shard: Shard, *, searches: bool, min_attempts: int = 0) -> bool:
    """Returns whether the shard has a waiting search or, without `searches`, a waiting site."""
    kind = IS_SEARCH if searches else ~IS_SEARCH
    query = select(sites.c.id).where(_waiting(run_id, shard), kind, sites.c.attempts >= min_attempts)
    return store.scalar(query.limit(1)) is not None


def answering_sites(store: Store, run_id: int, limit: int) -> list[QueuedSite]:
    """Returns the last sites in the queue that were read without a problem."""
    query = _QUEUED_SITES.where(sites.c.run_id == run_id, sites.c.status == "ok", ~IS_SEARCH)
    return [QueuedSite(*row) for row in store.rows(query.order_by(sites.c.position.desc()).limit(limit))]


def limit_attempts(store: Store, run: Run, most: int) -> int:
    """Lowers the waiting entries' counts of attempts to `most`, and returns how many were above it."""
    above = update(sites).where(_waiting(run.id, run.shard), sites.c.attempts > most)
    return store.execute(above.values(attempts=most))


def requeue_failed(store: Store, run: Run) -> None:
    """Puts back in the queue the entries that a retry may improve, except searches whose guesses never answered."""
    _requeue(store, run, or_(sites.c.status.in_(RETRIED), sites.c.doubt != "silent"))


def requeue_silent(store: Store, run: Run) -> None:
    """Puts back in the queue the entries for which no server answered."""
    _requeue(store, run, sites.c.doubt == "silent")


def silence(store: Store, run: Run) -> Silence | None:
    """Returns a summary of the shard's "silent" entries, or None if it has none or any server answered in the run."""
    done = sites.c.run_id == run.id, sites.c.status.is_not(None)
    answered = func.coalesce(sites.c.doubt, "").not_in(["silent", "unasked"])
    if store.scalar(select(sites.c.id).where(*done, answered).limit(1)):
        return None
    silent = *done, run.shard.holds(sites.c.bucket), sites.c.doubt == "silent"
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
    """Counts the shard's sites that the earlier run `last` could read, and those of them that this run could not.

    The second count is by their status in this run.
    """
    then = sites.alias()
    query = (
        select(sites.c.status, func.count())
        .join(then, and_(then.c.run_id == last, then.c.id == sites.c.id))
        .where(sites.c.run_id == run.id, run.shard.holds(sites.c.bucket), then.c.status.in_(ANSWERED))
        # The user chose not to have these, with a pipeline or with find=no.
        .where(sites.c.status != DROPPED, func.coalesce(sites.c.doubt, "") != "unasked")
        .group_by(sites.c.status)
    )
    counts = store.rows(query)
    lost = Counter({status: count for status, count in counts if status not in ANSWERED})
    return Loss(last, sum(count for _, count in counts), lost)


def tally(store: Store, run: Run, working_since: datetime | None) -> Tally:
    """Counts the shard's entries by status. With `working_since`, it also measures the recent speed."""
    mine = sites.c.run_id == run.id, run.shard.holds(sites.c.bucket)
    per_minute = 0.0
    with store.reading() as connection:
        counts = connection.execute(select(sites.c.status, func.count()).where(*mine).group_by(sites.c.status))
        statuses = Counter(dict(counts.all()))
        waiting = statuses.pop(None, 0)
        searching = connection.scalar(select(func.count()).where(*mine, IS_SEARCH, sites.c.status.is_(None)))
        if working_since and waiting:
            since = max(working_since, run.discovered_at or working_since, now() - PACE_WINDOW)
            recent = connection.scalar(select(func.count()).where(*mine, sites.c.finished_at >= since)) or 0
            per_minute = 60 * recent / max((now() - since).total_seconds(), 1)
    return Tally(statuses, waiting, searching or 0, per_minute)


def _waiting(run_id: int, shard: Shard) -> ColumnElement[bool]:
    """Returns the SQL condition for the shard's entries that have no status yet."""
    return and_(sites.c.run_id == run_id, sites.c.status.is_(None), shard.holds(sites.c.bucket))


def _add_attempts(store: Store, run_id: int, entries: Iterable[QueuedSite], change: int) -> None:
    """Adds `change` to each entry's count of attempts."""
    if ids := [entry.id for entry in entries]:
        chosen = update(sites).where(sites.c.run_id == run_id, sites.c.id.in_(ids))
        store.execute(chosen.values(attempts=sites.c.attempts + change))


def _requeue(store: Store, run: Run, which: ColumnElement[bool]) -> None:
    """Resets the chosen entries and reopens the run. A partial record stays until a better one takes its place."""
    chosen = and_(sites.c.run_id == run.id, which, run.shard.holds(sites.c.bucket))
    is_partial = sites.c.status == "partial"
    stale = records.c.run_id == run.id, records.c.site_id.in_(select(sites.c.id).where(chosen, ~is_partial))
    reset = {"status": None, "finished_at": None, "attempts": 0, "problem": None, "doubt": None}
    with store.transaction() as connection:
        connection.execute(delete(records).where(*stale))
        connection.execute(
            update(shards)
            .where(shards.c.run_id == run.id, run.shard.holds(shards.c.number - 1))
            .values(finished_at=None)
        )
        connection.execute(update(runs).where(runs.c.id == run.id).values(finished_at=None))
        connection.execute(update(sites).where(chosen).values(record_id=case((is_partial, sites.c.record_id)), **reset))
