"""Scrapy's decompression, a few pages at a time."""

import asyncio
from functools import cached_property

from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from ..failures import TooLarge, Unreachable
from .session import session_of

UNPACKED_AT_ONCE = 4  # a few kilobytes may grow to the limit for a page, and a hundred may arrive together


class CompressionMiddleware(HttpCompressionMiddleware):
    @cached_property
    def _places(self) -> asyncio.Semaphore:
        return asyncio.Semaphore(UNPACKED_AT_ONCE)

    async def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        session = session_of(request)
        if not session or b"Content-Encoding" not in response.headers:
            return super().process_response(request, response)
        await session.take_place(self._places)
        try:
            return super().process_response(request, response)
        except IgnoreRequest:
            raise TooLarge.page(session.crawler.settings.getint("DOWNLOAD_MAXSIZE")) from None
        except Exception:  # each format's library has errors of its own
            if response.status != 200:  # its body does not matter
                return response.replace(body=b"")
            raise Unreachable("the page is not compressed as it says") from None
