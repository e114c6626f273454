"""Learns corrections to the rules' weights, so that with little data the model stays close to the rules."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer

from ..extraction.candidates.candidate import Candidate
from ..extraction.scoring.options import Option
from ..extraction.scoring.scores import Weights, rule_weights, score_options, sections_of
from .examples import Example, right_answer

_ROUNDS = 3
_INVENTED_WEIGHT = 0.15  # against 1 for a real site
_INVERSE_PENALTY = 0.04  # for leaving the rules' weights; more fits the corpus better and new sites worse
_UNFORESEEN = 0.5

Floats = NDArray[np.float64]


@dataclass(slots=True)
class Sample:
    question: str
    features: list[str]
    mentions: list[set[str]]
    answer: bool
    weight: float


def samples_of(example: Example, candidates: list[Candidate]) -> list[Sample]:
    samples = []

    def observe(option: Option, question: str, features: list[str], mentions: dict[Candidate, set[str]]) -> None:
        if (answer := right_answer(example, option, question)) is not None:
            samples.append(
                Sample(question, features, list(mentions.values()), answer, 1 if example.is_real else _INVENTED_WEIGHT)
            )

    score_options(example.id, example.documents, candidates, rule_weights(), observe)
    # A list of a hundred dealers is one lesson, not a hundred.
    counts = dict.fromkeys((sample.question for sample in samples), 0)
    for sample in samples:
        counts[sample.question] += 1
    for sample in samples:
        sample.weight *= min(1.0, 6 / counts[sample.question])
    return samples


def _scale(section: str, feature: str) -> float:
    """Of hundreds of features some fit a small corpus by chance, so those that the rules ignore are held back more."""
    return 1.0 if feature in rule_weights().sections.get(section, ()) else _UNFORESEEN


def _corrections(matrix: Any, prior: Floats, answers: Floats, weights: Floats) -> Floats:
    """Logistic regression on top of a fixed score, which scikit-learn's has no place for."""

    def loss(corrections: Floats) -> tuple[float, Floats]:
        scores = prior + matrix @ corrections
        error = weights @ (np.logaddexp(0, scores) - answers * scores) + corrections @ corrections / (
            2 * _INVERSE_PENALTY
        )
        return float(error), matrix.T @ (weights * (expit(scores) - answers)) + corrections / _INVERSE_PENALTY

    return np.asarray(minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B").x)


def fit_roles(samples: Iterable[Sample]) -> dict[str, dict[str, float]]:
    """Labels are per value, not per mention, so fitting alternates with picking each value's best mention."""
    samples = list(samples)
    answers, importance = np.array([(sample.answer, sample.weight) for sample in samples], float).T
    rules = weights = rule_weights()
    for _ in range(_ROUNDS):
        rows = [
            (sample.question, [*sample.features, *max(sample.mentions, key=partial(weights.total, sample.question))])
            for sample in samples
        ]
        vectoriser = DictVectorizer()
        matrix = vectoriser.fit_transform(
            {
                f"{section} {feature}": _scale(section, feature)
                for section in sections_of(question)
                for feature in sorted(row)
            }
            for question, row in rows
        )
        corrections = _corrections(matrix, np.array([rules.total(*row) for row in rows]), answers, importance)
        sections = {section: dict(listed) for section, listed in rules.sections.items()}
        for name, correction in zip(vectoriser.feature_names_, corrections, strict=True):
            section, feature = name.split(" ", 1)
            listed = sections.setdefault(section, {})
            listed[feature] = listed.get(feature, 0.0) + correction * _scale(section, feature)
        weights = Weights(sections)
    return {
        section: {feature: round(weight, 2) for feature, weight in listed.items() if abs(weight) >= 0.02}
        for section, listed in weights.sections.items()
    }
