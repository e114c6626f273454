"""The `firmy` spider against a loopback copy of Firmy.cz's structure."""

import re
from itertools import pairwise

import pytest
from firmy_crawler.spiders.firmy import FirmySpider

from firmy_crawler.demo.server import detail_page, list_page
from firmy_crawler.errors import FirmyError
from firmy_crawler.sources.directories.firmy_cz import list_paths
from tests.sources.directories.companies import add_sites, firms
from tests.sources.directories.walking import walk
from tests.support.crawls import run_crawl
from tests.support.web import Reply, redirect

HOST = "katalog.example"
ROOT = f"http://{HOST}"
ROBOTS = "User-agent: Googlebot\nAllow: /\n\nUser-agent: *\nDisallow: /\n"
WALL = "https://cmp.seznam.cz/nastaveni-souhlasu?service_id=firmy"
EMPTY = "<div id=app></div><script src=/app.js></script>"


class Copy:
    """`lists` maps a path to its entries. `faults` maps a path to the replies that come before the right one."""

    def __init__(self, web, lists, totals=None, links=(), rewrite=str):
        self.web, self.lists, self.totals, self.links, self.rewrite = web, lists, totals or {}, links, rewrite
        self.entries = [entry for entries in lists.values() for entry in entries]
        self.faults = {}
        web.add(HOST, self.reply)

    def reply(self, seen):
        if self.faults.get(seen.path):
            return self.faults[seen.path].pop(0)
        if (path := re.sub(r"[?&]page=\d+", "", seen.path)) in self.lists:
            total = self.totals.get(path, len(self.lists[path]))
            return self.rewrite(list_page(ROOT, seen.path, self.lists[path], total, self.links))
        for entry in self.entries:
            if entry.path == seen.path:
                return self.rewrite(detail_page(ROOT, entry, self.entries))
        return ROBOTS if seen.path == "/robots.txt" else Reply(status=410)

    def crawl(self, folder, spider="firmy", delay=0, **arguments):
        settings = {"FIRMY_CZ_URL": ROOT, "FIRMY_DIRECTORY_DELAY": delay}
        settings = {name: value for name, value in settings.items() if value is not None}
        return run_crawl(folder, spider, web=self.web, settings=settings, **{"permitted": "yes"} | arguments)

    def walk(self, category="Auto-moto", query="", start="", **options):
        spider = FirmySpider(category=category, query=query) if not start else FirmySpider(start=start)
        spider.settings = {"FIRMY_CZ_URL": ROOT}
        return walk(self.web, spider.lists(), spider.wrapper, spider.divisions, **options)

    @property
    def asked(self):
        return self.web.paths(HOST)


def siteless(count):
    return [firm.premises(website=None) for firm in firms(count)]


def with_sites(web, count):
    add_sites(web, firms(count))
    return [firm.premises() for firm in firms(count)]


def renamed(html):
    """Every class gets another name, as after a redesign."""

    def rename(match):
        return 'class="{}"'.format(" ".join(f"x{name[::-1].lower()}" for name in match[1].split()))

    return re.sub(r'class="([^"]*)"', rename, html)


@pytest.mark.slow
def test_robots_txt_stops_the_crawl_at_once(web, tmp_path):
    copy = Copy(web, {"/Auto-moto": siteless(3)})
    crawl = copy.crawl(tmp_path, permitted="no")
    assert (crawl.code, crawl.records, copy.asked) == (1, [], ["/robots.txt"])
    assert all(
        words in crawl.log for words in ("robots.txt", "-a permitted=yes", "crawl places", "crawl sites -a urls=")
    )


