"""Reads pages from archives of websites: WARC files, and folders of saved HTML.

A `PlacedRow` is a pair: the path of a page's file, for messages, and the page as a mapping with `url` and `content`. A
record is one entry of a WARC file, such as an HTTP response.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ...decoding import decode_page
from ...errors import FirmyError
from .mappings import PlacedRow

if TYPE_CHECKING:
    from warcio.recordloader import ArcWarcRecord

_NO_ORIGINAL = "the archive only refers to an earlier copy, in a WARC file that was not given"
MAX_PAGE_BYTES = 20_000_000  # also bounds what a compressed body may grow to
HEAD_CHARACTERS = 50_000  # how far into a page its own address is looked for
NO_ADDRESS = "https://unknown.invalid/"  # stands in for the site of a saved page that names none

_MARKUP = re.compile(rb"\s*(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body|!--)", re.IGNORECASE)
_HOST = re.compile(r"(?:[\w-]+\.)+[a-z]{2,24}(?::\d+)?", re.IGNORECASE)
# Where browsers, HTTrack, SingleFile and the page itself note its address.
_OWN_ADDRESS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"<!--\s*(?:saved from url=\(\d+\)|Mirrored from |Page saved with SingleFile\s+url: )(\S+)",
        r"""<link(?=[^<>]{0,500}rel=["']?canonical)[^<>]{0,500}href=["']?(https?://[^\s"'>]+)""",
        r"""<meta(?=[^<>]{0,500}og:url)[^<>]{0,500}content=["']?(https?://[^\s"'>]+)""",
    )
]


def archived_pages(path: Path) -> Iterator[PlacedRow]:
    """Yields the pages in an HTML file, a WARC file, or a folder of either kind, each with its file's path."""
    warcs = []
    for file in _files_in(path) if path.is_dir() else [path]:
        if _is_warc(file):
            warcs.append(file)
        elif _is_html_file(file):
            yield _saved_page(file, path if path.is_dir() else path.parent)
    yield from _warc_pages(warcs)


def is_archive(path: Path) -> bool:
    """Returns whether the path is a folder, an HTML file or a WARC file, which `archived_pages` can read."""
    return path.is_dir() or _is_warc(path) or _is_html_file(path)


def _is_warc(path: Path) -> bool:
    """Returns whether the file is a WARC file, by its first bytes or, if it is compressed, by its name."""
    with path.open("rb") as file:
        return file.read(5) == b"WARC/" or path.name.lower().endswith(".warc.gz")


def _warc_pages(paths: list[Path]) -> Iterator[PlacedRow]:
    """Yields the file's path and a mapping with `url`, `crawledat` and `content` for each HTML page with status 200.

    A page that cannot be read has the reason in `unread`. A `revisit` record only refers to an earlier copy of a page,
    and gets that copy's content.
    """
    revisits: defaultdict[str, list[PlacedRow]] = defaultdict(list)  # keyed by the earlier copy's digest or URL
    for path in paths:
        for record in _html_records(path):
            header = record.rec_headers.get_header
            page = {"url": header("WARC-Target-URI"), "crawledat": header("WARC-Date")}
            if record.rec_type == "revisit":
                original = header("WARC-Payload-Digest") or header("WARC-Refers-To-Target-URI") or page["url"]
                revisits[original].append((str(path), page))
            else:
                yield str(path), page | _content(record, path)
    # The files are read again for the earlier copies, since keeping every page in memory would take too much.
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
            yield from filter(_is_html_record, ArchiveIterator(file))
        except (ArchiveLoadFailed, EOFError) as error:
            raise _damaged_error(path, str(error)) from error


def _is_html_record(record: ArcWarcRecord) -> bool:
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
    """Returns the Content-Type of a WARC record's page, which is HTML if none is stated."""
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
    if compression in {"br", "zstd"} - set(BufferedReader.get_supported_decompressors()) and not _MARKUP.match(body):
        response = HTTPResponse(BytesIO(body), {"Content-Encoding": compression}, preload_content=False)
        try:
            body = response.read(MAX_PAGE_BYTES)
        except DecodeError:
            return {"content": "", "unread": f"its {compression} compression is broken"}
    return {"content": decode_page(body, _content_type(record))}


def _damaged_error(path: Path, cause: str) -> FirmyError:
    """Returns the error for a WARC file that is damaged or cut short."""
    return FirmyError(f"{path} is not a whole WARC file ({cause.strip()[:200]}).")


def _is_html_file(path: Path) -> bool:
    """Returns whether the file is an HTML page, by its name or by its first bytes."""
    with path.open("rb") as file:
        return path.suffix.lower() in (".html", ".htm", ".xhtml") or bool(_MARKUP.match(file.read(1024)))


def _files_in(folder: Path) -> Iterator[Path]:
    """Yields the files in a folder and below it, except hidden ones and those that browsers save beside a page."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and not name.endswith(("_files", "_soubory")))
        yield from (Path(parent, name) for name in sorted(files) if name[0] != ".")


def _saved_page(path: Path, root: Path) -> PlacedRow:
    """Reads an HTML file in or below the folder `root`, and returns its path and a mapping with `url` and `content`.

    The URL comes from a folder named after a host, else from the address noted in the page, else from a file name that
    is a host. Failing all three, a URL and a site `id` are made up.
    """
    with path.open("rb") as file:
        content = decode_page(file.read(MAX_PAGE_BYTES))
    parts = [root.resolve().name, *path.relative_to(root).parts]
    # The root's name is tried as the host last, since a name such as `export.backup` only looks like one.
    host = next((index for index in [*range(1, len(parts) - 1), 0] if _HOST.fullmatch(parts[index])), None)
    noted = next((found[1] for pattern in _OWN_ADDRESS if (found := pattern.search(content, 0, HEAD_CHARACTERS))), None)
    if host is not None:
        page = {"url": f"https://{parts[host]}/{quote('/'.join(parts[host + 1 :]))}"}
    elif noted:
        page = {"url": noted}
    elif _HOST.fullmatch(path.stem):
        page = {"url": f"https://{path.stem}/"}
    else:
        page = _unnamed_page(path, root)
    return str(path), {**page, "content": content}


def _unnamed_page(path: Path, root: Path) -> dict[str, str]:
    """Returns a made-up site id and URL for a page whose address is unknown.

    Its site is the outermost folder with an index.html, or else its own folder. A file in `root` is a site by itself.
    """
    inner = path.relative_to(root)
    folder = next((folder for folder in reversed(inner.parents) if (root / folder / "index.html").exists()), None)
    if folder is None and not inner.parent.name:
        return {"id": path.stem, "url": NO_ADDRESS}
    folder = folder or inner.parent
    site = folder.as_posix() if folder.name else root.resolve().name
    return {"id": site, "url": NO_ADDRESS + quote(inner.relative_to(folder).as_posix())}
