"""Trains the pagination model: python -m firmy_crawler.training.pagination.train PAGES.jsonl.gz MODEL.npz

A control is a link or button that may belong to a pager. An example is a control's label and features, with a weight.
"""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import tldextract
import typer
from lxml import etree
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics import classification_report, f1_score
from sklearn.model_selection import GroupKFold

from ...extraction.reading.page import open_page
from ...sources.directories.pager_controls import read_controls
from ...sources.directories.pager_features import set_features
from ...sources.directories.pagination import Forest, find_pagination
from .invented_pagers import LabelledPage, invented_pages

Example = tuple[str, tuple[tuple[str, float], ...], float]
FOLDS = 5
INVENTED_PAGES, INVENTED_WEIGHT, NO_CLASS_NAMES_WEIGHT = 1500, 0.2, 0.1
HEAVIEST_EXAMPLE = 3  # A control that one site repeats on every card must not outweigh other sites' controls.
CONTRARY_WORDS = {"NEXT": "previous", "PREV": "next"}  # a few pages are labelled by date order, against their own words
OTHER_BIAS = 0.6  # is added to the log-odds, since the invented pages make pagers seem more common than they are
TREE_OPTIONS = {"n_estimators": 80, "learning_rate": 0.12, "max_depth": 5, "max_features": 0.12, "min_samples_leaf": 10}


def read_labelled_pages(path: Path) -> Iterator[LabelledPage]:
    """Yields the pages of a JSON Lines file, except those whose `links` does not have one label for each link."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        for line in map(json.loads, lines):
            if len(list(open_page(line["url"], line["content"]).root.iter("a", "button"))) == len(line["links"]):
                yield LabelledPage(line["url"], line["content"], line["links"])


def page_examples(page: LabelledPage, weight: float, has_class_names: bool = True) -> Iterator[Example]:
    """Yields an example for each control of the page, except a control whose words contradict its label."""
    document = open_page(page.url, page.content)
    controls = read_controls(document)
    if not has_class_names:
        etree.strip_attributes(document.root, "class", "id", "aria-label")
        for control in controls:
            control.marks = frozenset() if control.text else control.marks
    set_features(document, controls)
    for control in controls:
        if CONTRARY_WORDS.get(label := page.labels[control.position]) not in control.words:
            yield label, tuple(control.features.items()), weight


def fit(examples: list[Example]) -> Forest:
    """Fits the trees and returns them as plain arrays. Equal examples are merged by adding their weights."""
    weights: defaultdict[tuple[str, tuple[tuple[str, float], ...]], float] = defaultdict(float)
    for label, features, weight in examples:
        weights[label, features] += weight
    vectorizer = DictVectorizer(sparse=False)
    matrix = vectorizer.fit_transform(dict(features) for _, features in weights)
    model = GradientBoostingClassifier(init="zero", random_state=0, **TREE_OPTIONS)
    model.fit(matrix, [label for label, _ in weights], np.minimum(list(weights.values()), HEAVIEST_EXAMPLE))
    trees = [member.tree_ for member in model.estimators_.flat]
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    children = []
    for root, tree in zip(roots, trees, strict=True):
        pairs = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
    return Forest(
        names=np.array(vectorizer.feature_names_, dtype=str),
        labels=model.classes_.astype(str),
        bias=np.where(model.classes_ == "OTHER", OTHER_BIAS, 0).astype(np.float32),
        roots=roots.reshape(model.estimators_.shape).astype(np.int32),
        depth=np.array(model.max_depth, dtype=np.int32),
        feature=np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int32),
        threshold=np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
        children=np.concatenate(children).astype(np.int32),
        value=np.concatenate([tree.value.ravel() * model.learning_rate for tree in trees]).astype(np.float32),
    )


def train(pages: Path, model: Path) -> None:
    """Cross-validate with folds by site, then train on all PAGES and write MODEL."""
    labelled = list(read_labelled_pages(pages))
    invented = [example for page in invented_pages(INVENTED_PAGES) for example in page_examples(page, INVENTED_WEIGHT)]
    real = [[*page_examples(page, 1), *page_examples(page, NO_CLASS_NAMES_WEIGHT, False)] for page in labelled]
    # The site is the domain without its suffix, so example.cz and shop.example.de share a fold.
    split_host = tldextract.TLDExtract(suffix_list_urls=())
    sites = [split_host(page.url).domain for page in labelled]
    truth, found = [], []
    for seen, unseen in GroupKFold(FOLDS, shuffle=True, random_state=0).split(labelled, groups=sites):
        forest = fit([example for index in seen for example in real[index]] + invented)
        for page in (labelled[index] for index in unseen):
            truth += page.labels
            found += find_pagination(open_page(page.url, page.content), forest).labels
    print(f"{len(labelled)} pages, {len(set(sites))} sites, {FOLDS} folds")
    print(classification_report(truth, found, labels=["PAGE", "NEXT", "PREV"], digits=3, zero_division=0))
    print(f"Macro F1 over PAGE and NEXT: {f1_score(truth, found, labels=['PAGE', 'NEXT'], average='macro'):.3f}")
    with model.open("wb") as file:
        np.savez_compressed(file, **asdict(fit([example for examples in real for example in examples] + invented)))


if __name__ == "__main__":
    typer.run(train)
