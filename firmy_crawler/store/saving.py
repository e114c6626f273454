"""Stores finished sites with their records, texts and pages, and reads the kept pages back."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson
from sqlalchemy import Connection, and_, bindparam, case, delete, exists, insert, literal, select, update

from ..items import Doubt, Page, Site
from ..record import Company
from .database import Store, batches
from .decisions import ICO_KEY
from .forgetting import FORGOTTEN, forgotten_icos, masked
from .forms import company_from, record_row, with_reasons
from .full_text import index_sites
from .runs import Run
from .schema import (
    NO_ANSWER,
    RECORD_FROM_VISIT,
    SEARCH_PREFIX,
    leads,
    now,
    pages,
    records,
    register_runs,
    run_answers,
    runs,
    sites,
)

# A function that returns one of the user's rows with the crawler's notes in it updated.
NoteRow = Callable[[dict[str, str]], dict[str, str]]

_MARK_DONE = update(sites).where(sites.c.run_id == bindparam("run"), sites.c.id == bindparam("site"))
_MARK_ACTIVE = update(runs).where(runs.c.id == bindparam("run"))
_STILL_LISTED = select(sites.c.id, sites.c.record_id).where(
    sites.c.run_id == bindparam("run"), sites.c.id.in_(bindparam("sites"))
)

STATUS_RANKS = {"ok": 0, "partial": 1}

MAX_BUFFERED_CHARACTERS = 20_000_000  # of pages that wait for the next flush

SITES_PER_QUERY = 20


@dataclass(slots=True)
class Mark:
    """How an entry of the queue ended."""

    status: str
    record_id: str | None = None
    found_by: str | None = None
    problem: str | None = None
    doubt: Doubt | None = None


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
        self._store = store
        self._run = run
        self._finished: dict[str, _Finished] = {}
        self._answer_names = set(run.questions)
        self._insert = store.insert(records).on_conflict_do_nothing().returning(records.c.id)
        with store.reading() as connection:
            self._forgotten_icos = forgotten_icos(connection)

    def add(
        self,
        site_id: str,
        company: Company,
        texts: list[str],
        pages: list[Page],
        *,
        found_by: str | None = None,
        doubt: Doubt | None = None,
        note_row: NoteRow | None = None,
    ) -> None:
        """Buffers a site's record with its `texts` for the search index, and its pages if the run keeps them.

        `site_id` is the queue's entry, which after a redirect is not the company's id. `found_by` is the proof by which
        a search found the site, and `doubt` a reason to retry it. `note_row` updates the notes in the user's rows for
        it.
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

    def close(self, site_id: str, mark: Mark) -> None:
        """Buffers the outcome of a queue entry that gives no record of its own, such as a failed search."""
        self._finished[site_id] = _Finished(mark)

    def flush(self) -> None:
        """Stores all that is buffered, in one transaction."""
        if not self._finished:
            return
        run, moment = {"run": self._run.id}, now()
        with self._store.transaction() as connection:
            # `firmy forget` may have erased a site while it was being fetched.
            listed = dict(connection.execute(_STILL_LISTED, run | {"sites": list(self._finished)}).all())
            done = {site: self._finished[site] for site in listed}
            for site, earlier in listed.items():
                if earlier:
                    done[site] = self._retry_outcome(connection, site, earlier, done[site])
            # In the order of the records' ids, so that two nodes cannot deadlock over shared ones.
            in_order = sorted(done.values(), key=lambda finished: finished.mark.record_id or "")
            saved = [(each.company, each.texts) for each in in_order if each.company and self._save(connection, each)]
            index_sites(connection, self._run.id, saved)
            self._update_row_notes(connection, {site: each.note_row for site, each in done.items() if each.note_row})
            marks = [
                run | _mark_columns(each.mark) | {"site": site, "finished_at": moment} for site, each in done.items()
            ]
            if marks:
                connection.execute(_MARK_DONE, marks)
            connection.execute(_MARK_ACTIVE, run | {"active_at": moment})
            self._add_answer_columns(connection, [company for company, _ in saved])
        self._finished.clear()

    def _update_row_notes(self, connection: Connection, by_site: dict[str, NoteRow]) -> None:
        """Applies each site's function to the user's rows that led to that site, and stores the rows that change."""
        of_run = leads.c.run_id == self._run.id
        query = select(leads.c.position, leads.c.site_id, leads.c.cells).where(of_run, leads.c.site_id.in_(by_site))
        for position, site, cells in connection.execute(query).all() if by_site else ():
            if cells and (noted := by_site[site](cells)) != cells:
                connection.execute(update(leads).where(of_run, leads.c.position == position).values(cells=noted))

    def _add_answer_columns(self, connection: Connection, companies: list[Company]) -> None:
        """Adds to the run's questions any new answer names, so that an exported table has a column for each.

        A user's pipeline may add an answer to a few sites only.
        """
        if new := {name for company in companies for name in company.answers} - self._answer_names:
            known = connection.execute(select(runs.c.questions).where(runs.c.id == self._run.id)).scalar_one()
            questions = known | {name: {} for name in sorted(new) if name not in known}
            connection.execute(update(runs).where(runs.c.id == self._run.id).values(questions=questions))
            self._answer_names |= new

    def _retry_outcome(self, connection: Connection, site: str, record_id: str, retried: _Finished) -> _Finished:
        """Returns what to store for a retried site that had the partial record `record_id`.

        That is the old outcome if the retry got no answer or is in doubt. Otherwise it is `retried`, and an old record
        that no site leads to any more is deleted.
        """
        if retried.mark.status in NO_ANSWER or retried.mark.doubt:
            found_by = select(sites.c.found_by).where(sites.c.run_id == self._run.id, sites.c.id == site)
            return _Finished(Mark("partial", record_id, connection.scalar(found_by)))
        if retried.mark.record_id != record_id:
            others = exists().where(sites.c.run_id == self._run.id, sites.c.record_id == record_id, sites.c.id != site)
            connection.execute(
                delete(records).where(records.c.run_id == self._run.id, records.c.id == record_id, ~others)
            )
        return retried

    def _save(self, connection: Connection, finished: _Finished) -> bool:
        """Stores a record and its pages. Returns False if a better visit to the same site has stored it already."""
        row = finished.row
        while not connection.scalar(self._insert, row):
            same = records.c.run_id == self._run.id, records.c.id == row["id"]
            existing = connection.execute(select(records).where(*same).with_for_update()).mappings().first()
            if existing and existing["site_id"] != row["site_id"] and _precedence(dict(existing)) < _precedence(row):
                return False
            connection.execute(delete(records).where(*same))
        _save_pages(connection, self._run.id, row["id"], finished.pages)
        return True


