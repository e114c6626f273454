"""Builds the model's features for the names and IČOs on a site, so that it can tell whose site it is.

This is the first pass over a site. The operator is the party whose site it is; anyone else is a third party. A feature
is a string, an option is one distinct value, and an occurrence is one place where a page shows it. An IČO is a Czech
registration number.
"""

import re
from collections.abc import Iterator
from functools import partial

from ...text import LOWER, UPPER, fold, fold_words
from ...vocabulary import EXTRACTION, vocabulary
from ..candidates.identifiers import is_birth_number
from .cards import names_printed_with, neighbours_after, neighbours_before
from .cues import read_words
from .features import (
    FEATURE_LISTS,
    MAX_OCCURRENCES,
    FeaturesByOption,
    SiteLayout,
    add_derived_features,
    add_rival_features,
    find_third_parties,
    own_features,
)
from .mention_features import bucket
from .options import CONTACTS, NAMES, Occurrence, Option
from .similarity import SiteSimilarity, is_in_copyright_notice

MAX_ICOS = 12  # whose names are looked up
_PEOPLE_ALWAYS_DESCRIBED = 6  # the first ones of a site
_FIRST_PERSON_SINGULAR = re.compile(r"[ \n](?:jsem|o mne|nabizim|provadim|venuji|mych|moje|meho)\b")
_IN_A_CLAUSE = "[^.!?|•·©–—]"
# The words since the last punctuation, if they end with a colon or with a word that is not itself a name.
_LAST_CLAUSE = re.compile(
    rf"(?<!{_IN_A_CLAUSE}){_IN_A_CLAUSE}*(?:\w:|\b[{LOWER}]{{2,}}|(?<![\w ] )\b[{UPPER}][{LOWER}]+(?:l|la|lo|li))\s*$"
)
_CAPITALISED_INSIDE_SENTENCE = re.compile(rf"(?<=[{LOWER}:,] )[{UPPER}][{LOWER}{UPPER}]{{3,}}")
# A name may be cut so that it begins with the words that credit it, as in "Připravil Alfa s.r.o.".
_CREDIT_IN_NAME = re.compile(
    rf"(?:(?:Vy|Při|Na|Z|Po|U|Se)\w+(?:il|al|hl)[aoi]?|\w+(?:eno|áno)|\w+ (?:web|stránk)\w*) (?:[{LOWER}]+ )*[{UPPER}]"
)
_ICO_BLOCKS = {
    start: holder for holder, listed in vocabulary("ico_blocks", EXTRACTION).items() for start in listed.split()
}


def describe_identity(site: SiteLayout, every_person: bool = False) -> FeaturesByOption:
    """Returns the features of the names and the IČOs.

    People who are unlikely to run the site are left out, unless `every_person` is set.
    """
    icos, companies = site.options_of_kind("company_in"), site.options_of_kind("company")
    names_by_ico = {ico: names_printed_with(ico) for ico in icos[:MAX_ICOS]}
    namesakes = _namesakes_of_domain(site.similarity, names_by_ico)
    people = site.options_of_kind("person") if every_person else _possible_sole_traders(site, bool(namesakes))
    pass_features = partial(_name_features, site.similarity)
    described = {option: own_features(site, option, None, pass_features) for option in (*icos, *companies, *people)}
    if namesakes and len(icos) > 1:
        for option in {*icos, *companies} - namesakes:
            names = names_by_ico.get(option, ()) if option.kind == "company_in" else [option]
            resembles = any(name.kind == "company" and site.similarity.resembles_domain(name) for name in names)
            described[option].of_value.add(
                "beside_closer_namesake" if resembles or site.is_portal else "beside_namesake"
            )
    third_parties = find_third_parties(described)
    # A company that is named as the domain is no third party. A town may be, since a school's domain names it too.
    if not site.is_portal and not any("institution_name" in option.traits for option in namesakes):
        third_parties -= namesakes
    add_rival_features(described, third_parties)

    own_icos = [ico for ico in icos if ico not in third_parties]
    own_ico = own_icos[0] if own_icos else None
    own_ico_names = names_by_ico.get(own_ico, set()) if own_ico else set()
    own_companies = [company for company in companies if company not in third_parties]
    sole_trader_signs = list(_signs_of_sole_trader(site, own_companies, own_ico, own_ico_names)) if people else []
    for name in (*companies, *people):
        features, of_mentions = described[name]
        if own_ico and "legal_form" not in name.traits:  # a legal form tells the kind of party better than the IČO does
            features.add(f"ico_block:{ico_block(own_ico.value)}")
        if name.kind == "person":
            features.update(sole_trader_signs, _person_features(site.similarity, name))
        else:
            if "institution_name" in name.traits and not any(
                "legal_form" in company.traits for company in own_companies
            ):
                features.add("institution_without_company")
            if (
                len(own_icos) == 1
                and name in own_ico_names
                and name not in third_parties
                and "legal_form" in name.traits
            ):
                features.add("holds_only_ico")
            if own_ico and not own_ico_names and "in_title" in features:
                features.add("in_title_with_nameless_ico")
        for occurrence in name.occurrences[:MAX_OCCURRENCES]:
            if occurrence.mention in of_mentions:
                of_mentions[occurrence.mention].update(_details_beside_name(occurrence, third_parties))
    add_derived_features(described)
    return described


