"""Which addresses and pages a crawl fetches, and which record they end in."""

import pytest

from tests.support.crawls import read_output, run_crawl, run_firmy
from tests.support.firms import details, firm, ico, menu, page, timeless
from tests.support.web import Reply, Web, redirect

pytestmark = pytest.mark.slow


def sitemap(kind, entry, *urls):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return Reply(f"<?xml version='1.0'?><{kind}>{entries}</{kind}>", headers={"Content-Type": "application/xml"})


def moved_to(origin):
    return lambda seen: redirect(origin + seen.path)


def translated(switch):
    english = page(switch + menu(Contact="/contact") + "<p>We make furniture to measure.</p>" * 10)
    return {"/": english, "/contact": page("Write to us."), "/c/": page(menu(Kontakt="k")), "/c/k": FOUND}


def credited(credit):
    footer = f"<footer>{credit}</footer>"
    return {"/": page(menu(Kontakt="/k") + footer), "/k": page(menu(Fakturační_údaje="/f") + footer), "/f": FOUND}


TEXT = "<p>Vyrábíme nábytek.</p>"
FOUND = page(details(0))
SHOP_MENU = menu(
    Kontaktní_čočky_na_měsíc_se_slevou="/kontaktni-cocky-mesicni-sleva",
    Contact="/en/contact",
    Kontakty="http://www.shop.example/kontakty/",
    Obchodní_podmínky="/obchodni-podminky/",
    Podmínky_ke_stažení="/obchodni-podminky.pdf",
    Podmínky_ochrany_osobních_údajů="/podminky-ochrany-osobnich-udaju/",
    O_nás="/o-nas/",
    Kontakt="https://agency.example/kontakt",
)
WAYS_TO_THE_DETAILS = {
    "shop": {"/": page(SHOP_MENU), "/kontakty/": page("Pište."), "/obchodni-podminky/": FOUND, "/o-nas/": page(TEXT)},
    "closed-page": {"/": page(menu(Kontakt="/k", GDPR="/g")), "/k": Reply(status=403), "/g": FOUND},
    "query": {"/": page(menu(Více="index.php?page=kontakt")), "/index.php?page=kontakt": FOUND},
    "accents": {"/": page(menu(Více="/o-nás")), "/o-nás": FOUND},
    "second-level": {"/": page(menu(Kontakt="/k")), "/k": page(menu(Fakturační_údaje="/f")), "/f": FOUND},
    "splash": {"/": page(menu(Česky="/cz/", English="/en/")), "/cz/": page(menu(Kontakt="k")), "/cz/k": FOUND},
    "logo": {"/": "<a href='/web.html'><img src=logo.png></a>", "/web.html": page(menu(Kontakt="k")), "/k": FOUND},
    "logo-map": {"/": "<img usemap=#m><map name=m><area href='/firma/'></map>", "/firma/": FOUND},
    "logo-button": {"/": """<img src=logo.png onclick="location.href='/firma/'">""", "/firma/": FOUND},
    "czech-text": translated(menu(CZ="/c/")),
    "czech-flag": translated("<a href='/c/'><img src='/img/flag-cz.png'></a>"),
    "czech-alternate": translated("<link rel=alternate hreflang=cs-CZ href='/c/'>"),
    "frames": {
        "/": "<frameset><frame src=m><frame src=t></frameset>",
        "/m": page(menu(Kontakt="k")),
        "/t": page(TEXT),
        "/k": FOUND,
    },
    "refresh": {"/": "<meta http-equiv=Refresh content='0; URL=web/'>", "/web/": FOUND},
    "script": {"/": "<script>window.location.href = '/web/';</script>", "/web/": FOUND},
    "unlinked-terms": firm() | {"/kontakt": page("Pište."), "/obchodni-podminky": FOUND},
    "usual-path": {"/": page(TEXT), "/kontakty": FOUND},
    "sitemap": {
        "/robots.txt": "Sitemap: https://sitemap.example/index.xml",
        "/index.xml": sitemap(
            "sitemapindex", "sitemap", "https://sitemap.example/posts.xml", "https://sitemap.example/pages.xml"
        ),
        "/pages.xml": sitemap(
            "urlset", "url", "https://sitemap.example/cenik", "\n <![CDATA[https://sitemap.example/firma/kontakt]]>"
        ),
        "/": page(TEXT),
        "/firma/kontakt": FOUND,
    },
}
AGENCIES = {
    "agency-credit": credited(f"Web vytvořila Pixelka s.r.o., IČO {ico(9)}"),
    "agency-unlisted": credited(f"S láskou upekla Pixelka s.r.o., IČO {ico(9)}"),
    "agency-link": credited(f"<a href='https://agency.example/'>Pixelka s.r.o.</a>, IČO {ico(9)}"),
}
LISTED = [
    *(f"{name}.example" for name in WAYS_TO_THE_DETAILS | AGENCIES),
    "old.example", "http://older.example", "new.example", "NEW.example/kontakt", "lone-alias.example",
    "only-www.example", "www.only-bare.example", "only-http.example", "shared-host.example", "to-www.example",
    "https://deep.example/produkt/zidle", "https://no-root.example/web/", "leaves.example", "maze.example",
    "catch-all.example", "branches.example",
]  # fmt: skip


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Web() as web:
        for name, pages in (WAYS_TO_THE_DETAILS | AGENCIES).items():
            web.add(f"{name}.example", pages)
        for host in [
            "new.example",
            "unlisted.example",
            "www.only-www.example",
            "only-bare.example",
            "www.to-www.example",
        ]:
            web.add(host, firm(), certificate_for=host)
        web.add("old.example", moved_to("https://new.example"))
        web.add("older.example", moved_to("https://old.example"))
        web.add("lone-alias.example", moved_to("https://unlisted.example"))
        web.add("to-www.example", moved_to("https://www.to-www.example"))
        web.add("only-http.example", firm(), schemes=["http"])
        web.add("shared-host.example", firm(), schemes=["http"])
        web.add("shared-host.example", firm(9), schemes=["https"], certificate_for="neighbour.example")
        web.add("deep.example", firm() | {"/produkt/zidle": page(TEXT)})
        web.add("no-root.example", {"/web/": FOUND})
        web.add("leaves.example", firm() | {"/kontakt": redirect("https://agency.example/kontakt")})
        web.add("agency.example", firm(9))
        web.add(
            "maze.example",
            lambda seen: page(
                seen.path + "".join(menu(Kontakt=f"{seen.path}{n}", GDPR=f"{seen.path}g{n}") for n in range(9))
            ),
        )
        towns = {f"/{town}": page(f"Pobočka {town}") for town in ("a", "b", "c", "d")}
        branches = menu(Kontakt="/kontakt", **{f"Pobočka_{path[1:]}": path for path in towns})
        web.add("branches.example", firm() | towns | {"/": page(branches)})
        web.add("catch-all.example", lambda _: page(TEXT))
        folder = tmp_path_factory.mktemp("sites")
        crawl = run_crawl(folder, "sites", web=web, urls=",".join(LISTED), save_pages="pages.jsonl")
        assert crawl.code == 0, crawl.log
        yield web, crawl, folder


