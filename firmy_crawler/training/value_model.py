"""Fits the model that judges values, with scikit-learn's logistic regression.

A target is what is predicted: that a value of some kind, such as `phones`, belongs in the record, or that an address is
the `seat`. Weights are stored in named sections, and a target's weight for a feature is the sum over its sections.
An example is a site with its right values, the labels. A sample is one value on such a site with its features and
whether a target is true of it. A mention is one occurrence of a value on a page. The operator is the site's owner.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression

from ..extraction.scoring.decision import choose_operator
from ..extraction.scoring.detail_features import describe_details
from ..extraction.scoring.features import Operator, SiteLayout
from ..extraction.scoring.identity_features import describe_identity
from ..extraction.scoring.model import SEAT, SHARED_SECTION, Model, sections_of
from ..extraction.scoring.options import Features, Option, options_of
from ..vocabulary import vocabulary
from .examples import Example, label_of

Sections = dict[str, dict[str, float]]  # weights in log-odds, by section and then by feature

_MAX_ALIKE = 5  # samples with the same target and label that count in full on one site, such as a list of dealers
_ROUNDS = 2
_C = 0.15  # the inverse strength of the penalty on weights
# A chance fit in the section that all targets share would spoil them all, so its weights are penalised more.
_SHARED_SCALE = 0.5
_MIN_WEIGHT = 0.03  # smaller ones are dropped


class Sample(NamedTuple):
    """One value of a labelled site, and whether a target is true of it."""

    example: Example
    option: Option
    target: str
    features: Features
    label: bool
    weight: float


def prior_model() -> Model:
    """Returns the model with the preset weights in data/prior_weights.toml, which training from scratch starts with."""
    return Model(vocabulary("prior_weights", "firmy_crawler.training"))


def is_word_feature(feature: str) -> bool:
    """Returns whether a feature's name holds the stem of a word from a page, or from an e-mail address before the @."""
    return feature.startswith(("w:", "b:"))


def samples_of(example: Example, start: Model, every_person: bool = False) -> list[Sample]:
    """Returns a sample for each pair of a value and a target of which the site's labels say whether it is true.

    The model `start` chooses the site's company name and IČO if the labels omit them. With `every_person`, people who
    are unlikely to run the site get samples too.
    """
    site = SiteLayout(example.id, example.documents, options_of(example.documents, example.candidates))
    described = describe_identity(site, every_person)
    # The features of the other fields depend on the operator's name and IČO, so those two are chosen first.
    operator = [
        next((one for one in described if one.field == field and label_of(example, one, one.kind)), None)
        if field in example.labels
        else choose_operator(site, start)[index]
        for index, field in enumerate(("company_name", "company_in"))
    ]
    described |= describe_details(site, Operator(*operator))
    samples = [
        Sample(example, option, target, features, label, example.weight)
        for option, features in described.items()
        for target in ((option.kind, SEAT) if option.kind == "addresses" else (option.kind,))
        if (label := label_of(example, option, target)) is not None
    ]
    alike = Counter((one.target, one.label) for one in samples)
    return [one._replace(weight=one.weight * min(1, _MAX_ALIKE / alike[one.target, one.label])) for one in samples]


def fit_model(samples: list[Sample], start: Model, allowed_stems: frozenset[str]) -> Sections:
    """Fits a logistic regression to the samples, starting from the model `start`, and returns the new weights.

    Of a page's words, only `allowed_stems` may get a weight. The score of `start` is one input of the regression, so a
    feature that is rare in the samples keeps about the weight that it had. A value may have many mentions, so the fit
    is repeated, each time on the mention of each value that the previous weights scored highest.
    """
    mentions, sample_of_row, columns = _mention_matrix(samples)
    first_rows = np.unique(sample_of_row, return_index=True)[1]
    to_parameters, parameters = _parameter_matrix(columns, allowed_stems)
    start_weights = weights = np.array([start.weights(target).get(feature, 0.0) for target, feature in columns])
    regression = LogisticRegression(C=_C, fit_intercept=False, solver="liblinear", tol=1e-3, random_state=0)
    for _ in range(_ROUNDS):
        best_mentions = mentions[np.lexsort((-(mentions @ weights), sample_of_row))[first_rows]]
        matrix = hstack([csr_array((best_mentions @ start_weights)[:, None]), best_mentions @ to_parameters], "csr")
        regression.fit(matrix, [one.label for one in samples], [one.weight for one in samples])
        start_share, fitted = regression.coef_[0, 0], regression.coef_[0, 1:]
        weights = start_share * start_weights + to_parameters @ fitted

    sections = {
        section: {feature: start_share * weight for feature, weight in listed.items()}
        for section, listed in start.sections.items()
    }
    for (section, feature), weight in zip(parameters, fitted, strict=True):
        listed = sections.setdefault(section, {})
        listed[feature] = listed.get(feature, 0.0) + _scale_of(section) * weight
    return {
        section: {feature: round(float(weight), 2) for feature, weight in listed.items() if abs(weight) >= _MIN_WEIGHT}
        for section, listed in sections.items()
    }


def _mention_matrix(samples: list[Sample]) -> tuple[csr_array, list[int], list[tuple[str, str]]]:
    """Returns a sparse matrix of features with a row for each mention of each sample, and two lists that describe it.

    The first list has the index of each row's sample, and the second each column's target and feature.
    """
    columns: dict[tuple[str, str], int] = {}
    indices: list[int] = []
    row_ends, sample_of_row = [0], []
    for number, sample in enumerate(samples):
        for of_mention in sample.features.of_mentions.values():
            features = sorted([*sample.features.of_value, *of_mention])
            indices += [columns.setdefault((sample.target, feature), len(columns)) for feature in features]
            row_ends.append(len(indices))
            sample_of_row.append(number)
    matrix = csr_array((np.ones(len(indices)), np.array(indices, np.int32), np.array(row_ends, np.int32)))
    return matrix, sample_of_row, list(columns)


def _parameter_matrix(
    columns: list[tuple[str, str]], allowed_stems: frozenset[str]
) -> tuple[csr_array, list[tuple[str, str]]]:
    """Returns a sparse matrix that turns the regression's parameters into the weights of `columns`, and the parameters.

    A column is a (target, feature), and a parameter is a (section, feature). A feature that holds a word gets no
    parameter unless the word is in `allowed_stems`.
    """
    parameters: dict[tuple[str, str], int] = {}
    entries = [
        (_scale_of(section), column, parameters.setdefault((section, feature), len(parameters)))
        for column, (target, feature) in enumerate(columns)
        if not is_word_feature(feature) or feature.partition(":")[2] in allowed_stems
        for section in sections_of(target)
    ]
    scales, *coordinates = zip(*entries, strict=True)
    return csr_array((scales, np.array(coordinates, np.int32)), (len(columns), len(parameters))), list(parameters)


def _scale_of(section: str) -> float:
    """Returns the factor by which a section's features are scaled for the regression.

    A smaller factor regularises the section's weights more.
    """
    return _SHARED_SCALE if section == SHARED_SECTION else 1.0
