"""Learns how much each kind of evidence counts towards an industry or a kind of organisation."""

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from ..extraction.models.categories import LabelFeatures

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
