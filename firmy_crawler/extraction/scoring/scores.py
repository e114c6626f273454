"""Scores a site's options: first who the operator is, then which of the other values are its own."""

from collections.abc import Callable

from ..candidates.candidate import Candidate
from ..reading.document import Document
from .features import describe, possible_traders
from .identity import choose_identity
from .options import ACCEPTED, Option, options_of
from .sifting import not_too_many, without_bystanders, without_garbled
from .standing import Standing
from .weights import Weights

# Takes options that the weights have scored one by one, and corrects their scores in the light of each other.
Decider = Callable[[list[Option]], None]

_SURE = 4.0  # log-odds
_IDENTITY = ("company_name", "company_in")


def score_options(
    site_id: str,
    documents: list[Document],
    candidates: list[Candidate],
    weights: Weights,
    decide: Decider | None = None,
) -> list[Option]:
    order = {document: index for index, document in enumerate(documents)}
    legible = without_garbled(without_bystanders(candidates))
    options = not_too_many(options_of(sorted(legible, key=lambda one: (one.line < 0, order[one.document], one.start))))
    site = Standing(site_id, documents, options)
    owner = site.parties.owner

    def score(listed: list[Option]) -> list[Option]:
        for option in sorted(listed, key=site.turn):
            describe(option, site)
            weights.score(option)
            site.note(option)
        return listed

    icos = score([option for option in options if option.kind == "company_in"])
    if icos and (best := max(icos, key=lambda ico: ico.scores["company_in"])).scores["company_in"] >= 0:
        owner["company_in"] = best
    names = score([option for option in options if option.kind == "company"])
    # Beside a sure company, people are its staff, and a site may list hundreds.
    if all(name.scores["company"] < _SURE for name in names):
        names += score(possible_traders(site.likeness))
    _settle(icos + names, decide)
    owner.clear()
    owner.update({option.field: option for option in choose_identity(names, icos) if option.confidence >= ACCEPTED})
    rest = [option for option in options if option.field not in _IDENTITY]
    _settle(score(rest), decide)
    return options


def _settle(options: list[Option], decide: Decider | None) -> None:
    if decide:
        decide(options)
    for option in options:
        option.confidence = option.answer(option.kind)
        if "ours" in option.scores:
            option.confidence *= option.answer("ours")
