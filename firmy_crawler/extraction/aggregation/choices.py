"""Picks, for each field, which of the scored options the record holds."""

from collections.abc import Callable
from dataclasses import fields

from ...record import Company
from ..scoring.cards.people import person_of, rank_of
from ..scoring.cards.splitting import Spot
from ..scoring.options import ACCEPTED, Option
from .spellings import cite_best_address, cite_best_name

LISTS = {field.name for field in fields(Company) if field.default_factory is list}
_MOST_VALUES = 50  # of a list; a page with more is a directory, or an attack
_NOT_AN_EMPLOYEES = {"person:owner", "general_box", "department_box", "role_box", "box_like_role", "box_like_domain"}
_NOT_AN_EMPLOYEES |= {"with:general_box", "with:box_like_domain", "any:metadata", "label:general", "label:premises"}
_NOT_AN_EMPLOYEES |= {"box_like_town"}
_ROLE_BOXES = {"general_box", "department_box", "role_box"}
_STAND_IN, _SOLE = 0.7, 0.9  # the most confidence in a person's contact as the organisation's
_NEARLY = 0.3  # too little by itself, but enough where something else speaks for a value


def choose(options: list[Option]) -> list[Option]:
    """Marks the options that the record holds, and returns all with those first, in the record's order."""
    by_field: dict[str, list[Option]] = {}
    for option in options:
        if option.confidence:
            by_field.setdefault(option.field, []).append(option)
    taken: list[Option] = []
    for field, rivals in by_field.items():
        chosen = _CHOICES.get(field, _accepted)(rivals)[: _MOST_VALUES if field in LISTS else 1]
        for option in chosen:
            option.chosen = field
        if chosen and field == "addresses":
            chosen[0].chosen = "company_address"
        elif chosen and field in ("company_name", "trade_name"):
            cite_best_name(chosen[0])
        taken += chosen
    return taken + [option for option in options if not option.chosen]


def _accepted(options: list[Option]) -> list[Option]:
    """Best first; the sort is stable, so among equals the first listed wins."""
    likely = [option for option in options if option.confidence >= ACCEPTED]
    return sorted(likely, key=lambda option: -option.confidence)


def _contacts(options: list[Option]) -> list[Option]:
    """The general contacts. Where a site gives only people's, the owner's, the manager's or the only one stands in."""
    for option in filter(_is_roles_mailbox, options):
        option.confidence = max(option.confidence, min(option.answer("ours"), _STAND_IN))
    general = _accepted(options)
    if any(not _person(option) for option in general):
        return general
    stand_ins = _stand_ins(options, general)
    for option in general:
        option.confidence, option.scores[option.kind] = _NEARLY, -1.0  # only people's contacts, as it turned out
    for option in stand_ins:
        option.confidence = min(option.answer("ours"), _SOLE if option in general else _STAND_IN)
    return stand_ins


def _stand_ins(options: list[Option], general: list[Option]) -> list[Option]:
    people = {option: _person(option) for option in options if option.answer("ours") >= ACCEPTED}
    ranks = {option: rank_of(person) if person else "nobody" for option, person in people.items()}
    stand_ins = [option for option, rank in ranks.items() if rank == "boss"]
    stand_ins += [option for option, rank in ranks.items() if rank == "nobody"]
    if not stand_ins:  # in a business of one or two, nobody is called the manager
        stand_ins = [option for option in general if ranks.get(option) == "none" and not _is_one_of_many(option)]
        stand_ins += [option for option, rank in ranks.items() if rank == "none" and "staff:1" in option.features]
    if not stand_ins:
        return []
    first = people[stand_ins[0]]
    same = [option for option, person in people.items() if first and person and person.option is first.option]
    return same or stand_ins[:1]


def _is_roles_mailbox(contact: Option) -> bool:
    """Such as uctarna@, which stays when the accountant leaves, and so is general even beside her name."""
    return "own_domain" in contact.features and not _ROLE_BOXES.isdisjoint(contact.mentions[0].traits)


def _person(contact: Option) -> Spot | None:
    """The employee whose contact this is, where it is best placed. A role's mailbox is nobody's."""
    if not contact.spots or not _NOT_AN_EMPLOYEES.isdisjoint(contact.features | contact.reasons[contact.kind]):
        return None
    return person_of(contact.spots[0]) if "zone:main" in contact.reasons[contact.kind] else None


def _is_one_of_many(contact: Option) -> bool:
    return contact.features.isdisjoint(("staff:1", "staff:2"))


def _main_hours(options: list[Option]) -> list[Option]:
    """The likeliest schedule, or a fuller statement of it: one that adds days or a lunch break."""
    if not (likely := _accepted(options)):
        return []
    outline = _outline(likely[0])
    fuller = [option for option in options if option.confidence >= _NEARLY and _outline(option) >= outline]
    best = max(fuller, key=lambda option: (len(str(option.value)), option.confidence))
    best.confidence = max(best.confidence, ACCEPTED)
    return [best]


def _outline(hours: Option) -> set[tuple[str, str, str]]:
    return {(day, spans[:5], spans[-5:]) for day, spans in hours.value.items()}


def _seat_first(options: list[Option]) -> list[Option]:
    own = [option for option in options if option.confidence >= ACCEPTED]
    for option in own:
        cite_best_address(option)
    # A town and postcode alone are no address of their own beside a whole one.
    own = [option for option in own if option.value.street] or own[:1]
    seat = max(own, key=lambda option: option.answer("seat") * option.confidence**2, default=None)
    return sorted(own, key=lambda option: option is not seat)


_CHOICES: dict[str, Callable[[list[Option]], list[Option]]] = {
    "addresses": _seat_first,
    "phones": _contacts,
    "emails": _contacts,
    "opening_hours": _main_hours,
}
