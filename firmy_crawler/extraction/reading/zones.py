"""Tells a page's header, menus and footer from its main part."""

import re
from functools import lru_cache

from .document import Element, Zone

DEEPEST_FRAME = 7  # deeper down, a class such as "header" is a widget's
_ZONE_TAGS: dict[object, Zone] = {"header": "header", "nav": "nav", "footer": "footer"}
_ZONE_NAME = re.compile(
    r" (?:(?:site|page|main|top|global|l|c|s|elementor-location)[-_]{0,2})?"
    r"(?:(?P<footer>foot|patick|pata\b|zapati|copyright)|(?P<header>header|hlavick|masthead)|(?P<nav>nav|menu\b))"
)


def zone_of(element: Element, tag: object, classes: str | None, around: Zone) -> Zone:
    if zone := _ZONE_TAGS.get(tag):
        # A card, quote or article has a header and a footer of its own, which are not the page's.
        parent = element.getparent()
        return around if parent is not None and parent.tag in ("article", "blockquote", "li", "figure") else zone
    return ((name := element.get("id")) and _named(name)) or (classes and _named(classes)) or around


@lru_cache(maxsize=4096)
def _named(names: str) -> Zone | None:
    named = _ZONE_NAME.search(f" {names[:300].lower()}")
    return named and _ZONE_TAGS[named.lastgroup]
