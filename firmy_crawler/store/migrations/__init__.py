"""The schema's history: one Alembic revision a file, named `v<revision>_<subject>.py`. A released one never changes."""

import logging
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection


def revisions() -> list[str]:
    """Returns the numbers of all the schema's revisions, oldest first."""
    return sorted(file.name[1:5] for file in files(__name__).iterdir() if file.name.startswith("v"))


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Brings the database's tables up to the revision, within the connection's transaction."""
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
        command.upgrade(settings, revision)
