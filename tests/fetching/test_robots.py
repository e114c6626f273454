"""Which group of a robots.txt is ours, and where its redirects are followed."""

import pytest
from protego import Protego

from firmy_crawler.fetching.robots import AGENT, with_our_groups_marked
from firmy_crawler.settings import USER_AGENT
from tests.support.crawls import run_crawl
from tests.support.firms import firm
from tests.support.web import redirect

FEED = "/index.php?route=feed/robots"
FORBIDDEN = "User-agent: *\nDisallow: /"


@pytest.mark.parametrize(
    ("rules", "user_agent", "is_allowed"),
    [
        ("User-agent: Firmy\nDisallow: /", USER_AGENT, True),
        ("User-agent: firmy-crawler-2\nDisallow: /", USER_AGENT, True),
        ("User-agent: robots\nDisallow: /", USER_AGENT, True),
        ("User-agent: Firmy\nAllow: /\n\n" + FORBIDDEN, USER_AGENT, False),
        ("user-agent:FIRMY-Crawler/1.0 # us\nDisallow: /", USER_AGENT, False),
        ("User-agent: other\nUser-agent: firmy-crawler\nDisallow: /", USER_AGENT, False),
        ("User-agent: firmy-crawler\nAllow: /\n\n" + FORBIDDEN, USER_AGENT, True),
        ("User-agent: acme\nDisallow: /", "Acme/1.0 (data@acme.example)", False),
        ("User-agent: acme\nAllow: /\n\nUser-agent: firmy-crawler\nDisallow: /", "Acme/1.0", True),
        ("User-agent: Mozilla/4.0 (compatible; Leech)\nDisallow: /", "Mozilla/5.0 (compatible; Acme)", True),
    ],
)
def test_groups(rules, user_agent, is_allowed):
    parsed = Protego.parse(with_our_groups_marked(rules, user_agent))
    assert parsed.can_fetch("https://hoblik.example/", AGENT) == is_allowed


@pytest.mark.slow
def test_redirects_and_groups_in_a_crawl(tmp_path, web):
    sites = {
        "script.example": {"/robots.txt": redirect(FEED), FEED: FORBIDDEN},
        "any-name.example": {"/robots.txt": redirect("/a"), "/a": redirect("/pravidla"), "/pravidla": FORBIDDEN},
        "elsewhere.example": {"/robots.txt": redirect("https://any-name.example/pravidla")},
        "loop.example": {"/robots.txt": redirect("/a"), "/a": redirect("/robots.txt")},
        "catch-all.example": {"/robots.txt": redirect("/")},
        "namesake.example": {"/robots.txt": "User-agent: Firmy\nDisallow: /"},
    }
    for host, pages in sites.items():
        web.add(host, firm() | pages)
    crawl = run_crawl(tmp_path, "sites", web=web, urls=",".join(sites))
    assert [record["status"] for record in crawl.records] == ["robots"] * 3 + ["ok"] * 3
    assert web.paths("catch-all.example") == ["/robots.txt", "/", "/kontakt"]
