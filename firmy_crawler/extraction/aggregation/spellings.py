"""Picks which spelling of a name or an address the record holds."""

from collections import Counter
from collections.abc import Callable

from ...text import words
from ..candidates.addresses.postal import Address
from ..candidates.candidate import Candidate
from ..scoring.options import Option

_MOST_COMPARED = 40


def cite_best_address(option: Option) -> None:
    """The most complete spelling, and of those the contact page's or the most common."""
    votes = Counter(mention.value for mention in option.mentions)

    def rank(mention: Candidate) -> tuple[int, ...]:
        address: Address = mention.value
        parts = bool(address.postcode) + bool(address.city) + ("no_number" not in mention.traits)
        is_plain = mention.method == "regex" and "declined" not in mention.traits
        form = "/" in (address.street or ""), not address.quarter
        return parts, is_plain, *form, mention.document.kind == "contact", votes[address]

    _cite(option, rank)


def cite_best_name(option: Option) -> None:
    """A name that stands by itself is in its basic form and shows where it begins; one in a sentence may do neither."""
    likeliest = words(option.mentions[0].value)

    def rank(mention: Candidate) -> tuple[int, ...]:
        is_clear = {"start_guess", "tagged"}.isdisjoint(mention.traits) and not mention.value.endswith(("ové", "ovou"))
        own = words(mention.value)
        is_basic_form = "start_edge" in mention.traits and own != likeliest and len(own) == len(likeliest)
        return (
            is_clear,
            len(own)
            * ("opening" in mention.traits and _is_whole_line(mention)),  # a body's fullest name is the official
            is_basic_form and "start_edge" not in option.mentions[0].traits,
            own == likeliest,
            not mention.value.isupper(),
        )

    _cite(option, rank)


def _is_whole_line(mention: Candidate) -> bool:
    return mention.line >= 0 and len(mention.document.lines[mention.line].text) - len(mention.text) < 3


def _cite(option: Option, rank: Callable[[Candidate], tuple[int, ...]]) -> None:
    if len({mention.value for mention in option.mentions}) > 1:
        best = max(option.mentions[:_MOST_COMPARED], key=rank)
        option.mentions.sort(key=lambda mention: mention is not best)
    option.value = option.mentions[0].value
