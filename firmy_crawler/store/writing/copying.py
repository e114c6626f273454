"""Copies a run, so that its kept pages can be read again without touching it."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import insert, literal, select, update

from ...items import Page, Site
from ...record import Company
from ..database import Store
from ..forms import company_from, record_row
from ..register_cache import register_runs, run_answers
from ..runs import Run
from ..schema import leads, pages, records, sites
from ..search import index_sites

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
