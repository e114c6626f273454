"""Groups a site's candidates by value, merging the spellings of one name or address."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ...text import compact, fold, words
from ..candidates.addresses.postal import same_place
from ..candidates.candidate import Candidate
from ..candidates.names.legal import legal_form, same_name, stems
from ..candidates.social import NETWORKS, handle

if TYPE_CHECKING:
    from .cards.splitting import Spot

ACCEPTED = 0.5  # the confidence from which a value enters the record
_MOST_COMPARISONS = 12  # for each value, so that a list of thousands stays linear


@dataclasses.dataclass(slots=True, eq=False)
class Option:
    """One value that the record might hold, with all its mentions."""

    field: str
    mentions: list[Candidate]  # after scoring, the best comes first
    value: Any
    kind: str = ""  # the field, but `company` or `person` for a name, and `profile` for any social network
    is_person: bool = False
    is_shown: bool = False  # on a page, and not only in its metadata
    spots: list[Spot] = dataclasses.field(default_factory=list)  # the mentions on the screen
    features: set[str] = dataclasses.field(default_factory=set)  # of the value as a whole
    settings: dict[Candidate, set[str]] = dataclasses.field(
        default_factory=dict
    )  # the features of each distinct mention
    scores: dict[str, float] = dataclasses.field(
        default_factory=dict
    )  # log-odds, by question, such as "is this the seat?"
    reasons: dict[str, set[str]] = dataclasses.field(
        default_factory=dict
    )  # by question, the features of the best mention
    confidence: float = 0.0  # that it belongs in the record
    chosen: str = ""  # the field of the record that holds it, if one does

    def answer(self, question: str) -> float:
        return probability(self.scores.get(question, -math.inf))


def probability(score: float) -> float:
    return 1 / (1 + math.exp(-max(score, -50)))


def bucket(count: int) -> str:
    """A count as a feature."""
    return "1" if count <= 1 else "2" if count == 2 else "3-5" if count <= 5 else "6-12" if count <= 12 else "many"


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


def _sorting(candidate: Candidate) -> tuple[list[str], Callable[[Any, Any], bool] | None]:
    """Keys of which a candidate shares one with its twins, and how to tell them if other values share it too."""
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


def options_of(candidates: Iterable[Candidate]) -> list[Option]:
    options: list[Option] = []
    by_value: dict[tuple[str, str], Option] = {}
    shelves: dict[tuple[str, str], list[Option]] = {}
    for candidate in candidates:
        key = candidate.field, str(candidate.value)
        if key not in by_value:
            keys, same = _sorting(candidate)
            own = [shelves.setdefault((candidate.field, shelf), []) for shelf in keys]
            others = (other for shelf in own for other in shelf[:_MOST_COMPARISONS])
            twins = (other for other in others if not same or same(other.value, candidate.value))
            if (option := next(twins, None)) is None:
                kind = _kind(candidate)
                option = Option(candidate.field, [], candidate.value, kind, kind == "person")
                for shelf in own:
                    shelf.append(option)
                options.append(option)
            by_value[key] = option
        option = by_value[key]
        option.mentions.append(candidate)
        option.is_shown |= candidate.line >= 0
    return options
