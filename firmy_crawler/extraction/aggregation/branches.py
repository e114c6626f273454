"""Gives each of the operator's premises the name, contacts and hours of its cards."""

from collections.abc import Iterator

from ...record import Branch
from ...text import squeeze
from ..reading.cleaning import is_garbled
from ..scoring.cards import Card, Spot
from ..scoring.cues import read_words
from ..scoring.options import CONTACTS, Option
from .redaction import without_contacts

_MOST_CARDS = 4  # that one entry is spread over
_LONGEST_NAME = 70
_NOT_OPENING_HOURS = {"label:other_hours", "label:exception"}
_AS_PREMISES = {"label:premises", "place:premises", "place:visit"}
_AS_SEAT = {"label:seat", "place:seat"}
_NO_NAME = {"contact", "visit", "address", "we"}


def branches_of(places: list[Option]) -> list[Branch]:
    """Takes the record's addresses, the seat first. A seat that is only where the invoices go is no premises."""
    if len(places) < 2:
        return []
    seat, *others = places
    branches = [_branch(place) for place in places]
    features = seat.features.all() if seat.features else set()
    is_listed = any(
        card.values.get("addresses") in others for spot in seat.spots[:8] for card in spot.card.siblings[:30]
    )
    is_visited = branches[0].opening_hours or not features.isdisjoint(_AS_PREMISES) or features.isdisjoint(_AS_SEAT)
    return branches if is_visited or (is_listed and branches[0].phones and branches[1].phones) else branches[1:]


def _branch(place: Option) -> Branch:
    """The fullest entry speaks for a place. A footer pairs one address with the whole organisation's contacts."""
    entries = [
        _entry(spot, str(place.value))
        for spot in sorted(place.spots[:8], key=lambda spot: (_is_framed(spot), spot.mention is not place.cited))
    ]
    entries.sort(key=lambda entry: -2 * bool(entry.opening_hours) - bool(entry.phones) - bool(entry.emails))
    branch = entries[0] if entries else Branch(address=str(place.value))
    for other in entries[1:]:
        branch.name = branch.name or other.name
        branch.phones, branch.emails = branch.phones or other.phones, branch.emails or other.emails
    return branch


def _is_framed(spot: Spot) -> bool:
    return spot.mention.document.lines[spot.mention.line].zone != "main"


def _entry(address: Spot, printed: str) -> Branch:
    branch = Branch(_name(address), printed)
    for spot in (spot for card in _cards(address.card) for spot in card.spots):
        option = spot.option
        if option.kind in CONTACTS and option.chosen and option.value not in getattr(branch, option.field):
            getattr(branch, option.field).append(option.value)
        elif option.kind == "opening_hours" and not branch.opening_hours and _is_opening(spot):
            branch.opening_hours = option.value
    return branch


def _cards(card: Card) -> Iterator[Card]:
    """A card, and those after it that go on with the same place."""
    yield card
    gap = card.siblings[1].gap_before if card.siblings else None
    for _ in range(_MOST_CARDS):
        following = card.following
        if not following or "addresses" in following.values or "company" in following.values:
            return
        if gap and (step := following.spots[0].closeness) and step < gap:
            return  # what follows a list is no part of its last entry
        yield (card := following)


def _is_opening(hours: Spot) -> bool:
    option = hours.option
    of_mentions = option.features.of_mentions if option.features else {}
    features = of_mentions.get(hours.mention) or of_mentions.get(option.cited, set())
    return bool(option.chosen) or features.isdisjoint(_NOT_OPENING_HOURS)


def _name(address: Spot) -> str | None:
    """The label before an address, or else the title of its card."""
    first, document = address.card.spots[0], address.mention.document
    texts = [document.text[address.left : address.mention.start]]
    if first.option.kind == "company" and not first.option.chosen:
        texts.append(document.lines[first.mention.line].text)
    texts += [line.text for line in document.lines[first.first_line : first.mention.line]][
        :: 1 if first.is_titled else -1
    ]
    for text in texts:
        name = squeeze(text).strip(" :,-–|")
        words = read_words(name[:_LONGEST_NAME])
        is_title = name[:1].isupper() and len(name) <= _LONGEST_NAME and not name.endswith((".", "!", "?"))
        is_plain = not words.is_label and _NO_NAME.isdisjoint(words.cues) and without_contacts(name, set()) == name
        if is_title and is_plain and not is_garbled(name, document.text):
            return name
    return None
