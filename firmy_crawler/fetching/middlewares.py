"""The downloader middlewares that check a site's requests and responses, keep its cookies and decompress its pages.

They ignore a request that has no Fetcher (one site's state), which is a request from the user's own component.
"""

import asyncio
import logging
import sys
import time
import zlib
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from urllib.parse import urljoin, urlsplit

import brotli
from scrapy import Request
from scrapy.http import Response
from w3lib.url import safe_url_string

from ..domains import host_of, resolve_link
from ..messages import Message
from ..scrapy_internals import CookieJar, Decompressor
from .failures import (
    Blocked,
    ForeignCertificate,
    NoConnection,
    OwnTrouble,
    Refused,
    TooLarge,
    TooManyRedirects,
    TooSlow,
    Unreachable,
)
from .fetcher import Fetcher, ends_like_a_page, fetcher_of, header_text, host_key, is_redirect, proxy_of
from .private_addresses import is_private
from .tls import NAMES_HEADER, is_foreign_certificate

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

logger = logging.getLogger(__name__)

MAX_RETRY_AFTER = 120  # seconds
GATEWAY_ERRORS = {502, 503, 504}
DECOMPRESSED_AT_ONCE = 4  # A few kilobytes may grow to the limit for a page, and a hundred pages may arrive together.
# The `wbits` to try. Servers send deflate both with zlib's header and without it.
ZLIB_FORMATS = {"gzip": [zlib.MAX_WBITS | 16], "deflate": [zlib.MAX_WBITS, -zlib.MAX_WBITS]}


class RequestCheckMiddleware:
    """The first middleware that a request meets, also after each redirect."""

    def process_request(self, request: Request) -> Request | None:
        """Raises for an unwanted redirect, a private host or a site past its limits, and sets the download slot.

        For a redirect to a URL that is not in normal form, it returns a new request with the normalised URL.
        """
        if not (fetcher := fetcher_of(request)):
            return None
        fetcher.held_semaphores.close()
        meta, parts = request.meta, urlsplit(request.url)
        if earlier_urls := meta.get("redirect_urls"):
            if not (url := resolve_link(request.url, "")):
                raise Refused(Message("site.bad_redirect"))
            if (check := meta.get("check_redirect")) and (parts.fragment or url == request.url):
                check(f"{url}#{parts.fragment}" if parts.fragment else url)
            if url != request.url:  # The URL had a password, a fragment, a default port or capitals in its host.
                return request.replace(url=url)
            if url in earlier_urls:  # A site redirects back to test its cookie. The cache would redirect for ever.
                meta["dont_cache"] = True
        host, name = host_key(request.url), parts.hostname or "localhost"
        if is_private(name.rstrip(".")) and host != fetcher.local_host:
            raise Refused(Message("site.private_address", host=host))
        if fetcher.seconds_left <= 0:
            raise TooSlow(Message("site.too_slow"))
        if fetcher.bytes_left <= 0:
            raise TooLarge(Message("site.too_much"))
        # A host with and without www is one server. DOWNLOAD_SLOTS may name either.
        bare, named_slots = name.removeprefix("www."), fetcher.settings["DOWNLOAD_SLOTS"]
        meta["download_slot"] = next((key for key in (name, bare, f"www.{bare}") if key in named_slots), host)
        return None


