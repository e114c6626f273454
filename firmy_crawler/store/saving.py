"""Stores finished sites with their records, texts and pages, and reads the kept pages back.

An entry of the queue is a site to crawl, or a search for a company's website. A `Mark` is an entry's outcome. Kept
pages are the HTML pages that a run saves for later extraction. A shard is one process's share of a run's sites.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson
from sqlalchemy import bindparam, case, exists, literal, select

from ..items import Page, RetryReason, Site
from ..record import Company
from . import schema
from .database import Store, batches
from .forgetting import FORGOTTEN, forgotten_icos, masked
from .forms import company_from, record_row, with_reasons
from .full_text import index_sites
from .results import leads_of_sites
from .runs import Run, get_run, update_run
from .schema import ICO_KEY, NO_ANSWER, RECORD_FROM_VISIT, SEARCH_PREFIX, leads, now, pages, records, sites

# A function that returns a row of the user's list with the crawler's notes updated.
NoteRow = Callable[[dict[str, str]], dict[str, str]]

STATUS_RANKS = {"ok": 0, "partial": 1}
MAX_BUFFERED_CHARACTERS = 20_000_000  # of pages that wait for the next flush
SITES_WITH_PAGES_PER_QUERY = 20


class Mark(NamedTuple):
    """How an entry of the queue ended."""

    status: str
    record_id: str | None = None
    found_by: str | None = None
    problem: str | None = None
    doubt: RetryReason | None = None


@dataclass(slots=True)
class _Finished:
    """A finished entry of the queue that waits to be stored."""

    mark: Mark
    company: Company | None = None
    row: dict[str, Any] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)
    pages: list[tuple[str, str]] = field(default_factory=list)
    note_row: NoteRow | None = None


class SiteWriter:
    """Buffers finished sites and stores several in a transaction, so that a site is stored whole or not at all."""

    def __init__(self, store: Store, run: Run) -> None:
        """Prepares to store the finished sites of one run."""
        self._store, self._run = store, run
        self._finished: dict[str, _Finished] = {}
        self._answer_names = set(run.questions)
        self._forgotten_icos = forgotten_icos(store)
        # These statements are built once, since building one costs more than running it.
        self._insert_record = store.insert_new(records).returning(records.c.id)
        self._update_entry = sites.update().where(sites.c.run_id == run.id, sites.c.id == bindparam("site"))
        entries = select(*sites.c["id", "record_id", "found_by"]).where(sites.c.run_id == run.id)
        self._select_entries = entries.where(sites.c.id.in_(bindparam("sites")))

    def add(
        self,
        site_id: str,
        company: Company,
        texts: list[str],
        pages: list[Page],
        *,
        found_by: str | None = None,
        doubt: RetryReason | None = None,
        note_row: NoteRow | None = None,
    ) -> None:
        """Buffers a site's record with its `texts` for the search index, and its pages if the run keeps them.

        `site_id` is the id of the queue's entry, which after a redirect differs from the record's id. `found_by` is the
        proof by which a search found the site, and `doubt` is a reason to retry the site. `note_row` takes a row of the
        user's list that names the site, and returns it with a note of which of its contacts the site prints.
        """
        if self._forgotten_icos and masked(f"{ICO_KEY}{company.company_in}") in self._forgotten_icos:
            company, texts, pages = Company(company.id, status="refused", status_detail=FORGOTTEN), [], []
        row = record_row(company) | {"run_id": self._run.id, "site_id": site_id}
        kept = [(page.url, page.content) for page in pages if self._run.keeps_pages]
        mark = Mark(company.status, company.id, found_by, doubt=doubt)
        self._finished[site_id] = _Finished(mark, company, row, texts, kept, note_row)
        sizes = (len(content) for each in self._finished.values() for _, content in each.pages)
        if kept and sum(sizes) > MAX_BUFFERED_CHARACTERS:
            self.flush()

    def add_without_record(self, site_id: str, mark: Mark) -> None:
        """Buffers the outcome of a queue entry that gives no record of its own, such as a failed search."""
        self._finished[site_id] = _Finished(mark)

    def flush(self) -> None:
        """Stores all that is buffered, in one transaction."""
        if not self._finished:
            return
        with self._store.transaction() as transaction:
            # A site that `firmy forget` erased while it was being fetched has no entry any more, and is not stored.
            entries = transaction.rows(self._select_entries, {"sites": list(self._finished)})
            done = {entry.id: self._outcome_to_store(transaction, *entry) for entry in entries}
            # In the order of the records' ids, so that two nodes cannot deadlock over shared ones.
            in_order = sorted(done.values(), key=lambda finished: finished.mark.record_id or "")
            saved = [(each.company, each.texts) for each in in_order if each.company and self._save(transaction, each)]
            index_sites(transaction, self._run.id, saved)
            self._update_row_notes(transaction, {site: each.note_row for site, each in done.items() if each.note_row})
            marks = [with_reasons(done[site].mark._asdict()) | {"site": site, "finished_at": now()} for site in done]
            transaction.execute(self._update_entry, marks)
            update_run(transaction, self._run.id, active_at=now())
            # A user's pipeline may add an answer to a few sites only, and an exported table needs a column for it.
            if new := {name for company, _ in saved for name in company.answers} - self._answer_names:
                known = get_run(transaction, self._run.id).questions
                update_run(transaction, self._run.id, questions=known | {name: {} for name in sorted(new - set(known))})
                self._answer_names |= new
        self._finished.clear()

    def _outcome_to_store(
        self, transaction: Store, site: str, partial_id: str | None, found_by: str | None
    ) -> _Finished:
        """Returns the outcome to store for the entry `site`, which is normally the buffered one.

        If this was a retry, `partial_id` and `found_by` describe the partial record of the earlier visit. That record
        is kept if the retry failed. Otherwise it is deleted, unless the new outcome or another site still leads to it.
        """
        new, run_id = self._finished[site], self._run.id
        if partial_id and (new.mark.status in NO_ANSWER or new.mark.doubt):
            return _Finished(Mark("partial", partial_id, found_by))
        if partial_id and partial_id != new.mark.record_id:
            others = exists().where(sites.c.run_id == run_id, sites.c.record_id == partial_id, sites.c.id != site)
            transaction.execute(records.delete().where(records.c.run_id == run_id, records.c.id == partial_id, ~others))
        return new

    def _save(self, transaction: Store, finished: _Finished) -> bool:
        """Stores a record and its pages, and returns True.

        It stores nothing and returns False if another entry has redirected to the same site and given a better record.
        """
        row = finished.row
        while not transaction.scalar(self._insert_record, row):
            same = records.c.run_id == self._run.id, records.c.id == row["id"]
            for existing in transaction.rows(select(records).where(*same).with_for_update()):
                if existing.site_id != row["site_id"] and _precedence(existing._asdict()) < _precedence(row):
                    return False
            transaction.execute(records.delete().where(*same))
        key = {"run_id": self._run.id, "record_id": row["id"]}
        compressed = [
            key | {"position": position, "url": url, "content": zlib.compress(content.encode(errors="replace"), 1)}
            for position, (url, content) in enumerate(finished.pages)
        ]
        transaction.execute(pages.insert(), compressed)
        return True

    def _update_row_notes(self, transaction: Store, by_site: dict[str, NoteRow]) -> None:
        """Rewrites the user's rows that name each site with the function that `by_site` has for that site.

        The function adds a note of which of the row's contacts the site prints. Only changed rows are stored.
        """
        for position, site, _, cells in leads_of_sites(transaction, self._run.id, by_site):
            if cells and (noted := by_site[site](cells)) != cells:
                lead = leads.update().where(leads.c.run_id == self._run.id, leads.c.position == position)
                transaction.execute(lead, {"cells": noted})


def _precedence(row: dict[str, Any]) -> tuple[int, bool, bool, str]:
    """Returns a sort key for a row of `records`, to choose among records of one site that several entries reached.

    The lowest key wins. It prefers the better status, then a direct visit to a redirect, then a listed site to a
    search.
    """
    site = row["site_id"]
    return STATUS_RANKS.get(row["status"], len(STATUS_RANKS)), site != row["id"], site.startswith(SEARCH_PREFIX), site


@dataclass(frozen=True, slots=True)
class KeptSite:
    """A stored record with the pages that it was read from."""

    company: Company
    pages: list[Page]

    def load(self) -> Site:
        """Rebuilds the `Site` item with its pages and fetch status, so that it can go through extraction again."""
        record = self.company
        site = Site(record.id, self.pages, record.url, crawled_at=record.crawled_at)
        if record.status != "no_data":  # whether a site has no data is for the new extraction to decide
            site.status, site.status_detail = record.status, record.status_detail
        return site


def kept_sites(store: Store, run: Run) -> Iterator[KeptSite]:
    """Yields the run's records that have kept pages. No transaction is open in between, so the caller may write."""
    with_pages = select(pages.c.record_id).where(pages.c.run_id == run.id, pages.c.position == 0)
    for ids in batches(store.scalars(with_pages), SITES_WITH_PAGES_PER_QUERY):
        kept = load_pages(store, run.id, ids)
        query = select(records.c.id, records.c.data).where(records.c.run_id == run.id, records.c.id.in_(ids))
        yield from (KeptSite(company_from(data), kept[id_]) for id_, data in store.rows(query))


