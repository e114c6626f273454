from firmy_crawler.analysis.connections import connections
from firmy_crawler.analysis.neighbourhood import neighbourhood
from firmy_crawler.export.joining import joined_records
from firmy_crawler.items import Lead
from firmy_crawler.record import Company, Listing
from firmy_crawler.store.forgetting import forget
from firmy_crawler.store.register_cache import cached_answers, keep_answers
from tests.support.crawls import run_crawl, run_firmy
from tests.support.stores import stored_run


def test_a_site_is_erased_from_every_run_with_its_aliases(store):
    shared = {"phones": ["+420601000111"]}
    companies = [Company("alfa.cz", company_in="00123455", **shared), Company("beta.cz", **shared)]
    leads = [Lead("stara.cz", row={"Jméno": "Vzor"}), Lead("alfa.cz"), Lead("beta.cz")]
    runs = [stored_run(store, companies, leads, redirects={"stara.cz": "alfa.cz"}) for _ in range(2)]
    keep_answers(store, {"ico:00123455": [], "name:Alfa": [{"company_in": "00123455"}], "ico:27000001": []})
    erased = forget(store, ["stara.cz"])
    assert (erased.ids, erased.records, erased.leads) == (["alfa.cz", "stara.cz"], 2, 4)
    assert [[company.id for company in joined_records(store, run)] for run in runs] == [["beta.cz"]] * 2
    assert connections(store, "beta.cz").companies == []
    assert [site.id for site in neighbourhood(store, "vítejte").sites] == ["beta.cz"]
    assert list(cached_answers(store, ["ico:00123455", "name:Alfa", "ico:27000001"])) == ["ico:27000001"]


def test_a_directory_entry_can_be_forgotten_by_its_id(tmp_path, store, store_location):
    leads = [Lead(None, Listing(f"katalog.test/{number}", "https://katalog.test/")) for number in (1, 2)]
    before = stored_run(store, [], leads)
    assert run_firmy(tmp_path, "forget", "katalog.test/1", "--store", store_location).returncode == 0
    for run in (before, stored_run(store, [], leads)):
        assert [company.id for company in joined_records(store, run)] == ["katalog.test/2"]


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
    assert (list(crawl().by_id), web.paths("alfa.cz")) == (["beta.cz"], [])
    run_firmy(tmp_path, "forget", "alfa.cz", "--undo")
    assert len(crawl().records) == 2
