"""The sheet that counts a table's rows by region, trade, size and what was found."""

from collections import Counter
from collections.abc import Iterator

from ....languages import words_in
from ....record import Company
from ....sources.register.codes import nace_name, staff_limits
from ...columns import FOUND_FIELDS
from .sheets import Book, Shaped, Sheet


class Summary:
    def __init__(self, book: Book, language: str) -> None:
        self._book, self._words = book, words_in(language)
        self._rows = 0
        self._found: Counter[str] = Counter()
        self._counts: dict[str, Counter[str | None]] = {
            name: Counter() for name in ("status", "region", "trade", "industry", "staff")
        }

    def add(self, company: Company) -> None:
        self._rows += 1
        self._found.update(name for name in FOUND_FIELDS if getattr(company, name))
        values = {
            "status": company.status,
            "region": company.region,
            "trade": company.register.get("main_nace"),
            "industry": company.industry,
            "staff": company.register.get("staff"),
        }
        for name, value in values.items():
            self._counts[name][str(value) if value else None] += 1

    def write(self) -> None:
        words = self._words["summary"]
        sheet = Sheet(self._book, self._words["sheets"]["summary"], words["header"], links=(), wraps=True)
        for group, label, count in self._lines():
            sheet.add([words[group], label, count, Shaped(count / max(self._rows, 1), "0 %")])

    def _lines(self) -> Iterator[tuple[str, str, int]]:
        yield "all", "", self._rows
        for group, counts in self._counts.items():
            stated = [value for value, _ in counts.most_common() if value]
            for value in sorted(stated, key=staff_limits) if group == "staff" else stated:
                yield group, self._label(group, value), counts[value]
            if stated and counts[None]:
                yield group, self._words["summary"]["unstated"], counts[None]
        for name, count in self._found.most_common():
            yield "found", self._words["fields"].get(name, name), count

    def _label(self, group: str, value: str) -> str:
        if group == "trade":
            return f"{value} {nace_name(value) or ''}".strip()
        return str(self._words["values"].get(group, {}).get(value, value))
