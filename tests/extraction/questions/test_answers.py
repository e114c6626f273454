import random

import pytest

from firmy_crawler.enrichment.doubts import to_check
from firmy_crawler.extraction.questions import answering
from firmy_crawler.extraction.questions.phrases import Phrases
from firmy_crawler.extraction.questions.question import Question, questions_from, read_questions
from firmy_crawler.extraction.stages import extract_site
from tests.extraction.sites import DOMAIN, ICO, site_of

ABOUT = f"<p>{'Vyrábíme svíčky a posíláme je po celé zemi. ' * 5}</p><footer>Jiskrovna s.r.o., IČO {ICO}, tel. 601 000 111</footer>"
SHIPPING = {"q": {"words": ["Zásilkovna", "Packeta"], "pages": ["doprava"]}}


def asked(ask, home, status="ok", **pages):
    site = site_of(home + ABOUT, **pages)
    site.questions, site.status = questions_from(read_questions(ask)), status
    return extract_site(site, "regex")


@pytest.mark.parametrize(
    ("phrase", "found", "others"),
    [
        ("Zásilkovna", "ZASILKOVNOU, Zásilkovně, zásilkoven", "zásilka, Zásilkovnář"),
        ("tepelna cerpadla", "tepelné čerpadlo, tepelných čerpadel, tepelným čerpadlům", "tepelná izolace, čerpadla"),
        ("dobírkou", "dobírka, dobírce, dobírek", "dobírat"),
        ("zámek", "zámku, zámcích, zámkem", "zámečník"),
        ("rodinný dům", "rodinných domů, rodinného domu", "rodinný domov"),
        ("Praha", "Praze, Prahou", "pražírna"),
        ("střech", "střecha, střeše, střechami", "střed"),
        ("ISO 9001", "ISO9001:2015, iso-9001", "ISO 90012, ISO 14001"),
        ("VISA", "Visa", "visí"),
        ("e-shop", "eshopu, E-shopy", "shop"),
        ("C++", "c++", "C, C#"),
        ("hledáme ... kolegu", "hledáme kolegy, hledáme do dílny nového kolegu", "hledáme cesty. Kolega"),
        ("fotovolt*", "fotovoltaické", "volt"),
    ],
)
def test_words_match_in_any_case_and_only_whole(phrase, found, others):
    phrases = Phrases([phrase])
    assert [text for text in f"{found}, {others}".split(", ") if phrases.are_in(f"Máme {text}.")] == found.split(", ")


@pytest.mark.slow
def test_any_phrase_finds_itself():
    generator = random.Random(1)
    for _ in range(1000):
        phrase = " ".join("".join(generator.choices("aeěíůkchnšAZ19", k=generator.randint(1, 7))) for _ in range(2))
        assert Phrases([phrase]).are_in(f"Text: {phrase}!"), phrase


@pytest.mark.parametrize(
    "html",
    [
        "<p>Zboží posíláme <b>Zásilkovnou</b>.</p>",
        '<img src="a.png" alt="Packeta">',
        '<a href="/x" aria-label="Zásilkovna"></a>',
        "<nav><ul><li><a href=/a>A</a><li><a href=/b>B</a><li><a href=/c>Výdej Zásilkovny</a></ul></nav>",
        "".join(f"<div class=card><a href=/{n}>Více</a><p>{'Zásilkovna' * (n == 9)}</p></div>" for n in range(12)),
        "<p>Neposíláme poštou, ale jen Zásilkovnou.</p>",
        "<p>Neváhejte a zvolte nejen Zásilkovnu, není-li to daleko.</p>",
        "<p>Nemáme prodejnu. Zásilkovna doručí vše.</p>",
    ],
)
def test_a_sure_yes(html):
    company = asked(SHIPPING, html)
    assert company.answers == {"q": True} and "answers.q" not in to_check(company)


@pytest.mark.parametrize(
    "html",
    [
        "<p>Zásilkovnou zboží neposíláme.</p>",
        "<p>Neposíláme poštou, kurýrem ani Zásilkovnou.</p>",
        "<h2>Zásilkovna</h2><p>Doručení přes Zásilkovnu momentálně není možné.</p>",
        "<a href=/a>O nás</a> <a href=/b>Zásilkovna</a> <a href=/c>Kde nás najdete</a><p>Zásilkovnu nemáme.</p>",
        "<p>Všichni dopravci kromě Zásilkovny.</p>",
        "<table><tr><td>Zásilkovna<td>ne</table>",
        "<h3>Posíláte Zásilkovnou?</h3><p>Bohužel ne.</p>",
    ],
)
def test_a_denial_is_a_no_that_is_put_up_for_checking(html):
    company = asked(SHIPPING, html)
    assert company.answers == {"q": False} and "answers.q" in to_check(company)
    assert "Zásilkovn" in company.evidence["answers.q"][0].sentence


