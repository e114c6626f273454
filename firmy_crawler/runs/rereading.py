"""Reads a stored run's kept pages with today's models, into a new run."""

from itertools import islice
from pathlib import Path
from typing import Any

from ..enrichment.llm.reader import SecondReader
from ..errors import FirmyError
from ..extraction.questions.question import questions_from
from ..store.database import Store
from ..store.runs import Run, delete_runs, get_run, start_run, update_run
from ..store.saving import copy_rows, kept_sites, replace_records
from ..store.schema import now
from .batch import extract_all

SITES_A_TRANSACTION = 200


def reread_run(
    store: Store,
    source: Run,
    method: str,
    models: Path | None,
    jobs: int,
    ask: dict[str, dict[str, Any]] | None = None,
    reader: SecondReader | None = None,
) -> Run:
    """Extracts the kept pages of `source` into a new run, and returns that run.

    The new run answers the user's questions of `source`, and the further ones in `ask`.
    """
    if not source.keeps_pages:
        raise FirmyError(f"Run {source.id} kept no pages. A crawl keeps them with -a save_pages=FILE.")
    if not source.finished_at:
        raise FirmyError(f"Run {source.id} is unfinished. The command that started it continues it.")
    is_latest = source.crawl == get_run(store).crawl  # the search index holds each site as it was last crawled
    questions = source.questions | (ask or {})
    # The run has a key of its own until it is whole, so that after a kill no crawl takes it for one to continue.
    run = start_run(store, f"rereading {source.id}", source.spider, source.arguments, True, questions, source.crawl)
    try:
        copy_rows(store, source, run)
        sites = kept_sites(store, source)
        found = extract_all(sites, method, models, jobs, questions_from(questions), reader, with_texts=True)
        while batch := [(one.company, one.texts) for one in islice(found, SITES_A_TRANSACTION)]:
            replace_records(store, run, batch, index=is_latest)
    except BaseException:
        delete_runs(store, [run.id])
        raise
    update_run(store, run.id, key=source.key, incomplete=source.incomplete, discovered_at=now(), finished_at=now())
    return get_run(store, run.id)
