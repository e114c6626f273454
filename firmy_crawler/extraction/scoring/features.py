"""What the two passes over a site share: identity_features.py finds whose site it is, and detail_features.py the rest.

The features depend only on the pages and, in the second pass, on who the operator is. They never depend on a score.
Each pass first describes every value by its own surroundings, and then compares it with the site's other values.

A feature is a string that the model weighs, and `described` maps each option (a distinct value) to its features. An
occurrence is one place where a page shows a value, and a card is a group of values that a visitor sees as one entry.
The operator is the party whose site it is; anyone else is a third party. An IČO is a Czech registration number.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...text import fold
from ...vocabulary import EXTRACTION, vocabulary
from ..reading.document import Document
from .cards import split_into_cards
from .cues import THIRD_PARTY_CUES
from .mention_features import bucket, card_features, context_features, links_to_other_site
from .options import CONTACTS, NAMES, Card, Features, Occurrence, Option
from .similarity import SiteSimilarity

FeaturesByOption = dict[Option, Features]

FEATURE_LISTS = {name: set(text.split()) for name, text in vocabulary("features", EXTRACTION).items()}
MAX_OCCURRENCES = 60  # of one value; later ones are never described
_MAX_DESCRIBED = {"addresses": 5, "company_name": 3}  # mentions of a value, else 2; more cost time and change nothing
_THIRD_PARTY_SIGNS = FEATURE_LISTS["third_party"] | {f"owner:{cue}" for cue in THIRD_PARTY_CUES}
_PORTAL = re.compile(  # a site that is about other organisations
    r"katalog (?!pro|zbo)|portal|inzer[ac]|zpravodaj|zpravy|magazin|rozcestnik|srovnavac|nabidk[ay] prace"
)
_PAIRS: dict[str, list[tuple[str, str]]] = {}  # by the first feature of a pair: the second, and the name of the pair
for _pair in FEATURE_LISTS["pairs"]:
    _PAIRS.setdefault(_pair.partition("&")[0], []).append((_pair.partition("&")[2], _pair))
_FIRST_IN_PAIRS = frozenset(_PAIRS)
_ANYWHERE = {feature: f"any:{feature}" for feature in FEATURE_LISTS["anywhere"]}


class Operator(NamedTuple):
    """The name and the IČO of the party whose site it is, as the first pass chose them."""

    name: Option | None
    ico: Option | None


class SiteLayout:
    """What both passes know of a site: its values, their cards, and how the values resemble the site."""

    def __init__(self, site_id: str, documents: list[Document], options: list[Option]) -> None:
        """Indexes the options by kind and splits their mentions into cards. The first document is the home page."""
        self.id, self.documents, self.options = site_id, documents, options
        self.similarity = SiteSimilarity(site_id, [document.title for document in documents], options)
        split_into_cards(options)
        self._by_kind: dict[str, list[Option]] = {}
        for option in options:
            self._by_kind.setdefault(option.kind, []).append(option)
        about = f"{documents[0].title[:150]} {documents[0].meta.get('description', '')[:200]}"
        self.is_portal = bool(_PORTAL.search(fold(about)))
        self._card_features: dict[Card, list[str]] = {}
        self._unrelated_company_lines = self._find_unrelated_company_lines()

    def options_of_kind(self, kind: str) -> list[Option]:
        """Returns the site's distinct values of one kind, such as `phones`, in the order of the pages."""
        return self._by_kind.get(kind, [])

    def card_features(self, card: Card) -> list[str]:
        """Returns the features that all mentions in a card share. They are computed once for each card."""
        if card not in self._card_features:
            lines = self._unrelated_company_lines.get(card.occurrences[0].mention.document, [])
            self._card_features[card] = list(card_features(card, self.similarity, lines))
        return self._card_features[card]

    def _find_unrelated_company_lines(self) -> dict[Document, list[int]]:
        """Returns for each page the sorted indexes of the lines that name a company unrelated to the site.

        Such a company does not resemble the domain, is no well-known third party, and is mentioned at most three times.
        """
        lines: dict[Document, list[int]] = {}
        for company in self.options_of_kind("company"):
            features = self.similarity.features(company)
            # A company that is named often may be the operator behind a brand.
            if "domain:unlike" in features and "known_party" not in features and len(company.mentions) <= 3:
                for occurrence in company.occurrences:
                    lines.setdefault(occurrence.mention.document, []).append(occurrence.mention.line)
        return {document: sorted(listed) for document, listed in lines.items()}


