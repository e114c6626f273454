"""Shows the corrections and the log of decisions as tables, and writes the corrections as labels to train on."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import orjson

from ...enrichment.corrections import CORRECTABLE, outcomes
from ...errors import FirmyError
from ...store.database import Store
from ...store.decisions import Decision, list_decisions
from ...store.schema import ROW_PREFIX
from ..cells import cell_text
from ..files import StagedFile, staged
from .records import decisions_about

HEADER = ["id", "field", "value", "site_said", "made_at"]
LOG_HEADER = ["decision", "id", "field", "action", "seen", "chosen", "source", "made_at", "withdrawn_at"]


def list_corrections(store: Store, site: str | None = None) -> list[Decision]:
    """Returns the decision in force for each company and field, oldest first. `site` limits them to one site."""
    by_company = defaultdict(list)
    for decision in _log(store, site):
        by_company[decision.company_id].append(decision)
    return sorted((one for log in by_company.values() for one in outcomes(log).values()), key=lambda one: one.id)


def corrections_table(store: Store, site: str | None = None) -> list[list[str]]:
    """Returns the rows under `HEADER`: the correction in force for each company and field."""
    return [
        [one.record_id, one.field, cell_text(one.value), cell_text(one.stated), _times(one)[0]]
        for one in list_corrections(store, site)
    ]


def log_table(store: Store, site: str | None = None) -> list[list[str]]:
    """Returns the rows under `LOG_HEADER`: every decision, withdrawn ones too."""
    return [
        [*map(cell_text, [one.id, one.record_id, one.field, one.action, one.seen, one.value, one.source]), *_times(one)]
        for one in _log(store, site)
    ]


def write_labels(store: Store, path: Path, site: str | None = None) -> int:
    """Writes a label for each corrected site, with only the fields that the user settled. Returns how many."""
    if path.suffix.lower() not in (".jsonl", ".jl", ".ndjson"):
        raise FirmyError("Labels are JSON Lines, which can tell an unlabelled field from an empty one. Name a .jsonl.")
    StagedFile(path).check(filter(None, [store.path]))
    labels: dict[str, dict[str, Any]] = {}
    for one in list_corrections(store, site):
        if one.field in CORRECTABLE and not one.record_id.startswith(ROW_PREFIX):
            labels.setdefault(one.record_id, {"id": one.record_id})[one.field] = one.value
    if not labels:
        raise FirmyError(f"There are no corrections to make labels of, so {path} was not written.")
    with staged(path) as file:
        file.writelines(orjson.dumps(label, option=orjson.OPT_APPEND_NEWLINE) for label in labels.values())
    return len(labels)


def _log(store: Store, site: str | None) -> list[Decision]:
    """Returns the decisions about one site, or all of them."""
    return decisions_about(store, None, site) if site else list_decisions(store)


def _times(decision: Decision) -> list[str]:
    """Returns when the decision was made and when it was withdrawn, as texts."""
    return [
        moment.isoformat(timespec="seconds") if moment else "" for moment in (decision.made_at, decision.withdrawn_at)
    ]
