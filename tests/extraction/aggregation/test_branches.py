import pytest

from firmy_crawler.record import Branch
from tests.extraction.sites import ICO, record, weekdays

SEAT = f"<h2>Fakturační údaje</h2><p>Jiskrovna s.r.o.<br>Kovářská 14, 460 01 Liberec<br>IČO {ICO}</p>"
SHOPS = [
    {"name": "Prodejna Brno", "address": "Tržní 5, 602 00 Brno", "phone": "545 312 948", "box": "brno", "closes": 18},
    {"name": "Jihlava", "address": "Polní 8, 586 01 Jihlava", "phone": "567 312 949", "box": "jihlava", "closes": 17},
    {
        "name": "Výdejna Tábor",
        "address": "Lesní 61, 390 01 Tábor",
        "phone": "381 312 950",
        "box": "tabor",
        "closes": 16,
    },
]
LAYOUTS = [
    "<div><h3>{name}</h3><p>{address}</p><p>Tel.: {phone}<br>{box}@jiskrovna.cz</p><p>Po–Pá 9:00–{closes}:00</p></div>",
    "<h3>{name}</h3><p>{address}</p><h4>Otevírací doba</h4><p>Po–Pá 9:00–{closes}:00</p><h4>Kontakt</h4><p>{phone}, {box}@jiskrovna.cz</p>",
    "<p><b>{name}</b><br>{phone}<br>{box}@jiskrovna.cz<br>{address}<br>Po–Pá 9–{closes} h</p>",
    "<tr><td>{name}</td><td>{address}</td><td>{phone}</td><td>{box}@jiskrovna.cz</td><td>Po–Pá 9–{closes}</td></tr>",
    "<li>{name}: {address}, tel. {phone}, {box}@jiskrovna.cz, otevřeno Po–Pá 9–{closes}</li>",
    "<section><div><h3>{name}</h3></div><div><div><p>Adresa</p><p>{address}</p></div><div><p>Otevírací doba</p><p>Po–Pá 9–{closes}</p></div><div><p>Vedoucí: Alena Vrbasová</p><p>Telefon prodejny: {phone}</p><p>{box}@jiskrovna.cz</p></div></div></section>",
]


def expected(shop):
    phone, hours = f"+420{shop['phone'].replace(' ', '')}", weekdays(f"09:00-{shop['closes']}:00")
    return Branch(shop["name"], shop["address"], [phone], [f"{shop['box']}@jiskrovna.cz"], hours)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_premises_gets_its_own_details(layout):
    shops = "".join(layout.format(**shop) for shop in SHOPS)
    shops = f"<table>{shops}</table>" if layout.startswith("<tr") else f"<div>{shops}</div>"
    company = record("<h1>Jiskrovna</h1>", kontakt=f"<h1>Naše prodejny</h1>{shops}{SEAT}")
    assert company.branches == list(map(expected, SHOPS))
    assert company.addresses == [shop["address"] for shop in SHOPS]
    assert company.opening_hours == weekdays("09:00-18:00")


def test_premises_with_a_page_each():
    pages = {f"prodejna_{shop['box']}": LAYOUTS[1].format(**shop).replace("h3", "h1") for shop in SHOPS}
    assert record(f"<h1>Jiskrovna</h1><footer>{SEAT}</footer>", **pages).branches == list(map(expected, SHOPS))


def test_a_seat_that_is_open_to_visitors_is_premises_too():
    shops = "".join(LAYOUTS[0].format(**shop) for shop in SHOPS[:2])
    company = record(f"{shops}<footer>Jiskrovna s.r.o., sídlo Polní 8, 586 01 Jihlava, IČO {ICO}</footer>")
    assert company.branches == [expected(SHOPS[1]), expected(SHOPS[0])]


def test_a_single_address_is_no_branch():
    assert record(f"{SEAT}<p>Tel. 603 418 275</p><p>Po–Pá 9–17</p>").branches == []
