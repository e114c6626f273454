"""The trades of Overture's taxonomy, under their Czech and English words.

A trade is a line of business, with the words for it and a list of Overture's categories, the main one first.
"""

from functools import cache

from ...vocabulary import vocabulary
from ..trade_words import Trade, TradeWords, trades_in


@cache
def place_trades() -> TradeWords:
    """Returns the trades that `-a what=` takes in a search of places."""
    trades = trades_in(__package__)
    # Users may also type a category's name. A trade's main category then stands for all the trade's categories.
    names = [(category, trade.codes) for category, trade in _by_first_category().items()]
    names += [(category, (category,)) for trade in trades for category in trade.codes]
    return TradeWords(trades, vocabulary("trades", __package__)["fillers"], "firmy places trades", names)


def suggest_trades(typed: str, language: str | None = None, count: int = 8) -> list[str]:
    """Returns the names of up to `count` trades that an unfinished or mistyped word may mean, the likeliest first."""
    return [word for word, _ in place_trades().nearest(typed, language)[:count]]


def is_trade_word(word: str) -> bool:
    """Returns whether the word names a trade or is as general as "firma", and so tells no company from another."""
    return bool(place_trades().look_up(word)) or place_trades().is_filler(word)


def czech_name(category: str) -> str | None:
    """Returns the Czech name of the trade whose main category is `category`, or None if there is no such trade."""
    trade = _by_first_category().get(category)
    return trade.czech[0] if trade else None


def industries_of(categories: list[str]) -> set[str]:
    """Returns the values of a record's `industry` that fit a place of these categories. Empty if none is known."""
    industries = vocabulary("trades", __package__)["industries"]
    groups = filter(None, map(_group_by_category().get, categories))
    return {industry for group in groups for industry in industries[group].split()}


@cache
def _by_first_category() -> dict[str, Trade]:
    """Returns a mapping from each trade's main category to that trade.

    If several trades have the same main category, the trade with the fewest categories is chosen.
    """
    return {trade.codes[0]: trade for trade in sorted(trades_in(__package__), key=lambda one: -len(one.codes))}


@cache
def _group_by_category() -> dict[str, str]:
    """Returns a mapping from each category to its group of trades in `data/trades.toml`, such as "Health"."""
    return {category: trade.group for trade in trades_in(__package__) for category in trade.codes}
