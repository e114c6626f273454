import json
import re
import subprocess
import sys
from importlib.resources import files

import pycrfsuite
import pytest

from firmy_crawler.analysis.evaluation import evaluate
from firmy_crawler.errors import FirmyError
from firmy_crawler.extraction.candidates.addresses.parts import TOWNS
from firmy_crawler.extraction.candidates.names.people import FIRST_NAMES
from firmy_crawler.extraction.models.topics import term_counts
from firmy_crawler.extraction.stages import extract_site
from firmy_crawler.training.invented_sites import invented_sites
from firmy_crawler.vocabulary import vocabulary
from tests.extraction.sites import ICO, record, site_of


def firmy(*arguments):
    return subprocess.run([sys.executable, "-m", "firmy_crawler", *map(str, arguments)], capture_output=True, text=True)


def write_corpus(folder, count):
    sites = {site.id: (site, labels) for site, labels in invented_sites(count, seed=99)}
    pages = [
        {"id": site.id, "url": page.url, "content": page.content} for site, _ in sites.values() for page in site.pages
    ]
    truth = [labels | {"id": name, "industry": "retail"} for name, (_, labels) in sites.items()]
    for name, rows in (("pages", pages), ("truth", truth)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / "pages.jsonl", folder / "truth.jsonl"


def test_training_is_repeatable_and_its_models_read_new_sites(tmp_path):
    corpus = write_corpus(tmp_path, 20)
    for name in ("one", "two"):
        assert firmy("train", *corpus, "-o", tmp_path / name, "--invented", 60).returncode == 0
    assert all(
        path.read_bytes() == (tmp_path / "two" / path.name).read_bytes() for path in (tmp_path / "one").iterdir()
    )
    unseen = {site.id: (site, labels) for site, labels in invented_sites(60, seed=5)}
    records = [extract_site(site, models=tmp_path / "one") for site, _ in unseen.values()]
    assert evaluate(records, [labels | {"id": name} for name, (_, labels) in unseen.items()]).core_mean > 0.85


def test_labels_for_other_sites_are_refused(tmp_path):
    pages, truth = write_corpus(tmp_path, 2)
    truth.write_text('{"id": "jina.cz"}\n')
    result = firmy("train", pages, truth, "-o", tmp_path / "models")
    assert result.returncode == 1 and "same `id`" in result.stderr


def test_a_folder_without_models_is_named(tmp_path):
    with pytest.raises(FirmyError, match="does not hold the models"):
        extract_site(site_of("<p>x</p>"), models=tmp_path)


def test_the_shipped_models_hold_no_names_or_numbers():
    folder = files("firmy_crawler.models")
    blocks = json.loads(folder.joinpath("blocks.json").read_text(encoding="utf-8"))
    common = set(blocks["words"])
    assert all(map(str.isalpha, common))
    assert not common & FIRST_NAMES and len(common & TOWNS) < 5  # a few cue words, such as "obec", also name a village
    starts = {word[:6] for word in common}
    assert all(
        term in starts or term[0] == "#" or not term.strip("0©")
        for listed in blocks["weights"].values()
        for term in listed
    )
    invented = term_counts({"body": " ".join(vocabulary("industry_texts", "firmy_crawler.training").values())})
    assert (
        json.loads(folder.joinpath("topics.json").read_text(encoding="utf-8"))["words"].keys()
        <= starts | invented.keys()
    )
    tagger = pycrfsuite.Tagger()
    tagger.open(str(folder.joinpath("tagger.crfsuite")))
    attributes = " ".join(tagger.info().attributes)
    assert set(re.findall(r"w=(\w+)", attributes)) <= common
    assert not re.search(r"\d\d|[^\W\d]{7}", re.sub(r"w=\w+", "", attributes))


@pytest.mark.parametrize(
    ("html", "field", "value"),
    [
        (f"<p>Provozovatel: Tymur Hrycjuk<br>IČO: {ICO}</p>", "company_name", "Tymur Hrycjuk"),
        (
            "<h2>Kontakt</h2><p>Sídlo: Kovářská 14, Jiskrovice</p><p>Tel. 603 418 275</p>",
            "company_address",
            "Kovářská 14, Jiskrovice",
        ),
    ],
)
def test_the_tagger_finds_what_the_rules_miss(html, field, value):
    assert getattr(record(html, "regex"), field) is None
    company = record(html)
    assert (getattr(company, field), company.evidence[field][0].method) == (value, "ml")


def test_the_models_alone_propose_values():
    company = record(
        f"<p>Jiskrovna s.r.o.<br>Kovářská 14, 460 01 Liberec<br>IČO: {ICO}</p><p>Otevřeno Po–Pá 8:00–16:00</p>", "ml"
    )
    assert (company.company_name, company.company_in, company.city) == ("Jiskrovna s.r.o.", ICO, "Liberec")
    assert company.opening_hours["Mo"] == "08:00-16:00"
    assert {item.method for listed in company.evidence.values() for item in listed} == {"ml"}
