"""Turns trades as people type them into categories of Overture's taxonomy."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache

from thefuzz import fuzz

from ...errors import FirmyError
from ...stemming import stem
from ...text import compact, squeeze, words
from ...vocabulary import entries, vocabulary

LONGEST_QUERY = 1000
LEAST_LIKENESS = 65

_BETWEEN_TRADES = re.compile(r"[,;+|/\n]")
_CONJUNCTION = re.compile(r"\s(?:a|i|nebo|and|or|&)\s", re.IGNORECASE)
_ENGLISH_NUMBER = re.compile(r"(?<=[a-z]{2})(?:ies|y|es?|(?<!s)s)\b")  # bakeries and bakery, cafes and cafe
# What a plural does to the end of a stem: psychologové, zedníci, chirurzi, dětští.
_CHANGED_ENDS = [
    (re.compile(end), plain) for end, plain in ((r"(?<=.{4})ov$", ""), ("c$", "k"), ("z$", "g"), ("(?<=[sc])t$", "k"))
]


@dataclass(frozen=True, slots=True)
class Trade:
    group: str
    czech: tuple[str, ...]
    english: tuple[str, ...]
    categories: tuple[str, ...]

    @property
    def words(self) -> tuple[str, ...]:
        return self.czech + self.english


def categories_of(what: str, known_elsewhere: Callable[[], Collection[str]] = tuple) -> frozenset[str]:
    """The categories of one trade or of several. `known_elsewhere` lists those of a file, which may be newer."""
    if len(what) > LONGEST_QUERY:
        raise FirmyError(f"what= takes at most {LONGEST_QUERY} characters.")
    found: set[str] = set()
    for typed in _each_trade(what):
        categories = _look_up(typed) or {"_".join(words(typed))}.intersection(known_elsewhere())
        if not categories:
            nearest = ", ".join(suggest_trades(typed, count=5))
            guess = f" The nearest are: {nearest}." if nearest else ""
            raise FirmyError(f"“{typed}” is no trade that I know.{guess} `firmy places trades` lists them all.")
        found.update(categories)
    if not found:
        raise FirmyError(f"“{what}” names no trade. `firmy places trades` lists them.")
    return frozenset(found)


def suggest_trades(typed: str, language: str | None = None, count: int = 8) -> list[str]:
    """A word of each of the nearest trades, for a word that is unfinished or mistyped."""
    return [word for word, _ in nearest_trades(typed, language)[:count]]


def nearest_trades(typed: str, language: str | None = None) -> list[tuple[str, Trade]]:
    typed = typed[:LONGEST_QUERY]
    text, stems, ranked = " ".join(words(typed)), set(_stems(typed)) - _fillers(), []

    def likeness(word: str) -> tuple[int, bool]:
        key = " ".join(words(word))
        alike = fuzz.ratio(text, key)
        bonus = 200 if key.startswith(text) else 100 if text in key else 60 * bool(stems.intersection(_stems(word)))
        return alike + bonus, language is not None and (word in trade.czech) == (language == "cs")

    for trade in trades() if text else ():
        word = max(trade.words, key=likeness)
        if (score := likeness(word))[0] >= LEAST_LIKENESS:
            ranked.append((score, word, trade))
    return [(word, trade) for _, word, trade in sorted(ranked, key=lambda found: found[0], reverse=True)]


def is_trade_word(word: str) -> bool:
    return bool(_look_up(word)) or _stem(word) in _fillers()


def czech_name(category: str) -> str | None:
    trade = _by_first_category().get(category)
    return trade.czech[0] if trade else None


@cache
def trades() -> list[Trade]:
    return [
        Trade(group, tuple(entries(czech)), tuple(entries(english)), tuple(categories.split()))
        for group, lines in vocabulary("trades", __package__)["groups"].items()
        for categories, line in lines.items()
        for czech, _, english in [line.partition("|")]
    ]


def _each_trade(what: str) -> Iterator[str]:
    for piece in map(squeeze, _BETWEEN_TRADES.split(what)):
        yield from filter(words, [piece] if _look_up(piece) else _CONJUNCTION.split(piece))


def _look_up(typed: str) -> Collection[str]:
    """By the letters, then in any Czech form, then in either English number, and then the same without fillers."""
    bare = " ".join(
        word for word in words(typed) if _stem(word) not in _fillers() and _singular(word) not in _fillers()
    )
    for text in (typed, bare):
        for key_of, key in ((compact, text), (_stems, text), (_stems, compact(text)), (_singular, text)):
            if found := _index(key_of).get(key_of(key)):
                return found
    return ()


def _singular(text: str) -> str:
    return _ENGLISH_NUMBER.sub("", " ".join(words(text))).replace(" ", "")


def _stems(text: str) -> tuple[str, ...]:
    return tuple(sorted(map(_stem, words(text))))


@cache
def _stem(word: str) -> str:
    base = stem(word)
    for end, plain in _CHANGED_ENDS:
        base = end.sub(plain, base)
    return base


@cache
def _index(key_of: Callable[[str], object]) -> dict[object, Collection[str]]:
    """A word goes before the name of a category, and a whole trade before one of its categories."""
    named = [
        (word, trade.categories)
        for trade in trades()
        for word in (trade.english if key_of is _singular else trade.words)
    ]
    if key_of is not _stems:
        named += [(category, trade.categories) for category, trade in _by_first_category().items()]
        named += [(category, (category,)) for trade in trades() for category in trade.categories]
    return {key_of(word): found for word, found in reversed(named)}


@cache
def _fillers() -> frozenset[str]:
    listed = words(vocabulary("trades", __package__)["fillers"])
    return frozenset([*map(_stem, listed), *map(_singular, listed)])


@cache
def _by_first_category() -> dict[str, Trade]:
    """Only a trade's first category is sure to mean what its first word does."""
    return {trade.categories[0]: trade for trade in sorted(trades(), key=lambda one: -len(one.categories))}
