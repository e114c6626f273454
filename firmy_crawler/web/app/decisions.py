"""The routes that confirm and correct values, and undo those decisions.

A decision is the user's confirmation or correction of one field of a record. In a route, `number` is the run's id.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, Response, abort, request

from ...export.cells import cell_text
from ...export.correcting.edits import take_edits
from ...export.correcting.records import decide_in_app, records_of, undo_decision
from ...store.decisions import log_version
from ...store.runs import Run
from ..rows import PageTable
from .uploads import safe_name
from .workspace import RUN_PATH, json_response, posted, workspace

LARGEST_ID = 2**31 - 1  # that the store's integer columns can hold

routes = Blueprint("decisions", __name__)


@routes.get("/decisions")
def decisions_version() -> dict[str, int]:
    """Returns a number that grows with each decision. Tabs poll it to notice decisions that were made elsewhere."""
    return {"version": log_version(workspace().store)}


@routes.post(f"{RUN_PATH}/confirm")
def confirm(number: int) -> Response:
    """Records that the posted `field` of the record `id` is right as it stands."""
    return _decide(number, None)


@routes.post(f"{RUN_PATH}/correct")
def correct(number: int) -> Response:
    """Sets the posted `field` of the record `id` to the posted `text`."""
    return _decide(number, posted("text", str))


@routes.post(f"{RUN_PATH}/undo")
def undo(number: int) -> Response:
    """Undoes the posted `decision`, and returns the new table row of the record `id`."""
    run, site, decision = workspace().run(number), posted("id", str), posted("decision", int)
    if not 0 < decision <= LARGEST_ID:
        abort(400)
    undo_decision(workspace().store, decision)
    return _decision_response(run, site, decision)


@routes.post("/edits")
def upload_edits() -> Response:
    """Takes the corrections from a workbook that was downloaded and edited, as `firmy correct` does."""
    with TemporaryDirectory(prefix="firmy-") as folder:
        path = Path(folder, safe_name(request.args["name"]))
        path.write_bytes(request.get_data())
        taken = take_edits(workspace().store, None, path)
    done = {"corrected": taken.corrected, "confirmed": taken.confirmed, "withdrawn": taken.withdrawn}
    cells = [
        {"outcome": outcome, "id": one.record_id, "field": one.field, "text": cell_text(one.value)}
        for outcome, decisions in done.items()
        for one in decisions
    ]
    counts = {outcome: len(decisions) for outcome, decisions in done.items()}
    return json_response({**counts, "cells": cells, "notes": taken.notes})


def _decide(number: int, text: str | None) -> Response:
    """Corrects the posted field to `text`, or confirms it if `text` is None.

    Raises StaleView if the field's value is no longer the posted `seen`, which is what the page showed.
    """
    run, site = workspace().run(number), posted("id", str)
    decision = decide_in_app(workspace().store, run, site, posted("field", str), posted("seen", str), text)
    return _decision_response(run, site, decision.id)


def _decision_response(run: Run, site: str, decision: int) -> Response:
    """Returns the decision's id and the new table row of the record whose id is `site`.

    The row is null if a corrected company number (IČO) took the record out of the run.
    """
    version = log_version(workspace().store)
    record = records_of(workspace().store, run, [site]).get(site)
    table = PageTable(record.rows if record else ())
    return json_response({"decision": decision, "row": table.rows.get(site), "version": version})
