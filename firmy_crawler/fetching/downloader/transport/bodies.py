"""Reads an answer's body, within Scrapy's limits on size and with its signals."""

import asyncio
import logging
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import aiohttp
from aiohttp.http import HttpProcessingError
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

from ....messages import Message
from ...failures import Refused, TooLarge
from ..session import SiteSession
from .connections import Answer
from .old_servers import ends_like_a_page

logger = logging.getLogger(__name__)

TEXT_TYPE = re.compile(r"^text/|html|[/+]xml\b|json|^$")
HEAVY_BYTES = 300_000
HEAVY_AT_ONCE = 8
SILENCE_SECONDS = 3  # after the end of a page, from a server that has promised more


@dataclass(slots=True)
class Body:
    content: bytes = b""
    flags: list[str] = field(default_factory=list)
    stop: StopDownload | None = None  # raised by a handler of one of the signals


class BodyReader:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._warn_size = crawler.settings.getint("DOWNLOAD_WARNSIZE")
        self._heavy_places = asyncio.Semaphore(HEAVY_AT_ONCE)

    async def read(
        self, request: Request, session: SiteSession, answer: Answer, headers: Headers, clock: asyncio.Timeout
    ) -> Body:
        """A body that is shorter than it should be has the flag `dataloss`."""
        if stop := self._signal(signals.headers_received, request, headers=headers, body_length=answer.content_length):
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
            if stop := self._signal(signals.bytes_received, request, data=chunk):
                return Body(b"".join(chunks), ["download_stopped"], stop)
            if size > limit > 0:
                raise TooLarge.page(limit)
            if size - len(chunk) <= HEAVY_BYTES < size:
                await self._wait_for_memory(session, clock)
        if isinstance(answer.parser.exception(), HttpProcessingError) and not answer.repair:
            raise aiohttp.ClientPayloadError("the body is longer than its Content-Length")
        if size > request.meta.get("download_warnsize", self._warn_size) > 0:
            logger.warning("%s has %d bytes, which is more than DOWNLOAD_WARNSIZE.", request, size)
        if answer.repair and size < answer.repair.declared_length:
            body.flags = ["dataloss"]
        body.content = b"".join(chunks)
        return body

    async def _wait_for_memory(self, session: SiteSession, clock: asyncio.Timeout) -> None:
        """The server is held back meanwhile, so the time does not count against it."""
        loop = asyncio.get_running_loop()
        left = (clock.when() or 0) - loop.time()
        clock.reschedule(None)
        await session.take_place(self._heavy_places)
        clock.reschedule(loop.time() + left)

    def _signal(self, signal: object, request: Request, **values: Any) -> StopDownload | None:
        results = self._crawler.signals.send_catch_log(signal, request=request, spider=self._crawler.spider, **values)
        errors = (getattr(result, "value", None) for _, result in results)
        return next((error for error in errors if isinstance(error, StopDownload)), None)


async def _next_chunk(answer: Answer, last: bytes, body: Body) -> bytes:
    try:
        if answer.content.is_eof() or not ends_like_a_page(last):
            return await answer.content.readany()
        with suppress(TimeoutError):
            async with asyncio.timeout(SILENCE_SECONDS):
                return await answer.content.readany()
    except aiohttp.ClientPayloadError:
        if not answer.repair:
            raise
    body.flags = ["dataloss"]
    return b""
