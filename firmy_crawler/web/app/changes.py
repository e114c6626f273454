"""What changed between two runs."""

from collections.abc import Iterable, Sequence
from typing import Any

from flask import Blueprint, Response, request

from ...analysis.changes import cautions, changes_between
from ...export.cells import writer_of
from ...export.changes import Change
from ...export.files import Destination, write_table
from ...languages import titles_of, words_in
from ...store.runs import list_runs
from ...vocabulary import vocabulary
from ..page import run_name, source_key
from .workspace import RUN, as_file, as_json, sent, workspace

routes = Blueprint("changes", __name__)


@routes.get(f"{RUN}/changes")
def changes(number: int) -> Response:
    """By default, the changes since the last run of the same companies."""
    store, run = workspace().store, workspace().run(number)
    earlier = [each for each in reversed(list_runs(store)) if each.crawl < run.crawl and each.finished_at]
    namesake = next((each.id for each in earlier if source_key(each) == source_key(run)), None)
    old = request.args.get("old", namesake, type=int)
    found = changes_between(store, workspace().run(old), run) if old else ()
    return as_json(
        {
            "old": old,
            "earlier": [{"id": each.id, "name": run_name(each), "started_at": each.started_at} for each in earlier],
            "cautions": cautions(workspace().run(old), run) if old else [],
            "changes": [change._asdict() for change in found],
        }
    )


@routes.post(f"{RUN}/changes")
def workbook(number: int) -> Response:
    found = changes_between(workspace().store, workspace().run(sent("old", int)), workspace().run(number))
    if kind := sent("change", str):
        found = (change for change in found if change.change == kind)
    table = (Change._fields, list(found)) if sent("language", str) == "en" else _in_czech(found)
    return as_file(".xlsx", lambda path: write_table(Destination.parse(str(path)), *table))


def _in_czech(changes: Iterable[Change]) -> tuple[Sequence[str], list[Any]]:
    """English tables keep the codes, as those of the command line do."""
    words, shared = vocabulary("cs", "firmy_crawler.web")["changes"], words_in("cs")
    columns = shared["columns"]

    def row(change: Change) -> list[str]:
        values = map(writer_of(change.field, "cs"), (change.old, change.new))
        return [words[change.change], change.id, change.name, titles_of(change.field, "cs")[0], *values]

    header = [words["change"], columns["id"], columns["company"], columns["field"], words["old"], words["now"]]
    return header, list(map(row, changes))
