"""Details that a page gives, but that are not its operator's."""

import pytest

from tests.extraction.sites import ICO, OTHER_ICO, json_ld, record, weekdays

SEAT, PHONE, EMAIL = "Kovářská 14, 460 01 Liberec", "+420485731906", "info@jiskrovna.cz"
CONTACT = f"<h1>Kontakt</h1><p>Jiskrovna s.r.o.<br>Kovářská 14<br>460 01 Liberec<br>IČO: {ICO}</p><p>Tel.: 485 731 906<br>{EMAIL}</p>"
ELSEWHERE, MOBILE = "Tržní 5, 602 00 Brno", "724 905 361"

OTHERS = {
    "partner list": f"<h2>Naši partneři</h2><div><h3>Železářství Hrabal</h3><p>{ELSEWHERE}</p><p>{MOBILE}</p></div><div><h3>Kovo Olšan</h3><p>Polní 8, 586 01 Jihlava</p><p>567 312 948</p></div>",
    "stockists": f"<h2>Kde koupíte naše výrobky</h2><table><tr><td>Hrabex</td><td>{ELSEWHERE}</td><td>{MOBILE}</td></tr><tr><td>Dům a zahrada</td><td>Polní 8, 586 01 Jihlava</td><td>567 312 948</td></tr></table>",
    "helplines": "<h3>Potřebujete pomoc hned?</h3><ul><li>Linka první psychické pomoci: 530 418 276</li><li>Rodičovská linka 606 418 277</li><li>Senior telefon 800 418 278</li></ul>",
    "utilities": "<p><b>Důležitá telefonní čísla</b></p><p>Elektřina – poruchy: 800 418 860<br>Vodárny: 840 418 111<br>Obvodní lékař: 485 312 948</p>",
    "substitute": f"<div class='alert'>Od 4. do 15. 8. neordinujeme. Zastupuje MUDr. Alena Vrbasová, {ELSEWHERE}, tel. {MOBILE}.</div>",
    "substitute in lines": f"<h3>Zástup po dobu dovolené</h3><p>MUDr. Alena Vrbasová</p><p>{ELSEWHERE}</p><p>tel. {MOBILE}</p><p>Po–Pá 8:00–11:00</p>",
    "emergency ward": f"<p>Mimo ordinační hodiny se obraťte na pohotovost Nemocnice Vrbice, {ELSEWHERE}, tel. 545 312 948.</p>",
    "venue": f"<article><h2>Kovářské slavnosti</h2><p>14. 6. 2025</p><p>Kde: Kulturní dům Vrbice, {ELSEWHERE}</p><p>Vstupenky na tel. {MOBILE}</p></article>",
    "fair": f"<h2>Aktuality</h2><h3>Budeme na veletrhu</h3><p>Přijďte za námi 3.–5. 10. na výstaviště, {ELSEWHERE}, hala B.</p>",
    "repair firm": f"<h3>Oprava příjezdové cesty</h3><p>Stavbu realizuje Hrabex s.r.o., IČO {OTHER_ICO}, stavbyvedoucí Radim Holenda, tel. {MOBILE}.</p>",
    "sister": f"<div><h3>Další firmy skupiny</h3><p>Jiskrovna Reality s.r.o.<br>{ELSEWHERE}<br>IČO: {OTHER_ICO}<br>{MOBILE}</p></div>",
    "founder": f"<table><tr><td>Zřizovatel:</td><td>Město Vrbice, {ELSEWHERE}, IČO {OTHER_ICO}</td></tr></table>",
    "designer": f"<div class='credits'>Grafika a kód: Radim Holenda, {MOBILE}, radim@holenda-design.cz</div>",
    "reviewer": "<blockquote>Skvělá práce, doporučuji. <cite>Alena Vrbasová, Hrabex s.r.o., vrbasova@hrabex.cz</cite></blockquote>",
    "reference": f"<h2>Realizace</h2><div><h3>Kovaná brána</h3><p>Penzion U Lip, {ELSEWHERE}</p></div><div><h3>Zábradlí</h3><p>Bytový dům Polní 8, Jihlava</p></div>",
    "tour operator": f"<h2>Hotel Slunce, Kréta</h2><p>8 dní, polopenze</p><p>Zájezd pořádá Hrabex Tours a.s., IČ: {OTHER_ICO}</p>",
    "job advert": f"<div><h2>Svářeč</h2><p>Zaměstnavatel: Hrabex s.r.o., IČO {OTHER_ICO}</p><p>Místo výkonu práce: {ELSEWHERE}</p><p>Kontakt: {MOBILE}</p></div>",
    "parking": f"<p>Zaparkovat můžete v parkovacím domě Centrum, {ELSEWHERE}.</p>",
    "officer": f"<h3>Pověřenec pro ochranu osobních údajů</h3><p>Mgr. Radim Holenda<br>{ELSEWHERE}<br>tel. {MOBILE}<br>gdpr@hrabex.cz</p>",
    "news contact": f"<h2>Novinky</h2><article><h3>Kurz kování</h3><time>3. 3. 2025</time><p>Hlaste se u paní Vrbasové na čísle {MOBILE} nebo na vrbasova@jiskrovna.cz.</p></article>",
    "closed": f"<h2>Prodejny</h2><div><h3>Brno (provoz ukončen)</h3><p>{ELSEWHERE}</p></div>",
    "closed in prose": f"<p>Naše prodejna na adrese {ELSEWHERE} byla k 31. 12. 2024 uzavřena.</p>",
    "moved": f"<p>Pozor, stěhovali jsme se! Na původní adrese {ELSEWHERE} nás už nehledejte.</p>",
    "carrier's depot": f"<p>Zásilku si můžete vyzvednout i na depu dopravce, {ELSEWHERE}, tel. {MOBILE}.</p>",
}


