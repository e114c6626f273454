"""The second pass: describes every value but the names and IČOs, knowing who the operator is."""

import re
from collections.abc import Iterator
from functools import partial

from ...text import LOWER, UPPER, compact, words
from ..candidates.names.legal import core_name
from ..candidates.names.people import surname
from ..candidates.social import handle
from .cards import Spot, person_of, spots_after, spots_before
from .cues import STEM, read_words
from .features import (
    FEATURE_LISTS,
    Described,
    Operator,
    SiteLayout,
    compare_with_rivals,
    describe_alone,
    third_parties,
    with_combinations,
)
from .likeness import Likeness
from .mention_features import bucket
from .options import CONTACTS, Option

PERSONAL_SIGNS = FEATURE_LISTS["personal"]
_BEFORE_SURNAME = re.compile(rf"(?:[{UPPER}][{LOWER}]*\.?|\bp[aní.]+) $")


def describe_details(site: SiteLayout, operator: Operator) -> Described:
    """Describes every value but the names and the IČOs."""
    details = [option for option in site.options if option.field not in ("company_name", "company_in")]
    of_mention = partial(_of_mention, site, operator)
    described = {option: describe_alone(site, option, operator.name, of_mention) for option in details}
    others = third_parties(described)
    compare_with_rivals(site, described, others)
    for option, (features, of_mentions) in described.items():
        features.update(_of_detail(site, option, operator))
        for spot in option.spots[:60] if others else ():
            if spot.mention in of_mentions:
                neighbours = [one for one in spot.card.values.values() if one in others and one is not option]
                of_mentions[spot.mention].update([f"with_third_party:{one.kind}" for one in neighbours])
    for kind in CONTACTS:
        _compare_contacts(site, {option: described[option] for option in site.of_kind(kind)}, others)
    places = [place for place in site.of_kind("addresses") if place not in others and place.value.street]
    for place in site.of_kind("addresses") if places else ():
        if not place.value.street:
            described[place].of_value.add("beside_whole_address")
    _compare_hours({option: described[option] for option in site.of_kind("opening_hours")}, places, described, others)
    return with_combinations(described)


def _of_mention(site: SiteLayout, operator: Operator, spot: Spot) -> Iterator[str]:
    yield from _nearest_parties(site, spot, operator)
    kind = spot.option.kind
    if kind in CONTACTS:
        yield from _whose_contact(spot, operator, site.likeness)
    elif kind == "profile" and len({one.option.field for one in spot.card.spots if one.option.kind == kind}) > 1:
        yield "profile_row"


def _nearest_parties(site: SiteLayout, spot: Spot, operator: Operator) -> Iterator[str]:
    """Yields whether the nearest company or IČO on each side is the operator's."""
    if spot.card.values.get("company_in", operator.ico) is not operator.ico:
        yield "with_other_ico"
    for side, neighbours in (("party", spots_before(spot)), ("party_after", spots_after(spot))):
        for neighbour in neighbours:
            option = neighbour.option
            if option is operator.name or option is operator.ico:
                whose = "own"
            elif option.kind not in ("company", "company_in"):
                continue
            elif "known_party" in site.likeness.of(option):
                whose = "known"
            else:
                whose = "related" if option.kind == "company" and site.resembles_site(option) else "other"
            yield f"{side}:{whose}" if neighbour.card is spot.card else f"{side}:{whose}:apart"
            break


def _of_detail(site: SiteLayout, option: Option, operator: Operator) -> Iterator[str]:
    """Yields the features that are particular to a kind of value."""
    kind, value, likeness = option.kind, option.value, site.likeness
    if kind in (*CONTACTS, "profile") and operator.name:
        yield f"run_by:{operator.name.kind}"
    if kind == "vat_id" and operator.ico and len(value) == len(f"CZ{operator.ico.value}"):
        yield "is_own_ico" if value[2:] == operator.ico.value else "other_number"
    elif kind == "vat_id" and any(value[2:] == ico.value for ico in site.of_kind("company_in")):
        yield "of_rejected_ico"
    elif kind == "emails":
        yield from (f"b:{word[:STEM]}" for word in words(value.partition("@")[0])[:3])
    elif kind == "addresses" and (town := compact(value.city or "")[:5]):
        yield "town_of_site" if town in likeness.titles or town in likeness.stem else "other_town"
    elif kind == "profile":
        profile, name = compact(handle(value)), operator.name
        if name and (surname(name.value) if name.kind == "person" else compact(core_name(name.value)))[:7] in profile:
            yield "named_after_operator"
        elif any(len(other) > 3 and other in profile for other in likeness.surnames):
            yield "named_after_person"


