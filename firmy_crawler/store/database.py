"""Opens a store, on SQLite or PostgreSQL, keeps its schema current, and gives locks that end with their process."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import orjson
from filelock import FileLock, Timeout
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Executable,
    Table,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from ..errors import FirmyError
from ..messages import Message
from . import migrations

# With these settings, PostgreSQL frees the locks of a machine within a minute of its going offline.
KEEPALIVE = {"tcp_keepalives_idle": "30", "tcp_keepalives_interval": "10", "tcp_keepalives_count": "3"}

DEFAULT_LOCATION = "firmy.sqlite"
BUSY_SECONDS = 600  # how long to wait for another process's write to SQLite
_TABLES_OF_EVERY_REVISION = {"runs", "leads", "records"}

LOCK_POLL_SECONDS = 0.02

LOCK_PROBE_SECONDS = 0.05  # long enough to outwait another process that is only probing the same lock

T = TypeVar("T")


class Store:
    """An open store. `location` is a file's path or a PostgreSQL URL, and by default $FIRMY_STORE or firmy.sqlite."""

    def __init__(self, location: str | None = None, create: bool = False) -> None:
        self.url = _database_url(location or os.environ.get("FIRMY_STORE") or DEFAULT_LOCATION)
        self.path = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        # The name appears in messages, so it omits the password, which may also stand in the URL's query.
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
        """Yields a connection for queries. Whatever it writes is rolled back."""
        with self._errors_for_users(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Yields a connection whose writes are committed together when the block ends without an error."""
        with self._errors_for_users(), self.engine.begin() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN IMMEDIATE")  # else a write after a read would fail and not wait
            yield connection

    def rows(self, query: Executable) -> Sequence[Any]:
        with self.reading() as connection:
            return connection.execute(query).all()

    def scalar(self, query: Executable) -> Any:
        """Returns the first column of the query's first row, or None if it has no rows."""
        with self.reading() as connection:
            return connection.scalar(query)

    def stream(self, query: Executable, rows_in_memory: int = 1000) -> Iterator[Any]:
        """Yields the rows of a query whose result may be too large to hold in memory."""
        with self.reading() as connection:
            yield from connection.execute(query.execution_options(yield_per=rows_in_memory))

    def execute(self, statement: Executable, rows: Sequence[dict[str, Any]] | None = None) -> int:
        """Runs one statement in a transaction of its own, and returns the number of rows that it changed."""
        with self.transaction() as connection:
            return connection.execute(statement, rows).rowcount

    @contextmanager
    def lock(self, name: str, wait: float = BUSY_SECONDS) -> Iterator[bool]:
        """Yields whether the lock was acquired in time. It is held to the end of the block, or until the process dies.

        So a held lock tells a running crawl from one that was killed.
        """
        path = self.path and lock_folder(self.path) / name
        lock = _file_lock(path, wait) if path else _advisory_lock(self.engine, name, wait)
        with self._errors_for_users(), lock as is_acquired:
            yield is_acquired

    def is_locked(self, name: str) -> bool:
        with self.lock(name, wait=LOCK_PROBE_SECONDS) as is_acquired:
            return not is_acquired

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """Returns an INSERT in the store's dialect, which has the `on_conflict_*` methods."""
        return sqlite.insert(table) if self.path else postgresql.insert(table)

    def upsert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """Returns an INSERT that overwrites any row with the same primary key."""
        insert = self.insert(table)
        new_values = {column.name: insert.excluded[column.name] for column in table.c if not column.primary_key}
        return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=new_values)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _errors_for_users(self) -> Iterator[None]:
        """Turns an error of the database into a one-line FirmyError that names the store."""
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise FirmyError(Message("store.unusable", store=self.name, error=cause)) from None

    def _migrate(self, create: bool) -> None:
        """Creates or upgrades the tables. Refuses another program's database, and a store of a newer release."""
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


def lock_folder(store: Path) -> Path:
    """Returns the folder beside a SQLite store that holds its lock files."""
    return store.with_name(f"{store.name}-locks")


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Yields the items in lists of at most `size`, for example to keep a statement's parameters within limits."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def _database_url(location: str) -> URL:
    """Returns SQLAlchemy's URL for a file's path or a PostgreSQL URL, and raises for anything else."""
    if "://" not in location:
        return URL.create("sqlite", database=str(Path(location).expanduser().absolute()))
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgresql", "postgres") and "@" not in (url.host or ""):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database:
        return _database_url(url.database)
    # The location is not repeated, because it may hold a password.
    raise FirmyError("the store must be a file's path or postgresql://USER@HOST/DATABASE, with %40 for @ in a password")


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    """Turns on foreign keys and faster, less durable commits for a new SQLite connection."""
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = NORMAL")  # with WAL, a power cut loses the last sites and harms nothing


@contextmanager
def _file_lock(path: Path, wait: float) -> Iterator[bool]:
    """Holds a lock on a file, and yields whether it was acquired within `wait` seconds."""
    lock = FileLock(path)
    with suppress(Timeout):
        lock.acquire(wait, LOCK_POLL_SECONDS)
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def _advisory_lock(engine: Engine, name: str, wait: float) -> Iterator[bool]:
    """Holds a PostgreSQL advisory lock on a connection of its own, and yields whether it was acquired in time."""
    key = int.from_bytes(blake2b(f"firmy {name}".encode(), digest_size=8).digest(), signed=True)
    try_lock, deadline = select(func.pg_try_advisory_lock(key)), time.monotonic() + wait
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.execute(select(*(func.set_config(option, value, False) for option, value in KEEPALIVE.items())))
        try:
            while not (is_acquired := connection.scalar(try_lock)) and time.monotonic() < deadline:
                time.sleep(LOCK_POLL_SECONDS)
            yield bool(is_acquired)
        finally:
            with suppress(DBAPIError):  # a broken connection has lost its lock already
                connection.execute(select(func.pg_advisory_unlock_all()))
