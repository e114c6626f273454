"""A run that loses far more sites than its last one keeps the old output."""

import pytest

from tests.support.crawls import run_crawl
from tests.support.firms import add_firms
from tests.support.web import Reply

pytestmark = pytest.mark.slow


def block(web, hosts):
    for host in hosts:
        web.add(host, {"/": Reply(status=403)})


def statuses(crawl):
    return [record["status"] for record in crawl.records]


def test_a_heavy_loss_fails_until_the_sites_return_or_it_is_accepted(tmp_path, web, store_location):
    hosts = add_firms(web, 8)
    options = {"web": web, "urls": ",".join(hosts), "store": store_location}
    good = run_crawl(tmp_path, "sites", **options)
    block(web, hosts[1:])
    bad = run_crawl(tmp_path, "sites", **options)
    assert (bad.code, bad.records) == (1, good.records)
    assert "7 of the 8 sites that run 1 read" in bad.log and "-a run=2 -s FIRMY_MAX_LOSS=1" in bad.log

    add_firms(web, 6)
    recovered = run_crawl(tmp_path, "sites", **options)
    assert (recovered.code, statuses(recovered)) == (0, ["ok"] * 6 + ["blocked"] * 2)

    accepted = run_crawl(tmp_path, "sites", run=2, settings={"FIRMY_MAX_LOSS": 1}, **options)
    assert (accepted.code, statuses(accepted)) == (0, ["ok"] + ["blocked"] * 7)
