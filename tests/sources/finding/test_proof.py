import pytest

from firmy_crawler.extraction.reading.page import read_page
from firmy_crawler.items import Page, Wanted
from firmy_crawler.record import Company
from firmy_crawler.sources.finding.proof import proof
from tests.support.firms import ico, menu, page

SEAT = "Pilinová 4, 602 00 Brno"
PRAHA_9 = "Pilinová 4, 190 00 Praha 9"
PIXELKA = f"Pixelka s.r.o., IČO {ico(1)}"


def site(name="Hoblík s.r.o.", **values):
    return Company("hoblik.example", company_name=name, **{"company_address": SEAT} | values)


def row(name="Hoblík s.r.o.", **values):
    return Wanted((name,), **{"town": "Brno"} | values)


@pytest.mark.parametrize(
    ("wanted", "company", "expected"),
    [
        (row("Dříve jinak a.s.", company_in=ico(1)), site(company_in=ico(1)), f"IČO {ico(1)}"),
        (row(company_in=ico(1)), site(company_in=ico(1), status="partial"), f"IČO {ico(1)}"),
        (row(company_in=ico(1), address=SEAT), site(company_in=ico(2)), None),
        (row(company_in=ico(1)), site(vat_id=f"CZ{ico(2)}"), None),
        (row(company_in=ico(1)), site(), "name and town"),
        (row(company_in=ico(1)), site(status="partial"), None),
        (row(), site(company_in=ico(2)), "name and town"),
        (row("HOBLIK, společnost s ručením omezeným"), site(), "name and town"),
        (row("Hoblíky s.r.o."), site(), None),
        (row("Hoblík plus s.r.o."), site(), None),
        (row(), site(None, trade_name="Hoblík"), None),
        (row("Hoblík"), site(), None),
        (row("Hoblík", address="Pilinová 4, Brno"), site(), "name and address"),
        (row("Ing. Jan Hoblík"), site("Jan Hoblík"), "name and town"),
        (row("Jan Novák"), site("Jan Novák"), None),
        (row("Jan Novák", phones=("+420603418100",)), site("Jan Novák", phones=["+420603418100"]), "name and phone"),
        (row(has_namesake=True), site(), None),
        (row(town="Brněnec"), site(), None),
        (row(town="Praha"), site(company_address="Pilinová 4, 140 00 Praha 4"), "name and town"),
        (row(town="Lhota", postcode="763 02"), site(company_address="Lhota 4, 277 14 Lhota"), None),
        (row(), site(company_address=None), None),
        (row(town="Praha 4"), site(company_address=PRAHA_9), None),
        (row(town="Praha 9"), site(company_address=PRAHA_9), "name and town"),
        (row(town="Praha", postcode="140 00"), site(company_address=PRAHA_9), None),
        (row(town="Praha - Nusle"), site(company_address="Pilinová 4, 190 00 Praha - Prosek"), None),
        (row(town="Praha", phones=("+420603418101",)), site(company_address=PRAHA_9, phones=["+420603418100"]), None),
        (row(postcode="602 00", phones=("+420603418101",)), site(phones=["+420603418100"]), "name and town"),
        (row(address="Dlátová 8, Brno"), site(), None),
        (row("Jan Hoblík", town="Praha"), site("Jan Hoblík", company_address=PRAHA_9), None),
        (row(town=None, mail_domains=("hoblik.example",)), site(), "name and e-mail"),
        (row("Účto s.r.o.", town=None, mail_domains=("hoblik.example",)), site(), None),
    ],
)
def test_proof(wanted, company, expected):
    assert proof(wanted, company) == expected


def test_an_ico_that_was_not_taken_for_the_operators_still_rejects():
    assert proof(row(company_in=ico(1)), site(), [ico(2)]) is None
    assert proof(row(company_in=ico(1)), site(), [ico(1)]) == "name and town"


