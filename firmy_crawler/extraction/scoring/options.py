"""Groups a site's candidates by value, merging the spellings of one name or address."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from ...text import compact, fold, words
from ..candidates.addresses.postal import same_place
from ..candidates.candidate import Candidate
from ..candidates.names.legal import legal_form, same_name, stems
from ..candidates.social import NETWORKS, handle
from ..reading.cleaning import is_garbled, may_be_garbled
from ..reading.document import Document

if TYPE_CHECKING:
    from .cards import Spot

CONTACTS = ("phones", "emails")
NAMES = ("company", "person")

_MOST_COMPARISONS = 12  # for each value, so that a list of thousands takes linear time
_MOST_OPTIONS = 120  # of one kind; a page with more is a directory, and its first entries show that well enough
_FIRST_PEOPLE = 8  # on a page


class Features(NamedTuple):
    """What the model is told about a value. Each feature is a string, which is either present or absent."""

    of_value: set[str]
    of_mentions: dict[Candidate, set[str]]  # for a few mentions that differ in their surroundings

    def all(self) -> set[str]:
        return self.of_value.union(*self.of_mentions.values())


@dataclasses.dataclass(slots=True, eq=False)
class Option:
    """One value that the record might hold, with all its mentions."""

    field: str
    kind: str  # the field, but `company` or `person` for a name, and `profile` for any social network
    value: Any
    mentions: list[Candidate]  # in the order of the pages, with those in metadata last
    cited: Candidate  # the mention that the record quotes as evidence
    spots: list[Spot] = dataclasses.field(default_factory=list)  # the mentions that a visitor sees
    features: Features | None = None  # None for a person who is only a neighbour of other values
    probability: float = 0.0  # that the value belongs in the record
    seat_probability: float = 0.0  # for an address: that it is the seat, if it is the operator's
    chosen: str = ""  # the field of the record that holds it, if one does
    constraint: str = ""  # the constraint that left out a likely value, or that made an address the seat


def options_of(documents: list[Document], candidates: list[Candidate]) -> list[Option]:
    order = {document: index for index, document in enumerate(documents)}
    legible = [found for found in _without_bystanders(candidates) if not _is_damaged(found)]
    return _not_too_many(_grouped(sorted(legible, key=lambda one: (one.line < 0, order[one.document], one.start))))


def _is_damaged(mention: Candidate) -> bool:
    """Whether a wrong encoding spoiled a name or an address, or the word before it, which may be its start."""
    if mention.field not in ("company_name", "trade_name", "addresses"):
        return False
    page = mention.document.text
    if mention.line < 0:
        return is_garbled(mention.text, page)
    start, end = max(0, mention.start - 20), mention.end + 2
    return bool(may_be_garbled(page, start, end)) and is_garbled(page[start:end], page)


def _without_bystanders(candidates: list[Candidate]) -> list[Candidate]:
    """Leaves out people far from any value, such as the authors in a bookshop, except the first few of a page."""
    people = [found for found in candidates if "person" in found.traits and found.line >= 0]
    if len(people) <= _FIRST_PEOPLE:
        return candidates
    lines_with_values = {(found.document, found.line) for found in candidates if found.field != "company_name"}
    counts: Counter[Document] = Counter()
    bystanders = set()
    for person in people:
        document, line = person.document, person.line
        counts[document] += 1
        is_late = counts[document] > _FIRST_PEOPLE and document.lines[line].zone == "main"
        if is_late and lines_with_values.isdisjoint([(document, near) for near in range(line - 3, line + 7)]):
            bystanders.add(person)
    return [found for found in candidates if found not in bystanders]


def _not_too_many(options: list[Option]) -> list[Option]:
    """Keeps the first and the last of a kind, where the header's and the footer's are, and any that is repeated."""
    if len(options) <= _MOST_OPTIONS:
        return options
    by_kind: dict[str, list[Option]] = {}
    for option in options:
        if option.kind != "person":  # without the people, their contacts would pass for general ones
            by_kind.setdefault(option.kind, []).append(option)
    half = _MOST_OPTIONS // 2
    middle = {option for listed in by_kind.values() for option in listed[half:-half] if len(option.mentions) < 3}
    return [option for option in options if option not in middle]


def _name_key(name: str) -> str:
    return "".join(stems(name))[-4:]


def _same_company(one: str, other: str) -> bool:
    (core, kind), (other_core, other_kind) = legal_form(one), legal_form(other)
    if kind != other_kind or compact(one[len(core) :])[:1] != compact(other[len(other_core) :])[:1]:
        return False
    # Where a name begins is often a guess, so one that ends with the other is the same.
    shorter, longer = sorted((stems(one), stems(other)), key=len)
    return longer[-len(shorter) :] == shorter or same_name(one, other)


def _street_keys(street: str | None) -> list[str]:
    parts = words(street or "") or [""]
    return [max(parts, key=lambda word: len(word) * word.isalpha())[:3], *filter(str.isdigit, parts)]


def _index_keys(candidate: Candidate) -> tuple[list[str], Callable[[Any, Any], bool] | None]:
    """Returns keys that other spellings of the value share, and a test of equality if a shared key is not enough."""
    value = candidate.value
    if candidate.field == "addresses":
        return _street_keys(value.street), same_place
    if "person" in candidate.traits or "formless" in candidate.traits:
        return [" ".join(sorted([word.rstrip("aeouy") for word in fold(value).split()]))], None
    if candidate.field == "company_name":
        return [_name_key(value)], _same_company
    if candidate.field == "trade_name":
        return [compact(value)], None
    return [handle(value) if candidate.field in NETWORKS else str(value)], None


def _kind(candidate: Candidate) -> str:
    if candidate.field == "company_name":
        return "person" if "person" in candidate.traits else "company"
    return "profile" if candidate.field in NETWORKS else candidate.field


def _grouped(candidates: Iterable[Candidate]) -> list[Option]:
    options: list[Option] = []
    by_value: dict[tuple[str, str], Option] = {}
    index: dict[tuple[str, str], list[Option]] = {}
    for candidate in candidates:
        key = candidate.field, str(candidate.value)
        if key not in by_value:
            keys, same = _index_keys(candidate)
            own = [index.setdefault((candidate.field, name), []) for name in keys]
            others = (other for listed in own for other in listed[:_MOST_COMPARISONS])
            equal = (other for other in others if not same or same(other.value, candidate.value))
            if (option := next(equal, None)) is None:
                option = Option(candidate.field, _kind(candidate), candidate.value, [], candidate)
                for listed in own:
                    listed.append(option)
                options.append(option)
            by_value[key] = option
        by_value[key].mentions.append(candidate)
    return options
