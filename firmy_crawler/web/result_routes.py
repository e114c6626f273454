"""The app's routes that show a run's companies and changes, take decisions about them, and download them.

The user's rows, or cells, are those of the list that the user gave to the crawl. A doubt is a reason to check one field
of a record. A decision is the user's confirmation or correction of one field.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import fields
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, Response, abort, request

from ..analysis.changes import cautions, own_headers, record_changes, with_rows
from ..analysis.merging import merged_list, write_merged
from ..analysis.news import with_news
from ..enrichment.same_list import previous_run
from ..errors import FirmyError
from ..export.cells import cell_text
from ..export.correcting.edits import take_edits
from ..export.correcting.records import CONFIRMABLE, decide_in_app, find_record, records_of, undo_decision
from ..export.files import Destination, write_results, write_table
from ..export.joining import RunExport
from ..export.results import Cells, Change, ExportRow
from ..export.tables import ChangeTable
from ..languages import language_of
from ..messages import Message
from ..record import ANSWER_PREFIX
from ..sources.lists.companies import row_roles
from ..store.decisions import log_version
from ..store.runs import Run, get_run, list_runs
from .page import report_title, run_name
from .report import PageTable, decided_field, write_report
from .uploads import safe_name
from .workspace import LARGEST_ID, RUN_PATH, posted, workspace

CHANGE_KINDS = ("new", "gone", "changed", "unreachable")  # in the order in which they are listed

routes = Blueprint("results", __name__, url_prefix="/api")


@routes.get(f"{RUN_PATH}/rows")
def table_rows(run: Run) -> dict[str, Any]:
    """Returns the rows of the page's table: all of them, or as many as the query parameter `first` asks for."""
    # The version is read before the rows, so that the page later notices a decision that is made in between.
    version = log_version(workspace.store)
    export = RunExport(workspace.store, run)
    # The limit counts the user's rows and not records, so that rows whose sites are not crawled yet count too.
    table = PageTable(islice(export.results(), request.args.get("first", type=int)))
    # The state's register is checked at the end of a crawl, so until then its missing answers are no failure.
    warnings = export.exported.warnings + (table.warnings() if run.finished_at else [])
    return {"rows": [*table.rows.values()], "version": version, "warnings": warnings, "credits": [*table.credits]}


@routes.get(f"{RUN_PATH}/record")
def whole_record(run: Run) -> dict[str, Any]:
    """Returns the record that the query's `id` names, with each correctable field as text.

    `decided` maps each field that the user has confirmed or corrected to the id of that decision.
    """
    found = find_record(workspace.store, run, request.args["id"])
    values = {field.name: getattr(found.company, field.name) for field in fields(found.company)}
    answers = [ANSWER_PREFIX + name for name in found.company.answers]
    texts = {field: cell_text(found.value(field)) for field in [*CONFIRMABLE, *answers]}
    decided = {field: decision.id for field, decision in (found.rows[0].decided or {}).items()}
    return values | {"texts": texts, "decided": decided}


@routes.get("/decisions")
def decisions_version() -> dict[str, int]:
    """Returns a number that grows with each decision. Browser tabs poll it to notice decisions made elsewhere."""
    return {"version": log_version(workspace.store)}


@routes.post(f"{RUN_PATH}/<any(confirm, correct, undo):action>")
def decide(run: Run, action: str) -> dict[str, Any]:
    """Confirms or corrects the posted `field` of the record `id`, or undoes the posted `decision` about that record.

    Returns the decision's id and the record's new table row, which is null if a corrected IČO took the record out of
    the run. Raises StaleView if the field's value is no longer the posted `seen`, which is what the page showed.
    """
    store, record_id = workspace.store, posted("id", str)
    if action == "undo":
        if not 0 < (decision := posted("decision", int)) <= LARGEST_ID:
            abort(400)
        undo_decision(store, decision)
    else:
        text = posted("text", str) if action == "correct" else None
        decision = decide_in_app(store, run, record_id, posted("field", str), posted("seen", str), text).id
    version, record = log_version(store), records_of(store, run, [record_id]).get(record_id)
    row = PageTable(record.rows if record else ()).rows.get(record_id)
    return {"decision": decision, "row": row, "version": version}


@routes.post("/edits")
def upload_edits() -> dict[str, Any]:
    """Stores the edits in the uploaded workbook as decisions, and returns their counts, their cells and any notes."""
    with TemporaryDirectory(prefix="firmy-") as folder:
        path = Path(folder, safe_name(request.args["name"]))
        path.write_bytes(request.get_data())
        taken = take_edits(workspace.store, None, path)
    done = {"corrected": taken.corrected, "confirmed": taken.confirmed, "withdrawn": taken.withdrawn}
    cells = [
        {"outcome": outcome, "id": one.record_id, "field": one.field, "text": cell_text(one.value)}
        for outcome, decisions in done.items()
        for one in decisions
    ]
    return {outcome: len(decisions) for outcome, decisions in done.items()} | {"cells": cells, "notes": taken.notes}


@routes.post(f"{RUN_PATH}/new-doubts")
def new_doubts(run: Run) -> list[tuple[str, str]]:
    """Returns (field, record id) for each doubt about the posted record `ids` that is new since the previous run."""
    store = workspace.store
    doubted = RunExport(store, run).results(only=set(map(str, posted("ids", list))))
    rows = with_news(store, run, doubted, is_whole=False) if previous_run(store, run) else ()
    return [
        (decided_field(doubt), row.company.id)
        for row in rows
        for doubt in row.doubts()
        if row.news and (doubt.field, doubt.kind) not in row.news.old_doubts
    ]


