"""Decides which values a record holds: those with a probability of at least one half, within a few constraints."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import fields
from itertools import product

from ...record import Company
from ...text import words
from ..candidates.candidate import Candidate
from ..reading.document import Document
from .cards import holders_of
from .detail_features import describe_details
from .features import Described, Operator, SiteLayout
from .identity_features import describe_identity
from .model import SEAT, Model, labelled_feature, labelled_section, probability
from .options import Option, options_of

LISTS = {field.name for field in fields(Company) if field.default_factory is list}
LIKELY = 0.5
MOST_VALUES = 50  # of a list; a page with more is a directory, or an attack
SPELLING = "spelling"

# The constraints, as `firmy explain` words them.
ONE_VALUE = "the field holds one value, and another is likelier"
SAME_PARTY = "the name and the IČO must be of the same party"
LIST_IS_FULL = f"a list holds at most {MOST_VALUES} values"
ONE_SEAT = "a record has one seat: the address that is likeliest to be it"


def decide(site_id: str, documents: list[Document], candidates: list[Candidate], model: Model) -> list[Option]:
    """Returns all of a site's values, with the chosen ones first and in the record's order."""
    site, labelled = SiteLayout(site_id, documents, options_of(documents, candidates)), model.labelled(site_id)
    operator = choose_operator(site, model)
    by_field: dict[str, list[Option]] = {}
    for option in _likely(_score(describe_details(site, operator), model, labelled)):
        by_field.setdefault(option.field, []).append(option)
    chosen = [option for option in operator if option]
    for field, likely in by_field.items():
        limit, constraint = (MOST_VALUES, LIST_IS_FULL) if field in LISTS else (1, ONE_VALUE)
        for option in likely[limit:]:
            option.constraint = constraint
        taken = likely[:limit]
        chosen += _seat_first([one for one in site.of_kind(field) if one in taken]) if field == "addresses" else taken
    for option in chosen:
        option.chosen = "company_address" if option.constraint == ONE_SEAT else option.field
        _choose_spelling(option, labelled)
    return chosen + [option for option in site.options if not option.chosen]


def choose_operator(site: SiteLayout, model: Model) -> Operator:
    """Returns the likeliest name and IČO that are not printed as those of two different parties."""
    labelled = model.labelled(site.id)
    likely = _likely(
        _score(describe_identity(site, every_person=labelled_section(site.id) in model.sections), model, labelled)
    )
    names, icos = ([one for one in likely if one.field == field] for field in ("company_name", "company_in"))
    holders = {ico: holders_of(ico) for ico in site.of_kind("company_in")[:12] + icos[:3]} if names and icos else {}

    def clash(name: Option | None, ico: Option | None) -> bool:
        # A name may be spelt in two ways, so it clashes with another party's IČO only if it has an IČO of its own.
        is_anothers = bool(name and ico and holders[ico] and name not in holders[ico])
        return is_anothers and any(name in others for others in holders.values())

    pairs = [Operator(*pair) for pair in product([*names[:3], None], [*icos[:3], None]) if not clash(*pair)]
    operator = max(pairs, key=lambda pair: sum(option.probability for option in pair if option))
    for rivals, winner in ((names, operator.name), (icos, operator.ico)):
        for rival in rivals:
            if rival is not winner:
                rival.constraint = ONE_VALUE if winner and winner.probability >= rival.probability else SAME_PARTY
    return operator


def _score(described: Described, model: Model, labelled: Mapping[str, float]) -> list[Option]:
    """Gives each value its probability. Nothing else changes it."""
    for option, features in described.items():
        own = seat = 0.0
        if labelled:
            own, seat = (
                labelled.get(labelled_feature(name, option.mentions[0].value), 0) for name in (option.kind, SEAT)
            )
        log_odds, option.cited = model.answer(option.kind, features)
        option.features, option.probability = features, probability(log_odds + own)
        if option.kind == "addresses":
            option.seat_probability = probability(model.answer(SEAT, features).log_odds + seat)
    return list(described)


def _likely(options: list[Option]) -> list[Option]:
    """Returns the likeliest first. Among equals, the one that the pages list first wins."""
    return sorted((option for option in options if option.probability >= LIKELY), key=lambda one: -one.probability)


def seat_odds(address: Option) -> float:
    """Returns a number in proportion to the chance that this is the seat and not another address."""
    return address.probability**2 * address.seat_probability / max(1 - address.seat_probability, 1e-9)


def _seat_first(addresses: list[Option]) -> list[Option]:
    """The other addresses keep the order of the pages."""
    seat = max(addresses, key=seat_odds)
    seat.constraint = ONE_SEAT
    return [seat, *(address for address in addresses if address is not seat)]


def _choose_spelling(option: Option, labelled: Mapping[str, float]) -> None:
    """Cites the mention with the best spelling of a name or an address. A spelling that a user has labelled wins."""
    if option.field in ("addresses", "company_name", "trade_name") and len(option.mentions) > 1:
        mentions = [option.cited, *option.mentions[:40]]
        votes = Counter([mention.value for mention in mentions[1:]])

        def rank(mention: Candidate) -> tuple[object, ...]:
            is_labelled = bool(labelled) and labelled_feature(SPELLING, mention.value) in labelled
            if option.field == "addresses":
                return is_labelled, *_address_quality(mention), votes[mention.value]
            return is_labelled, *_name_quality(mention, option.cited)

        if len(votes) > 1:
            option.cited = max(mentions, key=rank)
    option.value = option.cited.value


def _address_quality(mention: Candidate) -> tuple[int, ...]:
    """Prefers the most complete spelling, then one in the basic form, in Czech, and on the contact page."""
    address, traits = mention.value, mention.traits
    parts = bool(address.postcode) + bool(address.city) + ("no_number" not in traits)
    is_plain = mention.method == "regex" and "declined" not in traits
    is_czech = not (address.city or "").startswith(("Prague", "Prag ", "Pilsen"))
    return (
        parts,
        is_plain,
        is_czech,
        "/" in (address.street or ""),
        not address.quarter,
        mention.document.kind == "contact",
    )


def _name_quality(mention: Candidate, likeliest: Candidate) -> tuple[int, ...]:
    """Prefers a name that stands by itself, because that shows where it begins and is in the basic form."""
    own, best = words(mention.value), words(likeliest.value)
    is_clear = {"start_guess", "tagged"}.isdisjoint(mention.traits) and not mention.value.endswith(("ové", "ovou"))
    is_whole_line = mention.line >= 0 and len(mention.document.lines[mention.line].text) - len(mention.text) < 3
    official_length = len(own) if "opening" in mention.traits and is_whole_line else 0  # a body's fullest name
    is_basic_form = "start_edge" in mention.traits and "start_edge" not in likeliest.traits and len(own) == len(best)
    return is_clear, official_length, is_basic_form and own != best, own == best, not mention.value.isupper()
