"""With `-a reuse=DAYS`, gives a run's waiting sites the records that other runs have read within that time."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from ..enrichment.comparison import PrintedValues, are_comparable, read_row
from ..messages import Message
from ..record import ANSWER_PREFIX, Company
from ..sources.lists.companies import PRINTED_NOTE, RowCompany
from ..store.database import Store
from ..store.history import EarlierVisit, earlier_visits, keep_indexed
from ..store.runs import Run, list_runs
from ..store.saving import SiteWriter
from ..store.schema import now

# What the note on a row can say that the site prints.
_CONTACTS: dict[str, Callable[[RowCompany], Any]] = {
    "phone": lambda row: row.phones,
    "email": lambda row: row.emails,
    "address": lambda row: row.address,
}


class Reuse:
    def __init__(self, store: Store, run: Run, days: int, *, has_llm: bool) -> None:
        self._store, self._run, self._has_llm = store, run, has_llm
        self._oldest = now() - timedelta(days=days)
        self._taken = 0

    def note(self) -> str:
        return Message("week.no_reuse_with_llm") if self._has_llm else Message("week.reused", sites=self._taken)

    def take_records(self) -> Iterator[bool]:
        """Yields after each batch, so that the caller can stop."""
        store, run = self._store, self._run
        writer, passed = SiteWriter(store, run), set[str]()
        recent = [other for other in list_runs(store) if other.id != run.id and other.active_at >= self._oldest]
        for source in () if self._has_llm else reversed(recent):
            is_complete = (source.keeps_pages or not run.keeps_pages) and all(
                source.questions.get(name) == table for name, table in run.questions.items()
            )
            for visits in earlier_visits(store, run, source.id):
                taken = []
                for visit in visits:
                    # A site that has since been parked, or read only in part, may no longer state what it did.
                    passed.update([visit.site] if visit.company.status != "ok" else [])
                    if is_complete and visit.site not in passed and self._is_usable(visit):
                        company, note_row = self._with_own_answers(visit.company), partial(_noted, visit)
                        writer.add(visit.site, company, [], visit.pages, found_by=visit.found_by, note_row=note_row)
                        taken.append(company.id)
                writer.flush()
                keep_indexed(store, run.id, taken)
                self._taken += len(taken)
                yield True

    def _is_usable(self, visit: EarlierVisit) -> bool:
        """A reused record keeps its time, so reusing it again does not make it any fresher."""
        company = visit.company
        is_fresh = bool(company.crawled_at) and datetime.fromisoformat(company.crawled_at or "") >= self._oldest
        if not (is_fresh and visit.has_all_fields) or company.llm_status:
            return False
        return all(_printed_roles(visit, cells) is not None for cells in visit.rows_now)

    def _with_own_answers(self, company: Company) -> Company:
        for name in company.answers.keys() - self._run.questions.keys():
            del company.answers[name]
            company.evidence.pop(ANSWER_PREFIX + name, None)
        return company


def _printed_roles(visit: EarlierVisit, cells: dict[str, str]) -> list[str] | None:
    """Returns which of the row's contacts the site prints, or None if only its pages can tell.

    A record leaves out the staff's contacts. So a contact that it lacks is settled only if the earlier visit was made
    for a row with the same one.
    """
    if not are_comparable(tuple(cells)):
        return []
    row, company = read_row(cells), visit.company
    addresses = {address for address in (company.company_address, *company.addresses) if address}
    stated = PrintedValues(set(company.phones), set(company.emails), addresses).note_row(cells).get(PRINTED_NOTE, "")
    printed = []
    for role, value_in in _CONTACTS.items():
        if role in stated:
            printed.append(role)
        elif value_in(row):
            same = next((earlier for earlier in visit.rows_then if value_in(read_row(earlier)) == value_in(row)), None)
            if same is None:
                return None
            printed += [role] if role in same.get(PRINTED_NOTE, "") else []
    return printed


def _noted(visit: EarlierVisit, cells: dict[str, str]) -> dict[str, str]:
    printed = _printed_roles(visit, cells)
    return cells | {PRINTED_NOTE: " ".join(printed)} if printed else cells
