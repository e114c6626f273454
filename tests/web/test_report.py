import json
import random
from dataclasses import asdict

import pytest
from openpyxl import load_workbook

from firmy_crawler.export.results import ExportRow
from firmy_crawler.items import Lead
from firmy_crawler.languages import words_in
from firmy_crawler.record import Branch, Company, Evidence, Listing
from firmy_crawler.web.report import rows_of_file, write_report
from tests.support.crawls import run_firmy
from tests.support.stores import stored_run
from tests.support.workbooks import fill_of, written
from tests.web.pages import button, cut_off, downloaded, expect, group, names, saved, search

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)><b>{{ 7 * 7 }}</b><!--"
CHATA, CIHLY, HORY, NIC = "Chata Říčka s.r.o.", "Čihly s.r.o.", "Jan Hora", "nic.example"
PHONE = Evidence("+420603555184", "https://chata.example/k", "603 555 184", "regex", 0.95, "Volejte 603 555 184 denně.")
COMPANIES = [
    Company(
        "chata.example",
        "https://chata.example/",
        ["u-ricky.example"],
        company_name=CHATA,
        trade_name="Penzion U Vody",
        company_in="00991244",
        vat_id="CZ00991244",
        company_address="Kovářská 640/14, 110 00 Praha 1",
        city="Praha 1",
        municipality="Praha",
        phones=["+420603555184", "+420222555141"],
        emails=["rezervace.pokoju.a.dlouhych.pobytu@chata.example"],
        industry="travel",
        evidence={"phones": [PHONE]},
        register={"name": "Jiná a.s.", "flags": ["name_differs"]},
    ),
    Company(
        "cihly.example",
        company_name=CIHLY,
        company_in="27100014",
        company_address="Pálená 1, 100 00 Praha 10",
        city="Praha 10",
        municipality="Praha",
        addresses=["Hliněná 7, 602 00 Brno"],
        branches=[Branch("Sklad Jih", "Hliněná 7, 602 00 Brno", ["+420541555101"])],
        opening_hours={"Mo": "08:00-12:00", "Tu": "08:00-12:00"},
        industry="construction",
    ),
    Company(
        "superchata.example",
        company_name=HORY,
        trade_name="Autoservis Hora",
        city="Brno",
        phones=["+420601000111"],
        industry="travel",
        org_type="sole_trader",
    ),
    Company(NIC, status="unreachable", status_detail="the name nic.example does not exist"),
]


@pytest.fixture
def show(visit, tmp_path):
    def show(companies=COMPANIES, title="Firmy", **options):
        if companies is not None:
            rows = [each if isinstance(each, ExportRow) else ExportRow(each) for each in companies]
            write_report(rows, tmp_path / "report.html", title)
        return visit((tmp_path / "report.html").as_uri(), **options)

    return show


def numbered(count):
    return (Company(f"firma{number}.example", trade_name=f"Firma {number}") for number in range(count))


def test_the_search_finds_what_people_type(show):
    page = show()
    wanted = {
        (CHATA,): [
            *("ricka CHATA", "u vody", "Praha 1", "Kovářská 14", "kovarska 640/14, 110 00 praha 1", "110 00", "640/14"),
            *(
                "603-555-184",
                "+420 603 555 184",
                "00420603555184",
                "(+420) 222 555 141",
                "603 555",
                "chata 603 555 184",
            ),
            *("CZ00991244", "CZ 00991244", "IČO: 009 91 244", "991244"),
            *("www.chata.example", "https://www.chata.example/kontakt?x=1", "u-ricky.example", "@chata.example"),
        ],
        (CIHLY,): [
            "Praha 10",
            "CZ27100014",
            "Hliněná 7, Brno",
            "sklad jih",
            "541 555 101",
            "cihly sro",
            "Čihly, spol. s r. o.",
        ],
        (HORY,): ["servis"],
        (CHATA, CIHLY): ["praha"],
        (): ["Praha 2", "Kovářská 1", "603 555 185", "(", "x|y*", "hata.example"],
    }
    for found, queries in wanted.items():
        assert {typed: tuple(search(page, typed)) for typed in queries} == dict.fromkeys(queries, found)


