"""Reads a run back: each lead in the input's order, with what the crawl found for it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, func, null, or_, select, type_coerce

from ..messages import Message, restored
from ..record import Company, Listing
from .database import Store
from .forms import company_from, listing_from
from .runs import Run
from .schema import DROPPED, IS_SEARCH, ROW_PREFIX, SEARCH_PREFIX, Json, leads, records, runs, sites

# Finds the leads behind some records without reading the whole run.


IDS_AT_ONCE = 500
EXCLUDED = "excluded by "  # starts the problem of a lead that `-a exclude=` leaves out

LEADS_WITH_SITES = leads.outerjoin(sites, (sites.c.run_id == leads.c.run_id) & (sites.c.id == leads.c.site_id))


def positions_of(connection: Connection, run_id: int, ids: Collection[str]) -> set[int]:
    """Takes the ids or aliases of sites, and the ids of rows and directory entries that have no site."""
    of_run = select(sites.c.id, sites.c.record_id).where(sites.c.run_id == run_id)
    of_leads = select(leads.c.position).where(leads.c.run_id == run_id)
    positions: set[int] = set()
    wanted, siteless = list(ids), set(ids)
    for start in range(0, len(wanted), IDS_AT_ONCE):
        some = wanted[start : start + IDS_AT_ONCE]
        listed = dict(connection.execute(of_run.where(sites.c.id.in_(some))).all())
        record_ids = {*some, *filter(None, listed.values())}
        sharing = dict(connection.execute(of_run.where(sites.c.record_id.in_(record_ids))).all())
        positions.update(connection.scalars(of_leads.where(leads.c.site_id.in_({*listed, *sharing}))))
        siteless -= {*listed, *sharing.values()}
    if siteless:
        entry_id = leads.c.listing["id"].as_string()
        rest = of_leads.add_columns(entry_id).select_from(LEADS_WITH_SITES)
        # A place that lists a site has a record of its own too, if that site is now someone else's.
        rows = connection.execute(rest.where(sites.c.url.is_(None) | (sites.c.url == "") | entry_id.is_not(None)))
        positions.update(position for position, entry in rows if (entry or f"{ROW_PREFIX}{position}") in siteless)
    return positions


BATCH = 500

_LEADS = select(
    *leads.c["position", "site_id", "listing", "cells"],
    func.coalesce(sites.c.problem, leads.c.problem),
    *sites.c["record_id", "url", "status", "found_by"],
    type_coerce(case((sites.c.problem.is_(None), leads.c.problem_reason), else_=sites.c.problem_reason), Json),
).select_from(LEADS_WITH_SITES)


@dataclass(slots=True)
class Stored:
    """A lead's record as the site alone gave it. A record that several leads share is `repeated` after the first."""

    company: Company
    cells: dict[str, str] | None = None
    repeated: bool = False
    pending: bool = False  # its site has not been crawled, or looked for, yet
    all_cells: list[dict[str, str]] = field(default_factory=list)  # of all its leads: on the first, if asked for
    found_by: str | None = None  # of this lead, if its site was looked for
    is_listed: bool = False  # a lead names its site itself


def stored_batches(
    store: Store,
    run: Run,
    *,
    evidence: bool,
    all_cells: bool = False,
    only: Collection[str] | None = None,
    detached: Mapping[str, str] | None = None,
) -> Iterator[list[Stored]]:
    """Holds no transaction open between batches, so the caller may write to the store.

    `only` names records by their ids or aliases, which are then read without walking the run. `detached` names the
    sites and searches that led to another company's record. Their leads get none, and its text as their status detail.
    """
    query = _LEADS.where(leads.c.run_id == run.id, _in_shard(run)).order_by(leads.c.position)
    seen: set[str] = set()
    for batch in _all_leads(store, query) if only is None else _leads_of(store, query, run.id, only):
        with store.reading() as connection:
            if run.shard.count > 1:
                seen |= _of_other_shards(connection, run, {lead.record_id for lead in batch} - seen)
            found = _read_batch(connection, run.id, batch, seen, evidence, all_cells, detached or {})
        yield found


def count_rows(store: Store, run: Run) -> int:
    """The number of rows that a table of this run has at least."""
    counts = select(func.count(leads.c.cells), func.count(sites.c.record_id.distinct())).select_from(LEADS_WITH_SITES)
    with store.reading() as connection:
        return int(max(connection.execute(counts.where(leads.c.run_id == run.id, _in_shard(run))).one()))


def has_searches(store: Store, run: Run) -> bool:
    with store.reading() as connection:
        return bool(connection.scalar(select(sites.c.id).where(sites.c.run_id == run.id, IS_SEARCH).limit(1)))


