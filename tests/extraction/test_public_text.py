import random

import pytest

from firmy_crawler.extraction.aggregation.redaction import public_text, without_contacts
from firmy_crawler.extraction.stages import extract_site
from firmy_crawler.items import Page, Site
from firmy_crawler.text import digits

CONTACTS = [
    "+421 905 318 264",
    "0049 (0)171 / 3182 645",
    "731.318.264",
    "73 13 18 26 4",
    "731–318–264",
    "dana.vrbova@alfa.example",
    "vrbova @ alfa . example",
    "vrbova(a)alfa.example",
    "vrbova [at] alfa [dot] example",
    "dana tečka vrbova zavináč alfa tečka example",
    "vrbova(zavinac)alfa.example",
    "vrbova-ZAVINÁČ-alfa.example",
    "vrbova at alfa.example",
    "vrbova_at_alfa.example",
    "vrbova＠alfa.example",
    "vrbova@",
]


@pytest.mark.parametrize("contact", CONTACTS)
def test_a_contact_in_any_spelling_goes(contact):
    left = without_contacts(f"Účtárna: {contact}, první patro", set())
    assert not digits(left)
    assert "vrbova" not in left
    assert left.startswith("Účtárna: ")
    assert left.endswith(", první patro")


@pytest.mark.parametrize("text", ["Polní 12, 602 00 Brno", "Od roku 1994 za 12 500 Kč", "Lze platit (a) kartou"])
def test_ordinary_text_stays(text):
    assert without_contacts(text, set()) == text


def test_no_number_survives_its_separators():
    dice = random.Random(1)
    for _ in range(500):
        number = "".join(dice.choice("0123456789") + dice.choice(["", "", " ", "-", " / ", "."]) for _ in range(9))
        assert not digits(without_contacts(f"tel. {number} Vrbová", {"603418275"}))


def test_the_index_holds_the_records_contacts_and_no_others():
    html = """<footer>Alfa s.r.o., IČO: 00123455, tel. +420 603 418 275, info@alfa.example</footer>
        <p>Zástupce pro Slovensko: +421 905 318 264, vrbova (a) alfa.example</p>"""
    site = Site("alfa.example", [Page("https://alfa.example/", html)])
    company = extract_site(site)
    company.emails = ["info@alfa.example"]
    [text] = public_text(site)
    assert all(value in text for value in ("00123455", "603 418 275", "info@alfa.example", "Slovensko"))
    assert "905" not in text
    assert "vrbova" not in text


def test_the_index_holds_a_sole_traders_name_and_no_employees():
    html = """<main><p>Zakázky přijímá Ing. Petra Vrbová, pan Dlátko vede dílnu.</p><p>Pilař Tomáš, truhlář</p></main>
        <footer>Provozovatel: Jan Hoblík, IČO: 00123455</footer>"""
    site = Site("hoblik.example", [Page("https://hoblik.example/", html)])
    assert extract_site(site).company_name == "Jan Hoblík"
    [text] = public_text(site)
    assert [word for word in ("Petra", "Vrbová", "Dlátko", "Pilař", "Tomáš") if word in text] == []
    assert all(word in text for word in ("Jan Hoblík", "Zakázky", "truhlář"))
