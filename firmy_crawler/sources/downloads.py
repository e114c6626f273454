"""Downloads open data in byte ranges, so that a stall, a failed request or an interruption loses little.

A download is a `Steps` generator: it works only while it is iterated, and yields messages about its progress. It uses
urllib, which obeys `https_proxy`.
"""

import asyncio
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from hashlib import blake2b
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, IncompleteRead
from itertools import takewhile
from pathlib import Path
from threading import Event, Thread
from typing import TypeVar, cast
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from ..errors import FirmyError
from ..messages import Message
from ..settings import USER_AGENT

RANGE_BYTES = 16_000_000  # the statistical office's server is known to stall on longer answers
CHUNK_BYTES = 1 << 18
POLL_SECONDS = 0.1
STALL_SECONDS = 30.0
RETRY_SECONDS: tuple[float, ...] = (1, 2, 5, 10, 20)  # the pauses after failures that follow one another

Steps = Generator[str, None, None]
T = TypeVar("T")

_RETRIED_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)  # besides the server's own errors


class DownloadError(FirmyError):
    """The server did not give what was asked for. The message is only the cause."""


class FileChanged(DownloadError):
    """The server has replaced the file since its download began."""


@dataclass(frozen=True, slots=True)
class RemoteFile:
    """One version of a file on a server."""

    url: str
    size: int
    modified: str  # the Last-Modified header, which with the size tells one version from another

    @classmethod
    def at(cls, url: str) -> "RemoteFile":
        """Asks the server for the size and date of the file at this URL."""
        headers = _small_request(url, "HEAD", lambda response: response.headers)
        if not headers.get("Content-Length", "").isdecimal():
            raise DownloadError(Message("download.no_length"))
        return cls(url, int(headers["Content-Length"]), headers.get("Last-Modified", ""))

    def chunks(self, start: int, end: int) -> Iterator[bytes]:
        """Yields the bytes from `start` up to `end`. After a failure it asks again from the first missing byte."""
        pauses = iter(RETRY_SECONDS)
        while start < end:
            try:
                for chunk in self._read_range(start, end):
                    start, pauses = start + len(chunk), iter(RETRY_SECONDS)
                    yield chunk
            except (OSError, HTTPException) as error:
                _pause_or_give_up(error, pauses)

    def _read_range(self, start: int, end: int) -> Iterator[bytes]:
        """Makes one request, and yields the bytes that it gives from `start` on, which may stop short of `end`.

        Raises FileChanged if the server now has another version of the file.
        """
        stop = min(end, start + RANGE_BYTES)
        with _open(self.url, "GET", Range=f"bytes={start}-{stop - 1}") as response:
            if response.status == HTTPStatus.PARTIAL_CONTENT:
                span, _, size = response.headers.get("Content-Range", "").partition("/")
                if not span.startswith(f"bytes {start}-"):
                    raise DownloadError(Message("download.wrong_part"))
                position, stop = start, min(stop, start + (response.length or RANGE_BYTES))
            else:  # A server or a proxy that ignores ranges sends the whole file, whose start is skipped.
                size, position, stop = response.headers.get("Content-Length", str(self.size)), 0, end
            if (size, response.headers.get("Last-Modified", self.modified)) != (str(self.size), self.modified):
                raise FileChanged(Message("download.changed"))
            while position < stop:
                if not (chunk := response.read1(min(CHUNK_BYTES, stop - position))):
                    raise IncompleteRead(b"", stop - position)
                if wanted := chunk[max(0, start - position) :]:
                    yield wanted
                position += len(chunk)


def fetch(url: str) -> bytes:
    """Downloads a small document in one piece, with a few retries."""
    return _small_request(url, "GET", HTTPResponse.read)


def cache_path(variable: str, name: str) -> Path:
    """Returns the file that the environment variable names, or else the one of this name in the user's cache."""
    if chosen := os.environ.get(variable):
        return Path(chosen).expanduser()
    return user_cache_path("firmy-crawler", appauthor=False) / name


def own_file(source: str | Path | None) -> Path | None:
    """Returns the path of the file that the user gave in place of a download, or None. Raises if it does not exist."""
    if source and not Path(source).expanduser().is_file():
        raise FirmyError(Message("general.missing_file", path=Path(source).expanduser()))
    return Path(source).expanduser() if source else None


def file_version(path: Path | None) -> str:
    """Returns a text that changes whenever the file does, or an empty string for no file."""
    return f"{path.stat().st_size} {path.stat().st_mtime_ns}" if path else ""


def wait_for_lock(path: Path) -> Generator[str, None, AbstractContextManager[object]]:
    """Yields a message while another process is writing `path`, and returns the held lock for a `with` block."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_name(f"{path.name}.lock"), thread_local=False)
    while True:
        try:
            return lock.acquire(timeout=POLL_SECONDS)
        except Timeout:
            yield Message("download.other_process", file=path.name)


def short_hash(value: object) -> str:
    """Returns a hash of the value that is short enough for a file's name."""
    return blake2b(repr(value).encode(), digest_size=6).hexdigest()


async def in_background(steps: Steps, show: Callable[[str], None]) -> None:
    """Starts a download in a daemon thread, passes its progress messages to `show`, and returns when it has ended.

    The thread keeps the event loop free, so that Ctrl-C works even while the download stalls.
    """
    latest: deque[str] = deque(maxlen=1)
    outcome: Future[None] = Future()
    cancelled = Event()

    def work() -> None:
        """Runs the steps until they end or are cancelled, and sets their outcome."""
        try:
            with closing(steps):
                for message in takewhile(lambda _: not cancelled.is_set(), steps):
                    latest.append(message)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    try:
        while not outcome.done():
            if latest:
                show(latest.pop())
            await asyncio.sleep(POLL_SECONDS)
        outcome.result()
    finally:
        cancelled.set()


def _open(url: str, method: str, **headers: str) -> HTTPResponse:
    """Opens a request on a new connection and without compression, since reuse and compression are known to stall."""
    request = Request(url, headers={"User-Agent": USER_AGENT, "Accept-Encoding": "identity", **headers}, method=method)
    return cast(HTTPResponse, urlopen(request, timeout=STALL_SECONDS))


def _small_request(url: str, method: str, read: Callable[[HTTPResponse], T]) -> T:
    """Makes a request, with a few quick retries, and returns what `read` takes from the response."""
    pauses = iter(RETRY_SECONDS[:2])  # a user who is offline should hear of it soon
    while True:
        try:
            with _open(url, method) as response:
                return read(response)
        except (OSError, HTTPException) as error:
            _pause_or_give_up(error, pauses)


def _pause_or_give_up(error: Exception, pauses: Iterator[float]) -> None:
    """Sleeps for the next of `pauses` before a retry. Raises if none is left, or if the error is permanent."""
    status = error.code if isinstance(error, HTTPError) else None
    if status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
        raise FileChanged(Message("download.shorter")) from error
    is_final = status is not None and status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in _RETRIED_STATUSES
    if is_final or (pause := next(pauses, None)) is None:
        if status:
            raise DownloadError(Message("download.refused", error=str(error), status=status)) from error
        raise DownloadError(Message("download.no_connection", error=str(getattr(error, "reason", error)))) from error
    time.sleep(pause)
