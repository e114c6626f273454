import base64
import json
from dataclasses import asdict
from random import Random

import phonenumbers
import pytest

from firmy_crawler.extraction.candidates.phones import normalise_phone
from firmy_crawler.extraction.stages import extract_site, public_text
from tests.extraction.sites import ICO, json_ld, proposed, record, rows, site_of

PHONE, SECOND, EMAIL = "+420603418275", "+420485731906", "info@jiskrovna.cz"


def cloudflare(email, key=0x4D):
    return bytes([key, *(byte ^ key for byte in email.encode())]).hex()


@pytest.mark.parametrize(
    "printed",
    [
        "Tel.: 603 418 275",
        "Tel.: 603 41 82 75",
        "tel.603418275",
        "Mobil: 603-418-275",
        "Telefon: 603.418.275",
        "+420 / 603 418 275",
        "(+420) 603 418 275",
        "+ 420 603418275",
        "00420 603 418 275",
        "+420&nbsp;603&#8239;418&#8203;275",
        "<b>+420</b> <span>603</span><span>418</span><span>275</span>",
        "tel./fax: 603 418 275",
        "Tel. a fax 603 418 275",
        '<a href="tel:+420603418275">Zavolejte nám</a>',
        '<a href="tel:%2B420%20603%20418%20275"><i class="icon"></i></a>',
        '<a href="tel:+420777905361">603 418 275</a>',
        '<i class="material-icons">phone</i>603 418 275',
        "Volejte 603 418 275 8:00–16:00",
        "Liberec 460 01, 603 418 275",
        "Tel.: 603 418 275, fax: 485 731 906",
        "Fax: 485 731 906 | Mobil: 603 418 275",
        'Tel. 603 418 275<br>Fax <a href="tel:485731906">485 731 906</a>',
        "603 418 275 (mobil)<br>485 731 906 (fax)",
        "<dl><dt>Fax</dt><dd>485 731 906</dd><dt>Telefon</dt><dd>603 418 275</dd></dl>",
        "<table><tr><th>Telefon</th><th>Fax</th></tr><tr><td>603 418 275</td><td>485 731 906</td></tr></table>",
        'T: 603 418 275 <i class="fa fa-fax"></i> 485 731 906',
        f"IČO: {ICO} Tel: 603418275",
        "Účet 724905361/0800, VS: 731905362, IZO: 600079317, tel. 603 418 275",
        "IČZ 724905361<br>RED IZO 600 079 317<br>Telefon 603 418 275",
        "IBAN CZ65 0800 0000 0007 2490 5361<br>603 418 275",
        "Základní kapitál 250 000 000 Kč. Tel. 603 418 275",
        "Faxové číslo<br>485 731 906<br>Telefonní číslo<br>603 418 275",
        "Loni jsme vyrobili 724 905 361 ks.<br>Ústředna 603 418 275",
        "info@jiskrovna.cz 603 418 275",
        "Kód zboží: 724905361<br>Infolinka 603 418 275",
        "Německo +49 911 4827 360, Česko 603 418 275",
        "Slovensko +421 724 905 361, Česko +420 603 418 275",
        "Telefon (např. 777 123 456)<br>Volejte 603 418 275",
    ],
)
def test_a_phone_is_found_and_its_lookalikes_are_not(printed):
    assert record(f"<h1>Jiskrovna</h1><div>{printed}</div>").phones == [PHONE]


@pytest.mark.parametrize("between", [" ", ", ", " / ", "/", "; ", " nebo ", " - ", "<br>", " +420 ", ","])
@pytest.mark.parametrize("spaced", [True, False])
def test_phones_in_a_run_are_told_apart(between, spaced):
    numbers = ["603 418 275", "485 731 906"] if spaced else ["603418275", "485731906"]
    assert sorted(record(f"<p>Tel.: {between.join(numbers)}</p>").phones) == [SECOND, PHONE]


def test_any_grouping_of_digits_is_the_same_phone():
    random = Random(2)
    for _ in range(300):
        number = random.choice(["602", "731", "777", "585"]) + str(random.randrange(100000, 999999))
        printed = "".join(digit + random.choice(["", "", " ", "\xa0"]) for digit in number)
        assert normalise_phone(random.choice(["", "+420", "+420 ", "00420 ", "(+420) "]) + printed) == f"+420{number}"


JOOMLA = """<span id="cloak1">Tato e-mailová adresa je chráněna před spamboty.</span><script>
document.getElementById('cloak1').innerHTML = '';
var prefix = '&#109;a' + 'i&#108;' + '&#116;o'; var path = 'hr' + 'ef' + '=';
var addy1 = '&#105;nf&#111;' + '&#64;';
addy1 = addy1 + 'j&#105;skr&#111;vn&#97;' + '&#46;' + 'cz';
var addy_text1 = '&#105;nf&#111;' + '&#64;' + 'j&#105;skr&#111;vn&#97;' + '&#46;' + 'cz';
document.getElementById('cloak1').innerHTML += '<a ' + path + '\\'' + prefix + ':' + addy1 + '\\'>'+addy_text1+'<\\/a>';
</script>"""
FIRST, LAST = (base64.b64encode(part).decode() for part in (b"info", b"jiskrovna.cz"))


