"""Scrapy components that tests plug into a crawl to make it go wrong."""

import asyncio
import os
import signal
import socket

from firmy_crawler.runs import outages, spider, visits


class Crash:
    def process_request(self, request):
        if "//crash.example" in request.url:
            os.kill(os.getpid(), signal.SIGKILL)


class CrashInDiscovery:
    """Kills the process when it has stored its first thousand leads and read some more."""

    @classmethod
    def from_crawler(cls, crawler):
        spider.LEADS_PER_TRANSACTION = 1000
        discover = crawler.spider.discover

        async def discover_and_crash():
            leads = discover()
            for _ in range(1500):
                yield await anext(leads)
            os.kill(os.getpid(), signal.SIGKILL)

        crawler.spider.discover = discover_and_crash
        return cls()


class ShortStalls:
    """Shortens the times that tell a stall from a quick failure, so that a test need not freeze a crawl for long."""

    def __init__(self):
        outages.STALL_SECONDS = visits.QUICK_SECONDS = 1.5


class FailOnFirstFirm:
    def process_item(self, site):
        if site.id == "hoblik-0.example":
            raise ZeroDivisionError
        return site


class Dawdle:
    async def process_item(self, site):
        await asyncio.sleep(0.3)
        return site


class FakeResolver:
    """Every name has this machine's address, and no look-up leaves it."""

    def __init__(self):
        real = socket.getaddrinfo
        socket.getaddrinfo = lambda _, *arguments: real("127.0.0.1", *arguments)
