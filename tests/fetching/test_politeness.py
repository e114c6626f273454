"""The limits per host and per IP address, as the server sees them."""

from itertools import pairwise

import pytest

from tests.support.crawls import run_crawl
from tests.support.firms import firm

pytestmark = pytest.mark.slow


def local_firms(web, count):
    for number in range(count):
        web.add(f"hoblik-{number}.localhost", firm(number))
    return ",".join(f"http://hoblik-{number}.localhost:{web.port}" for number in range(count))


def test_a_host_gets_its_delay(tmp_path, web):
    run_crawl(tmp_path, "sites", urls=local_firms(web, 1), settings={"DOWNLOAD_DELAY": 1})
    assert min(later.at - earlier.at for earlier, later in pairwise(web.requests)) > 0.5


@pytest.mark.parametrize("jobs", [1, 2])
def test_sites_on_one_address_share_its_concurrency(tmp_path, web, jobs):
    peaks = web.answer_slowly(0.1)
    crawl = run_crawl(tmp_path, "sites", urls=local_firms(web, 16), jobs=jobs, settings={"FIRMY_IP_CONCURRENCY": 4})
    assert [record["status"] for record in crawl.records] == ["ok"] * 16
    assert 2 <= max(peaks) <= 4


@pytest.mark.parametrize("jobs", [1, 2])
def test_sites_on_one_address_share_its_rate(tmp_path, web, jobs):
    run_crawl(tmp_path, "sites", urls=local_firms(web, 12), jobs=jobs, settings={"FIRMY_IP_RATE": 10})
    assert len(web.requests) == 36
    assert web.requests[-1].at - web.requests[0].at > 2.7
