"""Stores finished sites, several in a transaction. A site's record, text, pages and done mark land together."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from ..items import Page
from ..record import Company
from .database import Store
from .forms import record_row
from .pages import save_pages
from .runs import Run
from .schema import now, records, runs, sites
from .search import index_sites

_MARK_DONE = update(sites).where(sites.c.run_id == bindparam("run"), sites.c.id == bindparam("site"))
_MARK_ACTIVE = update(runs).where(runs.c.id == bindparam("run"))
_STILL_LISTED = select(sites.c.id).where(sites.c.run_id == bindparam("run"), sites.c.id.in_(bindparam("sites")))


@dataclass(slots=True)
class _Finished:
    company: Company
    row: dict[str, Any]
    texts: list[str]
    pages: list[tuple[str, str]]


class SiteWriter:
    def __init__(self, store: Store, run: Run) -> None:
        self._store = store
        self._run = run
        self._finished: dict[str, _Finished] = {}
        self._unconfirmed: set[str] = set()
        self._insert = store.insert(records).on_conflict_do_nothing().returning(records.c.id)

    def confirm(self, site_id: str) -> bool:
        """Whether the site was added, even if it has been flushed since. Asked once for each site."""
        was_added = site_id in self._unconfirmed
        self._unconfirmed.discard(site_id)
        return was_added

    def add(self, site_id: str, company: Company, texts: list[str], pages: list[Page]) -> None:
        """`site_id` is the site as listed. After a redirect it differs from the company's id."""
        row = record_row(company) | {"run_id": self._run.id, "site_id": site_id}
        kept = [(page.url, page.content) for page in pages if self._run.keeps_pages]
        self._finished[site_id] = _Finished(company, row, texts, kept)
        self._unconfirmed.add(site_id)

    def flush(self) -> None:
        if not self._finished:
            return
        run, moment = {"run": self._run.id}, now()
        with self._store.transaction() as connection:
            # `firmy forget` may have erased a site while it was being fetched.
            listed = connection.scalars(_STILL_LISTED, run | {"sites": list(self._finished)})
            companies = {site: self._finished[site].company for site in listed}
            # In the order of the records' ids, so that two nodes cannot deadlock over shared ones.
            in_order = [self._finished[site] for site in sorted(companies, key=lambda site: companies[site].id)]
            saved = [(finished.company, finished.texts) for finished in in_order if self._save(connection, finished)]
            index_sites(connection, self._run.id, saved)
            marks = [
                run | {"site": site, "status": company.status, "record_id": company.id, "finished_at": moment}
                for site, company in companies.items()
            ]
            if marks:
                connection.execute(_MARK_DONE, marks)
            connection.execute(_MARK_ACTIVE, run | {"active_at": moment})
        self._finished.clear()

    def _save(self, connection: Connection, finished: _Finished) -> bool:
        """False if a better visit has given the record already."""
        row = finished.row
        while not connection.scalar(self._insert, row):
            same = records.c.run_id == self._run.id, records.c.id == row["id"]
            rival = connection.execute(select(records).where(*same).with_for_update()).mappings().first()
            if rival and _precedence(dict(rival)) < _precedence(row):
                return False
            connection.execute(delete(records).where(*same))
        save_pages(connection, self._run.id, row["id"], finished.pages)
        return True


def _precedence(row: dict[str, Any]) -> tuple[bool, bool, str]:
    """Which visit gives the record when several inputs lead to one site. It does not depend on who finishes first."""
    return row["status"] != "ok", row["site_id"] != row["id"], row["site_id"]
