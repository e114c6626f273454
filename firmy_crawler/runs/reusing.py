"""With `-a reuse=DAYS`, gives a run's waiting sites the records that other runs have read within that time.

A row (`cells`) is a row of the user's list, and its contacts are its phone, e-mail and address. A crawl notes in the
row which of them appear on the site, so a reused record must be able to supply that note too.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from ..enrichment.comparison import PrintedValues, all_addresses, are_comparable, read_row
from ..messages import Message
from ..record import ANSWER_PREFIX, Company
from ..sources.lists.companies import FOUND_ON_SITE_NOTE
from ..store.database import Store
from ..store.history import EarlierVisit, earlier_visits, move_index_to_run
from ..store.runs import Run, list_runs
from ..store.saving import SiteWriter
from ..store.schema import now

# The roles that a row's note can list as printed on the site, each with the attribute of the row that holds it.
_CONTACTS = {"phone": "phones", "email": "emails", "address": "address"}


class Reuse:
    """Copies fresh records of other runs into one run, the newest first, so that their sites are not fetched."""

    def __init__(self, store: Store, run: Run, days: int, *, has_llm: bool) -> None:
        self._store, self._run, self._has_llm = store, run, has_llm
        self._oldest = now() - timedelta(days=days)
        self._taken = 0

    def note(self) -> str:
        """Returns the line for the run's summary: how many records were reused, or why none could be."""
        return Message("week.no_reuse_with_llm") if self._has_llm else Message("week.reused", sites=self._taken)

    def take_records(self) -> Iterator[bool]:
        """Copies every usable record. Yields after each batch, so that the caller can stop."""
        if self._has_llm:
            return
        store, run = self._store, self._run
        writer, outdated = SiteWriter(store, run), set[str]()
        recent = [other for other in list_runs(store) if other.id != run.id and other.active_at >= self._oldest]
        for source in reversed(recent):
            has_all_we_need = (source.keeps_pages or not run.keeps_pages) and all(
                source.questions.get(name) == table for name, table in run.questions.items()
            )
            for visits in earlier_visits(store, run, source.id):
                taken = []
                for visit in visits:
                    # A site that has since been parked, or read only in part, may no longer state what it did.
                    if visit.company.status != "ok":
                        outdated.add(visit.site)
                    if has_all_we_need and visit.site not in outdated and self._is_usable(visit):
                        company, note_row = (
                            self._without_other_answers(visit.company),
                            partial(_with_printed_note, visit),
                        )
                        writer.add(visit.site, company, [], visit.pages, found_by=visit.found_by, note_row=note_row)
                        taken.append(company.id)
                writer.flush()
                move_index_to_run(store, run.id, taken)
                self._taken += len(taken)
                yield True

    def _is_usable(self, visit: EarlierVisit) -> bool:
        """Returns whether the record is fresh, has all fields, used no language model, and can supply each row's note.

        A reused record keeps its time, so reusing it again does not make it any fresher.
        """
        company = visit.company
        is_fresh = bool(company.crawled_at) and datetime.fromisoformat(company.crawled_at or "") >= self._oldest
        if not (is_fresh and visit.has_all_fields) or company.llm_status:
            return False
        return all(_printed_roles(visit, cells) is not None for cells in visit.rows_now)

    def _without_other_answers(self, company: Company) -> Company:
        """Removes the answers to questions that this run does not ask."""
        for name in company.answers.keys() - self._run.questions.keys():
            del company.answers[name]
            company.evidence.pop(ANSWER_PREFIX + name, None)
        return company


def _printed_roles(visit: EarlierVisit, cells: dict[str, str]) -> list[str] | None:
    """Returns which of "phone", "email" and "address" in the row appear on the site, or None if that needs its pages.

    A record leaves out the staff's contacts. So a contact that it lacks is settled only if the earlier visit was made
    for a row with the same one.
    """
    if not are_comparable(tuple(cells)):
        return []
    row, company = read_row(cells), visit.company
    in_record = PrintedValues(set(company.phones), set(company.emails), set(all_addresses(company)))
    stated = in_record.note_row(cells).get(FOUND_ON_SITE_NOTE, "")
    printed = []
    for role, attribute in _CONTACTS.items():
        if role in stated:
            printed.append(role)
        elif value := getattr(row, attribute):
            same = next((then for then in visit.rows_then if getattr(read_row(then), attribute) == value), None)
            if same is None:
                return None
            if role in same.get(FOUND_ON_SITE_NOTE, ""):
                printed.append(role)
    return printed


def _with_printed_note(visit: EarlierVisit, cells: dict[str, str]) -> dict[str, str]:
    """Returns the user's row with the note of which of its contacts the site prints."""
    printed = _printed_roles(visit, cells)
    return cells | {FOUND_ON_SITE_NOTE: " ".join(printed)} if printed else cells
