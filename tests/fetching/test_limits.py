"""A process's memory and files: pages make way for each other, and a shortage is never a site's status."""

import asyncio
import errno
import io
import json
import sys
from contextlib import nullcontext

import pytest

from firmy_crawler.fetching import resources
from firmy_crawler.fetching.failures import OwnTrouble, TooLarge
from firmy_crawler.fetching.resources import PageMemory, SitePages, parsed_size
from firmy_crawler.items import Page
from tests.support.crawls import run_crawl
from tests.support.firms import add_firms, firm, ico
from tests.support.web import Reply

HTML = "<p>Truhlářství \ud83d</p>" * 100
SIZE = parsed_size(HTML)


@pytest.fixture
def small_memory(monkeypatch):
    monkeypatch.setattr(resources, "MAX_WHILE_FETCHING", 2 * SIZE)
    monkeypatch.setattr(resources, "MAX_TOTAL", 4 * SIZE)
    return PageMemory()


def test_sites_take_turns_and_lose_nothing(small_memory):
    peaks = []

    async def visit(number):
        with SitePages(small_memory) as pages:
            urls = [f"https://{number}.example/{page}" for page in range(number % 4 + 1)]
            for url in urls:
                assert (await pages.add(Page(url, HTML))).text.startswith("Truhlářství")
                await asyncio.sleep(0)
            assert [(page.url, page.content) for page in await pages.take_all()] == [(url, HTML) for url in urls]
            peaks.append(small_memory.used)
            await asyncio.sleep(0.001)

    async def crawl():
        await asyncio.wait_for(asyncio.gather(*map(visit, range(30))), 60)

    asyncio.run(crawl())
    assert (len(peaks), max(peaks), small_memory.used) == (30, 4 * SIZE, 0)


def test_a_page_that_could_never_fit_is_refused(small_memory):
    with pytest.raises(TooLarge):
        asyncio.run(SitePages(small_memory).add(Page("https://hoblik.example/", HTML * 5)))


@pytest.mark.parametrize("room", [0, 100])
def test_a_full_disk_loses_no_page(small_memory, monkeypatch, room):
    class SmallFile(io.BytesIO):
        def write(self, data):
            if self.tell() + len(data) > room * SIZE:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    monkeypatch.setattr(resources, "TemporaryFile", SmallFile)
    pages = SitePages(small_memory)
    asyncio.run(pages.add(Page("https://hoblik.example/", HTML)))
    with nullcontext() if room else pytest.raises(OwnTrouble):
        pages.move_to_file()
    assert (pages.page(0).content, small_memory.used) == (HTML, 0 if room else SIZE)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_heavy_pages_stay_under_500_mb(tmp_path, web):
    hosts = add_firms(web, 20)
    cards = "<div class=c><h3>Židle</h3><p>Dubová, na míru.</p></div>" * 18_000
    for number, host in enumerate(hosts):
        web.add(host, firm(number) | {"/": firm()["/"].replace("</body>", f"{cards}</body>")})
    settings = {
        "EXTENSIONS": json.dumps({"tests.fetching.components.PeakMemory": 0}),
        "DOWNLOAD_TIMEOUT": 90,
    }
    crawl = run_crawl(tmp_path, "sites", web=web, urls=",".join(hosts), settings=settings)
    assert [record["company_in"] for record in crawl.records] == [ico(number) for number in range(20)]
    assert int((tmp_path / "peak.txt").read_text()) < 500_000


@pytest.mark.slow
def test_few_files_mean_fewer_sites_at_a_time(tmp_path, web):
    hosts = add_firms(web, 150)
    settings = {"EXTENSIONS": json.dumps({"tests.fetching.components.FewFiles": 0})}
    crawl = run_crawl(tmp_path, "sites", web=web, urls=",".join(hosts), settings=settings)
    assert [record["status"] for record in crawl.records] == ["ok"] * 150


@pytest.mark.slow
def test_running_out_of_files_fails_the_run(tmp_path, web):
    web.add("hoblik.example", firm() | {"/": Reply(firm()["/"], headers={"Connection": "close"})})
    middleware = json.dumps({"tests.fetching.components.NoFilesLeft": 543})
    settings = {"DOWNLOADER_MIDDLEWARES": middleware, "FIRMY_OUTAGE_SECONDS": 1}
    crawl = run_crawl(tmp_path, "sites", web=web, urls="hoblik.example", settings=settings)
    assert (crawl.code, crawl.records) == (1, [])
    assert "run out of files" in crawl.log.splitlines()[-1]


@pytest.mark.slow
def test_a_proxy_that_wants_a_password_fails_the_run(tmp_path, web):
    hosts = [*add_firms(web, 2), "http://locked.example"]
    web.add("locked.example", firm() | {"/kontakt": Reply(status=407)})
    crawl = run_crawl(tmp_path, "sites", web=web, urls=",".join(hosts), settings={"FIRMY_OUTAGE_SECONDS": 1})
    assert (crawl.code, crawl.records) == (1, [])
    assert "password" in crawl.log.splitlines()[-1]