def test_initials_labels_and_the_order_of_matches(show):
    listed = ["Jan Stejskal", "Asfalt Sokolov s.r.o.", "J & S stavby s.r.o.", "TJ Sokol Lhota", "Sokol, a. s.", "Brod"]
    companies = [Company(f"f{number}.example", company_name=name) for number, name in enumerate(listed)]
    companies[0].company_address, companies[0].phones = "Sokolská 3, Brno", ["+420603418299"]
    companies[5].trade_name = "T. J. Slavoj"
    page = show(companies)
    wanted = {
        **dict.fromkeys(["J&S", "j & s", "JS", "J&S s.r.o."], (2,)),
        **dict.fromkeys(["T.J. Sokol", "t. j. sokol", "tj sokol"], (3,)),
        **dict.fromkeys(["mob. 603 418 299", "Tel./fax: 603418299", "stejskal, mobil +420 603 418 299"], (0,)),
        **dict.fromkeys(["sokol a.s.", "a.s."], (4,)),
        "tj slavoj": (5,),
        "as": (4, 1),
        "sokol": (4, 3, 1, 0),  # the start of a name, a word of it, a part of one, and the address
    }
    assert {typed: tuple(map(listed.index, search(page, typed))) for typed in wanted} == wanted
    button(page.locator("thead"), "Company").click()
    assert names(page) == [listed[place] for place in (1, 0, 4, 3)]


def test_escape_closes_a_company_and_then_ends_the_search(show):
    page = show()
    search(page, "praha")
    button(page, CIHLY).click()
    box = page.get_by_role("searchbox")
    box.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert (box.input_value(), names(page)) == ("praha", [CHATA, CIHLY])
    box.press("Escape")
    assert (box.input_value(), len(names(page))) == ("", 4)


def test_towns_can_be_searched_and_stay_under_the_pointer(show):
    towns = ["Zlín", "Cheb", "Čáslav", "Hodonín", "Cvikov", "Aš", "Říčany", "Rudná", "Žatec"]
    companies = list(numbered(90))
    for number, company in enumerate(companies):
        company.municipality, company.industry = towns[number % 9], ["travel", "construction", "food"][number % 3]
    page = show(companies)
    town = group(page, "Town")
    button(town, "3 more").click()
    czech_order = ["Aš", "Cvikov", "Čáslav", "Hodonín", "Cheb", "Rudná", "Říčany", "Zlín", "Žatec"]
    assert town.locator("label span").all_inner_texts() == czech_order
    page.evaluate("scrollTo(0, 900)")
    cheb = town.get_by_label("Cheb")
    cheb.scroll_into_view_if_needed()
    box = cheb.bounding_box()
    for count in (10, 50):
        page.mouse.click(box["x"] + 5, box["y"] + 5)
        assert (len(names(page)), cheb.bounding_box()) == (count, pytest.approx(box, abs=1))
        expect(page.locator(".bar strong")).to_be_in_viewport()
    town.get_by_role("textbox").fill("ric")
    town.get_by_label("Říčany").check()
    assert town.locator("label span").all_inner_texts() == ["Říčany"]


def test_an_open_company_covers_no_button_of_the_table(show):
    page = show(numbered(60))
    button(page, "Firma 1").click()
    edge = page.get_by_role("dialog").bounding_box()["x"]
    boxes = [each.bounding_box() for each in page.locator(".toolbar button:visible, .pager button").all()]
    assert len(boxes) == 6 and all(box["x"] + box["width"] <= edge for box in boxes)


