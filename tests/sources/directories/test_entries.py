import random

import pytest

from firmy_crawler.extraction.reading.page import open_page
from firmy_crawler.record import Listing
from firmy_crawler.sources.directories.list_pages import ListReader
from firmy_crawler.sources.directories.values import make_lead, values_in_card
from firmy_crawler.sources.directories.websites import listed_website
from tests.sources.directories import layouts
from tests.sources.directories.companies import firms

URL = "http://komora.example/clenove"


def read(content, reader=None):
    return (reader or ListReader()).read(open_page(URL, layouts.framed(content)))


@pytest.mark.parametrize("count", [4, 11])
@pytest.mark.parametrize("layout", layouts.WITH_CONTACTS)
def test_each_entry_gets_its_own_values_and_no_others(layout, count):
    reader = ListReader()
    page = read(layout(firms(count)), reader)
    assert [(entry.name, entry.website) for entry in page.entries] == [
        (firm.name, firm.url.replace("http", "https") if "href" not in layout([firm]) else firm.url)
        for firm in firms(count)
    ]
    for entry, firm in zip(page.entries, firms(count), strict=True):
        card = values_in_card(page.document, entry, {}, reader.boilerplate.contacts())
        listing = make_lead(Listing("id", URL), [card], None).listing
        assert (listing.phones, listing.emails, listing.address) == ([firm.e164], [], firm.address)
        assert listing.company_in == (firm.ico if layout is layouts.table else None)


@pytest.mark.parametrize("layout", [layouts.names_only, layouts.cards])
def test_the_detail_link_is_the_entrys_own(layout):
    page = read(layout(firms(12)) + layouts.pager(1, 3))
    assert [entry.link for entry in page.entries] == [f"http://komora.example/clen/{firm.slug}" for firm in firms(12)]


def test_a_list_of_names_needs_no_pager_to_beat_the_menu():
    assert [entry.name for entry in read(layouts.names_only(firms(20))).entries] == [firm.name for firm in firms(20)]


def test_entries_with_few_details_stay_and_adverts_go():
    full = '<li class="e"><img src="a.png"><h3>{f.name}</h3><p><i>{f.address}</i></p><div><b>{f.phone}</b></div></li>'
    sparse = '<li class="e"><h3>{f.name}</h3></li>'
    advert = '<li class="e reklama"><img src="a.png"><h3>Půjčka</h3><p><i>Hned</i></p><div><b>a levně</b></div></li>'
    listed = firms(8)
    page = read(f"<ul>{layouts.each(listed[:6], full)}{advert}{layouts.each(listed[6:], sparse)}</ul>")
    assert [entry.name for entry in page.entries] == [firm.name for firm in listed]


def test_branches_keep_the_site_that_they_share():
    card = '<div><h3>Lékárna Bylinka {f.street}</h3><p>{f.address}</p><a href="http://bylinka.example/">Web</a></div>'
    assert {entry.website for entry in read(layouts.each(firms(6), card)).entries} == {"http://bylinka.example/"}


@pytest.mark.parametrize(
    "link",
    ['<a href="http://noviny.example/clanky/{f.slug}">Psali o nás</a>', '<a href="/soubory/{f.slug}">cenik.pdf</a>'],
)
def test_an_article_or_a_file_is_no_website(link):
    page = read(layouts.each(firms(5), f"<div><h3>{{f.name}}</h3><p>{{f.address}}</p>{link}</div>"))
    assert [entry.website for entry in page.entries] == [None] * 5


def test_a_menu_and_a_footer_are_no_list():
    links = "".join(f'<li><a href="/{n}">Rubrika číslo {n}</a></li>' for n in range(40))
    columns = "".join(f"<div><h4>Pobočka {n}</h4><p>Tel. 234 555 90{n}</p></div>" for n in range(3))
    html = f"<nav><ul>{links}</ul></nav><main><p>{'Vítejte u nás. ' * 40}</p></main><footer>{columns}</footer>"
    assert ListReader().read(open_page(URL, html)).entries == []


@pytest.mark.parametrize(
    ("text", "website"),
    [
        ("https://alfa.example?utm_source=x&lang=cs&utm_term=", "https://alfa.example/?lang=cs"),
        ("www.alfa.example", "https://www.alfa.example/"),
        ("/ven?kam=http%3A%2F%2Falfa.example%2F", "http://alfa.example/"),
        ("https://www.facebook.com/alfa", "https://www.facebook.com/alfa"),
        ("/clen/alfa", None),
        ("detail.php", None),
        ("https://mapy.com/?x=1", None),
        ("https://c.seznam.cz/click?url=http://alfa.example", None),
        ("https://ares.gov.cz/ekonomicke-subjekty?ico=1", None),
        ("https://cdn.example/logo.png", None),
        ("file:///etc/hosts", None),
        ("http://[", None),
    ],
)
def test_what_counts_as_a_website(text, website):
    assert listed_website(open_page(URL, ""), text) == website


@pytest.mark.slow
def test_any_markup_can_be_read():
    chance = random.Random(3)
    pieces = [
        "<table>",
        "<tr>",
        "<td>",
        "</table>",
        "<dl>",
        "<dt>",
        "<dd>",
        "<h3>",
        "</h3>",
        "<li>",
        "<div class=a>",
        "</div>",
    ]
    pieces += [
        "<b>",
        "</b>",
        "<br>",
        "<!-- x -->",
        "<o:p>",
        "<script>1</script>",
        "Alfa s.r.o.",
        "\x0b737 555 100",
        "\x01www.a.cz",
    ]
    pieces += [
        '<a href="/x">',
        '<a href="http://[">',
        '<a href="//a.cz">',
        "</a>",
        "<svg><a>x</a></svg>",
        '<p class="a:b 1">',
    ]
    for _ in range(300):
        reader = ListReader()
        block = "".join(chance.choices(pieces, k=chance.randrange(12)))
        page = reader.read(open_page(URL, "".join(f"{block} Firma {n}" for n in range(chance.randrange(6)))))
        reader.derived_wrapper(page)
        for entry in page.entries:
            assert entry.name
            values_in_card(page.document, entry, {}, {"Alfa s.r.o."})
    assert ListReader().read(open_page(URL, "<div>" * 5000 + "deep")).entries == []
