"""Scrapy's download handler for http and https, on aiohttp.

Scrapy's own keeps every host's idle connections open and knows no limit per IP address.
This one downloads through the `SiteSession` of the site in the request's meta, which close with the site.
"""

import errno
import re
import ssl
import time
from typing import Self
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

import aiohttp
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings
from yarl import URL

from ..failures import FetchError, NoConnection, Refused, TooSlow, Unreachable
from .private_addresses import Resolver
from .rate_limits import RateLimiter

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


class SiteSession:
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

    def __init__(self, settings: BaseSettings) -> None:
        self._hosts = RateLimiter(
            settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"), settings.getfloat("DOWNLOAD_DELAY")
        )
        # Each shard takes an equal share of an address's limits, so they hold with no talk between processes.
        shards, rate = settings.getint("FIRMY_SHARDS", 1), settings.getfloat("FIRMY_IP_RATE")
        self._addresses = RateLimiter(settings.getint("FIRMY_IP_CONCURRENCY") // shards, shards / rate if rate else 0)
        self._headers = {**settings.getdict("DEFAULT_REQUEST_HEADERS"), "User-Agent": settings["USER_AGENT"]}
        self._proxies = getproxies()
        self._max_bytes = settings.getint("DOWNLOAD_MAXSIZE")
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._tls = _tls_context(settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings)

    async def download_request(self, request: Request) -> Response:
        url = _parse(request.url)
        async with self._hosts.take(host_key(request.url)):
            if connections := request.meta.get("connections"):
                return await self._route(request, url, connections)
            connections = SiteSession({url.raw_host or ""})  # for `scrapy shell`, whose URL the user typed
            async with connections.session:
                return await self._route(request, url, connections)

    async def close(self) -> None:
        """Each site has closed its own connections."""

    async def _route(self, request: Request, url: URL, connections: SiteSession) -> Response:
        host = url.raw_host or ""
        if "proxy" not in request.meta and not proxy_bypass_environment(host, self._proxies):
            request.meta["proxy"] = self._proxies.get(url.scheme)
        if proxy := request.meta.get("proxy"):  # which looks the site's name up itself
            proxy_url = _parse(proxy if "://" in proxy else f"http://{proxy}")
            connections.resolver.trusted.add(proxy_url.raw_host or "")
            return await self._timed(request, url, connections.session, proxy_url)
        async with self._addresses.take((await connections.resolver.addresses(host))[0]):
            return await self._timed(request, url, connections.session, None)

    async def _timed(self, request: Request, url: URL, session: aiohttp.ClientSession, proxy: URL | None) -> Response:
        started = time.monotonic()
        try:
            return await self._download(request, url, session, proxy)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _failure(error, url.raw_host or "") from None
        finally:
            request.meta["download_latency"] = time.monotonic() - started

    async def _download(
        self, request: Request, url: URL, session: aiohttp.ClientSession, proxy: URL | None
    ) -> Response:
        meta = request.meta
        given = {name.decode(): values[-1].decode("latin-1") for name, values in request.headers.items() if values}
        seconds = meta.get("download_timeout", self._timeout)
        async with session.request(
            request.method,
            url,
            headers=self._headers | given,
            data=request.body or None,
            proxy=proxy,
            ssl=self._tls,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=min(CONNECT_SECONDS, seconds / 2)),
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


def host_key(url: str) -> str:
    """What the limits per host count by."""
    return urlsplit(url).netloc.removeprefix("www.")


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
