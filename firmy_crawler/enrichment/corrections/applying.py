"""Puts the user's values in place of a site's."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from ...record import Company, Evidence
from ...sources.lists.companies import row_company
from ...sources.saved.hours import hours_text
from ...store.corrections import Correction, list_corrections
from ...store.database import Store
from ...store.reading.results import ROW_PREFIX
from ...text import compact
from ..doubts import BY_USER
from ..likeness import place_of
from .values import CORRECTABLE

OUTDATED = 0.5  # the confidence of a correction whose field the site has changed since


class Corrections:
    """All of a store's corrections, which are few beside its records."""

    def __init__(self, store: Store) -> None:
        self._by_record: dict[str, list[Correction]] = {}
        for correction in list_corrections(store):
            self._by_record.setdefault(correction.record_id, []).append(correction)

    def __bool__(self) -> bool:
        return bool(self._by_record)

    def of(self, company: Company, cells: Mapping[str, str] | None) -> dict[str, Correction]:
        """By field. They follow a site to its new domain, and the latest counts."""
        found = [one for key in keys_of(company, cells) for one in self._by_record.get(key, ())]
        return {one.field: one for one in sorted(found, key=lambda one: one.made_at)}


def keys_of(company: Company, cells: Mapping[str, str] | None) -> list[str]:
    """The ids that its corrections may be kept under. New ones take the first.

    Next week `row/3` may be another company, so a row without a site goes by its IČO, or by its name and town.
    """
    if not company.id.startswith(ROW_PREFIX):
        return [company.id, *company.aliases]
    row = row_company(cells or {})
    if row.company_in:
        return [f"{ROW_PREFIX}ico:{row.company_in}"]
    return [f"{ROW_PREFIX}name:{compact(row.name)}:{compact(row.town or '')}"] if row.name else []


def apply_corrections(company: Company, corrections: Mapping[str, Correction], run_id: int) -> None:
    """To the record as the site alone gave it. An emptied field keeps its evidence, so nothing else fills it."""
    for field, correction in corrections.items():
        if field == "listing_urls":  # the user has confirmed that the site is the listed place's
            company.evidence["listings"] = []
        if field not in CORRECTABLE:
            continue  # it only overrules a difference from the register or a directory
        stated, cited = getattr(company, field), company.evidence.get(field, [])
        values = _listed(correction.value) or [None]
        if run_id >= correction.since_run and _has_changed(company, stated, correction):
            news = next((entry for entry in cited if facts(entry.value) - facts(correction.stated)), None)
            page, sentence = (news.page, news.sentence) if news else (company.url or "", "")
            printed = hours_text(stated) if isinstance(stated, dict) else "; ".join(map(str, _listed(stated)))
            company.evidence[field] = [Evidence(value, page, printed, BY_USER, OUTDATED, sentence) for value in values]
        else:
            company.evidence[field] = [_cited(value, cited) for value in values]
        setattr(company, field, copy(correction.value))
        _carry_through(company, field, stated)


def facts(value: Any) -> set[str]:
    """A value whatever its order, case and punctuation."""
    parts = [f"{day} {spans}" for day, spans in value.items()] if isinstance(value, dict) else _listed(value)
    return {compact(str(part)) for part in parts}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value or value is False else []


def _has_changed(company: Company, stated: Any, correction: Correction) -> bool:
    """A value is gone only if the whole site was read. A site that now agrees with the user is no news."""
    now, then = facts(stated), facts(correction.stated)
    return now != facts(correction.value) and (now != then if company.status == "ok" else bool(now - then))


def _cited(value: Any, cited: list[Evidence]) -> Evidence:
    """A value that the site states too keeps its page."""
    same = next((entry for entry in cited if entry.value == value), None)
    return Evidence(value, same.page if same else "", same.text if same else "", BY_USER, 1.0)


def _carry_through(company: Company, field: str, stated: Any) -> None:
    """To the places where the record repeats the value."""
    value = getattr(company, field)
    struck = [old for old in _listed(stated) if old not in _listed(value)]
    if field == "company_address":
        seat = place_of(value or "")
        company.street, company.postcode, company.city = seat.street, seat.postcode, seat.city
        if "addresses" not in company.evidence or company.evidence["addresses"][0].method != BY_USER:
            company.addresses = [address for address in company.addresses if address != value]
        for branch in (
            company.branches if value and stated and all(one.address != value for one in company.branches) else ()
        ):
            branch.address = value if branch.address == stated else branch.address
    if field in ("company_address", "addresses"):
        company.branches = [branch for branch in company.branches if branch.address not in struck]
    elif field in ("phones", "emails"):
        for branch in company.branches:
            setattr(branch, field, [contact for contact in getattr(branch, field) if contact not in struck])
