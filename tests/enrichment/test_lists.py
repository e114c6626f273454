from datetime import timedelta

from firmy_crawler.enrichment.same_list import old_runs, previous_run
from firmy_crawler.items import Lead
from firmy_crawler.store.runs import get_run, update_run
from tests.support.firms import ico
from tests.support.stores import row_lead, stored_run


def run_of(store, leads, **arguments):
    run = stored_run(store, [], leads)
    update_run(store, run.id, arguments=arguments)
    return get_run(store, run.id)


def sites(start, stop):
    return [Lead(f"firma{number}.cz") for number in range(start, stop)]


def test_a_list_is_known_by_its_companies_and_not_by_its_file(store):
    first = run_of(store, sites(0, 900), urls="zakaznici-01.xlsx")
    other = run_of(store, sites(700, 1500), urls="export.xlsx")
    second = run_of(store, sites(100, 1000), urls="zakaznici-02.xlsx")
    overwritten = run_of(store, sites(2000, 2800), urls="export.xlsx")
    few = run_of(store, sites(100, 110), urls="deset.xlsx")
    assert [previous_run(store, run) for run in (other, second, overwritten, few)] == [None, first, None, None]
    assert old_runs(store, 1, timedelta()) == [first]


def test_rows_that_were_given_their_websites_are_the_same_list(store):
    first = run_of(store, [row_lead(f"Firma {n} s.r.o.", ico(n) * (n % 2)) for n in range(10)], urls="a.csv")
    filled = run_of(store, [row_lead(f"Firma {n} s.r.o.", ico(n), f"firma{n}.cz") for n in range(10)], urls="b.csv")
    assert previous_run(store, filled) == first


def test_a_name_overrules_the_companies(store):
    first = run_of(store, sites(0, 10), list="Zákazníci")
    rivals = run_of(store, sites(0, 10), list="Konkurence")
    run_of(store, sites(20, 30))
    renewed = run_of(store, sites(20, 30), list="zákazníci")
    assert (previous_run(store, rivals), previous_run(store, renewed)) == (None, first)
    run_of(store, sites(0, 10))
    assert rivals not in old_runs(store, 1, timedelta())


def test_the_check_for_a_bad_week_skips_a_run_that_only_reread_pages(store):
    crawl = stored_run(store, [], sites(0, 10))
    reread = stored_run(store, [], sites(0, 10))
    update_run(store, reread.id, reread_of=crawl.id)
    latest = stored_run(store, [], sites(0, 10))
    assert (previous_run(store, latest).id, previous_run(store, latest, crawls_only=True).id) == (reread.id, crawl.id)
