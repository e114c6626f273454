"""Scrapy's download handler for http and https, on aiohttp. It also applies the limits per IP address.

Scrapy's own handlers cannot connect to the very address that was checked, or close a site's connections when the site
is done. Their connections stay open for minutes, so a broad crawl runs out of file descriptors.
"""

import asyncio
import errno
import logging
import re
import socket
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any
from urllib.request import getproxies
from weakref import WeakValueDictionary

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from scrapy import Request, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from yarl import URL

from ..messages import Message
from ..scrapy_internals import InspectedResponse, repair_response, response_class_for, restart_download_delay
from .failures import NoConnection, NoNetwork, OwnTrouble, Refused, TooLarge, TooSlow, Unreachable, raise_if_shortage
from .fetcher import Fetcher, ends_like_a_page, fetcher_of, proxy_of
from .private_addresses import look_up
from .tls import NAMES_HEADER, certified_names, tls_context

logger = logging.getLogger(__name__)

TEXT_TYPES = re.compile(r"^text/|html|[/+]xml\b|json|^$")
# Only a few bodies at a time may grow beyond this size, so that a hundred large pages are never in memory together.
LARGE_BODY_BYTES = 300_000
LARGE_BODIES_AT_ONCE = 8
BUFFER_BYTES = 64 * 1024
# Security policies and cookies outgrow aiohttp's 8 kB and 128 lines.
MAX_HEADER_BYTES = 64 * 1024
MAX_HEADERS = 2000
CONNECT_SECONDS = 10
SILENCE_SECONDS = 3  # how long to wait after a whole page if its server has declared a greater length
NO_TIMEOUT = 1e6  # seconds, in place of a DOWNLOAD_TIMEOUT of 0
NO_ROUTE = (errno.ENETUNREACH, errno.ENETDOWN, errno.EADDRNOTAVAIL)


class DownloadHandler(BaseDownloadHandler):
    """Downloads each request over the connections of its site's Fetcher."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        """Reads the settings for TLS, proxies and the limits per IP address."""
        super().__init__(crawler)
        settings = self._settings = crawler.settings
        self._tls = tls_context(settings)
        self._large_bodies = asyncio.Semaphore(LARGE_BODIES_AT_ONCE)
        # Scrapy reads https_proxy=host:port as a proxy that speaks TLS. Like other programs, we read it as plain http.
        self._plain_proxies = {url.rpartition("@")[2] for url in getproxies().values() if "://" not in url}
        # Each of a crawl's processes (shards) takes an equal share of an address's limits, so they need not talk.
        shards, rate = settings.getint("FIRMY_SHARDS", 1), settings.getfloat("FIRMY_IP_RATE")
        self._address_concurrency = max(1, settings.getint("FIRMY_IP_CONCURRENCY") // shards)
        self._address_interval = shards / rate if rate else 0
        # The references are weak, so an address is forgotten once no request or timer uses its entry.
        self._address_semaphores: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._address_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def download_request(self, request: Request) -> Response:
        """Waits until the limits for the request's host and IP address allow it, and returns its response."""
        if not (fetcher := fetcher_of(request)):
            # A request from the user's own component belongs to no site, so it gets connections of its own.
            async with Fetcher(self.crawler, request.url, is_local=True) as fetcher:
                return await self._download(request, fetcher)
        addresses = request.meta.get("checked_addresses")
        async with fetcher.host_delay(request.url), self._address_limit(addresses[0]) if addresses else nullcontext():
            restart_download_delay(self.crawler, request.meta["download_slot"])
            return await self._download(request, fetcher)

    @asynccontextmanager
    async def _address_limit(self, address: str) -> AsyncIterator[None]:
        """Waits until FIRMY_IP_CONCURRENCY and FIRMY_IP_RATE allow another request to the IP address.

        The request counts as in progress until the `async with` block ends.
        """
        async with self._address_semaphores.setdefault(address, asyncio.Semaphore(self._address_concurrency)):
            if self._address_interval:
                lock = self._address_locks.setdefault(address, asyncio.Lock())
                await lock.acquire()
                asyncio.get_running_loop().call_later(self._address_interval, lock.release)
            yield

    async def _download(self, request: Request, fetcher: Fetcher) -> Response:
        """Returns the response, fetched from an IP address that the guard has allowed or through the proxy.

        If aiohttp cannot parse the response, the request is sent again and the new response's headers are repaired.
        """
        try:
            url, proxy = URL(request.url, encoded=True), self._proxy_url(request)
        except ValueError:
            raise Refused(Message("site.not_an_address")) from None
        peer = (proxy or url).raw_host or ""
        try:
            fetcher.allowed_addresses[peer] = request.meta.get("checked_addresses") or await look_up(fetcher, peer)
        except NoConnection:
            if proxy:
                raise OwnTrouble(Message("site.proxy_unknown")) from None
            raise
        while True:
            try:
                return await self._send_once(request, fetcher, url, proxy)
            except (aiohttp.ClientError, OSError, ValueError) as error:
                raise_if_shortage(error)
                if fetcher.needs_repair or request.method != "GET" or not _is_malformed(error):
                    raise _fetch_error(error, url.raw_host or "") from None
                fetcher.needs_repair = True

    async def _send_once(self, request: Request, fetcher: Fetcher, url: URL, proxy: URL | None) -> Response:
        """Sends the request and returns its response. The time taken is subtracted from `fetcher.seconds_left`."""
        headers = [
            (name.decode(), value.decode(errors="replace"))
            for name, values in request.headers.items()
            for value in values
        ]
        for_proxy = {name: value for name, value in headers if name == "Proxy-Authorization"}
        # A proxy removes its password only from plain http. In any other request, the site would see the password.
        is_read_by_proxy = proxy and url.scheme == "http"
        allowed = request.meta.get("download_timeout", self._settings.getfloat("DOWNLOAD_TIMEOUT")) or NO_TIMEOUT
        seconds, started = min(allowed, fetcher.seconds_left), time.monotonic()
        timeout = asyncio.timeout(seconds)
        try:
            async with (
                timeout,
                _client_of(fetcher).request(
                    request.method,
                    url,
                    headers=[header for header in headers if is_read_by_proxy or header[0] not in for_proxy],
                    data=request.body or None,
                    proxy=proxy,
                    proxy_headers=for_proxy if proxy else None,
                    ssl=self._tls,
                    allow_redirects=False,
                    timeout=aiohttp.ClientTimeout(total=None, sock_connect=min(CONNECT_SECONDS, seconds / 2)),
                    middlewares=[repair_response] if fetcher.needs_repair else None,
                ) as answer,
            ):
                request.meta["download_latency"] = time.monotonic() - started
                assert isinstance(answer, InspectedResponse)
                return await _ResponseReader(request, fetcher, answer, timeout, self._large_bodies).read()
        finally:
            # The time taken is worked out from the deadline, so that a pause in `_wait_for_memory` does not count.
            if (deadline := timeout.when()) is not None:
                fetcher.seconds_left -= seconds - (deadline - asyncio.get_running_loop().time())

    def _proxy_url(self, request: Request) -> URL | None:
        """Returns the URL of the request's proxy, with a scheme, or None if the request goes directly."""
        if not (proxy := proxy_of(request)):
            return None
        scheme, _, address = proxy.rpartition("://")
        address = address.removeprefix("//")
        return URL(f"{'http' if not scheme or address in self._plain_proxies else scheme}://{address}")


