"""Fits the models that give a site its `industry` and its `org_type`, the kind of organisation.

An example is a site with its right labels. The topic model scores each industry from the stems of a site's words.
"""

import math

from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from ..extraction.models.categories import LabelFeatures, Topics, stem_counts, texts_by_part, topic_scores, topic_stems
from ..vocabulary import vocabulary
from .examples import Example

_MIN_WEIGHT = 0.15  # smaller ones only make the file larger and scoring slower
_MIN_STEM_LENGTH = 3
_ADAPTING_PASSES, _ADAPTING_MARGIN, _MAX_ADAPTING_STEP = 3, 0.7, 0.5
_FREQUENCY_SCALE = 0.3  # how common a label is in a small corpus says little about other sites


def fit_topics(examples: list[Example], common: frozenset[str]) -> Topics:
    """Fits a linear SVM on the TF-IDF of the stems in the labelled sites and in data/industry_texts.toml.

    Only the stems of that file and of the `common` words get a weight.
    """
    texts = vocabulary("industry_texts", "firmy_crawler.training")
    rows = [(stem_counts({"body": line}), label) for label, lines in texts.items() for line in lines.splitlines()]
    # Of real pages only common words are kept, so that the model holds no names.
    allowed = set(topic_stems(" ".join([*common, *texts.values()])))
    allowed = {stem for stem in allowed if len(stem) >= _MIN_STEM_LENGTH and stem.isalpha()}
    for example in examples:
        if (label := example.labels.get("industry")) in texts:
            rows.append((stem_counts(texts_by_part(example.documents)), label))
    vectoriser, tfidf = DictVectorizer(), TfidfTransformer()
    counts = vectoriser.fit_transform({stem: own[stem] for stem in sorted(own.keys() & allowed)} for own, _ in rows)
    model = LinearSVC(C=0.5, random_state=0).fit(tfidf.fit_transform(counts).toarray(), [label for _, label in rows])
    labels = list(map(str, model.classes_))

    def by_label(weights: list[float]) -> dict[str, float]:
        """Returns one stem's weight for each industry, rounded and without the negligible ones."""
        pairs = zip(labels, weights, strict=True)
        return {label: round(weight, 2) for label, weight in pairs if abs(weight) >= _MIN_WEIGHT}

    stems = zip(vectoriser.feature_names_, tfidf.idf_.tolist(), model.coef_.T.tolist(), strict=True)
    return {
        "intercepts": dict(zip(labels, model.intercept_.round(2).tolist(), strict=True)),
        "words": {stem: (round(idf, 1), by_label(weights)) for stem, idf, weights in stems},
    }


def adapt_topics(topics: Topics, examples: list[Example]) -> Topics:
    """Returns a copy of the topic model whose word weights are moved towards each example's labelled industry.

    Each step is a passive-aggressive update in favour of the right industry and against the best-scoring wrong one.
    """
    words = {stem: (idf, dict(weights)) for stem, (idf, weights) in topics["words"].items()}
    adapted = Topics(intercepts=topics["intercepts"], words=words)
    labelled = [example for example in examples if example.labels.get("industry") in topics["intercepts"]]
    for example in labelled * _ADAPTING_PASSES:
        label, counts = example.labels["industry"], stem_counts(texts_by_part(example.documents))
        scores = topic_scores(adapted, counts)
        rival = max(scores.keys() - {label}, key=lambda other: (scores[other], other))
        if (loss := _ADAPTING_MARGIN - scores[label] + scores[rival]) > 0:
            tf_idf = {stem: words[stem][0] * counts[stem] for stem in sorted(counts.keys() & words.keys())}
            step = min(loss / 2, _MAX_ADAPTING_STEP) / (math.hypot(*tf_idf.values()) or 1)
            for stem, value in tf_idf.items():
                weights = words[stem][1]
                weights[label] = round(weights.get(label, 0.0) + step * value, 3)
                weights[rival] = round(weights.get(rival, 0.0) - step * value, 3)
    return adapted


def fit_category(sites: list[tuple[LabelFeatures, str | None]]) -> dict[str, float]:
    """Fits feature weights that rank each site's right label above the others, by pairwise logistic regression.

    Each of the `sites` is a pair: the features of every possible label, and the right label if it is known.
    """
    differences = [
        {name: (right.get(name, 0.0) - wrong.get(name, 0.0)) * _scale_of(name) for name in right | wrong}
        for by_label, label in sites
        if (right := by_label.get(label or ""))
        for wrong in by_label.values()
        if wrong is not right
    ]
    if not differences:
        return {}
    # The regression needs two classes, so each pair of labels is also given the other way round.
    negated = [{name: -value for name, value in difference.items()} for difference in differences]
    vectoriser, model = DictVectorizer(), LogisticRegression(C=0.5, fit_intercept=False, max_iter=1000)
    model.fit(vectoriser.fit_transform(differences + negated), [True] * len(differences) + [False] * len(negated))
    weights = zip(vectoriser.feature_names_, model.coef_[0], strict=True)
    return {name: round(weight * _scale_of(name), 3) for name, weight in weights}


def _scale_of(feature: str) -> float:
    """Returns the factor by which a feature is scaled for the regression. A smaller factor regularises it more.

    The factor is below 1 only for the features named `is:LABEL`, which learn how common each label is.
    """
    return _FREQUENCY_SCALE if feature.startswith("is:") else 1.0
