import json
from contextlib import closing
from dataclasses import replace

import pytest

from firmy_crawler.enrichment.corrections import parse_value
from firmy_crawler.enrichment.doubts import differs, to_check
from firmy_crawler.errors import FirmyError
from firmy_crawler.export.correcting.records import confirm, correct, undo
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead
from firmy_crawler.record import Branch, Company, Evidence, Listing
from firmy_crawler.store.database import Store
from firmy_crawler.store.runs import delete_runs, get_run
from tests.support.crawls import run_firmy
from tests.support.stores import stored_run

OLD, OTHER, NEW = "+420604270318", "+420603418275", "+420777305912"


def alfa(*phones, **values):
    evidence = {"phones": [Evidence(phone, "https://alfa.cz/", phone, "regex", 0.6, "Tel.") for phone in phones]}
    return Company("alfa.cz", phones=list(phones), evidence=evidence if phones else {}, **values)


def exported(store, run=None):
    return list(RunExport(store, run or get_run(store)).results())


@pytest.mark.parametrize(
    ("field", "text", "value"),
    [
        ("phones", "604 270 318, 00420 603418275; 420604270318", [OLD, OTHER]),
        ("emails", "Info@Alfa.cz obchod@alfa.cz", ["info@alfa.cz", "obchod@alfa.cz"]),
        ("company_in", "123455", "00123455"),
        ("vat_id", "cz 00123455", "CZ00123455"),
        ("bank_accounts", "19-123457 / 0300", ["19-123457/0300"]),
        ("company_address", "Kovářská 14, 46001 Liberec", "Kovářská 14, 460 01 Liberec"),
        ("opening_hours", "so 9-12", {"Sa": "09:00-12:00"}),
        ("facebook", "facebook.com/alfa?ref=1", "https://facebook.com/alfa"),
        ("industry", "Auto-moto", "auto"),
        ("is_shop", "ne", False),
        ("company_name", " Alfa\x1b  s.r.o.\n", "Alfa s.r.o."),
        ("opening_hours", "", {}),
        ("emails", " ", []),
    ],
)
def test_values_take_the_records_form(field, text, value):
    assert parse_value(field, text) == value


@pytest.mark.parametrize(
    ("field", "text"),
    [
        *(("phones", text) for text in ("604 270 31", "+421 905 123 456", "604270318 603418275 1", "604270318; x")),
        *(("emails", text) for text in ("info@alfa", "info", "žofie@alfa.cz", "a@b@alfa.cz")),
        *(("company_in", text) for text in ("00123456", "123456789", "19")),
        ("vat_id", "CZ00123456"),
        ("data_box", "abc"),
        ("bank_accounts", "19-123458/0300"),
        ("company_address", "někde"),
        ("opening_hours", "občas"),
        ("facebook", "https://instagram.com/alfa"),
        ("org_type", "firma snů"),
        ("trade_name", "a" * 10_000),
    ],
)
def test_wrong_values_are_refused(field, text):
    with pytest.raises(FirmyError, match=r"is not|is longer"):
        parse_value(field, text)


def test_a_correction_lasts_until_it_is_undone(store):
    first = stored_run(store, [alfa(OLD, branches=[Branch(phones=[OLD])])])
    correct(store, None, "https://www.Alfa.cz/kontakt", {"phones": "777 305 912", "Sídlo": "Polní 6, 760 01 Zlín"})
    assert exported(store)[0].company.branches == [Branch()]
    moved = replace(alfa(OLD), id="alfa.com")
    stored_run(store, [moved], [Lead("alfa.cz", row={"n": "1"})] * 2, redirects={"alfa.cz": "alfa.com"})
    delete_runs(store, [first.id])
    for company in (row.company for row in exported(store)):
        assert (company.phones, company.city, company.region, to_check(company)) == ([NEW], "Zlín", "Zlínský kraj", [])
        assert [(entry.method, entry.confidence) for entry in company.evidence["phones"]] == [("user", 1)]
    undo(store, None, "alfa.com", ["phone"])
    assert (exported(store)[0].company.phones, exported(store)[0].company.city) == ([OLD], "Zlín")
    with pytest.raises(FirmyError, match="no such correction"):
        undo(store, None, "alfa.cz", ["phones"])


