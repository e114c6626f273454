"""Writes a run's records through Scrapy's feed settings, storages and exporters, and only if the run is whole."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy import Spider, signals
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedSlot, FileFeedStorage, ItemFilter
from scrapy.settings import BaseSettings

from ..errors import FirmyError
from ..record import Company
from ..scrapy_internals import FeedWriter, load_object, without_credentials
from .cells import cell_text
from .columns import headers_of, parse_choice
from .exporters import Exporter, JsonLinesExporter
from .files import Appender, StagedFile, explained
from .results import Cells, Change, ExportRow, ExportSummary


class Feeds:
    """All the outputs of a crawl. It is built at the start, so that a wrong one is refused before any request."""

    def __init__(
        self,
        spider: Spider,
        columns: str | None = None,
        language: str | None = None,
        own_columns: str | None = None,
        asked: Collection[str] = (),
    ) -> None:
        """Sets up a feed for each output in the spider's settings. Raises for an unknown format or column.

        `columns` and `own_columns` are the texts of `--columns` and `--own-columns`. `asked` has the names of the
        user's questions, whose answers may be chosen as columns.
        """
        self._spider = spider
        self._exported = ExportSummary()
        self._local: list[StagedFileStorage] = []
        self._inputs: list[Path] = []
        self._unstored = 0  # the number of items written to feeds that are not stored yet
        self._gone: Sequence[tuple[Change, Cells]] = ()  # the companies that only the previous run had
        settings, choice = spider.settings, parse_choice(columns, asked)
        wanted = {settings["FEED_URI"]: {"format": settings["FEED_FORMAT"]}} if settings["FEED_URI"] else {}
        shared = {"storages": self._local, "inputs": self._inputs}
        self._feeds = [
            _Feed(uri, options | shared, settings, choice, {"language": language, "own_columns": own_columns})
            for uri, options in (wanted | settings.getdict("FEEDS")).items()
        ]
        self._names = without_credentials(", ".join(str(feed.uri) for feed in self._feeds))
        try:
            self._writer = FeedWriter(spider, {feed.uri: feed.options for feed in self._feeds}) if self._feeds else None
        except NotConfigured:
            raise FirmyError("An output's format or storage is not known; the log names it.") from None

    def check(self, inputs: Collection[Path]) -> None:
        """Raises if a local output cannot be written or is one of the `inputs`. Skips names like `%(time)s.csv`."""
        self._inputs += inputs
        for storage in self._local:
            if "%(" not in storage.path:
                storage.check()

    def would_replace(self) -> bool:
        """Returns whether an output would replace an existing file."""
        return any(storage.replaces_a_file() for storage in self._local)

    def single_file_exporters(self) -> list[type[Exporter]]:
        """Returns this package's exporter class for each feed that writes the whole run to one file, not in batches."""
        return [feed.exporter for feed in self._feeds if feed.is_ours and not feed.in_batches]

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Opens the feeds for the `with` block. Unless the block calls `finish`, local files stay unchanged."""
        self._spider.crawler.signals.connect(self._note_stored, signals.feed_slot_closed)
        try:
            with self._writer.opened() if self._writer else nullcontext():
                yield
        finally:
            for storage in self._local:
                storage.staging.discard()

    def write(self, row: ExportRow, item: Any) -> None:
        """Writes a row to each feed. `item` is what the pipelines returned for its record, or None to drop the row."""
        if row.news:  # A pipeline or a feed's filter may drop the first row, which alone lists the gone companies.
            self._gone = self._gone or row.news.gone
            row.news = row.news._replace(gone=self._gone)
        if item is None:
            return
        row = _row_with_item(row, item)
        if not row.repeated:
            self._exported.count(row.company)
        for feed in self._feeds:
            if self._writer and (feed.is_table or not row.repeated) and feed.users_filter.accepts(item):
                feed.has_turn = True
                with explained(self._names):
                    self._writer.write(row if feed.is_ours else row.company if row.item is None else row.item)
                feed.has_turn = False
                self._unstored += 1

    async def finish(self) -> ExportSummary:
        """Stores the feeds and returns the counts of what was written. Raises if any feed failed."""
        if self._writer:
            await self._writer.store()
            for error in self._writer.errors:
                raise error if isinstance(error, FirmyError) else FirmyError(f"Cannot write {self._names}: {error!r}")
        if self._unstored:
            raise FirmyError(f"Cannot write {self._names}: an exporter failed, and the log says why.")
        return self._exported

    def _note_stored(self, slot: FeedSlot) -> None:
        """Handles Scrapy's signal that a feed was stored: counts its items as stored, and notes its file name."""
        self._unstored -= slot.itemcount
        name = slot.storage.path if isinstance(slot.storage, StagedFileStorage) else slot.uri
        self._exported.files.append(without_credentials(name))


