"""Scrapy components that tests plug into a crawl to make it go wrong."""

import asyncio
import os
import signal
import socket


class Crash:
    def process_request(self, request):
        if "//crash.example" in request.url:
            os.kill(os.getpid(), signal.SIGKILL)


class FailOnFirstFirm:
    def process_item(self, site):
        if site.id == "hoblik-0.example":
            raise ZeroDivisionError
        return site


class Dawdle:
    async def process_item(self, site):
        await asyncio.sleep(0.5)
        return site


class FakeResolver:
    """Every name has this machine's address, and no look-up leaves it."""

    def __init__(self):
        real = socket.getaddrinfo
        socket.getaddrinfo = lambda _, *arguments: real("127.0.0.1", *arguments)
