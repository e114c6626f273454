"""Decompresses responses as Scrapy does, but only a few at a time, and notices a truncated one."""

import asyncio
import sys
import zlib
from contextlib import suppress
from functools import cached_property

import brotli
from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from ...messages import Message
from ..failures import TooLarge, Unreachable
from .old_servers import ends_like_a_page
from .session import session_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

UNPACKED_AT_ONCE = 4  # A few kilobytes may grow to the limit for a page, and a hundred pages may arrive together.
# The `wbits` to try. Servers send deflate both with zlib's header and without it.
_ZLIB_FORMATS = {b"gzip": [zlib.MAX_WBITS | 16], b"deflate": [zlib.MAX_WBITS, -zlib.MAX_WBITS]}


class CompressionMiddleware(HttpCompressionMiddleware):
    @cached_property
    def _unpacking(self) -> asyncio.Semaphore:
        """The semaphore that limits how many responses are decompressed at once."""
        return asyncio.Semaphore(UNPACKED_AT_ONCE)

    async def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        """Returns the decompressed response, with the flag `dataloss` if its stream stops short."""
        session = session_of(request)
        if not session or b"Content-Encoding" not in response.headers:
            return super().process_response(request, response)
        encoding = (response.headers[b"Content-Encoding"] or b"").rpartition(b",")[2].strip().lower()
        await session.hold(self._unpacking)
        try:
            unpacked = super().process_response(request, response)
            # Scrapy returns whatever it could unpack from a stream that stops in the middle.
            if (
                isinstance(unpacked, Response)
                and not ends_like_a_page(unpacked.body)
                and _is_truncated(response.body, encoding)
            ):
                unpacked.flags.append("dataloss")
            return unpacked
        except IgnoreRequest:
            raise TooLarge.page(session.settings.getint("DOWNLOAD_MAXSIZE")) from None
        except Exception:  # Each format's library has errors of its own.
            if response.status != 200:  # The body of an error page does not matter.
                return response.replace(body=b"")
            raise Unreachable(Message("site.bad_compression")) from None


def _is_truncated(packed: bytes, encoding: bytes) -> bool:
    """Returns whether a compressed stream lacks its end. Scrapy has already found it to be within the size limit."""
    if not packed:
        return False
    if encoding == b"br":
        (stream := brotli.Decompressor()).process(packed)
        return not stream.is_finished()
    if encoding == b"zstd":
        (frame := zstd.ZstdDecompressor()).decompress(packed)
        return not frame.eof
    for header_format in _ZLIB_FORMATS.get(encoding.removeprefix(b"x-"), ()):
        with suppress(zlib.error):
            (inflater := zlib.decompressobj(header_format)).decompress(packed)
            return not inflater.eof
    return False
