"""Learns corrections to given weights, so that with little data the model stays close to what is already known."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from ..extraction.scoring.options import Option
from ..extraction.scoring.weights import Sections, Weights, rule_weights, sections_of
from .sites.answers import lessons
from .sites.examples import Example

_ROUNDS = 3
_INVERSE_PENALTY = 0.4  # for leaving the given weights
_WORDS = ("w:", "hw:", "b:")  # the features that are words of a page
_UNFORESEEN = 0.5
_QUIRKS = {"real": 0.0, "written": 0.5, "invented": 1.0}
_FORESEEN = {feature for listed in rule_weights().sections.values() for feature in listed}
_LEAST_WEIGHT = 0.03

Floats = NDArray[np.float64]


@dataclass(slots=True)
class Sample:
    example: Example
    question: str
    option: Option
    answer: float  # the chance that it is yes: 0 or 1 where a label says so
    weight: float


def samples_of(example: Example, options: list[Option]) -> Iterator[Sample]:
    for (option, question), (answer, weight) in lessons(example, options).items():
        yield Sample(example, question, option, answer, weight)


def is_word(feature: str) -> bool:
    return feature.startswith(_WORDS)


class RoleFitter:
    """Turns the samples into a matrix once, with a row for each mention, to fit on any part of them."""

    def __init__(self, samples: list[Sample], start: Weights, stems: frozenset[str]) -> None:
        """Of a page's words, only `stems` may get a weight."""
        self.samples, self.start = samples, start
        columns: dict[tuple[str, str, str], int] = {}
        indexes: list[int] = []
        ends, firsts = [0], []
        for sample in samples:
            firsts.append(len(ends) - 1)
            source, question = sample.example.source, sample.question
            for own in sample.option.settings.values():
                features = [*sample.option.features, *own]
                indexes += [columns.setdefault((source, question, name), len(columns)) for name in sorted(features)]
                ends.append(len(indexes))
        self.matrix = csr_array((np.ones(len(indexes)), indexes, ends), (len(ends) - 1, len(columns)))
        self.groups = np.repeat(np.arange(len(samples)), np.diff([*firsts, len(ends) - 1]))
        self.firsts = np.array(firsts, int)
        self.given = np.array([start.of(question).get(name, 0.0) for _, question, name in columns])
        # Questions share sections, so that what is learnt of a phone's owner also holds for an address's.
        # Sites that are not real also get weights of their own, which take up their quirks and are then thrown away.
        self.names: dict[tuple[str, str, str], int] = {}
        shares = [
            (_scale(name) * share, column, self.names.setdefault((owner, section, name), len(self.names)))
            for (source, question, name), column in columns.items()
            if not is_word(name) or name.partition(":")[2] in stems
            for section in sections_of(question)
            for owner, share in (("", 1.0), (source, _QUIRKS[source] * (section == "any")))
            if share
        ]
        scales, *places = zip(*shares, strict=True) if shares else ((), (), ())
        self.shares = csr_array((scales, places), (len(columns), len(self.names)))

    def fit(self, examples: set[Example]) -> Sections:
        """Labels are per value, not per mention, so fitting alternates with picking each value's best mention."""
        used = np.array([sample.example in examples for sample in self.samples], bool)
        answers, weights = np.array([(sample.answer, sample.weight) for sample in self.samples], float)[used].T
        corrections = np.zeros(len(self.names))
        for _ in range(_ROUNDS):
            scores = self.matrix @ (self.given + self.shares @ corrections)
            best = self.matrix[np.lexsort((-scores, self.groups))[self.firsts][used]]
            corrections = self._corrections(best, answers, weights, corrections)
        sections = {section: dict(listed) for section, listed in self.start.sections.items()}
        for (owner, section, name), correction in zip(self.names, corrections.tolist(), strict=True):
            if not owner:
                listed = sections.setdefault(section, {})
                listed[name] = listed.get(name, 0.0) + correction * _scale(name)
        return {
            section: {name: round(weight, 2) for name, weight in listed.items() if abs(weight) >= _LEAST_WEIGHT}
            for section, listed in sections.items()
        }

    def _corrections(self, matrix: csr_array, answers: Floats, weights: Floats, first: Floats) -> Floats:
        """Logistic regression on top of a fixed score, which scikit-learn's has no place for."""

        def loss(corrections: Floats) -> tuple[float, Floats]:
            scores = matrix @ (self.given + self.shares @ corrections)
            error = weights @ (np.logaddexp(0, scores) - answers * scores)
            slope = self.shares.T @ (matrix.T @ (weights * (expit(scores) - answers)))
            return error + corrections @ corrections / (2 * _INVERSE_PENALTY), slope + corrections / _INVERSE_PENALTY

        return np.asarray(minimize(loss, first, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x)


def _scale(feature: str) -> float:
    """Of thousands of features some fit a small corpus by chance, so those that the rules ignore are held back more."""
    return 1.0 if feature in _FORESEEN else _UNFORESEEN
