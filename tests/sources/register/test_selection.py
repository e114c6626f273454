import random
from datetime import date

import pytest
from typer.testing import CliRunner

from firmy_crawler.cli.crawling import register
from firmy_crawler.errors import FirmyError
from firmy_crawler.sources.register.codes import narrowest_trades, staff_bands, staff_limits
from firmy_crawler.sources.register.criteria import Criteria, bands_of, period_of, register_trades, suggest_trades
from firmy_crawler.sources.register.database import import_csv
from firmy_crawler.sources.register.search import Counts, Search
from firmy_crawler.sources.trade_words import trades_in
from tests.sources.register.res import saved, seat, subject

NO_HOUSE = dict.fromkeys(["PSC", "COBCE_TEXT", "ULICE_TEXT", "TYPCDOM", "CDOM"], "")
SUBJECTS = [
    subject("Alfa", CDOM="12", COR="3a"),
    subject("Beta", "2553", "230", DDATVZN="2026-11-30", **seat("CZ0723", "75501", "Vsetín")),
    subject("Large", staff="240"),
    subject("Unstated", staff="000"),
    subject("Division", "25"),
    subject("Section", "C"),
    subject("Vague", "C", "000"),
    subject("Unknown", "00"),
    subject("Ended", DDATZAN="2025-01-01"),
    subject("Person", FORMA="101"),
    subject("Furniture", "31", NACE="25110"),
    subject("Brno", **seat("CZ0642", "61500", "Brno", "Židenice (Brno-Židenice)")),
    subject("Modřice", **seat("CZ0643", "66442", "Modřice")),
    subject("Smíchov", **seat("CZ0100", "15000", "Praha", "Smíchov")),
    subject("Michle", **seat("CZ0100", "14000", "Praha", "Michle (Praha 4)")),
    subject("Adamov", **seat("CZ0641", "67904", "Adamov")),
    subject("Other Adamov", ULICE_TEXT="", TYPCDOM="2", **seat("CZ0311", "37371", "Adamov")),
    subject("Cheb", OKRESLAU="CZ0411", OBEC_TEXT="Cheb", TEXTADR="Cheb, Vzorová 6, PSČ 350 02", **NO_HOUSE),
]


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    folder = tmp_path_factory.mktemp("register")
    list(import_csv(saved(folder, SUBJECTS), folder / "register.sqlite", ""))
    return lambda **criteria: Search(folder / "register.sqlite", Criteria.parse(**criteria))


def names(search):
    found = [lead.listing.name for lead in search.leads()]
    assert len(found) == search.counts().selected
    return found


def test_what_matched_and_what_was_left_out_is_counted(search):
    asked = {"what": "metalworking firms", "where": "Zlínský kraj", "staff": "10-49"}
    assert names(search(**asked)) == ["Alfa", "Beta", "Division"]
    assert search(**asked).counts() == Counts(3, 1, 1, 1, 1, selected=3)
    assert names(search(**asked, uncertain=True)) == ["Alfa", "Beta", "Unstated", "Division", "Section", "Vague"]
    assert "Person" in names(search(**asked, sole_traders=True))


@pytest.mark.parametrize(
    ("nace", "matched", "too_short"),
    [("25.53", ["Beta"], 3), ("25530", ["Beta"], 3), ("31000", ["Furniture"], 2), ("5611", [], 0)],
)
def test_a_code_matches_at_any_level_and_only_in_the_coding_of_2025(search, nace, matched, too_short):
    assert (names(search(nace=nace)), search(nace=nace).counts().code_too_short) == (matched, too_short)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("Brno", ["Brno"]),
        ("Brno-Židenice", ["Brno"]),
        ("Brno+10km", ["Brno", "Modřice"]),
        ("Brno-venkov; okres Vsetín", ["Beta", "Modřice"]),
        ("Praha", ["Smíchov", "Michle"]),
        ("Praha 5", ["Smíchov"]),
        ("Michle, Praha", ["Michle"]),
        ("Adamov (okres Blansko)", ["Adamov"]),
        ("350 02", ["Cheb"]),
    ],
)
def test_a_seat_is_found_as_a_place_is(search, where, expected):
    assert names(search(where=where)) == expected


