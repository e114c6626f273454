from dataclasses import replace

import pytest

from firmy_crawler.errors import FirmyError
from firmy_crawler.export.formats.workbook.exporter import WorkbookExporter
from firmy_crawler.export.joining import RunExport, joined_records
from firmy_crawler.items import Lead
from firmy_crawler.record import Company, Listing
from firmy_crawler.store import results
from firmy_crawler.store.queue.shards import Shard
from tests.support.stores import stored_run


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(results, "BATCH", 2)


def rows(*websites):
    return [
        Lead(site, row={"n": str(number)}, problem=None if site else "none") for number, site in enumerate(websites)
    ]


def test_every_row_comes_back_in_order_and_every_record_once(store):
    companies = [Company("alfa.cz", company_name="Alfa s.r.o."), Company("beta.cz", status="unreachable")]
    leads = rows("stara-alfa.cz", "beta.cz", None, "alfa.cz", "www.beta.cz")
    export = RunExport(store, stored_run(store, companies, leads, redirects={"stara-alfa.cz": "alfa.cz"}))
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

    leads = [entry(1, "alfa.cz"), entry(2, None), entry(1, "alfa.cz"), entry(2, None), entry(3, "alfa.cz")]
    alfa, siteless = joined_records(store, stored_run(store, [Company("alfa.cz")], leads))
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
    leads = rows(None, *redirects, *(company.id for company in companies[:4]))
    run = stored_run(store, companies, leads, redirects=redirects)
    found = [result for n in (1, 2, 3) for result in RunExport(store, replace(run, shard=Shard(n, 3))).results()]
    assert sorted(int(result.cells["n"]) for result in found) == list(range(len(leads)))
    assert sorted(r.company.id for r in found if not r.repeated) == [*(company.id for company in companies), "row/1"]


def test_too_many_rows_for_excel_are_refused_before_writing(store, monkeypatch):
    monkeypatch.setattr(WorkbookExporter, "most_rows", 2)
    export = RunExport(store, stored_run(store, [Company("alfa.cz")], rows("alfa.cz", "alfa.cz", None)))
    with pytest.raises(FirmyError, match="at most 2 rows"):
        export.check_size([WorkbookExporter])