@pytest.mark.parametrize("other", OTHERS.values(), ids=list(OTHERS))
@pytest.mark.parametrize("place", ["home", "contact", "page of its own"])
def test_someone_elses_details_stay_out(other, place):
    pages = {"kontakt": CONTACT + f"<section>{other}</section>" * (place == "contact")}
    pages |= {"informace": other} if place == "page of its own" else {}
    company = record("<h1>Jiskrovna</h1><p>Kujeme železo.</p>" + other * (place == "home"), **pages)
    assert (company.company_name, company.company_in, company.company_address) == ("Jiskrovna s.r.o.", ICO, SEAT)
    assert (company.addresses, company.phones, company.emails, company.opening_hours) == ([], [PHONE], [EMAIL], {})


@pytest.mark.parametrize("kind", ["tour operator", "job advert", "repair firm", "founder"])
def test_a_portal_that_states_no_ico_does_not_get_an_advertisers(kind):
    company = record(f"<h1>Nabídky</h1>{OTHERS[kind]}<footer>© 2025 Jiskrovna.cz | {EMAIL}</footer>")
    assert (company.company_name, company.company_in, company.company_address) == (None, None, None)


@pytest.mark.parametrize("credit", ["<a href='https://hrabex.cz/'>Hrabex s.r.o.</a>", "Web vytvořila Hrabex s.r.o."])
def test_an_agencys_ico_on_every_page_gives_way_to_the_operators_on_one(credit):
    footer = f"<footer>{credit}, IČO {OTHER_ICO}</footer>"
    billing = f"<p>Hoblík s.r.o.<br>{SEAT}<br>IČO: {ICO}<br>Tel.: 485 731 906</p>"
    company = record(f"<h1>Truhlářství</h1>{footer}", title="Truhlářství", k=footer, f=billing + footer)
    assert (company.company_name, company.company_in) == ("Hoblík s.r.o.", ICO)


@pytest.mark.parametrize(
    "credit",
    [
        "<div>S láskou upekla</div><div>Hrabex s.r.o.</div>",
        "O stránky pečuje Hrabex s.r.o.",
        "<a href='//hrabex.cz'></a>",
    ],
)
def test_the_company_named_as_the_domain_beats_one_in_the_footer(credit):
    footer = f"<footer>{credit} IČO {OTHER_ICO}</footer>"
    company = record(f"<h1>Vítejte</h1>{footer}", kontakt=f"<p>485 731 906</p>{footer}", udaje=CONTACT + footer)
    assert (company.company_name, company.company_in) == ("Jiskrovna s.r.o.", ICO)


def test_a_tenant_does_not_get_its_portals_identity():
    footer = f"<footer>Portál Nocleh.cz provozuje Hrabex s.r.o., {ELSEWHERE}, IČO: {OTHER_ICO}</footer>"
    company = record(f"<h1>Chata Mír</h1><p>Tel. 485 731 906</p>{footer}", title="Chata Mír", domain="mir.nocleh.cz")
    assert (company.company_name, company.company_in, company.company_address) == (None, None, None)
    assert record(f"<h1>Nocleh</h1>{footer}", title="Nocleh", domain="nocleh.cz").company_in == OTHER_ICO


def test_a_departments_phones_under_its_title_are_all_taken():
    page = f"<h1>Jiskrovna</h1><h2>Objednávky</h2><p>Tel.: 485 731 906, 907</p><footer>{SEAT}, IČO {ICO}</footer>"
    assert sorted(record(page).phones) == [PHONE, "+420485731907"]


def test_markup_about_a_listed_firm_does_not_make_it_the_portal():
    listed = json_ld('{"@type": "LocalBusiness", "name": "Hrabex s.r.o.", "telephone": "724905361"}')
    entry = f"{listed}<h1>Hrabex s.r.o.</h1><p>{ELSEWHERE}</p><p>IČO {OTHER_ICO}, {MOBILE}</p><p>Po–Pá 8–16</p>"
    company = record("<h1>Katalog kovářů</h1>", kontakt=CONTACT, firma_hrabex=entry)
    assert (company.company_in, company.addresses, company.phones, company.opening_hours) == (ICO, [], [PHONE], {})


