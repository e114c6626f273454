"""Chooses rows by their values, for `firmy export --where, --has and --lacks`.

A column is either ours, which shows the record, or the user's, which is copied from their input list.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..enrichment.doubts import differs
from ..errors import FirmyError
from ..languages import field_names
from ..sources.lists.companies import row_roles, users_cells
from ..text import compact
from .cells import cell_text
from .columns import GETTERS, did_you_mean, name_of
from .conditions import ValueTest, ValueType, answer_type, type_of, users_type
from .results import ExportRow
from .tables import header_named

_OPERATOR = re.compile(r"[!<>=~]+")
_OPERATORS = ("=", "!=", "~", "<", "<=", ">", ">=")
_SHORT_NAMES = {"staff": "register_staff", "mainnace": "register_main_nace"}


@dataclass(frozen=True, slots=True)
class _Column:
    """A column that can be filtered by, with what reads it from a row."""

    name: str
    read: Callable[[ExportRow], Any]
    value_type: ValueType


@dataclass(frozen=True, slots=True)
class _Condition:
    """A condition on one column. It holds if any test passes any of the values or, if it is negated, if none does."""

    text: str
    column: _Column
    tests: list[ValueTest]
    is_negated: bool


class RowFilter:
    """Tests rows. All conditions must hold, except that several `=` or `~` on one column are alternatives."""

    def __init__(self, where: Sequence[str], has: Sequence[str], lacks: Sequence[str]) -> None:
        """Takes the texts of the three options. Raises for a `--where` that has no operator."""
        for text in where:
            if not _OPERATOR.search(text):
                raise _malformed(text)
        self._where, self._has, self._lacks = where, has, lacks
        self._filled: list[tuple[_Column, bool]] = []  # of --has and --lacks, each with whether it must be filled
        self._conditions: list[_Condition] | None = None  # known once the first row shows the user's headers
        self._decided: set[str] = set()  # the conditions that some filled cell has passed or failed
        self._undecided: Counter[str] = Counter()  # by condition, the rows left out because it could not tell

    def __call__(self, row: ExportRow) -> bool:
        """Returns whether to keep the row. It counts the rows left out because a condition could not be decided."""
        if self._conditions is None:
            self._conditions = _parse_conditions(self._where, row)
            for lists, is_filled in [(self._has, True), (self._lacks, False)]:
                self._filled += [
                    (_find_column(name, row), is_filled) for text in lists for name in _column_names(text, row)
                ]
        outcomes = {condition.text: _holds(condition, row) for condition in self._conditions}
        passes_the_rest = False not in outcomes.values() and all(
            any(_values(column.read(row))) == is_filled for column, is_filled in self._filled
        )
        for condition in self._conditions:
            if outcomes[condition.text] is None:
                self._undecided[condition.text] += passes_the_rest
            elif condition.text not in self._decided and any(_values(condition.column.read(row))):
                self._decided.add(condition.text)
        return passes_the_rest and all(outcomes.values())

    def checked(self, rows: Iterable[ExportRow], warnings: list[str]) -> Iterator[ExportRow]:
        """Yields the already filtered `rows`, and then adds a warning for each condition that left rows undecided.

        Raises if a condition on a user's column or an answer could be decided for none of its filled cells.
        """
        yield from rows
        for condition in self._conditions or ():
            text, count = condition.text, self._undecided[condition.text]
            if text in self._undecided and text not in self._decided and condition.column.value_type.is_users:
                raise FirmyError(f"No cell of “{condition.column.name}” is a number or a date that “{text}” can test.")
            if count:
                warnings.append(
                    f"Left out because their value does not settle “{text}”: {count:,} row{'s' * (count > 1)}."
                )


def _holds(condition: _Condition, row: ExportRow) -> bool | None:
    """Returns whether the row passes, or None if its value cannot tell, as the band 10-19 cannot for `>=15`."""
    texts = [cell_text(value) for value in _values(condition.column.read(row)) if value is not None] or [""]
    outcomes = [test(text) for test in condition.tests for text in texts]
    return None if None in outcomes and not any(outcomes) else any(outcomes) != condition.is_negated


def _values(value: Any) -> list[Any]:
    """Returns a list as it is, and any other value in a list of one."""
    return value if isinstance(value, list) else [value]


def _parse_conditions(where: Sequence[str], row: ExportRow) -> list[_Condition]:
    """Parses the `--where` texts against the row's headers, and groups the alternatives on one column."""
    groups: defaultdict[object, list[tuple[str, _Column, str, str]]] = defaultdict(list)
    for text in where:
        name, operator, value = _split_condition(text, list(users_cells(row.cells)))
        column = _find_column(name, row)
        key = (column.name, column.value_type.is_users) if operator in ("=", "~") else text
        groups[key].append((text, column, operator, value))
    conditions = []
    for group in groups.values():
        tests = [column.value_type.test(column.name, sign.lstrip("!"), value) for _, column, sign, value in group]
        _, column, operator, _ = group[0]
        conditions.append(_Condition(" or ".join(text for text, *_ in group), column, tests, operator == "!="))
    return conditions


