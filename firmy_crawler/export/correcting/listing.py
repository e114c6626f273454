"""Shows the corrections as a table, and writes them as labels to train on."""

from pathlib import Path
from typing import Any

import orjson

from ...enrichment.corrections.values import CORRECTABLE
from ...errors import FirmyError
from ...store.corrections import Correction, list_corrections
from ...store.database import Store
from ...store.reading.results import ROW_PREFIX
from ..cells import cell_text
from ..staging import StagedFile, staged
from .records import keys_for

HEADER = ["id", "field", "value", "site_said", "made_at"]


def corrections_table(store: Store, site: str | None = None) -> list[list[str]]:
    return [
        [
            one.record_id,
            one.field,
            cell_text(one.value),
            cell_text(one.stated),
            one.made_at.isoformat(timespec="seconds"),
        ]
        for one in _chosen(store, site)
    ]


def write_labels(store: Store, path: Path, site: str | None = None) -> int:
    """A label has only the fields that the user has settled. Returns the number of sites."""
    if path.suffix.lower() not in (".jsonl", ".jl", ".ndjson"):
        raise FirmyError("Labels are JSON Lines, which can tell an unlabelled field from an empty one. Name a .jsonl.")
    StagedFile(path).check(filter(None, [store.path]))
    labels: dict[str, dict[str, Any]] = {}
    for one in _chosen(store, site):
        if one.field in CORRECTABLE and not one.record_id.startswith(ROW_PREFIX):
            labels.setdefault(one.record_id, {"id": one.record_id})[one.field] = one.value
    with staged(path) as file:
        file.writelines(orjson.dumps(label, option=orjson.OPT_APPEND_NEWLINE) for label in labels.values())
    return len(labels)


def _chosen(store: Store, site: str | None) -> list[Correction]:
    keys = keys_for(store, None, site) if site else None
    return [one for one in list_corrections(store) if keys is None or one.record_id in keys]
