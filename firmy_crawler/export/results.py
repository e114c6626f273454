"""What goes to the exporters, and the account that an export gives of itself."""

from collections import Counter
from dataclasses import dataclass, field

from ..record import Company
from .columns import FOUND_FIELDS


@dataclass(slots=True)
class ExportRow:
    """A row of a table. Formats that are no tables take each record once, and leave out the `repeated`."""

    company: Company
    cells: dict[str, str] | None = None  # the user's own, by column
    repeated: bool = False
    for_row: Company | None = None  # the record with the register's flags for this row alone


@dataclass(slots=True)
class Exported:
    records: int = 0
    files: list[str] = field(default_factory=list)
    statuses: Counter[str] = field(default_factory=Counter)
    filled: Counter[str] = field(default_factory=Counter)  # records with a value, by field
    flags: Counter[str] = field(default_factory=Counter)  # from the state register
    warnings: list[str] = field(default_factory=list)

    def count(self, company: Company) -> None:
        self.records += 1
        self.statuses[company.status] += 1
        self.filled.update([name for name in FOUND_FIELDS if getattr(company, name)])
        self.flags.update(company.register.get("flags", ()))

    def summary(self) -> list[str]:
        def counts(counter: Counter[str]) -> str:
            return ", ".join(f"{name} {count:,}" for name, count in counter.most_common())

        written = f" written to {', '.join(self.files)}" if self.files else ""
        parts = {"Status": self.statuses, "Found": self.filled, "ARES flags": self.flags}
        lines = [f"{title}: {counts(counter)}" for title, counter in parts.items() if counter]
        return [f"{self.records:,} record{'s' * (self.records != 1)}{written}", *lines]
