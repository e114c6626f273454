"""A detail page shows more than its own company."""

import pytest

from firmy_crawler.extraction.reading.page import open_page
from firmy_crawler.record import Listing
from firmy_crawler.sources.directories.boilerplate import read_detail
from firmy_crawler.sources.directories.values import make_lead, values_in_detail
from firmy_crawler.sources.directories.wrapper import Wrapper
from tests.sources.directories.companies import OWN_EMAIL, OWN_PHONE, firms
from tests.sources.directories.layouts import each

FIRM, *OTHERS = firms(4)
URL = f"http://komora.example/clen/{FIRM.slug}"
CONTACTS = 'Tel.: {f.phone}, {f.email}, <a href="{f.url}">www.{f.host}</a>'
NAME = '<a href="/clen/{f.slug}">{f.name}</a>'


def listing(content):
    html = f"<h1>{FIRM.name}</h1>{content}"
    detail = read_detail(open_page(URL, html), FIRM.name, Wrapper(), set())
    return make_lead(Listing("id", URL), [values_in_detail(detail, set())], None).listing


@pytest.mark.parametrize(
    "stranger",
    [
        each(OTHERS, f'<div><a href="/clen/{{f.slug}}"><img src="logo.png"></a><h4>{NAME}</h4>{CONTACTS}</div>'),
        each(OTHERS, f"<h3>{NAME}</h3><p>{CONTACTS}</p>"),
        each(OTHERS, f"{NAME}, {CONTACTS}<br>"),
        each(OTHERS[:1], f"<div>{NAME}<p>{CONTACTS}</p></div>"),
        each(OTHERS[:1], f"<section><div><h2>Podobné firmy</h2></div><p>{{f.name}}, {CONTACTS}</p></section>"),
        f"<footer>Tel.: {OWN_PHONE}, www.kraj.example</footer>",
        f"<p>Chyby hlaste na {OWN_EMAIL}.</p>",
    ],
)
def test_others_contacts_never_fill_an_entry(stranger):
    found = listing(f"<div><p>{FIRM.address}</p></div>{stranger}")
    assert (found.address, found.website, found.phones, found.emails) == (FIRM.address, None, [], [])


@pytest.mark.parametrize("link", ['Obor: <a href="/clen/remesla">Řemesla</a>', '<a href="/clen/jiny">Další člen</a>'])
def test_a_link_to_a_category_or_the_next_entry_costs_nothing(link):
    found = listing(f"<div>{link}<p>{each([FIRM], CONTACTS)}</p></div>")
    assert (found.website, found.phones, found.emails) == (FIRM.url, [FIRM.e164], [FIRM.email])
