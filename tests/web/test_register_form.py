import pytest

from firmy_crawler.sources.register.database import import_csv
from tests.sources.register.res import saved, subject
from tests.web.apps import running_app
from tests.web.pages import button, expect, link

pytestmark = pytest.mark.slow


def test_a_large_selection_starts_only_after_a_yes(web, visit, tmp_path, monkeypatch):
    monkeypatch.setenv("FIRMY_REGISTER", str(tmp_path / "register.sqlite"))
    with running_app(tmp_path, web=web) as app:
        page = visit(app.link)
        link(page, "State register").click()
        page.get_by_label("Main trade").fill("25")
        expect(page.locator(".count")).to_contain_text("The first crawl downloads the register")

        list(import_csv(saved(tmp_path, [subject("Podnik s.r.o.")] * 20_001), tmp_path / "register.sqlite", ""))
        page.get_by_label("Staff", exact=True).fill("10-50")
        page.keyboard.press("Tab")
        expect(page.locator(".count")).to_contain_text("cuts through 50-99")
        page.get_by_label("Staff", exact=True).fill("10-49")
        expect(page.locator(".count")).to_contain_text("20,001 firms.")
        button(page, "Start").click()
        expect(page.get_by_role("alert")).to_contain_text("tick the box")
        yes = page.get_by_label("It will take roughly 2 hours")
        expect(yes).to_be_visible()
        assert web.requests == [] and "job=" not in page.url

        yes.check()
        button(page, "Start").click()
        expect(page.locator(".heading")).to_contain_text("25, 10-49")
