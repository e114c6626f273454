"""No record holds the identity of a portal, a wall, a host or a neighbour on the same server."""

import pytest

from tests.support.crawls import run_crawl
from tests.support.firms import details, firm, ico, menu, page
from tests.support.web import Web, redirect

pytestmark = pytest.mark.slow

STRANGER = f"<footer>{details(9)}</footer>"
PORTAL_MENU = menu(Kontakt="/kontakt", Hory="/hory", Lázně="/lazne")


def moved_to(origin):
    return lambda seen: redirect(origin + seen.path)


def to(url):
    return {"/": redirect(url)}


def tenant(name):
    return page(f"{PORTAL_MENU}<h1>{name}</h1><p>Pokoje pod horami.</p>{STRANGER}", title=f"{name} | Postele")


WALL = page(f"<h1>Než budete pokračovat</h1><p>Potřebujeme váš souhlas.</p>{STRANGER}", title="Brána")
OTHERS = {
    "postele.example": {
        "/": page(f"{PORTAL_MENU}<h1>Ubytování</h1><p>Penzion Lípa, Penzion Buk</p>{STRANGER}", title="Postele"),
        "/ubytovani/lipa": tenant("Penzion Lípa"),
        "/ubytovani/buk": tenant("Penzion Buk"),
        "/?id=7": tenant("Chata Smrk"),
        "/zruseno": redirect("/"),
    },
    "chalupy-sumava.example": {
        "/": page(f"{PORTAL_MENU}<h1>Chalupy na Šumavě</h1>{STRANGER}", title="Chalupy Šumava"),
        "/detail/7": tenant("Chalupa U Jelena"),
    },
    "rasple-naradi.example": {"/": page("<footer>© 2026 Rašple s.r.o.</footer>"), "/firma": page(details(0))},
    "brana.example": lambda _: WALL,
    "oblak.example": {"/": page(f"<h1>Rychlý webhosting</h1>{PORTAL_MENU}{STRANGER}", title="Oblak")},
    "new-a.example": {"/": redirect("/cs/truhlarstvi"), "/cs/truhlarstvi": page(details(0))},
    "new-b.example": {"/": redirect("/cs/truhlarstvi"), "/cs/truhlarstvi": page(details(0))},
    "new-c.example": {"/cs/": page(details(0))},
    "new-d.example": {"/": page("<p>Vítejte.</p>", title="Pila Javor"), "/o-pile": page(details(0))},
    "fosna-group.example": {"/divize/drevo": page(details(0))},
    "shop-e.example": firm(),
    "new-f.example": {"/": page("<h1>Timber</h1><footer>© Dřevo Jasan s.r.o.</footer>"), "/firma": page(details(0))},
    "new-g.example": {"/": "<meta http-equiv=refresh content='0;url=/firma'>", "/firma": page(details(0))},
    "new-h.example": lambda _: page(details(0)),
    "new-i.example": lambda _: page(details(0)),
    "zavora.example": {"/": page(f"<h1>Moment</h1><p>S partnery zpracováváme údaje o vás.</p>{STRANGER}", title="Z")},
}
NOT_THEIRS = {
    "penzion-lipa.example": ("no_website", to("https://postele.example/ubytovani/lipa")),
    "penzion-buk.example": ("no_website", to("https://postele.example/ubytovani/buk")),
    "chata-smrk.example": ("no_website", to("https://postele.example/?id=7")),
    "chalupy.example": ("no_website", to("https://chalupy-sumava.example/detail/7")),
    "framed.example": ("no_website", {"/": "<frameset><frame src='https://postele.example/ubytovani/buk'></frameset>"}),
    "left.postele.example": ("no_website", to("https://postele.example/")),
    "walled-a.example": ("blocked", to("https://brana.example/?return=https://walled-a.example/")),
    "walled-b.example": ("blocked", to("https://brana.example/dotaz")),
    "walled-c.example": ("blocked", to("https://brana.example/")),
    "walled-d.example": ("blocked", to("https://zavora.example/")),
    "dropped.example": ("no_website", to("https://postele.example/zruseno")),
    "routed.example": ("no_website", to("https://postele.example/#!/detail/7")),
    "refreshed.example": ("no_website", {"/": "<meta http-equiv=refresh content='0;url=//postele.example/#/buk'>"}),
    "unused.example": ("no_website", to("https://oblak.example/")),
}
MOVED = {
    "old-a.example": ("new-a.example", moved_to("https://new-a.example")),
    "old-b.example": ("new-b.example", to("https://new-b.example/cs/truhlarstvi")),
    "old-c.example": ("new-c.example", to("https://new-c.example/cs/")),
    "pila-javor.example": ("new-d.example", to("https://new-d.example/o-pile")),
    "fosna.example": ("fosna-group.example", to("https://fosna-group.example/divize/drevo")),
    "drevo-jasan.example": ("new-f.example", to("https://new-f.example/firma")),
    "rasple.example": ("rasple-naradi.example", to("https://rasple-naradi.example/firma")),
    "old-g.example": ("new-g.example", to("https://new-g.example/firma")),
    "old-h.example": ("new-h.example", to("https://new-h.example/index.php?page=uvod")),
    "old-i.example": ("new-i.example", to("https://new-i.example/?from=old-i.example")),
    "eshop.shop-e.example": ("shop-e.example", to("https://shop-e.example/")),
}
FOREIGN = {"certificate_for": "neighbour.example"}
# What the server shows over https, and under which certificate. Over http it shows the firm's own site.
SHARED = {
    "common-name.example": (firm(9), {"common_name": "neighbour.example"}),
    "default-certificate.example": ({"/": page(details(9), title="Soused")}, {"common_name": "localhost"}),
    "to-inner-page.example": (firm(9) | {"/": redirect("/cs/"), "/cs/": page(details(9))}, FOREIGN),
    "to-neighbour.example": (moved_to("https://neighbour.example"), FOREIGN),
    "foreign-robots.example": (firm(9) | {"/robots.txt": "User-agent: *\nDisallow: /"}, FOREIGN),
}
# Over http, these only redirect to https.
UPGRADED = {"upgraded.example": firm(9), "hoblovna.example": {"/": page(details(0), title="Hoblovna Brno")}}
SOFT_404 = page(f"<h1>Slepá ulička</h1>{STRANGER}<a href='https://oblak.example/'>Oblak</a>", title="Oblak")
LOST = {
    "linked.example": firm() | {"/kontakt": SOFT_404},
    "guessed.example": {"/": page("<h1>Hračky</h1>"), "/kontakt": page(f"<h1>Kdepak</h1>{STRANGER}", title="Kdepak")},
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Web() as web:
        for host, pages in (OTHERS | LOST | {host: pages for host, (_, pages) in (NOT_THEIRS | MOVED).items()}).items():
            web.add(host, pages)
        web.add("neighbour.example", firm(9), **FOREIGN)
        for host, (pages, certificate) in SHARED.items():
            web.add(host, firm(), schemes=["http"])
            web.add(host, pages, schemes=["https"], **certificate)
        for host, pages in UPGRADED.items():
            web.add(host, moved_to(f"https://{host}"), schemes=["http"])
            web.add(host, pages, schemes=["https"], **FOREIGN)
        web.add("self-signed.example", firm(), common_name="localhost")
        urls = ",".join([*NOT_THEIRS, *MOVED, *SHARED, *UPGRADED, *LOST, "self-signed.example"])
        yield run_crawl(tmp_path_factory.mktemp("strangers"), "sites", web=web, urls=urls).by_id


@pytest.mark.parametrize("site", NOT_THEIRS)
def test_a_redirect_to_a_stranger_merges_nothing(crawled, site):
    assert crawled[site]["status"] == NOT_THEIRS[site][0], crawled[site]["status_detail"]


@pytest.mark.parametrize("site", MOVED)
def test_a_firm_that_has_moved_is_followed(crawled, site):
    record = crawled[MOVED[site][0]]
    assert (record["aliases"], record["company_in"]) == ([site], ico(0))


@pytest.mark.parametrize("site", SHARED)
def test_shared_hosting_is_read_over_http(crawled, site):
    assert (crawled[site]["url"], crawled[site]["company_in"]) == (f"http://{site}/", ico(0))


def test_a_foreign_certificate_after_a_redirect_needs_the_page_to_name_the_site(crawled):
    assert crawled["upgraded.example"]["status"] == "unreachable"
    assert "certificate" in crawled["upgraded.example"]["status_detail"]
    assert crawled["hoblovna.example"]["company_in"] == ico(0)


def test_a_certificate_that_names_nobody_is_no_fault_by_itself(crawled):
    assert crawled["self-signed.example"]["url"] == "https://self-signed.example/"


def test_no_record_is_the_strangers(crawled):
    assert ico(9) not in str(crawled)
