import csv
import time
from contextlib import closing
from datetime import timedelta
from email.utils import formatdate

import pytest

from firmy_crawler.enrichment import ares as client
from firmy_crawler.enrichment.ares import subject_from
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead
from firmy_crawler.record import Company
from firmy_crawler.sources.register.codes import nace_name
from firmy_crawler.store.database import Store
from firmy_crawler.store.runs import list_runs
from firmy_crawler.store.schema import register_answers
from tests.enrichment.ares import AresServer, board, director, error, subject
from tests.support.crawls import run_crawl, run_firmy
from tests.support.stores import stored_run

PAUSE_SECONDS = client.PAUSE_SECONDS  # before any test shortens it
SEAT = "Vzorová 12/3, 628 00 Brno"


@pytest.fixture
def ares(monkeypatch):
    monkeypatch.setattr(client, "RETRY_SECONDS", (0, 0))
    monkeypatch.setattr(client, "PAUSE_SECONDS", 0)
    with AresServer() as server:
        yield server


@pytest.fixture
def store_location(tmp_path):
    return str(tmp_path / "firmy.sqlite")


def checked(store, url, companies, leads=None):
    export = RunExport(store, stored_run(store, companies, leads))
    list(export.ask_register(url))
    return list(export.results()), export.exported


def one(store, ares, **values):
    return checked(store, ares.url, [Company("alfa.cz", **values)])[0][0].company


def numbered(count):
    return [Company(f"firma{number}.cz", company_in=f"{number:08}") for number in range(1, count + 1)]


def test_the_registers_data_is_added(store, ares):
    ares.subjects = [subject("00123455", "Dílna Vzor, spol. s r.o.", czNace=["95310", "00", "47"])]
    statistics = {"czNacePrevazujici": "95310", "statistickeUdaje": {"kategoriePoctuPracovniku": "210"}}
    ares.records["res"]["00123455"] = [{"primarniZaznam": False}, {"primarniZaznam": True, **statistics}]
    register = one(store, ares, company_in="00123455", company_name="DÍLNA VZOR s.r.o.").register
    assert register.pop("checked_at")
    assert register == {
        "company_in": "00123455",
        "name": "Dílna Vzor, spol. s r.o.",
        "seat": SEAT,
        "legal_form": "Společnost s ručením omezeným",
        "legal_form_code": "112",
        "nace": ["47", "95310"],
        "nace_2008": [],
        "vat_id": None,
        "founded_on": None,
        "ended_on": None,
        "staff": "10-19",
        "main_nace": "95310",
        "state": "active",
        "matches": True,
        "flags": [],
    }


@pytest.mark.parametrize(
    ("printed", "registered", "more", "flags"),
    [
        ("Alfa s.r.o.", "Webové studio s.r.o.", {}, ["name_differs"]),
        ("Stavby Vzor s.r.o.", "Stavby Vzor Invest s.r.o.", {}, ["name_differs"]),
        ("Alfa s.r.o.", "Alfa s.r.o.", {"datumZaniku": "2020-01-31"}, ["ended"]),
        ("Alfa s.r.o.", "Alfa s.r.o.", {"datumZaniku": "2999-01-31"}, []),
        ("Alfa s.r.o.", "Alfa s.r.o.", {"seznamRegistraci": {"stavZdrojeRes": "ZANIKLY"}}, ["ended"]),
        ("Alfa s.r.o.", "Alfa s.r.o.", {"seznamRegistraci": {"stavZdrojeVr": "ZANIKLY"}}, ["ended"]),
        (
            "Alfa s.r.o.",
            "Alfa s.r.o.",
            {"seznamRegistraci": {"stavZdrojeRes": "AKTIVNI", "stavZdrojeRzp": "ZANIKLY"}},
            [],
        ),
        ("Alfa s.r.o.", 'Alfa s.r.o. "v likvidaci"', {}, ["in_liquidation"]),
        ("Jana Vzorná", "MUDr. Jana Vzorná, Ph.D.", {}, []),
        ("Jana Vzorná", "Vzorná Jana - Květiny", {}, []),
        (None, "Alfa s.r.o.", {}, []),
    ],
)
def test_flags(store, ares, printed, registered, more, flags):
    ares.subjects = [subject("00123455", registered, **more)]
    assert one(store, ares, company_in="00123455", company_name=printed).register["flags"] == flags


