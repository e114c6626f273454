"""Scrapy's download handler for http and https, on aiohttp.

Scrapy's own keeps every host's idle connections open, knows no limit per IP address, and takes several times the CPU.
This one downloads through the `Connections` of the site in the request's meta, which close with the site.
"""

import errno
import re
import ssl
import time
from contextlib import AsyncExitStack
from typing import Any, Self

import aiohttp
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from yarl import URL

from .addresses import Resolver
from .failures import FetchError, NoConnection, Refused, TooSlow, Unreachable
from .turns import Turns

CONNECT_SECONDS = 10
MAX_HEADER_BYTES = 64 * 1024  # security policies and cookies outgrow aiohttp's 8 kB
TEXT_TYPE = re.compile(r"^text/|html|[/+]xml\b|json|^$")


class _Answer(aiohttp.ClientResponse):
    certificate: bytes | None = None

    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        # A short answer gives its connection back before the caller sees it.
        if tls := connection.transport and connection.transport.get_extra_info("ssl_object"):
            self.certificate = tls.getpeercert(binary_form=True)
        return await super().start(connection)


class Connections:
    """One site's sockets, cookies and looked-up names."""

    def __init__(self, trusted_hosts: set[str]) -> None:
        self.resolver = Resolver(trusted_hosts)
        self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=self.resolver, use_dns_cache=False),
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            response_class=_Answer,
            max_field_size=MAX_HEADER_BYTES,
            max_line_size=MAX_HEADER_BYTES,
        )


class DownloadHandler:
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        shards = settings.getint("FIRMY_SHARDS", 1)
        self._turns = Turns(settings.getint("FIRMY_IP_CONCURRENCY"), settings.getfloat("FIRMY_IP_RATE"), shards)
        self._max_bytes = settings.getint("DOWNLOAD_MAXSIZE")
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._tls = _tls_context(settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        meta = request.meta
        async with AsyncExitStack() as stack:
            url = _parse(request.url)
            host = url.raw_host or ""
            connections = meta.get("connections")
            if connections is None:  # from `scrapy shell` or `scrapy fetch`, whose URL the user typed
                connections = Connections({host})
                stack.push_async_callback(connections.session.close)
            if proxy := meta.get("proxy"):  # which resolves the site's name itself
                connections.resolver.trusted.add(_parse(proxy).raw_host or "")
            else:
                addresses = await connections.resolver.addresses(host)
                await stack.enter_async_context(self._turns.take(addresses[0]))
            started = time.monotonic()
            try:
                return await self._download(request, url, connections.session)
            except (aiohttp.ClientError, OSError, ValueError) as error:
                raise _failure(error, host) from None
            finally:
                meta["download_latency"] = time.monotonic() - started

    async def close(self) -> None:
        """Each site has closed its own connections."""

    async def _download(self, request: Request, url: URL, session: aiohttp.ClientSession) -> Response:
        meta = request.meta
        headers = {name.decode(): values[-1].decode("latin-1") for name, values in request.headers.items() if values}
        options: dict[str, Any] = {}
        if url.scheme == "https" and "Proxy-Authorization" in headers:  # for the tunnel, and not for the site
            options["proxy_headers"] = {"Proxy-Authorization": headers.pop("Proxy-Authorization")}
        seconds = meta.get("download_timeout", self._timeout)
        async with session.request(
            request.method,
            url,
            headers=headers,
            data=request.body or None,
            proxy=meta.get("proxy"),
            ssl=self._tls,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=min(CONNECT_SECONDS, seconds / 2)),
            **options,
        ) as answer:
            kind = answer.headers.get("Content-Type", "html").partition(";")[0].lower()
            if meta.get("pages_only") and answer.status == 200 and not TEXT_TYPE.search(kind):
                raise Refused(f"not a web page but {kind[:80]!a}")
            return HtmlResponse(
                request.url,
                status=answer.status,
                headers=[field for field in answer.raw_headers if field[0].lower() != b"content-encoding"],
                body=await self._read(answer),
                certificate=getattr(answer, "certificate", None),
            )

    async def _read(self, answer: aiohttp.ClientResponse) -> bytes:
        chunks, size = [], 0
        async for chunk in answer.content.iter_any():  # decompressed piece by piece, so a bomb stops here too
            chunks.append(chunk)
            size += len(chunk)
            if size > self._max_bytes > 0:
                raise Refused(f"the page is larger than {self._max_bytes / 1e6:g} MB")
        return b"".join(chunks)


def _parse(url: str) -> URL:
    try:
        return URL(url, encoded=True)
    except ValueError:
        raise Refused("not a web address") from None


def _tls_context(verify: bool) -> ssl.SSLContext:
    if verify:
        return ssl.create_default_context()
    # As in Scrapy, public pages are read whatever the state of their certificate or the age of their server.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    context.set_ciphers("DEFAULT:@SECLEVEL=0")
    context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
    return context


def _failure(error: Exception, host: str) -> FetchError:
    """In our own words: the library's messages may hold the proxy's password."""
    match error:
        case aiohttp.ClientHttpProxyError():
            return NoConnection(f"the proxy answered {error.status} for {host}", ours=error.status == 407)
        case aiohttp.ClientProxyConnectionError():
            return NoConnection("the proxy cannot be reached", ours=True)
        case aiohttp.ClientSSLError() | ssl.SSLError():
            return NoConnection(f"no TLS connection to {host}")
        case aiohttp.ConnectionTimeoutError():
            return NoConnection(f"no connection to {host} in time")
        case TimeoutError():
            return TooSlow(f"{host} took too long to answer")
        case aiohttp.ClientConnectorError():
            ours = error.errno in (errno.ENETUNREACH, errno.ENETDOWN, errno.EMFILE, errno.EADDRNOTAVAIL)
            return NoConnection(f"no connection to {host}", ours)
        case aiohttp.ClientResponseError() | ValueError():
            return Unreachable(f"{host} gave an answer that is not HTTP")
    return NoConnection(f"{host} broke off its answer")
