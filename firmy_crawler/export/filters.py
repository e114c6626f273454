"""Chooses rows by their values, for `firmy export --where, --has and --lacks`.

"Our" columns show the record, and the user's are copied from their input list. A condition is undecided for a row whose
value is too coarse or unreadable to test, and that row is left out.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from ..enrichment.doubts import differs
from ..errors import FirmyError
from ..languages import field_names
from ..sources.lists.companies import row_roles, users_cells
from ..text import compact, counted
from .cells import cell_text
from .columns import GETTERS, did_you_mean, name_of
from .conditions import ANSWER_TYPE, ValueTest, ValueType, type_of, users_type
from .results import ExportRow
from .tables import header_named

_OPERATOR = re.compile(r"[!<>=~]+")
_OPERATORS = ("=", "!=", "~", "<", "<=", ">", ">=")
_MALFORMED = f"--where takes FIELD=VALUE, such as region=Praha, with one of {' '.join(_OPERATORS)}, not “{{}}”."
_SHORT_NAMES = {"staff": "register_staff", "mainnace": "register_main_nace"}


class _Column(NamedTuple):
    """A column that can be filtered by, with the function that reads it from a row."""

    name: str
    read: Callable[[ExportRow], Any]
    value_type: ValueType

    def values_in(self, row: ExportRow) -> list[Any]:
        """Returns the row's values in this column: those of a list, or else the single one."""
        value = self.read(row)
        return value if isinstance(value, list) else [value]


@dataclass(slots=True)
class _Condition:
    """A condition on one column. It holds if any test passes any of the values or, if it is negated, if none does."""

    text: str
    column: _Column
    tests: list[ValueTest]
    is_negated: bool
    has_decided: bool = False  # some filled cell has passed or failed it
    left_out: int | None = None  # how many rows only it has left out because it could not tell; None if it always could

    def holds(self, row: ExportRow) -> bool | None:
        """Returns whether the row meets the condition, or None if it is undecided, as `>=15` is for the band 10-19."""
        values = self.column.values_in(row)
        texts = [cell_text(value) for value in values if value is not None] or [""]
        outcomes = [test(text) for test in self.tests for text in texts]
        if None in outcomes and not any(outcomes):
            return None
        self.has_decided |= any(values)
        return any(outcomes) != self.is_negated


class RowFilter:
    """Tests rows. All conditions must hold, except that several `=` or `~` on one column are alternatives."""

    def __init__(self, where: Sequence[str], has: Sequence[str], lacks: Sequence[str]) -> None:
        """Takes the texts of the three options. Raises for a `--where` that has no operator."""
        for text in where:
            if not _OPERATOR.search(text):
                raise FirmyError(_MALFORMED.format(text))
        self._where, self._has, self._lacks = where, has, lacks
        self._conditions: list[_Condition] | None = None  # parsed at the first row, which has the user's headers

    def __call__(self, row: ExportRow) -> bool:
        """Returns whether to keep the row, and counts it if it is left out only because a condition is undecided."""
        if self._conditions is None:
            self._conditions = _parse_conditions(self._where, row)
            self._filled, self._empty = _find_columns(self._has, row), _find_columns(self._lacks, row)
        outcomes = [condition.holds(row) for condition in self._conditions]
        passes_the_rest = (
            False not in outcomes
            and all(any(column.values_in(row)) for column in self._filled)
            and not any(any(column.values_in(row)) for column in self._empty)
        )
        for condition, outcome in zip(self._conditions, outcomes, strict=True):
            if outcome is None:
                condition.left_out = (condition.left_out or 0) + passes_the_rest
        return passes_the_rest and all(outcomes)

    def checked(self, rows: Iterable[ExportRow], warnings: list[str]) -> Iterator[ExportRow]:
        """Yields the `rows`, which this filter has kept, and then adds to `warnings` how many rows were undecided.

        Raises if a condition on a user's column or on an answer was undecided for all of its filled cells.
        """
        yield from rows
        for condition in self._conditions or ():
            text, count = condition.text, condition.left_out
            if count is not None and not condition.has_decided and condition.column.value_type.is_users:
                raise FirmyError(f"No cell of “{condition.column.name}” is a number or a date that “{text}” can test.")
            if count:
                warnings.append(f"Left out because their value does not settle “{text}”: {counted(count, 'row')}.")


def _parse_conditions(where: Sequence[str], row: ExportRow) -> list[_Condition]:
    """Parses the `--where` texts into conditions. Several `=` or `~` on one column become one, as alternatives.

    `row` is any row of the table, and shows which columns there are. Raises for an invalid text.
    """
    conditions: dict[object, _Condition] = {}
    for text in where:
        # The first operator counts, unless it is a part of one of the user's headers, as in `Obrat > 1M=ano`.
        signs = list(_OPERATOR.finditer(text))
        sign = next((one for one in signs[::-1] if text[: one.start()].strip() in users_cells(row.cells)), signs[0])
        name, operator, value = text[: sign.start()].strip(), sign[0], text[sign.end() :].strip()
        if operator not in _OPERATORS or not name or not (value or operator in ("=", "!=")):
            raise FirmyError(_MALFORMED.format(text))
        column = _find_column(name, row)
        test = column.value_type.test(column.name, operator.lstrip("!"), value)
        key = (column.name, column.value_type.is_users) if operator in ("=", "~") else text
        if earlier := conditions.get(key):
            earlier.text += f" or {text}"
            earlier.tests.append(test)
        else:
            conditions[key] = _Condition(text, column, [test], operator == "!=")
    return list(conditions.values())


def _find_columns(texts: Sequence[str], row: ExportRow) -> list[_Column]:
    """Returns the columns that `--has` or `--lacks` name. Commas separate names, unless a user's header has them."""
    lists = ([text] if text.strip() in users_cells(row.cells) else text.split(",") for text in texts)
    return [_find_column(name, row) for names in lists for name in names]


def _find_column(name: str, row: ExportRow) -> _Column:
    """Returns the column that `name` means in a table with this row, or raises if there is none.

    The user's columns are searched first, then the answers to questions, and then our columns in either language.
    """
    headers, ours = list(users_cells(row.cells)), (_SHORT_NAMES | field_names()).get(compact(name))
    if header := header_named(name, headers):
        role = next((role for role, named in row_roles(row.cells or {}).items() if header in named), None)
        return _Column(header, partial(_users_cell, header, role in ("phone", "email")), users_type(role or ours))
    if answer := header_named(name, list(row.company.answers)):
        return _Column(answer, partial(_answer, answer), ANSWER_TYPE)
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