@pytest.mark.parametrize("name", WAYS_TO_THE_DETAILS)
def test_finds_the_page_with_the_details(crawled, name):
    assert crawled[1].by_id[f"{name}.example"]["company_in"] == ico(0)


@pytest.mark.parametrize("name", AGENCIES)
def test_an_agencys_identifier_does_not_end_the_search(crawled, name):
    assert "/f" in crawled[0].paths(f"{name}.example")


def test_fetches_the_best_page_of_each_kind_and_no_more(crawled):
    assert crawled[0].paths("shop.example") == [
        "/robots.txt",
        "/",
        "/kontakty/",
        "/obchodni-podminky/",
        "/podminky-ochrany-osobnich-udaju/",
        "/o-nas/",
    ]


@pytest.mark.parametrize(
    ("site", "url"),
    [
        ("new.example", "https://new.example/"),
        ("only-www.example", "https://www.only-www.example/"),
        ("only-bare.example", "https://only-bare.example/"),
        ("only-http.example", "http://only-http.example/"),
        ("shared-host.example", "http://shared-host.example/"),
        ("to-www.example", "https://www.to-www.example/"),
        ("deep.example", "https://deep.example/"),
        ("no-root.example", "https://no-root.example/web/"),
    ],
)
def test_finds_the_home_page(crawled, site, url):
    record = crawled[1].by_id[site]
    assert (record["url"], record["company_in"]) == (url, ico(0))


def test_a_redirected_robots_file_serves_both_hosts(crawled):
    assert crawled[0].paths("www.to-www.example") == ["/robots.txt", "/", "/kontakt"]


def test_inputs_that_redirect_to_one_site_give_one_record(crawled):
    _, crawl, _ = crawled
    assert [record["id"] for record in crawl.records].count("new.example") == 1
    assert sorted(crawl.by_id["new.example"]["aliases"]) == ["old.example", "older.example"]
    assert crawl.by_id["unlisted.example"]["aliases"] == ["lone-alias.example"]
    assert not {"old.example", "older.example", "lone-alias.example"} & set(crawl.by_id)


def test_a_few_branches_are_read(crawled):
    assert crawled[0].paths("branches.example") == ["/robots.txt", "/", "/kontakt", "/a", "/b", "/c"]


def test_stays_on_the_site(crawled):
    assert crawled[0].paths("agency.example") == []
    assert crawled[1].by_id["leaves.example"]["company_in"] is None


def test_endless_links_end_at_the_page_limit(crawled):
    assert len(crawled[0].paths("maze.example")) <= 8


def test_saved_pages_give_the_same_records(crawled):
    _, crawl, folder = crawled
    assert run_firmy(folder, "extract", "pages.jsonl", "-o", "again.jsonl").returncode == 0
    again = {record["id"]: record | {"aliases": []} for record in timeless(read_output(folder / "again.jsonl"))}
    whole = {
        record["id"]: record | {"aliases": []} for record in timeless(crawl.records) if record["status"] != "partial"
    }
    assert whole == {site: again[site] for site in again.keys() - {"closed-page.example"}}


def test_a_page_that_only_repeats_the_home_page_is_not_kept(crawled):
    saved = read_output(crawled[2] / "pages.jsonl")
    assert [page["url"] for page in saved if page["id"] == "catch-all.example"] == ["https://catch-all.example/"]
