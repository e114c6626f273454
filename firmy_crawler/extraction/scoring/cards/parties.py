"""Whose a card is: the operator's, one of its premises', an employee's or someone else's."""

from collections.abc import Iterator
from functools import cached_property

from ...candidates.candidate import Candidate
from ...reading.document import Document
from ..likeness import Likeness
from ..options import Option, bucket
from .appearance import appearance, links_out
from .neighbours import after, before, is_phone_line
from .people import box_in_words, whose_contact
from .splitting import CONTACTS, NAMES, Card, Spot, cards_of
from .surroundings import heading_features

_DOUBTFUL, _ALIKE = 1.5, 2.5  # log-odds
_INFORMING = (*CONTACTS, "addresses")


def _stands_alone(name: Candidate) -> bool:
    """As opposed to being mentioned in passing, in a sentence."""
    return "start_lead" not in name.traits and "start_guess" not in name.traits


def _verdict(option: Option) -> str:
    if (belonging := option.scores.get("ours", option.scores[option.kind])) < _DOUBTFUL:
        return "foreign" if belonging < 0 else "doubtful"
    return "own" if option.scores[option.kind] >= 0 else "personal"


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
            card.features = [
                *heading_features(card),
                *appearance(card, self.likeness, self.strangers[spot.mention.document]),
            ]
        features = card.features + [f"with:{other}" for other in card.held if other != kind]
        if kind in NAMES:
            features += self._details_beside_name(spot)
            if links_out(spot.mention, self.likeness.host):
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
            features += whose_contact(spot, self.owner.get("company_name"), self.likeness)
        if kind == "emails":
            features += box_in_words(spot)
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

    def _is_linked_stranger(self, name: Spot) -> bool:
        is_other = name.option.kind == "company" and name.option is not self.owner.get("company_name")
        return (
            is_other
            and "domain:unlike" in self.likeness.of(name.option)
            and links_out(name.mention, self.likeness.host)
        )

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


def _of_profile(link: Spot) -> list[str]:
    networks = {spot.mention.field for spot in link.card.spots if spot.option.kind == "profile"}
    return ["profile_row"] if len(networks) > 1 else []