def test_each_row_is_compared_with_the_site(store, ares):
    ares.subjects = [subject("00123455", "Alfa s.r.o."), subject("27000001", "Beta a.s.")]
    cells = [("alfa.cz", "123455"), ("alfa.cz", "27000001"), ("alfa.cz", ""), (None, "270 00 001")]
    leads = [Lead(site, row={"IČ": ico}) for site, ico in cells]
    results, _ = checked(store, ares.url, [Company("alfa.cz", company_in="00123455")], leads)
    assert [result.shown.register["flags"] for result in results] == [[], ["row_ico_differs"], [], []]
    assert results[0].company.register["flags"] == ["row_ico_differs"]
    assert (results[3].company.register["name"], results[3].company.company_in) == ("Beta a.s.", None)


@pytest.mark.slow
def test_batches_are_paced_matched_by_ico_and_cached(store, ares, monkeypatch):
    monkeypatch.setattr(client, "PAUSE_SECONDS", PAUSE_SECONDS)
    companies = numbered(250)
    ares.subjects = [subject(company.company_in, company.id) for company in companies[::2]]
    started = time.monotonic()
    results, _ = checked(store, ares.url, companies)
    assert [len(query["ico"]) for query in ares.queries] == [100, 100, 50]
    assert ares.times[2] - started >= 2 * 60 / 500
    monkeypatch.setattr(client, "PAUSE_SECONDS", 0)
    assert all(result.company.register["name"] == result.company.id for result in results[::2])
    assert {result.company.register["state"] for result in results[1::2]} == {"not_found"}
    checked(store, ares.url, companies)
    assert len(ares.queries) == 3
    monkeypatch.setattr("firmy_crawler.enrichment.register.FRESH", timedelta(0))
    checked(store, ares.url, companies)
    assert len(ares.queries) == 6


@pytest.mark.parametrize(
    ("subjects", "ico"),
    [
        ([subject("00123455", "Dílna Vzor, spol. s r.o."), subject("27000001", "Dílna Vzor Plus s.r.o.")], "00123455"),
        ([subject("27000001", "Dílna Vzor s.r.o.", "Jiná"), subject("00123455", "Dílna Vzor s.r.o.")], "00123455"),
        ([subject("00123455", "Dílna Vzor s.r.o."), subject("27000001", "Dílna Vzor s.r.o.")], None),
        ([subject("00123455", "Dílna Vzor s.r.o.", "Jiná")], None),
        ([subject("00123455", "Dílna Vzor a.s.")], None),
        ([subject("00123455", "Dílna Vzor s.r.o.", datumZaniku="2020-01-31")], None),
        ([{"icoId": "ARES_00000001", "obchodniJmeno": "Dílna Vzor s.r.o."}], None),
        ([subject("00123455", "Dílna Vzor s.r.o.")] + [subject("27000001", "Dílna Vzor 2")] * 1000, None),
        ([], None),
    ],
)
def test_a_missing_ico_is_filled_only_on_an_unambiguous_match(store, ares, subjects, ico):
    ares.subjects = subjects
    company = one(store, ares, company_name="Dílna Vzor s.r.o.", company_address=SEAT)
    assert company.company_in == company.register.get("company_in") == ico
    assert [entry.method for entry in company.evidence.get("company_in", [])] == ["register"] * bool(ico)
    assert len(ares.queries) == 1


@pytest.mark.parametrize(
    ("failure", "requests"),
    [
        (error(500, "OBECNA_CHYBA", None), 3),
        ((429, ""), 3),
        ((200, "<html>Odstávka"), 3),
        ((200, "{}"), 3),
        (error(403, "NENI_OPRAVNENI", None), 1),
        (error(400, "CHYBA_VSTUPU", "VSTUP_NEVALIDNI_FORMAT_ICO"), 1),
        ((404, '{"status": 404, "error": "Not Found"}'), 1),
    ],
)
def test_an_outage_loses_no_record_and_is_not_cached(store, ares, failure, requests):
    ares.failures = [None, *[failure] * requests]
    results, exported = checked(store, ares.url, numbered(201))
    assert [result.company.register["state"] for result in results] == ["not_found"] * 100 + ["unchecked"] * 101
    assert len(ares.queries) == 1 + requests
    assert "ARES did not answer" in exported.warnings[0]
    assert checked(store, ares.url, numbered(201))[1].flags == {"not_found": 201}


