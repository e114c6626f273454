"""Reads a run back: each lead in the input's order, with what the crawl found for it.

A lead is a row of the user's list (`cells`) or an entry of a directory (a listing). Several leads may share a record. A
record's aliases are the listed sites that redirect to it, and a search looks for the website of a lead that has none.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, func, null, or_, select, type_coerce

from ..messages import Message, restored
from ..record import Company, Listing
from .database import Store, batches
from .forms import company_from, listing_from
from .runs import Run
from .schema import (
    DROPPED,
    IN_ANY_RUN,
    IS_SEARCH,
    LEADS_WITH_SITES,
    ROW_PREFIX,
    SEARCH_PREFIX,
    Json,
    leads,
    records,
    sites,
)

EXCLUDED = "excluded by "  # starts the problem of a lead that `-a exclude=` leaves out

BATCH = 500  # how many leads one query reads

_REASON = case((sites.c.problem.is_(None), leads.c.problem_reason), else_=sites.c.problem_reason)
_LEADS = select(
    *leads.c["position", "site_id", "listing", "cells"],
    func.coalesce(sites.c.problem, leads.c.problem).label("problem"),
    *sites.c["record_id", "url", "status", "found_by"],
    type_coerce(_REASON, Json).label("reason"),
).select_from(LEADS_WITH_SITES)


@dataclass(slots=True)
class Stored:
    """A lead with its site's record, before the register, the listings and the user's corrections are applied."""

    company: Company
    cells: dict[str, str] | None = None
    repeated: bool = False  # an earlier lead has the same record
    pending: bool = False  # its site has not been crawled, or looked for, yet
    all_cells: list[dict[str, str]] = field(default_factory=list)  # if asked for: the rows of all the record's leads
    found_by: str | None = None  # the proof, if this lead's site was searched for
    is_listed: bool = False  # the list names the record's own site, and not only one that leads to it


def positions_of(connection: Connection, run_id: int, ids: Collection[str]) -> set[int]:
    """Returns the positions of the leads whose records have these ids, without reading the whole run.

    `ids` may hold the ids or aliases of sites, and the ids of rows and directory entries that have no site.
    """
    of_run = select(sites.c.id, sites.c.record_id).where(sites.c.run_id == run_id)
    of_leads = select(leads.c.position).where(leads.c.run_id == run_id)
    positions: set[int] = set()
    siteless = set(ids)
    for some in batches(ids, BATCH):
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


def stored_batches(
    store: Store,
    run: Run,
    *,
    evidence: bool,
    all_cells: bool = False,
    only: Collection[str] | None = None,
    detached: Mapping[str, str] | None = None,
) -> Iterator[list[Stored]]:
    """Yields the run's leads with their records, in order. No transaction is open between batches.

    `evidence` loads the records' evidence too, and `all_cells` the user's rows of all the leads that share a record.
    `only` limits the result to the records with these ids or aliases. `detached` names the sites and searches that led
    to another company's record: their leads get no record, and the mapping's text as their status detail.
    """
    query = _LEADS.where(leads.c.run_id == run.id, _in_shard(run)).order_by(leads.c.position)
    seen: set[str] = set()
    for batch in _all_leads(store, query) if only is None else _leads_of(store, query, run.id, only):
        with store.reading() as connection:
            if run.shard.count > 1:
                seen |= _records_of_other_shards(connection, run, {lead.record_id for lead in batch} - seen)
            found = _read_batch(connection, run.id, batch, seen, evidence, all_cells, detached or {})
        yield found


def count_rows(store: Store, run: Run) -> int:
    """Returns a lower bound on the number of rows in an exported table of this run."""
    counts = select(func.count(leads.c.cells), func.count(sites.c.record_id.distinct())).select_from(LEADS_WITH_SITES)
    return int(max(store.rows(counts.where(leads.c.run_id == run.id, _in_shard(run)))[0]))


def has_searches(store: Store, run: Run) -> bool:
    """Returns whether the run searches for the website of any company."""
    return bool(store.scalar(select(sites.c.id).where(sites.c.run_id == run.id, IS_SEARCH).limit(1)))


def crawl_times(store: Store, record_ids: Collection[str]) -> Sequence[tuple[int, str, str | None]]:
    """Returns the run, the record's id and its `crawled_at` for every stored record of these sites."""
    query = select(records.c.run_id, records.c.id, records.c.data["crawled_at"].as_string())
    return store.rows(query.where(IN_ANY_RUN, records.c.id.in_(record_ids)))


