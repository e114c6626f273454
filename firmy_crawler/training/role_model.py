"""Learns corrections to the rules' weights, so that with little data the model stays close to the rules."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from ..candidates import Candidate
from ..roles.options import Option
from ..roles.scoring import Weights, rule_weights, score_options, sections_of
from .examples import Example, right_answer

_ROUNDS = 3
_INVENTED_WEIGHT = 0.12  # against 1 for a real site
_FREEDOM = 0.4  # the inverse strength of the pull towards the rules
_UNPENALISED = 10.0  # a feature scaled up this much is all but free of that pull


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


def fit_roles(samples: Iterable[Sample]) -> dict[str, dict[str, float]]:
    """Labels are per value, not per mention, so fitting alternates with picking each value's best mention."""
    samples = list(samples)
    rules = weights = rule_weights()
    sections: dict[str, dict[str, float]] = {}
    for _ in range(_ROUNDS):
        rows = [
            [*sample.features, *sorted(max(sample.mentions, key=lambda own: weights.total(sample.question, own)))]
            for sample in samples
        ]
        vectoriser = DictVectorizer()
        matrix = vectoriser.fit_transform(
            {f"{section} {feature}": 1 for section in sections_of(sample.question) for feature in row}
            for sample, row in zip(samples, rows, strict=True)
        )
        prior = np.array(
            [[rules.total(sample.question, row) * _UNPENALISED] for sample, row in zip(samples, rows, strict=True)]
        )
        model = LogisticRegression(
            C=_FREEDOM, fit_intercept=False, solver="liblinear", random_state=0, tol=1e-6, max_iter=500
        )
        model.fit(
            hstack([prior, matrix], format="csr"),
            [sample.answer for sample in samples],
            [sample.weight for sample in samples],
        )
        trust, *corrections = model.coef_[0]
        sections = {
            section: {feature: weight * trust * _UNPENALISED for feature, weight in listed.items()}
            for section, listed in rules.sections.items()
        }
        for name, correction in zip(vectoriser.feature_names_, corrections, strict=True):
            section, feature = name.split(" ", 1)
            listed = sections.setdefault(section, {})
            listed[feature] = listed.get(feature, 0.0) + correction
        weights = Weights(sections)
    return {
        section: {feature: round(weight, 2) for feature, weight in listed.items() if abs(weight) >= 0.02}
        for section, listed in sections.items()
    }
