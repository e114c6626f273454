"""Opens a store, which is a SQLite file or a PostgreSQL database, and runs queries, transactions and locks on it."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson
from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, Executable, Table, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from ..errors import FirmyError
from ..messages import Message
from .migrations import REVISIONS, create_tables, tables_and_revision, upgrade

DEFAULT_LOCATION = "firmy.sqlite"
BUSY_SECONDS = 600  # how long to wait for another process's write to SQLite
LOCK_POLL_SECONDS = 0.02
# With these settings, PostgreSQL frees the locks of a machine within a minute of its going offline.
KEEPALIVE = {"tcp_keepalives_idle": "30", "tcp_keepalives_interval": "10", "tcp_keepalives_count": "3"}

T = TypeVar("T")
Values = dict[str, Any]


class Store:
    """An open store. `location` is a file's path or a PostgreSQL URL, and by default $FIRMY_STORE or firmy.sqlite."""

    _connection: Connection | None = None  # set in the copies that `reading` and `transaction` yield

    def __init__(self, location: str | None = None, create: bool = False) -> None:
        """Opens the store and upgrades its tables if they are old. Only with `create` may it make a new store."""
        self.url = _database_url(location or os.environ.get("FIRMY_STORE") or DEFAULT_LOCATION)
        self.path = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        # The name appears in messages, so it omits the password, which may also stand in the URL's query.
        public = self.url._replace(drivername="postgresql", password=None).difference_update_query(["password"])
        self.name = str(self.path or public)
        if self.path and not create and not self.path.is_file():
            raise FirmyError(Message("store.missing", store=self.name))
        try:
            self.engine = create_engine(
                self.url,
                json_serializer=json_text,
                json_deserializer=orjson.loads,
                hide_parameters=True,
                pool_pre_ping=not self.path,
                max_overflow=-1,
                connect_args={"timeout": BUSY_SECONDS} if self.path else {"connect_timeout": 20},
            )
        except ImportError:
            raise FirmyError('PostgreSQL needs the postgres extra: pip install ".[postgres]"') from None
        if self.path:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            event.listen(self.engine, "connect", _prepare_sqlite)
        self._prepare_tables(create)

    @contextmanager
    def reading(self) -> Iterator[Self]:
        """Yields a `Store` that runs all its queries on one connection, and never commits."""
        with self._connected() as connection:
            bound = copy(self)
            bound._connection = connection
            yield bound

    @contextmanager
    def transaction(self) -> Iterator[Self]:
        """Yields a `Store` that runs in one transaction, which is committed if the block ends without an error."""
        with self.reading() as bound, bound._connected() as connection, connection.begin():
            if self.path:
                connection.exec_driver_sql("BEGIN IMMEDIATE")  # so that a later write waits for other writers
            yield bound

    def rows(self, query: Executable, values: Values | list[Values] | None = None) -> Sequence[Any]:
        """Returns all the rows of a query. `values` are its parameters."""
        with self._connected() as connection:
            return connection.execute(query, values).all()

    def scalars(self, query: Executable) -> list[Any]:
        """Returns the first column of each of the query's rows."""
        return [row[0] for row in self.rows(query)]

    def scalar(self, query: Executable, values: Values | None = None) -> Any:
        """Returns the first column of the query's first row, or None if it has no rows."""
        with self._connected() as connection:
            return connection.scalar(query, values)

    def stream(self, query: Executable, rows_in_memory: int = 1000) -> Iterator[Any]:
        """Yields the rows of a query whose result may be too large to hold in memory."""
        with self._connected() as connection:
            yield from connection.execute(query.execution_options(yield_per=rows_in_memory))

    def execute(self, statement: Executable, values: Values | list[Values] | None = None) -> int:
        """Runs a statement, once for each item if `values` is a list, and returns the number of rows that it changed.

        Outside a transaction, the change is committed at once.
        """
        if values == []:
            return 0
        if self._connection:
            return self._connection.execute(statement, values).rowcount
        with self.transaction() as transaction:
            return transaction.execute(statement, values)

    def execute_sql(self, statement: str, values: Any = None) -> None:
        """Runs a statement in plain SQL, which has a `?` for each of the `values`, and does not commit it."""
        with self._connected() as connection:
            connection.exec_driver_sql(statement if self.path else statement.replace("?", "%s"), values)

    def insert_new(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """Returns an INSERT that skips any row whose primary key is taken."""
        return (sqlite.insert(table) if self.path else postgresql.insert(table)).on_conflict_do_nothing()

    def upsert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """Returns an INSERT that overwrites any row with the same primary key."""
        insert = sqlite.insert(table) if self.path else postgresql.insert(table)
        new_values = {column.name: insert.excluded[column.name] for column in table.c if not column.primary_key}
        return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=new_values)

    @contextmanager
    def lock(self, name: str, wait: float = BUSY_SECONDS) -> Iterator[bool]:
        """Yields whether the named lock was acquired within `wait` seconds.

        The lock is held to the end of the block or until the process dies, so it tells a live crawl from a killed one.
        """
        lock = _file_lock(lock_folder(self.path) / name, wait) if self.path else _advisory_lock(self.engine, name, wait)
        with self._errors_for_users(), lock as is_acquired:
            yield is_acquired

    def close(self) -> None:
        """Closes the store's connections to its database."""
        self.engine.dispose()

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        """Yields the connection that `reading` or `transaction` has opened for this object, or else a new one."""
        if self._connection:
            yield self._connection
        else:
            with self._errors_for_users(), self.engine.connect() as connection:
                yield connection

    @contextmanager
    def _errors_for_users(self) -> Iterator[None]:
        """Turns an error of the database into a one-line FirmyError that names the store."""
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise FirmyError(Message("store.unusable", store=self.name, error=cause)) from None

    def _prepare_tables(self, create: bool) -> None:
        """Creates or upgrades the tables. Refuses another program's database, and a store of a newer release."""
        with self._connected() as connection:
            tables, revision = tables_and_revision(connection)
        # A new store may share a PostgreSQL database with other programs' tables, but not a SQLite file.
        may_become_ours = create and not revision and not (self.path and tables)
        is_ours = revision and revision >= REVISIONS[0] and tables >= {"runs", "leads", "records"}
        if not (is_ours or may_become_ours):
            raise FirmyError(Message("store.foreign", store=self.name))
        if revision and revision not in REVISIONS:
            raise FirmyError(Message("store.newer", store=self.name))
        if revision != REVISIONS[-1]:
            with self.lock("schema"):
                if self.path:
                    self.execute_sql("PRAGMA journal_mode = WAL")
                with self.transaction() as transaction, transaction._connected() as connection:
                    # Another process may have created the tables while this one waited for the lock.
                    _, revision = tables_and_revision(connection)
                    if not revision:
                        create_tables(connection)
                    elif revision != REVISIONS[-1]:
                        upgrade(connection)


def lock_folder(store: Path) -> Path:
    """Returns the folder beside a SQLite store that holds its lock files."""
    return store.with_name(f"{store.name}-locks")


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Yields the items in lists of at most `size`, for example to keep a statement's parameters within limits."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def json_text(value: object) -> str:
    """Returns a value as the text that a JSON column stores."""
    return orjson.dumps(value).decode()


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
    connection.execute("PRAGMA synchronous = NORMAL")  # in WAL mode, a power cut loses only the last commits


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
