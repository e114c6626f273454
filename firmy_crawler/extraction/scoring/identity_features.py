"""The first pass: describes the names and IČOs on a site, so that the model can tell whose site it is."""

import re
from collections.abc import Iterator
from functools import partial

from ...text import LOWER, UPPER, fold
from ..candidates.identifiers import is_birth_number
from ..lexicon import lexicon
from .cards import Spot, holders_of, spots_after, spots_before
from .cues import read_words
from .features import (
    FEATURE_LISTS,
    Described,
    SiteLayout,
    compare_with_rivals,
    describe_alone,
    third_parties,
    traits_of,
    with_combinations,
)
from .likeness import is_in_copyright
from .mention_features import bucket
from .options import CONTACTS, NAMES, Option

_FIRST_PEOPLE = 6
_FIRST_PERSON = re.compile(r" (?:jsem|o mne|nabizim|provadim|venuji|mych|moje|meho)\b")
# The words since the last punctuation, if they end with a colon or with a word that is not itself a name.
_LAST_CLAUSE = re.compile(rf"[^.!?|•·©–—]*(?:\w:|\b[{LOWER}]{{2,}}|(?<![\w ] )\b[{UPPER}][{LOWER}]+(?:l|la|lo|li))\s*$")
# A name may be cut so that it begins with the words that credit it, as in "Připravil Alfa s.r.o.".
_CREDIT_IN_NAME = re.compile(
    rf"(?:(?:Vy|Při|Na|Z|Po|U|Se)\w+(?:il|al|hl)[aoi]?|\w+(?:eno|áno)|\w+ (?:web|stránk)\w*) (?:[{LOWER}]+ )*[{UPPER}]"
)
# IČOs were given out in blocks, so the first two digits hint at the kind of organisation.
_ICO_BLOCKS = {start: holder for holder, listed in lexicon("ico_blocks").items() for start in listed.split()}


def describe_identity(site: SiteLayout, every_person: bool = False) -> Described:
    """Describes the names and the IČOs. A site may list hundreds of people, so it leaves out unlikely ones."""
    icos, companies = site.of_kind("company_in"), site.of_kind("company")
    holders = {ico: holders_of(ico) for ico in icos[:12]}
    namesakes = _namesakes(site, holders)
    people = site.of_kind("person") if every_person else _possible_traders(site, bool(namesakes))
    of_mention = partial(_of_mention, site)
    described = {option: describe_alone(site, option, None, of_mention) for option in (*icos, *companies, *people)}
    for option in (*icos, *companies) if namesakes and len(icos) > 1 else ():
        if option not in namesakes:
            names = holders.get(option, ()) if option.kind == "company_in" else [option]
            is_related = site.is_portal or any(name.kind == "company" and site.resembles_site(name) for name in names)
            described[option].of_value.add("beside_closer_namesake" if is_related else "beside_namesake")
    others = third_parties(described)
    # A company that is named as the domain is no third party. A town may be, since a school's domain names it too.
    if not site.is_portal and not any("opening" in traits_of(option) for option in namesakes):
        others -= namesakes
    compare_with_rivals(site, described, others)

    own_icos = [ico for ico in icos if ico not in others]
    own_ico = own_icos[0] if own_icos else None
    own_ico_holders = holders.get(own_ico, set()) if own_ico else set()
    of_site = [f"ico_block:{ico_block(own_ico.value)}"] if own_ico else []
    own_companies = [company for company in companies if company not in others]
    of_people = list(_signs_of_sole_trader(site, own_companies, own_ico, own_ico_holders)) if people else []
    for name in (*companies, *people):
        features, of_mentions = described[name]
        features.update(of_site)
        if name.kind == "person":
            features.update(of_people, _of_person(site, name))
        else:
            if "opening" in traits_of(name) and not any("form" in traits_of(company) for company in own_companies):
                features.add("body_without_company")
            features.add(f"name_words:{bucket(len(name.value.split()))}")
            if len(own_icos) == 1 and name in own_ico_holders and name not in others and "form" in traits_of(name):
                features.add("holds_only_ico")
            if own_ico and not own_ico_holders and "in_title" in features:
                features.add("heads_nameless_ico")
        for spot in name.spots[:60]:
            if spot.mention in of_mentions:
                of_mentions[spot.mention].update(_details_beside_name(spot, others))
    return with_combinations(described)


def _namesakes(site: SiteLayout, holders: dict[Option, set[Option]]) -> set[Option]:
    """Returns the companies with an IČO that are named as the domain is, or else nearly so, and those IČOs."""
    pairs = [(name, ico) for ico, names in holders.items() for name in names if name.kind == "company"]
    for grade in ("domain:same", "domain:within"):
        if found := {option for pair in pairs if grade in site.likeness.of(pair[0]) for option in pair}:
            return found
    return set()


def _possible_traders(site: SiteLayout, has_namesake: bool) -> list[Option]:
    """Returns the people who might run the site. Beside a company named as the domain is, they are its staff."""
    people = [person for person in site.of_kind("person") if "surname_only" not in traits_of(person)]
    return [
        person
        for index, person in enumerate(people)
        if any("company_in" in spot.card.values or "operator" in spot.before.cues for spot in person.spots)
        or (
            not has_namesake
            and (
                index < _FIRST_PEOPLE
                or len(person.spots) < len(person.mentions)
                or site.likeness.of(person) != ["person_domain:unlike"]
            )
        )
    ]


