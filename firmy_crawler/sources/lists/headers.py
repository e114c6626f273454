"""Recognises what a column of the user's table holds from its header."""

from functools import lru_cache

from ...text import compact, words
from ...vocabulary import vocabulary

BARE_LIST = "input"  # the name of the one column of a list that has no header


def header_key(header: str) -> str:
    """`Company name`, `company_name` and `companyName` are one header."""
    return compact(header)


@lru_cache(maxsize=1024)
def names(header: str, kind: str) -> bool:
    """Whether the header has a word of one of the lists in `data/headers.toml`."""
    found, lists = {header_key(header), *words(header)}, vocabulary("headers", __package__)
    return not found.isdisjoint(lists[kind]) and found.isdisjoint(lists["denial"])


def names_only(header: str, kind: str) -> bool:
    return names(header, kind) and all(names(word, kind) for word in words(header))
