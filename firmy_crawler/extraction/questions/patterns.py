"""Runs the user's regular expressions, each under a time limit, so that a slow one cannot hang a run."""

import re
from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING

from ...messages import Message

if TYPE_CHECKING:
    from regex import Pattern

MAX_LENGTH = 1000  # characters of a pattern
MAX_REPEATS = 100_000  # the product of a pattern's least counts, since the compiler writes each repetition out
SECONDS_A_SITE = 1  # by the clock, so with room for a busy machine

# Ordinary kinds of text on which a pattern with nested repetition, such as (\w+\s?)+$, takes exponential time.
_PROBES = [unit * 60 + "\0" for unit in ("a", "1", " ", "ab ", "Ab ", "1 ", "a1", "a, ", "a.")]


@lru_cache(maxsize=256)
def compiled(pattern: str) -> "Pattern[str]":
    import regex  # unlike `re`, it can give up after a timeout; most runs have no pattern, and need not import it

    return regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE)


def check_pattern(pattern: str) -> None:
    """Raises a ValueError that ends the sentence "the question X ..." if the pattern cannot be used."""
    import regex

    counts = [int(count) or 1 for count in re.findall(r"\)\{(\d+)", pattern)]
    longest = max([int(count) for count in re.findall(r"[^)]\{(\d+)", pattern)], default=1)
    if len(pattern) > MAX_LENGTH or prod(counts) * (longest or 1) > MAX_REPEATS:
        raise ValueError(Message("question.pattern_too_long", length=MAX_LENGTH, repeats=MAX_REPEATS))
    try:
        if compiled(pattern).fullmatch("", timeout=SECONDS_A_SITE):
            raise ValueError(Message("question.pattern_matches_all"))
        for probe in _PROBES:
            compiled(pattern).search(probe, timeout=SECONDS_A_SITE)
    except (regex.error, RecursionError) as error:
        raise ValueError(Message("question.bad_pattern", error=error)) from None
    except (TimeoutError, MemoryError):
        raise ValueError(Message("question.slow_pattern")) from None
