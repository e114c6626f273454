"""Fits the model that judges values, with scikit-learn's logistic regression."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression

from ..extraction.scoring.decision import choose_operator
from ..extraction.scoring.detail_features import describe_details
from ..extraction.scoring.features import Operator, SiteLayout
from ..extraction.scoring.identity_features import describe_identity
from ..extraction.scoring.model import SEAT, Model, sections_of
from ..extraction.scoring.options import Features, Option, options_of
from ..vocabulary import vocabulary
from .sites.examples import Example, right_answer

Sections = dict[str, dict[str, float]]

_WORD_FEATURES = ("w:", "hw:", "b:")
_MOST_ALIKE = 5  # samples with the same question and answer that count in full on one site, such as a list of dealers
_ROUNDS = 2
_C = 0.4  # the inverse strength of the penalty on weights
# Of thousands of features some fit a small corpus by chance, so those that have no prior weight are penalised more.
_SCALE_WITHOUT_PRIOR = 0.5
_LEAST_WEIGHT = 0.03


class Sample(NamedTuple):
    example: Example
    option: Option
    question: str
    features: Features
    answer: bool
    weight: float


def prior() -> Model:
    return Model(vocabulary("prior_weights", "firmy_crawler.training"))


def is_word(feature: str) -> bool:
    return feature.startswith(_WORD_FEATURES)


def samples_of(example: Example, start: Model, every_person: bool = False) -> list[Sample]:
    """Returns a sample for each question that a site's labels answer."""
    options = options_of(example.documents, example.candidates)
    site = SiteLayout(example.id, example.documents, options)
    described = describe_identity(site, every_person)
    # The second pass takes the operator from the labels. Where they are silent, it takes the choice of `start`.
    operator = [
        next((one for one in described if one.field == field and right_answer(example, one, one.kind)), None)
        if field in example.labels
        else choose_operator(site, start)[index]
        for index, field in enumerate(("company_name", "company_in"))
    ]
    described |= describe_details(site, Operator(*operator))
    samples = [
        Sample(example, option, question, features, answer, example.weight)
        for option, features in described.items()
        for question in ((option.kind, SEAT) if option.kind == "addresses" else (option.kind,))
        if (answer := right_answer(example, option, question)) is not None
    ]
    alike = Counter((one.question, one.answer) for one in samples)
    return [one._replace(weight=one.weight * min(1, _MOST_ALIKE / alike[one.question, one.answer])) for one in samples]


def fit_model(samples: list[Sample], start: Model, stems: frozenset[str]) -> Sections:
    """Returns the fitted weights. Of a page's words, only `stems` may get a weight.

    The score that `start` gives is one column of the regression, so a feature that the samples say little about keeps
    its share of that score. Labels are for values and not for mentions, so each round fits on the mentions that were
    best in the round before.
    """
    # The matrix has a row for each mention, and a column for each feature of each question.
    columns: dict[tuple[str, str], int] = {}
    indices: list[int] = []
    row_ends, sample_of_row = [0], []
    for number, sample in enumerate(samples):
        for own in sample.features.of_mentions.values():
            names = sorted([*sample.features.of_value, *own])
            indices += [columns.setdefault((sample.question, name), len(columns)) for name in names]
            row_ends.append(len(indices))
            sample_of_row.append(number)
    mentions = csr_array((np.ones(len(indices)), np.array(indices, np.int32), np.array(row_ends, np.int32)))
    first_rows = np.unique(sample_of_row, return_index=True)[1]
    to_parameters, parameters = _parameters(list(columns), stems)
    started = weights = np.array([start.weights(question).get(name, 0.0) for question, name in columns])
    regression = LogisticRegression(C=_C, fit_intercept=False, solver="liblinear", tol=1e-3, random_state=0)
    for _ in range(_ROUNDS):
        best = mentions[np.lexsort((-(mentions @ weights), sample_of_row))[first_rows]]
        matrix = hstack([csr_array((best @ started)[:, None]), best @ to_parameters], format="csr")
        regression.fit(matrix, [one.answer for one in samples], [one.weight for one in samples])
        trust, fitted = regression.coef_[0, 0], regression.coef_[0, 1:]
        weights = trust * started + to_parameters @ fitted

    sections = {
        section: {name: trust * weight for name, weight in listed.items()} for section, listed in start.sections.items()
    }
    for (section, name, scale), weight in zip(parameters, fitted, strict=True):
        listed = sections.setdefault(section, {})
        listed[name] = listed.get(name, 0.0) + scale * weight
    return {
        section: {name: round(float(weight), 2) for name, weight in listed.items() if abs(weight) >= _LEAST_WEIGHT}
        for section, listed in sections.items()
    }


def _parameters(
    columns: list[tuple[str, str]], stems: frozenset[str]
) -> tuple[csr_array, list[tuple[str, str, float]]]:
    """Returns the matrix that maps columns to the parameters to fit, and each one's section, feature and scale."""
    with_prior = {name for listed in prior().sections.values() for name in listed}
    parameters: dict[tuple[str, str, float], int] = {}
    entries = []
    for column, (question, name) in enumerate(columns):
        if not is_word(name) or name.partition(":")[2] in stems:
            scale = 1.0 if name in with_prior else _SCALE_WITHOUT_PRIOR
            for section in sections_of(question):
                entries.append((scale, column, parameters.setdefault((section, name, scale), len(parameters))))
    scales, *places = zip(*entries, strict=True)
    return csr_array((scales, np.array(places, np.int32)), (len(columns), len(parameters))), list(parameters)
