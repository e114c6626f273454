"""Each assumption that scrapy_internals.py makes about Scrapy and aiohttp. A failure here explains a failed upgrade."""

import argparse
import asyncio
import gzip
import logging
import time
from contextlib import asynccontextmanager

import aiohttp
import pytest
from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess, AsyncCrawlerRunner, CrawlerProcess
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FileFeedStorage
from scrapy.http import Headers, HtmlResponse, Response, XmlResponse
from scrapy.settings import Settings
from scrapy.utils.log import install_scrapy_root_handler
from scrapy.utils.project import project_data_dir

from firmy_crawler import scrapy_internals as internals
from tests.support.web import Raw


class SlowHandler:
    lazy = True

    async def download_request(self, request):
        request.meta["sent_at"] = time.monotonic()
        await asyncio.sleep(0.02)
        return Response(request.url)

    async def close(self):
        pass


SETTINGS = {
    "TWISTED_REACTOR_ENABLED": False,  # A reactor could be started only once in the tests' process.
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "DOWNLOAD_HANDLERS": {"http": None, "https": None, "ftp": None, "s3": None, "data": SlowHandler},
}


class Waiting(Spider):
    """Yields the items that it is given, and then stays open."""

    name = "waiting"
    items = ()

    async def start(self):
        for item in self.items:
            yield item
        self.started.set()
        await asyncio.Future()


@asynccontextmanager
async def running(items=(), **settings):
    runner, started = AsyncCrawlerRunner(SETTINGS | settings), asyncio.Event()
    crawler = runner.create_crawler(Waiting)
    async with asyncio.timeout(30):
        crawl = runner.crawl(crawler, items=items, started=started)
        await started.wait()
        yield crawler
        await runner.stop()
        await crawl


def test_a_full_downloader_is_told_from_a_closing_engine():
    async def test():
        async with running(CONCURRENT_REQUESTS=1) as crawler:
            download = asyncio.create_task(crawler.engine.download_async(Request("data:,")))
            await asyncio.sleep(0)
            assert crawler.engine.needs_backout() and not internals.is_closing(crawler)
            await download
            closing = asyncio.create_task(crawler.engine.close_spider_async())
            await asyncio.sleep(0)
            assert internals.is_closing(crawler)
            await closing

    asyncio.run(test())


def test_closing_hangs_after_an_item_from_start_until_it_is_resumed():
    """If Scrapy closes by itself here, it has mended the fault, and `resume_closing` can go."""

    async def test():
        may_leave = asyncio.Event()

        class Holding:
            async def process_item(self, item):
                await may_leave.wait()
                return item

        async with running([{"id": 1}], ITEM_PIPELINES={Holding: 1}) as crawler:
            closing = asyncio.create_task(crawler.engine.close_spider_async())
            await asyncio.sleep(0.01)
            may_leave.set()
            await asyncio.wait([closing], timeout=0.05)
            assert not closing.done()
            internals.resume_closing(crawler)
            await closing

    asyncio.run(test())


def test_a_slot_counts_its_delay_from_a_restart():
    async def test():
        async with running(DOWNLOAD_DELAY=0.05, DOWNLOAD_DELAY_JITTER=0) as crawler:
            request = Request("data:,", meta={"download_slot": "alfa"})
            await crawler.engine.download_async(request)
            await asyncio.sleep(0.05)
            restarted = time.monotonic()
            internals.restart_download_delay(crawler, "alfa")
            assert (await crawler.engine.download_async(request.copy())).meta["sent_at"] - restarted >= 0.05

    asyncio.run(test())


def test_the_item_processor_is_given_the_pipelines_each_item_and_the_close():
    calls = []

    class Pipeline:
        def process_item(self, item):
            return item

    class Recording(internals.ItemProcessor):
        def __init__(self, *pipelines, crawler):
            super().__init__(*pipelines, crawler=crawler)
            calls.extend(map(type, pipelines))

        async def process_item_async(self, item):
            calls.append(item)
            return item

        async def close_spider_async(self):
            calls.append("closed")

    async def test():
        async with running([{"id": 1}], ITEM_PROCESSOR=Recording, ITEM_PIPELINES={Pipeline: 1}):
            await asyncio.sleep(0.01)

    asyncio.run(test())
    assert calls == [Pipeline, {"id": 1}, "closed"]


