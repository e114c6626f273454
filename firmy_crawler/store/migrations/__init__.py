"""Creates a new store's tables, and upgrades an older store's with Alembic.

Each revision of the schema is a script named `v<revision>_<subject>.py`. A released script never changes.
"""

import logging
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, inspect, select

from ..schema import FULL_TEXT_INDEX, metadata, version

REVISIONS = sorted(file.name[1:5] for file in files(__name__).iterdir() if file.name.startswith("v"))


def tables_and_revision(connection: Connection) -> tuple[set[str], str | None]:
    """Returns the names of the database's tables, and their Alembic revision or None if they have none."""
    # The tables are listed only once, so that both results agree while another process creates the store.
    tables = set(inspect(connection).get_table_names())
    return tables, connection.scalar(select(version)) if version.name in tables else None


def create_tables(connection: Connection) -> None:
    """Creates the tables of the latest revision. It fails if another program has a table of the same name."""
    metadata.create_all(connection, checkfirst=False)
    for statement in FULL_TEXT_INDEX[connection.dialect.name]:
        connection.exec_driver_sql(statement)
    version.create(connection, checkfirst=True)
    connection.execute(version.insert().values(version_num=REVISIONS[-1]))


def upgrade(connection: Connection) -> None:
    """Brings the database's tables up to the latest revision, within the connection's transaction."""
    logging.getLogger("alembic").setLevel(logging.WARNING)
    from alembic import command, config  # slow to import, and seldom needed

    # Alembic reads its scripts from a folder, and in a scrapyd egg there is none.
    with TemporaryDirectory() as folder:
        Path(folder, "versions").mkdir()
        for file in files(__name__).iterdir():
            if file.name.endswith(".py"):
                Path(folder, "versions" if file.name.startswith("v") else "", file.name).write_bytes(file.read_bytes())
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", folder.replace("%", "%%"))
        command.upgrade(settings, "head")
