"""Finds the page's number in URLs, by comparing them."""

import re
from functools import cache
from urllib.parse import unquote

from ....vocabulary import vocabulary

TOKEN = re.compile(r"\d{1,9}|[^\W\d_]+")


def url_tokens(url: str) -> list[str]:
    return TOKEN.findall(unquote(url).partition("//")[2].lower().removeprefix("www."))


def url_shape(url: str) -> str:
    """The same for URLs that differ in their numbers only."""
    return re.sub(r"\d+", "0", url)


def stated_page(url: str) -> int | None:
    """The number or offset that follows a word such as `page` in the URL."""
    numbers = [found for found in re.finditer(r"\d{1,9}", url) if _page_word().search(url[: found.start()][-24:])]
    named = [found for found in numbers if not re.search(r"(?i)size|per_?page|limit", url[: found.start()][-10:])]
    return int(named[-1][0]) if named else None


def step(here: list[str], there: list[str]) -> int | None:
    """How far one URL's tokens are from another's, where they differ in one number and little else.

    A first page usually states no number, and then counts as page 1.
    """
    if len(here) == len(there):
        changed = [(old, new) for old, new in zip(here, there, strict=True) if old != new]
        if len(changed) == 1 and changed[0][0].isdecimal() and changed[0][1].isdecimal():
            return int(changed[0][1]) - int(changed[0][0])
    gone, added = _without(here, there), _without(there, here)
    old, new = ([int(token) for token in tokens if token.isdecimal()] for tokens in (gone, added))
    if len(old) <= 1 and len(new) <= 1 and (old or new) and len(gone) + len(added) <= 4:
        return (new[0] if new else 1) - (old[0] if old else 1)
    return None


def _without(tokens: list[str], others: list[str]) -> list[str]:
    left = list(tokens)
    for token in others:
        if token in left:
            left.remove(token)
    return left


@cache
def _page_word() -> re.Pattern[str]:
    return re.compile(vocabulary("pagination", __package__)["url"]["page"], re.IGNORECASE)
