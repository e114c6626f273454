"""Reads a run back: each lead in the input's order, with what the crawl found for it.

A lead is a row of the user's list (`cells`) or an entry of a directory (a listing). Several leads may share a record. A
record's aliases are the listed sites that redirect to it, and a search looks for the website of a lead that has none. A
shard is one process's share of the run's sites.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Select, bindparam, case, func, null, select, type_coerce

from ..messages import Message, restored
from ..record import Company, Listing
from .database import Store, batches
from .forms import company_from, listing_from
from .runs import Run
from .schema import DROPPED, IS_SEARCH, LEADS_WITH_SITES, ROW_PREFIX, SEARCH_PREFIX, Json, leads, records, sites

EXCLUDED = "excluded by "  # starts the problem of a lead that `-a exclude=` leaves out
BATCH = 500  # how many leads one query reads

_REASON = case((sites.c.problem.is_(None), leads.c.problem_reason), else_=sites.c.problem_reason)
_LEADS = select(
    *leads.c["position", "site_id", "listing", "cells"],
    func.coalesce(sites.c.problem, leads.c.problem).label("problem"),
    *sites.c["record_id", "url", "status", "found_by"],
    type_coerce(_REASON, Json).label("reason"),
).select_from(LEADS_WITH_SITES)
_OF_SITES = leads.c.run_id == bindparam("run"), leads.c.site_id.in_(bindparam("sites"))
_LEADS_OF_SITES = select(*leads.c["position", "site_id", "listing", "cells"]).where(*_OF_SITES)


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


def stored_batches(
    store: Store,
    run: Run,
    *,
    evidence: bool,
    all_cells: bool = False,
    only: Collection[str] | None = None,
    detached: Mapping[str, str] | None = None,
) -> Iterator[list[Stored]]:
    """Yields the run's leads with their records, in order and in batches. No transaction is open between batches.

    With `evidence`, the records include their evidence. With `all_cells`, each record comes with the user's rows of all
    the leads that share it. `only` limits the result to the records with these ids or aliases.

    `detached` maps the ids of sites and searches that led to the wrong company to an explanation. Their leads get an
    empty record, with that explanation as its status detail.
    """
    of_run = select(records.c.id, records.c.data, records.c.evidence if evidence else null())
    of_run = of_run.where(records.c.run_id == run.id)
    seen: set[str] = set()
    detached = detached or {}
    for batch in _lead_batches(store, run, only):
        with store.reading() as reader:
            if run.shard.count > 1:
                seen |= _records_of_other_shards(reader, run, {lead.record_id for lead in batch} - seen)
            # A record that was met before is read again only for a user's row, since every row is exported.
            needed = {id_ for _, _, _, cells, _, id_, *_ in batch if id_ and (cells or id_ not in seen)}
            rows = reader.rows(of_run.where(records.c.id.in_(needed)))
            companies = {id_: company_from(data, sources) for id_, data, sources in rows}
            record_by_site = _add_aliases(reader, run.id, companies, detached)
            needs_leads = all_cells or any(lead.listing for lead in batch)
            unseen = {site: id_ for site, id_ in record_by_site.items() if id_ not in seen} if needs_leads else {}
            cells_of = _add_listings(reader, run.id, companies, unseen)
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
            company.status, company.status_detail = "no_website", restored(problem, reason)
            if pending := not is_detached and (bool(url) or (url is not None and status is None)):
                company.status = "pending"
                company.status_detail = Message("record.not_crawled") if url else Message("record.not_looked_for")
            found.append(Stored(company, cells, repeated, pending, [cells] if cells and all_cells else []))
        yield found


def positions_of(store: Store, run_id: int, ids: Collection[str]) -> set[int]:
    """Returns the positions of the leads whose records have these ids, without reading the whole run.

    `ids` may hold the ids or aliases of sites, and the ids of rows and directory entries that have no site.
    """
    of_run = select(sites.c.id, sites.c.record_id).where(sites.c.run_id == run_id)
    of_leads = select(leads.c.position).where(leads.c.run_id == run_id)
    positions: set[int] = set()
    siteless = set(ids)
    for some in batches(ids, BATCH):
        listed = dict(store.rows(of_run.where(sites.c.id.in_(some))))
        record_ids = {*some, *filter(None, listed.values())}
        sharing = dict(store.rows(of_run.where(sites.c.record_id.in_(record_ids))))
        positions.update(store.scalars(of_leads.where(leads.c.site_id.in_({*listed, *sharing}))))
        siteless -= {*listed, *sharing.values()}
    if siteless:
        entry_id = leads.c.listing["id"].as_string()
        rest = of_leads.add_columns(entry_id).select_from(LEADS_WITH_SITES)
        # A directory entry with a website also has a record of its own, if that website has changed owner.
        rows = store.rows(rest.where(sites.c.url.is_(None) | (sites.c.url == "") | entry_id.is_not(None)))
        positions.update(position for position, entry in rows if (entry or f"{ROW_PREFIX}{position}") in siteless)
    return positions


def leads_of_sites(store: Store, run_id: int, site_ids: Collection[str]) -> list[Any]:
    """Returns the position, site, listing and cells of the run's leads that name these sites, in order."""
    return sorted(store.rows(_LEADS_OF_SITES, {"run": run_id, "sites": list(site_ids)})) if site_ids else []


