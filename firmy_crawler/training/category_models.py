"""Fits the industry model's weights of words, on the labelled sites and on invented home pages."""

import math
from collections import Counter

from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from ..extraction.models.categories import STRESS, LabelFeatures, TopicModel, Topics, places_of, terms_of
from ..stemming import stem
from ..vocabulary import vocabulary
from .sites.examples import Example

_LEAST_WEIGHT = 0.05  # smaller ones only make the file larger
_PASSES, _MARGIN, _LONGEST_STEP = 3, 0.7, 0.5


def _counts(places: dict[str, str]) -> dict[str, int]:
    plain, stressed = terms_of(places)
    return Counter(stem(word) for word in sorted([*plain] + [*stressed] * STRESS) if _is_word(word))


def _is_word(word: str) -> bool:
    return len(word) > 2 and word.isalpha()


def fit_topics(examples: list[Example], common: frozenset[str]) -> Topics:
    texts = vocabulary("industry_texts", "firmy_crawler.training")
    rows = [(_counts({"body": line}), label) for label, lines in texts.items() for line in lines.splitlines()]
    # Of real pages only common words are kept, so that the model holds no names.
    allowed = set(map(stem, common)).union(*(counts for counts, _ in rows))
    for example in examples:
        if (label := example.labels.get("industry")) in texts:
            counts = _counts(places_of(example.documents))
            rows.append(({term: count for term, count in counts.items() if term in allowed}, label))
    vectoriser, tfidf = DictVectorizer(), TfidfTransformer()
    matrix = tfidf.fit_transform(vectoriser.fit_transform(counts for counts, _ in rows)).toarray()
    model = LinearSVC(C=0.5, random_state=0).fit(matrix, [label for _, label in rows])
    labels = list(map(str, model.classes_))

    def by_label(weights: list[float]) -> dict[str, float]:
        return {
            label: round(weight, 2)
            for label, weight in zip(labels, weights, strict=True)
            if abs(weight) >= _LEAST_WEIGHT
        }

    words = zip(vectoriser.feature_names_, tfidf.idf_.tolist(), model.coef_.T.tolist(), strict=True)
    return {
        "intercepts": dict(zip(labels, model.intercept_.round(2).tolist(), strict=True)),
        "words": {term: (round(idf, 1), by_label(weights)) for term, idf, weights in words},
    }


def adapt_topics(topics: Topics, examples: list[Example]) -> Topics:
    """Moves the weights of a site's words towards its label until that leads, as a passive-aggressive learner does."""
    words = {term: (idf, dict(weights)) for term, (idf, weights) in topics["words"].items()}
    labelled = [example for example in examples if example.labels.get("industry") in topics["intercepts"]]
    for example in labelled * _PASSES:
        label, places = example.labels["industry"], places_of(example.documents)
        values = {term: words[term][0] * count for term, count in _counts(places).items() if term in words}
        model = TopicModel({"intercepts": topics["intercepts"], "words": {term: words[term] for term in values}})
        scores = model.scores(*terms_of(places))
        rival = max(scores.keys() - {label}, key=lambda other: (scores[other], other))
        if (loss := _MARGIN - scores[label] + scores[rival]) > 0:
            step = min(loss / 2, _LONGEST_STEP) / (math.hypot(*values.values()) or 1)
            for term, value in values.items():
                for name, sign in ((label, 1), (rival, -1)):
                    words[term][1][name] = round(words[term][1].get(name, 0.0) + sign * step * value, 3)
    return {"intercepts": topics["intercepts"], "words": words}


# Learns how much each kind of evidence counts towards an industry or a kind of organisation.


_LABEL_SCALE = 0.3  # how common a label is in a small corpus says little about other sites


def fit_category(sites: list[tuple[LabelFeatures, str, float]]) -> dict[str, float]:
    """Learns from pairs: the right label's evidence must outweigh each other label's."""
    rows, answers, weights = [], [], []
    for evidence, label, weight in sites:
        right = evidence[label]
        for other in (features for name, features in evidence.items() if name != label):
            difference = {name: (right.get(name, 0.0) - other.get(name, 0.0)) * _scale(name) for name in right | other}
            rows += [difference, {name: -value for name, value in difference.items()}]
            answers += [True, False]
            weights += [weight, weight]
    if not rows:
        return {}
    vectoriser = DictVectorizer()
    model = LogisticRegression(C=0.5, fit_intercept=False, max_iter=1000).fit(
        vectoriser.fit_transform(rows), answers, weights
    )
    return {
        name: round(weight * _scale(name), 3)
        for name, weight in zip(vectoriser.feature_names_, model.coef_[0], strict=True)
    }


def _scale(feature: str) -> float:
    return _LABEL_SCALE if feature.startswith("is:") else 1.0
