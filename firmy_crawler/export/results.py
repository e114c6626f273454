"""Defines the rows that go to the exporters, and the counts for an export's summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from ..enrichment.doubts import Doubt, doubts_about
from ..record import Company
from .changes import News
from .columns import FOUND_FIELDS, credits_of

if TYPE_CHECKING:  # `extract` needs no database library
    from ..store.decisions import Decision
    from ..store.runs import Run

_found_values = attrgetter(*FOUND_FIELDS)


@dataclass(slots=True)
class ExportRow:
    """One row of a table. Formats that are not tables take each record once, and leave out the `repeated` rows."""

    company: Company
    cells: dict[str, str] | None = None  # the user's own, by column
    repeated: bool = False  # an earlier row has the same record, or the site is still to be crawled
    own: dict[str, Any] | None = None  # the fields whose values for this row differ from the record's
    decided: Mapping[str, Decision] | None = None  # the outcome of the user's decisions, by field
    # Which of `listings`, `register` and `found_by` the run may have. If this is None, the first row decides.
    parts: Collection[str] | None = None
    run: Run | None = None  # the stored run that it is from
    news: News | None = None  # since the previous run of its list

    @property
    def shown(self) -> Company:
        """The record, with the values that are particular to this row (`own`) in place of the shared ones."""
        return replace(self.company, **self.own) if self.own else self.company

    def doubts(self) -> list[Doubt]:
        """Returns what to check in this row, without the doubts that the user has dismissed."""
        dismissed = [key for decision in self.decided.values() for key in decision.dismissed] if self.decided else ()
        return doubts_about(self.shown, self.cells, dismissed)


def item_for(exporter: type, row: ExportRow) -> ExportRow | Company | None:
    """Returns what an exporter of this class takes: the row, only its record, or None if it is to skip the row.

    A table takes every row. Any other format takes each record once, and so skips the repeated rows.
    """
    if getattr(exporter, "takes_rows", False):
        return row
    if row.repeated:
        return None
    return row if getattr(exporter, "takes_run", False) else row.company


@dataclass(slots=True)
class ExportSummary:
    """The counts and warnings of one export."""

    records: int = 0
    files: list[str] = field(default_factory=list)
    statuses: Counter[str] = field(default_factory=Counter)
    flags: Counter[str] = field(default_factory=Counter)  # from the state register
    llm_statuses: Counter[str] = field(default_factory=Counter)
    llm_tokens: int = 0
    answers: dict[str, Counter[str]] = field(default_factory=dict)  # by question, how many are yes, no and unknown
    warnings: list[str] = field(default_factory=list)
    credits: set[str] = field(default_factory=set)
    filled: Counter[str] = field(default_factory=Counter)  # how many records have a value, by field

    def count(self, company: Company) -> None:
        """Adds one record to the counts."""
        self.records += 1
        self.statuses[company.status] += 1
        self.filled.update(compress(FOUND_FIELDS, _found_values(company)))
        self.credits.update(credits_of(company))
        if company.llm_status:
            self.llm_statuses[company.llm_status] += 1
            self.llm_tokens += company.llm_tokens or 0
        for name, answer in company.answers.items():
            self.answers.setdefault(name, Counter())["unknown" if answer is None else "yes" if answer else "no"] += 1
        if company.register:
            self.flags.update(company.register.get("flags", ()))

    def summary(self) -> list[str]:
        """Returns the lines that tell the user what was written."""

        def counts(counter: Counter[str]) -> str:
            return ", ".join(f"{name} {count:,}" for name, count in counter.most_common())

        written = f" written to {', '.join(self.files)}" if self.files else ""
        found = Counter({name: self.filled[name] for name in FOUND_FIELDS if self.filled[name]})  # ties in this order
        parts = {"Status": self.statuses, "Found": found, "ARES flags": self.flags}
        parts |= {f"Answers to {name}": counter for name, counter in self.answers.items()}
        lines = [f"{title}: {counts(counter)}" for title, counter in parts.items() if counter]
        if self.llm_statuses:
            lines.append(f"Language model: {counts(self.llm_statuses)}; {self.llm_tokens:,} tokens used")
        if unread := self.llm_statuses.total() - self.llm_statuses["read"]:
            lines.append(f"Not read by the model: {unread:,}. The column llm_status says which sites, and why.")
        return [f"{self.records:,} record{'s' * (self.records != 1)}{written}", *lines, *sorted(self.credits)]
