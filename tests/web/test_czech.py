"""Goes through the app's screens, and the failures that a user can meet, in Czech, and finds no English."""

import re
import shutil
import tomllib
from functools import cache
from pathlib import Path
from threading import Event

import pytest
from openpyxl import load_workbook

import firmy_crawler
from tests.support.firms import add_firms, firm
from tests.support.firms import page as site_page
from tests.support.web import Reply, redirect
from tests.web.apps import running_app
from tests.web.pages import button, cut_off, drop, expect, link, saved

pytestmark = pytest.mark.slow

PACKAGE = Path(firmy_crawler.__file__).parent
# Names of licences, products and invented firms, the button that switches the language, and words that are Czech too.
NOT_TRANSLATED = {"english", "crawler", "trade", "finance", "data", "bar", "doprava", "zlínský"}
QUOTED_FROM_A_SITE = "Mo-Fr 07:00-15:30"  # as the demo's first site has it in its JSON-LD
_ADDRESS_OR_SLOT = re.compile(r"\S+[.@/]\w\S*|\{\w+(?::(?:date|file))?")
_PROGRAM_TEXT = re.compile(r"\b[a-z]+_[a-z_]+\b|\w*Error\b|(?<!\S)--?[a-z]\w*|\b[a-z]+=|undefined|null|\[object|[{}]")
_EVERYTHING_SHOWN = """() => [document.title, document.body.innerText,
    ...[...document.querySelectorAll("[aria-label], [placeholder], [title], [data-label], option")].flatMap(
        (node) => [node.ariaLabel, node.placeholder, node.title, node.dataset.label, node.label])].join("\\n")"""


def words_of(value):
    if isinstance(value, dict):
        return {word for each in value.values() for word in words_of(each)}
    return set(re.findall(r"[^\W\d_]{2,}", _ADDRESS_OR_SLOT.sub(" ", str(value)).lower()))


@cache
def english_words():
    """Returns the words of all our English texts that none of our Czech texts has."""
    known = {"en": set(), "cs": set()}
    for language, words in known.items():
        for folder in ("data", "web/data"):
            words |= words_of(tomllib.loads((PACKAGE / folder / f"{language}.toml").read_text(encoding="utf-8")))
        for path in (PACKAGE / "messages" / "data").glob("*.toml"):
            for entry in tomllib.loads(path.read_text(encoding="utf-8")).values():
                words |= words_of({key: text for key, text in entry.items() if key.endswith(language)})
    return known["en"] - known["cs"] - NOT_TRANSLATED


def english_in(text):
    """Returns the lines that have an English word, or something that only a programmer would write."""
    lines = [_ADDRESS_OR_SLOT.sub(" ", line) for line in text.splitlines() if line != QUOTED_FROM_A_SITE]
    return [
        (line, found) for line in lines if (found := words_of(line) & english_words() or _PROGRAM_TEXT.search(line))
    ]


@pytest.fixture
def look():
    """Waits for a text, and checks the whole screen. The test goes on, so that it names every fault at its end."""
    faults = []

    def look(page, awaited, within="body"):
        expect(page.locator(within).first).to_contain_text(awaited)
        faults.extend(english_in(page.evaluate(_EVERYTHING_SHOWN)) + cut_off(page))

    yield look
    assert not faults, "\n".join(dict.fromkeys(map(str, faults)))


def test_english_is_noticed():
    english = ["no website given", "Sběr selhal: the name does not exist", "přidejte -a partial=yes", "KeyError"]
    assert len(english_in("\n".join([*english, "Web www.the-shop.example neodpovídá."]))) == len(english)