def _split_condition(text: str, headers: list[str]) -> tuple[str, str, str]:
    """Returns a condition's column name, operator and value. Raises if it is malformed.

    It splits at the first operator, unless that is a part of one of the user's `headers`, as in `Obrat > 1M=ano`.
    """
    operators = list(_OPERATOR.finditer(text))
    found = next((one for one in reversed(operators) if text[: one.start()].strip() in headers), operators[0])
    name, value = text[: found.start()].strip(), text[found.end() :].strip()
    if found[0] not in _OPERATORS or not name or not (value or found[0] in ("=", "!=")):
        raise _malformed(text)
    return name, found[0], value


def _malformed(text: str) -> FirmyError:
    """Returns the error for a `--where` text that is not a condition."""
    return FirmyError(
        f"--where takes FIELD=VALUE, such as region=Praha, with one of {' '.join(_OPERATORS)}, not “{text}”."
    )


def _column_names(text: str, row: ExportRow) -> list[str]:
    """Splits the text of `--has` or `--lacks` at commas, unless the whole text is one of the user's headers."""
    return [text] if text.strip() in users_cells(row.cells) else text.split(",")


def _find_column(name: str, row: ExportRow) -> _Column:
    """Returns the user's column of this name, else the answer to the question of this name, else our column.

    Ours may be named in either language. Raises if there is no such column.
    """
    headers, ours = list(users_cells(row.cells)), (_SHORT_NAMES | field_names()).get(compact(name))
    if header := header_named(name, headers):
        role = next((role for role, named in row_roles(row.cells or {}).items() if header in named), None)
        return _Column(header, partial(_users_cell, header, role in ("phone", "email")), users_type(role or ours))
    if answer := header_named(name, list(row.company.answers)):
        return _Column(answer, partial(_answer, answer), answer_type())
    if ours == "differs":
        return _Column(ours, lambda row: differs(row.doubts()), type_of(ours))
    if ours == "name":
        return _Column(ours, lambda row: name_of(row.shown, row.cells), type_of(ours))
    if ours in GETTERS:
        return _Column(ours, lambda row: GETTERS[ours](row.shown), type_of(ours))
    known = [*headers, *row.company.answers, *GETTERS]
    raise FirmyError(f"There is no column “{name}” to filter by.{did_you_mean(name, known)}")


def _users_cell(header: str, may_be_a_list: bool, row: ExportRow) -> list[str]:
    """Returns the values in the user's cell: one, or several if the column may list phones or e-mails."""
    cell = (row.cells or {}).get(header, "")
    return re.split(r"\s*[,;\n]\s*", cell) if may_be_a_list else [cell]


def _answer(name: str, row: ExportRow) -> Any:
    """Returns the row's answer to the user's question `name`. A text answer is split at semicolons into a list."""
    answer = row.company.answers.get(name)
    return answer.split("; ") if isinstance(answer, str) else answer
