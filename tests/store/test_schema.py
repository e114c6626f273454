import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import Inspector, NullPool, create_engine, inspect, select, text

from firmy_crawler.errors import FirmyError
from firmy_crawler.store import schema
from firmy_crawler.store.caches import stored_answers
from firmy_crawler.store.database import Store
from firmy_crawler.store.migrations import REVISIONS
from firmy_crawler.store.runs import list_runs
from tests.support.crawls import ROOT
from tests.support.stores import write_old_store

DAY = "2026-12-30 10:00:00.000000"
RUN = {"id": 1, "key": "k", "spider": "sites", "arguments": '{"urls": "hoblik.example"}', "keeps_pages": False}
RUN |= {"started_at": DAY, "active_at": DAY}
ALEMBIC = "CREATE TABLE alembic_version (version_num); INSERT INTO alembic_version VALUES ('0001');"


def structure(store):
    """The tables' columns, keys and indexes, and the definitions that only one of the databases has."""
    tables = inspect(store.engine)
    columns = {
        (table, column["name"], str(column["type"]), column["nullable"], column["default"])
        for (_, table), found in tables.get_multi_columns().items()
        for column in found
    }
    keys = {table: key["constrained_columns"] for table, key in tables.get_multi_pk_constraint().items()}
    if store.path:
        own = "sql LIKE 'CREATE VIRTUAL%' OR type != 'table'"
        query = (
            f"SELECT name, sql LIKE '%AUTOINCR%', sql LIKE '%WITHOUT ROWID%', iif({own}, sql, '') FROM sqlite_master"
        )
    else:
        query = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' AND tablename != 'alembic_version'"
    return columns, keys, tables.get_multi_foreign_keys(), set(store.rows(text(query)))


def test_new_and_upgraded_stores_have_the_tables_of_the_latest_revision(store_location):
    found = {}
    for revision in ["0002", "0004", "new"]:
        if revision != "new":
            write_old_store(store_location, revision, {"runs": [RUN]})
        with closing(Store(store_location, create=True)) as store:
            assert [run.arguments for run in list_runs(store)] == [{"urls": "hoblik.example"}] * (revision != "new")
            assert store.scalars(select(schema.version)) == REVISIONS[-1:]
            found[revision] = structure(store)
            if not store.path:
                store.execute(text("DROP SCHEMA public CASCADE; CREATE SCHEMA public"))
        if store.path:
            store.path.unlink()
    assert found["0002"] == found["0004"] == found["new"]


def test_birth_numbers_leave_the_answers_of_a_released_store(tmp_path, store_location):
    subjects = '[{"name":"Jana Vzorná","vat_id":"CZ7152031234"},{"name":"Alfa a.s.","vat_id":"CZ699000123"}]'
    answer = {"question": "name:x", "subjects": subjects, "asked_at": DAY}
    tables = {"runs": [RUN], "register_answers": [answer], "run_answers": [answer | {"run_id": 1}]}
    write_old_store(store_location, "0004", tables)
    with closing(Store(store_location)) as store:
        cached, kept = (dict(stored_answers(store, ["name:x"], run))["name:x"] for run in (None, 1))
    expected = [{"name": "Jana Vzorná", "vat_id": None}, {"name": "Alfa a.s.", "vat_id": "CZ699000123"}]
    assert cached.subjects == kept.subjects == expected
    assert (cached.asked_at.year, kept.asked_at.year) == (2000, 2026)
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"7152031234" in file.read_bytes()]


def test_a_checked_run_of_revision_0002_gets_the_cached_answers(store_location):
    answer = {"question": "ico:27000001", "subjects": "[]", "asked_at": DAY}
    runs = [RUN, RUN | {"id": 2}]
    write_old_store(
        store_location, "0002", {"runs": runs, "register_runs": [{"run_id": 2}], "register_answers": [answer]}
    )
    with closing(Store(store_location)) as store:
        assert [list(dict(stored_answers(store, ["ico:27000001"], run))) for run in (1, 2)] == [[], ["ico:27000001"]]


@pytest.mark.parametrize("revision", ["0004", None])
def test_another_programs_table_in_a_shared_database_is_not_taken_over(postgres_url, revision):
    if revision:
        write_old_store(postgres_url, revision, {})
    engine = create_engine(postgres_url.replace("://", "+psycopg://"), poolclass=NullPool)
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE companies (id integer PRIMARY KEY)"))
    before = set(inspect(engine).get_table_names())
    with pytest.raises(FirmyError, match="already exists"):
        Store(postgres_url, create=True)
    assert set(inspect(engine).get_table_names()) == before


@pytest.mark.parametrize("create", [False, True])
@pytest.mark.parametrize("script", ["CREATE TABLE invoices (id);", f"CREATE TABLE invoices (id); {ALEMBIC}"])
def test_another_programs_database_is_left_alone(tmp_path, script, create):
    path = tmp_path / "accounts.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    before = path.read_bytes()
    with pytest.raises(FirmyError, match="is not a store"):
        Store(str(path), create)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_store_that_another_process_creates_at_the_same_moment_opens(store_location, monkeypatch):
    def list_tables_and_lose_the_race(inspector):
        monkeypatch.undo()
        tables = inspector.get_table_names()
        Store(store_location, create=True).close()
        return tables

    monkeypatch.setattr(Inspector, "get_table_names", list_tables_and_lose_the_race)
    with closing(Store(store_location, create=True)) as store:
        assert list_runs(store) == []


def test_a_newer_store_is_left_alone(store_location):
    with closing(Store(store_location, create=True)) as store:
        store.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(FirmyError, match="newer"):
        Store(store_location)


def test_reading_makes_no_store(tmp_path):
    with pytest.raises(FirmyError, match="no store"):
        Store(str(tmp_path / "typo.sqlite"))
    assert list(tmp_path.iterdir()) == []


def test_a_wrong_password_is_not_repeated(postgres_url):
    with pytest.raises(FirmyError, match="authentication failed") as raised:
        Store(postgres_url.replace("@", "-spatne@"))
    assert "spatne" not in str(raised.value)


def test_every_table_is_documented():
    page = (ROOT / "docs" / "reference" / "store.md").read_text(encoding="utf-8")
    assert [name for name in schema.metadata.tables if f"`{name}`" not in page] == []
