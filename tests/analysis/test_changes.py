from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import event

from firmy_crawler.analysis.changes import cautions, record_changes, runs_to_compare
from firmy_crawler.enrichment import register as lookup
from firmy_crawler.errors import FirmyError
from firmy_crawler.export.correcting.records import correct
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead
from firmy_crawler.record import Company, Evidence, Listing
from firmy_crawler.store.history import sites_that_may_differ
from firmy_crawler.store.runs import get_run, start_run, update_run
from firmy_crawler.store.schema import now, run_answers
from tests.enrichment.ares import AresServer, subject
from tests.support.crawls import run_crawl, run_firmy
from tests.support.firms import ico
from tests.support.stores import row_lead, stored_run
from tests.support.web import Reply

ALFA = Company("alfa.cz", company_name="Alfa s.r.o.", phones=["+420601000111", "+420601000222"], emails=["a@alfa.cz"])
MOVED = replace(ALFA, phones=["+420601000333"])
DOWN = Company("alfa.cz", status="unreachable")


def changes_between(store, old, new):
    return [change for _, change in record_changes(store, old, new)]


def latest_changes(store):
    changes = changes_between(store, *runs_to_compare(store, None, None))
    return [(change.change, change.id, change.field, change.old, change.new) for change in changes]


def test_an_industry_that_is_only_guessed_in_one_of_the_runs_is_no_change(store):
    for industry, changes in [("food", 0), (None, 0), ("food", 0), ("auto", 1)]:
        if stored_run(store, [replace(ALFA, industry=industry)]).id > 1:
            assert len(latest_changes(store)) == changes


def test_new_gone_and_changed(store):
    stored_run(store, [ALFA, Company("beta.cz")])
    stored_run(store, [replace(ALFA, emails=[], company_in="00123455"), Company("gama.cz")])
    assert latest_changes(store) == [
        ("changed", "alfa.cz", "company_in", "", "00123455"),
        ("changed", "alfa.cz", "emails", "a@alfa.cz", ""),
        ("new", "gama.cz", "status", "", "ok"),
        ("gone", "beta.cz", "", "", ""),
    ]


def test_order_spelling_time_and_rows_without_a_site_are_no_change(store):
    stored_run(store, [ALFA], [Lead(None, row={"a": "1"}), Lead("alfa.cz")])
    same = replace(ALFA, phones=ALFA.phones[::-1], company_name="ALFA, s. r. o.", crawled_at="2030-01-01")
    stored_run(store, [same], [Lead("alfa.cz"), Lead(None, row={"a": "1"})])
    assert latest_changes(store) == []


def test_an_unreachable_site_has_not_lost_its_data(store):
    stored_run(store, [ALFA])
    stored_run(store, [DOWN])
    assert latest_changes(store) == [("unreachable", "alfa.cz", "status", "ok", "unreachable")]
    stored_run(store, [replace(DOWN, status="blocked")])
    assert latest_changes(store) == []
    stored_run(store, [MOVED])
    assert latest_changes(store) == [
        ("changed", "alfa.cz", "status", "blocked", "ok"),
        ("changed", "alfa.cz", "phones", "+420601000111; +420601000222", "+420601000333"),
    ]


def test_a_site_that_moved_is_neither_gone_nor_new(store):
    stored_run(store, [ALFA])
    stored_run(store, [replace(ALFA, id="alfa.eu")], [Lead("alfa.cz")], redirects={"alfa.cz": "alfa.eu"})
    assert latest_changes(store) == [("changed", "alfa.eu", "id", "alfa.cz", "alfa.eu")]
    stored_run(store, [DOWN])
    assert latest_changes(store) == [("unreachable", "alfa.cz", "status", "ok", "unreachable")]


def test_only_finished_runs_are_compared_by_default(store):
    stored_run(store, [ALFA])
    start_run(store, "key", "sites", {}, False)
    with pytest.raises(FirmyError, match="no finished sites run before run 1"):
        runs_to_compare(store, None, None)


@pytest.mark.slow
def test_the_command(tmp_path, store, store_location):
    for company in (ALFA, MOVED, replace(MOVED, trade_name="\x1b[2J=Alfa")):
        stored_run(store, [company])
    done = run_firmy(tmp_path, "changes", "--store", store_location)
    assert done.stdout.split()[6:] == ["changed", "alfa.cz", "Alfa", "s.r.o.", "trade_name", "[2J=Alfa"]
    assert "0 new, 0 gone, 1 changed" in done.stderr
    run_firmy(tmp_path, "changes", 1, 2, "--store", store_location, "-o", "changes.csv")
    assert (tmp_path / "changes.csv").read_text().endswith(",phones,+420601000111; +420601000222,+420601000333\n")


