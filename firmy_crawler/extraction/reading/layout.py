"""What a tag or a class says of an element's place: inline or a block, in the header, a menu or the footer."""

import re
from functools import lru_cache

from .document import Element, Zone

# In this order, so that the walk can tell inline elements and blocks by one comparison.
INLINE, BOLD, LINK, BLOCK, BOX, FRAME, TITLE, HEADING, TABLE_CELL, BREAK, DRAWN, UNSEEN = range(12)
KINDS: dict[object, int] = {
    tag: kind
    for kind, tags in {
        BOLD: "b strong",
        LINK: "a area",
        BLOCK: "html body p li dl dd table tbody thead tfoot tr address article main form fieldset "
        "figure figcaption blockquote pre center details dialog ol button label",
        BOX: "div section ul aside",
        FRAME: "header footer nav",
        TITLE: "dt caption summary legend",
        HEADING: "h1 h2 h3 h4 h5 h6",
        TABLE_CELL: "td th",
        BREAK: "br hr",
        DRAWN: "img svg script",
        UNSEEN: "title meta link style select textarea input template iframe object video audio canvas del s strike",
    }.items()
    for tag in tags.split()
}
_ZONE_TAGS: dict[object, Zone] = {"header": "header", "nav": "nav", "footer": "footer"}
_ZONE_NAME = re.compile(
    r" (?:(?:site|page|main|top|global|l|c|s|elementor-location)[-_]{0,2})?"
    r"(?:(?P<footer>foot|patick|pata\b|zapati|copyright)|(?P<header>header|hlavick|masthead)|(?P<nav>nav|menu\b))"
)


def zone_of_frame(frame: Element, around: Zone) -> Zone:
    # A card, quote or article has a header and a footer of its own, which are not the page's.
    parent = frame.getparent()
    is_inner = parent is not None and parent.tag in ("article", "blockquote", "li", "figure")
    return around if is_inner else _ZONE_TAGS[frame.tag]


@lru_cache(maxsize=4096)
def zone_named(names: str) -> Zone | None:
    """The zone that an id or a list of classes names."""
    named = _ZONE_NAME.search(f" {names[:300].lower()}")
    return named and _ZONE_TAGS[named.lastgroup]
