"""Joins what a run keeps apart: the sites' facts, directory entries, the user's rows and the state register."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..enrichment.listings import fill_from_listings
from ..enrichment.register import checks
from ..enrichment.register.lookup import ask_for, known_answers
from ..record import Company
from ..store.database import Store
from ..store.register_cache import is_checked, mark_checked
from ..store.results import Stored, count_rows, stored_batches
from ..store.runs import Run
from ..store.search import index_values
from .formats.exporters import Exporter
from .results import Exported, ExportRow


class RunExport:
    """One export of a run. `exported` fills as `results` is read."""

    def __init__(self, store: Store, run: Run) -> None:
        self.store, self.run = store, run
        self.exported = Exported()

    def check_size(self, exporters: Iterable[type[Exporter]]) -> None:
        for exporter in exporters:
            if exporter.most_rows:
                exporter.check_size(count_rows(self.store, self.run))

    def ask_register(self, base_url: str | None = None) -> Iterator[bool]:
        """Fills the cache with the register's answers. Yields after each request, so that the caller can stop."""
        mark_checked(self.store, self.run.id)
        batches = filled_batches(self.store, self.run, evidence=False)
        questions = (checks.question_about(stored.company, stored.cells) for batch in batches for stored in batch)
        if outage := (yield from ask_for(self.store, filter(None, questions), base_url)):
            self.exported.warnings.append(
                f"ARES did not answer ({outage}). Records that it has not confirmed say `unchecked`; "
                f"`firmy export --ares --run {self.run.id}` asks again."
            )

    def results(self, *, index: bool = False) -> Iterator[ExportRow]:
        """With `index`, what directories added to the records also goes into the search index."""
        checked = is_checked(self.store, self.run.id)
        pending = 0
        for batch in filled_batches(self.store, self.run, evidence=True, all_cells=checked):
            if index:
                self._index_listed([stored.company for stored in batch if stored.company.listings])
            for stored, result in zip(batch, self._checked(batch) if checked else map(_result, batch), strict=True):
                pending += stored.pending and not stored.repeated
                if stored.pending and not stored.cells:
                    continue
                # A row that waits for its site keeps its place in a table, but is no record yet.
                result.repeated |= stored.pending
                if not result.repeated:
                    self.exported.count(result.company)
                yield result
        if pending:
            self.exported.warnings.append(f"Run {self.run.id} is unfinished: {pending:,} sites are not crawled yet.")

    def _checked(self, batch: list[Stored]) -> Iterator[ExportRow]:
        questions = [checks.question_about(stored.company, stored.cells) for stored in batch]
        answers = known_answers(self.store, filter(None, questions))
        for stored, question in zip(batch, questions, strict=True):
            # Rows of one site share their record, and the register may say something else to each.
            company = replace(stored.company, evidence=dict(stored.company.evidence))
            if question:
                checks.add_register(company, question, answers.get(question))
            own_row = replace(company, register=checks.against_rows(company, [stored.cells or {}]))
            company.register = checks.against_rows(company, stored.all_cells)
            yield ExportRow(company, stored.cells, stored.repeated, own_row)

    def _index_listed(self, companies: list[Company]) -> None:
        if companies:
            with self.store.transaction() as connection:
                index_values(connection, self.run.id, companies)


def _result(stored: Stored) -> ExportRow:
    return ExportRow(stored.company, stored.cells, stored.repeated)


def filled_batches(store: Store, run: Run, *, evidence: bool, all_cells: bool = False) -> Iterator[list[Stored]]:
    for batch in stored_batches(store, run, evidence=evidence, all_cells=all_cells):
        for stored in batch:
            fill_from_listings(stored.company)
        yield batch


def joined_records(store: Store, run: Run) -> Iterator[Company]:
    return (result.company for result in RunExport(store, run).results() if not result.repeated)
