"""Splits a run's sites among processes by a stable hash, and knows which of those processes are alive."""

import os
import re
import socket
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from math import gcd
from typing import Any

from sqlalchemy import ColumnElement, and_, select, true, update

from ..errors import FirmyError
from ..messages import Message
from .database import Store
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
