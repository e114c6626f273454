import csv
import json

import pytest

from firmy_crawler.analysis.agreement import agreement
from firmy_crawler.analysis.evaluation import evaluate
from firmy_crawler.errors import FirmyError
from firmy_crawler.record import Company
from tests.support.crawls import run_firmy

TRUTH = [
    {"id": "alfa.cz", "company_name": "Alfa s.r.o.", "phones": ["+1", "+2"], "personal_phones": ["+3", "+4"]},
    {"id": "beta.cz", "company_in": "00123455", "phones": [], "industry": "food"},
    {"id": "gama.cz", "phones": ["+5"]},
    {"id": "delta.cz"},
]
RECORDS = [
    Company("alfa.cz", company_name="ALFA, s. r. o.", phones=["+1", "+3", "+6"], industry="auto"),
    {"id": "WWW.Beta.cz", "company_in": 123455, "industry": "food"},
    {"id": "delta.cz", "phones": ["+7"]},
    {"id": "jina.cz", "phones": ["+8"]},
]


def test_the_measures_of_a_field():
    phones = evaluate(RECORDS, TRUTH).fields["phones"]
    assert (phones.count, phones.agreement, phones.exact) == (3, pytest.approx(1 / 4 / 3), 0)
    assert (phones.precision, phones.recall, phones.f1) == pytest.approx((1 / 4, 1 / 3, 2 / 7))
    assert (phones.labelled, phones.extracted, phones.true_positives, phones.true_negatives) == (2, 2, 1, 1)
    assert (phones.false_positive_rate, phones.false_negative_rate) == (0.25, 0.25)


def test_the_totals():
    result = evaluate(RECORDS, TRUTH)
    assert list(result.fields) == ["company_name", "company_in", "phones", "industry"]
    assert [result.fields[name].exact for name in ("company_name", "company_in", "industry")] == [1, 1, 1]
    assert (result.sites, result.missing, result.whole_record, result.staff_let_through) == (4, 1, 0.25, 0.5)
    assert result.core_mean == pytest.approx((result.fields["company_name"].agreement + 1 + 1 / 12) / 3)


@pytest.mark.parametrize(
    ("field", "found", "label", "score"),
    [
        ("company_address", "Brno, Krátká 1", "Krátká 1, 602 00 Brno", 1),
        ("addresses", ["Krátká 1, Brno", "Polní 9, Aš"], ["Krátká 1, 602 00 Brno", "Dlouhá 2, Zlín"], 1 / 3),
        ("opening_hours", {"Mo": "a", "Tu": "b"}, {"Mo": "a", "Tu": "c", "We": "d"}, 1 / 3),
        ("facebook", "https://m.facebook.com/Alfa/about?ref=1", "https://www.facebook.com/alfa/", 1),
        ("facebook", "https://facebook.com/profile.php?id=1", "https://facebook.com/profile.php?id=2", 0),
        ("twitter", "https://x.com/alfa", "http://twitter.com/alfa", 1),
        ("company_in", "00123455", "00123456", 0),
        ("emails", [], ["info@alfa.cz"], 0),
    ],
)
def test_agreement(field, found, label, score):
    assert agreement(field, found, label) == pytest.approx(score)


def test_files_with_nothing_in_common_are_an_error():
    with pytest.raises(FirmyError, match="No record has the id"):
        evaluate(RECORDS[-1:], TRUTH)


@pytest.mark.slow
def test_the_command_reads_labels_as_pandas_saves_them(tmp_path):
    record = {"id": "alfa.cz", "company_in": "00123455", "phones": ["+1"], "opening_hours": {"Mo": "08:00-12:00"}}
    (tmp_path / "records.jsonl").write_text(json.dumps(record))
    labels = "id;company_in;phones;opening_hours\nalfa.cz;123455.0;'[''+1'']';'{\"Mo\": \"08:00-12:00\"}'\n"
    (tmp_path / "truth.csv").write_text(labels)
    done = run_firmy(tmp_path, "evaluate", "records.jsonl", "truth.csv", "-o", "scores.csv")
    assert "core mean 1.000; whole record right 1.000" in done.stdout
    rows = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    assert {row["field"]: row["f1"] for row in rows} == dict.fromkeys(["company_in", "opening_hours", "phones"], "1.0")


def test_labels_that_look_partial_bring_a_warning():
    assert "firmy correct --labels" in evaluate(RECORDS, [{"id": "delta.cz", "phones": ["+7"]}]).warning
    assert evaluate(RECORDS, RECORDS[:1]).warning is None
