"""Starts, continues and deletes runs, and splits a run's sites among processes."""

import os
import re
import socket
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from hashlib import sha256
from math import gcd
from typing import Any

import orjson
from sqlalchemy import ColumnElement, and_, delete, func, insert, select, true, update

from ..domains import site_id
from ..errors import FirmyError
from ..messages import Message, restored
from .database import Store, lock_folder
from .forgetting import page_id
from .forms import with_reasons
from .schema import now, runs, shards

MAX_SHARDS = 1000


def bucket_of(site_id: str) -> int:
    """Returns the stable hash of a site's id that decides which shard it belongs to."""
    return zlib.crc32(site_id.encode()) >> 1  # fits a signed 32-bit column


@dataclass(frozen=True, slots=True)
class Shard:
    """Share `number` of a run that is split into `count` shares, written as `2/8`."""

    number: int = 1  # from 1; 0 is the process that hands the shards to scrapyd
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text.strip())
        if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
            raise FirmyError(f"shard={text} is not like 2/8: a number from 1, of at most {MAX_SHARDS} shards")
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"

    def holds(self, bucket: ColumnElement[int]) -> ColumnElement[bool]:
        """Returns the SQL condition that a bucket belongs to this shard."""
        return true() if self.count == 1 else bucket % self.count == self.number - 1

    def overlaps(self, other: "Shard") -> bool:
        """Returns whether some bucket belongs to both shards, as with 1/2 and 3/4."""
        return 0 not in (self.number, other.number) and (self.number - other.number) % gcd(self.count, other.count) == 0

    def split(self, parts: int) -> list["Shard"]:
        """Returns the smaller shards that together hold exactly this one's sites."""
        return [Shard(self.number + self.count * part, self.count * parts) for part in range(parts)]


WHOLE = Shard()


@dataclass(frozen=True, slots=True)
class ShardState:
    shard: Shard
    host: str
    started_at: datetime
    finished: bool
    pid: int | None
    alive: bool


def shard_states(store: Store, run_id: int) -> list[ShardState]:
    """Returns each shard that a process has taken, and whether that process still holds its lock."""
    query = select(shards).where(shards.c.run_id == run_id).order_by(shards.c["count"], shards.c.number)

    def read() -> dict[Shard, Any]:
        return {Shard(row.number, row._mapping["count"]): row for row in store.rows(query)}

    dead = {shard for shard, row in read().items() if row.finished_at or not store.is_locked(_lock_name(run_id, shard))}
    # The rows are read again after the locks, or a shard that finishes in between would look as if it had crashed.
    return [
        ShardState(shard, row.host, row.started_at, bool(row.finished_at), row.pid, alive=shard not in dead)
        for shard, row in read().items()
    ]


@contextmanager
def working_on(store: Store, run_id: int, shard: Shard) -> Iterator[None]:
    """Locks the shard for this process, and records its host and pid. Raises if another process has the shard."""
    with store.lock(_lock_name(run_id, shard), wait=2) as is_acquired:
        if not is_acquired:
            raise FirmyError(Message("store.run_is_busy", run=run_id, shard=shard))
        start = {"host": socket.gethostname(), "pid": os.getpid(), "started_at": now()}
        row = {"run_id": run_id, "number": shard.number, "count": shard.count, **start}
        with store.transaction() as connection:
            connection.execute(store.upsert(shards), row)  # this clears an earlier process's finish and stop
            connection.execute(update(runs).where(runs.c.id == run_id).values(active_at=now(), error=None, notice=None))
        yield


def finish_shard(store: Store, run_id: int, shard: Shard) -> None:
    store.execute(update(shards).where(_is_shard(run_id, shard)).values(finished_at=now()))


def ask_to_stop(store: Store, run_id: int) -> None:
    """Asks the run's processes to stop. This goes through the store because on Windows a signal would kill them."""
    store.execute(update(shards).where(shards.c.run_id == run_id).values(stop_asked_at=now()))


def is_asked_to_stop(store: Store, run_id: int, shard: Shard) -> bool:
    return store.scalar(select(shards.c.stop_asked_at).where(_is_shard(run_id, shard))) is not None


def finished_shards(store: Store, run_id: int) -> set[Shard]:
    query = select(*shards.c["number", "count"]).where(shards.c.run_id == run_id, shards.c.finished_at.is_not(None))
    return {Shard(*row) for row in store.rows(query)}


def _is_shard(run_id: int, shard: Shard) -> ColumnElement[bool]:
    """Returns the SQL condition for this shard's row of the table `shards`."""
    return and_(shards.c.run_id == run_id, shards.c.number == shard.number, shards.c["count"] == shard.count)