@dataclass
class _ResponseReader:
    """Reads an aiohttp response into a Scrapy response. It enforces the size limit and sends the download signals."""

    request: Request
    fetcher: Fetcher
    answer: InspectedResponse
    timeout: asyncio.Timeout
    large_bodies: asyncio.Semaphore

    async def read(self) -> Response:
        """Returns the response. It has the flag `dataloss` if its body is shorter than it should be."""
        headers, body = Headers(self.answer.raw_headers), bytearray()
        if self.request.url.startswith("https:"):
            headers[NAMES_HEADER] = certified_names(self.answer.certificate)
            if self.fetcher.settings.getbool("DOWNLOADER_CLIENT_TLS_VERBOSE_LOGGING"):
                logger.debug("SSL connection to %s using %s", self.answer.url.host, self.answer.cipher)
        try:
            self._send_signal(signals.headers_received, headers=headers, body_length=self.answer.content_length)
            is_whole = await self._read_body(body)
        except StopDownload as stop:
            stop.response = self._scrapy_response(headers, bytes(body), ["download_stopped"])
            if stop.fail:
                raise
            return stop.response
        return self._scrapy_response(headers, bytes(body), [] if is_whole else ["dataloss"])

    async def _read_body(self, body: bytearray) -> bool:
        """Reads the body into `body`, and returns whether all of it came.

        It raises TooLarge for a body over the size limit, and Refused for a binary file where a page was wanted.
        """
        answer, meta, settings = self.answer, self.request.meta, self.fetcher.settings
        kind = answer.headers.get("Content-Type", "html").partition(";")[0].lower()
        if meta.get("pages_only") and answer.status == 200 and not TEXT_TYPES.search(kind):
            raise Refused(Message("site.not_a_page", kind=ascii(kind[:80])))
        limit = meta.get("download_maxsize", settings.getint("DOWNLOAD_MAXSIZE"))
        while chunk := await self._next_chunk(body):
            body += chunk
            self._send_signal(signals.bytes_received, data=chunk)
            if len(body) > limit > 0:
                raise TooLarge(Message("site.too_large", megabytes=limit / 1e6))
            if len(body) - len(chunk) <= LARGE_BODY_BYTES < len(body):
                await self._wait_for_memory()
        if answer.has_surplus_bytes():
            raise aiohttp.ClientPayloadError("the body is longer than its Content-Length")
        if len(body) > meta.get("download_warnsize", settings.getint("DOWNLOAD_WARNSIZE")) > 0:
            logger.warning("%s has %d bytes, which is more than DOWNLOAD_WARNSIZE.", self.request, len(body))
        return chunk is not None and len(body) >= answer.declared_length

    async def _next_chunk(self, body: bytearray) -> bytes | None:
        """Returns the body's next chunk, `b""` at its end, or None if the server stopped too soon.

        If `body`, the part read so far, already ends with `</html>`, the next chunk is awaited only SILENCE_SECONDS.
        """
        content = self.answer.content
        try:
            async with asyncio.timeout(SILENCE_SECONDS if not content.is_eof() and ends_like_a_page(body) else None):
                return await content.readany()
        except TimeoutError:
            return None
        except aiohttp.ClientPayloadError:
            if self.answer.is_repaired:
                return None
            raise

    async def _wait_for_memory(self) -> None:
        """Waits until fewer than LARGE_BODIES_AT_ONCE large bodies are being read. The timeout is paused meanwhile."""
        loop = asyncio.get_running_loop()
        seconds_left = (self.timeout.when() or 0) - loop.time()
        self.timeout.reschedule(None)
        await self.fetcher.hold(self.large_bodies)
        self.timeout.reschedule(loop.time() + seconds_left)

    def _send_signal(self, signal: object, **values: Any) -> None:
        """Sends one of Scrapy's download signals. Raises StopDownload if one of the signal's handlers did."""
        crawler = self.fetcher.crawler
        for _, result in crawler.signals.send_catch_log(signal, request=self.request, spider=crawler.spider, **values):
            if isinstance(getattr(result, "value", None), StopDownload):
                raise result.value

    def _scrapy_response(self, headers: Headers, body: bytes, flags: list[str]) -> Response:
        """Returns a Scrapy response, such as an HtmlResponse, with the server's certificate and IP address."""
        version = self.answer.version or aiohttp.HttpVersion11
        return response_class_for(self.request.url, headers, body)(
            self.request.url,
            status=self.answer.status,
            headers=headers,
            body=body,
            flags=flags,
            certificate=self.answer.certificate,
            ip_address=ip_address(self.answer.peer_address) if self.answer.peer_address else None,
            protocol=f"HTTP/{version.major}.{version.minor}",
        )


