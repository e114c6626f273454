import pytest

from tests.extraction.sites import ICO, OTHER_ICO, json_ld, record


@pytest.mark.parametrize(
    ("printed", "name"),
    [
        ("Jiskrovna s.r.o", "Jiskrovna s.r.o"),
        ("JISKROVNA, spol. s. r. o", "JISKROVNA, spol. s. r. o"),
        ("Jiskrovna spol.s r.o.", "Jiskrovna spol.s r.o."),
        ("Jiskrovna Morava, a. s.", "Jiskrovna Morava, a. s."),
        ("Jiskrovna SE", "Jiskrovna SE"),
        ("Jiskrovna, z.ú.", "Jiskrovna, z.ú."),
        ("Muzeum Jiskrovna, p.o.", "Muzeum Jiskrovna, p.o."),
        ("Jiskrovna, výrobní družstvo", "Jiskrovna, výrobní družstvo"),
        ("Družstvo Jiskrovna", "Družstvo Jiskrovna"),
        ("Zemědělské družstvo Horní Jiskrov", "Zemědělské družstvo Horní Jiskrov"),
        ("Obec Jiskrov", "Obec Jiskrov"),
        ("Nadační fond Jiskrovna", "Nadační fond Jiskrovna"),
        ("Jiskrovna, spol. s r.o. Liberec", "Jiskrovna, spol. s r.o. Liberec"),
        ("Jiskrovna s.r.o., advokátní kancelář", "Jiskrovna s.r.o., advokátní kancelář"),
        ("Základní škola a Mateřská škola Jiskrov, okres Liberec, příspěvková organizace",) * 2,
        ("Stavební společnost Jiskrovna s.r.o.", "Stavební společnost Jiskrovna s.r.o."),
        ("Centrum pro rodinu Jiskrovna, z.s.", "Centrum pro rodinu Jiskrovna, z.s."),
        ("Holenda & Vrbas - kovářství v.o.s.", "Holenda & Vrbas - kovářství v.o.s."),
        ("Holenda, Vrbas a partneři s.r.o.", "Holenda, Vrbas a partneři s.r.o."),
        ("1. jiskrovská kovárna s.r.o.", "1. jiskrovská kovárna s.r.o."),
        ("Jiskrovna 2000 s.r.o.", "Jiskrovna 2000 s.r.o."),
        ("jiskrovna.cz s.r.o.", "jiskrovna.cz s.r.o."),
        ("MUDr. Alena Vrbasová s.r.o.", "MUDr. Alena Vrbasová s.r.o."),
        ("Obchodní firma: Jiskrovna s.r.o.", "Jiskrovna s.r.o."),
        ("Provozovatelem e-shopu je společnost Jiskrovna CZ s.r.o.", "Jiskrovna CZ s.r.o."),
        ("Tyto podmínky upravují vztahy mezi společností Modrá jiskra s.r.o.", "Modrá jiskra s.r.o."),
        ("Vaše údaje zpracovává Jiskrovna s.r.o.", "Jiskrovna s.r.o."),
        ("Copyright © 2011–2024 Jiskrovna s.r.o.", "Jiskrovna s.r.o."),
        ("<b>Jiskrovna</b> s.r.o.", "Jiskrovna s.r.o."),
        ("Jiskrovna<br>s.r.o.", "Jiskrovna s.r.o."),
        ("Ing. Radim Holenda", "Radim Holenda"),
        ("Mgr. Alena Vrbasová Holendová, Ph.D.", "Alena Vrbasová Holendová"),
        ("Radim Holenda – kovářství", "Radim Holenda"),
        ("Kovářství Radim Holenda", "Radim Holenda"),
        ("Provozovatel: Mykola Hrycjuk", "Mykola Hrycjuk"),
        ("Nguyen Van Thanh", "Nguyen Van Thanh"),
        ("Holenda Radim - KOVÁŘSTVÍ", "Radim Holenda"),
        ("Jürgen Weißholz", "Jürgen Weißholz"),
        ("Alena Vrbasová-Holendová", "Alena Vrbasová-Holendová"),
        ("oheň & kovadlina s.r.o.", "oheň & kovadlina s.r.o."),
        ("Kuj, dokud to jde, z. s.", "Kuj, dokud to jde, z. s."),
        ("Provozuje společnost JISKRA 2000 Liberec s.r.o.", "JISKRA 2000 Liberec s.r.o."),
        ("Zemědělské družstvo „Jiskra“ Vrbice", "Zemědělské družstvo „Jiskra“ Vrbice"),
        ("Jiskra, spotřební družstvo v Liberci", "Jiskra, spotřební družstvo v Liberci"),
        (
            "Základní škola Jiskrov,<br>okres Liberec, příspěvková organizace",
            "Základní škola Jiskrov, okres Liberec, příspěvková organizace",
        ),
        ("Název organizace: Kulturní středisko Jiskrov", "Kulturní středisko Jiskrov"),
        ("ÚdajeNázev: Kulturní středisko Jiskrov", "Kulturní středisko Jiskrov"),
        ("Radim Holenda<br>Uhel odebírám od firmy Hrabex a.s.", "Radim Holenda"),
        ("Jiskrovna design s.r.o.", "Jiskrovna design s.r.o."),
    ],
)
def test_the_legal_name_beside_the_ico_is_taken_as_printed(printed, name):
    company = record(f"<h2>Kontakt</h2><p>{printed}<br>Kovářská 14, 460 01 Liberec<br>IČO: {ICO}</p>")
    assert (company.company_name, company.company_in) == (name, ICO)


