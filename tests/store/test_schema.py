from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import insert, text

from firmy_crawler.errors import FirmyError
from firmy_crawler.store import migrations, schema
from firmy_crawler.store.database import Store
from firmy_crawler.store.runs import list_runs
from tests.support.crawls import ROOT


def test_the_migrations_build_the_tables_that_the_code_uses(store_location):
    def is_portable(_, name, *__):  # the full-text index differs by database
        return not (name or "").startswith(("search_index", "search_sites"))

    with closing(Store(store_location, create=True)) as store, store.reading() as connection:
        context = MigrationContext.configure(connection, opts={"include_object": is_portable})
        assert compare_metadata(context, schema.metadata) == []


@pytest.mark.parametrize("revision", migrations.revisions())
def test_a_store_of_any_revision_opens_with_its_runs(store_location, monkeypatch, revision):
    upgrade = migrations.upgrade
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "upgrade", lambda connection: upgrade(connection, revision))
        with closing(Store(store_location, create=True)) as old, old.transaction() as connection:
            moments = dict.fromkeys(["started_at", "active_at"], schema.now())
            run = {"key": "key", "spider": "sites", "arguments": {"urls": "hoblik.example"}, "keeps_pages": False}
            connection.execute(insert(schema.runs).values(**run, **moments))
    with closing(Store(store_location)) as store, store.reading() as connection:
        assert [each.arguments for each in list_runs(store)] == [run["arguments"]]
        assert connection.scalar(text("SELECT version_num FROM alembic_version")) == migrations.revisions()[-1]


def test_a_newer_store_is_left_alone(store_location):
    with closing(Store(store_location, create=True)) as store, store.transaction() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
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