def on_pages(status, **pages):
    """A record with each field's value and the page that holds it."""
    company = Company("alfa.cz", "/", status=status)
    for field, found in pages.items():
        values = [value for value, _ in found]
        setattr(company, field, values if field == "phones" else values[0])
        company.evidence[field] = [Evidence(value, page, value, "regex", 1) for value, page in found]
    return company


def test_a_value_is_gone_only_if_its_page_was_read(store):
    identity = {"company_in": [("00123455", "/kontakt")]}
    stored_run(store, [on_pages("ok", phones=[("+420601000111", "/"), ("+420601000222", "/kontakt")], **identity)])
    stored_run(store, [on_pages("partial", phones=[("+420601000333", "/")])])
    assert latest_changes(store) == [
        ("unreachable", "alfa.cz", "status", "ok", "partial"),
        ("changed", "alfa.cz", "phones", "+420601000111; +420601000222", "+420601000333; +420601000222"),
    ]
    stored_run(store, [on_pages("ok", phones=[("+420601000333", "/"), ("+420601000222", "/kontakt")], **identity)])
    assert latest_changes(store) == [("changed", "alfa.cz", "status", "partial", "ok")]


def test_what_a_first_partial_run_missed_is_not_new(store):
    stored_run(store, [Company("alfa.cz", status="partial")])
    stored_run(store, [ALFA])
    assert latest_changes(store) == [("changed", "alfa.cz", "status", "partial", "ok")]


def test_a_site_not_yet_crawled_is_no_news(store):
    stored_run(store, [ALFA])
    stored_run(store, [], [Lead("alfa.cz")])
    assert latest_changes(store) == []
    stored_run(store, [ALFA])
    assert latest_changes(store) == []


def test_a_list_cut_short_loses_and_gains_nothing(store):
    both = [ALFA, Company("beta.cz")]
    first = stored_run(store, both)
    update_run(store, stored_run(store, [ALFA]).id, incomplete="its pager needs scripts")
    assert latest_changes(store) == []
    assert "its pager needs scripts" in cautions(first, get_run(store))[0]
    stored_run(store, both)
    assert latest_changes(store) == []


def test_fields_that_an_earlier_release_lacked_are_no_change(store):
    stored_run(store, [ALFA])
    stored_run(store, [replace(ALFA, cms="wordpress", is_shop=False)])
    assert latest_changes(store) == []


def test_a_dropped_alias_does_not_take_its_site_along(store):
    stored_run(store, [ALFA], [Lead("alfa.cz"), Lead("stara.cz")], redirects={"stara.cz": "alfa.cz"})
    stored_run(store, [ALFA])
    assert latest_changes(store) == []


def test_the_register_has_news_too(store, monkeypatch):
    def checked_run(*subjects):
        ares.subjects = subjects
        run = stored_run(store, [replace(ALFA, company_in="00123455")], [Lead("alfa.cz"), row])
        list(RunExport(store, run).ask_register(ares.url))

    monkeypatch.setattr(lookup, "FRESH", timedelta())
    row = Lead(None, row={"IČO": "27000001"})
    with AresServer() as ares:
        checked_run(subject("00123455", "Alfa s.r.o."), subject("27000001", "Beta s.r.o."))
        checked_run(subject("00123455", "Alfa s.r.o. v likvidaci"), subject("27000001", "Beta s.r.o.", "Polní"))
    assert [change[1:] for change in latest_changes(store)] == [
        ("alfa.cz", "register_state", "active", "in_liquidation"),
        ("alfa.cz", "register_name", "Alfa s.r.o.", "Alfa s.r.o. v likvidaci"),
        ("27000001", "register_seat", "Vzorová 12/3, 628 00 Brno", "Polní 12/3, 628 00 Brno"),
    ]


def test_the_register_has_news_of_a_site_that_stayed_the_same(store, monkeypatch):
    def checked_run(seat):
        ares.subjects = [subject(number, "Alfa s.r.o.", seat) for number in ("27000001", ico(2))]
        ares.subjects += [subject("00123455", "Alfa s.r.o."), {**subject("27000003", "Konec"), "datumZaniku": ending}]
        companies = [Company(f"{name}.cz", company_in=number) for name, number in icos.items()]
        rows = [Lead(one.id, row={"IČO": "" if one.company_in else "27000001"}) for one in companies]
        list(RunExport(store, stored_run(store, companies, rows)).ask_register(ares.url))

    monkeypatch.setattr(lookup, "FRESH", timedelta())
    icos = {"klid": "00123455", "radek": None, "oprava": "00123455", "konec": "27000003"}
    ending = now().date().isoformat()
    with AresServer() as ares:
        stored_run(store, [Company("oprava.cz")])
        correct(store, None, "oprava.cz", {"company_in": ico(2)})
        checked_run("Polní")
        with store.transaction() as connection:
            connection.execute(run_answers.update().values(asked_at=now() - timedelta(days=7)))
        checked_run("Lesní")
    assert "klid.cz" not in sites_that_may_differ(store, 2, 3)
    assert [change[1:3] for change in latest_changes(store)] == [
        ("radek.cz", "register_seat"),
        ("oprava.cz", "register_seat"),
        ("konec.cz", "register_state"),
    ]


