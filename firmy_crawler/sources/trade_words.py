"""Turns trades as people type them into the codes of a classification.

A trade is a line of business, such as bakeries. Its codes are CZ-NACE codes or Overture's categories.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from thefuzz import fuzz

from ..errors import FirmyError
from ..messages import Message
from ..stemming import stem
from ..text import compact, squeeze, words
from ..vocabulary import entries, vocabulary

MAX_QUERY_LENGTH = 1000
# A suggestion's score is a fuzzy ratio from 0 to 100, plus a bonus if the typed text starts the word, stands inside it
# or shares a stem with it.
MIN_SIMILARITY = 65
PREFIX_BONUS, SUBSTRING_BONUS, STEM_BONUS = 200, 100, 60
SUGGESTIONS_IN_AN_ERROR = 5

Codes = tuple[str, ...]

_BETWEEN_TRADES = re.compile(r"[,;+|/\n]")
_CONJUNCTION = re.compile(r"\s(?:a|i|nebo|and|or|&)\s", re.IGNORECASE)
_ENGLISH_ENDING = re.compile(r"(?<=[a-z]{2})(?:ies|y|es?|(?<!s)s)\b")  # bakeries and bakery, cafes and cafe
# What a plural does to the end of a stem: psychologové, zedníci, chirurzi, dětští.
_CHANGED_ENDS = [
    (re.compile(end), plain) for end, plain in ((r"(?<=.{4})ov$", ""), ("c$", "k"), ("z$", "g"), ("(?<=[sc])t$", "k"))
]


@dataclass(frozen=True, slots=True)
class Trade:
    """A trade with its everyday Czech and English words, and its codes in a classification."""

    group: str
    czech: tuple[str, ...]
    english: tuple[str, ...]
    codes: Codes

    @property
    def words(self) -> tuple[str, ...]:
        """Returns the trade's Czech words and then its English words."""
        return self.czech + self.english


