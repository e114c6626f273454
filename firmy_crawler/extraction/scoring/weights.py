"""A linear model: the weights of a value's features, plus those of its best mention's.

The rules' weights (data/role_weights.toml) and the learned ones (models/roles.json) have the same form.
"""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import repeat

from ..lexicon import lexicon
from .options import Option

Sections = Mapping[str, Mapping[str, float]]

# A contact is "ours" even if it is an employee's; the question named after its field then asks whether it is a general
# one. The last question of each kind is the one that picks the mention to cite.
_QUESTIONS = {"addresses": ("seat", "addresses"), "phones": ("ours", "phones"), "emails": ("ours", "emails")}
_SECTIONS = {
    "seat": ["seat"],
    "trade_name": ["trade_name"],
    "phones": ["contacts", "phones"],
    "emails": ["contacts", "emails"],
    "company": ["any", "company_name", "company"],
    "person": ["any", "company_name", "person"],
    "profile": ["any", "social"],
}


def questions_about(option: Option) -> tuple[str, ...]:
    return _QUESTIONS.get(option.kind) or (option.kind,)


def sections_of(question: str) -> list[str]:
    """The sections of the weights that add up for a question."""
    return _SECTIONS.get(question) or ["any", question]


class Weights:
    def __init__(self, sections: Sections) -> None:
        self.sections = sections
        self.of = cache(self._of)

    def _of(self, question: str) -> dict[str, float]:
        merged: dict[str, float] = {}
        for section in sections_of(question):
            for feature, weight in self.sections.get(section, {}).items():
                merged[feature] = merged.get(feature, 0.0) + weight
        return merged

    def total(self, question: str, features: Iterable[str]) -> float:
        # fsum gives the same result in any order, which a set's features come in.
        return math.fsum(map(self.of(question).get, features, repeat(0.0)))

    def score(self, option: Option) -> None:
        """Answers each question about an option that has been described, and puts its best mention first."""
        for question in questions_about(option):
            totals = {mention: self.total(question, own) for mention, own in option.settings.items()}
            best = max(totals, key=totals.__getitem__)
            option.scores[question] = self.total(question, option.features) + totals[best]
            option.reasons[question] = option.settings[best]
        if len(option.mentions) > 1:
            option.mentions.sort(key=lambda mention: -totals.get(mention, -math.inf))
            option.spots.sort(key=lambda spot: -totals.get(spot.mention, -math.inf))


@cache
def rule_weights() -> Weights:
    return Weights(lexicon("role_weights"))
