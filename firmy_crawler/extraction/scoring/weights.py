"""A linear model: the weights of a value's features, plus those of its best mention's.

The rules' weights (data/role_weights.toml) and the learned ones (models/roles.json) have the same form.
"""

from collections.abc import Mapping
from functools import cache

from ..lexicon import lexicon
from .options import Option

Sections = Mapping[str, Mapping[str, float]]

# Each kind of value has the question named after it, and some a further one. A contact is "ours" even if it is an
# employee's; the question named after its kind then asks whether it is a general one.
_FURTHER = {"addresses": "seat", "phones": "ours", "emails": "ours"}
_SECTIONS = {
    "seat": ["seat"],
    "trade_name": ["trade_name"],
    "phones": ["contacts", "phones"],
    "emails": ["contacts", "emails"],
    "company": ["any", "company_name", "company"],
    "person": ["any", "company_name", "person"],
    "profile": ["any", "social"],
}


def sections_of(question: str) -> list[str]:
    """The sections of the weights that add up for a question."""
    return _SECTIONS.get(question) or ["any", question]


class Weights:
    def __init__(self, sections: Sections) -> None:
        self.sections = sections
        self.of = cache(self._of)
        self._paired = cache(self._pair)

    def _of(self, question: str) -> dict[str, float]:
        merged: dict[str, float] = {}
        for section in sections_of(question):
            for feature, weight in self.sections.get(section, {}).items():
                merged[feature] = merged.get(feature, 0.0) + weight
        return merged

    def _pair(self, kind: str) -> dict[str, complex]:
        """The weights of a kind's own question and, as the imaginary part, of its further one, to add up in one pass.

        They are whole hundredths, which give the same sum in any order, as a set's features come in.
        """
        own, further = self.of(kind), self.of(_FURTHER[kind]) if kind in _FURTHER else {}
        return {
            name: complex(round(100 * own.get(name, 0)), round(100 * further.get(name, 0))) for name in own | further
        }

    def score(self, option: Option) -> None:
        """Answers each question about an option that has been described, and puts its best mention first."""
        get, settings, kind = self._paired(option.kind).get, option.settings, option.kind
        base = sum(filter(None, map(get, option.features)), 0j)
        totals = {mention: sum(filter(None, map(get, own)), base) for mention, own in settings.items()}
        if further := _FURTHER.get(kind):
            best = max(totals, key=lambda mention: totals[mention].imag)
            option.scores[further], option.reasons[further] = totals[best].imag / 100, settings[best]
        best = max(totals, key=lambda mention: totals[mention].real)
        option.scores[kind], option.reasons[kind] = totals[best].real / 100, settings[best]
        if option.mentions[0] is not best:
            option.mentions.sort(key=lambda mention: mention is not best)
        if option.spots and option.spots[0].mention is not best:
            option.spots.sort(key=lambda spot: spot.mention is not best)


@cache
def rule_weights() -> Weights:
    return Weights(lexicon("role_weights"))
