"""Who may use the app, and what it takes from them."""

import json
import re
import socket
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

import pytest
from openpyxl import Workbook

from firmy_crawler.web.server import MAX_UPLOAD_MEGABYTES
from tests.support.crawls import run_firmy
from tests.web.pages import button, drop, expect

pytestmark = pytest.mark.slow


@pytest.fixture
def app(shared_app):
    return shared_app


def ask(app, path, body=None, key=None, **headers):
    link = urlsplit(app.link)
    query = link.query if key is None else f"key={quote(key)}"
    connection = HTTPConnection(link.netloc)
    connection.request("GET" if body is None else "POST", f"{path}{'&' if '?' in path else '?'}{query}", body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_the_first_line_is_the_link(app):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?key=[\w-]{32}", app.link)
    assert ask(app, "/api/runs") == (200, "[]\n")


@pytest.mark.parametrize(("path", "body"), [("/", None), ("/api/runs", None), ("/api/lists?name=a", b"alfa.example")])
def test_strangers_are_refused(app, path, body):
    port = urlsplit(app.link).port
    strangers = [
        *({"key": key} for key in ("", "wrong", "klíč")),
        *({"Host": host} for host in ("other.example", f"other.example:{port}", "127.0.0.1")),
        *({"Origin": origin} for origin in ("http://other.example", "null", f"http://127.0.0.1:{port + 1}")),
    ]
    assert [ask(app, path, body, **stranger)[0] for stranger in strangers] == [403] * len(strangers)
    assert ask(app, path, body, Origin=f"http://127.0.0.1:{port}")[0] == 200


def test_an_upload_cannot_choose_its_path(app):
    folder = app.folder
    for name in ("../../outside.csv", f"{folder}/outside.csv", "..\\outside.csv", "..", "ž" * 300):
        upload = json.loads(ask(app, f"/api/lists?name={quote(name)}", b"alfa.example")[1])
        assert (folder / "firmy.sqlite-lists" / upload["upload"] / upload["name"]).is_file()
    assert not [*folder.glob("outside*"), *folder.parent.glob("outside*")]
    crawl = json.dumps({"upload": "..", "read_as": "", "sheet": "", "find": False, "ares": False})
    status, answer = ask(app, "/api/crawls/list", crawl, **{"Content-Type": "application/json"})
    assert (status, json.loads(answer)["code"]) == (400, "app.list_gone")


def test_a_large_upload_is_refused_before_it_is_sent(app):
    assert ask(app, "/api/lists?name=a", b"", **{"Content-Length": str(MAX_UPLOAD_MEGABYTES * 1_000_000)})[0] == 413


def test_the_page_explains_a_list_that_cannot_be_used(app, visit):
    page = visit(app.link)
    button(page, "Start").click()
    expect(page.get_by_role("alert")).to_have_text("Choose your list first.")
    page.reload()
    drop(page, "empty.csv", "")
    expect(page.get_by_role("alert")).to_have_text("The file is empty. Choose another.")
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(21e6)], "large.xlsx"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }""")
    expect(page.get_by_role("alert")).to_contain_text("large.xlsx is larger than 20 MB")
    drop(page, "two.csv", "Web;<b>Shop</b>\nalfa.example;beta.example\ngama.example;\n")
    expect(page.get_by_role("status").first).to_have_text("two.csv: 2 rows, 2 with a website.")
    page.get_by_label("<b>Shop</b>").select_option("Website")
    expect(page.get_by_role("status").first).to_have_text("two.csv: 2 rows, 1 with a website.")
    expect(page.get_by_label("Web", exact=True)).to_have_value("none")
    drop(page, "stalls.csv", "Stánek;Hala\nU Lípy;A\nDrobek;B\n")
    expect(page.get_by_role("alert")).to_contain_text("Choose below what a column holds")
    page.get_by_label("Stánek").select_option("Company name")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_label("Look for the missing websites").uncheck()
    button(page, "Česky").click()
    expect(page.get_by_label("Stánek")).to_have_value("name")
    expect(page.get_by_label("Chybějící weby dohledat")).not_to_be_checked()
    button(page, "English").click()
    expect(page.get_by_label("Stánek")).to_have_value("name")
    drop(
        page,
        "years.xls",
        "<table><tr><td>Web<tr><td>alfa.example</table><table><tr><td>Web<tr><td>beta.example</table>",
    )
    expect(page.get_by_role("status").first).to_have_text("years.xls: 2 rows, 2 with a website.")
    page.get_by_label("Sheets").select_option("table 2")
    expect(page.get_by_role("status").first).to_have_text("years.xls: 1 row, 1 with a website.")
    page.goto(f"{app.link}#run=7")
    expect(page.get_by_role("alert")).to_contain_text("7")


def test_the_preview_warns_of_formulas_with_no_saved_value(app, visit, tmp_path):
    workbook = Workbook()
    for row in [("Firma", "Web"), ("Alfa s.r.o.", "alfa.example"), ("Beta s.r.o.", '=LOWER("BETA.example")')]:
        workbook.active.append(row)
    workbook.save(tmp_path / "formulas.xlsx")
    page = visit(app.link)
    page.set_input_files(".drop input", tmp_path / "formulas.xlsx")
    expect(page.locator("form .notice")).to_contain_text("formula")


def test_a_port_that_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run_firmy(tmp_path, "ui", "--no-browser", "--port", taken.getsockname()[1])
    assert (result.returncode, "Name another with --port" in result.stderr) == (1, True)
