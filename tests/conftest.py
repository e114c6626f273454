import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from firmy_crawler.store.database import Store
from tests.support import postgres
from tests.support.web import Web

# The tests start hundreds of processes. Without cached bytecode, each would compile the whole source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks the tests that need PostgreSQL as slow, before `-m` selects by the marks."""
    for item in items:
        if "postgres_server" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def web():
    with Web() as web:
        yield web


@pytest.fixture(scope="session")
def postgres_server():
    pytest.importorskip("psycopg", reason="the postgres extra is not installed")
    if not postgres.binaries():
        pytest.skip("PostgreSQL's server is not installed (apt-get install postgresql)")
    with postgres.cluster() as url:
        yield url


def connect_alone(url):
    """Returns the only connection to a PostgreSQL database, since an earlier test may have left others with locks."""
    import psycopg

    connection = psycopg.connect(url, autocommit=True)
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
    connection.execute(f"SELECT pg_terminate_backend(pid, 5000) {others}")
    return connection


@pytest.fixture
def postgres_url(postgres_server):
    """A database with no tables. Emptying the same one is much quicker than creating one for each test."""
    url = f"{postgres_server}/postgres"
    with connect_alone(url) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return url


@pytest.fixture(scope="session")
def shared_postgres_store(postgres_server):
    with connect_alone(f"{postgres_server}/postgres") as connection:
        connection.execute("CREATE DATABASE shared")
    Store(f"{postgres_server}/shared", create=True).close()
    return f"{postgres_server}/shared"


@pytest.fixture
def emptied_postgres_store(shared_postgres_store):
    """The URL of a store with no rows. Deleting them is much quicker than creating the tables."""
    tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename != 'alembic_version'"
    with connect_alone(shared_postgres_store) as connection:
        connection.execute("SET session_replication_role = replica")  # which turns off the checks of foreign keys
        connection.execute("".join(f'DELETE FROM "{name}";' for (name,) in connection.execute(tables)))
        connection.execute("SELECT setval(oid, 1, false) FROM pg_class WHERE relkind = 'S'")
    return shared_postgres_store


@pytest.fixture(scope="session")
def empty_sqlite_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "firmy.sqlite"
    Store(str(path), create=True).close()
    return path


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def store_location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "firmy.sqlite")
    return request.getfixturevalue("emptied_postgres_store" if "store" in request.fixturenames else "postgres_url")


@pytest.fixture
def store(store_location, empty_sqlite_store):
    if "://" not in store_location and not Path(store_location).exists():
        shutil.copy(empty_sqlite_store, store_location)
    with closing(Store(store_location, create=True)) as store:
        yield store
