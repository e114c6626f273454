"""Whose a card is: the operator's, one of its premises', an employee's or someone else's."""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter

from ...text import LOWER, UPPER, words
from ..candidates.addresses.parts import TOWNS
from ..candidates.candidate import Candidate
from ..reading.document import Document
from .cards import CONTACTS, NAMES, Card, Spot, cards_of
from .cues import read_words
from .likeness import Likeness
from .options import Option, bucket
from .surroundings import heading_features

_NEAR = 30  # lines within which other companies make a list of strangers
_MOST_NEIGHBOURS = 7
_DOUBTFUL, _ALIKE = 1.5, 2.5  # log-odds
_CROWD = 40  # values in one card
_DATE = re.compile(r"[0-9]\. ?(?:[0-9]{1,2}\.|(?:led|úno|bře|dub|kvě|čer|srp|zář|říj|lis|pro)\w+ 20)")
_NO_PARTY = re.compile(r"google|goo\.gl|mapy\.|waze|facebook|instagram|youtu|linkedin|twitter|wa\.me|justice|firmy\.cz")
_INFORMING = (*CONTACTS, "addresses")
_BEFORE_SURNAME = re.compile(rf"(?:[{UPPER}][{LOWER}]*\.?|\bp[aní.]+) $")
_LINE = attrgetter("line")


def _stands_alone(name: Candidate) -> bool:
    """As opposed to being mentioned in passing, in a sentence."""
    return "start_lead" not in name.traits and "start_guess" not in name.traits


def _verdict(option: Option) -> str:
    if (belonging := option.scores.get("ours", option.scores[option.kind])) < _DOUBTFUL:
        return "foreign" if belonging < 0 else "doubtful"
    return "own" if option.scores[option.kind] >= 0 else "personal"


def before(spot: Spot) -> list[Spot]:
    """The values before one, nearest first, in its card and in those that it goes on from."""
    spots, card = spot.card.spots, spot.card.previous
    found = spots[: spots.index(spot)][::-1]
    while card and len(found) < _MOST_NEIGHBOURS:
        found += card.spots[: -_MOST_NEIGHBOURS - 1 : -1]
        card = card.previous
    return found[:_MOST_NEIGHBOURS]


def after(spot: Spot) -> list[Spot]:
    spots, card = spot.card.spots, spot.card.following
    found = spots[spots.index(spot) + 1 :]
    while card and len(found) < _MOST_NEIGHBOURS:
        found += card.spots[:_MOST_NEIGHBOURS]
        card = card.following
    return found[:_MOST_NEIGHBOURS]