def ico_block(ico: str) -> str:
    """Returns who usually holds an IČO with these first two digits: `company`, `person`, `institution` or `anyone`.

    IČOs were given out in blocks of consecutive numbers.
    """
    return _ICO_BLOCKS.get(ico[:2], "anyone")


def _namesakes_of_domain(similarity: SiteSimilarity, names_by_ico: dict[Option, set[Option]]) -> set[Option]:
    """Returns the companies whose name matches the site's domain, together with the IČOs printed with them.

    Only companies with an IČO count. Names that overlap with the domain are taken only if none is the same as it.
    """
    pairs = [(name, ico) for ico, names in names_by_ico.items() for name in names if name.kind == "company"]
    for match in ("domain:same", "domain:within"):
        if found := {option for pair in pairs if match in similarity.features(pair[0]) for option in pair}:
            return found
    return set()


def _possible_sole_traders(site: SiteLayout, has_namesake: bool) -> list[Option]:
    """Returns the people who might run the site as sole traders.

    `has_namesake` says that a company's name matches the domain. Most people are then only its staff, so just those who
    are printed with an IČO or introduced as the operator are returned.
    """
    people = [person for person in site.options_of_kind("person") if "surname_only" not in person.traits]
    possible = []
    for index, person in enumerate(people):
        is_declared = any(
            "company_in" in one.card.values or "operator" in one.before.cues for one in person.occurrences
        )
        is_early_or_in_metadata = index < _PEOPLE_ALWAYS_DESCRIBED or len(person.occurrences) < len(person.mentions)
        if is_declared or (
            not has_namesake
            and (is_early_or_in_metadata or site.similarity.features(person) != ["person_domain:unlike"])
        ):
            possible.append(person)
    return possible


def _name_features(similarity: SiteSimilarity, occurrence: Occurrence) -> Iterator[str]:
    """Yields features of a name, or for an IČO those of the name beside it.

    `unexplained_name` means that the name is introduced as a third party's. An IČO also gets features for how far the
    name resembles the site, and how often it is mentioned.
    """
    if name := occurrence if occurrence.option.kind in NAMES else _name_beside(occurrence):
        if name is not occurrence:
            yield from [f"name_{feature}" for feature in similarity.features(name.option)]
            yield f"name_mentions:{bucket(len(name.option.mentions))}"
        if _is_introduced_as_third_party(similarity, name):
            yield "unexplained_name"


def _name_beside(ico: Occurrence) -> Occurrence | None:
    """Returns the name nearest to an IČO, preferring a company to a person."""
    nearby = (*ico.card.occurrences[:8], *neighbours_before(ico))
    names = [name for name in nearby if name.option.kind in NAMES and not _is_former_name(name)]
    companies = (
        name for name in names if name.option.kind == "company" and (name is names[0] or not _is_inside_sentence(name))
    )
    return next(companies, names[0] if names else None)


