"""Stores the leads that discovery finds, in order, and puts each one's site or search in the queue once.

A lead is a row of the user's list or an entry of a directory. A search looks for the website of a lead that names none.
A forgotten company is one that `firmy forget` has erased.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import orjson
from sqlalchemy import Connection, Table, bindparam, delete, func, select, update

from ..domains import host_of, site_id, web_url
from ..extraction.candidates.names.legal import core_words
from ..items import Lead
from ..messages import Message, reason_of
from .database import Store
from .forgetting import FORGOTTEN, forgotten, forgotten_icos, masked, page_id
from .forms import with_reasons
from .queue import search_id
from .results import EXCLUDED, positions_of
from .runs import bucket_of
from .schema import leads, now, runs, sites

_SITE_COLUMNS = ("run_id", "id", "position", "url", "is_local", "bucket", "wanted")


class LeadWriter:
    """Buffers and stores a run's leads. It resumes at the run's last checkpoint, and drops what was stored after it."""

    def __init__(
        self,
        store: Store,
        run_id: int,
        may_be_local: Callable[[str], bool],
        key_of: Callable[[Lead], str | None] = lambda _: None,
    ) -> None:
        """`may_be_local` says whether a host may have a private address. `key_of` returns a lead's IČO or name key."""
        self._key_of = key_of
        self._store = store
        self._may_be_local = may_be_local
        self._run_id = run_id
        self._leads: list[tuple[Any, ...]] = []
        self._sites: list[tuple[Any, ...]] = []
        with store.transaction() as connection:
            checkpoint = connection.scalar(select(runs.c.checkpoint).where(runs.c.id == run_id)) or {}
            self.count: int = checkpoint.get("leads", 0)
            self.resumed: Any = checkpoint.get("state")
            for table in (leads, sites):
                connection.execute(delete(table).where(table.c.run_id == run_id, table.c.position > self.count))
            if not checkpoint:
                connection.execute(update(runs).where(runs.c.id == run_id).values(incomplete=None))
            self._forgotten = forgotten(connection)
            self._forgotten_icos = forgotten_icos(connection)

    def add(self, lead: Lead) -> None:
        """Buffers a lead, and the queue entry for its site or search.

        If its company is forgotten, a directory's entry is dropped, and a user's row is kept with empty cells.
        """
        url = web_url(lead.website) if lead.website else None
        site = site_id(url) if url else search_id(lead.wanted) if lead.wanted else None
        if self._forgotten and self._is_forgotten(lead, site, url):
            # The user's row keeps its place in the table, with empty cells. A directory's entry is dropped.
            if lead.row is None:
                return
            site, lead = None, Lead(None, row=dict.fromkeys(lead.row, ""), problem=FORGOTTEN)
        self.count += 1
        problem = lead.problem or (Message("site.not_an_address") if lead.website and not site else None)
        listing, cells = (lead.listing and _json(lead.listing)), (None if lead.row is None else _json(lead.row))
        reason = _json(reason_of(problem)) if isinstance(problem, Message) else None
        self._leads.append((self._run_id, self.count, site, lead.website, listing, cells, problem, reason))
        if site and url:
            is_local = self._may_be_local(host_of(url))
            self._sites.append((self._run_id, site, self.count, url, is_local, bucket_of(site), None))
        elif site and lead.wanted:
            # Companies of one name try the same domains, so they go to one shard and take turns.
            bucket = bucket_of(core_words(lead.wanted.names[0]) if lead.wanted.names else site)
            self._sites.append((self._run_id, site, self.count, "", False, bucket, _json(lead.wanted)))

    def _is_forgotten(self, lead: Lead, site: str | None, url: str | None) -> bool:
        """Returns whether the lead's site, page, entry, IČO or (if it has no site) name is on the forgotten list."""
        if self._forgotten & {site, url and page_id(url), lead.listing and lead.listing.id}:
            return True
        # Forgetting one site of a company must not drop the other sites that the user lists under its name.
        keys = self._forgotten_icos if url else self._forgotten
        return bool(keys) and masked(self._key_of(lead) or "") in keys

    def flush(self, **run_values: Any) -> None:
        """Stores the buffered leads, and sets these columns of the run in the same transaction."""
        with self._store.transaction() as connection:
            # Rows that are sorted by site touch each page of the index only once, which is faster.
            _insert(connection, leads, leads.c.keys(), sorted(self._leads, key=lambda row: row[2] or ""))
            _insert(connection, sites, _SITE_COLUMNS, sorted(self._sites))
            connection.execute(update(runs).where(runs.c.id == self._run_id).values(active_at=now(), **run_values))
        self._leads, self._sites = [], []

    def checkpoint(self, state: Any) -> None:
        """Stores the buffered leads with the spider's state, from which an interrupted discovery resumes."""
        self.flush(checkpoint={"leads": self.count, "state": state})

    def mark_incomplete(self, reason: str) -> None:
        """Stores why discovery may have missed some companies. Only the run's first reason is kept."""
        unmarked = update(runs).where(runs.c.id == self._run_id, runs.c.incomplete.is_(None))
        self._store.execute(unmarked.values(with_reasons({"incomplete": reason})))

    def set_notice(self, notice: str) -> None:
        """Stores a message that says what discovery is waiting for."""
        self.flush(**with_reasons({"notice": notice}))

    def finish(self) -> None:
        """Stores the buffered leads, and marks discovery as done."""
        self.flush(checkpoint=None, notice=None, discovered_at=now())


def count_leads(store: Store, run_id: int) -> int:
    return store.scalar(select(func.max(leads.c.position)).where(leads.c.run_id == run_id)) or 0


def excluded_lead(reason: str) -> Lead:
    """Returns what is stored for a lead that `-a exclude=` leaves out: only the reason, so that it can be counted."""
    return Lead(None, problem=EXCLUDED + reason)


def exclude_records(store: Store, run_id: int, reasons: Mapping[str, str]) -> None:
    """Empties all the leads of some records, and marks them as excluded. `reasons` is keyed by the records' ids."""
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
    return Counter({problem.removeprefix(EXCLUDED): count for problem, count in store.rows(query)})


def _json(value: object) -> str:
    return orjson.dumps(value).decode()


def _insert(connection: Connection, table: Table, columns: Sequence[str], rows: list[tuple[Any, ...]]) -> None:
    """Inserts the rows whose keys are new. It uses plain SQL, as SQLAlchemy would double the time of a million rows."""
    if rows:
        marks = ", ".join(["?" if connection.dialect.paramstyle == "qmark" else "%s"] * len(columns))
        statement = f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES ({marks}) ON CONFLICT DO NOTHING"
        connection.exec_driver_sql(statement, rows)
