"""The limits per host and per IP address, as the server sees them."""

import time
from contextlib import ExitStack
from itertools import pairwise

import pytest

from tests.support.crawls import finish_crawl, start_crawl
from tests.support.firms import firm
from tests.support.web import Web

pytestmark = pytest.mark.slow

# Each crawl's number of sites, its number of processes and its settings.
CRAWLS = {
    "delay": (2, 1, {"DOWNLOAD_DELAY": 1, "FIRMY_IP_CONCURRENCY": 1}),
    "autothrottle": (1, 1, {"AUTOTHROTTLE_ENABLED": True, "AUTOTHROTTLE_START_DELAY": 2}),
    "concurrency-1": (16, 1, {"FIRMY_IP_CONCURRENCY": 4}),
    "concurrency-2": (16, 2, {"FIRMY_IP_CONCURRENCY": 4}),
    "rate-1": (12, 1, {"FIRMY_IP_RATE": 10}),
    "rate-2": (12, 2, {"FIRMY_IP_RATE": 10}),
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """The requests of each crawl, and for the tests of concurrency how many were in progress at each.

    The crawls mostly wait, so they run at the same time, each against a server of its own.
    """
    with ExitStack() as servers:
        webs = {name: servers.enter_context(Web()) for name in CRAWLS}
        peaks = {name: webs[name].answer_slowly(0.1) for name in ("concurrency-1", "concurrency-2")}
        # The first response is late, so the other site waits for the address for longer than its own delay.
        webs["delay"].before_reply = lambda _: time.sleep(1 if len(webs["delay"].requests) == 1 else 0)
        started = []
        for name, (count, jobs, settings) in CRAWLS.items():
            hosts, folder = [f"hoblik-{number}.localhost" for number in range(count)], tmp_path_factory.mktemp(name)
            for number, host in enumerate(hosts):
                webs[name].add(host, firm(number))
            urls = ",".join(f"http://{host}:{webs[name].port}" for host in hosts)
            started.append((count, folder, start_crawl(folder, "sites", urls=urls, jobs=jobs, settings=settings)))
        for count, folder, process in started:
            assert [record["status"] for record in finish_crawl(folder, process).records] == ["ok"] * count
    return {name: web.requests for name, web in webs.items()}, peaks


def gaps(requests, host):
    return [later - earlier for earlier, later in pairwise(seen.at for seen in requests if seen.host == host)]


@pytest.mark.parametrize("host", ["hoblik-0.localhost", "hoblik-1.localhost"])
def test_a_host_gets_its_delay_even_after_a_wait_for_its_address(crawled, host):
    assert min(gaps(crawled[0]["delay"], host)) > 0.5


def test_autothrottle(crawled):
    assert gaps(crawled[0]["autothrottle"], "hoblik-0.localhost")[0] > 1


@pytest.mark.parametrize("jobs", [1, 2])
def test_sites_on_one_address_share_its_concurrency(crawled, jobs):
    assert 2 <= max(crawled[1][f"concurrency-{jobs}"]) <= 4


@pytest.mark.parametrize("jobs", [1, 2])
def test_sites_on_one_address_share_its_rate(crawled, jobs):
    requests = crawled[0][f"rate-{jobs}"]
    assert len(requests) == 36
    assert requests[-1].at - requests[0].at > 2.7
