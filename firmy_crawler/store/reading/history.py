"""Looks at a site across runs."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Executable, FromClause, Text, bindparam, cast, exists, func, literal, or_, select

from ...record import Company
from ..database import Store
from ..forms import company_from
from ..identities import links
from ..register_cache import is_checked, questions_with_news
from ..schema import IS_SEARCH, ROW_PREFIX, leads, records, runs, sites
from .positions import LEADS_WITH_SITES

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