class ResponseCheckMiddleware:
    """Checks each response before Scrapy's RedirectMiddleware follows it."""

    def process_response(self, request: Request, response: Response) -> Request | Response:
        """Returns the response, or raises for another site's certificate, an invalid redirect or too many redirects.

        For a cached https response whose certificate is unknown, it returns a request that bypasses the cache.
        """
        if not (fetcher := fetcher_of(request)):
            return response
        if request.url.startswith("https:"):
            names, host = header_text(response, NAMES_HEADER), host_of(request.url)
            if not names and "cached" in response.flags and not request.meta.get("dont_cache"):
                return request.replace(meta=request.meta | {"dont_cache": True})
            if fetcher.checks_certificates and is_foreign_certificate(names, host):
                raise ForeignCertificate(Message("site.foreign_certificate", host=host))
        is_followed = is_redirect(response) and not request.meta.get("dont_redirect")
        if is_followed and fetcher.settings.getbool("REDIRECT_ENABLED"):
            # Scrapy's RedirectMiddleware fails in these two cases too, but with errors that name no cause.
            try:
                Request(urljoin(request.url, safe_url_string(response.headers["Location"] or b"")))
            except ValueError:
                raise Refused(Message("site.bad_redirect")) from None
            if len(request.meta.get("redirect_urls", ())) >= fetcher.settings.getint("REDIRECT_MAX_TIMES"):
                raise TooManyRedirects(Message("site.too_many_redirects"))
        return response


class RetryDelayMiddleware:
    """Decides when a failed request is retried. Scrapy's RetryMiddleware sends the retry, but never waits."""

    def process_response(self, request: Request, response: Response) -> Response:
        """Records that a server has answered, delays the retry of an error page, and returns the response."""
        if fetcher := fetcher_of(request):
            _note_who_answered(request, response, fetcher)
            if response.status != 200 and not request.meta.get("dont_retry"):
                _plan_retry(request, response, fetcher)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        """Forbids or delays the retry of a request whose connection has failed."""
        if (fetcher := fetcher_of(request)) and isinstance(exception, NoConnection):
            # A site that has never answered is tried at its other URLs instead, and a slow site has no time to retry.
            if not fetcher.answered or isinstance(exception, TooSlow):
                request.meta["dont_retry"] = True
            elif request.meta.get("retry_times", 0) < _retries(fetcher):
                fetcher.delay_retry(request.url, fetcher.settings.getfloat("FIRMY_RETRY_DELAY"))


def _note_who_answered(request: Request, response: Response, fetcher: Fetcher) -> None:
    """Records in the fetcher whether a response is the site's or a proxy's error, for the check for network outages.

    It raises OwnTrouble (a fault of this machine) if the proxy asks for a password.
    """
    may_be_from_proxy = request.url.startswith("http:") and proxy_of(request)  # A proxy cannot answer inside https.
    if may_be_from_proxy and response.status == 407:
        raise OwnTrouble(Message("site.proxy_password"))
    if may_be_from_proxy and response.status in GATEWAY_ERRORS:
        fetcher.no_connection = NoConnection(Message("site.http_through_proxy", status=response.status))
        if fetcher.is_guess and not fetcher.answered:
            request.meta["dont_retry"] = True
        return
    if not fetcher.answered:
        fetcher.no_connection = None  # An earlier failure was at another of the site's URLs, and was no outage.
    fetcher.answered = request.url, time.monotonic()


def _plan_retry(request: Request, response: Response, fetcher: Fetcher) -> None:
    """Sets the delay before an error page is retried. Raises Blocked if the server asks for too long a wait.

    A response with Retry-After or the status 429 gets one more retry than other errors.
    """
    if response.status not in map(int, fetcher.settings.getlist("RETRY_HTTP_CODES")):
        return
    retries, delay = _retries(fetcher), fetcher.settings.getfloat("FIRMY_RETRY_DELAY")
    asked, tried = _retry_after(response), request.meta.get("retry_times", 0)
    wait = max(asked or 0, delay * 2**tried)
    if asked is not None or response.status == 429:
        if not retries or tried > retries or wait > min(fetcher.seconds_left, MAX_RETRY_AFTER):
            raise Blocked(Message("site.come_back_later", status=response.status))
        request.meta["max_retry_times"] = retries + 1
        fetcher.slow_down(request.url, delay)
    elif tried >= retries:
        return
    fetcher.delay_retry(request.url, wait)


def _retries(fetcher: Fetcher) -> int:
    """Returns how many times Scrapy's settings let a request be retried."""
    return fetcher.settings.getint("RETRY_TIMES") if fetcher.settings.getbool("RETRY_ENABLED") else 0


