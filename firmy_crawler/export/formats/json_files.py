"""Writes JSON and JSON Lines, always in UTF-8."""

import re
from operator import attrgetter
from os import SEEK_END
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any

import orjson

from ...errors import FirmyError
from ...record import ANSWER_PREFIX, Company
from ..cells import without_controls
from ..columns import FIELDS, credits_of, getter_of, headers_of
from .exporters import Exporter

JSON_KEYS = [*FIELDS, "reason", "reason_values"]

_TAIL_BYTES = 4096  # the end of a file, in which the bracket that closes its array is looked for
_json_values = attrgetter(*JSON_KEYS)
# How control characters may look in orjson's output. Three patterns are searched several times faster than one.
_CONTROL_HINTS = [
    re.compile(hint).search for hint in (rb"\\[ubf]", rb"\xc2[\x80-\x9f]", rb"\xe2(?:\x80[\xaa-\xae]|\x81)")
]


def json_record(company: Company) -> dict[str, Any]:
    """Returns the record's fields as a dict, with `reason` and `reason_values` added.

    Those two are the message code of `status_detail` and the values that fill the message.
    """
    return dict(zip(JSON_KEYS, _json_values(company), strict=True))


def clean_json(value: Any, option: int = 0) -> bytes:
    """Returns the value as JSON, with control characters removed from its texts. `option` has orjson's flags."""
    text = orjson.dumps(value, option=option)
    if b"\x7f" in text or any(search(text) for search in _CONTROL_HINTS):
        return orjson.dumps(_cleaned(orjson.loads(text)), option=option)
    return text


def _cleaned(value: Any) -> Any:
    """Returns a JSON value with control characters removed from every text in it."""
    if isinstance(value, dict):
        return {name: _cleaned(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_cleaned, value))
    return without_controls(value) if isinstance(value, str) else value


class JsonLinesExporter(Exporter):
    concatenable = True

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        chosen = headers_of(self.choice or ()).items()
        self._getters = {key.removeprefix(ANSWER_PREFIX): get for name, key in chosen if (get := getter_of(name))}

    def export_item(self, item: Any) -> None:
        self.file.write(self.serialised(item, orjson.OPT_APPEND_NEWLINE))

    def serialised(self, item: Any, option: int) -> bytes:
        """Returns the JSON of the item's chosen columns, or else of the whole item. `option` has orjson's flags.

        A whole record also gets the attributions that the licences of its directory entries require.
        """
        if self.choice:
            item = {key: get(item) for key, get in self._getters.items()}
        elif isinstance(item, Company):
            credits = credits_of(item)
            item = json_record(item) | {"listing_credit": credits} if credits else json_record(item)
        return clean_json(item, option)

    @classmethod
    def append(cls, old: IO[bytes], new: IO[bytes], path: Path) -> None:
        """Adds the new lines, after ending the last old line if it has no line end."""
        old.seek(-1, SEEK_END)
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
        """Joins the array in `new` to the one in `old`, where Scrapy would leave invalid JSON.

        Raises if `old`, the copy of the file at `path`, does not end as an array.
        """
        start = old.seek(max(0, old.tell() - _TAIL_BYTES))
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
