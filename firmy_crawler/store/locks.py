"""Locks that end with their process, however it dies. They tell a running crawl from a killed one."""

import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import DBAPIError

POLL_SECONDS = 0.02
# With these, PostgreSQL notices within a minute that a machine has vanished.
KEEPALIVE = {"tcp_keepalives_idle": "30", "tcp_keepalives_interval": "10", "tcp_keepalives_count": "3"}


def lock_folder(store: Path) -> Path:
    return store.with_name(f"{store.name}-locks")


class Lock:
    """A locked file beside a SQLite store, or an advisory lock on a PostgreSQL connection of its own."""

    def __init__(self, engine: Engine, path: Path | None, name: str) -> None:
        self._engine = engine
        self._file = path and FileLock(lock_folder(path) / name)
        self._key = int.from_bytes(blake2b(f"firmy {name}".encode(), digest_size=8).digest(), signed=True)
        self._connection: Connection | None = None

    def acquire(self, wait: float) -> bool:
        if self._file:
            with suppress(Timeout):
                self._file.acquire(wait, POLL_SECONDS)
            return self._file.is_locked
        self._connection = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        self._connection.execute(select(*(func.set_config(name, value, False) for name, value in KEEPALIVE.items())))
        deadline = time.monotonic() + wait
        while not self._connection.scalar(select(func.pg_try_advisory_lock(self._key))):
            if time.monotonic() > deadline:
                return False
            time.sleep(POLL_SECONDS)
        return True

    def release(self) -> None:
        if self._file:
            self._file.release()
        elif self._connection:
            with self._connection, suppress(DBAPIError):  # a broken connection has lost its lock already
                self._connection.execute(select(func.pg_advisory_unlock_all()))
