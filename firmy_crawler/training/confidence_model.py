"""Learns how often chosen values are right, from sites that the models that chose them had not seen."""

from collections.abc import Iterable, Iterator

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from ..analysis.agreement import items
from ..extraction.models.confidence import signs
from ..extraction.scoring.options import Option
from .sites.examples import Example

Outcome = tuple[dict[str, float], bool, float]  # the signs, whether the value was right, and how much it counts

_LEAST_MISTAKES = 20
# In log-odds. The folds hide a site from the models, but not from whoever wrote the rules, so new sites are harder.
_CAUTION = 0.25


def outcomes_of(example: Example, options: list[Option]) -> Iterator[Outcome]:
    for option, found in signs(options):
        if option.chosen in example.labels:
            value = str(option.value) if option.field == "addresses" else option.value
            ours, wanted = items(option.chosen, value), items(option.chosen, example.labels[option.chosen])
            if example.source != "real":  # such sites are easier, which must not raise the confidence on real ones
                found |= {"not_real": 1.0, f"not_real:{option.chosen}": 1.0}
            yield found, ours == wanted if option.field == "opening_hours" else ours <= wanted, example.weight


def fit_confidence(outcomes: Iterable[Outcome]) -> dict[str, float]:
    """No weights, which leaves the scores as they are, where there are too few mistakes to learn from."""
    listed = list(outcomes)
    if sum(not is_right for _, is_right, _ in listed) < _LEAST_MISTAKES:
        return {}
    rows, answers, weights = zip(*listed, strict=True)
    vectoriser = DictVectorizer()
    model = LogisticRegression(C=0.7, fit_intercept=False, max_iter=1000)
    model.fit(vectoriser.fit_transform(rows), answers, weights)
    fitted = dict(zip(vectoriser.feature_names_, model.coef_[0].tolist(), strict=True))
    fitted["bias"] -= _CAUTION
    return {name: round(weight, 3) for name, weight in fitted.items() if not name.startswith("not_real")}
