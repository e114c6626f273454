"""How far a run has got, over all the processes that work on it."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import func, select

from ..database import Store
from ..runs import Run
from ..schema import IS_SEARCH, now, sites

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
