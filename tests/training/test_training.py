import json
import re
import subprocess
import sys
from functools import cache
from importlib.resources import files
from itertools import islice

import pycrfsuite
import pytest
from joblib import parallel_config
from sklearn.naive_bayes import MultinomialNB

from firmy_crawler.analysis.evaluation import evaluate
from firmy_crawler.cli.extracting import train
from firmy_crawler.errors import FirmyError
from firmy_crawler.extraction.candidates.addresses.parts import TOWNS
from firmy_crawler.extraction.candidates.names.people import FIRST_NAMES
from firmy_crawler.extraction.models.categories import topic_stems
from firmy_crawler.extraction.scoring.cues import STEM_LENGTH
from firmy_crawler.extraction.stages import extract_site
from firmy_crawler.training import comparison
from firmy_crawler.training.examples import invented_examples, make_example, written_sites
from firmy_crawler.training.train import train_models
from firmy_crawler.training.value_model import is_word_feature
from firmy_crawler.vocabulary import vocabulary
from tests.extraction.sites import ICO, record, site_of
from tests.support.crawls import run_firmy


def write_corpus(folder, labelled):
    pages = [{"id": site.id, "url": page.url, "content": page.content} for site, _ in labelled for page in site.pages]
    truth = [labels | {"id": site.id} for site, labels in labelled]
    for name, rows in (("pages", pages), ("truth", truth)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / "pages.jsonl", folder / "truth.jsonl"


@cache
def held_out_score(models=None):
    sites, labels = zip(*written_sites(held_out=True), strict=True)
    return evaluate([extract_site(site, models=models) for site in sites], labels)


@pytest.mark.slow
def test_the_shipped_models_keep_their_floor_on_sites_that_they_have_not_seen():
    result = held_out_score()
    assert result.sites == 40
    assert result.core_mean >= 0.955 and result.whole_record >= 0.72 and result.staff_let_through <= 0.05
    assert result.fields["industry"].exact >= 0.85 and result.fields["org_type"].exact >= 0.9


@pytest.mark.slow
def test_training_anew_is_repeatable_and_its_models_read_new_sites(tmp_path):
    for name in ("one", "two"):
        written = [make_example(site, labels, "written") for site, labels in islice(written_sites(), 40)]
        train_models(written + invented_examples(30), tmp_path / name)
    assert all(
        path.read_bytes() == (tmp_path / "two" / path.name).read_bytes() for path in (tmp_path / "one").iterdir()
    )
    assert held_out_score(tmp_path / "one").core_mean > 0.9


def shop(number):
    """A kind of site that the shipped models misjudge for this user, who wants no number of the dispatch room."""
    html = f"<p>Telefon: 603 418 27{number}</p><p>Velín kotelny: 485 731 90{number}</p><p>info@kovarna{number}.cz</p>"
    return site_of(html, domain=f"kovarna{number}.cz"), {"phones": [f"+42060341827{number}"]}


@pytest.mark.slow
def test_partial_labels_improve_the_shipped_models_and_leave_the_rest(tmp_path):
    unseen, wanted = shop(9)
    assert len(extract_site(unseen).phones) == 2
    result = run_firmy(tmp_path, "train", *write_corpus(tmp_path, list(map(shop, range(4)))), "-o", tmp_path / "models")
    assert result.returncode == 0, result.stderr
    company = extract_site(shop(9)[0], models=tmp_path / "models")
    assert (company.phones, company.emails) == (wanted["phones"], ["info@kovarna9.cz"])
    assert held_out_score(tmp_path / "models").core_mean > held_out_score().core_mean - 0.015


@pytest.mark.slow
def test_one_label_mends_values_that_the_model_was_sure_of_and_names_what_it_cannot_mend(tmp_path):
    html = (
        f"<p>Jiskrovna s.r.o.<br>Sídlo: Kovářská 14, 460 01 Liberec<br>IČO: {ICO}<br>Tel.: 485 731 906</p>"
        "<p>Prodejna: Tržní 5, 602 00 Brno</p><h2>Tým</h2><p>Technik Radim Holenda, tel. 603 418 275</p>"
    )
    labels = {
        "company_name": "Radim Holenda",
        "company_address": "Tržní 5, 602 00 Brno",
        "addresses": ["Kovářská 14, 460 01 Liberec"],
        "phones": ["+420603418275"],
    }
    assert all(getattr(record(html), field) != value for field, value in labels.items())
    corpus = write_corpus(tmp_path, [(site_of(html), labels | {"emails": ["nikde@jiskrovna.cz"]})])
    result = run_firmy(tmp_path, "train", *corpus, "-o", tmp_path / "models")
    notes = result.stdout + result.stderr
    assert notes.count("no reading of the pages") == 1 and "the labelled emails" in notes
    assert "with 1 labelled site." in notes
    company = extract_site(site_of(html), models=tmp_path / "models")
    assert {field: getattr(company, field) for field in labels} == labels
    assert company.evidence["phones"][0].confidence >= 0.95
    assert extract_site(site_of(html), "regex", tmp_path / "models").phones == labels["phones"]
    assert "603418275" not in (tmp_path / "models" / "values.json").read_text()


@pytest.mark.slow
def test_the_comparison_prints_each_method_with_its_scores(tmp_path, monkeypatch, capsys):
    # With one tree in place of hundreds, and one process, the grid search takes seconds.
    boosting, _ = comparison._CLASSIFIERS[-1]
    monkeypatch.setattr(
        comparison, "_CLASSIFIERS", [(MultinomialNB(), {"alpha": [0.05]}), (boosting, {"n_estimators": [1]})]
    )
    labelled = list(islice(written_sites(), 20))
    with pytest.raises(FirmyError, match="at least 20 labelled sites"):
        train(*write_corpus(tmp_path, labelled[1:]), compare=True)
    with parallel_config("sequential"):
        train(*write_corpus(tmp_path, labelled), compare=True)
    header, *rows = (re.split(r"  +", line) for line in capsys.readouterr().out.splitlines())
    f1 = {row[0]: float(row[header.index("F1")]) for row in rows}
    assert len(f1) == 5 and f1["CountVectorizer + MultinomialNB"] > f1["CountVectorizer + GradientBoostingClassifier"]
    assert f1["CountVectorizer + LogisticRegression"] > 0.75 and rows[-1][-1].endswith("(used)")


@pytest.mark.parametrize(
    ("labels", "message"),
    [('{"id": "jina.cz", "phones": []}', "same `id`"), ('{"id": "kovarna1.cz", "faxy": []}', "faxy")],
)
@pytest.mark.slow
def test_labels_that_cannot_be_used_are_refused(tmp_path, labels, message):
    pages, truth = write_corpus(tmp_path, [shop(1)])
    truth.write_text(labels)
    result = run_firmy(tmp_path, "train", pages, truth, "-o", tmp_path / "models")
    assert result.returncode == 1 and message in result.stderr


def test_a_folder_without_models_is_named(tmp_path):
    with pytest.raises(FirmyError, match="does not hold the models"):
        extract_site(site_of("<p>x</p>"), models=tmp_path)


def test_a_folder_of_an_older_release_asks_to_be_trained_again(tmp_path):
    (tmp_path / "roles.json").write_text("{}")
    with pytest.raises(FirmyError, match="Train them again"):
        extract_site(site_of("<p>x</p>"), models=tmp_path)


def shipped(name):
    return json.loads(files("firmy_crawler.models").joinpath(f"{name}.json").read_text(encoding="utf-8"))


@pytest.mark.slow
def test_the_shipped_models_hold_no_names_or_numbers():
    common = set(shipped("blocks")["words"])
    assert all(map(str.isalpha, common))
    assert not common & FIRST_NAMES and len(common & TOWNS) < 12  # a few cue words, such as "obec", also name a village
    starts = {word[:6] for word in common}
    assert all(
        term in starts or term[0] == "#" or not term.strip("0©")
        for listed in shipped("blocks")["weights"].values()
        for term in listed
    )
    weighed = {
        name.partition(":")[2] for listed in shipped("values").values() for name in listed if is_word_feature(name)
    }
    assert weighed <= {word[:STEM_LENGTH] for word in common}
    invented = vocabulary("industry_texts", "firmy_crawler.training").values()
    assert shipped("topics")["words"].keys() <= set(topic_stems(" ".join([*common, *invented])))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(files("firmy_crawler.models").joinpath("tagger.crfsuite")))
    attributes = " ".join(tagger.info().attributes)
    assert set(re.findall(r"w=(\w+)", attributes)) <= common
    assert not re.search(r"\d\d|[^\W\d]{7}", re.sub(r"w=\w+", "", attributes))


