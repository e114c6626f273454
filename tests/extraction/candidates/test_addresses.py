from random import Random

import pytest

from firmy_crawler.extraction.candidates.addresses.postal import parse_address, same_address
from tests.extraction.sites import ICO, json_ld, record

PRINTED = [
    ("Kovářská 14, 602 00 Brno", "Kovářská 14, 602 00 Brno"),
    ("Kovářská 14 Jičín 50601", "Kovářská 14, 506 01 Jičín"),
    ("Kovářská 14, Praha 8, 180 00", "Kovářská 14, 180 00 Praha 8"),
    ("Kovářská 14, Kolín 2, 280 02", "Kovářská 14, 280 02 Kolín 2"),
    ("Kovářská 14, Praha 4 - Nusle, PSČ 140 00", "Kovářská 14, 140 00 Praha 4 - Nusle"),
    ("Kovářská 14, PSČ: 140 00, Praha 4", "Kovářská 14, 140 00 Praha 4"),
    ("538 21, Vrbice 61", "Vrbice 61, 538 21 Vrbice"),
    ("538 21 Horní Vrbice 61", "Horní Vrbice 61, 538 21 Horní Vrbice"),
    ("Beroun, Kovářská 1184, 266 01", "Kovářská 1184, 266 01 Beroun"),
    ("Praha 6, Kovářská 1184/3, PSČ 160 00", "Kovářská 1184/3, 160 00 Praha 6"),
    ("Brno - Žabovřesky, Kovářská 1184/3, PSČ 616 00", "Kovářská 1184/3, 616 00 Brno - Žabovřesky"),
    ("266 01 Beroun, Kovářská 1184", "Kovářská 1184, 266 01 Beroun"),
    ("Pod Strání č. ev. 17, 266 01 Beroun", "Pod Strání č. ev. 17, 266 01 Beroun"),
    ("Vrbice č.p. 17, 266 01 Beroun", "Vrbice č.p. 17, 266 01 Beroun"),
    ("č. p. 17, 267 12 Vrbice", "č. p. 17, 267 12 Vrbice"),
    ("9. května 311/4, 390 02 Tábor", "9. května 311/4, 390 02 Tábor"),
    ("28. října 2210/6b<br>702 00 Ostrava", "28. října 2210/6b, 702 00 Ostrava"),
    ("nám. 14. října 8, 150 00 Praha 5", "nám. 14. října 8, 150 00 Praha 5"),
    ("třída 1. máje 88, 753 01 Hranice", "třída 1. máje 88, 753 01 Hranice"),
    ("Kovářská 14, CZ-460 01 Liberec", "Kovářská 14, 460 01 Liberec"),
    ("Kovářská 14, CZ - 46001 Liberec, Czech Republic", "Kovářská 14, 460 01 Liberec"),
    ("Kovářská 14, Liberec", "Kovářská 14, Liberec"),
    ("Kovářská 14<br>Praha 7", "Kovářská 14, Praha 7"),
    ("Liberec, Kovářská 14", "Kovářská 14, Liberec"),
    ("Kovářská 14 (vchod ze dvora), 460 01 Liberec", "Kovářská 14, 460 01 Liberec"),
    ("Kovářská 14, 2. patro<br>460 01 Liberec", "Kovářská 14, 460 01 Liberec"),
    ("Kovářská 14<br>budova B<br>460 01 Liberec", "Kovářská 14, 460 01 Liberec"),
    ("Kovářská 14, P.O. Box 21, 460 01 Liberec", "Kovářská 14, 460 01 Liberec"),
    ("Kovářská 14<br>460 01<br>Liberec", "Kovářská 14, 460 01 Liberec"),
    ("Kovářská 14<br>Liberec<br>460 01", "Kovářská 14, 460 01 Liberec"),
    ("Kovářská 140/2, Libeň, 180 00 Praha 8", "Kovářská 140/2, Libeň, 180 00 Praha 8"),
    ("Kovářská 14 | 460 01 Liberec | Česká republika", "Kovářská 14, 460 01 Liberec"),
    ("ul. Kovářská 14, 460 01 Liberec 3", "Kovářská 14, 460 01 Liberec 3"),
    ("Zadní Vrbná 9<br>582 91 Světlá nad Sázavou", "Zadní Vrbná 9, 582 91 Světlá nad Sázavou"),
    ("U Tří lip 5, 738 01 Frýdek-Místek", "U Tří lip 5, 738 01 Frýdek-Místek"),
    ("J. V. Sládka 5, 738 01 Frýdek - Místek", "J. V. Sládka 5, 738 01 Frýdek - Místek"),
    ("Jana Kovaříka 5, 357 35 Chodov u Karlových Varů", "Jana Kovaříka 5, 357 35 Chodov u Karlových Varů"),
    ("Kpt. Hrabala 5, 592 31 Nové Město na Moravě", "Kpt. Hrabala 5, 592 31 Nové Město na Moravě"),
    ("náměstí Jiřího z Vrbic 5, 290 01 Poděbrady", "náměstí Jiřího z Vrbic 5, 290 01 Poděbrady"),
    ("Hrabalovo náměstí 5, 290 01 Poděbrady tel. 603 418 275", "Hrabalovo náměstí 5, 290 01 Poděbrady"),
    ("Jiskrovna s.r.o. Kovářská 14 460 01 Liberec", "Kovářská 14, 460 01 Liberec"),
    ("Kovářská 214 460 01 Liberec", "Kovářská 214, 460 01 Liberec"),
    ("Kovářská 14,46001 Liberec", "Kovářská 14, 460 01 Liberec"),
    ("<span>Kovářská 14</span><span>460 01 Liberec</span>", "Kovářská 14, 460 01 Liberec"),
    ("Najdete nás na adrese Kovářská 14, 460 01 Liberec. Parkovat lze ve dvoře.", "Kovářská 14, 460 01 Liberec"),
    ("Kovářská 14, 460 01 Liberec, okres Liberec", "Kovářská 14, 460 01 Liberec"),
    ("Ulice: Kovářská 14<br>Město: Liberec<br>PSČ: 460 01", "Kovářská 14, 460 01 Liberec"),
    ("KOVÁŘSKÁ 14, 460 01 LIBEREC", "KOVÁŘSKÁ 14, 460 01 LIBEREC"),
    ("Kovářská 869/II, 377 01 Jindřichův Hradec", "Kovářská 869/II, 377 01 Jindřichův Hradec"),
    ("Kovářská II 14, 370 01 Č. Budějovice", "Kovářská II 14, 370 01 Č. Budějovice"),
    ("Kovářská 14-16, 460 01 Liberec", "Kovářská 14-16, 460 01 Liberec"),
    ("Kovářská 14, 460 01 Liberec<br>Lhotka 3 km", "Kovářská 14, 460 01 Liberec"),
    ("Kovářská 14 (vchod ze dvora)<br>Mladá Boleslav", "Kovářská 14, Mladá Boleslav"),
    ("Beroun, Kovářská 14, 266 01. Nejsme plátci DPH.", "Kovářská 14, 266 01 Beroun"),
    ("Vrbice 61, 538 21<br>Napište nám", "Vrbice 61, 538 21"),
]


