import pytest
from sqlalchemy import text

from firmy_crawler.analysis.related import connections, neighbourhood
from firmy_crawler.enrichment.forgetting import scopes_of
from firmy_crawler.export.correcting.records import correct
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead
from firmy_crawler.record import Company, Listing
from firmy_crawler.store.caches import cache_register_answers, drop_answers, stored_answers
from firmy_crawler.store.decisions import list_decisions
from firmy_crawler.store.erasing import Erased, erase
from firmy_crawler.store.forgetting import FORGOTTEN, forgotten, undo_forgetting
from firmy_crawler.store.results import stored_batches
from tests.support.crawls import run_crawl, run_firmy
from tests.support.firms import ico
from tests.support.stores import joined_records, row_lead, stored_run


def cached(store, questions):
    return [question for question, _ in stored_answers(store, questions)]


def test_a_site_is_erased_from_every_run_with_its_aliases(store):
    shared = {"phones": ["+420601000111"]}
    companies = [Company("alfa.cz", company_in="00123455", **shared), Company("beta.cz", **shared)]
    leads = [Lead("stara.cz", row={"Jméno": "Vzor"}), Lead("alfa.cz"), Lead("beta.cz")]
    runs = [stored_run(store, companies, leads, redirects={"stara.cz": "alfa.cz"}) for _ in range(2)]
    cache_register_answers(store, {"ico:00123455": [], "name:Alfa": [{"company_in": "00123455"}], "ico:27000001": []})
    correct(store, None, "alfa.cz", {"emails": "a@alfa.cz"})
    [scope] = scopes_of(store, ["stara.cz"])
    assert (scope.redirects, erase(store, [scope])) == ({"alfa.cz"}, Erased(records=2, leads=4))
    assert list_decisions(store) == []
    assert [[company.id for company in joined_records(store, run)] for run in runs] == [["beta.cz"]] * 2
    assert connections(store, "beta.cz").companies == []
    assert [site.id for site in neighbourhood(store, "vítejte").sites] == ["beta.cz"]
    assert cached(store, ["ico:00123455", "name:Alfa", "ico:27000001"]) == ["ico:27000001"]


@pytest.mark.slow
def test_a_directory_entry_can_be_forgotten_by_its_id(tmp_path, store, store_location):
    leads = [Lead(None, Listing(f"katalog.test/{number}", "https://katalog.test/")) for number in (1, 2)]
    before = stored_run(store, [], leads)
    assert run_firmy(tmp_path, "forget", "katalog.test/1", "--store", store_location).returncode == 0
    for run in (before, stored_run(store, [], leads)):
        assert [company.id for company in joined_records(store, run)] == ["katalog.test/2"]


@pytest.mark.slow
def test_no_trace_stays_in_the_file_and_later_crawls_keep_away(tmp_path, web):
    def crawl():
        web.requests.clear()
        return run_crawl(tmp_path, "sites", web=web, urls="alfa.cz,beta.cz", save_pages="pages.jsonl")

    web.add("alfa.cz", {"/": "<h1>Zvlastnislovo</h1><footer><p>Zvlastnislovo s.r.o., tel. 601 000 111</footer>"})
    web.add("beta.cz", {"/": "<footer><p>Beta s.r.o., tel. 601 000 222</footer>"})
    assert len(crawl().records) == 2
    assert "1 records" in run_firmy(tmp_path, "forget", "https://WWW.alfa.cz/kontakt").stdout
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("firmy.sqlite*") if path.is_file())
    assert b"lastnislovo" not in stored
    assert b"601000111" not in stored
    assert b"alfa.cz,beta.cz" not in stored
    assert (list(crawl().by_id), web.paths("alfa.cz")) == (["beta.cz"], [])
    run_firmy(tmp_path, "forget", "alfa.cz", "--undo")
    assert len(crawl().records) == 2


def rows_of(store, run):
    return [(row.company.id, row.cells) for batch in stored_batches(store, run, evidence=False) for row in batch]