def _whose_contact(spot: Spot, operator: Operator, likeness: Likeness) -> Iterator[str]:
    """Yields whether a phone or an e-mail is a person's, and what that person is to the organisation."""
    mailbox = spot.option.value.partition("@")[0] if spot.option.kind == "emails" else ""
    if len(word := max(words(mailbox), key=len, default="")) > 3:
        # The words before an e-mail may hold its mailbox, as a surname that no list has or as the name of a role.
        document, end = spot.mention.document, spot.mention.start
        start = max(document.starts[spot.card.spots[0].first_line], end - 200)
        if (place := document.folded.rfind(word[:6], start, end)) >= 0:
            is_surname = _BEFORE_SURNAME.search(document.text, max(0, place - 20), place)
            yield "box_after_name" if is_surname else "box_in_label"
    if not (person := person_of(spot)):
        if spot.card.previous and "person" in spot.card.previous.values:
            yield "person:earlier"
    elif person.option is operator.name:
        yield "person:owner"
    else:
        yield from ("named", f"rank:{_rank(person)}", *(f"of_{feature}" for feature in likeness.of(person.option)))
        yield "person:beside" if person.mention.line == spot.mention.line else "person:above"
        if mailbox:
            parts = words(person.option.value)
            is_initials = mailbox.replace(".", "") == "".join(part[0] for part in parts)
            yield "box_of_this_person" if is_initials or any(part[:4] in mailbox for part in parts) else "box_not_named"


def _rank(person: Spot) -> str:
    """Returns `boss`, `staff` or `none`, by the words before and after a person's name."""
    spots, text, end = person.card.spots, person.mention.document.text, person.mention.end
    cues = person.before.cues
    for following in spots[spots.index(person) + 1 :][:1]:
        cues += read_words(text[end : following.mention.start][:100]).cues
    cues += read_words(text[end : person.right][:60]).cues + person.above.cues[:2]
    return next((cue for cue in cues if cue in ("boss", "staff")), "none")


def _compare_contacts(site: SiteLayout, contacts: Described, others: set[Option]) -> None:
    """Marks the employees' phones or e-mails, and those that stand in where the site gives no general one."""
    employees: dict[Option, Spot] = {}
    general, impersonal = set(), set()
    for option, (of_value, of_mentions) in contacts.items():
        features = of_value.union(*of_mentions.values())
        is_named = all("named" in own and "zone:main" in own for own in of_mentions.values())
        if is_named and FEATURE_LISTS["of_a_desk"].isdisjoint(features):
            employees[option] = next(filter(None, map(person_of, option.spots)))
        elif option.spots and option not in others:
            general.add(option)
            if PERSONAL_SIGNS.isdisjoint(features):
                impersonal.add(option)
            if is_named:
                of_value.add("desk_beside_person")
    for option in contacts:
        contacts[option].of_value.add(
            "beside_general" if len(impersonal) > (option in impersonal) else "no_other_general"
        )
    people = {person.option for person in employees.values()}
    ranks = {person: _rank(person) for option, person in employees.items() if option not in others}
    # In a business of one or two people, nobody is called the manager.
    heads = [person for person, rank in ranks.items() if rank == "boss"]
    if len(people) <= 2 and "staff" not in ranks.values():
        heads += ranks
    for option, person in employees.items():
        stands_in = heads and not general and person.option is heads[0].option
        role = "stand_in" if stands_in else "employee" if general else "employee_alone"
        contacts[option].of_value.update([role, f"staff:{bucket(len(people))}"])


def _compare_hours(schedules: Described, places: list[Option], described: Described, others: set[Option]) -> None:
    """Marks whose premises each schedule is of, and the schedules that another one states more fully."""
    seat = next((place for place in places if "place:seat" in described[place].all()), places[0] if places else None)
    of_premises, place_of = set(), dict[Option, Option | None]()
    for option, (_, of_mentions) in schedules.items():
        for spot in (spot for spot in option.spots[:60] if spot.mention in of_mentions):
            earlier = (other.option for other in spots_before(spot) if other.option.kind == "addresses")
            place = spot.card.values.get("addresses") or next(earlier, None)
            place_of.setdefault(option, place)
            where = "only" if len(places) == 1 else "seat" if place is seat else "branch"
            where = where if place in places else "stranger" if place else "nowhere"
            is_phone_line = _is_phone_line(spot)
            of_mentions[spot.mention].update([f"hours_at:{where}"], ["phone_line"] * is_phone_line)
            if "hours" in spot.before.cues + spot.above.cues or (place in places and not is_phone_line):
                of_premises.add(option)
    regular = [
        one for one in schedules if one not in others and FEATURE_LISTS["irregular"].isdisjoint(schedules[one].all())
    ]
    outlines = {one: {(day, spans[:5], spans[-5:]) for day, spans in one.value.items()} for one in regular[:12]}
    for option, (features, _) in schedules.items():
        if of_premises and option not in of_premises:
            features.add("beside_premises_hours")
        for other in outlines if option in outlines else ():
            # The fuller schedule has the same opening and closing times, and more days or a lunch break.
            is_fuller = outlines[other] >= outlines[option] and len(str(other.value)) > len(str(option.value))
            if is_fuller and len({place_of.get(option), place_of.get(other)} - {None}) < 2:
                features.add("stated_more_fully")
                schedules[other].of_value.add("fuller")


def _is_phone_line(hours: Spot) -> bool:
    """Whether a schedule shares its line with a phone and with no address."""
    beside = spots_before(hours)[:1] + spots_after(hours)[:1]
    is_by_phone = any(other.option.kind == "phones" and other.mention.line == hours.mention.line for other in beside)
    addresses = (other for other in hours.card.spots[:8] if other.option.kind == "addresses")
    return is_by_phone and all(address.last_line != hours.last_line for address in addresses)
