"""Stores finished sites, several in a transaction. A site's record, text, pages and done mark land together."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import orjson
from sqlalchemy import Connection, and_, bindparam, case, delete, exists, insert, literal, select, update

from ..items import Doubt, Page, Site
from ..record import Company
from .caches import register_runs, run_answers
from .database import Store
from .forgetting import FORGOTTEN, forgotten_icos, masked
from .forms import company_from, record_row, with_reasons
from .full_text import index_sites
from .identities import ICO_KEY
from .runs import Run
from .schema import SEARCH_PREFIX, leads, now, pages, records, runs, sites

# The pages of a run that was asked to save them. They wait in the store, so that a crash loses none.


def save_pages(connection: Connection, run_id: int, record_id: str, contents: list[tuple[str, str]]) -> None:
    key = {"run_id": run_id, "record_id": record_id}
    rows = [
        key | {"position": position, "url": url, "content": zlib.compress(content.encode(errors="replace"), 1)}
        for position, (url, content) in enumerate(contents)
    ]
    if rows:
        connection.execute(insert(pages), rows)


def page_lines(store: Store, run: Run) -> Iterator[bytes]:
    """The JSON lines that `firmy extract` reads, each site's home page first. It says why a site is `partial`."""
    visits = and_(sites.c.run_id == records.c.run_id, sites.c.id == records.c.site_id)
    is_partial = and_(pages.c.position == 0, records.c.status == "partial")
    partial_record = case((is_partial, records.c.data))
    query = (
        select(pages.c.record_id, pages.c.url, pages.c.content, partial_record)
        .select_from(pages.join(records).join(sites, visits))
        .where(pages.c.run_id == run.id, run.shard.holds(sites.c.bucket))
        .order_by(pages.c.record_id, pages.c.position)
    )
    with store.reading() as connection:
        for record_id, url, content, partial in connection.execute(query.execution_options(yield_per=100)):
            page = {"id": record_id, "url": url, "encoding": "utf-8", "content": zlib.decompress(content).decode()}
            if partial:
                page |= {"partial": partial["status_detail"]} | {
                    key: partial.get(key) for key in ("reason", "reason_values")
                }
            yield orjson.dumps(page, option=orjson.OPT_APPEND_NEWLINE)


RANKS = {"ok": 0, "partial": 1}
NO_ANSWER = ("unreachable", "blocked")

# Returns one of the user's rows with a note of ours added or removed, or as it was.
NoteRow = Callable[[dict[str, str]], dict[str, str]]

_MARK_DONE = update(sites).where(sites.c.run_id == bindparam("run"), sites.c.id == bindparam("site"))
_MARK_ACTIVE = update(runs).where(runs.c.id == bindparam("run"))
_STILL_LISTED = select(sites.c.id, sites.c.record_id).where(
    sites.c.run_id == bindparam("run"), sites.c.id.in_(bindparam("sites"))
)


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
    mark: Mark
    company: Company | None = None
    row: dict[str, Any] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)
    pages: list[tuple[str, str]] = field(default_factory=list)
    note_row: NoteRow | None = None