@dataclass(frozen=True, slots=True)
class KeptSite:
    """A stored record with the pages that it was read from."""

    company: Company
    pages: list[Page]

    def load(self) -> Site:
        """Returns the site as the crawl handed it to extraction."""
        record = self.company
        site = Site(record.id, self.pages, record.url, crawled_at=record.crawled_at)
        if record.status != "no_data":  # whether a site has no data is for the new extraction to decide
            site.status, site.status_detail = record.status, record.status_detail
        return site


def page_lines(store: Store, run: Run) -> Iterator[bytes]:
    """Yields the run's kept pages as the JSON lines that `firmy extract` reads.

    Each site's home page comes first. If the site was read only in part, that line says why.
    """
    is_partial = and_(pages.c.position == 0, records.c.status == "partial")
    query = (
        select(pages.c.record_id, pages.c.url, pages.c.content, case((is_partial, records.c.data)))
        .select_from(pages.join(records).join(sites, RECORD_FROM_VISIT))
        .where(pages.c.run_id == run.id, run.shard.holds(sites.c.bucket))
        .order_by(pages.c.record_id, pages.c.position)
    )
    for record_id, url, content, partial in store.stream(query, rows_in_memory=100):
        page = {"id": record_id, "url": url, "encoding": "utf-8", "content": zlib.decompress(content).decode()}
        if partial:
            page["partial"] = partial["status_detail"]
            page |= {key: partial.get(key) for key in ("reason", "reason_values")}
        yield orjson.dumps(page, option=orjson.OPT_APPEND_NEWLINE)


