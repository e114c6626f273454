"""The `directory` spider, given nothing but the address of a list."""

import pytest
from firmy_crawler.spiders.directory import DirectorySpider
from w3lib.url import url_query_parameter

from firmy_crawler.domains import site_host
from firmy_crawler.errors import FirmyError
from tests.sources.directories import layouts
from tests.sources.directories.companies import add_sites, firms
from tests.sources.directories.walking import Discovery, walk
from tests.support.crawls import run_crawl
from tests.support.web import Reply, redirect

HOST = "komora.example"
START = f"http://{HOST}/clenove"
PAGE_SIZE = 8


def paged(layout, listed):
    count = -(-len(listed) // PAGE_SIZE)

    def page(seen):
        number = int(url_query_parameter(seen.path, "strana") or 1)
        shown = listed[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        return layouts.framed(f"<h1>Členové</h1>{layout(shown)}{layouts.pager(number, count)}")

    return {"/clenove": page} | {f"/clenove?strana={number}": page for number in range(1, count + 1)}


def crawl_directory(folder, web, start=START, settings=None, **arguments):
    settings = {"FIRMY_DIRECTORY_DELAY": 0} | (settings or {})
    return run_crawl(folder, "directory", web=web, start=start, settings=settings, **arguments)


@pytest.mark.slow
def test_a_list_with_websites_becomes_records(web, tmp_path):
    listed = firms(17)  # so that the last page has one entry
    add_sites(web, listed)
    web.add(HOST, paged(layouts.cards, listed))
    crawl = crawl_directory(tmp_path, web)
    assert [(record["id"], record["company_in"], record["phones"], record["emails"]) for record in crawl.records] == [
        (firm.host, firm.ico, [firm.e164], []) for firm in listed
    ], crawl.log
    assert web.paths(HOST) == ["/robots.txt", "/clenove", "/clenove?strana=2", "/clenove?strana=3"]


@pytest.mark.parametrize("layout", [layouts.table, layouts.cards, layouts.definitions])
def test_every_page_is_read_though_the_last_has_one_entry(web, layout):
    web.add(HOST, paged(layout, firms(17)))
    found = [(site_host(lead.website), lead.listing.phones, lead.listing.emails) for lead in walk(web, [START])]
    assert found == [(firm.host, [firm.e164], []) for firm in firms(17)]
    assert web.paths(HOST) == ["/clenove", "/clenove?strana=2", "/clenove?strana=3"]


@pytest.mark.slow
def test_detail_pages_give_their_own_company_and_nothing_else(web, tmp_path):
    listed = firms(10)
    add_sites(web, listed)
    details = {f"/clen/{firm.slug}": layouts.detail(firm, listed[-2:], website=firm.index > 1) for firm in listed[:8]}
    details[f"/clen/{listed[8].slug}"] = redirect(listed[8].url)
    details[f"/clen/{listed[9].slug}"] = layouts.framed("<h1>Přihlášení</h1><p>Potíže hlaste na 234 555 902.</p>")
    web.add(HOST, paged(layouts.names_only, listed) | details)
    crawl = crawl_directory(tmp_path, web)
    assert [record["id"] for record in crawl.records] == [
        firm.host if 1 < firm.index < 9 else f"{HOST}/clen/{firm.slug}" for firm in listed
    ], crawl.log
    for record, firm in zip(crawl.records[:8], listed, strict=False):
        entry = record["listings"][0]
        assert (entry["name"], entry["company_in"], entry["address"]) == (firm.name, firm.ico, firm.address)
        assert (entry["phones"], entry["emails"]) == ([firm.e164], [])
    assert (crawl.records[9]["company_name"], crawl.records[9]["phones"]) == (listed[9].name, [])


@pytest.mark.parametrize(
    ("following", "requests"), [("/clenove", 1), ("/clenove?strana={}", 2)], ids=["loop", "nothing new"]
)
def test_paging_stops(web, following, requests):
    def page(_):
        count = len(web.requests)
        entries = layouts.cards(firms(4)).replace("/clen/", f"/session-{count}/")
        return layouts.framed(f'{entries}<div class="pager"><a href="{following.format(count + 1)}">Další</a></div>')

    web.add(HOST, page)
    assert (len(walk(web, [START])), len(web.requests)) == (4, requests)


@pytest.mark.slow
def test_robots_txt_keeps_the_crawl_from_later_pages_and_details(web, tmp_path):
    web.add(
        HOST, paged(layouts.names_only, firms(10)) | {"/robots.txt": "User-agent: *\nDisallow: /*?\nDisallow: /clen/"}
    )
    crawl = crawl_directory(tmp_path, web)
    assert (crawl.code, len(crawl.records), web.paths(HOST)) == (0, PAGE_SIZE, ["/robots.txt", "/clenove"])
    assert "The list stops before" in crawl.log and "8 of the directory's detail pages were not read" in crawl.log


def test_a_broken_page_fails_the_run_which_continues_from_that_page(web):
    pages, run = paged(layouts.table, firms(10)), Discovery()
    web.add(HOST, pages | {"/clenove?strana=2": Reply(status=500)})
    with pytest.raises(FirmyError, match="strana=2: HTTP 500"):
        walk(web, [START], run=run)
    web.add(HOST, pages)
    assert [lead.website for lead in walk(web, [START], run=run)] == [firm.url for firm in firms(10)[PAGE_SIZE:]]


@pytest.mark.slow
def test_a_users_wrapper_is_used(web, tmp_path):
    add_sites(web, firms(4))
    web.add(HOST, paged(layouts.table, firms(4)))
    (tmp_path / "w.toml").write_text('entry = "tr:has(td)"\n[card]\ncategories = "td:first-child"')
    crawl = crawl_directory(tmp_path, web, wrapper="w.toml")
    assert [record["listings"][0]["categories"] for record in crawl.records] == [[firm.trade] for firm in firms(4)]


def test_entries_with_one_name_and_no_link_stay_apart(web):
    row = "<tr><td><b>Výdejna Balíček</b></td><td>{f.address}</td><td>{f.phone}</td></tr>"
    web.add(HOST, {"/clenove": f"<table>{layouts.each(firms(3), row)}</table>"})
    assert [(lead.listing.id, lead.listing.phones) for lead in walk(web, [START])] == [
        (f"{HOST}/vydejna-balicek{suffix}", [firm.e164])
        for suffix, firm in zip(["", "-2", "-3"], firms(3), strict=True)
    ]


def test_a_page_with_no_list_fails_the_run(web):
    web.add(HOST, {"/clenove": "<p>Seznam členů připravujeme.</p>"})
    with pytest.raises(FirmyError, match="No list of entries was found"):
        walk(web, [START])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "-a start=URL"),
        ({"start": "ftp://komora.example"}, "not an http"),
        ({"start": START, "wrapper": "missing.toml"}, "Cannot read the wrapper"),
        ({"start": START, "pages": "0"}, "not a whole number"),
    ],
)
def test_a_wrong_argument_is_refused(arguments, message):
    with pytest.raises(FirmyError, match=message):
        DirectorySpider(**arguments)


def test_a_list_divided_by_initial_letter_is_read_whole(web):
    index = " ".join(f'<a href="/clenove?od={letter}">{letter}</a>' for letter in "LPQST")
    pages = {}
    for letter in "LPQST":
        listed = [firm for firm in firms(14) if firm.name[0] == letter]
        pages[f"/clenove?od={letter}"] = layouts.framed(index + (layouts.table(listed) if listed else "<p>Nikdo.</p>"))
    web.add(HOST, pages)
    assert sorted(lead.website for lead in walk(web, [f"{START}?od=S"])) == sorted(firm.url for firm in firms(14))
    assert len(web.requests) == 5
