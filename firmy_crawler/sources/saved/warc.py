"""Reads pages from WARC files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...decoding import decode_page
from ...errors import FirmyError
from .folders import MAX_PAGE_BYTES, looks_like_markup
from .mappings import PlacedRow

if TYPE_CHECKING:
    from warcio.recordloader import ArcWarcRecord

_NO_ORIGINAL = "the archive only refers to an earlier copy, in a WARC file that was not given"


def is_warc(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(5) == b"WARC/" or path.name.lower().endswith(".warc.gz")


def warc_pages(paths: list[Path]) -> Iterator[PlacedRow]:
    """Yields the file's path and a mapping with `url`, `crawledat` and `content` for each HTML page with status 200.

    A page that cannot be read has the reason in `unread`. A `revisit` record only refers to an earlier copy of a page,
    and gets that copy's content.
    """
    revisits: defaultdict[str, list[PlacedRow]] = defaultdict(list)  # by the digest or URL of the original
    for path in paths:
        for record in _html_records(path):
            header = record.rec_headers.get_header
            page = {"url": header("WARC-Target-URI"), "crawledat": header("WARC-Date")}
            if record.rec_type == "revisit":
                original = header("WARC-Payload-Digest") or header("WARC-Refers-To-Target-URI") or page["url"]
                revisits[original].append((str(path), page))
            else:
                yield str(path), page | _content(record, path)
    # A second pass, since an original may stand in any file, and to remember them all would take much memory.
    for path in paths if revisits else ():
        for record in _html_records(path):
            names = map(record.rec_headers.get_header, ("WARC-Payload-Digest", "WARC-Target-URI"))
            if record.rec_type != "revisit" and (copies := [copy for name in names for copy in revisits.pop(name, ())]):
                content = _content(record, path)
                yield from ((where, page | content) for where, page in copies)
    for copies in revisits.values():
        yield from ((where, page | {"content": "", "unread": _NO_ORIGINAL}) for where, page in copies)


def _html_records(path: Path) -> Iterator[ArcWarcRecord]:
    """Yields the file's records that hold an HTML page or refer to one."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    with path.open("rb") as file:
        try:
            yield from filter(_is_html, ArchiveIterator(file))
        except (ArchiveLoadFailed, EOFError) as error:
            raise _damaged_error(path, str(error)) from error


def _is_html(record: ArcWarcRecord) -> bool:
    """Returns whether the record is an HTML page that was fetched successfully, or a revisit of one."""
    if not record.rec_headers.get_header("WARC-Target-URI", "").startswith("http"):
        return False
    if http := record.http_headers:
        answers = {"response": ["200"], "revisit": ["200", "304"]}.get(record.rec_type, [])
        return http.get_statuscode() in answers and "html" in _content_type(record).lower()
    if record.rec_type == "revisit":  # with no headers, only the address tells a page from a picture
        name = record.rec_headers.get_header("WARC-Target-URI").split("?")[0].split("/", 3)[3:]
        return Path(*name).suffix.lower() in ("", ".html", ".htm", ".php", ".asp", ".aspx")
    return record.rec_type == "resource" and "html" in _content_type(record).lower()


def _content_type(record: ArcWarcRecord) -> str:
    return str((record.http_headers or record.rec_headers).get_header("Content-Type", "text/html"))


def _content(record: ArcWarcRecord, path: Path) -> dict[str, Any]:
    """Returns {"content": the record's decoded HTML}, or an empty `content` with the reason in `unread`.

    Raises if the WARC file at `path` ends inside the record.
    """
    from urllib3 import HTTPResponse
    from urllib3.exceptions import DecodeError
    from warcio.bufferedreaders import BufferedReader

    body = record.content_stream().read(MAX_PAGE_BYTES)
    if not record.raw_stream.read(1) and record.raw_stream.limit:
        raise _damaged_error(path, f"it ends inside {record.rec_headers.get_header('WARC-Target-URI')}")
    compression = record.http_headers.get_header("Content-Encoding", "").lower() if record.http_headers else ""
    # warcio decompresses only gzip and deflate. An archive from a browser has the header, but a plain body.
    if compression in {"br", "zstd"} - set(BufferedReader.get_supported_decompressors()) and not looks_like_markup(
        body
    ):
        try:
            body = HTTPResponse(BytesIO(body), {"Content-Encoding": compression}, preload_content=False).read(
                MAX_PAGE_BYTES
            )
        except DecodeError:
            return {"content": "", "unread": f"its {compression} compression is broken"}
    return {"content": decode_page(body, _content_type(record))}


def _damaged_error(path: Path, cause: str) -> FirmyError:
    return FirmyError(f"{path} is not a whole WARC file ({cause.strip()[:200]}).")
