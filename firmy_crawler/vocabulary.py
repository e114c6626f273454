"""Loads the word lists and tables that a package keeps in its `data` folder."""

import re
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import ahocorasick

from .text import fold, fold_words

EXTRACTION = "firmy_crawler.extraction"  # the package with the word lists that several others read too


@cache
def vocabulary(name: str, package: str = "firmy_crawler") -> dict[str, Any]:
    """Returns the contents of `data/NAME.toml` in a package. The result is shared, so callers must not change it."""
    return tomllib.loads(files(package).joinpath("data", f"{name}.toml").read_text(encoding="utf-8"))


def entries(listed: str) -> list[str]:
    """Splits a list that is written as one string, with commas or line ends between the entries."""
    return [entry.strip() for entry in re.split(r"[,\n]", listed) if entry.strip()]


def folded_set(listed: str) -> frozenset[str]:
    """Returns the entries of a comma- or line-separated list, in lower case without diacritics."""
    return frozenset(map(fold, entries(listed)))


def phrase_finder(groups: Mapping[str, str]) -> Callable[[str], list[tuple[str, str]]]:
    """Returns a function that lists the (group, phrase) pairs in a text, in one pass however many there are.

    `groups` maps each group's name to its phrases, separated by commas or line ends. Case, diacritics and punctuation
    do not matter. A phrase matches whole words; `*` stands for any start or ending.
    """
    pairs: dict[str, list[tuple[str, str]]] = {}
    for group, listed in groups.items():
        for phrase in entries(listed):
            before, after = ("" if end == "*" else " " for end in (phrase[0], phrase[-1]))
            pairs.setdefault(before + " ".join(fold_words(phrase).split()) + after, []).append((group, phrase))
    automaton = ahocorasick.Automaton()
    for key, found in pairs.items():
        automaton.add_word(key, found)
    automaton.make_automaton()

    def find(text: str) -> list[tuple[str, str]]:
        """Returns the (group, phrase) pair of each match in the text."""
        found: list[tuple[str, str]] = []
        for _, listed in automaton.iter(f" {' '.join(fold_words(text).split())} "):
            found += listed
        return found

    return find