@pytest.mark.parametrize(
    "printed",
    [
        "Pište na Info@Jiskrovna.cz.",
        "info[zavináč]jiskrovna.cz",
        "info (zavinac) jiskrovna (tecka) cz",
        "info zavináč jiskrovna tečka cz",
        "info [at] jiskrovna [dot] cz",
        "info{at}jiskrovna.cz",
        "info(a)jiskrovna.cz",
        "info_at_jiskrovna.cz",
        "info @ jiskrovna.cz",
        'info@<span class="cmplz-fmail-domain">ex.com</span>jiskrovna.cz',
        'info<img src="/img/zavinac.gif">jiskrovna.cz',
        "in&#8203;fo@jiskrov&shy;na.cz",
        "&#105;nfo&#64;jiskrovna&#46;cz",
        'info@<span style="display:none">nespamuj.</span>jiskrovna.cz',
        '<span style="unicode-bidi: bidi-override; direction: rtl">zc.anvorksij@ofni</span>',
        f'<a href="/cdn-cgi/l/email-protection" data-cfemail="{cloudflare(EMAIL)}">[email&#160;protected]</a>',
        f'<a href="/cdn-cgi/l/email-protection#{cloudflare(EMAIL, 7)}">Napište nám</a>',
        f'<a href="/cdn-cgi/l/email-protection#{cloudflare(EMAIL)}"><span data-cfemail="{cloudflare(EMAIL, 200)}">[email protected]</span></a>',
        JOOMLA,
        f'<joomla-hidden-mail is-link="1" is-email="1" first="{FIRST}" last="{LAST}">Adresa je chráněna.</joomla-hidden-mail>',
        '<script>var u = "info", d = "jiskrovna.cz"; document.write(u + "@" + d)</script>',
        '<span data-user="info" data-domain="jiskrovna.cz"></span>',
        '<a href="mailto:stary@jiskrovna.cz">info@jiskrovna.cz</a>',
        '<a href="mailto:info%40jiskrovna.cz?subject=Dotaz">Napište</a>',
        "<span>E-mail</span><span>info@jiskrovna.cz</span><span>odpovíme hned</span>",
        '<b>Kontakt</b><a href="#">info@jiskrovna.cz</a>Telefon',
        '<span class="material-symbols-outlined">mail</span>info@jiskrovna.cz',
        "<b>i</b>nfo<span>@</span>jiskrovna<span>.</span>cz",
        "E-mail:info@jiskrovna.czTel.: 603 418 275",
        "info@jiskrovna.cz, logo@2x.png, slider@3.1.0.js, sledujte @jiskrovna.cz",
        'info@jiskrovna.cz<script>track("https://ab12@o1.ingest.sentry.io/5", "bot@jiskrovna.cz")</script>',
        'info@jiskrovna.cz<input placeholder="jan.novak@seznam.cz"><p>vas@email.cz</p><p>např. jmeno@firma.cz</p>',
        'info@jiskrovna.cz <a href="mailto:?subject=Tip&body=pepa@seznam.cz">Sdílet</a>',
    ],
)
def test_an_email_is_read_as_a_visitor_sees_it(printed):
    assert record(f"<h1>Jiskrovna</h1><div>{printed}</div>").emails == [EMAIL]


PEOPLE = [
    ("Ing. Alena Vrbasová", "vrbasova"),
    ("Radim Holenda", "radim"),
    ("Oksana Hrycjuk", "o.hrycjuk"),
    ("Petr Křížala", "technik"),
]
CARDS = [
    "<div><h3>{name}</h3><p>obchodní zástupce</p><p>{phone}</p><p>{email}</p></div>",
    "<p><b>{name}</b><br>tel.: {phone}<br>e-mail: {email}</p>",
    "<tr><td>{name}</td><td>{phone}</td><td>{email}</td></tr>",
    "<li>{name}, {phone}, {email}</li>",
    "<li>{phone} – {name} ({email})</li>",
    '<div><div><h4>{name}</h4><span>servis</span></div><ul><li><a href="tel:{phone}">Zavolat</a></li><li><a href="mailto:{email}">Napsat</a></li></ul></div>',
    "<h4>{name}</h4><p>Telefon: {phone}</p><p>E-mail: {email}</p>",
]
SWITCHBOARDS = [
    "<section><h2>Recepce</h2><p>485 731 906, info@jiskrovna.cz</p></section>",
    "<p>Ústředna: 485 731 906<br>info@jiskrovna.cz</p>",
    "<footer><p>485 731 906</p><p>info@jiskrovna.cz</p></footer>",
    "<div><h3>Jiskrovna s.r.o.</h3><p>Kovářská 14, 460 01 Liberec</p><p>Tel. 485 731 906</p><p>info@jiskrovna.cz</p></div>",
]


