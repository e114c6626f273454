"""Scrapy's storage for local files, changed so that a file is replaced only by a whole feed."""

from pathlib import Path
from typing import IO, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FileFeedStorage
from scrapy.utils.misc import load_object

from ..errors import FirmyError
from .formats.exporters import Exporter
from .staging import Appender, StagedFile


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