@routes.get(f"{RUN_PATH}/changes")
def list_changes(run: Run) -> dict[str, Any]:
    """Returns the run's changes since an earlier run, and the earlier runs that it can be compared with.

    The query parameter `old` names the earlier run. By default it is the previous run of the same list.
    """
    store, chosen = workspace.store, request.args.get("old", type=int)
    earlier = [other for other in reversed(list_runs(store)) if other.crawl < run.crawl and other.finished_at]
    old = get_run(store, chosen) if chosen else previous_run(store, run)
    return {
        "old": old and old.id,
        "earlier": [{"id": other.id, "name": run_name(other), "started_at": other.started_at} for other in earlier],
        "cautions": cautions(old, run) if old else [],
        "changes": _changes_for_page(old, run, language_of(request.args.get("language"))) if old else [],
    }


@routes.post(f"{RUN_PATH}/changes")
def download_changes(run: Run) -> Response:
    """Returns the workbook that `firmy changes` writes, limited to one kind if the posted `change` names one."""
    old, kind = get_run(workspace.store, posted("old", int)), posted("change", str)
    table = ChangeTable(own_headers(workspace.store, run), language_of(posted("language", str)))
    rows = [table.row(change, cells) for change, cells in _sorted_changes(old, run) if kind in ("", change.change)]
    return _download(lambda path: write_table(Destination.parse(f"{path}:xlsx"), table.header, rows))


@routes.post(f"{RUN_PATH}/workbook")
def download_workbook(run: Run) -> Response:
    """Returns an Excel workbook of the rows that the request selects, with the changes since the previous run."""
    export, language = RunExport(workspace.store, run), language_of(posted("language", str))
    rows = with_news(workspace.store, run, _chosen_rows(export), is_whole=not posted("narrowed", bool))
    return _download(lambda path: write_results(rows, [Destination.parse(f"{path}:xlsx")], language=language))


@routes.post(f"{RUN_PATH}/merged")
def download_merged(run: Run) -> Response:
    """Returns a workbook of the selected rows in the user's own columns, filled in with what the crawl found.

    If the posted `only_changed` is true, the workbook has only the rows in which something was filled in or changed.
    """
    rows, language = _chosen_rows(RunExport(workspace.store, run), evidence=False), language_of(posted("language", str))
    table = merged_list(workspace.store, run, rows, language, only_changed=posted("only_changed", bool))
    if not table.rows:
        raise FirmyError(Message("app.nothing_to_import"))
    return _download(lambda path: write_merged(Destination.parse(f"{path}:xlsx"), table))


@routes.post(f"{RUN_PATH}/report")
def download_report(run: Run) -> Response:
    """Returns a self-contained HTML report of the rows that the request selects."""
    export = RunExport(workspace.store, run)
    return _download(lambda path: write_report(_chosen_rows(export), path, report_title(run), export.exported.warnings))


def _download(write: Callable[[Path], object]) -> Response:
    """Calls `write` with a temporary path, and returns the written file as a response. The page names the download."""
    with TemporaryDirectory(prefix="firmy-") as folder:
        write(path := Path(folder, "download"))
        return Response(path.read_bytes(), mimetype="application/octet-stream")


def _chosen_rows(export: RunExport, evidence: bool = True) -> Iterable[ExportRow]:
    """Returns the exported rows of the posted record `ids`, or all rows if `ids` is empty.

    If the posted `sorted` is true, the rows come in the order of `ids`. Where several of the user's rows lead to one
    site, the posted `own_rows` may map that site to the indexes of the rows to keep.
    `evidence` says whether to load each value's source, which is slow.
    """
    positions = {str(site): index for index, site in enumerate(posted("ids", list))}
    own_rows, seen = posted("own_rows", dict), Counter[str]()

    def is_wanted(row: ExportRow) -> bool:
        """Counts a row of a site, and returns whether `own_rows` lists its index or does not limit that site."""
        site = row.company.id
        seen[site] += 1
        return site not in own_rows or seen[site] - 1 in own_rows[site]

    chosen = export.results(evidence=evidence, only=positions.keys() or None, keep=is_wanted if own_rows else None)
    return sorted(chosen, key=lambda row: positions.get(row.company.id, 0)) if posted("sorted", bool) else chosen


def _sorted_changes(old: Run, new: Run) -> list[tuple[Change, Cells]]:
    """Returns each change between the runs with the user's row that it is about, in the order of CHANGE_KINDS."""
    changes = with_rows(workspace.store, old, new, list(record_changes(workspace.store, old, new)))
    return sorted(changes, key=lambda pair: CHANGE_KINDS.index(pair[0].change))


def _changes_for_page(old: Run, new: Run, language: str) -> list[dict[str, Any]]:
    """Returns each change between two runs as JSON, with both values as text in `language` and the user's cells."""
    headers = own_headers(workspace.store, new)
    table, shown = ChangeTable(headers, language), []
    for change, cells in _sorted_changes(old, new):
        _, _, _, _, before, now, *own_cells = table.row(change, cells)
        # Cells such as a CRM id come before the name or the phone, which the page already shows from the record.
        with_role = {header for named in row_roles(cells).values() for header in named} if cells else ()
        filled = [(header, cell) for header, cell in zip(headers, own_cells, strict=True) if cell]
        filled.sort(key=lambda pair: pair[0] in with_role)
        shown.append(change._asdict() | {"old": before, "new": now, "cells": filled})
    return shown
