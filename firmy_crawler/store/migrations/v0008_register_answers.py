"""Takes sole traders' birth numbers out of the register's stored answers, and makes the cached answers stale."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")  # or the old bytes would stay in the file
    for name, keys in [("register_answers", ["question"]), ("run_answers", ["run_id", "question"])]:
        table = sa.table(name, *map(sa.column, keys), sa.column("subjects", sa.JSON))
        has_vat_id = sa.cast(table.c.subjects, sa.Text).contains('"CZ')
        for *key, subjects in connection.execute(sa.select(table).where(has_vat_id)).all():
            cleaned = [subject | {"vat_id": None} if _has_birth_number(subject) else subject for subject in subjects]
            if cleaned != subjects:
                same_row = (table.c[column] == value for column, value in zip(keys, key, strict=True))
                connection.execute(table.update().where(*same_row).values(subjects=cleaned))
    # The cache may hold false misses, and ended subjects that read as active. Each run keeps its own answers.
    cache = sa.table("register_answers", sa.column("asked_at", sa.DateTime(timezone=True)))
    connection.execute(cache.update().values(asked_at=datetime(2000, 1, 1, tzinfo=UTC)))


def _has_birth_number(subject: dict[str, str | None]) -> bool:
    vat_id = subject.get("vat_id") or ""
    return len(vat_id) > 10 and not vat_id.startswith("CZ699")