def _name_beside(ico: Spot) -> Spot | None:
    """Returns the name nearest to an IČO, preferring a company to a person."""
    names = [
        spot for spot in (*ico.card.spots[:8], *spots_before(ico)) if spot.option.kind in NAMES and not _is_former(spot)
    ]
    companies = (
        name for name in names if name.option.kind == "company" and not (name is not names[0] and _is_in_passing(name))
    )
    return next(companies, names[0] if names else None)


def _is_unexplained(site: SiteLayout, name: Spot) -> bool:
    """Whether words introduce a name that is foreign to the site, and do not say that it is the operator.

    There are too many ways to credit a web agency or a supplier to list them, but few ways to name the operator.
    """
    mention, document = name.mention, name.mention.document
    if not FEATURE_LISTS["unlike_the_site"].issuperset(site.likeness.of(name.option)):
        return False
    if name.option.kind == "person" and "company_officer" in name.before.cues:
        return False
    if _CREDIT_IN_NAME.match(mention.text):
        return True
    is_footer = document.lines[mention.line].zone == "footer"
    text = document.text[name.left : mention.start]
    if not name.before.length and name.first_line < mention.line:
        above = document.lines[mention.line - 1]
        is_introduction = above.text.endswith(":") or (is_footer and not above.is_heading and not above.is_bold)
        text = above.text if is_introduction and " " in above.text else ""
    if not (is_footer or document.kind not in ("terms", "privacy")) or not (clause := _LAST_CLAUSE.search(text[-80:])):
        return False
    introduction = read_words(clause[0])
    is_operator = not FEATURE_LISTS["operator_cues"].isdisjoint(introduction.cues) and "credit" not in introduction.cues
    is_operator = is_operator or fold(clause[0]).strip() in FEATURE_LISTS["name_labels"]
    return not (introduction.is_label or is_operator or any(map(site.likeness.is_site_word, introduction.names)))


def _signs_of_sole_trader(
    site: SiteLayout, companies: list[Option], ico: Option | None, ico_holders: set[Option]
) -> Iterator[str]:
    """Yields what the site as a whole says about whether a person runs it."""
    yield f"people:{bucket(len(site.of_kind('person')))}"
    if _FIRST_PERSON.search(site.documents[0].folded, 0, 4000):
        yield "speaks_as_one"
    if any(is_birth_number(vat_id.value) for vat_id in site.of_kind("vat_id")):
        yield "person_site_has:birth_number"
    like_site = [company for company in companies if site.resembles_site(company)]
    if any("form" in traits_of(company) for company in like_site):
        yield "person_site_has:company"
    elif any("opening" in traits_of(company) for company in like_site):
        yield "person_site_has:body"
    elif ico and ico_holders.isdisjoint(companies):
        yield "unclaimed_ico"
    elif not any("form" in traits_of(company) for company in companies):
        yield "person_site_has:no_company"


def _of_person(site: SiteLayout, person: Option) -> Iterator[str]:
    yield f"person_mentions:{bucket(len(person.mentions))}"
    likeness = site.likeness.of(person)
    if "person_in_title" in likeness and ("person_domain:within" in likeness or "first_name_in_domain" in likeness):
        yield "under_own_name"
    if is_in_copyright(person):
        yield "person_in_copyright"


def _details_beside_name(spot: Spot, others: set[Option]) -> Iterator[str]:
    """Yields which kinds of detail stand between a name and the nearest other company on each side."""
    prefix = "person_" if spot.option.kind == "person" else ""
    for side, neighbours in (("", spots_after(spot)), ("preceded_", spots_before(spot)[:3])):
        for neighbour in neighbours:
            option = neighbour.option
            if option is spot.option or _is_former(neighbour) or (prefix and _is_in_passing(neighbour)):
                continue
            if option.kind == "company":
                if prefix:
                    yield f"person_{side}by_company"
                break
            if option.kind == "company_in":
                is_later = neighbour.mention.line != spot.mention.line and _is_in_passing(spot)
                yield f"{prefix}{side}ico:{'other' if option in others else 'later' if is_later else 'own'}"
                if not prefix:
                    break
            elif option.kind == "addresses" or option.kind in CONTACTS:
                yield f"{prefix}{side}{'address' if option.kind == 'addresses' else 'contact'}"


def _is_former(name: Spot) -> bool:
    return name.option.kind == "company" and "former" in name.before.cues


def _is_in_passing(name: Spot) -> bool:
    """Whether a name is mentioned in a sentence, and does not stand by itself."""
    return name.option.kind == "company" and (
        "start_lead" in name.mention.traits or "start_guess" in name.mention.traits
    )


def ico_block(ico: str) -> str:
    return _ICO_BLOCKS.get(ico[:2], "anyone")


def _of_mention(site: SiteLayout, spot: Spot) -> Iterator[str]:
    """Yields the features of a name's mention, or of the name that stands beside an IČO."""
    if name := spot if spot.option.kind in NAMES else _name_beside(spot):
        if name is not spot:
            yield from (f"name_{feature}" for feature in site.likeness.of(name.option))
            yield f"name_mentions:{bucket(len(name.option.mentions))}"
        if _is_unexplained(site, name):
            yield "unexplained_name"
