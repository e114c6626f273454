"""Renaming, deleting and repeating runs, and downloading some of the user's rows of one site."""

import pytest

from firmy_crawler.items import Lead
from firmy_crawler.record import Company
from firmy_crawler.store.caches import mark_register_checked
from firmy_crawler.store.runs import list_runs, update_run
from tests.support.firms import add_firms
from tests.support.stores import stored_run
from tests.web.apps import running_app
from tests.web.pages import button, downloaded, drop, expect, link, search, wait_until_finished

pytestmark = pytest.mark.slow


def test_a_stored_run_is_searched_renamed_and_deleted(shared_app, empty_store, visit, tmp_path):
    leads = [
        Lead("alfa.example", row={"Číslo": number, "Web": "alfa.example", "Obchodník": seller})
        for number, seller in [("Z-17", "Dvořák"), ("Z-18", "Malá"), ("Z-19", "Malá")]
    ]
    for _ in range(2):
        stored_run(empty_store, [Company("alfa.example", company_name="Alfa s.r.o.")], leads)
    page = visit(f"{shared_app.link}#run=1")
    for typed, numbers in [("alfa mala", ["Z-18", "Z-19"]), ("alfa", ["Z-17", "Z-18", "Z-19"])]:
        search(page, typed)
        assert [row["Číslo"] for row in downloaded(page, tmp_path)] == numbers
    assert search(page, "z-17 mala") == []

    link(page, "Earlier crawls").click()
    button(page, "Rename").first.click()
    page.get_by_label("New name").fill("Jarní <b>veletrh</b>")
    page.keyboard.press("Enter")
    expect(link(page, "Jarní <b>veletrh</b>")).to_be_visible()
    for answer, left in [("Cancel", 2), ("Delete", 1)]:
        button(page, "Delete").last.click()
        button(page.get_by_role("dialog"), answer).click()
        expect(page.locator("tbody tr")).to_have_count(left)
    assert [(run.id, run.name) for run in list_runs(empty_store)] == [(2, "Jarní <b>veletrh</b>")]


def test_a_repeated_run_remembers_the_searches_that_were_in_vain(web, visit, tmp_path):
    (host,) = add_firms(web, 1)
    web.add("bezwebi.cz", {"/": "<h1>Kavárna U Mlýna</h1><p>Pražíme kávu a pečeme koláče každý den.</p>"})
    with running_app(tmp_path, web=web) as app:
        page = visit(app.link)
        drop(page, "list.csv", f"Firma;Město;Web\nA;Brno;{host}\nBezwebí s.r.o.;Brno;\n")
        expect(page.get_by_label("Look for the missing websites")).to_be_checked()
        button(page, "Start").click()
        wait_until_finished(page, 2)
        guesses = web.paths("bezwebi.cz")
        button(page, "Crawl again").click()
        expect(page.locator(".heading")).to_contain_text("Crawl 2")
        wait_until_finished(page, 2)
        assert guesses and web.paths("bezwebi.cz") == guesses


def test_only_a_finished_run_says_that_the_register_did_not_answer(shared_app, empty_store, visit):
    stored_run(empty_store, [Company("alfa.example", company_name="Alfa s.r.o.", company_in="27100014")])
    mark_register_checked(empty_store, 1)
    page = visit(f"{shared_app.link}#run=1")
    expect(page.get_by_text("no answer from ARES")).to_be_visible()
    update_run(empty_store, 1, finished_at=None)
    page.reload()
    expect(button(page, "Alfa s.r.o.")).to_be_visible()
    expect(page.get_by_text("no answer from ARES")).to_have_count(0)