@pytest.mark.parametrize(
    ("html", "field", "value"),
    [
        (f"<p>Lesy města Jiskrova<br>Kovářská 14, Liberec<br>IČO: {ICO}</p>", "company_name", "Lesy města Jiskrova"),
        (
            f"<p>Vodovody Jiskrovsko<br>Kovářská 14, Liberec<br>IČO: {ICO}</p>",
            "company_name",
            "Vodovody Jiskrovsko",
        ),
    ],
)
def test_the_tagger_finds_what_the_rules_miss(html, field, value):
    assert getattr(record(html, "regex"), field) is None
    company = record(html, "ml")
    assert (getattr(company, field), company.evidence[field][0].method) == (value, "ml")


def test_the_models_alone_propose_values():
    company = record(
        f"<p>Jiskrovna s.r.o.<br>Kovářská 14, 460 01 Liberec<br>IČO: {ICO}</p><p>Otevřeno Po–Pá 8:00–16:00</p>", "ml"
    )
    assert (company.company_name, company.company_in, company.city) == ("Jiskrovna s.r.o.", ICO, "Liberec")
    assert company.opening_hours["Mo"] == "08:00-16:00"
    fields = ("company_name", "company_in", "company_address", "opening_hours")
    assert {company.evidence[field][0].method for field in fields} == {"ml"}


@pytest.mark.slow
def test_extraction_imports_no_numerical_library():
    code = (
        "import sys; from tests.extraction.sites import record; record('<p>Tel. 603 418 275</p>');"
        "sys.exit(bool({'numpy', 'sklearn', 'scipy'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_each_prior_weight_is_for_a_feature_of_the_shipped_model():
    shipped = json.loads(files("firmy_crawler.models").joinpath("values.json").read_bytes())
    priors = vocabulary("prior_weights", "firmy_crawler.training")
    assert set().union(*priors.values()) - set().union(*shipped.values()) == set()
