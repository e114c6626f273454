"""The log of the values that the user corrected or confirmed. It belongs to no run, so it outlasts pruning."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, func, insert, select, update

from .database import Store
from .schema import decisions, file_edits

LOCK = "decisions"  # the name of the lock that is held from reading a record until the decision is stored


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
    dismissed: list[str]  # the keys of the warnings that the user has overruled
    since_run: int  # the crawl that `stated` is from
    source: str  # `app`, `command`, or the name of the imported file
    made_at: datetime
    withdrawn_at: datetime | None = None


class FileEdit(NamedTuple):
    """The cells of one field that the user edited in an exported file, as of that file's last import."""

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
    return [Decision(*row) for row in store.rows(select(decisions).order_by(decisions.c.id))]


def log_version(store: Store) -> int:
    """Returns a number that rises by one with each decision made or withdrawn, and falls when some are erased."""
    return store.scalar(select(func.count() + func.count(decisions.c.withdrawn_at))) or 0


def add_decision(connection: Connection, decision: Decision) -> Decision:
    """Stores a decision, and returns it with the id that the store gave it."""
    values = {name: value for name, value in decision._asdict().items() if name != "id"}
    return decision._replace(id=connection.execute(insert(decisions).returning(decisions.c.id), values).scalar_one())


def set_dismissed(connection: Connection, decision_id: int, keys: list[str]) -> None:
    """Replaces a decision's list of the warnings that the user has overruled."""
    connection.execute(update(decisions).where(decisions.c.id == decision_id).values(dismissed=keys))


def withdraw(connection: Connection, ids: Collection[int], moment: datetime) -> list[Decision]:
    """Marks the decisions as withdrawn, and returns those that were not withdrawn already."""
    in_force = update(decisions).where(decisions.c.id.in_(ids), decisions.c.withdrawn_at.is_(None))
    return [Decision(*row) for row in connection.execute(in_force.values(withdrawn_at=moment).returning(*decisions.c))]


def edits_of_file(store: Store, file_key: str) -> list[FileEdit]:
    """Returns the edits that an exported file held when it was last imported."""
    return [FileEdit(*row) for row in store.rows(select(file_edits).where(file_edits.c.file_key == file_key))]


def keep_file_edits(store: Store, connection: Connection, edits: list[FileEdit]) -> None:
    """Stores the edits found in an imported file, in place of the earlier ones of the same fields."""
    if edits:
        connection.execute(store.upsert(file_edits), [edit._asdict() for edit in edits])
