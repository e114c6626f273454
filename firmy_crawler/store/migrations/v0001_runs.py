"""Runs, with their shards, leads, sites, records and pages."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _run_id() -> sa.Column[int]:
    return sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    done = sa.text("record_id IS NOT NULL")
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("spider", sa.Text, nullable=False),
        sa.Column("arguments", sa.JSON, nullable=False),
        sa.Column("keeps_pages", sa.Boolean, nullable=False),
        sa.Column("checkpoint", sa.JSON),
        sa.Column("started_at", moment, nullable=False),
        sa.Column("active_at", moment, nullable=False),
        sa.Column("discovered_at", moment),
        sa.Column("finished_at", moment),
        sa.Column("error", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "shards",
        _run_id(),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("count", sa.Integer, primary_key=True),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("started_at", moment, nullable=False),
        sa.Column("finished_at", moment),
    )
    op.create_table(
        "leads",
        _run_id(),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("site_id", sa.Text),
        sa.Column("website", sa.Text),
        sa.Column("listing", sa.JSON),
        sa.Column("cells", sa.JSON),
        sa.Column("problem", sa.Text),
        sa.Index("leads_by_site", "run_id", "site_id"),
    )
    op.create_table(
        "sites",
        _run_id(),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("is_local", sa.Boolean, nullable=False),
        sa.Column("bucket", sa.Integer, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
        sa.Column("status", sa.Text),
        sa.Column("record_id", sa.Text),
        sa.Column("finished_at", moment),
        sa.Index("sites_by_status", "run_id", "status", "position", "bucket", "attempts", "finished_at"),
        sa.Index("sites_by_record", "run_id", "record_id", sqlite_where=done, postgresql_where=done),
    )
    op.create_table(
        "records",
        _run_id(),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("site_id", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("company_name", sa.Text),
        sa.Column("company_in", sa.Text),
        sa.Column("data", sa.JSON, nullable=False),
        sa.Column("evidence", sa.JSON, nullable=False),
    )
    op.create_table(
        "pages",
        sa.Column("run_id", sa.Integer, primary_key=True),
        sa.Column("record_id", sa.Text, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(["run_id", "record_id"], ["records.run_id", "records.id"], ondelete="CASCADE"),
    )
