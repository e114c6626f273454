"""One pass over the element tree that collects visible lines and links."""

import re
from collections.abc import Iterable, Sequence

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
        _UNSEEN: "title meta link style svg select textarea input template iframe object video audio canvas del s "
        "strike",
    }.items()
    for tag in tags.split()
}
_DEEPEST = 300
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


def walk(document: Document, elements: Sequence[Element], home: Document | None) -> None:
    walker, last = _Walker(document, home), elements[-1]
    tail, last.tail = last.tail, None
    walker.visit(elements, None, elements[0], "main", 0, False, _DEEPEST)
    walker.end_line(elements[0], "main", 0, False)
    last.tail = tail


class _Walker:
    """`block`, `zone`, `depth` and `is_heading` describe the innermost block around what is being read."""

    __slots__ = ("document", "edges", "heading", "home", "lines", "pieces", "shared_depth")

    def __init__(self, document: Document, home: Document | None) -> None:
        self.document, self.home, self.lines = document, home, document.lines
        self.pieces: list[str] = []  # of the line being read, with marks for the edges of elements between them
        self.edges = ""  # the marks and white space since the last piece; most are never needed, as the line ends first
        self.heading = -1
        self.shared_depth: float = 0

    def add(self, text: str) -> None:
        if text.isspace():
            self.edges += " "
        else:
            self.pieces.append(self.edges + text if self.pieces else text)
            self.edges = ""

    def end_line(self, block: Element, zone: Zone, depth: int, is_heading: bool) -> None:
        text = join_pieces(self.pieces)
        self.pieces.clear()
        if text:
            self.lines.append(Line(text, zone, block, is_heading, self.heading, self.shared_depth))
            self.shared_depth = depth
            if is_heading:
                self.heading = len(self.lines) - 1

    def visit(
        self,
        parent: Iterable[Element],
        text: str | None,
        block: Element,
        zone: Zone,
        depth: int,
        is_heading: bool,
        room: int,
    ) -> None:
        """The hottest loop of the project, which is why the common cases are not methods of their own."""
        pieces = self.pieces
        if not room:  # nested deeper than Python can follow, so read as plain text
            self.add(" ".join([text or "", *(f"{' '.join(inner.itertext())} {inner.tail or ''}" for inner in parent)]))
            return
        if text and (pieces or not text.isspace()):
            self.add(text)
        for element in parent:
            tag = element.tag
            kind = _KINDS.get(tag, _INLINE)
            if kind <= _LINK:
                edge = LINK_EDGE if kind else EDGE
                self.edges += edge
                line, first, text = len(self.lines), len(pieces), element.text
                shown = shown_instead(element, tag, text)
                if shown is None and len(element):
                    self.visit(element, text, block, zone, depth, is_heading, room - 1)
                elif text := text if shown is None else shown:
                    self.add(text)
                if kind:
                    self.add_link(element, zone, line, first)
                self.edges += edge
            elif kind <= _HEADING:
                if pieces:
                    self.end_line(block, zone, depth, is_heading)
                inner = _zone_of(element, tag, zone, depth) if kind == _BOX and zone != "footer" else zone
                if inner != "main" == zone:
                    self.visit_frame(element, inner, depth + 1, room - 1)
                elif tag == "table" and (columns := labelled_columns(element)):
                    self.visit_columns(columns, zone, depth + 1, room - 1)
                elif len(element):
                    self.visit(
                        element, element.text, element, inner, depth + 1, is_heading or kind == _HEADING, room - 1
                    )
                elif (text := element.text) and not text.isspace():
                    pieces.append(text)
                if pieces:
                    self.end_line(element, inner, depth + 1, is_heading or kind == _HEADING)
                if self.shared_depth > depth:
                    self.shared_depth = depth
                self.edges = ""
            elif kind == _CELL:
                self.edges += CELL_EDGE
                self.visit(element, element.text, block, zone, depth, is_heading, room - 1)
            elif kind == _BREAK:
                if pieces:
                    self.end_line(block, zone, depth, is_heading)
                else:  # an empty line parts a paragraph in two
                    self.shared_depth = min(self.shared_depth, depth - 0.5)
            if (text := element.tail) and (pieces or not text.isspace()):
                self.add(text)

    def add_link(self, element: Element, zone: Zone, line: int, first_piece: int) -> None:
        own_line = line + (first_piece > 0)
        if own_line < len(self.lines):  # a link around blocks is known by the first of them
            text = self.lines[own_line].text
        else:
            own = self.pieces[first_piece if line == len(self.lines) else 0 :]
            text = join_pieces(own) if own else ""
        self.document.links.append(Link(element.get("href", "").strip(), " ".join(text.split()), zone, line, element))

    def visit_columns(self, columns: list[tuple[Element, ...]], zone: Zone, depth: int, room: int) -> None:
        for column in columns:
            for cell in column:
                self.visit(cell, cell.text, cell, zone, depth + 1, False, room)
                self.end_line(cell, zone, depth + 1, False)
            self.shared_depth = min(self.shared_depth, depth)

    def visit_frame(self, frame: Element, zone: Zone, depth: int, room: int) -> None:
        """A header, menu or footer that the home page has too is only counted. That is often half of a page."""
        key = tostring(frame, method="text", encoding="utf-8", with_tail=False)
        if self.home and (repeated := self.home.frames.get(key)):
            for index in repeated:
                self.home.lines[index].repeats += 1
            return
        first = len(self.lines)
        self.visit(frame, frame.text, frame, zone, depth, False, room)
        self.end_line(frame, zone, depth, False)
        self.document.frames[key] = range(first, len(self.lines))
