"""Revision 0003 puts searches for companies' websites in the queue, and lets a run say that it is incomplete."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    """Adds the columns and the index for website searches, and the columns for incomplete and reopened runs."""
    op.add_column("runs", sa.Column("incomplete", sa.Text))
    op.add_column("runs", sa.Column("reopened_at", sa.DateTime(timezone=True)))
    op.add_column("shards", sa.Column("pid", sa.Integer))
    op.add_column("sites", sa.Column("wanted", sa.JSON))
    for name in ("found_by", "problem", "doubt"):
        op.add_column("sites", sa.Column(name, sa.Text))
    wanted = sa.text("wanted IS NOT NULL")
    op.create_index(
        "searches_by_status", "sites", ["run_id", "status", "position"], sqlite_where=wanted, postgresql_where=wanted
    )
