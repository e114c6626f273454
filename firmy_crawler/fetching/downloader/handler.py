"""Scrapy's download handler for http and https, on aiohttp.

Scrapy's own handlers cannot connect to the very address that was checked, or close a site's connections when the site
is done. Theirs stay open for minutes, so a broad crawl runs out of files.
"""

import asyncio
import errno
import ipaddress
import logging
import re
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.request import getproxies

import aiohttp
from scrapy import Request, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from ...messages import Message
from ...scrapy_internals import InspectedResponse
from ..descriptors import as_shortage
from ..failures import FetchError, NoConnection, OwnTrouble, Refused, TooLarge, TooSlow, Unreachable
from .connections import tls_context
from .old_servers import HeadRepair, ends_like_a_page
from .private_addresses import look_up
from .session import SiteSession, session_of

logger = logging.getLogger(__name__)

TEXT_TYPE = re.compile(r"^text/|html|[/+]xml\b|json|^$")
# Only a few bodies at a time may grow beyond this size, so that a hundred large pages are never in memory together.
HEAVY_BYTES = 300_000
HEAVY_AT_ONCE = 8
SILENCE_SECONDS = 3  # how long to wait after a whole page if its server has declared a greater length

CONNECT_SECONDS = 10
NO_TIMEOUT = 1e6  # seconds, in place of a DOWNLOAD_TIMEOUT of 0


class DownloadHandler(BaseDownloadHandler):
    """Downloads each request over the connections of its site's session."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._tls = tls_context(settings)
        self._logs_tls = settings.getbool("DOWNLOADER_CLIENT_TLS_VERBOSE_LOGGING")
        self._bodies = BodyReader(crawler)
        bound = settings["DOWNLOAD_BIND_ADDRESS"]
        self._local_address = (bound, 0) if isinstance(bound, str) else bound and tuple(bound)
        # https_proxy=host:port means a plain proxy to every other program, and one behind TLS to Scrapy.
        self._plain_proxies = {url.rpartition("@")[2] for url in getproxies().values() if "://" not in url}

    async def download_request(self, request: Request) -> Response:
        if session := session_of(request):
            return await self._download(request, session)
        # A request from the user's own component belongs to no site, so it gets connections of its own.
        session = SiteSession(self.crawler, request.url, is_local=True)
        try:
            return await self._download(request, session)
        finally:
            await session.close()

    async def _download(self, request: Request, session: SiteSession) -> Response:
        """Downloads from a checked address or through the proxy. A malformed response is fetched again and repaired."""
        try:
            url, proxy = URL(request.url, encoded=True), self._proxy_url(request)
        except ValueError:
            raise Refused(Message("site.not_an_address")) from None
        connections, peer = session.connections, (proxy or url).raw_host or ""
        try:
            addresses = request.meta.get("checked_addresses") or await look_up(session, peer)
        except NoConnection:
            if proxy:
                raise OwnTrouble(Message("site.proxy_unknown")) from None
            raise
        connections.pin(peer, addresses)
        while True:
            try:
                return await self._exchange(request, session, url, proxy)
            except (aiohttp.ClientError, OSError, ValueError) as error:
                if connections.is_old_server or request.method != "GET" or not _is_malformed(error):
                    raise _fetch_error(error, url.raw_host or "") from None
                connections.is_old_server = True

    async def _exchange(self, request: Request, session: SiteSession, url: URL, proxy: URL | None) -> Response:
        """Sends the request once, and takes the time that it used from what the site has left."""
        headers, for_proxy = _split_headers(request)
        if session.connections.is_old_server:
            headers.append(("Connection", "close"))
        is_tunnel = url.scheme == "https"
        loop, allowed = asyncio.get_running_loop(), request.meta.get("download_timeout", self._timeout) or NO_TIMEOUT
        seconds, started = min(allowed, session.seconds_left), time.monotonic()
        timeout = asyncio.timeout(seconds)
        try:
            async with (
                timeout,
                session.connections.client(self._local_address).request(
                    request.method,
                    url,
                    headers=headers + for_proxy if proxy and not is_tunnel else headers,
                    data=request.body or None,
                    proxy=proxy,
                    proxy_headers=dict(for_proxy) if proxy and is_tunnel else None,
                    ssl=self._tls,
                    allow_redirects=False,
                    timeout=aiohttp.ClientTimeout(total=None, sock_connect=min(CONNECT_SECONDS, seconds / 2)),
                ) as answer,
            ):
                request.meta["download_latency"] = time.monotonic() - started
                assert isinstance(answer, InspectedResponse)
                return await self._scrapy_response(request, session, answer, timeout)
        finally:
            # The time used is worked out from the deadline, which is put off while the body waits for memory.
            if (deadline := timeout.when()) is not None:
                session.seconds_left -= seconds - (deadline - loop.time())

    async def _scrapy_response(
        self, request: Request, session: SiteSession, answer: InspectedResponse, timeout: asyncio.Timeout
    ) -> Response:
        """Reads the body of aiohttp's response, and returns it all as one of Scrapy's."""
        if self._logs_tls and answer.cipher:
            logger.debug("SSL connection to %s using %s", answer.url.host, answer.cipher)
        headers = Headers(answer.raw_headers)
        body = await self._bodies.read(request, session, answer, headers, timeout)
        version = answer.version or aiohttp.HttpVersion11
        response = responsetypes.from_args(headers=headers, url=request.url, body=body.content)(
            request.url,
            status=answer.status,
            headers=headers,
            body=body.content,
            flags=body.flags,
            certificate=answer.certificate,
            ip_address=ipaddress.ip_address(answer.peer_address) if answer.peer_address else None,
            protocol=f"HTTP/{version.major}.{version.minor}",
        )
        if body.stop and body.stop.fail:
            body.stop.response = response
            raise body.stop
        return response

    def _proxy_url(self, request: Request) -> URL | None:
        """Returns the URL of the request's proxy, with a scheme, or None if the request goes directly."""
        if not (proxy := proxy_of(request)):
            return None
        scheme, _, address = proxy.rpartition("://")
        address = address.removeprefix("//")
        return URL(f"{'http' if not scheme or address in self._plain_proxies else scheme}://{address}")


