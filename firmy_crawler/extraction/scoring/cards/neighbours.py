"""The values that stand before and after one, in its card and in those that go on from it."""

from .splitting import Spot

_MOST_NEIGHBOURS = 7


def before(spot: Spot) -> list[Spot]:
    """The values before one, nearest first, in its card and in those that it goes on from."""
    spots, card = spot.card.spots, spot.card.previous
    found = spots[: spots.index(spot)][::-1]
    while card and len(found) < _MOST_NEIGHBOURS:
        found += card.spots[: -_MOST_NEIGHBOURS - 1 : -1]
        card = card.previous
    return found[:_MOST_NEIGHBOURS]


def after(spot: Spot) -> list[Spot]:
    spots, card = spot.card.spots, spot.card.following
    found = spots[spots.index(spot) + 1 :]
    while card and len(found) < _MOST_NEIGHBOURS:
        found += card.spots[:_MOST_NEIGHBOURS]
        card = card.following
    return found[:_MOST_NEIGHBOURS]


def is_phone_line(hours: Spot) -> bool:
    beside = before(hours)[:1] + after(hours)[:1]
    is_by_phone = any(other.option.kind == "phones" and other.mention.line == hours.mention.line for other in beside)
    return is_by_phone and not any(
        other.option.kind == "addresses" and other.last == hours.last for other in hours.card.spots[:8]
    )
