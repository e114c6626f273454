"""Extracts many saved sites, in this process or in several, and gives the records in the sites' order."""

import asyncio
import logging
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ..enrichment.llm.digest import Digest, digest_of, refuse_plain_questions
from ..errors import FirmyError
from ..extraction.questions.question import Question
from ..extraction.stages import Stage, aggregate, public_text, stages_of
from ..items import Site
from ..messages import Message
from ..record import Company
from .parents import follow_parent

if TYPE_CHECKING:
    from ..enrichment.llm.reader import SecondReader

logger = logging.getLogger(__name__)

SITES_A_TASK = 16
MOST_HTML = 1_500_000  # characters; a group of sites ends with the one that reaches this, which bounds memory
TASKS_A_WORKER = 8  # enough that one slow site leaves no worker idle
SITES_FOR_THE_MODEL = 64  # that wait for a language model's answers together


class Extracted(NamedTuple):
    company: Company
    texts: list[str]  # for the search index, if they were asked for
    digest: Digest | None = None  # for the second reader, if there is one


class SavedSite(Protocol):
    """Can be pickled, and is read only in the process that extracts it."""

    def load(self) -> Site: ...


def extract_all(
    sites: Iterable[SavedSite],
    method: str,
    models: Path | None,
    jobs: int = 1,
    questions: tuple[Question, ...] = (),
    reader: "SecondReader | None" = None,
    with_texts: bool = False,
) -> Iterator[Extracted]:
    if not reader:
        refuse_plain_questions(questions)
    extracted = _in_order(partial(_extract, method, models, questions, with_texts, bool(reader)), sites, jobs)
    return _read_again(extracted, reader) if reader else extracted


def _read_again(extracted: Iterator[Extracted], reader: "SecondReader") -> Iterator[Extracted]:
    """Only this process talks to the language model, so its limits hold for any number of jobs."""

    async def read(group: list[Extracted]) -> None:
        await asyncio.gather(*(reader.read(one.company, one.digest) for one in group if one.digest))

    with asyncio.Runner() as runner:
        try:
            while group := list(islice(extracted, SITES_FOR_THE_MODEL)):
                runner.run(read(group))
                yield from group
        finally:
            runner.run(reader.close())


def _in_order(
    extract: Callable[[list[SavedSite]], list[Extracted]], sites: Iterable[SavedSite], jobs: int
) -> Iterator[Extracted]:
    if jobs < 1:
        raise FirmyError("`jobs` must be at least 1.")
    remaining = iter(sites)
    if jobs == 1:
        while some := list(islice(remaining, SITES_A_TASK)):
            yield from extract(some)
        return
    tasks: deque[Future[list[Extracted]]] = deque()
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker)
    try:
        while True:
            while len(tasks) < jobs * TASKS_A_WORKER and (some := list(islice(remaining, SITES_A_TASK))):
                tasks.append(pool.submit(extract, some))
            if not tasks:
                return
            yield from tasks.popleft().result()
    except BrokenProcessPool:
        raise FirmyError("A worker process died, perhaps for lack of memory. Try fewer --jobs.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _extract(
    method: str,
    models: Path | None,
    questions: tuple[Question, ...],
    with_text: bool,
    with_digest: bool,
    sites: list[SavedSite],
) -> list[Extracted]:
    stages, remaining = stages_of(method, models), iter(sites)
    extracted: list[Extracted] = []
    while len(extracted) < len(sites):
        extracted += _side_by_side(_load_some(remaining, questions), stages, with_text, with_digest)
    return extracted


def _load_some(sites: Iterator[SavedSite], questions: tuple[Question, ...]) -> list[Site]:
    loaded, size = [], 0
    for saved in sites:
        loaded.append(site := saved.load())
        site.questions = questions
        size += sum(len(page.content) for page in site.pages)
        if size >= MOST_HTML:
            break
    return loaded


def _side_by_side(sites: list[Site], stages: list[Stage], with_text: bool, with_digest: bool) -> list[Extracted]:
    """Each stage takes all the sites in turn. Its code and tables then stay in the CPU's caches, which is faster."""
    results: dict[int, Extracted] = {}

    def finish(site: Site) -> None:
        company = aggregate(site)
        texts, digest = public_text(site) if with_text else [], digest_of(site) if with_digest else None
        results[id(site)] = Extracted(company, texts, digest)

    for stage in (*stages, finish):
        for site in [site for site in sites if id(site) not in results]:
            try:
                stage(site)
            except FirmyError:
                raise
            except Exception as error:  # one strange site must not cost the other million their records
                logger.exception("Extraction failed for %s", site.id)
                detail = Message("record.extraction_failed", error=repr(error)[:180])
                failed = Company(site.id, site.url, status="no_data", status_detail=detail)
                failed.answers = {question.name: None for question in site.questions}
                results[id(site)] = Extracted(failed, [])
    return [results[id(site)] for site in sites]


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    follow_parent()
