"""Puts questions to the register once, in batches, and keeps the answers in the store.

A question is one look-up by IČO or name, and its answer lists subjects: companies or sole traders. Answers go into a
cache that all runs share, and each run keeps its own copy of those that it used. A fresh one is younger than `FRESH`.
"""

import logging
from collections.abc import Generator, Iterable, Iterator
from datetime import timedelta
from typing import NamedTuple

from ...extraction.candidates.names.comparing import core_words
from ...messages import Message, message_of
from ...store.caches import Answer, answers_of_run, cache_register_answers, cached_register_answers, copy_answers_to_run
from ...store.database import Store, batches
from ...store.schema import now
from .checks import Kind, Question
from .client import BATCH, Ares, Outage, Register
from .subjects import Subject

logger = logging.getLogger(__name__)

FRESH = timedelta(days=6)  # so that a weekly crawl asks again
LOOKED_UP_AT_ONCE = 1000


class Detail(NamedTuple):
    """Values that ARES gives only from one of its source registers."""

    subject: str  # what a message calls these values
    register: Register
    batch: int
    empty: Subject  # the values for a company that this register does not hold


DETAILS: dict[Kind, Detail] = {
    "statistics": Detail(Message("run.ares_sizes"), "-res", BATCH, {"staff": None, "main_nace": None}),
    # One company's history in the commercial register can have 150 kB.
    "directors": Detail(Message("run.ares_directors"), "-vr", 20, {"directors": []}),
}


def known_answers(store: Store, questions: Iterable[Question]) -> dict[Question, Answer]:
    """Returns the cached answers to these questions, however old they are."""
    by_key = {str(question): question for question in questions}
    return {by_key[key]: answer for key, answer in cached_register_answers(store, by_key).items()}


def run_answers(store: Store, run_id: int, questions: Iterable[Question]) -> dict[Question, Answer]:
    """Returns the run's answers. Each subject also has its size, main trade and directors, where the run got those."""
    answers = _answers_of_run(store, run_id, questions)
    subjects = [subject for answer in answers.values() for subject in answer.subjects]
    for kind in DETAILS:
        details = _answers_of_run(store, run_id, (Question(kind, ico) for ico in _icos(subjects)))
        for subject in subjects:
            if detail := details.get(Question(kind, subject["company_in"])):
                subject.update({key: detail.subjects[0][key] for key in DETAILS[kind].empty})
    return answers


def ask_for_run(
    store: Store, run_id: int, questions: Iterable[Question], base_url: str | None, directors: bool = False
) -> Generator[bool, None, str | None]:
    """Gets the run an answer to each question, and then the size and main trade of each subject found.

    With `directors` it gets those too. Like `ask_for`, it yields after each request, and returns the cause of an outage
    or None.
    """
    distinct = list(dict.fromkeys(questions))
    outage = yield from _complete_run(store, run_id, distinct, base_url)
    answers = (
        answer
        for some in batches(distinct, LOOKED_UP_AT_ONCE)
        for answer in _answers_of_run(store, run_id, some).values()
    )
    icos = _icos(subject for answer in answers for subject in answer.subjects)
    for kind in DETAILS:
        details = [Question(kind, ico) for ico in icos if directors or kind != "directors"]
        if cause := (yield from _complete_run(store, run_id, details, base_url, may_ask=not outage)):
            return Message("run.ares_detail", cause=cause, subject=DETAILS[kind].subject)
    return outage


def ask_for(store: Store, questions: Iterable[Question], base_url: str | None) -> Generator[bool, None, str | None]:
    """Asks the questions that have no fresh answer in the cache.

    Returns the cause if the register stopped answering. It yields after each request or wait so that the caller can
    stop, and must be resumed in one thread, which holds the lock.
    """
    distinct = list(dict.fromkeys(questions))
    while True:
        with store.lock("register", wait=1) as is_our_turn:  # the limit is per user, so the shards of a run take turns
            if is_our_turn:
                try:
                    yield from _ask_and_cache(store, Ares(base_url), _without_fresh_answer(store, distinct))
                except Outage as outage:
                    return message_of(outage)
                return None
        yield True


def _complete_run(
    store: Store, run_id: int, questions: list[Question], base_url: str | None, may_ask: bool = True
) -> Generator[bool, None, str | None]:
    """Copies a fresh cached answer to the run for each question that the run has no answer to yet.

    If `may_ask`, it first asks the register for those that the cache lacks, yielding and returning as `ask_for` does.
    """
    since = now() - FRESH
    unanswered: list[Question] = []
    for some in batches(questions, LOOKED_UP_AT_ONCE):
        answered = _answers_of_run(store, run_id, some)
        unanswered += [question for question in some if question not in answered]
    outage = (yield from ask_for(store, unanswered, base_url)) if may_ask and unanswered else None
    for some in batches(unanswered, LOOKED_UP_AT_ONCE):
        copy_answers_to_run(store, run_id, list(map(str, some)), since)
    return outage


def _answers_of_run(store: Store, run_id: int, questions: Iterable[Question]) -> dict[Question, Answer]:
    """Returns the answers that the run has kept to these questions."""
    by_key = {str(question): question for question in questions}
    return {by_key[key]: answer for key, answer in answers_of_run(store, run_id, by_key).items()}


def _icos(subjects: Iterable[Subject]) -> list[str]:
    """Returns the subjects' distinct IČOs, sorted."""
    return sorted({subject["company_in"] for subject in subjects if subject["company_in"]})


def _ask_and_cache(store: Store, ares: Ares, questions: list[Question]) -> Iterator[bool]:
    """Asks the register, in batches where it takes them, and caches the answers. Yields after each request."""
    logger.info("Asking ARES %d questions", len(questions))
    for icos in batches([value for kind, value in questions if kind == "ico"], BATCH):
        found = {subject["company_in"]: [subject] for subject in ares.by_ico(icos)}
        cache_register_answers(store, {str(Question("ico", ico)): found.get(ico, []) for ico in icos})
        yield True
    for question in questions:
        if question.kind == "name":
            cache_register_answers(store, {str(question): _namesakes(ares, question.value)})
            yield True
    for kind, detail in DETAILS.items():
        for icos in batches([question.value for question in questions if question.kind == kind], detail.batch):
            given = {subject["company_in"]: subject for subject in ares.by_ico(icos, detail.register)}
            cache_register_answers(store, {str(Question(kind, ico)): [given.get(ico, detail.empty)] for ico in icos})
            yield True


def _without_fresh_answer(store: Store, questions: list[Question]) -> list[Question]:
    """Returns the questions that have no cached answer, or one older than `FRESH`."""
    due = []
    for some in batches(questions, LOOKED_UP_AT_ONCE):
        fresh = {question for question, known in known_answers(store, some).items() if now() - known.asked_at < FRESH}
        due += [question for question in some if question not in fresh]
    return due


def _namesakes(ares: Ares, name: str) -> list[Subject]:
    """Returns the subjects with exactly this name. The register also sends those that merely contain its words."""
    return [subject for subject in ares.by_name(name) if core_words(subject["name"] or "") == core_words(name)]