def test_any_grouping_of_a_number_finds_its_company_alone(show):
    generator = random.Random(1)
    numbers = [str(number) for number in generator.sample(range(601_000_000, 609_000_000), 40)]
    page = show(
        [Company(f"f{number}.example", trade_name=number[::-1] + "x", phones=[f"+420{number}"]) for number in numbers]
    )
    for number in numbers[:15]:
        typed = "".join(digit + generator.choice(["", "", " ", "-", "\xa0", "."]) for digit in number[:-1]) + number[-1]
        typed = generator.choice(["", "+420", "+420 ", "00420 ", "(+420) ", "tel.: "]) + typed
        assert search(page, typed) == [number[::-1] + "x"], typed


def test_filters_add_up_and_can_be_cleared(show):
    page = show()
    group(page, "Industry").get_by_label("Travel and lodging").check()
    assert names(page) == [CHATA, HORY]
    group(page, "Town").get_by_label("Praha 1").check()  # the town, and its count in this view
    assert names(page) == [CHATA]
    group(page, "Industry").get_by_label("Construction").check()
    assert names(page) == [CHATA, CIHLY]
    button(group(page, "Phones"), "1 without").click()
    assert names(page) == [CIHLY]
    button(group(page, "Phones"), "1 with").click()
    assert names(page) == [CHATA]
    button(page, "Remove the filter Town: Praha").click()
    assert names(page) == [CHATA, HORY]
    button(page, "Clear all").click()
    assert len(names(page)) == 4


def test_sorting_follows_the_czech_alphabet(show):
    page = show()
    button(page.locator("thead"), "Company").click()
    assert names(page) == [CIHLY, CHATA, HORY, NIC]
    page.click("th.ico button")
    page.click("th.ico button")
    assert names(page) == [CIHLY, CHATA, HORY, NIC]  # descending, with empty cells last


def test_back_forward_reload_and_a_link_give_the_same_view(show, visit):
    page = show()
    page.get_by_role("searchbox").press_sequentially("praha")
    group(page, "Industry").get_by_label("Construction").check()
    button(page, CIHLY).click()

    def expect_view(page, typed, rows, is_open):
        expect(page.locator("td.name button")).to_have_text(rows)
        expect(page.get_by_role("searchbox")).to_have_value(typed)
        expect(page.get_by_role("dialog")).to_be_visible(visible=is_open)

    page.reload()
    expect_view(page, "praha", [CIHLY], True)
    page.go_back()
    expect_view(page, "praha", [CIHLY], False)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy link").click()
    expect(page.locator(".toasts")).to_contain_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    page.go_back()
    expect_view(page, "praha", [CHATA, CIHLY], False)
    page.go_back()
    expect_view(page, "", [CHATA, CIHLY, HORY, NIC], False)
    page.go_forward()
    expect_view(page, "praha", [CHATA, CIHLY], False)
    expect_view(visit(link), "praha", [CIHLY], False)
    assert names(visit(f"{link.partition('#')[0]}#page=9&sort=x&open=x&lacks=x&industry=travel")) == [CHATA, HORY]


def test_the_view_goes_to_excel(show, tmp_path):
    page = show([*COMPANIES, Company("vzorec.example", company_name="=1+1 <&> \x07", city="Praha")])
    search(page, "praha")
    rows = downloaded(page, tmp_path)
    assert [(row["name"], row["company_in"], row["phones"]) for row in rows] == [
        (CHATA, "00991244", "+420603555184; +420222555141"),
        (CIHLY, "27100014", None),
        ("=1+1 <&> ", None, None),
    ]
    assert rows[1]["opening_hours"] == "Mo-Tu 08:00-12:00"


