"""Decides which values a record holds: those with a probability of at least one half, within a few constraints.

An option is one distinct value with all its mentions. The operator is the party whose site it is, and the seat is its
registered address. `labelled` holds the extra weights, by feature, of the values that a user has labelled on the site.
An IČO is a Czech registration number.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import fields
from itertools import product

from ...record import Company
from ...text import words
from ..candidates.candidate import Candidate
from ..reading.document import Document
from .cards import names_printed_with
from .detail_features import describe_details
from .features import FeaturesByOption, Operator, SiteLayout
from .identity_features import MAX_ICOS, describe_identity
from .model import SEAT, Model, labelled_feature, labelled_section, probability
from .options import SPELLED_FIELDS, Option, options_of

LIST_FIELDS = {field.name for field in fields(Company) if field.default_factory is list}
LIKELY = 0.5
MAX_VALUES = 50  # of a list; a page with more is a directory, or an attack
MAX_SPELLINGS = 40  # mentions of one value that are compared
SPELLING = "spelling"

# The constraints, as `firmy explain` words them.
ONE_VALUE = "the field holds one value, and another is likelier"
SAME_PARTY = "the name and the IČO must be of the same party"
LIST_IS_FULL = f"a list holds at most {MAX_VALUES} values"
ONE_SEAT = "a record has one seat: the address that is likeliest to be it"


def decide(site_id: str, documents: list[Document], candidates: list[Candidate], model: Model) -> list[Option]:
    """Scores a site's values and returns them all, with the chosen ones first and in the record's order."""
    site = SiteLayout(site_id, documents, options_of(documents, candidates))
    operator = choose_operator(site, model)
    return choose_values(site, operator, describe_details(site, operator), model)


def choose_values(site: SiteLayout, operator: Operator, details: FeaturesByOption, model: Model) -> list[Option]:
    """Scores the values in `details`, and returns all the site's values, with those chosen for the record first.

    `details` holds the features of every value but the names and IČOs, which `operator` has already settled.
    """
    labelled = model.labelled_weights(site.id)
    by_field: dict[str, list[Option]] = {}
    for option in _score_and_rank(details, model, labelled):
        by_field.setdefault(option.field, []).append(option)
    chosen = [option for option in operator if option]
    for field, likely in by_field.items():
        limit, constraint = (MAX_VALUES, LIST_IS_FULL) if field in LIST_FIELDS else (1, ONE_VALUE)
        for option in likely[limit:]:
            option.constraint = constraint
        taken = likely[:limit]
        if field == "addresses":  # the seat comes first, and the others keep the order of the pages
            in_page_order = [address for address in site.options_of_kind(field) if address in taken]
            seat = max(in_page_order, key=seat_odds)
            seat.constraint = ONE_SEAT
            taken = [seat, *(address for address in in_page_order if address is not seat)]
        chosen += taken
    for option in chosen:
        option.chosen = "company_address" if option.constraint == ONE_SEAT else option.field
        if option.field in SPELLED_FIELDS and len(option.mentions) > 1:
            option.cited = _best_spelling(option, labelled)
        option.value = option.cited.value
    return chosen + [option for option in site.options if not option.chosen]


def choose_operator(site: SiteLayout, model: Model) -> Operator:
    """Returns the likeliest name and IČO that are not printed as those of two different parties."""
    described = describe_identity(site, every_person=labelled_section(site.id) in model.sections)
    likely = _score_and_rank(described, model, model.labelled_weights(site.id))
    names, icos = ([one for one in likely if one.field == field] for field in ("company_name", "company_in"))
    compared_icos = site.options_of_kind("company_in")[:MAX_ICOS] + icos[:3] if names and icos else []
    names_by_ico = {ico: names_printed_with(ico) for ico in set(compared_icos)}

    def are_two_parties(name: Option | None, ico: Option | None) -> bool:
        """Tells whether the site prints the name with another IČO, and the IČO with another name."""
        # A name may be spelt in two ways, so it clashes with another party's IČO only if it has an IČO of its own.
        ico_has_other_name = bool(name and ico and names_by_ico[ico] and name not in names_by_ico[ico])
        return ico_has_other_name and any(name in printed for printed in names_by_ico.values())

    pairs = [Operator(*pair) for pair in product([*names[:3], None], [*icos[:3], None]) if not are_two_parties(*pair)]
    operator = max(pairs, key=lambda pair: sum(option.probability for option in pair if option))
    for rivals, winner in ((names, operator.name), (icos, operator.ico)):
        for rival in rivals:
            if rival is not winner:
                rival.constraint = ONE_VALUE if winner and winner.probability >= rival.probability else SAME_PARTY
    return operator


def seat_odds(address: Option) -> float:
    """Returns a score for choosing the seat among a site's addresses, of which the highest wins.

    It is the odds that the address is the seat, times the squared probability that it is the operator's at all.
    """
    return address.probability**2 * address.seat_probability / max(1 - address.seat_probability, 1e-9)


def _score_and_rank(described: FeaturesByOption, model: Model, labelled: Mapping[str, float]) -> list[Option]:
    """Sets each option's features, probability and best mention, and returns the likely options, likeliest first.

    No later step changes a probability. Among equals, the one that the pages list first wins.
    """

    def labelled_weight(target: str, option: Option) -> float:
        """Returns the extra log-odds that a user's label gives the option, or 0."""
        return labelled.get(labelled_feature(target, option.mentions[0].value), 0.0) if labelled else 0.0

    for option, features in described.items():
        log_odds, option.cited = model.predict(option.kind, features)
        option.features, option.probability = features, probability(log_odds + labelled_weight(option.kind, option))
        if option.kind == "addresses":
            option.seat_probability = probability(
                model.predict(SEAT, features).log_odds + labelled_weight(SEAT, option)
            )
    return sorted((option for option in described if option.probability >= LIKELY), key=lambda one: -one.probability)