def test_the_name_and_the_ico_are_of_one_party():
    first = f"<div><h3>Jiskrovna servis s.r.o.</h3><p>{ELSEWHERE}</p><p>IČO: {OTHER_ICO}</p></div>"
    second = f"<div><h3>Jiskrovna s.r.o.</h3><p>{SEAT}</p><p>IČO: {ICO}</p></div>"
    company = record("<h1>Jiskrovna</h1><footer>© 2025 Jiskrovna s.r.o.</footer>", kontakt=first + second)
    assert (company.company_name, company.company_in, company.company_address) == ("Jiskrovna s.r.o.", ICO, SEAT)


@pytest.mark.parametrize(
    "hours",
    [
        "<h3>Kuchyně</h3><p>Po–Pá 11:00–14:00</p><h3>Otevírací doba</h3><p>Po–Pá 10:00–22:00</p>",
        "<p>Infolinka: 485 731 906 (Po–Pá 8:00–15:00)</p><h3>Otevírací doba prodejny</h3><p>Po–Pá 10:00–22:00</p>",
        "<h3>Otevírací doba</h3><p>Po–Pá 10:00–22:00</p><p>Rozvoz: Po–Ne 11:00–21:00</p>",
        "<p>E-shop je tu pro vás nonstop!</p><p>Otevřeno Po–Pá 10:00–22:00</p>",
        f"<div><h3>Pobočka Brno</h3><p>{ELSEWHERE}</p><p>Po–Pá 9:00–15:00</p></div><div><h3>Hlavní prodejna</h3><p>{SEAT}</p><p>Po–Pá 10:00–22:00</p></div>",
        "<h3>Sběrný dvůr</h3><p>St, Pá, So 14:00–17:00</p><h3>Úřední hodiny</h3><p>Po–Pá 10:00–22:00</p>",
    ],
)
def test_the_hours_are_those_of_the_main_premises(hours):
    assert record("<h1>Jiskrovna</h1>", kontakt=CONTACT + hours).opening_hours == weekdays("10:00-22:00")


@pytest.mark.parametrize(
    "words",
    [
        "Web vytvořil",
        "Tvorba webu:",
        "Náš dodavatel:",
        "Dodavatel:",
        "Stránky vám přináší",
        "Tento web postavila firma",
        "Naprogramováno ve studiu",
        "Za webem stojí",
        "Účetnictví nám vede",
        "Maso odebíráme od společnosti",
        "Site built by",
        "Připravil",
    ],
)
@pytest.mark.parametrize(
    "layout", ["<footer>© 2025 Jiskrovna | {}</footer>", "<footer><p>{}</p></footer>", "<p>{}</p>"]
)
@pytest.mark.parametrize("party", ["Hrabex s.r.o.", "Radim Holenda"])
def test_a_credited_party_is_not_the_operator_of_a_site_that_shows_only_its_brand(words, layout, party):
    credit = layout.format(f"{words} {party}, IČO {OTHER_ICO}, DIČ CZ{OTHER_ICO}")
    company = record(f"<h1>Jiskrovna</h1><p>Tel.: 485 731 906</p><p>Kujeme železo.</p>{credit}")
    assert (company.company_name, company.company_in, company.vat_id, company.phones) == (None, None, None, [PHONE])


def test_the_web_designers_own_profile_is_not_taken():
    links = (
        "<a href='https://hrabex.cz/'>Petr Křížala</a> | <a href='https://instagram.com/radimholenda'>Radim Holenda</a>"
    )
    assert record(f"{CONTACT}<footer><h4>Web vytvořili</h4><p>{links}</p></footer>").instagram is None


def test_our_own_phone_after_a_partners_paragraph_is_taken():
    partner = f"<h2>Výdej</h2><p>Zboží vydává náš partner, Papírnictví Hrabal, {ELSEWHERE}, tel. {MOBILE}.</p>"
    company = record(f"<p>Jiskrovna s.r.o., IČO: {ICO}<br>Sídlo: {SEAT}</p>{partner}<p>Náš telefon: 485 731 906</p>")
    assert (company.phones, company.addresses) == ([PHONE], [])


def test_a_former_name_does_not_displace_the_present_one():
    company = record(f"<p>Jiskrovna Morava s.r.o. (dříve Hrabex s.r.o.)<br>IČO: {ICO}<br>{SEAT}</p>")
    assert (company.company_name, company.company_in) == ("Jiskrovna Morava s.r.o.", ICO)


def test_a_credit_covers_every_profile_in_its_line():
    makers = (
        '<a href="https://hrabex.cz/">Petr Křížala</a> | <a href="https://www.instagram.com/rh_foto">Radim Holenda</a>'
    )
    company = record(f"<h1>Jiskrovna</h1><footer><p>Tel.: 485 731 906</p><p>Web vytvořili {makers}</p></footer>")
    assert (company.phones, company.instagram) == (["+420485731906"], None)


def test_the_hours_with_the_lunch_break_beat_their_summary_in_the_footer():
    home = "<h1>Jiskrovna</h1><footer><p>Tel.: 485 731 906</p><p>Po–Pá 8:00–17:00</p></footer>"
    company = record(home, kontakt=f"{CONTACT}<p>Po–Pá 8:00–12:00, 13:00–17:00</p>")
    assert company.opening_hours == weekdays("08:00-12:00,13:00-17:00")