def test_every_screen(visit, look, tmp_path):
    with running_app(tmp_path, "--demo") as app:
        page = visit(app.link, language="cs")
        link(page, "Dřívější sběry").click()
        look(page, "Zatím tu není žádný sběr")
        link(page, "Nový sběr").click()
        button(page, "Vyzkoušet ukázkový seznam").click()
        page.get_by_text("Položit vlastní otázky").click()
        page.get_by_label("Nabírá lidi").check()
        look(page, "Čte se jako")
        button(page, "Spustit").click()
        look(page, "9 firem")
        look(page, "Dokončen", ".heading")
        for name in ("Kraj", "Druh organizace", "Další nalezené údaje"):
            button(page, name).click()
        for company in page.locator("td.name button").all():
            company.click()
            expect(page.locator("dialog h2")).to_have_text(company.inner_text())
            look(page, "Váš seznam", "dialog")
        button(page, "Opravit: Telefony").click()
        page.locator(".editor input").fill("nevím")
        page.keyboard.press("Enter")
        look(page, "nevím", ".editor [role=alert]")
        page.keyboard.press("Escape")
        page.keyboard.press("Escape")

        workbook = load_workbook(edited := saved(page, tmp_path, "Stáhnout do Excelu"))
        header, first = workbook.worksheets[0][1:2]
        next(cell for title, cell in zip(header, first, strict=True) if title.value == "DIČ").value = "nevím"
        workbook.save(edited)
        look(visit(saved(page, tmp_path, "Uložit jako přehled").as_uri(), language="cs"), "9 firem")

        link(page, "Ke kontrole").click()
        look(page, "Nalezeno", ".decision")
        while button(page, "Přeskočit").is_enabled():
            title = page.locator(".decision h2").inner_text()
            page.keyboard.press("ArrowRight")
            expect(page.locator(".decision:not([inert]) h2")).not_to_have_text(title)
            look(page, "Nalezeno", ".decision")
        page.locator("input[type=file]").set_input_files(edited)
        look(page, "nevím", ".review .notice")
        for name, content in [("nic.csv", b"a;b\n1;2\n"), ("sken.xlsx", b"%PDF-1.4\n\x98")]:
            with page.expect_response("**/edits*"):
                page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})
            look(page, ".", ".review [role=alert]")

        link(page, "Co se změnilo").click()
        look(page, "dosud nesbíraly")
        button(page, "Sebrat znovu").click()
        look(page, "Sběr 2", ".heading")
        link(page, "Co se změnilo").click()
        look(page, "Změněné")
        look(page, "Web oznamuje ukončení činnosti", "[role=alert]")
        link(page, "Ke kontrole").click()
        look(page, "nové", ".queue")
        page.get_by_role("link", name="Firmy", exact=True).click()
        page.get_by_role("searchbox").fill("suk hoblik")
        button(page, "Doplněný seznam…").click()
        button(page, "Jen změněné řádky").click()
        look(page, "není co stáhnout", "dialog.question")
        button(page, "Zrušit").click()

        for tab, awaited in [("Obor a místo", "s webem"), ("Registr firem", "Stav registru")]:
            link(page, "Nový sběr").click()
            link(page, tab).click()
            button(page, "Vyzkoušet příklad").click()
            look(page, awaited, ".count")
            button(page, "Spustit").click()
            look(page, "Dokončen", ".heading")
            look(page, "http", "footer")
            page.locator("td.name button").first.click()
            look(page, "Telefony", "dialog")
            page.keyboard.press("Escape")
        link(page, "Dřívější sběry").click()
        for action in ("Přejmenovat", "Smazat"):
            button(page, action).first.click()
            look(page, action, "dialog")
            button(page, "Zrušit").click()
        page.goto(f"{app.link}#run=77")
        look(page, "77", "[role=alert]")
        page.goto(f"{app.link}#job=77")
        look(page, "Dřívější sběry", "[role=alert]")
    look(page, "Aplikace neodpovídá")


