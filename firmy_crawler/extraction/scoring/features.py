"""What the two passes over a site share: identity_features.py finds whose site it is, and detail_features.py the rest.

The features depend only on the pages and, in the second pass, on who the operator is. They never depend on a score.
Each pass first describes every value by its own surroundings, and then compares it with the site's other values.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...text import fold
from ..lexicon import lexicon
from ..reading.document import Document
from .cards import Card, Spot, split_into_cards
from .cues import THIRD_PARTY_CUES
from .likeness import Likeness
from .mention_features import bucket, card_features, links_out, word_features
from .options import CONTACTS, NAMES, Features, Option

Described = dict[Option, Features]

FEATURE_LISTS = {name: set(text.split()) for name, text in lexicon("features").items()}
_PAIRS: dict[str, list[tuple[str, str]]] = {}  # by the first feature of a pair: the second, and the name of the pair
for _pair in FEATURE_LISTS["pairs"]:
    _PAIRS.setdefault(_pair.partition("&")[0], []).append((_pair.partition("&")[2], _pair))
_THIRD_PARTY_SIGNS = FEATURE_LISTS["third_party"] | {f"owner:{cue}" for cue in THIRD_PARTY_CUES}
_MOST_MENTIONS = {"addresses": 5, "company_name": 3}  # and two of other values; more cost time and change nothing
_PORTAL = re.compile(  # a site that is about other organisations
    r"katalog (?!pro|zbo)|portal|inzer[ac]|zpravodaj|zpravy|magazin|rozcestnik|srovnavac|nabidk[ay] prace"
)


class Operator(NamedTuple):
    """The outcome of the first pass."""

    name: Option | None
    ico: Option | None


class SiteLayout:
    """What both passes know of a site: its values, their cards, and how the values resemble the site."""

    def __init__(self, site_id: str, documents: list[Document], options: list[Option]) -> None:
        self.id, self.documents, self.options = site_id, documents, options
        self.likeness = Likeness(site_id, [document.title for document in documents], options)
        self.cards = split_into_cards(options)
        self.by_kind: dict[str, list[Option]] = {}
        for option in options:
            self.by_kind.setdefault(option.kind, []).append(option)
        about = f"{documents[0].title[:150]} {documents[0].meta.get('description', '')[:200]}"
        self.is_portal = bool(_PORTAL.search(fold(about)))
        self._card_features: dict[Card, list[str]] = {}

    def of_kind(self, kind: str) -> list[Option]:
        return self.by_kind.get(kind, [])

    def resembles_site(self, company: Option) -> bool:
        return "domain:unlike" not in self.likeness.of(company)

    def card_features(self, card: Card) -> list[str]:
        if card not in self._card_features:
            lines = self._company_lines.get(card.spots[0].mention.document, [])
            self._card_features[card] = list(card_features(card, self.likeness, lines))
        return self._card_features[card]

    @cached_property
    def _company_lines(self) -> dict[Document, list[int]]:
        """The lines that name an unrelated company. One that is named often may be the operator behind a brand."""
        lines: dict[Document, list[int]] = {}
        for company in self.of_kind("company"):
            is_unrelated = not self.resembles_site(company) and "known_party" not in self.likeness.of(company)
            for spot in company.spots if is_unrelated and len(company.mentions) <= 3 else ():
                lines.setdefault(spot.mention.document, []).append(spot.mention.line)
        return {document: sorted(listed) for document, listed in lines.items()}


def traits_of(option: Option) -> tuple[str, ...]:
    return option.mentions[0].traits


def _rival_group(option: Option) -> str:
    return option.field if option.kind == "profile" else option.kind


def describe_alone(
    site: SiteLayout, option: Option, own_name: Option | None, of_mention: Callable[[Spot], Iterator[str]]
) -> Features:
    """Returns the features that a value has whatever its rivals are. `of_mention` gives those of one pass."""
    spots = option.spots
    printed = {mention.document for mention in option.mentions if mention.method != "metadata"}
    pages = max([len(printed), *(spot.mention.document.lines[spot.mention.line].repeats + 1 for spot in spots)])
    of_value = {"bias", f"pages:{bucket(pages)}", *site.likeness.of(option)}
    if pages > 1 and pages >= 0.75 * len(site.documents):
        of_value.add("on_most_pages")
    if not pages:
        of_value.add("only_in_metadata")
    if site.is_portal:
        of_value.add("portal")
    of_mentions = {}
    for spot in _distinct_spots(option):
        features = of_mentions[spot.mention] = {*spot.mention.traits, *word_features(spot)}
        features.update(site.card_features(spot.card), _card_contents(site, spot, own_name), of_mention(spot))
    for mention in option.mentions[len(spots) :][:3]:
        if not spots:
            of_mentions[mention] = {*mention.traits, f"unseen_on:{mention.document.kind}"}
        elif mention.method == "metadata":  # it backs what a visitor sees, but cannot replace it
            of_value.update([f"any:{trait}" for trait in FEATURE_LISTS["of_metadata"].intersection(mention.traits)])
        elif "title" in mention.traits:
            of_value.add("names_the_site")
    of_value.add(f"mentions:{bucket(len(of_mentions))}")
    return Features(of_value, of_mentions)


def _distinct_spots(option: Option) -> list[Spot]:
    """Returns a few mentions that differ in their surroundings: the first of each page, then the second, and so on."""
    if len(option.spots) < 2:
        return option.spots
    ranked: dict[tuple[object, ...], tuple[int, Spot]] = {}
    on_page: dict[Document, int] = {}
    for spot in option.spots[:60]:
        line = spot.mention.document.lines[spot.mention.line]
        if (surroundings := (line.text, spot.above.stems, len(spot.card.spots))) not in ranked:
            on_page[spot.mention.document] = on_page.get(spot.mention.document, 0) + 1
            is_by_ico = "company_in" in spot.card.values and option.kind in (*NAMES, "addresses")
            ranked[surroundings] = 0 if is_by_ico or line.zone != "main" else on_page[spot.mention.document], spot
    return [spot for _, spot in sorted(ranked.values(), key=lambda pair: pair[0])][
        : _MOST_MENTIONS.get(option.field, 2)
    ]


def _card_contents(site: SiteLayout, spot: Spot, own_name: Option | None) -> Iterator[str]:
    """Yields what the other values of its card say about a mention."""
    kind, values, likeness = spot.option.kind, spot.card.values, site.likeness
    yield from [f"with:{other}" for other in values if other != kind]
    if kind != "emails" and (email := values.get("emails")):
        yield from [f"with:{name}" for name in (*traits_of(email), *likeness.of(email))]
    if kind in NAMES:
        if links_out(spot.mention, likeness.host):
            yield "links_out"
    elif "company" in values:
        companies = [name for name in spot.card.spots[:4] if name.option.kind == "company"]
        unrelated = [name for name in companies if name.option is not own_name and not site.resembles_site(name.option)]
        if any(links_out(name.mention, likeness.host) for name in unrelated):
            yield "name_links_out"


def third_parties(described: Described) -> set[Option]:
    """Returns the values that have a sign of a third party wherever they stand."""
    return {
        option
        for option, (of_value, of_mentions) in described.items()
        if not _THIRD_PARTY_SIGNS.isdisjoint(of_value)
        or not any(map(_THIRD_PARTY_SIGNS.isdisjoint, of_mentions.values()))
    }


def compare_with_rivals(site: SiteLayout, described: Described, others: set[Option]) -> None:
    """Adds how each value compares with those of its field that are not among the third parties', `others`."""
    prominent = {
        option for option in described if option.kind != "person" and any(map(_is_prominent, option.spots[:12]))
    }
    shown = [option for option in described if option.spots and option not in others]
    contenders = [option for option in shown if "beside_closer_namesake" not in described[option].of_value]
    firsts = {_rival_group(option): option for option in reversed(contenders)}
    # A guess from a title, such as "Obec Jiskrov", does not make a name with a legal form less unique.
    counts = Counter([_rival_group(option) for option in shown if "opening" not in traits_of(option)])
    prominent_kinds = {option.kind for option in prominent - others}
    for option, (features, _) in described.items():
        first = firsts.get(_rival_group(option))
        if option in others:
            features.add("third_party_beside_own" if first else "third_party")
        elif option is first:
            features.add("first")
        elif "only_in_metadata" in features:
            features.add("contradicted" if first else "first")
        else:
            features.add("later")
        if option.kind != "person":
            if option not in others and "opening" not in traits_of(option):
                features.add(f"rivals:{bucket(counts[_rival_group(option)])}")
            is_aside = option.kind in prominent_kinds
            features.add("prominent" if option in prominent else "aside" if is_aside else "none_prominent")


def _is_prominent(spot: Spot) -> bool:
    """Whether a mention stands where visitors look for the operator's own details."""
    document = spot.mention.document
    return document.kind == "contact" or document.lines[spot.mention.line].zone != "main"


def with_combinations(described: Described) -> Described:
    """Adds the pairs of features, and the features that count for a value if any of its mentions has them."""
    for option, (of_value, of_mentions) in described.items():
        needs_tie = option.kind in (*CONTACTS, "addresses", "opening_hours") and "on_most_pages" not in of_value
        for features in of_mentions.values():
            if needs_tie and "zone:main" in features and features.isdisjoint(FEATURE_LISTS["ties"]):
                features.add("no_tie")
            of_value.update([f"any:{feature}" for feature in features & FEATURE_LISTS["anywhere"]])
        for features in of_mentions.values():
            both = features | of_value
            features.update(
                [pair for first in both & _PAIRS.keys() for second, pair in _PAIRS[first] if second in both]
            )
    return described
