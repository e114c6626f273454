"""Deletes all that a store holds within a scope, and leaves no trace of it in a SQLite file."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, delete, or_, select, tuple_, update

from ...domains import site_id
from ..database import Store
from ..decisions import decisions
from ..forgetting import FORGOTTEN, forgotten, forgotten_keys, masked, page_id
from ..identities import ICO_KEY, delete_identities
from ..llm_answers import llm_answers
from ..register_cache import drop_answers
from ..runs import without_sites
from ..schema import leads, now, records, runs, sites
from ..search import search_sites
from .scope import Scope


@dataclass(frozen=True, slots=True)
class Erased:
    records: int
    leads: int


def erase(store: Store, scopes: Iterable[Scope]) -> Erased:
    with store.transaction() as connection:
        counts = [_erase_company(store, connection, scope) for scope in scopes]
        _clear_mentions(connection)
    _overwrite_freed_space(store)
    return Erased(sum(one.records for one in counts), sum(one.leads for one in counts))


def _erase_company(store: Store, connection: Connection, scope: Scope) -> Erased:
    ids = scope.sites | scope.searches
    their_leads = or_(
        leads.c.site_id.in_(ids),
        leads.c.listing["id"].as_string().in_(ids),
        tuple_(leads.c.run_id, leads.c.position).in_(scope.leads),
    )
    their_records = or_(records.c.id.in_(ids), records.c.site_id.in_(scope.sites))
    their_records |= records.c.id.in_(scope.sold) & (records.c.company_in == scope.company.removeprefix(ICO_KEY))
    for page in scope.pages:
        page_leads, page_records = _of_a_tenant(connection, page)
        their_leads, their_records = their_leads | page_leads, their_records | page_records
    drop_answers(connection, _asked_about(connection, scope, their_records, their_leads))
    erased = Erased(
        _drop_records(connection, their_records), connection.execute(delete(leads).where(their_leads)).rowcount
    )
    connection.execute(delete(sites).where(sites.c.id.in_(ids)))
    connection.execute(delete(search_sites).where(search_sites.c.record_id.in_(ids | scope.entries)))
    portals = {site_id(page) for page in scope.pages}  # a portal's digest may have been of the tenant's page
    connection.execute(delete(llm_answers).where(llm_answers.c.record_id.in_(ids | portals)))
    delete_identities(connection, scope.identities, scope.sites | scope.entries)
    company = {"company": masked(scope.company), "forgotten_at": now()}
    rows = [company | {"id": masked(key)} for key in ids | scope.pages | scope.keys]
    connection.execute(store.insert(forgotten_keys).on_conflict_do_nothing(), rows)
    return erased


def _of_a_tenant(connection: Connection, page: str) -> tuple[ColumnElement[bool], ColumnElement[bool]]:
    """The leads that name the page, and the portal's records that were read from it. Its queue forgets the page."""
    site = site_id(page)
    websites = connection.scalars(select(leads.c.website).where(leads.c.site_id == site).distinct())
    theirs = [website for website in websites if page_id(website) == page]
    reached = select(records.c.run_id, records.c.data["url"].as_string()).where(records.c.id == site)
    started = select(sites.c.run_id, sites.c.url).where(sites.c.id == site)
    run_ids = {run_id for run_id, url in connection.execute(reached.union(started)) if page_id(url or "") == page}
    connection.execute(
        update(sites).where(sites.c.id == site, sites.c.run_id.in_(run_ids)).values(url=f"https://{site}/")
    )
    return leads.c.website.in_(theirs), (records.c.id == site) & records.c.run_id.in_(run_ids)


def _drop_records(connection: Connection, chosen: ColumnElement[bool]) -> int:
    """Other sites that shared one of them wait to be crawled again."""
    keys = select(records.c.run_id, records.c.id).where(chosen)
    shared = tuple_(sites.c.run_id, sites.c.record_id).in_(keys)
    connection.execute(update(sites).where(shared).values(status=None, record_id=None, finished_at=None, attempts=0))
    connection.execute(delete(search_sites).where(tuple_(search_sites.c.run_id, search_sites.c.record_id).in_(keys)))
    return connection.execute(delete(records).where(chosen)).rowcount


def _asked_about(
    connection: Connection, scope: Scope, their_records: ColumnElement[bool], their_leads: ColumnElement[bool]
) -> set[str]:
    """Returns the IČOs and names under which the register may have been asked about the company."""
    stated = select(records.c.company_in, records.c.company_name).where(their_records)
    listed = select(leads.c.listing["company_in"].as_string(), leads.c.listing["name"].as_string()).where(their_leads)
    naming = decisions.c.company_id.in_(scope.identities), decisions.c.field.in_(["company_in", "company_name"])
    searched = connection.scalars(select(sites.c.wanted).where(sites.c.id.in_(scope.searches)))
    return {
        *(value for row in connection.execute(stated.union(listed)) for value in row if value),
        *filter(None, connection.scalars(select(decisions.c.value).where(*naming))),
        *(name for wanted in searched for name in wanted["names"]),
        *(key.removeprefix(ICO_KEY) for key in scope.keys if key.startswith(ICO_KEY)),
    }


def _clear_mentions(connection: Connection) -> None:
    """Takes every forgotten site out of the runs' arguments, and out of rows that only kept their place."""
    names = forgotten(connection)
    for run_id, arguments in connection.execute(select(runs.c.id, runs.c.arguments)).all():
        if (cleared := without_sites(arguments, names)) != arguments:
            connection.execute(update(runs).where(runs.c.id == run_id).values(arguments=cleared))
    kept = select(leads.c.run_id, leads.c.position, leads.c.cells).where(leads.c.problem == FORGOTTEN)
    for run_id, position, cells in connection.execute(kept).all():
        if any((cells or {}).values()):
            row = update(leads).where(leads.c.run_id == run_id, leads.c.position == position)
            connection.execute(row.values(cells=dict.fromkeys(cells, "")))


def _overwrite_freed_space(store: Store) -> None:
    """Deleted rows stay readable in SQLite's file, log and full-text index until these are rewritten."""
    if store.path:
        with store.transaction() as connection:
            connection.exec_driver_sql("INSERT INTO search_index (search_index) VALUES ('optimize')")
        with store.reading() as connection:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