@pytest.mark.parametrize("counts", [True, False])
def test_every_page_of_a_name_search_is_read(store, ares, counts):
    ares.subjects = [subject(f"{number:08}", f"Dílna Vzor {number} s.r.o.") for number in range(250)]
    ares.subjects.append(subject("00123455", "Dílna Vzor s.r.o."))
    ares.counts = counts
    assert one(store, ares, company_name="Dílna Vzor s.r.o.", company_address=SEAT).company_in == "00123455"
    assert [query["start"] for query in ares.queries] == [0, 100, 200]


@pytest.mark.parametrize(
    ("page_size", "counts", "state"), [(2, True, "active"), (100, False, "active"), (0, True, "unchecked")]
)
def test_a_short_answer_makes_no_firm_not_found(store, ares, page_size, counts, state):
    ares.subjects = [subject(company.company_in, company.id) for company in numbered(5)]
    ares.page_size, ares.counts = page_size, counts
    assert [result.company.register["state"] for result in checked(store, ares.url, numbered(5))[0]] == [state] * 5


@pytest.mark.parametrize(("seconds", "state", "waited"), [(30, "active", 30), (3600, "unchecked", 0)])
def test_retry_after_may_be_a_date(store, ares, monkeypatch, seconds, state, waited):
    waits = []
    monkeypatch.setattr(client.Ares._search.retry, "sleep", waits.append)
    ares.subjects = [subject("00123455", "Alfa s.r.o.")]
    ares.failures = [(429, "", {"Retry-After": formatdate(time.time() + seconds, usegmt=True)})]
    assert one(store, ares, company_in="00123455").register["state"] == state
    assert sum(waits) == pytest.approx(waited, abs=5)


def test_an_outage_of_the_statistical_register_costs_only_its_values(store, ares):
    ares.subjects, ares.failures = [subject("00123455", "Alfa s.r.o.")], [None, (403, "")]
    (result,), exported = checked(store, ares.url, [Company("alfa.cz", company_in="00123455")])
    assert (result.company.register["state"], "staff" in result.company.register) == ("active", False)
    assert "sizes and main trades" in exported.warnings[0]


@pytest.mark.slow
def test_a_crawl_asks_the_register_once_and_keeps_directors_without_births_or_homes(tmp_path, web, ares):
    ares.subjects = [subject("00123455", "Jiná firma a.s.")]
    ares.records["res"]["00123455"] = [{"czNacePrevazujici": "25530"}]
    ares.records["vr"]["00123455"] = board(director("JAN", "VZOROVÝ"))
    web.add("alfa.cz", {"/": "<footer><p>Alfa s.r.o., IČO: 00123455</footer>"})
    options = {"web": web, "urls": "alfa.cz", "settings": {"FIRMY_ARES_URL": ares.url, "LOG_LEVEL": "DEBUG"}}

    def stored():
        return b"".join(file.read_bytes() for file in tmp_path.glob("firmy.sqlite*") if file.is_file())

    crawl = run_crawl(tmp_path, "sites", directors="yes", **options)
    assert crawl.records[0]["register"]["directors"] == [{"name": "Jan Vzorový", "role": "jednatel"}]
    assert not [word for word in ("1971-02", "Soukrom", "7102031234") if word in crawl.log or word.encode() in stored()]
    (row,) = csv.DictReader(run_firmy(tmp_path, "export", "-o", "-:csv", web=web).stdout.splitlines())
    assert crawl.records[0]["register"]["flags"] == ["name_differs"]
    assert (row["register_name"], row["register_flags"], len(ares.queries)) == ("Jiná firma a.s.", "name_differs", 1)
    assert (row["register_directors"], row["register_main_trade"]) == ("Jan Vzorový (jednatel)", nace_name("25530"))

    ares.records["vr"]["00123455"] = board(director("JAN", "VZOROVÝ"), director("Eva", "Nová"))
    with closing(Store(str(tmp_path / "firmy.sqlite"))) as store:
        store.execute(register_answers.delete())
    run_crawl(tmp_path, "sites", directors="yes", **options)
    changes = run_firmy(tmp_path, "changes").stdout
    assert "register_directors" in changes and "Eva Nová (jednatel)" in changes

    assert "directors" not in run_crawl(tmp_path, "sites", ares="yes", **options).records[0]["register"]
    assert run_firmy(tmp_path, "forget", "alfa.cz").returncode == 0
    assert b"Vzorov\xc3\xbd" not in stored()


