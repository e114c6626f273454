"""Reads responses that browsers accept and aiohttp does not, such as those with a wrong or repeated length."""

import re

MAX_HEAD_BYTES = 256 * 1024
PAGE_END_BYTES = 300  # in which the closing tag of a whole page is looked for
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_HEADER = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\0\r]*)")
_END_OF_PAGE = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)


class HeadRepair:
    """A filter for the bytes of one response. It rewrites the head so that the body runs until the server closes."""

    def __init__(self) -> None:
        self.declared_length = 0
        self._head: bytes | None = b""  # what has come of it so far; None once it has been passed on

    def __call__(self, data: bytes) -> bytes:
        """Returns the bytes to pass on, which are none while the head is incomplete."""
        if self._head is not None:
            self._head = data = (self._head + data).lstrip()
            if end := _END_OF_HEAD.search(data):
                head, self.declared_length = repair_head(data[: end.start()])
                data = head + data[end.end() :]
            elif len(data) < MAX_HEAD_BYTES:
                return b""
            self._head = None
        return data


def repair_head(head: bytes) -> tuple[bytes, int]:
    """Returns a response's head without Content-Length and malformed headers, and the length that it declared.

    The length is the smallest if there were several, and 0 if there was none or the body is chunked.
    """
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
    """Returns whether the body ends by closing its HTML. It is then whole, even if a greater length was declared."""
    return bool(_END_OF_PAGE.search(body[-PAGE_END_BYTES:]))
