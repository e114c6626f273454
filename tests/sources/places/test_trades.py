import pytest

from firmy_crawler.errors import FirmyError
from firmy_crawler.sources.places.trades import place_trades, suggest_trades
from firmy_crawler.text import fold


def categories_of(what):
    return frozenset(category for codes in place_trades().parse(what).values() for category in codes)


@pytest.mark.parametrize(
    ("category", "typed"),
    [
        ("dental_clinic", "zubař; ZUBAŘI; zubare; zubařů; stomatologie; stomatologové; zubní lékaři; lékař zubní"),
        ("dental_clinic", "dentist; Dentists; dental clinics; dental_clinic; zubařky; zubních ordinací"),
        ("automotive_repair", "autoservis; autoservisy; autoservisů; auto servis; automechanici; garages; opravny aut"),
        ("masonry_contractor", "zedník; zedníci; zednictví"),
        ("pediatric_clinic", "dětský lékař; dětští lékaři; pediatři"),
        ("language_school", "jazyková škola; jazykové školy; jazykových škol"),
        ("surgery", "chirurg; chirurgové; chirurzi"),
        ("pharmacy", "lékárna; lékáren; lekarnach; pharmacies"),
        ("bakery", "pekárny; pekaři; pekařství; bakeries"),
        ("furniture_store", "nábytek; prodejna nábytku; obchody s nábytkem; furniture shops"),
        ("hair_salon", "kadeřnice; kadeřníci; kadernictvi; hairdressers"),
        ("attorney_or_law_firm", "advokáti; právníci; advokátní kanceláře; lawyers"),
        ("preschool", "školky; školek; mateřské školy"),
        ("restaurant", "restaurace; restauracích; restaurants"),
        ("movie_theater", "kina; kin"),
        ("accountant", "účetní; účetní firmy; účetních; accountants"),
    ],
)
def test_a_trade_as_people_type_it(category, typed):
    found = {categories_of(word) for word in typed.split("; ")}
    assert len(found) == 1 and category in found.pop()


@pytest.mark.parametrize("what", ["zubař,lékárna", "zubaři a lékárny", "dentists; pharmacy", "zubař + lékárna, "])
def test_several_trades(what):
    assert categories_of(what) == {"dental_clinic", "pharmacy"}


def test_every_word_gives_its_own_trade():
    words = [(word, trade) for trade in place_trades().trades for word in trade.words]
    assert len(place_trades().trades) > 500
    assert [word for word, trade in words if categories_of(fold(word).upper()) != set(trade.codes)] == []


def test_an_unknown_word_is_refused_with_the_nearest():
    with pytest.raises(FirmyError, match=r"“autoservs”.*nearest are: autoservis.*firmy places trades"):
        categories_of("zubař, autoservs")
    with pytest.raises(FirmyError, match="names no trade"):
        categories_of(" , ")


def test_suggestions_are_words_that_are_taken():
    assert suggest_trades("zub")[0] == "zubař"
    assert suggest_trades("") == []
    assert all(map(categories_of, suggest_trades("auto")))
