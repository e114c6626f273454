"""Trains the pagination model: python -m firmy_crawler.listings.training PAGES.jsonl.gz models/pagination.npz"""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import tldextract
import typer
from lxml import etree
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import classification_report, f1_score
from sklearn.model_selection import GroupKFold

from .controls import Control, read_controls
from .forest import Forest, to_matrix
from .markup import Tree, parse
from .pager_features import Features, describe
from .pagination import find_pagination

FOLDS = 5
BLINDED_WEIGHT = 0.15
CONTRARY_WORDS = {"NEXT": "previous", "PREV": "next"}  # a few pages are labelled by date order, against their own words
CAUTION = 1.5  # how much more a vote for OTHER counts: the blinded examples make the trees too ready to see a pager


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
            # By name alone, so that a site's subdomains and its twins in other countries fall into one fold.
            page = LabelledPage(line["url"], line["content"], line["links"], split_host(line["url"]).domain, [])
            tree = parse(page.url, page.content)
            if len(tree.clickables()) == len(page.labels):
                page.examples = list(_examples(page, tree))
                yield page


def _examples(page: LabelledPage, tree: Tree) -> Iterator[Example]:
    """Each control as it is, and as it would be with fewer cues, so that the model depends on none of them."""

    def examples(controls: list[Control], weight: float) -> Iterator[Example]:
        for control, row in zip(controls, describe(tree, controls), strict=True):
            label = page.labels[control.position]
            if CONTRARY_WORDS.get(label) not in control.words:
                yield Example(label, row, weight)

    controls = read_controls(tree, tree.clickables())
    yield from examples(controls, 1)
    yield from examples([replace(control, url=None) for control in controls], BLINDED_WEIGHT)
    etree.strip_attributes(tree.root, "class", "id", "aria-label")
    unnamed = [replace(control, marks=frozenset()) if control.text else control for control in controls]
    yield from examples(unnamed, BLINDED_WEIGHT)
    yield from examples([control for control in unnamed if control.number is None], BLINDED_WEIGHT)


def fit(pages: list[LabelledPage]) -> Forest:
    examples = [example for page in pages for example in page.examples]
    weights = [example.weight for example in examples]
    names = sorted({name for example in examples for name in example.row})
    trees = ExtraTreesClassifier(80, max_features=0.15, min_samples_leaf=2, random_state=0)
    trees.fit(to_matrix([example.row for example in examples], names), [example.label for example in examples], weights)
    forest = Forest.from_estimator(trees, names)
    forest.votes[:, forest.labels == "OTHER"] *= CAUTION
    return forest


def validate(pages: list[LabelledPage]) -> str:
    """Scores every link of every page with a model that has not seen the page's site."""
    truth, found = [], []
    folds = GroupKFold(FOLDS, shuffle=True, random_state=0)
    for seen, unseen in folds.split(pages, groups=[page.site for page in pages]):
        model = fit([pages[index] for index in seen])
        for page in (pages[index] for index in unseen):
            truth += page.labels
            found += find_pagination(parse(page.url, page.content), model).labels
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
