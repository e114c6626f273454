"""Gives each of the operator's premises the name, contacts and hours that are printed with its address.

The operator is the party whose site it is, and the seat is its registered address. An option is one distinct value, an
occurrence is one place where a page shows it, and a card is a group of values that a visitor sees as one entry.
"""

from collections.abc import Iterator

from ...record import Branch
from ...text import squeeze
from ..reading.cleaning import is_garbled
from ..scoring.cues import read_words
from ..scoring.options import CONTACTS, Card, Occurrence, Option
from .redaction import without_contacts

_MAX_OCCURRENCES = 8  # of one address that are read
_MAX_FURTHER_CARDS = 4  # that one branch's details are spread over
_MAX_NAME_LENGTH = 70
_OTHER_HOURS_SIGNS = {"label:other_hours", "label:exception"}
_PREMISES_SIGNS = {"label:premises", "place:premises", "place:visit"}
_SEAT_SIGNS = {"label:seat", "place:seat"}
_CUES_THAT_ARE_NO_NAME = {"contact", "visit", "address", "we"}


def branches_of(addresses: list[Option]) -> list[Branch]:
    """Returns a branch for each of a record's addresses, of which the first is the seat, or [] if it has only one.

    The seat gets no branch if it is only a billing address.
    """
    if len(addresses) < 2:
        return []
    seat, *others = addresses
    branches = [_branch_at(address) for address in addresses]
    features = seat.features.all() if seat.features else set()
    siblings = (card for one in seat.occurrences[:_MAX_OCCURRENCES] for card in one.card.siblings[:30])
    is_listed_as_branch = any(card.values.get("addresses") in others for card in siblings)
    is_visited = branches[0].opening_hours or features & _PREMISES_SIGNS or not features & _SEAT_SIGNS
    return (
        branches if is_visited or (is_listed_as_branch and branches[0].phones and branches[1].phones) else branches[1:]
    )


def _branch_at(address: Option) -> Branch:
    """Returns the branch at an address, built from the occurrence that has the most details printed with it.

    A missing name, phones or e-mails are taken from the other occurrences.
    """
    # The main text comes first, because a footer pairs one address with the whole organisation's contacts.
    occurrences = sorted(
        address.occurrences[:_MAX_OCCURRENCES], key=lambda one: (one.zone != "main", one.mention is not address.cited)
    )
    entries = [_details_printed_with(occurrence) for occurrence in occurrences]
    entries.sort(key=lambda entry: -2 * bool(entry.opening_hours) - bool(entry.phones) - bool(entry.emails))
    branch = entries[0] if entries else Branch(address=str(address.value))
    for other in entries[1:]:
        branch.name = branch.name or other.name
        branch.phones, branch.emails = branch.phones or other.phones, branch.emails or other.emails
    return branch


def _details_printed_with(address: Occurrence) -> Branch:
    """Returns a branch with the name, the general contacts and the hours around one occurrence of its address."""
    branch = Branch(_branch_name(address), str(address.option.value))
    for occurrence in (one for card in _cards_of_same_place(address.card) for one in card.occurrences):
        option = occurrence.option
        if option.kind in CONTACTS and option.chosen and option.value not in getattr(branch, option.field):
            getattr(branch, option.field).append(option.value)
        elif option.kind == "opening_hours" and not branch.opening_hours and _may_be_opening_hours(occurrence):
            branch.opening_hours = option.value
    return branch


def _cards_of_same_place(card: Card) -> Iterator[Card]:
    """Yields the card, and then the following cards of the same entry, up to another address or company."""
    yield card
    gap_in_list = card.siblings[1].gap_before if card.siblings else None
    for _ in range(_MAX_FURTHER_CARDS):
        following = card.following
        if not following or "addresses" in following.values or "company" in following.values:
            return
        if gap_in_list and (step := following.occurrences[0].closeness) and step < gap_in_list:
            return  # what follows a list is no part of its last entry
        yield (card := following)


def _may_be_opening_hours(hours: Occurrence) -> bool:
    """Returns whether a schedule was chosen for the record, or at least is not labelled as a menu's or a holiday's."""
    option = hours.option
    of_mentions = option.features.of_mentions if option.features else {}
    features = of_mentions.get(hours.mention) or of_mentions.get(option.cited, set())
    return bool(option.chosen) or features.isdisjoint(_OTHER_HOURS_SIGNS)


def _branch_name(address: Occurrence) -> str | None:
    """Returns a branch's name: the words before its address, or else its card's title, if they read like a name."""
    first, document = address.card.occurrences[0], address.mention.document
    texts = [document.text[address.left : address.mention.start]]
    if first.option.kind == "company" and not first.option.chosen:
        texts.append(document.lines[first.mention.line].text)
    above = [line.text for line in document.lines[first.first_line : first.mention.line]]
    for text in texts + (above if first.has_title else above[::-1]):
        name = squeeze(text).strip(" :,-–|")
        if not name[:1].isupper() or len(name) > _MAX_NAME_LENGTH or name.endswith((".", "!", "?")):
            continue
        is_label = (words := read_words(name)).is_label or not _CUES_THAT_ARE_NO_NAME.isdisjoint(words.cues)
        if not is_label and without_contacts(name, set()) == name and not is_garbled(name, document.text):
            return name
    return None
