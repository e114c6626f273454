"""Which country a site's operator is in, and what a foreign one's record holds."""

import pytest

from tests.extraction.sites import ICO, OTHER_ICO, record, rows

CZECH = f"Jiskrovna s.r.o.<br>Kovářská 14<br>460 01 Liberec<br>IČO: {ICO}"
SLOVAK = f"Iskrovňa s.r.o.<br>Kováčska 14<br>811 06 Bratislava<br>IČO: {OTHER_ICO}<br>DIČ: 2021436587"
IN_CZECH = "<h1>Kované brány</h1><p>Vyrábíme brány a mříže přesně podle přání zákazníků.</p>"
IN_SLOVAK = "<h1>Kované brány</h1><p>Sme dielňa pre ľudí, ktorí sa neuspokoja s hocičím alebo s ničím.</p>"


@pytest.mark.parametrize("method", ["all", "regex", "ml", "metadata"])
def test_a_slovak_organisation_gets_no_value_in_a_czech_form(method):
    contact = f"<p>{SLOVAK}<br>Tel.: 0605 418 275<br>info@iskrovna.sk</p><p>Sklad: Tržní 5, 602 00 Brno</p>"
    company = record(IN_SLOVAK, method, domain="iskrovna.sk", kontakt=contact)
    assert company.country == "SK" and "only Czech details are read" in company.status_detail
    assert (company.company_in, company.vat_id, company.company_address, company.postcode) == (None,) * 4
    assert company.phones == company.addresses == company.branches == []
    assert company.evidence.keys().isdisjoint(["company_in", "vat_id", "phones", "company_address"])
    if method in ("all", "regex"):
        assert (company.company_name, company.emails) == ("Iskrovňa s.r.o.", ["info@iskrovna.sk"])


@pytest.mark.parametrize(
    ("domain", "home", "pages", "country"),
    [
        ("iskrovna.eu", IN_SLOVAK, {}, "SK"),
        ("iskrovna.com", f"<h1>Gates</h1><footer>{SLOVAK}</footer>", {}, "SK"),
        ("iskrovna.com", f"<footer>Iskrovňa s.r.o., IČO: {OTHER_ICO}, DIČ: 2021436587</footer>", {}, "SK"),
        ("iskrovna.cz", IN_CZECH, {"kontakt": f"<p>{SLOVAK}</p><p>Infolinka: +420 603 418 275</p>"}, "SK"),
        (
            "iskrovna.cz",
            IN_CZECH,
            {
                "kontakt": "<p>Zboží vracejte na: Tržní 5, 602 00 Brno</p><p>Tel.: +420 603 418 275</p>",
                "obchodni_podminky": f"<p>Prodávajícím je {SLOVAK.replace('<br>', ', ')}.</p>",
            },
            "SK",
        ),
        (
            "iskrovna.cz",
            IN_CZECH,
            {"obchodni_podminky": f"<h1>Obchodní podmínky</h1><p>společnosti {SLOVAK}</p>"},
            "SK",
        ),
        ("funke.de", "<h1>Tore</h1><footer>Funke GmbH, Am Anger 14, 45678 Ahlen, Tel. 603 418 275</footer>", {}, "DE"),
        ("funke.com", "<footer>Funke GmbH, Ringweg 14, 1070 Wien, UID: ATU21436587</footer>", {}, "AT"),
        ("iskra.com", "<footer>Iskra sp. z o.o., NIP: 5213486790, tel. +48 603 418 275</footer>", {}, "PL"),
        ("spark.com", "<h1>Gates</h1><footer>Call +44 20 7946 0321</footer>", {}, "GB"),
        ("spark.com", "<h1>Gates</h1>", {}, None),
        ("jiskrovna.com", f"<h1>Gates</h1><footer>{CZECH}</footer>", {}, "CZ"),
        ("jiskrovna.sk", IN_SLOVAK, {"kontakt": f"<h2>Prevádzkovateľ</h2><p>{CZECH}</p>"}, "CZ"),
        ("jiskrovna.cz", IN_CZECH, {}, "CZ"),
    ],
)
def test_the_operators_country(domain, home, pages, country):
    company = record(home, domain=domain, title="Brány", **pages)
    assert company.country == country
    assert (company.company_in == ICO) == (ICO in f"{home}{pages}")
    assert company.company_in in (None, ICO) and (country == "CZ" or not company.phones)


@pytest.mark.parametrize(
    "contact",
    [
        f"<p>{CZECH}</p><h2>Pobočka na Slovensku</h2><p>{SLOVAK}</p>",
        f"<h2>Slovensko</h2><p>{SLOVAK}<br>+421 905 418 275</p><h2>Česko</h2><p>{CZECH}</p>",
        f"<p>{SLOVAK}</p><p>{CZECH}</p>",
        f"<p>{CZECH}</p><h2>Fakturační údaje SK</h2><p>{SLOVAK}</p>",
        f"<p>{CZECH}<br>DIČ: CZ{ICO}<br>IČ DPH: SK4021436587</p>",
        f"<p>{CZECH}<br>Sklad: Kováčska 14, 811 06 Bratislava</p>",
        rows(
            ["", "Pro zákazníky ze SR", "Pro zákazníky z ČR"],
            ["Firma", "Iskrovňa s.r.o.", "Jiskrovna s.r.o."],
            ["Sídlo", "Kováčska 14, 010 01 Žilina", "Kovářská 14, 460 01 Liberec"],
            ["IČO", OTHER_ICO, ICO],
        ),
    ],
)
def test_a_czech_firm_with_a_slovak_branch_stays_czech(contact):
    company = record(IN_CZECH, kontakt=contact)
    assert (company.country, company.status_detail) == ("CZ", None)
    assert (company.company_name, company.company_in) == ("Jiskrovna s.r.o.", ICO)


@pytest.mark.parametrize(
    "pages",
    [
        {"ochrana_osobnich_udaju": f"<p>Správce využívá zpracovatele: {SLOVAK.replace('<br>', ', ')}.</p>"},
        {"gdpr": f"<p>Rezervace provozuje {SLOVAK.replace('<br>', ', ')}.</p>"},
        {"kontakt": f"<h2>Náš partner</h2><p>{SLOVAK}</p>"},
        {"zajezdy": "<p>Hotel Iskra, Kováčska 14, 031 01 Liptovský Mikuláš, +421 905 418 275</p>"},
    ],
)
def test_a_slovak_third_party_makes_no_site_slovak(pages):
    company = record(f"{IN_CZECH}<footer>Tel.: 603 418 275</footer>", **pages)
    assert (company.country, company.phones, company.company_in) == ("CZ", ["+420603418275"], None)


def test_a_foreign_organisation_keeps_its_own_name():
    assert (
        record(IN_SLOVAK, domain="iskrovna.sk", kontakt=f"<p>{CZECH}</p><p>{SLOVAK}</p>").company_name
        == "Iskrovňa s.r.o."
    )
    assert record("<footer>© Funke GmbH</footer>", domain="funke.de", title="Funke").company_name == "Funke GmbH"