@dataclass
class _AllowedAddresses(AbstractResolver):
    """A resolver that asks no name server, so that a connection can go only to an address that was checked."""

    by_host: dict[str, list[str]]

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        """Returns the host's allowed addresses in the form that aiohttp expects."""
        return [
            ResolveResult(hostname=host, host=address, port=port, family=family, proto=0, flags=socket.AI_NUMERICHOST)
            for address in self.by_host.get(host, ())
        ]

    async def close(self) -> None:
        """Does nothing, since this resolver opens nothing."""


def _client_of(fetcher: Fetcher) -> aiohttp.ClientSession:
    """Returns the site's HTTP client, and opens it on first use. It leaves cookies and compression to middlewares."""
    if fetcher.is_closed:
        raise aiohttp.ClientConnectionError
    if not fetcher.client:
        bound = fetcher.settings["DOWNLOAD_BIND_ADDRESS"]
        fetcher.client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                resolver=_AllowedAddresses(fetcher.allowed_addresses),
                use_dns_cache=False,
                local_addr=(bound, 0) if isinstance(bound, str) else bound and tuple(bound),
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            response_class=InspectedResponse,
            read_bufsize=BUFFER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
            max_line_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
        )
    return fetcher.client


def _is_malformed(error: Exception) -> bool:
    """Returns whether the error means that the site's response could not be parsed."""
    is_unparsed = isinstance(error, aiohttp.ClientResponseError | aiohttp.ClientPayloadError)
    return is_unparsed and not isinstance(error, aiohttp.ClientHttpProxyError)


def _fetch_error(error: Exception, host: str) -> Unreachable:
    """Returns the FetchError to raise for an aiohttp error, whose own message could reveal the proxy's password."""
    match error:
        case aiohttp.ClientHttpProxyError(status=407):
            return OwnTrouble(Message("site.proxy_password"))
        case aiohttp.ClientHttpProxyError():
            return NoConnection(Message("site.proxy_error", status=error.status, host=host))
        case aiohttp.ClientProxyConnectionError():
            return OwnTrouble(Message("site.proxy_unreachable"))
        case aiohttp.ClientSSLError() | ssl.SSLError():
            return NoConnection(Message("site.no_tls", host=host))
        case aiohttp.ConnectionTimeoutError():
            return NoConnection(Message("site.connection_timeout", host=host))
        case TimeoutError():
            return TooSlow(Message("site.answer_timeout", host=host))
        case aiohttp.ClientConnectorError():
            return (NoNetwork if error.errno in NO_ROUTE else NoConnection)(Message("site.no_connection", host=host))
        case aiohttp.ClientResponseError() | ValueError():
            return Unreachable(Message("site.not_http", host=host))
    return NoConnection(Message("site.broke_off", host=host))
