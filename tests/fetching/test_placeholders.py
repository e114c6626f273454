"""Pages that stand in a site's place, and real ones that only look a little like them."""

import pytest

from firmy_crawler.extraction.reading.page import read_page
from firmy_crawler.fetching.failures import FetchError
from firmy_crawler.fetching.names import PageClues
from firmy_crawler.fetching.placeholders import reject_placeholder
from firmy_crawler.items import Page
from tests.support.firms import details, menu

SELLER = f"<footer>{details(9)}<a href='mailto:obchod@jmena.example'>obchod@jmena.example</a></footer>"
HOST = f"<footer>{details(9)}<a href='https://oblak.example/'>Oblak</a></footer>"
OWN = f"<footer>{details(0)}info@lipa.example</footer>"
MENU = menu(Služby="/sluzby", Ceník="/cenik", Reference="/reference", Galerie="/galerie", Kontakt="/kontakt")


def check(html, site="lipa.example"):
    reject_placeholder(PageClues(read_page(Page(f"https://{site}/", html)), site))


def status(title, body):
    try:
        check(f"<title>{title}</title>{body}")
    except FetchError as error:
        return error.status
    return "ok"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("lipa.example", f"<h1>lipa.example hledá nového majitele</h1><p>Ozvěte se nám.</p>{SELLER}"),
        ("Skvělá adresa", f"<h1>Líbí se vám lipa.example?</h1><p>Může být vaše už zítra. Cena dohodou.</p>{SELLER}"),
        ("lipa.example", f"<h1>lipa.example</h1><p>25 000 Kč bez DPH</p>{SELLER}"),
        ("Jména", f"<h1>Máte štěstí</h1><p>Tuto doménu vám rádi přenecháme či pronajmeme.</p>{SELLER}"),
        ("Jména", f"<h2>Příležitost</h2><p>Nabízíme k odkoupení doménu lipa.example.</p>{SELLER}"),
        ("lipa.example", f"<h1>LIPA.EXAMPLE</h1><p>Krátké doménové jméno pro váš projekt.</p>{MENU}{SELLER}"),
        ("lipa.example", f"<p>Get this domain today. Inquire for a price.</p>{SELLER}"),
        ("www.lipa.example", f"<h1>www.lipa.example</h1><p>Tuhle adresu už nepotřebujeme a přenecháme ji.</p>{SELLER}"),
        ("lipa.example", f"<h1>Chcete lipa.example?</h1><p>Toto jméno vám rádi dáme.</p>{SELLER}"),
        ("lipa.example", f"<h1>Web lipa.example k odprodeji</h1><p>Pište.</p>{details(9)}"),
        ("Nabídka", f"<h1>Zaujala vás adresa lipa.example?</h1><p>Domluvíme se.</p>{SELLER}"),
        ("lipa.example", f"<h1>lipa.example</h1><p>Prémiová doména z našeho portfolia.</p>{details(9)}"),
        ("Oblak", f"<h1>Ups!</h1><p>Prezentaci se nepodařilo dohledat.</p>{MENU}<footer>Hosting {details(9)}</footer>"),
        ("Oblak", f"<h1>Tady brzy něco bude</h1><p>Prostor poskytuje Oblak, hosting a servery.</p>{details(9)}"),
        ("Oblak", f"<h1>Hledaný web tu nebydlí</h1><p>Na této adrese nic není.</p>{HOST}"),
        ("Oblak hosting", f"<h1>Vítejte</h1><p>Prostor čeká na své soubory.</p>{HOST}"),
        ("Oblak", f"<p>Zákazník pro lipa.example zatím žádný obsah nenahrál.</p>{HOST}"),
        ("Jejda", "<h1>Jejda</h1>" + menu(VPS="//oblak.example/a", Mail="//oblak.example/b") + HOST),
        ("Jména", f"{MENU}{menu(A='/a', B='/b')}<h1>Doména lipa.example</h1><p>Cena 90 000 Kč.</p>{SELLER}"),
        ("Jména", f"<h1>Získejte doménu lipa.example</h1>{'<p>Převod trvá jeden pracovní den.</p>' * 90}{SELLER}"),
        ("Jména", f"<p>Doménu lipa.example držíme pro svého klienta.</p>{SELLER}"),
        ("Oblak", f"<h1>Hledali jsme marně</h1><p>Jste-li správcem, použijte FTP.</p>{HOST}"),
        ("web12.oblak.example", f"<h1>Neznámý virtuál</h1>{HOST}"),
        ("Příležitost", f"<h1>Silná značka</h1><p>Lipa.example se dobře pamatuje.</p><footer>{details(9)}</footer>"),
        ("Oznámení", f"<p>Prodám lipa.example, vhodné pro penzion Lípa i jiné.</p>{details(9)}"),
        ("Oblak", f"<h1>Gratulujeme, vše je připraveno</h1>{HOST}"),
        ("Jména", f"{menu(Ceník='/c')}<h1>410</h1><p>Web lipa.example už u nás neběží.</p>{SELLER}"),
        ("lipa.example", f"<h1>lipa.example</h1><p>Cena 25 000 Kč, na fakturu.</p>{details(9)}"),
        ("lipa.example", f"<h1>lipa.example</h1><p>K prodeji. Lipa je krásné jméno.</p>{details(9)}"),
        ("lipa.example", f"<h1>Nabízíme lipa.example</h1><p>Ideální pro penzion Lípa.</p>{details(9)}"),
        ("Inzerát", f"<h1>Na prodej</h1><p>Cena dohodou, volejte.</p>{details(9)}"),
        ("Inzerát", f"<h1>Tento web je na prodej</h1><p>Včetně obsahu.</p>{details(9)}"),
        ("Inzerát", f"<h1>Prodám doménu</h1><p>Vhodná pro hotel.</p>{details(9)}"),
        ("Faktura", "<h1>Provoz byl přerušen</h1><p>Oblak s.r.o., IČO 27100014, podpora@oblak.example</p>"),
    ],
)
def test_a_sellers_or_a_hosts_page(title, body):
    assert status(title, body) == "no_website"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Údržba", f"<p>Vrátíme se.</p>{OWN}"),
        ("Lípa", f"<h1>Stránky jsou dočasně nedostupné</h1>{OWN}"),
        ("Lípa", "<h1>Omlouváme se</h1><p>Právě probíhá plánovaná údržba. Zkuste to prosím později.</p>"),
        ("Lípa", "<h1>Lípa</h1><p>Na webu pracujeme, je chvíli mimo provoz.</p><p>Díky.</p><p>Tým Lípa</p>"),
        ("", "Briefly unavailable for scheduled maintenance. Check back in a minute."),
        ("Lípa", "<h1>Web se právě aktualizuje</h1><p>Bude to jen pár minut.</p>"),
        ("Lípa", f"<h1>Omlouváme se, e-shop je z technických důvodů nedostupný</h1>{OWN}"),
        ("", "<b>Warning</b>: mysqli_connect(): Connection refused in /www/db.php on line 3"),
        ("WordPress › Chyba", "<p>Na webu došlo k závažné chybě.</p>"),
        ("", "<b>Fatal error</b>: Call to undefined function mysql_connect() in /www/index.php on line 3"),
        ("503 Service Unavailable", "<p>The server cannot take your request. </p>" * 20),
        ("Lípa", f"{MENU}<h1>Stránka nenalezena</h1>{OWN}"),
        ("404 Not Found", "<h1>Not Found</h1><hr>nginx"),
        ("Lípa", "<h1>Vylepšujeme pro vás obchod</h1><p>Nakupovat budete moci zítra.</p>"),
        ("Lípa", f"{MENU}<h1>Z technických důvodů teď nic neuvidíte</h1>{OWN}"),
        ("", "<b>Warning</b>: require(a.php): No such file in <b>/www/index.php</b> on line <b>3</b>"),
    ],
)
def test_a_notice_of_maintenance_or_of_an_error(title, body):
    assert status(title, body) == "unreachable"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("lipa.example", f"<h1>lipa.example</h1><p>Prodej palivového dřeva, cena 1 500 Kč.</p>{OWN}"),
        ("lipa.example", f"<h1>lipa.example</h1><p>Prodej medu.</p>{details(0)}lipa@seznam.cz"),
        ("Lipa.example – byty na prodej", f"<h1>Reality Lípa</h1><p>Dům hledá nového majitele.</p>{MENU}{OWN}"),
        (
            "Lipa.example | tvorba webů",
            f"<h1>Weby na míru</h1><p>Doména a hosting jsou v ceně. Cena od 9 000 Kč.</p>{OWN}",
        ),
        ("Střechy Lípa", f"<h1>Naší doménou jsou střechy</h1><p>Ceny najdete na lipa.example.</p>{details(0)}"),
        ("Údržba zeleně", f"<h1>Provádíme údržbu zahrad</h1>{details(0)}"),
        ("Údržba webových stránek", f"<h1>Správa a údržba webu</h1>{OWN}"),
        ("Bazén Lípa", f"{MENU}<h1>Plavecký bazén</h1><p>Sauna je mimo provoz, probíhá údržba.</p>{OWN}"),
        ("Bazén Lípa", f"<h1>Plavecký bazén</h1><p>Sauna je mimo provoz.</p>{details(0)}"),
        ("Truhlářství", f"<h1>Nový web připravujeme</h1><p>Zatím nás najdete zde:</p>{details(0)}"),
        ("Truhlářství", f"<h1>Nábytek</h1>{details(0)}<footer>Hosting: <a href='//oblak.example'>Oblak</a></footer>"),
        (
            "Truhlářství",
            f"<h1>Nábytek</h1><p>E-shop zatím nemáme, web je nový.</p>{details(0)}<a href='//mapa.example'>Mapa</a>",
        ),
        ("Truhlářství", f"<h1>Nábytek</h1>{details(0)}<p>Počasí: Fatal error in widget.php</p>"),
        ("lipa.example", f"<h1>Vítejte na lipa.example</h1><p>Prodej dřeva.</p>{details(0)}"),
        ("lipa.example", f"<h1>lipa.example</h1><p>Stavíme.</p>{details(0)}<a href='//pixelka.example'>Pixelka</a>"),
        ("lipa.example", f"<h1>Truhlářství</h1><p>Poptávky na tuto adresu, cena dohodou:</p>{details(0)}"),
        ("Chov", f"<h1>Na prodej</h1><p>Štěňata, cena dohodou.</p>{details(0)}"),
        ("Pila", f"<h1>Nabízíme</h1><p>Řezivo a palety.</p>{details(0)}"),
        ("Klub 404", f"<h1>Klub 404</h1>{OWN}"),
        ("lipa.example", "<h1>www.lipa.example</h1><p>Prodej kotlů, cena dohodou</p><p>Jan Lípa, IČO 27100014</p>"),
        ("lipa.example", f"<h1>lipa.example</h1><p>Chalupa U Lipa v Brdech je na prodej.</p>{details(0)}"),
        ("Údržba zeleně", f"<h1>Údržba</h1><p>Sekání a kácení.</p>{details(0)}"),
        ("Hospoda", "<h1>Hospoda</h1><p>Kuchyně je mimo provoz.</p><p>Gastro s.r.o., IČO 27100014</p>"),
        ("lipa.example", f"<h1>lipa.example</h1><p>Prodej uhlí, cena 600 Kč.</p>{details(0)}"),
        ("Hotel Slunce", "<h1>Hotel Slunce</h1><p>Slunce s.r.o., IČO 27100014, info@slunce.example</p>"),
        ("Kavárna", f"<h1>Káva a dorty</h1><p>Těšíme se na vás.</p><footer>{details(0)}</footer>"),
        ("Oblak", f"<h1>Vrtáme studny</h1><p>Volejte 603 418 100</p>{HOST}"),
        ("Sítě", "<h1>Správa sítí a webhosting</h1><p>Petr Lípa, IČO 27100014</p>"),
        ("Lípa", "<h1>Omlouváme se, máme dovolenou</h1><p>Volejte 603 418 100.</p>"),
        ("Lípa", "<p>Sorry, this needs JavaScript.</p><script src='/app.js'></script>"),
    ],
)
def test_a_real_site(title, body):
    assert status(title, body) == "ok"


def test_an_offer_of_a_name_with_diacritics():
    with pytest.raises(FetchError, match="for sale"):
        check(f"<h1>lípa.example</h1><p>25 000 Kč</p>{SELLER}", "xn--lpa-rma.example")


def test_a_blank_page_is_a_failure():
    with pytest.raises(FetchError, match="blank"):
        check(" ")
