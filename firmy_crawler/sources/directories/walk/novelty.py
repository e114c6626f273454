"""Tells new entries and pages from repeated ones, though view counters, dates and session keys make them differ."""

import re
from collections import Counter
from zlib import crc32

from ..entries.entry import Entry
from ..values.leads import Statement
from ..wrappers.wrapper import Wrapper

LASTING_VALUES = ("address", "phones", "emails", "company_in")
NOT_LETTERS = re.compile(r"[\W\d]+")


def fingerprint(value: object) -> int:
    """Unlike `hash`, the same in the process that continues a run."""
    return crc32(repr(value).encode("utf-8", "replace"))


def page_fingerprint(cards: list[tuple[Entry, Statement]]) -> int:
    """In any order, since some lists are shuffled on each view."""
    values = sorted(repr(_lasting(entry, card)) for entry, card in cards)
    # Where names repeat, as a chain's do, it is the rest of the text that tells the entries apart.
    is_chain = len({entry.name for entry, _ in cards}) < len(cards)
    return fingerprint((values, is_chain and sorted(NOT_LETTERS.sub("", entry.text) for entry, _ in cards)))


def entry_keys(cards: list[tuple[Entry, Statement]], wrapper: Wrapper) -> list[int]:
    keys = []
    twins: Counter[object] = Counter()  # entries of this page that differ in their numbers alone
    by_text: dict[object, int] = {}
    for entry, card in cards:
        if entry.link:
            keys.append(hash(wrapper.entry_number(entry.link) or (entry.link, entry.name)))
            continue
        key = (_lasting(entry, card), NOT_LETTERS.sub("", entry.text))
        if (key, entry.text) not in by_text:
            twins[key] += 1
            by_text[key, entry.text] = hash((key, twins[key]))
        keys.append(by_text[key, entry.text])
    return keys


def _lasting(entry: Entry, card: Statement) -> tuple[object, ...]:
    return entry.name, entry.website, *(tuple(card.values[name]) for name in LASTING_VALUES)
