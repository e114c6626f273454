"""Writes what discovery finds: every lead in order, and each site once."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import delete, func, insert, select, update

from ..domains import host_of, site_id, web_url
from ..items import Lead
from .database import Store
from .forgetting import forgotten
from .schema import leads, now, runs, sites
from .shards import bucket_of


class LeadWriter:
    """Starts from the run's last checkpoint, or from nothing, and drops what an earlier process wrote after it."""

    def __init__(self, store: Store, run_id: int, may_be_local: Callable[[str], bool]) -> None:
        self._store = store
        self._may_be_local = may_be_local
        self._run_id = run_id
        self._leads: list[dict[str, Any]] = []
        self._sites: list[dict[str, Any]] = []
        with store.transaction() as connection:
            checkpoint = connection.scalar(select(runs.c.checkpoint).where(runs.c.id == run_id)) or {}
            self.count: int = checkpoint.get("leads", 0)
            self.resumed: Any = checkpoint.get("state")
            for table in (leads, sites):
                connection.execute(delete(table).where(table.c.run_id == run_id, table.c.position > self.count))
            self._forgotten = forgotten(connection)

    def add(self, lead: Lead) -> None:
        url = web_url(lead.website) if lead.website else None
        site = site_id(url) if url else None
        if site in self._forgotten or (lead.listing and lead.listing.id in self._forgotten):
            # The user's row keeps its place in the table. A directory's entry is about the site, and goes with it.
            if lead.row is None:
                return
            site, lead = None, Lead(None, row=lead.row, problem="forgotten at the user's request")
        self.count += 1
        key = {"run_id": self._run_id, "position": self.count}
        problem = lead.problem or ("not a web address" if lead.website and not site else None)
        self._leads.append(
            key
            | {"site_id": site, "website": lead.website, "listing": lead.listing, "cells": lead.row, "problem": problem}
        )
        if site and url:
            is_local = self._may_be_local(host_of(url))
            self._sites.append(key | {"id": site, "url": url, "is_local": is_local, "bucket": bucket_of(site)})

    def flush(self, **run_values: Any) -> None:
        with self._store.transaction() as connection:
            if self._leads:
                connection.execute(insert(leads), self._leads)
            if self._sites:
                connection.execute(self._store.insert(sites).on_conflict_do_nothing(), self._sites)
            connection.execute(update(runs).where(runs.c.id == self._run_id).values(active_at=now(), **run_values))
        self._leads, self._sites = [], []

    def checkpoint(self, state: Any) -> None:
        self.flush(checkpoint={"leads": self.count, "state": state})

    def finish(self) -> None:
        self.flush(checkpoint=None, discovered_at=now())


def count_leads(store: Store, run_id: int) -> int:
    with store.reading() as connection:
        return connection.scalar(select(func.max(leads.c.position)).where(leads.c.run_id == run_id)) or 0