class Parties:
    def __init__(self, likeness: Likeness, options: list[Option]) -> None:
        self.likeness, self.options = likeness, options
        self.owner: dict[str, Option] = {}  # the operator's IČO and name, once they are chosen
        placed: dict[Document, list[tuple[Candidate, Option]]] = {}
        for option in options:
            for mention in option.mentions:
                if mention.line >= 0:
                    placed.setdefault(mention.document, []).append((mention, option))
        self.cards: list[Card] = []
        self.strangers: dict[Document, list[int]] = {}
        for document, mentions in placed.items():
            mentions.sort(key=lambda pair: pair[0].start)
            self.cards += cards_of(document, mentions)
            self.strangers[document] = [mention.line for mention, option in mentions if self._is_stranger(option)]

    def _is_stranger(self, option: Option) -> bool:
        # One that is named often is more likely the operator, trading under a brand.
        if option.kind != "company" or len(option.mentions) > 3:
            return False
        own = self.likeness.of(option)
        return "domain:unlike" in own and "known_party" not in own

    def features(self, spot: Spot) -> list[str]:
        card, kind = spot.card, spot.option.kind
        if card.features is None:
            card.features = [*heading_features(card), *self._of_card(card)]
        features = card.features + [f"with:{other}" for other in card.held if other != kind]
        if kind in NAMES:
            features += self._details_beside_name(spot)
            if self._links_out(spot.mention):
                features.append("links_out")
        else:
            features += self._name_beside_ico(spot) if kind == "company_in" else self._party(spot)
        if (
            kind not in (*NAMES, "company_in")
            and (ico := card.held.get("company_in"))
            and self.owner.get("company_in", ico) is not ico
        ):
            features.append("with_other_ico")
        if kind not in NAMES and any(self._is_linked_stranger(other) for other in card.spots[:4]):
            features.append("name_links_out")
        if kind in CONTACTS:
            features += self._whose_contact(spot)
        if kind == "emails":
            features += _box_in_words(spot)
        elif kind == "profile":
            features += _of_profile(spot)
        if kind != "emails" and (email := card.held.get("emails")):
            features += [f"with:{name}" for name in (*email.mentions[0].traits, *self.likeness.of(email))]
        for mate in card.held.values():
            if mate.scores and mate.kind != kind and mate.kind in _INFORMING:
                features.append(f"mate:{mate.kind}:{_verdict(mate)}")
        if kind == "opening_hours":
            if is_phone_line(spot):
                features.append("phone_line")
            features.append(f"hours_at:{self.place_of(spot)}")
        return features

    @cached_property
    def _own_places(self) -> list[Option]:
        places = [option for option in self.options if option.scores.get("addresses", -1) >= 0]
        return sorted(places, key=lambda place: -place.scores["seat"])

    def place_of(self, hours: Spot) -> str:
        others = [other.option for other in before(hours) if other.option.kind == "addresses"]
        place = hours.card.held.get("addresses") or next(iter(others), None)
        if not place or place not in self._own_places:
            return "stranger" if place else "nowhere"
        return "only" if len(self._own_places) == 1 else "seat" if place is self._own_places[0] else "branch"

    def _of_card(self, card: Card) -> Iterator[str]:
        first, last = card.spots[0], card.spots[-1].last
        document, index = first.mention.document, first.mention.line
        yield f"siblings:{bucket(len(card.siblings))}"
        if card.siblings and card.siblings[0] is card:
            yield "first_sibling"
        if not first.is_titled and all(spot.lead.is_label and spot.above.is_label for spot in card.spots[:6]):
            yield "plain_card"
        if len(card.spots) > _CROWD:
            yield "crowded"
        if len(card.held) == 1:
            yield "lone"
        if first.is_titled or (0 < first.above.count < 7 and not first.above.cues and first.lead.is_label):
            yield f"title:{self._title(document.lines[first.top].text)}"
        if names := [name for spot in card.spots[:3] for name in spot.lead.names if name not in TOWNS]:
            yield "names_site" if any(map(self.likeness.is_site_word, names)) else "names_other"
        if document.lines[index].zone != "main":
            return
        if _DATE.search(document.text, max(document.starts[first.top], first.left - 400), first.mention.start):
            yield "dated"
        if any(True for _ in self._outward_links(document, first.top, last + 1)):
            yield "card_links_out"
        if lines := self.strangers[document]:
            count = bisect(lines, index + _NEAR) - bisect(lines, index - _NEAR)
            if count > 2:
                yield f"strangers:{bucket(count)}"

    def _title(self, text: str) -> str:
        parts = words(text[:100])
        if len(parts) > 7:
            return "sentence"
        if any(map(self.likeness.is_site_word, parts)):
            return "site"
        return "town" if parts and (parts[0] in TOWNS or " ".join(parts[:2]) in TOWNS) else "other"

    def _outward_links(self, document: Document, top: int, last: int) -> Iterator[str]:
        first = bisect(document.links, top - 1, key=_LINE)
        for link in document.links[first : first + 8]:
            if link.line > last:
                return
            if link.href.startswith("http") and self.likeness.host not in link.href and not _NO_PARTY.search(link.href):
                yield link.text

    def _links_out(self, name: Candidate) -> bool:
        """Whether a name is the text of a link to another site, as an agency's or a partner's is."""
        return any(name.text[:5] in text for text in self._outward_links(name.document, name.line, name.line))

    def _is_linked_stranger(self, name: Spot) -> bool:
        is_other = name.option.kind == "company" and name.option is not self.owner.get("company_name")
        return is_other and "domain:unlike" in self.likeness.of(name.option) and self._links_out(name.mention)

    def _whose_contact(self, spot: Spot) -> Iterator[str]:
        if not (person := person_of(spot)):
            if spot.card.previous and "person" in spot.card.previous.held:
                yield "person:earlier"
            return
        if person.option is self.owner.get("company_name"):
            yield "person:owner"
            return
        yield "person:beside" if person.mention.line == spot.mention.line else "person:above"
        yield from (f"of_{feature}" for feature in self.likeness.of(person.option))
        yield f"rank:{rank_of(person)}"
        if spot.option.kind == "emails":
            yield "box_of_this_person" if _is_named_after(spot.option.value, person.option.value) else "box_not_named"

    def _name_beside_ico(self, spot: Spot) -> Iterator[str]:
        held = spot.card.held
        names = [other.option for other in before(spot) if other.option.kind in NAMES]
        name = held.get("company") or next((name for name in names if not name.is_person), None) or held.get("person")
        if name := name or next(iter(names), None):
            yield from (f"name_{feature}" for feature in self.likeness.of(name))
            yield f"name_mentions:{bucket(len(name.mentions))}"

    def _details_beside_name(self, spot: Spot) -> Iterator[str]:
        mention, prefix = spot.mention, "person_" * spot.option.is_person
        for side, others in (("", after(spot)), ("preceded_", before(spot)[:3])):
            for other in others:
                option = other.option
                if (
                    option.kind == "company"
                    and option is not spot.option
                    and (not prefix or _stands_alone(other.mention))
                ):
                    if prefix:
                        yield f"person_{side}by_company"
                    break
                if option.kind == "company_in":
                    in_passing = other.mention.line != mention.line and not _stands_alone(mention)
                    whose = "other" if not self._may_be_own(option) else "later" if in_passing else "own"
                    yield f"{prefix}{side}ico:{whose}"
                    if not prefix:
                        break
                elif option.kind == "addresses" or option.kind in CONTACTS:
                    yield f"{prefix}{side}{'address' if option.kind == 'addresses' else 'contact'}"

    def _may_be_own(self, ico: Option) -> bool:
        """Between IČOs that score alike, it is the names beside them that decide."""
        best = self.owner.get("company_in")
        return ico.scores["company_in"] >= (max(0, best.scores["company_in"] - _ALIKE) if best else -_DOUBTFUL)

    def _party(self, spot: Spot) -> Iterator[str]:
        """Whether the nearest company or IČO on each side is the operator's."""
        for side, others in (("party", before(spot)), ("party_after", after(spot))):
            for other in others:
                option = other.option
                if option is self.owner.get(option.field):
                    kind = "own"
                elif option.kind != "company_in" and option.kind != "company":
                    continue
                elif "known_party" in self.likeness.of(option):
                    kind = "known"
                else:
                    is_kin = option.kind == "company" and "domain:unlike" not in self.likeness.of(option)
                    kind = "kin" if is_kin else "other"
                yield f"{side}:{kind}"
                if other.card is not spot.card:
                    yield f"{side}:{kind}:apart"
                break


