"""Builds the model's features for every value but the names and IČOs: contacts, addresses, hours and the like.

This is the second pass over a site. The first has chosen the operator, the party whose site it is. A feature is a
string, an option is one distinct value, and an occurrence is one place where a page shows it. A card is a group of
values that a visitor sees as one entry. An IČO is a Czech registration number, and a DIČ a tax number.
"""

import re
from collections.abc import Iterator
from functools import partial

from ...text import LOWER, UPPER, compact, words
from ..candidates.names.legal import core_name
from ..candidates.names.people import surname
from ..candidates.social import handle
from .cards import neighbours_after, neighbours_before, person_of
from .cues import STEM_LENGTH, read_words
from .features import (
    FEATURE_LISTS,
    MAX_OCCURRENCES,
    FeaturesByOption,
    Operator,
    SiteLayout,
    add_derived_features,
    add_rival_features,
    find_third_parties,
    own_features,
)
from .mention_features import bucket
from .options import CONTACTS, Occurrence, Option
from .similarity import SiteSimilarity

PERSONAL_SIGNS = FEATURE_LISTS["personal"]
_FIRST_NAME_OR_TITLE = re.compile(rf"(?:[{UPPER}][{LOWER}]*\.?|\bp[aní.]+) $")
_RANK_BY_CUE = {"boss": "boss", "owner": "boss", "staff": "staff"}
_MAX_COMPARED = 12  # schedules with each other, and people with a profile


def describe_details(site: SiteLayout, operator: Operator) -> FeaturesByOption:
    """Returns the features of every value but the names and the IČOs."""
    details = [option for option in site.options if option.field not in ("company_name", "company_in")]
    pass_features = partial(_ownership_features, site.similarity, operator)
    described = {option: own_features(site, option, operator.name, pass_features) for option in details}
    third_parties = find_third_parties(described)
    add_rival_features(described, third_parties)
    for option, (features, of_mentions) in described.items():
        features.update(_features_of_kind(site, option, operator))
        for occurrence in option.occurrences[:MAX_OCCURRENCES] if third_parties else ():
            if occurrence.mention in of_mentions:
                foreign = third_parties.intersection(occurrence.card.values.values()) - {option}
                of_mentions[occurrence.mention].update([f"with_third_party:{other.kind}" for other in foreign])
    for kind in CONTACTS:
        _add_staff_features(site.similarity, {one: described[one] for one in site.options_of_kind(kind)}, third_parties)
    addresses = site.options_of_kind("addresses")
    premises = [address for address in addresses if address not in third_parties and address.value.street]
    for address in addresses:
        if premises and not address.value.street:
            described[address].of_value.add("beside_whole_address")
    if schedules := {option: described[option] for option in site.options_of_kind("opening_hours")}:
        seat = next((one for one in premises if "place:seat" in described[one].all()), next(iter(premises), None))
        _add_schedule_features(schedules, premises, seat, third_parties)
    add_derived_features(described)
    return described


def _ownership_features(similarity: SiteSimilarity, operator: Operator, occurrence: Occurrence) -> Iterator[str]:
    """Yields the features that say which company or person a value is printed with.

    A social profile gets the feature `profile_row` if its card also has a profile on another network.
    """
    yield from _nearest_party_features(similarity, occurrence, operator)
    kind = occurrence.option.kind
    if kind in CONTACTS:
        yield from _personal_contact_features(similarity, occurrence, operator)
    elif kind == "profile":
        networks = {other.option.field for other in occurrence.card.occurrences if other.option.kind == kind}
        if len(networks) > 1:
            yield "profile_row"


def _nearest_party_features(similarity: SiteSimilarity, occurrence: Occurrence, operator: Operator) -> Iterator[str]:
    """Yields features that say whether the nearest company or IČO on each side of a value is the operator's."""
    if occurrence.card.values.get("company_in", operator.ico) is not operator.ico:
        yield "with_other_ico"
    for side, neighbours in (("party", neighbours_before(occurrence)), ("party_after", neighbours_after(occurrence))):
        for neighbour in neighbours:
            option = neighbour.option
            if option is operator.name or option is operator.ico:
                whose = "own"
            elif option.kind not in ("company", "company_in"):
                continue
            elif "known_party" in similarity.features(option):
                whose = "known"
            else:
                whose = "related" if option.kind == "company" and similarity.resembles_domain(option) else "other"
            yield f"{side}:{whose}" if neighbour.card is occurrence.card else f"{side}:{whose}:apart"
            break


