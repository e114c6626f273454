"""The yardstick of crawl.py: a stock Scrapy spider that requests the URLs in a file and does nothing with them."""

from collections.abc import AsyncIterator
from pathlib import Path

from scrapy import Request, Spider, signals
from scrapy.http import Response


class FetchOnly(Spider):
    name = "fetch_only"
    urls: str
    custom_settings = {  # noqa: RUF012
        "CONCURRENT_REQUESTS": 100,
        "COOKIES_ENABLED": False,
        "HTTPERROR_ALLOW_ALL": True,
        "REMOTE_CONTROL_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }

    async def start(self) -> AsyncIterator[Request]:
        for url in Path(self.urls).read_text().split():
            if self.crawler.engine.needs_backout():  # a full queue would slow Scrapy down several times
                await self.crawler.signals.wait_for(signals.scheduler_empty)
            yield Request(url, dont_filter=True)

    def parse(self, response: Response) -> None:
        pass
