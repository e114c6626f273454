"""Links and redirects from the web never reach a private address. The only one ever aimed at is the test's own."""

import pytest

from firmy_crawler.domains import resolve_link
from firmy_crawler.fetching.private_addresses import can_be_named, is_private
from tests.support.crawls import run_crawl
from tests.support.firms import details, firm, ico, menu, page
from tests.support.web import Web, redirect

FAKE_RESOLVER = {"EXTENSIONS": '{"tests.runs.saboteurs.FakeResolver": 0}'}


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1",
        "2130706433", "0x7f.1", "0177.0.0.1", "::1", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1",
        "localhost", "shop.localhost", "printer.local", "db.internal",
    ],
)  # fmt: skip
def test_private_hosts(host):
    assert is_private(host)


@pytest.mark.parametrize("host", ["hoblik.example", "1hoblik.example", "localhost.example", "93.184.0.1", "2a00::1"])
def test_public_hosts(host):
    assert not is_private(host)


def test_a_user_may_name_an_intranet_but_no_link_local_address():
    assert [can_be_named(host) for host in ("10.1.2.3", "localhost", "169.254.1.1", "fe80::1")] == [
        True,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    "href",
    [
        "file:///nonexistent",
        "ftp://hoblik.example/",
        "data:text/html,x",
        "javascript:go()",
        "mailto:a@hoblik.example",
        "http://[/",
    ],
)
def test_only_web_links_are_followed(href):
    assert resolve_link("https://hoblik.example/", href) is None


@pytest.fixture
def intranet():
    with Web() as server:
        for host in ("127.0.0.1", "localhost", "inside.example", "0x7f.1"):
            server.add(host, firm())
        yield server


def ways_in(web, host, target):
    web.add(f"redirect.{host}", lambda seen: redirect(target + seen.path))
    web.add(f"refresh.{host}", {"/": f"<meta http-equiv=refresh content='0;url={target}/'>"})
    web.add(f"link.{host}", {"/": page(menu(Kontakt=f"{target}/kontakt") + details(1))})
    return [f"{way}.{host}" for way in ("redirect", "refresh", "link")]


@pytest.mark.slow
def test_through_a_proxy(tmp_path, web, intranet):
    targets = [f"http://{host}:{intranet.port}" for host in ("127.0.0.1", "localhost", "0x7f.1")]
    hosts = [host for number, target in enumerate(targets) for host in ways_in(web, f"n{number}.example", target)]
    crawl = run_crawl(tmp_path, "sites", web=web, urls=",".join(hosts))
    assert [record["status"] for record in crawl.records] == ["refused", "refused", "ok"] * 3
    assert intranet.requests == []
    assert {seen.host for seen in web.requests} == set(hosts)


@pytest.mark.slow
def test_a_local_site_is_crawled_but_opens_no_door_to_others(tmp_path, web, intranet):
    hosts = ways_in(web, "a.localhost", f"http://inside.example:{intranet.port}")
    hosts += ways_in(web, "b.localhost", f"http://localhost:{intranet.port}")
    urls = [*(f"http://{host}:{web.port}" for host in hosts), f"http://inside.example:{intranet.port}"]
    crawl = run_crawl(tmp_path, "sites", urls=",".join(urls), settings=FAKE_RESOLVER)
    assert [record["status"] for record in crawl.records] == ["refused", "refused", "ok"] * 2 + ["refused"]
    assert crawl.records[2]["company_in"] == ico(1)
    assert "private address" in crawl.records[-1]["status_detail"]
    assert intranet.requests == []