def _features_of_kind(site: SiteLayout, option: Option, operator: Operator) -> Iterator[str]:
    """Yields the features that only one kind of value has.

    They say whether a DIČ matches the operator's IČO, which words an e-mail's mailbox has, and whom a social profile is
    named after.
    """
    kind, value = option.kind, option.value
    if kind == "vat_id" and operator.ico and len(value) == len(f"CZ{operator.ico.value}"):
        yield "is_own_ico" if value[2:] == operator.ico.value else "other_number"
    elif kind == "vat_id" and any(value[2:] == ico.value for ico in site.options_of_kind("company_in")):
        yield "of_rejected_ico"
    elif kind == "emails":
        yield from [f"b:{word[:STEM_LENGTH]}" for word in words(value.partition("@")[0])[:3]]
    elif kind == "profile":
        profile, people = compact(handle(value)), site.options_of_kind("person")[:_MAX_COMPARED]
        own_names = [surname(person.value) for person in people if site.similarity.is_in_domain_or_title(person)]
        if name := operator.name:
            own_names.append(surname(name.value) if name.kind == "person" else compact(core_name(name.value)))
        if any(own_name[:7] in profile for own_name in own_names):
            yield "named_after_operator"
        elif any(len(other) > 3 and other in profile for other in site.similarity.surnames):
            yield "named_after_person"


def _personal_contact_features(similarity: SiteSimilarity, contact: Occurrence, operator: Operator) -> Iterator[str]:
    """Yields features that say whether a phone or an e-mail is a person's, and that person's role in the firm."""
    mailbox = contact.option.value.partition("@")[0] if contact.option.kind == "emails" else ""
    if mailbox and len(word := max(words(mailbox), key=len, default="")) > 3:
        # The words before an e-mail may hold its mailbox, as a surname that no list has or as the name of a role.
        document, end = contact.mention.document, contact.mention.start
        start = max(document.starts[contact.card.occurrences[0].first_line], end - 200)
        if (position := document.folded.rfind(word[:6], start, end)) >= 0:
            is_surname = _FIRST_NAME_OR_TITLE.search(document.text, max(0, position - 20), position)
            yield "mailbox_after_name" if is_surname else "mailbox_in_label"
    if not (person := person_of(contact)):
        if contact.card.previous and "person" in contact.card.previous.values:
            yield "person:earlier"
    elif person.option is operator.name:
        yield "person:owner"
    else:
        yield from (
            "named",
            f"rank:{_job_rank(person)}",
            *[f"of_{name}" for name in similarity.features(person.option)],
        )
        yield "person:beside" if person.mention.line == contact.mention.line else "person:above"
        if mailbox:
            parts = words(person.option.value)
            is_initials = mailbox.replace(".", "") == "".join(part[0] for part in parts)
            yield (
                "mailbox_of_this_person"
                if is_initials or any(part[:4] in mailbox for part in parts)
                else "mailbox_not_named"
            )


def _job_rank(person: Occurrence) -> str:
    """Returns `boss`, `staff` or `none`, by the job title before or after a person's name."""
    in_card, text, end = person.card.occurrences, person.mention.document.text, person.mention.end
    cues = person.before.cues
    if person is not in_card[-1]:
        cues += read_words(text[end : in_card[in_card.index(person) + 1].mention.start][:100]).cues
    cues += read_words(text[end : person.right][:60]).cues + person.above.cues[:2]
    return next((_RANK_BY_CUE[cue] for cue in cues if cue in _RANK_BY_CUE), "none")


