"""Puts questions to the register once, in batches, and keeps the answers in the store."""

import logging
from collections.abc import Generator, Iterable, Iterator
from datetime import timedelta

from ...extraction.candidates.names.comparing import core_words
from ...store.database import Store
from ...store.register_cache import Answer, answers_of_run, cached_answers, keep_answers, keep_with_run
from ...store.schema import now
from .checks import Question
from .client import BATCH, Ares, Outage
from .subjects import Subject

logger = logging.getLogger(__name__)

FRESH = timedelta(days=6)  # so that a weekly crawl asks again
LOOKED_UP_AT_ONCE = 1000


def known_answers(store: Store, questions: Iterable[Question]) -> dict[Question, Answer]:
    by_key = {str(question): question for question in questions}
    return {by_key[key]: answer for key, answer in cached_answers(store, by_key).items()}


def run_answers(store: Store, run_id: int, questions: Iterable[Question]) -> dict[Question, Answer]:
    by_key = {str(question): question for question in questions}
    return {by_key[key]: answer for key, answer in answers_of_run(store, run_id, by_key).items()}


def ask_for_run(
    store: Store, run_id: int, questions: Iterable[Question], base_url: str | None
) -> Generator[bool, None, str | None]:
    """Like `ask_for`, for the questions that the run has no answer to yet. The answers then stay with the run."""
    since = now() - FRESH
    unanswered: list[Question] = []
    for some in _in_batches(list(dict.fromkeys(questions))):
        answered = run_answers(store, run_id, some)
        unanswered += [question for question in some if question not in answered]
    outage = yield from ask_for(store, unanswered, base_url)
    for some in _in_batches(unanswered):
        keep_with_run(store, run_id, list(map(str, some)), since)
    return outage


def ask_for(store: Store, questions: Iterable[Question], base_url: str | None) -> Generator[bool, None, str | None]:
    """Yields after each request or wait, always in one thread. Returns the cause if the register stopped answering."""
    distinct = list(dict.fromkeys(questions))
    while True:
        with store.lock("register", wait=1) as our_turn:  # the limit is per user, so the shards of a run take turns
            if our_turn:
                try:
                    yield from _ask(store, Ares(base_url), _due(store, distinct))
                except Outage as outage:
                    return str(outage)
                return None
        yield True


def _ask(store: Store, ares: Ares, questions: list[Question]) -> Iterator[bool]:
    icos = [question.value for question in questions if question.kind == "ico"]
    names = [question for question in questions if question.kind == "name"]
    logger.info("Asking ARES about %d IČOs and %d names", len(icos), len(names))
    for start in range(0, len(icos), BATCH):
        batch = icos[start : start + BATCH]
        found = {subject["company_in"]: [subject] for subject in ares.by_ico(batch)}
        keep_answers(store, {str(Question("ico", ico)): found.get(ico, []) for ico in batch})
        yield True
    for question in names:
        keep_answers(store, {str(question): _namesakes(ares, question.value)})
        yield True


def _due(store: Store, questions: list[Question]) -> list[Question]:
    due = []
    for some in _in_batches(questions):
        fresh = {question for question, known in known_answers(store, some).items() if now() - known.asked_at < FRESH}
        due += [question for question in some if question not in fresh]
    return due


def _in_batches(questions: list[Question]) -> Iterator[list[Question]]:
    return (questions[start : start + LOOKED_UP_AT_ONCE] for start in range(0, len(questions), LOOKED_UP_AT_ONCE))


def _namesakes(ares: Ares, name: str) -> list[Subject]:
    """The register matches the words anywhere in a name. The others that it sends are not kept."""
    return [subject for subject in ares.by_name(name) if core_words(subject["name"] or "") == core_words(name)]
