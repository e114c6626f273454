"""Who runs the site, where no legal form says so."""

import pytest

from tests.extraction.sites import ICO, OTHER_ICO, record

ADDRESS = "Kovářská 14, 460 01 Liberec"


@pytest.mark.parametrize(
    ("name", "domain", "org_type"),
    [
        ("Obec Jiskrov", "jiskrov.cz", "public"),
        ("Městys Horní Jiskrov", "hornijiskrov.cz", "public"),
        ("Základní škola Jiskrov", "zsjiskrov.cz", "public"),
        ("Mateřská škola Jiskřička", "msjiskricka.cz", "public"),
        ("TJ Sokol Jiskrov", "sokoljiskrov.cz", "non_profit"),
        ("Sbor dobrovolných hasičů Jiskrov", "sdhjiskrov.cz", "non_profit"),
        ("Římskokatolická farnost Jiskrov", "farnostjiskrov.cz", "non_profit"),
        ("Český rybářský svaz, místní organizace Jiskrov", "rybarijiskrov.cz", "non_profit"),
    ],
)
@pytest.mark.parametrize(
    "layout",
    [
        "<header>{name}</header><h1>Aktuality</h1><p>Zveme vás na pouť.</p><footer>© 2025 {name}</footer>",
        "<h1>Vítejte</h1><h2>Kontakt</h2><p>{name}<br>{address}<br>IČO: {ico}</p>",
        "<h1>{name}</h1><p>Zveme vás na pouť.</p><footer><p>{address}</p><p>IČ {ico}</p></footer>",
    ],
)
def test_a_body_counts_under_its_official_name(name, domain, org_type, layout):
    company = record(layout.format(name=name, address=ADDRESS, ico=ICO), title=f"Úvod | {name}", domain=domain)
    assert (company.company_name, company.org_type) == (name, org_type)


def test_a_school_is_not_the_town_that_founded_it():
    page = f"<p>Zřizovatel: Město Jiskrov, IČO {OTHER_ICO}</p><p>Základní škola Jiskrov<br>{ADDRESS}<br>IČO {ICO}</p>"
    company = record(page, title="ZŠ Jiskrov", domain="zsjiskrov.cz")
    assert (company.company_name, company.company_in) == ("Základní škola Jiskrov", ICO)


@pytest.mark.parametrize(
    "sentence",
    [
        "Provozovatelem těchto stránek je Radim Holenda.",
        f"E-shop provozuje Radim Holenda, se sídlem {ADDRESS}.",
        "Správcem osobních údajů podle čl. 4 bod 7 nařízení o ochraně fyzických osob (dále jen „GDPR“) je Radim Holenda (Jiskrovna).",
        f"Prodávajícím je pan Radim Holenda, podnikající na adrese {ADDRESS}.",
    ],
)
def test_a_person_called_the_operator_is_the_business(sentence):
    company = record("<h1>Jiskrovna</h1><p>Tel. 603 418 275</p>", gdpr=f"<h1>Osobní údaje</h1><p>{sentence}</p>")
    assert (company.company_name, company.org_type) == ("Radim Holenda", "sole_trader")


@pytest.mark.parametrize(
    ("title", "domain"),
    [
        ("MUDr. Alena Vrbasová – praktická lékařka", "ordinace-jiskrov.cz"),
        ("Alena Vrbasová | fotografka", "alenavrbasova.cz"),
    ],
)
def test_a_practice_under_its_owners_name_is_that_person(title, domain):
    page = f"<h1>{title}</h1><p>Ráda vás uvidím.</p><footer>© 2025 Alena Vrbasová, {ADDRESS}, 603 418 275</footer>"
    assert record(page, title=title, domain=domain).company_name == "Alena Vrbasová"


@pytest.mark.parametrize("role", ["Vedoucí restaurace:", "Provozní:", "Kontaktní osoba:", "Jednatel:", "Ředitel:"])
def test_a_manager_is_not_the_operator(role):
    assert record(f"<h1>Jiskrovna</h1><p>{ADDRESS}</p><p>{role} Radim Holenda, 603 418 275</p>").company_name is None


@pytest.mark.parametrize(
    "page",
    [
        f"<p>Prodejna: Tržní 5, 602 00 Brno</p><p>Sídlo: {ADDRESS}</p>",
        f"<p>Jiskrovna s.r.o.<br>{ADDRESS}<br>IČO {ICO}</p><p>Oddělení dopravy sídlí na adrese Tržní 5, 602 00 Brno.</p>",
        f"<div><h3>Kde nás najdete</h3><p>Tržní 5, 602 00 Brno</p></div><div><h3>Fakturační údaje</h3><p>Jiskrovna s.r.o.</p><p>{ADDRESS}</p></div>",
    ],
)
def test_the_seat_is_told_from_the_premises(page):
    company = record("<h1>Jiskrovna</h1>", kontakt=page)
    assert (company.company_address, company.addresses) == (ADDRESS, ["Tržní 5, 602 00 Brno"])


@pytest.mark.parametrize("ico", [ICO, "00123455"])
def test_the_only_legal_name_beside_the_only_ico_is_taken_though_it_is_unlike_the_domain(ico):
    company = record(
        f"<h1>Půjčovna</h1><footer><p>Hrabex s.r.o., IČO: {ico}, info@hrabex.cz, tel. 603 418 275</footer>"
    )
    assert (company.company_name, company.company_in) == ("Hrabex s.r.o.", ico)
    assert company.evidence["company_name"][0].confidence >= 0.7
