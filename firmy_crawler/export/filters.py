"""Chooses rows by their values, for `firmy export --where, --has and --lacks`."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Any

from ..domains import site_id
from ..enrichment.doubts import differs
from ..errors import FirmyError
from ..extraction.candidates.phones import normalise_phone
from ..languages import code_for, field_names, words_in
from ..sources.lists.companies import ico_in
from ..text import compact
from .cells import cell_text
from .columns import GETTERS
from .results import ExportRow
from .tables import CLASH_PREFIX

Test = Callable[[ExportRow], bool]

_TYPED_FORMS: dict[str, Callable[[str], str | None]] = {
    **dict.fromkeys(["phone", "phones"], normalise_phone),
    **dict.fromkeys(["company_in", "register_company_in"], ico_in),
    **dict.fromkeys(["id", "aliases"], site_id),
    **dict.fromkeys(["differs", "to_check"], lambda text: field_names().get(compact(text))),
}


def row_filter(where: Sequence[str], has: Sequence[str], lacks: Sequence[str]) -> Test | None:
    """All must hold, except that several `where` for one field are alternatives. None if there are none."""
    wanted: dict[str, list[str]] = {}
    for condition in where:
        name, equals, value = condition.partition("=")
        if not equals:
            raise FirmyError(f"--where takes FIELD=VALUE, such as region=Praha, not “{condition}”.")
        wanted.setdefault(field_names().get(compact(name), name), []).append(value)
    tests = [_equals(name, values) for name, values in wanted.items()]
    tests += [_filled(name, True) for names in has for name in names.split(",")]
    tests += [_filled(name, False) for names in lacks for name in names.split(",")]
    # Every test sees every row, so that a misspelt name is refused even when another test fails first.
    return (lambda row: all([test(row) for test in tests])) if tests else None  # noqa: C419


def _equals(name: str, values: list[str]) -> Test:
    """Whatever the case, diacritics and punctuation. A list matches by any of its values."""
    read, keys = _reader(name), {compact(_in_our_form(name, value)) for value in values}

    def test(row: ExportRow) -> bool:
        value = read(row)
        return any(compact(cell_text(one)) in keys for one in (value or [""] if isinstance(value, list) else [value]))

    return test


def _filled(name: str, wanted: bool) -> Test:
    read = _reader(name)

    def test(row: ExportRow) -> bool:
        value = read(row)
        return (any(value) if isinstance(value, list) else bool(value)) == wanted

    return test


def _in_our_form(name: str, value: str) -> str:
    if value and name in _TYPED_FORMS:
        return _TYPED_FORMS[name](value) or value
    if value and (codes := words_in("en")["values"].get(name)):
        if code := code_for(name, value):
            return code
        raise FirmyError(f"{name} is never “{value}”. It is one of: {', '.join(codes)}.")
    return value


def _reader(name: str) -> Callable[[ExportRow], Any]:
    """One of our columns, in either language, or else one of the user's."""
    column = field_names().get(compact(name))
    if column == "differs":
        return lambda row: differs(row.doubts())
    if column in GETTERS:
        return lambda row: GETTERS[column](row.shown)

    def own_cell(row: ExportRow) -> str:
        cells = row.cells or {}
        keys = compact(name), compact(name.removeprefix(CLASH_PREFIX))
        if name in cells:
            return cells[name]
        for header in cells:
            if compact(header) in keys:
                return cells[header]
        known = [*cells, *GETTERS, "differs"]
        guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, 1))
        raise FirmyError(f"There is no column “{name}” to filter by.{guess}")

    return own_cell