def copy_rows(store: Store, source: Run, target: Run) -> None:
    """Copies all the rows of one run to another, so that its kept pages can be read again without changing it."""
    with store.transaction() as connection:
        for table in (leads, sites, records, pages, register_runs, run_answers):
            columns = [literal(target.id) if column.name == "run_id" else column for column in table.c]
            rows = select(*columns).where(table.c.run_id == source.id)
            connection.execute(insert(table).from_select(table.c.keys(), rows))


def kept_sites(store: Store, run: Run) -> Iterator[KeptSite]:
    """Yields the run's records that have kept pages. No transaction is open in between, so the caller may write."""
    with_pages = select(pages.c.record_id).where(pages.c.run_id == run.id, pages.c.position == 0)
    for ids in batches([id_ for (id_,) in store.rows(with_pages)], SITES_PER_QUERY):
        kept = load_pages(store, run.id, ids)
        query = select(records.c.id, records.c.data).where(records.c.run_id == run.id, records.c.id.in_(ids))
        yield from (KeptSite(company_from(data), kept[id_]) for id_, data in store.rows(query))


def replace_records(store: Store, run: Run, found: list[tuple[Company, list[str]]], index: bool) -> None:
    """Overwrites the run's records with newly extracted ones. `found` has each with the texts of its pages.

    With `index`, it updates the search index too.
    """
    with store.transaction() as connection:
        for company, _ in found:
            record = update(records).where(records.c.run_id == run.id, records.c.id == company.id)
            connection.execute(record.values(record_row(company)))
            visits = update(sites).where(sites.c.run_id == run.id, sites.c.record_id == company.id)
            connection.execute(visits.values(status=company.status))
        if index:
            index_sites(connection, run.id, found)


def load_pages(store: Store, run_id: int, record_ids: Sequence[str]) -> defaultdict[str, list[Page]]:
    """Returns the kept pages of each record, its home page first."""
    query = select(pages).where(pages.c.run_id == run_id, pages.c.record_id.in_(record_ids))
    found = defaultdict(list)
    for row in store.rows(query.order_by(pages.c.record_id, pages.c.position)):
        found[row.record_id].append(Page(row.url, zlib.decompress(row.content).decode()))
    return found


def _mark_columns(mark: Mark) -> dict[str, Any]:
    """Returns the columns of `sites` that record how an entry ended."""
    return with_reasons({name: getattr(mark, name) for name in Mark.__slots__})


def _precedence(row: dict[str, Any]) -> tuple[int, bool, bool, str]:
    """Returns a sort key that picks among several sites' versions of one record, whichever of them finishes first.

    The lowest wins: the best status, then the record's own site, then a listed site before a search.
    """
    site = row["site_id"]
    return STATUS_RANKS.get(row["status"], len(STATUS_RANKS)), site != row["id"], site.startswith(SEARCH_PREFIX), site


def _save_pages(connection: Connection, run_id: int, record_id: str, contents: list[tuple[str, str]]) -> None:
    """Stores a record's pages, compressed and in order. `contents` has each page's URL and HTML."""
    key = {"run_id": run_id, "record_id": record_id}
    rows = [
        key | {"position": position, "url": url, "content": zlib.compress(content.encode(errors="replace"), 1)}
        for position, (url, content) in enumerate(contents)
    ]
    if rows:
        connection.execute(insert(pages), rows)
