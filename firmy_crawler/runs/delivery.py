"""The last phase of a run: each finished record goes through the item pipelines, and what they return to the feeds.

A row is one row of the output, and its item is what the pipelines return for its record. Several rows of the user's
list may share a record. All but the first are "repeated", and do not go through the pipelines.
"""

import asyncio
import os
import pickle
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from copy import deepcopy
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO, Any

from itemadapter import ItemAdapter, is_item
from scrapy.exceptions import DropItem

from ..analysis.news import with_news
from ..errors import FirmyError
from ..export.feeds import Feeds
from ..export.joining import RunExport
from ..export.results import ExportRow, ExportSummary
from ..record import Company
from ..store.database import Store
from ..store.runs import Run, get_run
from .configuration import has_users_components
from .discovery import DiscoveringSpider
from .exclusion import Exclusion, exclusion_note
from .item_flow import ItemFlow, PipelineResult


async def deliver(spider: DiscoveringSpider, store: Store, run: Run, feeds: Feeds) -> ExportSummary:
    """Checks the records against ARES and the exclusions, and writes them. Returns the counts for the summary."""
    export, settings = RunExport(store, replace(run, questions=get_run(store, run.id).questions)), spider.settings
    if spider.options.ares:
        await in_thread(export.ask_register(settings.get("FIRMY_ARES_URL"), spider.options.directors))
    if file_name := run.arguments.get("exclude"):
        # A run that is continued by its number has only the file's name, and needs it only if it has crawled more.
        if spider.exclusion or spider.options.retry or not run.finished_at:
            await in_thread((spider.exclusion or Exclusion(file_name)).apply(store, run))
        export.exported.warnings.append(exclusion_note(store, run, file_name))
    export.check_size(feeds.single_file_exporters())
    at_once = settings.getint("CONCURRENT_ITEMS")
    with feeds.opened(), TemporaryFile() as file, TemporaryFile() as buffer_file:
        edits = _SharedEdits(file) if has_users_components(settings) else None
        buffer = _RowBuffer(buffer_file) if edits and settings["FEEDS"] else None
        rows = export.results(index=True)
        if any(exporter.shows_news for exporter in feeds.single_file_exporters()):
            rows = with_news(store, run, rows, is_whole=run.shard.count == 1)
        results = _through_pipelines(map(edits.note_original, rows) if edits else rows, spider.item_flow, at_once)
        async with aclosing(results):
            async for row, item in results:
                if (item := edits.item_for(row, item) if edits else item) is not None:
                    (buffer or feeds).write(row, item)
        for row, item in buffer.with_all_answers() if buffer else ():
            feeds.write(row, item)
            await asyncio.sleep(0)  # lets Ctrl-C in
        exported = await feeds.finish()
    exported.warnings += export.exported.warnings
    return exported


async def in_thread(steps: Iterator[bool]) -> None:
    """Runs an iterator to its end in a thread, one step at a time, so that Ctrl-C need not wait for the end."""
    with ThreadPoolExecutor(1) as thread:
        while await asyncio.wrap_future(thread.submit(next, steps, False)):
            pass


async def _through_pipelines(
    rows: Iterable[ExportRow], item_flow: ItemFlow, at_once: int
) -> AsyncGenerator[tuple[ExportRow, Any], None]:
    """Yields the rows in their order, each with what the pipelines made of its record, or None if they dropped it."""
    pending: deque[tuple[ExportRow, PipelineResult | None]] = deque()
    try:
        for row in rows:
            pending.append((row, None if row.repeated else item_flow.send_record(row.company)))
            if len(pending) >= at_once:
                yield await _await_item(*pending.popleft())
        while pending:
            yield await _await_item(*pending.popleft())
    finally:
        for _, result in pending:
            if result and not result.cancel():
                result.exception()  # Unless it is retrieved, asyncio logs it once more.


async def _await_item(row: ExportRow, result: PipelineResult | None) -> tuple[ExportRow, Any]:
    """Returns the row with its item, or with None if it was dropped. Fails the run if a pipeline failed on it.

    `result` is the future of the item. A repeated row has none, and is returned with its own record.
    """
    if result is None:
        await asyncio.sleep(0)  # lets Ctrl-C into a long stretch of repeated rows
        return row, row.company
    try:
        item = await result
    except DropItem:
        return row, None
    except Exception as error:  # Scrapy alone would log it and write the feeds without this record.
        raise FirmyError(f"an item pipeline failed on {row.company.id}: {error!r}. No output was written.") from None
    if not is_item(item):
        raise FirmyError(f"an item pipeline returned {item!r:.50} for {row.company.id}. It must return the item.")
    return row, item


class _RowBuffer:
    """Holds the rows in a file until all answers that a user's pipeline adds are known, since each is a column."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._count = 0
        self._unknown: dict[str, None] = {}  # an unknown answer under each name that has been seen

    def write(self, row: ExportRow, item: Any) -> None:
        self._unknown |= dict.fromkeys(_answers_of(item) or ())
        pickle.dump((row, item), self._file)
        self._count += 1

    def with_all_answers(self) -> Iterator[tuple[ExportRow, Any]]:
        """Yields the buffered rows and their items, with None filled in for each answer that only other items have."""
        self._file.seek(0)
        for _ in range(self._count):
            row, item = pickle.load(self._file)
            if (answers := _answers_of(item)) is not None:
                ItemAdapter(item)["answers"] = self._unknown | answers
            yield row, item


def _answers_of(item: Any) -> dict[str, Any] | None:
    """Returns the item's answers to the user's questions, or None if a pipeline has removed that field."""
    answers = ItemAdapter(item).get("answers")
    return answers if isinstance(answers, dict) else None


class _SharedEdits:
    """Carries what the pipelines did to a record over to all the user's rows that share it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file  # A run may be too large for memory.
        self._offsets: dict[str, int] = {}  # where each record's item is in the file
        self._originals: deque[tuple[str, Company]] = deque()

    def note_original(self, row: ExportRow) -> ExportRow:
        """Keeps a copy of the row's record before the pipelines can change it, and returns the row."""
        self._originals.append(
            (row.company.id, deepcopy(row.company) if row.cells and not row.repeated else row.company)
        )
        return row

    def item_for(self, row: ExportRow, item: Any) -> Any:
        """Returns the item to write for a row. The rows must come in the order in which they were noted.

        A field that a pipeline has changed also replaces the row's own value of it.
        """
        record_id, original = self._originals.popleft()
        changed: set[str] = set()
        if row.cells and not row.repeated:
            after = {} if item is None else ItemAdapter(item)
            changed = {name for name, value in ItemAdapter(original).items() if after.get(name) != value}
            self._offsets[record_id] = self._file.seek(0, os.SEEK_END)
            pickle.dump((item, changed), self._file)
        elif record_id in self._offsets:
            self._file.seek(self._offsets[record_id])
            item, changed = pickle.load(self._file)
        row.own = {name: value for name, value in (row.own or {}).items() if name not in changed}
        return item
