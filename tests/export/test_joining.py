from dataclasses import replace

import pytest

from firmy_crawler.errors import FirmyError
from firmy_crawler.export.correcting.records import correct
from firmy_crawler.export.filters import RowFilter
from firmy_crawler.export.joining import RunExport
from firmy_crawler.export.results import ExportRow
from firmy_crawler.export.workbook import WorkbookExporter
from firmy_crawler.items import Lead
from firmy_crawler.messages import Message
from firmy_crawler.record import Company, Listing
from firmy_crawler.store import results
from firmy_crawler.store.runs import Shard
from firmy_crawler.store.schema import DROPPED, leads, sites
from tests.enrichment.ares import AresServer, subject
from tests.support.stores import joined_records, stored_run


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(results, "BATCH", 2)


def rows(*websites):
    return [
        Lead(site, row={"n": str(number)}, problem=None if site else "none") for number, site in enumerate(websites)
    ]


def test_every_row_comes_back_in_order_and_every_record_once(store):
    companies = [Company("alfa.cz", company_name="Alfa s.r.o."), Company("beta.cz", status="unreachable")]
    listed = rows("stara-alfa.cz", "beta.cz", None, "alfa.cz", "www.beta.cz")
    export = RunExport(store, stored_run(store, companies, listed, redirects={"stara-alfa.cz": "alfa.cz"}))
    found = list(export.results())
    assert [(result.cells["n"], result.company.id, result.repeated) for result in found] == [
        ("0", "alfa.cz", False),
        ("1", "beta.cz", False),
        ("2", "row/3", False),
        ("3", "alfa.cz", True),
        ("4", "beta.cz", True),
    ]
    assert found[0].company == found[3].company == replace(companies[0], aliases=["stara-alfa.cz"])
    assert export.exported.statuses == {"ok": 1, "unreachable": 1, "no_website": 1}


def test_branches_share_a_record_and_an_entry_with_no_site_has_its_own(store):
    def entry(number, website):
        return Lead(website, Listing(f"katalog.test/{number}", "https://katalog.test/", f"Firma {number} s.r.o."))

    listed = [entry(1, "alfa.cz"), entry(2, None), entry(1, "alfa.cz"), entry(2, None), entry(3, "alfa.cz")]
    alfa, siteless = joined_records(store, stored_run(store, [Company("alfa.cz")], listed))
    assert [listing.id for listing in alfa.listings] == ["katalog.test/1", "katalog.test/3"]
    assert (siteless.id, siteless.status, siteless.company_name) == ("katalog.test/2", "no_website", "Firma 2 s.r.o.")


def test_an_unfinished_run_keeps_the_users_rows_and_says_so(store):
    export = RunExport(store, stored_run(store, [Company("alfa.cz")], rows("alfa.cz", "beta.cz")))
    assert [result.company.status_detail for result in export.results()] == [None, "not crawled yet"]
    assert export.exported.records == 1
    assert "1 sites are not crawled yet" in export.exported.warnings[0]


def test_shards_export_each_record_and_each_row_once(store):
    companies = [Company(f"firma{number}.cz") for number in range(8)]
    redirects = {f"{prefix}{number}.cz": f"firma{number}.cz" for number in range(8) for prefix in ("stara", "nova")}
    listed = rows(None, *redirects, *(company.id for company in companies[:4]))
    run = stored_run(store, companies, listed, redirects=redirects)
    found = [result for n in (1, 2, 3) for result in RunExport(store, replace(run, shard=Shard(n, 3))).results()]
    assert sorted(int(result.cells["n"]) for result in found) == list(range(len(listed)))
    assert sorted(r.company.id for r in found if not r.repeated) == [*(company.id for company in companies), "row/1"]


def test_too_many_rows_for_excel_are_refused_before_writing(store, monkeypatch):
    monkeypatch.setattr(WorkbookExporter, "most_rows", 2)
    export = RunExport(store, stored_run(store, [Company("alfa.cz")], rows("alfa.cz", "alfa.cz", None)))
    with pytest.raises(FirmyError, match="at most 2 rows"):
        export.check_size([WorkbookExporter])


def test_a_waiting_site_is_not_unreachable(store):
    export = RunExport(store, stored_run(store, [Company("alfa.cz", status="partial")], rows("alfa.cz", "beta.cz")))
    assert [result.company.status for result in export.results()] == ["partial", "pending"]


def test_chosen_records_are_read_alone(store):
    listed = [*rows("stara.cz", "beta.cz", None, "alfa.cz", None), Lead(None, Listing("katalog.test/1", ""))]
    run = stored_run(store, [Company("alfa.cz"), Company("beta.cz")], listed, redirects={"stara.cz": "alfa.cz"})
    found = RunExport(store, run).results(only={"stara.cz", "row/5", "row/2", "katalog.test/1", "gama.cz"})
    assert [row.company.id for row in found] == ["alfa.cz", "alfa.cz", "row/5", "katalog.test/1"]