def test_a_name_given_only_in_the_terms_is_found():
    terms = (
        f"<p>Kupní smlouva se uzavírá se společností Hrabex Trade s.r.o., se sídlem Kovářská 14, Liberec, IČ {ICO}.</p>"
    )
    assert record("<h1>Jiskrovna</h1>", obchodni_podminky=terms).company_name == "Hrabex Trade s.r.o."


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Radim Holenda</h1><p>Jmenuji se Radim Holenda a kovám.</p>",
        "<p>Web provozuje Radim Holenda.</p><p>603 418 275</p>",
    ],
)
def test_a_sole_trader_named_far_from_the_ico_is_found(html):
    assert record(html, kontakt=f"<p>IČO: {ICO}</p>").company_name == "Radim Holenda"


def test_the_chair_of_a_club_is_no_sole_trader():
    assert record(f"<p>předsedkyně Alena Vrbasová<br>IČO: {ICO}</p>").company_name is None


def test_a_declined_name_gives_way_to_its_basic_form():
    terms = f"<p>Smlouva se uzavírá s Jiskrovskou kovárnou s.r.o., IČ {ICO}, se sídlem Kovářská 14, Liberec.</p>"
    company = record("<footer>© 2024 Jiskrovská kovárna s.r.o.</footer>", obchodni_podminky=terms)
    assert company.company_name == "Jiskrovská kovárna s.r.o."


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Jiskrovna</h1><p>Tel. 603 418 275</p><footer>© 2024 Jiskrovna</footer>",
        "<h2>Řekli o nás</h2><p>Skvělá práce.</p><p>Radim Holenda, Hrabex s.r.o.</p>",
        "<p>Vedoucí provozu: Radim Holenda, 603 418 275</p>",
        "<footer>© 2024 Jiskrovna | Vytvořil Hrabex s.r.o.</footer>",
        '<footer>© 2024 Jiskrovna | <a href="https://hrabex.cz">Hrabex s.r.o.</a></footer>',
        "<p>Založíme vám s.r.o. i a.s. do týdne.</p>",
    ],
)
def test_a_brand_alone_gives_no_legal_name(html):
    company = record(html)
    assert (company.company_name, company.trade_name) == (None, "Jiskrovna")


@pytest.mark.parametrize(
    ("printed", "ico", "vat_id"),
    [
        ("IČ: 073 62 919", "07362919", None),
        ("IČO 48 17 30 53", ICO, None),
        ("ičo:48173053, dič:cz48173053", ICO, f"CZ{ICO}"),
        ("identifikační číslo: 481 73 053", ICO, None),
        ("IČ: 7362919", "07362919", None),
        ("IČ / DIČ: 48173053 / CZ48173053", ICO, f"CZ{ICO}"),
        ("<dl><dt>IČO</dt><dd>48173053</dd><dt>DIČ</dt><dd>CZ 48173053</dd></dl>", ICO, f"CZ{ICO}"),
        ("<table><tr><td>IČO:<br>DIČ:</td><td>48173053<br>CZ48173053</td></tr></table>", ICO, f"CZ{ICO}"),
        (
            "<table><tr><td>IČ</td><td>DIČ</td></tr><tr><td>48173053</td><td>CZ48173053</td></tr></table>",
            ICO,
            f"CZ{ICO}",
        ),
        ("DIČ: 48173053<br>IČ: 48173053", ICO, f"CZ{ICO}"),
        ("DIČ: CZ699004571 (skupina), IČO: 48173053", ICO, "CZ699004571"),
        ("DIČ: CZ7503141239, IČ: 48173053", ICO, "CZ7503141239"),
        ("Company ID: 48173053, VAT: CZ48173053", ICO, f"CZ{ICO}"),
        ("IČ 48173053 603 418 275", ICO, None),
        ("IČZ: 63904187, IČP 63904187, IZO 63904187, účet 63904187/0800", None, None),
        ("IČO: 12345678", None, None),
        ("DIČ: CZ48173053", None, f"CZ{ICO}"),
    ],
)
def test_identifiers(printed, ico, vat_id):
    company = record(f"<h2>Jiskrovna s.r.o.</h2><div>{printed}</div>")
    assert (company.company_in, company.vat_id) == (ico, vat_id)


