"""The last phase of a run: each finished record goes through the item pipelines, and their output goes to the feeds.

A row is one row of the output, and its item is what the pipelines return for its record. Several rows of the user's
list may share a record. All but the first of those rows are "repeated", and do not go through the pipelines.
"""

import asyncio
import pickle
from collections import deque
from collections.abc import AsyncIterator, Iterable
from copy import deepcopy
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from itemadapter import ItemAdapter, is_item
from scrapy.exceptions import DropItem
from scrapy.settings import BaseSettings

from ..analysis.news import with_news
from ..errors import FirmyError
from ..export.feeds import Feeds
from ..export.joining import RunExport
from ..export.results import ExportRow, ExportSummary
from ..messages import Message
from ..record import Company
from ..store.database import Store
from ..store.queue import RETRIED
from ..store.runs import Run
from .item_flow import ItemFlow, has_users_components


class _SentRow(NamedTuple):
    """A row whose record has been sent to the pipelines, which may change that record in place."""

    row: ExportRow
    record_id: str
    original: Company | None  # a copy of the record from before the pipelines, if one is needed
    result: asyncio.Future[Any] | None  # of `ItemFlow.send_record`; None for a repeated row


async def write_feeds(
    store: Store, export: RunExport, feeds: Feeds, item_flow: ItemFlow, settings: BaseSettings
) -> ExportSummary:
    """Writes the run's rows to the feeds, through the pipelines. Returns the counts and warnings for the summary."""
    exporters, rows = feeds.single_file_exporters(), export.results(index=True)
    export.check_size(exporters)
    if any(exporter.shows_news for exporter in exporters):
        rows = with_news(store, export.run, rows, is_whole=export.run.shard.count == 1)
    is_editable = has_users_components(settings) and bool(settings["FEEDS"] or settings["FEED_URI"])
    processed = _through_pipelines(rows, item_flow, settings.getint("CONCURRENT_ITEMS"), is_editable)
    with feeds.opened():
        if is_editable:
            await _write_edited_rows(processed, feeds)
        else:
            async for sent, item in processed:
                feeds.write(sent.row, item)
        exported = await feeds.finish()
    exported.warnings += export.exported.warnings
    return exported


def summary_lines(exported: ExportSummary, run: Run, store_name: str) -> list[str]:
    """Returns the summary that a crawl prints at its end: the counts, any warnings, and where the run is stored."""
    headline, *counts = exported.summary()
    lines = [f"Run {run.id}: {headline}", *counts, *exported.warnings]
    if run.incomplete and not any(run.incomplete in warning for warning in exported.warnings):
        lines.append(Message("run.incomplete", cause=run.incomplete))
    if failed := [status for status in RETRIED if exported.statuses[status]]:
        lines.append(f"To try the {' and '.join(failed)} sites again, repeat the command with -a retry=yes.")
    return [*lines, f"The run is kept in {store_name}. `firmy report` shows it, and `firmy export` writes it again."]


async def _through_pipelines(
    rows: Iterable[ExportRow], item_flow: ItemFlow, at_once: int, keep_originals: bool
) -> AsyncIterator[tuple[_SentRow, Any]]:
    """Yields the rows in order, each with its item, while it keeps up to `at_once` records in the pipelines.

    With `keep_originals`, each row of the user's list comes with a copy of its record from before the pipelines.
    """
    pending: deque[_SentRow] = deque()
    for row in rows:
        original = deepcopy(row.company) if keep_originals and row.cells and not row.repeated else None
        result = None if row.repeated else item_flow.send_record(row.company)
        pending.append(_SentRow(row, row.company.id, original, result))
        if len(pending) >= at_once:
            oldest = pending.popleft()
            yield oldest, await _await_item(oldest)
    for sent in pending:
        yield sent, await _await_item(sent)


async def _await_item(sent: _SentRow) -> Any:
    """Returns a row's item, or None if a pipeline dropped the record. If a pipeline failed on it, the run fails.

    A repeated row's item is its own record.
    """
    if sent.result is None:
        await asyncio.sleep(0)  # Ctrl-C is handled only when the event loop gets a turn.
        return sent.row.company
    item = await sent.result
    if isinstance(item, DropItem):
        return None
    if isinstance(item, Exception):  # Scrapy alone would log the error and write the feeds without this record.
        raise FirmyError(f"an item pipeline failed on {sent.record_id}: {item!r}. No output was written.")
    if not is_item(item):
        raise FirmyError(f"an item pipeline returned {item!r:.50} for {sent.record_id}. It must return the item.")
    return item


async def _write_edited_rows(processed: AsyncIterator[tuple[_SentRow, Any]], feeds: Feeds) -> None:
    """Writes rows whose records the user's pipelines may have changed. A change applies to all the rows of a record.

    Those pipelines may add to a record's `answers`, where each name becomes a column. So the rows wait in a temporary
    file until all the names are known.
    """
    offsets: list[tuple[int, int]] = []  # where each row is in the file, and where its record's first row is
    first_offsets: dict[str, int] = {}
    unknown_answers: dict[str, None] = {}
    with TemporaryFile() as file:
        async for sent, item in processed:
            offsets.append((file.tell(), first_offsets.setdefault(sent.record_id, file.tell())))
            pickle.dump((sent.row, item, _changed_fields(sent.original, item)), file)
            unknown_answers |= dict.fromkeys(_answers_of(item) or ())
        for offset, first_offset in offsets:
            file.seek(offset)
            row, item, changed = pickle.load(file)
            if row.repeated:
                file.seek(first_offset)
                _, item, changed = pickle.load(file)
            # `row.own` holds values that override the shared record's, so it must not undo a pipeline's change.
            row.own = {name: value for name, value in (row.own or {}).items() if name not in changed}
            if (answers := _answers_of(item)) is not None:
                ItemAdapter(item)["answers"] = unknown_answers | answers
            feeds.write(row, item)
            await asyncio.sleep(0)  # Ctrl-C is handled only when the event loop gets a turn.


def _changed_fields(original: Company | None, item: Any) -> set[str]:
    """Returns the names of the fields in which `item` differs from `original`, or an empty set if either is None."""
    if original is None or item is None:
        return set()
    after = ItemAdapter(item)
    return {name for name, value in ItemAdapter(original).items() if after.get(name) != value}


def _answers_of(item: Any) -> dict[str, Any] | None:
    """Returns the item's `answers` to the user's own questions, or None if the item is None or lacks that field."""
    answers = None if item is None else ItemAdapter(item).get("answers")
    return answers if isinstance(answers, dict) else None
