"""Which links count as which kind of page, in the forms that Czech site builders write."""

import random

import pytest

from firmy_crawler.extraction.reading.page import read_page
from firmy_crawler.fetching.links import Links
from firmy_crawler.fetching.visit import FIRST_CHOICES
from firmy_crawler.items import Page

HOME = "https://hoblik.example/"


def chosen(*links):
    ranking = Links("hoblik.example", HOME)
    ranking.add_page(read_page(Page(HOME, "".join(f'<p><a href="{href}">{text}</a>' for text, href in links))))
    return {kind: url for kind in FIRST_CHOICES if (url := ranking.best(kind))}


@pytest.mark.parametrize(
    ("text", "href", "kind"),
    [
        ("", "/index.php?option=com_contact&view=contact&id=1", "contact"),
        ("Kontakt", "/?page_id=12", "contact"),
        ("", "/?kontakt", "contact"),
        ("", "/kontakt-2/", "contact"),
        ("Kde nás najdete", "mapa.html#dilna", "contact"),
        ("Fakturační údaje", "/u", "legal"),
        ("Obchodní podmínky", "/clanky/obchodni-podminky/", "terms"),
        ("", "/content/3-obchodni-podminky", "terms"),
        ("VOP", "https://eshop.hoblik.example/vop", "terms"),
        ("Podmínky ochrany osobních údajů", "/podminky-ochrany-osobnich-udaju/", "privacy"),
        ("Informace o zpracování osobních údajů", "/informace/", "privacy"),
        ("O NÁS", "/home/", "about"),
        ("Prodejny", "/cs/prodejny", "branches"),
        ("Kontaktní čočky", "/kontaktni-cocky/", None),
        ("Jak navázat oční kontakt se psem", "/blog/kontakt-se-psem", None),
        ("Přihlásit", "/login/?backTo=%2Fkontakty%2F", None),
        ("Obchodní podmínky", "/soubory/vop.pdf?v=2", None),
        ("Kontakt", "index.html#kontakt", None),
        ("Kontakt", "javascript:void(0)", None),
        ("Kontakt", "https://jiny-hoblik.example/kontakt", None),
        ("Zásady cookies (EU)", "/zasady-cookies-eu/", None),
    ],
)
def test_kind(text, href, kind):
    assert list(chosen((text, href))) == ([kind] if kind else [])


@pytest.mark.parametrize(
    "worse",
    [("Contact", "/en/contact"), ("Napište nám", "/napiste-nam"), ("Kontakt pro média", "/media/kontakt-pro-media")],
)
def test_the_plain_czech_page_wins(worse):
    assert chosen(worse, ("Kontakt", "/kontakt")) == {"contact": f"{HOME}kontakt"}


@pytest.mark.slow
def test_no_link_leads_off_the_site():
    pieces = [
        "kontakt",
        "/",
        "//",
        "http:",
        "hoblik.example",
        "jinde.example",
        "@",
        ".",
        "..",
        ":",
        "?",
        "#",
        "\\",
        "[",
        "%",
        " ",
    ]
    generator = random.Random(7)
    urls = [url for _ in range(3000) for url in chosen(("Kontakt", "".join(generator.choices(pieces, k=5)))).values()]
    assert len(urls) > 1000
    assert all(url.split("/")[2].endswith("hoblik.example") for url in urls)