def own_features(
    site: SiteLayout, option: Option, own_name: Option | None, pass_features: Callable[[Occurrence], Iterator[str]]
) -> Features:
    """Returns the features of a value and of a few of its mentions, before it is compared with others of its kind.

    `own_name` is the operator's name, once it is known. `pass_features` yields the calling pass's extra features for
    one occurrence.
    """
    occurrences = option.occurrences
    pages = len({mention.document for mention in option.mentions if mention.method != "metadata"})
    pages = max([pages, *[one.mention.document.lines[one.mention.line].repeats + 1 for one in occurrences]])
    of_value = {"bias", f"pages:{bucket(pages)}", *site.similarity.features(option)}
    if pages > 1 and pages >= 0.75 * len(site.documents):
        of_value.add("on_most_pages")
    if not pages:
        of_value.add("only_in_metadata")
    if site.is_portal:
        of_value.add("portal")
    of_mentions = {
        one.mention: {
            *one.mention.traits,
            *context_features(one),
            *site.card_features(one.card),
            *_features_from_card_values(site.similarity, one, own_name),
            *pass_features(one),
        }
        for one in _distinct_occurrences(option)
    }
    for unseen in option.mentions[len(occurrences) :][:3]:
        if not occurrences:
            of_mentions[unseen] = {*unseen.traits, f"unseen_on:{unseen.document.kind}"}
        elif unseen.method == "metadata":  # metadata only adds support to a value that is also visible
            of_value.update([f"any:{trait}" for trait in FEATURE_LISTS["of_metadata"].intersection(unseen.traits)])
        elif "from_title" in unseen.traits:
            of_value.add("names_the_site")
    of_value.add(f"mentions:{bucket(len(of_mentions))}")
    return Features(of_value, of_mentions)


def find_third_parties(described: FeaturesByOption) -> set[Option]:
    """Returns the options with a feature that points to a third party, on the value or on every described mention."""
    return {
        option
        for option, (of_value, of_mentions) in described.items()
        if not _THIRD_PARTY_SIGNS.isdisjoint(of_value)
        or not any(map(_THIRD_PARTY_SIGNS.isdisjoint, of_mentions.values()))
    }


def add_rival_features(described: FeaturesByOption, third_parties: set[Option]) -> None:
    """Adds how each value compares with the others of its kind: how many there are, and which is first or prominent."""
    prominent = {one for one in described if one.kind != "person" and any(map(_is_prominent, one.occurrences[:12]))}
    prominent_kinds = {option.kind for option in prominent - third_parties}
    visible = [option for option in described if option.occurrences and option not in third_parties]
    contenders = [option for option in visible if "beside_closer_namesake" not in described[option].of_value]
    firsts = {_rival_group(option): option for option in reversed(contenders)}
    # A guess from a title, such as "Obec Jiskrov", does not make a name with a legal form less unique.
    counts = Counter([_rival_group(option) for option in visible if "institution_name" not in option.traits])
    for option, (features, _) in described.items():
        first = firsts.get(_rival_group(option))
        if option in third_parties:
            features.add("third_party_beside_own" if first else "third_party")
        elif option is first:
            features.add("first")
        elif "only_in_metadata" in features:
            features.add("contradicted" if first else "first")
        else:
            features.add("later")
        if option.kind != "person":
            if option not in third_parties and "institution_name" not in option.traits:
                features.add(f"rivals:{bucket(counts[_rival_group(option)])}")
            has_prominent_rival = option.kind in prominent_kinds
            features.add(
                "prominent" if option in prominent else "not_prominent" if has_prominent_rival else "none_prominent"
            )