def test_a_statement_and_a_denial_are_both_kept():
    company = asked(SHIPPING, "<p>Malé balíky posíláme vždy Zásilkovnou.</p><p>Nábytek Zásilkovnou neposíláme.</p>")
    assert company.answers == {"q": True} and "answers.q" in to_check(company)
    assert [entry.value for entry in company.evidence["answers.q"]] == [True, False]


def test_it_is_no_only_if_the_pages_that_would_say_so_were_read():
    link = '<a href="/doprava">Doprava a platba</a>'
    assert asked(SHIPPING, "").answers["q"] is False
    assert asked(SHIPPING, link, doprava="<p>Jen poštou.</p>").answers["q"] is False
    assert asked(SHIPPING, link).answers["q"] is None
    assert asked(SHIPPING, '<a href="https://jinde.example/a.pdf">Ceník dopravy</a>').answers["q"] is None
    assert asked(SHIPPING, "", status="partial").answers["q"] is None
    assert asked(SHIPPING, "", status="blocked").answers == {"q": None}
    shell = site_of("<div id=app></div>")
    shell.questions = questions_from(read_questions(SHIPPING))
    assert extract_site(shell).answers == {"q": None}


def test_the_sentence_and_its_page_hold_no_staff_contact():
    staff = (
        "<p>Vítejte. Zásilkovnu řeší Jan Vzorek, 602 000 771, xvzorek@jiskrovna.cz, ústředna 601 000 111. Děkujeme.</p>"
    )
    staff += "<p>Eva Pokusná, účetní, 602 000 772, xpokusna@jiskrovna.cz</p>"
    ask = SHIPPING | {
        "mail": {"pattern": r"\w+@\S+cz"},
        "name": {"words": "xvzorek"},
        "phone": {"pattern": "602 000 77."},
    }
    company = asked({f"my {name}": table for name, table in ask.items()}, "", tym=f"<h2>Náš tým</h2>{staff}")
    (evidence,) = company.evidence["answers.my q"]
    assert (evidence.page, evidence.text) == (f"https://{DOMAIN}/tym", "Zásilkovnu")
    assert evidence.sentence == "Zásilkovnu řeší Jan Vzorek, …, …, ústředna 601 000 111."
    foreign = asked({"q": {"pattern": r"(\d[\d ]{8,}\d)"}}, "<p>Ján Vzorka, +421 902 000 773</p>")
    assert "773" not in repr(foreign)
    assert "xvzorek" not in repr(company) and "771" not in repr(company)


def test_a_pattern_gives_its_first_group():
    ask = {"since": {"pattern": r"od roku (\d{4})"}, "izo": {"pattern": r"IZO:? (\d+)"}, "none": {"pattern": "xyz"}}
    company = asked(ask, "<p>Od roku <b>1998</b> učíme, od roku 2005 i vaříme. IZO: 102345678</p>")
    assert company.answers == {"since": "1998", "izo": "102345678", "none": None}
    assert company.evidence["answers.since"][0].sentence == "Od roku 1998 učíme, od roku 2005 i vaříme."


def test_a_slow_pattern_leaves_its_answer_unknown_and_is_given_up(caplog, monkeypatch):
    monkeypatch.setattr(answering, "MAX_TIMEOUTS", 2)
    monkeypatch.setattr(answering, "PATTERN_SECONDS_PER_SITE", 0.02)
    for _ in range(3):
        site = site_of(f"<p>{'ž' * 100}! Zásilkovna</p>{ABOUT}")
        site.questions = Question("slow", pattern="(ž|žž)+$"), *questions_from(read_questions(SHIPPING))
        assert extract_site(site, "regex").answers == {"slow": None, "q": True}
    assert ["given up" in message for message in caplog.messages] == [False, True]


def test_the_ready_made_questions():
    home = """<a href="/en/">EN</a> <a href="/de/"><img alt="Deutsch"></a> <a href="/it/">IT</a>
    <p>Doručujeme PPL a Českou poštou, Zásilkovnou neposíláme. Platit můžete kartou nebo na dobírku.</p>
    <p>Máme certifikát ČSN EN ISO 9001:2016.</p><iframe src="https://jiskrovna.reservio.example/"></iframe>
    <a href="/kariera">Kariéra</a>"""
    ask = "hiring, languages,carriers,payment_methods,certificates,online_booking"
    company = asked(ask, home, kariera="<h1>Volné pozice</h1><p>Do týmu hledáme svářeče.</p>")
    assert list(company.answers.values()) == [True, "de; en", "Česká pošta; PPL", "karta; dobírka", "ISO 9001", True]
    assert asked("hiring", home, kariera="<h1>Volné pozice</h1><p>Teď nikoho nehledáme.</p>").answers["hiring"] is False
    assert asked("hiring", "<p>Letos nehledáme nové kolegy.</p>").evidence["answers.hiring"][0].text
    assert set(asked(ask, "").answers.values()) == {False}
