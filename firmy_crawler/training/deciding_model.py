"""Fits the deciding model's boosted trees, on scores that weights gave to sites they had not seen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.ensemble import GradientBoostingClassifier

from ..extraction.models.deciding import FORESTS, Row, Tree, rows_of
from ..extraction.scoring.options import Option
from .sites.answers import lessons
from .sites.examples import Example

# Deeper trees, or trees that also saw the weights' features, did worse on real sites.
_SETTINGS = {"n_estimators": 30, "learning_rate": 0.07, "max_depth": 2, "max_features": 0.5, "subsample": 0.7}
_LEAST_IN_LEAF = 15.0  # sites' worth of rows


@dataclass(slots=True)
class Case:
    example: Example
    forest: str
    row: Row
    answer: bool
    weight: float


def cases_of(example: Example, options: list[Option]) -> Iterator[Case]:
    known = lessons(example, options)
    for option, question, row in rows_of(options):
        if lesson := known.get((option, question)):
            row["invented"] = example.source == "invented"  # lets the trees set those sites' quirks apart
            yield Case(example, FORESTS[question], row, *lesson)


class _LinearScore(BaseEstimator):  # type: ignore[misc]
    """What the boosting starts from: the first column."""

    def fit(self, *_: Any, sample_weight: Any = None) -> Self:
        return self

    def predict_proba(self, matrix: Any) -> Any:
        return expit(np.outer(matrix[:, 0], [-1.0, 1.0]))


def fit_forests(cases: Iterable[Case], seed: int) -> dict[str, list[Tree]]:
    by_forest: dict[str, list[Case]] = {}
    for case in cases:
        by_forest.setdefault(case.forest, []).append(case)
    return {name: _fit(own, seed) for name, own in by_forest.items()}


def _fit(cases: list[Case], seed: int) -> list[Tree]:
    weights = np.array([case.weight for case in cases])
    if len({case.answer for case in cases}) < 2 or weights.sum() < 4 * _LEAST_IN_LEAF:
        return []
    names = ["score", *sorted({name for case in cases for name in case.row} - {"score"})]
    matrix = np.array([[case.row.get(name, 0) for name in names] for case in cases], np.float32)
    model = GradientBoostingClassifier(
        init=_LinearScore(), min_weight_fraction_leaf=_LEAST_IN_LEAF / weights.sum(), random_state=seed, **_SETTINGS
    ).fit(matrix, [case.answer for case in cases], weights)
    return [_plain(estimator.tree_, 0, names, model.learning_rate) for (estimator,) in model.estimators_]


def _plain(tree: Any, node: int, names: list[str], rate: float) -> Tree:
    if tree.children_left[node] < 0:
        # Newton's step is huge in a leaf of values that the weights were all but sure of.
        return round(rate * float(np.clip(tree.value[node, 0, 0], -4, 4)), 3)
    branches = (_plain(tree, side[node], names, rate) for side in (tree.children_left, tree.children_right))
    return [names[tree.feature[node]], round(float(tree.threshold[node]), 2), *branches]
