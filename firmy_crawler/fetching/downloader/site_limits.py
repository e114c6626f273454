"""The checks that a site's requests and redirects must pass."""

from typing import Self
from urllib.parse import urljoin

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached
from w3lib.url import safe_url_string

from ...extraction.reading.links import resolve_link
from ...messages import Message
from ..failures import Refused, TooLarge, TooManyRedirects, TooSlow
from .private_addresses import is_private
from .session import host_key, session_of

REDIRECT_STATUSES = {301, 302, 303, 307, 308}


class SiteLimitsMiddleware:
    """The first middleware that a request meets, also after each redirect."""

    def __init__(self, crawler: Crawler) -> None:
        self._named_slots = crawler.settings.getdict("DOWNLOAD_SLOTS")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> Request | None:
        """Refuses an unwanted redirect, a private host and a site past its limits, and picks the download slot."""
        if not (session := session_of(request)):
            return None
        session.release_held()
        meta = request.meta
        if earlier := meta.get("redirect_urls"):
            url = resolve_link(request.url, "")
            if not url:
                raise Refused(Message("site.bad_redirect"))
            fragment = urlparse_cached(request).fragment
            if (check := meta.get("check_redirect")) and (fragment or url == request.url):
                check(f"{url}#{fragment}" if fragment else url)
            if url != request.url:  # It had a password, a fragment, a default port or capitals in its host.
                return request.replace(url=url)
            if url in earlier:  # The site tests whether a cookie comes back. The cache would only redirect again.
                meta["dont_cache"] = True
        host, name = host_key(request.url), urlparse_cached(request).hostname or "localhost"
        if is_private(name.rstrip(".")) and not (session.is_local and host == session.own_host):
            raise Refused(Message("site.private_address", host=host))
        if session.seconds_left <= 0:
            raise TooSlow(Message("site.too_slow"))
        if session.bytes_left <= 0:
            raise TooLarge(Message("site.too_much"))
        # A host with and without www is one server. DOWNLOAD_SLOTS may name either.
        bare = name.removeprefix("www.")
        meta["download_slot"] = next((key for key in (name, bare, f"www.{bare}") if key in self._named_slots), host)
        return None


class RedirectCheckMiddleware:
    """Refuses the redirects that Scrapy's RedirectMiddleware would fail on with an error that names no cause."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("REDIRECT_ENABLED"):
            raise NotConfigured
        self._max_redirects = crawler.settings.getint("REDIRECT_MAX_TIMES")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        """Raises for a redirect to an invalid URL, or for one redirect too many."""
        if is_redirect(response) and session_of(request) and not request.meta.get("dont_redirect"):
            try:
                Request(urljoin(request.url, safe_url_string(response.headers["Location"] or b"")))
            except ValueError:
                raise Refused(Message("site.bad_redirect")) from None
            if len(request.meta.get("redirect_urls", ())) >= self._max_redirects:
                raise TooManyRedirects(Message("site.too_many_redirects"))
        return response


def is_redirect(response: Response) -> bool:
    return response.status in REDIRECT_STATUSES and "Location" in response.headers
