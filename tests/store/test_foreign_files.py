import sqlite3
from contextlib import closing

import pytest

from firmy_crawler.errors import FirmyError
from firmy_crawler.store.database import Store

ALEMBIC = "CREATE TABLE alembic_version (version_num); INSERT INTO alembic_version VALUES ('0001');"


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
