"""Scores options with a linear model: the weights of the value's features, plus those of its best mention's.

The rules' weights (data/role_weights.toml) and the learned ones (models/roles.json) have the same form.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import repeat

from ..candidates.candidate import Candidate
from ..candidates.social import NETWORKS
from ..lexicon import lexicon
from ..reading.document import Document
from .features import Describer
from .options import Option, options_of

Sections = Mapping[str, Mapping[str, float]]
Observer = Callable[[Option, str, list[str], dict[Candidate, set[str]]], None]

ACCEPTED = 0.5
_SURE = 0.98
# Further questions about a field's values. A contact is "ours" even if it is an employee's; the question named after
# its field then asks whether it is a general one.
_QUESTIONS = {"addresses": ["seat"], "phones": ["ours"], "emails": ["ours"]}
_FIRST = ("company_in", "company_name")  # they identify the operator, to whom the other values must then belong


def sections_of(question: str) -> list[str]:
    """The sections of the weights that add up for a question, which is a field's name or one of the further ones."""
    if question in ("seat", "trade_name"):
        return [question]
    if question in ("phones", "emails"):
        return ["contacts", question]
    return ["any", "social" if question in NETWORKS else question]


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


@cache
def rule_weights() -> Weights:
    return Weights(lexicon("role_weights"))


def _probability(score: float) -> float:
    return 1 / (1 + math.exp(-max(score, -50)))


def score_options(
    site_id: str,
    documents: list[Document],
    candidates: list[Candidate],
    weights: Weights,
    observe: Observer | None = None,
) -> list[Option]:
    order = {document: index for index, document in enumerate(documents)}
    options = options_of(sorted(candidates, key=lambda found: (found.start < 0, order[found.document], found.start)))
    describer = Describer(site_id, documents, options)

    def score(option: Option) -> None:
        features, mentions = describer.describe(option)
        for question in (*_QUESTIONS.get(option.field, ()), option.field):
            scores = {mention: weights.total(question, own) for mention, own in mentions.items()}
            option.confidence = option.answers[question] = _probability(
                weights.total(question, features) + max(scores.values())
            )
            if observe:
                observe(option, question, features, mentions)
        option.confidence *= option.answers.get("ours", 1)
        option.mentions.sort(key=lambda mention: -scores.get(mention, -math.inf))
        if option.answers.get("ours", option.confidence) >= ACCEPTED and option.is_shown and not option.is_person:
            describer.shown.add(option.field)
        option.reasons = [*features, *mentions[option.mentions[0]]]

    for field in _FIRST:
        rivals = [option for option in options if option.field == field and not option.is_person]
        for option in rivals:
            score(option)
        # Beside a sure company, people are its staff, and a site may list hundreds.
        if field == "company_name" and all(option.confidence < _SURE for option in rivals):
            for option in describer.possible_traders():
                score(option)
                rivals.append(option)
        best = max(rivals, key=lambda option: option.confidence, default=None)
        if best and best.confidence >= ACCEPTED:
            describer.relations.owner[field] = best
    for option in options:  # those that only metadata gives come last
        if option.field not in _FIRST:
            score(option)

    return options
