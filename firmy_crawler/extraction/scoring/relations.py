"""How a mention relates to the values around it: whose name, IČO or contact stands nearest."""

from bisect import bisect
from collections.abc import Iterator
from functools import cache
from operator import attrgetter

from ..candidates.candidate import Candidate
from ..reading.document import Document
from .options import Option, bucket
from .surroundings import CONTACTS, Reader, is_company

_NEAR = 30  # lines within which other companies make a list of strangers
_PERSON_AFTER = 45  # characters


def _stands_alone(name: Candidate) -> bool:
    """As opposed to being mentioned in passing, in a sentence."""
    return {"start_lead", "start_guess"}.isdisjoint(name.traits)


class Relations:
    def __init__(self, host: str, likeness: dict[Option, list[str]]) -> None:
        """`likeness` has the features by which each option resembles the site."""
        self.host, self.likeness = host, likeness
        self.option_of = {mention: option for option in likeness for mention in option.mentions}
        self.owner: dict[str, Option] = {}  # the operator's IČO and name, once they are chosen
        reader = Reader(self.option_of)
        self.around = cache(reader.read)
        self.strangers: dict[Document, list[int]] = {}
        for mention in filter(is_company, reader.place):
            own = likeness[self.option_of[mention]]
            # One that is named often is more likely the operator, trading under a brand.
            if "domain:unlike" in own and "known_party" not in own and len(self.option_of[mention].mentions) < 4:
                self.strangers.setdefault(mention.document, []).append(mention.line)

    def features(self, mention: Candidate) -> Iterator[str]:
        around = self.around(mention)
        yield from around.features
        if mention.field == "company_name":
            yield from self._details_beside_name(mention)
            if self._links_out(mention):
                yield "links_out"
        else:
            yield from self._name_beside_ico(mention) if mention.field == "company_in" else self._party(mention)
            for other in (*around.before[:3], *around.after[:3]):
                if other.field != mention.field:
                    yield f"with:{other.field}"
        if mention.field in CONTACTS:
            yield from self._whose_contact(mention)
        if (lines := self.strangers.get(mention.document)) and "zone:main" in around.features:
            count = bisect(lines, mention.line + _NEAR) - bisect(lines, mention.line - _NEAR)
            if count > 2:
                yield f"strangers:{bucket(count)}"

    def person_of(self, mention: Candidate) -> Candidate | None:
        """The person whose contact this is, by the layout."""
        around = self.around(mention)
        for other in around.before:
            if "person" in other.traits:
                return other
            if other.field == "company_in" or (other.field == "company_name" and other.line != mention.line - 1):
                break
        for other in around.after:
            if other.field not in CONTACTS:
                is_close = other.line == mention.line and other.start - mention.end < _PERSON_AFTER
                return other if is_close and "person" in other.traits else None
        return None

    def _whose_contact(self, mention: Candidate) -> Iterator[str]:
        if person := self.person_of(mention):
            if self.option_of[person] is self.owner.get("company_name"):
                yield "person:owner"
            else:
                yield "person:beside" if person.line == mention.line else "person:above"
                if "person_domain:unlike" not in self.likeness[self.option_of[person]]:
                    yield "person:like_domain"
        # A phone is as general or as personal as the mailbox next to it.
        around = self.around(mention)
        for other in (*around.before[:1], *around.after[:1]) if mention.field == "phones" else ():
            if other.field == "emails" and abs(other.line - mention.line) <= 1:
                own = (*other.traits, *self.likeness[self.option_of[other]])
                yield from (f"with:{name}" for name in own if "box" in name)

    def _name_beside_ico(self, mention: Candidate) -> Iterator[str]:
        names = [other for other in self.around(mention).before if other.field == "company_name"]
        for name in (list(filter(is_company, names)) or names)[:1]:
            yield from (f"name_{feature}" for feature in self.likeness[self.option_of[name]])

    def _details_beside_name(self, mention: Candidate) -> Iterator[str]:
        around, prefix = self.around(mention), "" if is_company(mention) else "person_"
        for side, others in (("", around.after), ("preceded_", around.before[:3])):
            for other in others:
                option = self.option_of[other]
                if is_company(other) and option is not self.option_of[mention] and (not prefix or _stands_alone(other)):
                    if prefix:
                        yield f"person_{side}by_company"
                    break
                if other.field == "company_in":
                    in_passing = other.line != mention.line and not _stands_alone(mention)
                    whose = "other" if option is not self.owner.get("company_in") else "later" if in_passing else "own"
                    yield f"{prefix}{side}ico:{whose}"
                    if not prefix:
                        break
                elif other.field == "addresses" or other.field in CONTACTS:
                    yield f"{prefix}{side}{'address' if other.field == 'addresses' else 'contact'}"

    def _links_out(self, mention: Candidate) -> bool:
        """Whether a name is the text of a link to another site, as an agency's or a partner's is."""
        links = mention.document.links
        first = bisect(links, mention.line - 1, key=attrgetter("line"))
        own_line = (link for link in links[first : first + 8] if link.line == mention.line)
        outward = (link for link in own_line if link.href.startswith("http") and self.host not in link.href)
        return any(mention.text[:5] in link.text for link in outward)

    def _party(self, mention: Candidate) -> Iterator[str]:
        """Whether the nearest company or IČO on each side is the operator's."""
        around = self.around(mention)
        for side, others in (("party", around.before), ("party_after", around.after[:3])):
            for other in others:
                option = self.option_of[other]
                if option is self.owner.get(other.field):
                    kind = "own"
                elif other.field != "company_in" and not is_company(other):
                    continue
                elif "known_party" in self.likeness[option]:
                    kind = "known"
                else:
                    kind = "kin" if is_company(other) and "domain:unlike" not in self.likeness[option] else "other"
                yield f"{side}:{kind}"
                return
