"""Walks a directory in the test's own process, where only its leads matter. A whole crawl takes seconds to start."""

import asyncio
import json
from types import SimpleNamespace
from urllib.parse import urljoin, urlsplit

from scrapy.http import HtmlResponse

from firmy_crawler.sources.directories.pages import DirectoryPages
from firmy_crawler.sources.directories.walk import DirectoryWalk
from firmy_crawler.sources.directories.wrapper import Wrapper
from tests.support.web import Seen


class DirectFetcher:
    def __init__(self, web):
        self._web = web

    def slow_down(self, url, delay):
        pass

    async def get(self, url, check):
        reply = self._web.reply(Seen("http", urlsplit(url).hostname, "/" + url.split("/", 3)[3], {}, 0))
        if "Location" in reply.headers:
            check(target := urljoin(url, reply.headers["Location"]))
            return await self.get(target, check)
        return HtmlResponse(url, status=reply.status, body=reply.body, encoding="utf-8")


class Discovery:
    """Keeps what a run would store."""

    def __init__(self):
        self.resumed = self.incomplete = None

    def checkpoint(self, state):
        self.resumed = json.loads(json.dumps(state))

    def mark_incomplete(self, reason):
        self.incomplete = self.incomplete or reason


def walk(web, starts, wrapper=None, divisions=lambda document: ([], []), run=None, **options):
    run = run or Discovery()

    async def collect():
        browser = SimpleNamespace(missing="needs a browser")
        pages = DirectoryPages(DirectFetcher(web), browser, wrapper or Wrapper(), 0)
        leads = DirectoryWalk(pages, starts, divisions, **options).leads(
            run.resumed, run.checkpoint, run.mark_incomplete
        )
        return [lead async for lead in leads]

    return asyncio.run(collect())
