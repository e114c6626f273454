"""The user's corrections, and each run's answers from the register."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    """Adds the tables of corrections and of each run's answers from the register."""
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "corrections",
        sa.Column("record_id", sa.Text, primary_key=True),
        sa.Column("field", sa.Text, primary_key=True),
        sa.Column("value", sa.JSON),
        sa.Column("stated", sa.JSON),
        sa.Column("dismissed", sa.JSON, nullable=False),
        sa.Column("since_run", sa.Integer, nullable=False),
        sa.Column("made_at", moment, nullable=False),
    )
    op.create_table(
        "run_answers",
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("question", sa.Text, primary_key=True),
        sa.Column("subjects", sa.JSON, nullable=False),
        sa.Column("asked_at", moment, nullable=False),
    )
    # Only the latest answers were kept until now, so they are all that an earlier run can have.
    op.execute(
        "INSERT INTO run_answers (run_id, question, subjects, asked_at) "
        "SELECT run_id, question, subjects, asked_at FROM register_runs CROSS JOIN register_answers"
    )
