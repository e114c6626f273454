"""Everything that relies on what Scrapy and aiohttp do not document. Each use says why the public API is not enough.

This module is why pyproject.toml pins both libraries to one minor release. To move a pin, run
tests/runs/test_scrapy_internals.py, which tests each assumption that is made here.
"""

import asyncio
import logging
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from itertools import islice
from typing import Any, cast

import aiohttp
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError
from scrapy import Request, Spider, signals
from scrapy.commands import crawl
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.extensions.closespider import CloseSpider
from scrapy.extensions.feedexport import FeedExporter
from scrapy.http import Headers, Response
from scrapy.http.cookies import CookieJar as CookieJar  # Scrapy documents only a middleware, which never drops a jar.
from scrapy.pipelines import ItemPipelineManager
from scrapy.responsetypes import responsetypes
from scrapy.settings import Settings
from scrapy.utils.conf import closest_scrapy_cfg
from scrapy.utils.log import get_scrapy_root_handler
from scrapy.utils.misc import load_object as load_object  # A setting may name a class by its path or hold the class.
from scrapy.utils.sitemap import Sitemap

_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_HEADER = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\0\r]*)")
MAX_HEAD_BYTES = 256 * 1024
SITEMAP_START = 10_000  # bytes, within which a sitemap has its first URL

# Scrapy lets a project replace its `crawl` command and its ITEM_PROCESSOR, but does not document their classes.
CrawlCommand = crawl.Command
ItemProcessor = ItemPipelineManager
CommandProcess = CrawlerProcessBase  # A command's `crawler_process`, whose class depends on the project's reactor.

site_done = object()  # A signal, with the arguments `item` (the site's id) and `spider`.


def is_closing(crawler: Crawler) -> bool:
    """Returns whether Scrapy's engine has begun to close. Its own signal comes only after all downloads end.

    `needs_backout` is true both for a closing engine and for a full downloader, so the second case is excluded.
    """
    return crawler.engine.needs_backout() and not crawler.engine.downloader.needs_backout()


def resume_closing(crawler: Crawler) -> None:
    """Lets a closing engine finish if the last item has just left the pipelines.

    Scrapy 2.19 checks for the last item only among those from callbacks, and would hang after an item from `start()`.
    """
    slot = crawler.engine.scraper.slot
    if slot and slot.closing and not slot.closing.called and slot.is_idle():
        slot.closing.callback(cast(Spider, crawler.spider))


def restart_download_delay(crawler: Crawler, slot_name: str) -> None:
    """Makes one of Scrapy's download slots count its DOWNLOAD_DELAY from now.

    Scrapy counts from when it calls the download handler, but our handler may wait before it sends the request.
    """
    if slot := crawler.engine.downloader.slots.get(slot_name):
        slot.lastseen = time.monotonic()


def pipeline_chain(pipelines: Iterable[Any], crawler: Crawler) -> ItemPipelineManager:
    """Returns an object whose `process_item_async` sends an item through the given pipelines in order.

    Scrapy documents only a way to send an item through all of a crawler's pipelines.
    """
    return ItemPipelineManager(*pipelines, crawler=crawler)


def log_handler() -> logging.Handler | None:
    """Returns the handler that writes Scrapy's log, so that a progress display can redirect its stream."""
    return get_scrapy_root_handler()


def has_scrapy_cfg() -> bool:
    """Returns whether Scrapy finds a scrapy.cfg in or above the current folder. No documented function tells that."""
    return bool(closest_scrapy_cfg())


def response_class_for(url: str, headers: Headers, body: bytes) -> type[Response]:
    """Returns the class, such as HtmlResponse, that Scrapy's own download handlers would give this response.

    Users' middlewares expect that class, and Scrapy documents no way for another handler to choose it.
    """
    return responsetypes.from_args(headers=headers, url=url, body=body)


def read_sitemap(body: bytes, limit: int) -> tuple[bool, list[str]]:
    """Returns whether `body` is an index of sitemaps, and its first `limit` URLs, or (False, []) if it is no sitemap.

    Scrapy documents its parser of sitemaps only as a part of SitemapSpider, which would crawl every URL.
    """
    if b"<loc" in body[:SITEMAP_START]:
        with suppress(SyntaxError, ValueError, StopIteration):
            sitemap = Sitemap(body)
            return sitemap.type == "sitemapindex", [entry["loc"] for entry in islice(sitemap, limit)]
    return False, []


class Decompressor(HttpCompressionMiddleware):
    """Scrapy's compression middleware, for a subclass that must know its failures. No other middleware sees those."""

    def decompress(self, request: Request, response: Response) -> Response | None:
        """Returns the decompressed response, or None if it would exceed DOWNLOAD_MAXSIZE.

        A truncated stream gives as much of the body as it holds, and a stream in the wrong format raises an error.
        """
        with suppress(IgnoreRequest):
            return cast(Response, super().process_response(request, response))
        return None


class CloseSpiderBySites(CloseSpider):
    """Makes the CLOSESPIDER limits count sites. Records are scraped only at a run's end, when it is too late to stop.

    Scrapy has no setting for the signal to count, so this connects the extension's own methods to our signal.
    """

    def __init__(self, crawler: Crawler) -> None:
        """Makes the extension count our `site_done` signal where it would count `item_scraped`."""
        super().__init__(crawler)
        settings = crawler.settings
        if settings.getint("CLOSESPIDER_ITEMCOUNT") or settings.getint("CLOSESPIDER_PAGECOUNT_NO_ITEM"):
            crawler.signals.disconnect(self.item_scraped, signals.item_scraped)
            crawler.signals.connect(self.item_scraped, site_done)
        if settings.getint("CLOSESPIDER_TIMEOUT_NO_ITEM"):
            crawler.signals.connect(self.item_scraped_no_item, site_done)


