"""Works out the chance that a field of the record is right as a whole, and its rival: the best rejected value.

An option is one distinct value that was found on the site. The seat is the registered address.
"""

import math
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from ..candidates.social import NETWORKS
from .decision import LIST_FIELDS, seat_odds
from .detail_features import PERSONAL_SIGNS
from .options import CONTACTS, Option

CHECKED_FIELDS = (
    *("company_in", "company_name", "phones", "emails", "company_address", "vat_id", "bank_accounts", "data_box"),
    *("opening_hours", "addresses", *NETWORKS),
)
DOUBTFUL = 0.7  # a field that is less likely than this to be right is put up for checking
_MIN_RIVAL_PROBABILITY = 0.05  # a value that is less likely is not offered
# These three bring the chances into line with how often such fields are right in cross-validation.
_LIST_EXPONENT = 1.6  # a list is wrong more often than the probabilities of its values say
_SEAT_EXPONENT = 2  # the seat is picked rightly more often than its odds say
_RIGHT_SPELLING = 0.6  # the chance for a further address that names a quarter or lacks a postcode


class FieldChance(NamedTuple):
    field: str
    chance: float  # that the field holds every right value and no wrong one, or is rightly empty
    rival: Option | None


def field_chances(options: list[Option]) -> Iterator[FieldChance]:
    """Yields the chance of being right, and the rival, for each of `CHECKED_FIELDS` that has any scored value."""
    by_field: dict[str, list[Option]] = {}
    for option in options:
        if option.features:
            by_field.setdefault(option.field, []).append(option)
    for field in CHECKED_FIELDS:
        if not (values := by_field.get("addresses" if field == "company_address" else field)):
            continue
        taken = [option for option in values if option.chosen == field]
        is_seat, is_list = field == "company_address" and bool(taken), field in LIST_FIELDS
        rivals = [option for option in values if option not in taken and (is_seat or not option.chosen)]
        rivals.sort(key=seat_odds if is_seat else attrgetter("probability"), reverse=True)
        chance = math.prod(option.probability for option in taken)
        if is_seat:  # the other addresses may be the operator's too, but only one is the seat
            chance *= seat_odds(taken[0]) ** _SEAT_EXPONENT / sum(seat_odds(one) ** _SEAT_EXPONENT for one in values)
        elif is_list or not taken:
            chance *= math.prod(1 - option.probability for option in rivals)
        else:  # only one value can be right, so a likely rival takes at most half of the chance
            chance *= math.prod(1 - option.probability**2 / 2 for option in rivals)
        if is_list:
            chance **= _LIST_EXPONENT
        if field == "addresses" and any(one.value.quarter or not one.value.postcode for one in taken):
            chance *= _RIGHT_SPELLING
        # A list's best rival is offered only if it is likelier to be missing than any listed value is to be wrong.
        threshold = max([_MIN_RIVAL_PROBABILITY, *(1 - one.probability for one in taken if is_list)])
        offered = (one for one in rivals if one.probability >= threshold and not _may_be_personal(one))
        yield FieldChance(field, chance, next(offered, None))


def _may_be_personal(option: Option) -> bool:
    """Returns whether a value may be an employee's phone or e-mail. A record never stores one of those as a rival."""
    return option.kind in CONTACTS and bool(option.features and not PERSONAL_SIGNS.isdisjoint(option.features.all()))
