"""Walks a directory in the test's own process, where only its leads matter. A whole crawl takes seconds to start."""

import asyncio
from types import SimpleNamespace
from urllib.parse import urljoin, urlsplit

from scrapy.http import HtmlResponse

from firmy_crawler.sources.directories.walk.lists import DirectoryWalk
from firmy_crawler.sources.directories.walk.pages import DirectoryPages
from firmy_crawler.sources.directories.wrappers.wrapper import Wrapper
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


def walk(web, starts, wrapper=None, divisions=lambda document: ([], []), pages=None, details=False):
    async def collect():
        fetched = DirectoryPages(
            DirectFetcher(web), SimpleNamespace(missing="needs a browser"), wrapper or Wrapper(), 0
        )
        leads = DirectoryWalk(fetched, divisions, pages, details).leads(starts, None, lambda state: None)
        return [lead async for lead in leads]

    return asyncio.run(collect())
