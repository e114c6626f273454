"""The one model that judges values: logistic regression on the features of a value and of its best mention."""

import math
import zlib
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from ..candidates.candidate import Candidate
from .options import Features

Sections = Mapping[str, Mapping[str, float]]  # weights in log-odds, by section and then by feature

SEAT = "seat"
# The model answers one question for each kind of value, and for an address also whether it is the seat. A question's
# weight for a feature is the sum over its sections, so that questions share what they have in common.
_SECTIONS = {
    SEAT: [SEAT],
    "trade_name": ["trade_name"],
    "phones": ["any", "contacts", "phones"],
    "emails": ["any", "contacts", "emails"],
    "company": ["any", "company_name", "company"],
    "person": ["any", "company_name", "person"],
}


def sections_of(question: str) -> list[str]:
    return _SECTIONS.get(question) or ["any", question]


def labelled_section(site_id: str) -> str:
    """Names the section with the weights of single values that a user has labelled on one site."""
    return f"site:{site_id}"


def labelled_feature(question: str, value: object) -> str:
    """Names the feature of one labelled value. It is a checksum, so that the model's file lists no contacts."""
    return f"labelled:{question}:{zlib.crc32(str(value).encode()):08x}"


def probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -50)))


class Answer(NamedTuple):
    log_odds: float
    mention: Candidate  # the one whose features weigh most


class Model:
    def __init__(self, sections: Sections) -> None:
        self.sections = sections
        self.weights = cache(self._weights)

    def _weights(self, question: str) -> dict[str, float]:
        summed: dict[str, float] = {}
        for section in sections_of(question):
            for feature, weight in self.sections.get(section, {}).items():
                summed[feature] = summed.get(feature, 0.0) + weight
        return summed

    def labelled(self, site_id: str) -> Mapping[str, float]:
        return self.sections.get(labelled_section(site_id), {})

    def answer(self, question: str, features: Features) -> Answer:
        weight = self.weights(question).get
        # `fsum` gives the same sum in whatever order a set yields its features.
        sums = {mention: math.fsum(filter(None, map(weight, own))) for mention, own in features.of_mentions.items()}
        best = max(sums, key=sums.__getitem__)
        return Answer(math.fsum(filter(None, map(weight, features.of_value))) + sums[best], best)
