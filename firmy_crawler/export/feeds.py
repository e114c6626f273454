"""Writes a run's records through Scrapy's feed settings, storages and exporters, and only if the run is whole."""

import logging
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Self

from itemadapter import ItemAdapter
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage, ItemFilter
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from ..errors import FirmyError
from ..record import Company
from .cells import cell_text
from .columns import headers_of, parse_choice
from .formats.exporters import Exporter
from .results import Exported, ExportRow, item_for
from .staging import Appender, StagedFile, explained

# A user's pipeline may return any Scrapy item in a record's place, such as a dict with fields of its own.


def row_with(row: ExportRow, item: Any) -> tuple[ExportRow, Any]:
    """The row that shows this item, with unknown fields as further columns; and the item as JSON can take it."""
    if isinstance(item, Company):
        return (row if item is row.company else replace(row, company=item)), item
    values = ItemAdapter(item).asdict()
    before = ItemAdapter(row.company).asdict()
    company = Company(row.company.id)
    for name in before.keys() & values.keys():
        # The record's own value where nothing changed, because its entries are objects and the item's are dicts.
        setattr(company, name, getattr(row.company, name) if values[name] == before[name] else values[name])
    added = {name: cell_text(value) for name, value in values.items() if name not in before}
    return replace(row, company=company, cells=(row.cells or {}) | added), values


# Scrapy's storage for local files, changed so that a file is replaced only by a whole feed.


class StagedFileStorage(FileFeedStorage):
    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any]) -> Self:
        exporter = crawler.settings.getwithbase("FEED_EXPORTERS")[feed_options["format"]]
        return cls(uri, feed_options, load_object(exporter) if exporter else Exporter)

    def __init__(self, uri: str, feed_options: dict[str, Any], exporter: type) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._appends = not feed_options.get("overwrite", False)
        self._appender = _appender(exporter, feed_options) if self._appends else None
        self.staging = StagedFile(Path(self.path), self._appender)
        # These two options are not the user's but those of `Feeds`, which has no other way to reach a storage.
        self._inputs = feed_options.get("inputs", ())
        feed_options.get("storages", []).append(self)

    def replaces_a_file(self) -> bool:
        return not self._appends and self.staging.path.is_file()

    def check(self) -> None:
        path = self.staging.path
        if self._appends and not self._appender and path.is_file():
            raise FirmyError(f"Cannot add to {path} in this format. Replace it with -O, or name another file.")
        self.staging.check(self._inputs)

    def open(self, spider: Spider) -> IO[bytes]:
        self.check()
        return self.staging.open()

    def store(self, file: IO[bytes]) -> None:
        self.staging.commit()


def _appender(exporter: type, feed_options: dict[str, Any]) -> Appender | None:
    """None where two feeds cannot be joined into one valid file."""
    if not issubclass(exporter, Exporter) or not feed_options["item_export_kwargs"].get("include_headers_line", True):
        return Exporter.append
    if "postprocessing" in feed_options:  # compressed, so the files can only be put end to end
        return Exporter.append if exporter.concatenable else None
    return exporter.append if exporter.appendable else None


_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")  # which an FTP or S3 address may hold