class TradeWords:
    """Finds the trades of one classification by their words."""

    def __init__(
        self, trades: list[Trade], fillers: str, command: str, other_names: Iterable[tuple[str, Codes]] = ()
    ) -> None:
        """Prepares the look-up of `trades` by their words.

        `fillers` is a text of the words, such as "firmy", that a user may type beside a trade and that are ignored.
        `command` is the shell command that lists the trades, and is named in errors. `other_names` are further names
        with their codes, which are accepted but never suggested.
        """
        self._fillers = {key_of(word) for word in words(fillers) for key_of in (_stem, _english_singular)}
        self.trades, self.command, self._other_names = trades, command, list(other_names)
        self._indexes: dict[Callable[[str], object], dict[object, Codes]] = {}

    def parse(self, what: str, otherwise: Callable[[str], Codes] = lambda typed: ()) -> dict[str, Codes]:
        """Returns the codes of each trade in the text `what`, by the trade as it was typed. Raises for an unknown one.

        `otherwise` is called with a trade that matches no known word, and may return codes for it.
        """
        if len(what) > MAX_QUERY_LENGTH:
            raise FirmyError(Message("search.trade_too_long", limit=MAX_QUERY_LENGTH))
        found = {typed: self.look_up(typed) or otherwise(typed) for typed in self._split_trades(what)}
        if not found:
            raise FirmyError(Message("search.no_trade", what=what, command=self.command))
        if unknown := next((typed for typed, codes in found.items() if not codes), None):
            nearest = [word for word, _ in self.nearest(unknown)[:SUGGESTIONS_IN_AN_ERROR]]
            code = "search.mistyped_trade" if nearest else "search.unknown_trade"
            raise FirmyError(Message(code, trade=unknown, nearest=nearest, command=self.command))
        return found

    def look_up(self, typed: str) -> Codes:
        """Returns the codes of one typed trade, or an empty tuple if it is unknown.

        It tries the exact letters, then any Czech form, then the English singular or plural, and then all of these
        again without the filler words.
        """
        # A text with an underscore is the name of one of Overture's categories, so none of its words is dropped.
        is_category = "_" in typed
        for text in (typed, " ".join(word for word in words(typed) if is_category or not self.is_filler(word))):
            for key_of, key in ((compact, text), (_stems, text), (_stems, compact(text)), (_english_singular, text)):
                if found := self._index(key_of).get(key_of(key)):
                    return found
        return ()

    def is_filler(self, word: str) -> bool:
        """Returns whether the word may stand beside a trade without changing it, as "firmy" does."""
        return _stem(word) in self._fillers or _english_singular(word) in self._fillers

    def nearest(self, typed: str, language: str | None = None) -> list[tuple[str, Trade]]:
        """Returns the trades that an unfinished or mistyped word may mean, each with its most similar word.

        The best match comes first. Between equally similar words, one in the user's `language` wins.
        """
        typed = typed[:MAX_QUERY_LENGTH]
        text, stems, ranked = " ".join(words(typed)), set(_stems(typed)) - self._fillers, []

        def similarity(word: str) -> tuple[int, bool]:
            """Returns the word's score and, to break a tie, whether it is in the user's language."""
            key = " ".join(words(word))
            if text in key:
                bonus = PREFIX_BONUS if key.startswith(text) else SUBSTRING_BONUS
            else:
                bonus = 0 if stems.isdisjoint(_stems(word)) else STEM_BONUS
            return fuzz.ratio(text, key) + bonus, language is not None and (word in trade.czech) == (language == "cs")

        for trade in self.trades if text else ():
            word = max(trade.words, key=similarity)
            if (score := similarity(word))[0] >= MIN_SIMILARITY:
                ranked.append((score, word, trade))
        return [(word, trade) for _, word, trade in sorted(ranked, key=lambda found: found[0], reverse=True)]

    def _split_trades(self, what: str) -> Iterator[str]:
        """Yields each trade in the text. A comma or a conjunction separates two, unless it is in a trade's name."""
        is_one = compact(what) in self._index(compact)
        for piece in map(squeeze, [what] if is_one else _BETWEEN_TRADES.split(what)):
            yield from filter(words, [piece] if self.look_up(piece) else _CONJUNCTION.split(piece))

    def _index(self, key_of: Callable[[str], object]) -> dict[object, Codes]:
        """Returns a mapping from `key_of(word)` to the trade's codes, for every word of every trade.

        If two words have the same key, the first word keeps the key.
        """
        if key_of not in self._indexes:
            is_english = key_of is _english_singular
            named = [(word, one.codes) for one in self.trades for word in (one.english if is_english else one.words)]
            named += [] if key_of is _stems else self._other_names
            self._indexes[key_of] = {key_of(word): codes for word, codes in reversed(named)}
        return self._indexes[key_of]


@cache
def trades_in(package: str) -> list[Trade]:
    """Reads a package's `trades.toml`, whose lines are `"CODES" = "Czech words | English words"`."""
    return [
        Trade(group, tuple(entries(czech)), tuple(entries(english)), tuple(codes.split()))
        for group, lines in vocabulary("trades", package)["groups"].items()
        for codes, line in lines.items()
        for czech, _, english in [line.partition("|")]
    ]


def _english_singular(text: str) -> str:
    """Returns a key that is the same for the singular and the plural of English words."""
    return _ENGLISH_ENDING.sub("", " ".join(words(text))).replace(" ", "")


def _stems(text: str) -> tuple[str, ...]:
    """Returns the sorted stems of the text's words, so that their order and Czech endings do not matter."""
    return tuple(sorted(map(_stem, words(text))))


@cache
def _stem(word: str) -> str:
    """Returns a stem that is the same for a Czech word's singular and plural."""
    base = stem(word)
    for end, plain in _CHANGED_ENDS:
        base = end.sub(plain, base)
    return base