@pytest.mark.parametrize(
    "printed",
    [
        "Datová schránka: k7mw3xq",
        "ID datové schránky k7mw3xq",
        "ID DS: k7mw3xq",
        "<h4>Datová schránka</h4><p>ID: k7mw3xq</p>",
    ],
)
def test_data_box(printed):
    assert (
        record(
            f"<div>{printed}</div><p>Datovou schránkou zasílejte podání. Datová schránka funguje stále.</p>"
        ).data_box
        == "k7mw3xq"
    )


def test_bank_accounts():
    company = record(
        "<p>Účet: 418306218 / 0800 (Česká spořitelna, a.s.)<br>IBAN: CZ22 0800 0000 0004 1830 6218</p><p>Zákon 634/1992, č. j. 123456/2010</p>"
    )
    assert (sorted(company.bank_accounts), company.company_name) == (
        ["418306218/0800", "CZ2208000000000418306218"],
        None,
    )


OWN = f"<p>Jiskrovna s.r.o., Kovářská 14, 460 01 Liberec, IČO {ICO}, tel. 603 418 275, info@jiskrovna.cz</p>"
THEIRS = f"Hrabex s.r.o., Tržní 5, 602 00 Brno, IČO {OTHER_ICO}, tel. 724 905 361, info@hrabex.cz"


@pytest.mark.parametrize(
    "other",
    [
        f'<footer>Stránky vytvořil {THEIRS} <a href="https://facebook.com/hrabex">FB</a></footer>',
        f"<footer><p>© 2024 Jiskrovna</p><p>Redakční systém: {THEIRS}</p></footer>",
        f"<footer><h4>Tvorba webu</h4><p>{THEIRS.replace(', ', '<br>')}</p></footer>",
        f"<h2>Reference</h2><p>{THEIRS}</p>",
        f"<p>Naše sesterská firma {THEIRS}</p>",
        f"<p>Zásilky doručuje {THEIRS}.</p>",
        f"<p>Platební bránu provozuje {THEIRS}.</p>",
        f"<p>Pověřenec pro ochranu osobních údajů: {THEIRS}</p>",
        "<p>Spory řeší Česká obchodní inspekce, Štěpánská 44, 110 00 Praha 1, IČ 000 20 869, adr@coi.cz.</p>",
        "<p>Úřad pro ochranu osobních údajů<br>Pplk. Sochora 27<br>170 00 Praha 7<br>IČO 70837627<br>posta@uoou.gov.cz</p>",
        '<h2>Recenze</h2><p>Výborné! <a href="https://www.instagram.com/alena.vrbasova">Alena Vrbasová</a></p>',
        '<footer>Foto: <a href="https://www.instagram.com/holenda.photo">Radim Holenda</a></footer>',
        '<footer><a href="https://www.facebook.com/wix"></a></footer>',
    ],
)
@pytest.mark.parametrize("own_first", [True, False])
def test_third_parties_stay_out(other, own_first):
    parts = [f"<section>{OWN}</section>", f"<div>{other}</div>"]
    company = record("".join(parts if own_first else parts[::-1]))
    assert (company.company_name, company.company_in, company.company_address) == (
        "Jiskrovna s.r.o.",
        ICO,
        "Kovářská 14, 460 01 Liberec",
    )
    assert (company.addresses, company.phones, company.emails) == ([], ["+420603418275"], ["info@jiskrovna.cz"])
    assert (company.facebook, company.instagram) == (None, None)


@pytest.mark.parametrize("credit", ["Web vytvořil", "Webdesign:", "Tvorba www stránek", "Realizace:", "Powered by"])
def test_the_agency_is_not_taken_even_where_the_operator_states_nothing(credit):
    company = record(f"<h1>Jiskrovna</h1><footer>© 2024 Jiskrovna. {credit} {THEIRS}</footer>")
    assert (company.status, company.company_name, company.company_in, company.phones, company.emails) == (
        "no_data",
        None,
        None,
        [],
        [],
    )


