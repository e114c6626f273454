"""One site's sockets. They connect only to the addresses that they are given, and are closed when the site is done."""

import socket
import ssl

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from scrapy.settings import BaseSettings

from ...scrapy_internals import FilteringConnector, InspectedResponse
from .old_servers import HeadRepair

# Security policies and cookies outgrow aiohttp's 8 kB and 128 lines.
MAX_HEADER_BYTES = 64 * 1024
MAX_HEADERS = 2000
BUFFER_BYTES = 64 * 1024
LEGACY_SERVER_CONNECT = 0x4  # lets in servers without secure renegotiation; `ssl` names it from Python 3.12


class _PinnedResolver(AbstractResolver):
    """A resolver that asks no name server, and knows only the addresses that were put in `pinned`."""

    def __init__(self) -> None:
        self.pinned: dict[str, list[str]] = {}

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in self.pinned.get(host, ())
        ]

    async def close(self) -> None:
        self.pinned.clear()


class Connections:
    """The HTTP client of one site."""

    def __init__(self) -> None:
        self.is_old_server = False  # set after a malformed response, so that the next ones are repaired
        self._resolver = _PinnedResolver()
        self._client: aiohttp.ClientSession | None = None
        self._is_closed = False

    def pin(self, host: str, addresses: list[str]) -> None:
        """Sets the only IP addresses that a connection to the host may go to."""
        self._resolver.pinned[host] = addresses

    def client(self, local_address: tuple[str, int] | None) -> aiohttp.ClientSession:
        """Returns the site's client, which is made on first use. `local_address` is the one to send from."""
        if self._is_closed:
            raise aiohttp.ClientConnectionError
        if self._client is None:
            self._connector = FilteringConnector(resolver=self._resolver, use_dns_cache=False, local_addr=local_address)
            # Cookies, compression and headers are the middlewares' work.
            self._client = aiohttp.ClientSession(
                connector=self._connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
                response_class=InspectedResponse,
                read_bufsize=BUFFER_BYTES,
                max_field_size=MAX_HEADER_BYTES,
                max_line_size=MAX_HEADER_BYTES,
                max_headers=MAX_HEADERS,
            )
        self._connector.new_filter = HeadRepair if self.is_old_server else None
        return self._client

    async def close(self) -> None:
        self._is_closed = True
        if self._client:
            await self._client.close()


def tls_context(settings: BaseSettings) -> ssl.SSLContext:
    """Returns the TLS context that Scrapy's settings for certificates, ciphers and versions describe."""
    if settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
        context = ssl.create_default_context()
    else:
        # As in Scrapy, public pages are read whatever the state of their certificate or the age of their server.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
        context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
        context.options |= LEGACY_SERVER_CONNECT
    if (ciphers := settings["DOWNLOADER_CLIENT_TLS_CIPHERS"]) not in (None, "DEFAULT"):
        context.set_ciphers(ciphers)
    if version := settings["DOWNLOAD_TLS_MIN_VERSION"]:
        context.minimum_version = _tls_version(version)
    if version := settings["DOWNLOAD_TLS_MAX_VERSION"]:
        context.maximum_version = _tls_version(version)
    return context


def _tls_version(name: str) -> ssl.TLSVersion:
    """Returns the version that a setting names, such as `TLSv1.2`."""
    return ssl.TLSVersion[name.removesuffix(".0").replace(".", "_")]
