"""What is known of a site in a run that could not read all of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..enrichment.listings import fill_from_listings
from ..export.columns import FOUND_FIELDS
from ..record import Company
from ..store.database import Store
from ..store.reading.history import last_read

# These say nothing about the company, only that its site could not be read this time.
NOT_READ = {"unreachable", "blocked", "robots", "refused", "pending"}


def known_values(store: Store, companies: list[Company], run_id: int, earlier: Sequence[int]) -> dict[str, Company]:
    """For each of these, its last whole record, with what this run's pages have surely changed since."""
    known = last_read(store, [company.id for company in companies], earlier)
    for id_, partial in last_read(store, known, [run_id], "partial").items():
        known[id_] = updated_by(known[id_], partial)
    for company in companies:
        if company.listings and company.id in known:
            known[company.id].listings = company.listings
            fill_from_listings(known[company.id])
    return known


def updated_by(whole: Company, partial: Company) -> Company:
    """A value is gone, or replaced, only if the page that held it was read."""
    read = {partial.url, *(evidence.page for found in partial.evidence.values() for evidence in found)}
    values: dict[str, Any] = {}
    for field in FOUND_FIELDS:
        was, now, evidence = getattr(whole, field), getattr(partial, field), whole.evidence.get(field, [])
        unseen = [found.value for found in evidence if found.page not in read] if evidence else was
        if isinstance(was, list):
            values[field] = [*now, *(value for value in unseen if value not in now)]
        elif not unseen:
            values[field] = now
    # With the seat's page unread, one of the other addresses passes for the seat, and the rest cannot be told.
    if "company_address" not in values:
        del values["addresses"]
    for guess in ("industry", "org_type", "description", "trade_name"):  # each rests on all the pages together
        values.pop(guess, None)
    return replace(whole, **values)