def proxy_of(request: Request) -> str | None:
    """Returns the request's proxy, or None if it has none or is to go directly to its `checked_addresses`."""
    return None if request.meta.get("checked_addresses") else request.meta.get("proxy")


@dataclass(slots=True)
class Body:
    content: bytes = b""
    flags: list[str] = field(default_factory=list)
    stop: StopDownload | None = None  # raised by a handler of one of the signals


class BodyReader:
    """Reads the bodies of responses, within Scrapy's limits on size and with its signals."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._warn_size = crawler.settings.getint("DOWNLOAD_WARNSIZE")
        self._heavy_bodies = asyncio.Semaphore(HEAVY_AT_ONCE)

    async def read(
        self,
        request: Request,
        session: SiteSession,
        answer: InspectedResponse,
        headers: Headers,
        timeout: asyncio.Timeout,
    ) -> Body:
        """Returns the response's body. One that is shorter than it should be has the flag `dataloss`."""
        if stop := self._send_signal(
            signals.headers_received, request, headers=headers, body_length=answer.content_length
        ):
            return Body(flags=["download_stopped"], stop=stop)
        kind = answer.headers.get("Content-Type", "html").partition(";")[0].lower()
        if request.meta.get("pages_only") and answer.status == 200 and not TEXT_TYPE.search(kind):
            raise Refused(Message("site.not_a_page", kind=ascii(kind[:80])))
        limit = request.meta.get("download_maxsize", self._max_size)
        chunks: list[bytes] = []
        body, size = Body(), 0
        while chunk := await _next_chunk(answer, chunks[-1] if chunks else b"", body):
            chunks.append(chunk)
            size += len(chunk)
            if stop := self._send_signal(signals.bytes_received, request, data=chunk):
                return Body(b"".join(chunks), ["download_stopped"], stop)
            if size > limit > 0:
                raise TooLarge.page(limit)
            if size - len(chunk) <= HEAVY_BYTES < size:
                await self._wait_for_memory(session, timeout)
        if answer.has_surplus_bytes() and not answer.byte_filter:
            raise aiohttp.ClientPayloadError("the body is longer than its Content-Length")
        if size > request.meta.get("download_warnsize", self._warn_size) > 0:
            logger.warning("%s has %d bytes, which is more than DOWNLOAD_WARNSIZE.", request, size)
        if isinstance(answer.byte_filter, HeadRepair) and size < answer.byte_filter.declared_length:
            body.flags = ["dataloss"]
        body.content = b"".join(chunks)
        return body

    async def _wait_for_memory(self, session: SiteSession, timeout: asyncio.Timeout) -> None:
        """Waits for a turn to read a body larger than HEAVY_BYTES, since only a few are read at once.

        The server is not to blame for the wait, so `timeout` is paused meanwhile.
        """
        loop = asyncio.get_running_loop()
        left = (timeout.when() or 0) - loop.time()
        timeout.reschedule(None)
        await session.hold(self._heavy_bodies)
        timeout.reschedule(loop.time() + left)

    def _send_signal(self, signal: object, request: Request, **values: Any) -> StopDownload | None:
        """Sends a download signal, and returns the StopDownload that one of its handlers raised, if any did."""
        results = self._crawler.signals.send_catch_log(signal, request=request, spider=self._crawler.spider, **values)
        errors = (getattr(result, "value", None) for _, result in results)
        return next((error for error in errors if isinstance(error, StopDownload)), None)