def crawl_times(store: Store, record_ids: Collection[str]) -> list[tuple[int, str, str | None]]:
    """When each run crawled each of these sites."""
    query = select(records.c.run_id, records.c.id, records.c.data["crawled_at"].as_string())
    with store.reading() as connection:
        rows = connection.execute(query.where(records.c.run_id.in_(select(runs.c.id)), records.c.id.in_(record_ids)))
        return [(run_id, record_id, time) for run_id, record_id, time in rows]


def _all_leads(store: Store, query: Select[Any]) -> Iterator[Sequence[Any]]:
    position = -1
    while True:
        with store.reading() as connection:
            batch = connection.execute(query.where(leads.c.position > position).limit(BATCH)).all()
        if not batch:
            return
        position = batch[-1].position
        yield batch


def _leads_of(store: Store, query: Select[Any], run_id: int, ids: Collection[str]) -> Iterator[Sequence[Any]]:
    with store.reading() as connection:
        positions = sorted(positions_of(connection, run_id, ids))
    for start in range(0, len(positions), BATCH):
        with store.reading() as connection:
            batch = connection.execute(query.where(leads.c.position.in_(positions[start : start + BATCH]))).all()
        yield batch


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
    connection: Connection,
    run_id: int,
    batch: Sequence[Any],
    seen: set[str],
    evidence: bool,
    all_cells: bool,
    detached: Mapping[str, str],
) -> list[Stored]:
    # A directory's further entries for a record add nothing, but each of the user's rows comes back.
    wanted = {id_ for _, _, _, cells, _, id_, *_ in batch if id_ and (cells or id_ not in seen)}
    query = select(records.c.id, records.c.data, records.c.evidence if evidence else null())
    rows = connection.execute(query.where(records.c.run_id == run_id, records.c.id.in_(wanted))).all()
    companies = {id_: company_from(data, stored_evidence) for id_, data, stored_evidence in rows}
    owners = _add_sites(connection, run_id, companies, detached)
    needs_leads = all_cells or any(lead[2] for lead in batch)
    first_met = {site: id_ for site, id_ in owners.items() if id_ not in seen} if needs_leads else {}
    cells_of = _add_leads(connection, run_id, companies, first_met) if first_met else {}
    found = []
    for position, site_id, listing, cells, problem, crawled_id, url, status, found_by, reason in batch:
        if status == DROPPED or (problem and problem.startswith(EXCLUDED)):
            continue
        if is_detached := site_id in detached:
            crawled_id, problem, reason = None, detached[site_id], None
        record_id = crawled_id or (site_id if url else listing["id"] if listing else f"{ROW_PREFIX}{position}")
        repeated = record_id in seen
        seen.add(record_id)
        if repeated and not cells:
            continue
        if company := companies.get(crawled_id):
            shared = [] if repeated else cells_of.get(record_id, [])
            found.append(Stored(company, cells, repeated, False, shared, found_by, record_id in owners))
            continue
        company = Company(record_id, url or None, listings=[listing_from(listing)] if listing else [])
        pending = not is_detached and (bool(url) or (url is not None and status is None))
        waiting = Message("record.not_crawled") if url else Message("record.not_looked_for")
        company.status, company.status_detail = (
            ("pending", waiting) if pending else ("no_website", restored(problem, reason))
        )
        found.append(Stored(company, cells, repeated, pending, [cells] if cells and all_cells else []))
    return found


def _add_sites(
    connection: Connection, run_id: int, companies: dict[str, Company], detached: Collection[str]
) -> dict[str, str]:
    """Gives the records their aliases and `found_by`, and returns the record's id for each site that led to one."""
    query = select(sites.c.id, sites.c.record_id, sites.c.found_by)
    rows = connection.execute(query.where(sites.c.run_id == run_id, sites.c.record_id.in_(companies))).all()
    rows = [row for row in rows if row.id not in detached]
    listed = {record_id for site, record_id, _ in rows if not site.startswith(SEARCH_PREFIX)}
    for site, record_id, found_by in sorted(row for row in rows if row[0] != row[1]):
        company = companies[record_id]
        if not site.startswith(SEARCH_PREFIX):
            company.aliases.append(site)
        elif record_id not in listed:
            company.found_by = company.found_by or found_by
    return {site: record_id for site, record_id, _ in rows}


def _add_leads(
    connection: Connection, run_id: int, companies: dict[str, Company], owners: dict[str, str]
) -> dict[str, list[dict[str, str]]]:
    """Gives these sites' records their listings, and returns the user's rows that led to each."""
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