def _best_spelling(option: Option, labelled: Mapping[str, float]) -> Candidate:
    """Returns the mention that spells a name or an address best. A spelling that a user has labelled wins."""
    mentions = option.mentions[:MAX_SPELLINGS]
    counts = Counter([mention.value for mention in mentions])

    def rank(mention: Candidate) -> tuple[object, ...]:
        """Returns a sort key that is greatest for the best spelling."""
        is_labelled = bool(labelled) and labelled_feature(SPELLING, mention.value) in labelled
        if option.field == "addresses":
            return is_labelled, *_address_quality(mention), counts[mention.value]
        return is_labelled, *_name_quality(mention, option.cited)

    return max([option.cited, *mentions], key=rank) if len(counts) > 1 else option.cited


def _address_quality(mention: Candidate) -> tuple[int, ...]:
    """Returns a sort key that is greatest for the best spelling of an address.

    The most complete spelling wins, then one in the nominative, then one with the town's Czech name.
    """
    address, traits = mention.value, mention.traits
    parts = bool(address.postcode) + bool(address.city) + ("no_house_number" not in traits)
    is_nominative = mention.method == "regex" and "inflected" not in traits
    is_czech = not (address.city or "").startswith(("Prague", "Prag ", "Pilsen"))
    has_both_numbers = "/" in (address.street or "")
    return parts, is_nominative, is_czech, has_both_numbers, not address.quarter, mention.document.kind == "contact"


def _name_quality(mention: Candidate, likeliest: Candidate) -> tuple[int, ...]:
    """Returns a sort key that is greatest for the best spelling of a name.

    A name that stands alone is preferred, since that shows where it begins and is in the nominative. Otherwise the
    words of `likeliest`, the mention that the model scored highest, are preferred.
    """
    own, best = words(mention.value), words(likeliest.value)
    traits = mention.traits
    is_clear = {"name_start:guess", "from_tagger"}.isdisjoint(traits) and not mention.value.endswith(("ové", "ovou"))
    is_whole_line = mention.line >= 0 and len(mention.document.lines[mention.line].text) - len(mention.text) < 3
    official_length = len(own) if "institution_name" in traits and is_whole_line else 0  # a school's fullest name
    has_clearer_start = "name_start:boundary" in traits and "name_start:boundary" not in likeliest.traits
    is_nominative = has_clearer_start and len(own) == len(best)
    return is_clear, official_length, is_nominative and own != best, own == best, not mention.value.isupper()
