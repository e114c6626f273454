"""The log of the user's decisions. They belong to a company and to no run, so they outlast crawls and pruning."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import Column, Connection, ForeignKey, Integer, Table, Text, func, insert, select, update

from .database import Store
from .schema import Json, Moment, metadata

LOCK = "decisions"  # held from reading what the user saw until their decision is stored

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

Action = Literal["corrected", "confirmed"]


class Decision(NamedTuple):
    id: int
    company_id: int
    record_id: str  # the record that the user was looking at
    field: str
    action: Action
    seen: Any  # the value that the record showed; this and the next two have the record's form
    value: Any  # the value that the user chose
    stated: Any  # what the site itself said at that time
    dismissed: list[str]  # the keys of the doubts that the user has overruled
    since_run: int  # the crawl that `stated` is from
    source: str  # `app`, `command`, or the name of the file that was given back
    made_at: datetime
    withdrawn_at: datetime | None = None


class FileEdit(NamedTuple):
    """The edited cells of one field, as they were when their file was last given back."""

    file_key: str
    record_id: str
    field: str
    company_id: int
    cells: dict[str, str]
    decision_id: int | None  # the decision that was made of them, if any
    latest_known: int  # the field's latest decision at that time
    file_name: str
    saved_at: datetime | None  # when that copy of the file was saved


def list_decisions(store: Store) -> list[Decision]:
    """Returns the whole log, oldest first, with the withdrawn decisions."""
    with store.reading() as connection:
        return [Decision(*row) for row in connection.execute(select(decisions).order_by(decisions.c.id))]


def log_version(store: Store) -> int:
    """Returns a number that rises by one with each decision made or withdrawn, and falls when some are erased."""
    with store.reading() as connection:
        return connection.scalar(select(func.count() + func.count(decisions.c.withdrawn_at))) or 0


def add_decision(connection: Connection, decision: Decision) -> Decision:
    """Returns the decision with the id that the store gave it."""
    values = {name: value for name, value in decision._asdict().items() if name != "id"}
    return decision._replace(id=connection.execute(insert(decisions).returning(decisions.c.id), values).scalar_one())


def set_dismissed(connection: Connection, decision_id: int, keys: list[str]) -> None:
    connection.execute(update(decisions).where(decisions.c.id == decision_id).values(dismissed=keys))


def withdraw(connection: Connection, ids: Collection[int], moment: datetime) -> list[Decision]:
    """Returns those of the decisions that were not withdrawn before."""
    standing = update(decisions).where(decisions.c.id.in_(ids), decisions.c.withdrawn_at.is_(None))
    return [Decision(*row) for row in connection.execute(standing.values(withdrawn_at=moment).returning(*decisions.c))]


def edits_of_file(store: Store, file_key: str) -> list[FileEdit]:
    with store.reading() as connection:
        return [
            FileEdit(*row) for row in connection.execute(select(file_edits).where(file_edits.c.file_key == file_key))
        ]


def keep_file_edits(store: Store, connection: Connection, edits: list[FileEdit]) -> None:
    if edits:
        statement = store.insert(file_edits)
        replaced = {name: statement.excluded[name] for name in FileEdit._fields[3:]}
        upsert = statement.on_conflict_do_update(index_elements=FileEdit._fields[:3], set_=replaced)
        connection.execute(upsert, [edit._asdict() for edit in edits])
