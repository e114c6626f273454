import os
from contextlib import closing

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


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database. Emptying the same one is much quicker than creating and later deleting one for each test."""
    import psycopg

    url = f"{postgres_server}/postgres"
    others = "FROM pg_stat_activity WHERE datname = 'postgres' AND pid != pg_backend_pid()"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"SELECT pg_terminate_backend(pid, 5000) {others}")  # an earlier test may have left locks
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return url


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def store_location(request, tmp_path):
    return str(tmp_path / "firmy.sqlite") if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def store(store_location):
    with closing(Store(store_location, create=True)) as store:
        yield store
