"""Compares vectorisers and classifiers for text blocks by grid search, on accuracy and speed.

A block is a line of a page, or a part of a long one. Its kind is company `details`, opening `hours` or `other`.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sklearn.ensemble import GradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from ..errors import FirmyError
from ..extraction.models.tagger import BlockClassifier
from .examples import Example
from .text_models import common_words, fit_blocks, labelled_blocks

_BLOCKS_PER_PAGE = 20  # speed is measured in batches of about one page, as a crawl would call it
_CLASSIFIERS: list[tuple[Any, dict[str, list[Any]]]] = [
    (LinearSVC(max_iter=3000, random_state=0), {"loss": ["hinge", "squared_hinge"]}),
    (MultinomialNB(), {"alpha": [0.001, 0.05, 0.5], "fit_prior": [True, False]}),
    (GradientBoostingClassifier(max_features="sqrt", random_state=0), {"n_estimators": [100, 300]}),
]


class Trial(NamedTuple):
    """The accuracy and speed of one method of classifying blocks."""

    method: str
    precision: float
    recall: float
    f1: float
    microseconds: int  # for one block
    settings: str


def _block_rows(examples: list[Example]) -> list[tuple[str, str, str]]:
    """Returns the text, the kind and the site's id of every block."""
    return [(text, kind, example.id) for example in examples for text, kind in labelled_blocks(example).items()]


def compare_classifiers(examples: list[Example]) -> Iterator[Trial]:
    """Yields the accuracy and speed of each pair of vectoriser and classifier, and lastly of the shipped method.

    Each pair is fitted on three quarters of the sites, and tested on the rest.
    """
    if len(examples) < 20:
        raise FirmyError("The comparison needs at least 20 labelled sites.")
    training = [example for index, example in enumerate(examples) if index % 4]
    texts, kinds, sites = zip(*_block_rows(training), strict=True)
    test_texts, test_kinds, _ = zip(*_block_rows(examples[::4]), strict=True)

    def measure(method: str, settings: str, predict: Callable[[tuple[str, ...]], Any]) -> Trial:
        """Measures a fitted method's accuracy and speed on the test blocks."""
        start = time.process_time()
        batches = range(0, len(test_texts), _BLOCKS_PER_PAGE)
        predicted = [kind for first in batches for kind in predict(test_texts[first : first + _BLOCKS_PER_PAGE])]
        spent = (time.process_time() - start) / len(test_texts) * 1e6
        precision, recall, f1, _ = precision_recall_fscore_support(
            test_kinds, predicted, average="weighted", zero_division=0
        )
        return Trial(method, precision, recall, f1, round(spent), settings)

    for classifier, grid in _CLASSIFIERS:
        for vectoriser in (CountVectorizer(), TfidfVectorizer()):
            search = GridSearchCV(
                Pipeline([("vectoriser", vectoriser), ("classifier", classifier)]),
                {"vectoriser__analyzer": ["word", "char", "char_wb"]}
                | {f"classifier__{name}": values for name, values in grid.items()},
                scoring="f1_weighted",
                cv=GroupKFold(5),
                n_jobs=-1,
            )
            # A setting that does not converge only gets a lower score, so the user need not be warned.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                search.fit(texts, kinds, groups=sites)
            settings = ", ".join(f"{name.partition('__')[2]}={value}" for name, value in search.best_params_.items())
            yield measure(f"{type(vectoriser).__name__} + {type(classifier).__name__}", settings, search.predict)
    ours = BlockClassifier(fit_blocks(training, common_words(training)))
    yield measure(
        "CountVectorizer + LogisticRegression",
        "word starts and number shapes (used)",
        lambda batch: list(map(ours.classify, batch)),
    )
