"""Reads records, or labels in the same form, from any format that is written, and brings them to their JSON form."""

import ast
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from ...errors import FirmyError
from ...extraction.candidates.hours.weekly import parse_hours
from ...extraction.candidates.identifiers import normalise_ico
from ...record import Company
from ...store.forms import company_from, listing_from
from ...text import squeeze
from ..lists.headers import header_key
from .mappings import keyed, read_mappings
from .pages import record_id

# Each field with the type of its value: list, dict, or str for a single value.
_KINDS: dict[str, Any] = {
    **{field.name: str if field.default_factory is MISSING else field.default_factory for field in fields(Company)},
    "personal_phones": list,
    "personal_emails": list,
}
_FIELDS = {header_key(name): name for name in _KINDS}
_GUARD = re.compile(r"^'(?=\s*[=+@-])")  # what keeps a CSV cell from being a formula


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    if not path.is_file():
        raise FirmyError(f"There is no file {path}.")
    return (_record(where, row) for where, row in read_mappings(path, ("id",)))


def read_companies(path: Path) -> Iterator[Company]:
    """Each record once, although a table repeats it for each of the user's rows."""
    seen = set()
    for record in read_records(path):
        if record["id"] not in seen:
            seen.add(record["id"])
            try:
                company = company_from({**record, "status": record.get("status") or "ok"}, record.get("evidence"))
                company.listings = [listing_from(listing) for listing in record.get("listings", ())]
            except TypeError as error:
                raise FirmyError(f"{path}: the evidence or listings of {record['id']} are malformed.") from error
            company.aliases, company.register = record.get("aliases", []), record.get("register", {})
            yield company


def as_record(row: Company | Mapping[str, Any], where: str) -> dict[str, Any]:
    if isinstance(row, Company):
        return {field.name: getattr(row, field.name) for field in fields(row)}
    return _record(where, keyed(row))


def _record(where: str, row: dict[str, Any]) -> dict[str, Any]:
    """Has only the fields that the row has a key or a column for."""
    record = {_FIELDS[key]: _value(where, _FIELDS[key], value) for key, value in row.items() if key in _FIELDS}
    if not record.get("id"):
        raise FirmyError(f"{where}: a record needs its `id`.")
    record["id"] = record_id(record["id"])
    return record


def _value(where: str, name: str, value: Any) -> Any:
    kind = _KINDS[name]
    if isinstance(value, float):
        value = None if value != value else int(value) if value.is_integer() else value  # NaN is pandas' empty cell
    if isinstance(value, str | int | float):
        value = _from_text(name, kind, _GUARD.sub("", squeeze(unicodedata.normalize("NFC", str(value)))))
    if value is None:
        return None if kind is str else kind()
    if kind is list and not isinstance(value, dict):
        return list(value)
    if not isinstance(value, kind):
        raise FirmyError(f"{where}: `{name}` cannot be {str(value)[:100]}.")
    return value


def _from_text(name: str, kind: type, text: str) -> Any:
    if not text:
        return None
    if kind is str:
        return normalise_ico(text.removesuffix(".0")) or text if name == "company_in" else text
    if text[0] in "[{":  # as pandas writes a list or a dict to CSV
        try:
            return ast.literal_eval(text)
        except (ValueError, SyntaxError, RecursionError):
            pass
    if kind is list:
        return [item.strip() for item in text.split(";") if item.strip()]
    return parse_hours(text.replace("; ", "\n")) if name == "opening_hours" else None
