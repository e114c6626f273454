"""The app's steps on the invented world of `--demo`. The tests share one app, and each makes the run that it needs."""

import pytest
from openpyxl import load_workbook

from tests.web.apps import running_app
from tests.web.pages import button, cut_off, downloaded, expect, link, names, saved, search, wait_until_finished

pytestmark = pytest.mark.slow

SUK = "Suk a Hoblík s.r.o."


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with running_app(folder, "--demo") as app:
        yield app
    assert [path.name for path in folder.iterdir()] == ["firmy-demo"]


def test_a_week_with_the_example_list(app, visit, tmp_path):
    page = visit(app.link)
    button(page, "Try the example list").click()
    expect(page.get_by_role("row", name="Telefon Phone")).to_be_visible()
    button(page, "Start").click()
    wait_until_finished(page, 9)
    expect(page.get_by_role("row", name="Špona, a.s.")).to_contain_text("In liquidation")

    search(page, "suk hoblik")
    link(page, "To check").click()
    card = page.locator(".decision")
    expect(card.locator("h2")).to_have_text(f"{SUK}: Phones")
    expect(card.locator("mark")).to_have_text("567 555 101")
    expect(card.locator(".against")).to_contain_text("567 555 100")
    page.keyboard.press("2")
    expect(page.locator(".queue li").first).to_contain_text("Corrected")

    link(page, "Companies").click()
    (row,) = downloaded(page, tmp_path)
    assert (row["Obrat"], row["phone"]) == (182000, "+420567555100")
    assert names(visit(saved(page, tmp_path, "Save as a report").as_uri())) == [SUK]

    button(page, "Crawl again").click()
    expect(page.locator(".heading")).to_contain_text("Crawl 2")
    wait_until_finished(page, 9)
    expect(page.get_by_role("row", name=SUK)).to_contain_text("567 555 100")
    link(page, "What changed").click()
    expect(page.get_by_role("row", name="Pekárny Křupka")).to_contain_text("Phones+420 516 555 110+420 516 555 119")
    assert ("pekarna-krupka.example", "phones") in [(row["id"], row["field"]) for row in downloaded(page, tmp_path)]
    expect(page.get_by_role("row", name="Pekárny Křupka")).to_contain_text("Obrat: 940000")
    page.get_by_role("button", name="Changed:").click()
    assert {row["change"] for row in downloaded(page, tmp_path)} == {"changed"}
    assert page.locator(".bar .toggle").count() > 1
    button(page, "Česky").click()
    changes = load_workbook(saved(page, tmp_path, "Stáhnout do Excelu")).active.values
    assert ("změna", "Pekárny Křupka a.s.", "Telefony") in [(kind, name, field) for kind, _, name, field, *_ in changes]

    link(page, "Dřívější sběry").click()
    link(page, "invented-customers.csv").last.click()
    expect(page.get_by_role("row", name="Pekárny Křupka")).to_contain_text("516 555 110")


def test_a_trade_and_a_place_in_czech_on_a_narrow_screen(app, visit, tmp_path):
    page = visit(app.link, width=390, language="cs")
    link(page, "Obor a místo").click()
    page.get_by_label("Obor", exact=True).press_sequentially("autoser")
    page.get_by_role("option", name="autoservis", exact=True).click()
    place = page.get_by_role("combobox", name="Místo")
    place.fill("Xyzabc")
    place.blur()
    expect(page.get_by_role("alert")).to_contain_text("Xyzabc")
    place.fill("brn")
    expect(page.get_by_role("option").first).to_have_text("Brno okres Brno-město")
    for typed in ("Vysočina", "Karlovy Vary+20km", "Brn+5km"):
        place.fill("")
        expect(page.get_by_role("listbox")).to_be_hidden()
        place.fill(typed)
        expect(page.get_by_role("listbox")).to_be_visible()
        offered = page.get_by_role("listbox").bounding_box()
        assert offered["y"] + offered["height"] <= button(page, "Spustit").bounding_box()["y"] + 1
        place.press("Enter")
        expect(place).to_have_value(typed)
    place.fill("brn+5km")
    page.get_by_role("option", name="Brno okres Brno-město").click()
    expect(place).to_have_value("Brno+5km")
    place.fill("brn")
    expect(page.get_by_role("option").first).to_have_text("Brno okres Brno-město")
    place.press("ArrowDown")
    place.press("Enter")
    expect(place).to_have_value("Brno")
    page.reload()  # so that the only count is that of these words
    count = int(page.locator(".count strong").inner_text().split()[0])
    assert cut_off(page) == []
    button(page, "Spustit").click()
    expect(page.locator(".heading")).to_contain_text("Dokončen")
    expect(page.locator("footer")).to_contain_text("Overture")
    assert len(names(page)) == count + 1  # one place has lost its site to another firm, and each has a row
    assert cut_off(page) == []
    assert load_workbook(saved(page, tmp_path, "Stáhnout do Excelu")).sheetnames[0] == "Firmy"
    expect(page.locator("td.name .bad")).to_have_count(1)  # a listed site that has changed hands
    link(page, "Ke kontrole").click()
    expect(page.locator(".decision .value").first).to_have_text("Bleskem finance a.s.")
    button(page, "Beru na vědomí").dblclick()
    expect(page.locator(".review [role=status]")).to_contain_text("Rozhodnuto 1 z")


