"""The one model that judges values: logistic regression on the features of a value and of its best mention.

A target is what is predicted: that a value of some kind, such as `phones`, belongs in the record, or that an address is
the `seat`. Weights are stored in named sections, and a target's weight for a feature is the sum over its sections.
"""

import math
import zlib
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from ..candidates.candidate import Candidate
from .options import Features

SEAT = "seat"
SHARED_SECTION = "any"
# The model has one target to predict for each kind of value, and for an address also whether it is the seat. A
# target's weight for a feature is the sum over its sections, so that targets share what they have in common.
_SECTIONS = {
    SEAT: [SEAT],
    "trade_name": ["trade_name"],
    "phones": [SHARED_SECTION, "contacts", "phones"],
    "emails": [SHARED_SECTION, "contacts", "emails"],
    "company": [SHARED_SECTION, "company_name", "company"],
    "person": [SHARED_SECTION, "company_name", "person"],
}


class Prediction(NamedTuple):
    log_odds: float
    mention: Candidate  # the one whose features weigh most


class Model:
    """The weights of the logistic regression, and the predictions that they give."""

    def __init__(self, sections: Mapping[str, Mapping[str, float]]) -> None:
        """Takes weights in log-odds, by section and then by feature."""
        self.sections = sections
        self.weights = cache(self._sum_sections)

    def predict(self, target: str, features: Features) -> Prediction:
        """Returns a value's log-odds, and its best mention, which is the one whose features weigh most.

        The log-odds are the sum of the weights of the value's features and of that mention's.
        """
        weight = self.weights(target).get
        # `fsum` gives the same sum in whatever order a set yields its features.
        sums = {mention: math.fsum(filter(None, map(weight, own))) for mention, own in features.of_mentions.items()}
        best = max(sums, key=sums.__getitem__)
        return Prediction(math.fsum(filter(None, map(weight, features.of_value))) + sums[best], best)

    def labelled_weights(self, site_id: str) -> Mapping[str, float]:
        """Returns the extra log-odds for the values that a user has marked as right or wrong on one site.

        The keys are the names that `labelled_feature` gives those values.
        """
        return self.sections.get(labelled_section(site_id), {})

    def _sum_sections(self, target: str) -> dict[str, float]:
        """Returns each feature's weight for one target."""
        summed: dict[str, float] = {}
        for section in sections_of(target):
            for feature, weight in self.sections.get(section, {}).items():
                summed[feature] = summed.get(feature, 0.0) + weight
        return summed


def sections_of(target: str) -> list[str]:
    """Returns the names of the sections whose weights count for a target."""
    return _SECTIONS.get(target) or [SHARED_SECTION, target]


def labelled_section(site_id: str) -> str:
    """Returns the name of the section with the weights of single values that a user has labelled on one site."""
    return f"site:{site_id}"


def labelled_feature(target: str, value: object) -> str:
    """Returns the feature name under which the weight of one value that a user has labelled is stored.

    The name holds only a checksum of the value, so that the model's file lists no contacts.
    """
    return f"labelled:{target}:{zlib.crc32(str(value).encode()):08x}"


def probability(log_odds: float) -> float:
    """Converts log-odds to a probability with the logistic function."""
    return 1 / (1 + math.exp(-max(log_odds, -50)))
