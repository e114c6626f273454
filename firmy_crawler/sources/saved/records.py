"""Reads records, or labels in the same form, from any format that we export, and converts them to their JSON form.

A record describes one company, and a label gives the correct values of some of its fields. A row is a mapping by key,
which is a column's header in lower case with only its letters and digits. `keys` are a row's keys in order, and `where`
names the row in error messages. In our exports, the user's own columns stand before our `id` column.
"""

import ast
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import MISSING, fields
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...errors import FirmyError
from ...extraction.candidates.hours.weekly import DAYS
from ...extraction.candidates.identifiers import normalise_ico
from ...extraction.candidates.phones import normalise_phone
from ...languages import LANGUAGES, code_for, field_names, titles_of
from ...record import Company
from ...store.forms import company_from, listing_from
from ...text import squeeze
from ...vocabulary import vocabulary
from ..lists.headers import NAME_KEYS, header_key
from .hours import hours_in
from .mappings import PlacedRow, numbered_rows, placed_row, read_mappings
from .pages import record_id

# Each field with the type of its value: list, dict, or str for a single value.
_FIELD_TYPES: dict[str, Any] = {
    **{field.name: str if field.default_factory is MISSING else field.default_factory for field in fields(Company)},
    "reason": str,
    "reason_values": dict,
    "personal_phones": list,
    "personal_emails": list,
}
_LABELS = vocabulary("labels", __package__)
# Every column that we write, and every other name of a field, with the name that we know it by.
_COLUMNS = {
    **field_names(),
    **{header_key(name): ours for name, ours in _LABELS["thesis"].items()},
    **{header_key(name): name for name in _FIELD_TYPES},
}
# The headers that our columns take where they stand beside the user's own, such as `IČO (nalezeno)`.
_MARKED_KEYS = {header_key(titles_of(name, language)[1]) for name in field_names().values() for language in LANGUAGES}
_NOTES = set(map(header_key, _LABELS["notes"]))
_CODED_FIELDS = ("status", "industry", "org_type", "is_shop")
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+@-])")


def unguarded(cell: str) -> str:
    """Returns a CSV cell without the apostrophe that keeps it from being a formula."""
    return _FORMULA_GUARD.sub("", cell) if cell[:1] == "'" else cell


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    """Yields the file's records, each with only the fields that the file has. Unknown columns are ignored."""
    return (_record(where, row) for where, row in _rows(path))


def read_labels(path: Path) -> Iterator[dict[str, Any]]:
    """Yields records as `read_records` does, but raises for an unknown field, whose labels would go unused."""
    return (_label(where, row) for where, row in _rows(path))


