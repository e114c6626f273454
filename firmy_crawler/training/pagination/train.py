"""Trains the pagination model: python -m firmy_crawler.training.pagination.train PAGES.jsonl.gz MODEL.npz

A control is a link or button that may belong to a pager. An example is one control's features, with its weight and its
label: PAGE, PREV, NEXT or OTHER.
"""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import tldextract
import typer
from lxml import etree
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import classification_report, f1_score
from sklearn.model_selection import GroupKFold

from ...extraction.reading.document import Document
from ...extraction.reading.page import open_page
from ...sources.directories.elements import clickables
from ...sources.directories.pagination.controls import Control, read_controls
from ...sources.directories.pagination.features import Features, describe
from ...sources.directories.pagination.forest import Forest, to_matrix
from ...sources.directories.pagination.labelling import find_pagination
from .invented_pagers import invented_pages

FOLDS = 5
NO_CLASS_NAMES_WEIGHT = 0.1
HEAVIEST_EXAMPLE = 3
INVENTED_PAGES, INVENTED_WEIGHT = 1500, 0.2
CONTRARY_WORDS = {"NEXT": "previous", "PREV": "next"}  # a few pages are labelled by date order, against their own words
OTHER_BIAS = 0.6  # is added to the log-odds, since the invented pages make pagers seem more common than they are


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
    """Yields the pages in a JSON Lines file with `url`, `content` and `links`, which has a label for each link.

    A page is skipped if it has a different number of links and labels.
    """
    split_host = tldextract.TLDExtract(suffix_list_urls=())
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        for line in map(json.loads, lines):
            # The site is the domain without its suffix, so example.cz and shop.example.de share a fold.
            page = LabelledPage(line["url"], line["content"], line["links"], split_host(line["url"]).domain, [])
            document = open_page(page.url, page.content)
            if len(clickables(document)) == len(page.labels):
                page.examples = list(_examples(page, document))
                yield page


def _examples(page: LabelledPage, document: Document) -> Iterator[Example]:
    """Yields two examples for each control, with and without class names, so that the model does not depend on them."""
    controls = read_controls(document, clickables(document))
    yield from _described(document, controls, page.labels, 1)
    etree.strip_attributes(document.root, "class", "id", "aria-label")
    unnamed = [replace(control, marks=frozenset()) if control.text else control for control in controls]
    yield from _described(document, unnamed, page.labels, NO_CLASS_NAMES_WEIGHT)


def _described(document: Document, controls: list[Control], labels: list[str], weight: float) -> Iterator[Example]:
    """Yields an example for each control, except one labelled NEXT that says "previous", or the other way round."""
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
    """Fits the trees to the pages and the invented pagers. Equal examples are merged by adding their weights."""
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
    # The cap keeps a control that one site repeats on every card from outweighing other sites' controls.
    trees.fit(
        to_matrix(rows, names),
        [label for label, _ in weights],
        [min(HEAVIEST_EXAMPLE, weight) for weight in weights.values()],
    )
    forest = Forest.from_estimator(trees, names)
    forest.bias[forest.labels == "OTHER"] = OTHER_BIAS
    return forest


def validate(pages: list[LabelledPage]) -> str:
    """Cross-validates the model with folds by site, and returns a report of precision, recall and F1 for each label."""
    truth, found = [], []
    folds = GroupKFold(FOLDS, shuffle=True, random_state=0)
    for seen, unseen in folds.split(pages, groups=[page.site for page in pages]):
        model = fit([pages[index] for index in seen])
        for page in (pages[index] for index in unseen):
            truth += page.labels
            found += find_pagination(open_page(page.url, page.content), model).labels
    table = classification_report(truth, found, labels=["PAGE", "NEXT", "PREV"], digits=3, zero_division=0)
    macro = f1_score(truth, found, labels=["PAGE", "NEXT"], average="macro")
    sites = len({page.site for page in pages})
    return f"{len(pages)} pages, {sites} sites, {FOLDS} folds\n{table}\nMacro F1 over PAGE and NEXT: {macro:.3f}"


def train(pages: Path, model: Path) -> None:
    """Validate by site, then train on all PAGES and write MODEL."""
    labelled = list(read_labelled_pages(pages))
    print(validate(labelled))
    forest = fit(labelled)
    with model.open("wb") as file:
        forest.save(file)


if __name__ == "__main__":
    typer.run(train)
