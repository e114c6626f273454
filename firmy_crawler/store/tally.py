"""How far a run has got, over all the processes that work on it."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import case, func, select

from .database import Store
from .runs import Run
from .schema import now, sites

PACE_WINDOW = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class Tally:
    statuses: Counter[str]
    waiting: int
    per_minute: float

    @property
    def done(self) -> int:
        return self.statuses.total()

    @property
    def total(self) -> int:
        return self.done + self.waiting

    def pace(self) -> str:
        if not self.per_minute:
            return "time left unknown"
        return f"{self.per_minute:,.0f} a minute, {timedelta(seconds=round(60 * self.waiting / self.per_minute))} left"

    def by_status(self) -> str:
        return by_status(self.statuses)


def by_status(statuses: Counter[str]) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())


def tally(store: Store, run: Run, working_since: datetime) -> Tally:
    since = max(working_since, run.discovered_at or working_since, now() - PACE_WINDOW)
    query = select(sites.c.status, func.count(), func.count(case((sites.c.finished_at >= since, 1))))
    query = query.where(sites.c.run_id == run.id, run.shard.holds(sites.c.bucket)).group_by(sites.c.status)
    with store.reading() as connection:
        rows = connection.execute(query).all()
    statuses = Counter({status: count for status, count, _ in rows})
    waiting = statuses.pop(None, 0)
    return Tally(statuses, waiting, 60 * sum(row[2] for row in rows) / max((now() - since).total_seconds(), 1))
