"""Keeps a site's cookies for as long as the site is in progress."""

import logging
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from .session import session_of

logger = logging.getLogger(__name__)


class CookiesMiddleware:
    """Scrapy's own would also download the list of public suffixes, which a jar for one site has no need of."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._debug = crawler.settings.getbool("COOKIES_DEBUG")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if request.meta.get("dont_merge_cookies"):
            return
        if given := request.cookies:  # by the user's middleware
            pairs = given.items() if isinstance(given, dict) else [(each["name"], each["value"]) for each in given]
            lines = [f"{name!s}={value!s}; Path=/" for name, value in pairs]
            self.process_response(request, Response(request.url, headers={"Set-Cookie": lines}))
        if (session := session_of(request)) and session.cookies is not None:
            request.headers.pop("Cookie", None)
            session.cookies.add_cookie_header(request)
            if self._debug:
                logger.debug("Sending cookies to %s: %s", request, request.headers.getlist("Cookie"))

    def process_response(self, request: Request, response: Response) -> Response:
        session = session_of(request)
        if session and b"Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            if session.cookies is None:
                session.cookies = CookieJar()
            session.cookies.extract_cookies(response, request)
            if self._debug:
                logger.debug("Received cookies from %s: %s", response, response.headers.getlist("Set-Cookie"))
        return response
