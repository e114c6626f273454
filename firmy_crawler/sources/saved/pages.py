"""Reads saved pages and groups them into sites, whatever their order, without holding them in memory.

A row is one page as a mapping with `url` and `content`, and perhaps its site's `id`. A `PlacedRow` pairs it with
`where`, a text that names its file and line in error messages.
"""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from ...decoding import decode_page
from ...domains import site_id, web_url
from ...errors import FirmyError
from ...items import Page, Site, address_order
from ...messages import joined, restored
from .archives import NO_ADDRESS, archived_pages, is_archive
from .mappings import PlacedRow, is_json_lines, json_lines, json_row, numbered_rows, read_mappings

MAX_NAMED_PAGES = 3  # of the unread ones, in a site's status detail
MAX_BYTES_BEFORE_CONTENT = 4000

# The keys of a page that say why it or its site was not read whole, with the types of their values.
_STATUS_KEYS = {"unread": str, "partial": str, "reason": str, "reasonvalues": dict}
_HOME = re.compile(r"[^/]*//[^/?#]*/?(?:(?:index|default)\.\w+)?", re.IGNORECASE)


@dataclass(slots=True)
class SavedSite:
    """Where a site's pages lie in a JSON Lines file. It is cheap to hand to another process."""

    path: Path
    id: str
    lines: list[tuple[int, int, int]]  # the number of each line, and its offset and length in bytes

    def load(self) -> Site:
        """Reads the site's pages from the file."""
        with self.path.open("rb", buffering=0) as file:
            rows = []
            for number, offset, length in self.lines:
                file.seek(offset)
                where, row = json_row(file.read(length), self.path, number)
                _checked_site_id(where, row)
                rows.append(row)
        return _site_of(self.id, rows)


def read_pages(path: Path) -> Iterator[tuple[str, Page]]:
    """Yields each page with its site's id, in the order of the file."""
    return ((_checked_site_id(where, row), _page(row)) for where, row in _page_rows(path))


def read_sites(path: Path) -> Iterator[Site]:
    """Yields the sites in the order in which they first appear, each with its home page first."""
    with saved_sites(path) as sites:
        yield from map(SavedSite.load, sites)


@contextmanager
def saved_sites(source: Path | Iterable[Mapping[str, Any]]) -> Iterator[Iterator[SavedSite]]:
    """A context manager that indexes all the pages, and gives an iterator of their sites.

    `source` is a file, a folder, or the pages as mappings. The sites can be loaded only inside the `with` block. A JSON
    Lines file is read in place, and any other source is first copied to a temporary one.
    """
    with ExitStack() as stack:
        if isinstance(source, Path) and source.is_file() and is_json_lines(source):
            path = source
        else:
            path = Path(stack.enter_context(TemporaryDirectory(prefix="firmy-")), "pages.jsonl")
            _copy_to_json_lines(_page_rows(source) if isinstance(source, Path) else numbered_rows("page", source), path)
        index = stack.enter_context(closing(sqlite3.connect("")))  # a temporary database, which spills to disk
        index.execute("CREATE TABLE pages (site, line, offset, length)")
        lines = ((_site_id_of_line(line, path, number), number, at, len(line)) for number, line, at in json_lines(path))
        count = index.executemany("INSERT INTO pages VALUES (?, ?, ?, ?)", lines).rowcount
        if count < 1 and isinstance(source, Path):
            raise FirmyError(f"{source} holds no pages.")
        pages = index.execute("SELECT * FROM pages ORDER BY min(offset) OVER (PARTITION BY site), offset")
        yield (SavedSite(path, site, [row[1:] for row in rows]) for site, rows in groupby(pages, itemgetter(0)))


def _site_id_of_line(line: bytes, path: Path, number: int) -> str:
    """Returns the id of the site whose page is in the line `number` of a JSON Lines file. Raises if it is no page.

    If the `id` and the `url` come before the HTML, as in our own files, the HTML is left to be parsed with its site.
    """
    start = line.find(b'"content"', 0, MAX_BYTES_BEFORE_CONTENT)
    if start > 0 and line.endswith((b"}\n", b"}\r\n")):  # a line that was cut short is reported at once
        with suppress(FirmyError):
            where, row = json_row(line[:start] + b'"content": ""}', path, number)
            if row.get("id"):
                return _checked_site_id(where, row)
    return _checked_site_id(*json_row(line, path, number))


