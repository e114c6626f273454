"""Reads a run back: each lead in the input's order, with what the crawl found for it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, null, or_, select

from ..record import Company, Listing
from .database import Store
from .forms import company_from, listing_from
from .runs import Run
from .schema import leads, records, sites

BATCH = 500

_LEADS_WITH_SITES = leads.outerjoin(sites, (sites.c.run_id == leads.c.run_id) & (sites.c.id == leads.c.site_id))


@dataclass(slots=True)
class Stored:
    """A lead's record as the site alone gave it. A record that several leads share is `repeated` after the first."""

    company: Company
    cells: dict[str, str] | None = None
    repeated: bool = False
    pending: bool = False  # its site has not been crawled yet
    all_cells: list[dict[str, str]] = field(default_factory=list)  # of all its leads: on the first, if asked for


def stored_batches(store: Store, run: Run, *, evidence: bool, all_cells: bool = False) -> Iterator[list[Stored]]:
    """Holds no transaction open between batches, so the caller may write to the store."""
    page = (
        select(*leads.c["position", "site_id", "listing", "cells", "problem"], sites.c.record_id, sites.c.url)
        .select_from(_LEADS_WITH_SITES)
        .where(leads.c.run_id == run.id, _in_shard(run))
        .order_by(leads.c.position)
        .limit(BATCH)
    )
    seen: set[str] = set()
    position = -1
    while True:
        with store.reading() as connection:
            batch = connection.execute(page.where(leads.c.position > position)).all()
            if not batch:
                return
            if run.shard.count > 1:
                seen |= _of_other_shards(connection, run, {lead.record_id for lead in batch} - seen)
            found = _read_batch(connection, run.id, batch, seen, evidence, all_cells)
        position = batch[-1].position
        yield found


def count_rows(store: Store, run: Run) -> int:
    """The number of rows that a table of this run has at least."""
    counts = select(func.count(leads.c.cells), func.count(sites.c.record_id.distinct())).select_from(_LEADS_WITH_SITES)
    with store.reading() as connection:
        return int(max(connection.execute(counts.where(leads.c.run_id == run.id, _in_shard(run))).one()))


def last_reached(store: Store, record_ids: Collection[str], run_ids: Collection[int]) -> dict[str, Company]:
    """What the latest of these runs that reached each site found on it."""
    query = select(records.c.id, records.c.data).where(
        records.c.run_id.in_(run_ids), records.c.id.in_(record_ids), records.c.status == "ok"
    )
    with store.reading() as connection:
        return {id_: company_from(data) for id_, data in connection.execute(query.order_by(records.c.run_id))}


def _in_shard(run: Run) -> ColumnElement[bool]:
    """Leads without a site belong to the first shard."""
    return run.shard.holds(func.coalesce(sites.c.bucket, 0))


def _of_other_shards(connection: Connection, run: Run, record_ids: set[str]) -> set[str]:
    """Sites of several shards may lead to one record. It goes with the site itself, or else the one that gave it."""
    owner = (sites.c.run_id == run.id) & or_(sites.c.id == records.c.id, sites.c.id == records.c.site_id)
    query = (
        select(records.c.id, run.shard.holds(sites.c.bucket))
        .join(sites, owner)
        .where(records.c.run_id == run.id, records.c.id.in_(record_ids))
        .order_by(sites.c.id == records.c.id)
    )
    return {record_id for record_id, is_ours in dict(connection.execute(query).all()).items() if not is_ours}


def _read_batch(
    connection: Connection, run_id: int, batch: Sequence[Any], seen: set[str], evidence: bool, all_cells: bool
) -> list[Stored]:
    # A directory's further entries for a record add nothing, but each of the user's rows comes back.
    wanted = {lead.record_id for lead in batch if lead.record_id and (lead.cells or lead.record_id not in seen)}
    companies = _companies(connection, run_id, wanted, evidence)
    needs_leads = all_cells or any(lead.listing for lead in batch)
    cells_of = _add_leads(connection, run_id, companies, wanted - seen) if needs_leads else {}
    found = []
    for position, site_id, listing, cells, problem, crawled_id, url in batch:
        record_id = crawled_id or site_id or (listing["id"] if listing else f"row/{position}")
        repeated = record_id in seen
        seen.add(record_id)
        if repeated and not cells:
            continue
        if company := companies.get(crawled_id):
            found.append(Stored(company, cells, repeated, all_cells=[] if repeated else cells_of.get(record_id, [])))
            continue
        company = Company(record_id, url, listings=[listing_from(listing)] if listing else [])
        company.status, company.status_detail = ("unreachable", "not crawled yet") if url else ("no_website", problem)
        found.append(Stored(company, cells, repeated, pending=bool(url)))
    return found


def _companies(connection: Connection, run_id: int, ids: Collection[str], evidence: bool) -> dict[str, Company]:
    query = select(records.c.id, records.c.data, records.c.evidence if evidence else null())
    rows = connection.execute(query.where(records.c.run_id == run_id, records.c.id.in_(ids))).all()
    companies = {id_: company_from(data, stored_evidence) for id_, data, stored_evidence in rows}
    aliases = select(sites.c.record_id, sites.c.id).where(
        sites.c.run_id == run_id, sites.c.record_id.in_(companies), sites.c.id != sites.c.record_id
    )
    for record_id, alias in sorted(connection.execute(aliases)):
        companies[record_id].aliases.append(alias)
    return companies


def _add_leads(
    connection: Connection, run_id: int, companies: dict[str, Company], ids: set[str]
) -> dict[str, list[dict[str, str]]]:
    """Gives these records their listings, and returns the user's rows that led to each."""
    owners = {site: id_ for id_ in ids & companies.keys() for site in (id_, *companies[id_].aliases)}
    query = select(leads.c.position, leads.c.site_id, leads.c.listing, leads.c.cells)
    rows = connection.execute(query.where(leads.c.run_id == run_id, leads.c.site_id.in_(owners)))
    listings: defaultdict[str, dict[str, Listing]] = defaultdict(dict)
    all_cells = defaultdict(list)
    for _, site, listing, cells in sorted(rows):
        if listing:
            listings[owners[site]].setdefault(listing["id"], listing_from(listing))
        if cells:
            all_cells[owners[site]].append(cells)
    for record_id, entries in listings.items():
        companies[record_id].listings = list(entries.values())
    return all_cells
