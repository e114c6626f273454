"""Trains the pagination model: python -m firmy_crawler.training.pagination.train PAGES.jsonl.gz MODEL.npz"""

import gzip
import hashlib
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean, quantiles

import tldextract
import typer
from lxml import etree
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import classification_report

from ...extraction.reading.document import Document
from ...extraction.reading.page import open_page
from ...sources.directories.elements import (
    clickables,
)
from ...sources.directories.pagination.controls import Control, read_controls
from ...sources.directories.pagination.features import Features, describe
from ...sources.directories.pagination.forest import Forest, to_matrix
from ...sources.directories.pagination.labelling import find_pagination
from .invented_pagers import invented_pages

RESAMPLES = 2000
BLINDED_WEIGHT = 0.1
INVENTED_PAGES, INVENTED_WEIGHT = 2000, 0.2
CONTRARY_WORDS = {"NEXT": "previous", "PREV": "next"}  # a few pages are labelled by date order, against their own words
CAUTION = 0.6  # added to the log-odds of OTHER, since the invented pages make pagers seem more common than they are


@dataclass(slots=True)
class Example:
    label: str
    row: Features
    weight: float


@dataclass(slots=True)
class LabelledPage:
    url: str
    content: str
    labels: list[str]
    site: str
    examples: list[Example]


def read_labelled_pages(path: Path) -> Iterator[LabelledPage]:
    """JSON lines with `url`, `content` and `links`. A page whose labels do not match its links is left out."""
    split_host = tldextract.TLDExtract(suffix_list_urls=())
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        for line in map(json.loads, lines):
            # By name alone, so that a site's subdomains and its twins in other countries stay together.
            page = LabelledPage(line["url"], line["content"], line["links"], split_host(line["url"]).domain, [])
            document = open_page(page.url, page.content)
            if len(clickables(document)) == len(page.labels):
                page.examples = list(_examples(page, document))
                yield page


def _examples(page: LabelledPage, document: Document) -> Iterator[Example]:
    """Each control as it is, and as it would be with no class names, so that the model does not depend on them."""
    controls = read_controls(document, clickables(document))
    yield from _described(document, controls, page.labels, 1)
    etree.strip_attributes(document.root, "class", "id", "aria-label")
    unnamed = [replace(control, marks=frozenset()) if control.text else control for control in controls]
    yield from _described(document, unnamed, page.labels, BLINDED_WEIGHT)


def _described(document: Document, controls: list[Control], labels: list[str], weight: float) -> Iterator[Example]:
    for control, row in zip(controls, describe(document, controls), strict=True):
        if CONTRARY_WORDS.get(labels[control.position]) not in control.words:
            yield Example(labels[control.position], row, weight)


@cache
def _invented_examples() -> list[Example]:
    examples: list[Example] = []
    for page in invented_pages(INVENTED_PAGES):
        document = open_page(page.url, page.content)
        examples += _described(document, read_controls(document, clickables(document)), page.labels, INVENTED_WEIGHT)
    return examples


def fit(pages: list[LabelledPage]) -> Forest:
    weights: defaultdict[tuple[str, tuple[tuple[str, float], ...]], float] = defaultdict(float)
    for example in [example for page in pages for example in page.examples] + _invented_examples():
        weights[example.label, tuple(example.row.items())] += example.weight
    rows = [dict(items) for _, items in weights]
    names = sorted({name for row in rows for name in row})
    trees = GradientBoostingClassifier(
        n_estimators=80,
        learning_rate=0.12,
        max_depth=5,
        max_features=0.12,
        min_samples_leaf=10,
        init="zero",
        random_state=0,
    )
    # What one site repeats on every card or page is no more evidence than a few sightings on several sites.
    trees.fit(to_matrix(rows, names), [label for label, _ in weights], [min(3, weight) for weight in weights.values()])
    forest = Forest.from_estimator(trees, names)
    forest.bias[forest.labels == "OTHER"] = CAUTION
    return forest


def validate(model: Forest, unseen: list[LabelledPage]) -> str:
    """Scores every link of every page."""
    by_site: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)  # of (right, found) labels
    for page in unseen:
        found = find_pagination(open_page(page.url, page.content), model).labels
        by_site[page.site].update(zip(page.labels, found, strict=True))
    if not by_site:
        return "There are too few sites to set any aside."
    sites = list(by_site.values())
    truth, found = map(list, zip(*sum(sites, Counter()).elements(), strict=True))
    table = classification_report(truth, found, labels=["PAGE", "NEXT", "PREV"], digits=3, zero_division=0)
    chance = random.Random(0)
    low, *_, high = quantiles([_macro_f1(chance.choices(sites, k=len(sites))) for _ in range(RESAMPLES)], n=40)
    return (
        f"{len(unseen)} pages of {len(sites)} sites were set aside\n{table}\n"
        f"Macro F1 over PAGE and NEXT: {_macro_f1(sites):.3f} (95% interval over sites: {low:.3f} to {high:.3f})"
    )


def _is_set_aside(site: str) -> bool:
    return int(hashlib.sha1(f"aside{site}".encode()).hexdigest(), 16) % 4 == 0


def _macro_f1(sites: list[Counter[tuple[str, str]]]) -> float:
    counts = sum(sites, Counter())
    return fmean(
        2 * counts[label, label] / max(1, sum(count * pair.count(label) for pair, count in counts.items()))
        for label in ("PAGE", "NEXT")
    )


def train(pages: Path, model: Path) -> None:
    """Train on three quarters of the sites in PAGES, write MODEL, and score it on the other sites."""
    labelled = list(read_labelled_pages(pages))
    forest = fit([page for page in labelled if not _is_set_aside(page.site)])
    print(validate(forest, [page for page in labelled if _is_set_aside(page.site)]))
    with model.open("wb") as file:
        forest.save(file)


if __name__ == "__main__":
    typer.run(train)
