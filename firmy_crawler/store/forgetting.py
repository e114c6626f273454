"""Erases a site from every run, and remembers only its id, so that it is not crawled again."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Column, Connection, Table, Text, cast, delete, or_, select

from .database import Store
from .register_cache import register_answers
from .schema import Moment, leads, metadata, now, records, sites
from .search import search_sites

forgotten_sites = Table(
    "forgotten",
    metadata,
    Column("id", Text, primary_key=True),
    Column("forgotten_at", Moment, nullable=False),
)


@dataclass(frozen=True, slots=True)
class Erased:
    ids: list[str]  # with the aliases
    records: int
    leads: int


def forgotten(connection: Connection) -> set[str]:
    return set(connection.scalars(select(forgotten_sites.c.id)))


def as_stored(store: Store, site_ids: Mapping[str, str]) -> list[str]:
    """Takes each typed text with its site's id. The id of an entry with no site looks like a URL, and stays whole."""
    listing_id = leads.c.listing["id"].as_string()
    with store.reading() as connection:
        whole = forgotten(connection) | set(connection.scalars(select(listing_id).where(listing_id.in_(site_ids))))
    return [typed if typed in whole else site for typed, site in site_ids.items()]


def forget(store: Store, site_ids: Collection[str]) -> Erased:
    with store.transaction() as connection:
        ids = _with_aliases(connection, site_ids)
        stored = select(records.c.company_in, records.c.company_name).where(records.c.id.in_(ids))
        entries = or_(leads.c.site_id.in_(ids), leads.c.listing["id"].as_string().in_(ids))
        listed = select(leads.c.listing["company_in"].as_string(), leads.c.listing["name"].as_string()).where(entries)
        _drop_answers(connection, {value for row in connection.execute(stored.union(listed)) for value in row if value})
        erased_records = connection.execute(delete(records).where(records.c.id.in_(ids))).rowcount
        erased_leads = connection.execute(delete(leads).where(entries)).rowcount
        connection.execute(delete(sites).where(sites.c.id.in_(ids)))
        connection.execute(delete(search_sites).where(search_sites.c.record_id.in_(ids)))
        rows = [{"id": site, "forgotten_at": now()} for site in ids]
        connection.execute(store.insert(forgotten_sites).on_conflict_do_nothing(), rows)
    _overwrite_freed_space(store)
    return Erased(sorted(ids), erased_records, erased_leads)


def allow_again(store: Store, site_ids: Collection[str]) -> int:
    with store.transaction() as connection:
        return connection.execute(delete(forgotten_sites).where(forgotten_sites.c.id.in_(site_ids))).rowcount


def _with_aliases(connection: Connection, site_ids: Collection[str]) -> set[str]:
    targets = select(sites.c.record_id).where(sites.c.id.in_(site_ids), sites.c.record_id.is_not(None))
    ids = {*site_ids, *connection.scalars(targets)}
    return ids | set(connection.scalars(select(sites.c.id).where(sites.c.record_id.in_(ids))))


def _drop_answers(connection: Connection, values: set[str]) -> None:
    """Drops the register's answers that mention one of these IČOs or names."""
    subjects = cast(register_answers.c.subjects, Text)
    for value in values:
        asked = register_answers.c.question.endswith(f":{value}", autoescape=True)
        connection.execute(delete(register_answers).where(asked | subjects.contains(f'"{value}"', autoescape=True)))


def _overwrite_freed_space(store: Store) -> None:
    """Deleted rows stay readable in SQLite's file, log and full-text index until these are rewritten."""
    if store.path:
        with store.transaction() as connection:
            connection.exec_driver_sql("INSERT INTO search_index (search_index) VALUES ('optimize')")
        with store.reading() as connection:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
