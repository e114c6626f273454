"""Starts, continues and deletes runs, and tracks the processes that work on them.

A shard is one process's share of a run's sites. A site's bucket is the hash of its id that decides its shard.
"""

import os
import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from hashlib import sha256
from math import gcd
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, and_, bindparam, func, select, true

from ..errors import FirmyError
from ..messages import Message, restored
from .database import Store, lock_folder
from .forms import with_reasons
from .schema import now, runs, shards, sites

MAX_SHARDS = 1000
# A run idle for longer is not continued, so that a weekly crawl never mixes in last week's records.
MAX_IDLE_TIME = timedelta(days=3)
LOCK_PROBE_SECONDS = 0.05  # long enough to outwait another process that is only probing the same lock
_UPDATE_RUN = runs.update().where(runs.c.id == bindparam("run"))  # built once, since a crawl runs it for every site


@dataclass(frozen=True, slots=True)
class Shard:
    """Share `number` of a run that is split into `count` shares, written as `2/8`."""

    number: int = 1  # from 1; 0 is the process that hands the shards to scrapyd
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        """Returns the shard that a text such as `2/8` names, and raises FirmyError for any other text."""
        match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text.strip())
        if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
            raise FirmyError(f"shard={text} is not like 2/8: a number from 1, of at most {MAX_SHARDS} shards")
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"

    def holds(self, bucket: ColumnElement[int] = sites.c.bucket) -> ColumnElement[bool]:
        """Returns the SQL condition that a site's bucket belongs to this shard."""
        return true() if self.count == 1 else bucket % self.count == self.number - 1

    def overlaps(self, other: "Shard") -> bool:
        """Returns whether some site belongs to both shards, as with 1/2 and 3/4."""
        return 0 not in (self.number, other.number) and (self.number - other.number) % gcd(self.count, other.count) == 0

    def split(self, parts: int) -> list["Shard"]:
        """Returns the smaller shards that together hold exactly this shard's sites."""
        return [Shard(self.number + self.count * part, self.count * parts) for part in range(parts)]


WHOLE = Shard()


class ShardState(NamedTuple):
    """The process that took a shard of a run, and whether it is still alive."""

    shard: Shard
    host: str
    started_at: datetime
    finished: bool
    pid: int | None
    alive: bool


@dataclass(frozen=True, slots=True)
class Run:
    """One execution of a spider on one input, as the table `runs` stores it."""

    id: int
    key: str  # equal for runs of the same command on the same input
    spider: str
    arguments: dict[str, str]
    keeps_pages: bool
    started_at: datetime
    active_at: datetime
    discovered_at: datetime | None
    finished_at: datetime | None
    error: str | None
    incomplete: str | None = None  # why discovery may have missed some sites
    reopened_at: datetime | None = None
    questions: dict[str, dict[str, Any]] = field(default_factory=dict)  # the user's own, by name
    reread_of: int | None = None  # the crawl whose kept pages this run read again
    notice: str | None = None  # what the crawl is waiting for; it means something only while the run is running
    name: str | None = None  # if the user has renamed the run
    shard: Shard = WHOLE  # the part of the run that this process works on

    @property
    def crawl(self) -> int:
        """Returns the id of the run that fetched this run's pages: its own, unless it re-extracted another's."""
        return self.reread_of or self.id

    @property
    def list_name(self) -> str | None:
        """Returns the name that `-a list=` gave to the run's list."""
        return self.arguments.get("list", "").strip() or None


def list_runs(store: Store, *conditions: ColumnElement[bool]) -> list[Run]:
    """Returns the runs that meet the SQL conditions, oldest first.

    A run that only re-extracted the saved pages of an earlier crawl is sorted right after that crawl.
    """
    found = []
    for row in store.rows(
        select(runs).where(*conditions).order_by(func.coalesce(runs.c.reread_of, runs.c.id), runs.c.id)
    ):
        values = row._asdict()
        for name in ("error", "incomplete", "notice"):
            values[name] = restored(values[name], values[f"{name}_reason"])
        found.append(Run(**{each.name: values[each.name] for each in fields(Run) if each.name in values}))
    return found


def get_run(store: Store, run_id: int | None = None) -> Run:
    """Returns the run of that number, or by default the run with the newest pages. Raises if there is none.

    The default is never an unfinished run that extracts another run's kept pages again.
    """
    is_usable = runs.c.reread_of.is_(None) | runs.c.finished_at.is_not(None)
    if found := list_runs(store, is_usable if run_id is None else runs.c.id == run_id):
        return found[-1]
    raise FirmyError(Message("store.no_runs" if run_id is None else "store.no_such_run", store=store.name, run=run_id))