def _all_leads(store: Store, query: Select[Any]) -> Iterator[Sequence[Any]]:
    """Yields the query's leads in batches, each read by a query of its own."""
    position = -1
    while batch := store.rows(query.where(leads.c.position > position).limit(BATCH)):
        position = batch[-1].position
        yield batch


def _leads_of(store: Store, query: Select[Any], run_id: int, ids: Collection[str]) -> Iterator[Sequence[Any]]:
    """Yields, in batches, those of the query's leads whose records have these ids."""
    with store.reading() as connection:
        positions = sorted(positions_of(connection, run_id, ids))
    return (store.rows(query.where(leads.c.position.in_(batch))) for batch in batches(positions, BATCH))


def _in_shard(run: Run) -> ColumnElement[bool]:
    """Returns the SQL condition for the shard's leads. Leads without a site belong to the first shard."""
    return run.shard.holds(func.coalesce(sites.c.bucket, 0))


def _records_of_other_shards(connection: Connection, run: Run, record_ids: set[str]) -> set[str]:
    """Returns those of the records that another shard exports.

    Sites of several shards may lead to one record. It belongs to the shard of its own site if that is listed, and
    otherwise to the shard whose visit gave it.
    """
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
    """Joins a batch of leads with their records. `seen` has the ids of the records met so far, and is updated.

    The last three parameters are those of `stored_batches`.
    """
    # A record that was met before is read again only for a user's row, since every row is exported.
    wanted = {id_ for _, _, _, cells, _, id_, *_ in batch if id_ and (cells or id_ not in seen)}
    query = select(records.c.id, records.c.data, records.c.evidence if evidence else null())
    rows = connection.execute(query.where(records.c.run_id == run_id, records.c.id.in_(wanted))).all()
    companies = {id_: company_from(data, stored_evidence) for id_, data, stored_evidence in rows}
    record_by_site = _add_aliases(connection, run_id, companies, detached)
    needs_leads = all_cells or any(lead.listing for lead in batch)
    unseen = {site: id_ for site, id_ in record_by_site.items() if id_ not in seen} if needs_leads else {}
    cells_of = _add_listings(connection, run_id, companies, unseen) if unseen else {}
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
            found.append(Stored(company, cells, repeated, False, shared, found_by, record_id in record_by_site))
            continue
        company = Company(record_id, url or None, listings=[listing_from(listing)] if listing else [])
        pending = not is_detached and (bool(url) or (url is not None and status is None))
        waiting = Message("record.not_crawled") if url else Message("record.not_looked_for")
        company.status, company.status_detail = (
            ("pending", waiting) if pending else ("no_website", restored(problem, reason))
        )
        found.append(Stored(company, cells, repeated, pending, [cells] if cells and all_cells else []))
    return found


def _add_aliases(
    connection: Connection, run_id: int, companies: dict[str, Company], detached: Collection[str]
) -> dict[str, str]:
    """Sets the records' `aliases` and `found_by`, and returns the record's id for each queue entry that led to one.

    The entries in `detached` are ignored.
    """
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


def _add_listings(
    connection: Connection, run_id: int, companies: dict[str, Company], record_by_site: dict[str, str]
) -> dict[str, list[dict[str, str]]]:
    """Sets the `listings` of these sites' records, and returns the user's rows that led to each record."""
    query = select(leads.c.position, leads.c.site_id, leads.c.listing, leads.c.cells)
    rows = connection.execute(query.where(leads.c.run_id == run_id, leads.c.site_id.in_(record_by_site)))
    listings: defaultdict[str, dict[str, Listing]] = defaultdict(dict)
    all_cells = defaultdict(list)
    for _, site, listing, cells in sorted(rows):
        if listing:
            listings[record_by_site[site]].setdefault(listing["id"], listing_from(listing))
        if cells:
            all_cells[record_by_site[site]].append(cells)
    for record_id, entries in listings.items():
        companies[record_id].listings = list(entries.values())
    return all_cells