def test_a_directory_and_a_refusal(app, visit):
    page = visit(app.link)
    link(page, "A directory").click()
    page.get_by_label("Address of the list").fill("ftp://katalog.example")
    button(page, "Start").click()
    expect(page.get_by_role("alert")).to_contain_text("“ftp://katalog.example” is not a web address")
    button(page, "Back").click()
    expect(page.get_by_label("Address of the list")).to_have_value("ftp://katalog.example")
    button(page, "Try the example directory").click()
    button(page, "Start").dblclick()
    expect(page.locator(".heading")).to_contain_text("Finished")
    button(page, SUK).click()
    expect(page.get_by_role("dialog")).to_contain_text("Directory entry")
    link(page, "Earlier crawls").click()
    expect(link(page, "katalog.example")).to_have_count(1)


def test_a_question_becomes_a_column_and_is_asked_again(app, visit, tmp_path):
    page = visit(app.link)
    link(page, "A directory").click()
    button(page, "Try the example directory").click()
    page.get_by_text("Ask your own questions").click()
    page.get_by_label("Is hiring").check()
    page.get_by_label("Column").fill("Phones")
    page.get_by_label("Words to look for").fill("rozvoz, rozvážíme")
    page.get_by_label("Pages to read").fill("doprava, rozvoz")
    button(page, "Start").click()
    expect(page.get_by_role("alert")).to_contain_text("needs another name")
    page.get_by_label("Column").fill("Rozváží")
    button(page, "Start").click()
    expect(page.locator(".heading")).to_contain_text("Finished")
    expect(page.get_by_role("row", name=SUK).locator(".answer")).to_have_text(["No", "Yes"])
    page.get_by_role("group", name="Rozváží").get_by_label("Yes").check()
    expect(page.locator("td.name")).to_have_count(2)
    assert [row["Rozváží"] for row in downloaded(page, tmp_path)] == ["true", "true"]
    button(page, "Lístek Trade s.r.o.").click()
    expect(page.get_by_role("dialog").locator("blockquote").first).to_contain_text("čaj rozvážíme sami")
    page.keyboard.press("Escape")
    page.get_by_role("group", name="Rozváží").get_by_label("Yes").uncheck()
    search(page, "pekarny krupka")
    button(page, "Pekárny Křupka a.s.").click()
    page.locator(".correcting [data-key='answers.Rozváží']").click()
    page.locator(".editor input").fill("ano")
    page.keyboard.press("Enter")
    expect(page.locator("td.answer").first).to_have_text("Yes")
    page.keyboard.press("Escape")
    button(page, "Crawl again").click()
    expect(page.get_by_role("row", name=SUK).locator(".answer")).to_have_text(["No", "Yes"])


def test_prospects_from_the_register_without_customers(app, visit, tmp_path):
    page = visit(app.link)
    link(page, "State register").click()
    start = button(page, "Start")
    top = start.evaluate("(node) => node.offsetTop")
    page.get_by_label("Main trade").press_sequentially("metalw")
    page.get_by_role("option", name="metalwork CZ-NACE 25").click()
    page.get_by_label("Seat", exact=True).fill("Zlínský kraj")
    page.get_by_label("Staff", exact=True).fill("10-49")
    expect(page.locator(".count")).to_contain_text("3 firms.Left out only because the size is unstated: 1.")
    assert start.evaluate("(node) => node.offsetTop") == top
    (customers := tmp_path / "customers.csv").write_text("Firma\nOhraňovák s.r.o.\n", encoding="utf-8")
    with page.expect_response("**/register/exclusions*"):
        page.get_by_label("Leave out the companies").set_input_files(customers)
    page.get_by_label("Add whom to ask for").check()
    button(page, "Start").click()
    wait_until_finished(page, 2)
    expect(page.get_by_role("row", name="Závitník Vsetín")).to_contain_text("571 555 331")
    assert sorted(names(page)) == ["Kovárna Výheň s.r.o.", "Závitník Vsetín s.r.o."]
    rows = [(row["register_staff"], row["register_directors"]) for row in downloaded(page, tmp_path)]
    assert rows == [("10-19", "Jan Vzorový (jednatel)"), ("20-24", "Eva Ukázková (jednatel)")]
