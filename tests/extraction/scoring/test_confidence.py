"""How sure a record is of its values, and what it puts up for checking."""

from dataclasses import asdict
from statistics import mean

import pytest

from firmy_crawler.analysis.agreement import items
from firmy_crawler.analysis.evaluation import CORE
from firmy_crawler.enrichment.doubts import doubts_about, to_check
from firmy_crawler.extraction.scoring.chances import CHECKED_FIELDS
from firmy_crawler.extraction.scoring.detail_features import describe_details
from firmy_crawler.extraction.scoring.features import Operator, SiteLayout
from firmy_crawler.extraction.scoring.identity_features import describe_identity
from firmy_crawler.extraction.scoring.options import options_of
from firmy_crawler.extraction.stages import add_rules, extract_site, read
from firmy_crawler.record import Company, Evidence
from firmy_crawler.training.examples import written_sites
from tests.extraction.sites import ICO, OTHER_ICO, record, site_of

SEAT = "Kovářská 14, 460 01 Liberec"
CONTACT = (
    f"<h1>Kontakt</h1><p>Jiskrovna s.r.o.<br>{SEAT}<br>IČO: {ICO}</p><p>Tel.: 485 731 906<br>info@jiskrovna.cz</p>"
)


@pytest.fixture(scope="module")
def unseen_records():
    return [extract_site(site) for site, _ in written_sites(held_out=True)]


def doubts(company):
    return [(doubt.field, doubt.kind, doubt.theirs) for doubt in doubts_about(company, None)]


def test_a_plain_contact_page_is_sure_and_has_nothing_to_check():
    company = record("<h1>Jiskrovna</h1>", kontakt=CONTACT)
    for field in ("company_name", "company_in", "company_address", "phones", "emails"):
        assert company.evidence[field][0].confidence >= 0.95
    assert to_check(company) == []


@pytest.mark.slow
def test_no_value_below_one_half_is_taken(unseen_records):
    entries = [one for company in unseen_records for field in CHECKED_FIELDS for one in company.evidence.get(field, ())]
    assert len(entries) > 200 and min(entry.confidence for entry in entries) >= 0.5


@pytest.mark.slow
def test_a_wrong_field_is_marked_far_more_often_than_a_right_one(unseen_records):
    marks = {True: [], False: []}
    for company, (_, labels) in zip(unseen_records, written_sites(held_out=True), strict=True):
        for field in CORE:
            is_right = items(field, getattr(company, field)) == items(field, labels.get(field))
            marks[is_right].append(field in to_check(company))
    assert mean(marks[True]) < 0.08 and mean(marks[False]) > 0.25


def test_of_two_equal_companies_the_other_is_offered():
    first = f"<div><p>Jiskrovna Morava s.r.o.<br>IČO: {ICO}</p></div>"
    company = record(
        "<h1>Jiskrovna</h1>", kontakt=f"{first}<div><p>Jiskrovna Čechy s.r.o.<br>IČO: {OTHER_ICO}</p></div>"
    )
    assert (company.company_name, company.company_in) == ("Jiskrovna Morava s.r.o.", ICO)
    assert doubts(company) == [
        ("company_in", "unsure", OTHER_ICO),
        ("company_name", "unsure", "Jiskrovna Čechy s.r.o."),
    ]


def test_a_person_who_may_be_the_business_is_offered_for_the_empty_name():
    page = f"<h1>Kontakt</h1><p>Radim Holenda<br>{SEAT}<br>603 418 275<br>holenda@seznam.cz</p>"
    company = record("<h1>Jiskrovna</h1><p>Jsem kovář.</p>", kontakt=page)
    assert company.company_name is None
    assert ("company_name", "missing", "Radim Holenda") in doubts(company)


@pytest.mark.slow
def test_an_employees_contact_is_never_stored_as_a_rival(unseen_records):
    stored = []
    for company, (_, labels) in zip(unseen_records, written_sites(held_out=True), strict=True):
        notes = str([asdict(note) for note in company.evidence.get("to_check", ())])
        staff = [*labels.get("personal_phones", ()), *labels.get("personal_emails", ())]
        stored += [contact in notes for contact in staff]
    assert len(stored) > 20 and not any(stored)


def test_a_record_stored_without_notes_is_checked_by_its_weak_values_but_not_by_its_guesses():
    values = {"company_name": "Jiskrovna s.r.o.", "company_in": ICO, "trade_name": "Jiskra", "industry": "retail"}
    confidences = {"company_name": 0.55, "company_in": 0.85, "trade_name": 0.5, "industry": 0.3}
    evidence = {field: [Evidence(value, "", "", "regex", confidences[field])] for field, value in values.items()}
    assert to_check(Company("jiskrovna.cz", **values, evidence=evidence)) == ["company_name"]


def test_a_users_decision_settles_a_doubt():
    company = Company("jiskrovna.cz", evidence={"to_check": [Evidence("company_name", "", "Radim Holenda", "ml", 0.6)]})
    assert to_check(company) == ["company_name"]
    company.evidence["company_name"] = [Evidence(None, "", "", "user", 1.0)]
    assert to_check(company) == []


def test_a_list_that_is_cut_makes_the_record_partial():
    shops = "".join(
        f"<div><h3>Prodejna Jiskrovna</h3><p>Polní {number}, 586 01 Jihlava</p><p>prodejna{number}@jiskrovna.cz</p></div>"
        for number in range(1, 61)
    )
    company = record("<h1>Jiskrovna</h1>", kontakt=f"{CONTACT}<h2>Naše prodejny</h2>{shops}")
    assert (len(company.emails), company.status) == (50, "partial")
    assert "emails" in company.status_detail and "50" in company.status_detail


def test_the_features_do_not_depend_on_earlier_scoring():
    site = site_of("<h1>Jiskrovna</h1>", kontakt=CONTACT)
    add_rules(site)
    layout = SiteLayout(site.id, read(site), options_of(read(site), site.candidates))
    first = describe_identity(layout), describe_details(layout, Operator(None, None))
    for option in layout.options:
        option.probability, option.chosen = 0.9, option.field
    assert (describe_identity(layout), describe_details(layout, Operator(None, None))) == first
