"""Stores a run's leads in order, and puts each lead's site or search in the crawl queue once.

A lead is a row of the user's list or an entry of a directory, and discovery is the phase in which a spider collects the
leads. A search looks for the website of a lead that names none. A forgotten company is one that `firmy forget` has
erased.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from hashlib import blake2b
from typing import Any

from sqlalchemy import Table, bindparam, func, select

from ..domains import host_of, site_id, web_url
from ..extraction.candidates.names.legal import core_words
from ..items import Lead, Wanted
from ..messages import Message, reason_of
from .database import Store, json_text
from .forgetting import FORGOTTEN, forgotten, forgotten_icos, masked, page_id
from .forms import with_reasons
from .results import EXCLUDED, positions_of
from .runs import update_run
from .schema import SEARCH_PREFIX, leads, now, runs, sites

_SITE_COLUMNS = ("run_id", "id", "position", "url", "is_local", "bucket", "wanted")
# Stores hold ids of searches that were made from these fields of Wanted, in this order.
_IDENTIFYING = ("names", "company_in", "town", "postcode", "address", "phones", "has_namesake")


class LeadWriter:
    """Buffers and stores a run's leads. It resumes at the run's last checkpoint, and drops what was stored after it."""

    def __init__(
        self,
        store: Store,
        run_id: int,
        may_be_local: Callable[[str], bool],
        key_of: Callable[[Lead], str | None] = lambda _: None,
    ) -> None:
        """Prepares to add leads to the run, and deletes the leads that were stored after the run's last checkpoint.

        `may_be_local` says whether the user allows a host to have a private IP address. `key_of` returns the IČO or
        name by which a lead is looked up among the forgotten companies.
        """
        self._store, self._run_id, self._may_be_local, self._key_of = store, run_id, may_be_local, key_of
        self._forgotten, self._forgotten_icos = forgotten(store), forgotten_icos(store)
        self._leads: list[tuple[Any, ...]] = []
        self._sites: list[tuple[Any, ...]] = []
        checkpoint = store.scalar(select(runs.c.checkpoint).where(runs.c.id == run_id)) or {}
        self.count: int = checkpoint.get("leads", 0)
        self.resumed: Any = checkpoint.get("state")
        with store.transaction() as transaction:
            for table in (leads, sites):
                transaction.execute(table.delete().where(table.c.run_id == run_id, table.c.position > self.count))
            if not checkpoint:
                update_run(transaction, run_id, incomplete=None)

    def add(self, lead: Lead) -> None:
        """Buffers a lead, and the queue entry for its site or search.

        If its company is forgotten, a directory's entry is dropped, and a user's row is kept with empty cells.
        """
        url = web_url(lead.website) if lead.website else None
        site = site_id(url) if url else search_id(lead.wanted) if lead.wanted else None
        if self._forgotten and self._is_forgotten(lead, site, url):
            if lead.row is None:
                return
            site, lead = None, Lead(None, row=dict.fromkeys(lead.row, ""), problem=FORGOTTEN)
        self.count += 1
        problem = lead.problem or (Message("site.not_an_address") if lead.website and not site else None)
        listing = lead.listing and json_text(lead.listing)
        cells = None if lead.row is None else json_text(lead.row)
        reason = json_text(reason_of(problem)) if isinstance(problem, Message) else None
        self._leads.append((self._run_id, self.count, site, lead.website, listing, cells, problem, reason))
        if site and url:
            is_local = self._may_be_local(host_of(url))
            self._sites.append((self._run_id, site, self.count, url, is_local, _bucket_of(site), None))
        elif site and lead.wanted:
            # Companies of one name guess the same domains, so one process gets all their searches.
            bucket = _bucket_of(core_words(lead.wanted.names[0]) if lead.wanted.names else site)
            self._sites.append((self._run_id, site, self.count, "", False, bucket, json_text(lead.wanted)))

    def _is_forgotten(self, lead: Lead, site: str | None, url: str | None) -> bool:
        """Returns whether the lead's site, page, entry, IČO or (if it has no site) name is on the forgotten list."""
        if self._forgotten & {site, url and page_id(url), lead.listing and lead.listing.id}:
            return True
        # Forgetting one site of a company must not drop the other sites that the user lists under its name.
        keys = self._forgotten_icos if url else self._forgotten
        return bool(keys) and masked(self._key_of(lead) or "") in keys

    def flush(self, **run_values: Any) -> None:
        """Stores the buffered leads, and in the same transaction sets the run's columns to `run_values`."""
        with self._store.transaction() as transaction:
            # Rows that are sorted by site touch each page of the index only once, which is faster.
            _insert(transaction, leads, leads.c.keys(), sorted(self._leads, key=lambda row: row[2] or ""))
            _insert(transaction, sites, _SITE_COLUMNS, sorted(self._sites))
            update_run(transaction, self._run_id, active_at=now(), **run_values)
        self._leads, self._sites = [], []

    def checkpoint(self, state: Any) -> None:
        """Stores the buffered leads with the spider's state, from which an interrupted discovery resumes."""
        self.flush(checkpoint={"leads": self.count, "state": state})

    def mark_incomplete(self, reason: str) -> None:
        """Stores why discovery may have missed some companies. Only the run's first reason is kept."""
        unmarked = runs.update().where(runs.c.id == self._run_id, runs.c.incomplete.is_(None))
        self._store.execute(unmarked.values(with_reasons({"incomplete": reason})))

    def set_notice(self, notice: str) -> None:
        """Stores a progress message for the user, which says what discovery is waiting for."""
        self.flush(notice=notice)

    def finish(self) -> None:
        """Stores the buffered leads, and marks discovery as done."""
        self.flush(checkpoint=None, notice=None, discovered_at=now())


