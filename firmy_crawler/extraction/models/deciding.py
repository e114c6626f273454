"""The deciding model: boosted trees that correct each value's score in the light of its card and its rivals."""

from collections.abc import Iterator
from typing import Any

from ..scoring.cards.splitting import NAMES
from ..scoring.identity import holders
from ..scoring.options import Option

# A leaf's value, or a list: a feature, a threshold, and the trees for at most that and for more. What a row lacks is 0.
Tree = Any
Row = dict[str, float]

# Questions that are alike share their trees.
FORESTS = {
    **dict.fromkeys(["company", "person", "company_in"], "identity"),
    **dict.fromkeys(["ours", "addresses", "profile"], "belonging"),
    **dict.fromkeys(["phones", "emails"], "general"),
    "seat": "seat",
    "opening_hours": "hours",
}
_SIGNS_OF_OTHERS = {"in_sentence", "names_other", "dated", "title:other", "title:sentence", "prose", "portal", "aside"}
_SIGNS_OF_OTHERS |= {"with:addresses", "with:company", "card_links_out", "party:other", "siblings:3-5", "siblings:6-12"}
_NO_RIVAL = -10.0
_BEYOND_DOUBT = 4.5  # log-odds that the trees would not turn round, so they are not asked


def _belonging(option: Option) -> float:
    return option.scores.get("ours", option.scores[option.kind])


def _is_open(option: Option, question: str) -> bool:
    """Whether the answer could change the record."""
    if question == "seat":
        return option.scores["addresses"] > -1
    return question in FORESTS and (FORESTS[question] != "general" or option.scores["ours"] > -2)


def _is_in_doubt(option: Option, question: str) -> bool:
    score = option.scores[question]
    if question == "ours" and 0 < score < _BEYOND_DOUBT:  # else the trees would hold its lack of mates against it
        return not _SIGNS_OF_OTHERS.isdisjoint(option.features | option.reasons[question])
    return abs(score) < _BEYOND_DOUBT


def rows_of(options: list[Option]) -> Iterator[tuple[Option, str, Row]]:
    """What the trees see of each question that the weights left in doubt."""
    ranked: dict[tuple[str, str], list[tuple[float, Option]]] = {}
    for option in options:
        for question, score in option.scores.items():
            if _is_open(option, question):
                ranked.setdefault((option.field, "name" if question in NAMES else question), []).append((score, option))
    for (_, key), rivals in ranked.items():
        if key == "seat" and len(rivals) < 2:
            continue
        rivals.sort(key=lambda rival: -rival[0])
        taken = sum(score > 0 for score, _ in rivals)
        for rank, (score, option) in enumerate(rivals):
            question = option.kind if key == "name" else key
            if _is_in_doubt(option, question) or (key == "seat" and rank < 3):
                rival = rivals[rank == 0][0] if len(rivals) > 1 else _NO_RIVAL
                row = {"score": score, "rank": rank, "taken": taken - (score > 0), "rival": rival}
                row["lead"], row[f"is:{option.kind}"] = score - rival, 1
                _add_neighbours(row, option, question, options)
                yield option, question, row


def _add_neighbours(row: Row, option: Option, question: str, options: list[Option]) -> None:
    """How the other values of its card fared, and those of the same kind in the rest of its list."""
    row["belonging"] = _belonging(option)
    row["aside"], row["untied"] = "aside" in option.features, "untied" in option.reasons[question]
    if not option.spots:
        return
    card = option.spots[0].card
    mates = {
        mate for spot in option.spots[:3] for mate in spot.card.held.values() if mate.scores and mate is not option
    }
    if option.kind == "company_in":
        mates = {name for name in holders(option) if name.scores}
    elif option.kind in NAMES:
        mates = {mate for mate in mates if mate.kind == "company_in"}
    if mates:
        scores = list(map(_belonging, mates))
        row["best_mate"], row["worst_mate"] = max(scores), min(scores)
        if general := [mate.scores[mate.kind] for mate in mates if "ours" in mate.scores]:
            row["general_mate"] = max(general)
        if seats := [mate.scores["seat"] for mate in mates if "seat" in mate.scores]:
            row["seat_mate"] = max(seats)
    peers = [other.held.get(option.kind) for other in card.siblings[:12]]
    if scores := [peer.scores[question] for peer in peers if peer and peer is not option and peer.scores]:
        row["peers"] = sum(scores) / len(scores)


class Forests:
    def __init__(self, trees: dict[str, list[Tree]]) -> None:
        self.trees = trees

    def correction(self, question: str, row: Row) -> float:
        total, get = 0.0, row.get
        for node in self.trees.get(FORESTS[question], ()):
            while node.__class__ is list:
                node = node[3] if get(node[0], 0) > node[1] else node[2]
            total += node
        return total

    def decide(self, options: list[Option]) -> None:
        for option, question, row in list(rows_of(options)):
            option.scores[question] += self.correction(question, row)
