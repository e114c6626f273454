"""A shard's sites as a durable queue. A site is waiting until its record is stored."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, case, delete, func, or_, select, update

from ..items import Wanted
from ..messages import Message
from .database import Store
from .forms import company_from
from .runs import Run
from .schema import DROPPED, IS_SEARCH, now, records, runs, shards, sites
from .searches import wanted_from
from .shards import Shard


class QueuedSite(NamedTuple):
    id: str
    url: str
    is_local: bool  # the user named this private address on purpose
    position: int = 0
    attempts: int = 0  # how many processes died with this site in progress
    wanted: Wanted | None = None  # for a search, whose url is empty


_TARGETS = select(*(sites.c[name] for name in QueuedSite._fields))


def claim(store: Store, run: Run, after: int, limit: int, min_attempts: int, searches: bool) -> list[QueuedSite]:
    """The next waiting sites. Each counts as an attempt at once, so that a crash leaves a trace."""
    query = _TARGETS.where(_waiting(run.id, run.shard), sites.c.position > after, sites.c.attempts >= min_attempts)
    query = query.where(IS_SEARCH if searches else ~IS_SEARCH).order_by(sites.c.position).limit(limit)
    with store.reading() as connection:
        rows = connection.execute(query).all()
    targets = [QueuedSite(*row)._replace(wanted=row.wanted and wanted_from(row.wanted)) for row in rows]
    _add_attempts(store, run.id, targets, 1)
    return targets


def release(store: Store, run_id: int, targets: Iterable[QueuedSite]) -> None:
    """Takes back the attempts of sites that were stopped in good order."""
    _add_attempts(store, run_id, targets, -1)


def count_waiting(store: Store, run_id: int, shard: Shard) -> int:
    with store.reading() as connection:
        return connection.scalar(select(func.count()).where(_waiting(run_id, shard))) or 0


def has_waiting(store: Store, run_id: int, shard: Shard, *, searches: bool, min_attempts: int = 0) -> bool:
    kind = IS_SEARCH if searches else ~IS_SEARCH
    query = select(sites.c.id).where(_waiting(run_id, shard), kind, sites.c.attempts >= min_attempts)
    with store.reading() as connection:
        return connection.scalar(query.limit(1)) is not None


def answering_sites(store: Store, run_id: int, limit: int) -> list[QueuedSite]:
    query = _TARGETS.where(sites.c.run_id == run_id, sites.c.status == "ok", ~IS_SEARCH).order_by(
        sites.c.position.desc()
    )
    with store.reading() as connection:
        return [QueuedSite(*row) for row in connection.execute(query.limit(limit))]


def limit_attempts(store: Store, run: Run, most: int) -> int:
    """Takes back the attempts above `most`, and says how many waiting sites had some."""
    many = update(sites).where(_waiting(run.id, run.shard), sites.c.attempts > most)
    with store.transaction() as connection:
        return connection.execute(many.values(attempts=most)).rowcount


def _waiting(run_id: int, shard: Shard) -> ColumnElement[bool]:
    return and_(sites.c.run_id == run_id, sites.c.status.is_(None), shard.holds(sites.c.bucket))


def _add_attempts(store: Store, run_id: int, targets: Iterable[QueuedSite], change: int) -> None:
    if ids := [target.id for target in targets]:
        chosen = update(sites).where(sites.c.run_id == run_id, sites.c.id.in_(ids))
        with store.transaction() as connection:
            connection.execute(chosen.values(attempts=sites.c.attempts + change))


# Puts sites whose outcome may not be the last word back in the queue.


RETRIED = ("partial", "unreachable", "blocked")
READ = ("ok", "partial", "no_data")


class Silence(NamedTuple):
    entries: int
    has_sites: bool  # and not only searches, most of whose guesses never answer
    detail: str
    tried_before: bool  # in an earlier run
    answered_before: bool  # in the latest run that tried them


class Loss(NamedTuple):
    """What became of the sites that an earlier run had read."""

    earlier_run: int
    read_then: int
    statuses: Counter[str]  # of those that this run could not read


def requeue_failed(store: Store, run: Run) -> None:
    _requeue(store, run, or_(sites.c.status.in_(RETRIED), sites.c.doubt != "silent"))


def requeue_silent(store: Store, run: Run) -> None:
    _requeue(store, run, sites.c.doubt == "silent")


def silence(store: Store, run: Run) -> Silence | None:
    """None unless the shard has finished sites, and nothing in the whole run has answered."""
    done = sites.c.run_id == run.id, sites.c.status.is_not(None)
    mine = *done, run.shard.holds(sites.c.bucket)
    is_silent = sites.c.doubt == "silent"
    answered = func.coalesce(sites.c.doubt, "").not_in(["silent", "unasked"])
    with store.reading() as connection:
        if connection.scalar(select(sites.c.id).where(*done, answered).limit(1)):
            return None
        count, searches = connection.execute(
            select(func.count(), func.count(sites.c.wanted)).where(*mine, is_silent)
        ).one()
        if not count:
            return None
        record = select(records.c.data).where(records.c.run_id == run.id).limit(1)
        same = sites.c.id.in_(select(sites.c.id).where(*mine, is_silent).correlate(None)), sites.c.status.is_not(None)
        last = connection.scalar(select(func.max(sites.c.run_id)).where(sites.c.run_id < run.id, *same))
        reached = select(sites.c.id).where(sites.c.run_id == last, *same, sites.c.status.in_(READ))
        data = connection.scalar(record)
        cause = (data and company_from(data).status_detail) or Message("run.no_guess_answers")
        return Silence(count, count > searches, cause, bool(last), bool(connection.scalar(reached.limit(1))))


def loss_since(store: Store, run: Run, last: int) -> Loss:
    """Compares the shard with an earlier run."""
    with store.reading() as connection:
        then = sites.alias()
        query = (
            select(sites.c.status, func.count())
            .join(then, and_(then.c.run_id == last, then.c.id == sites.c.id))
            .where(sites.c.run_id == run.id, run.shard.holds(sites.c.bucket), then.c.status.in_(READ))
            # The user chose not to have these, with a pipeline or with find=no.
            .where(sites.c.status != DROPPED, func.coalesce(sites.c.doubt, "") != "unasked")
            .group_by(sites.c.status)
        )
        now = dict(connection.execute(query).all())
    return Loss(last, sum(now.values()), Counter({status: now[status] for status in now if status not in READ}))


def _requeue(store: Store, run: Run, which: ColumnElement[bool]) -> None:
    """Reopens the run. A partial record stays until a better one takes its place."""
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


# How far a run has got, over all the processes that work on it.


PACE_WINDOW = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class Tally:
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
        if self.seconds_left is None:
            return "time left unknown"
        return f"{self.per_minute:,.0f} a minute, {timedelta(seconds=self.seconds_left)} left"

    def by_status(self) -> str:
        return ", ".join(f"{status} {count:,}" for status, count in self.statuses.most_common())


def tally(store: Store, run: Run, working_since: datetime | None) -> Tally:
    """Without `working_since` there is no pace, and an index alone gives the counts."""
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