@pytest.mark.parametrize(("printed", "expected"), PRINTED)
def test_an_address_is_read_in_any_usual_form(printed, expected):
    company = record(f"<h1>Jiskrovna</h1><h2>Adresa</h2><p>{printed}</p>")
    assert (company.company_address, company.addresses) == (expected, [])


def test_the_seat_also_comes_in_parts():
    company = record("<p>Sídlo: Kovářská 140/2, 18000 Praha 8</p>")
    assert (company.street, company.postcode, company.city) == ("Kovářská 140/2", "180 00", "Praha 8")


@pytest.mark.parametrize(
    "text",
    [
        "Kotel Vulkan 24, 61900 Kč včetně montáže",
        "Model 3<br>45 900 Kč",
        "Skladem 12<br>39001 Hodnocení",
        "Certifikát ISO 14001 Ekologie",
        "Sídlo: Obchodná 12, 811 06 Bratislava",
        "Hauptstraße 12, 10115 Berlin",
        "© 2024 Jiskrovna, Liberec",
        "Působíme v Praze 4 a Brně",
        "Turnaj 2023, Liberec",
        "Liberec",
    ],
)
def test_what_only_looks_like_a_czech_address_is_left_out(text):
    assert record(f"<p>{text}</p>").company_address is None


SHOP, SEAT = "Tržní 5, 460 01 Liberec", "Kovářská 14, 466 01 Jablonec nad Nisou"
SHOP_DATA = json_ld(
    '{"@type": "Store", "address": {"streetAddress": "Tržní 5", "postalCode": "46001", "addressLocality": "Liberec"}}'
)


