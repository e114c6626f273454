from datetime import timedelta
from itertools import permutations

import pytest
from sqlalchemy import func, select

from firmy_crawler.enrichment.same_list import old_runs
from firmy_crawler.items import Lead, Page
from firmy_crawler.record import Company, Evidence
from firmy_crawler.store import schema
from firmy_crawler.store.forms import company_from
from firmy_crawler.store.leads import LeadWriter
from firmy_crawler.store.runs import (
    WHOLE,
    Shard,
    can_continue,
    delete_runs,
    get_run,
    shard_states,
    start_run,
    update_run,
    working_on,
)
from firmy_crawler.store.saving import SiteWriter


def new_run(store, *websites, urls="list.txt", **values):
    run = start_run(store, "key", "sites", {"urls": urls}, keeps_pages=True)
    leads = LeadWriter(store, run.id, lambda _: False)
    for website in websites:
        leads.add(Lead(website))
    leads.flush(**values)
    return get_run(store, run.id)


def test_a_record_comes_back_as_it_went_in(store):
    company = Company(
        "hoblik.example", company_name="Hoblík\0 s.r.o.", opening_hours={"Mo": "08:00-12:00", "Fr": "08:00-10:00"}
    )
    company.evidence = {"company_name": [Evidence("Hoblík", "https://hoblik.example/", "Hoblík", "regex", 0.9)]}
    writer = SiteWriter(store, new_run(store, company.id))
    writer.add(company.id, company, [], [])
    writer.flush()
    (stored,) = (company_from(*row) for row in store.rows(select(schema.records.c.data, schema.records.c.evidence)))
    assert (stored, list(stored.opening_hours)) == (company, ["Mo", "Fr"])


@pytest.mark.parametrize(("own_status", "winner"), [("ok", "c.example"), ("blocked", "a.example")])
def test_which_visit_gives_the_record_does_not_depend_on_their_order(store, own_status, winner):
    for order in permutations(["a.example", "b.example", "c.example"]):
        run = new_run(store, *order)
        writer = SiteWriter(store, run)
        for site in order:
            status = own_status if site == "c.example" else "ok"
            writer.add(site, Company("c.example", status=status), [], [Page(f"https://{site}/", "")])
            writer.flush()
        assert store.rows(select(schema.pages.c.url).where(schema.pages.c.run_id == run.id)) == [
            (f"https://{winner}/",)
        ]


def test_discovery_continues_from_its_checkpoint(store):
    run = new_run(store)
    first = LeadWriter(store, run.id, lambda _: False)
    first.add(Lead("a.example"))
    first.checkpoint({"page": 2})
    first.add(Lead("b.example"))
    first.flush()
    second = LeadWriter(store, run.id, lambda _: False)
    assert (second.resumed, second.count) == ({"page": 2}, 1)
    assert store.rows(select(schema.sites.c.id)) == [("a.example",)]


def test_only_a_recent_unfinished_run_is_continued(store):
    run = new_run(store)
    assert can_continue(run)
    update_run(store, run.id, active_at=schema.now() - timedelta(days=6))
    assert not can_continue(get_run(store, run.id))
    assert not can_continue(new_run(store, finished_at=schema.now()))


def test_a_shard_is_alive_only_while_its_lock_is_held(store):
    run = new_run(store)
    with working_on(store, run.id, Shard(2, 3)):
        assert [state.alive for state in shard_states(store, run.id)] == [True]
    assert [state.alive for state in shard_states(store, run.id)] == [False]


def test_pruning_keeps_the_latest_of_each_command_and_what_is_running(store):
    done = {"finished_at": schema.now()}
    running, stale, old = new_run(store), new_run(store, "a.example"), new_run(store, "a.example", **done)
    new_run(store, urls="other.txt", **done)
    new_run(store, **done)
    new_run(store)
    with working_on(store, running.id, WHOLE):
        assert old_runs(store, 1, timedelta(days=1)) == []
        assert old_runs(store, 1, timedelta()) == [stale, old]
    delete_runs(store, [stale.id, old.id])
    assert store.rows(select(func.count()).select_from(schema.sites)) == [(0,)]
