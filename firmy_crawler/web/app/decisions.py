"""The user's decisions about values, and the version of their log, by which open tabs follow each other."""

from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, Response, abort, request

from ...export.cells import cell_text
from ...export.correcting.edits import take_edits
from ...export.correcting.records import decide_in_app, records_of, undo_decision
from ...store.decisions import log_version
from ...store.runs import Run
from ..rows import Table
from .uploads import safe_name
from .workspace import RUN, as_json, sent, workspace

LARGEST_ID = 2**31 - 1

routes = Blueprint("decisions", __name__)


@routes.get("/decisions")
def version() -> dict[str, int]:
    return {"version": log_version(workspace().store)}


@routes.post(f"{RUN}/confirm")
def confirm(number: int) -> Response:
    return _decide(number, None)


@routes.post(f"{RUN}/correct")
def correct(number: int) -> Response:
    return _decide(number, sent("text", str))


@routes.post(f"{RUN}/undo")
def undo(number: int) -> Response:
    run, site, decision = workspace().run(number), sent("id", str), sent("decision", int)
    if not 0 < decision <= LARGEST_ID:
        abort(400)
    undo_decision(workspace().store, decision)
    return _answer(run, site, decision)


@routes.post("/edits")
def edits() -> Response:
    """Takes a workbook that was downloaded and edited, as `firmy correct` does."""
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
    return as_json({**counts, "cells": cells, "notes": taken.notes})


def _decide(number: int, text: str | None) -> Response:
    run, site = workspace().run(number), sent("id", str)
    decision = decide_in_app(workspace().store, run, site, sent("field", str), sent("seen", str), text)
    return _answer(run, site, decision.id)


def _answer(run: Run, site: str, decision: int) -> Response:
    """The row is null if the decision took the record out of the run, as a corrected IČO does to a found site."""
    table, version = Table(), log_version(workspace().store)
    if record := records_of(workspace().store, run, [site]).get(site):
        table.fill(record.rows)
    return as_json({"decision": decision, "row": table.rows.get(site), "version": version})
