"""The search index, the state register's answers and the list of forgotten sites."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0002"
down_revision = "0001"

ADD_TEXT = "INSERT INTO search_index (rowid, text) VALUES (new.id, new.text);"
REMOVE_TEXT = "INSERT INTO search_index (search_index, rowid, text) VALUES ('delete', old.id, old.text);"


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "search_sites",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("record_id", sa.Text, nullable=False, unique=True),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
        sa.Column("name", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "search_keys",
        sa.Column("record_id", sa.Text, sa.ForeignKey("search_sites.record_id", ondelete="CASCADE"), primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, primary_key=True),
        sa.Index("search_keys_by_key", "key"),
        sqlite_with_rowid=False,
    )
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE search_index USING fts5"
            "(text, content=search_sites, content_rowid=id, tokenize='unicode61 remove_diacritics 2')"
        )
        op.execute(f"CREATE TRIGGER search_added AFTER INSERT ON search_sites BEGIN {ADD_TEXT} END")
        op.execute(f"CREATE TRIGGER search_removed AFTER DELETE ON search_sites BEGIN {REMOVE_TEXT} END")
        op.execute(
            f"CREATE TRIGGER search_changed AFTER UPDATE OF text ON search_sites WHEN new.text != old.text "
            f"BEGIN {REMOVE_TEXT} {ADD_TEXT} END"
        )
    else:
        op.add_column("search_sites", sa.Column("terms", TSVECTOR))
        op.create_index("search_index", "search_sites", ["terms"], postgresql_using="gin")
    op.create_table(
        "register_answers",
        sa.Column("question", sa.Text, primary_key=True),
        sa.Column("subjects", sa.JSON, nullable=False),
        sa.Column("asked_at", moment, nullable=False),
    )
    op.create_table(
        "register_runs",
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    )
    op.create_table(
        "forgotten",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("forgotten_at", moment, nullable=False),
    )
