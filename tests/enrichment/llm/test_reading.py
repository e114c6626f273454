"""What is sent of a site, and what a model's answer may change."""

import json
from copy import deepcopy
from random import Random

import pytest

from firmy_crawler.enrichment.doubts import doubts_about
from firmy_crawler.enrichment.llm.answers import FIELDS, Reading, read_answer
from firmy_crawler.enrichment.llm.digest import MAX_CHARACTERS, digest_of
from firmy_crawler.enrichment.llm.merging import merge
from firmy_crawler.extraction.questions.question import Question
from firmy_crawler.extraction.stages import extract_site
from firmy_crawler.items import Page, Site
from tests.support.firms import ico, page

STAFF = ["Petr Fošna", "Jana Lišková", "Karel Trám", "Eva Dýhová", "Josef Špalek"]
CONTACT = f"""<h1>Kontakt</h1>
<div><p>Hoblík s.r.o.<br>Sídlo: Pilinová 4, 602 00 Brno<br>IČO: {ico(1)}<br>
Tel.: +420 603 418 275<br>E-mail: info@hoblik.example</p></div>
<div><h2>Otevírací doba</h2><p>Po–Pá 8:00–16:00</p></div>
<h2>Náš tým</h2>{
    "".join(
        f"<div><h3>{name}</h3><p>technik</p><p>731 502 64{at}</p><p>t{at}.osoba@hoblik.example</p></div>"
        for at, name in enumerate(STAFF)
    )
}
<footer><p>Web vytvořila agentura Pixel s.r.o., Bitová 9, 110 00 Praha, IČO: {ico(2)}</p></footer>"""
WEEK = dict.fromkeys(["Mo", "Tu", "We", "Th", "Fr"], "08:00-16:00")
RIGHT = {
    "company_name": "Hoblík s.r.o.",
    "company_in": ico(1),
    "company_address": "Pilinová 4, 602 00 Brno",
    "addresses": [],
    "phones": ["603 418 275"],
    "emails": ["info@hoblik.example"],
    "opening_hours": {"quote": "Po–Pá 8:00–16:00", "week": WEEK},
}


def extracted(home="<h1>Nábytek na míru</h1>", contact=CONTACT, questions=()):
    pages = [Page("https://hoblik.example/", page(home)), Page("https://hoblik.example/kontakt", page(contact))]
    site = Site("hoblik.example", pages, questions=questions)
    return extract_site(site), digest_of(site)


@pytest.fixture(scope="module")
def site():
    return extracted()


def merged(site, answer):
    company, digest = deepcopy(site[0]), site[1]
    stored = json.dumps(read_answer(json.dumps(answer), digest).to_json(digest))
    merge(company, Reading.from_json(json.loads(stored), digest), digest)
    return company


def values(company):
    return {name: getattr(company, name) for name in FIELDS}


def rivals(company):
    return {doubt.field: doubt.theirs for doubt in doubts_about(company, None)}


@pytest.mark.slow
def test_a_large_site_gives_a_short_digest_with_its_details():
    goods = "".join(f"<p>Židle {number}, cena {number} Kč, otevřeno 9:00-17:00</p>" for number in range(3000))
    _, digest = extracted(goods, CONTACT + "<p>" + "Dlouhá věta o dřevě. " * 2000 + "</p>")
    assert len(digest.text) <= MAX_CHARACTERS
    assert all(text in digest.text for text in ["Hoblík s.r.o.", "Sídlo: Pilinová 4", ico(1), "603 418 275"])


def test_employees_contacts_are_neither_sent_nor_taken(site):
    assert "731 502" not in site[1].text and "osoba@" not in site[1].text
    company = merged(site, RIGHT | {"phones": ["603 418 275", "731 502 641"], "emails": ["t1.osoba@hoblik.example"]})
    assert values(company) == values(site[0])
    assert "731502641" not in repr(company).replace(" ", "") and "osoba@" not in repr(company)


def test_a_general_contact_is_sent_as_printed():
    assert "Pište na info@hoblik.example.\n" in extracted(contact="<p>Pište na info@hoblik.example.</p>")[1].text


def test_a_stored_answer_holds_no_contact(site):
    stored = json.dumps(read_answer(json.dumps(RIGHT), site[1]).to_json(site[1]))
    assert ico(1) in stored and "603418275" not in stored and "info@" not in stored


def test_agreement_makes_values_sure(site):
    company = merged(site, RIGHT)
    assert (company.llm_status, values(company), rivals(company)) == ("read", values(site[0]), {})
    assert {entry.confidence for name in RIGHT for entry in company.evidence.get(name, ())} <= {0.99, 1.0}


@pytest.mark.parametrize(
    "invented",
    [
        {"company_name": "Dláto s.r.o."},
        {"company_name": "Nábytek na míru"},
        {"company_in": ico(3)},
        {"company_address": "Pilinová 9, 602 00 Brno"},
        {"company_address": "Pilinová 4, 779 00 Olomouc"},
        {"addresses": ["Lesní 20, 755 01 Vsetín"]},
        {"addresses": ["Pilinová 4, 602 00 Brno"]},
        {"phones": ["603 418 276"]},
        {"emails": ["obchod@hoblik.example"]},
        {"facebook": "https://www.facebook.com/hoblik"},
        {"opening_hours": {"quote": "Po–Pá 8:00–16:00", "week": WEEK | {"Sa": "08:00-16:00"}}},
        {"opening_hours": {"quote": "Po–Pá 8:00–16:00", "week": WEEK | {"Fr": "08:00-14:00"}}},
        {"opening_hours": {"quote": "So 8:00–16:00", "week": {"Sa": "08:00-16:00"}}},
        {"status": "blocked", "trade_name": "Pixel", "id": "pixel.example"},
    ],
)
def test_what_the_pages_do_not_state_changes_nothing(site, invented):
    company = merged(site, RIGHT | invented)
    assert values(company) == values(site[0])
    assert (company.id, company.status, company.trade_name) == (site[0].id, "ok", site[0].trade_name)


