"""Marks the leads that `-a exclude=` leaves out. Such a lead keeps only its position and the reason, to be counted."""

from collections import Counter
from collections.abc import Mapping

from sqlalchemy import bindparam, func, select, update

from ...items import Lead
from ..database import Store
from ..reading.positions import EXCLUDED, positions_of
from ..schema import leads


def excluded_lead(reason: str) -> Lead:
    return Lead(None, problem=EXCLUDED + reason)


def exclude_records(store: Store, run_id: int, reasons: Mapping[str, str]) -> None:
    """Excludes all the leads of some records. `reasons` is keyed by the records' ids."""
    lead = update(leads).where(leads.c.run_id == run_id, leads.c.position == bindparam("at"))
    with store.transaction() as connection:
        for reason in set(reasons.values()):
            ids = [record_id for record_id in reasons if reasons[record_id] == reason]
            emptied = lead.values(site_id=None, website=None, listing=None, cells=None, problem=EXCLUDED + reason)
            if positions := positions_of(connection, run_id, ids):
                connection.execute(emptied, [{"at": position} for position in positions])


def count_excluded(store: Store, run_id: int) -> Counter[str]:
    """Returns the number of excluded rows or entries by reason."""
    is_excluded = leads.c.run_id == run_id, leads.c.problem.startswith(EXCLUDED)
    query = select(leads.c.problem, func.count()).where(*is_excluded).group_by(leads.c.problem)
    with store.reading() as connection:
        return Counter({problem.removeprefix(EXCLUDED): count for problem, count in connection.execute(query)})
