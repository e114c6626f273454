"""One pass over the element tree that collects visible lines and links.

This is the hottest loop of the project, which is why it is a single function over local variables.
"""

import re

from lxml import etree

from .document import Document, Element, Line, Link, Zone
from .inline import CELL_EDGE, EDGE, LINK_EDGE, join_pieces, shown_instead

_INLINE, _LINK, _BLOCK, _BOX, _HEADING, _CELL, _BREAK, _UNSEEN = range(8)
_KINDS: dict[object, int] = {
    tag: kind
    for kind, tags in {
        _LINK: "a area",
        _BLOCK: "html body p li dl dt dd table tbody thead tfoot tr address article main form fieldset legend "
        "figure figcaption blockquote pre center caption details summary dialog ol button label",
        _BOX: "div section ul aside header footer nav",
        _HEADING: "h1 h2 h3 h4 h5 h6",
        _CELL: "td th",
        _BREAK: "br hr",
        _UNSEEN: "title meta link style svg select textarea input template iframe object video audio canvas del s strike",
    }.items()
    for tag in tags.split()
}
_ZONE_TAGS: dict[object, Zone] = {"header": "header", "nav": "nav", "footer": "footer"}
_ZONE_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|global|l|c|s|elementor-location)[-_]{0,2})?"
    r"(?:(?P<footer>foot|patick|pata\b|zapati|copyright)|(?P<header>header|hlavick|masthead)|(?P<nav>nav|menu\b))"
)


def _zone_of(element: Element, around: Zone) -> Zone:
    if around == "footer":
        return around
    if zone := _ZONE_TAGS.get(element.tag):
        # A card, quote or article has a header and a footer of its own, which are not the page's.
        parent = element.getparent()
        return around if parent is not None and parent.tag in ("article", "blockquote", "li", "figure") else zone
    named = _ZONE_NAME.search(f"{element.get('class', '')} {element.get('id', '')}".lower())
    return _ZONE_TAGS[named.lastgroup] if named else around


def walk(document: Document) -> None:
    lines, links = document.lines, document.links
    pieces: list[str] = []  # of the line being read
    add = pieces.append
    zone: Zone = "main"
    block = document.root
    outer: list[tuple[Element, Zone]] = []
    kinds: list[int] = []
    open_links: list[tuple[Link, int]] = []
    heading, heading_depth = -1, 0
    bond: float = 0

    def end_line() -> None:
        nonlocal heading, bond
        text = join_pieces(pieces)
        for index, (link, start) in enumerate(open_links):
            link.text = link.text or " ".join(join_pieces(pieces[start:]).split())
            open_links[index] = link, 0
        pieces.clear()
        if text:
            lines.append(Line(text, zone, block, heading_depth > 0, heading, bond))
            bond = len(outer)
            if heading_depth:
                heading = len(lines) - 1

    walker = etree.iterwalk(document.root, events=("start", "end"))
    for event, element in walker:
        if event == "start":
            kind = _KINDS.get(element.tag, _INLINE)
            text = element.text
            if kind <= _LINK:
                if pieces:
                    add(LINK_EDGE if kind else EDGE)
                if kind:
                    links.append(Link(element.get("href", "").strip(), "", zone, len(lines), element))
                    open_links.append((links[-1], len(pieces)))
                if (shown := shown_instead(element, text)) is not None:
                    text = shown
                    walker.skip_subtree()
            elif kind <= _HEADING:
                if pieces:
                    end_line()
                outer.append((block, zone))
                block = element
                if kind == _BOX:
                    zone = _zone_of(element, zone)
                elif kind == _HEADING:
                    heading_depth += 1
            elif kind == _CELL:
                if pieces:
                    add(CELL_EDGE)
            elif kind == _BREAK:
                if pieces:
                    end_line()
                elif bond > len(outer) - 0.5:
                    bond = len(outer) - 0.5  # an empty line parts a paragraph in two
            else:
                text = None
                walker.skip_subtree()
            kinds.append(kind)
        else:
            kind = kinds.pop()
            if kind == _INLINE:
                if pieces:
                    add(EDGE)
            elif kind == _LINK:
                link, start = open_links.pop()
                if pieces:
                    link.text = link.text or " ".join(join_pieces(pieces[start:]).split())
                    add(LINK_EDGE)
            elif kind <= _HEADING:
                if pieces:
                    end_line()
                block, zone = outer.pop()
                if bond > len(outer):
                    bond = len(outer)
                if kind == _HEADING:
                    heading_depth -= 1
            text = element.tail
        if text and (pieces or not text.isspace()):
            add(text)
