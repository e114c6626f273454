"""Caches the answers of the state register (ARES) and of a language model.

A question to the register is a key such as `ico:27000001`, and its answer is a list of subjects, which may be empty.
Each run also keeps its own copy of the answers, so that later ones do not change its exports. A subject is a company or
a sole trader in the register.
"""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, Text, cast, delete, func, literal, select

from .database import Store
from .forgetting import is_on_the_list
from .schema import (
    llm_answers,
    now,
    register_answers,
    register_runs,
    run_answers,
)


class Answer(NamedTuple):
    subjects: list[dict[str, Any]]
    asked_at: datetime


def cached_register_answers(store: Store, questions: Collection[str]) -> dict[str, Answer]:
    """Returns the register's latest answer, however old, to each of the questions that has been asked before."""
    rows = store.rows(select(register_answers).where(register_answers.c.question.in_(questions)))
    return {row.question: Answer(row.subjects, row.asked_at) for row in rows}


def cache_register_answers(store: Store, answers: Mapping[str, list[dict[str, Any]]]) -> None:
    """Caches the register's answers, in place of earlier ones to the same questions."""
    rows = [{"question": question, "subjects": subjects, "asked_at": now()} for question, subjects in answers.items()]
    store.execute(store.upsert(register_answers), rows)


def answers_of_run(store: Store, run_id: int, questions: Collection[str]) -> dict[str, Answer]:
    """Returns what the register answered when the run was checked against it."""
    rows = store.rows(select(run_answers).where(run_answers.c.run_id == run_id, run_answers.c.question.in_(questions)))
    return {row.question: Answer(row.subjects, row.asked_at) for row in rows}


def questions_with_changed_answers(old_id: int, new_id: int) -> Select[Any]:
    """Returns a query for the questions that the register answered differently in two runs.

    A subject with an end date is always included, because that day may have come between the runs. A question about
    directors is returned as the question about their company's IČO.
    """
    old, new = run_answers.alias(), run_answers.alias()
    before, after = cast(old.c.subjects, Text), cast(new.c.subjects, Text)
    may_differ = (before != after) | after.contains('"ended_on":"', autoescape=True)
    return select(func.replace(new.c.question, "directors:", "ico:")).where(
        old.c.run_id == old_id, new.c.run_id == new_id, old.c.question == new.c.question, may_differ
    )


def copy_answers_to_run(store: Store, run_id: int, questions: Collection[str], since: datetime) -> None:
    """Copies the cached answers that are not older than `since` to the run. An answer that it already has stays."""
    fresh = select(literal(run_id), register_answers).where(
        register_answers.c.question.in_(questions), register_answers.c.asked_at >= since
    )
    store.execute(store.insert(run_answers).from_select(run_answers.c.keys(), fresh).on_conflict_do_nothing())


def drop_answers(connection: Connection, values: Collection[str]) -> None:
    """Erases every answer about these IČOs and names, with the size and directors of each subject in those answers."""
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


def mark_register_checked(store: Store, run_id: int) -> None:
    """Notes that the run's records have been checked against the register."""
    store.execute(store.insert(register_runs).values(run_id=run_id).on_conflict_do_nothing())


def is_register_checked(store: Store, run_id: int) -> bool:
    """Returns whether the run's records have been checked against the register."""
    return store.scalar(select(register_runs).where(register_runs.c.run_id == run_id)) is not None


def cached_llm_answer(store: Store, key: str) -> dict[str, Any] | None:
    """Returns a language model's cached answer. `key` is a hash of the model's name and the request."""
    answer: dict[str, Any] | None = store.scalar(select(llm_answers.c.answer).where(llm_answers.c.key == key))
    return answer


def cache_llm_answer(store: Store, key: str, record_id: str, answer: dict[str, Any]) -> None:
    """Caches a language model's answer about a site, so that the same request is paid for only once."""
    row = {"key": key, "record_id": record_id, "answer": answer, "asked_at": now()}
    with store.transaction() as connection:
        # `firmy forget` may have erased the site while the model was reading it.
        if not is_on_the_list(connection, record_id):
            connection.execute(store.insert(llm_answers).on_conflict_do_nothing(), row)


def is_forgotten(store: Store, record_id: str) -> bool:
    """Returns whether `firmy forget` has erased the site."""
    with store.reading() as connection:
        return is_on_the_list(connection, record_id)