@pytest.mark.parametrize(
    ("later", "is_doubted"),
    [
        (alfa(OTHER), True),
        (alfa(), True),
        (alfa(OTHER, status="partial"), True),
        (alfa(OLD), False),
        (alfa(NEW), False),
        (alfa(status="partial"), False),
        (alfa(status="unreachable"), False),
    ],
)
def test_a_correction_is_checked_again_when_the_site_changes_its_field(store, later, is_doubted):
    earliest = stored_run(store, [alfa(OTHER)])
    stored_run(store, [alfa(OLD)])
    correct(store, None, "alfa.cz", {"phones": NEW})
    stored_run(store, [later], [Lead("alfa.cz", row={"n": "1"})] * 2)
    row = exported(store)[1]
    assert row.company.phones == [NEW]
    assert [(doubt.kind, doubt.theirs) for doubt in row.doubts()] == [("changed", "".join(later.phones))] * is_doubted
    assert exported(store, earliest)[0].doubts() == []
    confirm(store, None, "alfa.cz", ["phones"])
    assert exported(store)[0].doubts() == []


def test_an_emptied_field_is_not_filled_from_a_directory(store):
    stored_run(store, [alfa(OLD)], [Lead("alfa.cz", Listing("katalog.test/1", "", phones=[OTHER]))])
    correct(store, None, "alfa.cz", {"phones": ""})
    assert exported(store)[0].company.phones == []


def test_the_best_phone_is_replaced_or_promoted(store):
    stored_run(store, [alfa(OLD, OTHER)])
    steps = [correct(store, None, "alfa.cz", {"phone": text})[0].value for text in (OTHER, NEW, "")]
    assert steps == [[OTHER, OLD], [NEW, OLD], [OLD]]


def test_a_confirmed_value_differs_again_only_from_a_new_cell(store):
    stored_run(store, [alfa(OLD)], [Lead("alfa.cz", row={"Tel": OTHER})])
    confirm(store, None, "alfa.cz", ["phones"])
    stored_run(store, [alfa(OLD)], [Lead("alfa.cz", row={"Tel": phone}) for phone in (OTHER, NEW)])
    assert [differs(row.doubts()) for row in exported(store)] == [[], ["phones"]]


def test_a_correction_stays_with_a_row_that_has_no_site(store):
    listed = [Lead(None, row={"Firma": name}) for name in ("Alfa s.r.o.", "Beta a.s.", "")]
    stored_run(store, [], listed)
    correct(store, None, "row/1", {"phones": NEW})
    with pytest.raises(FirmyError, match="no website, IČO or name"):
        correct(store, None, "row/3", {"phones": NEW})
    stored_run(store, [], listed[::-1])
    assert [row.company.phones for row in exported(store)] == [[], [], [NEW]]


@pytest.mark.parametrize("store_location", ["firmy.sqlite"])
@pytest.mark.slow
def test_the_command(tmp_path, monkeypatch, request, store_location):
    monkeypatch.chdir(tmp_path)
    stored_run(request.getfixturevalue("store"), [alfa(OLD, trade_name="Alfa")])

    def firmy(*arguments):
        return run_firmy(tmp_path, "correct", *arguments)

    refused = firmy("alfa.cz", "trade_name=Beta", "emails=info")
    assert (refused.returncode, refused.stderr) == (1, "firmy: “info” is not an e-mail address.\n")
    assert "Did you mean emails" in firmy("alfa.cz", "emials=a@alfa.cz").stderr
    assert "no record of “beta.cz”" in firmy("beta.cz", "emails=a@alfa.cz").stderr
    assert firmy("alfa.cz", "emails=info@alfa.cz", "phones=").returncode == 0
    assert [line.split()[:3] for line in firmy("--list").stdout.splitlines()[1:]] == [
        ["alfa.cz", "emails", "info@alfa.cz"],
        ["alfa.cz", "phones", OLD],
    ]
    firmy("--labels", "labels.jsonl")
    assert json.loads((tmp_path / "labels.jsonl").read_text()) == {
        "id": "alfa.cz",
        "emails": ["info@alfa.cz"],
        "phones": [],
    }
    firmy("alfa.cz", "--undo")
    refused = run_firmy(tmp_path, "correct", "--labels", "labels.jsonl")
    assert "no corrections" in refused.stderr and "info@alfa.cz" in (tmp_path / "labels.jsonl").read_text()
    assert "No corrections" in firmy().stderr


@pytest.mark.slow
def test_forgetting_names_the_copies_that_it_cannot_erase(tmp_path):
    with closing(Store(str(tmp_path / "firmy.sqlite"), create=True)) as store:
        stored_run(store, [Company("alfa.cz")])
    (tmp_path / ".scrapy" / "httpcache").mkdir(parents=True)
    printed = run_firmy(tmp_path, "forget", "alfa.cz").stdout
    assert "httpcache to erase its pages" in printed
