"""Describes each option and each of its mentions by features, which are plain strings."""

from operator import itemgetter

from ..candidates.candidate import Candidate
from ..lexicon import lexicon
from ..reading.document import Document
from .cards.splitting import CONTACTS, NAMES, Spot
from .cards.surroundings import word_features
from .likeness import Likeness
from .options import Option, bucket
from .standing import Standing

_MOST_MENTIONS = {"addresses": 5, "company_name": 3, "phones": 2, "emails": 2}  # more cost time and change nothing
_MOST_OTHER_MENTIONS = 2
_FIRST_PEOPLE = 6
# Evidence adds up over mentions, so these count for the value wherever it has them.
_TELLING: tuple[str, ...] = (
    "person:above",
    "person:beside",
    "person:owner",
    "rank:boss",
    "rank:staff",
    "zone:header",
    "page:terms",
)
_TELLING += ("page:privacy", "owner:operator", "owner:copyright", "party:own", "party:other", "place:premises")
_TELLING += ("place:seat", "with:company_in", "with:opening_hours", "with:addresses", "label:owner", "is_main_heading")
# What ties a value in a page's body to the operator.
_TIES = {f"{place}:{cue}" for place in ("near", "heading") for cue in ("seat", "premises", "visit", "we", "operator")}
_TIES |= {"near:general", "near:department", "near:contact", "near:hours", "section:premises", "topic:premises"}
_TIES |= {"party:own", "party_after:own", "with:own_domain", "title:site", "title:town", "names_site", "plain_card"}
_TIED_KINDS = (*CONTACTS, "addresses", "opening_hours")
_LIKE_DOMAIN = ("domain:same", "domain:within")
_OF_METADATA = ("metadata", "legal_name", "of_part", "of_person")
_WEIGHED = {name for listed in lexicon("role_weights").values() for name in listed}
# The rules name the features that matter in any mention, not only the best, and those that matter in combination.
_ANYWHERE = {name.removeprefix("any:"): name for name in _WEIGHED if name.startswith("any:")}
_ANYWHERE |= {name: f"any:{name}" for name in _TELLING}
_PAIRED = {name.partition("&")[0] for name in _WEIGHED if "&" in name and not name.startswith("any:")}
_PAIRS = {one: [(name, name.partition("&")[2]) for name in _WEIGHED if name.startswith(f"{one}&")] for one in _PAIRED}


def describe(option: Option, site: Standing) -> None:
    features = option.features = {"bias", *site.likeness.of(option), *site.features(option)}
    settings = option.settings
    if option.kind == "profile" and option.spots and not features.isdisjoint(_LIKE_DOMAIN):
        settings[option.spots[0].mention] = set(option.spots[0].mention.traits)  # wherever it stands
    for spot in _distinct(option) if not settings else ():
        settings[spot.mention] = {*spot.mention.traits, *word_features(spot), *site.parties.features(spot)}
    for mention in option.mentions[len(option.spots) :][:3]:
        if not option.spots:
            settings[mention] = {*mention.traits, f"unseen_on:{mention.document.kind}"}
        elif mention.method == "metadata":  # it backs what a visitor sees, but cannot stand in for it
            features.update([f"any:{trait}" for trait in mention.traits if trait in _OF_METADATA])
        elif "title" in mention.traits:
            features.add("names_the_site")
    may_be_loose = option.kind in _TIED_KINDS and "on_most_pages" not in features
    for own in settings.values():
        if may_be_loose and "zone:main" in own and own.isdisjoint(_TIES):
            own.add("untied")
        for one in own & _PAIRED:
            own.update([name for name, other in _PAIRS[one] if other in own or other in features])
        features.update([_ANYWHERE[feature] for feature in own & _ANYWHERE.keys()])
    features.add(f"mentions:{bucket(len(settings))}")
    if "any:person:above" in features or "any:person:beside" in features:
        features.update(site.among_staff(option))


def possible_traders(likeness: Likeness) -> list[Option]:
    """The people who might run the site: the first few, and any that resemble it or stand by an IČO or its like."""
    people = [person for person in likeness.people if "surname_only" not in person.mentions[0].traits]
    return people[:_FIRST_PEOPLE] + [
        person
        for person in people[_FIRST_PEOPLE:]
        if len(person.spots) < len(person.mentions)
        or any("company_in" in spot.card.held or "operator" in spot.lead.cues for spot in person.spots)
        or likeness.of(person) != ["person_domain:unlike"]
    ]


def _distinct(option: Option) -> list[Spot]:
    """A few mentions that differ in their setting: the first of each page, then the second of each, and so on."""
    if len(option.spots) < 2:
        return option.spots
    seen: dict[tuple[object, ...], tuple[int, Spot]] = {}
    on_page: dict[Document, int] = {}
    for spot in option.spots[:60]:
        mention: Candidate = spot.mention
        line = mention.document.lines[mention.line]
        setting = (line.text, spot.above.stems, len(spot.card.spots))
        if setting not in seen:
            earlier = on_page[mention.document] = on_page.get(mention.document, -1) + 1
            is_telling = line.zone != "main" or (
                "company_in" in spot.card.held and option.kind in (*NAMES, "addresses")
            )
            seen[setting] = -1 if is_telling else earlier, spot
    ranked = [spot for _, spot in sorted(seen.values(), key=itemgetter(0))]
    return ranked[: _MOST_MENTIONS.get(option.field, _MOST_OTHER_MENTIONS)]