def test_the_crawl_command_parses_the_spiders_arguments_and_the_outputs():
    command, parser = internals.CrawlCommand(), argparse.ArgumentParser()
    command.settings = Settings()
    command.add_options(parser)
    options = parser.parse_args(["-a", "urls=alfa.example", "-O", "out.jsonl"])
    command.process_options(["sites"], options)
    assert options.spargs == {"urls": "alfa.example"}
    assert command.settings["FEEDS"]["out.jsonl"] == {"format": "jsonl", "overwrite": True}


@pytest.mark.parametrize("process", [AsyncCrawlerProcess, CrawlerProcess])
def test_the_processes_for_both_kinds_of_reactor_share_a_base_class(process):
    assert issubclass(process, internals.CommandProcess)


def test_a_chain_runs_only_its_own_pipelines_in_order():
    class Append(str):
        def process_item(self, item):
            return item + self

    async def test():
        async with running() as crawler:
            assert await internals.pipeline_chain([Append("b"), Append("c")], crawler).process_item_async("a") == "abc"

    asyncio.run(test())


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"<urlset><url><loc> /a?b&amp;c </loc></url><url><loc>/d</loc></url></urlset>", (False, ["/a?b&c"])),
        (b"<sitemapindex><sitemap><loc>/pages.xml</loc></sitemap>", (True, ["/pages.xml"])),
        (b"no XML, though it has <loc", (False, [])),
    ],
)
def test_a_sitemap_is_read_without_a_spider(body, expected):
    assert internals.read_sitemap(body, limit=1) == expected


def test_without_a_scrapy_cfg_scrapy_has_no_folder_for_its_cache(tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "firmy_crawler.settings")
    assert not internals.has_scrapy_cfg()
    with pytest.raises(NotConfigured):
        project_data_dir()
    (tmp_path / "scrapy.cfg").touch()
    assert internals.has_scrapy_cfg() and project_data_dir() == str(tmp_path / ".scrapy")


@pytest.mark.parametrize(
    ("headers", "body", "expected"),
    [
        ({"Content-Type": "text/xml"}, b"<a/>", XmlResponse),
        ({}, b"<html></html>", HtmlResponse),
        ({"Content-Type": "text/html", "Content-Encoding": "gzip"}, b"\x1f\x8b\x00", Response),
    ],
)
def test_a_responses_class_follows_its_content(headers, body, expected):
    assert internals.response_class_for("http://alfa.example/", Headers(headers), body) is expected


def test_a_jar_sends_a_cookie_only_to_the_host_that_set_it():
    jar, own, other = internals.CookieJar(), Request("http://alfa.example/"), Request("http://beta.example/")
    jar.extract_cookies(Response(own.url, headers={"Set-Cookie": "id=1"}), own)
    jar.add_cookie_header(own)
    jar.add_cookie_header(other)
    assert (own.headers.get("Cookie"), other.headers.get("Cookie")) == (b"id=1", None)


@pytest.mark.parametrize("setting", ["scrapy.Spider", Spider])
def test_a_class_is_loaded_from_its_path_or_taken_as_it_is(setting):
    assert internals.load_object(setting) is Spider


def test_decompression_tells_a_large_a_truncated_and_a_broken_stream_apart():
    async def test():
        async with running(DOWNLOAD_MAXSIZE=100) as crawler:

            def decompress(body):
                response = Response("http://alfa.example/", headers={"Content-Encoding": "gzip"}, body=body)
                return internals.Decompressor.from_crawler(crawler).decompress(Request(response.url), response)

            assert decompress(gzip.compress(b"x" * 101)) is None
            assert decompress(gzip.compress(b"0123456789", compresslevel=0)[:-11]).body == b"0123456"
            with pytest.raises(gzip.BadGzipFile):
                decompress(b"not compressed")

    asyncio.run(test())