@pytest.mark.parametrize("language", ["en", "cs"])
def test_the_download_has_the_workbooks_headers_cells_and_warnings(show, tmp_path, language):
    rows = [ExportRow(COMPANIES[0], {"Firma": "Zelí a.s.", "IČO": "27100014"})]
    page = show(rows)
    page.goto(f"{page.url}?language={language}")
    ours = load_workbook(saved(page, tmp_path, {"en": "Download for Excel", "cs": "Stáhnout do Excelu"}[language]))
    theirs = load_workbook(written(tmp_path, "a.xlsx", rows, language=language))
    for sheet in ours.worksheets[:2]:
        cells, expected = (
            [(str(cell.value), fill_of(cell)) for cell in one[2]] for one in (sheet, theirs[sheet.title])
        )
        assert (cells, next(sheet.values)) == (expected, next(theirs[sheet.title].values))
    header = next(ours.active.values)
    assert len(set(header)) == len(header)
    assert ours.worksheets[1]["D2"].value == words_in(language)["values"]["doubt"]["another_company"]


def test_a_report_made_from_a_workbook_keeps_the_rows_names(show, tmp_path):
    rows = [ExportRow(Company("row/2", status="no_website"), {"Název firmy": "Bezwebí s.r.o."})]
    assert names(show(rows_of_file(written(tmp_path, "a.xlsx", rows, language="cs")))) == ["Bezwebí s.r.o."]


def test_opening_a_row_moves_nothing(show):
    page = show(numbered(40))
    page.mouse.wheel(0, 300)
    page.wait_for_function("() => scrollY === 300")
    boxes = "cells => cells.map((cell) => cell.getBoundingClientRect().toJSON())"
    before = page.locator("td").evaluate_all(boxes)
    for cell in ("td.name", "td.status"):  # the second lies where the panel appears
        page.locator(cell).nth(7).dblclick()
        expect(page.get_by_role("dialog").get_by_role("heading", level=2)).to_have_text("Firma 7")
        assert page.locator("td").evaluate_all(boxes) == before
        page.keyboard.press("Escape")


def test_a_narrow_screen_shows_whole_values(show):
    page = show([*COMPANIES, *numbered(30)], width=390)
    expect(page.locator("td.ico").first).to_have_text("00991244")
    assert cut_off(page) == []
    button(page, CHATA).click()
    expect(page.locator("dialog mark")).to_be_visible()
    assert cut_off(page) == []
    position = page.evaluate("scrollY")
    page.mouse.wheel(0, 5000)
    page.keyboard.press("End")
    button(page, "Close (Esc)").click()
    assert page.evaluate("scrollY") == position
    button(page, "Filters").click()
    group(page, "Industry").get_by_label("Construction").check()
    assert names(page) == [CIHLY]


@pytest.mark.parametrize("width", [390, 1280])
def test_the_keyboard_goes_to_the_details_and_returns(show, width):
    page = show(width=width)
    names(page)
    for key in ("/", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("dialog :focus")).to_have_text(CIHLY)
    page.keyboard.press("ArrowRight")
    expect(page.locator("dialog :focus")).to_have_text(HORY)
    page.keyboard.press("Escape")
    expect(page.locator("tbody :focus")).to_have_text(HORY)
    page.keyboard.press("Tab")
    assert page.locator("tbody :focus").count() == 0


def test_it_reads_in_plain_words(show):
    page = show()
    expect(page.locator("tbody tr").first).to_contain_text("Penzion U Vody")
    expect(page.locator("tbody tr").last).to_contain_text("the name nic.example does not exist")
    group(page, "Why a site was not read").get_by_label("the name … does not exist").wait_for()
    button(page, CHATA).click()
    expect(page.locator("dialog blockquote")).to_have_text(
        "Volejte 603 555 184 denně.chata.example/k · Read from the text · 95% sure"
    )
    expect(page.locator("dialog mark")).to_have_text("603 555 184")
    expect(page.locator("dialog")).to_contain_text("Jiná a.s.")
    assert "ARES" not in page.inner_text("body")  # the register's values may be from the statistical office's file
    button(page, HORY).click()
    expect(page.locator("dialog")).to_contain_text("Sole trader")
    assert "_" not in page.inner_text("body")


def test_it_speaks_the_browsers_language(show):
    page = show(language="cs-CZ")
    expect(page.locator(".bar strong")).to_have_text("4 firmy")
    search(page, "hora")
    button(page, "English").click()
    expect(page.locator(".bar strong")).to_have_text("1 of 4 companies")


