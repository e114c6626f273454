"""Looks at a site across runs."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    FromClause,
    Text,
    bindparam,
    cast,
    exists,
    func,
    literal,
    or_,
    select,
    union,
    update,
)

from ..items import Page
from ..record import Company
from .caches import is_checked, questions_with_news
from .database import Store
from .forms import company_from, has_all_fields
from .full_text import search_sites
from .identities import links
from .results import LEADS_WITH_SITES
from .runs import Run
from .schema import IS_SEARCH, ROW_PREFIX, leads, pages, records, runs, sites

_ITS_RECORD = (records.c.run_id == sites.c.run_id) & (records.c.id == sites.c.record_id)
_ROW_ID = literal(ROW_PREFIX) + cast(leads.c.position, Text)
_RUNS_WITH_SITE = select(records.c.run_id).where(
    records.c.run_id.in_(select(runs.c.id)), records.c.id == bindparam("site")
)
_BESIDE = select(records.c.id).where(
    records.c.run_id.in_(_RUNS_WITH_SITE.correlate(None)), records.c.id.in_(bindparam("others"))
)


def last_read(store: Store, ids: Collection[str], run_ids: Sequence[int], status: str = "ok") -> dict[str, Company]:
    """Returns each site's last record of that status in these runs, which come oldest first. It has its evidence."""
    if not ids or not run_ids:
        return {}
    query = select(*records.c["run_id", "id", "data", "evidence"]).where(
        records.c.run_id.in_(run_ids), records.c.id.in_(ids), records.c.status == status
    )
    with store.reading() as connection:
        rows = sorted(connection.execute(query), key=lambda row: run_ids.index(row.run_id))
    latest = {id_: stored for _, id_, *stored in rows}
    return {id_: company_from(*stored) for id_, stored in latest.items()}


def records_last_reached(
    store: Store, run_id: int, earlier: Sequence[int], statuses: Collection[str]
) -> dict[str, str]:
    """For the run's sites of these statuses, and its searches that met a site which was down: where each last led.

    The keys are the ids that the run's records and rows have. `earlier` has runs, the oldest first.
    """
    then = sites.alias()
    is_down = sites.c.status.in_(statuses) | (sites.c.record_id.is_(None) & sites.c.doubt.in_(["silent", "unread"]))
    query = (
        select(then.c.run_id, func.coalesce(sites.c.record_id, _ROW_ID), then.c.record_id)
        .select_from(LEADS_WITH_SITES.join(then, then.c.run_id.in_(earlier) & (then.c.id == sites.c.id)))
        .where(leads.c.run_id == run_id, sites.c.run_id == run_id, is_down, then.c.status == "ok")
    )
    with store.reading() as connection:
        rows = sorted(connection.execute(query), key=lambda row: earlier.index(row[0]))
    return {id_: reached for _, id_, reached in rows}


def found_sites(store: Store, run_id: int) -> Sequence[tuple[str, str, str | None, str | None]]:
    """Returns each search that found a site: its id, the site, the wanted IČO and the one that the site states."""
    query = select(sites.c.id, records.c.id, sites.c.wanted["company_in"].as_string(), records.c.company_in)
    with store.reading() as connection:
        return connection.execute(query.join(records, _ITS_RECORD).where(sites.c.run_id == run_id, IS_SEARCH)).all()


def redirected_sites(store: Store, run_id: int) -> Sequence[tuple[str, str, str | None, str | None]]:
    """Returns each linked site that redirects to another site of the run's list, with that one's id, IČO and name."""
    other = sites.alias()
    is_listed = exists().where(
        other.c.run_id == run_id,
        other.c.record_id == records.c.id,
        (other.c.id == records.c.id) | other.c.wanted.is_not(None),
    )
    query = select(sites.c.id, *records.c["id", "company_in", "company_name"]).join(records, _ITS_RECORD)
    redirected = sites.c.run_id == run_id, sites.c.id.in_(select(links.c.key)), sites.c.id != sites.c.record_id
    with store.reading() as connection:
        return connection.execute(query.where(*redirected, is_listed)).all()


def were_listed_apart(store: Store, site: str, others: Collection[str]) -> bool:
    """Whether any run has a record of the site and also one of the others."""
    with store.reading() as connection:
        return connection.scalar(_BESIDE, {"site": site, "others": list(others)}) is not None


def sites_that_may_differ(store: Store, old_id: int, new_id: int) -> set[str] | None:
    """Returns the ids of all records but those that both runs stored alike, or None if directory entries may differ."""
    of_both = leads.c.run_id.in_([old_id, new_id])
    before, after = (select(sites.c.id, sites.c.record_id).where(sites.c.run_id == run) for run in (old_id, new_id))
    old, of_new = records.alias(), select(records.c.id).where(records.c.run_id == new_id)
    alike = exists().where(old.c.run_id == old_id, old.c.id == records.c.id, _timeless(old) == _timeless(records))
    unsettled = [records.c.status == "partial", ~alike]
    queries: list[Executable] = [before.except_(after), after.except_(before), after.where(sites.c.record_id.is_(None))]
    rows = select(_ROW_ID).select_from(LEADS_WITH_SITES)
    # A row without a site may be a company that has one in the other run, and decisions may detach a linked site.
    queries += [rows.where(of_both, sites.c.record_id.is_(None)), select(links.c.key)]
    if is_checked(store, old_id) and is_checked(store, new_id):
        # Without an IČO on the site, the register was asked something else.
        unsettled.append(records.c.company_in.is_(None))
        queries.append(of_new.where((literal("ico:") + records.c.company_in).in_(questions_with_news(old_id, new_id))))
    queries.append(of_new.where(or_(*unsettled)))
    with store.reading() as connection:
        if (
            connection.scalar(select(leads.c.position).where(of_both, leads.c.listing.is_not(None)).limit(1))
            is not None
        ):
            return None
        return {name for query in queries for row in connection.execute(query).all() for name in row if name}


def _timeless(table: FromClause) -> ColumnElement[str]:
    return func.replace(cast(table.c.data, Text), func.coalesce(table.c.data["crawled_at"].as_string(), ""), "")


# Reads what another run found on the sites that a run has yet to visit.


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


# Reads which companies a run was given, without their records.


def sample_of_leads(store: Store, run_id: int, step: int) -> list[tuple[set[str], dict[str, str] | None]]:
    """Returns every `step`th lead: the ids of its site as listed and as reached, and its row.

    A lead that has neither, such as an excluded one, says nothing about the list and is left out.
    """
    query = select(leads.c.site_id, sites.c.record_id, leads.c.cells).select_from(LEADS_WITH_SITES)
    with store.reading() as connection:
        rows = connection.execute(query.where(leads.c.run_id == run_id, leads.c.position % step == 0))
        return [({site, record} - {None}, cells) for site, record, cells in rows if site or cells]


def known_sites(store: Store, run_id: int, ids: Collection[str]) -> set[str]:
    """Returns those of the sites that the run lists or has reached."""
    found = (select(id_).where(sites.c.run_id == run_id, id_.in_(ids)) for id_ in (sites.c.id, sites.c.record_id))
    with store.reading() as connection:
        return set(connection.scalars(union(*found)))


def users_rows(store: Store, run_id: int) -> Generator[dict[str, str], None, None]:
    query = select(leads.c.cells).where(leads.c.run_id == run_id, leads.c.cells.is_not(None))
    with store.reading() as connection:
        yield from connection.scalars(query.execution_options(yield_per=1000))
