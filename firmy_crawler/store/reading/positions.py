"""Finds the leads behind some records without reading the whole run."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from ..schema import ROW_PREFIX, leads, sites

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