def test_a_passing_error_is_retried(store, ares):
    ares.subjects, ares.failures = [subject("00123455", "Alfa s.r.o.")], [(503, "")]
    assert one(store, ares, company_in="00123455").register["state"] == "active"


def test_a_register_that_is_down(store, ares):
    with AresServer() as stopped:
        pass
    results, exported = checked(store, stopped.url, numbered(1))
    assert (results[0].company.register["state"], len(exported.warnings)) == ("unchecked", 1)


@pytest.mark.parametrize(
    ("answer", "seat"),
    [
        ({"sidlo": {"nazevObce": "Lhota", "cisloDomovni": 85, "psc": 53341}}, "Lhota 85, 533 41 Lhota"),
        ({"sidlo": {"textovaAdresa": "Polní 6, 13000 Praha 3"}}, "Polní 6, 130 00 Praha 3"),
        ({"sidlo": subject("", "")["sidlo"] | {"cisloOrientacniPismeno": "a"}}, "Vzorová 12/3a, 628 00 Brno"),
        ({"sidlo": {}, "dalsiUdaje": [{}, {"sidlo": [{"sidlo": subject("", "")["sidlo"]}]}]}, SEAT),
        ({}, None),
    ],
)
def test_irregular_seats(answer, seat):
    assert subject_from(answer)["seat"] == seat


def test_a_run_keeps_its_own_answers(store, ares, monkeypatch):
    monkeypatch.setattr("firmy_crawler.enrichment.register.FRESH", timedelta(0))
    for name in ("Alfa s.r.o.", "Alfa s.r.o. v likvidaci"):
        ares.subjects = [subject("00123455", name)]
        one(store, ares, company_in="00123455")
    exports = [RunExport(store, run) for run in list_runs(store)]
    list(exports[0].ask_register(ares.url))
    assert [next(export.results()).company.register["state"] for export in exports] == ["active", "in_liquidation"]
    ares.failures = [(403, "")]
    assert one(store, ares, company_in="00123455").register["state"] == "unchecked"  # and not last week's answer


def test_a_site_and_a_row_that_contradict_the_register(store, ares):
    ares.subjects = [subject("00123455", "Alfa s.r.o.")]
    old = "Krátká 1, 760 01 Zlín"
    rows = [{"Firma": "Alfa, spol. s r.o.", "Adresa": SEAT}, {"Firma": "Omega a.s.", "Adresa": old}]
    company = Company("alfa.cz", company_in="00123455", company_address=old)
    (right, wrong), _ = checked(store, ares.url, [company], [Lead("alfa.cz", row=row) for row in rows])
    assert right.shown.register["flags"] == ["seat_differs"]
    assert wrong.shown.register["flags"] == ["seat_differs", "row_name_differs", "row_seat_differs"]
    assert [(doubt.field, doubt.kind) for doubt in wrong.doubts()] == [
        ("register_name", "row_register"),
        ("register_seat", "row_register"),
        ("company_address", "site_register"),
    ]


def test_a_row_without_a_site_gets_the_registers_data_by_its_name_and_town(store, ares):
    ares.subjects = [subject("00123455", "Dílna Vzor, spol. s r.o."), subject("27000001", "Jana Vzorná")]
    rows = [("Dílna Vzor s.r.o.", "Brno"), ("Dílna Vzor s.r.o.", "Zlín"), ("Jana Vzorná", "Brno")]
    results, _ = checked(store, ares.url, [], [Lead(None, row={"Firma": name, "Obec": town}) for name, town in rows])
    found = [(result.company.register.get("company_in"), result.company.district) for result in results]
    assert found == [("00123455", "Brno-město"), (None, None), (None, None)]


def test_a_foreign_organisation_is_not_looked_up(store, ares):
    ares.subjects = [subject("00123455", "Dílna Vzor, spol. s r.o.")]
    leads = [Lead("alfa.sk", row={"IČO": "00123455"})]
    results, _ = checked(store, ares.url, [Company("alfa.sk", country="SK", company_name="Alfa s.r.o.")], leads)
    assert (results[0].company.register, ares.queries) == ({}, [])
