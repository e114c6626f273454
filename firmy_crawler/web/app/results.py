"""A run's companies, and the downloads of those that the view shows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from itertools import islice

from flask import Blueprint, Response, request

from ...export.cells import cell_text
from ...export.correcting.records import CONFIRMABLE, find_record
from ...export.files import Destination, write_results
from ...export.joining import RunExport
from ...export.results import ExportRow
from ...record import ANSWER_PREFIX
from ...store.decisions import log_version
from ..page import report_title
from ..report import write_report
from ..rows import Table
from .workspace import RUN, as_file, as_json, sent, workspace

routes = Blueprint("results", __name__)


@routes.get(f"{RUN}/rows")
def rows(number: int) -> Response:
    version = log_version(workspace().store)  # before the rows, so that a decision made meanwhile is noticed later
    export, table = RunExport(workspace().store, workspace().run(number)), Table()
    # A limit on the user's rows, and not on records, so that it also ends the walk through those that still wait.
    table.fill(islice(export.results(), request.args.get("first", type=int)))
    notes = {"warnings": export.exported.warnings, "credits": [*table.credits]}
    return as_json({"rows": [*table.rows.values()], "version": version, **notes})


@routes.get(f"{RUN}/record")
def record(number: int) -> Response:
    found = find_record(workspace().store, workspace().run(number), request.args["id"])
    values = {field.name: getattr(found.company, field.name) for field in fields(found.company)}
    answers = [ANSWER_PREFIX + name for name in found.company.answers]
    texts = {field: cell_text(found.value(field)) for field in [*CONFIRMABLE, *answers]}
    decided = {field: decision.id for field, decision in (found.rows[0].decided or {}).items()}
    return as_json(values | {"texts": texts, "decided": decided})


@routes.post(f"{RUN}/workbook")
def workbook(number: int) -> Response:
    chosen, language = _chosen(RunExport(workspace().store, workspace().run(number))), sent("language", str)
    return as_file(".xlsx", lambda path: write_results(chosen, [Destination.parse(str(path))], language=language))


@routes.post(f"{RUN}/report")
def report(number: int) -> Response:
    export = RunExport(workspace().store, workspace().run(number))
    title, warnings = report_title(export.run), export.exported.warnings
    return as_file(".html", lambda path: write_report(_chosen(export), path, title, warnings))


def _chosen(export: RunExport) -> Iterable[ExportRow]:
    """Returns the rows of `ids`, or with none the whole run. They keep the run's order unless `sorted`.

    Where several of the user's rows lead to one site, `own_rows` may give the indexes of those that are wanted.
    """
    places = {str(site): place for place, site in enumerate(sent("ids", list))}
    own_rows, seen = sent("own_rows", dict), Counter[str]()

    def is_wanted(row: ExportRow) -> bool:
        site = row.company.id
        seen[site] += 1
        return site not in own_rows or seen[site] - 1 in own_rows[site]

    chosen = export.results(only=places.keys() or None, keep=is_wanted if own_rows else None)
    return sorted(chosen, key=lambda row: places.get(row.company.id, 0)) if sent("sorted", bool) else chosen
