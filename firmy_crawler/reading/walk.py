"""One pass over the element tree that collects visible lines and links.

This is the hottest loop of the project, which is why it is a single function over local variables.
"""

import re

from lxml.etree import tostring

from .columns import labelled_columns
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
_DEEPEST = 400
_DEEPEST_FRAME = 7  # deeper down, a class such as "header" is a widget's
_ZONE_TAGS: dict[object, Zone] = {"header": "header", "nav": "nav", "footer": "footer"}
_ZONE_NAME = re.compile(
    r" (?:(?:site|page|main|top|global|l|c|s|elementor-location)[-_]{0,2})?"
    r"(?:(?P<footer>foot|patick|pata\b|zapati|copyright)|(?P<header>header|hlavick|masthead)|(?P<nav>nav|menu\b))"
)


def _zone_of(element: Element, tag: object, around: Zone, depth: int) -> Zone:
    if zone := _ZONE_TAGS.get(tag):
        # A card, quote or article has a header and a footer of its own, which are not the page's.
        parent = element.getparent()
        return around if parent is not None and parent.tag in ("article", "blockquote", "li", "figure") else zone
    for name, value in element.items() if depth <= _DEEPEST_FRAME else ():
        if (name == "class" or name == "id") and (named := _ZONE_NAME.search(f" {value.lower()}")):
            return _ZONE_TAGS[named.lastgroup]
    return around


def walk(document: Document, home: Document | None) -> None:
    lines, links = document.lines, document.links
    pieces: list[str] = []  # of the line being read, with marks for the edges of elements between them
    add = pieces.append
    edges = ""  # the marks and white space since the last piece; most are never needed, as the line ends first
    heading = -1
    bond: float = 0

    def add_text(text: str) -> None:
        nonlocal edges
        if text.isspace():
            edges += " "
        else:
            add(edges + text if pieces else text)
            edges = ""

    def end_line(block: Element, zone: Zone, depth: int, is_heading: bool) -> None:
        nonlocal heading, bond
        text = join_pieces(pieces)
        pieces.clear()
        if text:
            lines.append(Line(text, zone, block, is_heading, heading, bond))
            bond = depth
            if is_heading:
                heading = len(lines) - 1

    def visit(
        parent: Element, text: str | None, block: Element, zone: Zone, depth: int, is_heading: bool, room: int
    ) -> None:
        nonlocal edges, bond
        if not room:  # nested deeper than Python can follow, so read as plain text
            text = " ".join(parent.itertext())
        if text and (pieces or not text.isspace()):
            add_text(text)
        for element in parent if room else ():
            tag = element.tag
            kind = _KINDS.get(tag, _INLINE)
            if kind <= _LINK:
                edge = LINK_EDGE if kind else EDGE
                edges += edge
                text = element.text
                if kind:
                    link, first = Link(element.get("href", "").strip(), "", zone, len(lines), element), len(pieces)
                    links.append(link)
                shown = shown_instead(element, tag, text)
                if shown is None and len(element):
                    visit(element, text, block, zone, depth, is_heading, room - 1)
                elif text := text if shown is None else shown:
                    add_text(text)
                if kind:
                    own_line = link.line + (first > 0)  # a link around blocks is known by the first of them
                    if own_line < len(lines):
                        link.text = " ".join(lines[own_line].text.split())
                    elif own := pieces[first if link.line == len(lines) else 0 :]:
                        link.text = " ".join(join_pieces(own).split())
                edges += edge
            elif kind <= _HEADING:
                if pieces:
                    end_line(block, zone, depth, is_heading)
                inner = _zone_of(element, tag, zone, depth) if kind == _BOX and zone != "footer" else zone
                text = element.text
                if inner != "main" == zone:
                    visit_frame(element, inner, depth + 1, room - 1)
                elif tag == "table" and (columns := labelled_columns(element)):
                    visit_columns(columns, zone, depth + 1, room - 1)
                elif len(element):
                    visit(element, text, element, inner, depth + 1, is_heading or kind == _HEADING, room - 1)
                elif text and not text.isspace():
                    add(text)
                if pieces:
                    end_line(element, inner, depth + 1, is_heading or kind == _HEADING)
                edges = ""
                if bond > depth:
                    bond = depth
            elif kind == _CELL:
                edges += CELL_EDGE
                visit(element, element.text, block, zone, depth, is_heading, room - 1)
            elif kind == _BREAK:
                if pieces:
                    end_line(block, zone, depth, is_heading)
                elif bond > depth - 0.5:
                    bond = depth - 0.5  # an empty line parts a paragraph in two
            if (text := element.tail) and (pieces or not text.isspace()):
                add_text(text)

    def visit_columns(columns: list[tuple[Element, ...]], zone: Zone, depth: int, room: int) -> None:
        nonlocal bond
        for column in columns:
            for cell in column:
                visit(cell, cell.text, cell, zone, depth + 1, False, room)
                end_line(cell, zone, depth + 1, False)
            bond = min(bond, depth)

    def visit_frame(frame: Element, zone: Zone, depth: int, room: int) -> None:
        """A header, menu or footer that the home page has too is only counted. That is often half of a page."""
        key = tostring(frame, method="text", encoding="utf-8", with_tail=False)
        if home and (repeated := home.frames.get(key)):
            for index in repeated:
                home.lines[index].repeats += 1
            return
        first = len(lines)
        visit(frame, frame.text, frame, zone, depth, False, room)
        end_line(frame, zone, depth, False)
        document.frames[key] = range(first, len(lines))

    visit(document.root, document.root.text, document.root, "main", 1, False, _DEEPEST)
    if pieces:
        end_line(document.root, "main", 1, False)
    del visit  # it refers to itself, which would keep the whole tree in memory until a collection
