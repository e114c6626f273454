"""Merges our values into the user's own list, ready to be imported into the system that it came from.

Our values are those of the crawled records. A whole record comes from a visit that read all the site's pages. A
decision is the user's correction or confirmation of a field.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from ..enrichment.corrections import apply_corrections
from ..enrichment.merged_rows import RowsByField, merged_cells
from ..errors import FirmyError
from ..export.amounts import CellParser
from ..export.files import Destination, write_table
from ..export.joining import RunExport
from ..export.results import ExportRow
from ..export.workbook import WorkbookExporter
from ..languages import LANGUAGES, words_in
from ..messages import Message
from ..record import Company
from ..sources.lists.companies import users_cells
from ..sources.lists.headers import BARE_LIST
from ..store.database import Store, batches
from ..store.history import last_read, records_last_reached
from ..store.results import BATCH
from ..store.runs import Run, list_runs
from ..store.schema import ROW_PREFIX
from .changes import NOT_READ, own_headers, updated_by


@dataclass(slots=True)
class MergedList:
    """The user's list with our values in it."""

    header: list[str]  # the user's own headers, and then that of the date of our values
    rows: list[list[str]]
    altered: int = 0  # how many rows an import would alter


def merged_list(
    store: Store,
    run: Run,
    rows: Iterable[ExportRow],
    language: str = "en",
    own_columns: str | None = None,
    *,
    only_changed: bool = False,
) -> MergedList:
    """Returns the user's rows with our values merged in, and a last column with the date of the crawl.

    `own_columns` is the text of `--own-columns`. `only_changed` leaves out the rows in which no cell changes. Raises if
    the run's list has no columns of its own.
    """
    headers = own_headers(store, run, own_columns)
    if headers in ([], [BARE_LIST]):
        raise FirmyError(Message("week.no_own_columns", run=run.id))
    date_titles = {code: words_in(code)["columns"]["values_as_of"] for code in LANGUAGES}
    # A merged file that became the next week's list has the column of dates already.
    date_title = next((title for title in date_titles.values() if title in headers), date_titles[language])
    own = [header for header in headers if header not in date_titles.values()]
    table = MergedList([*own, date_title], [])
    for row, company, decided_on in _rows_with_last_values(store, run, rows):
        if not row.cells or not any(users_cells(row.cells).values()):
            continue  # `firmy forget` has erased this row
        merged = merged_cells(company, row.cells, row.decided or {}, decided_on)
        is_altered = not merged.keys().isdisjoint(own)
        table.altered += is_altered
        if is_altered or not only_changed:
            date = company.crawled_at[:10] if company.crawled_at and company.status not in NOT_READ else ""
            table.rows.append([*(merged.get(name, row.cells.get(name, "")) for name in own), date])
    return table


def write_merged(target: Destination, table: MergedList) -> None:
    """Writes the merged list. In a workbook, the user's amounts and dates become numbers and dates again."""
    typed = CellParser(table.header).parse_row if issubclass(target.exporter, WorkbookExporter) else list
    write_table(target, table.header, map(typed, table.rows))  # type: ignore[arg-type]


def _rows_with_last_values(
    store: Store, run: Run, rows: Iterable[ExportRow]
) -> Iterator[tuple[ExportRow, Company, RowsByField]]:
    """Yields (row, the record to merge into it, the user's rows at the time of each decision).

    The record is an earlier run's if this run did not read the whole site, or no longer finds it. The third item maps
    each decided field to the company's rows in the run on which the user decided.
    """
    earlier = {other.id: other for other in list_runs(store) if other.crawl < run.crawl}
    down = records_last_reached(store, run.id, list(earlier), NOT_READ | {"partial"})
    # These rows had a site that a search found, and this run's search finds none.
    no_site = records_last_reached(store, run.id, list(earlier), {"no_website"})
    last_site = {id_: site for id_, site in no_site.items() if id_.startswith(ROW_PREFIX)} | down
    export_of = cache(lambda run_id: RunExport(store, earlier[run_id]))
    for batch in batches(rows, BATCH):
        sites = {last_site[row.company.id] for row in batch if row.company.id in last_site}
        last_records = last_read(store, sites, list(earlier))
        decisions = [one for row in batch for one in (row.decided or {}).values() if one.since_run in earlier]
        rows_then = {
            run_id: export_of(run_id).users_rows({one.record_id for one in decisions if one.since_run == run_id})
            for run_id in {one.since_run for one in decisions}
        }
        for row in batch:
            company, decided = row.shown, row.decided or {}
            if last := last_records.get(last_site.get(company.id, "")):
                last = updated_by(last, company) if company.status == "partial" else last
                url = last.url if company.id in down else None  # a site no longer found may have a new owner
                company = replace(last, url=url, register=company.register, evidence=dict(last.evidence))
                apply_corrections(company, decided, run)
            decided_on = {}
            for field, one in decided.items():
                then = rows_then[one.since_run][one.record_id] if one.since_run in earlier else []  # [] if pruned
                decided_on[field] = then if one.since_run < run.crawl else [row.cells or {}]
            yield row, company, decided_on