def test_mistakes_in_the_forms(visit, look, tmp_path):
    with running_app(tmp_path, "--demo") as app:
        page = visit(app.link, language="cs", width=390)
        start = button(page, "Spustit")
        start.click()
        look(page, "Nejdřív vyberte seznam")
        for name, content, awaited in [
            ("smlouva.pdf", "%PDF-1.4\n\x98", "dokument PDF"),
            ("prázdný.csv", "", "je prázdný"),
            ("záhlaví.csv", "Firma;Web\n", "jen záhlaví"),
            ("rozbitý.xlsx", "PK\x03\x04nic", "poškozený"),
            ("stánky.csv", "Stánek;Hala\nU Lípy;A\nDrobek;B\n", "Vyberte níže"),
        ]:
            drop(page, name, content)
            look(page, awaited)
        start.click()
        look(page, "Nejdřív vyberte, co obsahuje")
        (large := tmp_path / "velký.csv").write_bytes(bytes(21_000_000))
        page.set_input_files(".drop input", large)
        look(page, "má přes 20 MB")

        link(page, "Obor a místo").click()
        start.click()
        look(page, "Vyplňte pole „Obor“")
        trade, place = (page.get_by_role("combobox", name=name, exact=True) for name in ("Obor", "Místo"))
        place.fill("Brno")
        trade.fill("autoservys")
        start.click()
        look(page, "„autoservys“ neznáme")
        button(page, "autoservis").click()
        look(page, "s webem", ".count")
        trade.fill("qqq")
        start.click()
        look(page, "„qqq“ neznáme")
        page.get_by_label("Všechny obory…").select_option("autoservis")
        expect(trade).to_have_value("autoservis")
        for typed in ("Lhota", "Morava", "Brno+9000km", "Brnno"):
            place.fill(typed)
            with page.expect_response("**/places?*"):
                start.click()
            look(page, typed[-4:].removesuffix("km") if "+" not in typed else "km", ".count [role=alert]")
        button(page, "Brno").click()
        page.get_by_text("Položit vlastní otázky").click()
        page.get_by_label("Sloupec").fill("Telefony")
        start.click()
        look(page, "Vyplňte pole „Hledaná slova“")
        page.get_by_label("Hledaná slova").fill("rozvoz")
        start.click()
        look(page, "Telefony", "[role=alert]")

        link(page, "Registr firem").click()
        start.click()
        look(page, "Vyplňte alespoň obor")
        for name, typed in [("what", "9999"), ("what", "kovovíroba"), ("staff", "10-50"), ("founded", "kdysi")]:
            page.fill(f"#register-{name}", typed)
            start.click()
            look(page, typed, ".count [role=alert]")
            page.fill(f"#register-{name}", "")
        page.set_input_files("#register-exclude", {"name": "nic.csv", "mimeType": "", "buffer": b"a;b\nx;y\n"})
        look(page, ".", ".field [role=alert]")


def directory_page(hosts, following):
    rows = "".join(f"<tr><td>Hoblík {host[7]} s.r.o.<td>Brno<td><a href='http://{host}/'>{host}</a>" for host in hosts)
    pager = following and f"<a rel=next href='/clenove?strana={following}'>Další</a>"
    return site_page(f"<h1>Členové</h1><table><tr><th>Firma<th>Město<th>Web{rows}</table>{pager}")


