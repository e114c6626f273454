"""Caches the answers of the state register (ARES) and of a language model.

A question to the register is a key such as `ico:27000001`. Its answer is a list of subjects, which are companies or
sole traders. All runs share one cache, and each keeps a copy, so that later answers do not change its exports.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Text, cast, literal, select

from .database import Store, batches
from .forgetting import is_forgotten
from .schema import llm_answers, now, register_answers, register_runs, run_answers

QUESTIONS_PER_QUERY = 1000


class Answer(NamedTuple):
    subjects: list[dict[str, Any]]
    asked_at: datetime


def stored_answers(store: Store, questions: Iterable[str], run_id: int | None = None) -> Iterator[tuple[str, Answer]]:
    """Yields each of the questions that has a stored answer, with that answer.

    The answers come from the copy that the run `run_id` keeps or, without `run_id`, from the shared cache.
    """
    query = select(run_answers).where(run_answers.c.run_id == run_id) if run_id else select(register_answers)
    for some in batches(questions, QUESTIONS_PER_QUERY):
        for row in store.rows(query.where(query.selected_columns.question.in_(some))):
            yield row.question, Answer(row.subjects, row.asked_at)


def cache_register_answers(store: Store, answers: Mapping[str, list[dict[str, Any]]]) -> None:
    """Caches the register's answers, in place of earlier answers to the same questions."""
    rows = [{"question": question, "subjects": subjects, "asked_at": now()} for question, subjects in answers.items()]
    store.execute(store.upsert(register_answers), rows)


def copy_answers_to_run(store: Store, run_id: int, questions: Iterable[str], since: datetime) -> None:
    """Copies to the run the cached answers to these questions, except answers that are older than `since`.

    An answer that the run has already is not overwritten.
    """
    fresh = select(literal(run_id), register_answers).where(register_answers.c.asked_at >= since)
    for some in batches(questions, QUESTIONS_PER_QUERY):
        chosen = fresh.where(register_answers.c.question.in_(some))
        store.execute(store.insert_new(run_answers).from_select(run_answers.c.keys(), chosen))


def drop_answers(transaction: Store, values: Collection[str]) -> None:
    """Deletes the register's answers that mention any of the IČOs or names in `values`, from the cache and all runs.

    It also deletes the answers about the size and the directors of each company in the deleted answers.
    """
    icos = set()
    for table in (register_answers, run_answers):
        for value in values:
            asked = table.c.question.endswith(f":{value}", autoescape=True)
            named = cast(table.c.subjects, Text).contains(f'"{value}"', autoescape=True)
            for subjects in transaction.scalars(table.delete().where(asked | named).returning(table.c.subjects)):
                icos |= {subject.get("company_in") for subject in subjects}
    details = [f"{kind}:{ico}" for ico in icos for kind in ("statistics", "directors")]
    for table in (register_answers, run_answers):
        transaction.execute(table.delete().where(table.c.question.in_(details)))


def mark_register_checked(store: Store, run_id: int) -> None:
    """Notes that the run's records have been checked against the register."""
    store.execute(store.insert_new(register_runs).values(run_id=run_id))


def is_register_checked(store: Store, run_id: int) -> bool:
    """Returns whether the run's records have been checked against the register."""
    return bool(store.scalar(select(register_runs).where(register_runs.c.run_id == run_id)))


def cached_llm_answer(store: Store, key: str) -> Any:
    """Returns a language model's cached answer, or None. `key` is a hash of the model's name and the request."""
    return store.scalar(select(llm_answers.c.answer).where(llm_answers.c.key == key))


def cache_llm_answer(store: Store, key: str, record_id: str, answer: dict[str, Any]) -> None:
    """Caches a language model's answer about a site, so that the same request is paid for only once."""
    row = {"key": key, "record_id": record_id, "answer": answer, "asked_at": now()}
    with store.transaction() as transaction:
        # `firmy forget` may have erased the site while the model was reading it.
        if not is_forgotten(transaction, record_id):
            transaction.execute(store.insert_new(llm_answers), row)
