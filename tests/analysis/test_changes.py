from dataclasses import replace

import pytest

from firmy_crawler.analysis.changes import changes_between, runs_to_compare
from firmy_crawler.errors import FirmyError
from firmy_crawler.items import Lead
from firmy_crawler.record import Company
from firmy_crawler.store.runs import start_run
from tests.support.crawls import run_firmy
from tests.support.stores import stored_run

ALFA = Company("alfa.cz", company_name="Alfa s.r.o.", phones=["+420601000111", "+420601000222"], emails=["a@alfa.cz"])
MOVED = replace(ALFA, phones=["+420601000333"])
DOWN = Company("alfa.cz", status="unreachable")


def latest_changes(store):
    changes = changes_between(store, *runs_to_compare(store, None, None))
    return [(change.change, change.id, change.field, change.old, change.new) for change in changes]


def test_new_gone_and_changed(store):
    stored_run(store, [ALFA, Company("beta.cz")])
    stored_run(store, [replace(ALFA, emails=[], company_in="00123455"), Company("gama.cz")])
    assert latest_changes(store) == [
        ("changed", "alfa.cz", "company_in", "", "00123455"),
        ("changed", "alfa.cz", "emails", "a@alfa.cz", ""),
        ("new", "gama.cz", "status", "", "ok"),
        ("gone", "beta.cz", "", "", ""),
    ]


def test_order_spelling_time_and_rows_without_a_site_are_no_change(store):
    stored_run(store, [ALFA], [Lead(None, row={"a": "1"}), Lead("alfa.cz")])
    same = replace(ALFA, phones=ALFA.phones[::-1], company_name="ALFA, s. r. o.", crawled_at="2030-01-01")
    stored_run(store, [same], [Lead("alfa.cz"), Lead(None, row={"a": "1"})])
    assert latest_changes(store) == []


def test_an_unreachable_site_has_not_lost_its_data(store):
    stored_run(store, [ALFA])
    stored_run(store, [DOWN])
    assert latest_changes(store) == [("unreachable", "alfa.cz", "status", "ok", "unreachable")]
    stored_run(store, [replace(DOWN, status="blocked")])
    assert latest_changes(store) == []
    stored_run(store, [MOVED])
    assert latest_changes(store) == [
        ("changed", "alfa.cz", "status", "blocked", "ok"),
        ("changed", "alfa.cz", "phones", "+420601000111; +420601000222", "+420601000333"),
    ]


def test_a_site_that_moved_is_neither_gone_nor_new(store):
    stored_run(store, [ALFA])
    stored_run(store, [replace(ALFA, id="alfa.eu")], [Lead("alfa.cz")], redirects={"alfa.cz": "alfa.eu"})
    assert latest_changes(store) == [("changed", "alfa.eu", "id", "alfa.cz", "alfa.eu")]
    stored_run(store, [DOWN])
    assert latest_changes(store) == [("unreachable", "alfa.cz", "status", "ok", "unreachable")]


def test_only_finished_runs_are_compared_by_default(store):
    stored_run(store, [ALFA])
    start_run(store, "key", "sites", {}, False)
    with pytest.raises(FirmyError, match="no finished sites run before run 1"):
        runs_to_compare(store, None, None)


def test_the_command(tmp_path, store, store_location):
    for company in (ALFA, MOVED, replace(MOVED, trade_name="\x1b[2J=Alfa")):
        stored_run(store, [company])
    done = run_firmy(tmp_path, "changes", "--store", store_location)
    assert done.stdout.split()[6:] == ["changed", "alfa.cz", "Alfa", "s.r.o.", "trade_name", "[2J=Alfa"]
    assert "0 new, 0 gone, 1 changed" in done.stderr
    run_firmy(tmp_path, "changes", 1, 2, "--store", store_location, "-o", "changes.csv")
    assert (tmp_path / "changes.csv").read_text().endswith(",phones,+420601000111; +420601000222,+420601000333\n")