def test_the_logs_handler_is_found(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    monkeypatch.setattr("scrapy.utils.log._scrapy_root_handler", None)
    install_scrapy_root_handler(Settings())
    assert logging.root.handlers == [internals.log_handler()]
    assert type(internals.log_handler()) is logging.StreamHandler


@pytest.mark.parametrize(("signal", "closes"), [(internals.site_done, True), (signals.item_scraped, False)])
def test_the_limit_on_items_counts_sites_and_not_records(signal, closes):
    extensions = {"scrapy.extensions.closespider.CloseSpider": None, internals.CloseSpiderBySites: 0}

    async def test():
        async with running(EXTENSIONS=extensions, CLOSESPIDER_ITEMCOUNT=1, CLOSESPIDER_TIMEOUT_NO_ITEM=60) as crawler:
            crawler.signals.send_catch_log(signal, item="alfa.example", spider=crawler.spider)
            assert crawler.get_extension(internals.CloseSpiderBySites).items_in_period == 1
            await asyncio.sleep(0.01)
        assert (crawler.stats.get_value("finish_reason") == "closespider_itemcount") == closes

    asyncio.run(test())


def test_feeds_are_stored_when_asked_and_a_storages_error_is_kept_from_the_log(tmp_path, caplog):
    stored = []

    class Remote(FileFeedStorage):
        def open(self, spider):
            return (tmp_path / self.path.rpartition("@")[2]).open("wb")

        def store(self, file):
            file.close()
            if self.path.endswith("full"):
                raise OSError("quota exceeded")
            stored.append((tmp_path / "free").read_text())

    async def test():
        async with running(FEED_STORAGES={"remote": Remote}) as crawler:
            feeds = {f"remote://jana:heslo@{host}": {"format": "jsonl"} for host in ("free", "full")}
            writer = internals.FeedWriter(crawler.spider, feeds)
            with writer.opened():
                writer.write({"id": 1})
                assert stored == []
                await writer.store()
            assert (stored, list(map(str, writer.errors))) == (['{"id": 1}\n'], ["quota exceeded"])
            assert not crawler.settings["FEEDS"]

    caplog.set_level(logging.INFO, "scrapy.extensions.feedexport")
    asyncio.run(test())
    assert "remote://free" in caplog.text and "heslo" not in caplog.text and "quota" not in caplog.text


def fetch(web, raw, middlewares=(), lingers=True):
    """Returns the response and its body, from a server that sends these bytes."""
    web.add("127.0.0.1", {"/": Raw(b"HTTP/1.1 200 OK\r\n" + raw, lingers)})

    async def get():
        async with (
            aiohttp.ClientSession(middlewares=middlewares, response_class=internals.InspectedResponse) as client,
            client.get(web.url) as response,
        ):
            return response, await response.read()

    return asyncio.run(get())


def test_aiohttp_takes_a_repeated_length_only_after_a_repair(web):
    repeated = b"Content-Length: 2\r\n" * 2 + b"\r\nok"
    with pytest.raises(aiohttp.ClientResponseError):
        fetch(web, repeated)
    response, body = fetch(web, repeated, [internals.repair_response], lingers=False)
    assert (body, response.declared_length, web.requests[-1].headers["Connection"]) == (b"ok", 2, "close")


def test_a_short_response_still_knows_its_connection(web):
    response, _ = fetch(web, b"Content-Length: 2\r\n\r\nok")
    assert (response.connection, response.peer_address, response.has_surplus_bytes()) == (None, "127.0.0.1", False)


def test_bytes_beyond_the_length_are_noticed():
    async def talk(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n")
        await head_is_read.wait()
        writer.write(b"ok, and more\r\n\r\n")
        writer.close()

    async def test():
        async with (
            await asyncio.start_server(talk, "127.0.0.1", 0) as server,
            aiohttp.ClientSession(response_class=internals.InspectedResponse) as client,
            client.get(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}") as response,
        ):
            head_is_read.set()
            assert (await response.read(), response.has_surplus_bytes()) == (b"ok", True)

    head_is_read = asyncio.Event()
    asyncio.run(test())
