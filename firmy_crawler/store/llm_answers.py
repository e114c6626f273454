"""Keeps a language model's checked answers, so that the same digest is paid for only once."""

from typing import Any

from sqlalchemy import Column, Select, Table, Text, select

from .database import Store
from .forgetting import forgotten_keys
from .schema import Json, Moment, metadata, now

llm_answers = Table(
    "llm_answers",
    metadata,
    Column("key", Text, primary_key=True),  # a hash of the model's name and the whole request
    Column("record_id", Text, nullable=False),
    Column("answer", Json, nullable=False),
    Column("asked_at", Moment, nullable=False),
)


def kept_answer(store: Store, key: str) -> dict[str, Any] | None:
    with store.reading() as connection:
        answer: dict[str, Any] | None = connection.scalar(select(llm_answers.c.answer).where(llm_answers.c.key == key))
        return answer


def keep_answer(store: Store, key: str, record_id: str, answer: dict[str, Any]) -> None:
    row = {"key": key, "record_id": record_id, "answer": answer, "asked_at": now()}
    with store.transaction() as connection:
        # `firmy forget` may have erased the site while the model was reading it.
        if not connection.scalar(_forgotten(record_id)):
            connection.execute(store.insert(llm_answers).on_conflict_do_nothing(), row)


def is_forgotten(store: Store, record_id: str) -> bool:
    with store.reading() as connection:
        return bool(connection.scalar(_forgotten(record_id)))


def _forgotten(record_id: str) -> Select[Any]:
    return select(forgotten_keys.c.id).where(forgotten_keys.c.id == record_id)
