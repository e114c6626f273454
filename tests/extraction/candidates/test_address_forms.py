"""What is proposed as an address, before anything is judged."""

import pytest

from firmy_crawler.extraction.candidates.addresses.postal import same_address
from tests.extraction.sites import proposed, record

HOME = "Kovářská 14, 460 01 Liberec"
STRAY_WORDS = [
    "The Czech Republic", "v České republice", "CZE", "Kraj Vysočina", "- Vysočina", "Severní Čechy", "Liberecký kraj", "Rezervace",
    "Cookies | GDPR", "Neplátce DPH", "- Truhlářství Holenda", "u Kauflandu", "v OC Vrbice",
]  # fmt: skip
FORMS = [
    ("kovářská 14, 460 01 liberec", "kovářská 14, 460 01 liberec"),
    ("Adresa: kovářská 14, 460 01 Liberec", "kovářská 14, 460 01 Liberec"),
    ("na hrabovce 14<br>460 01 liberec", "na hrabovce 14, 460 01 liberec"),
    ("Kovářská 14, 562 01 ústí nad orlicí", "Kovářská 14, 562 01 ústí nad orlicí"),
    ("Adresa: Horní Vrbná 85", "Horní Vrbná 85"),
    ("Sídlo: Polní 8, Vrbátky", "Polní 8, Vrbátky"),
    ("<h3>Adresa</h3>Polní 8<br>Zadní Kovářovice", "Polní 8, Zadní Kovářovice"),
    ("Kovářovice 85, okres Tábor", "Kovářovice 85"),
    ("Kovářovice č. p. 85, okr. Tábor", "Kovářovice č. p. 85"),
    ("Kovářovice 85, pošta Tábor, 390 02", "Kovářovice 85, 390 02 Tábor"),
    ("Kovářovice 85, 390 02 p. Tábor", "Kovářovice 85, 390 02 Tábor"),
    ("Kovářovice čp.85, PSČ 39002", "Kovářovice čp.85, 390 02"),
    ("Kovářovice<br>č. p. 85<br>390 02 Tábor", "Kovářovice č. p. 85, 390 02 Tábor"),
    ("Kovářovice, č.p. 85, 390 02 Tábor", "Kovářovice, č.p. 85, 390 02 Tábor"),
    ("Obec Kovářovice<br>85<br>390 02 Tábor", "Kovářovice 85, 390 02 Tábor"),
    ("Obecní úřad Kovářovice 85, 390 02 Tábor", "Kovářovice 85, 390 02 Tábor"),
    ("Kovářská 14<br>Pasáž U Tří lip<br>460 01 Liberec", HOME),
    ("Kovářská 14<br>OC Vrbice, 1. patro<br>460 01 Liberec", HOME),
    ("Kovářská 14, areál bývalé tkalcovny, 460 01 Liberec", HOME),
    ("Kovářská 14 - vchod ze dvora<br>460 01 Liberec", HOME),
    ("Kovářská 14, II. patro, dveře č. 12, 460 01 Liberec", HOME),
    ("Kovářská 14, budova C, 3. NP<br>460 01 Liberec", HOME),
    ("Kovářská 14<br>naproti poště<br>460 01 Liberec", HOME),
    ("Kovářská 14, poštovní přihrádka 7, 460 01 Liberec", HOME),
    ("Kovářská 14<br>P.O.BOX č. 117<br>460 01 Liberec", HOME),
    ("Kovářská 14, PO Box 7, 460 01 Liberec", HOME),
    ("P. O. Box 7, Kovářská 14, 460 01 Liberec", HOME),
    ("P. O. Box 7, 460 01 Liberec", "P. O. Box 7, 460 01 Liberec"),
    ("OC Vrbice, Kovářská 14, 460 01 Liberec", HOME),
    ("Kovářská 14; 460 01 Liberec", HOME),
    ("Kovářská 14 / 460 01 Liberec", HOME),
    ("Kovářská 14 ● 460 01 Liberec", HOME),
    ("Kovářská 14, 460 01 Liberec. Na Slovensku nepůsobíme.", HOME),
    ("Kovářská 14, 186 00 Praha 8. Na poště nás nehledejte.", "Kovářská 14, 186 00 Praha 8"),
    ("Kovářská 14, 460 01 Liberec - Prodejna", HOME),
    ("Kovářská 14, 460 01 Liberec Telefonicky", HOME),
    ("Kovářská 14, 460 01 Liberec Ing. Jan Veselý", HOME),
    ("Kovářská 14, 460 01 Liberec Po–Pá 8–16", HOME),
    ("Kovářská 14, 460 01 Liberec u nádraží", HOME),
    ("Kovářská 14, 460 01 Liberec – Česká republika", HOME),
    ("Kovářská 14, Liberec, Česká republika, 460 01", HOME),
    ("Kovářská 14, Liberec, Liberecký kraj, 460 01", HOME),
    ("Kovářská 14, Liberec (460 01)", HOME),
    ("Kovářská 14, 46 001 Liberec", HOME),
    ("Kovářská 14, 460 01Liberec", HOME),
    ("Kovářská 14, Liberec, PSČ460 01", HOME),
    ("Kovářská 14<br>PSČ a město: 460 01 Liberec", HOME),
    ("Ulice a č. p.: Kovářská 14<br>Obec: Liberec<br>PSČ: 460 01", HOME),
    ("Ulice: Kovářská<br>Číslo popisné: 14<br>PSČ: 460 01<br>Město: Liberec", HOME),
    ("Sídlíme v budově radnice v Kovářské 14, 460 01 Liberec.", "Kovářské 14, 460 01 Liberec"),
    ("Poradna sídlí v budově UK v Kovářské 14, 460 01 Liberec.", "Kovářské 14, 460 01 Liberec"),
    ("Kovářská 14 LIBEREC V, 460 01 LIBEREC", "Kovářská 14, 460 01 LIBEREC"),
    ("Kovářská 14<br>460 01 L i b e r e c", HOME),
    ("Kovářská 14<br>Liberec<br>PSČ 460 01<br>Česká Republika", HOME),
    ("Kovářská 14, 460 01 Liberec XIV-Ruprechtice", "Kovářská 14, 460 01 Liberec XIV-Ruprechtice"),
    ("Kovářská 14, 130 00 Praha 3, Žižkov", "Kovářská 14, 130 00 Praha 3, Žižkov"),
    ("Kovářská 14, 130 00 Praha3", "Kovářská 14, 130 00 Praha3"),
    ("Kovářská 14<br>Praha 10 - Vršovice<br>775 63 90 24", "Kovářská 14, Praha 10 - Vršovice"),
    ("Kovářská 14, Praha-Vršovice", "Kovářská 14, Praha-Vršovice"),
    ("Kovářská 14 v Liberci", "Kovářská 14, Liberec"),
    ("v ulici Kovářská 14 v Českých Budějovicích", "Kovářská 14, České Budějovice"),
    ("v Brně na adrese Kovářská 14.", "Kovářská 14, Brno"),
    ("Kovářská 1184/3a/b, 460 01 Liberec", "Kovářská 1184/3a/b, 460 01 Liberec"),
    ("Kovářská 14 a 16, 460 01 Liberec", "Kovářská 14 a 16, 460 01 Liberec"),
    ("Kovářská 14 , 460 01 Liberec", HOME),
    ("Kovářská ul. 14, 460 01 Liberec", "Kovářská ul. 14, 460 01 Liberec"),
    ("Kovářská ulice 14, 460 01 Liberec", "Kovářská ulice 14, 460 01 Liberec"),
    ("Kovářská č.14, 460 01 Liberec", "Kovářská č.14, 460 01 Liberec"),
    ("Kovářská 14k, 460 01 Liberec", "Kovářská 14k, 460 01 Liberec"),
    ("Třída Tomáše Vrby 14, 760 01 Zlín", "Třída Tomáše Vrby 14, 760 01 Zlín"),
    ("tř. Kpt. Hrabala 14, 602 00 Brno", "tř. Kpt. Hrabala 14, 602 00 Brno"),
    ("nám. T. G. Masaryka 14, 760 01 Zlín", "nám. T. G. Masaryka 14, 760 01 Zlín"),
    ("nám.T.G.Masaryka 14, 760 01 Zlín", "nám.T.G.Masaryka 14, 760 01 Zlín"),
    ("náměstí Dr. E. Beneše 14, 460 01 Liberec", "náměstí Dr. E. Beneše 14, 460 01 Liberec"),
    ("Náměstí Československé armády 14, 460 01 Liberec", "Náměstí Československé armády 14, 460 01 Liberec"),
    ("nábřeží kapitána Hrabala 14, 170 00 Praha 7", "nábřeží kapitána Hrabala 14, 170 00 Praha 7"),
    ("Na Velkém hrádku u řeky 14, 460 01 Liberec", "Na Velkém hrádku u řeky 14, 460 01 Liberec"),
    ("Karla IV. 14, 370 01 České Budějovice", "Karla IV. 14, 370 01 České Budějovice"),
    ("Bratří Vrbů 14, 460 01 Liberec", "Bratří Vrbů 14, 460 01 Liberec"),
    ("Antonína Slavíka 14, 460 01 Liberec", "Antonína Slavíka 14, 460 01 Liberec"),
    ("Bedřicha Vrbičky 14, 460 01 Liberec", "Bedřicha Vrbičky 14, 460 01 Liberec"),
    ("Františka Vrbatina 14, 460 01 Liberec", "Františka Vrbatina 14, 460 01 Liberec"),
    (
        "Rokytnice nad Jizerou 14, 512 44 Rokytnice nad Jizerou",
        "Rokytnice nad Jizerou 14, 512 44 Rokytnice nad Jizerou",
    ),
    ("se sídlem v Praze 4, Kovářská 14, PSČ 140 00", "Kovářská 14, 140 00 Praha 4"),
    ("Jan Veselý Kovářská 14 460 01 Liberec", HOME),
    ("Jan Veselý Vrbice 14, 390 02 Tábor", "Vrbice 14, 390 02 Tábor"),
    ("Prodejna Liberec - Kovářská 14, 460 01 Liberec", HOME),
    ("Kovářská 14<br>Liberec 1<br>460 01<br>Česká republika", "Kovářská 14, 460 01 Liberec 1"),
    ("Brno, Kovářská 14, okres Brno-město, PSČ 602 00", "Kovářská 14, 602 00 Brno"),
    ("Praha 4, Michle, Kovářská 14, PSČ 140 00", "Kovářská 14, 140 00 Praha 4, Michle"),
    ("gen. Vrby 14, 250 01 Brandýs n/L", "gen. Vrby 14, 250 01 Brandýs n/L"),
    ("Areál Tkalcovna, 460 01 Liberec", "Areál Tkalcovna, 460 01 Liberec"),
    ("Kovářská č.p. 1184, č.o. 3, 460 01 Liberec", "Kovářská č.p. 1184, č.o. 3, 460 01 Liberec"),
    ("Kovářská 14, byt č. 3<br>460 01 Liberec", HOME),
    ("Kovářská 14/II. patro<br>460 01 Liberec", HOME),
    ("Kovářská 14 bis, 460 01 Liberec", "Kovářská 14 bis, 460 01 Liberec"),
    ("Dílna je v ulici Polní 8, Kovářovice.", "Polní 8, Kovářovice"),
    ("Kovářská 14, 460 01 Liberec: 603 418 275", HOME),
    *((f"{HOME} {after}", HOME) for after in STRAY_WORDS),
    *((f"Kovářská 14, Liberec, {region}, 460 01", HOME) for region in ("Česko", "Kraj Vysočina", "Česká Republika")),
    ("Kovářská 14, Liberec, 460 01 Zavolejte nám", HOME),
    ("Kovářská 14 areál pily, 460 01 Liberec", HOME),
    ("Kovářská 14.<br>460 01 Liberec", HOME),
    ("Kovářská 14,46001,Liberec", HOME),
    ("Kovářská 14<br>Adresa: 460 01 Liberec", HOME),
    ("Kovářská 14, 460 01 Liberec 33", f"{HOME} 33"),
    ("Kovářská 14, 747 07 Opava 7, Jaktař", "Kovářská 14, 747 07 Opava 7, Jaktař"),
    ("Kovářská 14, 326 00 Plzeň - Slovany", "Kovářská 14, 326 00 Plzeň - Slovany"),
    ("Kovářská 14, 253 01 Hostivice u Prahy", "Kovářská 14, 253 01 Hostivice u Prahy"),
    ("Alena Vrbasová Palackého 14, 460 01 Liberec", "Palackého 14, 460 01 Liberec"),
    ("Františka Palackého 14, 460 01 Liberec", "Františka Palackého 14, 460 01 Liberec"),
    (
        "se sídlem Kovářská 14, 612 00 Brno - Královo Pole zapsaná v rejstříku",
        "Kovářská 14, 612 00 Brno - Královo Pole",
    ),
    ("Kovářská 14, 251 65 Zvánovice Rezervace", "Kovářská 14, 251 65 Zvánovice"),
    ("Kovářská 14, 544 52 Bílé Poličany - Královéhradecký kraj", "Kovářská 14, 544 52 Bílé Poličany"),
    ("Trnava 14, 674 01 Trnava", "Trnava 14, 674 01 Trnava"),
    ("Americká 14, 120 00 Praha 2", "Americká 14, 120 00 Praha 2"),
    ("Slovenská 14, 120 00 Praha 2", "Slovenská 14, 120 00 Praha 2"),
]