def as_labels(rows: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    """Checks and converts the labels that a Python caller gave, as `read_labels` does those of a file."""
    return (_label(where, row) for where, row in numbered_rows("label", rows))


def read_companies(path: Path) -> Iterator[Company]:
    """Yields the file's records as Company objects. Of several with one id, only the first is yielded."""
    return (company for company, _ in read_named_companies(path))


def read_named_companies(path: Path) -> Iterator[tuple[Company, str]]:
    """Yields (company, name) for each record that `read_companies` would yield.

    The name is the text in the row's name column, or an empty string. A record with no status gets `unknown`.
    """
    seen = set()
    for where, row in _rows(path):
        record = _record(where, row)
        if record["id"] not in seen:
            seen.add(record["id"])
            try:
                company = company_from({**record, "status": record.get("status") or "unknown"}, record.get("evidence"))
                company.listings = [listing_from(listing) for listing in record.get("listings", ())]
            except TypeError as error:
                raise FirmyError(f"{path}: the evidence or listings of {record['id']} are malformed.") from error
            company.aliases, company.register = record.get("aliases", []), record.get("register", {})
            name = next(filter(None, map(row.get, _name_column_keys(tuple(row)))), "")
            yield company, unguarded(squeeze(str(name))) if name != company.id else ""


def as_record(row: Company | Mapping[str, Any], where: str) -> dict[str, Any]:
    """Returns a Company or a mapping in the record's JSON form. `where` names it in messages."""
    if isinstance(row, Company):
        return {field.name: getattr(row, field.name) for field in fields(row)}
    return _record(*placed_row(row, where))


def _rows(path: Path) -> Iterator[PlacedRow]:
    """Yields the rows of a file of records, which needs a column or a key `id`."""
    if not path.is_file():
        raise FirmyError(f"There is no file {path}.")
    return read_mappings(path, ("id",))


def _label(where: str, row: dict[str, Any]) -> dict[str, Any]:
    """Converts a row of labels to a record. Raises if the row has a column that labels cannot have."""
    if unknown := _first_unknown_key(tuple(row)):
        known = [key for key, name in _COLUMNS.items() if name in _FIELD_TYPES]
        guess = "".join(f" Did you mean {_COLUMNS[key]}?" for key in get_close_matches(unknown, known, 1))
        raise FirmyError(f"{where}: labels have no field “{unknown}”.{guess} Rename it, or remove it.")
    return _record(where, row)


@lru_cache(maxsize=64)
def _first_unknown_key(keys: tuple[str, ...]) -> str | None:
    """Returns the first of the keys that a file of labels may not have, or None if all are allowed.

    The user's own columns in one of our exports are allowed. The columns `phone`, `email` and `name` are derived from
    the fields `phones`, `emails` and `company_name`, and each is allowed only if that field has a column too.
    """
    is_our_export = "id" in keys and any(_COLUMNS.get(key) == "status" for key in keys)
    for key in keys[_id_position(keys) :] if is_our_export else keys:
        name = _COLUMNS.get(key)
        lacks_its_field = name in ("phone", "email") and f"{name}s" not in map(_COLUMNS.get, keys)
        lacks_its_field |= name == "name" and "company_name" not in map(_COLUMNS.get, keys)
        is_ignored = not key or key in _NOTES or key.startswith("unnamed")  # pandas saves its index as "Unnamed: 0"
        if lacks_its_field or not (name or is_ignored):
            return key
    return None


def _id_position(keys: tuple[str, ...]) -> int:
    """Returns the position of our `id` column, which is the last one, as the user's columns may have an `id` too."""
    return max((place for place, key in enumerate(keys) if _COLUMNS.get(key) == "id"), default=0)


@lru_cache(maxsize=64)
def _keys_by_field(keys: tuple[str, ...]) -> dict[str, str]:
    """Returns a mapping from each field of a record to the key of the column that holds the field.

    In one of our exports, a user's column whose header happens to be a field's Czech name, such as `Telefon`, is
    ignored.
    """
    start = _id_position(keys)
    is_our_export = any(_COLUMNS.get(key) == "status" for key in keys[start:])
    found = {}
    for place, key in sorted(enumerate(keys), key=lambda pair: pair[1] in _MARKED_KEYS):  # a later match wins
        name = _COLUMNS.get(key, "")
        is_users = is_our_export and place < start and key != header_key(name) and key not in _MARKED_KEYS
        if name in _FIELD_TYPES and not is_users:
            found[name] = key
    return found


@lru_cache(maxsize=64)
def _name_column_keys(keys: tuple[str, ...]) -> list[str]:
    """Returns the keys of the columns that may hold the company's name, the best first. Older exports lack `name`."""
    ours = sorted((key for key in keys if _COLUMNS.get(key) == "name"), key=lambda key: key not in _MARKED_KEYS)
    fallbacks = [key for name in ("register_name", "trade_name") for key in keys if _COLUMNS.get(key) == name]
    return [*ours[:1], *fallbacks, *(key for key in NAME_KEYS if key in keys[: _id_position(keys)])]


def _record(where: str, row: dict[str, Any]) -> dict[str, Any]:
    """Converts a row to a record in its JSON form. Raises if it has no id."""
    record = {name: _field_value(where, name, row[key]) for name, key in _keys_by_field(tuple(row)).items()}
    if not record.get("id"):
        raise FirmyError(f"{where}: a record needs its `id`.")
    record["id"] = record_id(record["id"])
    return record


def _field_value(where: str, name: str, value: Any) -> Any:
    """Converts a cell or a JSON value to the type of the field `name`, and raises if it cannot have that type."""
    field_type = _FIELD_TYPES[name]
    if isinstance(value, float):
        value = None if value != value else int(value) if value.is_integer() else value  # NaN is pandas' empty cell
    if isinstance(value, str | int | float):
        value = _parse_cell(name, field_type, unguarded(squeeze(unicodedata.normalize("NFC", str(value)))))
    if value is None:
        return None if field_type is str else field_type()
    if name == "is_shop" and value in ("true", "false"):
        return value == "true"
    if field_type is list and not isinstance(value, dict):
        return list(map(_normalised_phone, value)) if name.endswith("phones") else list(value)
    if not isinstance(value, field_type):
        raise FirmyError(f"{where}: `{name}` cannot be {str(value)[:100]}.")
    return _normalised_week(value) if name == "opening_hours" else value


def _parse_cell(name: str, field_type: type, text: str) -> Any:
    """Parses a cell's text as a value of the field `name`, whose type is `field_type`.

    Returns None for an empty cell, and for plain text in a field that holds objects, such as `branches`.
    """
    if not text:
        return None
    if name in _CODED_FIELDS:
        return code_for(name, text) or text
    if field_type is str:
        return normalise_ico(text.removesuffix(".0")) or text if name == "company_in" else text
    if text[0] in "[{":  # as pandas writes a list or a dict to CSV
        with suppress(ValueError, SyntaxError, RecursionError):
            return ast.literal_eval(text)
    if field_type is list and name not in ("branches", "listings"):  # these two are lists of objects
        return [item.strip() for item in text.split(";") if item.strip()]
    return hours_in(text) if name == "opening_hours" else None


def _normalised_phone(value: Any) -> str:
    """Returns a phone number in E.164, or as it is written if it cannot be parsed."""
    text = str(value)
    return text if len(text) == len("+420123456789") and text[0] == "+" else normalise_phone(text) or text


def _normalised_week(hours: dict[str, Any]) -> dict[str, Any]:
    """Returns the opening hours with keys such as `Monday` and `MO` written as `Mo`, and without empty days."""
    return {day if (day := str(name)[:2].title()) in DAYS else name: spans for name, spans in hours.items() if spans}
