"""Looks at a site across runs."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Executable, FromClause, Text, cast, exists, func, literal, or_, select

from ...record import Company
from ..corrections import corrections
from ..database import Store
from ..forms import company_from
from ..register_cache import is_checked, questions_with_news
from ..schema import IS_SEARCH, leads, records, sites
from .positions import ROW_PREFIX


def last_read(store: Store, ids: Collection[str], run_ids: Collection[int], status: str = "ok") -> dict[str, Company]:
    """What the latest of these runs in which each site had that status found on it, with the evidence."""
    if not ids or not run_ids:
        return {}
    query = select(records.c.id, records.c.data, records.c.evidence).where(
        records.c.run_id.in_(run_ids), records.c.id.in_(ids), records.c.status == status
    )
    with store.reading() as connection:
        latest = {id_: stored for id_, *stored in connection.execute(query.order_by(records.c.run_id))}
    return {id_: company_from(*stored) for id_, stored in latest.items()}


def not_found_again(store: Store, old_id: int, new_id: int) -> set[str]:
    """The sites that the old run found for a row, and that the new one looked for in vain or not yet."""
    in_vain = select(sites.c.id).where(sites.c.run_id == new_id, IS_SEARCH, sites.c.record_id.is_(None))
    found = select(sites.c.record_id).where(sites.c.run_id == old_id, sites.c.id.in_(in_vain.correlate(None)))
    with store.reading() as connection:
        return set(filter(None, connection.scalars(found)))


def sites_that_may_differ(store: Store, old_id: int, new_id: int) -> set[str] | None:
    """All but those that both runs stored alike. None where a directory may tell any two apart."""
    of_both = leads.c.run_id.in_([old_id, new_id])
    before, after = (select(sites.c.id, sites.c.record_id).where(sites.c.run_id == run) for run in (old_id, new_id))
    old, of_new = records.alias(), select(records.c.id).where(records.c.run_id == new_id)
    alike = exists().where(old.c.run_id == old_id, old.c.id == records.c.id, _timeless(old) == _timeless(records))
    unsettled = [records.c.status == "partial", ~alike]
    queries: list[Executable] = [before.except_(after), after.except_(before), after.where(sites.c.record_id.is_(None))]
    if is_checked(store, old_id) and is_checked(store, new_id):
        # Without an IČO on the site, or with a corrected one, the register was asked something else.
        unsettled.append(records.c.company_in.is_(None))
        queries += [
            of_new.where((literal("ico:") + records.c.company_in).in_(questions_with_news(old_id, new_id))),
            select(corrections.c.record_id).where(corrections.c.field == "company_in"),
            select(literal(ROW_PREFIX) + cast(leads.c.position, Text)).where(of_both, leads.c.site_id.is_(None)),
        ]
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