def run_key(spider: str, arguments: dict[str, str], input_digest: str) -> str:
    """Returns a hash that is equal for runs of the same command on the same input."""
    return sha256(orjson.dumps([spider, arguments, input_digest], option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]


def latest_run(store: Store, key: str) -> Run | None:
    """Returns the newest run with this `run_key`, or None."""
    return next(reversed(list_runs(store, runs.c.key == key)), None)


def can_continue(run: Run) -> bool:
    """Returns whether running the same command again should resume this run, and not start a new one."""
    return run.finished_at is None and run.reopened_at is None and now() - run.active_at < MAX_IDLE_TIME


def start_run(
    store: Store,
    key: str,
    spider: str,
    arguments: dict[str, str],
    keeps_pages: bool,
    questions: dict[str, dict[str, Any]] | None = None,
    reread_of: int | None = None,
) -> Run:
    """Stores and returns a new run. `key` is from `run_key`, and `questions` are the user's own, by name.

    `reread_of` is set for a run that crawls nothing, and is the id of the run whose saved pages it extracts again.
    """
    row = runs.insert().values(key=key, spider=spider, arguments=arguments, keeps_pages=keeps_pages)
    row = row.values(questions=questions or {}, reread_of=reread_of, started_at=now(), active_at=now())
    with store.transaction() as transaction:
        return get_run(transaction, transaction.scalar(row.returning(runs.c.id)))


def update_run(store: Store, run_id: int, **values: Any) -> None:
    """Sets the run's columns to `values`. A message such as `error` is also stored in a translatable form."""
    store.execute(_UPDATE_RUN, with_reasons(values) | {"run": run_id})


def delete_runs(store: Store, run_ids: Iterable[int]) -> None:
    """Deletes the runs with all their rows and lock files, and shrinks a SQLite file."""
    for run_id in run_ids:
        store.execute(runs.delete().where(runs.c.id == run_id))
        for file in lock_folder(store.path).glob(f"run-{run_id}-*") if store.path else ():
            file.unlink(missing_ok=True)
    if store.path:
        # VACUUM needs room for a copy. Without it the file keeps its size, and later runs use the freed space.
        with suppress(FirmyError):
            store.execute_sql("VACUUM")


@contextmanager
def working_on(store: Store, run_id: int, shard: Shard) -> Iterator[None]:
    """Locks the shard for this process, and records its host and pid. Raises if another process has the shard."""
    with store.lock(_lock_name(run_id, shard), wait=2) as is_acquired:
        if not is_acquired:
            raise FirmyError(Message("store.run_is_busy", run=run_id, shard=shard))
        start = {"host": socket.gethostname(), "pid": os.getpid(), "started_at": now()}
        with store.transaction() as transaction:
            # Overwriting the row also clears `finished_at` and `stop_asked_at` of an earlier process.
            transaction.execute(
                store.upsert(shards), {"run_id": run_id, "number": shard.number, "count": shard.count, **start}
            )
            update_run(transaction, run_id, active_at=now(), error=None, notice=None)
        yield


def shard_states(store: Store, run_id: int) -> list[ShardState]:
    """Returns each shard of the run that a process has taken, and whether that process still holds its lock."""
    dead = finished_shards(store, run_id)
    for shard in _shard_rows(store, run_id).keys() - dead:
        with store.lock(_lock_name(run_id, shard), wait=LOCK_PROBE_SECONDS) as is_free:
            if is_free:
                dead.add(shard)
    # The rows are read again after the locks, or a shard that finishes in between would look as if it had crashed.
    return [
        ShardState(shard, row.host, row.started_at, bool(row.finished_at), row.pid, alive=shard not in dead)
        for shard, row in _shard_rows(store, run_id).items()
    ]


def finish_shard(store: Store, run_id: int, shard: Shard) -> None:
    """Records that the shard's process has done all its work."""
    is_shard = and_(shards.c.run_id == run_id, shards.c.number == shard.number, shards.c["count"] == shard.count)
    store.execute(shards.update().where(is_shard).values(finished_at=now()))


def finished_shards(store: Store, run_id: int) -> set[Shard]:
    """Returns the shards of the run whose processes have done all their work."""
    return {shard for shard, row in _shard_rows(store, run_id).items() if row.finished_at}


def ask_to_stop(store: Store, run_id: int) -> None:
    """Asks the run's processes to stop. This goes through the store because on Windows a signal would kill them."""
    store.execute(shards.update().where(shards.c.run_id == run_id).values(stop_asked_at=now()))


def is_asked_to_stop(store: Store, run_id: int, shard: Shard) -> bool:
    """Returns whether `ask_to_stop` has been called for the run since this shard's process started."""
    row = _shard_rows(store, run_id).get(shard)
    return bool(row and row.stop_asked_at)


def _shard_rows(store: Store, run_id: int) -> dict[Shard, Any]:
    """Returns the run's rows of the table `shards`, in order and keyed by shard."""
    query = select(shards).where(shards.c.run_id == run_id).order_by(shards.c["count"], shards.c.number)
    return {Shard(row.number, row._mapping["count"]): row for row in store.rows(query)}


def _lock_name(run_id: int, shard: Shard) -> str:
    """Returns the name of the lock that a process holds while it works on this shard of the run."""
    return f"run-{run_id}-shard-{shard.number}-of-{shard.count}"
