"""Reads what another run found on the sites that a run has yet to visit."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, select, update

from ...items import Page
from ...record import Company
from ..database import Store
from ..forms import company_from, has_all_fields
from ..runs import Run
from ..schema import leads, pages, records, sites
from ..search import search_sites

SITES_A_QUERY, SITES_WITH_PAGES_A_QUERY = 500, 20


@dataclass(frozen=True, slots=True)
class EarlierVisit:
    site: str  # the entry of the queue: a site as listed, or a search
    company: Company
    has_all_fields: bool  # False for a record of an earlier release
    found_by: str | None
    pages: list[Page]  # if the waiting run keeps pages
    rows_then: list[dict[str, str]]  # the user's rows that led to the site
    rows_now: list[dict[str, str]]


def earlier_visits(store: Store, run: Run, source_id: int) -> Iterator[list[EarlierVisit]]:
    """Yields the visits in which the site answered. No transaction is open between batches."""
    then = sites.alias()
    query = (
        select(sites.c.id, records.c.id, records.c.data, records.c.evidence, then.c.found_by)
        .join(then, (then.c.run_id == source_id) & (then.c.id == sites.c.id) & (then.c.is_local == sites.c.is_local))
        .join(records, (records.c.run_id == source_id) & (records.c.id == then.c.record_id))
        .where(sites.c.run_id == run.id, sites.c.status.is_(None), run.shard.holds(sites.c.bucket))
        .where(then.c.status.not_in(["unreachable", "blocked"]))
    )
    with store.reading() as connection:
        waiting = list(connection.scalars(query.with_only_columns(sites.c.id)))
    step = SITES_WITH_PAGES_A_QUERY if run.keeps_pages else SITES_A_QUERY
    for start in range(0, len(waiting), step):
        some = waiting[start : start + step]
        with store.reading() as connection:
            found = connection.execute(query.where(sites.c.id.in_(some), then.c.id.in_(some))).all()
            kept = _pages(connection, source_id, [row[1] for row in found] if run.keeps_pages else [])
            rows_then, rows_now = (_rows(connection, run_id, some) for run_id in (source_id, run.id))
        yield [
            EarlierVisit(
                site,
                company_from(data, evidence),
                has_all_fields(data),
                found_by,
                kept[id_],
                rows_then[site],
                rows_now[site],
            )
            for site, id_, data, evidence, found_by in found
        ]


def keep_indexed(store: Store, run_id: int, record_ids: Collection[str]) -> None:
    """Moves the sites' text in the search index to this run, so that pruning the run that read it does not take it."""
    chosen = search_sites.c.record_id.in_(record_ids), search_sites.c.run_id < run_id
    with store.transaction() as connection:
        connection.execute(update(search_sites).where(*chosen).values(run_id=run_id))


def _rows(connection: Connection, run_id: int, site_ids: list[str]) -> defaultdict[str, list[dict[str, str]]]:
    query = select(leads.c.site_id, leads.c.cells).where(leads.c.run_id == run_id, leads.c.site_id.in_(site_ids))
    found = defaultdict(list)
    for site, cells in connection.execute(query.where(leads.c.cells.is_not(None))):
        found[site].append(cells)
    return found


def _pages(connection: Connection, run_id: int, record_ids: list[str]) -> defaultdict[str, list[Page]]:
    query = select(*pages.c["record_id", "url", "content"]).order_by(pages.c.record_id, pages.c.position)
    found = defaultdict(list)
    for id_, url, packed in connection.execute(
        query.where(pages.c.run_id == run_id, pages.c.record_id.in_(record_ids))
    ):
        found[id_].append(Page(url, zlib.decompress(packed).decode()))
    return found