@pytest.mark.parametrize("between", ["Jednatel: Radim Holenda", "Ing. Radim Holenda, ředitel", "Radim Holenda"])
def test_a_director_above_the_ico_is_not_the_company(between):
    company = record(f"<p>Hrabex s.r.o.<br>{between}<br>IČO: {ICO}</p>")
    assert (company.company_name, company.org_type) == ("Hrabex s.r.o.", "company")


@pytest.mark.parametrize(
    ("href", "field", "expected"),
    [
        ("https://www.facebook.com/jiskrovna/?ref=hl&fbclid=x", "facebook", "https://www.facebook.com/jiskrovna"),
        (
            "//cs-cz.facebook.com/Jiskrovna-731905362481",
            "facebook",
            "https://cs-cz.facebook.com/Jiskrovna-731905362481",
        ),
        (
            "https://facebook.com/profile.php?id=731905362481&mibextid=x",
            "facebook",
            "https://facebook.com/profile.php?id=731905362481",
        ),
        (
            "https://www.facebook.com/pages/Jiskrovna/731905362481",
            "facebook",
            "https://www.facebook.com/pages/Jiskrovna/731905362481",
        ),
        (
            "https://www.facebook.com/people/Jiskrovna/731905362481/",
            "facebook",
            "https://www.facebook.com/people/Jiskrovna/731905362481",
        ),
        (
            "https://www.facebook.com/Kov%C3%A1rna-731905362481",
            "facebook",
            "https://www.facebook.com/Kov%C3%A1rna-731905362481",
        ),
        ("https://instagram.com/jiskrovna_cz?igshid=1", "instagram", "https://instagram.com/jiskrovna_cz"),
        ("https://x.com/jiskrovna", "twitter", "https://x.com/jiskrovna"),
        (
            "https://cz.linkedin.com/company/jiskrovna-s-r-o-/about/",
            "linkedin",
            "https://cz.linkedin.com/company/jiskrovna-s-r-o-",
        ),
        (
            "https://www.youtube.com/channel/UCx7-kq_31ab/videos",
            "youtube",
            "https://www.youtube.com/channel/UCx7-kq_31ab",
        ),
        ("https://youtube.com/@jiskrovna?si=1", "youtube", "https://youtube.com/@jiskrovna"),
        ("https://www.facebook.com/", "facebook", None),
        ("https://www.facebook.com/sharer.php?u=https://jiskrovna.cz", "facebook", None),
        ("https://www.facebook.com/jiskrovna/posts/7319053", "facebook", None),
        ("https://www.facebook.com/events/7319053", "facebook", None),
        ("https://www.facebook.com/privacy/explanation", "facebook", None),
        ("https://www.instagram.com/p/Cx7kq31/", "instagram", None),
        ("https://twitter.com/share?url=x", "twitter", None),
        ("https://twitter.com/jiskrovna/status/7319053", "twitter", None),
        ("https://www.dropbox.com/jiskrovna", "twitter", None),
        ("https://www.linkedin.com/sharing/share-offsite/?url=x", "linkedin", None),
        ("https://www.youtube.com/watch?v=x7kq31", "youtube", None),
    ],
)
def test_profiles(href, field, expected):
    assert getattr(record(f'<h1>Jiskrovna</h1><footer><a href="{href}"><i></i></a></footer>'), field) == expected


BUSINESS = '"@type": "LocalBusiness", "legalName": "Jiskrovna s.r.o.", "telephone": "603 418 275"'