@pytest.mark.parametrize(("printed", "expected"), FORMS)
def test_an_address_is_proposed_as_printed(printed, expected):
    assert proposed("addresses", f"<div>{printed}</div>") == [expected]


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("Polní 8, Brno<br>460 01 Liberec, Kovářská 14", ["Polní 8, Brno", HOME]),
        ("Brno, Polní 8<br>Liberec, Kovářská 14", ["Polní 8, Brno", "Kovářská 14, Liberec"]),
        ("Brno<br>Polní 8<br>Liberec<br>Kovářská 14", ["Polní 8, Brno", "Kovářská 14, Liberec"]),
        (
            "<div><h3>Brno</h3>Polní 8</div><div><h3>Liberec</h3>Kovářská 14</div>",
            ["Polní 8, Brno", "Kovářská 14, Liberec"],
        ),
        ("<div><h3>Prodejna Brno</h3>Polní 8<br>Po–Pá 8–16</div>", ["Polní 8, Brno"]),
        ("Brno – Polní 8, Liberec – Kovářská 14", ["Polní 8, Brno", "Kovářská 14, Liberec"]),
        ("Brno, Polní 8, 602 00<br>Liberec, Kovářská 14, 460 01", ["Polní 8, 602 00 Brno", HOME]),
        ("Brno: Polní 8<br>Liberec: Kovářská 14", ["Polní 8, Brno", "Kovářská 14, Liberec"]),
        ("Polní 8, Brno | Kovářská 14, Liberec", ["Polní 8, Brno", "Kovářská 14, Liberec"]),
        ("602 00 Brno, Polní 8<br>460 01 Liberec, Kovářská 14", ["Polní 8, 602 00 Brno", HOME]),
        ("602 00 Brno<br>Polní 8<br><br>460 01 Liberec<br>Kovářská 14", ["Polní 8, 602 00 Brno", HOME]),
        ("Polní 8<br>602 00 Brno<br>Kovářská 14<br>460 01 Liberec", ["Polní 8, 602 00 Brno", HOME]),
    ],
)
def test_each_street_keeps_its_own_town(printed, expected):
    assert sorted(proposed("addresses", f"<div>{printed}</div>")) == sorted(expected)