class FeedWriter:
    """Writes items to Scrapy's feeds by calling its `FeedExporter` directly.

    Run as an extension, the exporter would store a feed even after a failed crawl, and could not write the rows of the
    user's input table.
    """

    def __init__(self, spider: Spider, feeds: dict[Any, dict[str, Any]]) -> None:
        """Prepares `feeds`, which is like the FEEDS setting. Raises NotConfigured for an unknown format or storage."""
        self.errors: list[BaseException] = []  # The exporter only logs a storage's errors, so we collect them.
        self._spider = spider
        crawler = copy(spider.crawler)  # The exporter reads the feeds from the crawler's settings, which are frozen.
        crawler.settings = Settings(spider.settings)
        crawler.settings.setdict({"FEEDS": feeds, "FEED_URI": None}, "cmdline")
        self._exporter = FeedExporter(crawler)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Opens the feeds for writing. Except for full batches, they are stored only if the block calls `store`."""
        logger = logging.getLogger(FeedExporter.__module__)
        logger.addFilter(self._filter_log)
        try:
            self._exporter.open_spider(self._spider)
            yield
        finally:
            logger.removeFilter(self._filter_log)

    def write(self, item: Any) -> None:
        """Writes the item to each feed whose `item_filter` accepts it."""
        self._exporter.item_scraped(item, self._spider)

    async def store(self) -> None:
        """Finishes the feeds and hands each to its storage, such as a file or S3."""
        await self._exporter.close_spider(self._spider)

    def _filter_log(self, record: logging.LogRecord) -> bool:
        """Filters the exporter's log: a record with an exception goes to `errors`, and others lose any passwords."""
        if record.exc_info and record.exc_info[1]:
            self.errors.append(record.exc_info[1])
            return False
        record.msg, record.args = without_credentials(record.getMessage()), ()
        return True


def without_credentials(text: str) -> str:
    """Returns the text without the user names and passwords that its FTP or S3 addresses may hold."""
    return _CREDENTIALS.sub("", text)


class InspectedResponse(aiohttp.ClientResponse):
    """A response that keeps its certificate and IP address, since aiohttp may release the connection at once."""

    certificate: bytes | None = None
    cipher: tuple[str, str, int] | None = None
    peer_address: str | None = None
    is_repaired = False
    declared_length = 0  # the Content-Length that a repair took out of the head

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        """Saves the connection's certificate and IP address, and then lets aiohttp read the status line and headers.

        If `is_repaired` is set, malformed headers are repaired before aiohttp parses them.
        """
        self._parser = connection.protocol
        if transport := connection.transport:
            self.peer_address = (transport.get_extra_info("peername") or [None])[0]
            if tls := transport.get_extra_info("ssl_object"):
                self.certificate, self.cipher = tls.getpeercert(binary_form=True), tls.cipher()
            if self.is_repaired:
                transport.set_protocol(cast(asyncio.Protocol, _HeadRepair(self, transport.get_protocol())))
        return await super().start(connection)

    def has_surplus_bytes(self) -> bool:
        """Returns whether the body went on past its Content-Length, which aiohttp reports as a bad next response."""
        error = None if self._parser is None else self._parser.exception()
        return not self.is_repaired and isinstance(error, HttpProcessingError)


class _RepairedResponse(InspectedResponse):
    is_repaired = True


async def repair_response(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """Sends a request and returns its response, with malformed headers repaired. It is an aiohttp client middleware.

    aiohttp refuses some headers that browsers accept, such as a repeated Content-Length, with no option to allow them.
    """
    request.headers["Connection"] = "close"
    request.response_class = _RepairedResponse
    return await send(request)


class _HeadRepair:
    """An asyncio protocol that repairs a response's head (status line and headers) before aiohttp parses it."""

    def __init__(self, response: InspectedResponse, parser: Any) -> None:
        """Wraps `parser`, which is aiohttp's own protocol for the connection that `response` will come on."""
        self._response = response
        self._parser = parser
        self._head: bytes | None = b""  # This collects the head, and becomes None once the head has been passed on.

    def __getattr__(self, name: str) -> Any:
        """Leaves the protocol's other methods, such as `connection_lost`, to aiohttp's parser."""
        return getattr(self._parser, name)

    def data_received(self, data: bytes) -> None:
        """Holds bytes back until the head is complete, and passes on the repaired head and all that follows it."""
        if self._head is not None:
            self._head = data = (self._head + data).lstrip()
            if end := _END_OF_HEAD.search(data):
                head, self._response.declared_length = repair_head(data[: end.start()])
                data = head + data[end.end() :]
            elif len(data) < MAX_HEAD_BYTES:
                return
            self._head = None
        self._parser.data_received(data)


def repair_head(head: bytes) -> tuple[bytes, int]:
    """Returns a response's status line and headers, without Content-Length and malformed headers, and that length.

    The length is the smallest if there were several, and 0 if there was none or the body is chunked.
    """
    status, *lines = head.splitlines()
    kept, lengths, is_chunked = [status], [], False
    for header in filter(None, map(_HEADER.fullmatch, lines)):
        name, value = header[1].lower(), header[2].strip()
        if name == b"content-length":
            lengths += [int(number) for number in re.findall(rb"\d{1,15}", value)]
        elif name == b"transfer-encoding":
            is_chunked |= b"chunked" in value.lower()
        elif name != b"connection":
            kept.append(header[1] + b": " + value)
    kept += [b"Transfer-Encoding: chunked"] * is_chunked
    return b"\r\n".join([*kept, b"Connection: close", b"", b""]), 0 if is_chunked else min(lengths, default=0)