def test_a_large_report_has_true_shares_and_pagers_at_both_ends(show):
    companies = list(numbered(20_000))
    for company in companies[50:]:
        company.phones = ["+420601000111"]
    companies[0].emails = ["info@firma0.example"]
    page = show(companies)
    assert (names(page)[0], page.locator(".tiles strong").all_inner_texts()) == (
        "Firma 0",
        ["99.7%", "<1%", "0%", "0%"],
    )
    button(page, "Next page").last.click()
    assert page.locator(".pager span").all_inner_texts() == ["51–100 of 20,000"] * 2
    expect(button(page, "Firma 50")).to_be_in_viewport()
    search(page, "Firma 19999")
    page.click("tbody tr")
    expect(page.locator("dialog .value")).to_have_text(["+420 601 000 111", "Firma 19999"])


def test_markup_stays_text(show):
    company = Company(
        MARKUP,
        "javascript:alert(1)",
        status_detail=MARKUP,
        company_name=MARKUP,
        facebook="javascript:alert(1)",
        industry="constructor",
        listings=[Listing("x", "data:text/html,x", MARKUP)],
        register={"flags": [MARKUP]},
        evidence={"company_name": [Evidence(MARKUP, "javascript:alert(1)", MARKUP, MARKUP, 1, f"a {MARKUP} b")]},
    )
    page = show([company], title=MARKUP)
    page.click("tbody tr")
    expect(page.locator("dialog mark")).to_have_text(MARKUP)
    assert [page.title()] == names(page) == [MARKUP]
    assert page.locator("img, b, a").count() == 0


def test_an_empty_report(show):
    expect(show([]).locator(".empty")).to_have_text("There are no companies yet.")


def test_a_file_with_no_status_is_not_called_ok(show, tmp_path):
    records = [{name: value for name, value in asdict(each).items() if name != "status"} for each in COMPANIES]
    (tmp_path / "records.json").write_text(json.dumps(records))
    assert run_firmy(tmp_path, "report", "records.json").returncode == 0
    page = show(None)
    expect(group(page, "Status").locator("label")).to_have_text(["Unknown 4"])
    expect(page.locator("h1")).to_have_text("records.json")


@pytest.mark.parametrize("store_location", ["sqlite"], indirect=True)
def test_a_run_shows_the_users_rows_and_what_differs(show, store, tmp_path):
    leads = [
        Lead("chata.example", row={"Číslo": "Z-17", "Firma": CHATA, "Telefon": "603 555 184"}),
        Lead(None, row={"Číslo": "Z-18", "Firma": "Bezwebí s.r.o.", "Telefon": ""}, problem="no website given"),
        Lead("chata.example", row={"Číslo": "Z-19", "Firma": CHATA, "Telefon": "777 555 187"}),
        Lead("pozdeji.example", row={"Číslo": "Z-20", "Firma": "Později a.s.", "Telefon": ""}),
    ]
    for lead in leads:
        lead.row["2026"] = "5"
    stored_run(store, COMPANIES[:1], leads)
    assert run_firmy(tmp_path, "report", "--own-columns", "all").returncode == 0
    page = show(None)
    assert names(page) == [CHATA, "Bezwebí s.r.o."]
    assert "row/" not in page.inner_text("body")
    expect(page.locator(".notice")).to_contain_text("unfinished")
    assert search(page, "z-19") == [CHATA]
    assert [row["Číslo"] for row in downloaded(page, tmp_path)] == ["Z-19"]
    search(page, "chata")
    rows = downloaded(page, tmp_path)
    assert [row["Číslo"] for row in rows] == ["Z-17", "Z-19"]
    assert list(rows[0])[:7] == ["name", "Číslo", "Firma", "company_name", "Telefon", "phone", "2026"]
    button(page, CHATA).click()
    expect(page.locator(".doubt")).to_have_text("Differs from your list: 777 555 187")
