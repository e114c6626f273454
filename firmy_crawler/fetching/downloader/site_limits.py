"""The first middleware: what a site's request must pass, after each redirect too."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from ...extraction.reading.links import resolve_link
from ...messages import Message
from ..failures import Refused, TooLarge, TooSlow
from .private_addresses import is_private
from .session import host_key, session_of


class SiteLimitsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._named_slots = crawler.settings.getdict("DOWNLOAD_SLOTS")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> Request | None:
        if not (session := session_of(request)):
            return None
        session.release_places()
        meta = request.meta
        if earlier := meta.get("redirect_urls"):
            url = resolve_link(request.url, "")
            if not url:
                raise Refused(Message("site.bad_redirect"))
            fragment = urlparse_cached(request).fragment
            if (check := meta.get("check_redirect")) and (fragment or url == request.url):
                check(f"{url}#{fragment}" if fragment else url)
            if url != request.url:  # it had a password, a fragment, a default port or capitals in its host
                return request.replace(url=url)
            if url in earlier:  # to see whether a cookie comes back; the cache would only redirect again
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