@pytest.mark.slow
@pytest.mark.parametrize("rewrite", [str, renamed])
def test_a_permitted_crawl_reads_every_page(web, tmp_path, rewrite):
    listed, entries = firms(29), with_sites(web, 29)
    entries[0].rating, entries[0].votes, entries[0].booking = 90, 12, "http://rezervace.example/"
    entries[2].website = f"{listed[1].url}pobocky/jihlava"  # a branch
    entries[3] = listed[3].premises(website=None, data_box="uk4zk7v", hours=["Mo,Tu 7:30–12:00,13:00–16:00"])
    entries[4].website = "https://www.facebook.com/lakovna.volavka"
    entries[5].site_on_detail_only = True
    web.add(f"www.{listed[6].host}", {"/robots.txt": ROBOTS})
    copy = Copy(web, {"/Auto-moto/kraj-vysocina": entries}, rewrite=rewrite)

    crawl = copy.crawl(tmp_path, category="auto-moto", region="Kraj Vysočina")

    assert crawl.code == 0, crawl.log
    records = crawl.by_id
    own_sites = {firm.host for firm in listed if firm.index not in (2, 3, 4)}
    assert set(records) == own_sites | {"firmy.cz/700003", "firmy.cz/700004"}
    assert records[listed[28].host]["company_in"] == listed[28].ico
    first = records[listed[0].host]["listings"][0]
    assert (first["name"], first["address"], first["phones"]) == (listed[0].name, listed[0].address, [listed[0].e164])
    assert (first["rating"], first["rating_count"], first["latitude"], first["longitude"]) == (4.5, 12, 49.9, 15.1)
    assert first["website"] == listed[0].url
    assert [entry["id"] for entry in records[listed[1].host]["listings"]] == ["firmy.cz/700001", "firmy.cz/700002"]

    # Its page also shows other companies, an offer with a phone, and the directory's own contacts.
    lone = records["firmy.cz/700003"]
    assert (lone["status"], lone["company_name"], lone["company_in"]) == ("no_website", listed[3].name, listed[3].ico)
    assert (lone["phones"], lone["emails"], lone["data_box"]) == ([listed[3].e164], [listed[3].email], "uk4zk7v")
    assert lone["opening_hours"] == dict.fromkeys(["Mo", "Tu"], "07:30-12:00,13:00-16:00")
    assert lone["evidence"]["phones"][0]["method"] == "directory"
    assert records["firmy.cz/700004"]["status_detail"] == "only a profile on facebook.com"
    assert records[listed[6].host]["status"] == "robots"  # the permission is the directory's alone

    pages = [f"/Auto-moto/kraj-vysocina{query}" for query in ("", "?page=2", "?page=3")]
    assert sorted(copy.asked) == sorted(pages + [entry.path for entry in entries[3:6]])
    assert {seen.host for seen in web.requests} == {HOST} | {f"www.{host}" for host in own_sites}
    assert all(seen.headers["User-Agent"].startswith("firmy-crawler") for seen in web.requests)
    assert ("`entry` no longer matches" in crawl.log) == (rewrite is renamed)
    assert first["categories"] == ([] if rewrite is renamed else [listed[0].trade])


@pytest.mark.slow
def test_the_directory_spider_needs_no_wrapper_for_the_renamed_copy(web, tmp_path):
    entries = with_sites(web, 16)
    entries[3].website = None
    copy = Copy(web, {"/Auto-moto": entries}, rewrite=renamed)
    crawl = copy.crawl(tmp_path, "directory", start=f"{ROOT}/Auto-moto")
    assert {firm.host for firm in firms(16)} - set(crawl.by_id) == {firms(16)[3].host}
    lone = crawl.by_id[HOST + entries[3].path]
    assert (lone["company_in"], lone["phones"]) == (entries[3].company_in, [firms(16)[3].e164])
    assert len(crawl.records) == 16 and not any("/click/" in path for path in copy.asked)


@pytest.mark.slow
def test_the_directory_gets_one_request_a_second_by_default(web, tmp_path):
    Copy(web, {"/Auto-moto": siteless(2)}).crawl(tmp_path, delay=None, category="Auto-moto")
    times = [seen.at for seen in web.requests if seen.host == HOST]
    assert len(times) == 3 and min(after - before for before, after in pairwise(times)) > 0.95


@pytest.mark.slow
def test_the_consent_wall_ends_the_run_and_the_same_command_continues_it(web, tmp_path):
    copy = Copy(web, {"/Auto-moto": with_sites(web, 16)})
    copy.faults["/Auto-moto?page=2"] = [redirect(WALL, 302)]
    crawl = copy.crawl(tmp_path, category="Auto-moto")
    assert (crawl.code, crawl.records) == (1, [])
    assert "consent wall" in crawl.log and {seen.host for seen in web.requests} == {HOST}
    assert len(copy.crawl(tmp_path, category="Auto-moto").records) == 16
    assert copy.asked.count("/Auto-moto") == 1


@pytest.mark.parametrize("on_detail", [False, True])
@pytest.mark.parametrize("wall", [redirect("https://login.szn.cz/autologin", 302), "<p>Něco nám brání v načtení.</p>"])
def test_the_wall_is_recognised_in_its_other_forms(web, wall, on_detail):
    copy = Copy(web, {"/Auto-moto": siteless(3)})
    copy.faults[copy.entries[0].path if on_detail else "/Auto-moto"] = [wall]
    with pytest.raises(FirmyError, match="consent wall"):
        copy.walk()


def test_a_block_is_reported_and_not_tried_again(web, caplog):
    copy = Copy(web, {"/Auto-moto": siteless(3)})
    copy.faults = {"/Auto-moto": [Reply(status=403)], copy.entries[0].path: [Reply(status=403)]}
    with pytest.raises(FirmyError, match="HTTP 403"):
        copy.walk()
    assert len(copy.walk()) == 3 and "3 of the directory's detail pages were not read (HTTP 403)" in caplog.text
    assert copy.asked == ["/Auto-moto", "/Auto-moto", copy.entries[0].path]