def test_a_reliable_answer_is_shown_and_ours_is_put_up_for_checking(site):
    company = merged(site, RIGHT | {"company_address": "Bitová 9, 110 00 Praha"})
    assert (company.company_address, company.city) == ("Bitová 9, 110 00 Praha", "Praha")
    [evidence] = company.evidence["company_address"]
    assert (evidence.method, evidence.page) == ("llm", "https://hoblik.example/kontakt")
    assert rivals(company) == {"company_address": "Pilinová 4, 602 00 Brno"}


def test_a_value_that_the_model_takes_away_is_put_up_for_checking(site):
    company = merged(site, RIGHT | {"emails": []})
    assert (company.emails, rivals(company)) == ([], {"emails": "info@hoblik.example"})


def test_an_answer_that_confirms_too_little_changes_no_value(site):
    company = merged(site, dict.fromkeys(FIELDS) | {"company_name": "Pixel s.r.o.", "company_in": ico(2)})
    assert (company.llm_status, values(company)) == ("unreliable", values(site[0]))
    assert rivals(company).items() >= {"company_name": "Pixel s.r.o.", "company_in": ico(2)}.items()


def test_the_name_and_the_ico_change_only_together(site):
    company = merged(site, RIGHT | {"company_name": "Dláto s.r.o.", "company_in": ico(2)})
    assert (company.company_name, company.company_in) == ("Hoblík s.r.o.", ico(1))
    assert "company_in" in rivals(company)


def test_a_foreign_organisation_gets_no_czech_values():
    slovak = f"Hoblík s.r.o., Pilinová 4, 821 08 Bratislava, Slovensko, IČO: {ico(1)}, IČ DPH: SK2021436587"
    site = extracted(contact=f"<p>Prevádzkovateľ: {slovak}</p><p>603 418 275, info@hoblik.example</p>")
    company = merged(site, {name: RIGHT[name] for name in ["company_in", "phones", "emails"]})
    assert (company.country, company.llm_status, company.company_in, company.phones) == ("SK", "read", None, [])


def test_the_model_may_pair_days_and_times_that_our_grammar_could_not():
    text = "Otevřeno máme 8:00–16:00, a to od jara do zimy každé úterý"
    site = extracted(contact=CONTACT.replace("Po–Pá 8:00–16:00", text))
    company = merged(site, RIGHT | {"opening_hours": {"quote": text, "week": {"Tu": "8:00-16:00"}}})
    assert company.opening_hours == {"Tu": "08:00-16:00"}


def test_questions_are_answered_only_with_a_quote():
    filler = "<p>Stoly a židle z masivu vyrábíme na zakázku.</p>" * 300
    home = f"{filler}<p>Montujeme i tepelná čerpadla, a to od roku 1998.</p>{filler}"
    asked = {"pumps": "Montuje tepelné čerpadlo?", "since": "Od kdy?", "solar": "Solární panely?", "staff": "Kolik?"}
    site = extracted(home, questions=tuple(Question(name, question=text) for name, text in asked.items()))
    answers = {
        "pumps": {"answer": True, "quote": "Montujeme i tepelná čerpadla"},
        "since": {"answer": "1998", "quote": "od roku 1998"},
        "solar": {"answer": True, "quote": "Montujeme solární panely"},
        "staff": {"answer": "40", "quote": "od roku 1998"},
        "unasked": {"answer": True, "quote": "od roku 1998"},
    }
    company = merged(site, RIGHT | {"answers": answers})
    assert company.answers == {"pumps": True, "since": "1998", "solar": None, "staff": None}
    assert company.evidence["answers.pumps"][0].sentence == "Montujeme i tepelná čerpadla, a to od roku 1998."


@pytest.mark.slow
def test_an_answer_is_found_among_other_words(site):
    text = f"<think>{{hm}}</think>Here it is:\n```json\n{json.dumps(RIGHT)}\n```"
    assert read_answer(text, site[1]).fields["company_in"][0].value == ico(1)
    assert [read_answer(text, site[1]) for text in ["", "Nevím.", "[1]", '{"a": 1}', "{" * 5000 + "}"]] == [None] * 5


@pytest.mark.slow
def test_no_answer_of_any_shape_brings_in_a_foreign_value(site):
    random = Random(0)
    atoms = [None, True, 0, 1.5, 10**30, "", "...", "=cmd()", "\ud800", "x" * 500, "Po 25:00", *RIGHT.values()]

    def anything(depth):
        kind = random.randrange(3 if depth else 1)
        if kind == 1:
            return [anything(depth - 1) for _ in range(random.randrange(3))]
        keys = random.sample(["week", "quote", "Mo", "answer"], 2)
        return {key: anything(depth - 1) for key in keys} if kind else random.choice(atoms)

    for _ in range(300):
        company = merged(site, RIGHT | {name: anything(2) for name in random.sample([*FIELDS, "answers"], 3)})
        for name, value in values(company).items():
            assert not value or value in (getattr(site[0], name), [site[0].company_address])
