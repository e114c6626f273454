"""Turns a chosen value's score into the chance that it is right, letter for letter."""

import math
from collections.abc import Iterator

from ..scoring.options import Option, probability

# Fields that err alike are calibrated together.
_GROUPS = dict.fromkeys(("vat_id", "data_box", "bank_accounts"), "company_in")
_DOUBTFUL_TRAITS = {"no_postcode", "unknown_town", "no_town", "no_number", "tagged", "opening", "formless", "metadata"}
_DOUBTFUL_TRAITS |= {"start_guess", "start_lead", "declined", "person", "few_days", "one_day"}
_DOUBTFUL_SETTINGS = {"aside", "untied", "prose", "with:person", "page:other", "rivals:1", "portal", "pages:1"}
_MOST_SCORE = 7.0
_LEAST, _MOST = 0.3, 0.99


def _log_odds(chance: float) -> float:
    return max(-_MOST_SCORE, min(_MOST_SCORE, math.log((chance + 1e-9) / (1 - chance + 1e-9))))


def signs(options: list[Option]) -> Iterator[tuple[Option, dict[str, float]]]:
    """What is known of how far each chosen value can be trusted."""
    runners_up: dict[str, float] = {}
    for option in options:
        if option.scores and option.chosen in ("", "addresses") and option.confidence:
            if option.chosen:
                chance, field = option.answer("seat"), "company_address"
            else:
                chance, field = option.answer(option.kind), option.field
            runners_up[field] = max(runners_up.get(field, 0.0), chance)
    for option in options:
        if not option.chosen:
            break
        if option.scores:
            group = "profile" if option.kind == "profile" else _GROUPS.get(option.chosen, option.chosen)
            score = _log_odds(option.confidence)
            found = {"bias": 1.0, group: 1.0, "score": score, f"{group}:score": score / 3}
            if option.chosen not in ("phones", "emails", "addresses", "bank_accounts"):
                found["rival"] = found[f"{group}:rival"] = runners_up.get(option.chosen, 0.0)
            if option.kind in ("company", "addresses"):
                spellings = {mention.value for mention in option.mentions[:20]}
                found[f"{option.kind}:spellings"] = min(len(spellings) - 1, 3) / 2
            found.update(dict.fromkeys(_DOUBTFUL_TRAITS.intersection(option.mentions[0].traits), 1.0))
            found.update(dict.fromkeys(_DOUBTFUL_SETTINGS & (option.features | option.reasons[option.kind]), 0.7))
            if option.kind == "addresses" and option.value.quarter:
                found["quarter"] = 1.0
            yield option, found


def calibrate(options: list[Option], weights: dict[str, float]) -> None:
    """Takes the options with the chosen ones first."""
    for option, found in list(signs(options)) if weights else ():
        chance = probability(math.fsum([weights.get(name, 0.0) * value for name, value in found.items()]))
        option.confidence = max(_LEAST, min(_MOST, chance))
