"""The routes that give a run's companies to the page, and download those that it shows.

In a route, `number` is the run's id. The user's rows are those of the list that the user gave to the crawl.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from itertools import islice

from flask import Blueprint, Response, request

from ...analysis.merging import merged_list, write_merged
from ...analysis.news import with_news
from ...errors import FirmyError
from ...export.cells import cell_text
from ...export.correcting.records import CONFIRMABLE, find_record
from ...export.files import Destination, write_results
from ...export.joining import RunExport
from ...export.results import ExportRow
from ...languages import language_of
from ...messages import Message
from ...record import ANSWER_PREFIX
from ...store.decisions import log_version
from ..page import report_title
from ..report import write_report
from ..rows import PageTable
from .workspace import RUN_PATH, file_response, json_response, posted, workspace

routes = Blueprint("results", __name__)


@routes.get(f"{RUN_PATH}/rows")
def table_rows(number: int) -> Response:
    """Returns the rows of the page's table: all of them, or as many as `first` asks for."""
    version = log_version(workspace().store)  # before the rows, so that a decision made meanwhile is noticed later
    export = _export_of(number)
    # The limit counts the user's rows and not records, so that rows whose sites are not crawled yet count too.
    table = PageTable(islice(export.results(), request.args.get("first", type=int)))
    notes = {"warnings": export.exported.warnings + table.warnings(), "credits": [*table.credits]}
    return json_response({"rows": [*table.rows.values()], "version": version, **notes})


@routes.get(f"{RUN_PATH}/record")
def whole_record(number: int) -> Response:
    """Returns the record that the query's `id` names, with each correctable field as text.

    `decided` maps each field that the user has confirmed or corrected to the id of that decision.
    """
    found = find_record(workspace().store, workspace().run(number), request.args["id"])
    values = {field.name: getattr(found.company, field.name) for field in fields(found.company)}
    answers = [ANSWER_PREFIX + name for name in found.company.answers]
    texts = {field: cell_text(found.value(field)) for field in [*CONFIRMABLE, *answers]}
    decided = {field: decision.id for field, decision in (found.rows[0].decided or {}).items()}
    return json_response(values | {"texts": texts, "decided": decided})


@routes.post(f"{RUN_PATH}/workbook")
def download_workbook(number: int) -> Response:
    """Returns the chosen rows as `firmy export` writes them, with the changes since the previous run."""
    export, language = _export_of(number), language_of(posted("language", str))
    rows = with_news(export.store, export.run, _chosen_rows(export), is_whole=not posted("narrowed", bool))
    return file_response(".xlsx", lambda path: write_results(rows, [Destination.parse(str(path))], language=language))


@routes.post(f"{RUN_PATH}/merged")
def download_merged(number: int) -> Response:
    """Returns the chosen rows as `firmy export --merged` writes them, or as `--changed` does if `only_changed`."""
    export, language = _export_of(number), language_of(posted("language", str))
    table = merged_list(
        export.store, export.run, _chosen_rows(export), language, only_changed=posted("only_changed", bool)
    )
    if not table.rows:
        raise FirmyError(Message("app.nothing_to_import"))
    return file_response(".xlsx", lambda path: write_merged(Destination.parse(str(path)), table))


@routes.post(f"{RUN_PATH}/report")
def download_report(number: int) -> Response:
    """Returns the chosen rows as a self-contained HTML report."""
    export = _export_of(number)
    title, warnings = report_title(export.run), export.exported.warnings
    return file_response(".html", lambda path: write_report(_chosen_rows(export), path, title, warnings))


def _export_of(number: int) -> RunExport:
    return RunExport(workspace().store, workspace().run(number))


def _chosen_rows(export: RunExport) -> Iterable[ExportRow]:
    """Returns the rows of the posted `ids`, or all rows if there are none. A posted `sorted` keeps the ids' order.

    Where several of the user's rows lead to one site, the posted `own_rows` may give the indexes of those wanted.
    """
    positions = {str(site): index for index, site in enumerate(posted("ids", list))}
    own_rows, seen = posted("own_rows", dict), Counter[str]()

    def is_wanted(row: ExportRow) -> bool:
        site = row.company.id
        seen[site] += 1
        return site not in own_rows or seen[site] - 1 in own_rows[site]

    chosen = export.results(only=positions.keys() or None, keep=is_wanted if own_rows else None)
    return sorted(chosen, key=lambda row: positions.get(row.company.id, 0)) if posted("sorted", bool) else chosen
