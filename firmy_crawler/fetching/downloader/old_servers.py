"""Reads answers that browsers take and aiohttp does not, such as those with a wrong or repeated length."""

import asyncio
import re
from typing import cast

MAX_HEAD_BYTES = 256 * 1024
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_HEADER = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\0\r]*)")
_END_OF_PAGE = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)


class HeadRepair(asyncio.Protocol):
    """Stands between a socket and aiohttp for one answer, whose body then runs until the server closes."""

    def __init__(self, parser: asyncio.Protocol) -> None:
        self.declared_length = 0
        self._parser = parser
        self._head: bytes | None = b""

    @classmethod
    def insert(cls, transport: asyncio.Transport) -> None:
        protocol = transport.get_protocol()
        transport.set_protocol(cls(protocol._parser if isinstance(protocol, cls) else cast(asyncio.Protocol, protocol)))

    def data_received(self, data: bytes) -> None:
        if self._head is not None:
            self._head = data = (self._head + data).lstrip()
            if end := _END_OF_HEAD.search(data):
                head, self.declared_length = repaired(data[: end.start()])
                data = head + data[end.end() :]
            elif len(data) < MAX_HEAD_BYTES:
                return
            self._head = None
        self._parser.data_received(data)

    def eof_received(self) -> bool | None:
        return self._parser.eof_received()

    def connection_lost(self, exc: Exception | None) -> None:
        self._parser.connection_lost(exc)

    def pause_writing(self) -> None:
        self._parser.pause_writing()

    def resume_writing(self) -> None:
        self._parser.resume_writing()


def repaired(head: bytes) -> tuple[bytes, int]:
    """The head with nothing but sound headers and with no length, and the least length that it declared."""
    status, *lines = head.splitlines()
    kept, lengths, is_chunked = [status], [], False
    for header in filter(None, map(_HEADER.fullmatch, lines)):
        name, value = header[1].lower(), header[2].strip()
        if name == b"content-length":
            lengths += [int(number) for number in re.findall(rb"\d{1,15}", value)]
        elif name == b"transfer-encoding":
            is_chunked |= b"chunked" in value.lower()
        elif name != b"connection":
            kept.append(header[1] + b": " + value)
    kept += [b"Transfer-Encoding: chunked"] * is_chunked
    return b"\r\n".join([*kept, b"Connection: close", b"", b""]), 0 if is_chunked else min(lengths, default=0)


def ends_like_a_page(body: bytes) -> bool:
    """Tells a length that is too great from an answer that broke off."""
    return bool(_END_OF_PAGE.search(body[-300:]))