def test_directories_that_fail(web, visit, look, tmp_path):
    hosts = add_firms(web, 4)
    web.add("cech.example", {"/clenove": directory_page(hosts, 2), "/clenove?strana=2": Reply(status=403)})
    web.add("zakaz.example", {"/robots.txt": "User-agent: *\nDisallow: /"})
    with running_app(tmp_path, web=web) as app:
        page = visit(app.link, language="cs")

        def start(address):
            link(page, "Katalog").click()
            page.get_by_label("Adresa seznamu").fill(address)
            button(page, "Spustit").click()

        start("ftp://cech.example")
        look(page, "není webová adresa")
        button(page, "Zpět").click()
        start("http://zakaz.example/clenove")
        look(page, "si nepřeje")
        link(page, "Obor a místo").click()
        expect(page.get_by_label("Obor", exact=True)).to_be_visible()
        for number in (2, 3):
            link(page, "Nový sběr").click()
            start("http://cech.example/clenove")
            look(page, f"Sběr {number}", ".heading")
            look(page, "Seznam by nebyl úplný")
        with page.expect_response("**/api/runs?*"):
            link(page, "Nový sběr").click()
        page.goto(f"{app.link}#run=3")
        button(page, "Vzít, co přečíst jde").click()
        look(page, "4 firmy")
        look(page, "strana=2", ".notice")

        # The older of two runs of one address is the one that goes on.
        pages = {"/clenove": directory_page(hosts, 2), "/clenove?strana=2": directory_page(add_firms(web, 8)[4:], "")}
        web.add("cech.example", pages)
        page.goto(f"{app.link}#run=2")
        button(page, "Pokračovat").click()
        look(page, re.compile("Dokončen.*Sběr 2"), ".heading")
        link(page, "Nový sběr").click()
        page.wait_for_load_state("networkidle")
        assert page.locator(".notice").count() == 0  # no failed run is offered


def test_a_register_that_is_down_and_a_list_that_is_gone(web, visit, look, tmp_path, monkeypatch):
    (host,) = add_firms(web, 1)
    monkeypatch.setenv("FIRMY_ARES_URL", "http://rejstrik.example")
    web.add("rejstrik.example", {})
    with running_app(tmp_path, web=web) as app:
        page = visit(app.link, language="cs")
        drop(page, "weby.csv", f"Web;IČO\n{host};99179199\n")
        look(page, "Čte se jako")
        page.get_by_label("Ověřit firmy").check()
        button(page, "Spustit").click()
        look(page, "Dokončen", ".heading")
        page.click("td.name button")
        look(page, "Neověřeno", "dialog")
        look(page, "ARES", ".notice")
        page.keyboard.press("Escape")
        shutil.rmtree(tmp_path / "firmy.sqlite-lists")
        button(page, "Sebrat znovu").click()
        look(page, "weby.csv", "[role=alert]")


def test_sites_that_fail_and_a_network_that_is_gone(web, visit, look, tmp_path):
    failing = {
        "chyba.example": {"/": Reply(status=500)},
        "zakaz.example": {"/robots.txt": "User-agent: *\nDisallow: /"},
        "stop.example": {"/": Reply(status=403)},
        "kolem.example": {"/": redirect("/")},
        "prazdny.example": {"/": site_page("")},
        "prodej.example": {"/": site_page("<h1>Tato doména je na prodej</h1>")},
        "pulka.example": firm(7) | {"/kontakt": Reply(status=500)},
    }
    for host, pages in failing.items():
        web.add(host, pages)
    first, last = add_firms(web, 2)
    answers = Event()
    web.before_reply = lambda seen: seen.host == last and answers.wait()
    cells = [first, last, *failing, "neni.example", "jan@seznam.cz", "nemáme", ""]
    try:
        with running_app(tmp_path, web=web) as app:
            page = visit(app.link, language="cs")
            drop(page, "weby.csv", "Firma;Web\n" + "".join(f"Podnik {n};{cell}\n" for n, cell in enumerate(cells)))
            page.get_by_label("Chybějící weby dohledat").uncheck()
            button(page, "Spustit").click()
            look(page, "hotovo 9 z 10", ".meter")
            web.down = True
            answers.set()
            look(page, "Čeká se na připojení", ".meter")
            expect(page.locator(".notice [role=status]")).to_be_visible()
            assert "zbývá" not in page.inner_text(".meter")
            link(page, "Nový sběr").click()
            look(page, "čeká na připojení")
            link(page, "Zobrazit").click()
            button(page, "Zastavit").click()
            look(page, "Přerušen", ".heading")
            look(page, "1", ".notice")
            web.down = False
            button(page, "Pokračovat").click()
            look(page, "Dokončen", ".heading")
            look(page, "13 firem")
    finally:
        answers.set()