def test_searches_are_joined_to_their_rows(store):
    run = stored_run(store, [Company("alfa.cz"), Company("beta.cz")], rows("alfa.cz", "beta.cz", *[None] * 4))
    searches = {
        2: {"status": "ok", "record_id": "beta.cz", "found_by": "IČO"},
        3: {"status": "ok", "record_id": "alfa.cz", "found_by": "name and town"},
        4: {"status": "no_website", "problem": "not found"},
        5: {},
        6: {"status": DROPPED},
    }
    with store.transaction() as connection:
        connection.execute(sites.delete().where(sites.c.id == "beta.cz"))
        for position, outcome in searches.items():
            search = {"id": f"find/{position}", "position": position, "url": "", "is_local": False, "bucket": 0}
            connection.execute(sites.insert().values(run_id=run.id, wanted={}, **search, **outcome))
            connection.execute(leads.update().where(leads.c.position == position).values(site_id=search["id"]))
    found = list(RunExport(store, run).results())
    assert [(row.company.id, row.company.status, row.company.found_by, row.shown.found_by) for row in found] == [
        ("alfa.cz", "ok", None, None),
        ("beta.cz", "ok", "IČO", "IČO"),
        ("alfa.cz", "ok", None, "name and town"),
        ("row/4", "no_website", None, None),
        ("row/5", "pending", None, None),
    ]
    assert (found[3].company.status_detail, found[1].company.aliases) == ("not found", [])


@pytest.mark.parametrize(
    ("conditions", "ids"),
    [
        ({"where": ["region=jihomoravsky kraj"]}, ["alfa.cz"]),
        ({"where": ["Obec=Brno", "municipality=Zlín"]}, ["alfa.cz", "beta.cz"]),
        ({"where": ["phones=601 000 222", "company_in=123455"]}, ["alfa.cz"]),
        ({"where": ["obor=auto-moto"], "lacks": ["phone"]}, ["beta.cz"]),
        ({"where": ["Obchodník=Eva"]}, ["alfa.cz"]),
        ({"where": ["city="]}, ["gama.cz"]),
        ({"has": ["differs"]}, ["alfa.cz"]),
        ({"has": ["industry,phones"]}, ["alfa.cz"]),
    ],
)
def test_filters(store, conditions, ids):
    phones = ["+420601000111", "+420601000222"]
    companies = [
        Company("alfa.cz", company_in="00123455", city="Brno", phones=phones, industry="auto"),
        Company("beta.cz", city="Zlín", industry="auto"),
        Company("gama.cz"),
    ]
    listed = [Lead(company.id, row={"Obchodník": "Jan", "Tel": ""}) for company in companies]
    listed.append(Lead("alfa.cz", row={"Obchodník": "Eva", "Tel": "604270318"}))
    export = RunExport(store, stored_run(store, companies, listed))
    found = export.results(keep=RowFilter(**{"where": [], "has": [], "lacks": [], **conditions}))
    assert [row.company.id for row in found if not row.repeated] == ids
    assert export.exported.records == len(ids)


@pytest.mark.parametrize(
    ("where", "message"),
    [("regoin=Praha", "Did you mean region"), ("status=fine", "one of: ok"), ("ok", "FIELD=VALUE")],
)
def test_a_wrong_filter_is_refused(where, message):
    with pytest.raises(FirmyError, match=message):
        RowFilter([where], [], [])(ExportRow(Company("alfa.cz")))


def test_the_register_is_asked_once_a_false_country_is_corrected(store):
    slovak = Company("alfa.cz", country="SK", status_detail=Message("record.foreign", country="SK"))
    run = stored_run(store, [slovak], [Lead("alfa.cz", row={"IČO": "00123455"})])
    with AresServer() as ares:
        ares.subjects = [subject("00123455", "Alfa s.r.o.")]
        list(RunExport(store, run).ask_register(ares.url))
        assert not joined_records(store, run)[0].register
        correct(store, run, "alfa.cz", {"Země": "Česko"})
        list(RunExport(store, run).ask_register(ares.url))
    (corrected,), ((stated,),) = joined_records(store, run), RunExport(store, run).registered()
    assert (corrected.country, corrected.register["name"]) == ("CZ", "Alfa s.r.o.")
    assert corrected.reason == "record.not_foreign"
    assert stated.register["name"] == "Alfa s.r.o."


def test_the_register_is_asked_about_a_corrected_ico(store):
    run = stored_run(store, [Company("alfa.cz", company_in="27000001")])
    correct(store, run, "alfa.cz", {"company_in": "00123455"})
    with AresServer() as ares:
        ares.subjects = [subject("00123455", "Alfa s.r.o.")]
        list(RunExport(store, run).ask_register(ares.url))
    (corrected,), ((stated,),) = joined_records(store, run), RunExport(store, run).registered()
    assert (corrected.company_in, stated.company_in) == ("00123455", "27000001")
    assert corrected.register["name"] == stated.register["name"] == "Alfa s.r.o."


def test_a_list_that_was_cut_short_says_so(store):
    export = RunExport(store, replace(stored_run(store, [Company("alfa.cz")]), incomplete="the pager did not work"))
    list(export.results())
    assert export.exported.warnings == ["The list of companies is incomplete: the pager did not work"]
