"""The last phase of a run: each finished record goes through the item pipelines, and what they return to the feeds.

A row is one row of the output, and its item is what the pipelines return for its record. Several rows of the user's
list may share a record. All but the first are "repeated", and do not go through the pipelines.
"""

import asyncio
import pickle
from collections.abc import Iterable
from copy import deepcopy
from tempfile import TemporaryFile
from typing import Any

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
from ..store.database import Store, batches
from ..store.queue import RETRIED
from ..store.runs import Run
from .item_flow import ItemFlow, has_users_components


async def write_feeds(
    store: Store, export: RunExport, feeds: Feeds, item_flow: ItemFlow, settings: BaseSettings
) -> ExportSummary:
    """Writes the run's rows to the feeds, through the pipelines. Returns the counts and warnings for the summary."""
    exporters, rows = feeds.single_file_exporters(), export.results(index=True)
    export.check_size(exporters)
    if any(exporter.shows_news for exporter in exporters):
        rows = with_news(store, export.run, rows, is_whole=export.run.shard.count == 1)
    row_batches = batches(rows, max(1, settings.getint("CONCURRENT_ITEMS")))
    with feeds.opened():
        if has_users_components(settings) and (settings["FEEDS"] or settings["FEED_URI"]):
            await _write_edited_rows(row_batches, item_flow, feeds)
        else:
            for batch in row_batches:
                for row, item in zip(batch, await _items_of(batch, item_flow), strict=True):
                    if item is not None:
                        feeds.write(row, item)
        exported = await feeds.finish()
    exported.warnings += export.exported.warnings
    return exported


def summary_lines(exported: ExportSummary, run: Run, store_name: str) -> list[str]:
    """Returns the closing lines of a crawl: what was found, and where it is."""
    headline, *counts = exported.summary()
    lines = [f"Run {run.id}: {headline}", *counts, *exported.warnings]
    if run.incomplete and not any(run.incomplete in warning for warning in exported.warnings):
        lines.append(Message("run.incomplete", cause=run.incomplete))
    if failed := [status for status in RETRIED if exported.statuses[status]]:
        lines.append(f"To try the {' and '.join(failed)} sites again, repeat the command with -a retry=yes.")
    return [*lines, f"The run is kept in {store_name}. `firmy report` shows it, and `firmy export` writes it again."]


async def _items_of(rows: list[ExportRow], item_flow: ItemFlow) -> list[Any]:
    """Sends the rows' records through the pipelines together, and returns each row's item, or None if it was dropped.

    A repeated row's item is its own record. If a pipeline fails on a record, the run fails.
    """
    results = [None if row.repeated else item_flow.send_record(row.company) for row in rows]
    await asyncio.sleep(0)  # lets Ctrl-C into a long stretch of repeated rows
    items = []
    for row, result in zip(rows, results, strict=True):
        item = await result if result else row.company
        if isinstance(item, DropItem):
            item = None
        elif isinstance(item, Exception):  # Scrapy alone would log it and write the feeds without this record.
            raise FirmyError(f"an item pipeline failed on {row.company.id}: {item!r}. No output was written.")
        elif not is_item(item):
            raise FirmyError(f"an item pipeline returned {item!r:.50} for {row.company.id}. It must return the item.")
        items.append(item)
    return items


async def _write_edited_rows(row_batches: Iterable[list[ExportRow]], item_flow: ItemFlow, feeds: Feeds) -> None:
    """Writes the rows after the user's pipelines, whose changes to a record apply to all the rows that share it.

    The rows wait in a file until all the answers that those pipelines add are known, since each answer is a column.
    """
    offsets: list[tuple[int, int]] = []  # in the file: of each row, and of the first row with the same record
    first_offsets: dict[str, int] = {}
    unknown_answers: dict[str, None] = {}
    with TemporaryFile() as file:
        for rows in row_batches:
            record_ids = [row.company.id for row in rows]
            originals = [deepcopy(row.company) if row.cells and not row.repeated else None for row in rows]
            items = await _items_of(rows, item_flow)
            for row, record_id, original, item in zip(rows, record_ids, originals, items, strict=True):
                offsets.append((file.tell(), first_offsets.setdefault(record_id, file.tell())))
                pickle.dump((row, item, _changed_fields(original, item)), file)
                unknown_answers |= dict.fromkeys(_answers_of(item) or ())
        for offset, first_offset in offsets:
            file.seek(offset)
            row, item, changed = pickle.load(file)
            if row.repeated:
                file.seek(first_offset)
                _, item, changed = pickle.load(file)
            # A field that a pipeline has changed also replaces the row's own value of it.
            row.own = {name: value for name, value in (row.own or {}).items() if name not in changed}
            if (answers := _answers_of(item)) is not None:
                ItemAdapter(item)["answers"] = unknown_answers | answers
            if item is not None:
                feeds.write(row, item)
            await asyncio.sleep(0)  # lets Ctrl-C in


def _changed_fields(original: Company | None, item: Any) -> set[str]:
    """Returns the names of the record's fields in which the item differs from it, or none if either is missing."""
    if original is None or item is None:
        return set()
    after = ItemAdapter(item)
    return {name for name, value in ItemAdapter(original).items() if after.get(name) != value}


def _answers_of(item: Any) -> dict[str, Any] | None:
    """Returns the item's answers to the user's questions, or None if a pipeline has dropped the item or that field."""
    answers = None if item is None else ItemAdapter(item).get("answers")
    return answers if isinstance(answers, dict) else None
