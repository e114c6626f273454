"""The code and values of each stored message, beside its text, and what a running crawl is waiting for."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("runs", sa.Column("notice", sa.Text))
    for name in ("error_reason", "incomplete_reason", "notice_reason"):
        op.add_column("runs", sa.Column(name, sa.JSON))
    for table in ("leads", "sites"):
        op.add_column(table, sa.Column("problem_reason", sa.JSON))
