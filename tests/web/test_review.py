"""Confirming and correcting values, in a stored run."""

import pytest
from openpyxl import load_workbook

from firmy_crawler.enrichment.corrections import CORRECTABLE
from firmy_crawler.export.correcting.records import confirm, correct, list_corrections
from firmy_crawler.items import Lead
from firmy_crawler.record import Company, Evidence
from firmy_crawler.store.decisions import list_decisions
from tests.support.stores import stored_run
from tests.web.pages import button, downloaded, expect, link, saved

pytestmark = pytest.mark.slow


def company(site, **values):
    """Each value is given with its confidence."""
    evidence = {
        field: [
            Evidence(value, f"https://{site}/", value, "regex", sure, f"Text {value} text.") for value, sure in found
        ]
        for field, found in values.items()
    }
    record = {
        field: [one.value for one in found] if field.endswith("s") else found[0].value
        for field, found in evidence.items()
    }
    return Company(site, f"https://{site}/", crawled_at="2026-01-05T08:00:00+00:00", evidence=evidence, **record)


FACEBOOK = "https://www.facebook.com/"
ALFA = company("alfa.example", company_name=[("Alfa s.r.o.", 0.99)], phones=[("+420603555101", 0.99)])
BETA = company(
    "beta.example",
    company_name=[("Beta a.s.", 0.6)],
    emails=[("info@beta.example", 0.99), ("web@studio.example", 0.6)],
    facebook=[(f"{FACEBOOK}studio", 0.5)],
)
LEADS = [
    Lead("alfa.example", row={"Web": "alfa.example", "Tel": "603 555 102"}),
    Lead("beta.example", row={"Web": "beta.example", "Tel": ""}),
]


@pytest.fixture
def store(empty_store):
    stored_run(empty_store, [ALFA, BETA], LEADS)
    return empty_store


@pytest.fixture
def page(store, shared_app, visit):
    return visit(f"{shared_app.link}#run=1")


def corrections(store):
    return {(one.record_id, one.field): one.value for one in list_corrections(store)}


def press(page, key, at):
    expect(page.locator(".decision:not([inert]) h2")).to_have_text(at)
    page.keyboard.press(key)


def test_each_value_takes_one_key(page, store):
    link(page, "To check 4").click()
    press(page, "1", at="Alfa s.r.o.: Phones")
    press(page, "u", at="Beta a.s.: Legal name")
    press(page, "2", at="Alfa s.r.o.: Phones")
    press(page, "ArrowRight", at="Beta a.s.: Legal name")
    press(page, "4", at="Beta a.s.: E-mails")
    press(page, "3", at="Beta a.s.: Facebook")
    page.keyboard.type(f"{FACEBOOK}beta1")
    page.keyboard.press("Enter")
    press(page, "Numpad1", at="Beta a.s.: Legal name")
    expect(page.locator(".decision")).to_contain_text("All decided")
    assert corrections(store) == {
        ("alfa.example", "phones"): ["+420603555102"],
        ("beta.example", "emails"): ["info@beta.example"],
        ("beta.example", "facebook"): f"{FACEBOOK}beta1",
        ("beta.example", "company_name"): "Beta a.s.",
    }
    page.reload()
    expect(page.locator(".decision")).to_have_text("There is nothing to check.")


def test_undo_brings_back_an_earlier_correction(page, store):
    correct(store, None, "alfa.example", {"phones": "603 555 103"})
    page.reload()
    link(page, "To check").click()
    press(page, "4", at="Alfa s.r.o.: Phones")
    press(page, "u", at="Beta a.s.: Legal name")
    expect(page.locator(".toasts")).to_have_text("Undone.")
    assert corrections(store) == {("alfa.example", "phones"): ["+420603555103"]}


def test_any_value_can_be_corrected_in_the_details_or_in_excel(page, store, tmp_path):
    button(page, "Alfa s.r.o.").click()
    button(page, "Edit: E-mails").click()
    page.keyboard.type("alfa.example")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("“alfa.example” is not an e-mail address.")
    page.get_by_role("textbox").fill("info@alfa.example")
    page.keyboard.press("Enter")
    expect(page.locator("td.email").first).to_have_text("info@alfa.example")
    button(page, "Undo my correction").click()
    expect(page.locator("td.email").first).to_be_empty()
    page.keyboard.press("Escape")

    page.click("th.name button")
    page.click("th.name button")
    assert [row["Web"] for row in downloaded(page, tmp_path)] == ["beta.example", "alfa.example"]
    workbook = load_workbook(path := saved(page, tmp_path))
    next(cell for cell in workbook.active[2] if cell.value == f"{FACEBOOK}studio").value = f"{FACEBOOK}betka"
    workbook.save(path)
    link(page, "To check 4").click()
    page.set_input_files("input[type=file]", path)
    expect(link(page, "To check 3")).to_be_visible()
    expect(page.locator(".notice")).to_have_text(f"Corrected: beta.example, Facebook: {FACEBOOK}betka")
    assert corrections(store) == {("beta.example", "facebook"): f"{FACEBOOK}betka"}