def search_id(wanted: Wanted) -> str:
    """Returns the id of a search in the queue: a hash of the company's details, and so the same in every run."""
    described = json_text({name: getattr(wanted, name) for name in _IDENTIFYING})
    return SEARCH_PREFIX + blake2b(described.encode(), digest_size=10).hexdigest()


def count_leads(store: Store, run_id: int) -> int:
    """Returns how many leads the run was given, counting those that were excluded or erased later."""
    return store.scalar(select(func.max(leads.c.position)).where(leads.c.run_id == run_id)) or 0


def excluded_lead(reason: str) -> Lead:
    """Returns an empty lead that stands in for a lead which `-a exclude=` leaves out, and holds only the `reason`."""
    return Lead(None, problem=EXCLUDED + reason)


def exclude_records(store: Store, run_id: int, reasons: Mapping[str, str]) -> None:
    """Empties the leads that led to some records, and marks those leads as left out by `-a exclude=`.

    `reasons` maps the id of each such record to the reason for its exclusion.
    """
    lead = leads.update().where(leads.c.run_id == run_id, leads.c.position == bindparam("at"))
    with store.transaction() as transaction:
        for reason in set(reasons.values()):
            positions = positions_of(transaction, run_id, [id_ for id_ in reasons if reasons[id_] == reason])
            emptied = lead.values(site_id=None, website=None, listing=None, cells=None, problem=EXCLUDED + reason)
            transaction.execute(emptied, [{"at": position} for position in positions])


def count_excluded(store: Store, run_id: int) -> Counter[str]:
    """Counts, by reason, the run's leads that `-a exclude=` left out."""
    is_excluded = leads.c.run_id == run_id, leads.c.problem.startswith(EXCLUDED)
    query = select(leads.c.problem, func.count()).where(*is_excluded).group_by(leads.c.problem)
    return Counter({problem.removeprefix(EXCLUDED): count for problem, count in store.rows(query)})


def _bucket_of(key: str) -> int:
    """Returns the stable hash of a site's id or a company's name that decides which process of a run takes it."""
    return zlib.crc32(key.encode()) >> 1  # fits a signed 32-bit column


def _insert(transaction: Store, table: Table, columns: Sequence[str], rows: list[tuple[Any, ...]]) -> None:
    """Inserts the rows whose keys are new. It uses plain SQL, as SQLAlchemy would double the time of a million rows."""
    if rows:
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        transaction.execute_sql(f"INSERT INTO {table.name} ({names}) VALUES ({marks}) ON CONFLICT DO NOTHING", rows)