def _lock_name(run_id: int, shard: Shard) -> str:
    return f"run-{run_id}-shard-{shard.number}-of-{shard.count}"


# A run idle for longer is not continued, so that a weekly crawl never mixes in last week's records.
MAX_IDLE_TIME = timedelta(days=3)
_MESSAGE_COLUMNS = ("error", "incomplete", "notice")
_CRAWL = func.coalesce(runs.c.reread_of, runs.c.id)


@dataclass(frozen=True, slots=True)
class Run:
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
        """Returns the id of the run that fetched this run's pages. It orders runs by the age of their data."""
        return self.reread_of or self.id

    @property
    def list_name(self) -> str | None:
        """Returns the name that `-a list=` gave to the run's list."""
        return self.arguments.get("list", "").strip() or None


_FIELDS = [each.name for each in fields(Run) if each.name in runs.c]
_COLUMNS = select(*(runs.c[name] for name in [*_FIELDS, *(f"{name}_reason" for name in _MESSAGE_COLUMNS)]))


def list_runs(store: Store) -> list[Run]:
    """Returns the runs by the age of their pages, oldest first. A run that reread a crawl's pages follows it."""
    return [_run_from(row._asdict()) for row in store.rows(_COLUMNS.order_by(_CRAWL, runs.c.id))]


def get_run(store: Store, run_id: int | None = None) -> Run:
    """Returns the run of that number, or by default the one with the newest pages.

    The default is never an unfinished run that extracts another run's kept pages again.
    """
    is_usable = runs.c.reread_of.is_(None) | runs.c.finished_at.is_not(None)
    latest = _COLUMNS.where(is_usable).order_by(_CRAWL.desc(), runs.c.id.desc()).limit(1)
    if rows := store.rows(latest if run_id is None else _COLUMNS.where(runs.c.id == run_id)):
        return _run_from(rows[0]._asdict())
    code = "store.no_runs" if run_id is None else "store.no_such_run"
    raise FirmyError(Message(code, store=store.name, run=run_id))


def run_key(spider: str, arguments: dict[str, str], input_digest: str) -> str:
    """Returns a hash that is equal for runs of the same command on the same input."""
    return sha256(orjson.dumps([spider, arguments, input_digest], option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]


def without_sites(arguments: dict[str, str], site_ids: Container[str]) -> dict[str, str]:
    """Returns a spider's arguments with every web or e-mail address of these sites removed."""

    def is_named(address: str) -> bool:
        return site_id(address) in site_ids or page_id(address) in site_ids

    def cleaned(value: str) -> str:
        entries = re.split(r"[,;\s]+", value)
        kept = [entry for entry in entries if not any(map(is_named, entry.split("@")))]
        return value if kept == entries else ",".join(kept)

    return {name: cleaned(value) for name, value in arguments.items()}


def latest_run(store: Store, key: str) -> Run | None:
    """Returns the newest run with this `run_key`, if there is one."""
    return next((run for run in reversed(list_runs(store)) if run.key == key), None)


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
    """Stores and returns a new run. `reread_of` is the run that fetched its pages, if it only extracts them again."""
    row = insert(runs).values(key=key, spider=spider, arguments=arguments, keeps_pages=keeps_pages, reread_of=reread_of)
    row = row.values(questions=questions or {}, started_at=now(), active_at=now())
    with store.transaction() as connection:
        run_id = connection.scalar(row.returning(runs.c.id))
    return get_run(store, run_id)


def update_run(store: Store, run_id: int, **values: Any) -> None:
    """Sets the given columns of the run. A message is stored with its code and values."""
    store.execute(update(runs).where(runs.c.id == run_id).values(with_reasons(values)))


def delete_runs(store: Store, run_ids: Iterable[int]) -> None:
    """Deletes the runs with all their rows and lock files, and shrinks a SQLite file."""
    for run_id in run_ids:
        store.execute(delete(runs).where(runs.c.id == run_id))
        if store.path:
            for file in lock_folder(store.path).glob(f"run-{run_id}-*"):
                file.unlink(missing_ok=True)
    if store.path:
        # VACUUM needs room for a copy. Without it the file keeps its size, and later runs use the freed space.
        with suppress(FirmyError), store.reading() as connection:
            connection.exec_driver_sql("VACUUM")


def _run_from(row: dict[str, Any]) -> Run:
    """Builds a Run from its row, restoring each message from its text and its `_reason` column."""
    for name in _MESSAGE_COLUMNS:
        row[name] = restored(row[name], row.pop(f"{name}_reason"))
    return Run(**row)
