"""Corrects a stored record. The command line and the app both call these."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from ...domains import site_id
from ...enrichment.corrections.applying import Corrections, keys_of
from ...enrichment.corrections.values import CORRECTABLE, parse_value
from ...enrichment.likeness import place_of
from ...errors import FirmyError
from ...languages import field_names
from ...record import Company
from ...store.corrections import Correction, drop_corrections, keep_corrections
from ...store.database import Store
from ...store.reading.results import stored_batches
from ...store.runs import Run, list_runs
from ...store.schema import now
from ...text import compact
from ..joining import RunExport
from ..results import ExportRow

# Columns that show a part of a field.
PARTS = {"phone": "phones", "email": "emails", **dict.fromkeys(["street", "postcode", "city"], "company_address")}
EDITABLE = (*CORRECTABLE, *PARTS)
# What the register or a directory says cannot be corrected, but a doubt about it can be overruled.
_CONFIRMABLE = (*EDITABLE, "register_name", "register_seat", "register_state", "listing_urls")


@dataclass(slots=True)
class Correctable:
    """A record of a run, as the site gave it and as it is exported now."""

    run: Run
    stated: Company
    rows: list[ExportRow]
    earlier: dict[str, Correction]

    @property
    def company(self) -> Company:
        return self.rows[0].company

    def values(self, texts: Mapping[str, str], company: Company | None = None) -> dict[str, Any]:
        """The fields' values after these edits, which are by column. Parts are applied after the whole."""
        company = company or self.company
        values = {
            field: parse_value(field, text, getattr(company, field))
            for field, text in texts.items()
            if field in CORRECTABLE
        }
        for column in texts.keys() & {"phone", "email"}:
            field, held = PARTS[column], getattr(company, PARTS[column])
            best = parse_value(field, texts[column], held)
            # Another of the record's own is promoted. Anything else takes the place of the one that was shown.
            replaced = [] if best and set(best) <= set(held) else held[:1]
            values[field] = list(
                dict.fromkeys([*best, *(one for one in values.get(field, held) if one not in replaced)])
            )
        if parts := {name: text.strip() for name, text in texts.items() if PARTS.get(name) == "company_address"}:
            seat = place_of(values.get("company_address", company.company_address) or "")
            street, postcode, city = (
                parts.get(name, getattr(seat, name)) or "" for name in ("street", "postcode", "city")
            )
            values["company_address"] = parse_value("company_address", f"{street}, {postcode} {city}".strip(", "))
        return values

    def correction(self, field: str, value: Any, dismissed: Iterable[str] = ()) -> Correction:
        keys = keys_of(self.company, self.rows[0].cells)
        if not keys:
            raise FirmyError(f"{self.company.id} has no website, IČO or name to know it by. Correct it in your list.")
        earlier = self.earlier[field].dismissed if field in self.earlier else []
        stated = getattr(self.stated, field, None)
        return Correction(keys[0], field, value, stated, sorted({*earlier, *dismissed}), self.run.id, now())

    def confirmation(self, column: str) -> Correction:
        field = PARTS.get(column, column)
        doubts = (doubt for row in self.rows for doubt in row.doubts() if PARTS.get(doubt.field, doubt.field) == field)
        dismissed = (doubt.key for doubt in doubts if doubt.kind not in ("unsure", "changed"))
        return self.correction(field, getattr(self.company, field, None), dismissed)


def correct(store: Store, run: Run | None, site: str, texts: Mapping[str, str]) -> list[Correction]:
    """Takes the typed value of each field. No text empties it. With no run, the latest that has the site counts."""
    record = find_record(store, run, site)
    values = record.values({column_named(name, EDITABLE): text for name, text in texts.items()})
    keep_corrections(store, made := [record.correction(field, value) for field, value in values.items()])
    return made


def confirm(store: Store, run: Run | None, site: str, fields: Iterable[str]) -> list[Correction]:
    """The values stay as they are, and leave `to_check` and `differs` until either side says something new."""
    record = find_record(store, run, site)
    made = {one.field: one for one in (record.confirmation(column_named(name, _CONFIRMABLE)) for name in fields)}
    keep_corrections(store, made.values())
    return list(made.values())


def undo(store: Store, run: Run | None, site: str, fields: Iterable[str] = ()) -> list[Correction]:
    """Of these fields, or of all. It works also for a site that no run has any more."""
    columns = [column_named(name, _CONFIRMABLE) for name in fields] or _CONFIRMABLE
    if undone := drop_corrections(store, keys_for(store, run, site), {PARTS.get(column, column) for column in columns}):
        return undone
    raise FirmyError(f"{site} has no such correction. `firmy correct --list` shows those that there are.")


def keys_for(store: Store, run: Run | None, site: str) -> set[str]:
    """All that the site's corrections may be kept under."""
    record = _in_latest_run(store, run, site)
    return {*_ids_for(site), *(keys_of(record.company, record.rows[0].cells) if record else ())}


def find_record(store: Store, run: Run | None, site: str) -> Correctable:
    if record := _in_latest_run(store, run, site):
        return record
    raise FirmyError(f"{f'Run {run.id}' if run else f'The store {store.name}'} has no record of “{site}”.")


def records_of(store: Store, run: Run, ids: Collection[str]) -> dict[str, Correctable]:
    """By their ids and aliases."""
    batches = stored_batches(store, run, evidence=False, only=ids)
    stated = {stored.company.id: stored.company for batch in batches for stored in batch}
    corrections = Corrections(store)
    found: dict[str, Correctable] = {}
    for row in RunExport(store, run).results(only=ids):
        company = row.company
        if company.id not in found:
            record = Correctable(run, stated[company.id], [], corrections.of(company, row.cells))
            found |= dict.fromkeys([company.id, *company.aliases], record)
        found[company.id].rows.append(row)
    return found


def column_named(name: str, allowed: Collection[str]) -> str:
    """By its name or its Czech header."""
    if (column := field_names().get(compact(name))) and column in allowed:
        return column
    guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name.lower(), allowed, 1) if not column)
    raise FirmyError(f"“{name}” cannot be corrected.{guess} These can: {', '.join(EDITABLE)}.")


def _in_latest_run(store: Store, run: Run | None, site: str) -> Correctable | None:
    """A site that still waits in the latest run is taken from the run before, if it was read there."""
    waiting = None
    for one in [run] if run else reversed(list_runs(store)):
        for id_ in _ids_for(site):
            record = records_of(store, one, [id_]).get(id_)
            if record and record.company.status != "pending":
                return record
            waiting = waiting or record
    return waiting


def _ids_for(site: str) -> list[str]:
    """The id of an entry with no site looks like a URL, and must stay whole."""
    return list(dict.fromkeys(filter(None, [site.strip(), site_id(site)])))