def _add_staff_features(similarity: SiteSimilarity, contacts: FeaturesByOption, third_parties: set[Option]) -> None:
    """Adds features that tell employees' contacts from general ones. `contacts` are all phones, or all e-mails.

    Where the site gives no general contact, the manager's is marked as `fallback_contact`.
    """
    employees: dict[Option, Occurrence] = {}  # the person, by the contact
    general, impersonal = set(), set()
    first_person_at: dict[Option, Option] = {}  # by the e-mail that stands with their phone
    for option, features in contacts.items():
        every_feature = features.all()
        is_named = ["named" in own for own in features.of_mentions.values()]
        is_always_named = all(is_named)
        if any(is_named) and (person := next(filter(None, map(person_of, option.occurrences)), None)):
            email = person.card.values.get("emails", option)
            if first_person_at.setdefault(email, person.option) is not person.option:
                features.of_value.add("shares_mailbox")
        # A general mailbox beside several people makes only the first person's phone count as shared.
        is_shared = FEATURE_LISTS["shared"] & every_feature and "shares_mailbox" not in features.of_value
        if is_always_named and not is_shared:
            employees[option] = next(filter(None, map(person_of, option.occurrences)))
        elif option.occurrences and option not in third_parties:
            general.add(option)
            if PERSONAL_SIGNS.isdisjoint(every_feature):
                impersonal.add(option)
            if any(is_named):
                features.of_value.add("shared_beside_person" if is_always_named else "sometimes_named")
    for option, (of_value, _) in contacts.items():
        of_value.add("beside_general" if len(impersonal) > (option in impersonal) else "no_other_general")
        if len(contacts) == 1:
            of_value.add("only_contact")
    headcount = len({person.option for person in employees.values()})
    ranks = {person: _job_rank(person) for option, person in employees.items() if option not in third_parties}
    managers = [person for person, rank in ranks.items() if rank == "boss"]
    managers += [person for person in ranks if "person_domain:within" in similarity.features(person.option)]
    if headcount <= 2 and "staff" not in ranks.values():  # in so small a business, nobody is called the manager
        managers += ranks
    for option, person in employees.items():
        is_fallback = managers and not general and person.option is managers[0].option
        role = "fallback_contact" if is_fallback else "employee" if general else "employee_alone"
        contacts[option].of_value.update([role, f"staff:{bucket(headcount)}"])


def _add_schedule_features(
    schedules: FeaturesByOption, premises: list[Option], seat: Option | None, third_parties: set[Option]
) -> None:
    """Adds features to each set of opening hours: the address it is printed with, and whether another set is fuller.

    `premises` are the addresses that have a street and are not a third party's, and `seat` is the main one of them.
    """
    of_premises: set[Option] = set()  # the schedules of a place, as opposed to those of a phone line or an event
    address_of: dict[Option, Option | None] = {}
    for option, (_, of_mentions) in schedules.items():
        for hours in (one for one in option.occurrences[:MAX_OCCURRENCES] if one.mention in of_mentions):
            earlier = (other.option for other in neighbours_before(hours) if other.option.kind == "addresses")
            address = hours.card.values.get("addresses") or next(earlier, None)
            address_of.setdefault(option, address)
            if address in premises:
                where = "only" if len(premises) == 1 else "seat" if address is seat else "branch"
            else:
                where = "third_party" if address else "nowhere"
            of_mentions[hours.mention].add(f"hours_at:{where}")
            if is_phone_line := _is_phone_line(hours):
                of_mentions[hours.mention].add("phone_line")
            if "hours" in hours.before.cues + hours.above.cues or (address in premises and not is_phone_line):
                of_premises.add(option)
    for option in schedules.keys() - of_premises if of_premises else ():
        schedules[option].of_value.add("beside_premises_hours")

    irregular = FEATURE_LISTS["irregular"]
    regular = [one for one in schedules if one not in third_parties and irregular.isdisjoint(schedules[one].all())]
    # An outline has each day's first opening and last closing time. A fuller schedule adds days or a lunch break.
    outlines = {one: {(day, at[:5], at[-5:]) for day, at in one.value.items()} for one in regular[:_MAX_COMPARED]}
    for option, outline in outlines.items():
        for other, other_outline in outlines.items():
            is_fuller = other_outline >= outline and len(str(other.value)) > len(str(option.value))
            if is_fuller and len({address_of.get(option), address_of.get(other)} - {None}) < 2:
                schedules[option].of_value.add("stated_more_fully")
                schedules[other].of_value.add("fuller")


def _is_phone_line(hours: Occurrence) -> bool:
    """Returns whether a schedule says when a phone is answered: it shares its line with a phone and with no address."""
    beside = neighbours_before(hours)[:1] + neighbours_after(hours)[:1]
    is_by_phone = any(other.option.kind == "phones" and other.mention.line == hours.mention.line for other in beside)
    addresses = (other for other in hours.card.occurrences[:8] if other.option.kind == "addresses")
    return is_by_phone and all(address.last_line != hours.last_line for address in addresses)