@pytest.mark.parametrize(
    "pages",
    [
        {"obchodni_podminky": f"<p>Prodávajícím je Jiskrovna s.r.o., se sídlem {SEAT}, IČO {ICO}.</p>"},
        {"kontakt": f"<h2>Prodejna</h2><p>{SHOP}</p><h2>Fakturační údaje</h2><p>Jiskrovna s.r.o.<br>{SEAT}</p>"},
        {"kontakt": f"<p>Provozovna: {SHOP}<br>Sídlo: {SEAT}</p>"},
        {"kontakt": f"<p>Jiskrovna s.r.o.<br>{SEAT}<br>IČ: {ICO}</p>"},
        {"kontakt": f"<p>{SEAT} (sídlo)</p><p>{SHOP} (prodejna)</p>"},
        {
            "kontakt": f"<table><tr><th>Sídlo</th><th>Provozovna</th></tr><tr><td>{SEAT}</td><td>{SHOP}</td></tr></table>"
        },
    ],
)
def test_the_seat_wins_over_the_shop_in_the_footer(pages):
    footer = f"{SHOP_DATA}<footer><p>{SHOP}</p></footer>"
    company = record(footer, **{path: body + footer for path, body in pages.items()})
    assert (company.company_address, company.addresses) == (SEAT, [SHOP])


@pytest.mark.parametrize(
    "shown",
    [
        f"<p>Nově nás najdete na adrese {SEAT}.</p>",
        f"<footer>{SEAT}</footer>",
        f"<h2>Kontakt</h2><p>{SEAT}</p>",
        f"<p>Jediná prodejna: {SEAT}</p>",
    ],
)
def test_stale_metadata_gives_way_to_the_page(shown):
    company = record(SHOP_DATA + shown)
    assert (company.company_address, company.addresses) == (SEAT, [])


def test_addresses_side_by_side_in_a_table_stay_whole():
    rows = [
        ("Jiskrovna s.r.o.", "Pobočka"),
        ("Kovářská 14", "Tržní 5"),
        ("466 01 Jablonec nad Nisou", "460 01 Liberec"),
    ]
    company = record(
        "<table>" + "".join(f"<tr><td>{left}</td><td>{right}</td></tr>" for left, right in rows) + "</table>"
    )
    assert (company.company_address, company.addresses) == (SEAT, [SHOP])


def test_properties_on_offer_are_not_branches():
    offer = "<div><h3>Prodej bytu 2+kk</h3><p>Polní 8, 290 01 Poděbrady</p><p>4 190 000 Kč</p></div>"
    company = record(f"{offer}<footer>Kancelář: {SHOP}</footer>")
    assert (company.company_address, company.addresses) == (SHOP, [])


def test_a_chain_keeps_every_branch():
    towns = [
        "Beroun",
        "Cheb",
        "Děčín",
        "Jihlava",
        "Kolín",
        "Náchod",
        "Opava",
        "Písek",
        "Tábor",
        "Vyškov",
        "Zlín",
        "Znojmo",
        "Žatec",
        "Most",
    ]
    branches = [f"Tržní {number + 3}, {261 + 30 * number} 01 {town}" for number, town in enumerate(towns)]
    cards = "".join(
        f"<div><h3>Jiskrovna {town}</h3><p>{branch}</p></div>" for town, branch in zip(towns, branches, strict=True)
    )
    company = record(f"<footer>Jiskrovna a.s., {SEAT}, IČO {ICO}</footer>", prodejny=f"<h1>Naše prodejny</h1>{cards}")
    assert (company.company_address, company.addresses) == (SEAT, branches)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Kovářská 140/2, 180 00 Praha 8", "Kovářská 2, Praha", True),
        ("Kovářská 140/2, 180 00 Praha 8", "KOVARSKA 140/2, Libeň, 18000 Praha 8", True),
        ("nám. Míru 7, 276 01 Mělník", "náměstí Míru 7, Mělník", True),
        ("Kovářská 14, 460 01 Liberec", "Kovářská 41, 460 01 Liberec", False),
        ("Kovářská 14, 460 01 Liberec", "Kovářská 14, 602 00 Brno", False),
        ("Kovářská 14, Liberec", "Kovářská 14, Brno", False),
    ],
)
def test_spellings_of_one_house_are_merged(one, other, same):
    assert same_address(one, other) is same


def test_any_order_of_the_parts_gives_the_same_address():
    random = Random(4)
    orders = ["{s}, {p} {t}", "{s}\n{p} {t}", "{s}, {t}, {p}", "{p} {t}, {s}", "{t}, {s}, PSČ {p}", "{s} | {t} {p}"]
    for _ in range(400):
        street = random.choice(["Kovářská", "Na Hrabovce", "17. listopadu", "Vrbovo náměstí", "Karla Olšaníka"])
        street += f" {random.randint(1, 2999)}" + random.choice(["", f"/{random.randint(1, 99)}", "/7a"])
        town = random.choice(["Brno", "Praha 10", "Ústí nad Orlicí", "Frýdek-Místek", "Karlovy Vary"])
        postcode = f"{random.randint(100, 798)} {random.randint(0, 99):02}"
        printed = random.choice(orders).format(s=street, t=town, p=random.choice([postcode, postcode.replace(" ", "")]))
        assert str(parse_address(printed)) == f"{street}, {postcode} {town}", printed