class SiteWriter:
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
        """`site_id` is the site as listed. After a redirect it differs from the company's id."""
        if self._forgotten_icos and masked(f"{ICO_KEY}{company.company_in}") in self._forgotten_icos:
            company, texts, pages = Company(company.id, status="refused", status_detail=FORGOTTEN), [], []
        row = record_row(company) | {"run_id": self._run.id, "site_id": site_id}
        kept = [(page.url, page.content) for page in pages if self._run.keeps_pages]
        mark = Mark(company.status, company.id, found_by, doubt=doubt)
        self._finished[site_id] = _Finished(mark, company, row, texts, kept, note_row)
        if kept and sum(len(content) for each in self._finished.values() for _, content in each.pages) > 20_000_000:
            self.flush()  # heavy pages must not pile up until the next tick

    def close(self, site_id: str, mark: Mark) -> None:
        """For an entry that gives no record of its own."""
        self._finished[site_id] = _Finished(mark)

    def flush(self) -> None:
        if not self._finished:
            return
        run, moment = {"run": self._run.id}, now()
        with self._store.transaction() as connection:
            # `firmy forget` may have erased a site while it was being fetched.
            listed = dict(connection.execute(_STILL_LISTED, run | {"sites": list(self._finished)}).all())
            done = {site: self._finished[site] for site in listed}
            for site, earlier in listed.items():
                if earlier:
                    done[site] = self._after_partial(connection, site, earlier, done[site])
            # In the order of the records' ids, so that two nodes cannot deadlock over shared ones.
            in_order = sorted(done.values(), key=lambda finished: finished.mark.record_id or "")
            saved = [(each.company, each.texts) for each in in_order if each.company and self._save(connection, each)]
            index_sites(connection, self._run.id, saved)
            self._note_rows(connection, {site: each.note_row for site, each in done.items() if each.note_row})
            marks = [run | _columns(each.mark) | {"site": site, "finished_at": moment} for site, each in done.items()]
            if marks:
                connection.execute(_MARK_DONE, marks)
            connection.execute(_MARK_ACTIVE, run | {"active_at": moment})
            self._note_answer_names(connection, [company for company, _ in saved])
        self._finished.clear()

    def _note_rows(self, connection: Connection, by_site: dict[str, NoteRow]) -> None:
        of_run = leads.c.run_id == self._run.id
        query = select(leads.c.position, leads.c.site_id, leads.c.cells).where(of_run, leads.c.site_id.in_(by_site))
        for position, site, cells in connection.execute(query).all() if by_site else ():
            if cells and (noted := by_site[site](cells)) != cells:
                connection.execute(update(leads).where(of_run, leads.c.position == position).values(cells=noted))

    def _note_answer_names(self, connection: Connection, companies: list[Company]) -> None:
        """A user's pipeline may add an answer to a few sites only, and a table needs its column from the first row."""
        if new := {name for company in companies for name in company.answers} - self._answer_names:
            known = connection.execute(select(runs.c.questions).where(runs.c.id == self._run.id)).scalar_one()
            questions = known | {name: {} for name in sorted(new) if name not in known}
            connection.execute(update(runs).where(runs.c.id == self._run.id).values(questions=questions))
            self._answer_names |= new

    def _after_partial(self, connection: Connection, site: str, record_id: str, retried: _Finished) -> _Finished:
        """A retry replaces a partial record, unless it got even less."""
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
        """False if a better visit has given the record already."""
        row = finished.row
        while not connection.scalar(self._insert, row):
            same = records.c.run_id == self._run.id, records.c.id == row["id"]
            rival = connection.execute(select(records).where(*same).with_for_update()).mappings().first()
            if rival and rival["site_id"] != row["site_id"] and _precedence(dict(rival)) < _precedence(row):
                return False
            connection.execute(delete(records).where(*same))
        save_pages(connection, self._run.id, row["id"], finished.pages)
        return True


def _columns(mark: Mark) -> dict[str, Any]:
    return with_reasons({name: getattr(mark, name) for name in Mark.__slots__})


def _precedence(row: dict[str, Any]) -> tuple[int, bool, bool, str]:
    """Which visit gives the record when several inputs lead to one site. It does not depend on who finishes first."""
    site = row["site_id"]
    return RANKS.get(row["status"], len(RANKS)), site != row["id"], site.startswith(SEARCH_PREFIX), site


# Copies a run, so that its kept pages can be read again without touching it.


SITES_A_QUERY = 20


@dataclass(frozen=True, slots=True)
class KeptSite:
    """A record with the pages that it was read from, still packed."""

    company: Company
    pages: list[tuple[str, bytes]]

    def load(self) -> Site:
        was = self.company
        site = Site(was.id, [Page(url, zlib.decompress(packed).decode()) for url, packed in self.pages], was.url)
        site.crawled_at = was.crawled_at
        if was.status != "no_data":  # which extraction decides anew
            site.status, site.status_detail = was.status, was.status_detail
        return site


def copy_rows(store: Store, source: Run, target: Run) -> None:
    with store.transaction() as connection:
        for table in (leads, sites, records, pages, register_runs, run_answers):
            columns = [literal(target.id) if column.name == "run_id" else column for column in table.c]
            rows = select(*columns).where(table.c.run_id == source.id)
            connection.execute(insert(table).from_select(table.c.keys(), rows))


def kept_sites(store: Store, run: Run) -> Iterator[KeptSite]:
    """Holds no transaction open between sites, so the caller may write to the store."""
    with store.reading() as connection:
        ids = list(connection.scalars(select(pages.c.record_id).where(pages.c.run_id == run.id, pages.c.position == 0)))
    for start in range(0, len(ids), SITES_A_QUERY):
        some = ids[start : start + SITES_A_QUERY]
        stored = select(records.c.id, records.c.data).where(records.c.run_id == run.id, records.c.id.in_(some))
        kept = select(*pages.c["record_id", "url", "content"]).where(
            pages.c.run_id == run.id, pages.c.record_id.in_(some)
        )
        with store.reading() as connection:
            found = {id_: KeptSite(company_from(data), []) for id_, data in connection.execute(stored)}
            for id_, url, packed in connection.execute(kept.order_by(pages.c.record_id, pages.c.position)):
                found[id_].pages.append((url, packed))
        yield from found.values()


def replace_records(store: Store, run: Run, found: list[tuple[Company, list[str]]], index: bool) -> None:
    with store.transaction() as connection:
        for company, _ in found:
            record = update(records).where(records.c.run_id == run.id, records.c.id == company.id)
            connection.execute(record.values(record_row(company)))
            visits = update(sites).where(sites.c.run_id == run.id, sites.c.record_id == company.id)
            connection.execute(visits.values(status=company.status))
        if index:
            index_sites(connection, run.id, found)