def add_derived_features(described: FeaturesByOption) -> None:
    """Adds the features that data/features.toml derives from others.

    `no_operator_sign` marks a mention in the main text that nothing connects to the operator. A value gets
    `any:FEATURE` if one of its mentions has that feature, and a mention gets `A&B` if it has both of a listed pair.
    """
    for option, (of_value, of_mentions) in described.items():
        needs_operator_sign = (
            option.kind in (*CONTACTS, "addresses", "opening_hours") and "on_most_pages" not in of_value
        )
        for features in of_mentions.values():
            if needs_operator_sign and "zone:main" in features and features.isdisjoint(FEATURE_LISTS["operator_signs"]):
                features.add("no_operator_sign")
            of_value.update(map(_ANYWHERE.__getitem__, features & FEATURE_LISTS["anywhere"]))
        firsts_of_value = of_value & _FIRST_IN_PAIRS
        for features in of_mentions.values():
            for first in features & _FIRST_IN_PAIRS | firsts_of_value:
                for second, pair in _PAIRS[first]:
                    if second in features or second in of_value:
                        features.add(pair)


def _distinct_occurrences(option: Option) -> list[Occurrence]:
    """Returns the few occurrences of a value that are described to the model. They differ in their surroundings.

    Those beside an IČO or outside the main text come first, then the first of each page, then the second, and so on.
    """
    if len(option.occurrences) < 2:
        return option.occurrences
    ranked: dict[tuple[object, ...], tuple[int, Occurrence]] = {}
    on_page: dict[Document, int] = {}
    for occurrence in option.occurrences[:MAX_OCCURRENCES]:
        document, card = occurrence.mention.document, occurrence.card
        line = document.lines[occurrence.mention.line]
        if (surroundings := (line.text, occurrence.above.word_features, len(card.occurrences))) not in ranked:
            on_page[document] = on_page.get(document, 0) + 1
            is_beside_ico = "company_in" in card.values and option.kind in (*NAMES, "addresses")
            ranked[surroundings] = 0 if is_beside_ico or line.zone != "main" else on_page[document], occurrence
    best_first = sorted(ranked.values(), key=lambda pair: pair[0])
    return [occurrence for _, occurrence in best_first[: _MAX_DESCRIBED.get(option.field, 2)]]


def _features_from_card_values(
    similarity: SiteSimilarity, occurrence: Occurrence, own_name: Option | None
) -> list[str]:
    """Returns features for the other kinds of value in an occurrence's card, and for a name that links off the site."""
    kind, values = occurrence.option.kind, occurrence.card.values
    features = [f"with:{other}" for other in values if other != kind]
    if kind != "emails" and (email := values.get("emails")):
        features += [f"with:{name}" for name in (*email.traits, *similarity.features(email))]
    if kind in NAMES:
        if links_to_other_site(occurrence.mention, similarity.host):
            features.append("links_out")
    elif "company" in values:
        for name in occurrence.card.occurrences[:4]:
            is_other = name.option.kind == "company" and name.option is not own_name
            is_unrelated = is_other and not similarity.resembles_domain(name.option)
            if is_unrelated and links_to_other_site(name.mention, similarity.host):
                features.append("name_links_out")
    return features


def _rival_group(option: Option) -> str:
    """Returns a key that is equal for values which compete: those of one kind, or the profiles on one network."""
    return option.field if option.kind == "profile" else option.kind


def _is_prominent(occurrence: Occurrence) -> bool:
    """Returns whether a value is shown on a contact page, or in the header, the navigation or the footer."""
    return occurrence.mention.document.kind == "contact" or occurrence.zone != "main"