async def _next_chunk(answer: InspectedResponse, last: bytes, body: Body) -> bytes:
    """Returns the next chunk of a body, or `b""` at its end. If the end comes too soon, it flags `body` as `dataloss`.

    `last` is the previous chunk. If that closed the HTML, a silent server is waited for only SILENCE_SECONDS.
    """
    try:
        if answer.content.is_eof() or not ends_like_a_page(last):
            return await answer.content.readany()
        with suppress(TimeoutError):
            async with asyncio.timeout(SILENCE_SECONDS):
                return await answer.content.readany()
    except aiohttp.ClientPayloadError:
        if not answer.byte_filter:
            raise
    body.flags = ["dataloss"]
    return b""


def _split_headers(request: Request) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Returns the request's headers for the site, and those that only the proxy may see."""
    for_site: list[tuple[str, str]] = []
    for_proxy: list[tuple[str, str]] = []
    for name, values in request.headers.items():
        chosen = for_proxy if name == b"Proxy-Authorization" else for_site
        chosen.extend((name.decode(), value.decode(errors="replace")) for value in values)
    return for_site, for_proxy


def _is_malformed(error: Exception) -> bool:
    """Returns whether the error means that the site's response could not be parsed."""
    is_unparsed = isinstance(error, aiohttp.ClientResponseError | aiohttp.ClientPayloadError)
    return is_unparsed and not isinstance(error, aiohttp.ClientHttpProxyError)


def _fetch_error(error: Exception, host: str) -> FetchError:
    """Returns our own error for one of aiohttp's, whose message may hold the proxy's password."""
    if trouble := as_shortage(error):
        return trouble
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
            ours = error.errno in (errno.ENETUNREACH, errno.ENETDOWN, errno.EADDRNOTAVAIL)
            return NoConnection(Message("site.no_connection", host=host), ours)
        case aiohttp.ClientResponseError() | ValueError():
            return Unreachable(Message("site.not_http", host=host))
    return NoConnection(Message("site.broke_off", host=host))
