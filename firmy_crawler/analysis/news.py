"""Adds to a run's rows what has changed since the previous run of the same input list, for the workbook.

A doubt is one reason to check one field of a record. The workbook tells new doubts from those of the previous run.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from ..enrichment.doubts import Doubt
from ..enrichment.identities import row_keys
from ..enrichment.same_list import previous_run
from ..export.cells import cell_text
from ..export.columns import column_value
from ..export.joining import RunExport
from ..export.results import Change, ExportRow, News
from ..messages import Message
from ..store.database import Store, batches
from ..store.results import BATCH
from ..store.runs import Run, get_run
from ..store.schema import ROW_PREFIX
from .changes import cut_short_notes, record_changes, with_rows


def with_news(store: Store, run: Run, rows: Iterable[ExportRow], *, is_whole: bool = True) -> Iterator[ExportRow]:
    """Yields the rows with `news` set to their changes since the list's previous run, if there is such a run.

    The first row also lists the companies that are gone, unless `is_whole` is False because `rows` is only a selection.
    """
    new = get_run(store, run.id)  # the whole run, even if `run` is one shard of it
    if not (old := previous_run(store, new)):
        yield from rows
        return
    found = list(record_changes(store, old, new))
    by_record: defaultdict[str, list[Change]] = defaultdict(list)
    for record_id, change in found:
        if change.change != "gone":
            by_record[record_id].append(change)
    gone = with_rows(store, old, new, [one for one in found if one[1].change == "gone"]) if is_whole else []
    notes = [Message("week.compared_with", run=old.id, day=f"{old.started_at:%Y-%m-%d}"), *cut_short_notes(old, new)]
    joined = {record_id for record_id, change in found if change.change == "new"}
    for row, old_doubts in _with_old_doubts(RunExport(store, old), rows, joined):
        row.news, gone = News(by_record.get(row.company.id, ()), old_doubts, gone, notes), []
        yield row


def _with_old_doubts(
    old: RunExport, rows: Iterable[ExportRow], joined: Collection[str]
) -> Iterator[tuple[ExportRow, list[tuple[str, str]]]]:
    """Yields each row with the (field, kind) of those of its doubts that the `old` run had too, about the same value.

    `joined` has the ids that are new to the list, and so need no look-up in the old run.
    """
    # Rows with no site cannot be looked up by id, so all of them are read when the first is needed.
    keys_without_site = cache(lambda: _doubt_keys(old.results(keep=lambda row: not row.company.url)))
    for batch in batches(rows, BATCH):
        doubted = [(row, row.doubts()) for row in batch]
        sites = {
            row.company.id for row, doubts in doubted if doubts and row.company.url and row.company.id not in joined
        }
        keys_with_site = _doubt_keys(old.results(only=sites)) if sites else set()
        for row, doubts in doubted:
            keys = keys_without_site() if doubts and not row.company.url else keys_with_site
            yield row, [(doubt.field, doubt.kind) for doubt in doubts if _doubt_key(row, doubt) in keys]


def _doubt_keys(rows: Iterable[ExportRow]) -> set[int]:
    """Returns a hash for each doubt about these rows, by which the same doubt is recognised in another run."""
    return {_doubt_key(row, doubt) for row in rows for doubt in row.doubts()}


def _doubt_key(row: ExportRow, doubt: Doubt) -> int:
    """Returns a hash that is equal in two runs if the same value of a company is doubted for the same reason."""
    company = row.shown
    # The id of a row without a site is its position, which another week's list need not keep.
    whose = row_keys(row.cells or {}).all[:1] if company.id.startswith(ROW_PREFIX) else [company.id]
    return hash((*whose, doubt.field, doubt.kind, doubt.theirs, cell_text(column_value(company, doubt.field))))
