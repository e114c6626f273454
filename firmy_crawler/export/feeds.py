"""The last phase of a crawl: writes the run's records through Scrapy's feed settings, storages and exporters."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, ItemFilter
from scrapy.utils.defer import ensure_awaitable

from ..errors import FirmyError
from ..store.database import Store
from ..store.runs import Run
from .columns import headers_of, parse_choice
from .formats.exporters import Exporter, TableExporter
from .joining import RunExport
from .results import Exported, ExportRow
from .staging import explained
from .storage import StagedFileStorage

logger = logging.getLogger(__name__)

RESULTS_BETWEEN_PAUSES = 200  # the reactor must get its turn, to see signals and to store finished batches


class Feeds:
    """Built when a crawl starts, so that a wrong output is refused before any site is fetched."""

    def __init__(self, crawler: Crawler, columns: str | None = None) -> None:
        self._settings = crawler.settings
        choice = parse_choice(columns)
        wanted = crawler.settings["FEEDS"] or crawler.settings["FEED_URI"]
        try:
            self._writer = _FeedWriter(crawler, choice) if wanted else None
        except NotConfigured:
            raise FirmyError("An output's format or storage is not known; the log names it.") from None

    async def export(self, spider: Spider, store: Store, run: Run, ares: bool) -> Exported:
        export = RunExport(store, run)
        if ares:
            steps = export.ask_register(self._settings.get("FIRMY_ARES_URL"))
            with ThreadPoolExecutor(1) as thread:
                while await asyncio.wrap_future(thread.submit(next, steps, False)):
                    pass
        writer = self._writer
        try:
            if writer:
                export.check_size(writer.own_exporters())
                writer.open_spider(spider)
            for number, result in enumerate(export.results(index=True), 1):
                if writer:
                    writer.write(result, spider)
                if number % RESULTS_BETWEEN_PAUSES == 0:
                    await asyncio.sleep(0)
            if writer:
                export.exported.files = await writer.finish(spider)
        finally:
            if writer:
                writer.discard()
        return export.exported


class _Routing(ItemFilter):
    """Gives a table each row and any other feed each record. The user's own filter always sees the record."""

    def __init__(self, users: ItemFilter, is_table: bool) -> None:
        self._users, self._is_table = users, is_table

    def accepts(self, item: Any) -> bool:
        if isinstance(item, ExportRow):
            return self._is_table and self._users.accepts(item.company)
        return not self._is_table and self._users.accepts(item)


class _FeedWriter(FeedExporter):
    """Scrapy's extension, called directly and not by signals, and raising the errors that it would only log."""

    def __init__(self, crawler: Crawler, choice: list[str] | None) -> None:
        super().__init__(crawler)
        self._stored: list[str] = []
        self._names = ""  # of the feeds, for messages
        self._errors: list[Exception] = []
        for uri, options in self.feeds.items():
            exporter: type = self.exporters[options["format"]]
            options["fields"] = choice or options["fields"]
            if issubclass(exporter, Exporter):
                headers_of(options["fields"] or ())
            self.filters[uri] = _Routing(self.filters[uri], issubclass(exporter, TableExporter))
            storage = self._get_storage(uri, options)
            if isinstance(storage, StagedFileStorage) and "%(" not in uri:
                storage.check()

    def own_exporters(self) -> list[type[Exporter]]:
        """Those that must take a whole run in one file."""
        whole = [options["format"] for options in self.feeds.values() if not options["batch_item_count"]]
        classes: list[type] = [self.exporters[name] for name in whole]
        return [exporter for exporter in classes if issubclass(exporter, Exporter)]

    def write(self, result: ExportRow, spider: Spider) -> None:
        with explained(self._names):
            self.item_scraped(result, spider)
            if not result.repeated:
                self.item_scraped(result.company, spider)

    async def finish(self, spider: Spider) -> list[str]:
        await self.close_spider(spider)
        if self._errors:
            raise self._errors[0]
        return self._stored

    def discard(self) -> None:
        for slot in self.slots:
            if isinstance(slot.storage, StagedFileStorage):
                slot.storage.staging.discard()

    def open_spider(self, spider: Spider) -> None:
        super().open_spider(spider)
        self._names = ", ".join(map(_name, self.slots))

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        if not slot.itemcount and not (slot.store_empty and slot.batch_id == 1):
            return
        outcome = "success"
        try:
            with explained(_name(slot)):
                slot.start_exporting()
                slot.finish_exporting()
                await ensure_awaitable(slot.storage.store(self._get_file(slot)))
        except Exception as error:  # each remote storage has errors of its own
            outcome = "failed"
            self._errors.append(error if isinstance(error, FirmyError) else FirmyError(f"{_name(slot)}: {error!r}"))
        else:
            logger.info("Stored %s feed (%d items) in: %s", slot.format, slot.itemcount, _name(slot))
            self._stored.append(_name(slot))
        self.crawler.stats.inc_value(f"feedexport/{outcome}_count/{type(slot.storage).__name__}")
        await self.crawler.signals.send_catch_log_async(signals.feed_slot_closed, slot=slot)


def _name(slot: FeedSlot) -> str:
    """Without the credentials that an FTP or S3 address may hold."""
    if isinstance(slot.storage, StagedFileStorage):
        return slot.storage.path
    scheme, separator, rest = slot.uri.partition("://")
    return scheme + separator + rest.rpartition("@")[2]