def test_a_large_run_says_that_more_is_coming_and_downloads_it(page, store, tmp_path):
    stored_run(store, [Company(f"firma{n}.example", city="Cheb" if n % 1000 == 1 else "Aš") for n in range(1002)])
    held = []
    page.route(lambda url: "/rows?key" in url, lambda route: route.continue_() if held else held.append(route))
    page.evaluate("location.hash = 'run=2&q=cheb'")
    expect(page.locator(".notice")).to_contain_text("only the first companies")
    expect(page.locator("td.name")).to_have_count(1)
    assert [row["id"] for row in downloaded(page, tmp_path)] == ["firma1.example", "firma1001.example"]
    held[0].continue_()
    expect(page.locator("td.name")).to_have_count(2)
    expect(page.locator(".notice")).to_have_count(0)


GOOD = [f"+42060355520{number}" for number in range(5)]
GAMA = company(
    "gama.example",
    phones=[*((phone, 0.99) for phone in GOOD), ("+420603555299", 0.5)],
    trade_name=[("G", 0.5)],
    facebook=[(f"{FACEBOOK}g", 0.5)],
)


@pytest.fixture
def tabs(page, store, visit):
    """Two tabs on the card of a doubtful phone."""
    stored_run(store, [GAMA])
    tabs = [visit(page.url.replace("run=1", "run=2&tab=check")) for _ in range(2)]
    for tab in tabs:
        expect(tab.locator(".decision:not([inert]) h2")).to_have_text("G: Phones")
    return tabs


def stop_following(tab):
    """Leaves the tab's next question about new decisions unanswered, so that what it shows goes stale."""
    held = []
    tab.route("**/api/decisions?*", lambda route: held.append(route))
    while not held:
        tab.wait_for_timeout(50)


@pytest.mark.parametrize("follows", [True, False])
def test_a_doubtful_phone_that_is_removed_in_two_tabs_goes_alone(tabs, store, follows):
    if not follows:
        stop_following(tabs[1])
    press(tabs[0], "4", at="G: Phones")
    expect(tabs[0].locator(".decision h2")).to_have_text("G: Facebook")
    if not follows:
        press(tabs[1], "4", at="G: Phones")
        expect(tabs[1].get_by_role("alert")).to_contain_text("changed elsewhere")
    expect(tabs[1].locator(".decision")).to_contain_text("Decided elsewhere")
    press(tabs[1], "4", at="G: Phones")
    press(tabs[1], "ArrowRight", at="G: Phones")
    expect(tabs[1].locator(".decision h2")).to_have_text("G: Facebook")
    assert [one.value for one in list_decisions(store)] == [GOOD]


def test_a_card_whose_value_has_changed_is_refreshed_and_not_confirmed(tabs, store):
    stop_following(tabs[0])
    correct(store, None, "gama.example", {"phones": "777 305 912"})
    press(tabs[0], "1", at="G: Phones")
    expect(tabs[0].get_by_role("alert")).to_contain_text("changed elsewhere")
    for tab in tabs:
        expect(tab.locator(".decision .value").first).to_contain_text("777 305 912")
    assert [one.source for one in list_decisions(store)] == ["command"]


def test_undo_withdraws_the_tabs_own_decision_also_after_a_reload(tabs, store):
    press(tabs[0], "4", at="G: Phones")
    expect(tabs[1].locator(".decision")).to_contain_text("Decided elsewhere")
    press(tabs[1], "3", at="G: Phones")
    tabs[1].keyboard.press("End")
    tabs[1].keyboard.type("; 777 305 912\n")
    expect(tabs[1].locator(".decision h2")).to_have_text("G: Facebook")
    tabs[0].reload()
    press(tabs[0], "u", at="G: Facebook")
    expect(tabs[0].locator(".toasts")).to_have_text("Undone.")
    assert [bool(one.withdrawn_at) for one in list_decisions(store)] == [True, False]
    assert corrections(store) == {("gama.example", "phones"): [*GOOD, "+420603555299", "+420777305912"]}


def test_a_typed_value_counts_as_decided(page, store):
    link(page, "To check 4").click()
    press(page, "3", at="Alfa s.r.o.: Phones")
    page.keyboard.type("777 305 912\n")  # which differs from the user's row too
    expect(link(page, "To check 3")).to_be_visible()


def test_a_note_can_be_undone_in_the_details(page, store):
    confirm(store, None, "alfa.example", ["register_state"])
    button(page, "Alfa s.r.o.").click()
    button(page, "Undo my correction").click()
    expect(button(page, "Undo my correction")).to_have_count(0)
    assert corrections(store) == {}


def test_every_field_can_be_added_and_saving_one_keeps_what_is_typed_in_another(page, store):
    button(page, "Alfa s.r.o.").click()
    expect(page.get_by_role("button", name="Edit: ")).to_have_count(len(CORRECTABLE))
    button(page, "Edit: Facebook").click()
    page.keyboard.type("facebook.com/al")
    button(page, "Edit: E-mails").click()
    page.keyboard.type("info@alfa.example\n")
    expect(button(page, "Undo my correction")).to_have_count(1)
    page.get_by_role("textbox", name="Facebook").press("End")
    correct(store, None, "alfa.example", {"trade_name": "Alfička"})
    expect(page.locator(".details")).to_contain_text("Alfička")
    page.keyboard.type("fa\n")
    expect(button(page, "Undo my correction")).to_have_count(3)
    assert corrections(store)["alfa.example", "facebook"] == "https://facebook.com/alfa"
