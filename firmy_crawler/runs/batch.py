"""Extracts many saved sites, in this process or in several, and gives the records in the sites' order."""

import logging
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Protocol

from ..errors import FirmyError
from ..extraction.stages import extract_site, public_text
from ..items import Site
from ..record import Company
from .parents import follow_parent

logger = logging.getLogger(__name__)

SITES_A_TASK = 16
TASKS_A_WORKER = 8  # enough that one slow site leaves no worker idle

Extracted = tuple[Company, list[str]]


class SavedSite(Protocol):
    """Can be pickled, and is read only in the process that extracts it."""

    def load(self) -> Site: ...


def extract_all(sites: Iterable[SavedSite], method: str, models: Path | None, jobs: int = 1) -> Iterator[Company]:
    return (company for company, _ in _in_order(partial(_extract, method, models, False), sites, jobs))


def extract_with_texts(
    sites: Iterable[SavedSite], method: str, models: Path | None, jobs: int = 1
) -> Iterator[Extracted]:
    """Each record with the site's text for the search index."""
    return _in_order(partial(_extract, method, models, True), sites, jobs)


def _in_order(extract: Callable[[SavedSite], Extracted], sites: Iterable[SavedSite], jobs: int) -> Iterator[Extracted]:
    if jobs < 1:
        raise FirmyError("`jobs` must be at least 1.")
    if jobs == 1:
        yield from map(extract, sites)
        return
    remaining = iter(sites)
    tasks: deque[Future[list[Extracted]]] = deque()
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker)
    try:
        while True:
            while len(tasks) < jobs * TASKS_A_WORKER and (some := list(islice(remaining, SITES_A_TASK))):
                tasks.append(pool.submit(_extract_some, extract, some))
            if not tasks:
                return
            yield from tasks.popleft().result()
    except BrokenProcessPool:
        raise FirmyError("A worker process died, perhaps for lack of memory. Try fewer --jobs.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _extract_some(extract: Callable[[SavedSite], Extracted], sites: list[SavedSite]) -> list[Extracted]:
    return list(map(extract, sites))


def _extract(method: str, models: Path | None, with_text: bool, saved: SavedSite) -> Extracted:
    site = saved.load()
    try:
        return extract_site(site, method, models), public_text(site) if with_text else []
    except FirmyError:
        raise
    except Exception as error:  # one strange site must not cost the other million their records
        logger.exception("Extraction failed for %s", site.id)
        return Company(site.id, site.url, status="no_data", status_detail=f"extraction failed: {error!r}"[:200]), []


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    follow_parent()
