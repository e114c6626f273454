"""Reads records, or labels in the same form, from any format that is written, and brings them to their JSON form."""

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
from ..lists.headers import header_key, name_keys
from .hours import hours_in
from .mappings import Located, keyed, read_mappings
from .pages import record_id

# Each field with the type of its value: list, dict, or str for a single value.
_KINDS: dict[str, Any] = {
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
    **{header_key(name): name for name in _KINDS},
}
# The headers that our columns take where they stand beside the user's own, such as `IČO (nalezeno)`.
_MARKED = {header_key(titles_of(name, language)[1]) for name in field_names().values() for language in LANGUAGES}
_NOTES = set(map(header_key, _LABELS["notes"]))
_CODED = ("status", "industry", "org_type", "is_shop")
_GUARD = re.compile(r"^'(?=\s*[=+@-])")


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a CSV cell from being a formula."""
    return _GUARD.sub("", cell) if cell[:1] == "'" else cell


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    """Each has only the fields that its row has a key or a column for. Other columns are passed over."""
    return (_record(where, row) for where, row in _rows(path))


def read_labels(path: Path) -> Iterator[dict[str, Any]]:
    """Like `read_records`, but raises for a field that is unknown, whose labels would count for nothing."""
    return (_label(where, row) for where, row in _rows(path))


def as_labels(rows: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    return (_label(f"label {number}", keyed(row)) for number, row in enumerate(rows, 1))


def read_companies(path: Path) -> Iterator[Company]:
    return (company for company, _ in read_named_companies(path))


def read_named_companies(path: Path) -> Iterator[tuple[Company, str]]:
    """Yields each record once, although a table repeats it for each of the user's rows, with its name in that table.

    A record with no status gets `unknown`.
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
            name = next(filter(None, map(row.get, _naming_keys(tuple(row)))), "")
            yield company, unguarded(squeeze(str(name))) if name != company.id else ""


def as_record(row: Company | Mapping[str, Any], where: str) -> dict[str, Any]:
    if isinstance(row, Company):
        return {field.name: getattr(row, field.name) for field in fields(row)}
    return _record(where, keyed(row))


def _rows(path: Path) -> Iterator[Located]:
    if not path.is_file():
        raise FirmyError(f"There is no file {path}.")
    return read_mappings(path, ("id",))


def _label(where: str, row: dict[str, Any]) -> dict[str, Any]:
    if unknown := _unknown(tuple(row)):
        guess = "".join(f" Did you mean {_COLUMNS[key]}?" for key in get_close_matches(unknown, _fields_by_key(), 1))
        raise FirmyError(f"{where}: labels have no field “{unknown}”.{guess} Rename it, or remove it.")
    return _record(where, row)


@lru_cache(maxsize=64)
def _unknown(keys: tuple[str, ...]) -> str | None:
    """In a table that we filled, the columns before `id` are the user's own."""
    is_filled = "id" in keys and any(_COLUMNS.get(key) == "status" for key in keys)
    for key in keys[_first_of_ours(keys) :] if is_filled else keys:
        name = _COLUMNS.get(key)
        is_alone = name in ("phone", "email") and f"{name}s" not in map(_COLUMNS.get, keys)
        is_alone |= name == "name" and "company_name" not in map(_COLUMNS.get, keys)
        if is_alone or not (name or not key or key in _NOTES or key.startswith("unnamed")):  # that is pandas' index
            return key
    return None


def _fields_by_key() -> list[str]:
    return [key for key, name in _COLUMNS.items() if name in _KINDS]


def _first_of_ours(keys: tuple[str, ...]) -> int:
    """Returns the place of our `id`. The user's own columns, which stand before it, may have one too."""
    return max((place for place, key in enumerate(keys) if _COLUMNS.get(key) == "id"), default=0)


@lru_cache(maxsize=64)
def _keys_by_field(keys: tuple[str, ...]) -> dict[str, str]:
    """The user's own column is not our field for having its Czech name."""
    start = _first_of_ours(keys)
    is_filled = any(_COLUMNS.get(key) == "status" for key in keys[start:])
    found = {}
    for place, key in sorted(enumerate(keys), key=lambda pair: pair[1] in _MARKED):  # the last one counts
        name = _COLUMNS.get(key, "")
        if name in _KINDS and (place >= start or not is_filled or key == header_key(name) or key in _MARKED):
            found[name] = key
    return found


@lru_cache(maxsize=64)
def _naming_keys(keys: tuple[str, ...]) -> list[str]:
    """Returns the columns that name a row, the best first. A table from before `name` has it in other columns."""
    ours = sorted((key for key in keys if _COLUMNS.get(key) == "name"), key=lambda key: key not in _MARKED)
    fallbacks = [key for name in ("register_name", "trade_name") for key in keys if _COLUMNS.get(key) == name]
    return [*ours[:1], *fallbacks, *(key for key in name_keys() if key in keys[: _first_of_ours(keys)])]


def _record(where: str, row: dict[str, Any]) -> dict[str, Any]:
    record = {name: _value(where, name, row[key]) for name, key in _keys_by_field(tuple(row)).items()}
    if not record.get("id"):
        raise FirmyError(f"{where}: a record needs its `id`.")
    record["id"] = record_id(record["id"])
    return record


def _value(where: str, name: str, value: Any) -> Any:
    kind = _KINDS[name]
    if isinstance(value, float):
        value = None if value != value else int(value) if value.is_integer() else value  # NaN is pandas' empty cell
    if isinstance(value, str | int | float):
        value = _from_text(name, kind, unguarded(squeeze(unicodedata.normalize("NFC", str(value)))))
    if value is None:
        return None if kind is str else kind()
    if name == "is_shop" and value in ("true", "false"):
        return value == "true"
    if kind is list and not isinstance(value, dict):
        return list(map(_phone, value)) if name.endswith("phones") else list(value)
    if not isinstance(value, kind):
        raise FirmyError(f"{where}: `{name}` cannot be {str(value)[:100]}.")
    return _week(value) if name == "opening_hours" else value


def _from_text(name: str, kind: type, text: str) -> Any:
    if not text:
        return None
    if name in _CODED:
        return code_for(name, text) or text
    if kind is str:
        return normalise_ico(text.removesuffix(".0")) or text if name == "company_in" else text
    if text[0] in "[{":  # as pandas writes a list or a dict to CSV
        with suppress(ValueError, SyntaxError, RecursionError):
            return ast.literal_eval(text)
    if kind is list and name not in ("branches", "listings"):  # whose parts one cell does not keep apart
        return [item.strip() for item in text.split(";") if item.strip()]
    return hours_in(text) if name == "opening_hours" else None


def _phone(value: Any) -> str:
    text = str(value)
    return text if len(text) == 13 and text[0] == "+" else normalise_phone(text) or text


def _week(hours: dict[str, Any]) -> dict[str, Any]:
    """`Monday` and `MO` are `Mo`."""
    return {day if (day := str(name)[:2].title()) in DAYS else name: spans for name, spans in hours.items() if spans}