def _copy_to_json_lines(rows: Iterable[PlacedRow], copy: Path) -> None:
    """Checks the pages, and writes them to the file `copy` as JSON Lines."""
    with copy.open("wb") as file:
        for where, row in rows:
            site, page = _checked_site_id(where, row), _page(row)
            line = {"id": site, "url": page.url, "content": page.content, "crawledat": str(row.get("crawledat") or "")}
            line |= {key: row[key] for key, kind in _STATUS_KEYS.items() if isinstance(row.get(key), kind)}
            try:
                file.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
            except orjson.JSONEncodeError as error:
                raise FirmyError(f"{where}: the page is not valid Unicode. Give its bytes instead.") from error


def _page_rows(path: Path) -> Iterator[PlacedRow]:
    """Yields the pages in a folder, a WARC file, an HTML file, or a table with the columns `url` and `content`."""
    if not (path.is_dir() or path.is_file()):
        raise FirmyError(f"There is no file or folder {path}.")
    return archived_pages(path) if is_archive(path) else read_mappings(path, ("url", "content"))


def _checked_site_id(where: str, row: dict[str, Any]) -> str:
    """Returns the id of a page's site. Raises if the page lacks its content or its address."""
    url, given = row.get("url"), str(row.get("id") or "").strip()
    if "content" not in row or not isinstance(row["content"], str | bytes | None):
        raise FirmyError(f"{where}: a page needs its HTML as text in `content`.")
    if not isinstance(url, str) or not url.strip():
        raise FirmyError(f"{where}: a page needs its address in `url`.")
    if site := record_id(given) or site_id(url.strip()):
        return site
    raise FirmyError(f"{where}: “{url[:100]}” is no web address, and the page has no `id`.")


def record_id(given: str) -> str:
    """Returns a domain or URL as a record's id: without its scheme, `www.` and final slash, the host in lower case.

    Any other id stays as the user wrote it.
    """
    given = given.strip()
    host, slash, path = re.sub(r"(?i)^https?://", "", given).rstrip("/").partition("/")
    return host.lower().removeprefix("www.") + slash + path if "." in host else given


def _site_of(id_: str, rows: list[dict[str, Any]]) -> Site:
    """Builds a site from its pages. Of a page that was saved twice, the later copy counts."""
    dated = sorted(rows, key=_crawl_time)
    by_url = {page.url: page for page in (_page(row) for row in dated if not row.get("unread"))}
    missed = {f"{row['url']}: {row['unread']}" for row in dated if row.get("unread") and row["url"] not in by_url}
    unread = "; ".join(sorted(missed)[:MAX_NAMED_PAGES])
    crawled_at = _crawl_time(dated[-1]) or None
    if not (pages := list(by_url.values())):
        url = dated[0]["url"]
        return Site(id_, url=url, crawled_at=crawled_at, status="unreachable", status_detail=unread)
    # The file's order must not change the record, so it decides only if no URL looks like a home page's.
    home = min((page for page in pages if _HOME.fullmatch(page.url)), key=address_order, default=pages[0])
    others = sorted((page for page in pages if page is not home), key=address_order)
    url = None if home.url.startswith(NO_ADDRESS) else home.url
    site = Site(id_, [home, *others], url=url, crawled_at=crawled_at)
    # A crawl marks an incomplete site with `partial` on the home page's row. Only each URL's latest row counts.
    stated = {row["url"]: row for row in dated}.values()
    causes = [
        restored(row["partial"], {"code": row.get("reason"), "values": row.get("reasonvalues")})
        for row in stated
        if isinstance(row.get("partial"), str)
    ]
    if detail := joined([*causes, unread]):
        site.status, site.status_detail = "partial", detail
    return site


def _crawl_time(row: dict[str, Any]) -> str:
    """Returns the row's `crawled_at` text, or an empty string if it has none."""
    return moment if isinstance(moment := row.get("crawledat"), str) else ""


def _page(row: dict[str, Any]) -> Page:
    """Builds a page from its row, decoding the content if it is bytes."""
    url, content = row["url"].strip(), row["content"] or ""
    if isinstance(content, bytes):
        content = decode_page(content, f"text/html; charset={row.get('encoding') or ''}")
    return Page(url if "://" in url else web_url(url) or url, content)
