"""The app in a list's second week: what changed, what is new to check, and the list that goes back into the CRM."""

import pytest
from openpyxl import load_workbook

from firmy_crawler.export.correcting.records import correct
from firmy_crawler.items import Lead
from firmy_crawler.record import Company
from tests.support.crawls import run_firmy
from tests.support.stores import stored_run
from tests.web.pages import button, cut_off, expect, link, saved, search

pytestmark = pytest.mark.slow

HEADER = ("Číslo", "Firma", "Web", "Telefon", "Obchodník")
ALFA = ("Z-1", "Alfa s.r.o.", "alfa.example", "603 555 100", "Malá")  # its phone differs in both weeks
BETA = ("Z-2", "Beta s.r.o.", "beta.example", "603 555 102", "Dvořák")  # its site changes the phone
GAMA = ("Z-3", "Gama s.r.o.", "gama.example", "", "Malá")
DELTA = ("Z-4", "Delta s.r.o.", "delta.example", "603 555 104", "Dvořák")  # it leaves the list


def store_week(store, phones, closure=None):
    leads = [Lead(row[2], row=dict(zip(HEADER, row, strict=True))) for row in phones]
    companies = [
        Company(row[2], company_name=row[1], phones=[f"+420603555{phone}"], is_shop=False)
        for row, phone in phones.items()
    ]
    companies[2].closure = closure
    stored_run(store, companies, leads)


@pytest.fixture
def page(shared_app, empty_store, visit):
    """Run 3 is the second week of run 1, and run 2 is of other companies."""
    store_week(empty_store, {ALFA: 101, BETA: 102, GAMA: 103, DELTA: 104})
    stored_run(empty_store, [Company("jina.example")])
    store_week(empty_store, {ALFA: 101, BETA: 109, GAMA: 103}, closure="Společnost ukončila činnost.")
    return visit(f"{shared_app.link}#run=3")


def sheets(path):
    return {sheet.title: list(sheet.values) for sheet in load_workbook(path)}


def test_the_changes_are_those_of_the_command(page, shared_app, tmp_path):
    expect(page.get_by_role("row", name="Gama")).to_contain_text("has ceased trading")
    link(page, "What changed").click()
    expect(page.get_by_label("Compared with")).to_have_value("1")
    expect(page.get_by_role("alert")).to_contain_text("Gama s.r.o.")
    expect(page.get_by_role("row", name="Beta")).to_contain_text("Číslo: Z-2 · Obchodník: Dvořák")
    expect(page.get_by_role("row", name="Delta")).to_contain_text("Číslo: Z-4")
    assert run_firmy(shared_app.folder, "changes", "-O", tmp_path / "command.xlsx").returncode == 0
    assert sheets(saved(page, tmp_path)) == sheets(tmp_path / "command.xlsx")
    page.set_viewport_size({"width": 390, "height": 800})
    assert cut_off(page) == []


def test_the_workbook_has_the_changes_of_the_companies_in_view(page, tmp_path):
    def changed():
        header, *rows = sheets(saved(page, tmp_path))["Changes"]
        return sorted((row[header.index("Číslo")], row[0]) for row in rows)

    page.click("th.name button")  # sorting leaves no company out
    assert changed() == [("Z-2", "changed"), ("Z-3", "changed"), ("Z-4", "gone")]
    search(page, "beta")
    assert changed() == [("Z-2", "changed")]


def test_what_is_new_is_checked_first(page, visit):
    link(page, "To check").click()
    expect(page.locator(".queue strong")).to_have_text(["Gama s.r.o. new", "Beta s.r.o. new", "Alfa s.r.o."])
    first_week = visit(page.url.replace("run=3", "run=1"))
    expect(first_week.locator(".queue strong")).to_have_text(["Alfa s.r.o."])


def test_the_merged_list_has_all_rows_or_the_changed_ones(page, empty_store, tmp_path):
    def merged(choice):
        button(page, "Merged list…").click()
        header, *rows = load_workbook(saved(page, tmp_path, choice)).active.values
        assert header[:-1] == HEADER
        return [(row[0], row[3]) for row in rows]

    correct(empty_store, None, "beta.example", {"phones": "603 555 108"})
    assert merged("All rows") == [("Z-1", "603 555 100"), ("Z-2", "+420603555108"), ("Z-3", "+420603555103")]
    assert merged("Only the changed rows") == [("Z-2", "+420603555108"), ("Z-3", "+420603555103")]
    search(page, "alfa")
    button(page, "Merged list…").click()
    button(page, "Only the changed rows").click()
    expect(page.get_by_role("alert")).to_contain_text("would alter none of these rows")
    page.keyboard.press("Escape")
    page.evaluate("location.hash = 'run=2'")
    expect(button(page, "jina.example")).to_be_visible()
    expect(button(page, "Merged list…")).to_be_hidden()
