"""Adds to a run's rows what is new since the previous run of the same list, for the workbook."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..enrichment.doubts import Doubt
from ..enrichment.identity.linking import row_keys
from ..enrichment.identity.lists import previous_run
from ..export.cells import cell_text
from ..export.changes import Change, News
from ..export.columns import getter_of
from ..export.joining import RunExport
from ..export.results import ExportRow
from ..messages import Message
from ..store.database import Store
from ..store.runs import Run, get_run
from ..store.schema import ROW_PREFIX
from .changes import gaps, record_changes, with_rows


def with_news(store: Store, run: Run, rows: Iterable[ExportRow], *, is_whole: bool = True) -> Iterator[ExportRow]:
    """`is_whole` is False for a selection of the run's rows, which must not tell of the companies that are gone."""
    new = get_run(store, run.id)  # with all its shards
    if not (old := previous_run(store, new)):
        yield from rows
        return
    found = list(record_changes(store, old, new))
    by_record: defaultdict[str, list[Change]] = defaultdict(list)
    for record_id, change in found:
        if change.change != "gone":
            by_record[record_id].append(change)
    gone = with_rows(store, old, new, [one for one in found if one[1].change == "gone"]) if is_whole else []
    seen = {_fingerprint(row, doubt) for row in RunExport(store, old).results() for doubt in row.doubts()}
    notes = [Message("week.compared_with", run=old.id, day=f"{old.started_at:%Y-%m-%d}"), *gaps(old, new)]
    for row in rows:
        old_doubts = [(doubt.field, doubt.kind) for doubt in row.doubts() if _fingerprint(row, doubt) in seen]
        row.news, gone = News(by_record.get(row.company.id, ()), old_doubts, gone, notes), []
        yield row


def _fingerprint(row: ExportRow, doubt: Doubt) -> int:
    """Equal in two runs if the same value of the same company is doubted for the same reason."""
    company, get = row.shown, getter_of(doubt.field)
    # The id of a row without a site is its position, which another week's list need not keep.
    whose = row_keys(row.cells or {}).all[:1] if company.id.startswith(ROW_PREFIX) else [company.id]
    return hash((*whose, doubt.field, doubt.kind, doubt.theirs, cell_text(get(company)) if get else ""))
