"""Keeps the user's corrections. They belong to no run, so they outlast crawls and pruning."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Column, Integer, Table, Text, delete, select

from .database import Store
from .schema import Json, Moment, metadata

corrections = Table(
    "corrections",
    metadata,
    Column("record_id", Text, primary_key=True),
    Column("field", Text, primary_key=True),
    Column("value", Json),
    Column("stated", Json),
    Column("dismissed", Json, nullable=False),
    Column("since_run", Integer, nullable=False),
    Column("made_at", Moment, nullable=False),
)


class Correction(NamedTuple):
    record_id: str
    field: str
    value: Any  # in the record's form
    stated: Any  # what the site itself said when the correction was made
    dismissed: list[str]  # values of the user's rows or of the register that the user has seen to differ, and overruled
    since_run: int  # the run that `stated` is from
    made_at: datetime


def list_corrections(store: Store) -> list[Correction]:
    """Oldest first."""
    query = select(corrections).order_by(corrections.c.made_at, corrections.c.record_id, corrections.c.field)
    with store.reading() as connection:
        return [Correction(*row) for row in connection.execute(query)]


def keep_corrections(store: Store, made: Iterable[Correction]) -> None:
    """All or none. Each replaces an earlier one of its field."""
    if rows := [correction._asdict() for correction in made]:
        insert = store.insert(corrections)
        update = {name: insert.excluded[name] for name in Correction._fields[2:]}
        with store.transaction() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["record_id", "field"], set_=update), rows)


def drop_corrections(store: Store, record_ids: Collection[str], fields: Collection[str]) -> list[Correction]:
    chosen = delete(corrections).where(corrections.c.record_id.in_(record_ids), corrections.c.field.in_(fields))
    with store.transaction() as connection:
        return [Correction(*row) for row in connection.execute(chosen.returning(*corrections.c))]