def test_a_seat_is_written_as_a_record_has_it(search):
    seats = {lead.listing.name: lead.listing.address for lead in search().leads()}
    assert seats["Alfa"] == "Plechová 12/3a, 760 01 Zlín"
    assert seats["Other Adamov"] == "Adamov č. ev. 12, 373 71 Adamov"
    assert seats["Cheb"] == "Cheb, Vzorová 6, PSČ 350 02" and "Ended" not in seats


def test_a_period_past_the_registers_day_is_said_to_be_so(search):
    assert names(search(founded="2026-11")) == ["Beta"] and not search(founded="2026-11").outdated_warning()
    assert "as of 2026-12-15" in search(founded="2026").outdated_warning()
    with pytest.raises(FirmyError, match=r"as of 2026-12-15.*firmy register update"):
        search(founded="2027..")


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2026-01-01..", "2026-01-01", None),
        ("..2019", None, "2019-12-31"),
        ("2020-2022", "2020-01-01", "2022-12-31"),
        ("1. 3. 2024 .. 2/2025", "2024-03-01", "2025-02-28"),
        ("last month", "2026-12-01", "2026-12-31"),
        ("Minulý měsíc", "2026-12-01", "2026-12-31"),
        ("loni..", "2026-01-01", None),
    ],
)
def test_periods(text, first, last):
    assert period_of(text, date(2027, 1, 20)) == tuple(day and date.fromisoformat(day) for day in (first, last))


def test_a_range_of_staff_gives_exactly_its_bands_or_is_refused():
    chance, bands = random.Random(1), list(staff_bands().values())
    for _ in range(100):
        first, last = sorted(chance.choices(range(1, len(bands) - 1), k=2))
        least, most = staff_limits(bands[first])[0], staff_limits(bands[last])[1]
        assert bands_of(f"{least}{chance.choice(['-', '..', ' – '])}{most}") == tuple(bands[first : last + 1])
        with pytest.raises(FirmyError, match="cuts through"):
            bands_of(f"{least}-{most + 1}")
    assert (bands_of("5000+"), bands_of("..5"), bands_of("0")) == (("5000-9999", "10000+"), ("0", "1-5"), ("0",))


@pytest.mark.parametrize(
    ("criteria", "message"),
    [
        ({"nace": "45200"}, "no code of CZ-NACE 2025"),
        ({"nace": "25,2562x"}, "nearest is 2562"),
        ({"what": "kovovýrba"}, "nearest are: kovovýroba.*firmy register trades"),
        ({"what": "furniture shop"}, "no trade"),
        ({"what": "prodej elektroniky"}, "no trade"),
        ({"staff": "many"}, "no number of staff"),
        ({"staff": "10-50"}, "band 50-99.*10-99"),
        ({"founded": "2026-02-30"}, "no date"),
        ({"founded": "2026..2020"}, "ends before"),
    ],
)
def test_bad_criteria_name_the_cause(criteria, message):
    with pytest.raises(FirmyError, match=message):
        Criteria.parse(**criteria)


def test_every_word_and_official_name_gives_its_own_trade():
    own = trades_in("firmy_crawler.sources.register")
    assert all(narrowest_trades(code) for trade in own for code in trade.codes)
    assert [word for trade in own for word in trade.words if Criteria.parse(what=word).nace != trade.codes] == []
    official = register_trades().trades[len(own) :]
    assert all(Criteria.parse(what=trade.czech[0]).nace for trade in official)
    assert Criteria.parse(what="Výroba kovových výrobků, kromě strojů a zařízení").nace == ("25",)
    assert Criteria.parse(what="slévárny a pivovary, 28.11", nace="f").nace == ("F", "245", "1105", "2811")


def test_trades_are_suggested_and_listed():
    assert suggest_trades("kovov", "cs")[0] == ("kovovýroba", "CZ-NACE 25")
    assert suggest_trades("25.53") == [("2553", "Obrábění kovů")]
    assert all(Criteria.parse(what=text).nace for text, _ in suggest_trades("výroba"))
    assert CliRunner().invoke(register, ["trades", "pivovary"]).stdout.startswith("1105  pivovar")
