"""Chooses the operator's name and IČO together, so that the record never joins one party's name to another's number."""

from itertools import product

from .cards.neighbours import before
from .cards.splitting import NAMES
from .options import Option

_FINALISTS = 3
_TOGETHER, _VOUCHED, _CLASH = 0.5, 1.5, -4.0  # log-odds
_OUTVOTED = 0.45  # the most confidence that is left to a name or an IČO that lost


def holders(ico: Option) -> set[Option]:
    """The parties whose number the pages say it is."""
    found = set()
    for spot in ico.spots[:8]:
        names = [other.option for other in before(spot)[:4] if other.option.kind == "company"]
        held = spot.card.held
        found.update([held[kind] for kind in NAMES if kind in held] + names[: "company" not in held])
    return found


def choose_identity(names: list[Option], icos: list[Option]) -> list[Option]:
    """The likeliest name and IČO that fit each other. Either may be missing. Their rivals lose their confidence."""
    finalists = [_finalists(names, _TOGETHER), _finalists(icos, _VOUCHED)]
    if len(finalists[0]) + len(finalists[1]) == 2:
        return []
    held = {ico: holders(ico) for ico in icos if ico in finalists[1] or len(icos) < 12}

    def worth(pair: tuple[Option | None, ...]) -> float:
        name, ico = pair
        total = sum(option.scores[option.kind] for option in pair if option)
        if not name or not ico:
            return total
        if name in held[ico]:
            # A sure name vouches for its number, which may have lost its score to a rival that is as likely.
            return total + max(_TOGETHER, min(name.scores[name.kind], _VOUCHED))
        # A name may have two spellings, so only a name with a number of its own clashes with another party's.
        has_own = any(name in others for others in held.values())
        return total + _CLASH * (has_own and bool(held[ico]))

    chosen = [option for option in max(product(*finalists), key=worth) if option]
    for option in names + icos:
        option.confidence = max(option.confidence, 0.5) if option in chosen else min(option.confidence, _OUTVOTED)
    return chosen


def _finalists(options: list[Option], most_help: float) -> list[Option | None]:
    likely = [option for option in options if option.scores[option.kind] > -most_help]
    return [*sorted(likely, key=lambda option: -option.scores[option.kind])[:_FINALISTS], None]