def _retry_after(response: Response) -> float | None:
    """Returns the seconds that the Retry-After header asks for, as a number or as a date."""
    value = header_text(response, "Retry-After").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(value)
        return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return None


class CookiesMiddleware:
    """Keeps a site's cookies while the site is in progress.

    Scrapy's own middleware keeps cookies for ever, and downloads the list of public suffixes.
    """

    def process_request(self, request: Request) -> None:
        """Sets the Cookie header from the site's cookies, to which it first adds any in `request.cookies`."""
        if given := request.cookies:  # Only a user's middleware sets these.
            pairs = given.items() if isinstance(given, dict) else [(each["name"], each["value"]) for each in given]
            lines = [f"{name!s}={value!s}; Path=/" for name, value in pairs]
            self.process_response(request, Response(request.url, headers={"Set-Cookie": lines}))
        fetcher = fetcher_of(request)
        if fetcher and fetcher.cookies is not None and not request.meta.get("dont_merge_cookies"):
            request.headers.pop("Cookie", None)
            fetcher.cookies.add_cookie_header(request)
            if fetcher.settings.getbool("COOKIES_DEBUG"):
                logger.debug("Sending cookies to %s: %s", request, request.headers.getlist("Cookie"))

    def process_response(self, request: Request, response: Response) -> Response:
        """Keeps the cookies that the response sets, unless COOKIES_ENABLED is off."""
        fetcher = None if request.meta.get("dont_merge_cookies") else fetcher_of(request)
        if fetcher and "Set-Cookie" in response.headers and fetcher.settings.getbool("COOKIES_ENABLED"):
            fetcher.cookies = fetcher.cookies or CookieJar()
            fetcher.cookies.extract_cookies(response, request)
            if fetcher.settings.getbool("COOKIES_DEBUG"):
                logger.debug("Received cookies from %s: %s", response, response.headers.getlist("Set-Cookie"))
        return response


class CompressionMiddleware(Decompressor):
    """Decompresses responses as Scrapy does, but only a few at a time, and notices a truncated stream."""

    @cached_property
    def _semaphore(self) -> asyncio.Semaphore:
        """The semaphore that limits how many decompressed responses are passing through the middlewares at once."""
        return asyncio.Semaphore(DECOMPRESSED_AT_ONCE)

    async def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        """Returns the decompressed response, with the flag `dataloss` if its stream stops short."""
        fetcher, encodings = fetcher_of(request), header_text(response, "Content-Encoding")
        if not fetcher or not encodings:
            return super().process_response(request, response)
        await fetcher.hold(self._semaphore)
        try:
            plain = self.decompress(request, response)
            if plain and response.body and not ends_like_a_page(plain.body) and _is_truncated(response.body, encodings):
                plain.flags.append("dataloss")
        except Exception:  # Each format's library has errors of its own.
            if response.status != 200:  # The body of an error page does not matter.
                return response.replace(body=b"")
            raise Unreachable(Message("site.bad_compression")) from None
        if not plain:
            raise TooLarge(Message("site.too_large", megabytes=fetcher.settings.getint("DOWNLOAD_MAXSIZE") / 1e6))
        return plain


def _is_truncated(compressed: bytes, encodings: str) -> bool:
    """Returns whether a compressed body lacks its end. `encodings` is the response's Content-Encoding header.

    The caller must have checked the decompressed size, since the body is decompressed again without a limit.
    """
    encoding = encodings.rpartition(",")[2].strip().lower().removeprefix("x-")
    if encoding == "br":
        (stream := brotli.Decompressor()).process(compressed)
        return not stream.is_finished()
    if encoding == "zstd":
        (frame := zstd.ZstdDecompressor()).decompress(compressed)
        return not frame.eof
    for header_format in ZLIB_FORMATS.get(encoding, ()):
        with suppress(zlib.error):
            (inflater := zlib.decompressobj(header_format)).decompress(compressed)
            return not inflater.eof
    return False
