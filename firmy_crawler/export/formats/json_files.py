"""JSON and JSON Lines, always in UTF-8."""

from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any

import orjson

from ...errors import FirmyError
from ..columns import headers_of, value_of
from .exporters import Exporter


class JsonLinesExporter(Exporter):
    concatenable = True

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._keys = headers_of(self.choice or ())

    def export_item(self, item: Any) -> None:
        self.file.write(self.serialised(item, orjson.OPT_APPEND_NEWLINE))

    def serialised(self, item: Any, option: int) -> bytes:
        chosen = {key: value_of(item, name) for name, key in self._keys.items()}
        return orjson.dumps(chosen or item, option=option)

    @classmethod
    def append(cls, old: IO[bytes], new: IO[bytes], path: Path) -> None:
        old.seek(-1, 2)
        if old.read(1) != b"\n":
            old.write(b"\n")
        copyfileobj(new, old)


class JsonExporter(JsonLinesExporter):
    concatenable = False

    def start_exporting(self) -> None:
        self.file.write(b"[")
        self._before_item = b"\n"

    def export_item(self, item: Any) -> None:
        self.file.write(self._before_item + self.serialised(item, orjson.OPT_INDENT_2 if self.indent else 0))
        self._before_item = b",\n"

    def finish_exporting(self) -> None:
        self.file.write(b"\n]\n")

    @classmethod
    def append(cls, old: IO[bytes], new: IO[bytes], path: Path) -> None:
        """Makes one array of the two, where Scrapy would leave invalid JSON."""
        start = old.seek(max(0, old.tell() - 4096))
        tail = old.read().rstrip()
        if not tail.endswith(b"]"):
            raise FirmyError(f"Cannot add to {path}: it is not a JSON array. Replace it, or name another file.")
        if new.read(3) == b"[\n]":
            return
        tail = tail[:-1].rstrip()
        old.seek(start + len(tail))
        old.truncate()
        old.write(b"" if tail.endswith(b"[") else b",")
        new.seek(1)
        copyfileobj(new, old)