def proof_of_pixelka(host, body, title, **row_values):
    """The record names Pixelka as the operator, as it would if the extraction had been misled."""
    company = Company(host, company_name="Pixelka s.r.o.", company_in=ico(1), company_address=SEAT)
    home = read_page(Page(f"https://{host}/", page(body, title)))
    return proof(row("Pixelka s.r.o.", **row_values), company, [ico(1)], [home])


@pytest.mark.parametrize("row_values", [{"company_in": ico(1)}, {}])
@pytest.mark.parametrize(
    "credit",
    [
        f"Web vytvořil {PIXELKA}",
        f"© 2026 Kvásek | Tvorba webu: {PIXELKA}",
        f"© 2026 Kvásek. S láskou upekla {PIXELKA}",
        f"Stránky vám přináší {PIXELKA}",
        f"Technický provozovatel: {PIXELKA}",
        f"Náš dodavatel: {PIXELKA}",
        f"Mouku nám vozí {PIXELKA}",
        f"Mouku nám vozí:<br>Pixelka s.r.o.<br>{SEAT}<br>IČO {ico(1)}",
        f"Tyto stránky máme od<br>{PIXELKA}",
        f"<h3>Naši partneři</h3><p>Mlýn Žernov<p>{PIXELKA}",
        f"© 2026 Kvásek, by {PIXELKA}",
        f"Provozováno na systému firmy {PIXELKA}",
        f"Jsme zákazníkem {PIXELKA}",
        f"Vlastník budovy: {PIXELKA}",
        f"<h4>Odkud máme mouku</h4><p>{PIXELKA}",
        f"{PIXELKA} – tvorba webů",
    ],
)
def test_a_site_that_only_credits_the_company_is_not_its_site(credit, row_values):
    body = f"<h1>Kvásek</h1><p>Pečeme chléb.</p><footer>{credit}</footer>"
    assert proof_of_pixelka("kvasek.example", body, "Kvásek", **row_values) is None


@pytest.mark.parametrize(
    "imprint",
    [
        PIXELKA,
        f"© 2026 {PIXELKA} | Web vytvořil Oblak",
        f"Provozovatelem webu je {PIXELKA}",
        f"Fakturační údaje:<br>Pixelka s.r.o.<br>{SEAT}<br>IČO {ico(1)}",
        f"Správcem vašich osobních údajů je společnost {PIXELKA}",
        f"<h4>Kde nás najdete</h4><p>{PIXELKA}",
        f"Kvásek – {PIXELKA}",
    ],
)
def test_a_site_under_a_brand_is_proved_by_its_imprint(imprint):
    body = f"<h1>Kvásek</h1><p>Pečeme chléb.</p><footer>{imprint}</footer>"
    assert proof_of_pixelka("kvasek.example", body, "Kvásek", company_in=ico(1)) == f"IČO {ico(1)}"


@pytest.mark.parametrize(
    ("title", "more", "is_own"),
    [
        ("Pixelka s.r.o. | Katalog firem", "", False),
        ("Pixelka s.r.o.", "<p>Je to vaše firma? Doplňte údaje.</p>", False),
        ("Pixelka s.r.o. – Kdojekdo", "<footer>© 2026 Kdojekdo</footer>", False),
        ("Pixelka s.r.o.", "<footer>Provozuje Data Oblak a.s.</footer>", False),
        ("Pixelka s.r.o.", menu(**{f"{name} s.r.o.": f"/{name}" for name in ("Alfa", "Beta", "Gama")}), False),
        ("Pixelka s.r.o. – tvorba webů", "<footer>© 2026 Pixelka s.r.o.</footer>", True),
        ("Pixelka s.r.o.", "<footer>© 2026, web vytvořil Oblak s.r.o.</footer>", True),
        ("Pixelka s.r.o. | Katalog firem", "<footer>Provozuje Pixelka s.r.o.</footer>", True),
    ],
)
def test_a_directorys_page_at_the_companys_name_is_not_its_site(title, more, is_own):
    body = f"<h1>Pixelka s.r.o.</h1><p>{SEAT}<br>IČO {ico(1)}</p>{more}"
    assert bool(proof_of_pixelka("pixelka.example", body, title, company_in=ico(1))) == is_own
