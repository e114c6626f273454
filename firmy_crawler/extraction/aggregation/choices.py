"""Picks, for each field, which of the scored options the record holds."""

from collections import Counter

from ...text import words
from ..candidates.addresses.postal import Address
from ..candidates.candidate import Candidate
from ..scoring.options import Option
from ..scoring.scores import ACCEPTED

_NEARLY = 0.3  # too little by itself, but enough where something else speaks for a value


def accepted(options: list[Option]) -> list[Option]:
    """Best first; the sort is stable, so among equals the first listed wins."""
    return sorted(
        (option for option in options if option.confidence >= ACCEPTED), key=lambda option: -option.confidence
    )


def contacts(options: list[Option]) -> list[Option]:
    """The general contacts. Where a site gives only people's, the first listed person's stands for them."""
    if general := accepted(options):
        return general
    ours = [option for option in options if option.answers.get("ours", 0) >= ACCEPTED]
    stand_in = [option for option in ours if {"person:above", "person:beside"}.isdisjoint(option.reasons)][:1] or ours[
        :1
    ]
    for option in stand_in:
        option.confidence = option.answers["ours"]
    return stand_in


def main_hours(options: list[Option]) -> list[Option]:
    """The likeliest schedule, or a fuller statement of it: one that adds days or a lunch break."""
    likely = accepted(options)
    outlines = {option: {day: (spans[:5], spans[-5:]) for day, spans in option.value.items()} for option in options}
    fuller = [
        option
        for option in options
        if likely and outlines[option].items() >= outlines[likely[0]].items() and option.confidence >= _NEARLY
    ]
    return sorted(fuller, key=lambda option: (-len(str(option.value)), -option.confidence))


def seat_first(options: list[Option]) -> list[Option]:
    own = [option for option in options if option.confidence >= ACCEPTED]
    for option in own:
        option.mentions.insert(0, _best_address(option.mentions))
        option.value = option.mentions[0].value
    # A town and postcode alone are no address of their own beside a whole one.
    own = [option for option in own if option.value.street] or own[:1]
    seat = max(own, key=lambda option: option.answers["seat"] * option.confidence, default=None)
    return sorted(own, key=lambda option: option is not seat)


def _best_address(mentions: list[Candidate]) -> Candidate:
    """The most complete spelling, and of those the most common."""
    votes = Counter(str(mention.value) for mention in mentions)

    def rank(mention: Candidate) -> tuple[int, ...]:
        address: Address = mention.value
        parts = bool(address.postcode) + bool(address.city) + ("no_number" not in mention.traits)
        return parts, mention.method == "regex", "/" in (address.street or ""), not address.quarter, votes[str(address)]

    return max(mentions, key=rank)


def best_spelling(option: Option) -> None:
    """A name that stands by itself is in its basic form and shows where it begins; one in a sentence may do neither."""
    likeliest = words(option.mentions[0].value)

    def rank(mention: Candidate) -> tuple[bool, ...]:
        is_clear = {"start_guess", "tagged"}.isdisjoint(mention.traits) and not mention.value.endswith(("ové", "ovou"))
        own = words(mention.value)
        is_basic_form = "start_edge" in mention.traits and own != likeliest and len(own) == len(likeliest)
        return (
            is_clear,
            is_basic_form and "start_edge" not in option.mentions[0].traits,
            own == likeliest,
            not mention.value.isupper(),
        )

    option.mentions.insert(0, max(option.mentions, key=rank))
    option.value = option.mentions[0].value