@pytest.mark.parametrize("tenant", ["u-lesa.example", "u-reky.example"])
def test_a_tenant_that_redirects_to_a_portal_goes_alone(store, tenant):
    tenants = ["u-lesa.example", "u-reky.example"]
    portal = Company("portal.example", "https://portal.example/u-lesa")
    leads = [Lead(site, row={"Web": site}) for site in tenants]
    run = stored_run(store, [portal], leads, redirects=dict.fromkeys(tenants, portal.id))
    [scope] = scopes_of(store, [tenant])
    erase(store, [scope])
    assert (scope.spared, forgotten(store)) == ({"portal.example"}, {tenant})
    assert [cells for _, cells in rows_of(store, run)] == [{"Web": site} for site in tenants if site != tenant]
    # The record was read from the first tenant's page.
    assert len(list(joined_records(store, run))) == (tenant != "u-lesa.example")


def test_a_tenant_can_be_named_by_its_page(store):
    pages = ["https://portal.example/u-lesa", "portal.example/u-reky"]
    leads = [Lead(page, row={"Web": page}) for page in pages]
    before = stored_run(store, [Company("portal.example")], leads)
    erase(store, scopes_of(store, ["www.portal.example/U-lesa/"]))
    assert forgotten(store) == {"portal.example/u-lesa"}
    assert rows_of(store, before) == [("portal.example", {"Web": pages[1]})]
    later = stored_run(store, [Company("portal.example")], leads)
    assert rows_of(store, later) == [("row/1", {"Web": ""}), ("portal.example", {"Web": pages[1]})]


def test_cells_that_an_earlier_release_kept_of_a_forgotten_row_go_too(store):
    run = stored_run(store, [], [Lead(None, row={"Jméno": "Vzor"}, problem=FORGOTTEN)])
    erase(store, scopes_of(store, ["alfa.example"]))
    assert rows_of(store, run) == [("row/1", {"Jméno": ""})]


@pytest.mark.slow
def test_the_command_says_first_what_else_would_go(tmp_path, store, store_location):
    stored_run(store, [Company("alfa.example")], [Lead("stara.example")], redirects={"stara.example": "alfa.example"})
    done = run_firmy(tmp_path, "forget", "alfa.example", "--dry-run", "--store", store_location)
    assert "erased too: stara.example." in done.stdout
    assert forgotten(store) == set()


@pytest.mark.slow
def test_a_sole_trader_with_no_site_is_forgotten_by_ico(tmp_path, store, store_location):
    rows = [row_lead("Jitka Vzorová", ico(1)), row_lead("Dcera s.r.o.", ico(2), **{"IČO mateřské firmy": ico(1)})]
    before = stored_run(store, [], rows)
    correct(store, None, "row/1", {"phones": "604 270 318"})
    cache_register_answers(store, {f"ico:{ico(1)}": [], f"ico:{ico(2)}": []})
    assert "0 records and 1 rows" in run_firmy(tmp_path, "forget", ico(1), "--store", store_location).stdout
    assert (rows_of(store, before), list_decisions(store)) == ([("row/2", rows[1].row)], [])
    assert cached(store, [f"ico:{ico(1)}", f"ico:{ico(2)}"]) == [f"ico:{ico(2)}"]
    assert ico(1) not in str(forgotten(store))

    site = Company("vzorova.example", company_name="Jitka Vzorová", company_in=ico(1))
    later = stored_run(store, [site], [row_lead("J. Vzorová", ico(1)), Lead(site.id)])
    assert [(one.status_detail, one.company_name) for one in joined_records(store, later)] == [(FORGOTTEN, None)] * 2
    run_firmy(tmp_path, "forget", ico(1), "--undo", "--store", store_location)
    assert forgotten(store) == set()


def test_a_parents_ico_in_a_row_is_not_erased_with_the_row(store):
    stored_run(store, [Company("dcera.example")], [row_lead("Dcera", ico(2), "dcera.example", Matka=ico(1))])
    cache_register_answers(store, {f"ico:{ico(1)}": []})
    erase(store, scopes_of(store, ["dcera.example"]))
    assert cached(store, [f"ico:{ico(1)}"]) == [f"ico:{ico(1)}"]


