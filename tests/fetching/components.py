"""Scrapy components of the kind that users write."""

import asyncio
import errno
import json
import re
import resource
import socket
from pathlib import Path

from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Response

from firmy_crawler.fetching import handler
from tests.support.firms import details, page

PASSWORD = "Basic dXNlcjpzZWNyZXQ="
SHORT_WAITS = {"DOWNLOADER_MIDDLEWARES": json.dumps({f"{__name__}.ShortWaits": 543})}


class ProxyPassword:
    def process_request(self, request):
        request.headers["Proxy-Authorization"] = PASSWORD


class Picky:
    """Drops one page, and asks a service of its own about one site."""

    def __init__(self, crawler):
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    async def process_request(self, request):
        if request.url.endswith("/o-nas"):
            raise IgnoreRequest
        if request.url == "https://picky.example/":
            await self.crawler.engine.download_async(Request("http://service.example/notice"))


class RetriesBans:
    """Sends a request again after a 429, as middlewares that rotate proxies do."""

    def process_response(self, request, response):
        return request.copy() if response.status == 429 else response


class OwnCache:
    """Answers for one page by itself, whatever `dont_cache` says."""

    def process_request(self, request):
        if request.url == "https://kept.example/kontakt":
            return Response(request.url, body=page(details(7)).encode(), flags=["cached"])
        return None


class Witness:
    """Writes the signals that it has seen, and the stats, to witness.json."""

    def __init__(self, crawler):
        self.stats, self.headers, self.bytes = crawler.stats, [], 0
        crawler.signals.connect(self.headers_received, signals.headers_received)
        crawler.signals.connect(self.bytes_received, signals.bytes_received)
        crawler.signals.connect(self.closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def headers_received(self, headers, body_length, request):
        self.headers.append([request.url, body_length])
        if b"X-Unwanted" in headers:
            raise StopDownload

    def bytes_received(self, data):
        self.bytes += len(data)

    def closed(self):
        seen = {"headers": self.headers, "bytes": self.bytes, "stats": self.stats.get_stats()}
        Path("witness.json").write_text(json.dumps(seen, default=str))


class ShortWaits:
    """Shortens the waits for the servers that never finish, and leaves the others their time on a busy machine."""

    ENDLESS = r"https?://(?:(?:www\.)?(?:drip|silent)\.example/|slow-contact\.example/kontakt)"

    def __init__(self):
        handler.SILENCE_SECONDS = 0.5

    def process_request(self, request):
        if re.fullmatch(self.ENDLESS, request.url):
            request.meta["download_timeout"] = 2


class FewFiles:
    """The process may open only 100 files."""

    def __init__(self):
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))


class NoFilesLeft:
    """No socket can be opened once the home page has been read."""

    def process_response(self, request, response):
        def refuse(*_, **__):
            raise OSError(errno.EMFILE, "Too many open files")

        if request.url.endswith(".example/"):
            socket.socket.__init__ = refuse
        return response


class NoSubprocesses:
    """Scrapy's loop as it is on Windows."""

    def __init__(self):
        async def refuse(*_, **__):
            raise NotImplementedError

        asyncio.get_event_loop().subprocess_exec = refuse


class PeakMemory:
    """Writes it to peak.txt, in kB. Not from rusage, whose peak starts at the size of the process that forked."""

    @classmethod
    def from_crawler(cls, crawler):
        extension = cls()
        crawler.signals.connect(extension.closed, signals.spider_closed)
        return extension

    def closed(self):
        Path("peak.txt").write_text(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
