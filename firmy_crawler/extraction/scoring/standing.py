"""How a value stands on its site as a whole: how often and where it is given, and what its rivals are."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from ...text import compact, fold, words
from ..candidates.identifiers import is_birth_number
from ..candidates.names.legal import core_name
from ..candidates.names.people import surname
from ..candidates.social import handle
from ..lexicon import lexicon
from ..reading.document import Document
from .cards.cues import STEM
from .cards.neighbours import is_phone_line
from .cards.parties import Parties
from .cards.splitting import CONTACTS
from .identity import holders
from .likeness import Likeness, is_in_copyright
from .options import Option, bucket

_BY_TURN = ("company_in", "opening_hours")  # of these, one is first if all before it were turned down
_TURN = {"emails": 0, "addresses": 1, "phones": 2}  # an e-mail's domain says most about whose a card is
# A site that is about others.
_PORTAL = re.compile(
    r"katalog (?!pro|zbo)|portal|inzer[ac]|zpravodaj|zpravy|magazin|rozcestnik|srovnavac|nabidk[ay] prace"
)
_AS_ONE_PERSON = re.compile(r" (?:jsem|o mne|nabizim|provadim|venuji|mych|moje|meho)\b")
# IČOs were given out in blocks, so the first two digits hint at who holds one.
_ICO_HOLDERS = {start: holder for holder, listed in lexicon("ico_blocks").items() for start in listed.split()}


class Standing:
    """Holds what is known of one site. Options that are already scored inform the features of the next ones."""

    def __init__(self, site_id: str, documents: list[Document], options: list[Option]) -> None:
        self.options, self.documents = options, documents
        self.likeness = Likeness(site_id, [document.title for document in documents], options)
        self.parties = Parties(self.likeness, options)
        self.rivals = Counter([option.kind for option in options if option.is_shown])
        self.rivals["company"] -= sum("opening" in one.mentions[0].traits for one in options if one.kind == "company")
        self.networks = Counter([option.field for option in options if option.kind == "profile" and option.is_shown])
        self.prominent = {option: _is_prominent(option) for option in options if option.spots and not option.is_person}
        self.firsts = {option.kind: option for option in reversed(options)}
        self.prominent_kinds: set[str] = set()  # of which a prominent value is accepted
        about = f"{documents[0].title[:150]} {documents[0].meta.get('description', '')[:200]}" if documents else ""
        self.is_portal = bool(_PORTAL.search(fold(about)))
        self.shown: set[str] = set()  # the fields for which a visible value is accepted

    def turn(self, option: Option) -> int:
        """When to score it. A value informs the later ones of its card, and a prominent one its rivals."""
        return 2 * _TURN.get(option.kind, len(_TURN)) + (not self.prominent.get(option))

    def note(self, option: Option) -> None:
        """Takes an option that has just been scored."""
        if option.is_shown and not option.is_person and option.scores.get("ours", option.scores[option.kind]) >= 0:
            self.shown.add(option.field)
            if self.prominent[option]:
                self.prominent_kinds.add(option.kind)

    def features(self, option: Option) -> Iterator[str]:
        kind = option.kind
        printed = {mention.document for mention in option.mentions if mention.method != "metadata"}
        repeats = [spot.mention.document.lines[spot.mention.line].repeats for spot in option.spots]
        pages = max(len(printed), max(repeats, default=-1) + 1)
        yield f"pages:{bucket(pages)}"
        if pages > 1 and pages >= 0.75 * len(self.documents):
            yield "on_most_pages"
        if not pages and option.field in self.shown:
            yield "contradicted"  # only in metadata, while the pages show something else
        if self.is_portal:
            yield "portal"
        if option.field not in self.shown if kind in _BY_TURN else self.firsts[kind] is option:
            yield "first"
        if kind == "addresses" and kind not in self.shown:
            yield "first_own"
        if kind == "person":
            yield from self._of_person(option)
            return
        if "opening" not in option.mentions[0].traits:
            yield f"rivals:{bucket(self.networks[option.field] if kind == 'profile' else self.rivals[kind])}"
        if self.prominent.get(option):
            yield "prominent"
        elif kind in self.prominent_kinds:
            yield "aside"  # while the contact page, the header or the footer gives another
        else:
            yield "none_prominent"
        if kind in ("company", "company_in") and self._namesakes and option not in self._namesakes:
            names = holders(option) if kind == "company_in" else [option]
            is_kin = any(not name.is_person and "domain:unlike" not in self.likeness.of(name) for name in names)
            yield "beside_closer_namesake" if is_kin or self.is_portal else "beside_namesake"
        owner = self.parties.owner
        if kind == "vat_id" and (ico := owner.get("company_in")):
            if option.value[2:] == ico.value:
                yield "is_own_ico"
            elif len(option.value) == len("CZ") + len(ico.value):
                yield "other_number"
        elif kind == "company":
            yield from self._of_ico
            if (ico := owner.get("company_in")) and "in_title" in self.likeness.of(option) and not holders(ico):
                yield "heads_nameless_ico"
            yield f"name_words:{bucket(len(option.value.split()))}"
        elif kind == "emails":
            yield from (f"b:{word[:STEM]}" for word in words(option.value.partition("@")[0])[:3])
        elif kind == "phones" and self._exchanges[option.value[:9]] > 1:
            yield "same_exchange"
        elif kind == "addresses" and (town := compact(option.value.city or "")[:5]):
            yield "town_of_site" if town in self.likeness.titles or town in self.likeness.stem else "other_town"
        elif kind == "opening_hours" and self._premises_hours and option not in self._premises_hours:
            yield "beside_premises_hours"
        elif kind == "profile":
            yield from self._of_profile(compact(handle(option.value)))
        if kind in (*CONTACTS, "profile") and (name := owner.get("company_name")):
            yield f"run_by:{name.kind}"

    def among_staff(self, contact: Option) -> list[str]:
        others = "beside_unnamed" if self._unnamed[contact.kind] - {contact} else "only_named"
        return [f"staff:{bucket(self._staff)}", others]

    def _of_profile(self, name: str) -> Iterator[str]:
        owner = self.parties.owner.get("company_name")
        if owner and (surname(owner.value) if owner.is_person else compact(core_name(owner.value)))[:7] in name:
            yield "named_after_operator"
        elif any(len(other) > 3 and other in name for other in self.likeness.surnames):
            yield "named_after_person"

    def _of_person(self, person: Option) -> Iterator[str]:
        yield f"people:{bucket(self.rivals['person'])}"
        yield f"person_mentions:{bucket(len(person.mentions))}"
        yield from self._signs_of_operator
        yield from self._of_ico
        likeness = self.likeness.of(person)
        if "person_in_title" in likeness and ("person_domain:within" in likeness or "first_name_in_domain" in likeness):
            yield "under_own_name"
        if is_in_copyright(person):
            yield "person_in_copyright"
        if "company_in" in self.parties.owner and "company_name" not in self.shown:
            yield "unclaimed_ico"  # companies are scored first, and none was accepted

    @property
    def _of_ico(self) -> list[str]:
        ico = self.parties.owner.get("company_in")
        return [f"ico_block:{ico_holder(ico.value)}"] if ico else []

    @cached_property
    def _premises_hours(self) -> set[Option]:
        """The schedules that stand with an own address, or are called opening hours. A phone line's are neither."""
        return {
            option
            for option in self.options
            if option.kind == "opening_hours"
            for spot in option.spots[:4]
            if "hours" in spot.lead.cues + spot.above.cues
            or not (is_phone_line(spot) or self.parties.place_of(spot) in ("stranger", "nowhere"))
        }

    @cached_property
    def _namesakes(self) -> set[Option]:
        """The companies with an IČO that are named as the domain is, or else nearly so, and those IČOs."""
        icos = [option for option in self.options if option.kind == "company_in"]
        pairs = [(name, ico) for ico in icos[:12] for name in holders(ico) if len(icos) > 1 and name.kind == "company"]
        for grade in ("domain:same", "domain:within"):
            if found := {option for pair in pairs if grade in self.likeness.of(pair[0]) for option in pair}:
                return found
        return set()

    @cached_property
    def _exchanges(self) -> Counter[str]:
        return Counter([option.value[:9] for option in self.options if option.kind == "phones"])

    @cached_property
    def _unnamed(self) -> dict[str, set[Option]]:
        """The contacts that stand somewhere with no person."""
        cards = [card.held for card in self.parties.cards if "person" not in card.held]
        return {kind: {held[kind] for held in cards if kind in held} for kind in CONTACTS}

    @cached_property
    def _staff(self) -> int:
        """How many people the site lists with a contact."""
        cards = [card.held for card in self.parties.cards if "person" in card.held]
        return len({held["person"] for held in cards if not held.keys().isdisjoint(CONTACTS)})

    @cached_property
    def _signs_of_operator(self) -> set[str]:
        """What the site as a whole says about whether a person runs it."""
        signs = {"speaks_as_one"} if _AS_ONE_PERSON.search(self.documents[0].folded, 0, 4000) else set()
        for option in self.options:
            if option.kind == "company" and "form" in option.mentions[0].traits:
                if "domain:unlike" not in self.likeness.of(option):
                    signs.add("person_site_has:company")
            elif option.kind == "vat_id" and is_birth_number(option.value):
                signs.add("person_site_has:birth_number")
        return signs


def ico_holder(ico: str) -> str:
    return _ICO_HOLDERS.get(ico[:2], "anyone")


def _is_prominent(option: Option) -> bool:
    """Whether it stands where visitors look for the operator's own details."""
    for spot in option.spots[:12]:
        document = spot.mention.document
        if document.kind == "contact" or document.lines[spot.mention.line].zone != "main":
            return True
    return False