def is_phone_line(hours: Spot) -> bool:
    return any(other.option.kind == "phones" and other.last == hours.mention.line for other in before(hours)[:1])


def person_of(contact: Spot) -> Spot | None:
    """The person whose contact this is, by the layout."""
    if "person" not in contact.card.held:
        return None
    spots = contact.card.spots
    person = next(spot for spot in spots if spot.option.kind == "person")
    between = spots[spots.index(person) + 1 : spots.index(contact)]
    is_firms = any(
        spot.option.kind == "company_in" or (spot.option.kind == "company" and spot.last != contact.mention.line - 1)
        for spot in between
    )
    return None if is_firms else person


def rank_of(person: Spot) -> str:
    """`boss`, `staff` or `none`, by the words before and after a person's name."""
    spots, document = person.card.spots, person.mention.document
    cues = person.lead.cues
    for spot in spots[spots.index(person) + 1 :][:1]:
        cues += read_words(document.text[person.mention.end : spot.mention.start][:100]).cues
    cues += read_words(document.text[person.mention.end : person.right][:60]).cues + person.above.cues[:2]
    return next((cue for cue in cues if cue in ("boss", "staff")), "none")


def _box_in_words(email: Spot) -> list[str]:
    """Whether the words before an address hold its mailbox, as a surname that no list has or as the name of a role."""
    document, box = email.mention.document, max(words(email.option.value.partition("@")[0]) or [""], key=len)
    start = max(document.starts[email.card.spots[0].top], email.mention.start - 200)
    if len(box) < 4 or (place := document.folded.rfind(box[:6], start, email.mention.start)) < 0:
        return []
    return ["box_after_name" if _BEFORE_SURNAME.search(document.text, max(0, place - 20), place) else "box_in_label"]


def _of_profile(link: Spot) -> list[str]:
    networks = {spot.mention.field for spot in link.card.spots if spot.option.kind == "profile"}
    return ["profile_row"] if len(networks) > 1 else []


def _is_named_after(email: str, person: str) -> bool:
    box, parts = email.partition("@")[0], words(person)
    return any(part[:4] in box for part in parts) or box.replace(".", "") == "".join(part[0] for part in parts)
