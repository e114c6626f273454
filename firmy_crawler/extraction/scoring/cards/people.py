"""Whether a contact is a person's, and what that person is to the organisation."""

import re
from collections.abc import Iterator

from ....text import LOWER, UPPER, words
from ..likeness import Likeness
from ..options import Option
from .cues import read_words
from .splitting import Spot

_BEFORE_SURNAME = re.compile(rf"(?:[{UPPER}][{LOWER}]*\.?|\bp[aní.]+) $")


def whose_contact(spot: Spot, owner: Option | None, likeness: Likeness) -> Iterator[str]:
    if not (person := person_of(spot)):
        if spot.card.previous and "person" in spot.card.previous.held:
            yield "person:earlier"
        return
    if person.option is owner:
        yield "person:owner"
        return
    yield "person:beside" if person.mention.line == spot.mention.line else "person:above"
    yield from (f"of_{feature}" for feature in likeness.of(person.option))
    yield f"rank:{rank_of(person)}"
    if spot.option.kind == "emails":
        yield "box_of_this_person" if _is_named_after(spot.option.value, person.option.value) else "box_not_named"


def person_of(contact: Spot) -> Spot | None:
    """The person whose contact this is, by the layout."""
    if "person" not in contact.card.held:
        return None
    spots = contact.card.spots
    person = next(spot for spot in spots if spot.option.kind == "person")
    between = spots[spots.index(person) + 1 : spots.index(contact)]
    is_firms = any(
        spot.option.kind == "company_in" or (spot.option.kind == "company" and spot.last != contact.mention.line - 1)
        for spot in between
    )
    return None if is_firms else person


def rank_of(person: Spot) -> str:
    """`boss`, `staff` or `none`, by the words before and after a person's name."""
    spots, document = person.card.spots, person.mention.document
    cues = person.lead.cues
    for spot in spots[spots.index(person) + 1 :][:1]:
        cues += read_words(document.text[person.mention.end : spot.mention.start][:100]).cues
    cues += read_words(document.text[person.mention.end : person.right][:60]).cues + person.above.cues[:2]
    return next((cue for cue in cues if cue in ("boss", "staff")), "none")


def box_in_words(email: Spot) -> list[str]:
    """Whether the words before an address hold its mailbox, as a surname that no list has or as the name of a role."""
    document, box = email.mention.document, max(words(email.option.value.partition("@")[0]) or [""], key=len)
    start = max(document.starts[email.card.spots[0].top], email.mention.start - 200)
    if len(box) < 4 or (place := document.folded.rfind(box[:6], start, email.mention.start)) < 0:
        return []
    return ["box_after_name" if _BEFORE_SURNAME.search(document.text, max(0, place - 20), place) else "box_in_label"]


def _is_named_after(email: str, person: str) -> bool:
    box, parts = email.partition("@")[0], words(person)
    return any(part[:4] in box for part in parts) or box.replace(".", "") == "".join(part[0] for part in parts)
