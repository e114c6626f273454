"""Reads the page as its user does."""

import pytest
from openpyxl import load_workbook

expect = pytest.importorskip("playwright.sync_api", reason="the browser extra is not installed").expect


def names(page):
    page.wait_for_selector(".companies", state="attached")
    return page.locator("td.name button").all_inner_texts()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def group(page, name):
    return page.get_by_role("group", name=name, exact=True)


def search(page, typed):
    page.get_by_role("searchbox").fill(typed)
    return names(page)


def link(page, name):
    return page.get_by_role("link", name=name)


def drop(page, name, text):
    page.wait_for_selector(".drop")
    transfer = page.evaluate_handle(
        "([name, text]) => { const data = new DataTransfer(); data.items.add(new File([text], name)); return data; }",
        [name, text],
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": transfer})


def wait_until_finished(page, companies):
    expect(page.locator(".heading")).to_contain_text("Finished")
    expect(page.locator("td.name")).to_have_count(companies)


def saved(page, folder, label="Download for Excel"):
    with page.expect_download() as download:
        button(page, label).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def downloaded(page, folder):
    """The rows of the workbook's first sheet."""
    header, *rows = load_workbook(saved(page, folder)).worksheets[0].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def cut_off(page):
    """Texts that overflow their box or the screen."""
    return page.evaluate("""() => [...document.querySelectorAll("body *")].filter((node) => {
        const box = node.getBoundingClientRect();
        const overflows = node.clientWidth > 1 && node.scrollWidth > node.clientWidth + 1;
        return node.matches("td, dd, p, h1, h2, a, button") && box.width && (overflows || box.right > innerWidth);
    }).map((node) => node.textContent)""")