@pytest.mark.parametrize(
    "markup",
    [
        json_ld(f"{{{BUSINESS}}}"),
        json_ld(f"{{{BUSINESS},}};"),
        json_ld(f'/*<![CDATA[*/ {{{BUSINESS}, "description": "dva\nřádky"}} /*]]>*/'),
        json_ld(f"<!-- {{{BUSINESS}}} -->"),
        json_ld(f"{{{BUSINESS}}}".replace('"', "'")),
        json_ld(f'{{"description": "naše "nej" kovárna", {BUSINESS}}}'),
        json_ld(f"{{{BUSINESS}"),
        json_ld(f"{{{BUSINESS}}}".replace('"', "&quot;")),
        json_ld("{nesmysl") + json_ld("7") + json_ld("") + json_ld("[" * 5000) + json_ld(f"[{{{BUSINESS}}}]"),
        json_ld(f'{{"@graph": [{{"@type": "WebSite", "name": "Site1", "publisher": {{{BUSINESS}}}}}]}}'),
        json_ld(f"{{{BUSINESS}}}")
        + json_ld('{"@type": "Product", "brand": {"@type": "Organization", "legalName": "Hrabex a.s."}}'),
        '<div itemscope itemtype="https://schema.org/Store"><meta itemprop="legalName" content="Jiskrovna s.r.o."><meta itemprop="telephone" content="603418275"></div>',
        '<div vocab="https://schema.org/" typeof="Organization"><span property="legalName">Jiskrovna s.r.o.</span><span property="telephone">603 418 275</span></div>',
        '<div class="vcard"><span class="fn org">Jiskrovna s.r.o.</span> <span class="tel">603 418 275</span></div>',
        '<div class="h-card"><span class="p-name">Jiskrovna s.r.o.</span> <span class="p-tel">603 418 275</span></div>',
    ],
)
def test_metadata_in_any_syntax_and_broken(markup):
    company = record(markup, "metadata")
    assert (company.company_name, company.phones) == ("Jiskrovna s.r.o.", ["+420603418275"])
    assert company.evidence["phones"][0].method == "metadata"


def test_a_builders_default_name_is_no_brand():
    assert (
        record(json_ld('{"@type": "Organization", "name": "Site1"}'), title="Úvod | Jiskrovna").trade_name
        == "Jiskrovna"
    )


def test_words_that_markup_glues_or_adds_are_undone():
    company = record(
        '<div><span class="material-icons">location_on</span><span>Kovářská 14</span><div>460 01</div><div>Liberec</div></div>'
        f"<div><strong>Jiskrovna s.r.o.</strong><span>IČO</span><span>{ICO}</span><span>Telefon</span><span>603 418 275</span></div>"
    )
    assert (company.company_name, company.company_in) == ("Jiskrovna s.r.o.", ICO)
    assert (company.company_address, company.phones) == ("Kovářská 14, 460 01 Liberec", ["+420603418275"])


@pytest.mark.parametrize(
    ("title", "body", "industry", "org_type"),
    [
        (
            "Pneuservis a autoservis",
            "<p>Opravy vozidel, příprava na STK.</p><footer>© Jiskrovna s.r.o.</footer>",
            "auto",
            "company",
        ),
        (
            "Kadeřnictví Jiskrovna",
            f"<p>Střihy a barvení vlasů.</p><p>Alena Vrbasová, IČO {ICO}</p>",
            "beauty_fitness",
            "sole_trader",
        ),
        ("Obec Jiskrov", f"<p>Úřední deska, zastupitelstvo</p><p>Obec Jiskrov, IČO {ICO}</p>", "institution", "public"),
        ("Fotbalový klub", f"<p>Zápasy a turnaje</p><p>FK Jiskrov, z.s., IČO {ICO}</p>", "leisure", "non_profit"),
        ("Penzion Jiskrovna", "<p>Ubytování v pokojích s výhledem. Tel. 603 418 275</p>", "travel", "unknown"),
        ("Jiskrovna", "<p>Tel. 603 418 275</p>", None, "unknown"),
        ("", f"<p>Jiskrovna s.r.o., IČO {ICO}, oddíl C, vložka 4711</p>", None, "company"),
    ],
)
def test_industry_and_kind_of_organisation(title, body, industry, org_type):
    company = record(body, title=title)
    assert (company.industry, company.org_type) == (industry, org_type)


@pytest.mark.parametrize("person", ["Provozní: Radim Holenda", "Radim Holenda, šéfkuchař", "Recepce: Radim Holenda"])
def test_one_who_runs_a_part_of_the_house_is_not_its_operator(person):
    company = record(f"<h1>Kontakt</h1><p>{person}<br>IČO: {ICO}</p>")
    assert (company.company_name, company.company_in) == (None, ICO)


def test_a_developer_who_signs_above_the_ico_is_not_the_operator():
    company = record(f"<footer><p>© Radim Holenda - web developer<p>Florbal Jiskra<br>IČO: {ICO}</footer>")
    assert company.company_name != "Radim Holenda"


@pytest.mark.parametrize(
    ("printed", "name"), [("SPOLEK JISKRA", "SPOLEK JISKRA"), ("Provozuje spolek JISKRA", "JISKRA")]
)
def test_a_kind_in_the_names_own_capitals_is_part_of_it(printed, name):
    assert record(f"<p>{printed} z.s.<br>IČO: {ICO}</p>").company_name == f"{name} z.s."
