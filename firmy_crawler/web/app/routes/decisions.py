"""The user's decisions about values. Each answers with the company's row as it now is."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, Response, abort, request

from ....export.correcting.edits import take_edits
from ....export.correcting.records import confirm, correct, find_record, undo
from ....store.corrections import keep_corrections
from ....store.runs import Run
from ...rows import Table
from ..answers import as_json
from ..uploads import by_name, safe_name
from ..workspace import RUN, sent, workspace

routes = Blueprint("decisions", __name__)


@routes.post(f"{RUN}/confirm")
def confirm_value(number: int) -> Response:
    return _decided(number, lambda run, site, field: confirm(workspace().store, run, site, [field]))


@routes.post(f"{RUN}/correct")
def correct_value(number: int) -> Response:
    return _decided(number, lambda run, site, field: correct(workspace().store, run, site, {field: sent("text", str)}))


@routes.post(f"{RUN}/undo")
def undo_correction(number: int) -> Response:
    return _decided(number, lambda run, site, field: undo(workspace().store, run, site, [field]))


@routes.post(f"{RUN}/revert")
def revert(number: int) -> Response:
    """Takes the last decision back, and with it brings back the correction that it replaced."""
    run, site, field = workspace().run(number), sent("id", str), sent("field", str)
    replaced = workspace().replaced[site, field] or abort(400, "There is no decision to take back.")
    if earlier := replaced.pop():
        keep_corrections(workspace().store, [earlier])
    else:
        undo(workspace().store, run, site, [field])
    return _row(run, site)


@routes.post("/edits")
def edits() -> dict[str, Any]:
    """A workbook that was downloaded and edited, as for `firmy correct`."""
    with TemporaryDirectory(prefix="firmy-") as folder, by_name(Path(folder, safe_name(request.args["name"]))) as path:
        path.write_bytes(request.get_data())
        taken = take_edits(workspace().store, None, path)
    notes = [note.replace(str(path), path.name) for note in taken.notes]
    return {"corrected": len(taken.corrected), "confirmed": len(taken.confirmed), "notes": notes}


def _decided(number: int, decide: Callable[[Run, str, str], object]) -> Response:
    run, site, field = workspace().run(number), sent("id", str), sent("field", str)
    earlier = find_record(workspace().store, run, site).earlier.get(field)
    decide(run, site, field)
    workspace().replaced[site, field].append(earlier)
    return _row(run, site)


def _row(run: Run, site: str) -> Response:
    table = Table()
    table.fill(find_record(workspace().store, run, site).rows)
    return as_json(next(iter(table.rows.values()), None))
