"""Extracts records from many saved sites, in this process or in several, and gives the records in the sites' order.

`method` selects the stages of extraction, and `models` is a folder of trained models. `questions` are the user's own,
to be answered for each site. The "second reader" (`reader`) is an optional language model that checks and completes a
record. It is sent the site's "digest", which is a selection of the site's passages.
"""

import asyncio
import logging
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import chain, islice, repeat, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from ..enrichment.llm.digest import Digest, digest_of, refuse_plain_questions
from ..errors import FirmyError
from ..extraction.questions.question import Question
from ..extraction.stages import Stage, public_text, stages_of
from ..items import Site
from ..messages import Message
from ..record import Company
from .launch import exit_with_parent

if TYPE_CHECKING:
    from ..enrichment.llm.reader import SecondReader

logger = logging.getLogger(__name__)

MAX_GROUP_SITES = 40
MAX_GROUP_HTML = 4_000_000  # characters; a group of sites ends with the one that reaches this, which bounds memory
_TASKS_PER_WORKER = 4  # enough that one slow site leaves no worker idle
_SITES_PER_LLM_GROUP = 64  # that wait for a language model's answers together


class Extracted(NamedTuple):
    """One site's record, and what else was asked for of its pages."""

    company: Company
    texts: list[str]  # for the search index, if they were asked for
    digest: Digest | None = None  # for the second reader, if there is one


class SavedSite(Protocol):
    """A site that can be pickled, and whose pages are loaded only in the process that extracts it."""

    def load(self) -> Site:
        """Reads the site's pages, and returns the site with them."""


Extractor = Callable[[Iterable[SavedSite]], Iterator[Extracted]]


def extract_all(
    sites: Iterable[SavedSite],
    method: str,
    models: Path | None,
    jobs: int = 1,
    questions: tuple[Question, ...] = (),
    reader: "SecondReader | None" = None,
    with_texts: bool = False,
) -> Iterator[Extracted]:
    """Yields each site's record in the order of the sites, using `jobs` processes and the language model, if any.

    With `with_texts`, each result also holds the site's texts for the search index.
    """
    if jobs < 1:
        raise FirmyError("`jobs` must be at least 1.")
    if not reader:
        refuse_plain_questions(questions)
    extract = partial(_extract_sites, method, models, questions, with_texts, bool(reader))
    extracted = extract(sites) if jobs == 1 else _extract_in_workers(extract, iter(sites), jobs)
    return _with_second_reader(extracted, reader) if reader else extracted


def _with_second_reader(extracted: Iterator[Extracted], reader: "SecondReader") -> Iterator[Extracted]:
    """Yields the results in order, after the language model has checked and completed their records.

    Only the main process calls the model, so that one limit on tokens and requests covers all the workers.
    """

    async def read(group: list[Extracted]) -> None:
        """Sends the digests of all the group's sites to the language model at once, and waits for the answers."""
        await asyncio.gather(*(reader.read(one.company, one.digest) for one in group if one.digest))

    with asyncio.Runner() as runner:
        try:
            while group := list(islice(extracted, _SITES_PER_LLM_GROUP)):
                runner.run(read(group))
                yield from group
        finally:
            runner.run(reader.close())


def _extract_in_workers(extract: Extractor, sites: Iterator[SavedSite], jobs: int) -> Iterator[Extracted]:
    """Has `jobs` worker processes call `extract` on a few sites at a time, and yields the results in order."""
    # The tasks start with one site and grow, so that every worker gets some of a small input.
    sizes = chain(range(1, MAX_GROUP_SITES), repeat(MAX_GROUP_SITES))
    tasks: deque[Future[list[Extracted]]] = deque()
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker)
    try:
        while task_sites := list(islice(sites, next(sizes))):
            tasks.append(pool.submit(_as_list, extract, task_sites))
            if len(tasks) == jobs * _TASKS_PER_WORKER:
                yield from tasks.popleft().result()
        for task in tasks:
            yield from task.result()
    except BrokenProcessPool:
        raise FirmyError("A worker process died, perhaps for lack of memory. Try fewer --jobs.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _as_list(extract: Extractor, sites: list[SavedSite]) -> list[Extracted]:
    """Returns the results of `extract` as a list, which a worker process can send back."""
    return list(extract(sites))


def _extract_sites(
    method: str,
    models: Path | None,
    questions: tuple[Question, ...],
    with_texts: bool,
    with_digest: bool,
    sites: Iterable[SavedSite],
) -> Iterator[Extracted]:
    """Loads and extracts the sites in this process, in groups that are small enough to hold in memory.

    `with_texts` adds each site's texts for the search index to its result, and `with_digest` its digest.
    """
    stages, group, size = stages_of(method, models), [], 0
    for saved in sites:
        group.append(site := saved.load())
        site.questions = questions
        size += sum(len(page.content) for page in site.pages)
        if size >= MAX_GROUP_HTML or len(group) == MAX_GROUP_SITES:
            yield from _extract_group(group, stages, with_texts, with_digest)
            group, size = [], 0
    yield from _extract_group(group, stages, with_texts, with_digest)


def _extract_group(sites: list[Site], stages: list[Stage], with_texts: bool, with_digest: bool) -> list[Extracted]:
    """Extracts the sites and returns their results in order. A site on which a stage fails gets a record that says so.

    Each step of a stage runs on all the sites before the next step starts, which is faster than going site by site.
    """
    results: dict[int, Extracted] = {}

    def steps_of(site: Site) -> Iterator[None]:
        """Runs the stages on one site, yielding after each step, and finally puts the site's result in `results`."""
        try:
            for stage in stages:
                yield from stage(site)
            texts, digest = public_text(site) if with_texts else [], digest_of(site) if with_digest else None
            results[id(site)] = Extracted(cast(Company, site.company), texts, digest)
        except FirmyError:
            raise
        except Exception as error:  # An error on one site must not end the extraction of the others.
            logger.exception("Extraction failed for %s", site.id)
            detail = Message("record.extraction_failed", error=repr(error)[:180])
            failed = Company(site.id, site.url, status="no_data", status_detail=detail)
            failed.answers = {question.name: None for question in site.questions}
            results[id(site)] = Extracted(failed, [])

    for _ in zip_longest(*map(steps_of, sites)):  # each round runs one step on every site
        pass
    return [results[id(site)] for site in sites]


def _start_worker() -> None:
    """Makes a worker process ignore Ctrl-C, and end when its parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C and shuts the pool down.
    exit_with_parent()
