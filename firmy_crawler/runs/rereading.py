"""Reads a stored run's kept pages with today's models, into a new run."""

from itertools import islice
from pathlib import Path

from ..errors import FirmyError
from ..store.database import Store
from ..store.runs import Run, delete_runs, get_run, list_runs, start_run, update_run
from ..store.schema import now
from ..store.writing.copying import copy_rows, kept_sites, replace_records
from .batch import extract_with_texts

SITES_A_TRANSACTION = 200


def reread_run(store: Store, source: Run, method: str, models: Path | None, jobs: int) -> Run:
    if not source.keeps_pages:
        raise FirmyError(f"Run {source.id} kept no pages. A crawl keeps them with -a save_pages=FILE.")
    if not source.finished_at:
        raise FirmyError(f"Run {source.id} is unfinished. The command that started it continues it.")
    is_latest = source.id == list_runs(store)[-1].id  # the search index holds each site as it was last crawled
    # Under a key of its own until it is whole, so that after a kill no crawl takes it for its own unfinished run.
    run = start_run(store, f"rereading {source.id}", source.spider, source.arguments, keeps_pages=True)
    try:
        copy_rows(store, source, run)
        found = extract_with_texts(kept_sites(store, source), method, models, jobs)
        while some := list(islice(found, SITES_A_TRANSACTION)):
            replace_records(store, run, some, index=is_latest)
    except BaseException:
        delete_runs(store, [run.id])
        raise
    update_run(store, run.id, key=source.key, incomplete=source.incomplete, discovered_at=now(), finished_at=now())
    return get_run(store, run.id)