def page_lines(store: Store, run: Run) -> Iterator[bytes]:
    """Yields the shard's kept pages as the JSON lines that `firmy extract` reads.

    Each site's home page comes first. If the site was read only in part, that line says why.
    """
    if_partial = case(((pages.c.position == 0) & (records.c.status == "partial"), records.c.data))
    query = select(*pages.c["record_id", "url", "content"], if_partial).order_by(pages.c.record_id, pages.c.position)
    query = query.select_from(pages.join(records).join(sites, RECORD_FROM_VISIT))
    for record_id, url, content, partial in store.stream(query.where(pages.c.run_id == run.id, run.shard.holds()), 100):
        page = {"id": record_id, "url": url, "encoding": "utf-8", "content": zlib.decompress(content).decode()}
        if partial:
            page["partial"] = partial["status_detail"]
            page |= {key: partial.get(key) for key in ("reason", "reason_values")}
        yield orjson.dumps(page, option=orjson.OPT_APPEND_NEWLINE)


def load_pages(store: Store, run_id: int, record_ids: Sequence[str]) -> defaultdict[str, list[Page]]:
    """Returns the kept pages of each record, its home page first."""
    query = select(pages).where(pages.c.run_id == run_id, pages.c.record_id.in_(record_ids))
    found = defaultdict(list)
    for row in store.rows(query.order_by(pages.c.record_id, pages.c.position)):
        found[row.record_id].append(Page(row.url, zlib.decompress(row.content).decode()))
    return found


def copy_rows(store: Store, source: Run, target: Run) -> None:
    """Copies all the rows of one run to another, so that its kept pages can be read again without changing it."""
    with store.transaction() as transaction:
        for table in (leads, sites, records, pages, schema.register_runs, schema.run_answers):
            columns = [literal(target.id) if column.name == "run_id" else column for column in table.c]
            rows = select(*columns).where(table.c.run_id == source.id)
            transaction.execute(table.insert().from_select(table.c.keys(), rows))


def replace_records(store: Store, run: Run, found: list[tuple[Company, list[str]]], index: bool) -> None:
    """Overwrites the run's records with the newly extracted ones in `found`, each paired with its pages' texts.

    With `index`, the texts also go into the search index.
    """
    with store.transaction() as transaction:
        for company, _ in found:
            record = records.update().where(records.c.run_id == run.id, records.c.id == company.id)
            transaction.execute(record, record_row(company))
            visits = sites.update().where(sites.c.run_id == run.id, sites.c.record_id == company.id)
            transaction.execute(visits, {"status": company.status})
        if index:
            index_sites(transaction, run.id, found)
