from dataclasses import replace

import pytest

from firmy_crawler.enrichment.doubts import differs, doubts_about
from firmy_crawler.record import Branch, Company

ALFA = Company(
    "u-lipy.cz",
    company_name="ALFA TRADE s.r.o.",
    trade_name="Pekárna U Lípy",
    company_in="00123455",
    company_address="náměstí Míru 120/3, 140 00 Praha 4 - Nusle",
    addresses=["Dlouhá 2, 760 01 Zlín"],
    phones=["+420604270318"],
    emails=["info@u-lipy.cz"],
    branches=[Branch(phones=["+420777305912"])],
)


def found(cells, company=ALFA):
    return "; ".join(differs(doubts_about(company, cells)))


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        (
            "Telefon",
            ["604 270 318", "604270318.0", "00420 604-270-318", "603418275, 604270318", "777305912", "neznámý"],
        ),
        ("E-mail", [" INFO@u-lipy.cz", "Info <info@u-lipy.cz>", "jan.novak@u-lipy.cz", "-"]),
        ("IČ", ["123455", "001 23 455", "CZ00123455"]),
        ("Firma", ["Alfa Trade, spol. s r.o.", "alfa trade sro", "Alfa", "Pekarna u Lipy", "U Lípy", "u-lipy.cz"]),
        ("Firma", ["Alfa Trade s.r.o. v likvidaci", "Alfa-Trade s. r. o.", "Alfa Trade s.r.o. - pobočka Zlín"]),
        ("Adresa", ["nám. Míru 3, Praha", "Namesti Miru 120, 14000 Praha 4", "Dlouhá 2", "dlouha 2, zlin", "Zlín"]),
        ("Město", ["Praha", "PRAHA 4", "Prague", "Praha-Nusle", "Zlin", "760 01 Zlín", "Hlavní město Praha"]),
        ("Telefon obchodníka", ["603418275"]),
    ],
)
def test_the_same_in_other_words(header, cells):
    assert [cell for cell in cells if found({header: cell})] == []


@pytest.mark.parametrize(
    ("cells", "fields"),
    [
        ({"Telefon": "604 270 319", "Adresa": "náměstí Míru 7, Praha 4"}, "phones; company_address"),
        ({"E-mail": "obchod@u-lipy.cz"}, "emails"),
        ({"E-mail": "jan.novak@seznam.cz"}, "emails"),
        ({"IČO": "27000001"}, "company_in"),
        ({"Firma": "Alfa Trade a.s."}, "company_name"),
        ({"Firma": "Alfa Invest s.r.o.", "Město": "Ostrava"}, "company_name; city"),
        ({"Ulice": "Dlouhá 2", "Město": "Ostrava"}, "company_address"),
        ({"Firma": "Kovo Beran s.r.o.", "Město": "Praha"}, "company_name"),
        ({"Firma": "Kovo Beran s.r.o.", "Město": "Ostrava"}, "another_company; company_name; city"),
        ({"Firma": "Pekárna Drobek", "Město": "Ostrava"}, "another_company; company_name; city"),
        ({"Firma": "Kovo Beran", "IČO": "27000001"}, "another_company; company_name; company_in"),
        ({"Firma": "Kovo Beran", "Město": "Ostrava", "IČO": "123455"}, "company_name; city"),
        ({"Firma": "Kovo Beran", "Město": "Ostrava", "Tel": "604270318"}, "company_name; city"),
    ],
)
def test_contradictions(cells, fields):
    assert found(cells) == fields


def test_what_the_site_does_not_state_is_no_contradiction():
    cells = {"Firma": "Beta a.s.", "IČO": "27000001", "Adresa": "Polní 6, Aš", "Tel": "603418275", "Mail": "a@beta.cz"}
    assert found(cells, Company("alfa.cz", trade_name="Alfa")) == ""


@pytest.mark.parametrize(
    ("town", "address", "fields"),
    [
        ("Brno", "Polní 6, 664 51 Šlapanice", "city"),
        ("Ústí nad Labem", "Polní 6, 562 01 Ústí nad Orlicí", "city"),
        ("Ústí n. L.", "Polní 6, 400 01 Ústí nad Labem", ""),
        ("Č. Budějovice", "Polní 6, 370 01 České Budějovice", ""),
        ("Poděbrady", "Polní 6, 290 01 Poděbrady", ""),
        ("Tečovice", "Tečovice 45, 763 02 Zlín", ""),
        ("Ostrava", "Brněnská 6, 708 00 Ostrava-Poruba", ""),
        ("Brno", "Brněnská 6, 708 00 Ostrava-Poruba", "city"),
    ],
)
def test_towns(town, address, fields):
    assert found({"Obec": town}, replace(ALFA, company_address=address, addresses=[])) == fields


def test_a_site_that_was_read_in_part_contradicts_no_contact():
    assert found({"IČO": "27000001", "Tel": "603418275", "Obec": "Aš"}, replace(ALFA, status="partial")) == "company_in"


@pytest.mark.parametrize("phones", [["604 270 318"], "603418275, 604270318"])
def test_phones_that_a_pipeline_has_rewritten(phones):
    assert found({"Tel": "+420604270318"}, replace(ALFA, phones=phones)) == ""
