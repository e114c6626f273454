"""Keeps what the state register answered, misses too: the latest answers as a cache, and each run's own."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, ForeignKey, Integer, Select, Table, Text, cast, delete, func, literal, select

from .database import Store
from .forgetting import forgotten_keys
from .schema import Json, Moment, metadata, now

register_answers = Table(
    "register_answers",
    metadata,
    Column("question", Text, primary_key=True),
    Column("subjects", Json, nullable=False),
    Column("asked_at", Moment, nullable=False),
)

# The runs whose records were checked against the register.
register_runs = Table(
    "register_runs",
    metadata,
    Column("run_id", Integer, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
)

# What the register said when a run was checked. Later answers do not change it.
run_answers = Table(
    "run_answers",
    metadata,
    Column("run_id", Integer, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("question", Text, primary_key=True),
    Column("subjects", Json, nullable=False),
    Column("asked_at", Moment, nullable=False),
)


class Answer(NamedTuple):
    subjects: list[dict[str, Any]]
    asked_at: datetime


def cached_answers(store: Store, questions: Collection[str]) -> dict[str, Answer]:
    with store.reading() as connection:
        rows = connection.execute(select(register_answers).where(register_answers.c.question.in_(questions)))
        return {question: Answer(subjects, asked_at) for question, subjects, asked_at in rows}


def keep_answers(store: Store, answers: Mapping[str, list[dict[str, Any]]]) -> None:
    insert = store.insert(register_answers)
    update = {"subjects": insert.excluded.subjects, "asked_at": insert.excluded.asked_at}
    rows = [{"question": question, "subjects": subjects, "asked_at": now()} for question, subjects in answers.items()]
    with store.transaction() as connection:
        connection.execute(insert.on_conflict_do_update(index_elements=["question"], set_=update), rows)


def answers_of_run(store: Store, run_id: int, questions: Collection[str]) -> dict[str, Answer]:
    query = select(*run_answers.c["question", "subjects", "asked_at"])
    with store.reading() as connection:
        rows = connection.execute(query.where(run_answers.c.run_id == run_id, run_answers.c.question.in_(questions)))
        return {question: Answer(subjects, asked_at) for question, subjects, asked_at in rows.all()}


def questions_with_news(old_id: int, new_id: int) -> Select[Any]:
    """Those that the runs got different answers to, or one with a day of ending, which may have come in between.

    A change of directors counts as news about their company's IČO.
    """
    old, new = run_answers.alias(), run_answers.alias()
    before, after = cast(old.c.subjects, Text), cast(new.c.subjects, Text)
    has_news = (before != after) | after.contains('"ended_on":"', autoescape=True)
    return select(func.replace(new.c.question, "directors:", "ico:")).where(
        old.c.run_id == old_id, new.c.run_id == new_id, old.c.question == new.c.question, has_news
    )


def keep_with_run(store: Store, run_id: int, questions: Collection[str], since: datetime) -> None:
    """Copies the cached answers that are not older than `since`. An answer that the run has already stays."""
    fresh = select(literal(run_id), register_answers).where(
        register_answers.c.question.in_(questions), register_answers.c.asked_at >= since
    )
    with store.transaction() as connection:
        connection.execute(store.insert(run_answers).from_select(run_answers.c.keys(), fresh).on_conflict_do_nothing())


def drop_answers(connection: Connection, values: Collection[str]) -> None:
    """Erases every answer about these IČOs and names, and the size and directors of each subject in those answers."""
    icos = set()
    for table in (register_answers, run_answers):
        for value in values:
            asked = table.c.question.endswith(f":{value}", autoescape=True)
            named = cast(table.c.subjects, Text).contains(f'"{value}"', autoescape=True)
            for subjects in connection.scalars(delete(table).where(asked | named).returning(table.c.subjects)):
                icos |= {subject.get("company_in") for subject in subjects}
    details = [f"{kind}:{ico}" for ico in icos for kind in ("statistics", "directors")]
    for table in (register_answers, run_answers):
        connection.execute(delete(table).where(table.c.question.in_(details)))


def mark_checked(store: Store, run_id: int) -> None:
    with store.transaction() as connection:
        connection.execute(store.insert(register_runs).values(run_id=run_id).on_conflict_do_nothing())


def is_checked(store: Store, run_id: int) -> bool:
    with store.reading() as connection:
        return connection.scalar(select(register_runs).where(register_runs.c.run_id == run_id)) is not None


# Keeps a language model's checked answers, so that the same digest is paid for only once.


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