def test_empty_success_pages_are_asked_for_again_and_never_saved(web):
    entries = siteless(16)
    copy = Copy(web, {"/Auto-moto": entries})
    copy.faults = {"/Auto-moto": [EMPTY], "/Auto-moto?page=2": [EMPTY] * 2, entries[0].path: [EMPTY]}
    copy.faults |= {entries[1].path: [EMPTY] * 9, entries[2].path: [Reply(status=410)]}
    leads = copy.walk()
    assert len(leads) == 16 and leads[0].listing.company_in == entries[0].company_in
    for lead, firm in zip(leads[1:3], firms(3)[1:], strict=True):  # they keep what their cards say
        assert (lead.listing.name, lead.listing.phones, lead.listing.company_in) == (firm.name, [firm.e164], None)
        assert "was not read" in lead.problem


def test_a_page_that_stays_empty_fails_the_run_or_costs_only_its_own_entries(web, caplog):
    copy = Copy(web, {"/Auto-moto/kraj-praha": with_sites(web, 30)})
    copy.faults["/Auto-moto/kraj-praha?page=2"] = [EMPTY] * 9
    with pytest.raises(FirmyError, match="partial=yes"):
        copy.walk(start=f"{ROOT}/Auto-moto/kraj-praha")
    assert len(copy.walk(start=f"{ROOT}/Auto-moto/kraj-praha", partial=True)) == 16
    assert "announces 30 entries, but its pages gave 16" in caplog.text


def test_every_category_is_read_by_default_through_its_subcategories(web):
    entries = with_sites(web, 6)
    lists = {"/Auto-moto": [], "/Auto-moto/Servisy": entries[:3], "/Auto-moto/Bazary": entries[2:4]}
    copy = Copy(web, lists | {"/Vse-pro-firmy": entries[4:]}, links=(*lists, "/stitek/levne"))
    assert [lead.website for lead in copy.walk(category="")] == [entry.website for entry in entries]
    assert len(copy.asked) == 13 + 2 and "/Eroticke_firmy" in copy.asked


def test_a_list_that_falls_short_of_its_total_is_split_by_region_and_district(web, caplog):
    entries = with_sites(web, 9)
    lists = {"/Auto-moto": entries[:3], "/Auto-moto/kraj-praha": entries[2:5], "/Auto-moto/kraj-zlinsky": entries[5:7]}
    lists["/Auto-moto/kraj-zlinsky/vsetin"] = entries[6:]
    copy = Copy(web, lists, {"/Auto-moto": 1009, "/Auto-moto/kraj-zlinsky": 4}, ("/Auto-moto/kraj-zlinsky/vsetin",))
    assert len(copy.walk()) == 9 and "announces 1009 entries, but its pages gave 3" in caplog.text


@pytest.mark.parametrize("past_the_end", [Reply(status=404), redirect("/Auto-moto", 302), "<p>Nic tu není.</p>"])
def test_with_no_total_and_no_pager_paging_goes_on_until_nothing_is_new(web, past_the_end):
    copy = Copy(web, {"/Auto-moto": with_sites(web, 15)}, {"/Auto-moto": None})
    copy.rewrite = lambda html: html.replace("?page=2", "")
    copy.faults["/Auto-moto?page=3"] = [past_the_end]
    assert len(copy.walk()) == 15 and "/Auto-moto?page=4" not in copy.asked


@pytest.mark.slow
def test_a_search_with_a_page_limit_and_details(web, tmp_path):
    copy = Copy(web, {"/?q=v%C3%BDmalba+Praha": with_sites(web, 16)})
    crawl = copy.crawl(tmp_path, query="výmalba", region="praha", pages=1, details="yes")
    assert [record["listings"][0]["emails"] for record in crawl.records] == [[firm.email] for firm in firms(14)]
    assert "announces" not in crawl.log


def test_a_search_with_no_results_is_no_fault_but_finding_no_list_is(web):
    copy = Copy(web, {})
    assert copy.walk(category="", query="nic") == []
    for category in ("Auto-moto/Vzducholode", ""):
        with pytest.raises(FirmyError, match="There is no list at"):
            copy.walk(category)


@pytest.mark.parametrize("rewrite", [str, renamed])
def test_a_detail_page_as_the_start_gives_its_company_and_not_the_similar_ones(web, rewrite):
    copy, firm = Copy(web, {"/Auto-moto": with_sites(web, 4)}, rewrite=rewrite), firms(4)[2]
    [lead] = copy.walk(start=ROOT + copy.entries[2].path)
    assert (lead.website, lead.listing.name, lead.listing.phones) == (firm.url, firm.name, [firm.e164])


def test_paths():
    assert list_paths("/auto-moto/Servisy/, Eroticke-firmy", "kraj-zlinsky/vsetin", "") == [
        "Auto-moto/Servisy/kraj-zlinsky/vsetin",
        "Eroticke_firmy/kraj-zlinsky/vsetin",
    ]
    assert list_paths("", "", "a&page=9#") == ["?q=a%26page%3D9%23"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("Sport", "", ""), "Auto-moto"), (("", "Brno", ""), "jihomoravsky"), (("Auto-moto", "", "x"), "not both")],
)
def test_a_wrong_argument_is_refused_with_the_choices(arguments, message):
    with pytest.raises(FirmyError, match=message):
        list_paths(*arguments)
