"""The last phase of a run: each finished record goes through the item pipelines, and what they return to the feeds."""

from __future__ import annotations

import asyncio
import os
import pickle
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any

from itemadapter import is_item
from scrapy.exceptions import DropItem

from ...errors import FirmyError
from ...export.feeds import Feeds
from ...export.joining import RunExport
from ...export.results import Exported, ExportRow
from ...store.database import Store
from ...store.runs import Run
from ..engine.configuration import has_users_components
from ..engine.conveyor import Conveyor, Outcome

if TYPE_CHECKING:
    from ..spider import RunSpider


async def deliver(spider: RunSpider, store: Store, run: Run, feeds: Feeds) -> Exported:
    export, settings = RunExport(store, run), spider.settings
    if spider.options.ares:
        await in_thread(export.ask_register(settings.get("FIRMY_ARES_URL")))
    export.check_size(feeds.single_file_exporters())
    with feeds.opened(), TemporaryFile() as file:
        earlier = _Earlier(file) if has_users_components(settings) else None
        results = _through_pipelines(export.results(index=True), spider.conveyor, settings.getint("CONCURRENT_ITEMS"))
        async with aclosing(results):
            async for record_id, row, item in results:
                if earlier and row.cells:
                    item = earlier.settle(record_id, row.repeated, item)
                if item is not None:
                    feeds.write(row, item)
        exported = await feeds.finish()
    exported.warnings += export.exported.warnings
    return exported


async def in_thread(steps: Iterator[bool]) -> None:
    """Step by step, so that Ctrl-C need not wait for the end."""
    with ThreadPoolExecutor(1) as thread:
        while await asyncio.wrap_future(thread.submit(next, steps, False)):
            pass


async def _through_pipelines(
    rows: Iterable[ExportRow], conveyor: Conveyor, width: int
) -> AsyncGenerator[tuple[str, ExportRow, Any], None]:
    """The rows in their order, each after its record's id and before what became of the record: None if dropped."""
    on_the_way: deque[tuple[str, ExportRow, Outcome | None]] = deque()
    try:
        for row in rows:
            on_the_way.append((row.company.id, row, None if row.repeated else conveyor.send(row.company)))
            if len(on_the_way) >= width:
                yield await _arrival(*on_the_way.popleft())
        while on_the_way:
            yield await _arrival(*on_the_way.popleft())
    finally:
        for *_, outcome in on_the_way:
            if outcome and not outcome.cancel():
                outcome.exception()  # or asyncio would log it once more


async def _arrival(record_id: str, row: ExportRow, outcome: Outcome | None) -> tuple[str, ExportRow, Any]:
    if outcome is None:
        await asyncio.sleep(0)  # lets Ctrl-C into a long stretch of repeated rows
        return record_id, row, row.company
    try:
        item = await outcome
    except DropItem:
        return record_id, row, None
    except Exception as error:  # Scrapy would log it and write the feeds without this record
        raise FirmyError(f"an item pipeline failed on {record_id}: {error!r}. No output was written.") from None
    if not is_item(item):
        raise FirmyError(f"an item pipeline returned {item!r:.50} for {record_id}. It must return the item.")
    return record_id, row, item


class _Earlier:
    """What the pipelines made of each record, for the user's later rows that share it. On disk, as a run is large."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets: dict[str, int] = {}

    def settle(self, record_id: str, repeated: bool, item: Any) -> Any:
        if not repeated:
            self._offsets[record_id] = self._file.seek(0, os.SEEK_END)
            pickle.dump(item, self._file)
        elif record_id in self._offsets:
            self._file.seek(self._offsets[record_id])
            return pickle.load(self._file)
        return item