class Feeds:
    """Built when a crawl starts, so that a wrong output is refused before any site is fetched.

    Scrapy's `FeedExporter` does the writing. It is called, and not connected to the signals: it would store a feed
    however the crawl ended, and could not give a table the user's rows.
    """

    def __init__(
        self,
        spider: Spider,
        columns: str | None = None,
        language: str | None = None,
        own_columns: str | None = None,
        asked: Collection[str] = (),
    ) -> None:
        self._spider = spider
        self._exported = Exported()
        self._local: list[StagedFileStorage] = []
        self._inputs: list[Path] = []
        self._unstored = 0
        settings, choice = Settings(spider.settings), parse_choice(columns, asked)
        wanted = {settings["FEED_URI"]: {"format": settings["FEED_FORMAT"]}} if settings["FEED_URI"] else {}
        shared = {"storages": self._local, "inputs": self._inputs}
        self._feeds = [
            _Feed(uri, options | shared, settings, choice, {"language": language, "own_columns": own_columns})
            for uri, options in (wanted | settings.getdict("FEEDS")).items()
        ]
        self._names = _CREDENTIALS.sub("", ", ".join(str(feed.uri) for feed in self._feeds))
        settings.setdict({"FEEDS": {feed.uri: feed.options for feed in self._feeds}, "FEED_URI": None}, "cmdline")
        crawler = copy(spider.crawler)  # whose own settings are frozen
        crawler.settings = settings
        try:
            self._writer = FeedExporter(crawler) if self._feeds else None
        except NotConfigured:
            raise FirmyError("An output's format or storage is not known; the log names it.") from None

    def check(self, inputs: Collection[Path]) -> None:
        self._inputs += inputs
        for storage in self._local:
            if "%(" not in storage.path:
                storage.check()

    def would_replace(self) -> bool:
        return any(storage.replaces_a_file() for storage in self._local)

    def single_file_exporters(self) -> list[type[Exporter]]:
        return [feed.exporter for feed in self._feeds if issubclass(feed.exporter, Exporter) and not feed.in_batches]

    @contextmanager
    def opened(self) -> Iterator[None]:
        """A local file that has not been stored by the end of the block stays as it was."""
        self._log = _FeedLog()
        logger = logging.getLogger(FeedExporter.__module__)
        logger.addFilter(self._log)
        self._spider.crawler.signals.connect(self._stored, signals.feed_slot_closed)
        try:
            if self._writer:
                self._writer.open_spider(self._spider)
            yield
        finally:
            logger.removeFilter(self._log)
            for storage in self._local:
                storage.staging.discard()

    def write(self, row: ExportRow, item: Any) -> None:
        """`item` is what the pipelines made of the row's record."""
        row, record = row_with(row, item)
        if not row.repeated:
            self._exported.count(row.company)
        for feed in self._feeds:
            routed = item_for(feed.exporter, row)
            if self._writer and routed and feed.users_filter.accepts(item):
                feed.has_turn = True
                with explained(self._names):
                    as_returned = routed is row.company and not feed.needs_company
                    self._writer.item_scraped(record if as_returned else routed, self._spider)
                feed.has_turn = False
                self._unstored += 1

    async def finish(self) -> Exported:
        if self._writer:
            await self._writer.close_spider(self._spider)
        for error in self._log.errors:
            raise error if isinstance(error, FirmyError) else FirmyError(f"Cannot write {self._names}: {error!r}")
        if self._unstored:
            raise FirmyError(f"Cannot write {self._names}: an exporter failed, and the log says why.")
        return self._exported

    def _stored(self, slot: FeedSlot) -> None:
        self._unstored -= slot.itemcount
        name = slot.storage.path if isinstance(slot.storage, StagedFileStorage) else slot.uri
        self._exported.files.append(_CREDENTIALS.sub("", name))


class _Feed:
    """One entry of FEEDS. It is its own item filter, so that each feed can be given another form of a record."""

    def __init__(
        self,
        uri: str | Path,
        options: dict[str, Any],
        settings: Settings,
        choice: list[str] | None,
        exporter_options: dict[str, str | None],
    ) -> None:
        self.uri = uri
        self.has_turn = False
        self.users_filter: ItemFilter = load_object(options.get("item_filter", ItemFilter))(options)
        self.in_batches = bool(options.get("batch_item_count", settings.getint("FEED_EXPORT_BATCH_ITEM_COUNT")))
        form = options.get("format", Path(uri).suffix.removeprefix("."))
        self.exporter: type = load_object(settings.getwithbase("FEED_EXPORTERS").get(form) or object)
        fields = choice or options.get("fields", settings.getdictorlist("FEED_EXPORT_FIELDS") or None)
        self.options = options | {"fields": fields, "item_filter": lambda _: self}
        self.needs_company = issubclass(self.exporter, Exporter) and bool(fields or not self.exporter.takes_other_items)
        if issubclass(self.exporter, Exporter):
            headers_of(fields or ())
            self.exporter.check_installed()
            if given := {name: value for name, value in exporter_options.items() if value}:
                self.options["item_export_kwargs"] = given | options.get("item_export_kwargs", {})

    def accepts(self, item: Any) -> bool:
        return self.has_turn


class _FeedLog(logging.Filter):
    """`FeedExporter` only logs the error of a storage, and logs addresses with their passwords."""

    def __init__(self) -> None:
        super().__init__()
        self.errors: list[BaseException] = []

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and record.exc_info[1]:
            self.errors.append(record.exc_info[1])
            return False
        record.msg, record.args = _CREDENTIALS.sub("", record.getMessage()), ()
        return True
