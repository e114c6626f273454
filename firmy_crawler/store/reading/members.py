"""Reads which companies a run was given, without their records."""

from collections.abc import Collection, Generator

from sqlalchemy import select, union

from ..database import Store
from ..schema import leads, sites
from .positions import LEADS_WITH_SITES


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
