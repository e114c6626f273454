"""The questions that a run asks of every site."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("runs", sa.Column("questions", sa.JSON, nullable=False, server_default="{}"))
