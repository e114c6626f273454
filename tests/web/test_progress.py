"""Watching, stopping and continuing a crawl, on a web whose later sites answer only when the test lets them."""

import os
import signal
from contextlib import closing
from threading import Event

import pytest
from sqlalchemy import select

from firmy_crawler.store.database import Store
from firmy_crawler.store.runs import shard_states
from firmy_crawler.store.schema import sites
from tests.support.crawls import run_firmy
from tests.support.firms import add_firms
from tests.web.apps import running_app
from tests.web.pages import button, drop, expect, link, wait_until_finished

pytestmark = pytest.mark.slow


@pytest.fixture
def gate(web):
    opened, hosts = Event(), add_firms(web, 4)
    web.before_reply = lambda seen: seen.host in hosts[2:] and opened.wait()
    yield opened
    opened.set()


def start_four(page):
    drop(page, "Zákazníci.csv", "Číslo;Web\n" + "".join(f"{n};hoblik-{n}.example\n" for n in range(4)))
    expect(page.get_by_role("row", name="Web Website")).to_be_visible()
    button(page, "Start").click()
    expect(page.locator(".meter")).to_contain_text("2 of 4 done")


def test_a_crawl_outlives_its_tab_and_can_be_stopped_and_continued(web, gate, visit, tmp_path):
    with running_app(tmp_path, web=web) as app:
        page = visit(app.link)
        start_four(page)
        expect(page.locator("td.name button")).to_have_text(["Hoblík 0 s.r.o.", "Hoblík 1 s.r.o."])
        page.close()

        page = visit(app.link)
        expect(page.locator(".notice")).to_contain_text("“Zákazníci.csv” is running.")
        link(page, "Show").click()
        button(page, "Stop").click()
        expect(page.locator(".heading")).to_contain_text("Interrupted")
        expect(page.locator(".notice")).to_contain_text("unfinished")
        with closing(Store(str(tmp_path / "firmy.sqlite"))) as store, store.reading() as connection:
            # No site is suspected of a crash.
            assert connection.scalars(select(sites.c.attempts).where(sites.c.status.is_(None))) == [0, 0]
        gate.set()
        button(page, "Continue").click()
        wait_until_finished(page, 4)
    assert web.paths("hoblik-0.example").count("/kontakt") == 1


def test_after_a_kill_the_app_offers_to_continue(web, gate, visit, tmp_path):
    with running_app(tmp_path, web=web, forked=False) as app:
        page = visit(app.link)
        start_four(page)
        app.process.kill()
        expect(page.get_by_role("alert")).to_contain_text("The app does not answer")
    with closing(Store(str(tmp_path / "firmy.sqlite"))) as store:
        (shard,) = shard_states(store, 1)
    assert shard.alive
    os.kill(shard.pid, signal.SIGKILL)
    gate.set()

    with running_app(tmp_path, web=web) as app:
        page = visit(app.link)
        expect(page.locator(".notice")).to_contain_text("was interrupted at 2 of 4")
        button(page, "Continue").click()
        wait_until_finished(page, 4)


def test_failed_sites_can_be_tried_again(web, visit, tmp_path):
    hosts = add_firms(web, 2)
    web.add(hosts[1], {})
    with running_app(tmp_path, web=web) as app:
        page = visit(app.link)
        drop(page, "list.csv", f"Firma;Web\nA;{hosts[0]}\nB;{hosts[1]}\nBezwebí s.r.o.;\n")
        page.get_by_label("Look for the missing websites").uncheck()
        button(page, "Start").click()
        wait_until_finished(page, 3)
        add_firms(web, 2)
        moved = (tmp_path / "firmy.sqlite-lists").rename(tmp_path / "moved")  # A retry does not need the list.
        button(page, "Retry failed sites").click()
        expect(button(page, "Hoblík 1 s.r.o.")).to_be_visible()
        moved.rename(tmp_path / "firmy.sqlite-lists")
        button(page, "Crawl again").click()
        expect(page.locator(".heading")).to_contain_text("Crawl 2")
        wait_until_finished(page, 3)
        expect(page.locator("td.cause").last).to_have_text("no website given")  # and none was looked for


def test_ending_the_app_stops_its_crawl_also_in_postgresql(web, gate, visit, tmp_path, postgres_url):
    with running_app(tmp_path, "--store", postgres_url, web=web) as app:
        start_four(visit(app.link))
    assert app.process.poll() == 0
    assert "Run 1: stopped" in run_firmy(tmp_path, "status", "--store", postgres_url).stdout


def test_after_forgetting_a_company_its_list_is_continued_and_repeated(web, gate, visit, tmp_path):
    with running_app(tmp_path, web=web) as app:
        page = visit(app.link)
        start_four(page)
        button(page, "Stop").click()
        expect(page.locator(".heading")).to_contain_text("Interrupted")
        assert "Zákazníci.csv loses" in run_firmy(tmp_path, "forget", "hoblik-3.example").stdout
        gate.set()
        button(page, "Continue").click()
        wait_until_finished(page, 3)
        button(page, "Crawl again").click()
        expect(page.locator(".heading")).to_contain_text("Crawl 2")
        wait_until_finished(page, 3)
