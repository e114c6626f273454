from random import Random

import pytest
from lxml import etree

from firmy_crawler.extraction.reading.page import open_page, read_part, visible_text
from firmy_crawler.extraction.stages import extract_site, read
from firmy_crawler.items import Page, Site
from firmy_crawler.text import fold
from tests.extraction.sites import ICO, document_of, record, site_of


def test_lines_know_their_zone_and_heading_and_keep_cells_apart():
    document = document_of(
        '<header>Logo<nav><a href="/kontakt">Kontakt</a></nav></header><h2>Ceny</h2>'
        "<table><tr><td>Kování</td><td>90 Kč</td></tr></table><style>p{}</style><script>x()</script>"
        '<div id="paticka">Dole<br>a níž</div>'
    )
    assert [(line.text, line.zone) for line in document.lines] == [
        ("Logo", "header"), ("Kontakt", "nav"), ("Ceny", "main"), ("Kování\t90 Kč", "main"), ("Dole", "footer"), ("a níž", "footer"),
    ]  # fmt: skip
    assert document.lines[3].heading == 2
    assert [(link.href, link.text, link.zone, link.line) for link in document.links] == [
        ("/kontakt", "Kontakt", "nav", 1)
    ]


def test_a_footer_that_repeats_the_home_pages_is_counted_not_read():
    footer = "<footer>Tel. 603 418 275</footer>"
    home, other = read(site_of(f"<p>Úvod</p>{footer}", o_nas=f"<p>O nás</p>{footer}"))
    assert (other.text, home.lines[-1].repeats) == ("O nás", 1)


def test_pages_get_a_type_and_are_put_in_its_order():
    site = site_of('<a href="/s7">Kde nás najdete</a>', cenik="x", vop="x", s7="<p>x</p>", gdpr="x", o_firme="x")
    extract_site(site)
    assert [document.kind for document in read(site)] == ["home", "contact", "about", "terms", "privacy", "other"]


@pytest.mark.parametrize("tag", ["<font>", "<div>", "<table><tr><td>"])
def test_text_after_hundreds_of_unclosed_tags_is_read(tag):
    assert record(f"{tag * 450}Tel. 603 418 275").phones == ["+420603418275"]


@pytest.mark.parametrize(
    "html", ["", " ", "\x00", "<!-- -->", "<?xml version='1.0' encoding='cp1250'?>", "\ud800", "<a href='tel:1'>"]
)
def test_an_empty_page_gives_no_data(html):
    assert extract_site(Site("jiskrovna.cz", [Page("https://jiskrovna.cz/", html)])).status == "no_data"


@pytest.mark.parametrize("filler", ["<p>Kujeme železo, dokud je žhavé.</p>", "Kujeme železo, dokud je žhavé. "])
@pytest.mark.slow
def test_of_a_huge_page_the_start_and_the_end_are_read(filler):
    site = site_of(f"<p>IČO: {ICO} {filler * 30_000} Tel. 603 418 275</p>")
    extract_site(site)
    assert {found.value for found in site.candidates} >= {ICO, "+420603418275"}
    assert len(read(site)[0].text) < 450_000


def test_a_value_damaged_by_a_wrong_charset_is_left_out():
    company = record(
        f"<p>Kov\ufffd\ufffdstv\ufffd Jiskra s.r.o.<br>Kov\ufffd\ufffdsk\ufffd 14, 460 01 Liberec<br>IC: {ICO}</p>"
    )
    assert (company.company_name, company.company_address, company.company_in) == (None, None, ICO)


def test_text_after_the_end_of_the_page_is_read():
    assert document_of("<html><body>Úvod</body></html><p>Tel. 603 418 275</p></html>a dál").text.split("\n") == [
        "Úvod", "Tel. 603 418 275", "a dál",
    ]  # fmt: skip


def test_of_menus_and_grids_only_what_may_hold_a_value_is_read():
    menu = "".join(f'<li><a href="/{name}"><b>{name}</b></a></li>' for name in ("Úvod", "Služby", "Kontakt"))
    cards = [f'<div class="card c{n}"><a href="/p{n}">Kleště {n}</a><p>1 290 Kč</p></div>' for n in range(20)]
    cards[12] = '<div class="card"><a href="/rada">Poradíme</a><p>603 418 275</p></div>'
    document = document_of(
        f'<nav><ul>{menu}<li><a href="tel:603418275">Volat</a></li></ul></nav><div>{"".join(cards)}</div>'
    )
    assert [link.text for link in document.links[:4]] == ["Úvod", "Služby", "Kontakt", "Volat"]
    assert read_part(document, document.root.find(".//div")).text.count("Kleště") == 19
    assert len(document.links) == 9 and document.text.startswith("Volat\nKleště 0\n")
    assert document.text.endswith("Kleště 3\n1 290 Kč\nPoradíme\n603 418 275")


