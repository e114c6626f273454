"""Defines the rows that exporters write, and the counts for an export's summary.

`firmy extract` loads this module to write JSON, so what only tables or stored runs need is imported where it is used.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import compress
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..record import Company
from ..text import counted

if TYPE_CHECKING:
    from ..enrichment.doubts import Doubt
    from ..store.decisions import Decision
    from ..store.runs import Run

FIELDS = [field.name for field in fields(Company)]
_ABOUT_THE_CRAWL = {"id", "url", "aliases", "crawled_at", "status", "status_detail", "found_by", "evidence"}
_ADDED_TO_THE_SITE = {"listings", "register", "answers", "llm_status", "llm_tokens"}
_DERIVED = {"street", "postcode", "city", "municipality", "district", "region", "country", "branches"}
# The fields that hold what the site says of the company, each fact once.
FOUND_FIELDS = [name for name in FIELDS if name not in _ABOUT_THE_CRAWL | _ADDED_TO_THE_SITE | _DERIVED]
found_values = attrgetter(*FOUND_FIELDS)

Cells = Mapping[str, str] | None  # a row of the user's input list, by header


class Change(NamedTuple):
    """One difference between two runs, with the old and the new value as text."""

    change: Literal["new", "gone", "changed", "unreachable"]
    id: str
    name: str
    field: str = ""
    old: str = ""
    new: str = ""


class News(NamedTuple):
    """What has happened to one row's company since the previous run of its list."""

    changes: Sequence[Change]
    old_doubts: Collection[tuple[str, str]]  # the field and kind of each doubt that the earlier run had too
    gone: Sequence[tuple[Change, Cells]]  # the companies that have no row any more; the first row carries them
    notes: Sequence[str]  # which run the changes are since, and why they may be incomplete


@dataclass(slots=True)
class ExportRow:
    """A record with the row of the user's input list that led to it. Several rows may share one record."""

    company: Company
    cells: dict[str, str] | None = None  # the user's own, by header
    repeated: bool = False  # an earlier row has the same record, or the site is still to be crawled
    own: dict[str, Any] | None = None  # the fields whose values for this row differ from the record's
    decided: "Mapping[str, Decision] | None" = None  # the user's decision in force for each field
    parts: Collection[str] = ()  # which of `listings`, `register` and `found_by` the run's other records may have
    run: "Run | None" = None  # the stored run that it is from
    news: News | None = None
    item: dict[str, Any] | None = None  # what a user's pipeline returned in place of the record

    @property
    def shown(self) -> Company:
        """The record as this row shows it: with the row's overrides in `own`, such as its register data, applied."""
        return replace(self.company, **self.own) if self.own else self.company

    def doubts(self) -> "list[Doubt]":
        """Returns the reasons to check this row's values, without those that the user has dismissed."""
        from ..enrichment.doubts import doubts_about

        dismissed = [key for decision in self.decided.values() for key in decision.dismissed] if self.decided else ()
        return doubts_about(self.shown, self.cells, dismissed)


def credits_of(company: Company) -> list[str]:
    """Returns the attributions that the licences of the record's directory entries require in an output."""
    if not company.listings:
        return []
    from ..sources.places.place import credit_for

    return list(dict.fromkeys(filter(None, map(credit_for, company.listings))))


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
        self.filled.update(compress(FOUND_FIELDS, found_values(company)))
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

        def listed(counter: Counter[str]) -> str:
            return ", ".join(f"{name} {count:,}" for name, count in counter.most_common())

        written = f" written to {', '.join(self.files)}" if self.files else ""
        found = Counter({name: self.filled[name] for name in FOUND_FIELDS if self.filled[name]})  # ties keep this order
        parts = {"Status": self.statuses, "Found": found, "ARES flags": self.flags}
        parts |= {f"Answers to {name}": counter for name, counter in self.answers.items()}
        lines = [f"{title}: {listed(counter)}" for title, counter in parts.items() if counter]
        if self.llm_statuses:
            lines.append(f"Language model: {listed(self.llm_statuses)}; {self.llm_tokens:,} tokens used")
        if unread := self.llm_statuses.total() - self.llm_statuses["read"]:
            lines.append(f"Not read by the model: {unread:,}. The column llm_status says which sites, and why.")
        return [f"{counted(self.records, 'record')}{written}", *lines, *sorted(self.credits)]
