"""Describes each option and each of its mentions by features, which are plain strings."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from functools import cache
from operator import attrgetter, itemgetter

from ..candidates import Candidate
from ..reading.document import Document
from ..vocabulary import vocabulary
from .likeness import Likeness
from .options import Option
from .surroundings import Reader, Surroundings

_MOST_MENTIONS = {"addresses": 8, "company_name": 6}
_MOST_OTHER_MENTIONS = 4
_NEAR = 30  # lines
_CONTACTS = ("phones", "emails")
_PARTY_FIELDS = ("company_name", "company_in")
# Whatever mention is best, it matters that some other one had these.
_ANYWHERE = {"place:seat", "place:premises", "label:seat", "label:premises", "zone:footer", "zone:header", "page:home",
             "page:contact", "owner:copyright", "owner:credit", "only_fax", "person:above", "person:beside", "metadata",
             "party:own", "party:other", "linked"}  # fmt: skip
# The rules name the features that matter in combination, as "one&other".
_PAIRS = [(name, *name.split("&")) for listed in vocabulary("role_weights").values() for name in listed if "&" in name]
_PAIRED = {one for _, one, _ in _PAIRS}


def _bucket(count: int) -> str:
    return "1" if count <= 1 else "2" if count == 2 else "3-5" if count <= 5 else "6-12" if count <= 12 else "many"


def _is_damaged(mention: Candidate) -> bool:
    """Whether letters in or beside the value were lost to a wrongly declared charset."""
    return "\ufffd" in mention.text + mention.document.text[max(0, mention.start - 4) : mention.end + 2]


class Describer:
    """Holds what is known of one site. Options that are already scored inform the features of the next ones."""

    def __init__(self, site_id: str, documents: list[Document], options: list[Option]) -> None:
        self.page_count = len(documents)
        self.option_of = {mention: option for option in options for mention in option.mentions}
        self.likeness = Likeness(site_id, [document.title for document in documents], options)
        self.people = {option for option in options if option.is_person}
        visible = (option for option in options if any(mention.line >= 0 for mention in option.mentions))
        self.rivals = Counter(option.field for option in visible if option not in self.people)
        self.firsts = {option.field: option for option in reversed(options)}
        self.owner: dict[str, Option] = {}  # the chosen IČO and name
        self.shown: set[str] = set()  # the fields for which a visible value is accepted
        reader = Reader(self.option_of)
        self.around = cache(reader.read)
        self.distinct = {option: _distinct(option.mentions) for option in options}
        self.own_features = {option: list(self.likeness.features(option)) for option in options}
        self.person_of = {
            mention: self._person_of(mention, self.around(mention))
            for option in options
            if option.field in _CONTACTS and self.people
            for mention in self.distinct[option]
        }
        self.strangers: dict[Document, list[int]] = {
            document: [] for document in documents
        }  # lines with other companies
        for mention in reader.place:
            if mention.field == "company_name" and self._is_stranger(self.option_of[mention]):
                self.strangers[mention.document].append(mention.line)
        self.staff = len({self.option_of[person] for person in self.person_of.values() if person})
        self.kinds = {"company" for option in options if option.field == "company_name" and option not in self.people
                      and "domain:unlike" not in self.own_features[option]}  # fmt: skip
        self.kinds |= {"ico" for option in options if option.field == "company_in" and not self.own_features[option]}
        self.kinds |= {
            "birth_number"
            for option in options
            if option.field == "vat_id" and len(option.value) > 10 and option.value[2:5] != "699"
        }

    def describe(self, option: Option) -> tuple[list[str], dict[Candidate, set[str]]]:
        """The features of the value as a whole, and of each distinct mention."""
        mentions = {
            mention: {*mention.traits, *self.around(mention).features, *self._relations(mention)}
            if mention.line >= 0
            else {*mention.traits}
            for mention in self.distinct[option]
        }
        whole = self.own_features[option] + ["first"] * (self.firsts[option.field] is option)
        for own in mentions.values():
            if not own.isdisjoint(_PAIRED):
                own.update([name for name, one, other in _PAIRS if one in own and (other in own or other in whole)])
        anywhere = set().union(*mentions.values())
        shown = [mention for mention in option.mentions if mention.method != "metadata"]
        repeats = [mention.document.lines[mention.line].repeats for mention in shown if mention.line >= 0]
        pages = max(len({mention.document for mention in shown}), max(repeats, default=-1) + 1)
        features = ["bias", *whole]
        if option.field in ("company_name", "addresses", "trade_name") and all(map(_is_damaged, option.mentions)):
            features.append("damaged")
        if option not in self.people:
            features.append(f"rivals:{_bucket(self.rivals[option.field])}")
        features += [f"any:{feature}" for feature in sorted(anywhere & _ANYWHERE)]
        features += [f"mentions:{_bucket(len(mentions))}", f"pages:{_bucket(pages)}"]
        if pages > 1 and pages >= 0.75 * self.page_count:
            features.append("on_most_pages")
        if not pages and option.field in self.shown:
            features.append("contradicted")  # only in metadata, while the pages show something else
        if option in self.people:
            features += [f"person_site_has:{kind}" for kind in sorted(self.kinds)]
            features.append(f"people:{_bucket(len(self.people))}")
        elif option.field in _CONTACTS and not anywhere.isdisjoint(("person:above", "person:beside")):
            features.append(f"staff:{_bucket(self.staff)}")
        elif option.field == "vat_id" and (ico := self.owner.get("company_in")):
            features.append(
                "is_own_ico"
                if option.value[2:] == ico.value
                else "other_number"
                if len(option.value) == 10
                else "long_number"
            )
        return features, mentions

    def _is_stranger(self, name: Option) -> bool:
        # One that many pages name is more likely the operator, trading under a brand.
        own = self.own_features[name]
        return "domain:unlike" in own and "known_party" not in own and len(name.mentions) < 4

    def _links_out(self, mention: Candidate) -> bool:
        """Whether a name is the text of a link to another site, as an agency's or a partner's is."""
        links = mention.document.links
        first = bisect(links, mention.line - 1, key=attrgetter("line"))
        return any(
            link.line == mention.line
            and link.href.startswith("http")
            and self.likeness.host not in link.href
            and mention.text[:5] in link.text
            for link in links[first : first + 8]
        )

    def _relations(self, mention: Candidate) -> Iterator[str]:
        around = self.around(mention)
        if mention.field == "company_in":
            yield from self._name_beside_ico(around)
        elif mention.field == "company_name":
            yield from self._details_beside_name(mention, around)
            if self._links_out(mention):
                yield "links_out"
        else:
            yield from self._party(around)
        if person := self.person_of.get(mention):
            if self.option_of[person] is self.owner.get("company_name"):
                yield "person:owner"
            else:
                yield "person:beside" if person.line == mention.line else "person:above"
                if "person_domain:unlike" not in self.own_features[self.option_of[person]]:
                    yield "person:like_domain"
        lines = self.strangers[mention.document]
        count = bisect(lines, mention.line + _NEAR) - bisect(lines, mention.line - _NEAR)
        if count > 2 and "zone:main" in around.features:
            yield f"strangers:{_bucket(count)}"
        if mention.field == "phones":
            beside = (other for other in (*around.before[:1], *around.after[:1]) if other.field == "emails")
            for email in beside:
                if abs(email.line - mention.line) <= 1:
                    yield from (
                        f"with:{name}"
                        for name in (*email.traits, *self.own_features[self.option_of[email]])
                        if "box" in name
                    )
        if mention.field != "company_name":
            yield from {
                f"with:{other.field}"
                for other in (*around.before[:3], *around.after[:3])
                if other.field != mention.field
            }

    def _person_of(self, mention: Candidate, around: Surroundings) -> Candidate | None:
        """The person whose contact this is, by the layout."""
        for other in around.before:
            if other.field == "company_name" and "person" in other.traits:
                return other
            if other.field in ("company_name", "company_in") and other.line != mention.line - 1:
                break
        following = next((other for other in around.after if other.field not in _CONTACTS), None)
        if (
            following
            and "person" in following.traits
            and following.line == mention.line
            and following.start - mention.end < 45
        ):
            return following
        return None

    def _name_beside_ico(self, around: Surroundings) -> Iterator[str]:
        names = [other for other in around.before if other.field == "company_name"]
        if name := next((name for name in names if "person" not in name.traits), names[0] if names else None):
            yield from (f"name_{feature}" for feature in self.own_features[self.option_of[name]])

    def _details_beside_name(self, mention: Candidate, around: Surroundings) -> Iterator[str]:
        prefix = "person_" if "person" in mention.traits else ""
        for side, others in (("", around.after), ("preceded_", around.before[:3])):
            for other in others:
                if other.field == "company_name" and self.option_of[other] is not self.option_of[mention]:
                    if "person" not in other.traits:
                        if prefix:
                            yield f"person_{side}by_company"
                        break
                elif other.field == "company_in":
                    yield f"{prefix}{side}ico:{'own' if self.option_of[other] is self.owner.get('company_in') else 'other'}"
                    if not prefix:
                        break
                elif other.field == "addresses":
                    yield f"{prefix}{side}address"
                elif other.field in _CONTACTS:
                    yield f"{prefix}{side}contact"

    def _party(self, around: Surroundings) -> Iterator[str]:
        """Whether the nearest company or IČO is the operator's."""
        for side, others in (("party", around.before), ("party_after", around.after[:3])):
            for other in others:
                option = self.option_of[other]
                if option is self.owner.get(other.field):
                    yield f"{side}:own"
                    return
                if other.field in _PARTY_FIELDS and option not in self.people:
                    is_kin = other.field == "company_name" and "domain:unlike" not in self.own_features[option]
                    yield f"{side}:{'known' if 'known_party' in self.own_features[option] else 'kin' if is_kin else 'other'}"
                    return


def _distinct(mentions: list[Candidate]) -> list[Candidate]:
    """A few mentions that differ in their setting: the first of each page, then the second of each, and so on."""
    if len(mentions) == 1:
        return list(mentions)
    seen: dict[tuple[object, ...], tuple[int, Candidate]] = {}
    on_page: Counter[Document] = Counter()
    for mention in mentions:
        lines = mention.document.lines[max(0, mention.line - 1) : mention.line + 1]
        setting = (mention.traits, mention.text, *[line.text for line in lines])
        if setting not in seen:
            is_framed = bool(lines) and lines[-1].zone != "main"
            seen[setting] = 0 if is_framed or not lines else on_page[mention.document], mention
            on_page[mention.document] += 1
    ranked = [mention for _, mention in sorted(seen.values(), key=itemgetter(0))]
    return ranked[: _MOST_MENTIONS.get(mentions[0].field, _MOST_OTHER_MENTIONS) + (mentions[-1].line < 0)]
