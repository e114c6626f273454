"""Describes each option and each of its mentions by features, which are plain strings."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from operator import itemgetter

from ..candidates.candidate import Candidate
from ..candidates.identifiers import is_birth_number
from ..lexicon import lexicon
from ..reading.document import Document
from .likeness import Likeness
from .options import Option, bucket
from .relations import Relations
from .surroundings import CONTACTS

_MOST_MENTIONS = {"addresses": 6, "company_name": 4, "phones": 3, "emails": 3}  # more cost time and change nothing
_MOST_OTHER_MENTIONS = 2
_FIRST_PEOPLE = 6
_WEIGHED = {name for listed in lexicon("role_weights").values() for name in listed}
# The rules name the features that matter in any mention, not only the best, and those that matter in combination.
_ANYWHERE = {name.removeprefix("any:") for name in _WEIGHED if name.startswith("any:")}
_PAIRED = {name.partition("&")[0] for name in _WEIGHED if "&" in name}
_PAIRS = {one: [(name, name.partition("&")[2]) for name in _WEIGHED if name.startswith(f"{one}&")] for one in _PAIRED}


class Describer:
    """Holds what is known of one site. Options that are already scored inform the features of the next ones."""

    def __init__(self, site_id: str, documents: list[Document], options: list[Option]) -> None:
        likeness = Likeness(site_id, [document.title for document in documents], options)
        self.likeness = {option: list(likeness.features(option)) for option in options}
        self.relations = Relations(likeness.host, self.likeness)
        self.page_count = len(documents)
        self.firsts = {option.field: option for option in reversed(options)}
        self.rivals = Counter("people" if option.is_person else option.field for option in options if option.is_shown)
        self.shown: set[str] = set()  # the fields for which a visible value is accepted

    def describe(self, option: Option) -> tuple[list[str], dict[Candidate, set[str]]]:
        """The features of the value as a whole, and of each distinct mention."""
        features = ["bias", *self.likeness[option], *self._of_value(option)]
        mentions = {mention: set(mention.traits) for mention in _distinct(option.mentions)}
        for mention, own in mentions.items():
            if mention.line >= 0:
                own.update(self.relations.features(mention))
            if not own.isdisjoint(_PAIRED):
                pairs = (pair for one in own & _PAIRED for pair in _PAIRS[one])
                own.update([name for name, other in pairs if other in own or other in features])
        anywhere = set().union(*mentions.values())
        features += [f"any:{feature}" for feature in anywhere & _ANYWHERE]
        features.append(f"mentions:{bucket(len(mentions))}")
        if "person:above" in anywhere or "person:beside" in anywhere:
            features.append(f"staff:{bucket(self._staff)}")
        return features, mentions

    def possible_traders(self) -> list[Option]:
        """The people who might run the site: the first few, and any that resemble it or stand near an IČO."""
        icos = (mention for option in self.likeness if option.field == "company_in" for mention in option.mentions)
        near = {(ico.document, ico.line + step) for ico in icos for step in range(-5, 6)}
        people = [option for option in self.likeness if option.is_person]
        return people[:_FIRST_PEOPLE] + [
            option
            for option in people[_FIRST_PEOPLE:]
            if self.likeness[option] != ["person_domain:unlike"]
            or any(found.line < 0 or (found.document, found.line) in near for found in option.mentions)
        ]

    def _of_value(self, option: Option) -> Iterator[str]:
        printed = [mention for mention in option.mentions if mention.method != "metadata"]
        repeats = [mention.document.lines[mention.line].repeats for mention in printed if mention.line >= 0]
        pages = max(len({mention.document for mention in printed}), max(repeats, default=-1) + 1)
        yield f"pages:{bucket(pages)}"
        if pages > 1 and pages >= 0.75 * self.page_count:
            yield "on_most_pages"
        if not pages and option.field in self.shown:
            yield "contradicted"  # only in metadata, while the pages show something else
        if self.firsts[option.field] is option:
            yield "first"
        if option.field in ("company_name", "addresses", "trade_name") and all(map(_is_damaged, option.mentions)):
            yield "damaged"
        if option.is_person:
            yield f"people:{bucket(self.rivals['people'])}"
            yield from self._signs_of_operator
            if "company_in" in self.relations.owner and "company_name" not in self.shown:
                yield "unclaimed_ico"  # companies are scored first, and none was accepted
        else:
            yield f"rivals:{bucket(self.rivals[option.field])}"
        if option.field == "vat_id" and (ico := self.relations.owner.get("company_in")):
            if option.value[2:] == ico.value:
                yield "is_own_ico"
            elif len(option.value) == len("CZ") + len(ico.value):
                yield "other_number"

    @cached_property
    def _staff(self) -> int:
        """How many people the site lists with a contact."""
        contacts = (option.mentions[0] for option in self.likeness if option.field in CONTACTS)
        people = filter(None, map(self.relations.person_of, contacts))
        return len({self.relations.option_of[person] for person in people})

    @cached_property
    def _signs_of_operator(self) -> set[str]:
        """What the site as a whole says about whether a person runs it."""
        signs = set()
        for option, own in self.likeness.items():
            if "form" in option.mentions[0].traits and "domain:unlike" not in own:
                signs.add("person_site_has:company")
            elif option.field == "vat_id" and is_birth_number(option.value):
                signs.add("person_site_has:birth_number")
        return signs


def _is_damaged(mention: Candidate) -> bool:
    """Whether letters in or beside the value were lost to a wrongly declared charset."""
    return "\ufffd" in mention.text + mention.document.text[max(0, mention.start - 4) : mention.end + 2]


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