def staff(card, count):
    cards = "".join(
        card.format(
            name=PEOPLE[index % 4][0],
            phone=f"724 905 {300 + index}",
            email=f"{PEOPLE[index % 4][1]}{index // 4 or ''}@jiskrovna.cz",
        )
        for index in range(count)
    )
    return f"<table>{cards}</table>" if card.startswith("<tr") else f"<div>{cards}</div>"


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize("switchboard", SWITCHBOARDS)
@pytest.mark.parametrize("count", [1, 2, 20])
def test_named_staff_stay_out(card, switchboard, count):
    company = record(f"<h1>Jiskrovna</h1>{staff(card, count)}{switchboard}")
    assert (company.phones, company.emails) == ([SECOND], [EMAIL])


def test_staff_are_in_neither_the_evidence_nor_the_searchable_text():
    site = site_of(f"<p>Kujeme železo.</p>{staff(CARDS[0], 4)}{SWITCHBOARDS[2]}")
    kept = json.dumps(asdict(extract_site(site))) + " ".join(public_text(site))
    assert "Kujeme železo" in kept and "485 731 906" in kept
    assert "905" not in kept and "vrbasova@" not in kept


def test_the_only_person_listed_stands_for_the_company():
    company = record(f"<h1>Kontakt</h1>{staff(CARDS[1], 1)}")
    assert (company.phones, company.emails) == (["+420724905300"], ["vrbasova@jiskrovna.cz"])


def test_a_sole_traders_own_contacts_are_the_general_ones():
    company = record(f"<p>Radim Holenda<br>IČO {ICO}<br>603 418 275, 485 731 906<br>radim.holenda@seznam.cz</p>")
    assert (sorted(company.phones), company.emails) == ([SECOND, PHONE], ["radim.holenda@seznam.cz"])


def test_departments_count_as_general():
    company = record(
        "<h2>Kontakty</h2><p>Prodej: 603 418 275, prodej@jiskrovna.cz</p><p>Servis: 485 731 906, servis@jiskrovna.cz</p>"
    )
    assert (sorted(company.phones), sorted(company.emails)) == (
        [SECOND, PHONE],
        ["prodej@jiskrovna.cz", "servis@jiskrovna.cz"],
    )


def test_stale_contacts_in_metadata_give_way_to_the_page():
    data = json_ld('{"@type": "Organization", "telephone": "+420485731906", "email": "stary@jiskrovna.cz"}')
    company = record(f"{data}<p>Tel. 603 418 275, info@jiskrovna.cz</p>")
    assert (company.phones, company.emails) == ([PHONE], [EMAIL])


@pytest.mark.parametrize(
    ("html", "numbers"),
    [
        (rows(["Telefon", "Fax"], ["485 318 271", "485 318 272"], ["485 318 273", "485 318 274"]), ["485318271", "485318273"]),
        (
            rows(["Pobočka", "Tel.", "Fax"], ["Brno", "", "485 318 272"], ["Zlín", "485 318 273", "485 318 274"]),
            ["485318273"],
        ),
        (rows(["Pobočka", "Tel./fax"], ["Brno", "485 318 271"], ["Zlín", "485 318 273"]), ["485318271", "485318273"]),
        (rows(["Díl", "Katalogové číslo"], ["Hřídel", "603 418 275"], ["Ložisko", "603 418 276"]), []),
        (rows(["Díl", "Obj. č."], *[["Hřídel", "603 418 275"]] * 400), []),
        ("Tel.: 485/318 271, 485/318 280", ["485318271", "485318280"]),
    ],
)  # fmt: skip
def test_only_what_is_printed_as_a_phone_is_proposed(html, numbers):
    assert proposed("phones", html) == [f"+420{number}" for number in numbers]


@pytest.mark.parametrize(
    ("printed", "emails"),
    [
        ("e-mail: kovarna @jiskrovna.cz", ["kovarna@jiskrovna.cz"]),
        ("pište na kovarna.jiskra @seznam.cz", ["kovarna.jiskra@seznam.cz"]),
        ("sledujte @jiskrovna.cz", []),
        ("tel.603418275,e-mail.sklad@jiskrovna.cz,www.jiskrovna.cz", ["sklad@jiskrovna.cz"]),
    ],
)
def test_careless_spacing_around_an_email_address(printed, emails):
    assert proposed("emails", f"<p>{printed}</p>") == emails


def test_phones_are_valid_just_when_the_numbering_plan_says_so():
    for start in range(2000, 10_000, 5):
        national = f"{start}18275"
        is_valid = phonenumbers.is_valid_number(phonenumbers.PhoneNumber(420, int(national)))
        assert normalise_phone(national) == (f"+420{national}" if is_valid else None)


def test_an_address_whose_domain_is_the_word_at_is_proposed_once():
    assert proposed("emails", "<p>info@at.jiskrovna.cz</p>") == ["info@at.jiskrovna.cz"]
