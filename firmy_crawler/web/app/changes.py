"""The routes that compare a run with an earlier one: its changes, and which of its doubts are new.

A doubt is a reason to check one field of a record. The user's row, or cells, is the company's row in the list that the
user gave to the crawl. In a route, `number` is the run's id.
"""

from typing import Any

from flask import Blueprint, Response, request

from ...analysis.changes import cautions, own_headers, record_changes, with_rows
from ...analysis.news import with_news
from ...enrichment.same_list import previous_run
from ...export.changes import Cells, Change, ChangeTable
from ...export.files import Destination, write_table
from ...export.joining import RunExport
from ...languages import language_of
from ...sources.lists.companies import row_roles
from ...store.runs import Run, list_runs
from ..page import run_name
from ..rows import decided_field
from .workspace import RUN_PATH, file_response, json_response, posted, workspace

KINDS = ("new", "gone", "changed", "unreachable")  # in the order in which they are listed

routes = Blueprint("changes", __name__)


@routes.get(f"{RUN_PATH}/changes")
def list_changes(number: int) -> Response:
    """Returns the run's changes since an earlier run, and the earlier runs that it can be compared with.

    The query parameter `old` names the earlier run. By default it is the previous run of the same list.
    """
    store, run = workspace().store, workspace().run(number)
    earlier = [other for other in reversed(list_runs(store)) if other.crawl < run.crawl and other.finished_at]
    chosen = request.args.get("old", type=int)
    old = workspace().run(chosen) if chosen else previous_run(store, run)
    return json_response(
        {
            "old": old and old.id,
            "earlier": [{"id": other.id, "name": run_name(other), "started_at": other.started_at} for other in earlier],
            "cautions": cautions(old, run) if old else [],
            "changes": _changes_for_page(old, run, language_of(request.args.get("language"))) if old else [],
        }
    )


@routes.post(f"{RUN_PATH}/changes")
def download_changes(number: int) -> Response:
    """Returns the workbook that `firmy changes` writes, limited to one kind if the posted `change` names one."""
    old, run, kind = workspace().run(posted("old", int)), workspace().run(number), posted("change", str)
    table = ChangeTable(own_headers(workspace().store, run), language_of(posted("language", str)))
    rows = [table.row(change, cells) for change, cells in _sorted_changes(old, run) if kind in ("", change.change)]
    return file_response(".xlsx", lambda path: write_table(Destination.parse(str(path)), table.header, rows))


@routes.post(f"{RUN_PATH}/new-doubts")
def new_doubts(number: int) -> Response:
    """Returns (field, record id) for each doubt about the posted `ids` that the list's previous run did not have."""
    store, run = workspace().store, workspace().run(number)
    doubted = RunExport(store, run).results(only=set(map(str, posted("ids", list))))
    rows = with_news(store, run, doubted, is_whole=False) if previous_run(store, run) else ()
    return json_response(
        [
            (decided_field(doubt), row.company.id)
            for row in rows
            for doubt in row.doubts()
            if row.news and (doubt.field, doubt.kind) not in row.news.old_doubts
        ]
    )


def _sorted_changes(old: Run, new: Run) -> list[tuple[Change, Cells]]:
    """Returns each change with the user's row that it is about, in the order of KINDS."""
    changes = with_rows(workspace().store, old, new, list(record_changes(workspace().store, old, new)))
    return sorted(changes, key=lambda pair: KINDS.index(pair[0].change))


def _changes_for_page(old: Run, new: Run, language: str) -> list[dict[str, Any]]:
    """Returns each change as JSON, with its old and new value worded in `language` and the user's non-empty cells."""
    headers = own_headers(workspace().store, new)
    table, shown = ChangeTable(headers, language), []
    for change, cells in _sorted_changes(old, new):
        _, _, _, _, before, now, *own_cells = table.row(change, cells)
        # A CRM's id or the account's owner says more here than a name or a phone, so it goes first.
        with_role = {header for named in row_roles(cells).values() for header in named} if cells else ()
        filled = [(header, cell) for header, cell in zip(headers, own_cells, strict=True) if cell]
        filled.sort(key=lambda pair: pair[0] in with_role)
        shown.append(change._asdict() | {"old": before, "new": now, "cells": filled})
    return shown
