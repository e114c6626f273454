"""Works out the chance that a field is right as a whole, and which value is its best rival."""

import math
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from ..candidates.social import NETWORKS
from .decision import LISTS, seat_odds
from .detail_features import PERSONAL_SIGNS
from .options import CONTACTS, Option

CHECKED_FIELDS = (
    *("company_in", "company_name", "phones", "emails", "company_address", "vat_id", "bank_accounts", "data_box"),
    *("opening_hours", "addresses", *NETWORKS),
)
DOUBTFUL = 0.7  # a field that is less likely than this to be right is put up for checking
_RIGHT_SPELLING = 0.6  # the share of addresses with an uncertain spelling that are right in cross-validation
_LEAST_RIVAL = 0.05  # a value that is less likely is not offered


class FieldChance(NamedTuple):
    field: str
    chance: float  # that the field holds every right value and no wrong one, or is rightly empty
    rival: Option | None


def field_chances(options: list[Option]) -> Iterator[FieldChance]:
    by_field: dict[str, list[Option]] = {}
    for option in options:
        if option.features:
            by_field.setdefault(option.field, []).append(option)
    for field in CHECKED_FIELDS:
        if not (values := by_field.get("addresses" if field == "company_address" else field)):
            continue
        taken = [option for option in values if option.chosen == field]
        is_seat = field == "company_address" and bool(taken)
        rivals = [option for option in values if option not in taken and (is_seat or not option.chosen)]
        rivals.sort(key=seat_odds if is_seat else attrgetter("probability"), reverse=True)
        chance = math.prod(option.probability for option in taken)
        if is_seat:  # the other addresses may be the operator's too, but only one is the seat
            chance *= seat_odds(taken[0]) / sum(map(seat_odds, values))
        elif field in LISTS or not taken:
            chance *= math.prod(1 - option.probability for option in rivals)
        else:  # only one value can be right, so a likely rival takes at most half of the chance
            chance *= math.prod(1 - option.probability**2 / 2 for option in rivals)
        if field in ("company_address", "addresses") and any(map(_is_uncertain_spelling, taken)):
            chance *= _RIGHT_SPELLING
        # A list's best rival is offered only if it is likelier to be missing than any listed value is to be wrong.
        least = max([_LEAST_RIVAL, *(1 - one.probability for one in taken if field in LISTS)])
        offered = [one for one in rivals if one.probability >= least and not is_personal(one)]
        yield FieldChance(field, chance, offered[0] if offered else None)


def _is_uncertain_spelling(address: Option) -> bool:
    """Whether an address may be the right place in the wrong words, by naming a quarter or lacking a postcode."""
    return bool(address.value.quarter) or (not address.value.postcode and address.chosen == "addresses")


def is_personal(option: Option) -> bool:
    """Whether a value may be an employee's phone or e-mail. A record never stores one of those as a rival."""
    return option.kind in CONTACTS and bool(option.features and not PERSONAL_SIGNS.isdisjoint(option.features.all()))
