"""Joins what a run stores apart: the sites' facts, listings, the user's rows and corrections, and the state register.

A listing is a directory or register entry that led to a company, and a place is a business in a directory. A `Stored`
is a site's record with the row of the user's input list that led to it. A decision is the user's correction or
confirmation of a field. `only` limits a method to the records with those ids or aliases, and `evidence` says whether to
load each value's source.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from ..enrichment.comparison import place_of
from ..enrichment.corrections import apply_corrections, log_of, outcomes
from ..enrichment.identities import Identities
from ..enrichment.listings import fill_from_listings, separate_lost_places
from ..enrichment.register import add_register, against_rows, ask_for_run, question_about, registered, run_answers
from ..messages import Message
from ..record import Company
from ..sources.geography.locating import fill_geography
from ..store.caches import is_register_checked, mark_register_checked
from ..store.database import Store
from ..store.decisions import Decision
from ..store.full_text import index_values
from ..store.results import Stored, count_rows, has_searches, stored_batches
from ..store.runs import Run
from .exporters import Exporter
from .results import ExportRow, ExportSummary

MOST_SITES_NAMED = 5  # in a warning

# For a site that prints no IČO, these follow from the row, whose own IČO or name the register was asked about.
_FROM_THE_ROW = ("company_in", "evidence", "municipality", "district", "region")
_ASKED_BY = ("company_in", "company_name", "company_address", "country")  # the fields by which the register is asked


class RunExport:
    """Reads one run's joined records. Its counts and warnings collect in `exported` as `results` is read."""

    def __init__(self, store: Store, run: Run) -> None:
        """Prepares to read the run from the store, with empty counts."""
        self.store, self.run = store, run
        self.exported = ExportSummary()
        self._decided: dict[str, dict[str, Decision]] = {}  # the decision in force, by record id and field
        self.identities = Identities(store, run)

    def check_size(self, exporters: Iterable[type[Exporter]]) -> None:
        """Raises, before any work is done, if the run has more rows than one of these formats can hold."""
        for exporter in exporters:
            if exporter.most_rows:
                exporter.check_size(count_rows(self.store, self.run))

    def ask_register(self, base_url: str | None = None, directors: bool = False) -> Iterator[bool]:
        """Looks up in the state register the run's companies that have no stored answer, and stores the answers.

        It yields after each request, so that the caller can stop. `directors` also fetches each company's directors. An
        outage adds a warning.
        """
        mark_register_checked(self.store, self.run.id)
        batches = map(self._corrected_and_filled, self._batches(evidence=False))
        questions = (question_about(stored.company, stored.cells) for batch in batches for stored in batch)
        if outage := (yield from ask_for_run(self.store, self.run.id, filter(None, questions), base_url, directors)):
            self.exported.warnings.append(Message("run.ares_down", cause=outage, run=self.run.id))

    def results(
        self,
        *,
        index: bool = False,
        evidence: bool = True,
        only: Collection[str] | None = None,
        keep: Callable[[ExportRow], bool] | None = None,
    ) -> Iterator[ExportRow]:
        """Yields the run's rows in the order of its input list, each with its fully joined record.

        `keep` is a filter of the rows. With `index`, the values that listings added to the records are also written to
        the store's search index.
        """
        checked = is_register_checked(self.store, self.run.id)
        parts = {"register"} if checked or self.run.spider == "register" else set()
        if has_searches(self.store, self.run):
            parts.add("found_by")
        pending = 0
        kept: set[str] = set()
        for batch in map(self._corrected_and_filled, self._batches(evidence=evidence, all_cells=checked, only=only)):
            if listed := [stored.company for stored in batch if stored.company.listings]:
                parts.add("listings")
                if index:
                    with self.store.transaction() as connection:
                        index_values(connection, self.run.id, listed)
            rows = self._rows_with_register(batch) if checked else map(_export_row, batch)
            for stored, row in zip(batch, rows, strict=True):
                pending += stored.pending and not stored.repeated
                row.parts, row.run, row.decided = parts, self.run, self._decided.get(stored.company.id)
                if (stored.pending and not stored.cells) or (keep and not keep(row)):
                    continue
                if keep:  # the record's first row may have been left out
                    row.repeated = row.company.id in kept
                    kept.add(row.company.id)
                # A row whose site is not crawled yet appears in tables, but is not counted or written as a record.
                row.repeated |= stored.pending
                if not row.repeated:
                    self.exported.count(row.company)
                yield row
        if left_out := sorted(self.identities.left_out):
            others = Message("edit.and_others") if len(left_out) > MOST_SITES_NAMED else ""
            self.exported.warnings.append(Message("edit.not_applied", sites=left_out[:MOST_SITES_NAMED], others=others))
        if self.run.incomplete:
            self.exported.warnings.append(Message("run.incomplete", cause=self.run.incomplete))
        if pending:
            self.exported.warnings.append(Message("run.unfinished", run=self.run.id, pending=pending))

    def uncorrected(self, only: Collection[str]) -> Iterator[Stored]:
        """Yields the records with these ids as they were crawled, once for each of the user's rows that led to them."""
        return chain.from_iterable(self._batches(evidence=False, all_cells=True, only=only))

    def users_rows(self, only: Collection[str]) -> defaultdict[str, list[dict[str, str]]]:
        """Returns, by record id, the rows of the user's input list that led to it. A record with no row has `[{}]`."""
        rows = defaultdict(list)
        for stored in self.uncorrected(only):
            rows[stored.company.id].append(stored.cells or {})
        return rows

    def registered(self, only: Collection[str] | None = None) -> Iterator[list[Company]]:
        """Yields batches of the run's uncorrected records, with the data of their listings and of the state register.

        The user's corrections are used only to choose which of the register's answers belongs to a record.
        """
        checked = is_register_checked(self.store, self.run.id)
        for batch in map(_with_listings, self._batches(evidence=False, only=only)):
            firsts = [stored for stored in batch if not stored.repeated]
            if checked:
                subjects = [self._with_corrected_identity(stored.company) for stored in firsts]
                questions = list(map(question_about, subjects, [stored.cells for stored in firsts]))
                answers = run_answers(self.store, self.run.id, filter(None, questions))
                for stored, subject, question in zip(firsts, subjects, questions, strict=True):
                    if question:
                        stored.company.register = registered(subject, stored.cells, question, answers.get(question))
            yield [stored.company for stored in firsts]

    def _batches(
        self, *, evidence: bool, all_cells: bool = False, only: Collection[str] | None = None
    ) -> Iterator[list[Stored]]:
        """Yields batches of the run's uncorrected records, and loads the decisions about each into `_decided`.

        With `all_cells`, a record carries all the user's rows that lead to it.
        """
        identities = self.identities
        all_cells |= bool(identities)
        for batch in stored_batches(
            self.store, self.run, evidence=evidence, all_cells=all_cells, only=only, detached=identities.detached
        ):
            batch = [each for stored in batch for each in self._split_off_places(stored, only)]
            identities.save_links()
            yield batch

    def _split_off_places(self, stored: Stored, only: Collection[str] | None) -> list[Stored]:
        """Returns the record, and a separate record for each of its places whose website is now another company's.

        Nothing is split off if the user has confirmed that the site is the place's. The decisions about the returned
        records are loaded into `_decided`.
        """
        # The places are split from a copy first, so that they do not influence which decisions the site gets.
        site = stored.company
        places = separate_lost_places(site := replace(site, evidence=dict(site.evidence))) if site.listings else []
        rows = [replace(stored, company=site), *map(Stored, places)] if places else [stored]
        for row in rows if self.identities else ():
            if found := self.identities.of(row):
                self._decided[row.company.id] = outcomes(log_of(found))
        if not places or "listing_urls" in self._decided.get(site.id, ()):
            return [stored]
        if only is None:
            return rows
        return [row for row in rows if any(name in only for name in (row.company.id, *row.company.aliases))]

    def _corrected_and_filled(self, batch: list[Stored]) -> list[Stored]:
        """Returns the batch with the user's corrections applied, and then its empty fields filled from listings."""
        if unknown := dict.fromkeys(self.run.questions):  # each record gets every question's key, in one order
            for stored in batch:
                stored.company.answers = unknown | stored.company.answers
        # Rows of one site share one object, which must be corrected once.
        for company in {id(stored.company): stored.company for stored in batch}.values():
            if decided := self._decided.get(company.id):
                apply_corrections(company, decided, self.run)
        return _with_listings(batch)

    def _with_corrected_identity(self, company: Company) -> Company:
        """Returns the record with the user's corrections of only the fields by which the register is searched."""
        decided = self._decided.get(company.id, {})
        naming = {name: decided[name].value for name in _ASKED_BY if name in decided}
        return replace(company, **naming) if naming else company

    def _rows_with_register(self, batch: list[Stored]) -> Iterator[ExportRow]:
        """Yields an export row for each record, with the state register's data about the company added.

        That data gets a flag for each value that the site or one of the user's rows contradicts.
        """
        questions = [question_about(stored.company, stored.cells) for stored in batch]
        answers = run_answers(self.store, self.run.id, filter(None, questions))
        for stored, question in zip(batch, questions, strict=True):
            is_shared = stored.repeated or len(stored.all_cells) > 1
            from_the_row = () if stored.company.company_in else _FROM_THE_ROW
            if is_shared:  # rows that share a site may name different companies
                stored.company = replace(stored.company, evidence=dict(stored.company.evidence))
            company = stored.company
            if question:
                add_register(company, stored.cells, question, answers.get(question))
            row = _export_row(stored)
            if is_shared:
                row.own = (row.own or {}) | {name: getattr(company, name) for name in from_the_row if stored.repeated}
                row.own["register"] = against_rows(company, [stored.cells or {}])
            company.register = against_rows(company, stored.all_cells)
            yield row


def _export_row(stored: Stored) -> ExportRow:
    """Returns the export row of a stored record, after filling in the record's municipality, district and region.

    These are derived from the record's own address or, if it has none, from its seat in the register.
    """
    company = stored.company
    if company.company_address or not (seat := company.register.get("seat")):
        fill_geography(company)
    else:
        place = place_of(seat)
        fill_geography(seated := Company("", company_address=seat, postcode=place.postcode, city=place.city))
        company.municipality, company.district, company.region = seated.municipality, seated.district, seated.region
    own = {"found_by": stored.found_by} if stored.found_by != company.found_by else None
    return ExportRow(company, stored.cells, stored.repeated, own)


def _with_listings(batch: list[Stored]) -> list[Stored]:
    """Fills the empty fields of each record from its listings, and returns the same batch."""
    for stored in batch:
        if stored.company.listings:
            fill_from_listings(stored.company)
    return batch