def test_a_directory_has_news_of_a_site_that_stayed_the_same(store):
    for phone in ("+420601000111", "+420601000222"):
        listing = Listing("https://katalog.example/alfa", "https://katalog.example/alfa", phones=[phone])
        stored_run(store, [Company("alfa.cz")], [Lead("alfa.cz", listing=listing)])
    assert latest_changes(store) == [("changed", "alfa.cz", "phones", "+420601000111", "+420601000222")]


@pytest.mark.slow
def test_a_found_site_that_is_down_is_neither_gone_nor_new_again(tmp_path, web):
    def week(pages):
        web.add("hoblik.cz", pages)
        assert run_crawl(tmp_path, "sites", web=web, urls="list.csv").code == 0
        return run_firmy(tmp_path, "changes").stderr

    (tmp_path / "list.csv").write_text("Název,IČO\nHoblík s.r.o.,00123455\n", encoding="utf-8")
    site = {"/": "<footer>Hoblík s.r.o., IČO: 00123455</footer>"}
    week(site)
    assert "0 new, 0 gone, 0 changed, 1 unreachable" in week({"/": Reply(status=404)})
    assert "0 new, 0 gone, 0 changed, 0 unreachable" in week(site)


def test_a_company_is_followed_from_its_row_to_its_site_and_to_the_next(store):
    stored_run(store, [], [row_lead("Alfa s.r.o.", ico(1))])
    stored_run(store, [], [row_lead("ALFA", ico(1))], found={"ALFA": replace(ALFA, company_in=ico(1))})
    assert latest_changes(store) == [("changed", "alfa.cz", "status", "no_website", "ok")]
    stored_run(store, [replace(ALFA, id="alfa.eu", company_in=ico(1))], [row_lead("Alfa", ico(1), "alfa.eu")])
    assert latest_changes(store) == [("changed", "alfa.eu", "id", "alfa.cz", "alfa.eu")]
    stored_run(store, [], [row_lead("Alfa s.r.o.", ico(1))])
    assert latest_changes(store) == [("unreachable", "alfa.eu", "status", "ok", "no_website")]


def test_a_redirect_to_another_company_is_no_move(store):
    stored_run(store, [replace(ALFA, company_in=ico(1))])
    stored_run(store, [Company("beta.cz", company_in=ico(2))], [Lead("alfa.cz")], redirects={"alfa.cz": "beta.cz"})
    assert [change[:2] for change in latest_changes(store)] == [("new", "beta.cz"), ("gone", "alfa.cz")]


def test_the_store_is_asked_for_each_batch_and_not_for_each_record(store):
    names = [f"Firma {number} s.r.o." for number in range(200)]
    rows = [row_lead(name, ico(number)) for number, name in enumerate(names)]
    sites = {name: Company(f"firma{number}.cz", company_in=ico(number)) for number, name in enumerate(names)}
    for found in (sites, {}, sites):
        stored_run(store, [], rows, found=found)
    queries = []
    event.listen(store.engine, "before_execute", lambda *arguments: queries.append(arguments))
    assert latest_changes(store) == []
    assert len(queries) < len(rows) / 2


def test_a_row_without_a_site_joins_and_leaves(store):
    staying = [row_lead("Beta s.r.o."), row_lead("Alfa s.r.o.", website="alfa.cz")]
    stored_run(store, [ALFA], [row_lead("Gama s.r.o.", ico(3)), *staying, row_lead("Alfa servis")])
    stored_run(store, [ALFA], [*staying, row_lead("Alfa servis", website="alfa.cz"), row_lead("Delta s.r.o.")])
    changes = changes_between(store, *runs_to_compare(store, None, None))
    assert [(change.change, change.name) for change in changes] == [("new", "Delta s.r.o."), ("gone", "Gama s.r.o.")]


@pytest.mark.parametrize("others", [[], ["Dlouhá 2, 760 01 Zlín"]])
def test_a_directorys_stale_address_is_no_new_premises(store, others):
    former, present = "Krátká 1, 602 00 Brno", "Nová 8, 612 00 Brno"
    leads = [
        Lead("alfa.cz", Listing(f"k/{address}", "https://k.example/", address=address)) for address in [former, *others]
    ]
    for seat in (former, present):
        stored_run(store, [Company("alfa.cz", company_address=seat)], leads)
    assert latest_changes(store) == [("changed", "alfa.cz", "company_address", former, present)]


def test_a_notice_of_closure_is_news_even_on_an_emptied_site(store):
    stored_run(store, [ALFA])
    stored_run(store, [Company("alfa.cz", status="no_data", closure="ukončila činnost")])
    assert [change[2] for change in latest_changes(store)] == ["status", "closure"]