class StagedFileStorage(FileFeedStorage):
    """Scrapy's storage for local files, changed so that a file is replaced only by a whole feed."""

    def __init__(self, uri: str, *, feed_options: dict[str, Any]) -> None:
        """Prepares to replace or append to the file, and adds this storage to the list in the option `storages`."""
        super().__init__(uri, feed_options=feed_options)
        self._appends = not feed_options.get("overwrite", False)
        self._appender = feed_options["appender"] if self._appends else None
        self.staging = StagedFile(Path(self.path), self._appender)
        self._inputs = feed_options["inputs"]
        feed_options["storages"].append(self)  # `Feeds` has no other way to reach a storage

    def replaces_a_file(self) -> bool:
        """Returns whether the file exists already, and the feed is set to overwrite it and not to append."""
        return not self._appends and self.staging.path.is_file()

    def check(self) -> None:
        """Raises if the file cannot be written, is an input of the crawl, or cannot be appended to in its format."""
        path = self.staging.path
        if self._appends and not self._appender and path.is_file():
            raise FirmyError(f"Cannot add to {path} in this format. Replace it with -O, or name another file.")
        self.staging.check(self._inputs)

    def open(self, spider: Spider) -> IO[bytes]:
        """Checks the output, and opens a temporary file that `store` will put in its place."""
        self.check()
        return self.staging.open()

    def store(self, file: IO[bytes]) -> None:
        """Moves the finished temporary file into the output's place."""
        self.staging.commit()


def _row_with_item(row: ExportRow, item: Any) -> ExportRow:
    """Returns `row` with the values of the item that a pipeline returned.

    A pipeline may return any Scrapy item in a record's place. Its unknown fields become further columns.
    """
    if isinstance(item, Company):
        return row if item is row.company else replace(row, company=item)
    values = ItemAdapter(item).asdict()
    before = ItemAdapter(row.company).asdict()
    company = Company(row.company.id)
    for name in before.keys() & values.keys():
        # An unchanged field keeps the record's value, because `asdict` has turned nested objects into dicts.
        setattr(company, name, getattr(row.company, name) if values[name] == before[name] else values[name])
    added = {name: cell_text(value) for name, value in values.items() if name not in before}
    return replace(row, company=company, cells=(row.cells or {}) | added, item=values)


def _appender(exporter: type, options: dict[str, Any]) -> Appender | None:
    """Returns the function that adds a new feed to an existing file, or None if the result would not be valid."""
    has_header = options.get("item_export_kwargs", {}).get("include_headers_line", True)
    if not issubclass(exporter, Exporter) or not has_header:
        return Exporter.append
    if "postprocessing" in options:  # Compressed files can only be concatenated.
        return Exporter.append if exporter is JsonLinesExporter else None
    return exporter.append if exporter.appendable else None


class _Feed:
    """One entry of Scrapy's FEEDS. It is also the feed's item filter, so that feeds can be written one by one."""

    def __init__(
        self,
        uri: str | Path,
        options: dict[str, Any],
        settings: BaseSettings,
        choice: list[str] | None,
        exporter_options: dict[str, str | None],
    ) -> None:
        """Works out the feed's exporter and options. Raises for an unknown column or a missing optional package.

        `choice` has the columns of `--columns`, which override the feed's. `exporter_options` are default arguments for
        this package's exporters.
        """
        self.uri = uri
        self.has_turn = False  # True while `Feeds.write` is writing to this feed
        self.users_filter: ItemFilter = load_object(options.get("item_filter", ItemFilter))(options)
        self.in_batches = bool(options.get("batch_item_count", settings.getint("FEED_EXPORT_BATCH_ITEM_COUNT")))
        form = options.get("format", Path(uri).suffix.removeprefix("."))
        self.exporter: Any = load_object(settings.getwithbase("FEED_EXPORTERS").get(form) or object)
        fields = choice or options.get("fields", settings.getdictorlist("FEED_EXPORT_FIELDS") or None)
        self.options = options | {"fields": fields, "item_filter": lambda _: self}
        self.options["appender"] = _appender(self.exporter, options)
        self.is_ours = issubclass(self.exporter, Exporter)
        self.is_table = self.is_ours and self.exporter.is_table
        if self.is_ours:
            headers_of(fields or ())
            self.exporter.check_installed()
            if given := {name: value for name, value in exporter_options.items() if value}:
                self.options["item_export_kwargs"] = given | options.get("item_export_kwargs", {})

    def accepts(self, item: Any) -> bool:
        """Returns True only while `Feeds.write` is writing to this feed. Scrapy offers each item to every feed."""
        return self.has_turn