@pytest.mark.slow
def test_a_found_site_is_forgotten_with_its_row_until_that_is_undone(tmp_path, web):
    def crawl(name):
        web.requests.clear()
        (tmp_path / "list.csv").write_text(f"Název,IČO\n{name},{ico(1)}\n", encoding="utf-8")
        return run_crawl(tmp_path, "sites", web=web, urls="list.csv", fresh="yes").records[0]

    assert crawl("Hoblík s.r.o.")["id"] == "row/1"
    run_firmy(tmp_path, "correct", "row/1", "trade_name=Zvlastnislovo")
    web.add("hoblik.cz", {"/": f"<footer>Hoblík s.r.o., IČO: {ico(1)}</footer>"})
    assert crawl("Hoblík s.r.o.").items() >= {"id": "hoblik.cz", "trade_name": "Zvlastnislovo"}.items()
    run_firmy(tmp_path, "forget", "hoblik.cz")
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("firmy.sqlite*") if path.is_file())
    assert [word for word in ("lastnislovo", ico(1), "Hoblík") if word.encode() in stored] == []
    assert (crawl("HOBLÍK Brno, spol. s r.o.")["status_detail"], web.requests) == (FORGOTTEN, [])
    run_firmy(tmp_path, "forget", "hoblik.cz", "--undo")
    assert crawl("Hoblík s.r.o.")["id"] == "hoblik.cz"


@pytest.mark.parametrize(("named", "other"), [("alfa.cz", "beta.cz"), ("beta.cz", "alfa.cz")])
def test_a_redirect_between_two_companies_erases_only_the_named_one(store, named, other):
    alfa, beta = Company("alfa.cz", company_in=ico(1)), Company("beta.cz", company_in=ico(2))
    first = stored_run(store, [alfa, beta])
    correct(store, None, other, {"trade_name": "Zůstane"})
    stored_run(store, [beta], [Lead("alfa.cz")], redirects={"alfa.cz": "beta.cz"})
    erase(store, scopes_of(store, [named]))
    assert [(one.id, one.trade_name) for one in joined_records(store, first)] == [(other, "Zůstane")]


def test_a_domain_that_was_sold_keeps_only_its_new_owners_records(store):
    runs = [stored_run(store, [Company("alfa.cz", company_in=ico(number))]) for number in (1, 2)]
    erase(store, scopes_of(store, [ico(1)]))
    assert [[one.company_in for one in joined_records(store, run)] for run in runs] == [[], [ico(2)]]


def test_a_row_with_only_a_name_is_forgotten_without_its_namesake(store):
    rows = [row_lead("Jan Vzor"), row_lead("Jan Vzor", ico(1))]
    stored_run(store, [], rows)
    correct(store, None, "row/2", {"trade_name": "Zůstane"})
    [scope] = scopes_of(store, ["row/1"])
    erase(store, [scope])
    later = joined_records(store, stored_run(store, [], rows))
    assert [(one.status_detail, one.trade_name) for one in later] == [(FORGOTTEN, None), (None, "Zůstane")]
    assert undo_forgetting(store, [scopes_of(store, [scope.company])[0].company]) == 1


def test_a_directory_entry_with_no_site_leaves_no_trace_when_forgotten_by_ico(store):
    entry = Listing("katalog.test/1", "https://katalog.test/1", "Výheň s.r.o.", company_in=ico(1))
    run = stored_run(store, [], [Lead(None, entry)])
    correct(store, None, entry.id, {"phones": "604 270 318"})
    list(RunExport(store, run).results(index=True))
    tables = ["search_sites", "search_keys", "companies", "leads"]

    def filled_tables():
        return [table for table in tables if store.rows(text(f"SELECT * FROM {table}"))]

    assert filled_tables() == tables
    erase(store, scopes_of(store, [ico(1)]))
    assert filled_tables() == []
    assert joined_records(store, stored_run(store, [], [Lead(None, entry)])) == []


def test_directors_go_with_a_company_that_was_found_by_its_name(store):
    answers = {
        "name:Alfa": [{"company_in": "00123455", "name": "Alfa s.r.o."}],
        "directors:00123455": [{"company_in": "00123455", "directors": [{"name": "Jan Vzorový"}]}],
        "directors:27000001": [{"company_in": "27000001", "directors": []}],
    }
    cache_register_answers(store, answers)
    with store.transaction() as transaction:
        drop_answers(transaction, {"Alfa s.r.o."})
    assert cached(store, answers) == ["directors:27000001"]