def _is_introduced_as_third_party(similarity: SiteSimilarity, name: Occurrence) -> bool:
    """Returns whether a name is unlike the site, and follows introductory words that do not call it the operator.

    There are too many ways to credit a web agency or a supplier to list them, but few ways to name the operator.
    """
    mention, document, is_footer = name.mention, name.mention.document, name.zone == "footer"
    if not FEATURE_LISTS["unlike_the_site"].issuperset(similarity.features(name.option)):
        return False
    if name.option.kind == "person" and "company_officer" in name.before.cues:
        return False
    if _CREDIT_IN_NAME.match(mention.text):
        return True
    if document.kind in ("terms", "privacy") and not is_footer:
        return False  # a legal text introduces its operator in many ways
    text = document.text[name.left : mention.start]
    if not name.before.length and name.first_line < mention.line:
        above = document.lines[mention.line - 1]
        is_introduction = above.text.endswith(":") or (is_footer and not above.is_heading and not above.is_bold)
        text = above.text if is_introduction and " " in above.text else ""
    if not (clause := _LAST_CLAUSE.search(text[-80:])):
        return False
    introduction = read_words(clause[0])
    is_operator = not FEATURE_LISTS["operator_cues"].isdisjoint(introduction.cues) and "credit" not in introduction.cues
    if is_operator or introduction.is_label or fold(clause[0]).strip() in FEATURE_LISTS["name_labels"]:
        return False
    # A clause that names the site's brand, as in "Jiskrovnu provozuje", goes on to name its operator.
    proper_names = map(fold_words, _CAPITALISED_INSIDE_SENTENCE.findall(clause[0]))
    return not any(map(similarity.is_word_of_domain, proper_names))


def _signs_of_sole_trader(
    site: SiteLayout, companies: list[Option], ico: Option | None, ico_names: set[Option]
) -> Iterator[str]:
    """Yields features of the whole site that say whether a person runs it, and not a company.

    `companies` are those that are not third parties, `ico` is the first such IČO, and `ico_names` are printed with it.
    """
    yield f"people:{bucket(len(site.options_of_kind('person')))}"
    if _FIRST_PERSON_SINGULAR.search(site.documents[0].folded, 0, 4000):
        yield "first_person_singular"
    if any(is_birth_number(vat_id.value) for vat_id in site.options_of_kind("vat_id")):
        yield "person_site_has:birth_number"
    like_domain = [company for company in companies if site.similarity.resembles_domain(company)]
    if any("legal_form" in company.traits for company in like_domain):
        yield "person_site_has:company"
    elif any("institution_name" in company.traits for company in like_domain):
        yield "person_site_has:institution"
    elif ico and ico_names.isdisjoint(companies):
        yield "unclaimed_ico"
    elif not any("legal_form" in company.traits for company in companies):
        yield "person_site_has:no_company"


def _person_features(similarity: SiteSimilarity, person: Option) -> Iterator[str]:
    """Yields features for how often a person is named, and whether the site or its copyright bears their name."""
    yield f"person_mentions:{bucket(len(person.mentions))}"
    features = similarity.features(person)
    if "person_in_title" in features and ("person_domain:within" in features or "first_name_in_domain" in features):
        yield "under_own_name"
    if is_in_copyright_notice(person):
        yield "person_in_copyright"


def _details_beside_name(name: Occurrence, third_parties: set[Option]) -> Iterator[str]:
    """Yields features for the IČOs, addresses and contacts before and after a name, up to the nearest company.

    An IČO that is among the `third_parties` gives the feature `ico:other` in place of `ico:own`.
    """
    is_person = name.option.kind == "person"
    for side, neighbours in (("", neighbours_after(name)), ("preceded_", neighbours_before(name)[:3])):
        prefix = f"person_{side}" if is_person else side
        for neighbour in neighbours:
            option = neighbour.option
            if option is name.option or _is_former_name(neighbour) or (is_person and _is_inside_sentence(neighbour)):
                continue
            if option.kind == "company":
                if is_person:
                    yield f"{prefix}by_company"
                break
            if option.kind == "company_in":
                is_later = neighbour.mention.line != name.mention.line and _is_inside_sentence(name)
                yield f"{prefix}ico:{'other' if option in third_parties else 'later' if is_later else 'own'}"
                if not is_person:
                    break
            elif option.kind == "addresses" or option.kind in CONTACTS:
                yield f"{prefix}{'address' if option.kind == 'addresses' else 'contact'}"


def _is_former_name(name: Occurrence) -> bool:
    """Returns whether a company's name follows a word such as "dříve" (formerly)."""
    return name.option.kind == "company" and "former" in name.before.cues


def _is_inside_sentence(name: Occurrence) -> bool:
    """Returns whether a company is named in running text, so that the rules had to infer where its name starts."""
    traits = name.mention.traits
    return name.option.kind == "company" and ("name_start:introducer" in traits or "name_start:guess" in traits)
