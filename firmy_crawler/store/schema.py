"""The tables of a crawl. docs/store.md describes them; a change here needs a new file in migrations/."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite would hand it back without its zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def now() -> datetime:
    return datetime.now(UTC)


def _run_id() -> Column[int]:
    return Column("run_id", Integer, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


SEARCH_PREFIX = "find/"
ROW_PREFIX = "row/"  # of the id of a row without a site
DROPPED = "dropped"  # the status in the queue of a site that a user's pipeline dropped, and that so has no record

metadata = MetaData()
Json = JSON(none_as_null=True)
_DONE = text("record_id IS NOT NULL")
_WANTED = text("wanted IS NOT NULL")

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False),
    Column("spider", Text, nullable=False),
    Column("arguments", Json, nullable=False),
    Column("keeps_pages", Boolean, nullable=False),
    Column("checkpoint", Json),
    Column("started_at", Moment, nullable=False),
    Column("active_at", Moment, nullable=False),
    Column("discovered_at", Moment),
    Column("finished_at", Moment),
    Column("error", Text),
    Column("incomplete", Text),  # why discovery may have missed some sites
    Column("reopened_at", Moment),  # when a finished or stale run was taken up again
    Column("questions", Json, nullable=False, server_default="{}"),  # by name, as `read_questions` gives them
    Column("reread_of", Integer),  # the crawl whose kept pages this run read again
    Column("notice", Text),  # what the crawl is waiting for, while it runs
    # A column `X_reason` has the code and values of the message in X. It is empty for text that has no code.
    Column("error_reason", Json),
    Column("incomplete_reason", Json),
    Column("notice_reason", Json),
    Column("name", Text),  # if the user has renamed the run
    sqlite_autoincrement=True,  # so that a pruned run's number is never given to another
)

shards = Table(
    "shards",
    metadata,
    _run_id(),
    Column("number", Integer, primary_key=True),
    Column("count", Integer, primary_key=True),
    Column("host", Text, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Column("pid", Integer),
    Column("stop_asked_at", Moment),  # the process stops in good order when it sees this
)

leads = Table(
    "leads",
    metadata,
    _run_id(),
    Column("position", Integer, primary_key=True),
    Column("site_id", Text),
    Column("website", Text),
    Column("listing", Json),
    Column("cells", Json),
    Column("problem", Text),
    Column("problem_reason", Json),
    Index("leads_by_site", "run_id", "site_id"),
)

sites = Table(
    "sites",
    metadata,
    _run_id(),
    Column("id", Text, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("url", Text, nullable=False),
    Column("is_local", Boolean, nullable=False),
    Column("bucket", Integer, nullable=False),
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("status", Text),
    Column("record_id", Text),
    Column("finished_at", Moment),
    # A search for a company's website waits in the same queue. Its id starts with SEARCH_PREFIX, and its url is empty.
    Column("wanted", Json),
    Column("found_by", Text),
    Column("problem", Text),  # why it is done and yet has no record
    Column("doubt", Text),  # why its outcome may not be the last word
    Column("problem_reason", Json),
    # Wide enough that the queue and the counts never read the table itself.
    Index("sites_by_status", "run_id", "status", "position", "bucket", "attempts", "finished_at"),
    Index("sites_by_record", "run_id", "record_id", sqlite_where=_DONE, postgresql_where=_DONE),
    Index("searches_by_status", "run_id", "status", "position", sqlite_where=_WANTED, postgresql_where=_WANTED),
)
IS_SEARCH = sites.c.wanted.is_not(None)

records = Table(
    "records",
    metadata,
    _run_id(),
    Column("id", Text, primary_key=True),
    Column("site_id", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("company_name", Text),
    Column("company_in", Text),
    Column("data", Json, nullable=False),
    Column("evidence", Json, nullable=False),
)

pages = Table(
    "pages",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("record_id", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
    ForeignKeyConstraint(["run_id", "record_id"], ["records.run_id", "records.id"], ondelete="CASCADE"),
)
