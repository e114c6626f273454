from dataclasses import replace
from datetime import timedelta

import pytest

from firmy_crawler.enrichment.forgetting import scopes_of
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead, Page
from firmy_crawler.record import Company
from firmy_crawler.runs.arguments import Options
from firmy_crawler.runs.reusing import reuse_records
from firmy_crawler.store.erasing import erase
from firmy_crawler.store.leads import LeadWriter
from firmy_crawler.store.runs import start_run
from firmy_crawler.store.saving import SiteWriter, page_lines
from firmy_crawler.store.schema import now
from tests.support.crawls import run_crawl
from tests.support.firms import details, firm, page
from tests.support.web import Reply

ALFA = Company("alfa.cz", crawled_at=now().isoformat(), phones=["+420601000111"])
QUESTIONS = {"eshop": {"words": ["košík"]}}


def waiting_run(store, phone="", keeps_pages=False, questions=None):
    run = start_run(store, "key", "sites", {}, keeps_pages, questions)
    leads = LeadWriter(store, run.id, lambda _: False)
    leads.add(Lead("alfa.cz", row={"Telefon": phone}))
    leads.finish()
    return run


def visit(store, company=ALFA, printed="", **options):
    writer = SiteWriter(store, waiting_run(store, **options))
    writer.add(
        "alfa.cz", company, [], [Page("https://alfa.cz/", "Vítejte")], note_row=lambda row: row | {" printed": printed}
    )
    writer.flush()


def reused(store, llm=None, **options):
    run = waiting_run(store, **options)
    list(reuse_records(store, run, Options(reuse=7, llm=llm), print))
    (row,) = RunExport(store, run).results()
    return row if row.company.status == "ok" else None


@pytest.mark.parametrize(
    ("earlier", "now_asked"),
    [
        ({"company": replace(ALFA, crawled_at=(now() - timedelta(days=8)).isoformat())}, {}),
        ({"company": replace(ALFA, llm_status="read")}, {}),
        ({}, {"llm": "reader"}),
        ({}, {"keeps_pages": True}),
        ({"questions": {"eshop": {"words": ["nákup"]}}}, {"questions": QUESTIONS}),
        ({}, {"phone": "777 305 912"}),  # only the pages can tell whether it is an employee's
    ],
)
@pytest.mark.parametrize("store_location", ["sqlite"], indirect=True)
def test_a_record_that_would_not_serve_is_fetched_again(store, earlier, now_asked):
    visit(store, **earlier)
    assert reused(store, **now_asked) is None


def test_a_reused_record_brings_its_pages_and_no_false_alarm(store):
    options = {"phone": "777 305 912", "keeps_pages": True}
    visit(store, replace(ALFA, answers={"eshop": True}), printed="phone", questions=QUESTIONS, **options)
    row = reused(store, **options | {"phone": "+420777305912"})
    assert (row.company.crawled_at, row.company.answers, row.doubts()) == (ALFA.crawled_at, {}, [])
    assert "Vítejte" in next(page_lines(store, row.run)).decode()


def test_a_later_visit_that_found_the_site_emptied_counts(store):
    visit(store)
    visit(store, replace(ALFA, status="unreachable"))
    assert reused(store, phone="601 000 111")
    visit(store, replace(ALFA, status="no_website"))
    assert reused(store) is None


def test_a_forgotten_company_is_not_reused(store):
    visit(store)
    erase(store, scopes_of(store, ["alfa.cz"]))
    run = waiting_run(store)
    list(reuse_records(store, run, Options(reuse=7), print))
    assert not any(row.company.phones for row in RunExport(store, run).results())


@pytest.mark.slow
def test_the_cache_asks_whether_a_page_has_changed(tmp_path, web):
    pages, answers = firm(), []

    def serve(seen):
        if seen.path not in pages:
            return None
        tag = f'"{hash(pages[seen.path])}"'
        answers.append((seen.path, 304 if seen.headers.get("If-None-Match") == tag else 200))
        return Reply(pages[seen.path] * (answers[-1][1] == 200), answers[-1][1], {"ETag": tag})

    def phones():
        settings = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_POLICY": "scrapy.extensions.httpcache.RFC2616Policy"}
        return run_crawl(tmp_path, "sites", web=web, urls="hoblik.example", settings=settings).records[0]["phones"]

    web.add("hoblik.example", serve)
    assert phones() == ["+420603418100"]
    pages["/kontakt"] = page("<h1>Kontakt</h1>" + details(1))
    assert phones() == ["+420603418101"]
    assert answers[2:] == [("/", 304), ("/kontakt", 200)]
    assert len([path for path in (tmp_path / ".scrapy").rglob("*") if path.is_file()]) == 7 * len(pages)
