"""The store's tables. docs/reference/store.md describes them, and a change needs a new script in migrations/."""

from datetime import UTC, datetime

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, Table, Text

SEARCH_PREFIX = "find/"  # starts the id of a search for a company's website
ROW_PREFIX = "row/"  # starts the id of the record of a user's row that has no site
DROPPED = "dropped"  # the queue's status of a site that a user's pipeline dropped, so that it has no record
ICO_KEY, NAME_KEY = "ico:", "name:"  # start the keys by which a company without a site is recognised
NO_ANSWER = ("unreachable", "blocked")  # the statuses of sites that gave no page

metadata = sa.MetaData()
Json = sa.JSON(none_as_null=True)
_HAS_RECORD = sa.text("record_id IS NOT NULL")
_WANTED = sa.text("wanted IS NOT NULL")


class Moment(sa.TypeDecorator[datetime]):
    """A column type for times in UTC. Without it, SQLite would return them with no time zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        """Returns a time that was read from the database as a time in UTC."""
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def now() -> datetime:
    """Returns the present time in UTC."""
    return datetime.now(UTC)


def _run_id() -> Column[int]:
    """Returns a primary-key column `run_id`, whose foreign key deletes a table's rows together with their run."""
    return Column("run_id", Integer, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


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
    Column("stop_asked_at", Moment),  # the process stops cleanly when it sees this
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
    Column("problem", Text),  # why the finished entry has no record
    Column("doubt", Text),  # why a retry might end differently
    Column("problem_reason", Json),
    # Wide enough that the queue and the counts never read the table itself.
    Index("sites_by_status", "run_id", "status", "position", "bucket", "attempts", "finished_at"),
    Index("sites_by_record", "run_id", "record_id", sqlite_where=_HAS_RECORD, postgresql_where=_HAS_RECORD),
    Index("searches_by_status", "run_id", "status", "position", sqlite_where=_WANTED, postgresql_where=_WANTED),
)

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
    Column("content", sa.LargeBinary, nullable=False),
    sa.ForeignKeyConstraint(["run_id", "record_id"], ["records.run_id", "records.id"], ondelete="CASCADE"),
)

search_sites = Table(
    "search_sites",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("record_id", Text, nullable=False, unique=True),
    Column("run_id", Integer, ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
    Column("name", Text),
    Column("text", Text, nullable=False),
)

_ADD_TEXT = "INSERT INTO search_index (rowid, text) VALUES (new.id, new.text);"
_REMOVE_TEXT = "INSERT INTO search_index (search_index, rowid, text) VALUES ('delete', old.id, old.text);"
# The statements that index the words of `search_sites.text`, for each database.
FULL_TEXT_INDEX = {
    "sqlite": [
        "CREATE VIRTUAL TABLE search_index USING fts5"
        "(text, content=search_sites, content_rowid=id, tokenize='unicode61 remove_diacritics 2')",
        f"CREATE TRIGGER search_added AFTER INSERT ON search_sites BEGIN {_ADD_TEXT} END",
        f"CREATE TRIGGER search_removed AFTER DELETE ON search_sites BEGIN {_REMOVE_TEXT} END",
        "CREATE TRIGGER search_changed AFTER UPDATE OF text ON search_sites WHEN new.text != old.text "
        f"BEGIN {_REMOVE_TEXT} {_ADD_TEXT} END",
    ],
    "postgresql": [
        "ALTER TABLE search_sites ADD COLUMN terms TSVECTOR",
        "CREATE INDEX search_index ON search_sites USING gin (terms)",
    ],
}

search_keys = Table(
    "search_keys",
    metadata,
    Column("record_id", Text, ForeignKey("search_sites.record_id", ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", Text, primary_key=True),
    Index("search_keys_by_key", "key"),
    sqlite_with_rowid=False,
)

register_answers = Table(
    "register_answers",
    metadata,
    Column("question", Text, primary_key=True),
    Column("subjects", Json, nullable=False),
    Column("asked_at", Moment, nullable=False),
)

# The runs whose records were checked against the register.
register_runs = Table("register_runs", metadata, _run_id())

# What the register said when a run was checked. Later answers do not change it.
run_answers = Table(
    "run_answers",
    metadata,
    _run_id(),
    Column("question", Text, primary_key=True),
    Column("subjects", Json, nullable=False),
    Column("asked_at", Moment, nullable=False),
)

llm_answers = Table(
    "llm_answers",
    metadata,
    Column("key", Text, primary_key=True),  # a hash of the model's name and the whole request
    Column("record_id", Text, nullable=False),
    Column("answer", Json, nullable=False),
    Column("asked_at", Moment, nullable=False),
)

companies = Table(
    "companies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("company_in", Text),
    Column("company_name", Text),
)

links = Table(
    "links",
    metadata,
    Column("company_id", Integer, ForeignKey("companies.id", ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("reason", Text, nullable=False),
)

decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("company_id", Integer, ForeignKey("companies.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("record_id", Text, nullable=False),
    Column("field", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("seen", Json),
    Column("value", Json),
    Column("stated", Json),
    Column("dismissed", Json, nullable=False),
    Column("since_run", Integer, nullable=False),
    Column("source", Text, nullable=False),
    Column("made_at", Moment, nullable=False),
    Column("withdrawn_at", Moment),
    sqlite_autoincrement=True,  # so that an open tab can never undo another decision by an erased one's number
)

file_edits = Table(
    "file_edits",
    metadata,
    Column("file_key", Text, primary_key=True),
    Column("record_id", Text, primary_key=True),
    Column("field", Text, primary_key=True),
    Column("company_id", Integer, ForeignKey("companies.id", ondelete="CASCADE"), nullable=False),
    Column("cells", Json, nullable=False),
    Column("decision_id", Integer),
    Column("latest_known", Integer, nullable=False),
    Column("file_name", Text, nullable=False),
    Column("saved_at", Moment),
)

forgotten_keys = Table(
    "forgotten",
    metadata,
    Column("id", Text, primary_key=True),
    Column("company", Text, primary_key=True),  # the key that the user named, which is the same for all of a company's
    Column("forgotten_at", Moment, nullable=False),
)

# Alembic's own table, whose one row holds the schema's revision.
version = Table("alembic_version", sa.MetaData(), Column("version_num", sa.String(32), primary_key=True))

IS_SEARCH = sites.c.wanted.is_not(None)
# This is true of every record, and lets a query by a record's id use the primary key, which starts with the run.
IN_ANY_RUN = records.c.run_id.in_(sa.select(runs.c.id))
# This joins a record to the queue's entry whose visit gave it.
RECORD_FROM_VISIT = (sites.c.run_id == records.c.run_id) & (sites.c.id == records.c.site_id)
LEADS_WITH_SITES = leads.outerjoin(sites, (sites.c.run_id == leads.c.run_id) & (sites.c.id == leads.c.site_id))
