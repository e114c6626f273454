"""The name that the user gave to a run, and their request that a process should stop."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("runs", sa.Column("name", sa.Text))
    op.add_column("shards", sa.Column("stop_asked_at", sa.DateTime(timezone=True)))