@pytest.mark.parametrize(
    "printed",
    [
        "Studničná 14, 909 01 Skalica",
        "Hlavná 14, 010 01 Žilina",
        "Hlavná 14, Trnava",
        "Dlhá 14, 851 01 Petržalka",
        "Ringweg 14, 63450 Hanau",
        "Am Markt 14, D-50667 Köln",
        "Marktplatz 14<br>60311 Frankfurt am Main",
        "14 Rue Haute, 75001 Paris",
        "Via Roma 14, 20121 Milano",
        "Polní 14, 602 00 Brod, Chorvatsko",
        "Sídlo: Polní 8, Vrbátky, Slovensko",
        "Adresa: Viz strana 2",
        "Liberec<br>Sparta 3",
    ],
)
def test_a_foreign_address_or_a_lookalike_is_not_proposed(printed):
    assert proposed("addresses", f"<div>{printed}</div>") == []


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("nám. T. G. Masaryka 14, 760 01 Zlín", "Masarykovo náměstí 14, Zlín", True),
        ("nám. ČSA 14, Zlín", "náměstí Československé armády 14, 760 01 Zlín", True),
        ("M. Vrbové 14, Zlín", "Milady Vrbové 1184/14, 760 01 Zlín", True),
        ("č. p. 85, 390 02 Kovářovice", "Kovářovice 85, 390 02 Tábor", True),
        ("č. p. 85, 390 02 Kovářovice", "č. p. 12, 390 02 Kovářovice", False),
        ("Kovářská 14, Praha 8", "Kovářská 14, 180 00 Libeň", True),
        ("Kovářská 14, Prague", "Kovářská 14, 180 00 Praha 8", True),
        ("Kovářská 14, Pilsen", "Kovářská 14, 301 00 Plzeň", True),
        ("28. října 14, Ostrava", "28. října 1184/14, 702 00 Ostrava", True),
        ("28. října 28, Ostrava", "28. října 14, 702 00 Ostrava", False),
        ("Kovářská 14, Nový Jičín", "Kovářská 14, Nový Bor", False),
        ("Horní náměstí 14, Zlín", "Dolní náměstí 14, Zlín", False),
        ("Krátká 1, Poděbrady", "Krátká 1, 290 01 Poděbrady III", True),
        ("Polní 14, Zlín", "Dolní 14, Zlín", False),
    ],
)
def test_one_place_in_two_spellings(one, other, same):
    assert same_address(one, other) is same


@pytest.mark.parametrize(
    ("street", "is_taken"), [("Název ulice 12", False), ("Vzorová 123", False), ("Vzorová 12/3", True)]
)
def test_the_address_of_an_unfilled_template_is_not_taken(street, is_taken):
    company = record(f"<h1>Kontakt</h1><p>Jiskrovna s.r.o.<br>{street}, 628 00 Brno</p>")
    assert company.company_address == (f"{street}, 628 00 Brno" if is_taken else None)
