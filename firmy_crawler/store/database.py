"""Opens a store, on SQLite or PostgreSQL, and keeps its schema current."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

import orjson
from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, inspect, make_url, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from ..errors import FirmyError
from ..messages import Message
from . import migrations

# Locks that end with their process, however it dies. They tell a running crawl from a killed one.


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


DEFAULT_LOCATION = "firmy.sqlite"
BUSY_SECONDS = 600  # how long to wait for another process's write to SQLite
_TABLES_OF_EVERY_REVISION = {"runs", "leads", "records"}


class Store:
    def __init__(self, location: str | None = None, create: bool = False) -> None:
        self.url = _url(location or os.environ.get("FIRMY_STORE") or DEFAULT_LOCATION)
        self.path = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        # Without the password, which may also stand in the query.
        public = self.url._replace(drivername="postgresql", password=None).difference_update_query(["password"])
        self.name = str(self.path or public)
        if self.path and not create and not self.path.is_file():
            raise FirmyError(Message("store.missing", store=self.name))
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self.engine = create_engine(
                self.url,
                json_serializer=lambda value: orjson.dumps(value).decode(),
                json_deserializer=orjson.loads,
                hide_parameters=True,
                pool_pre_ping=not self.path,
                max_overflow=-1,
                connect_args={"timeout": BUSY_SECONDS} if self.path else {"connect_timeout": 20},
            )
        except ImportError:
            raise FirmyError('PostgreSQL needs the postgres extra: pip install ".[postgres]"') from None
        if self.path:
            event.listen(self.engine, "connect", _prepare_sqlite)
        self._migrate(create)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._explained(), self.engine.begin() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN IMMEDIATE")  # a reader that turns writer would not wait its turn
            yield connection

    @contextmanager
    def lock(self, name: str, wait: float = BUSY_SECONDS) -> Iterator[bool]:
        """Whether the lock was had in time. It is held to the end of the block, or until the process dies."""
        with self._explained():
            lock = Lock(self.engine, self.path, name)
            try:
                yield lock.acquire(wait)
            finally:
                lock.release()

    def is_locked(self, name: str) -> bool:
        with self.lock(name, wait=0.05) as had:  # long enough for another process that is only asking
            return not had

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that can say what happens on a conflict."""
        return sqlite.insert(table) if self.path else postgresql.insert(table)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise FirmyError(Message("store.unusable", store=self.name, error=cause)) from None

    def _migrate(self, create: bool) -> None:
        known = migrations.revisions()
        with self.reading() as connection:
            tables = set(inspect(connection).get_table_names())
            versioned = "alembic_version" in tables
            revision = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
        # A PostgreSQL database may be shared with other programs' tables. A file is ours alone.
        may_become_ours = create and not revision and not (self.path and tables)
        if not may_become_ours and not (revision and tables >= _TABLES_OF_EVERY_REVISION):
            raise FirmyError(Message("store.foreign", store=self.name))
        if revision and revision not in known:
            raise FirmyError(Message("store.newer", store=self.name))
        if revision != known[-1]:
            with self.lock("schema"):
                if self.path:
                    with self.reading() as connection:
                        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                with self.transaction() as connection:
                    migrations.upgrade(connection)


def _url(location: str) -> URL:
    if "://" not in location:
        return URL.create("sqlite", database=str(Path(location).expanduser().absolute()))
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgresql", "postgres") and "@" not in (url.host or ""):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database:
        return _url(url.database)
    # The location is not repeated, because it may hold a password.
    raise FirmyError("the store must be a file's path or postgresql://USER@HOST/DATABASE, with %40 for @ in a password")


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = NORMAL")  # with WAL, a power cut loses the last sites and harms nothing