def test_a_line_that_is_wholly_bold_says_so():
    lines = document_of(
        "<p><b>Sídlo</b><br><b>Tel.:</b> 1<br><strong>A</strong> <strong>B</strong></p><dt>Sklad</dt>"
    ).lines
    assert [line.is_bold for line in lines] == [True, False, True, True]


def test_control_characters_are_left_out():
    document = document_of("<title>Ko&#27;várna\x9b</title><p>Alfa\x07 s.r.o.\x7f&#8;</p>")
    assert (document.title, document.text) == ("Kovárna\ufffd", "Alfa s.r.o.")


@pytest.mark.parametrize(
    ("html", "text"),
    [("<b>Jana Veselá</b><span>jednatelka</span>", "Jana Veselá jednatelka"), ("<b>Kovář</b><i>ská</i> 1", "Kovářská 1"),
     ("<b>obje</b>dnavky@x.cz", "objednavky@x.cz"), ("info@<b>jisk</b>rovna.cz", "info@jiskrovna.cz")],
)  # fmt: skip
def test_inline_elements_part_words_but_not_syllables(html, text):
    assert " ".join(document_of(html).text.split()) == text


def test_one_card_is_read_from_a_parsed_page_which_stays_as_it_was():
    page = open_page(
        "https://katalog.test/a/",
        '<base href="/b/"><base href="/c/"><style>.x{display:none}</style>'
        '<dl><dt><a href="alfa#k">Alfa</a></dt>mezi<dd>Brno <i class="x">12</i></dd>po\x02tom<dt>Beta</dt></dl>',
    )
    before, (name, town, _) = etree.tostring(page.root, method="html"), page.root.find(".//dl")
    card = read_part(page, name, town)
    assert card.text == "Alfa\nmezi\nBrno" and visible_text(page, town) == "Brno"
    assert [card.resolve(link.href) for link in card.links] == ["https://katalog.test/b/alfa"]
    assert card.resolve("mailto:a@b.cz") is None
    assert etree.tostring(page.root, method="html") == before


PIECES = [
    "<td rowspan=2>", "<th colspan=3>", "<style>.a{display:none}.b span:after{content:'@'}</style>", '<p class="a">', '<i class="b">',
    "<span>", "<bdo dir=rtl>", '<a href="javascript:UnCryptMailto(\'nbjmup\')">', "<script>document.write('a@b'+", "</script>", "</html>",
    "<p>", "</p>", "<b>", "</b>", "<br>", "<td>", "<tr>", "<table>", "</table>", "<footer>", "<nav>", "</nav>", "<h2>", "</h2>",
    '<a href="tel:603418275">', '<a href="mailto:a@b.cz">', "</a>", "<sup>00</sup>", " ", "\n", ", ", ":", "-", "(", ")", "©", "\u200b",
    "e\u0301", "😀", "\x01", "\x03", "\t", "Po", "Pá", "8", "16:00", "zavřeno", "pauza", "nonstop", "kromě", "IČO", ICO, "s.r.o.", "Obec", "Alfa",
    "Jan", "Novotný", "Ing.", "Praha", "Kovářská", "14", "110 00", "603 418 275", "@", "info", ".cz", "fax", "Sídlo", "č.p.", "/0800",
]  # fmt: skip


@pytest.mark.slow
def test_any_jumble_is_read_without_error_and_evidence_stands_on_the_page():
    random = Random(11)
    for _ in range(1500):
        html = random.choice(["", " "]).join(random.choices(PIECES, k=random.randint(1, 40)))
        site = site_of(html, kontakt=html[::2])
        extract_site(site, random.choice(["all", "ml", "regex"]))
        for document in read(site):
            assert len(document.folded) == len(document.text) and document.folded == fold(document.text)
            assert document.text.split("\n") == ([line.text for line in document.lines] or [""])
        for found in site.candidates:
            if found.end > found.start:
                assert found.text == " ".join(found.document.text[found.start : found.end].split()), html