def count_rows(store: Store, run: Run) -> int:
    """Returns a lower bound on the number of rows in an exported table of this run."""
    counts = _leads_of_shard(run).with_only_columns(func.count(leads.c.cells), func.count(sites.c.record_id.distinct()))
    return int(max(store.rows(counts)[0]))


def has_searches(store: Store, run: Run) -> bool:
    """Returns whether the run searches for the website of any company."""
    return bool(store.scalar(select(sites.c.id).where(sites.c.run_id == run.id, IS_SEARCH).limit(1)))


def _leads_of_shard(run: Run) -> Select[Any]:
    """Returns the query for the leads that this process exports. Leads without a site belong to the first shard."""
    return _LEADS.where(leads.c.run_id == run.id, run.shard.holds(func.coalesce(sites.c.bucket, 0)))


def _lead_batches(store: Store, run: Run, only: Collection[str] | None) -> Iterator[Sequence[Any]]:
    """Yields the shard's leads in order and in batches: all of them, or those whose records have the ids in `only`."""
    query = _leads_of_shard(run).order_by(leads.c.position)
    if only is not None:
        for positions in batches(sorted(positions_of(store, run.id, only)), BATCH):
            yield store.rows(query.where(leads.c.position.in_(positions)))
        return
    position = -1
    while batch := store.rows(query.where(leads.c.position > position).limit(BATCH)):
        position = batch[-1].position
        yield batch


def _records_of_other_shards(store: Store, run: Run, record_ids: set[str]) -> set[str]:
    """Returns those of `record_ids` that another process of the run exports, so that none is exported twice.

    Sites of several shards may redirect to one record. The record belongs to the shard of its own site if the list
    names that site, and otherwise to the shard that stored the record.
    """
    is_own_site = sites.c.id == records.c.id
    owner = (sites.c.run_id == run.id) & (is_own_site | (sites.c.id == records.c.site_id))
    query = select(records.c.id, run.shard.holds()).join(sites, owner).order_by(is_own_site)
    is_ours = dict(store.rows(query.where(records.c.run_id == run.id, records.c.id.in_(record_ids))))
    return {record_id for record_id in is_ours if not is_ours[record_id]}


def _add_aliases(store: Store, run_id: int, companies: dict[str, Company], detached: Collection[str]) -> dict[str, str]:
    """Sets `aliases` and `found_by` on the `companies`, which are records by id.

    Returns a dict from the id of each site or search that led to one of the records to that record's id. The sites and
    searches in `detached` are ignored.
    """
    query = select(*sites.c["id", "record_id", "found_by"]).where(sites.c.run_id == run_id)
    rows = [row for row in store.rows(query.where(sites.c.record_id.in_(companies))) if row.id not in detached]
    listed = {record_id for site, record_id, _ in rows if not site.startswith(SEARCH_PREFIX)}
    for site, record_id, found_by in sorted(row for row in rows if row[0] != row[1]):
        company = companies[record_id]
        if not site.startswith(SEARCH_PREFIX):
            company.aliases.append(site)
        elif record_id not in listed:
            company.found_by = company.found_by or found_by
    return {site: record_id for site, record_id, _ in rows}


def _add_listings(
    store: Store, run_id: int, companies: dict[str, Company], record_by_site: dict[str, str]
) -> dict[str, list[dict[str, str]]]:
    """Sets `listings` on the `companies`, which are records by id, and returns the user's rows by record id.

    It reads only the leads of the sites in `record_by_site`, which maps a site's id to its record's id.
    """
    listings: defaultdict[str, dict[str, Listing]] = defaultdict(dict)
    all_cells = defaultdict(list)
    for _, site, listing, cells in leads_of_sites(store, run_id, record_by_site):
        if listing:
            listings[record_by_site[site]].setdefault(listing["id"], listing_from(listing))
        if cells:
            all_cells[record_by_site[site]].append(cells)
    for record_id, entries in listings.items():
        companies[record_id].listings = list(entries.values())
    return all_cells
